//! The settings of the `[boltzmann]` TOML table.

use super::{Boltzmann, MIN_TEMPERATURE, Problem};
use crate::data::Dataset;
use crate::models::common::recurrent::{RecurrentModel, WeightSource};
use crate::models::{ExperimentConfig, StopCriteria, UpdateOrder};
use crate::settings;
use crate::settings::SettingGroup::{Hidden, Learning};
use crate::settings::{SettingSpec, SettingValue, SettingsMap, ValueSchema};

settings! {
    pub struct BoltzmannSettings in "boltzmann." {
        weights: SettingValue = SettingValue::Unset => SettingSpec::new(Hidden, ValueSchema::from_array_depth(2)).with_restart();
        thresholds: SettingValue = SettingValue::Unset => SettingSpec::new(Hidden, ValueSchema::from_array_depth(1)).with_restart();
        /// A quadratic function of x1, x2, … to minimize.
        objective: Option<String> = SettingValue::Unset => SettingSpec::new(Hidden, ValueSchema::String).with_restart();
        /// The edges of a max-cut problem, each as [a, b] or [a, b, weight] with one-based node numbers.
        edges: Option<Vec<Vec<f64>>> = SettingValue::Unset => SettingSpec::new(Hidden, ValueSchema::from_array_depth(2)).with_restart();
        /// The [x, y] display coordinates of the nodes of the max-cut graph.
        node_positions as "nodes": Option<Vec<Vec<f64>>> = SettingValue::Unset => SettingSpec::new(Hidden, ValueSchema::from_array_depth(2)).with_restart();
        /// x at step 0. If unset, a random state is used.
        initial_states as "start": SettingValue = SettingValue::Unset => SettingSpec::new(Hidden, ValueSchema::from_integer_range(0, 1).into_list()).with_restart();
        initial_temperature as "temperature": f64 = 1 => SettingSpec::new(Learning, ValueSchema::from_number_range_with_slider([1e-100, ValueSchema::MAX_MAGNITUDE], [0.01, 20.0]));
        cooling_factor as "cooling": f64 = 1 => SettingSpec::new(Learning, ValueSchema::from_number_range_with_slider([1e-6, 1.0], [0.8, 1.0]));
        order: UpdateOrder = "cyclic" => SettingSpec::new(Learning, UpdateOrder::get_schema());
    }
}

/// Enables annealing for an objective or a graph, from a temperature equal to the largest |w_ij| or |θ_i|.
pub(super) fn compute_defaults(explicit_settings: &SettingsMap, _: &Dataset) -> Vec<(&'static str, SettingValue)> {
    if !Boltzmann::KEYS.alternative_weight_keys.iter().any(|key| explicit_settings.contains_key(key)) {
        return Vec::new();
    }
    let Ok((_, matrix)) = Problem::from_settings(explicit_settings) else { return Vec::new() };
    let coefficients = (0..matrix.count_units()).flat_map(|unit| matrix.get_row(unit)).chain(&matrix.thresholds);
    let magnitudes = coefficients.map(|coefficient| coefficient.abs()).filter(|&magnitude| magnitude > 0.0);
    let max_magnitude = magnitudes.reduce(f64::max).unwrap_or(1.0);
    let initial_temperature = max_magnitude.clamp(MIN_TEMPERATURE, 1.0 / MIN_TEMPERATURE);
    vec![
        (BoltzmannSettings::KEYS.initial_temperature.name, initial_temperature.into()),
        (BoltzmannSettings::KEYS.cooling_factor.name, 0.99.into()),
        (StopCriteria::KEYS.default_max_epochs.name, 500.into()),
    ]
}

pub(super) fn is_setting_visible(key: &str, _: &ExperimentConfig) -> bool {
    key != StopCriteria::KEYS.target_error
}

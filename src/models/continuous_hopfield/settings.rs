//! The settings of the `[continuous_hopfield]` TOML table.

use super::Activation;
use crate::data::Dataset;
use crate::models::{ExperimentConfig, StopCriteria};
use crate::settings;
use crate::settings::SettingGroup::{Advanced, Hidden, Learning, Network};
use crate::settings::{SettingSpec, SettingValue, SettingsMap, ValueSchema};

const POSITIVE_RANGE: [f64; 2] = [1e-9, 1e9];

settings! {
    pub struct ContinuousHopfieldSettings in "continuous_hopfield." {
        weights: SettingValue = SettingValue::Unset => SettingSpec::new(Hidden, ValueSchema::from_array_depth(2)).with_restart();
        thresholds: SettingValue = SettingValue::Unset => SettingSpec::new(Hidden, ValueSchema::from_array_depth(1)).with_restart();
        /// The [x, y] coordinates of the cities of a traveling salesman problem (TSP), which determine the weights.
        cities: SettingValue = SettingValue::Unset => SettingSpec::new(Hidden, ValueSchema::from_array_depth(2)).with_restart();
        /// y at step 0. If unset, small random values are used.
        initial_potentials as "start": Option<Vec<f64>> = SettingValue::Unset => SettingSpec::new(Network, ValueSchema::from_array_depth(1)).with_restart();
        activation: Activation = Activation::Tanh => SettingSpec::new(Network, Activation::SCHEMA);
        gain: f64 = 2 => SettingSpec::new(Learning, ValueSchema::from_number_range_with_slider(POSITIVE_RANGE, [0.1, 200.0]));
        time_constant as "tau": f64 = 1 => SettingSpec::new(Learning, ValueSchema::from_number_range_with_slider(POSITIVE_RANGE, [0.1, 10.0]));
        time_step as "dt": f64 = 0.05 => SettingSpec::new(Advanced, ValueSchema::from_number_range_with_slider(POSITIVE_RANGE, [0.001, 1.0]));
        /// The coefficient A of the TSP energy, which penalizes a city or a position that is not used exactly once.
        constraint_penalty as "constraint": f64 = 2 => SettingSpec::new(Network, ValueSchema::from_number_range_with_slider([0.0, 1e9], [0.0, 4.0]));
        /// The coefficient B of the TSP energy, which penalizes outputs between 0 and 1.
        binarization_penalty as "decisiveness": f64 = 0.6 => SettingSpec::new(Network, ValueSchema::from_number_range_with_slider([0.0, 1e9], [0.0, 2.0]));
        /// The coefficient D of the TSP energy, which weights the tour length.
        distance_weight as "distance": f64 = 1 => SettingSpec::new(Network, ValueSchema::from_number_range_with_slider([0.0, 1e9], [0.0, 4.0]));
    }
}

pub(super) fn compute_defaults(explicit_settings: &SettingsMap, _: &Dataset) -> Vec<(&'static str, SettingValue)> {
    let keys = ContinuousHopfieldSettings::KEYS;
    let max_epochs = if explicit_settings.contains_key(keys.cities) { 10_000 } else { 100_000 };
    let mut defaults = vec![(StopCriteria::KEYS.default_max_epochs.name, max_epochs.into())];
    if let Some(cities) = explicit_settings.get_value(keys.cities).as_slice() {
        defaults.push((keys.activation.name, Activation::Sigmoid.into()));
        defaults.push((keys.gain.name, 50.into()));
        // With fewer than 8 cities, each edge is a large fraction of the maximum distance, so the outputs need a
        // higher `binarization_penalty` to saturate at 0 or 1.
        if cities.len() < 8 {
            defaults.push((keys.binarization_penalty.name, 1.2.into()));
        }
    }
    defaults
}

pub(super) fn is_setting_visible(key: &str, config: &ExperimentConfig) -> bool {
    let keys = ContinuousHopfieldSettings::KEYS;
    let has_cities = config.resolved_settings.contains_key(keys.cities);
    if key == keys.constraint_penalty || key == keys.binarization_penalty || key == keys.distance_weight {
        has_cities
    } else if key == keys.activation || key == keys.initial_potentials {
        !has_cities
    } else {
        key != StopCriteria::KEYS.target_error
    }
}

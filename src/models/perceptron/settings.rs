//! The `[perceptron]` TOML table, and its defaults that depend on the data.

use crate::data::{Dataset, DatasetScaler, ScalingMethod};
use crate::math::dot;
use crate::models::common::{BatchSize, ErrorMetric, Reduction, UnitEncoding};
use crate::models::{DataSettings, ExperimentConfig, StopCriteria, UpdateOrder};
use crate::settings::SettingGroup::{Advanced, Learning, Network};
use crate::settings::{SettingSpec, SettingValue, SettingsMap, ValueSchema};
use crate::{choices, settings};

choices! {
    pub enum LearningRule {
        ErrorCorrection = "error",
        MistakeDriven = "mistake",
        Pocket = "pocket",
        Hebb = "hebb",
        Lms = "lms",
        Sigmoid = "sigmoid",
    }
}

impl LearningRule {
    /// Whether y is a step function of the net input.
    pub fn has_threshold_activation(self) -> bool {
        !matches!(self, Self::Lms | Self::Sigmoid)
    }

    /// Whether an epoch without mistakes ends the run.
    pub fn can_converge(self) -> bool {
        matches!(self, Self::ErrorCorrection | Self::MistakeDriven | Self::Pocket)
    }
}

choices! {
    /// The output of a threshold unit whose net input is 0.
    pub enum TieBreak {
        High = "high",
        Low = "low",
    }
}

settings! {
    pub struct PerceptronSettings in "perceptron." {
        /// All 0 when not given.
        initial_weights as "weights": Option<Vec<f64>> = SettingValue::Unset => SettingSpec::new(Network, ValueSchema::from_array_depth(1)).with_restart();
        initial_bias as "bias": f64 = 0 => SettingSpec::new(Network, ValueSchema::ANY_NUMBER).with_restart();
        learning_rule as "rule": LearningRule = LearningRule::ErrorCorrection => SettingSpec::new(Learning, LearningRule::SCHEMA);
        learning_rate as "rate": f64 = 1 => SettingSpec::new(Learning, ValueSchema::from_number_range_with_slider([0.0, 1e9], [0.001, 2.0]));
        order: UpdateOrder = "cyclic" => SettingSpec::new(Learning, UpdateOrder::get_schema());
        batch_size as "batch": BatchSize = 1 => SettingSpec::new(Advanced, BatchSize::get_schema());
        reduction as "reduce": Reduction = Reduction::Sum => SettingSpec::new(Advanced, Reduction::SCHEMA);
        encoding as "coding": UnitEncoding = UnitEncoding::Bipolar => SettingSpec::new(Advanced, UnitEncoding::SCHEMA);
        tie_break as "tie": TieBreak = TieBreak::High => SettingSpec::new(Advanced, TieBreak::SCHEMA);
        bias_input: f64 = 1 => SettingSpec::new(Advanced, ValueSchema::ANY_NUMBER).with_restart();
        positive_class as "positive": SettingValue = SettingValue::Unset => SettingSpec::new(Advanced, ValueSchema::String.add_alternative(ValueSchema::ANY_NUMBER)).with_default_computed_once();
        error_metric as "error_measure": ErrorMetric = ErrorMetric::SumSquared => SettingSpec::new(Advanced, ErrorMetric::SCHEMA).without_retraining();
        /// The coefficients [a, b, c] of a reference boundary a·x₁ + b·x₂ + c = 0, drawn for comparison.
        true_boundary: Option<Vec<f64>> = SettingValue::Unset => SettingSpec::new(Advanced, ValueSchema::from_array_depth(1)).without_retraining();
    }
}

impl PerceptronSettings {
    pub(super) fn get_positive_class_name(&self) -> String {
        self.positive_class.as_str().map_or_else(|| self.positive_class.to_string(), String::from)
    }
}

pub(super) fn compute_defaults(explicit_settings: &SettingsMap, data: &Dataset) -> Vec<(&'static str, SettingValue)> {
    const DEFAULT_STEP_BUDGET: usize = 2_000_000;
    let keys = PerceptronSettings::KEYS;
    let learning_rule = explicit_settings.get_typed_value(keys.learning_rule).unwrap_or(LearningRule::ErrorCorrection);
    let max_epochs = (DEFAULT_STEP_BUDGET / data.train.count_rows().max(1)).clamp(10, 1000);
    let mut defaults = vec![(StopCriteria::KEYS.default_max_epochs.name, max_epochs.into())];
    if data.is_labeled() {
        defaults.push((keys.positive_class.name, data.get_positive_class().into()));
    }
    if learning_rule == LearningRule::Sigmoid || (!data.is_labeled() && data.train.get_all_targets().contains(&0.0)) {
        defaults.push((keys.encoding.name, UnitEncoding::Binary.into()));
    }
    if learning_rule == LearningRule::Lms {
        defaults.push((keys.learning_rate.name, compute_stable_lms_rate(explicit_settings, data).into()));
    }
    defaults
}

/// The largest power of ten at which no LMS update overshoots its target.
fn compute_stable_lms_rate(explicit_settings: &SettingsMap, data: &Dataset) -> f64 {
    let keys = PerceptronSettings::KEYS;
    let method = explicit_settings.get_typed_value(DataSettings::KEYS.scale).unwrap_or(ScalingMethod::None);
    let inputs = DatasetScaler::fit_to_dataset(method, data).inputs.scale_rows(data.train.get_all_inputs());
    let max_squared_norm = inputs.chunks(data.count_features()).map(|x| 1.0 + dot(x, x)).fold(1.0, f64::max);
    let is_summed = explicit_settings.get_typed_value(keys.reduction) != Some(Reduction::Mean);
    let summed_sample_count = if is_summed && explicit_settings.contains_key(keys.batch_size) {
        explicit_settings
            .get_value(keys.batch_size)
            .as_f64()
            .unwrap_or(f64::MAX)
            .min(data.train.count_rows().max(1) as f64)
    } else {
        1.0
    };
    let exponent = libm::log10(2.0 * max_squared_norm * summed_sample_count).ceil();
    1.0 / libm::pow(10.0, exponent)
}

pub(super) fn is_setting_visible(key: &str, config: &ExperimentConfig) -> bool {
    let keys = PerceptronSettings::KEYS;
    let settings = PerceptronSettings::from_settings(&config.resolved_settings);
    match key {
        _ if key == keys.reduction => settings.batch_size.0 > 1,
        _ if key == keys.encoding => {
            (settings.encoding == UnitEncoding::Binary && settings.learning_rule != LearningRule::Sigmoid)
                || settings.learning_rule.can_converge()
                || settings.learning_rule == LearningRule::Lms
        }
        _ if key == keys.initial_bias => settings.bias_input != 0.0,
        _ if key == keys.positive_class => config.data.is_labeled(),
        _ if key == keys.true_boundary => config.data.count_features() == 2,
        _ => true,
    }
}

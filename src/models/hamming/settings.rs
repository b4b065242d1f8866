//! The settings of the `[hamming]` TOML table.

use crate::data::Dataset;
use crate::data::patterns::PatternSet;
use crate::models::{ExperimentConfig, StopCriteria};
use crate::settings;
use crate::settings::SettingGroup::{Hidden, Network};
use crate::settings::{SettingSpec, SettingValue, SettingsMap, ValueSchema};

settings! {
    pub struct HammingSettings in "hamming." {
        patterns: SettingValue = SettingValue::Unset => SettingSpec::new(Hidden, PatternSet::build_pattern_list_schema()).with_restart();
        /// The input pattern. If unset, the first stored pattern is used.
        probe as "start": SettingValue = SettingValue::Unset => SettingSpec::new(Hidden, PatternSet::build_pattern_schema()).with_restart();
        column_count as "columns": Option<usize> = SettingValue::Unset => SettingSpec::new(Hidden, ValueSchema::from_integer_range(1, 4096)).with_restart();
        /// ε, the weight of the lateral inhibition in MAXNET.
        inhibition: f64 = 0.1 => SettingSpec::new(Network, ValueSchema::from_number_range_with_slider([0.0, ValueSchema::MAX_MAGNITUDE], [0.001, 1.0]));
    }
}

/// Returns 1/(`pattern_count` + 1), truncated to two significant digits to keep the displayed arithmetic short.
pub(super) fn compute_default_inhibition(pattern_count: usize) -> f64 {
    let pattern_count = pattern_count.max(1) as u64;
    let scale = 10u64.pow(pattern_count.ilog10() + 2);
    (scale / (pattern_count + 1)) as f64 / scale as f64
}

pub(super) fn compute_defaults(explicit_settings: &SettingsMap, _: &Dataset) -> Vec<(&'static str, SettingValue)> {
    let keys = HammingSettings::KEYS;
    let pattern_count = explicit_settings.get_value(keys.patterns).as_slice().map_or(0, <[SettingValue]>::len);
    let default_inhibition = compute_default_inhibition(pattern_count);
    let explicit_inhibition = explicit_settings.get_typed_value(keys.inhibition).filter(|&inhibition| inhibition > 0.0);
    // The margin of the largest activation grows by a factor of 1 + ε per iteration, from 1 to at most the bit
    // count n. That takes about ln(n)/ε iterations, and 20 exceeds ln(n) for every supported n.
    let max_iterations = 20.0 / explicit_inhibition.unwrap_or(default_inhibition);
    vec![
        (keys.inhibition.name, default_inhibition.into()),
        (StopCriteria::KEYS.default_max_epochs.name, max_iterations.ceil().clamp(100.0, 1e6).into()),
    ]
}

pub(super) fn is_setting_visible(key: &str, _: &ExperimentConfig) -> bool {
    // The model has no error function, and an epoch is a single step.
    key != StopCriteria::KEYS.target_error && key != StopCriteria::KEYS.max_epochs
}

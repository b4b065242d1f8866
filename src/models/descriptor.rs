//! The capabilities of a model, which other code queries instead of comparing model kinds.

use super::ExperimentConfig;
use crate::data::Dataset;
use crate::data::pattern_keys::PatternKeys;
use crate::settings::{SettingSpec, SettingValue, SettingsMap};

/// Default values by full setting key.
pub type SettingDefaults = Vec<(&'static str, SettingValue)>;

/// How a model uses the `[data]` TOML table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataUsage {
    /// The model has no dataset.
    None,
    /// Training requires labels or targets.
    Supervised,
    /// Training reads only the inputs.
    Unsupervised,
}

/// Model-specific rules for the explicit settings that are retained when imported data replace the dataset.
#[derive(Clone, Copy)]
pub struct RetentionRules {
    /// Settings of `SettingGroup::Hidden` that are retained, although those are discarded by default.
    pub dataset_independent_keys: &'static [&'static str],
    /// Settings that describe the previous dataset, and are discarded.
    pub dataset_specific_keys: &'static [&'static str],
    /// Settings that are discarded if the task changes between classification and regression.
    pub task_specific_keys: &'static [&'static str],
    /// `(dependent, prerequisite)` pairs: `dependent` is discarded if an explicit `prerequisite` is discarded.
    /// `prerequisite` must be declared first.
    pub key_dependencies: &'static [(&'static str, &'static str)],
}

impl RetentionRules {
    /// No model-specific rules.
    pub const NONE: Self = Self {
        dataset_independent_keys: &[],
        dataset_specific_keys: &[],
        task_specific_keys: &[],
        key_dependencies: &[],
    };
}

/// The properties of a model that do not require an instance of it.
#[derive(Clone, Copy)]
pub struct ModelDescriptor {
    pub data_usage: DataUsage,
    /// Whether training distinguishes more than two classes.
    pub is_multiclass: bool,
    /// Whether the decision boundary is a hyperplane. If so, the data plot includes the origin when it is nearby.
    pub has_linear_boundary: bool,
    /// Whether `data.scale` applies to regression targets, and therefore to the errors.
    pub scales_targets: bool,
    /// The settings that hold the stored patterns, if the model has any.
    pub pattern_keys: Option<PatternKeys>,
    /// The settings, other than the patterns, that define the problem of a model without a dataset.
    pub problem_definition_keys: &'static [&'static str],
    /// The names of the exported parameters. A name without a computed value is read from the model's settings.
    pub parameter_names: &'static [&'static str],
    /// The result keys by which runs are compared, most informative first.
    pub primary_metrics: &'static [&'static str],
    /// The settings of the model's TOML table.
    pub get_setting_specs: fn() -> &'static [SettingSpec],
    /// The defaults that depend on the explicit settings or on the data, including `data.` and `stop.` keys.
    pub compute_defaults: fn(&SettingsMap, &Dataset) -> SettingDefaults,
    /// False for a setting key that has no effect given the other settings.
    pub is_setting_visible: fn(&str, &ExperimentConfig) -> bool,
    /// Given the resolved settings, returns the key of explicit initial weights that contain copies of training rows.
    pub find_sample_initialized_weights_key: fn(&SettingsMap) -> Option<&'static str>,
    pub retention_rules: RetentionRules,
}

impl ModelDescriptor {
    /// A model without data or optional capabilities.
    pub const fn new(get_setting_specs: fn() -> &'static [SettingSpec]) -> Self {
        Self {
            data_usage: DataUsage::None,
            is_multiclass: false,
            has_linear_boundary: false,
            scales_targets: false,
            pattern_keys: None,
            problem_definition_keys: &[],
            parameter_names: &[],
            primary_metrics: &[],
            get_setting_specs,
            compute_defaults: |_, _| Vec::new(),
            is_setting_visible: |_, _| true,
            find_sample_initialized_weights_key: |_| None,
            retention_rules: RetentionRules::NONE,
        }
    }
}

//! The settings of the `[hopfield]` TOML table.

use crate::data::patterns::PatternSet;
use crate::models::common::UnitEncoding;
use crate::models::common::recurrent::TieBreak;
use crate::models::{ExperimentConfig, StopCriteria, UpdateOrder};
use crate::settings::SettingGroup::{Advanced, Hidden, Learning, Network};
use crate::settings::{SettingSpec, SettingValue, ValueSchema};
use crate::{choices, settings};

choices! {
    /// The rule that computes W from the stored patterns.
    pub enum LearningRule {
        Hebb = "hebb",
        Projection = "projection",
    }
}

choices! {
    /// Whether the self-connections w_ii that the learning rule computes are set to 0 or kept.
    pub enum DiagonalMode {
        Zero = "zero",
        Keep = "keep",
    }
}

choices! {
    /// Whether a step updates one unit or all units.
    pub enum UpdateMode {
        Async = "async",
        Sync = "sync",
    }
}

settings! {
    pub struct HopfieldSettings in "hopfield." {
        patterns: SettingValue = SettingValue::Unset => SettingSpec::new(Hidden, PatternSet::build_pattern_list_schema()).with_restart();
        /// The initial state, from which a stored pattern is recalled.
        probe as "start": SettingValue = SettingValue::Unset => SettingSpec::new(Hidden, PatternSet::build_pattern_schema()).with_restart();
        column_count as "columns": Option<usize> = SettingValue::Unset => SettingSpec::new(Hidden, ValueSchema::from_integer_range(1, 4096)).with_restart();
        /// If `probe` is unset, the initial state is the first pattern with this fraction of its units flipped.
        noise_fraction as "noise": f64 = 0.2 => SettingSpec::new(Hidden, ValueSchema::from_number_range(0.0, 1.0)).with_restart();
        weights: SettingValue = SettingValue::Unset => SettingSpec::new(Hidden, ValueSchema::from_array_depth(2)).with_restart();
        thresholds: SettingValue = SettingValue::Unset => SettingSpec::new(Hidden, ValueSchema::from_array_depth(1)).with_restart();
        learning_rule as "rule": LearningRule = LearningRule::Hebb => SettingSpec::new(Network, LearningRule::SCHEMA).with_restart();
        update_mode as "mode": UpdateMode = UpdateMode::Async => SettingSpec::new(Learning, UpdateMode::SCHEMA);
        order: UpdateOrder = "cyclic" => SettingSpec::new(Learning, UpdateOrder::get_schema());
        tie_break as "tie": TieBreak = TieBreak::Keep => SettingSpec::new(Advanced, TieBreak::SCHEMA);
        diagonal_mode as "diagonal": DiagonalMode = DiagonalMode::Zero => SettingSpec::new(Advanced, DiagonalMode::SCHEMA).with_restart();
        /// Hidden because the settings panel has a dedicated control for it, which also converts the patterns.
        encoding as "coding": UnitEncoding = UnitEncoding::Bipolar => SettingSpec::new(Hidden, UnitEncoding::SCHEMA).with_restart();
    }
}

pub(super) fn is_setting_visible(key: &str, config: &ExperimentConfig) -> bool {
    let keys = HopfieldSettings::KEYS;
    let settings = &config.resolved_settings;
    if key == keys.learning_rule || key == keys.diagonal_mode {
        !settings.contains_key(keys.weights)
    } else if key == keys.order {
        settings.get_typed_value(keys.update_mode) == Some(UpdateMode::Async)
    } else {
        key != StopCriteria::KEYS.target_error
    }
}

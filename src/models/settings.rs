//! The general and data settings, which are not specific to one model.

use super::common::arithmetic::Arithmetic;
use crate::data::ScalingMethod;
use crate::data::formula::FormulaSettings;
use crate::settings;
use crate::settings::{SettingGroup, SettingSpec, SettingValue, ValueSchema};

settings! {
    /// The top-level keys of an experiment file.
    pub struct GeneralSettings in "" {
        title: Option<String> = SettingValue::Unset => SettingSpec::new(SettingGroup::Hidden, ValueSchema::String).without_retraining();
        seed: u64 = 1 => SettingSpec::new(SettingGroup::Advanced, ValueSchema::from_integer_range(0, ValueSchema::MAX_SAFE_INTEGER)).with_restart();
        arithmetic: Arithmetic = Arithmetic::Exact => SettingSpec::new(SettingGroup::Advanced, Arithmetic::SCHEMA).with_restart();
    }
}

settings! {
    /// The settings in the `[data]` TOML table that do not define the rows.
    pub struct DataSettings in "data." {
        scale: ScalingMethod = ScalingMethod::None => SettingSpec::new(SettingGroup::Data, ScalingMethod::SCHEMA).with_restart();
        /// The name of the file or pasted table that the rows were imported from.
        source: Option<String> = SettingValue::Unset => SettingSpec::new(SettingGroup::Hidden, ValueSchema::String).without_retraining();
    }
}

/// The settings of every model that has a dataset.
pub(super) fn get_data_specs() -> [&'static [SettingSpec]; 2] {
    [DataSettings::get_setting_specs(), FormulaSettings::get_setting_specs()]
}

/// Returns `seed + 1`, modulo [`ValueSchema::MAX_SAFE_INTEGER`].
pub fn get_next_seed(seed: u64) -> u64 {
    (seed + 1) % ValueSchema::MAX_SAFE_INTEGER
}

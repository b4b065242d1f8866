//! The edits that a user can apply to an experiment.

use std::sync::Arc;

use super::{ModelKind, StateEdit};
use crate::data::Dataset;
use crate::data::edit::RowChange;
use crate::settings::SettingValue;

/// One edit of an experiment's settings, data, model or state.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// Sets a setting by its full key. [`SettingValue::Unset`] restores the default.
    SetSetting(String, SettingValue),
    EditRows(RowChange),
    /// Replaces all rows and restarts the run.
    ReplaceData(Arc<Dataset>),
    /// Holds out this fraction of the rows for testing and restarts the run. Explicit test rows are unchanged.
    SetTestFraction(f64),
    /// Switches to another model with the same data.
    SwitchModel(ModelKind),
    EditState(StateEdit),
    /// Restarts the run from step 0.
    Restart,
}

impl Change {
    pub fn set_setting(key: impl Into<String>, value: impl Into<SettingValue>) -> Self {
        Self::SetSetting(key.into(), value.into())
    }

    /// Restores the default of the setting `key`.
    pub fn unset_setting(key: impl Into<String>) -> Self {
        Self::set_setting(key, SettingValue::Unset)
    }
}

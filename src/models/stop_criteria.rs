//! The `[stop]` TOML table: the criteria that stop a run unless the model stops first.

use super::StepCounter;
use crate::settings;
use crate::settings::{SettingGroup, SettingSpec, SettingValue, ValueSchema};

settings! {
    pub struct StopCriteria in "stop." {
        max_epochs as "epochs": Option<u64> = SettingValue::Unset => SettingSpec::new(SettingGroup::StopCriteria, ValueSchema::from_integer_range(0, ValueSchema::MAX_SAFE_INTEGER)).without_retraining();
        max_steps as "steps": Option<u64> = SettingValue::Unset => SettingSpec::new(SettingGroup::StopCriteria, ValueSchema::from_integer_range(0, ValueSchema::MAX_SAFE_INTEGER)).without_retraining();
        target_error as "error": Option<f64> = SettingValue::Unset => SettingSpec::new(SettingGroup::StopCriteria, ValueSchema::from_number_range(0.0, ValueSchema::MAX_MAGNITUDE)).without_retraining();
        /// The epoch limit if neither `max_steps` nor `max_epochs` is set.
        default_max_epochs as "default_epochs": u64 = 1000 => SettingSpec::new(SettingGroup::Hidden, ValueSchema::from_integer_range(1, ValueSchema::MAX_SAFE_INTEGER)).without_retraining();
    }
}

impl StopCriteria {
    /// Criteria that never stop a run.
    pub const UNLIMITED: Self =
        Self { max_epochs: None, max_steps: None, target_error: None, default_max_epochs: u64::MAX };

    /// The effective epoch limit; `u64::MAX` if only `max_steps` is set.
    pub fn get_epoch_limit(&self) -> u64 {
        self.max_epochs.unwrap_or(if self.max_steps.is_some() { u64::MAX } else { self.default_max_epochs })
    }

    /// The number of steps until the step or epoch limit is reached, assuming a constant epoch length.
    pub fn count_remaining_steps(&self, step_counter: &StepCounter) -> u64 {
        let remaining_epoch_count = self.get_epoch_limit().saturating_sub(step_counter.epoch_count);
        let steps_to_epoch_limit = remaining_epoch_count
            .saturating_mul(step_counter.get_epoch_length().max(1) as u64)
            .saturating_sub(step_counter.epoch_offset as u64);
        let steps_to_step_limit = self.max_steps.unwrap_or(u64::MAX).saturating_sub(step_counter.step_count);
        steps_to_epoch_limit.min(steps_to_step_limit)
    }

    /// Returns the settings that resume a stopped run: each limit that was reached becomes twice the current count,
    /// and `target_error` is unset if `is_target_error_reached`.
    pub fn extend_limits(
        &self,
        step_counter: &StepCounter,
        is_target_error_reached: bool,
    ) -> Vec<(&'static str, SettingValue)> {
        let double_count = |count: u64| SettingValue::from((2 * count).clamp(1, ValueSchema::MAX_SAFE_INTEGER));
        let mut settings = Vec::new();
        if is_target_error_reached {
            settings.push((Self::KEYS.target_error.name, SettingValue::Unset));
        }
        if self.max_steps.is_some_and(|max_steps| step_counter.step_count >= max_steps) {
            settings.push((Self::KEYS.max_steps.name, double_count(step_counter.step_count)));
        }
        if step_counter.epoch_count >= self.get_epoch_limit() {
            settings.push((Self::KEYS.max_epochs.name, double_count(step_counter.epoch_count)));
        }
        settings
    }
}

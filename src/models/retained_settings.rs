//! Selects the settings that an experiment retains when imported data replace its rows.

use std::sync::Arc;

use super::{AnyModel, DataSettings, ExperimentConfig, UpdateOrder};
use crate::data::Dataset;
use crate::settings::{SettingGroup, SettingSpec, SettingValue, SettingsMap};

impl ExperimentConfig {
    /// Returns the explicit settings that remain valid when `data` replaces the rows.
    pub fn select_retained_settings(&self, data: &Arc<Dataset>) -> SettingsMap {
        let can_create_model = |settings: &SettingsMap| {
            let config = Self::new(self.model_kind, settings.clone(), data.clone());
            config.and_then(|config| AnyModel::from_config(&config)).is_ok()
        };
        let candidates: Vec<_> = self
            .model_kind
            .iter_setting_specs()
            .filter(|spec| self.explicit_settings.contains_key(spec.key) && self.is_setting_transferable(spec, data))
            .map(|spec| (spec.key, self.explicit_settings.get_value(spec.key).clone()))
            .collect();
        let all_candidates = candidates.iter().cloned().collect();
        if can_create_model(&all_candidates) {
            return all_candidates;
        }

        let key_dependencies = self.model_kind.get_descriptor().retention_rules.key_dependencies;
        let mut retained = SettingsMap::default();
        for (key, value) in candidates {
            let is_prerequisite_discarded = key_dependencies.iter().any(|&(dependent, prerequisite)| {
                dependent == key
                    && self.explicit_settings.contains_key(prerequisite)
                    && !retained.contains_key(prerequisite)
            });
            if is_prerequisite_discarded {
                continue;
            }
            retained.set_value(key, value);
            if !can_create_model(&retained) {
                retained.set_value(key, SettingValue::Unset);
            }
        }
        retained
    }

    /// False for a setting that describes the current rows, and would be wrong for `data` even if it passed validation.
    fn is_setting_transferable(&self, spec: &SettingSpec, data: &Dataset) -> bool {
        let rules = &self.model_kind.get_descriptor().retention_rules;
        let is_same_task = self.data.is_labeled() == data.is_labeled();
        match spec.key {
            key if rules.dataset_independent_keys.contains(&key) => true,
            key if rules.dataset_specific_keys.contains(&key) => false,
            key if rules.task_specific_keys.contains(&key) => is_same_task,
            key if key == DataSettings::KEYS.scale => is_same_task && !data.are_all_inputs_constant(),
            _ if self.is_explicit_order(spec) => self.data.train.count_rows() == data.train.count_rows(),
            _ => spec.group != SettingGroup::Hidden && !spec.is_default_computed_once,
        }
    }

    /// Whether `spec` is an [`UpdateOrder`] setting whose explicit value is a list of indices.
    fn is_explicit_order(&self, spec: &SettingSpec) -> bool {
        spec.schema == UpdateOrder::get_schema() && self.explicit_settings.get_value(spec.key).as_slice().is_some()
    }
}

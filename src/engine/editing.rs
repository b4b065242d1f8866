//! Edits of a run's settings, data and state. Each is recorded with its step, and replayed at that step.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Run;
use crate::data::edit::{DatasetPatch, validate_numbers};
use crate::data::{Dataset, leakage};
use crate::error::Result;
use crate::models::{Change, ExperimentConfig, StateEdit};
use crate::settings::{ChangeEffect, SettingValue};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct RecordedEdit {
    /// The number of steps completed before the edit takes effect.
    pub step: u64,
    /// The key and the new value of each changed setting.
    pub settings: Vec<(String, SettingValue)>,
    #[serde(rename = "rows")]
    pub dataset_patch: Option<DatasetPatch>,
    #[serde(rename = "pokes")]
    pub state_edits: Vec<StateEdit>,
}

impl RecordedEdit {
    pub fn has_config_changes(&self) -> bool {
        !self.settings.is_empty() || self.dataset_patch.is_some()
    }

    /// Returns a copy of `config` with `settings` and `dataset_patch` applied.
    pub fn apply_to_config(&self, config: &ExperimentConfig) -> ExperimentConfig {
        let mut config = config.clone();
        for (key, value) in &self.settings {
            Arc::make_mut(&mut config.resolved_settings).set_value(key, value.clone());
        }
        if let Some(patch) = &self.dataset_patch {
            config.data = Arc::new(patch.apply_to_dataset(&config.data));
        }
        config
    }
}

/// The key and the new value of each setting that has `effect` and differs between the two configs.
fn iter_changed_settings<'a>(
    old_config: &'a ExperimentConfig,
    new_config: &'a ExperimentConfig,
    effect: ChangeEffect,
) -> impl Iterator<Item = (String, SettingValue)> + 'a {
    let specs = new_config.model_kind.iter_setting_specs().filter(move |spec| spec.change_effect == effect);
    specs
        .filter(|spec| {
            old_config.resolved_settings.get_value(spec.key) != new_config.resolved_settings.get_value(spec.key)
        })
        .map(|spec| (spec.key.into(), new_config.resolved_settings.get_value(spec.key).clone()))
}

fn has_dataset_changed(old_config: &ExperimentConfig, new_config: &ExperimentConfig) -> bool {
    !Arc::ptr_eq(&old_config.data, &new_config.data) && old_config.data != new_config.data
}

fn is_restart_required(old_config: &ExperimentConfig, new_config: &ExperimentConfig) -> bool {
    old_config.model_kind != new_config.model_kind
        || old_config.data.count_features() != new_config.data.count_features()
        || old_config.data.header.target_kind != new_config.data.header.target_kind
        || iter_changed_settings(old_config, new_config, ChangeEffect::Restart).next().is_some()
}

impl Run {
    /// Applies `changes` at the current step, as one edit. On an error the run is unchanged.
    pub fn apply_changes(&mut self, changes: &[Change]) -> Result<()> {
        let config = self.config_after_all_edits.apply_changes(changes)?;
        let is_restart =
            |change: &Change| matches!(change, Change::Restart | Change::ReplaceData(_) | Change::SetTestFraction(_));
        if changes.iter().any(is_restart) {
            return self.restart_with_config(&config);
        }
        let state_edits = changes.iter().filter_map(|change| match change {
            Change::EditState(state_edit) => Some(state_edit.clone()),
            _ => None,
        });
        self.replace_config(&config, state_edits.collect())
    }

    /// Switches to `new_config` and applies `state_edits`, continuing from the current state if it is compatible and
    /// otherwise restarting. On an error the run is unchanged.
    pub fn replace_config(&mut self, new_config: &ExperimentConfig, state_edits: Vec<StateEdit>) -> Result<()> {
        for state_edit in &state_edits {
            if let StateEdit::SetValues(values) = state_edit {
                values.iter().try_for_each(|(_, value)| validate_numbers(&[*value], 1))?;
            }
        }
        let old_config = &self.config_after_all_edits;
        if is_restart_required(old_config, new_config) {
            return self.restart_with_config(new_config);
        }
        let is_training_affected = !state_edits.is_empty()
            || has_dataset_changed(old_config, new_config)
            || iter_changed_settings(old_config, new_config, ChangeEffect::ContinueTraining).next().is_some();
        let mut edited_run = self.clone();
        if !is_training_affected {
            edited_run.apply_settings_without_retraining(new_config)?;
        } else if self.get_step_count() == 0 {
            edited_run.restart_with_state_edits(new_config, state_edits)?;
        } else {
            edited_run.apply_settings_without_retraining(new_config)?;
            edited_run.record_edit(new_config, state_edits)?;
        }
        *self = edited_run;
        Ok(())
    }

    /// Replaces `self` with a run of `config` at step 0, keeping only the memory budget of the checkpoints.
    pub fn restart_with_config(&mut self, config: &ExperimentConfig) -> Result<()> {
        // Initial weights that were copied from training rows must be sampled again once such a row is a test row.
        let sampled_weights_key = config.find_sample_initialized_weights_key().filter(|key| {
            config.resolved_settings.get_value(key) == self.initial_config.resolved_settings.get_value(key)
        });
        let config = match sampled_weights_key {
            Some(key) if self.has_train_test_leakage(&config.data) => {
                &config.apply_changes(&[Change::set_setting(key, SettingValue::Unset)])?
            }
            _ => config,
        };
        *self = Self::new(config)?.with_checkpoint_budget(self.checkpoints.budget_bytes);
        Ok(())
    }

    /// Applies an edit at step 0. Edited values are stored as the initial-state settings, so that Reset keeps them.
    fn restart_with_state_edits(&mut self, config: &ExperimentConfig, state_edits: Vec<StateEdit>) -> Result<()> {
        self.restart_with_config(config)?;
        let (value_edits, update_order_edits): (Vec<_>, Vec<_>) =
            state_edits.into_iter().partition(|state_edit| matches!(state_edit, StateEdit::SetValues(_)));
        if !value_edits.is_empty() {
            value_edits.iter().for_each(|state_edit| self.model.apply_state_edit(state_edit));
            let initial_settings = self.model.export_initial_settings();
            let changes: Vec<_> =
                initial_settings.into_iter().map(|(key, value)| Change::set_setting(key, value)).collect();
            self.restart_with_config(&config.apply_changes(&changes)?)?;
        }
        if update_order_edits.is_empty() {
            Ok(())
        } else {
            self.record_edit(&self.config_after_all_edits.clone(), update_order_edits)
        }
    }

    /// Applies the changed [`ChangeEffect::NoRetraining`] settings to every step of the run, including earlier ones.
    fn apply_settings_without_retraining(&mut self, new_config: &ExperimentConfig) -> Result<()> {
        let changed_settings: Vec<_> =
            iter_changed_settings(&self.config_after_all_edits, new_config, ChangeEffect::NoRetraining).collect();
        for config in [&mut self.initial_config, &mut self.config_at_current_step, &mut self.config_after_all_edits] {
            config.explicit_settings = new_config.explicit_settings.clone();
            for (key, value) in &changed_settings {
                Arc::make_mut(&mut config.resolved_settings).set_value(key, value.clone());
            }
        }
        // A model stores only the settings of its own TOML table, so other changes need no rebuild.
        let model_specs = (new_config.model_kind.get_descriptor().get_setting_specs)();
        if changed_settings.iter().any(|(key, _)| model_specs.iter().any(|spec| spec.key == key)) {
            self.model.apply_config(&self.config_at_current_step)?;
        }
        Ok(())
    }

    /// Records the difference from `config_at_current_step` to `new_config` as an edit, and discards later steps.
    /// The settings and data of later edits are part of `new_config`, so they take effect at this step.
    fn record_edit(&mut self, new_config: &ExperimentConfig, state_edits: Vec<StateEdit>) -> Result<()> {
        let edit = RecordedEdit {
            step: self.get_step_count(),
            settings: iter_changed_settings(&self.config_at_current_step, new_config, ChangeEffect::ContinueTraining)
                .collect(),
            dataset_patch: has_dataset_changed(&self.config_at_current_step, new_config)
                .then(|| DatasetPatch::compute_diff(&self.config_at_current_step.data, &new_config.data)),
            state_edits,
        };
        if edit.dataset_patch.is_some() && self.has_train_test_leakage(&new_config.data) {
            return self.restart_with_config(new_config);
        }
        self.config_at_current_step =
            ExperimentConfig { scaler: self.initial_config.scaler.clone(), ..new_config.clone() };
        if !self.apply_edit(&edit)? {
            return self.restart_with_config(new_config);
        }
        self.config_after_all_edits = self.config_at_current_step.clone();
        let edits = Arc::make_mut(&mut self.edits);
        edits.truncate(self.applied_edit_count);
        edits.push(Arc::new(edit));
        self.applied_edit_count += 1;
        self.diverges_after_max_reached_step = false;
        if self.max_reached_step > self.get_step_count() {
            self.max_reached_step = self.get_step_count();
            Arc::make_mut(&mut self.checkpoints).truncate_after(self.max_reached_step);
            Arc::make_mut(&mut self.history).truncate_after(self.max_reached_step);
        }
        Ok(())
    }

    /// Whether the test set of `data` has a row that the current weights or the scaling were fitted on.
    fn has_train_test_leakage(&self, data: &Dataset) -> bool {
        let patches = self.edits[..self.applied_edit_count].iter().filter_map(|edit| edit.dataset_patch.as_ref());
        leakage::has_training_row_moved_to_test(&self.initial_config.data, patches, data)
    }

    /// Applies `config_at_current_step` and `edit.state_edits` to the model. False if its state is incompatible.
    fn apply_edit(&mut self, edit: &RecordedEdit) -> Result<bool> {
        if edit.has_config_changes() && !self.model.apply_config(&self.config_at_current_step)? {
            return Ok(false);
        }
        edit.state_edits.iter().for_each(|state_edit| self.model.apply_state_edit(state_edit));
        self.model.reconcile_state_after_edit();
        Ok(true)
    }

    /// Applies the edits recorded at the current step.
    pub(super) fn replay_edits(&mut self) {
        while let Some(edit) =
            self.edits.get(self.applied_edit_count).filter(|edit| edit.step == self.get_step_count()).cloned()
        {
            self.config_at_current_step = edit.apply_to_config(&self.config_at_current_step);
            self.apply_edit(&edit).expect("a recorded edit must be valid for the model");
            self.applied_edit_count += 1;
        }
    }
}

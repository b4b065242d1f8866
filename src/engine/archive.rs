//! The serialized form of a run, from which it resumes and seeks with identical results.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Run;
use super::editing::RecordedEdit;
use super::history::MetricHistory;
use super::sharing::{ArchiveDecoder, ArchiveEncoder, InlineOrIndex, check_integrity, create_corruption_error};
use crate::data::Dataset;
use crate::data::edit::DatasetPatch;
use crate::error::Result;
use crate::models::{AnyModel, ExperimentConfig, ModelKind};
use crate::settings::SettingsMap;

/// The preferred total size of the evenly spaced checkpoints, which keeps files small.
const TARGET_CHECKPOINT_BYTES: usize = 1 << 20;
/// A large model exceeds [`TARGET_CHECKPOINT_BYTES`] to keep this many, up to [`MAX_CHECKPOINT_BYTES`].
const MIN_CHECKPOINT_COUNT: usize = 4;
const MAX_CHECKPOINT_COUNT: usize = 16;
const MAX_CHECKPOINT_BYTES: usize = 48 << 20;
/// The exclusive upper bound of `max_reached_step`, so that step arithmetic cannot overflow.
const MAX_STEP_EXCLUSIVE: u64 = 1 << 60;

/// The contents of `saved.run`.
#[derive(Serialize, Deserialize)]
pub struct RunArchive {
    #[serde(rename = "model")]
    model_name: String,
    /// The settings at step 0.
    #[serde(rename = "values")]
    resolved_settings: Arc<SettingsMap>,
    data: InlineOrIndex<Dataset>,
    /// The dataset at step 0 is `data` with this patch applied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    data_patch: Option<DatasetPatch>,
    edits: Vec<InlineOrIndex<RecordedEdit>>,
    #[serde(rename = "step")]
    current_step: u64,
    #[serde(rename = "frontier")]
    max_reached_step: u64,
    #[serde(rename = "diverges")]
    diverges_after_max_reached_step: bool,
    /// Serialized states in ascending step order, including those at `current_step - 1` and `current_step`.
    checkpoints: Vec<(u64, ByteBuf)>,
    history: Arc<MetricHistory>,
}

impl Run {
    /// Datasets and edits that `encoder` has already stored are written as indices.
    pub fn to_archive(&self, encoder: &mut ArchiveEncoder) -> RunArchive {
        let (data, data_patch) = encoder.encode_dataset(&self.initial_config.data);
        RunArchive {
            model_name: self.initial_config.model_kind.as_str().into(),
            resolved_settings: self.initial_config.resolved_settings.clone(),
            data,
            data_patch,
            edits: self.edits.iter().map(|edit| encoder.encode_edit(edit)).collect(),
            current_step: self.get_step_count(),
            max_reached_step: self.max_reached_step,
            diverges_after_max_reached_step: self.diverges_after_max_reached_step,
            checkpoints: self.select_archive_checkpoints(),
            history: self.history.clone(),
        }
    }

    /// Evenly spaced checkpoints, and the states at the previous and the current step.
    fn select_archive_checkpoints(&self) -> Vec<(u64, ByteBuf)> {
        let (_, initial_state) = self.checkpoints.find_at_or_before(0);
        let checkpoint_count = (TARGET_CHECKPOINT_BYTES / initial_state.len())
            .clamp(MIN_CHECKPOINT_COUNT, MAX_CHECKPOINT_COUNT)
            .min(MAX_CHECKPOINT_BYTES / initial_state.len())
            .max(1) as u64;
        let mut checkpoints: Vec<_> = (0..checkpoint_count)
            .map(|index| self.checkpoints.find_at_or_before(self.max_reached_step / checkpoint_count * index))
            .map(|(step, state)| (step, ByteBuf::from(state.to_vec())))
            .collect();
        if self.get_step_count() > 1 {
            let mut previous_run = self.clone();
            previous_run.seek_to_step(self.get_step_count() - 1);
            checkpoints.extend(previous_run.serialize_current_checkpoint());
        }
        checkpoints.extend(self.serialize_current_checkpoint());
        checkpoints.sort_by_key(|(step, _)| *step);
        checkpoints.dedup_by_key(|(step, _)| *step);
        checkpoints
    }

    /// The checkpoint of the current step, which excludes the edits recorded at that step. `None` at step 0.
    fn serialize_current_checkpoint(&self) -> Option<(u64, ByteBuf)> {
        self.get_last_transition().map(|transition| (self.get_step_count(), transition.after.serialize_state().into()))
    }

    /// Restores a run at its saved step. Fails if any part of `archive` is invalid, so that a later replay cannot fail.
    pub fn from_archive(archive: RunArchive, decoder: &mut ArchiveDecoder) -> Result<Self> {
        let model_kind = ModelKind::from_name(&archive.model_name).ok_or_else(create_corruption_error)?;
        let data = decoder.decode_dataset(archive.data, archive.data_patch)?;
        let edits = archive.edits.into_iter().map(|edit| decoder.decode_edit(edit)).collect::<Result<Vec<_>>>()?;
        check_integrity(
            archive.current_step <= archive.max_reached_step && archive.max_reached_step < MAX_STEP_EXCLUSIVE,
        )?;
        check_integrity(edits.is_sorted_by_key(|edit| edit.step))?;
        check_integrity(archive.checkpoints.is_sorted_by_key(|(step, _)| *step))?;
        // Without the checkpoint at `current_step - 1`, opening the file would replay an unbounded number of steps.
        let has_checkpoint_at = |step| archive.checkpoints.iter().any(|(checkpoint_step, _)| *checkpoint_step == step);
        check_integrity(archive.current_step <= 1 || has_checkpoint_at(archive.current_step - 1))?;

        let config =
            ExperimentConfig::from_saved(model_kind, SettingsMap::default(), &archive.resolved_settings, data)?;
        let mut run = Self::new(&config)?;
        run.history = Arc::new(archive.history.align_columns(&run.model).ok_or_else(create_corruption_error)?);
        run.load_edits_and_checkpoints(edits, &archive.checkpoints)?;
        run.max_reached_step = archive.max_reached_step;
        run.diverges_after_max_reached_step = archive.diverges_after_max_reached_step;
        run.restore_checkpoint(0);
        run.seek_to_step(archive.current_step);
        for config in [&mut run.config_after_all_edits, &mut run.config_at_current_step] {
            config.data = decoder.intern_dataset(config.data.clone());
        }
        Ok(run)
    }

    /// Validates each checkpoint against the config in effect at its step, and stores `edits` and `checkpoints`.
    fn load_edits_and_checkpoints(
        &mut self,
        edits: Vec<Arc<RecordedEdit>>,
        checkpoints: &[(u64, ByteBuf)],
    ) -> Result<()> {
        let mut model = self.model.clone();
        let mut pending_edits = edits.iter().peekable();
        for (step, state) in checkpoints {
            while let Some(edit) = pending_edits.next_if(|edit| edit.step < *step) {
                self.load_edit(edit, &mut model)?;
            }
            model.deserialize_state(state)?;
            check_integrity(model.get_step_counter().step_count == *step)?;
            Arc::make_mut(&mut self.checkpoints).insert_without_eviction(*step, state.as_slice().into());
        }
        pending_edits.try_for_each(|edit| self.load_edit(edit, &mut model))?;
        self.edits = Arc::new(edits);
        Ok(())
    }

    /// Validates `edit`, and applies its settings and dataset patch to `config_after_all_edits` and `model`.
    fn load_edit(&mut self, edit: &RecordedEdit, model: &mut AnyModel) -> Result<()> {
        let config = &mut self.config_after_all_edits;
        check_integrity(edit.dataset_patch.as_ref().is_none_or(|patch| patch.is_compatible_with(&config.data)))?;
        for (key, value) in &edit.settings {
            config.model_kind.find_setting_spec(key).ok_or_else(create_corruption_error)?.validate_value(value)?;
        }
        *config = edit.apply_to_config(config);
        check_integrity(!edit.has_config_changes() || (config.data.is_consistent() && model.apply_config(config)?))
    }
}

#[cfg(test)]
mod tests;

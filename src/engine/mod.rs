//! The engine: a run that can step forward, seek backward and be edited. It owns no threads, timers or files.
//!
//! A [`Run`] is cheap to clone, and views, saving and exports read a clone as their snapshot.

mod archive;
mod checkpoints;
pub mod compare;
mod editing;
mod history;
mod progress;
mod results;
mod rounding;
mod saved_analyses;
mod seek;
mod setting_format;
pub mod sharing;
pub mod sweep;
#[cfg(test)]
mod test_support;

use std::sync::Arc;

pub use archive::RunArchive;
use checkpoints::CheckpointStore;
use editing::RecordedEdit;
pub use history::MetricHistory;
pub use progress::{Progress, ProgressScope};
pub use results::CommonResults;
pub use saved_analyses::SavedAnalyses;

use crate::error::Result;
use crate::explain::{DetailLimits, Explanation};
use crate::models::{AnyModel, ExperimentConfig, StepCounter, StopReason};

/// The model before and after one step. `after` excludes the edits made after that step.
pub struct StepTransition {
    pub before: AnyModel,
    pub after: AnyModel,
}

impl StepTransition {
    /// The index of the sample or unit that the step processed.
    pub fn get_sample_or_unit_index(&self) -> usize {
        self.before.get_step_counter().get_remaining_indices()[0] as usize
    }

    /// Builds the equations of the step.
    pub fn build_explanation(&self, detail_limits: DetailLimits) -> Explanation {
        self.after.explain_step(&self.before, detail_limits)
    }
}

/// A model at its current step, with the edits and checkpoints that reproduce any other step.
#[derive(Clone)]
pub struct Run {
    initial_config: ExperimentConfig,
    /// In creation order, which is also ascending step order.
    edits: Arc<Vec<Arc<RecordedEdit>>>,
    /// `initial_config` with all of `edits` applied.
    config_after_all_edits: ExperimentConfig,
    /// `initial_config` with the first `applied_edit_count` edits applied.
    config_at_current_step: ExperimentConfig,
    applied_edit_count: usize,
    model: AnyModel,
    last_transition: Option<Arc<StepTransition>>,
    /// The highest step reached so far.
    max_reached_step: u64,
    /// True if step `max_reached_step + 1` overflows.
    diverges_after_max_reached_step: bool,
    checkpoints: Arc<CheckpointStore>,
    history: Arc<MetricHistory>,
}

impl Run {
    /// Creates a run at step 0, with the scaling fitted to `config.data`. Fails if the model rejects `config`.
    pub fn new(config: &ExperimentConfig) -> Result<Self> {
        let config = config.with_refitted_scaler();
        let model = AnyModel::from_config(&config)?;
        Ok(Self {
            initial_config: config.clone(),
            edits: Arc::default(),
            config_after_all_edits: config.clone(),
            config_at_current_step: config,
            applied_edit_count: 0,
            last_transition: None,
            max_reached_step: 0,
            diverges_after_max_reached_step: false,
            checkpoints: Arc::new(CheckpointStore::new(&model)),
            history: Arc::new(MetricHistory::new(&model)),
            model,
        })
    }

    /// Disables metric recording, for callers that need only the final results.
    pub fn without_history(mut self) -> Self {
        Arc::make_mut(&mut self.history).stop_recording();
        self
    }

    /// Limits the total size of the checkpoints to `budget_bytes`.
    pub fn with_checkpoint_budget(mut self, budget_bytes: usize) -> Self {
        Arc::make_mut(&mut self.checkpoints).budget_bytes = budget_bytes;
        self
    }

    pub fn get_model(&self) -> &AnyModel {
        &self.model
    }

    pub fn get_step_counter(&self) -> &StepCounter {
        self.model.get_step_counter()
    }

    /// The current step: the number of steps that produced the current state.
    pub fn get_step_count(&self) -> u64 {
        self.get_step_counter().step_count
    }

    /// The highest step reached so far. It exceeds the current step after a backward seek.
    pub fn get_max_reached_step(&self) -> u64 {
        self.max_reached_step
    }

    /// The settings and data in effect at the current step.
    pub fn get_config_at_current_step(&self) -> &ExperimentConfig {
        &self.config_at_current_step
    }

    /// The settings and data after all recorded edits, regardless of the current step.
    pub fn get_config_after_all_edits(&self) -> &ExperimentConfig {
        &self.config_after_all_edits
    }

    pub fn get_history(&self) -> &MetricHistory {
        &self.history
    }

    /// The step that produced the current state; `None` at step 0.
    pub fn get_last_transition(&self) -> Option<&StepTransition> {
        self.last_transition.as_deref()
    }

    /// The step of each recorded edit, in ascending order.
    pub fn iter_edit_steps(&self) -> impl Iterator<Item = u64> {
        self.edits.iter().map(|edit| edit.step)
    }

    /// Why [`Self::run_steps`] does not advance, if it does not. [`StopReason::LimitReached`] has the lowest precedence.
    pub fn get_stop_reason(&self) -> Option<StopReason> {
        let counter = self.get_step_counter();
        let criteria = self.config_after_all_edits.get_stop_criteria();
        let is_target_reached = || counter.epoch_count > 0 && self.has_reached_target_error(criteria.target_error);
        self.get_model_stop_reason()
            .or_else(|| is_target_reached().then_some(StopReason::TargetErrorReached))
            .or_else(|| (criteria.count_remaining_steps(counter) == 0).then_some(StopReason::LimitReached))
    }

    /// Whether the current step is an epoch boundary with an error of at most `target_error`.
    fn has_reached_target_error(&self, target_error: Option<f64>) -> bool {
        target_error.is_some_and(|target_error| {
            self.get_step_counter().epoch_offset == 0
                && self.model.compute_error().is_some_and(|error| error <= target_error)
        })
    }

    /// A stop reason that is independent of the stop criteria, and that only an edit clears.
    fn get_model_stop_reason(&self) -> Option<StopReason> {
        let has_diverged = self.diverges_after_max_reached_step && self.get_step_count() == self.max_reached_step;
        self.get_step_counter().stop_reason.or(has_diverged.then_some(StopReason::Diverged))
    }

    /// Whether another step can run, ignoring the stop criteria.
    pub fn can_step(&self) -> bool {
        self.get_model_stop_reason().is_none() && self.model.get_blocking_reason().is_none()
    }

    /// The approximate number of steps that cost `multiplication_count` multiplications; at least 1.
    pub fn count_steps_in_multiplication_budget(&self, multiplication_count: u64) -> u64 {
        (multiplication_count / self.model.estimate_step_cost() as u64).max(1)
    }
}

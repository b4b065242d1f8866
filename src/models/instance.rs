//! A model together with its state and step counter.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ExperimentConfig, MetricRecorder, Model, StepCounter, StepPlan, StepRange, StepRecord};
use crate::error::{Error, Result};
use crate::explain::{DetailLimits, Explanation};
use crate::t;

/// A model and its mutable run state. Clones share the model and the step plan.
pub struct ModelInstance<M: Model> {
    pub model: Arc<M>,
    pub state: M::State,
    pub scratch: M::Scratch,
    pub step_counter: StepCounter,
    pub(super) step_plan: Arc<StepPlan>,
    seed: u64,
}

/// An edit of the state, as opposed to the settings or the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StateEdit {
    /// New values, each with its index in [`Model::get_editable_values`].
    #[serde(rename = "Values")]
    SetValues(Vec<(usize, f64)>),
    /// The sample or unit index of the next step.
    #[serde(rename = "VisitNext")]
    OverrideNextSampleOrUnit(u32),
}

impl<M: Model> Clone for ModelInstance<M> {
    fn clone(&self) -> Self {
        Self {
            model: self.model.clone(),
            state: self.state.clone(),
            scratch: self.scratch.clone(),
            step_counter: self.step_counter.clone(),
            step_plan: self.step_plan.clone(),
            seed: self.seed,
        }
    }
}

impl<M: Model> ModelInstance<M> {
    /// The instance at step 0.
    pub(super) fn from_config(config: &ExperimentConfig) -> Result<Self> {
        let model = M::new(config)?;
        let state = model.create_initial_state();
        let mut instance = Self {
            scratch: model.create_scratch(&state),
            step_plan: Arc::new(model.build_step_plan()),
            model: Arc::new(model),
            state,
            step_counter: StepCounter::default(),
            seed: config.get_seed(),
        };
        instance.build_epoch_order();
        Ok(instance)
    }

    fn build_epoch_order(&mut self) {
        self.step_counter.build_epoch_order(&self.step_plan.order, self.step_plan.sample_or_unit_count, self.seed);
    }

    fn rebuild_derived_state(&mut self) {
        self.scratch = self.model.create_scratch(&self.state);
        self.build_epoch_order();
    }

    pub(super) fn run_steps(&mut self, step_count: u64, target_error: Option<f64>) {
        let model = &*self.model;
        let plan = &*self.step_plan;
        let step_counter = &mut self.step_counter;
        let mut remaining_step_count = step_count;
        while remaining_step_count > 0
            && step_counter.stop_reason.is_none()
            && !step_counter.get_remaining_indices().is_empty()
        {
            let remaining_indices = step_counter.get_remaining_indices();
            let indices = &remaining_indices[..remaining_step_count.min(remaining_indices.len() as u64) as usize];
            let range = StepRange {
                indices,
                ends_epoch: indices.len() == remaining_indices.len(),
                has_edit_in_epoch: step_counter.has_edit_in_epoch,
                completed_step_count: step_counter.step_count,
                completed_epoch_count: step_counter.epoch_count,
            };
            let early_stop = model.run_steps(&mut self.state, &mut self.scratch, range);
            let completed_step_count = early_stop.map_or(indices.len(), |stop| stop.completed_step_count);
            step_counter.stop_reason = early_stop.map(|stop| stop.stop_reason);
            remaining_step_count -= completed_step_count as u64;
            let is_epoch_complete =
                step_counter.advance_steps(completed_step_count, &plan.order, plan.sample_or_unit_count, self.seed);
            if is_epoch_complete
                && let Some(target_error) = target_error
                && model.compute_error(&self.state).is_some_and(|error| error <= target_error)
            {
                break;
            }
        }
    }

    /// Rebuilds the model from `config` and keeps the state. Returns `Ok(false)` and changes nothing if the new model
    /// is incompatible with the state or has different metric names.
    pub(super) fn apply_config(&mut self, config: &ExperimentConfig) -> Result<bool> {
        let model = M::new(config)?;
        let is_compatible = model.is_state_compatible(&self.state)
            && list_metric_names(&model, &self.state) == list_metric_names(&*self.model, &self.state);
        if is_compatible {
            self.step_plan = Arc::new(model.build_step_plan());
            self.model = Arc::new(model);
            self.rebuild_derived_state();
        }
        Ok(is_compatible)
    }

    pub(super) fn apply_state_edit(&mut self, edit: &StateEdit) {
        match edit {
            StateEdit::OverrideNextSampleOrUnit(index) => self.step_counter.override_next_index(*index),
            StateEdit::SetValues(indexed_values) => {
                let mut values = self.model.get_editable_values(&self.state);
                for &(index, new_value) in indexed_values {
                    if let Some(value) = values.get_mut(index) {
                        *value = new_value;
                    }
                }
                self.model.set_editable_values(&mut self.state, &values);
            }
        }
    }

    pub(super) fn reconcile_state_after_edit(&mut self) {
        self.step_counter.stop_reason = None;
        self.step_counter.has_edit_in_epoch |= self.step_counter.epoch_offset > 0;
        self.model.reconcile_state_after_edit(&mut self.state);
        self.rebuild_derived_state();
    }

    pub(super) fn serialize_state(&self) -> Vec<u8> {
        rmp_serde::to_vec_named(&(&self.state, &self.step_counter)).expect("model state must serialize to MessagePack")
    }

    pub(super) fn deserialize_state(&mut self, bytes: &[u8]) -> Result<()> {
        let decoded = rmp_serde::from_slice(bytes).ok().filter(|(state, _)| self.model.is_state_compatible(state));
        (self.state, self.step_counter) = decoded.ok_or_else(|| Error::new(t!("error.damaged_run")))?;
        self.rebuild_derived_state();
        Ok(())
    }

    pub(super) fn explain_step(&self, previous: &Self, detail_limits: DetailLimits) -> Explanation {
        let remaining_indices = previous.step_counter.get_remaining_indices();
        let step = StepRecord {
            state_before: &previous.state,
            state_after: &self.state,
            scratch: &self.scratch,
            sample_or_unit_index: remaining_indices[0] as usize,
            step_counter: &previous.step_counter,
            ends_epoch: remaining_indices.len() == 1,
        };
        self.model.explain_step(&step, detail_limits)
    }
}

pub(super) fn list_metric_names<M: Model>(model: &M, state: &M::State) -> Vec<String> {
    let mut names = Vec::new();
    model.record_metrics(state, &mut MetricRecorder::Names(&mut names));
    names
}

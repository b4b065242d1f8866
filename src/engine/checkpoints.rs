//! Serialized model states from which a seek replays, limited by a memory budget.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::models::AnyModel;

pub(super) type SerializedState = Arc<[u8]>;

const DEFAULT_BUDGET_BYTES: usize = 64 << 20;
/// Bounds the cost of copying the store when a cloned run shares it.
const MAX_CHECKPOINT_COUNT: usize = 4096;
const MAX_SEEK_CHECKPOINT_COUNT: usize = 32;
/// The multiplications between periodic checkpoints: about one millisecond of training.
const MIN_INTERVAL_COST: usize = 4_000_000;
/// The multiplications between periodic checkpoints per byte of state, so that training outweighs serialization.
const MIN_INTERVAL_COST_PER_BYTE: usize = 200;

/// Holds periodic checkpoints, and seek checkpoints, which a seek stores near its target. Step 0 is always present.
#[derive(Clone)]
pub(super) struct CheckpointStore {
    pub budget_bytes: usize,
    /// Periodic checkpoints are at multiples of this interval. It doubles when the store exceeds `budget_bytes` or
    /// [`MAX_CHECKPOINT_COUNT`].
    step_interval: u64,
    /// In insertion order.
    seek_checkpoint_steps: VecDeque<u64>,
    states_by_step: BTreeMap<u64, SerializedState>,
    total_bytes: usize,
}

impl CheckpointStore {
    pub fn new(initial_model: &AnyModel) -> Self {
        let state: SerializedState = initial_model.serialize_state().into();
        let interval_cost = MIN_INTERVAL_COST.max(MIN_INTERVAL_COST_PER_BYTE * state.len());
        Self {
            budget_bytes: DEFAULT_BUDGET_BYTES,
            step_interval: ((interval_cost / initial_model.estimate_step_cost()) as u64).next_power_of_two(),
            seek_checkpoint_steps: VecDeque::new(),
            total_bytes: state.len(),
            states_by_step: BTreeMap::from([(0, state)]),
        }
    }

    /// The step and the state of the last checkpoint at or before `step`.
    pub fn find_at_or_before(&self, step: u64) -> (u64, &SerializedState) {
        let (checkpoint_step, state) =
            self.states_by_step.range(..=step).next_back().expect("the store must contain the checkpoint at step 0");
        (*checkpoint_step, state)
    }

    /// The first multiple of `step_interval` after `step`.
    pub fn get_next_checkpoint_step(&self, step: u64) -> u64 {
        (step + 1).next_multiple_of(self.step_interval)
    }

    /// Whether the periodic checkpoint at `step` is missing.
    pub fn is_checkpoint_due(&self, step: u64) -> bool {
        step.is_multiple_of(self.step_interval) && !self.states_by_step.contains_key(&step)
    }

    /// Stores `state` unless `step` has a checkpoint already, and then evicts checkpoints until the limits hold.
    /// Seek checkpoints use at most a quarter of `budget_bytes`, and the oldest is evicted first.
    pub fn insert_checkpoint(&mut self, step: u64, state: SerializedState) {
        if self.states_by_step.contains_key(&step) {
            return;
        }
        let max_seek_checkpoint_count = (self.budget_bytes / 4 / state.len().max(1)).min(MAX_SEEK_CHECKPOINT_COUNT);
        self.total_bytes += state.len();
        self.states_by_step.insert(step, state);
        if !step.is_multiple_of(self.step_interval) {
            self.seek_checkpoint_steps.push_back(step);
        }
        while self.seek_checkpoint_steps.len() > max_seek_checkpoint_count
            && let Some(oldest_step) = self.seek_checkpoint_steps.pop_front()
        {
            self.total_bytes -= self.states_by_step.remove(&oldest_step).map_or(0, |state| state.len());
        }
        while self.states_by_step.len() > 1
            && (self.total_bytes > self.budget_bytes || self.states_by_step.len() > MAX_CHECKPOINT_COUNT)
        {
            self.step_interval *= 2;
            let step_interval = self.step_interval;
            self.retain_steps(|step| step.is_multiple_of(step_interval));
        }
    }

    /// Stores a checkpoint from an archive, whose checkpoints are all retained regardless of `budget_bytes`.
    pub fn insert_without_eviction(&mut self, step: u64, state: SerializedState) {
        self.total_bytes += state.len();
        self.total_bytes -= self.states_by_step.insert(step, state).map_or(0, |old_state| old_state.len());
    }

    /// Removes the checkpoints after `last_step`.
    pub fn truncate_after(&mut self, last_step: u64) {
        self.retain_steps(|step| step <= last_step);
    }

    fn retain_steps(&mut self, is_retained: impl Fn(u64) -> bool) {
        self.states_by_step.retain(|&step, _| is_retained(step));
        self.seek_checkpoint_steps.retain(|&step| is_retained(step));
        self.total_bytes = self.states_by_step.values().map(|state| state.len()).sum();
    }
}

#[cfg(test)]
mod tests;

//! Changes the current step: forward by running steps, backward by restoring a checkpoint and replaying.

use std::sync::Arc;

use super::{Run, StepTransition};
use crate::models::{OverflowStatus, StopCriteria};

/// A seek stops bisecting once the remaining steps cost at most this many multiplications.
const MIN_BISECTION_COST: u64 = 200_000;
/// A seek also stops bisecting once at most this many steps remain.
const MIN_BISECTION_STEP_COUNT: u64 = 4;

impl Run {
    /// Runs `step_count` steps, or fewer if the run stops.
    pub fn run_steps(&mut self, step_count: u64) {
        if self.get_stop_reason().is_none() {
            let target_step = self.get_step_count().saturating_add(step_count);
            self.advance_and_record_transition(target_step, &self.config_after_all_edits.get_stop_criteria());
        }
    }

    /// Runs until the model stops or a stop criterion is met.
    pub fn run_until_stopped(&mut self) {
        self.run_steps(u64::MAX);
    }

    /// Seeks forward or backward to `target_step`, ignoring the stop criteria.
    pub fn seek_to_step(&mut self, target_step: u64) {
        while !self.seek_toward_step(target_step, u64::MAX) {}
    }

    /// Runs at most `max_step_count` steps of a seek to `target_step`. Returns true if the seek is finished.
    pub fn seek_toward_step(&mut self, target_step: u64, max_step_count: u64) -> bool {
        // The checkpoint must precede `target_step`, because that step is replayed to obtain its explanation.
        let (checkpoint_step, _) = self.checkpoints.find_at_or_before(target_step.saturating_sub(1));
        if target_step < self.get_step_count() || checkpoint_step > self.get_step_count() {
            self.restore_checkpoint(checkpoint_step);
        }
        let end_step = target_step.min(self.get_step_count().saturating_add(max_step_count));
        // A checkpoint at each midpoint of the remaining distance makes further backward steps cheap.
        while target_step <= self.max_reached_step
            && target_step - self.get_step_count()
                > self.count_steps_in_multiplication_budget(MIN_BISECTION_COST).max(MIN_BISECTION_STEP_COUNT)
        {
            let middle_step = self.get_step_count().midpoint(target_step);
            if middle_step >= end_step || !self.can_step() {
                break;
            }
            if !self.advance_to_step(middle_step, &StopCriteria::UNLIMITED, true) {
                break;
            }
        }
        self.advance_and_record_transition(end_step, &StopCriteria::UNLIMITED);
        self.get_step_count() == target_step || !self.can_step()
    }

    /// Runs at most `max_step_count` steps. Returns true as soon as a step updates the model or the run stops.
    pub fn advance_to_next_update(&mut self, max_step_count: u64) -> bool {
        let initial_update_count = self.model.get_status().update_count;
        (0..max_step_count).any(|_| {
            self.seek_to_step(self.get_step_count() + 1);
            let is_updated = self.model.get_status().update_count != initial_update_count;
            is_updated || self.get_stop_reason().is_some() || !self.can_step()
        })
    }

    /// Advances to `target_step`, running the final step separately so that `last_transition` records it.
    fn advance_and_record_transition(&mut self, target_step: u64, criteria: &StopCriteria) {
        if target_step > self.get_step_count() && self.advance_to_step(target_step - 1, criteria, false) {
            self.advance_to_step(target_step, criteria, false);
        }
        let recorded_step =
            self.last_transition.as_ref().map_or(0, |transition| transition.after.get_step_counter().step_count);
        let reached_step = self.get_step_count();
        if recorded_step != reached_step {
            // The run stopped early, so the step that it stopped at is replayed.
            let (checkpoint_step, _) = self.checkpoints.find_at_or_before(reached_step - 1);
            self.restore_checkpoint(checkpoint_step);
            self.advance_to_step(reached_step - 1, &StopCriteria::UNLIMITED, false);
            self.advance_to_step(reached_step, &StopCriteria::UNLIMITED, false);
        }
    }

    /// Advances to `target_step` in ranges that end at each edit, checkpoint and metric measurement.
    /// Returns false if the run stops before `target_step`, or reaches `criteria.target_error` at or before it.
    fn advance_to_step(&mut self, target_step: u64, criteria: &StopCriteria, is_checkpoint_forced: bool) -> bool {
        let mut is_single_stepping = false;
        while self.get_step_count() < target_step {
            let start_step = self.get_step_count();
            let remaining_step_count = criteria.count_remaining_steps(self.get_step_counter());
            if remaining_step_count == 0 || !self.can_step() {
                return false;
            }
            let end_step = if is_single_stepping {
                start_step + 1
            } else {
                target_step.min(start_step.saturating_add(remaining_step_count)).min(self.find_next_event_step())
            };

            let before = self.model.clone();
            self.model.run_steps(end_step - start_step, criteria.target_error);
            let reached_step = self.get_step_count();
            let is_new_step = reached_step > self.max_reached_step;
            let overflow = if is_new_step { self.model.check_overflow() } else { OverflowStatus::Safe };
            if overflow == OverflowStatus::Overflowed
                || (overflow == OverflowStatus::NearOverflow && end_step > start_step + 1)
            {
                // Repeats the range one step at a time, to find the last finite state.
                self.model = before;
                self.diverges_after_max_reached_step = end_step == start_step + 1;
                is_single_stepping = true;
                continue;
            }
            if reached_step == start_step + 1 {
                self.last_transition = Some(Arc::new(StepTransition { before, after: self.model.clone() }));
            }
            if is_new_step {
                if reached_step == self.history.get_next_measurement_step(self.max_reached_step) {
                    Arc::make_mut(&mut self.history).record_metrics(&self.model);
                }
                self.max_reached_step = reached_step;
            }
            if self.checkpoints.is_checkpoint_due(reached_step) || (is_checkpoint_forced && reached_step == target_step)
            {
                let state = self.model.serialize_state().into();
                Arc::make_mut(&mut self.checkpoints).insert_checkpoint(reached_step, state);
            }
            self.replay_edits();
            if self.has_reached_target_error(criteria.target_error) {
                return false;
            }
        }
        true
    }

    /// The next step that has an edit to replay, a checkpoint to store or a measurement to record.
    fn find_next_event_step(&self) -> u64 {
        let current_step = self.get_step_count();
        let edit_step = self.edits.get(self.applied_edit_count).map_or(u64::MAX, |edit| edit.step);
        let checkpoint_step = self.checkpoints.get_next_checkpoint_step(current_step);
        let measurement_step = self.history.get_next_measurement_step(current_step.max(self.max_reached_step));
        edit_step.min(checkpoint_step).min(measurement_step)
    }

    /// Restores the checkpoint at `step`, which excludes the edits recorded at `step`, and then replays those edits.
    pub(super) fn restore_checkpoint(&mut self, step: u64) {
        let edit_count = self.edits.partition_point(|edit| edit.step < step);
        let crossed_edits =
            &self.edits[edit_count.min(self.applied_edit_count)..edit_count.max(self.applied_edit_count)];
        if crossed_edits.iter().any(|edit| edit.has_config_changes()) {
            self.config_at_current_step = self.edits[..edit_count]
                .iter()
                .fold(self.initial_config.clone(), |config, edit| edit.apply_to_config(&config));
            self.model
                .apply_config(&self.config_at_current_step)
                .expect("a recorded config must be valid for the model");
        }
        self.applied_edit_count = edit_count;
        let (_, state) = self.checkpoints.find_at_or_before(step);
        self.model.deserialize_state(state).expect("a stored checkpoint must deserialize to a compatible state");
        self.last_transition = None;
        self.replay_edits();
    }
}

//! The asynchronous and synchronous update rules, and the detection of convergence and cycles.

use super::{Hopfield, Scratch, State};
use crate::math::random::SeededRng;
use crate::models::common::recurrent::WeightSource;
use crate::models::{StopReason, UpdateOrder};

/// `visited_state_hashes` is reset at this size, so a cycle with a longer period runs until the step limit.
const MAX_VISITED_STATES: usize = 8192;

impl Hopfield {
    /// Updates each of `unit_indices` in sequence, and stores the last net input in `scratch`.
    pub(super) fn update_units_asynchronously(&self, state: &mut State, scratch: &mut Scratch, unit_indices: &[u32]) {
        let mut flip_count = 0;
        let mut net_input = 0.0;
        crate::vectorized!(_simd => for &unit in unit_indices {
            let is_flipped;
            (net_input, is_flipped) = self.net_input_evaluator.update_unit(
                &mut state.unit_states,
                &mut scratch.net_input_cache,
                unit as usize,
                self.settings.tie_break,
            );
            flip_count += u64::from(is_flipped);
        });
        scratch.net_inputs.clear();
        scratch.net_inputs.push(net_input);
        record_flips(state, flip_count);
    }

    /// Updates all units from the net inputs of the current state, and stores those net inputs in `scratch`.
    pub(super) fn update_units_synchronously(&self, state: &mut State, scratch: &mut Scratch) {
        let evaluator = &self.net_input_evaluator;
        let compute_net_input = |unit| evaluator.compute_net_input(&state.unit_states, &scratch.net_input_cache, unit);
        scratch.net_inputs.clear();
        scratch.net_inputs.extend((0..self.count_units()).map(compute_net_input));

        let mut flip_count = 0;
        let mut two_step_energy = 0.0;
        for (unit, &net_input) in scratch.net_inputs.iter().enumerate() {
            let was_on = state.unit_states[unit];
            if self.settings.tie_break.compute_next_state(net_input, was_on) != was_on {
                evaluator.flip_unit(&mut state.unit_states, &mut scratch.net_input_cache, unit);
                flip_count += 1;
            }
            let output_before = evaluator.get_unit_output(was_on);
            let output_after = evaluator.get_unit_output(state.unit_states[unit]);
            two_step_energy += 0.5 * (evaluator.get_threshold(unit) * output_before - output_after * net_input);
        }
        state.two_step_energy = Some(evaluator.round_energy(two_step_energy));
        record_flips(state, flip_count);
    }

    /// Returns `Converged` if no unit flipped in the epoch, or `Cycle` if the state equals that after an earlier epoch.
    /// Returns `None` if `has_edit_in_epoch`, that is, if an edit or an order override occurred during the epoch.
    pub(super) fn finish_epoch(&self, state: &mut State, has_edit_in_epoch: bool) -> Option<StopReason> {
        let has_changed = std::mem::take(&mut state.has_changed_in_epoch);
        if !has_changed && !has_edit_in_epoch {
            return Some(StopReason::Converged);
        }
        // With a shuffled order, a repeated state does not imply a cycle.
        let is_deterministic = self.is_synchronous() || self.settings.order != UpdateOrder::Shuffled;
        if has_edit_in_epoch || !is_deterministic || state.visited_state_hashes.len() >= MAX_VISITED_STATES {
            reset_cycle_detection(state);
            return None;
        }
        let sequence_number = state.visited_state_hashes.len();
        let previous_number = state.visited_state_hashes.insert(hash_state(&state.unit_states), sequence_number);
        state.cycle_period = previous_number.map(|previous_number| sequence_number.saturating_sub(previous_number));
        state.cycle_period.map(|_| StopReason::Cycle)
    }
}

fn record_flips(state: &mut State, flip_count: u64) {
    state.flip_count += flip_count;
    state.has_changed_in_epoch |= flip_count > 0;
}

/// Resets `visited_state_hashes` to contain only the hash of `unit_states`.
pub(super) fn reset_cycle_detection(state: &mut State) {
    state.visited_state_hashes = [(hash_state(&state.unit_states), 0)].into();
}

/// A 128-bit hash with one Feistel round per 64 units. It is collision-free for up to 128 units.
fn hash_state(unit_states: &[bool]) -> [u64; 2] {
    let pack_bits = |chunk: &[bool]| chunk.iter().fold(0, |bits, &is_on| bits << 1 | u64::from(is_on));
    let blocks = unit_states.chunks(64).map(pack_bits);
    blocks.fold([0; 2], |[left, right], block| [right, left ^ SeededRng::new(right).next_u64() ^ block])
}

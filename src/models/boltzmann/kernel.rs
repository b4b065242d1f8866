//! The stochastic update rule (Gibbs sampling).

use std::sync::LazyLock;

use super::{Boltzmann, Scratch, State};
use crate::math::sigmoid;
use crate::models::common::recurrent::landscape::encode_state_index;

/// The number of equal bins into which the range [0, 1) of a uniform sample is divided.
const BIN_COUNT: usize = 256;

/// The [lower, upper] bounds on net/T for each bin. Every sample in the bin gives output 0 if net/T is below the lower
/// bound, and output 1 if it is above the upper bound.
static LOGIT_BOUNDS: LazyLock<[[f64; 2]; BIN_COUNT]> = LazyLock::new(|| {
    const LOGIT_TOLERANCE: f64 = 1e-9;
    let compute_logit = |bin_edge: usize| libm::log(bin_edge as f64 / (BIN_COUNT - bin_edge) as f64);
    std::array::from_fn(|bin| [compute_logit(bin) - LOGIT_TOLERANCE, compute_logit(bin + 1) + LOGIT_TOLERANCE])
});

/// Returns the probability that an update sets a unit to 1.
pub fn compute_on_probability(net_input: f64, temperature: f64) -> f64 {
    sigmoid(net_input / temperature)
}

impl Boltzmann {
    /// Sets each of `unit_indices` to 1 if a uniform sample is below its probability, and to 0 otherwise.
    /// `LOGIT_BOUNDS` gives the same result without an exponential for about 255 of 256 samples.
    #[inline(always)]
    pub(super) fn sample_units(&self, state: &mut State, scratch: &mut Scratch, unit_indices: &[u32]) {
        let evaluator = &self.net_input_evaluator;
        let logit_bounds = &*LOGIT_BOUNDS;
        let temperature = state.temperature;
        let inverse_temperature = 1.0 / temperature;
        let mut rng = state.rng.clone();
        let mut state_index = if state.state_histogram.is_empty() { 0 } else { encode_state_index(&state.unit_states) };
        let mut net_input = 0.0;
        let mut uniform_sample = 0.0;
        for &unit in unit_indices {
            let unit = unit as usize;
            net_input = evaluator.compute_net_input(&state.unit_states, &scratch.net_input_cache, unit);
            uniform_sample = rng.sample_unit_interval();
            let [lower_bound, upper_bound] = logit_bounds[usize::from((uniform_sample * BIN_COUNT as f64) as u8)];
            let is_above = net_input * inverse_temperature > upper_bound;
            let is_below = net_input * inverse_temperature < lower_bound;
            let is_on = if is_above == is_below {
                uniform_sample < compute_on_probability(net_input, temperature)
            } else {
                is_above
            };
            if is_on != state.unit_states[unit] {
                let output_change = evaluator.flip_unit(&mut state.unit_states, &mut scratch.net_input_cache, unit);
                state.energy = evaluator.round_energy(state.energy - output_change * net_input);
                state.flip_count += 1;
                state.update_best_solution();
                if !state.state_histogram.is_empty() {
                    state_index ^= 1 << (state.unit_states.len() - 1 - unit);
                }
            }
            if let Some(count) = state.state_histogram.get_mut(state_index) {
                *count += 1;
            }
        }
        state.rng = rng;
        scratch.net_input = net_input;
        scratch.uniform_sample = uniform_sample;
    }
}

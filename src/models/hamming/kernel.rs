//! The matching layer and the MAXNET iteration.

use super::{Hamming, Scratch, State};
use crate::math::rational::{Scalar, to_floats};

impl Hamming {
    /// Computes the match score of each stored pattern, and initializes the activations with the scores.
    pub(super) fn run_matching_layer(&self, state: &mut State) {
        state.match_scores =
            self.patterns.stored_patterns.iter().map(|pattern| self.compute_match_score(pattern)).collect();
        state.activations = state.match_scores.clone();
    }

    /// Returns b + Σ wᵢxᵢ for `pattern`. Every term is a multiple of ½, so the sum is exact.
    fn compute_match_score(&self, pattern: &[bool]) -> f64 {
        let products = pattern.iter().zip(&self.probe).map(|(&p, &x)| self.compute_weight(p) * self.encode_bit(x));
        self.compute_bias(pattern) + products.sum::<f64>()
    }

    /// Runs one iteration, in rational arithmetic if `state.exact_state` is set.
    pub(super) fn run_maxnet_iteration(&self, state: &mut State, scratch: &mut Scratch) {
        if let Some(mut exact_state) = state.exact_state.take() {
            self.inhibit_activations(&mut exact_state.values, scratch);
            state.activations = to_floats(&exact_state.values);
            state.exact_state = exact_state.advance_step();
        } else {
            self.inhibit_activations(&mut state.activations, scratch);
        }
        state.iteration_count += 1;
    }

    /// Applies y ← f(y − ε(S − y)) to `activations`. No net input exceeds the bit count,
    /// so only the lower bound of f applies.
    fn inhibit_activations<T: Scalar>(&self, activations: &mut [T], scratch: &mut Scratch) {
        let zero = T::from_float(0.0);
        let inhibition = T::from_float(self.inhibition);
        let activation_sum = activations.iter().cloned().fold(zero.clone(), |sum, activation| sum + activation);
        scratch.activation_sum = activation_sum.to_float();
        scratch.net_inputs.clear();
        for activation in activations {
            let net_input = activation.clone() - inhibition.clone() * (activation_sum.clone() - activation.clone());
            scratch.net_inputs.push(net_input.to_float());
            *activation = if net_input < zero { zero.clone() } else { net_input };
        }
    }
}

//! Specialized loops for batch size 1, which keep the weights in registers. The `perceptron` benchmark compares them
//! with `Perceptron::train_sample`.

use fearless_simd::f64x2;
use fearless_simd::prelude::*;

use super::kernel::{MutableTrainingState, TrainingOperands, add_scaled};
use super::{LearningRule, Perceptron};
use crate::math::dot;
use crate::models::UpdateOrder;
use crate::vectorized;

const MAX_BRANCHLESS_WEIGHT_COUNT: usize = 5;

#[derive(Default)]
struct TrainingCounts {
    mistake_count: u64,
    update_count: u64,
}

impl Perceptron {
    /// Applies w ← w + η·g·x for each of `sample_indices`.
    #[inline]
    pub(super) fn train_online(
        &self,
        operands: TrainingOperands,
        training_state: &mut MutableTrainingState<f64>,
        sample_indices: &[u32],
    ) {
        match self.count_weights_with_bias() {
            2 => self.dispatch_training_loop(operands, training_state, sample_indices, [0.0; 2]),
            3 => self.dispatch_training_loop(operands, training_state, sample_indices, [0.0; 3]),
            4 => self.dispatch_training_loop(operands, training_state, sample_indices, [0.0; 4]),
            5 => self.dispatch_training_loop(operands, training_state, sample_indices, [0.0; 5]),
            weight_count => {
                self.dispatch_training_loop(operands, training_state, sample_indices, vec![0.0; weight_count])
            }
        }
    }

    /// Selects one loop for all of `sample_indices`. An array as `weight_buffer` makes its length a compile-time
    /// constant.
    fn dispatch_training_loop(
        &self,
        operands: TrainingOperands,
        training_state: &mut MutableTrainingState<f64>,
        sample_indices: &[u32],
        mut weight_buffer: impl AsMut<[f64]>,
    ) {
        use LearningRule::{ErrorCorrection, MistakeDriven};

        let weights = weight_buffer.as_mut();
        weights.copy_from_slice(training_state.weights);
        let counts = match self.settings.learning_rule {
            learning_rule @ (MistakeDriven | ErrorCorrection)
                if weights.len() <= MAX_BRANCHLESS_WEIGHT_COUNT
                    && self.is_branch_unpredictable(training_state.previous_epoch_mistake_count) =>
            {
                // Borrowing the buffer inside the closure keeps its length constant in the vectorized code.
                vectorized!(simd => {
                    self.run_branchless_loop(simd, operands, learning_rule, weight_buffer.as_mut(), sample_indices)
                })
            }
            MistakeDriven => self.run_branching_loop(operands, MistakeDriven, weights, sample_indices),
            ErrorCorrection => self.run_branching_loop(operands, ErrorCorrection, weights, sample_indices),
            learning_rule => self.run_branching_loop(operands, learning_rule, weights, sample_indices),
        };
        training_state.weights.copy_from_slice(weight_buffer.as_mut());
        *training_state.mistake_count += counts.mistake_count;
        *training_state.update_count += counts.update_count;
    }

    /// Whether over 1/8 of the samples are mistakes, in a sequence that the branch predictor cannot learn.
    fn is_branch_unpredictable(&self, previous_epoch_mistake_count: Option<u64>) -> bool {
        const MAX_PREDICTABLE_EPOCH_LENGTH: usize = 4096;
        let sample_count = self.data.train.count_rows();
        let is_irregular =
            sample_count > MAX_PREDICTABLE_EPOCH_LENGTH || matches!(self.settings.order, UpdateOrder::Shuffled);
        is_irregular
            && previous_epoch_mistake_count.is_some_and(|mistake_count| 8 * mistake_count > sample_count as u64)
    }

    #[inline(always)]
    fn run_branching_loop(
        &self,
        operands: TrainingOperands,
        learning_rule: LearningRule,
        weights: &mut [f64],
        sample_indices: &[u32],
    ) -> TrainingCounts {
        let weight_count = weights.len();
        let mut counts = TrainingCounts::default();
        for &sample_index in sample_indices {
            let row = &operands.rows[sample_index as usize * (weight_count + 1)..][..=weight_count];
            let update = self.compute_update(learning_rule, dot(weights, row), row[weight_count]);
            // Redundant with the `update.factor != 0.0` test below, but that test alone compiles to two branches.
            if learning_rule == LearningRule::MistakeDriven && !update.is_mistake {
                continue;
            }
            counts.mistake_count += u64::from(update.is_mistake);
            if update.factor != 0.0 {
                add_scaled(weights, operands.learning_rate * update.factor, row.iter().copied());
                counts.update_count += 1;
            }
        }
        counts
    }

    /// For a rule that updates only on mistakes: computes every update, and applies it with a select.
    /// Each scalar is broadcast to a vector, because the compiler turns a scalar select back into a branch.
    #[inline(always)]
    fn run_branchless_loop<S: Simd>(
        &self,
        simd: S,
        operands: TrainingOperands,
        learning_rule: LearningRule,
        weights: &mut [f64],
        sample_indices: &[u32],
    ) -> TrainingCounts {
        let broadcast_value = |value: f64| f64x2::splat(simd, value);
        // For each target: the sign of a correct net input, the smallest correct margin, and η·g for a mistake.
        let [negative_case, positive_case] =
            [(self.get_negative_target(), -1.0), (1.0, 1.0)].map(|(target, sign): (f64, f64)| {
                let is_tie_a_mistake = self.compute_update(learning_rule, 0.0, target).is_mistake;
                let min_margin = if is_tie_a_mistake { 0f64.next_up() } else { 0.0 };
                let step_size = operands.learning_rate * self.compute_update(learning_rule, -sign, target).factor;
                [sign, min_margin, step_size].map(broadcast_value)
            });
        let weight_count = weights.len();
        let zero = f64x2::splat(simd, 0.0);
        let one = f64x2::splat(simd, 1.0);
        let mut mistake_count = zero;
        // No closures below: one that is not inlined loses the SIMD target features and the constant `weight_count`.
        let mut weight_vectors = [zero; MAX_BRANCHLESS_WEIGHT_COUNT];
        for index in 0..weight_count {
            weight_vectors[index] = f64x2::splat(simd, weights[index]);
        }
        for &sample_index in sample_indices {
            let row = &operands.rows[sample_index as usize * (weight_count + 1)..][..=weight_count];
            let is_positive = f64x2::splat(simd, row[weight_count]).simd_eq(1.0);
            let sign = is_positive.select(positive_case[0], negative_case[0]);
            let min_margin = is_positive.select(positive_case[1], negative_case[1]);
            let step_size = is_positive.select(positive_case[2], negative_case[2]);
            let mut margin = weight_vectors[0] * (sign * row[0]);
            for index in 1..weight_count {
                margin += weight_vectors[index] * (sign * row[index]);
            }
            let is_mistake = margin.simd_lt(min_margin);
            for index in 0..weight_count {
                let weight = weight_vectors[index];
                weight_vectors[index] = is_mistake.select(weight + step_size * row[index], weight);
            }
            mistake_count += is_mistake.select(one, zero);
        }
        for index in 0..weight_count {
            weights[index] = weight_vectors[index][0];
        }
        let mistake_count = mistake_count[0] as u64;
        TrainingCounts { mistake_count, update_count: mistake_count }
    }
}

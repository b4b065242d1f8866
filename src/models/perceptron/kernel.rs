//! The learning rules, in floating point, scaled integers or rationals.

use super::exact::{ExactWeights, round_rational_state};
use super::{LearningRule, Perceptron, Pocket, Scratch, State};
use crate::math::rational::{Rational, Scalar};
use crate::math::sigmoid;
use crate::models::StepRange;
use crate::models::common::Reduction;

/// The result of applying a learning rule to one sample.
pub(super) struct SampleUpdate {
    pub output: f64,
    /// g in Δw = η·g·x.
    pub factor: f64,
    pub is_mistake: bool,
}

/// The samples and the learning rate as the training loops read them: as given, or scaled to integers.
#[derive(Clone, Copy)]
pub(super) struct TrainingOperands<'a> {
    /// For each sample: its inputs, x₀, then the target.
    pub rows: &'a [f64],
    pub learning_rate: f64,
    /// The factor by which the weights are scaled.
    weight_scale: f64,
    /// The factor by which the inputs are scaled.
    input_scale: f64,
}

/// The parts of a [`State`] that a step changes, with the weights and batch sums in the number type `T`.
pub(super) struct MutableTrainingState<'a, T> {
    pub weights: &'a mut [T],
    batch_sums: &'a mut [T],
    pending_sample_count: &'a mut usize,
    pub update_count: &'a mut u64,
    pub mistake_count: &'a mut u64,
    pub previous_epoch_mistake_count: Option<u64>,
    dual_coefficients: &'a mut Option<Vec<f64>>,
    pocket: &'a mut Option<Pocket>,
}

impl State {
    /// `select_values` returns the weight and batch sum slices to train: its `f64` arguments or their exact versions.
    fn borrow_training_state<'a, T>(
        &'a mut self,
        select_values: impl FnOnce(&'a mut [f64], &'a mut [f64]) -> (&'a mut [T], &'a mut [T]),
    ) -> MutableTrainingState<'a, T> {
        let (weights, batch_sums) = select_values(&mut self.weights, &mut self.accumulated_update);
        MutableTrainingState {
            weights,
            batch_sums,
            pending_sample_count: &mut self.pending_sample_count,
            update_count: &mut self.update_count,
            mistake_count: &mut self.mistake_count,
            previous_epoch_mistake_count: self.previous_epoch_mistake_count,
            dual_coefficients: &mut self.dual_coefficients,
            pocket: &mut self.pocket,
        }
    }
}

impl Perceptron {
    /// `learning_rule` is the setting's value; as a parameter it can be a compile-time constant.
    #[inline(always)]
    pub(super) fn compute_update(&self, learning_rule: LearningRule, net_input: f64, target: f64) -> SampleUpdate {
        let output =
            if learning_rule == LearningRule::Sigmoid { sigmoid(net_input) } else { self.compute_output(net_input) };
        let is_mistake = if learning_rule == LearningRule::MistakeDriven {
            target * net_input <= 0.0
        } else {
            self.is_misclassified(net_input, target)
        };
        let factor = match learning_rule {
            LearningRule::ErrorCorrection | LearningRule::Pocket | LearningRule::Lms => target - output,
            LearningRule::MistakeDriven if is_mistake => target,
            LearningRule::MistakeDriven => 0.0,
            LearningRule::Hebb => target,
            LearningRule::Sigmoid => (target - output) * output * (1.0 - output),
        };
        SampleUpdate { output, factor, is_mistake }
    }

    /// Trains on each sample of `range`, in the number type that `state.exact_state` selects.
    #[inline]
    pub(super) fn train_step_range(&self, state: &mut State, scratch: &mut Scratch, mut range: StepRange) {
        let learning_rate = self.settings.learning_rate;
        let unscaled_operands =
            TrainingOperands { rows: &self.samples, learning_rate, weight_scale: 1.0, input_scale: 1.0 };
        let weight_count = self.count_weights_with_bias();
        while let Some((&sample_index, remaining_indices)) = range.indices.split_first()
            && let Some(ExactWeights::Rational(mut rational_state)) =
                state.exact_state.take_if(|exact_state| matches!(exact_state, ExactWeights::Rational(_)))
        {
            range.indices = remaining_indices;
            let ends_epoch = range.ends_epoch && remaining_indices.is_empty();
            let mut training_state =
                state.borrow_training_state::<Rational>(|_, _| rational_state.values.split_at_mut(weight_count));
            self.train_sample(unscaled_operands, &mut training_state, scratch, sample_index as usize, ends_epoch);
            round_rational_state(&rational_state.values, state);
            // Under a threshold rule the denominators never grow, so the run stays exact.
            let has_bounded_denominators = self.settings.learning_rule.has_threshold_activation();
            let next_state =
                if has_bounded_denominators { Some(rational_state) } else { rational_state.advance_step() };
            state.exact_state = next_state.map(ExactWeights::Rational);
        }
        if range.indices.is_empty() {
            return;
        }
        if state.exact_state.is_none() {
            let training_state = state.borrow_training_state(|weights, batch_sums| (weights, batch_sums));
            return self.train_in_floats(unscaled_operands, training_state, scratch, range);
        }
        let mut exact_state = state.exact_state.take();
        if let Some(ExactWeights::ScaledIntegers { weight_scale, values }) = &mut exact_state
            && let Some(samples) = &self.integer_samples
        {
            let operands = TrainingOperands {
                rows: &samples.rows,
                learning_rate: samples.scale_learning_rate(learning_rate, *weight_scale),
                weight_scale: *weight_scale,
                input_scale: samples.input_scale,
            };
            let training_state = state.borrow_training_state(|_, _| values.split_at_mut(weight_count));
            self.train_in_floats(operands, training_state, scratch, range);
            let (weights, batch_sums) = values.split_at(weight_count);
            unscale_values(weights, operands.weight_scale, &mut state.weights);
            unscale_values(batch_sums, operands.input_scale, &mut state.accumulated_update);
        }
        state.exact_state = exact_state;
    }

    #[inline]
    fn train_in_floats(
        &self,
        operands: TrainingOperands,
        mut training_state: MutableTrainingState<f64>,
        scratch: &mut Scratch,
        range: StepRange,
    ) {
        let is_online = self.settings.batch_size.0 == 1
            && *training_state.pending_sample_count == 0
            && training_state.pocket.is_none()
            && training_state.dual_coefficients.is_none();
        // Only the last step can be explained, so the others need not write to `scratch`.
        let online_step_count = if is_online { range.indices.len() - 1 } else { 0 };
        let (online_indices, general_indices) = range.indices.split_at(online_step_count);
        if !online_indices.is_empty() {
            self.train_online(operands, &mut training_state, online_indices);
        }
        for (offset, &sample_index) in general_indices.iter().enumerate() {
            let ends_epoch = range.ends_epoch && offset + 1 == general_indices.len();
            self.train_sample(operands, &mut training_state, scratch, sample_index as usize, ends_epoch);
        }
    }

    /// The general step: it handles batches, the pocket and the dual form, and fills `scratch`.
    fn train_sample<T: Scalar>(
        &self,
        operands: TrainingOperands,
        training_state: &mut MutableTrainingState<T>,
        scratch: &mut Scratch,
        sample_index: usize,
        ends_epoch: bool,
    ) {
        let settings = &self.settings;
        let weight_count = self.count_weights_with_bias();
        let MutableTrainingState { weights, batch_sums, pending_sample_count, .. } = training_state;
        let row = &operands.rows[sample_index * (weight_count + 1)..][..=weight_count];
        let iter_inputs = || row[..weight_count].iter().map(|&input| T::from_float(input));
        let target = row[weight_count];

        let products = weights.iter().zip(iter_inputs()).map(|(weight, input)| weight.clone() * input);
        let net_input = products.reduce(|sum, product| sum + product).expect("`weights` must contain the bias");
        scratch.net_input = net_input.to_float() / (operands.weight_scale * operands.input_scale);
        let update = self.compute_update(settings.learning_rule, scratch.net_input, target);
        let factor = if settings.learning_rule == LearningRule::Lms {
            T::from_float(target) - net_input
        } else {
            T::from_float(update.factor)
        };
        scratch.output = update.output;
        scratch.update_factor = factor.to_float();
        scratch.correct_count = None;
        *training_state.mistake_count += u64::from(update.is_mistake);

        let learning_rate = T::from_float(operands.learning_rate);
        if settings.batch_size.0 == 1 && **pending_sample_count == 0 {
            if scratch.update_factor == 0.0 {
                return;
            }
            add_scaled(weights, learning_rate * factor, iter_inputs());
            if let Some(coefficients) = training_state.dual_coefficients
                && let Some(coefficient) = coefficients.get_mut(sample_index)
            {
                // α + η, as a dot product so that exact arithmetic applies to it.
                *coefficient = self.compute_net_input(&[*coefficient, settings.learning_rate], &[1.0; 2]);
            }
        } else {
            add_scaled(batch_sums, factor, iter_inputs());
            **pending_sample_count += 1;
            if **pending_sample_count < settings.batch_size.0 && !ends_epoch {
                return;
            }
            let sample_count = std::mem::take(*pending_sample_count);
            unscale_values(batch_sums, operands.input_scale, &mut scratch.batch_sum);
            let has_change = scratch.batch_sum.iter().any(|&sum| sum != 0.0);
            if has_change {
                let divisor = if settings.reduction == Reduction::Mean { sample_count as f64 } else { 1.0 };
                add_scaled(weights, learning_rate / T::from_float(divisor), batch_sums.iter().cloned());
            }
            batch_sums.fill(T::from_float(0.0));
            if !has_change {
                return;
            }
        }
        *training_state.update_count += 1;
        if let Some(pocket) = training_state.pocket {
            unscale_values(weights, operands.weight_scale, &mut scratch.candidate_weights);
            let correct_count = self.count_correctly_classified(&scratch.candidate_weights);
            scratch.correct_count = Some(correct_count);
            if correct_count > pocket.correct_count {
                pocket.weights.copy_from_slice(&scratch.candidate_weights);
                pocket.correct_count = correct_count;
            }
        }
    }
}

/// Adds `factor` times each of `terms` to the corresponding entry of `sums`.
#[inline(always)]
pub(super) fn add_scaled<T: Scalar>(sums: &mut [T], factor: T, terms: impl Iterator<Item = T>) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum = sum.clone() + factor.clone() * term);
}

#[inline]
fn unscale_values<T: Scalar>(scaled_values: &[T], scale: f64, values: &mut [f64]) {
    values.iter_mut().zip(scaled_values).for_each(|(value, scaled)| *value = scaled.to_float() / scale);
}

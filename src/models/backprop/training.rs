//! The gradient descent loops, which accumulate the gradient of single samples or of mini-batches.

use fearless_simd::prelude::*;

use super::kernel::BatchPass;
use super::optimizer::NET_INPUT_BIAS_RATE_FACTOR;
use super::{Backprop, BiasUpdate, LayerLayout, Optimizer, Parameters, Scratch, State};
use crate::math::matrix::{F64x4, as_vectors, as_vectors_mut, load_vector, multiply_matrices};
use crate::models::StepRange;
use crate::vectorized;

impl Backprop {
    /// Runs the steps of `range`: on rationals while `state` has an exact state, and then in floating point.
    pub(super) fn run_gradient_descent(&self, state: &mut State, scratch: &mut Scratch, range: StepRange) {
        let mut sample_indices = range.indices;
        while let Some((&sample_index, remaining_indices)) = sample_indices.split_first()
            && let Some(exact_state) = state.exact_state.take()
        {
            sample_indices = remaining_indices;
            let ends_epoch = range.ends_epoch && sample_indices.is_empty();
            self.run_exact_step(exact_state, state, scratch, sample_index as usize, ends_epoch);
        }
        if self.settings.batch_size.0 == 1 && state.pending_sample_count > 0 && !sample_indices.is_empty() {
            // An edit reduced the batch size to 1, so the next sample completes the pending batch.
            vectorized!(simd => self.train_in_batches(simd, state, scratch, &sample_indices[..1], false));
            sample_indices = &sample_indices[1..];
        }
        match self.settings.batch_size.0 {
            _ if sample_indices.is_empty() => {}
            // If each layer fits in one vector, constant layout fields let the compiler keep activations in registers.
            1 if let [hidden_layer, output_layer] = self.architecture.layout[..]
                && self.architecture.layout.count_activation_vectors() == 2 =>
            {
                vectorized!(simd => {
                    let hidden_layer = LayerLayout {
                        is_first_layer: true,
                        output_vector_count: 1,
                        output_vector_offset: 0,
                        weights_offset: 0,
                        ..hidden_layer
                    };
                    let output_layer = LayerLayout {
                        is_first_layer: false,
                        output_vector_count: 1,
                        output_vector_offset: 1,
                        input_vector_count: 1,
                        ..output_layer
                    };
                    self.train_online(simd, &[hidden_layer, output_layer], state, scratch, sample_indices);
                });
            }
            1 => {
                vectorized!(simd => self.train_online(simd, &self.architecture.layout, state, scratch, sample_indices))
            }
            _ => vectorized!(simd => self.train_in_batches(simd, state, scratch, sample_indices, range.ends_epoch)),
        }
    }

    /// Runs the forward and the backward pass, which store every δ in `pass`, and adds to the running error.
    #[inline(always)]
    pub(super) fn run_forward_backward<S: Simd>(
        &self,
        pass: &mut BatchPass<S>,
        state: &mut State,
        sample_indices: &[u32],
    ) {
        let weights = as_vectors(&state.weights.padded_values);
        pass.run_forward(weights);
        for (row, &sample_index) in sample_indices.iter().enumerate() {
            let padded_targets = self.train_samples.get_padded_targets(sample_index as usize);
            let output_vector_count = pass.layers[pass.layers.len() - 1].output_vector_count;
            pass.compute_output_deltas(
                row,
                &padded_targets[..output_vector_count],
                self.settings.loss_scale,
                self.get_output_delta_activation(),
                &mut state.epoch_error_sums,
            );
        }
        pass.run_backward(weights);
    }

    /// Updates the parameters after each of `sample_indices` (batch size 1).
    #[inline(always)]
    fn train_online<S: Simd>(
        &self,
        simd: S,
        layers: &[LayerLayout],
        state: &mut State,
        scratch: &mut Scratch,
        sample_indices: &[u32],
    ) {
        // SGD without momentum or weight decay is stateless, so η·δ·input is added directly to the weights.
        let is_direct_update = self.settings.optimizer == Optimizer::Sgd
            && self.settings.momentum == 0.0
            && self.settings.weight_decay == 0.0;
        for &sample_index in sample_indices {
            let inputs = self.train_samples.get_inputs(sample_index as usize);
            let mut pass = scratch.activations.create_pass(simd, &self.architecture, inputs, 1);
            pass.layers = layers;
            self.run_forward_backward(&mut pass, state, &[sample_index]);
            let accumulator = as_vectors_mut(if is_direct_update {
                &mut state.weights.padded_values
            } else {
                self.get_accumulated_gradient_mut(state)
            });
            for (layer_index, (layer, &rate)) in layers.iter().zip(&self.learning_rates[..layers.len()]).enumerate() {
                let (rate, net_input_bias_rate_factor) =
                    if is_direct_update { (rate, NET_INPUT_BIAS_RATE_FACTOR) } else { (1.0, 1.0) };
                let (dimensions, left, right) = pass.get_gradient_operands(layer);
                let mut remaining_rows = &mut accumulator[layer.get_weight_range()];
                for &factor in &left.elements[..dimensions.row_count] {
                    let (row, next_rows) = remaining_rows.split_at_mut(right.len());
                    add_scaled(simd, row, rate * factor, right);
                    remaining_rows = next_rows;
                }
                self.accumulate_bias_gradients(&pass, layer_index, [rate, net_input_bias_rate_factor], accumulator);
            }
            if is_direct_update { state.update_count += 1 } else { self.apply_accumulated_gradient(simd, state, 1) }
        }
    }

    /// Accumulates the gradient of `sample_indices`, and applies it after each full batch and at the end of the epoch.
    #[inline(always)]
    fn train_in_batches<S: Simd>(
        &self,
        simd: S,
        state: &mut State,
        scratch: &mut Scratch,
        mut sample_indices: &[u32],
        ends_epoch: bool,
    ) {
        let batch_size = self.settings.batch_size.0;
        let row_length = self.architecture.layout[0].input_count + 1; // Includes the bias input.
        while !sample_indices.is_empty() {
            let remaining_batch_size = batch_size.saturating_sub(state.pending_sample_count).max(1);
            let row_count = sample_indices.len().min(scratch.activations.sample_capacity).min(remaining_batch_size);
            let (pass_indices, remaining_indices) = sample_indices.split_at(row_count);
            for (row, &sample_index) in pass_indices.iter().enumerate() {
                scratch.batch_inputs[row * row_length..][..row_length]
                    .copy_from_slice(self.train_samples.get_inputs(sample_index as usize));
            }
            let mut pass = scratch.activations.create_pass(simd, &self.architecture, &scratch.batch_inputs, row_count);
            self.run_forward_backward(&mut pass, state, pass_indices);
            let gradient = as_vectors_mut(self.get_accumulated_gradient_mut(state));
            for (layer_index, layer) in pass.layers.iter().enumerate() {
                let (dimensions, left, right) = pass.get_gradient_operands(layer);
                multiply_matrices::<S, true>(simd, dimensions, left, right, &mut gradient[layer.get_weight_range()]);
                self.accumulate_bias_gradients(&pass, layer_index, [1.0; 2], gradient);
            }
            state.pending_sample_count += row_count;
            sample_indices = remaining_indices;
            if state.pending_sample_count >= batch_size || (ends_epoch && sample_indices.is_empty()) {
                let sample_count = std::mem::take(&mut state.pending_sample_count);
                self.apply_accumulated_gradient(simd, state, sample_count);
            }
        }
    }

    #[inline(always)]
    fn get_accumulated_gradient_mut<'a>(&self, state: &'a mut State) -> &'a mut [f64] {
        let gradient =
            state.accumulated_gradient.get_or_insert_with(|| Parameters::new_zeroed(&self.architecture.layout));
        &mut gradient.padded_values
    }

    /// For each sample of `pass`, adds `rate`·δ·x₀ or `net_input_bias_rate_factor`·δ·net to the layer's biases in `accumulator`,
    /// depending on its [`BiasUpdate`].
    #[inline(always)]
    fn accumulate_bias_gradients<S: Simd>(
        &self,
        pass: &BatchPass<S>,
        layer_index: usize,
        [rate, net_input_bias_rate_factor]: [f64; 2],
        accumulator: &mut [F64x4],
    ) {
        let layer = &pass.layers[layer_index];
        let simd = pass.simd;
        let bias_update = self.get_bias_update_rule(layer_index);
        let bias_sums = &mut accumulator[layer.get_bias_range()];
        for row in 0..pass.sample_count {
            let row_offset = pass.get_layer_range(layer).start + row * layer.output_vector_count;
            match bias_update {
                BiasUpdate::Gradient => {
                    let deltas = &pass.deltas[row_offset..][..layer.output_vector_count];
                    add_scaled(simd, bias_sums, rate * self.architecture.bias_input, deltas);
                }
                BiasUpdate::ScaledByNetInput => {
                    let operands = pass.deltas[row_offset..].iter().zip(&pass.net_inputs[row_offset..]);
                    for (sum, (delta, net_input)) in bias_sums.iter_mut().zip(operands) {
                        let term = load_vector(simd, delta) * load_vector(simd, net_input) * net_input_bias_rate_factor;
                        *sum = (load_vector(simd, sum) + term).into();
                    }
                }
                BiasUpdate::Frozen => {}
            }
        }
    }
}

/// `sums += factor · terms`.
#[inline(always)]
fn add_scaled<S: Simd>(simd: S, sums: &mut [F64x4], factor: f64, terms: &[F64x4]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = (load_vector(simd, sum) + load_vector(simd, term) * factor).into();
    }
}

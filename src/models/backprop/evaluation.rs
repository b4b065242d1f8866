//! Inference over many samples with fixed weights, for metrics, diagnostics and views.
//!
//! Each SIMD lane holds a different sample, which is faster than the training kernel for small layers.

use fearless_simd::prelude::*;

use super::activation::{Activation, apply_softmax};
use super::{Architecture, Backprop, Parameters};
use crate::data::Split;
use crate::math::matrix::{MatrixDimensions, StridedMatrix, as_vectors_mut, load_vector, multiply_matrices};
use crate::math::simd::AlignedBuffer;
use crate::models::common::ErrorSums;
use crate::vectorized;

/// The number of four-sample vectors in a block. A power-of-two row stride would cause cache set conflicts.
const VECTORS_PER_BLOCK: usize = 10;

/// The output of every unit for a block of consecutive samples.
pub struct ActivationBlock<'a> {
    pub first_sample_index: usize,
    pub sample_count: usize,
    /// One row for each input and unit, and one column for each sample.
    activations: &'a [f64],
    stride: usize,
    /// The first row of the inputs, and of each layer.
    layer_offsets: &'a [usize],
}

impl ActivationBlock<'_> {
    /// The output of one unit for each sample. Layer 0 is the first layer after the inputs.
    #[inline]
    pub fn get_unit_outputs(&self, layer: usize, unit: usize) -> &[f64] {
        &self.activations[(self.layer_offsets[layer + 1] + unit) * self.stride..][..self.sample_count]
    }
}

/// The errors and the accuracy over the rows that have targets.
#[derive(Clone, Copy, Debug, Default)]
pub struct EvaluationMetrics {
    pub error_sums: ErrorSums,
    /// The number of correctly classified rows; 0 for regression.
    pub correct_count: usize,
}

impl EvaluationMetrics {
    /// The fraction of correctly classified rows; NaN if there are no rows.
    pub fn compute_accuracy(&self) -> f64 {
        self.correct_count as f64 / self.error_sums.sample_count
    }
}

impl Architecture {
    /// Calls `callback` for each block of samples, in order. `inputs` has one row for each sample, whose last element
    /// is the bias input.
    pub fn for_each_activation_block(
        &self,
        weights: &Parameters,
        inputs: &[f64],
        callback: &mut dyn FnMut(&ActivationBlock),
    ) {
        vectorized!(simd => self.evaluate_blocks(simd, &weights.padded_values, inputs, callback));
    }

    #[inline(always)]
    fn evaluate_blocks<S: Simd>(
        &self,
        simd: S,
        weights: &[f64],
        inputs: &[f64],
        callback: &mut dyn FnMut(&ActivationBlock),
    ) {
        let layer_sizes = self.layout.get_layer_sizes();
        let row_length = self.layout[0].input_count + 1; // Includes the bias input.
        let mut layer_offsets = vec![0];
        for size in &layer_sizes {
            layer_offsets.push(layer_offsets[layer_offsets.len() - 1] + size);
        }
        let vectors_per_row = (inputs.len() / row_length).div_ceil(4).clamp(1, VECTORS_PER_BLOCK);
        let stride = 4 * vectors_per_row;
        let mut activation_buffer = AlignedBuffer::new_zeroed(layer_offsets[layer_sizes.len()] * stride);
        let mut net_input_buffer = AlignedBuffer::new_zeroed(layer_sizes.iter().max().unwrap_or(&0) * stride);
        let activations = &mut *activation_buffer;
        let net_input_vectors = as_vectors_mut(&mut net_input_buffer);

        for (block_index, block_inputs) in inputs.chunks(stride * row_length).enumerate() {
            // Transpose the inputs, so that each column is one sample.
            for (input_index, input_row) in activations.chunks_exact_mut(stride).take(layer_sizes[0]).enumerate() {
                for (value, sample) in input_row.iter_mut().zip(block_inputs.chunks_exact(row_length)) {
                    *value = sample[input_index];
                }
            }
            for (layer_index, layer) in self.layout.iter().enumerate() {
                let layer_vectors = &mut as_vectors_mut(activations)[layer_offsets[layer_index] * vectors_per_row..];
                let (layer_inputs, outputs) = layer_vectors.split_at_mut(layer.input_count * vectors_per_row);
                let net_inputs = &mut net_input_vectors[..layer.unit_count * vectors_per_row];
                let outputs = &mut outputs[..layer.unit_count * vectors_per_row];
                let [row_stride, column_stride] = layer.get_strides();
                let weight_matrix =
                    StridedMatrix { elements: &weights[4 * layer.weights_offset..], row_stride, column_stride };
                let dimensions = MatrixDimensions {
                    row_count: layer.unit_count,
                    inner_dimension: layer.input_count,
                    vectors_per_row,
                };
                multiply_matrices::<S, false>(simd, dimensions, weight_matrix, layer_inputs, net_inputs);
                for (unit, bias) in weights[4 * layer.biases_offset..][..layer.unit_count].iter().enumerate() {
                    let bias_term = bias * self.bias_input;
                    for net_input in &mut net_inputs[unit * vectors_per_row..][..vectors_per_row] {
                        *net_input = (load_vector(simd, net_input) + bias_term).into();
                    }
                }
                self.get_activation(layer_index).apply_to_vectors(simd, net_inputs, outputs);
                if self.get_activation(layer_index) == Activation::Softmax {
                    for column in 0..stride {
                        apply_softmax(&mut outputs.as_flattened_mut()[column..], stride);
                    }
                }
            }
            callback(&ActivationBlock {
                first_sample_index: block_index * stride,
                sample_count: block_inputs.len() / row_length,
                activations,
                stride,
                layer_offsets: &layer_offsets,
            });
        }
    }

    /// Calls `callback` with the index and the network outputs of each sample in `inputs`.
    pub fn for_each_output(&self, weights: &Parameters, inputs: &[f64], mut callback: impl FnMut(usize, &[f64])) {
        let output_layer_index = self.layout.len() - 1;
        let mut outputs = vec![0.0; self.layout.get_output_layer().unit_count];
        self.for_each_activation_block(weights, inputs, &mut |block| {
            for offset in 0..block.sample_count {
                for (unit, output) in outputs.iter_mut().enumerate() {
                    *output = block.get_unit_outputs(output_layer_index, unit)[offset];
                }
                callback(block.first_sample_index + offset, &outputs);
            }
        });
    }

    /// The outputs of `layer`, indexed by unit and sample.
    pub fn compute_layer_outputs(&self, weights: &Parameters, inputs: &[f64], layer: usize) -> Vec<Vec<f64>> {
        let sample_count = inputs.len() / (self.layout[0].input_count + 1);
        let mut layer_outputs: Vec<_> =
            (0..self.layout[layer].unit_count).map(|_| Vec::with_capacity(sample_count)).collect();
        self.for_each_activation_block(weights, inputs, &mut |block| {
            for (unit, unit_outputs) in layer_outputs.iter_mut().enumerate() {
                unit_outputs.extend_from_slice(block.get_unit_outputs(layer, unit));
            }
        });
        layer_outputs
    }
}

impl Backprop {
    /// Like [`Architecture::for_each_output`], but the net inputs have no rounding error if `can_use_rationals`.
    pub(super) fn for_each_prediction(
        &self,
        weights: &Parameters,
        inputs: &[f64],
        mut callback: impl FnMut(usize, &[f64]),
    ) {
        if !self.can_use_rationals {
            return self.architecture.for_each_output(weights, inputs, callback);
        }
        let parameters = weights.to_flat_values();
        for (sample_index, sample_inputs) in inputs.chunks(self.input_features.len() + 1).enumerate() {
            callback(sample_index, &self.evaluate_exactly(&parameters, sample_inputs));
        }
    }

    /// Computes the metrics of `weights` on `split`, in scaled units. Test rows without targets are skipped.
    pub fn evaluate_split(&self, weights: &Parameters, split: Split) -> EvaluationMetrics {
        let samples = self.get_samples(split);
        let rows = self.data.get_split(split);
        let mut metrics = EvaluationMetrics::default();
        self.for_each_prediction(weights, samples.get_all_inputs(), |row, outputs| {
            if split == Split::Test && !rows.has_target(row) {
                return;
            }
            for (target, output) in samples.get_targets(row).iter().zip(outputs) {
                let error = target - output;
                metrics.error_sums.squared_error += error * error;
                metrics.error_sums.absolute_error += error.abs();
            }
            metrics.error_sums.sample_count += 1.0;
            let is_correct =
                self.class_encoding.is_some_and(|encoding| encoding.decode_class(outputs) == rows.get_class_index(row));
            metrics.correct_count += usize::from(is_correct);
        });
        metrics
    }

    /// The predicted class index of each row of `split`. Empty for regression.
    pub fn predict_classes(&self, weights: &Parameters, split: Split) -> Vec<Option<usize>> {
        let mut class_indices = Vec::new();
        if let Some(encoding) = self.class_encoding {
            let inputs = self.get_samples(split).get_all_inputs();
            self.for_each_prediction(weights, inputs, |_, outputs| class_indices.push(encoding.decode_class(outputs)));
        }
        class_indices
    }

    /// The row-major regression outputs for `split`, in the unscaled units of the targets.
    pub fn predict_targets(&self, weights: &Parameters, split: Split) -> Vec<f64> {
        let samples = self.get_samples(split);
        let mut scaled_outputs = Vec::new();
        self.for_each_prediction(weights, samples.get_all_inputs(), |_, outputs| {
            scaled_outputs.extend_from_slice(outputs);
        });
        samples.scaler.targets.unscale_rows(&scaled_outputs)
    }

    /// The root mean squared error over the targets of `split` that are not missing, in unscaled units.
    pub fn compute_rmse(&self, weights: &Parameters, split: Split) -> f64 {
        let targets = self.data.get_split(split).get_all_targets();
        let mut squared_error = 0.0;
        let mut target_count = 0.0;
        for (output, target) in self.predict_targets(weights, split).into_iter().zip(targets) {
            if !target.is_nan() {
                let error = target - output;
                squared_error += error * error;
                target_count += 1.0;
            }
        }
        f64::sqrt(squared_error / target_count)
    }
}

//! The forward and backward passes. A sample's results are bit-identical for any number of samples in a pass.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::activation::{Activation, apply_softmax};
use super::parameters::{LayerLayout, ParameterLayout};
use crate::math::lanes::Lanes;
use crate::math::matrix::{
    F64x4, MatrixDimensions, StridedMatrix, as_vectors_mut, compute_dot_products, load_vector, multiply_matrices,
};
use crate::math::simd::AlignedBuffer;
use crate::models::common::ErrorSums;

/// Factors that zero the padding lanes of a layer's last vector, indexed by `unit_count % 4`.
const LANE_MASKS: [F64x4; 4] = [[1.0; 4], [1.0, 0.0, 0.0, 0.0], [1.0, 1.0, 0.0, 0.0], [1.0, 1.0, 1.0, 0.0]];

/// The layer sizes, activation functions and bias input of a network.
#[derive(Clone, Debug)]
pub struct Architecture {
    pub layout: ParameterLayout,
    pub hidden_activation: Activation,
    pub output_activation: Activation,
    /// x₀, the constant input that each bias multiplies.
    pub bias_input: f64,
}

impl Architecture {
    /// Layer 0 is the first layer after the inputs.
    #[inline(always)]
    pub fn get_activation(&self, layer_index: usize) -> Activation {
        if layer_index + 1 == self.layout.len() { self.output_activation } else { self.hidden_activation }
    }
}

/// The net input, output and δ of every unit. Each layer has a contiguous block with one row for each sample of a pass.
///
/// The getters are valid only after a pass of one sample.
#[derive(Clone, Debug)]
pub struct ActivationBuffers {
    /// The maximum number of samples in a pass.
    pub(super) sample_capacity: usize,
    net_inputs: AlignedBuffer,
    outputs: AlignedBuffer,
    deltas: AlignedBuffer,
}

impl ActivationBuffers {
    pub(super) fn new(layout: &ParameterLayout, sample_capacity: usize) -> Self {
        let buffer = AlignedBuffer::new_zeroed(4 * sample_capacity * layout.count_activation_vectors());
        Self { sample_capacity, net_inputs: buffer.clone(), outputs: buffer.clone(), deltas: buffer }
    }

    pub fn get_net_inputs(&self, layer: &LayerLayout) -> &[f64] {
        &self.net_inputs[4 * layer.output_vector_offset..][..layer.unit_count]
    }

    pub fn get_outputs(&self, layer: &LayerLayout) -> &[f64] {
        &self.outputs[4 * layer.output_vector_offset..][..layer.unit_count]
    }

    pub fn get_deltas(&self, layer: &LayerLayout) -> &[f64] {
        &self.deltas[4 * layer.output_vector_offset..][..layer.unit_count]
    }

    /// Stores `values`, which are the net inputs, outputs and deltas of `layer`, in the layout of a one-sample pass.
    pub(super) fn set_layer_values(&mut self, layer: &LayerLayout, values: [Vec<f64>; 3]) {
        for (buffer, values) in [&mut self.net_inputs, &mut self.outputs, &mut self.deltas].into_iter().zip(values) {
            buffer[4 * layer.output_vector_offset..][..layer.unit_count].copy_from_slice(&values);
        }
    }

    /// `inputs` has `sample_count` rows. The last element of each row is the bias input.
    #[inline(always)]
    pub(super) fn create_pass<'a, S>(
        &'a mut self,
        simd: S,
        architecture: &'a Architecture,
        inputs: &'a [f64],
        sample_count: usize,
    ) -> BatchPass<'a, S> {
        BatchPass {
            simd,
            architecture,
            layers: &architecture.layout,
            sample_count,
            inputs,
            net_inputs: as_vectors_mut(&mut self.net_inputs),
            outputs: as_vectors_mut(&mut self.outputs),
            deltas: as_vectors_mut(&mut self.deltas),
        }
    }
}

/// The operands of a forward and a backward pass over `sample_count` samples.
pub(super) struct BatchPass<'a, S> {
    pub simd: S,
    architecture: &'a Architecture,
    pub layers: &'a [LayerLayout],
    pub sample_count: usize,
    pub inputs: &'a [f64],
    pub net_inputs: &'a mut [F64x4],
    pub outputs: &'a mut [F64x4],
    pub deltas: &'a mut [F64x4],
}

impl<S: Simd> BatchPass<'_, S> {
    /// The vector indices of `layer` in `net_inputs`, `outputs` and `deltas`.
    #[inline(always)]
    pub fn get_layer_range(&self, layer: &LayerLayout) -> Range<usize> {
        self.sample_count * layer.output_vector_offset
            ..self.sample_count * (layer.output_vector_offset + layer.output_vector_count)
    }

    /// Computes net = Σ w·x + b·x₀ and y = f(net) for each layer.
    #[inline(always)]
    pub fn run_forward(&mut self, weights: &[F64x4]) {
        let simd = self.simd;
        let row_count = self.sample_count;
        for (layer_index, layer) in self.layers.iter().enumerate() {
            let layer_range = self.get_layer_range(layer);
            let vectors_per_row = layer.output_vector_count;
            let net_inputs = &mut self.net_inputs[layer_range.clone()];
            let (previous_outputs, outputs) = self.outputs[..layer_range.end].split_at_mut(layer_range.start);
            if layer_index == 0 {
                // The biases are stored as an extra row of the weight matrix, which the bias input multiplies.
                let row_length = layer.input_count + 1;
                let inputs = StridedMatrix { elements: self.inputs, row_stride: row_length, column_stride: 1 };
                let dimensions = MatrixDimensions { row_count, inner_dimension: row_length, vectors_per_row };
                multiply_matrices::<S, false>(simd, dimensions, inputs, weights, net_inputs);
            } else {
                let inputs = &previous_outputs[layer_range.start - row_count * layer.input_vector_count..];
                let bias_input = self.architecture.bias_input;
                for pair_index in 0..row_count / 2 {
                    let first_row = 2 * pair_index;
                    compute_later_layer_net_inputs::<S, 2>(
                        simd, layer, weights, bias_input, first_row, inputs, net_inputs,
                    );
                }
                if row_count % 2 == 1 {
                    let last_row = row_count - 1;
                    compute_later_layer_net_inputs::<S, 1>(
                        simd, layer, weights, bias_input, last_row, inputs, net_inputs,
                    );
                }
            }
            let is_hidden = layer_index + 1 < self.layers.len();
            let activation =
                if is_hidden { self.architecture.hidden_activation } else { self.architecture.output_activation };
            activation.apply_to_vectors(simd, net_inputs, outputs);
            match activation {
                Activation::Softmax => {
                    for row in 0..row_count {
                        apply_softmax(&mut outputs[row * vectors_per_row..].as_flattened_mut()[..layer.unit_count], 1);
                    }
                }
                // These activations have f(0) ≠ 0, but the padding lanes of the next layer's inputs must be 0.
                Activation::Sigmoid | Activation::Step if is_hidden && layer.unit_count % 4 != 0 => {
                    for row in 0..row_count {
                        let last_vector = &mut outputs[row * vectors_per_row + vectors_per_row - 1];
                        let mask = load_vector(simd, &LANE_MASKS[layer.unit_count % 4]);
                        *last_vector = (load_vector(simd, last_vector) * mask).into();
                    }
                }
                _ => {}
            }
        }
    }

    /// Computes the output δ = `loss_scale`·(d − y)·f′(net) of the sample in `row`, where f is `delta_activation`,
    /// and adds the errors of that sample to `error_sums`.
    #[inline(always)]
    pub fn compute_output_deltas(
        &mut self,
        row: usize,
        targets: &[F64x4],
        loss_scale: f64,
        delta_activation: Activation,
        error_sums: &mut ErrorSums,
    ) {
        let row_offset = self.get_layer_range(&self.layers[self.layers.len() - 1]).start + row * targets.len();
        let outputs = &self.outputs[row_offset..][..targets.len()];
        let deltas = &mut self.deltas[row_offset..][..targets.len()];
        for (target, (output, delta)) in targets.iter().zip(outputs.iter().zip(deltas)) {
            let output = load_vector(self.simd, output);
            let error = load_vector(self.simd, target) - output;
            *delta = (error * loss_scale * delta_activation.compute_derivative(output)).into();
            let squares = error * error;
            let magnitudes = error.compute_abs();
            error_sums.squared_error += (squares[0] + squares[2]) + (squares[1] + squares[3]);
            error_sums.absolute_error += (magnitudes[0] + magnitudes[2]) + (magnitudes[1] + magnitudes[3]);
        }
        error_sums.sample_count += 1.0;
    }

    /// Computes each hidden δ = f′(net)·Σ δ·w, where the sum is over the units of the next layer.
    #[inline(always)]
    pub fn run_backward(&mut self, weights: &[F64x4]) {
        let simd = self.simd;
        let row_count = self.sample_count;
        for layer in self.layers[1..].iter().rev() {
            let layer_offset = self.get_layer_range(layer).start;
            let input_range = layer_offset - row_count * layer.input_vector_count..layer_offset;
            let (previous_deltas, layer_deltas) = self.deltas.split_at_mut(layer_offset);
            let delta_matrix = StridedMatrix {
                elements: layer_deltas.as_flattened(),
                row_stride: 4 * layer.output_vector_count,
                column_stride: 1,
            };
            let dimensions = MatrixDimensions {
                row_count,
                inner_dimension: layer.unit_count,
                vectors_per_row: layer.input_vector_count,
            };
            let input_deltas = &mut previous_deltas[input_range.clone()];
            let layer_weights = &weights[layer.weights_offset..];
            multiply_matrices::<S, false>(simd, dimensions, delta_matrix, layer_weights, input_deltas);
            for (delta, output) in input_deltas.iter_mut().zip(&self.outputs[input_range]) {
                let derivative = self.architecture.hidden_activation.compute_derivative(load_vector(simd, output));
                *delta = (derivative * load_vector(simd, delta)).into();
            }
        }
    }

    /// Returns the dimensions and the left and right operands of the matrix product Σ δ·input for the weights of
    /// `layer`: inputsᵀ·δ for the first layer, and δᵀ·inputs for the others, to match their storage order.
    #[inline(always)]
    pub fn get_gradient_operands(&self, layer: &LayerLayout) -> (MatrixDimensions, StridedMatrix<'_>, &[F64x4]) {
        let layer_range = self.get_layer_range(layer);
        let sample_count = self.sample_count;
        let deltas = &self.deltas[layer_range.clone()];
        if layer.is_first_layer {
            let dimensions = MatrixDimensions {
                row_count: layer.input_count,
                inner_dimension: sample_count,
                vectors_per_row: layer.output_vector_count,
            };
            let transposed_inputs =
                StridedMatrix { elements: self.inputs, row_stride: 1, column_stride: layer.input_count + 1 };
            return (dimensions, transposed_inputs, deltas);
        }
        let dimensions = MatrixDimensions {
            row_count: layer.unit_count,
            inner_dimension: sample_count,
            vectors_per_row: layer.input_vector_count,
        };
        let transposed_deltas = StridedMatrix {
            elements: deltas.as_flattened(),
            row_stride: 1,
            column_stride: 4 * layer.output_vector_count,
        };
        let inputs = &self.outputs[layer_range.start - sample_count * layer.input_vector_count..layer_range.start];
        (dimensions, transposed_deltas, inputs)
    }
}

/// Computes the net inputs of a layer other than the first, for `ROW_COUNT` samples starting at `first_row`.
#[inline(always)]
fn compute_later_layer_net_inputs<S: Simd, const ROW_COUNT: usize>(
    simd: S,
    layer: &LayerLayout,
    weights: &[F64x4],
    bias_input: f64,
    first_row: usize,
    inputs: &[F64x4],
    net_inputs: &mut [F64x4],
) {
    let vectors_per_row = layer.input_vector_count;
    for (vector_index, biases) in weights[layer.get_bias_range()].iter().enumerate() {
        let weighted_sums = compute_dot_products::<S, ROW_COUNT>(
            simd,
            vectors_per_row,
            &inputs[first_row * vectors_per_row..],
            &weights[layer.weights_offset + 4 * vector_index * vectors_per_row..],
        );
        for row in 0..ROW_COUNT {
            net_inputs[(first_row + row) * layer.output_vector_count + vector_index] =
                (weighted_sums[row] + load_vector(simd, biases) * bias_input).into();
        }
    }
}

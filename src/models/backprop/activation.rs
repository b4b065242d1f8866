//! The activation functions f, and their derivatives f′ as functions of the output.

use fearless_simd::prelude::*;

use crate::choices;
use crate::math::lanes::{self, Lanes};
use crate::math::matrix::{F64x4, load_vector};

choices! {
    /// The activation function of a layer.
    pub enum Activation {
        Sigmoid = "sigmoid",
        Tanh = "tanh",
        Relu = "relu",
        Linear = "linear",
        /// 1 if net ≥ 0, and otherwise 0. Its derivative is 0, so no gradient propagates through it.
        Step = "step",
        /// Only for the output layer. Element-wise it is the identity; `apply_softmax` then normalizes the layer.
        Softmax = "softmax",
    }
}

impl Activation {
    /// Computes f(`net_input`) in each lane.
    #[inline(always)]
    pub fn compute_output<V: Lanes>(self, net_input: V) -> V {
        match self {
            Self::Sigmoid => lanes::sigmoid(net_input),
            Self::Tanh => lanes::tanh(net_input),
            Self::Relu => lanes::clamp_min(net_input, 0.0),
            Self::Linear | Self::Softmax => net_input,
            Self::Step => net_input.select_if_less_than(
                net_input.splat_like(0.0),
                net_input.splat_like(0.0),
                net_input.splat_like(1.0),
            ),
        }
    }

    /// Computes f′(net) from `output` = f(net), in each lane.
    #[inline(always)]
    pub fn compute_derivative<V: Lanes>(self, output: V) -> V {
        let zero = output.splat_like(0.0);
        let one = output.splat_like(1.0);
        match self {
            Self::Sigmoid => output * (one - output),
            Self::Tanh => one - output * output,
            Self::Relu => zero.select_if_less_than(output, one, zero),
            Self::Linear | Self::Softmax => one,
            Self::Step => zero,
        }
    }

    /// The lower and the upper bound of the output.
    pub fn get_output_range(self) -> [f64; 2] {
        match self {
            Self::Sigmoid | Self::Step | Self::Softmax => [0.0, 1.0],
            Self::Tanh => [-1.0, 1.0],
            Self::Relu => [0.0, f64::INFINITY],
            Self::Linear => [f64::NEG_INFINITY, f64::INFINITY],
        }
    }

    /// Whether the output range is finite.
    pub fn is_bounded(self) -> bool {
        self.get_output_range()[1].is_finite()
    }

    #[inline(always)]
    pub(super) fn apply_to_vectors<S: Simd>(self, simd: S, net_inputs: &[F64x4], outputs: &mut [F64x4]) {
        // A constant receiver specializes the loop for the expensive functions, which removes the match from it.
        match self {
            Self::Sigmoid => Self::Sigmoid.apply_to_vector_pairs(simd, net_inputs, outputs),
            Self::Tanh => Self::Tanh.apply_to_vector_pairs(simd, net_inputs, outputs),
            _ => self.apply_to_each_vector(simd, net_inputs, outputs),
        }
    }

    /// Processes two vectors per iteration, to hide the latency of the long dependency chains.
    #[inline(always)]
    fn apply_to_vector_pairs<S: Simd>(self, simd: S, net_inputs: &[F64x4], outputs: &mut [F64x4]) {
        let (input_pairs, input_remainder) = net_inputs.as_chunks::<2>();
        let (output_pairs, output_remainder) = outputs.as_chunks_mut::<2>();
        for ([first, second], output_pair) in input_pairs.iter().zip(output_pairs) {
            let combined = load_vector(simd, first).combine(load_vector(simd, second));
            let (first_output, second_output) = self.compute_output(combined).split();
            *output_pair = [first_output.into(), second_output.into()];
        }
        self.apply_to_each_vector(simd, input_remainder, output_remainder);
    }

    #[inline(always)]
    fn apply_to_each_vector<S: Simd>(self, simd: S, net_inputs: &[F64x4], outputs: &mut [F64x4]) {
        for (net_input, output) in net_inputs.iter().zip(outputs) {
            *output = self.compute_output(load_vector(simd, net_input)).into();
        }
    }
}

/// Replaces every `stride`-th element of `values`, the net inputs of one sample, with its softmax probability.
pub(super) fn apply_softmax(values: &mut [f64], stride: usize) {
    let max_value = values.iter().step_by(stride).copied().fold(f64::NEG_INFINITY, f64::max);
    let mut sum = 0.0;
    for value in values.iter_mut().step_by(stride) {
        *value = lanes::exp(*value - max_value);
        sum += *value;
    }
    values.iter_mut().step_by(stride).for_each(|value| *value /= sum);
}

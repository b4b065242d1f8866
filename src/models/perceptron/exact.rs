//! Exact weights for the perceptron.
//!
//! A threshold rule only adds integer multiples of η·x, so short decimals can be scaled to integers, which the
//! floating-point loops add exactly at full speed. Other runs use rationals if `Arithmetic::can_use_rationals`.
//! A short decimal has at most 9 decimal places, and g is the learning rule's factor in Δw = η·g·x.

use serde::{Deserialize, Serialize};

use super::{Perceptron, State};
use crate::math::decimal::{find_decimal_scale, scale_to_integer};
use crate::math::rational::{RationalVector, to_floats};
use crate::models::common::Reduction;
use crate::models::common::arithmetic::{Arithmetic, ExactState};

/// Scaled net inputs must stay exact until a weight has grown by this many updates in one direction.
const MIN_EXACT_UPDATE_COUNT: f64 = 1000.0;
const MAX_EXACT_INTEGER: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// The weights, followed by Σ g·x of the incomplete batch. [`State`] holds the same values, unscaled, as `f64`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ExactWeights {
    /// Integers: the weights times `weight_scale`, then the sums times [`IntegerSamples::input_scale`].
    #[serde(rename = "Scaled")]
    ScaledIntegers {
        weight_scale: f64,
        values: Vec<f64>,
    },
    Rational(ExactState),
}

impl ExactWeights {
    pub(super) fn count_values(&self) -> usize {
        match self {
            Self::ScaledIntegers { values, .. } => values.len(),
            Self::Rational(exact_state) => exact_state.values.len(),
        }
    }
}

/// The samples with their inputs scaled to integers, in the layout of `Perceptron::samples`.
pub(super) struct IntegerSamples {
    pub input_scale: f64,
    pub rows: Vec<f64>,
    /// The smallest power of ten that makes η an integer.
    learning_rate_scale: f64,
    max_input_magnitude: f64,
}

impl IntegerSamples {
    /// `None` unless the rule adds integer multiples of η·x, and η and all inputs are short decimals.
    pub fn new(model: &Perceptron) -> Option<Self> {
        let settings = &model.settings;
        let is_averaged = settings.batch_size.0 > 1 && settings.reduction == Reduction::Mean;
        if model.arithmetic != Arithmetic::Exact || !settings.learning_rule.has_threshold_activation() || is_averaged {
            return None;
        }
        let iter_inputs = || model.iter_samples().flat_map(|(inputs, _)| inputs).copied();
        let rate_scale = find_decimal_scale([settings.learning_rate])?;
        let input_scale = find_decimal_scale(iter_inputs())?;
        let mut rows = Vec::with_capacity(model.samples.len());
        for (inputs, target) in model.iter_samples() {
            rows.extend(inputs.iter().map(|input| (input * input_scale).round_ties_even()));
            rows.push(target);
        }
        let max_input = iter_inputs().fold(0.0, |max_input, input| input.abs().max(max_input));
        Some(Self { input_scale, rows, learning_rate_scale: rate_scale, max_input_magnitude: max_input })
    }

    /// The integer that multiplies g·x in an update of weights that are scaled by `weight_scale`.
    pub fn scale_learning_rate(&self, learning_rate: f64, weight_scale: f64) -> f64 {
        (learning_rate * self.learning_rate_scale).round_ties_even()
            * (weight_scale / (self.learning_rate_scale * self.input_scale))
    }

    /// The weight scale, and the scaled weights and batch sums; `None` if they are not short decimals.
    fn scale_state(&self, state: &State) -> Option<(f64, Vec<f64>)> {
        let update_scale = self.learning_rate_scale * self.input_scale;
        let weight_scale = if state.weights.iter().all(|&weight| scale_to_integer(weight, update_scale).is_some()) {
            update_scale
        } else {
            update_scale.max(find_decimal_scale(state.weights.iter().copied())?)
        };
        let weights = state.weights.iter().map(|&weight| scale_to_integer(weight, weight_scale));
        let sums = state.accumulated_update.iter().map(|&sum| scale_to_integer(sum, self.input_scale));
        Some((weight_scale, weights.chain(sums).collect::<Option<_>>()?))
    }
}

impl Perceptron {
    /// Converts the weights and batch sums of `state` to scaled integers or rationals; `None` if neither applies.
    pub(super) fn build_exact_weights(&self, state: &State) -> Option<ExactWeights> {
        let build_rational_weights = || {
            let numbers = self.samples.iter().copied().chain([self.settings.learning_rate]);
            if !self.arithmetic.can_use_rationals(self.data.train.count_rows(), self.count_weights_with_bias(), numbers)
            {
                return None;
            }
            let previous = if let Some(ExactWeights::Rational(exact_state)) = &state.exact_state {
                Some(exact_state)
            } else {
                None
            };
            let values = [state.weights.as_slice(), &state.accumulated_update].concat();
            ExactState::from_floats(&values, previous).map(ExactWeights::Rational)
        };
        // A batch that began before `batch_size` was lowered to 1 is still averaged.
        let has_pending_mean = state.pending_sample_count > 0 && self.settings.reduction == Reduction::Mean;
        let Some(samples) = self.integer_samples.as_ref().filter(|_| !has_pending_mean) else {
            return build_rational_weights();
        };
        let Some((weight_scale, values)) = samples.scale_state(state) else { return build_rational_weights() };

        let max_weight = state.weights.iter().fold(0.0, |max_weight, weight| weight.abs().max(max_weight));
        let weight_bound = weight_scale
            * (max_weight + MIN_EXACT_UPDATE_COUNT * self.settings.learning_rate * samples.max_input_magnitude);
        let net_input_bound =
            self.count_weights_with_bias() as f64 * weight_bound * samples.input_scale * samples.max_input_magnitude;
        let rational = if net_input_bound < MAX_EXACT_INTEGER { None } else { build_rational_weights() };
        Some(rational.unwrap_or(ExactWeights::ScaledIntegers { weight_scale, values }))
    }
}

/// Rounds `values`, the weights followed by the batch sums, to `f64` and writes them to `state`.
pub(super) fn round_rational_state(values: &RationalVector, state: &mut State) {
    state.weights = to_floats(values);
    state.accumulated_update = state.weights.split_off(values.len() / 2);
}

//! The parameter updates of SGD, SGD with momentum, and Adam.

use std::ops::Range;

use fearless_simd::f64x4;
use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Backprop, BiasUpdate, Optimizer, ParameterLayout, Parameters, State};
use crate::math::lanes::Lanes;
use crate::math::matrix::{F64x4, as_vectors_mut, load_vector};
use crate::models::common::Reduction;

/// With [`BiasUpdate::ScaledByNetInput`], the update of a hidden bias is this factor times δ·net.
pub const NET_INPUT_BIAS_RATE_FACTOR: f64 = 5.0;

/// The moment estimates of the Adam optimizer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AdamState {
    /// m, the exponential moving average of g.
    #[serde(rename = "mean")]
    pub first_moment: Parameters,
    /// v, the exponential moving average of g².
    #[serde(rename = "mean_square")]
    pub second_moment: Parameters,
    /// β₁ᵗ and β₂ᵗ after t updates.
    #[serde(rename = "powers")]
    pub beta_powers: [f64; 2],
}

impl AdamState {
    /// The decay rates β₁ and β₂.
    pub const BETAS: [f64; 2] = [0.9, 0.999];
    pub const EPSILON: f64 = 1e-8;

    fn new(layout: &ParameterLayout) -> Self {
        Self {
            first_moment: Parameters::new_zeroed(layout),
            second_moment: Parameters::new_zeroed(layout),
            beta_powers: [1.0; 2],
        }
    }
}

/// Rounds magnitudes below about 1e-166 to 0, because subnormal arithmetic is very slow on many processors.
#[inline(always)]
fn flush_to_zero<V: Lanes>(value: V) -> V {
    value + 1e-150 - 1e-150
}

impl Backprop {
    /// Applies the gradient that was accumulated over `sample_count` samples, and resets it to 0.
    #[inline(never)]
    pub(super) fn apply_accumulated_gradient<S: Simd>(&self, simd: S, state: &mut State, sample_count: usize) {
        let settings = &self.settings;
        let layout = &self.architecture.layout;
        let State { weights, accumulated_gradient: Some(gradient), velocity, adam, update_count, .. } = state else {
            return;
        };
        *update_count += 1;
        let mut optimizer_state = match settings.optimizer {
            Optimizer::Adam => {
                let adam = adam.get_or_insert_with(|| AdamState::new(layout));
                adam.beta_powers =
                    [0, 1].map(|moment| flush_to_zero(adam.beta_powers[moment] * AdamState::BETAS[moment]));
                OptimizerState::Adam {
                    bias_corrections: adam.beta_powers.map(|power| 1.0 / (1.0 - power)),
                    first_moment: as_vectors_mut(&mut adam.first_moment.padded_values),
                    second_moment: as_vectors_mut(&mut adam.second_moment.padded_values),
                }
            }
            _ if settings.momentum == 0.0 => OptimizerState::None,
            _ => {
                let velocity = velocity.get_or_insert_with(|| Parameters::new_zeroed(layout));
                OptimizerState::Momentum {
                    velocity: as_vectors_mut(&mut velocity.padded_values),
                    momentum: settings.momentum,
                }
            }
        };
        let mut updater = ParameterUpdater {
            simd,
            weights: as_vectors_mut(&mut weights.padded_values),
            accumulated_gradient: as_vectors_mut(&mut gradient.padded_values),
            gradient_scale: if settings.reduction == Reduction::Mean { 1.0 / sample_count as f64 } else { 1.0 },
        };
        simd.vectorize(
            #[inline(always)]
            || {
                for (layer_index, (layer, &rate)) in layout.iter().zip(&self.learning_rates).enumerate() {
                    updater.update_range(layer.get_weight_range(), rate, settings.weight_decay, &mut optimizer_state);
                    let bias_range = layer.get_bias_range();
                    match self.get_bias_update_rule(layer_index) {
                        BiasUpdate::Gradient => updater.update_range(bias_range, rate, 0.0, &mut optimizer_state),
                        BiasUpdate::ScaledByNetInput => {
                            updater.update_range(bias_range, NET_INPUT_BIAS_RATE_FACTOR, 0.0, &mut OptimizerState::None)
                        }
                        BiasUpdate::Frozen => {}
                    }
                }
            },
        );
    }
}

/// The buffers and coefficients of the active optimizer, borrowed for one update.
enum OptimizerState<'a> {
    None,
    Momentum {
        velocity: &'a mut [F64x4],
        momentum: f64,
    },
    Adam {
        first_moment: &'a mut [F64x4],
        second_moment: &'a mut [F64x4],
        /// 1 / (1 − β₁ᵗ) and 1 / (1 − β₂ᵗ).
        bias_corrections: [f64; 2],
    },
}

struct ParameterUpdater<'a, S> {
    simd: S,
    weights: &'a mut [F64x4],
    accumulated_gradient: &'a mut [F64x4],
    /// 1 for [`Reduction::Sum`], and 1 / batch size for [`Reduction::Mean`].
    gradient_scale: f64,
}

impl<S: Simd> ParameterUpdater<'_, S> {
    /// Updates the parameter vectors in `range`, and resets their accumulated gradient to 0.
    #[inline(always)]
    fn update_range(
        &mut self,
        range: Range<usize>,
        rate: f64,
        weight_decay: f64,
        optimizer_state: &mut OptimizerState,
    ) {
        let simd = self.simd;
        let operands = self.weights[range.clone()].iter_mut().zip(&mut self.accumulated_gradient[range.clone()]);
        for (index, (weight, gradient)) in range.zip(operands) {
            let w = load_vector(simd, weight);
            let g = load_vector(simd, &std::mem::take(gradient)) * self.gradient_scale - w * weight_decay;
            let change: f64x4<S> = match optimizer_state {
                OptimizerState::None => g * rate,
                OptimizerState::Momentum { velocity, momentum } => {
                    let change = flush_to_zero(g * rate + load_vector(simd, &velocity[index]) * *momentum);
                    velocity[index] = change.into();
                    change
                }
                OptimizerState::Adam { first_moment, second_moment, bias_corrections } => {
                    let [beta1, beta2] = AdamState::BETAS;
                    let m = flush_to_zero(load_vector(simd, &first_moment[index]) * beta1 + g * (1.0 - beta1));
                    let v = flush_to_zero(load_vector(simd, &second_moment[index]) * beta2 + g * g * (1.0 - beta2));
                    first_moment[index] = m.into();
                    second_moment[index] = v.into();
                    m * (rate * bias_corrections[0]) / ((v * bias_corrections[1]).sqrt() + AdamState::EPSILON)
                }
            };
            *weight = (w + change).into();
        }
    }
}

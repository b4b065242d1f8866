//! The activation function x = f(y), its inverse, and the integral of the inverse.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, LN_2, PI};

use crate::choices;
use crate::math::{exp, sigmoid, tanh};

choices! {
    /// The function that maps the scaled potential g·y to the output x, where g is the gain.
    pub enum Activation {
        Tanh = "tanh",
        Sigmoid = "sigmoid",
        Arctan = "arctan",
    }
}

impl Activation {
    /// Returns the lower bound of the output. The upper bound is always 1.
    pub fn get_lower_bound(self) -> f64 {
        if self == Self::Sigmoid { 0.0 } else { -1.0 }
    }

    /// Returns the output as a function of the scaled potential g·y.
    pub fn get_function(self) -> fn(f64) -> f64 {
        match self {
            Self::Tanh => tanh,
            Self::Sigmoid => sigmoid,
            Self::Arctan => |scaled_potential| FRAC_2_PI * libm::atan(FRAC_PI_2 * scaled_potential),
        }
    }

    /// Returns the scaled potential g·y that produces `output`.
    pub fn compute_inverse(self, output: f64) -> f64 {
        match self {
            Self::Tanh => libm::atanh(output),
            Self::Sigmoid => libm::log(output / (1.0 - output)),
            Self::Arctan => FRAC_2_PI * libm::tan(FRAC_PI_2 * output),
        }
    }

    /// Returns ∫ f⁻¹ from f(0) to f(y). It is computed from y rather than x, so it stays finite when f saturates.
    pub fn integrate_inverse(self, gain: f64, y: f64) -> f64 {
        let unit_gain_integral = match self {
            Self::Tanh => integrate_inverse_tanh(gain * y),
            Self::Sigmoid => integrate_inverse_tanh(gain * y / 2.0),
            Self::Arctan => 2.0 / (PI * PI) * libm::log1p((FRAC_PI_2 * gain * y) * (FRAC_PI_2 * gain * y)),
        };
        unit_gain_integral / gain
    }
}

/// Returns u tanh u − ln cosh u. The formula depends on |u|, to avoid catastrophic cancellation.
fn integrate_inverse_tanh(u: f64) -> f64 {
    /// From this |u|, e^(−2|u|) is negligible and close to underflow, so it is replaced with 0.
    const UNDERFLOW_MAGNITUDE: f64 = 300.0;
    let magnitude = u.abs();
    if magnitude < 1.0 {
        let half_argument_sinh = libm::sinh(magnitude / 2.0);
        return magnitude * tanh(magnitude) - libm::log1p(2.0 * half_argument_sinh * half_argument_sinh);
    }
    let exponential = if magnitude < UNDERFLOW_MAGNITUDE { exp(-2.0 * magnitude) } else { 0.0 };
    LN_2 - libm::log1p(exponential) - 2.0 * magnitude * exponential / (1.0 + exponential)
}

//! The `arithmetic` setting, and the rational state of small experiments.
//!
//! An experiment that is small enough to calculate manually, and whose numbers are short decimals or simple
//! fractions, must take the same branches as the manual calculation, so it runs on rationals.
//! While a model has an [`ExactState`], its steps run on those rationals, and the `f64` state holds their roundings.

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use serde::{Deserialize, Serialize};

use crate::choices;
use crate::math::decimal::MAX_DECIMAL_SCALE;
use crate::math::rational::{RationalVector, Scalar, recognize_rational};

/// The maximum number of training samples in an experiment that runs on rationals.
pub const MAX_EXACT_SAMPLE_COUNT: usize = 64;
/// The maximum number of weights or units in an experiment that runs on rationals.
pub const MAX_EXACT_PARAMETER_COUNT: usize = 128;
/// The number of steps that run on rationals after the start or an edit. Denominators can grow with every step.
const EXACT_STEP_COUNT: u32 = 64;
/// A run with larger values is diverging, and continues in floating point.
const MAX_EXACT_MAGNITUDE: f64 = 1e30;
/// Sufficient for [`EXACT_STEP_COUNT`] LMS updates of numbers with 9 decimal places.
const MAX_DENOMINATOR_BIT_COUNT: usize = 8192;

choices! {
    /// The number representation in which steps are computed.
    pub enum Arithmetic {
        /// Rationals if [`Arithmetic::can_use_rationals`] is true, and `f64` otherwise.
        Exact = "exact",
        /// Plain `f64` operations and comparisons, as in a NumPy or MATLAB loop.
        FloatingPoint = "floating-point",
    }
}

impl Arithmetic {
    /// Whether a model of this size, whose data and settings consist of `numbers`, runs on rationals.
    pub fn can_use_rationals(
        self,
        sample_count: usize,
        parameter_count: usize,
        numbers: impl IntoIterator<Item = f64>,
    ) -> bool {
        self == Self::Exact
            && sample_count <= MAX_EXACT_SAMPLE_COUNT
            && parameter_count <= MAX_EXACT_PARAMETER_COUNT
            && numbers.into_iter().all(|number| recognize_rational(number).is_some())
    }
}

/// The rational values of a model's state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExactState {
    pub values: RationalVector,
    /// The number of steps for which denominators above [`MAX_DECIMAL_SCALE`] are still permitted.
    remaining_step_count: u32,
}

impl ExactState {
    /// The exact state for `values` at the start or after an edit; `None` if a value has no known rational.
    pub fn from_floats(values: &[f64], previous: Option<&Self>) -> Option<Self> {
        let previous_values = previous.map_or(&[][..], |previous| &previous.values);
        let values = RationalVector::recognize_from_floats(values, previous_values)?;
        // An edit must not reset the step budget while denominators are large, or they could grow without bound.
        let remaining_step_count = match previous {
            Some(previous) if !has_small_denominators(&values) => previous.remaining_step_count,
            _ => EXACT_STEP_COUNT,
        };
        Some(Self { values, remaining_step_count })
    }

    /// Counts one step, and returns `None` if the run continues in floating point.
    /// After [`EXACT_STEP_COUNT`] steps it stays exact only while no denominator exceeds [`MAX_DECIMAL_SCALE`].
    pub fn advance_step(mut self) -> Option<Self> {
        self.remaining_step_count = self.remaining_step_count.saturating_sub(1);
        let is_bounded = self.values.iter().all(|value| {
            value.to_float().abs() < MAX_EXACT_MAGNITUDE && value.denominator().bit_len() <= MAX_DENOMINATOR_BIT_COUNT
        });
        (is_bounded && (self.remaining_step_count > 0 || has_small_denominators(&self.values))).then_some(self)
    }
}

fn has_small_denominators(values: &RationalVector) -> bool {
    let max_denominator = UBig::from(MAX_DECIMAL_SCALE as u64);
    values.iter().all(|value| *value.denominator() <= max_denominator)
}

//! Rational arithmetic without rounding error, and conversions between rationals and `f64`.

use std::ops::{Add, Deref, DerefMut, Div, Mul, Sub};

use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};
use serde::{Deserialize, Serialize};

pub use dashu_ratio::RBig as Rational;

use super::decimal::{find_decimal_scale, find_nearby_decimal};

/// A numeric type in which a learning rule can be evaluated.
pub trait Scalar:
    Clone + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn from_float(value: f64) -> Self;
    fn to_float(&self) -> f64;
}

impl Scalar for f64 {
    #[inline(always)]
    fn from_float(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn to_float(&self) -> f64 {
        *self
    }
}

impl Scalar for Rational {
    /// The result of [`recognize_rational`], or else the exact binary value; 0 if `value` is not finite.
    fn from_float(value: f64) -> Self {
        recognize_rational(value).or_else(|| Self::try_from(value).ok()).unwrap_or_default()
    }

    /// Correctly rounded.
    fn to_float(&self) -> f64 {
        self.to_f64().value()
    }
}

/// Applies [`Scalar::from_float`] to each value.
pub fn to_rationals(values: &[f64]) -> Vec<Rational> {
    values.iter().map(|&value| Rational::from_float(value)).collect()
}

/// Rounds each value to the nearest `f64`.
pub fn to_floats(values: &[Rational]) -> Vec<f64> {
    values.iter().map(Scalar::to_float).collect()
}

/// The short decimal or the simple fraction, such as 1/3, that `value` is a rounding of.
pub fn recognize_rational(value: f64) -> Option<Rational> {
    const DECIMAL_TOLERANCE: f64 = 4.0 * f64::EPSILON;
    /// Relative tolerance; covers the rounding error that the subtractions of min-max input scaling amplify.
    const FRACTION_TOLERANCE: f64 = 1e-13;
    const MAX_DENOMINATOR: u32 = 10_000;

    let convert_decimal = |decimal: f64| {
        let scale = find_decimal_scale([decimal])?;
        Some(Rational::from_parts(IBig::from((decimal * scale).round() as i64), UBig::from(scale as u64)))
    };
    let find_fraction = || {
        let [low, high] = [-1.0, 1.0].map(|sign| Rational::try_from(value + sign * FRACTION_TOLERANCE * value.abs()));
        let fraction = Rational::simplest_in(low.ok()?, high.ok()?);
        let is_simple = *fraction.denominator() <= UBig::from(MAX_DENOMINATOR) && value.abs() < MAX_DENOMINATOR.into();
        is_simple.then_some(fraction)
    };
    convert_decimal(value)
        .or_else(|| convert_decimal(find_nearby_decimal(value, DECIMAL_TOLERANCE * value.abs())?))
        .or_else(find_fraction)
}

/// Returns `value` if its denominator has at most `max_bit_count` bits. Otherwise truncates it to `max_bit_count`
/// fractional bits plus 64 guard bits. Returns 0 if only guard bits remain, since they are the error of earlier
/// truncations.
pub fn limit_precision(value: Rational, max_bit_count: usize) -> Rational {
    const GUARD_BIT_COUNT: usize = 64;
    if value.denominator().bit_len() <= max_bit_count {
        return value;
    }
    let shift = max_bit_count + GUARD_BIT_COUNT;
    let numerator = (value.numerator() << shift) / value.denominator();
    if numerator.bit_len() <= GUARD_BIT_COUNT {
        return Rational::ZERO;
    }
    Rational::from_parts(numerator, UBig::ONE << shift)
}

/// Serialized as one `numerator/denominator` string for each value.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Vec<String>", try_from = "Vec<String>")]
pub struct RationalVector(pub Vec<Rational>);

impl RationalVector {
    /// The rationals that `values` are roundings of, or `None` if one of them cannot be identified.
    /// An entry of `previous` is kept where it still rounds to its value.
    pub fn recognize_from_floats(values: &[f64], previous: &[Rational]) -> Option<Self> {
        let recognize_value = |(index, &value): (usize, &f64)| {
            let unchanged = previous.get(index).filter(|rational| rational.to_float() == value);
            unchanged.cloned().or_else(|| recognize_rational(value))
        };
        values.iter().enumerate().map(recognize_value).collect::<Option<_>>().map(Self)
    }
}

impl Deref for RationalVector {
    type Target = [Rational];

    fn deref(&self) -> &[Rational] {
        &self.0
    }
}

impl DerefMut for RationalVector {
    fn deref_mut(&mut self) -> &mut [Rational] {
        &mut self.0
    }
}

impl From<RationalVector> for Vec<String> {
    fn from(vector: RationalVector) -> Self {
        vector.iter().map(|value| format!("{}/{}", value.numerator(), value.denominator())).collect()
    }
}

impl TryFrom<Vec<String>> for RationalVector {
    type Error = String;

    fn try_from(texts: Vec<String>) -> Result<Self, String> {
        const MAX_TEXT_LENGTH: usize = 100_000;
        let parse_fraction = |text: &String| {
            let (numerator, denominator) = text.split_once('/').filter(|_| text.len() <= MAX_TEXT_LENGTH)?;
            let denominator = denominator.parse::<UBig>().ok().filter(|denominator| !denominator.is_zero())?;
            Some(Rational::from_parts(numerator.parse().ok()?, denominator))
        };
        let parse_entry = |text| parse_fraction(text).ok_or_else(|| format!("invalid fraction {text:.40}"));
        texts.iter().map(parse_entry).collect::<Result<_, _>>().map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_rational(text: &str) -> Rational {
        text.parse().unwrap()
    }

    #[test]
    fn decimals_and_simple_fractions_are_recognized() {
        let cases = [(0.1, "1/10"), (0.123 * 0.123, "15129/1000000"), ((100.3 - 100.1) / 0.6, "1/3"), (-0.0, "0")];
        for (value, expected) in cases {
            assert_eq!(recognize_rational(value), Some(parse_rational(expected)), "value {value}");
        }
    }

    #[test]
    fn irrational_and_tiny_values_are_not_recognized() {
        for value in [std::f64::consts::PI, 1e-15, 1e300, f64::NAN, f64::INFINITY] {
            assert_eq!(recognize_rational(value), None, "value {value}");
        }
    }

    #[test]
    fn truncation_errors_cancel_to_zero() {
        let value = Rational::ONE + parse_rational("1/7").pow(100);
        let tripled = limit_precision(&value * Rational::from(3), 256);
        let difference = tripled - limit_precision(value, 256) * Rational::from(3);
        assert_eq!(limit_precision(difference, 256), Rational::ZERO);
    }

    #[test]
    fn zero_denominator_is_rejected() {
        assert_eq!(RationalVector::try_from(vec!["1/0".into()]).unwrap_err(), "invalid fraction 1/0");
    }
}

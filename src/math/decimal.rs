//! Short decimals: numbers with at most [`MAX_DECIMAL_PLACES`] decimal places, which an `f64` identifies uniquely.

const MAX_DECIMAL_PLACES: u32 = 9;
/// 10 to the power [`MAX_DECIMAL_PLACES`].
pub const MAX_DECIMAL_SCALE: f64 = 10u64.pow(MAX_DECIMAL_PLACES) as f64;
/// Below this magnitude, `value * scale` rounds to the intended integer.
const MAX_SCALED_MAGNITUDE: f64 = (1u64 << 50) as f64;

/// The multiple of `1 / scale` nearest to `value`. Adding 0 normalizes −0 to +0.
#[inline]
pub fn round_to_decimal_scale(value: f64, scale: f64) -> f64 {
    (value * scale).round_ties_even() / scale + 0.0
}

/// The integer `value * scale`, if `value` is the `f64` nearest to a multiple of `1 / scale`.
#[inline]
pub fn scale_to_integer(value: f64, scale: f64) -> Option<f64> {
    let scaled = (value * scale).round_ties_even();
    (scaled.abs() < MAX_SCALED_MAGNITUDE && scaled / scale == value).then_some(scaled)
}

/// The smallest power of ten that makes each of `values` an integer; `None` unless all are short decimals.
pub fn find_decimal_scale(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut scale = 1.0;
    let mut max_magnitude = 0f64;
    for value in values {
        while scale_to_integer(value, scale).is_none() {
            if scale == MAX_DECIMAL_SCALE {
                return None;
            }
            scale *= 10.0;
        }
        max_magnitude = max_magnitude.max(value.abs());
    }
    (max_magnitude * scale < MAX_SCALED_MAGNITUDE).then_some(scale)
}

/// The short decimal within `tolerance` of `value`, if there is one.
pub fn find_nearby_decimal(value: f64, tolerance: f64) -> Option<f64> {
    let rounded = round_to_decimal_scale(value, MAX_DECIMAL_SCALE);
    ((rounded - value).abs() <= tolerance && find_decimal_scale([rounded]).is_some()).then_some(rounded)
}

/// The dot product, without the rounding error of its terms if all factors are short decimals.
///
/// With other factors, a sum that cancels to within its rounding error is 0.
pub fn compute_exact_dot(left: &[f64], right: &[f64]) -> f64 {
    const INTEGER_SCALE: i128 = MAX_DECIMAL_SCALE as i128;
    let to_integer = |value: f64| scale_to_integer(value, MAX_DECIMAL_SCALE).map(|scaled| i128::from(scaled as i64));
    let scaled_sum = left.iter().zip(right).try_fold(0, |sum, (&a, &b)| Some(sum + to_integer(a)? * to_integer(b)?));
    match scaled_sum {
        Some(sum) if sum % INTEGER_SCALE == 0 => (sum / INTEGER_SCALE) as f64 / MAX_DECIMAL_SCALE,
        Some(sum) => sum as f64 / (MAX_DECIMAL_SCALE * MAX_DECIMAL_SCALE),
        None => compute_dot_if_sign_is_certain(left, right).unwrap_or(0.0),
    }
}

/// The floating-point dot product; `None` if its rounding error could have changed its sign.
#[inline]
pub fn compute_dot_if_sign_is_certain(left: &[f64], right: &[f64]) -> Option<f64> {
    let mut sum = 0.0;
    let mut magnitude_sum = 0.0;
    for (a, b) in left.iter().zip(right) {
        sum += a * b;
        magnitude_sum += (a * b).abs();
    }
    // One rounding error for each term, plus the representation errors of the two factors of a term.
    let error_bound = (left.len() + 2) as f64 * f64::EPSILON * magnitude_sum;
    if sum.abs() < error_bound { None } else { Some(sum) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimal_scale_matches_the_value_with_most_decimal_places() {
        assert_eq!(find_decimal_scale([3.0, -0.25, 0.1]), Some(100.0));
        assert_eq!(find_decimal_scale([0.000_000_001]), Some(1e9));
    }

    #[test]
    fn decimal_scale_rejects_long_and_non_finite_values() {
        for value in [0.1 + 0.2, 1e-10, 1e30, f64::NAN, f64::INFINITY] {
            assert_eq!(find_decimal_scale([value]), None, "value {value}");
        }
    }

    #[test]
    fn exact_dot_of_short_decimals_has_no_rounding_error() {
        assert_eq!(compute_exact_dot(&[0.1, 0.2], &[1.0, 1.0]), 0.3);
        assert_eq!(compute_exact_dot(&[0.1, 0.2, -0.3], &[1.0; 3]), 0.0);
        assert_eq!(compute_exact_dot(&[1e-9, 0.3, -0.3], &[1e-9, 1.0, 1.0]), 1e-18);
    }

    #[test]
    fn exact_dot_of_fractions_cancels_to_zero() {
        assert_eq!(compute_exact_dot(&[0.1 / 3.0, 0.2 / 3.0, -0.1], &[1.0; 3]), 0.0);
    }
}

//! exp, tanh and the sigmoid, generic over scalars and SIMD vectors.
//!
//! Each function reduces its exponential to 2^(k + r), with integer k and |r| ≤ ½, and approximates
//! 2^r = (even + odd) / (even − odd) with an even and an odd polynomial in r. That quotient is combined with the
//! quotient in the function's definition, so each function needs a single division.

use std::f64::consts::LOG2_E;
use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8};

/// An `f64`, or a SIMD vector of `f64` lanes. All operations are lane-wise.
pub trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    /// Broadcasts `value` to the lane count of `self`.
    fn splat_like(self, value: f64) -> Self;
    /// Selects `if_true` in lanes where `self < other`, and `if_false` in all others, including NaN lanes.
    fn select_if_less_than(self, other: Self, if_true: Self, if_false: Self) -> Self;
    /// The absolute value.
    fn compute_abs(self) -> Self;
    /// The magnitude of `self` with the sign of `other`.
    fn copy_sign_from(self, other: Self) -> Self;
    /// Shifts the bit pattern left by 52, which moves the lowest mantissa bits into the exponent field.
    fn shift_into_exponent(self) -> Self;
}

impl Lanes for f64 {
    #[inline(always)]
    fn splat_like(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn select_if_less_than(self, other: Self, if_true: Self, if_false: Self) -> Self {
        if self < other { if_true } else { if_false }
    }

    #[inline(always)]
    fn compute_abs(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn copy_sign_from(self, other: Self) -> Self {
        self.copysign(other)
    }

    #[inline(always)]
    fn shift_into_exponent(self) -> Self {
        Self::from_bits(self.to_bits() << 52)
    }
}

macro_rules! impl_lanes_for_vectors {
    ($($vector:ident),*) => {$(
        impl<S: Simd> Lanes for $vector<S> {
            #[inline(always)]
            fn splat_like(self, value: f64) -> Self {
                Self::splat(self.simd, value)
            }

            #[inline(always)]
            fn select_if_less_than(self, other: Self, if_true: Self, if_false: Self) -> Self {
                self.simd_lt(other).select(if_true, if_false)
            }

            #[inline(always)]
            fn compute_abs(self) -> Self {
                self.abs()
            }

            #[inline(always)]
            fn copy_sign_from(self, other: Self) -> Self {
                self.copysign(other)
            }

            #[inline(always)]
            fn shift_into_exponent(self) -> Self {
                Self::from_bits(self.to_bits() << 52u32)
            }
        }
    )*};
}
impl_lanes_for_vectors!(f64x4, f64x8);

// The coefficients of `evaluate_even_odd_polynomials`. The quotient of the odd and the even polynomial
// interpolates tanh(r·ln 2 / 2) at Chebyshev nodes in r².
const ODD_COEFFICIENTS: [f64; 2] = [874.729011286227, 65549.7426943614];
const EVEN_COEFFICIENTS: [f64; 3] = [43.3000473837308, 233.1761336526057, 189136.5774334055];
/// Adding this constant rounds to an integer k, and stores the biased exponent of 2^k in the lowest mantissa bits.
const ROUNDING_BIAS: f64 = ((3u64 << 51) + 1023) as f64;
/// ln 2 as high + low. The high part has few enough significant bits for its product with k to be exact.
const LN_2_HIGH_LOW: [f64; 2] = [0.693_145_751_953_125, 1.428_606_820_309_417_3e-6];

/// min(`x`, `limit`). Propagates NaN.
#[inline(always)]
fn clamp_max<V: Lanes>(x: V, limit: f64) -> V {
    x.splat_like(limit).select_if_less_than(x, x.splat_like(limit), x)
}

/// max(`x`, `limit`). Propagates NaN.
#[inline(always)]
pub fn clamp_min<V: Lanes>(x: V, limit: f64) -> V {
    x.select_if_less_than(x.splat_like(limit), x.splat_like(limit), x)
}

/// Returns the integer k nearest to `x`, and 2^k.
#[inline(always)]
fn round_with_exp2<V: Lanes>(x: V) -> (V, V) {
    let rounded = x + ROUNDING_BIAS;
    (rounded - ROUNDING_BIAS, rounded.shift_into_exponent())
}

#[inline(always)]
fn evaluate_even_odd_polynomials<V: Lanes>(r: V) -> (V, V) {
    let r_squared = r * r;
    (
        (r_squared * EVEN_COEFFICIENTS[0]) * (r_squared + EVEN_COEFFICIENTS[1]) + EVEN_COEFFICIENTS[2],
        (r * r_squared) * (r_squared + ODD_COEFFICIENTS[0]) + r * ODD_COEFFICIENTS[1],
    )
}

/// eˣ.
#[inline(always)]
pub fn exp<V: Lanes>(x: V) -> V {
    // Outside this range, eˣ overflows to infinity or underflows to 0.
    let x = clamp_min(clamp_max(x, 710.0), -746.0);
    let (k, _) = round_with_exp2(x * LOG2_E);
    let (even, odd) = evaluate_even_odd_polynomials((x - k * LN_2_HIGH_LOW[0] - k * LN_2_HIGH_LOW[1]) * LOG2_E);
    // 2^k is applied as two factors, so that overflow and underflow are rounded correctly.
    let (half_k, first_factor) = round_with_exp2(k * 0.5);
    let (_, second_factor) = round_with_exp2(k - half_k);
    ((odd + odd) / (even - odd) + 1.0) * first_factor * second_factor
}

/// 1 / (1 + e⁻ˣ). A result below about 1e-303 is flushed to 0.
#[inline(always)]
pub fn sigmoid<V: Lanes>(x: V) -> V {
    // 1023 is the largest `f64` exponent. Below −100, the result rounds to 1.
    let exponent = clamp_min(clamp_max(x * -LOG2_E, 1023.0), -100.0);
    let (k, power) = round_with_exp2(exponent);
    let (even, odd) = evaluate_even_odd_polynomials(exponent - k);
    (even - odd) / ((even + odd) * power + (even - odd))
}

/// The hyperbolic tangent.
#[inline(always)]
pub fn tanh<V: Lanes>(x: V) -> V {
    // Above an exponent of 100, the result rounds to ±1.
    let exponent = clamp_max(x.compute_abs() * (2.0 * LOG2_E), 100.0);
    let (k, power) = round_with_exp2(exponent);
    let (even, odd) = evaluate_even_odd_polynomials(exponent - k);
    // This form of the numerator avoids catastrophic cancellation near x = 0.
    (((even + odd) * (power - 1.0) + (odd + odd)) / ((even + odd) * power + (even - odd))).copy_sign_from(x)
}

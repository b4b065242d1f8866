//! Arithmetic that is bit-identical on every processor.
//!
//! Only +, −, ×, ÷ and √ are used, never fused, and every sum has a fixed order. Saved runs are replayed
//! with these functions, so their results must never change.

pub mod decimal;
pub mod lanes;
pub mod matrix;
pub mod random;
pub mod rational;
pub mod simd;

/// The scalar form of [`lanes::exp`].
#[inline]
pub fn exp(x: f64) -> f64 {
    lanes::exp(x)
}

/// The scalar form of [`lanes::tanh`].
#[inline]
pub fn tanh(x: f64) -> f64 {
    lanes::tanh(x)
}

/// The scalar form of [`lanes::sigmoid`].
#[inline]
pub fn sigmoid(x: f64) -> f64 {
    lanes::sigmoid(x)
}

/// The dot product, summed in index order.
#[inline]
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

//! The multilayer perceptron, and the elementary functions and formulas that it uses.

mod convergence;
mod diagnostics;
mod elementary_functions;
mod formulas;
mod training;
mod views;

/// An order-sensitive hash of the bit patterns of `values`.
fn compute_digest(values: impl IntoIterator<Item = f64>) -> u64 {
    values.into_iter().fold(0, |digest, value| (digest.rotate_left(7) ^ value.to_bits()).wrapping_mul(0x100_0000_01B3))
}

//! The Hebb and projection rules. Both express W as a sum of outer products.

use super::LearningRule;
use crate::data::patterns::encode_pattern;
use crate::math::dot;

/// Returns the vectors f_k of W = Σ f_k f_kᵀ that store `patterns`.
pub fn compute_weight_factors(patterns: &[Vec<bool>], learning_rule: LearningRule) -> Vec<Vec<f64>> {
    let bipolar_patterns = patterns.iter().map(|pattern| encode_pattern(pattern, -1.0));
    match learning_rule {
        LearningRule::Hebb => bipolar_patterns.collect(),
        LearningRule::Projection => compute_orthonormal_basis(bipolar_patterns),
    }
}

/// Returns an orthonormal basis q_k of the span of `vectors`, by Gram–Schmidt orthogonalization.
/// With `vectors` as the columns of P, the projection is P P⁺ = Σ q_k q_kᵀ, even if they are linearly dependent.
fn compute_orthonormal_basis(vectors: impl Iterator<Item = Vec<f64>>) -> Vec<Vec<f64>> {
    const MIN_RESIDUAL_NORM: f64 = 1e-7;
    let mut basis: Vec<Vec<f64>> = Vec::new();
    for mut residual in vectors {
        if basis.len() == residual.len() {
            break;
        }
        // The second pass (reorthogonalization) removes the rounding error of the first.
        for basis_vector in basis.iter().chain(&basis) {
            let coefficient = dot(basis_vector, &residual);
            for (entry, basis_entry) in residual.iter_mut().zip(basis_vector) {
                *entry -= coefficient * basis_entry;
            }
        }
        let norm = dot(&residual, &residual).sqrt();
        if norm > MIN_RESIDUAL_NORM {
            basis.push(residual.into_iter().map(|entry| entry / norm).collect());
        }
    }
    basis
}

//! The conditions of the three Hopfield convergence theorems, and the guarantee that follows from them.

use nalgebra::DMatrix;

use super::{DiagonalMode, Hopfield, UpdateMode};
use crate::models::common::recurrent::WeightSource;

/// The maximum unit count for which positive semidefiniteness is tested by Cholesky factorization.
const MAX_CHOLESKY_UNITS: usize = 1024;

/// The properties of W on which convergence depends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConvergenceConditions {
    pub is_symmetric: bool,
    pub has_nonnegative_diagonal: bool,
    /// `Some(true)` implies symmetry. `None` if the test must factorize more than `MAX_CHOLESKY_UNITS` units.
    pub is_positive_semidefinite: Option<bool>,
}

/// The kind of attractor that every run is guaranteed to reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConvergenceGuarantee {
    FixedPoint,
    FixedPointOrTwoCycle,
    None,
}

impl ConvergenceConditions {
    pub fn get_guarantee(self, update_mode: UpdateMode) -> ConvergenceGuarantee {
        match update_mode {
            _ if !self.is_symmetric => ConvergenceGuarantee::None,
            UpdateMode::Async if self.has_nonnegative_diagonal => ConvergenceGuarantee::FixedPoint,
            UpdateMode::Async => ConvergenceGuarantee::None,
            UpdateMode::Sync if self.is_positive_semidefinite == Some(true) => ConvergenceGuarantee::FixedPoint,
            UpdateMode::Sync => ConvergenceGuarantee::FixedPointOrTwoCycle,
        }
    }
}

impl Hopfield {
    pub fn compute_convergence_conditions(&self) -> ConvergenceConditions {
        ConvergenceConditions {
            is_symmetric: self.asymmetric_pair.is_none(),
            has_nonnegative_diagonal: (0..self.count_units())
                .all(|unit| self.net_input_evaluator.get_weight(unit, unit) >= 0.0),
            is_positive_semidefinite: *self.is_positive_semidefinite.get_or_init(|| self.check_positive_semidefinite()),
        }
    }

    /// Returns `None` if the test requires factorizing more than [`MAX_CHOLESKY_UNITS`] units.
    fn check_positive_semidefinite(&self) -> Option<bool> {
        /// Added to the normalized diagonal so that an eigenvalue of 0 passes despite rounding errors.
        const DIAGONAL_SHIFT: f64 = 1e-10;
        if !self.has_explicit_weights() && self.settings.diagonal_mode == DiagonalMode::Keep {
            return Some(true);
        }
        let unit_count = self.count_units();
        let get_weight = |unit, input| self.net_input_evaluator.get_weight(unit, input);
        let max_diagonal_entry = (0..unit_count).map(|unit| get_weight(unit, unit)).fold(0.0, f64::max);
        if self.asymmetric_pair.is_some() || max_diagonal_entry == 0.0 {
            // Without a positive diagonal entry, only W = 0 is positive semidefinite. An asymmetric W is never 0.
            return Some((0..unit_count).all(|unit| (0..unit_count).all(|input| get_weight(unit, input) == 0.0)));
        }
        let compute_shifted_entry = |unit, input| {
            get_weight(unit, input) / max_diagonal_entry + if unit == input { DIAGONAL_SHIFT } else { 0.0 }
        };
        (unit_count <= MAX_CHOLESKY_UNITS)
            .then(|| DMatrix::from_fn(unit_count, unit_count, compute_shifted_entry).cholesky().is_some())
    }
}

//! Decides linear separability geometrically, without training.
//!
//! Write each sample as z = ±(x, x₀), signed by its class. Some w has w·z > 0 for every z exactly when the convex hull
//! of the z excludes the origin. The hull's minimum-norm point gives that w, and its norm is the maximum margin γ.
//! Wolfe's algorithm finds the point in finitely many iterations.

use std::sync::atomic::Ordering::Relaxed;

use nalgebra::{DMatrix, DVector};

use super::Perceptron;
use crate::math::dot;
use crate::models::CancellationFlag;

/// The search returns `Undecided` after this many multiplications, about two seconds.
const SEARCH_COST_BUDGET: usize = 2_000_000_000;
/// A point with a smaller norm counts as the origin, once each column is scaled to a maximum of 1.
const ORIGIN_TOLERANCE: f64 = 1e-13;

#[derive(Clone, Debug, PartialEq)]
pub enum Separability {
    Separable(MaxMarginSeparator),
    NotSeparable,
    /// The search exceeded `SEARCH_COST_BUDGET` or was canceled, or the margin is within rounding error of 0.
    Undecided,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MaxMarginSeparator {
    /// A unit vector, with the bias last.
    pub weights: Vec<f64>,
    /// γ: the minimum of w·z over the samples.
    pub margin: f64,
    /// R: the maximum norm of z over the samples.
    pub radius: f64,
}

impl MaxMarginSeparator {
    /// Normalizes `direction`, and returns `None` unless it separates the signed samples in `points`.
    fn from_direction(direction: &[f64], points: &[f64]) -> Option<Self> {
        let norm = dot(direction, direction).sqrt();
        let weights: Vec<_> = direction.iter().map(|component| component / norm).collect();
        let margin = points.chunks(weights.len()).map(|z| dot(&weights, z)).fold(f64::INFINITY, f64::min);
        let radius = points.chunks(weights.len()).map(|z| dot(z, z)).fold(0.0, f64::max).sqrt();
        (margin > 0.0 && margin.is_finite()).then_some(Self { weights, margin, radius })
    }

    /// Novikoff's bound (R/γ)² on the number of updates from initial weights of 0.
    pub fn compute_update_bound(&self) -> f64 {
        (self.radius / self.margin).powi(2)
    }
}

impl Perceptron {
    /// Computed on the first call that is not canceled, then cached.
    pub fn get_separability(&self, cancellation: &CancellationFlag) -> Separability {
        if let Some(cached) = self.separability.get() {
            return cached.clone();
        }
        let target_threshold = self.get_negative_target().midpoint(1.0);
        let mut signed_samples = Vec::new();
        for (inputs, target) in self.iter_samples() {
            signed_samples.extend(inputs.iter().map(|&input| if target > target_threshold { input } else { -input }));
        }
        let separability = compute_separability(&signed_samples, self.count_weights_with_bias(), cancellation);
        if cancellation.load(Relaxed) { separability } else { self.separability.get_or_init(|| separability).clone() }
    }
}

/// `points` holds rows of `dimension` values.
fn compute_separability(points: &[f64], dimension: usize, cancellation: &CancellationFlag) -> Separability {
    // Rounding error hides the margin if the columns differ much in magnitude, so the decision uses scaled columns.
    let compute_column_scale = |column: usize| {
        let values = points.iter().skip(column).step_by(dimension);
        values.fold(f64::MIN_POSITIVE, |max_magnitude, value| value.abs().max(max_magnitude))
    };
    let column_scales: Vec<_> = (0..dimension).map(compute_column_scale).collect();
    let scale_columns = |values: &[f64]| -> Vec<f64> {
        values.iter().zip(column_scales.iter().cycle()).map(|(value, scale)| value / scale).collect()
    };
    match find_min_norm_point(&scale_columns(points), dimension, cancellation) {
        None => Separability::Undecided,
        Some(scaled_point) if dot(&scaled_point, &scaled_point).sqrt() <= ORIGIN_TOLERANCE => {
            Separability::NotSeparable
        }
        Some(scaled_point) => find_min_norm_point(points, dimension, cancellation)
            .and_then(|point| MaxMarginSeparator::from_direction(&point, points))
            .or_else(|| MaxMarginSeparator::from_direction(&scale_columns(&scaled_point), points))
            .map_or(Separability::Undecided, Separability::Separable),
    }
}

/// A vertex of the active set, with its coefficient in the convex combination.
struct ActiveVertex {
    index: usize,
    coefficient: f64,
}

/// The minimum-norm point of the convex hull of `points`; `None` if the search exceeds [`SEARCH_COST_BUDGET`]
/// or is canceled.
fn find_min_norm_point(points: &[f64], dimension: usize, cancellation: &CancellationFlag) -> Option<Vec<f64>> {
    const OPTIMALITY_TOLERANCE: f64 = 1e-10;
    let get_point = |index: usize| &points[index * dimension..][..dimension];
    let mut current_point = points.get(..dimension)?.to_vec();
    let mut active_set = vec![ActiveVertex { index: 0, coefficient: 1.0 }];
    let mut cost = 0;
    while cost < SEARCH_COST_BUDGET && !cancellation.load(Relaxed) {
        let squared_norm = dot(&current_point, &current_point);
        let projections = points.chunks(dimension).map(|z| dot(&current_point, z)).enumerate();
        let (entering_index, min_projection) = projections.min_by(|a, b| a.1.total_cmp(&b.1))?;
        if squared_norm.sqrt() <= ORIGIN_TOLERANCE
            || min_projection >= squared_norm * (1.0 - OPTIMALITY_TOLERANCE)
            || active_set.iter().any(|vertex| vertex.index == entering_index)
        {
            return Some(current_point);
        }
        active_set.push(ActiveVertex { index: entering_index, coefficient: 0.0 });
        loop {
            // The approximate number of multiplications in the singular value decomposition.
            cost += 20 * dimension * active_set.len().pow(2);
            let vertices: Vec<_> = active_set.iter().map(|vertex| get_point(vertex.index)).collect();
            let affine_coefficients = compute_affine_min_norm_coefficients(&vertices)?;
            let Some(leaving_position) = move_toward_coefficients(&mut active_set, &affine_coefficients) else { break };
            active_set.remove(leaving_position);
        }
        let compute_coordinate =
            |axis: usize| active_set.iter().map(|vertex| vertex.coefficient * get_point(vertex.index)[axis]).sum();
        let next_point: Vec<f64> = (0..dimension).map(compute_coordinate).collect();
        if dot(&next_point, &next_point) >= squared_norm {
            return Some(current_point);
        }
        current_point = next_point;
        cost += points.len();
    }
    None
}

/// Moves the coefficients toward `targets` until one reaches 0, and returns that vertex's index in `active_set`.
/// Returns `None` if all of them reach their targets.
fn move_toward_coefficients(active_set: &mut [ActiveVertex], targets: &[f64]) -> Option<usize> {
    let compute_max_fraction = |position: usize| {
        let coefficient = active_set[position].coefficient;
        if coefficient > 0.0 { coefficient / (coefficient - targets[position]) } else { 0.0 }
    };
    let first_blocking = (0..active_set.len())
        .filter(|&position| targets[position] <= 0.0)
        .map(|position| (position, compute_max_fraction(position)))
        .min_by(|a, b| a.1.total_cmp(&b.1));
    let fraction = first_blocking.map_or(1.0, |(_, fraction)| fraction);
    for (vertex, target) in active_set.iter_mut().zip(targets) {
        vertex.coefficient += fraction * (target - vertex.coefficient);
    }
    first_blocking.map(|(position, _)| position)
}

/// The coefficients, summing to 1, of the minimum-norm point in the affine hull of `vertices`.
fn compute_affine_min_norm_coefficients(vertices: &[&[f64]]) -> Option<Vec<f64>> {
    const MAX_SVD_ITERATION_COUNT: usize = 10_000;
    let (base, others) = vertices.split_first()?;
    if others.is_empty() {
        return Some(vec![1.0]);
    }
    let edges = DMatrix::from_fn(base.len(), others.len(), |axis, edge| others[edge][axis] - base[axis]);
    let decomposition = edges.try_svd(true, true, f64::EPSILON, MAX_SVD_ITERATION_COUNT)?;
    let edge_coefficients = decomposition.solve(&-DVector::from_column_slice(base), 0.0).ok()?;
    Some([1.0 - edge_coefficients.sum()].into_iter().chain(edge_coefficients.iter().copied()).collect())
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;
    use crate::math::random::SeededRng;

    fn compute_separability_3d(points: &[f64]) -> Separability {
        compute_separability(points, 3, &CancellationFlag::default())
    }

    #[test]
    fn only_xor_and_xnor_are_not_separable_among_two_input_gates() {
        for truth_table in 0..16 {
            let build_signed_sample = |row: i32| {
                let sign = 2 * (truth_table >> row & 1) - 1;
                [row >> 1, row & 1, 1].map(|input| f64::from(input * sign))
            };
            let points: Vec<_> = (0..4).flat_map(build_signed_sample).collect();
            let actual = compute_separability_3d(&points);
            if truth_table == 0b0110 || truth_table == 0b1001 {
                assert_eq!(actual, Separability::NotSeparable, "truth table {truth_table:04b}");
            } else {
                assert_matches!(actual, Separability::Separable(_), "truth table {truth_table:04b}");
            }
        }
    }

    #[test]
    fn margin_of_two_points_is_their_distance_from_the_separating_plane() {
        let actual = compute_separability_3d(&[3.0, 0.0, 1.0, 3.0, 0.0, -1.0]);
        let Separability::Separable(separator) = actual else { panic!("expected Separable, found {actual:?}") };
        let update_bound = separator.compute_update_bound();
        assert!((separator.margin - 3.0).abs() < 1e-12, "margin is {}, expected 3", separator.margin);
        assert!((update_bound - 10.0 / 9.0).abs() < 1e-12, "update bound is {update_bound}, expected 10/9");
    }

    #[test]
    fn one_mislabeled_point_is_detected_at_any_input_scale() {
        for seed in 0..40 {
            let mut rng = SeededRng::new(seed);
            let input_scale = 10f64.powi(seed as i32 % 8 - 2);
            let mut points = Vec::new();
            for _ in 0..300 {
                let x = rng.sample_range(-1.0, 1.0);
                let y = rng.sample_range(-1.0, 1.0);
                points.extend([input_scale * (x + 5.0), y, 1.0].map(|input| input * (x + 0.5 * y).signum()));
            }
            assert_matches!(compute_separability_3d(&points), Separability::Separable(_), "seed {seed}");
            points.extend([input_scale * 5.5, 0.0, 1.0].map(|input| -input));
            assert_eq!(compute_separability_3d(&points), Separability::NotSeparable, "seed {seed}");
        }
    }
}

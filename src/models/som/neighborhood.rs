//! Vectorized evaluation of the neighborhood function h for all units.
//!
//! d² is the sum of a horizontal and a vertical term, so the Gaussian is separable:
//! a step requires one exponential per row and per column rather than one per unit.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::weights::LANE_COUNT;
use super::{Grid, NeighborhoodFunction, Topology};
use crate::math::lanes::{self, Lanes};

/// A factor below exp(−170) is flushed to 0, because smaller ones would produce subnormal numbers, which are slow.
const MIN_EXPONENT: f64 = -170.0;
/// Below this radius the bubble neighborhood is used: the Gaussian is also 0 except at the BMU,
/// and 1/σ² could overflow.
const MIN_GAUSSIAN_RADIUS: f64 = 0.01;

/// The two terms of d² for each column offset and row offset from the BMU, in ascending order of offset.
pub(super) struct GridDistanceTable {
    grid: Grid,
    /// For rows that are shifted by −½, 0 and +½ column relative to the row of the BMU.
    horizontal_distances_squared: [Vec<f64>; 3],
    vertical_distances_squared: Vec<f64>,
}

/// h for each unit, and the per-axis terms from which it is computed.
#[derive(Clone, Debug)]
pub(super) struct NeighborhoodWeights {
    /// Padded beyond the number of units, because it is written in complete SIMD vectors.
    pub unit_weights: Vec<f64>,
    /// The horizontal term of each column: index 0 for unshifted rows, and 1 for the shifted rows of a hexagonal grid.
    column_terms: [Vec<f64>; 2],
    row_terms: Vec<f64>,
}

impl NeighborhoodWeights {
    pub fn new(grid: Grid) -> Self {
        let allocate_padded = |length: usize| vec![0.0; length.next_multiple_of(LANE_COUNT)];
        Self {
            unit_weights: allocate_padded(grid.count_units() + LANE_COUNT),
            column_terms: [allocate_padded(grid.column_count), allocate_padded(grid.column_count)],
            row_terms: allocate_padded(grid.row_count),
        }
    }
}

impl GridDistanceTable {
    pub fn new(grid: Grid) -> Self {
        // The offsets from 1 − `length` to `length` − 1, followed by one SIMD vector of padding.
        let iter_offsets = |length: usize| (1..2 * length + LANE_COUNT).map(move |index| index as f64 - length as f64);
        let compute_horizontal_distances = |shift: f64| {
            iter_offsets(grid.column_count)
                .map(|offset| grid.compute_horizontal_distance_squared(offset + shift))
                .collect()
        };
        Self {
            grid,
            horizontal_distances_squared: [-0.5, 0.0, 0.5].map(compute_horizontal_distances),
            vertical_distances_squared: iter_offsets(grid.row_count)
                .map(|offset| grid.compute_vertical_distance_squared(offset))
                .collect(),
        }
    }

    /// Writes h for every unit to `output`, for the neighborhood with `radius` that is centered on `bmu_index`.
    #[inline(always)]
    pub fn fill_neighborhood_weights<S: Simd>(
        &self,
        simd: S,
        function: NeighborhoodFunction,
        radius: f64,
        bmu_index: usize,
        output: &mut NeighborhoodWeights,
    ) {
        let grid = self.grid;
        let NeighborhoodWeights { unit_weights, column_terms, row_terms } = output;
        let is_gaussian = function == NeighborhoodFunction::Gaussian && radius >= MIN_GAUSSIAN_RADIUS;
        let exponent_scale = if is_gaussian { Some(-0.5 / (radius * radius)) } else { None };
        let [bmu_row, bmu_column] = grid.get_row_and_column(bmu_index);

        compute_axis_terms(
            simd,
            &self.vertical_distances_squared[grid.row_count - 1 - bmu_row..],
            exponent_scale,
            row_terms,
        );
        let shift_count = if grid.topology == Topology::Hexagonal { 2 } else { 1 };
        for (row_shift, terms) in column_terms[..shift_count].iter_mut().enumerate() {
            // Index 1 holds the distances for rows with the same shift as the row of the BMU.
            let distances_squared = &self.horizontal_distances_squared[1 + row_shift - grid.get_row_shift(bmu_row)];
            compute_axis_terms(simd, &distances_squared[grid.column_count - 1 - bmu_column..], exponent_scale, terms);
        }

        let zero = f64x8::splat(simd, 0.0);
        let one = f64x8::splat(simd, 1.0);
        for (row, &row_term) in row_terms[..grid.row_count].iter().enumerate() {
            // Lanes that are written beyond the end of this row are overwritten by the next row.
            let output_chunks = unit_weights[row * grid.column_count..].as_chunks_mut::<LANE_COUNT>().0;
            let column_chunks = column_terms[grid.get_row_shift(row)].as_chunks::<LANE_COUNT>().0;
            for (output_chunk, column_chunk) in output_chunks.iter_mut().zip(column_chunks) {
                let column_term = f64x8::load_array_ref(simd, column_chunk);
                let h = if is_gaussian {
                    column_term * row_term
                } else {
                    (one * (radius * radius)).select_if_less_than(column_term + row_term, zero, one)
                };
                *output_chunk = h.into();
            }
        }
        unit_weights[grid.count_units()..][..LANE_COUNT].fill(0.0);
    }
}

/// Writes exp(`exponent_scale` · d²) to `terms` for each d² of `distances_squared`.
/// If `exponent_scale` is `None`, as for the bubble neighborhood, writes d² itself.
#[inline(always)]
fn compute_axis_terms<S: Simd>(simd: S, distances_squared: &[f64], exponent_scale: Option<f64>, terms: &mut [f64]) {
    let Some(exponent_scale) = exponent_scale else { return terms.copy_from_slice(&distances_squared[..terms.len()]) };
    let term_chunks = terms.as_chunks_mut::<LANE_COUNT>().0;
    for (term_chunk, distance_chunk) in term_chunks.iter_mut().zip(distances_squared.as_chunks::<LANE_COUNT>().0) {
        let exponent = f64x8::load_array_ref(simd, distance_chunk) * exponent_scale;
        let factor = lanes::exp(lanes::clamp_min(exponent, MIN_EXPONENT));
        *term_chunk =
            exponent.select_if_less_than(exponent.splat_like(MIN_EXPONENT), exponent.splat_like(0.0), factor).into();
    }
}

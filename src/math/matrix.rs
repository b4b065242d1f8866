//! Products of matrices whose rows are padded to a multiple of four elements.
//!
//! The summation order of each result element is independent of the tiling.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

/// Four consecutive elements of a row: the memory representation of one SIMD vector.
pub type F64x4 = [f64; 4];

/// Reinterprets `elements` as vectors, omitting a remainder of fewer than four elements.
#[inline(always)]
pub fn as_vectors(elements: &[f64]) -> &[F64x4] {
    elements.as_chunks().0
}

/// The mutable form of [`as_vectors`].
#[inline(always)]
pub fn as_vectors_mut(elements: &mut [f64]) -> &mut [F64x4] {
    elements.as_chunks_mut().0
}

#[inline(always)]
pub fn load_vector<S: Simd>(simd: S, vector: &F64x4) -> f64x4<S> {
    f64x4::load_array_ref(simd, vector)
}

/// A matrix view with element (i, j) at `i * row_stride + j * column_stride`. Swapping the strides transposes it.
#[derive(Clone, Copy)]
pub struct StridedMatrix<'a> {
    pub elements: &'a [f64],
    pub row_stride: usize,
    pub column_stride: usize,
}

/// The dimensions of a product of `row_count` × `inner_dimension` scalars and
/// `inner_dimension` × `vectors_per_row` vectors.
#[derive(Clone, Copy)]
pub struct MatrixDimensions {
    pub row_count: usize,
    pub inner_dimension: usize,
    pub vectors_per_row: usize,
}

/// Computes `output = left · right`, or `output += left · right` if `ACCUMULATE`. Terms are summed in index order.
#[inline(always)]
pub fn multiply_matrices<S: Simd, const ACCUMULATE: bool>(
    simd: S,
    dimensions: MatrixDimensions,
    left: StridedMatrix,
    right: &[F64x4],
    output: &mut [F64x4],
) {
    let mut row = 0;
    while row + 4 <= dimensions.row_count {
        let mut column = 0;
        while column + 2 <= dimensions.vectors_per_row {
            multiply_tile::<S, ACCUMULATE, 4, 2>(simd, dimensions, [row, column], left, right, output);
            column += 2;
        }
        if column < dimensions.vectors_per_row {
            multiply_tile::<S, ACCUMULATE, 4, 1>(simd, dimensions, [row, column], left, right, output);
        }
        row += 4;
    }
    while row < dimensions.row_count {
        let mut column = 0;
        while column + 4 <= dimensions.vectors_per_row {
            multiply_tile::<S, ACCUMULATE, 1, 4>(simd, dimensions, [row, column], left, right, output);
            column += 4;
        }
        if column + 2 <= dimensions.vectors_per_row {
            multiply_tile::<S, ACCUMULATE, 1, 2>(simd, dimensions, [row, column], left, right, output);
            column += 2;
        }
        if column < dimensions.vectors_per_row {
            multiply_tile::<S, ACCUMULATE, 1, 1>(simd, dimensions, [row, column], left, right, output);
        }
        row += 1;
    }
}

/// Computes the `TILE_ROWS` × `TILE_VECTORS` tile of the product at `[row, column]`, with all sums in registers.
#[inline(always)]
fn multiply_tile<S: Simd, const ACCUMULATE: bool, const TILE_ROWS: usize, const TILE_VECTORS: usize>(
    simd: S,
    MatrixDimensions { inner_dimension, vectors_per_row, .. }: MatrixDimensions,
    [row, column]: [usize; 2],
    left: StridedMatrix,
    right: &[F64x4],
    output: &mut [F64x4],
) {
    let mut sums = [[f64x4::splat(simd, 0.0); TILE_VECTORS]; TILE_ROWS];
    // Slices of equal length share a single bounds check.
    let left_row_length = (inner_dimension - 1) * left.column_stride + 1;
    let mut left_rows = [left.elements; TILE_ROWS];
    for tile_row in 0..TILE_ROWS {
        left_rows[tile_row] = &left.elements[(row + tile_row) * left.row_stride..][..left_row_length];
        if ACCUMULATE {
            let initial_sums = &output[(row + tile_row) * vectors_per_row + column..][..TILE_VECTORS];
            for tile_column in 0..TILE_VECTORS {
                sums[tile_row][tile_column] = load_vector(simd, &initial_sums[tile_column]);
            }
        }
    }
    let mut left_offset = 0;
    let mut right_offset = column;
    while left_offset < left_row_length {
        let right_row = &right[right_offset..right_offset + TILE_VECTORS];
        for tile_row in 0..TILE_ROWS {
            for tile_column in 0..TILE_VECTORS {
                sums[tile_row][tile_column] +=
                    load_vector(simd, &right_row[tile_column]) * left_rows[tile_row][left_offset];
            }
        }
        left_offset += left.column_stride;
        right_offset += vectors_per_row;
    }
    for tile_row in 0..TILE_ROWS {
        let output_row = &mut output[(row + tile_row) * vectors_per_row + column..][..TILE_VECTORS];
        for tile_column in 0..TILE_VECTORS {
            output_row[tile_column] = sums[tile_row][tile_column].into();
        }
    }
}

/// The dot product. Each lane accumulates a partial sum sᵢ, and the result is (s₀ + s₁) + (s₂ + s₃).
#[inline(always)]
pub fn dot<S: Simd>(simd: S, left: &[F64x4], right: &[F64x4]) -> f64 {
    let mut partial_sums = f64x4::splat(simd, 0.0);
    for (a, b) in left.iter().zip(right) {
        partial_sums += load_vector(simd, a) * load_vector(simd, b);
    }
    (partial_sums[0] + partial_sums[1]) + (partial_sums[2] + partial_sums[3])
}

/// Computes the [`dot`] of each of the first `ROW_COUNT` rows of `left` with each of the first four rows of `right`.
///
/// Both matrices are row-major. Lane j of result i is the dot product of left row i and right row j.
#[inline(always)]
pub fn compute_dot_products<S: Simd, const ROW_COUNT: usize>(
    simd: S,
    vectors_per_row: usize,
    left: &[F64x4],
    right: &[F64x4],
) -> [f64x4<S>; ROW_COUNT] {
    let zero = f64x4::splat(simd, 0.0);
    let right_rows = [
        &right[..vectors_per_row],
        &right[vectors_per_row..][..vectors_per_row],
        &right[2 * vectors_per_row..][..vectors_per_row],
        &right[3 * vectors_per_row..][..vectors_per_row],
    ];
    let mut left_rows = [left; ROW_COUNT];
    for row in 0..ROW_COUNT {
        left_rows[row] = &left[row * vectors_per_row..][..vectors_per_row];
    }
    let mut partial_sums = [[zero; 4]; ROW_COUNT];
    for column in 0..vectors_per_row {
        for row in 0..ROW_COUNT {
            for right_row in 0..4 {
                partial_sums[row][right_row] +=
                    load_vector(simd, &left_rows[row][column]) * load_vector(simd, &right_rows[right_row][column]);
            }
        }
    }
    let mut products = [zero; ROW_COUNT];
    for row in 0..ROW_COUNT {
        let [a, b, c, d] = partial_sums[row];
        let (ab_low, ab_high) = add_adjacent_pairs(simd, a, b).split();
        let (cd_low, cd_high) = add_adjacent_pairs(simd, c, d).split();
        products[row] = ab_low.combine(cd_low) + ab_high.combine(cd_high);
    }
    products
}

/// Returns (a₀ + a₁, b₀ + b₁, a₂ + a₃, b₂ + b₃), which needs no shuffle across the 128-bit halves of a register.
#[inline(always)]
fn add_adjacent_pairs<S: Simd>(simd: S, a: f64x4<S>, b: f64x4<S>) -> f64x4<S> {
    load_vector(simd, &[a[0], b[0], a[2], b[2]]) + load_vector(simd, &[a[1], b[1], a[3], b[3]])
}

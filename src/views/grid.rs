//! Conversion from normalized figure coordinates to the cells of a regular grid.

use crate::figure::Point;

/// The `[column, row]` of the cell that contains `normalized_position`, clamped to the grid.
///
/// `normalized_position` runs from (0, 0) at the bottom left to (1, 1) at the top right, whereas row 0 is the top row.
/// `grid_size` is `[column_count, row_count]`.
pub fn find_grid_cell(normalized_position: Point, grid_size: [usize; 2]) -> [usize; 2] {
    let fractions = [normalized_position[0], 1.0 - normalized_position[1]];
    [0, 1].map(|axis| ((fractions[axis] * grid_size[axis] as f64) as usize).min(grid_size[axis] - 1))
}

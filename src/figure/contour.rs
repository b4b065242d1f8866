//! A function of two variables sampled on a grid, rendered as a heat map or as contour lines.

use super::{Bounds, Color, Figure, Image, Palette, Point, Shape, Stroke};
use crate::i18n::Text;

/// Samples of a scalar function on a regular grid that covers `bounds`.
pub struct ScalarGrid {
    pub bounds: Bounds,
    /// The column count and the row count.
    pub size: [usize; 2],
    /// The values at the cell centers, in row-major order, starting at the top.
    pub values: Vec<f64>,
}

impl ScalarGrid {
    /// Iterates over the cell centers in the order of [`Self::values`].
    pub fn iter_cell_centers(bounds: Bounds, size: [usize; 2]) -> impl Iterator<Item = Point> {
        (0..size[0] * size[1]).map(move |index| compute_cell_center(bounds, size, index % size[0], index / size[0]))
    }

    /// Evaluates `function` at each cell center.
    pub fn from_fn(bounds: Bounds, size: [usize; 2], function: impl FnMut(Point) -> f64) -> Self {
        Self { bounds, size, values: Self::iter_cell_centers(bounds, size).map(function).collect() }
    }

    /// Builds an interpolated image in which `get_color` maps each value to a color.
    pub fn build_heat_map(&self, get_color: impl Fn(f64) -> Color) -> Shape {
        Shape::new_image(self.bounds, Image::from_fn_interpolated(self.size, |index| get_color(self.values[index])))
    }

    /// Returns the line segments of the contour at `level`, computed by marching squares.
    pub fn compute_contour(&self, level: f64) -> Vec<[Point; 2]> {
        let [column_count, row_count] = self.size;
        let mut segments = Vec::new();
        for (row, column) in (1..row_count).flat_map(|row| (1..column_count).map(move |column| (row, column))) {
            let corners = [(column - 1, row - 1), (column, row - 1), (column, row), (column - 1, row)];
            let differences = corners.map(|(column, row)| self.values[row * column_count + column] - level);
            let find_crossing = |edge_index: usize| {
                let corner_indices = [edge_index, (edge_index + 1) % 4];
                let [a, b] = corner_indices.map(|index| differences[index]);
                ((a > 0.0) != (b > 0.0) && (a - b).is_finite()).then(|| {
                    let [start, end] = corner_indices
                        .map(|index| compute_cell_center(self.bounds, self.size, corners[index].0, corners[index].1));
                    [0, 1].map(|axis| start[axis] + (end[axis] - start[axis]) * a / (a - b))
                })
            };
            let mut crossings = (0..4).filter_map(find_crossing);
            while let (Some(start), Some(end)) = (crossings.next(), crossings.next()) {
                segments.push([start, end]);
            }
        }
        segments
    }

    /// Adds contour lines over a heat map whose opacity increases with the value.
    pub fn add_filled_contours(&self, figure: &mut Figure, palette: &Palette) {
        const LEVEL_COUNT: usize = 12;
        const HEAT_MAP_OPACITY: f64 = 0.3;
        let levels = self.compute_quantile_levels(LEVEL_COUNT);
        let compute_quantile =
            |value: f64| levels.partition_point(|&level| level < value) as f64 / levels.len().max(1) as f64;
        figure.add_shape(
            self.build_heat_map(|value| palette.get_sequential_color(HEAT_MAP_OPACITY * compute_quantile(value))),
        );
        let stroke = Stroke::new(1.0, palette.muted_foreground.multiply_alpha(0.6));
        for &level in &levels {
            figure.add_shape(Shape::Segments(self.compute_contour(level), stroke)).set_tooltip(Text::from(level));
        }
    }

    /// Returns up to `level_count` distinct levels with equal areas between them, for any distribution of values.
    pub fn compute_quantile_levels(&self, level_count: usize) -> Vec<f64> {
        let mut sorted_values: Vec<_> = self.values.iter().copied().filter(|value| value.is_finite()).collect();
        sorted_values.sort_unstable_by(f64::total_cmp);
        // The midpoints of `level_count` equal intervals of `sorted_values`.
        let ranks = (0..level_count).map(|index| (2 * index + 1) * sorted_values.len() / (2 * level_count));
        let mut levels: Vec<_> = ranks.filter_map(|rank| sorted_values.get(rank).copied()).collect();
        levels.dedup();
        levels
    }
}

fn compute_cell_center(bounds: Bounds, size: [usize; 2], column: usize, row: usize) -> Point {
    bounds.denormalize_point([(column as f64 + 0.5) / size[0] as f64, 1.0 - (row as f64 + 0.5) / size[1] as f64])
}

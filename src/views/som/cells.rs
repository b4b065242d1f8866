//! The SOM grid as colored cells: squares, hexagons, or circles in a ring.

use std::f64::consts::TAU;
use std::sync::Arc;

use super::format_unit_name;
use crate::figure::{Bounds, Color, Figure, Image, MarkerShape, Point, Shape, Stroke};
use crate::i18n::Text;
use crate::models::som::{Grid, Som, Topology, get_unit_highlight_id};
use crate::views::ViewContext;

/// Above this count, the cells are drawn as one image.
const MAX_CELL_SHAPE_COUNT: usize = 1024;
/// In pixels.
const MAX_CELL_SPACING: f64 = 280.0;
/// The space reserved for the outline of the best-matching unit (BMU), in pixels.
const MARGIN: f64 = 4.0;
/// In pixels.
const MAX_IMAGE_SIZE: usize = 2048;

/// Returns an empty diagram in pixel coordinates, and its bounds inside the margin.
pub fn build_empty_figure(context: &ViewContext) -> (Figure, Bounds) {
    let frame = Bounds::from_size(context.frame_size);
    let available_size = context.frame_size.map(|length| (length - 2.0 * MARGIN).max(1.0));
    (Figure::new_diagram(frame), Bounds::from_center_size(frame.get_center(), available_size))
}

/// The pixel layout of the grid's cells within a figure from [`build_empty_figure`].
#[derive(Clone, Copy)]
pub struct CellLayout {
    grid: Grid,
    /// The distance between the centers of adjacent cells, in pixels.
    pub cell_spacing: f64,
    pub bounds: Bounds,
}

impl CellLayout {
    /// Scales `grid` to fit `available_bounds` and centers it.
    pub fn new(grid: Grid, available_bounds: Bounds) -> Self {
        let extent = Self::compute_grid_extent(grid);
        let [width, height] = available_bounds.get_size();
        let cell_spacing = (width / extent[0]).min(height / extent[1]).clamp(1e-3, MAX_CELL_SPACING);
        // The minimum of 8 pixels keeps a long one-dimensional grid visible.
        let size = extent.map(|length| (length * cell_spacing).max(8.0));
        Self { grid, cell_spacing, bounds: Bounds::from_center_size(available_bounds.get_center(), size) }
    }

    /// Returns the width and the height of `grid` as multiples of the cell spacing.
    fn compute_grid_extent(grid: Grid) -> [f64; 2] {
        let column_count = grid.column_count as f64;
        let row_count = grid.row_count as f64;
        match grid.topology {
            _ if Self::has_circular_layout(grid) => [column_count / TAU * 2.0 + 1.2; 2],
            Topology::Hexagonal => {
                [column_count + 0.5, grid.compute_vertical_distance_squared(row_count - 1.0).sqrt() + 2.0 / 3f64.sqrt()]
            }
            _ => [column_count, row_count],
        }
    }

    fn has_circular_layout(grid: Grid) -> bool {
        grid.topology == Topology::Ring && (6..=MAX_CELL_SHAPE_COUNT).contains(&grid.count_units())
    }

    pub fn compute_cell_center(&self, unit: usize) -> Point {
        let grid = self.grid;
        let [center_x, center_y] = self.bounds.get_center();
        if Self::has_circular_layout(grid) {
            let (sin, cos) = (TAU * unit as f64 / grid.column_count as f64).sin_cos();
            let radius = self.cell_spacing * grid.column_count as f64 / TAU;
            return [center_x + radius * sin, center_y + radius * cos];
        }
        let [row, column] = grid.get_row_and_column(unit);
        let x_offset =
            column as f64 + 0.5 + grid.get_row_shift(row) as f64 / 2.0 - Self::compute_grid_extent(grid)[0] / 2.0;
        let y_offset =
            (row as f64 - (grid.row_count - 1) as f64 / 2.0) * grid.compute_vertical_distance_squared(1.0).sqrt();
        [center_x + self.cell_spacing * x_offset, center_y - self.cell_spacing * y_offset]
    }

    /// Builds the cell of `unit`, with its size multiplied by `scale`.
    fn build_cell_shape(&self, unit: usize, scale: f64, fill: Color, outline: Stroke) -> Shape {
        let position = self.compute_cell_center(unit);
        let width = scale * self.cell_spacing;
        let compute_hexagon_vertex = |index: u32| {
            let (sin, cos) = (TAU * f64::from(index) / 6.0).sin_cos();
            [position[0] + sin * width / 3f64.sqrt(), position[1] + cos * width / 3f64.sqrt()]
        };
        match self.grid.topology {
            _ if Self::has_circular_layout(self.grid) => {
                Shape::Marker { position, marker_shape: MarkerShape::Circle, radius: width / 2.0, fill, outline }
            }
            Topology::Hexagonal => {
                Shape::Polygon { vertices: (0..6).map(compute_hexagon_vertex).collect(), fill, outline }
            }
            _ => Shape::new_rectangle(Bounds::from_center_size(position, [width; 2]), fill, outline),
        }
    }

    /// Returns the endpoints of the edge between the cells of the adjacent units `unit_a` and `unit_b`.
    pub fn compute_shared_edge(&self, unit_a: usize, unit_b: usize) -> [Point; 2] {
        let [ax, ay] = self.compute_cell_center(unit_a);
        let [bx, by] = self.compute_cell_center(unit_b);
        let half_length = if self.grid.topology == Topology::Hexagonal { 0.5 / 3f64.sqrt() } else { 0.5 };
        [half_length, -half_length]
            .map(|offset| [ax.midpoint(bx) + offset * (ay - by), ay.midpoint(by) + offset * (bx - ax)])
    }

    /// Returns the index of the unit at `position`. Valid only if the cells are drawn as an image.
    fn find_unit_at(&self, position: Point) -> Option<usize> {
        let grid = self.grid;
        let [x, y] = self.bounds.normalize_point(position);
        let row = (((1.0 - y) * grid.row_count as f64) as usize).min(grid.row_count - 1);
        let column = x * Self::compute_grid_extent(grid)[0] - grid.get_row_shift(row) as f64 / 2.0;
        let is_inside = self.bounds.contains_point(position) && (0.0..grid.column_count as f64).contains(&column);
        is_inside.then_some(row * grid.column_count + column as usize)
    }

    /// Adds every cell, filled with `get_color(unit)` composited over the panel background.
    /// The tooltip of a cell is the unit's name followed by `format_value(unit)`.
    pub fn add_cells(
        &self,
        figure: &mut Figure,
        context: &ViewContext,
        get_color: impl Fn(usize) -> Color,
        format_value: impl Fn(usize) -> Text + Send + Sync + 'static,
    ) {
        let model = context.get_instance::<Som>().model.clone();
        let palette = context.palette;
        let format_tooltip =
            move |unit: usize| Text::join_parts([format_unit_name(&model, unit), format_value(unit)], "\n");
        let compute_fill = |unit: usize| {
            let Color([r, g, b, alpha]) = get_color(unit);
            palette.panel_background.lerp_color(Color([r, g, b, 255]), f64::from(alpha) / 255.0)
        };
        let unit_count = self.grid.count_units();
        if Self::has_circular_layout(self.grid) || (unit_count <= MAX_CELL_SHAPE_COUNT && self.cell_spacing >= 5.0) {
            for unit in 0..unit_count {
                let fill = compute_fill(unit);
                let outline = Stroke::new(1.0, if self.cell_spacing >= 12.0 { palette.background } else { fill });
                figure
                    .add_shape(self.build_cell_shape(unit, 1.0, fill, outline))
                    .set_highlight_id(get_unit_highlight_id(unit))
                    .set_tooltip(format_tooltip(unit));
            }
            return;
        }
        // Each cell is two pixels wide, to represent the half-cell row shift of a hexagonal grid.
        let width = ((2.0 * Self::compute_grid_extent(self.grid)[0]) as usize).min(MAX_IMAGE_SIZE);
        let height = self.grid.row_count.min(MAX_IMAGE_SIZE);
        let compute_pixel_color = |index: usize| {
            let x = (index % width) as f64 + 0.5;
            let y = (height - index / width) as f64 - 0.5;
            let position = self.bounds.denormalize_point([x / width as f64, y / height as f64]);
            self.find_unit_at(position).map_or(Color::TRANSPARENT, compute_fill)
        };
        figure.add_shape(Shape::new_image(self.bounds, Image::from_fn([width, height], compute_pixel_color)));
        let layout = *self;
        let previous_provider = figure.tooltip_provider.take();
        figure.tooltip_provider = Some(Arc::new(move |position| match layout.find_unit_at(position) {
            Some(unit) => Some((format_tooltip(unit), Some(get_unit_highlight_id(unit)))),
            None => previous_provider.as_ref()?(position),
        }));
    }

    /// Outlines the BMU of the last step, at least 6 pixels wide.
    pub fn add_bmu_outline(&self, figure: &mut Figure, context: &ViewContext) {
        let Some([_, after]) = context.get_instances_before_and_after_step::<Som>() else { return };
        let scale = (6.0 / self.cell_spacing).max(1.0);
        for stroke in [Stroke::new(4.5, context.palette.background), Stroke::new(2.2, context.palette.foreground)] {
            figure.add_shape(self.build_cell_shape(after.scratch.bmu_index, scale, Color::TRANSPARENT, stroke));
        }
    }
}

/// Returns the minimum and the maximum of `values`, or `[∞, −∞]` if it is empty.
pub fn compute_min_max(values: &[f64]) -> [f64; 2] {
    values.iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[min, max], &value| [min.min(value), max.max(value)])
}

/// Maps `value` linearly from `[min, max]` to [0, 1]. Returns 0 unless `max` > `min`.
pub fn normalize_value(value: f64, [min, max]: [f64; 2]) -> f64 {
    if max > min { (value - min) / (max - min) } else { 0.0 }
}

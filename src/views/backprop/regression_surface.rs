//! Regression on two inputs as a rotatable 3D surface.

use super::regression_heat_maps::{self, DivergingColorScale, PREDICTION_GRID_INDEX, RESIDUAL_GRID_INDEX, TITLE_KEYS};
use super::{get_backprop_model, has_formula, output_grid};
use crate::explain::HighlightId;
use crate::figure::contour::ScalarGrid;
use crate::figure::{Bounds, Figure, Mark, MarkerShape, Palette, Point, Shape, Stroke, TextAnchor};
use crate::i18n::Text;
use crate::t;
use crate::views::points::InputPlane;
use crate::views::{Action, Control, Gesture, PointerEvent, View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View {
    is_available: regression_heat_maps::is_available,
    build_toolbar,
    handle_pointer,
    ..View::new("fit-surface", ViewLocation::Canvas, build_surface_plot)
};

const SELECTED_SURFACE_OPTION: &str = "backprop.surface.shown";
const AZIMUTH_OPTION: &str = "backprop.surface.turn";
const ELEVATION_OPTION: &str = "backprop.surface.tilt";
const RADIANS_PER_DRAG_PIXEL: f64 = 0.01;
/// A training set with more samples than this is subsampled.
const MAX_SAMPLE_MARKERS: usize = 400;
/// Half the height of the plot's bounding box, whose base is the square [−1, 1]².
const BOX_HALF_HEIGHT: f64 = 0.55;
/// Subtracted from a sample marker's depth, so that it is drawn over the adjacent faces.
const MARKER_DEPTH_BIAS: f64 = 0.08;

/// An index into [`TITLE_KEYS`]. Without a formula, only the prediction surface exists.
fn get_selected_surface_index(context: &ViewContext) -> usize {
    context
        .get_view_option(SELECTED_SURFACE_OPTION)
        .filter(|&index| index < TITLE_KEYS.len() && has_formula(context))
        .unwrap_or(PREDICTION_GRID_INDEX)
}

/// The camera's azimuth and elevation, in radians.
fn get_camera_angles(context: &ViewContext) -> [f64; 2] {
    [context.get_view_option(AZIMUTH_OPTION).unwrap_or(-0.6), context.get_view_option(ELEVATION_OPTION).unwrap_or(0.45)]
}

fn build_toolbar<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let mut controls = Vec::new();
    if has_formula(context) {
        let titles = TITLE_KEYS.map(|key| t!(key)).to_vec();
        let on_select = |index| vec![Action::set_view_option(SELECTED_SURFACE_OPTION, index)];
        controls.push(Control::new_dropdown(
            SELECTED_SURFACE_OPTION,
            titles,
            Some(get_selected_surface_index(context)),
            on_select,
        ));
    }
    controls.extend(output_grid::build_output_selector(context));
    controls.push(Control::new_label(t!("backprop.surface.hint")));
    controls
}

/// A horizontal drag changes the azimuth, and a vertical drag the elevation.
fn handle_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    if event.gesture != Gesture::Drag {
        return Vec::new();
    }
    let [azimuth, elevation] = get_camera_angles(context);
    let [dx, dy] = [0, 1].map(|axis| (event.position[axis] - event.previous_position[axis]) / event.pixel_size[axis]);
    vec![
        Action::set_view_option(AZIMUTH_OPTION, azimuth + RADIANS_PER_DRAG_PIXEL * dx),
        Action::set_view_option(ELEVATION_OPTION, (elevation - RADIANS_PER_DRAG_PIXEL * dy).clamp(0.0, 1.5)),
    ]
}

/// The orthographic projection of the box spanned by `input_bounds` and `value_range`.
struct Projection {
    input_bounds: Bounds,
    value_range: [f64; 2],
    azimuth_sin_cos: (f64, f64),
    elevation_sin_cos: (f64, f64),
}

#[derive(Clone, Copy)]
struct ProjectedPoint {
    /// In figure coordinates.
    position: Point,
    /// The horizontal distance from the center of the box, positive away from the camera.
    depth: f64,
}

impl Projection {
    /// Projects the point at height `value` above `input`.
    fn project_point(&self, input: Point, value: f64) -> ProjectedPoint {
        let (sin_azimuth, cos_azimuth) = self.azimuth_sin_cos;
        let (sin_elevation, cos_elevation) = self.elevation_sin_cos;
        let [min_value, max_value] = self.value_range;
        let [x, y] = self.input_bounds.normalize_point(input).map(|fraction| 2.0 * fraction - 1.0);
        let z = BOX_HALF_HEIGHT * (2.0 * (value - min_value) / (max_value - min_value) - 1.0).clamp(-3.0, 3.0);
        let depth = x * sin_azimuth + y * cos_azimuth;
        ProjectedPoint {
            position: [x * cos_azimuth - y * sin_azimuth, depth * sin_elevation + z * cos_elevation],
            depth,
        }
    }

    /// Figure bounds that contain the box at any azimuth.
    fn compute_figure_bounds(&self) -> Bounds {
        let (sin_elevation, cos_elevation) = self.elevation_sin_cos;
        let height = 2.0 * (1.5 * sin_elevation + BOX_HALF_HEIGHT * cos_elevation) + 0.1;
        Bounds::from_center_size([0.0; 2], [3.4, height])
    }
}

fn build_surface_plot(context: &ViewContext) -> ViewContent {
    const MAX_SURFACE_RESOLUTION: f64 = 33.0;
    let plane = InputPlane::from_context(context);
    let output_index = output_grid::get_selected_output_index(context);
    let surface_index = get_selected_surface_index(context);
    let input_bounds = output_grid::compute_input_bounds(context, &plane);
    let grid_size = output_grid::clamp_grid_resolution(get_backprop_model(context), [MAX_SURFACE_RESOLUTION; 2]);
    // Pad by half a cell, so that the centers of the outer cells lie on the edges of `input_bounds`.
    let grid_bounds = input_bounds.with_padding(0.5 / (grid_size[0] - 1) as f64);
    let grid = match output_grid::find_target_formula(context, output_index) {
        Some(formula) => regression_heat_maps::compute_comparison_grids(context, &formula, grid_bounds, grid_size)
            .into_iter()
            .nth(surface_index)
            .expect("surface_index must be less than the comparison grid count"),
        None => output_grid::compute_prediction_grid(context, &plane, grid_bounds, grid_size),
    };
    let is_residual = surface_index == RESIDUAL_GRID_INDEX;
    let value_range = if is_residual {
        regression_heat_maps::compute_symmetric_range(&grid)
    } else {
        output_grid::compute_target_range(context, output_index)
    };
    let [azimuth_sin_cos, elevation_sin_cos] = get_camera_angles(context).map(f64::sin_cos);
    let projection = Projection { input_bounds, value_range, azimuth_sin_cos, elevation_sin_cos };

    let mut figure = Figure::new_diagram(projection.compute_figure_bounds());
    figure.caption = plane.build_empty_figure(context).caption;
    add_axes(&mut figure, context, &plane, &projection);
    let mut marks = build_faces(&grid, &projection, context.palette);
    if !is_residual {
        marks.extend(build_sample_markers(context, &plane, &projection, output_index));
    }
    // Painter's algorithm: draw in order of decreasing depth.
    marks.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    figure.marks.extend(marks.into_iter().map(|(_, mark)| mark));
    figure.into()
}

/// Builds `(depth, quadrilateral)` for each 2 × 2 group of adjacent grid cells whose mean value is finite.
fn build_faces(grid: &ScalarGrid, projection: &Projection, palette: &Palette) -> Vec<(f64, Mark)> {
    let color_scale = DivergingColorScale::from_range(projection.value_range);
    let outline = Stroke::new(0.6, palette.foreground.multiply_alpha(0.3));
    let projected_points: Vec<_> = ScalarGrid::iter_cell_centers(grid.bounds, grid.size)
        .zip(&grid.values)
        .map(|(input, &value)| projection.project_point(input, value))
        .collect();
    let column_count = grid.size[0];
    let mut faces = Vec::new();
    for top_left in (0..projected_points.len() - column_count).filter(|index| (index + 1) % column_count != 0) {
        let corner_indices = [top_left, top_left + 1, top_left + 1 + column_count, top_left + column_count];
        let mean_value = corner_indices.iter().map(|&index| grid.values[index]).sum::<f64>() / 4.0;
        if !mean_value.is_finite() {
            continue;
        }
        let corners = corner_indices.map(|index| projected_points[index]);
        let fill = regression_heat_maps::blend_over_background(palette, color_scale.get_color(palette, mean_value));
        let shape = Shape::Polygon { vertices: corners.map(|corner| corner.position).to_vec(), fill, outline };
        let depth = corners[0].depth.midpoint(corners[2].depth);
        faces.push((depth, Mark { shape, highlight_id: None, tooltip: mean_value.into() }));
    }
    faces
}

/// Builds `(depth, marker)` for the targets of a subsample of the training set.
fn build_sample_markers(
    context: &ViewContext,
    plane: &InputPlane,
    projection: &Projection,
    output_index: usize,
) -> Vec<(f64, Mark)> {
    let rows = &context.get_dataset().train;
    let radius = if rows.count_rows() > 30 { 1.8 } else { 4.0 };
    let build_marker = |row: usize| {
        let target = rows.get_row_targets(row)[output_index];
        let point = projection.project_point(plane.project_inputs(rows.get_row_inputs(row)), target);
        let shape = Shape::new_marker(point.position, MarkerShape::Circle, radius, context.palette.foreground);
        (
            point.depth - MARKER_DEPTH_BIAS,
            Mark { shape, highlight_id: Some(HighlightId::Sample(row)), tooltip: target.into() },
        )
    };
    get_backprop_model(context).train_samples.subsample_indices(MAX_SAMPLE_MARKERS).map(build_marker).collect()
}

/// Adds the base of the box, the labels of the input axes along its nearer edges,
/// and the value axis at its leftmost corner.
fn add_axes(figure: &mut Figure, context: &ViewContext, plane: &InputPlane, projection: &Projection) {
    const BASE_OUTLINE: [Point; 5] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]];
    let color = context.palette.muted_foreground;
    let stroke = Stroke::new(1.0, color.multiply_alpha(0.6));
    let build_label = |position: Point, text: Text| Shape::new_label(position, text, color).with_font_size(11.0);
    let project_normalized = |normalized_input: Point, value: f64| {
        projection.project_point(projection.input_bounds.denormalize_point(normalized_input), value)
    };
    let project_on_base = |normalized_input: Point| project_normalized(normalized_input, projection.value_range[0]);
    figure.add_shape(Shape::Polyline(BASE_OUTLINE.map(|corner| project_on_base(corner).position).to_vec(), stroke));

    for (axis, column) in plane.axis_columns.into_iter().enumerate() {
        // `u` is the normalized coordinate on `axis`, and `v` that on the other input axis.
        let project_uv = |u: f64, v: f64| project_on_base(if axis == 0 { [u, v] } else { [v, u] });
        let label_v = if project_uv(0.5, 0.0).depth < project_uv(0.5, 1.0).depth { -0.08 } else { 1.08 };
        let axis_name = column.map(|column| context.get_dataset().get_input_name(column)).unwrap_or_default();
        figure.add_shape(build_label(project_uv(0.5, label_v).position, axis_name));
        for u in [0.0, 1.0] {
            let tick_value = projection.input_bounds.denormalize_point([u; 2])[axis];
            figure.add_shape(build_label(project_uv(u, label_v).position, tick_value.into()));
        }
    }

    let get_projected_x = |corner: &Point| project_on_base(*corner).position[0];
    let leftmost_corner =
        BASE_OUTLINE.into_iter().min_by(|a, b| get_projected_x(a).total_cmp(&get_projected_x(b))).unwrap_or_default();
    let endpoints = projection.value_range.map(|value| project_normalized(leftmost_corner, value).position);
    figure.add_shape(Shape::Polyline(endpoints.to_vec(), stroke));
    for (position, value) in endpoints.into_iter().zip(projection.value_range) {
        figure.add_shape(build_label(position, value.into()).with_anchor(TextAnchor::Right, [-6.0, 7.0]));
    }
}

//! The weight vectors and their grid edges in input space, drawn over the samples.

use super::{build_weight_edit, format_unit_name, unscale_unit_weights};
use crate::explain::{HighlightId, PhaseKind};
use crate::figure::{Bounds, Color, Figure, MarkerShape, Point, Shape, Stroke, Swatch, TextAnchor};
use crate::i18n::Text;
use crate::models::som::{COMPETITION_PHASE, Som, Topology, Weights, get_unit_highlight_id};
use crate::t;
use crate::views::perceptron::geometry::ImplicitLine;
use crate::views::points::{self, InputPlane, Predictions};
use crate::views::{
    Action, Control, Gesture, PointerEvent, RedrawPolicy, View, ViewContent, ViewContext, ViewLocation,
};

pub const MAP_VIEW: View = View {
    redraw_policy: RedrawPolicy::Animated,
    is_available: |context| context.get_dataset().count_features() <= 2,
    build_toolbar,
    handle_pointer,
    ..View::new("map", ViewLocation::Canvas, build_input_space_plot)
};
pub const PROJECTION_VIEW: View =
    View { name: "projection", is_available: |context| context.get_dataset().count_features() > 2, ..MAP_VIEW };

const SHOW_K_MEANS_OPTION: &str = "som.k_means";
const MAX_UNIT_MARKERS: usize = 1024;
const MAX_VORONOI_CELLS: usize = 200;
/// The maximum number of grid lines in each direction. A larger grid is drawn with every nth row and column.
const MAX_GRID_LINES: usize = 64;
/// Up to this count, units have number labels and a line to the current sample.
const MAX_LABELED_UNITS: usize = 12;
/// Above this count, samples are translucent.
const MAX_OPAQUE_SAMPLES: usize = 60;

fn is_k_means_visible(context: &ViewContext) -> bool {
    context.get_view_option(SHOW_K_MEANS_OPTION).unwrap_or(true)
}

fn build_toolbar<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let mut controls = points::build_toolbar(context);
    if context.get_instance::<Som>().model.is_winner_take_all() {
        controls.push(Control::new_option_toggle(SHOW_K_MEANS_OPTION, is_k_means_visible(context)));
    }
    controls
}

/// Dragging a unit sets its weights; all other events go to the sample editor.
fn handle_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    let model = &context.get_instance::<Som>().model;
    match event.highlight_id {
        Some(HighlightId::Unit { unit, .. })
            if event.gesture == Gesture::Drag
                && unit < model.grid.count_units()
                && !points::is_brush_tool_active(context) =>
        {
            let scale_coordinate =
                |(input, value): (Option<usize>, f64)| Some((input?, model.scaler.inputs.scale_value(input?, value)));
            let axis_columns = InputPlane::from_context(context).axis_columns;
            let weights = axis_columns.into_iter().zip(event.compute_rounded_position()).filter_map(scale_coordinate);
            build_weight_edit(model, unit, weights)
        }
        _ => points::handle_pointer(context, event),
    }
}

/// Returns the unscaled weight vector of each unit, projected onto `plane`.
fn compute_unit_positions(model: &Som, plane: &InputPlane, weights: &Weights) -> Vec<Point> {
    let unscale_weight = |unit, input| model.scaler.inputs.unscale_value(input, weights.get_weight(unit, input));
    let compute_position =
        |unit| plane.axis_columns.map(|input| input.map_or(0.0, |input| unscale_weight(unit, input)));
    (0..weights.count_units()).map(compute_position).collect()
}

/// Returns `bounds`, extended with padding if it does not contain all finite `points`.
fn extend_bounds(bounds: Bounds, points: impl IntoIterator<Item = Point>) -> Bounds {
    let uncovered_bounds = Bounds::from_points(points)
        .filter(|point_bounds| !point_bounds.get_corners().iter().all(|&corner| bounds.contains_point(corner)));
    let corners = uncovered_bounds.iter().flat_map(Bounds::get_corners).chain(bounds.get_corners());
    let padding_fraction = if uncovered_bounds.is_some() { 0.05 } else { 0.0 };
    Bounds::from_points(corners).unwrap_or_default().with_padding(padding_fraction)
}

fn build_input_space_plot(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Som>();
    let model = &*instance.model;
    let dataset = context.get_dataset();
    let plane = InputPlane::from_context(context);
    let mut figure = plane.build_empty_figure(context);
    let previous_positions = context
        .get_instances_before_and_after_step::<Som>()
        .map(|[before, _]| compute_unit_positions(model, &plane, &before.state.weights));
    let mut positions = compute_unit_positions(model, &plane, &instance.state.weights);
    for (position, previous_position) in positions.iter_mut().zip(previous_positions.iter().flatten()) {
        *position = [0, 1].map(|axis| context.interpolate_value(previous_position[axis], position[axis]));
    }
    if model.count_inputs() > 2 && !dataset.train.is_empty() {
        figure.caption = t!("som.caption.projection", inputs = model.count_inputs());
    }
    if let Some(initial_weights) = model.settings.initial_weights.as_ref().filter(|_| context.camera.is_none()) {
        let initial_positions =
            initial_weights.iter().map(|weights| plane.project_inputs(&model.scaler.inputs.unscale_rows(weights)));
        figure.camera.bounds = extend_bounds(figure.camera.bounds, initial_positions);
    }

    if model.is_winner_take_all() && model.count_inputs() <= 2 && positions.len() <= MAX_VORONOI_CELLS {
        add_voronoi_cells(&mut figure, context, &plane, &positions);
    }
    let first_sample_mark_index = figure.marks.len();
    points::add_samples(&mut figure, context, &plane, &Predictions::default());
    if dataset.count_samples() > MAX_OPAQUE_SAMPLES {
        for mark in &mut figure.marks[first_sample_mark_index..] {
            dim_marker(&mut mark.shape);
        }
    }
    if !model.is_winner_take_all() {
        let stroke = Stroke::new(1.2, context.palette.foreground.multiply_alpha(0.75));
        figure.add_shape(Shape::Segments(build_grid_edges(model, &positions), stroke));
    } else if is_k_means_visible(context) {
        add_k_means_centroids(&mut figure, context, &plane);
    }
    if let (Some(previous_positions), Some(sample_index)) =
        (&previous_positions, context.get_highlighted_update_index())
    {
        let sample_position = plane.project_inputs(dataset.train.get_row_inputs(sample_index));
        add_distances_and_updates(&mut figure, context, sample_position, previous_positions, &positions);
    }
    add_unit_markers(&mut figure, context, &positions);
    figure.into()
}

/// Reduces the opacity and the radius of a filled marker, to emphasize the grid drawn over it.
fn dim_marker(shape: &mut Shape) {
    if let Shape::Marker { fill, radius, .. } = shape
        && !fill.is_transparent()
    {
        *fill = fill.multiply_alpha(0.45);
        *radius *= 0.85;
    }
}

/// Returns the segments between the `positions` of adjacent units, subsampled according to [`MAX_GRID_LINES`].
fn build_grid_edges(model: &Som, positions: &[Point]) -> Vec<[Point; 2]> {
    let grid = model.grid;
    let max_units_per_line = if grid.is_two_dimensional() { MAX_GRID_LINES } else { MAX_GRID_LINES * MAX_GRID_LINES };
    let stride = grid.row_count.max(grid.column_count).div_ceil(max_units_per_line);
    if stride == 1 {
        return grid.iter_edges().map(|units| units.map(|unit| positions[unit])).collect();
    }
    let subsample_indices = |count: usize| (0..count - 1).step_by(stride).chain([count - 1]).collect::<Vec<_>>();
    let rows = subsample_indices(grid.row_count);
    let columns = subsample_indices(grid.column_count);
    let get_position = |row: usize, column: usize| positions[row * grid.column_count + column];
    let row_edges = rows.iter().flat_map(|&row| {
        columns.array_windows().map(move |pair: &[_; 2]| pair.map(|column| get_position(row, column)))
    });
    let column_edges = columns
        .iter()
        .flat_map(|&column| rows.array_windows().map(move |pair: &[_; 2]| pair.map(|row| get_position(row, column))));
    let closing_edge =
        (grid.topology == Topology::Ring).then(|| [get_position(0, grid.column_count - 1), get_position(0, 0)]);
    row_edges.chain(column_edges).chain(closing_edge).collect()
}

/// Adds, for each unit, the region in which it is the best-matching unit (BMU).
fn add_voronoi_cells(figure: &mut Figure, context: &ViewContext, plane: &InputPlane, positions: &[Point]) {
    let model = &context.get_instance::<Som>().model;
    let palette = context.palette;
    let clip_bounds = figure.camera.compute_visible_bounds(context.frame_size).with_padding(0.05);
    // Distances are measured between scaled inputs, so each axis has the weight 1 / scale_factor².
    let axis_weights =
        plane.axis_columns.map(|input| input.map_or(0.0, |input| model.scaler.inputs.scale_factors[input].powi(-2)));
    let bmu_index = context.get_instances_before_and_after_step::<Som>().map(|[_, after]| after.scratch.bmu_index);
    let outline = Stroke::new(1.0, palette.muted_foreground.multiply_alpha(0.6));
    for (unit, &position) in positions.iter().enumerate() {
        let compute_bisector = |other_position: &Point| {
            let normal = [0, 1].map(|axis| axis_weights[axis] * (position[axis] - other_position[axis]));
            let offset = -(0..2).map(|axis| normal[axis] * position[axis].midpoint(other_position[axis])).sum::<f64>();
            ImplicitLine { normal, offset }
        };
        let bisectors = positions.iter().map(compute_bisector);
        let vertices =
            bisectors.fold(clip_bounds.get_corners().to_vec(), |polygon, bisector| bisector.clip_polygon(&polygon));
        let fill = if bmu_index == Some(unit) { palette.accent.multiply_alpha(0.08) } else { Color::TRANSPARENT };
        figure.add_shape(Shape::Polygon { vertices, fill, outline });
    }
}

fn add_k_means_centroids(figure: &mut Figure, context: &ViewContext, plane: &InputPlane) {
    let model = &context.get_instance::<Som>().model;
    let color = context.palette.error;
    let Some(centroids) = model.get_k_means_centroids() else {
        if figure.caption.is_empty() {
            figure.caption = t!("som.caption.no_k_means");
        }
        return;
    };
    for (index, position) in compute_unit_positions(model, plane, centroids).into_iter().enumerate() {
        let tooltip =
            t!("som.tip.k_means", position = Text::format_tuple(&unscale_unit_weights(model, centroids, index)));
        figure.add_shape(Shape::new_marker(position, MarkerShape::Cross, 9.0, color)).set_tooltip(tooltip);
    }
    figure.legend.push((Swatch::Marker(MarkerShape::Cross, color), t!("som.legend.k_means")));
}

/// Adds lines from the sample to the units' previous positions, and an arrow for each visible weight update.
fn add_distances_and_updates(
    figure: &mut Figure,
    context: &ViewContext,
    sample_position: Point,
    previous_positions: &[Point],
    positions: &[Point],
) {
    const MIN_ARROW_LENGTH_PIXELS: f64 = 7.0;
    let Some([_, after]) =
        context.get_instances_before_and_after_step::<Som>().filter(|_| context.phase != Some(PhaseKind::Input))
    else {
        return;
    };
    let palette = context.palette;
    let has_unit_markers = positions.len() <= MAX_UNIT_MARKERS;
    if (context.phase == Some(COMPETITION_PHASE) && has_unit_markers) || positions.len() <= MAX_LABELED_UNITS {
        let segments = previous_positions.iter().map(|&position| [sample_position, position]).collect();
        figure.add_shape(Shape::Segments(segments, Stroke::new(1.0, palette.muted_foreground.multiply_alpha(0.35))));
    }
    let bmu_position = previous_positions[after.scratch.bmu_index];
    figure.add_shape(Shape::Polyline(
        vec![sample_position, bmu_position],
        Stroke::new(1.6, palette.accent).with_dashes(),
    ));
    if !has_unit_markers {
        return;
    }
    let visible_size = figure.camera.compute_visible_bounds(context.frame_size).get_size();
    let pixel_size = [0, 1].map(|axis| visible_size[axis] / context.frame_size[axis]);
    for (&start, &end) in previous_positions.iter().zip(positions) {
        let [dx, dy] = [0, 1].map(|axis| (end[axis] - start[axis]) / pixel_size[axis]);
        if dx.hypot(dy) > MIN_ARROW_LENGTH_PIXELS {
            figure.add_shape(Shape::Arrow([start, end], Stroke::new(1.0, palette.accent.multiply_alpha(0.55))));
        }
    }
}

/// Adds a marker for each unit, whose color and size show its neighborhood weight in the last step.
fn add_unit_markers(figure: &mut Figure, context: &ViewContext, positions: &[Point]) {
    let instance = context.get_instance::<Som>();
    let palette = context.palette;
    let scratch = context
        .get_instances_before_and_after_step::<Som>()
        .map(|[_, after]| &after.scratch)
        .filter(|_| context.phase != Some(PhaseKind::Input));
    let base_radius = (8.0 - 2.2 * (positions.len() as f64).log10()).clamp(1.8, 6.0);
    let outline = Stroke::new(1.0, palette.background);
    for (unit, &position) in positions.iter().enumerate().filter(|_| positions.len() <= MAX_UNIT_MARKERS) {
        let neighborhood_weight = scratch
            .filter(|_| context.phase != Some(COMPETITION_PHASE))
            .map_or(0.0, |scratch| scratch.get_neighborhood_weight(unit));
        let fill = palette.foreground.lerp_color(palette.get_positive_color(), 2.0 * neighborhood_weight);
        let radius = base_radius * (1.0 + 0.4 * neighborhood_weight);
        let weights_text = Text::format_tuple(&unscale_unit_weights(&instance.model, &instance.state.weights, unit));
        figure
            .add_shape(Shape::Marker { position, marker_shape: MarkerShape::Diamond, radius, fill, outline })
            .set_highlight_id(get_unit_highlight_id(unit))
            .set_tooltip(Text::join_parts([format_unit_name(&instance.model, unit), weights_text], "\n"));
        if positions.len() <= MAX_LABELED_UNITS {
            let label = Shape::new_label(position, unit + 1, palette.foreground);
            figure.add_shape(label.with_anchor(TextAnchor::Left, [radius + 5.0, radius + 4.0]));
        }
    }
    figure.legend.push((Swatch::Marker(MarkerShape::Diamond, palette.foreground), t!("som.legend.unit")));
    if let Some(scratch) = scratch {
        let bmu_stroke = Stroke::new(2.0, palette.get_positive_color());
        figure.add_shape(Shape::new_ring(positions[scratch.bmu_index], 1.8 * base_radius + 3.0, bmu_stroke));
        let legend_key = if instance.model.is_winner_take_all() { "som.legend.winner" } else { "som.legend.pulled" };
        figure.legend.push((Swatch::Marker(MarkerShape::Diamond, palette.get_positive_color()), t!(legend_key)));
    }
}

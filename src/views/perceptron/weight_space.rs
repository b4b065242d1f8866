//! The weight space view: the trajectory of two weights over the solution region or the error contours.

use super::geometry::ImplicitLine;
use super::{build_weight_edit, find_weight_metric_index};
use crate::explain::HighlightId;
use crate::figure::contour::ScalarGrid;
use crate::figure::{Axis, Bounds, Camera, Figure, MarkerShape, Point, Shape, Stroke, Swatch, ticks};
use crate::i18n::Text;
use crate::math::dot;
use crate::models::perceptron::Perceptron;
use crate::t;
use crate::views::{
    Action, Control, Gesture, PointerEvent, RedrawPolicy, View, ViewContent, ViewContext, ViewLocation,
};

pub const VIEW: View = View {
    redraw_policy: RedrawPolicy::Background,
    is_available: |context| context.get_instance::<Perceptron>().model.count_trainable_parameters() > 1,
    build_toolbar,
    handle_pointer,
    ..View::new("weight-space", ViewLocation::Canvas, build_weight_space_plot)
};

/// The view options that select the weights of the x-axis and the y-axis.
const AXIS_OPTIONS: [&str; 2] = ["weight_space.across", "weight_space.up"];
/// A trajectory with more points is drawn without arrowheads.
const MAX_ARROW_POINTS: usize = 60;
/// Above this training sample count, the constraint lines are omitted.
const MAX_CONSTRAINT_LINES: usize = 60;
/// The approximate number of multiplications allowed for the error grid.
const GRID_COST_BUDGET: f64 = 3e7;

/// A weight that the run's history records.
#[derive(Clone, Copy)]
struct TrackedWeight {
    weight_index: usize,
    metric_index: usize,
}

fn list_tracked_weights(context: &ViewContext) -> Vec<TrackedWeight> {
    let find_tracked_weight = |weight_index: usize| {
        let metric_index = find_weight_metric_index(context, weight_index)?;
        Some(TrackedWeight { weight_index, metric_index })
    };
    let weight_count = context.get_instance::<Perceptron>().model.count_trainable_parameters();
    (0..weight_count).filter_map(find_tracked_weight).collect()
}

/// The indices into [`list_tracked_weights`] for the x-axis and the y-axis. They are always distinct.
fn get_axis_indices(context: &ViewContext) -> [usize; 2] {
    let tracked_count = list_tracked_weights(context).len();
    let [x_option, y_option] =
        AXIS_OPTIONS.map(|key| context.get_view_option::<usize>(key).filter(|&index| index < tracked_count));
    let x_index = x_option.unwrap_or(0);
    let y_index = y_option.filter(|&index| index != x_index).unwrap_or(usize::from(x_index == 0));
    [x_index, y_index]
}

fn get_axis_weights(context: &ViewContext) -> [TrackedWeight; 2] {
    let tracked_weights = list_tracked_weights(context);
    get_axis_indices(context).map(|index| tracked_weights[index])
}

fn build_toolbar<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let model = &context.get_instance::<Perceptron>().model;
    let symbols: Vec<_> = list_tracked_weights(context)
        .iter()
        .map(|weight| Text::from_math(model.format_weight_symbol(weight.weight_index)))
        .collect();
    let build_selector = |(key, selected_index)| {
        let on_select = move |index| vec![Action::set_view_option(key, index)];
        Control::new_dropdown(key, symbols.clone(), Some(selected_index), on_select)
    };
    AXIS_OPTIONS.into_iter().zip(get_axis_indices(context)).map(build_selector).collect()
}

/// A click sets the two weights to its coordinates.
fn handle_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    if event.gesture != Gesture::Click {
        return Vec::new();
    }
    let weight_indices = get_axis_weights(context).map(|weight| weight.weight_index);
    build_weight_edit(weight_indices.into_iter().zip(event.compute_rounded_position()))
}

fn build_weight_space_plot(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Perceptron>();
    let model = &instance.model;
    let history = context.run.get_history();
    let axis_weights = get_axis_weights(context);
    let weight_indices = axis_weights.map(|weight| weight.weight_index);
    let current_position = weight_indices.map(|index| instance.state.weights[index]);
    let mut trajectory: Vec<Point> = (0..history.get_steps().len())
        .map(|row| axis_weights.map(|weight| history.get_row(row)[weight.metric_index]))
        .collect();
    // The camera is fitted to the whole history, so that it does not move when seeking.
    let camera = fit_camera(&trajectory, current_position);
    trajectory.truncate(history.count_rows_through_step(instance.step_counter.step_count));
    trajectory.push(current_position);
    trajectory.dedup();

    let axes = weight_indices.map(|index| Axis::new_linear(Text::from_math(model.format_weight_symbol(index))));
    let mut figure = Figure { axes: Some(axes), camera, ..Figure::default() };
    let visible_bounds = camera.compute_visible_bounds(context.frame_size);
    let background_caption = if model.settings.learning_rule.has_threshold_activation() {
        add_solution_region(&mut figure, context, weight_indices, visible_bounds)
    } else {
        add_error_contours(&mut figure, context, weight_indices, visible_bounds)
    };
    let fixed_weight_count = model.count_trainable_parameters() - 2;
    let slice_caption = (fixed_weight_count > 0).then(|| t!("weight_space.slice", others = fixed_weight_count));
    figure.caption = Text::join_parts([background_caption].into_iter().chain(slice_caption), " ");

    let color = context.palette.foreground;
    figure
        .add_shape(Shape::new_ring(trajectory[0], 4.0, Stroke::new(1.5, color)))
        .set_tooltip(t!("weight_space.start"));
    let stroke = Stroke::new(1.3, color);
    if trajectory.len() <= MAX_ARROW_POINTS {
        for &endpoints in trajectory.array_windows() {
            figure.add_shape(Shape::Arrow(endpoints, stroke));
        }
    } else {
        figure.add_shape(Shape::Polyline(trajectory, stroke));
    }
    figure
        .add_shape(Shape::new_marker(current_position, MarkerShape::Circle, 5.0, color))
        .set_tooltip(Text::format_tuple(&current_position));
    figure.into()
}

/// Fits a square around `trajectory`, `current_position` and the origin. Its side length and center are quantized,
/// so that the camera rarely moves during training.
fn fit_camera(trajectory: &[Point], current_position: Point) -> Camera {
    let bounds =
        Bounds::from_points(trajectory.iter().copied().chain([current_position, [0.0; 2]])).unwrap_or_default();
    let min_side_length = if trajectory.len() < 2 { 1.0 } else { 1e-3 };
    let side_length = ticks::round_up_to_nice_number(bounds.get_size().into_iter().fold(min_side_length, f64::max));
    let snap_interval = side_length / 4.0;
    let center = bounds.get_center().map(|coordinate| (coordinate / snap_interval).round() * snap_interval);
    Figure::new_diagram(Bounds::from_center_size(center, [1.5 * side_length; 2])).camera
}

/// Each sample constrains the weights at `weight_indices` to a half-plane.
/// Adds the constraint lines and the intersection of the half-planes, and returns the caption.
fn add_solution_region(
    figure: &mut Figure,
    context: &ViewContext,
    weight_indices: [usize; 2],
    visible_bounds: Bounds,
) -> Text {
    let instance = context.get_instance::<Perceptron>();
    let model = &instance.model;
    let palette = context.palette;
    let mut fixed_weights = instance.state.weights.clone();
    for index in weight_indices {
        fixed_weights[index] = 0.0;
    }
    let mut vertices = visible_bounds.get_corners().to_vec();
    for (sample_index, (inputs, target)) in model.iter_samples().enumerate() {
        let line =
            ImplicitLine { normal: weight_indices.map(|index| inputs[index]), offset: dot(&fixed_weights, inputs) };
        let feasible_half_plane = if target == 1.0 { line } else { line.to_negated() };
        vertices = feasible_half_plane.clip_polygon(&vertices);
        if model.data.train.count_rows() <= MAX_CONSTRAINT_LINES
            && let Some(endpoints) = line.clip_to_bounds(visible_bounds)
        {
            let width = if context.get_highlighted_update_index() == Some(sample_index) { 2.5 } else { 1.0 };
            let stroke = Stroke::new(width, palette.get_sign_color(target - 0.5).multiply_alpha(0.7));
            figure
                .add_shape(Shape::Polyline(endpoints.to_vec(), stroke))
                .set_highlight_id(HighlightId::Sample(sample_index))
                .set_tooltip(t!("weight_space.constraint", sample = sample_index + 1));
        }
    }
    let has_solutions = vertices.len() > 2;
    figure.add_shape(Shape::Polygon { vertices, fill: palette.success.multiply_alpha(0.22), outline: Stroke::NONE });
    figure.legend.push((Swatch::Patch(palette.success.multiply_alpha(0.4)), t!("legend.solutions")));
    t!(if has_solutions { "weight_space.solutions" } else { "weight_space.no_solutions" })
}

/// Adds the contours of the squared error over the weights at `weight_indices`, and returns the caption.
fn add_error_contours(
    figure: &mut Figure,
    context: &ViewContext,
    weight_indices: [usize; 2],
    visible_bounds: Bounds,
) -> Text {
    let instance = context.get_instance::<Perceptron>();
    let model = &instance.model;
    let mut weights = instance.state.weights.clone();
    let cost_per_cell = model.data.train.count_rows().max(1) * model.count_weights_with_bias();
    let resolution = (GRID_COST_BUDGET / cost_per_cell as f64).sqrt().clamp(12.0, 90.0) as usize;
    let grid = ScalarGrid::from_fn(visible_bounds, [resolution; 2], |position| {
        for (index, value) in weight_indices.into_iter().zip(position) {
            weights[index] = value;
        }
        model.compute_error_sums(&weights).squared_error
    });
    grid.add_filled_contours(figure, context.palette);
    t!("weight_space.contours")
}

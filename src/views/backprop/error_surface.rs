//! The contours of the training error over two parameters, with their trajectory.

use std::sync::atomic::Ordering::Relaxed;

use super::{build_weight_edit, get_backprop_model, get_weights};
use crate::data::Split;
use crate::figure::contour::ScalarGrid;
use crate::figure::{Axis, Bounds, Camera, Figure, MarkerShape, Point, Shape, Stroke, ticks};
use crate::i18n::Text;
use crate::models::backprop::{Backprop, ParameterIndex};
use crate::t;
use crate::views::{
    Action, Control, Gesture, PointerEvent, RedrawPolicy, View, ViewContent, ViewContext, ViewLocation,
};

pub const VIEW: View = View {
    redraw_policy: RedrawPolicy::Background,
    build_toolbar,
    handle_pointer,
    ..View::new("error-surface", ViewLocation::Canvas, build_error_surface)
};

const AXIS_LABEL_KEYS: [&str; 2] = ["weight_space.across", "weight_space.up"];
/// The view options that hold the flat parameter indices of the x-axis and the y-axis.
const AXIS_OPTIONS: [&str; 2] = ["backprop.surface.across", "backprop.surface.up"];
/// Above this parameter count, the axes are selected by number instead of from a drop-down list.
const MAX_LISTED_PARAMETERS: usize = 300;
/// The maximum number of steps at which the trajectory is sampled by replaying the run.
const MAX_TRAJECTORY_SAMPLES: u64 = 40;
/// The approximate number of multiplications allowed for the error grid.
const GRID_COST_BUDGET: f64 = 3e8;

/// The parameters of the x-axis and the y-axis.
/// The defaults are the first weight of the first layer and the first weight of the last layer.
fn get_axis_parameters(context: &ViewContext) -> [ParameterIndex; 2] {
    let layout = &get_backprop_model(context).architecture.layout;
    let [x_selection, y_selection] = AXIS_OPTIONS.map(|key| layout.unflatten_index(context.get_view_option(key)?));
    let first_weight = ParameterIndex { layer: 0, unit: 0, input: 0 };
    let x_parameter = x_selection.unwrap_or(first_weight);
    let y_defaults =
        [ParameterIndex { layer: layout.len() - 1, ..first_weight }, ParameterIndex { input: 1, ..first_weight }];
    let y_parameter = y_selection.into_iter().chain(y_defaults).find(|&index| index != x_parameter);
    [x_parameter, y_parameter.unwrap_or(first_weight)]
}

fn build_toolbar<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let model = get_backprop_model(context);
    let layout = &model.architecture.layout;
    let parameter_count = layout.count_parameters();
    let build_selector = |(axis, parameter_index): (usize, ParameterIndex)| {
        let selected_index = layout.flatten_index(parameter_index);
        let on_select = move |flat_index: usize| vec![Action::set_view_option(AXIS_OPTIONS[axis], flat_index)];
        if parameter_count > MAX_LISTED_PARAMETERS {
            // The displayed parameter number is one-based.
            let on_change = move |parameter_number: usize| on_select(parameter_number.max(1) - 1);
            return Control::new_integer_input(
                AXIS_LABEL_KEYS[axis],
                selected_index + 1,
                [1, parameter_count],
                on_change,
            );
        }
        let symbols =
            layout.iter_indices().map(|index| Text::from_math(model.format_parameter_symbol(index))).collect();
        Control::new_dropdown(AXIS_LABEL_KEYS[axis], symbols, Some(selected_index), on_select)
    };
    get_axis_parameters(context).into_iter().enumerate().map(build_selector).collect()
}

/// A click sets the two parameters to its coordinates.
fn handle_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    if event.gesture != Gesture::Click {
        return Vec::new();
    }
    let assignments = get_axis_parameters(context).into_iter().zip(event.compute_rounded_position());
    build_weight_edit(get_backprop_model(context), assignments)
}

/// Replays the run to sample `axis_parameters` at earlier steps.
/// The steps are spaced cubically, because the weights change fastest early in the run.
fn compute_weight_trajectory(context: &ViewContext, axis_parameters: [ParameterIndex; 2]) -> Vec<Point> {
    let mut run = context.run.clone();
    let current_step = context.get_instance::<Backprop>().step_counter.step_count;
    let steps = (0..MAX_TRAJECTORY_SAMPLES.min(current_step)).map(|index| {
        let fraction = index as f64 / MAX_TRAJECTORY_SAMPLES as f64;
        index.max((current_step as f64 * fraction.powi(3)) as u64)
    });
    let read_position = |step: u64| {
        run.seek_to_step(step);
        let instance = run.get_model().downcast_ref::<Backprop>()?;
        Some(axis_parameters.map(|index| instance.state.weights[index]))
    };
    steps.take_while(|_| !context.cancellation_flag.load(Relaxed)).filter_map(read_position).collect()
}

/// Returns a square camera around `trajectory`. Its size and center are quantized, so that they change rarely.
fn fit_camera(trajectory: &[Point]) -> Camera {
    let bounds = Bounds::from_points(trajectory.iter().copied()).unwrap_or_default();
    let side_length = ticks::round_up_to_nice_number(bounds.get_size().into_iter().fold(4.0, f64::max));
    let center = bounds.get_center().map(|coordinate| (4.0 * coordinate / side_length).round() * side_length / 4.0);
    Figure::new_diagram(Bounds::from_center_size(center, [1.5 * side_length; 2])).camera
}

/// Evaluates the training error over `axis_parameters` within `bounds`, with all other parameters fixed.
/// Cells evaluated after `context.cancellation_flag` is set are NaN.
fn compute_error_grid(context: &ViewContext, axis_parameters: [ParameterIndex; 2], bounds: Bounds) -> ScalarGrid {
    /// The cost estimate treats a smaller training set as having this many samples.
    const MIN_EFFECTIVE_SAMPLE_COUNT: usize = 40;
    /// The fixed cost of evaluating one sample, in multiplications.
    const OVERHEAD_PER_SAMPLE: usize = 100;
    let model = get_backprop_model(context);
    let mut weights = get_weights(context).clone();
    let cost_per_cell = model.train_samples.count_samples().max(MIN_EFFECTIVE_SAMPLE_COUNT)
        * (OVERHEAD_PER_SAMPLE + model.architecture.layout.count_parameters());
    let resolution = (GRID_COST_BUDGET / cost_per_cell as f64).sqrt().clamp(10.0, 80.0) as usize;
    ScalarGrid::from_fn(bounds, [resolution; 2], |position| {
        if context.cancellation_flag.load(Relaxed) {
            return f64::NAN;
        }
        for (index, value) in axis_parameters.into_iter().zip(position) {
            weights[index] = value;
        }
        model.settings.error_metric.compute_value(model.evaluate_split(&weights, Split::Train).error_sums)
    })
}

fn build_error_surface(context: &ViewContext) -> ViewContent {
    let model = get_backprop_model(context);
    let axis_parameters = get_axis_parameters(context);
    let current_position = axis_parameters.map(|index| get_weights(context)[index]);
    let mut trajectory = compute_weight_trajectory(context, axis_parameters);
    trajectory.push(current_position);

    let camera = fit_camera(&trajectory);
    let axes = axis_parameters.map(|index| Axis::new_linear(Text::from_math(model.format_parameter_symbol(index))));
    let caption = t!(
        "backprop.surface.caption",
        measure = model.settings.error_metric.get_symbol(),
        others = model.architecture.layout.count_parameters() - 2
    );
    let mut figure = Figure { axes: Some(axes), camera, caption, ..Figure::default() };
    let grid = compute_error_grid(context, axis_parameters, camera.compute_visible_bounds(context.frame_size));
    grid.add_filled_contours(&mut figure, context.palette);

    let color = context.palette.accent;
    figure
        .add_shape(Shape::new_ring(trajectory[0], 4.0, Stroke::new(1.5, color)))
        .set_tooltip(t!("weight_space.start"));
    figure.add_shape(Shape::Polyline(trajectory, Stroke::new(2.0, color)));
    figure
        .add_shape(Shape::new_marker(current_position, MarkerShape::Circle, 5.0, color))
        .set_tooltip(Text::format_tuple(&current_position));
    figure.into()
}

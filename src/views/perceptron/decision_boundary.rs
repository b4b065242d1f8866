//! The perceptron's decision boundary and weight vector over the samples.

use std::sync::Arc;

use super::geometry::ImplicitLine;
use super::weight_vector::{WEIGHT_VECTOR_HIGHLIGHT_ID, add_weight_vectors};
use super::{build_weight_edit, find_weight_metric_index};
use crate::explain::HighlightId;
use crate::figure::{Bounds, Color, Figure, Point, Shape, Stroke, Swatch, TooltipProvider};
use crate::i18n::{Text, number};
use crate::math::dot;
use crate::models::ModelInstance;
use crate::models::perceptron::Perceptron;
use crate::t;
use crate::views::points::{self, InputPlane, Predictions};
use crate::views::{Action, Gesture, PointerEvent, RedrawPolicy, View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View {
    redraw_policy: RedrawPolicy::Animated,
    build_toolbar: points::build_toolbar,
    handle_pointer,
    ..View::new("decision", ViewLocation::Canvas, build_decision_boundary)
};

const BOUNDARY_HIGHLIGHT_ID: HighlightId = HighlightId::Bias { layer: 0, unit: 0 };
const MAX_PREVIOUS_BOUNDARIES: usize = 3;
/// Previous boundaries are taken from at most this many recent steps.
const MAX_LOOKBACK_STEPS: u64 = 64;

/// The net input minus the threshold, as a function of the position on `plane` in the dataset's units.
pub fn compute_boundary(model: &Perceptron, plane: &InputPlane, weights: &[f64]) -> ImplicitLine {
    let compute_slope = |column: usize| weights[column] / model.scaler.inputs.scale_factors[column];
    let origin_inputs = model.scale_and_append_bias(&plane.unproject_point([0.0; 2]));
    ImplicitLine {
        normal: plane.axis_columns.map(|column| column.map_or(0.0, compute_slope)),
        offset: dot(weights, &origin_inputs) - model.get_decision_threshold(),
    }
}

fn compute_predictions(instance: &ModelInstance<Perceptron>) -> Predictions {
    let model = &instance.model;
    let weights = &instance.state.weights;
    let negative_class = model.find_negative_class_index();
    let get_class = |is_positive: bool| if is_positive { model.positive_class_index } else { negative_class };
    let mut predictions = Predictions::default();
    for (inputs, target) in model.iter_samples() {
        let net_input = model.estimate_net_input(weights, inputs);
        predictions.train_classes.push(get_class(model.predicts_positive_class(net_input)));
        predictions.is_misclassified.push(model.data.is_labeled() && model.is_misclassified(net_input, target));
    }
    predictions.test_classes = model.classify_rows(weights, &model.data.test).into_iter().map(get_class).collect();
    predictions
}

/// The colors of the negative and the positive half-plane.
pub fn get_half_plane_colors(context: &ViewContext, model: &Perceptron) -> [Color; 2] {
    let palette = context.palette;
    let palette_indices = model.data.get_palette_indices();
    let get_class_color = |class: usize| palette.get_class_color(palette_indices[class]);
    let is_one_vs_rest = model.data.header.class_names.len() > 2;
    let default_negative_color = if is_one_vs_rest { palette.muted_foreground } else { palette.get_negative_color() };
    [
        model.find_negative_class_index().map_or(default_negative_color, get_class_color),
        model.positive_class_index.map_or(palette.get_positive_color(), get_class_color),
    ]
}

/// Adds `line` and a legend entry with `label`, if the line crosses `visible_bounds`.
pub fn add_line_with_legend(
    figure: &mut Figure,
    visible_bounds: Bounds,
    line: ImplicitLine,
    stroke: Stroke,
    label: Text,
) {
    if let Some(endpoints) = line.clip_to_bounds(visible_bounds) {
        figure.add_shape(Shape::Polyline(endpoints.to_vec(), stroke));
        figure.legend.push((Swatch::Line(stroke), label));
    }
}

fn build_decision_boundary(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Perceptron>();
    let model = &instance.model;
    let palette = context.palette;
    let plane = InputPlane::from_context(context);
    let mut figure = plane.build_empty_figure(context);
    let visible_bounds = figure.camera.compute_visible_bounds(context.frame_size);
    let weights = interpolate_weights(context);
    let boundary = compute_boundary(model, &plane, &weights);

    add_half_planes(&mut figure, context, boundary, visible_bounds);
    let previous_legend_entry = add_previous_boundaries(&mut figure, context, &plane, visible_bounds);
    if let Some(&[a, b, offset]) = model.settings.true_boundary.as_deref()
        && model.data.count_features() == 2
    {
        let true_boundary = ImplicitLine { normal: [a, b], offset };
        let stroke = Stroke::new(1.5, palette.muted_foreground).with_dashes();
        add_line_with_legend(&mut figure, visible_bounds, true_boundary, stroke, t!("legend.true_boundary"));
    }
    if let Some(pocket) = &instance.state.pocket {
        let pocket_boundary = compute_boundary(model, &plane, &pocket.weights);
        let stroke = Stroke::new(2.0, palette.success).with_dashes();
        add_line_with_legend(&mut figure, visible_bounds, pocket_boundary, stroke, t!("phase.pocket"));
    }

    let persistent_entry_count = figure.legend.len();
    if let Some(endpoints) = boundary.clip_to_bounds(visible_bounds) {
        let bias_index = weights.len() - 1;
        let tooltip = t!("tip.line", weights = Text::format_tuple(&weights[..bias_index]), bias = weights[bias_index]);
        figure
            .add_shape(Shape::Polyline(endpoints.to_vec(), Stroke::new(2.2, palette.foreground)))
            .set_highlight_id(BOUNDARY_HIGHLIGHT_ID)
            .set_tooltip(tooltip);
        let previous_normal = context
            .get_instances_before_and_after_step::<Perceptron>()
            .map(|[before, _]| compute_boundary(model, &plane, &before.state.weights).normal);
        let origin = compute_midpoint(endpoints);
        add_weight_vectors(&mut figure, context, visible_bounds, origin, boundary.normal, previous_normal);
    } else if figure.caption.is_empty() {
        figure.caption =
            t!(if boundary.is_degenerate() { "perceptron.no_line" } else { "perceptron.line_out_of_view" });
    }
    // Legend entries that appear only at some steps go last, so that the other entries do not move.
    let transient_entries = figure.legend.split_off(persistent_entry_count);
    points::add_samples(&mut figure, context, &plane, &compute_predictions(instance));
    figure.legend.extend(previous_legend_entry);
    figure.legend.extend(transient_entries);
    figure.tooltip_provider = Some(build_tooltip_provider(instance.clone(), plane));
    figure.into()
}

/// The weights to display, interpolated between those before and after the last step during an animation.
fn interpolate_weights(context: &ViewContext) -> Vec<f64> {
    let Some([before, after]) = context.get_instances_before_and_after_step::<Perceptron>() else {
        return context.get_instance::<Perceptron>().state.weights.clone();
    };
    let weight_pairs = before.state.weights.iter().zip(&after.state.weights);
    weight_pairs.map(|(&before, &after)| context.interpolate_value(before, after)).collect()
}

/// Fills each side of `boundary` with its class color. A degenerate boundary predicts one class everywhere.
fn add_half_planes(figure: &mut Figure, context: &ViewContext, boundary: ImplicitLine, visible_bounds: Bounds) {
    let model = &context.get_instance::<Perceptron>().model;
    let [negative_color, positive_color] = get_half_plane_colors(context, model);
    let is_origin_positive = model.predicts_positive_class(boundary.offset + model.get_decision_threshold());
    let half_planes = [(false, boundary.to_negated(), negative_color), (true, boundary, positive_color)];
    for (is_positive, half_plane, color) in half_planes {
        if !boundary.is_degenerate() || is_positive == is_origin_positive {
            let vertices = half_plane.clip_polygon(&visible_bounds.get_corners());
            figure.add_shape(Shape::Polygon { vertices, fill: color.multiply_alpha(0.12), outline: Stroke::NONE });
        }
    }
}

/// Adds the previous boundaries, whose opacity decreases with age. Returns their legend entry if any is visible.
fn add_previous_boundaries(
    figure: &mut Figure,
    context: &ViewContext,
    plane: &InputPlane,
    visible_bounds: Bounds,
) -> Option<(Swatch, Text)> {
    let model = &context.get_instance::<Perceptron>().model;
    let segments: Vec<_> = collect_previous_weights(context)
        .iter()
        .filter_map(|weights| compute_boundary(model, plane, weights).clip_to_bounds(visible_bounds))
        .collect();
    let get_stroke = |age: usize| Stroke::new(1.2, context.palette.foreground.multiply_alpha(0.3 / (age + 1) as f64));
    for (age, endpoints) in segments.iter().enumerate() {
        figure.add_shape(Shape::Polyline(endpoints.to_vec(), get_stroke(age)));
    }
    (!segments.is_empty()).then(|| (Swatch::Line(get_stroke(0)), t!("legend.earlier")))
}

/// Collects the recent distinct weight vectors from the history, newest first, excluding the current one.
/// Empty if the run has stopped, or if the history does not record every weight.
fn collect_previous_weights(context: &ViewContext) -> Vec<Vec<f64>> {
    if context.run.get_stop_reason().is_some() {
        return Vec::new();
    }
    let metric_indices: Option<Vec<_>> = (0..=context.get_dataset().count_features())
        .map(|weight_index| find_weight_metric_index(context, weight_index))
        .collect();
    let Some(metric_indices) = metric_indices else { return Vec::new() };

    let history = context.run.get_history();
    let instance = context.get_instance::<Perceptron>();
    let current_step = instance.step_counter.step_count;
    let recent_rows = (0..history.count_rows_through_step(current_step))
        .rev()
        .take_while(|&row| history.get_steps()[row] + MAX_LOOKBACK_STEPS > current_step);
    let read_weights = |row: usize| metric_indices.iter().map(|&index| history.get_row(row)[index]).collect();
    let mut weight_vectors = vec![instance.state.weights.clone()];
    weight_vectors.extend(recent_rows.map(read_weights));
    weight_vectors.dedup();
    weight_vectors.into_iter().skip(1).take(MAX_PREVIOUS_BOUNDARIES).collect()
}

/// The tooltip shows the net input at the pointer.
fn build_tooltip_provider(instance: ModelInstance<Perceptron>, plane: InputPlane) -> TooltipProvider {
    Arc::new(move |position| {
        let inputs = instance.model.scale_and_append_bias(&plane.unproject_point(position));
        let net_input = instance.model.compute_net_input(&instance.state.weights, &inputs);
        let tooltip = t!("tip.net", position = Text::format_tuple(&position), net = number::format_fixed(net_input, 4));
        Some((tooltip, None))
    })
}

fn compute_midpoint([a, b]: [Point; 2]) -> Point {
    [a[0].midpoint(b[0]), a[1].midpoint(b[1])]
}

/// Dragging the boundary translates it. Dragging the weight vector, or a boundary without a bias, rotates it.
/// Other events add, move or erase samples.
fn handle_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    let (
        Gesture::Drag,
        Some(highlight_id @ (BOUNDARY_HIGHLIGHT_ID | WEIGHT_VECTOR_HIGHLIGHT_ID | HighlightId::Weight { .. })),
    ) = (event.gesture, event.highlight_id)
    else {
        return points::handle_pointer(context, event);
    };
    let instance = context.get_instance::<Perceptron>();
    let model = &instance.model;
    let plane = InputPlane::from_context(context);
    let mut weights = instance.state.weights.clone();
    let has_bias = model.settings.bias_input != 0.0;
    // The bias is adjusted so that the new boundary passes through this point.
    let mut pivot = event.position;
    if highlight_id != BOUNDARY_HIGHLIGHT_ID || !has_bias {
        let endpoints = compute_boundary(model, &plane, &weights).clip_to_bounds(event.visible_bounds);
        pivot = endpoints.map_or(event.press_position, compute_midpoint);
        let normal = [0, 1].map(|axis| (event.position[axis] - pivot[axis]) / event.pixel_size[axis].powi(2));
        match rotate_weights(model, &plane, weights, normal) {
            Some(rotated_weights) => weights = rotated_weights,
            // An empty edit, unlike an empty action list, prevents the drag from panning the figure.
            None => return build_weight_edit([]),
        }
    }
    if has_bias {
        let bias_index = model.data.count_features();
        weights[bias_index] -= compute_boundary(model, &plane, &weights).evaluate_at(pivot) / model.settings.bias_input;
    }
    let round_weight = |weight: f64| number::parse_number(&number::format_significant(weight)).unwrap_or(weight);
    build_weight_edit(weights.into_iter().map(round_weight).enumerate())
}

/// Rotates the weights of the axis columns of `plane`, preserving their norm, so that the boundary's normal has the
/// direction of `normal`. `None` if that direction is undefined.
fn rotate_weights(model: &Perceptron, plane: &InputPlane, mut weights: Vec<f64>, normal: [f64; 2]) -> Option<Vec<f64>> {
    let (columns, direction): (Vec<usize>, Vec<f64>) = plane
        .axis_columns
        .into_iter()
        .zip(normal)
        .filter_map(|(column, slope)| column.map(|column| (column, slope * model.scaler.inputs.scale_factors[column])))
        .unzip();
    let weight_norm = columns.iter().map(|&column| weights[column].powi(2)).sum::<f64>().sqrt();
    let scale_factor = weight_norm / dot(&direction, &direction).sqrt();
    if !scale_factor.is_finite() {
        return None;
    }
    for (column, component) in columns.into_iter().zip(direction) {
        weights[column] = component * scale_factor;
    }
    Some(weights)
}

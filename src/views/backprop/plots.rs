//! The backprop plots in the plot row: errors, accuracy, weights and residuals.

use super::{get_backprop_model, get_weights, output_grid};
use crate::data::Split;
use crate::explain::HighlightId;
use crate::figure::{Axis, Bounds, Figure, MarkerShape, Point, Shape, Stroke, Swatch, ticks};
use crate::i18n::{Text, number};
use crate::t;
use crate::views::curves::{self, Curve, YAxisKind};
use crate::views::points::InputPlane;
use crate::views::{View, ViewContent, ViewContext, ViewLocation, error_curves};

pub const ERROR_VIEW: View =
    View { build_toolbar: curves::build_log_scale_toolbar, ..curves::create_view("error", build_error_plot) };
pub const RUNNING_ERROR_VIEW: View = View {
    build_toolbar: curves::build_log_scale_toolbar,
    ..curves::create_view("running-error", build_running_error_plot)
};
pub const ACCURACY_VIEW: View = View {
    is_available: |context| context.get_dataset().is_labeled(),
    ..curves::create_view("accuracy", build_accuracy_plot)
};
pub const WEIGHTS_VIEW: View = curves::create_view("weight-curves", build_weight_plot);
pub const RESIDUALS_VIEW: View = View {
    is_available: |context| !context.get_dataset().is_labeled(),
    ..View::new("residuals", ViewLocation::PlotRow, build_residual_plot)
};

/// A split with more samples than this is subsampled.
const MAX_RESIDUALS_PER_SPLIT: usize = 400;
/// Below this width, the weight plot has no legend, which would cover the curves. The tooltip still names them.
const MIN_LEGEND_PLOT_WIDTH_PIXELS: f64 = 500.0;
const TEST_PALETTE_INDEX: usize = 2;
const RUNNING_ERROR_PALETTE_INDEX: usize = 3;

fn build_error_plot(context: &ViewContext) -> ViewContent {
    build_error_comparison(context, "test", t!("backprop.curve.test"), TEST_PALETTE_INDEX)
}

fn build_running_error_plot(context: &ViewContext) -> ViewContent {
    build_error_comparison(context, "running", t!("backprop.curve.running"), RUNNING_ERROR_PALETTE_INDEX)
}

/// Plots the training error, and a dashed curve labeled `name` of the error recorded under `metric_prefix`.
fn build_error_comparison(context: &ViewContext, metric_prefix: &str, name: Text, palette_index: usize) -> ViewContent {
    let error_metric = get_backprop_model(context).settings.error_metric;
    let read_error = error_curves::create_error_reader(error_metric, metric_prefix);
    let curve = Curve::new(name, context.palette.get_class_color(palette_index), read_error).with_dashes();
    error_curves::build_error_figure(context, error_metric, vec![curve]).into()
}

fn build_accuracy_plot(context: &ViewContext) -> ViewContent {
    let build_percent_curve = |name, color, metric_name: &'static str| {
        Curve::new(name, color, move |row| 100.0 * row.get_metric(metric_name))
    };
    let test_color = context.palette.get_class_color(TEST_PALETTE_INDEX);
    let train_curve = build_percent_curve(t!("curve.train"), context.palette.foreground, "train_accuracy");
    let test_curve = build_percent_curve(t!("backprop.curve.test"), test_color, "test_accuracy").with_dashes();
    curves::build_figure(context, "%".into(), YAxisKind::NonNegative, &[train_curve, test_curve]).into()
}

/// Plots the parameters that the history records. Biases are dashed.
fn build_weight_plot(context: &ViewContext) -> ViewContent {
    let model = get_backprop_model(context);
    let build_curve = |(palette_index, (parameter_index, metric_name))| {
        let symbol = Text::from_math(model.format_parameter_symbol(parameter_index));
        let curve = Curve::from_metric(symbol, context.palette.get_class_color(palette_index), metric_name);
        if model.architecture.layout.is_bias(parameter_index) { curve.with_dashes() } else { curve }
    };
    let weight_curves: Vec<_> = model.list_tracked_parameters().enumerate().map(build_curve).collect();
    let mut figure = curves::build_figure(context, Text::Empty, YAxisKind::Signed, &weight_curves);
    if context.frame_size[0] < MIN_LEGEND_PLOT_WIDTH_PIXELS {
        figure.legend.clear();
    }
    figure.into()
}

/// Returns the row index and `[x, residual]` for a subsample of `split`, where x is the input on the x-axis of `plane`.
/// Residuals belong to the selected output and are in the dataset's units. Non-finite ones are omitted.
fn compute_residuals(context: &ViewContext, plane: &InputPlane, split: Split) -> Vec<(usize, Point)> {
    let model = get_backprop_model(context);
    let rows = context.get_dataset().get_split(split);
    let samples = model.get_samples(split);
    let output_index = output_grid::get_selected_output_index(context);
    let inputs = samples.subsample_inputs(MAX_RESIDUALS_PER_SPLIT);
    let mut scaled_predictions = Vec::new();
    model
        .architecture
        .for_each_output(get_weights(context), &inputs, |_, outputs| scaled_predictions.push(outputs[output_index]));

    let compute_point = |(row, scaled_prediction): (usize, f64)| {
        let [x, _] = plane.project_inputs(rows.get_row_inputs(row));
        let prediction = samples.scaler.targets.unscale_value(output_index, scaled_prediction);
        let residual = rows.get_row_targets(row)[output_index] - prediction;
        residual.is_finite().then_some((row, [x, residual]))
    };
    samples.subsample_indices(MAX_RESIDUALS_PER_SPLIT).zip(scaled_predictions).filter_map(compute_point).collect()
}

/// Plots the residual d − y against the input on the canvas's x-axis.
fn build_residual_plot(context: &ViewContext) -> ViewContent {
    const RESIDUAL_SYMBOL: &str = "d − y";
    let palette = context.palette;
    let plane = InputPlane::from_context(context);
    let [train_residuals, test_residuals] =
        [Split::Train, Split::Test].map(|split| compute_residuals(context, &plane, split));

    let points = train_residuals.iter().chain(&test_residuals).map(|&(_, point)| point);
    let data_bounds = Bounds::from_points(points).unwrap_or_default();
    let max_magnitude = data_bounds.max[1].max(-data_bounds.min[1]).max(1e-12);
    let y_max = 1.1 * ticks::round_up_to_nice_number(max_magnitude);
    let padded_bounds = data_bounds.with_padding(0.04);
    let bounds = Bounds::new([padded_bounds.min[0], padded_bounds.max[0]], [-y_max, y_max]);
    let x_label = plane.axis_columns[0].map(|column| context.get_dataset().get_input_name(column)).unwrap_or_default();
    let y_axis = Axis::new_linear(Text::from_math(RESIDUAL_SYMBOL));
    let mut figure = Figure::new_plot(Axis::new_linear(x_label), y_axis, bounds);
    let zero_line = vec![[bounds.min[0], 0.0], [bounds.max[0], 0.0]];
    figure.add_shape(Shape::Polyline(zero_line, Stroke::new(1.0, palette.muted_foreground)));

    let test_color = palette.get_class_color(TEST_PALETTE_INDEX);
    let build_tooltip = |residual: f64| {
        t!("tip.value", name = Text::from_math(RESIDUAL_SYMBOL), value = number::format_round_trip(residual))
    };
    for &(row, point) in &test_residuals {
        figure
            .add_shape(Shape::new_marker(point, MarkerShape::Circle, 1.1, test_color))
            .set_highlight_id(HighlightId::TestSample(row))
            .set_tooltip(build_tooltip(point[1]));
    }
    for &(row, point) in &train_residuals {
        figure
            .add_shape(Shape::new_marker(point, MarkerShape::Diamond, 2.2, palette.foreground))
            .set_highlight_id(HighlightId::Sample(row))
            .set_tooltip(build_tooltip(point[1]));
    }
    if !test_residuals.is_empty() {
        figure.legend.push((Swatch::Marker(MarkerShape::Diamond, palette.foreground), t!("curve.train")));
        figure.legend.push((Swatch::Marker(MarkerShape::Circle, test_color), t!("backprop.curve.test")));
    }
    figure.into()
}

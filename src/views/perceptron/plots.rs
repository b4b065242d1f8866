//! The perceptron's history plots: error, misclassifications per epoch, and weights.

use super::{find_weight_metric_index, format_weight_metric_name};
use crate::figure::{Axis, AxisScale, Bounds, Figure, Shape, Stroke, ticks};
use crate::i18n::Text;
use crate::models::perceptron::Perceptron;
use crate::t;
use crate::views::curves::{self, Curve, YAxisKind};
use crate::views::{View, ViewContent, ViewContext, ViewLocation, error_curves};

pub const ERROR_VIEW: View =
    View { build_toolbar: curves::build_log_scale_toolbar, ..curves::create_view("error", build_error_plot) };
pub const MISCLASSIFICATIONS_VIEW: View = View::new("mistakes", ViewLocation::PlotRow, build_misclassification_chart);
pub const WEIGHTS_VIEW: View = curves::create_view("weight-curves", build_weight_plot);

fn build_error_plot(context: &ViewContext) -> ViewContent {
    let error_metric = context.get_instance::<Perceptron>().model.settings.error_metric;
    error_curves::build_error_figure(context, error_metric, Vec::new()).into()
}

/// A bar of the misclassification chart.
struct EpochBar {
    epoch: u64,
    mistake_count: f64,
}

/// Collects a bar for each completed epoch in the history, and for the most recently completed epoch.
fn collect_completed_bars(context: &ViewContext) -> Vec<EpochBar> {
    let history = context.run.get_history();
    let instance = context.get_instance::<Perceptron>();
    let metric_index =
        history.find_metric_index("epoch_mistakes").expect("perceptron history has no epoch_mistakes metric");
    let recorded_bars = (0..history.count_rows_through_step(instance.step_counter.step_count))
        .map(|row| EpochBar { epoch: history.get_epochs()[row], mistake_count: history.get_row(row)[metric_index] });
    let latest_bar = instance
        .state
        .previous_epoch_mistake_count
        .map(|count| EpochBar { epoch: instance.step_counter.epoch_count, mistake_count: count as f64 });
    let mut bars: Vec<_> = recorded_bars.chain(latest_bar).filter(|bar| bar.mistake_count.is_finite()).collect();
    bars.dedup_by_key(|bar| bar.epoch);
    bars
}

/// Plots the misclassifications per epoch as bars. The bar of the incomplete epoch is translucent.
fn build_misclassification_chart(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Perceptron>();
    let palette = context.palette;
    let epoch_count = instance.step_counter.epoch_count;
    let completed_bars = collect_completed_bars(context);
    let incomplete_bar = (instance.step_counter.epoch_offset > 0)
        .then_some(EpochBar { epoch: epoch_count + 1, mistake_count: instance.state.mistake_count as f64 });

    let last_epoch = epoch_count + u64::from(incomplete_bar.is_some());
    let mistake_counts = completed_bars.iter().chain(&incomplete_bar).map(|bar| bar.mistake_count);
    let x_max = ticks::round_up_to_nice_number(last_epoch.max(5) as f64);
    let y_max = ticks::round_up_to_nice_number(mistake_counts.fold(2.0, f64::max));
    let bounds = Bounds::new([0.0, 1.04 * x_max + 0.5], [-0.06 * y_max, 1.06 * y_max]);
    let x_axis = Axis::new(t!("axis.epoch"), AxisScale::Integer);
    let y_axis = Axis::new(t!("axis.mistakes"), AxisScale::Integer);
    let mut figure = Figure::new_plot(x_axis, y_axis, bounds);

    // Of the bars that share a pixel column, only the tallest is drawn.
    let [pixel_width, pixel_height] = context.compute_pixel_size(bounds);
    let get_pixel_column = |bar: &EpochBar| (bar.epoch as f64 / pixel_width) as u64;
    let tallest_bars = completed_bars
        .chunk_by(|a, b| get_pixel_column(a) == get_pixel_column(b))
        .filter_map(|bars| bars.iter().max_by(|a, b| a.mistake_count.total_cmp(&b.mistake_count)));
    let half_width = (0.6 * pixel_width).max(0.36);
    for &EpochBar { epoch, mistake_count } in tallest_bars.chain(&incomplete_bar) {
        let color = match mistake_count {
            _ if epoch > epoch_count => palette.muted_foreground.multiply_alpha(0.35),
            0.0 => palette.success,
            _ => palette.muted_foreground,
        };
        let x = epoch as f64;
        let bar_bounds = Bounds::new([x - half_width, x + half_width], [0.0, mistake_count.max(2.0 * pixel_height)]);
        let tooltip = t!("tip.mistakes", epoch = epoch, count = mistake_count);
        figure.add_shape(Shape::new_rectangle(bar_bounds, color, Stroke::NONE)).set_tooltip(tooltip);
    }
    figure.into()
}

fn build_weight_plot(context: &ViewContext) -> ViewContent {
    let model = &context.get_instance::<Perceptron>().model;
    let palette = context.palette;
    let input_count = context.get_dataset().count_features();
    let build_curve = |weight_index: usize, color| {
        let symbol = Text::from_math(model.format_weight_symbol(weight_index));
        Curve::from_metric(symbol, color, format_weight_metric_name(weight_index, input_count))
    };
    // The offset of 2 skips the palette colors of the two classes.
    let mut weight_curves: Vec<_> = (0..input_count)
        .filter(|&weight_index| find_weight_metric_index(context, weight_index).is_some())
        .map(|weight_index| build_curve(weight_index, palette.get_class_color(weight_index + 2)))
        .collect();
    let has_bias = model.count_trainable_parameters() > input_count;
    if has_bias {
        weight_curves.push(build_curve(input_count, palette.muted_foreground).with_dashes());
    }
    curves::build_figure(context, Text::Empty, YAxisKind::Signed, &weight_curves).into()
}

//! Plots of the quantization error, the topographic error and the decay schedule against the step.

use crate::figure::{Bounds, Figure, Shape, Stroke};
use crate::i18n::Text;
use crate::models::som::Som;
use crate::t;
use crate::views::curves::{self, Curve, YAxisKind};
use crate::views::{View, ViewContent, ViewContext};

pub const QUANTIZATION_ERROR_VIEW: View = View {
    build_toolbar: curves::build_log_scale_toolbar,
    ..curves::create_view("quantization-error", build_quantization_error_plot)
};
pub const TOPOGRAPHIC_ERROR_VIEW: View = View {
    is_available: super::has_neighborhood_topology,
    ..curves::create_view("topographic-error", build_topographic_error_plot)
};
pub const SCHEDULE_VIEW: View = curves::create_view("schedule", build_schedule_plot);

fn build_quantization_error_plot(context: &ViewContext) -> ViewContent {
    let curve = Curve::from_metric(t!("view.quantization-error"), context.palette.foreground, "quantization_error");
    curves::build_figure(context, Text::Empty, YAxisKind::LogScalable, &[curve]).into()
}

fn build_topographic_error_plot(context: &ViewContext) -> ViewContent {
    let curve = Curve::new(t!("view.topographic-error"), context.palette.foreground, |row| {
        100.0 * row.get_metric("topographic_error")
    });
    curves::build_figure(context, "%".into(), YAxisKind::NonNegative, &[curve]).into()
}

/// Plots the learning rate η and the radius σ relative to their initial values, so that they share one axis.
/// Values at future steps are translucent.
fn build_schedule_plot(context: &ViewContext) -> ViewContent {
    const FUTURE_SEGMENT_COUNT: u64 = 200;
    let instance = context.get_instance::<Som>();
    let schedule = &instance.model.schedule;
    // In the order of the values that `compute_rate_and_radius` returns.
    let parameters =
        [("η", "rate", schedule.learning_rate.initial_value), ("σ", "radius", schedule.radius.initial_value)];
    let nonzero_parameters = parameters.into_iter().enumerate().filter(|(_, (.., initial_value))| *initial_value > 0.0);
    let build_curve = |(index, (symbol, metric_name, initial_value)): (usize, (&str, &'static str, f64))| {
        let label = Text::from_math(format!("{symbol}/{symbol}_{{0}}"));
        let color = context.palette.get_class_color(2 + index);
        let curve = Curve::new(label, color, move |row| row.get_metric(metric_name) / initial_value);
        if index == 1 { curve.with_dashes() } else { curve }
    };
    let schedule_curves: Vec<_> = nonzero_parameters.clone().map(build_curve).collect();
    if schedule_curves.is_empty() {
        return Figure::from_message(t!("som.caption.no_schedule")).into();
    }
    let mut figure = curves::build_figure(context, Text::Empty, YAxisKind::NonNegative, &schedule_curves);

    let current_step = instance.step_counter.step_count as f64;
    let remaining_step_count =
        context.run.get_config_after_all_edits().get_stop_criteria().count_remaining_steps(&instance.step_counter);
    let step_offsets = (0..=FUTURE_SEGMENT_COUNT)
        .map(|index| (u128::from(remaining_step_count) * u128::from(index) / u128::from(FUTURE_SEGMENT_COUNT)) as u64);
    for ((index, (.., initial_value)), curve) in nonzero_parameters.zip(&schedule_curves) {
        let compute_point = |step_offset: u64| {
            let position = schedule.advance_position(instance.state.schedule_position, step_offset);
            [current_step + step_offset as f64, schedule.compute_rate_and_radius(position)[index] / initial_value]
        };
        let stroke = Stroke::new(1.4, curve.stroke.color.multiply_alpha(0.3));
        figure.add_shape(Shape::Polyline(step_offsets.clone().map(compute_point).collect(), stroke));
    }
    let last_step =
        (current_step + remaining_step_count as f64).max(context.run.get_max_reached_step() as f64).max(1.0);
    let Bounds { min, max } = figure.camera.bounds;
    figure.camera.bounds = Bounds::new([-0.02 * last_step, 1.04 * last_step], [min[1], max[1]]);
    figure.into()
}

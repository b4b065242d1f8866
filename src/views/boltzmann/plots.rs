//! The activation probability of the current step, and the state frequencies against the Boltzmann distribution.

use std::sync::Arc;

use super::{OFF_VALUE, get_boltzmann_model, is_annealing};
use crate::explain::PhaseKind;
use crate::figure::{Axis, Bounds, Figure, MarkerShape, Shape, Stroke, Swatch, TextAnchor, ticks};
use crate::i18n::{Text, number};
use crate::models::boltzmann::{Boltzmann, compute_on_probability};
use crate::models::common::recurrent::WeightSource;
use crate::models::common::recurrent::landscape::{MAX_ENUMERATED_UNITS, decode_state_index};
use crate::t;
use crate::views::recurrent::{MAX_DRAWN_UNITS, build_unit_limit_message, format_state};
use crate::views::{View, ViewContent, ViewContext, ViewLocation};

pub const PROBABILITY_VIEW: View = View::new("probability", ViewLocation::PlotRow, build_probability_plot);
/// Unavailable during annealing, where there is no single stationary distribution to compare with.
pub const FREQUENCIES_VIEW: View = View {
    is_available: |context| {
        get_boltzmann_model(context).count_units() <= MAX_ENUMERATED_UNITS && !is_annealing(context)
    },
    ..View::new("frequencies", ViewLocation::PlotRow, build_state_histogram)
};

/// Plots P(x = 1) against the net input, with the probability P and the uniform sample r of the last step.
fn build_probability_plot(context: &ViewContext) -> ViewContent {
    let net_input_evaluator = &get_boltzmann_model(context).net_input_evaluator;
    let palette = context.palette;
    let step_instances = context.get_instances_before_and_after_step::<Boltzmann>();
    let temperature = step_instances.map_or(context.get_instance(), |[before, _]| before).state.temperature;
    // The x range depends on the weights and not on T, so that the curve visibly steepens as T decreases.
    let compute_parameter_norm = |unit: usize| {
        let squared_weights =
            (0..net_input_evaluator.count_units()).map(|input| net_input_evaluator.get_weight(unit, input).powi(2));
        (squared_weights.sum::<f64>() + net_input_evaluator.get_threshold(unit).powi(2)).sqrt()
    };
    let max_norm =
        (0..net_input_evaluator.count_units().min(MAX_DRAWN_UNITS)).map(compute_parameter_norm).fold(0.0, f64::max);
    let max_magnitude = step_instances.map_or(0.0, |[_, after]| after.scratch.net_input.abs()).max(1.2 * max_norm);
    let x_limit = ticks::round_up_to_nice_number(if max_magnitude > 0.0 { max_magnitude } else { 1.0 });
    let bounds = Bounds::new([-1.05 * x_limit, 1.05 * x_limit], [-0.08, 1.08]);
    let mut figure =
        Figure::new_plot(Axis::new_linear(Text::from_math("net")), Axis::new_linear(Text::from_math("P")), bounds);
    let net_inputs = (-100..=100).map(|index| x_limit * f64::from(index) / 100.0);
    let curve = net_inputs.map(|net_input| [net_input, compute_on_probability(net_input, temperature)]);
    figure.add_shape(Shape::Polyline(curve.collect(), Stroke::new(1.8, palette.foreground)));

    let Some([_, after]) = step_instances else { return figure.into() };
    let net_input = after.scratch.net_input;
    let probability = compute_on_probability(net_input, temperature);
    let off_stroke = Stroke::new(4.0, palette.border);
    let on_stroke = Stroke::new(4.0, palette.get_positive_color().multiply_alpha(0.6));
    figure.add_shape(Shape::Polyline(vec![[net_input, probability], [net_input, 1.0]], off_stroke));
    figure.add_shape(Shape::Polyline(vec![[net_input, 0.0], [net_input, probability]], on_stroke));
    let mut add_marker = |symbol: &str, value: f64, marker_shape: MarkerShape, anchor: TextAnchor, x_offset: f64| {
        let position = [net_input, value];
        let tooltip = t!("tip.value", name = symbol, value = number::format_round_trip(value));
        figure.add_shape(Shape::new_marker(position, marker_shape, 4.0, palette.foreground)).set_tooltip(tooltip);
        figure.add_shape(Shape::new_label(position, symbol, palette.foreground).with_anchor(anchor, [x_offset, 3.0]));
    };
    add_marker("P", probability, MarkerShape::Circle, TextAnchor::Right, -7.0);
    if context.phase.is_none_or(|phase| phase == PhaseKind::Update) {
        add_marker("r", after.scratch.uniform_sample, MarkerShape::Cross, TextAnchor::Left, 7.0);
    }
    figure.into()
}

fn build_state_histogram(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Boltzmann>();
    let palette = context.palette;
    let [width, height] = context.frame_size;
    let Some(probabilities) = instance.model.compute_equilibrium_distribution(instance.state.temperature) else {
        return build_unit_limit_message(MAX_ENUMERATED_UNITS).into();
    };
    let unit_count = instance.model.count_units();
    let frequencies = instance.state.compute_state_frequencies().unwrap_or_else(|| vec![0.0; probabilities.len()]);
    let bin_width = width / probabilities.len() as f64;
    let has_labels = bin_width >= 6.0 * unit_count as f64 + 2.0;
    let baseline_y = if has_labels { 15.0 } else { 2.0 };
    let max_value = probabilities.iter().chain(&frequencies).copied().fold(0.0, f64::max);
    let y_limit = (ticks::round_up_to_nice_number(max_value / 4.0) * 4.0).min(1.0);
    let compute_y = |value: f64| baseline_y + (height - baseline_y - 16.0) * value / y_limit;
    let compute_x_range =
        |state: usize, inset: f64| [state as f64 + inset, (state + 1) as f64 - inset].map(|x| x * bin_width);
    let format_state_index = move |state: usize| format_state(&decode_state_index(state, unit_count), OFF_VALUE);

    let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));
    let bar_color = palette.get_positive_color().multiply_alpha(0.6);
    let bar_inset = if bin_width > 4.0 { 0.2 } else { 0.0 };
    for (state, &frequency) in frequencies.iter().enumerate() {
        let bar_bounds = Bounds::new(compute_x_range(state, bar_inset), [baseline_y, compute_y(frequency)]);
        figure.add_shape(Shape::new_rectangle(bar_bounds, bar_color, Stroke::NONE));
        if has_labels {
            let position = [compute_x_range(state, 0.5)[0], 7.0];
            let label = Shape::new_label(position, format_state_index(state), palette.muted_foreground);
            figure.add_shape(label.with_font_size((bin_width / unit_count as f64).clamp(9.5, 13.0)));
        }
    }
    let probability_stroke = Stroke::new(2.0, palette.foreground);
    let segments = probabilities
        .iter()
        .enumerate()
        .map(|(state, &probability)| compute_x_range(state, 0.06).map(|x| [x, compute_y(probability)]));
    figure.add_shape(Shape::Segments(segments.collect(), probability_stroke));
    figure.add_shape(Shape::Polyline(vec![[0.0, baseline_y], [width, baseline_y]], Stroke::new(1.0, palette.border)));
    figure.legend = vec![
        (Swatch::Patch(bar_color), t!("boltzmann.visits")),
        (Swatch::Line(probability_stroke), t!("boltzmann.exact")),
    ];
    figure.tooltip_provider = Some(Arc::new(move |[x, _]| {
        let state = Some((x / bin_width) as usize).filter(|&state| state < probabilities.len())?;
        let state_text = format_state_index(state);
        let tooltip =
            t!("boltzmann.visits.tip", state = state_text, observed = frequencies[state], exact = probabilities[state]);
        Some((tooltip, None))
    }));
    figure.into()
}

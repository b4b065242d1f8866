//! The forward pass (activations) and the backward pass (δ) of a step in the network diagram.

use super::layout::DiagramLayout;
use crate::explain::{HighlightId, PhaseKind};
use crate::figure::paint::compute_distance;
use crate::figure::{Figure, Shape, Stroke, TextAnchor};
use crate::i18n::{Text, number};
use crate::models::backprop::{Backprop, ParameterIndex};
use crate::views::ViewContext;
use crate::views::backprop::get_backprop_model;

/// The position of the animated signals.
struct PropagationState {
    /// The index of the weight layer that the signals are traversing.
    layer: usize,
    is_backward: bool,
    /// The progress through `layer`, from 0 to 1.
    progress: f64,
}

/// During a phase, the signals traverse that phase's layer.
/// During a whole step, they traverse all layers forward, then all but the first backward.
fn compute_propagation_state(context: &ViewContext) -> Option<PropagationState> {
    context.get_instances_before_and_after_step::<Backprop>()?;
    let layer_count = get_backprop_model(context).architecture.layout.len();
    let progress = context.animation_progress;
    match context.phase {
        Some(PhaseKind::Forward(layer)) => Some(PropagationState { layer, is_backward: false, progress }),
        Some(PhaseKind::Backward(layer)) if layer + 1 < layer_count => {
            Some(PropagationState { layer: layer + 1, is_backward: true, progress })
        }
        None if progress < 1.0 => {
            let traversal_count = 2 * layer_count - 1;
            let scaled_progress = progress * traversal_count as f64;
            let traversal_index = scaled_progress as usize;
            let is_backward = traversal_index >= layer_count;
            let layer = if is_backward { traversal_count - traversal_index } else { traversal_index };
            Some(PropagationState { layer, is_backward, progress: scaled_progress.fract() })
        }
        _ => None,
    }
}

/// The index of the weight layer that the signals are traversing, if any.
pub fn get_active_layer_index(context: &ViewContext) -> Option<usize> {
    compute_propagation_state(context).map(|propagation| propagation.layer)
}

/// Adds an arrow on each of `edges` in the active layer.
/// Its size shows the magnitude of the weight times the activation (forward) or times δ (backward).
pub fn add_signal_arrows(figure: &mut Figure, context: &ViewContext, layout: &DiagramLayout, edges: &[ParameterIndex]) {
    let Some(PropagationState { layer, is_backward, progress }) = compute_propagation_state(context) else { return };
    let Some([before, after]) = context.get_instances_before_and_after_step::<Backprop>() else { return };
    let Some(sample_index) = context.get_highlighted_update_index() else { return };
    let model = get_backprop_model(context);
    let parameter_layout = &model.architecture.layout;
    let activations = &after.scratch.activations;
    let get_source_value = |edge: ParameterIndex| match layer.checked_sub(1) {
        _ if is_backward => activations.get_deltas(&parameter_layout[layer])[edge.unit],
        Some(previous_layer) => activations.get_outputs(&parameter_layout[previous_layer])[edge.input],
        None => model.train_samples.get_inputs(sample_index)[edge.input],
    };
    let signals: Vec<_> = edges
        .iter()
        .filter(|edge| edge.layer == layer)
        .map(|&edge| (edge, get_source_value(edge) * before.state.weights[edge]))
        .collect();
    let max_magnitude = signals.iter().fold(f64::MIN_POSITIVE, |max, (_, signal)| signal.abs().max(max));
    // During a phase, the arrows stop at a fraction of the edge that avoids the edge crossings and the weight labels.
    let final_fraction = match context.phase {
        None => 1.0,
        Some(_) if is_backward => 0.8,
        Some(_) => 0.35,
    };
    let head_fraction = progress * final_fraction;
    for (edge, signal) in signals {
        let [source, destination] = layout.compute_edge_endpoints(edge);
        let [start, end] = if is_backward { [destination, source] } else { [source, destination] };
        let interpolate_position =
            |fraction: f64| [0, 1].map(|axis| start[axis] + fraction * (end[axis] - start[axis]));
        let relative_size = (signal.abs() / max_magnitude).sqrt();
        let tail_fraction = head_fraction - (4.0 + 9.0 * relative_size) / compute_distance(start, end);
        let stroke = Stroke::new(0.5 + 2.5 * relative_size, context.palette.get_sign_color(signal));
        figure.add_shape(Shape::Arrow([tail_fraction, head_fraction].map(interpolate_position), stroke));
    }
}

/// Labels each unit with its output once the forward pass reaches it, and with its δ once the backward pass does.
pub fn add_value_labels(figure: &mut Figure, context: &ViewContext, layout: &DiagramLayout) {
    let Some([_, after]) = context.get_instances_before_and_after_step::<Backprop>() else { return };
    let Some(sample_index) = context.get_highlighted_update_index() else { return };
    let model = get_backprop_model(context);
    let parameter_layout = &model.architecture.layout;
    let palette = context.palette;
    let activations = &after.scratch.activations;
    let decimal_count = if context.frame_size[0] > 500.0 { 4 } else { 3 };
    for (block_index, block) in
        layout.layer_blocks.iter().enumerate().filter(|(_, block)| block.can_fit_labels_beside())
    {
        let is_output_layer = block_index == layout.get_output_layer_index();
        let (values, is_delta) = match (block_index.checked_sub(1), context.phase) {
            (None, _) => (model.train_samples.get_inputs(sample_index), false),
            (Some(_), Some(PhaseKind::Input)) => continue,
            (Some(layer), Some(PhaseKind::Forward(phase_layer))) if layer > phase_layer => continue,
            (Some(layer), Some(PhaseKind::Backward(phase_layer))) if layer >= phase_layer => {
                (activations.get_deltas(&parameter_layout[layer]), true)
            }
            (Some(layer), Some(PhaseKind::Update)) => (activations.get_deltas(&parameter_layout[layer]), true),
            // Outside a phase, omit the labels beside hidden units, which would cover the edges.
            (Some(_), None) if !is_output_layer && !block.can_fit_labels_below() => continue,
            (Some(layer), _) => (activations.get_outputs(&parameter_layout[layer]), false),
        };
        let color = if is_delta { palette.error } else { palette.muted_foreground };
        let (normalized_position, anchor, offset) = if block.can_fit_labels_below() {
            ([0.5, 0.0], TextAnchor::Center, [0.0, -9.0])
        } else if is_output_layer {
            ([0.0, 0.5], TextAnchor::Right, [-3.0, 0.0])
        } else {
            ([1.0, 0.5], TextAnchor::Left, [3.0, 0.0])
        };
        for (unit, &value) in values.iter().enumerate().take(block.visible_unit_count) {
            let value_text = number::format_fixed(value, decimal_count);
            let text = Text::from_math(if is_delta { format!("δ {value_text}") } else { value_text });
            let position = block.compute_unit_bounds(unit).denormalize_point(normalized_position);
            let label = Shape::new_label(position, text, color)
                .with_anchor(anchor, offset)
                .with_font_size(11.0)
                .with_background(palette.background);
            figure.add_shape(label).set_highlight_id(HighlightId::Unit { layer: block_index, unit });
        }
    }
}

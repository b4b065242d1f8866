//! The edges of the network diagram. Each represents one weight.

use super::layout::DiagramLayout;
use super::{get_selected_parameter, propagation};
use crate::figure::{Figure, Shape, Stroke};
use crate::i18n::{Text, number};
use crate::models::backprop::{ParameterIndex, Parameters};
use crate::t;
use crate::views::ViewContext;
use crate::views::backprop::{get_backprop_model, get_weights};

/// The position of a weight label along its edge, from 0 at the source to 1 at the destination.
const WEIGHT_LABEL_EDGE_FRACTION: f64 = 0.72;
/// A weight layer with more edges shows only the `TRUNCATED_EDGE_COUNT` edges of greatest magnitude.
const MAX_EDGES_PER_LAYER: usize = 150;
const TRUNCATED_EDGE_COUNT: usize = 70;

/// Selects the edges to draw for the weight layer `layer`.
/// They are sorted by ascending magnitude, so that the largest weights are drawn on top.
pub fn select_visible_edges(layout: &DiagramLayout, weights: &Parameters, layer: usize) -> Vec<ParameterIndex> {
    // Weight layer `layer` connects block `layer` to block `layer + 1`, because block 0 holds the inputs.
    let input_count = layout.layer_blocks[layer].visible_unit_count;
    let unit_count = layout.layer_blocks[layer + 1].visible_unit_count;
    let edge_count = input_count * unit_count;
    let mut edges: Vec<_> = (0..edge_count)
        .map(|index| ParameterIndex { layer, unit: index / input_count, input: index % input_count })
        .collect();
    let compare_magnitudes = |a: &ParameterIndex, b: &ParameterIndex| weights[*a].abs().total_cmp(&weights[*b].abs());
    if edge_count > MAX_EDGES_PER_LAYER {
        let (_, _, largest_edges) =
            edges.select_nth_unstable_by(edge_count - TRUNCATED_EDGE_COUNT - 1, compare_magnitudes);
        edges = largest_edges.to_vec();
    }
    edges.sort_by(compare_magnitudes);
    edges
}

/// Builds the tooltip with the symbol and exact value of the weight or bias at `index`.
pub fn build_parameter_tooltip(context: &ViewContext, index: ParameterIndex) -> Text {
    let symbol = Text::from_math(get_backprop_model(context).format_parameter_symbol(index));
    t!("backprop.diagram.edge_tip", name = symbol, value = number::format_round_trip(get_weights(context)[index]))
}

/// Adds a line for each of `edges`. Its width and opacity show the weight's magnitude, and its color the sign.
/// While one phase of a step is displayed, the edges outside that phase's layer are dimmed.
pub fn add_edges(figure: &mut Figure, context: &ViewContext, layout: &DiagramLayout, edges: &[ParameterIndex]) {
    let model = get_backprop_model(context);
    let weights = get_weights(context);
    let palette = context.palette;
    let active_layer = propagation::get_active_layer_index(context);
    let selected_parameter = get_selected_parameter(context);
    let max_magnitude = edges.iter().fold(1.0, |max, &edge| weights[edge].abs().max(max));
    let max_extra_width = if edges.len() > 60 { 1.6 } else { 3.4 };
    for &edge in edges {
        let weight = weights[edge];
        let endpoints = layout.compute_edge_endpoints(edge);
        if selected_parameter == Some(edge) {
            figure.add_shape(Shape::Polyline(endpoints.to_vec(), Stroke::new(8.0, palette.highlight)));
        }
        let relative_magnitude = weight.abs() / max_magnitude;
        let is_dimmed = context.phase.is_some() && active_layer.is_some_and(|layer| layer != edge.layer);
        let opacity = if is_dimmed { 0.2 } else { 0.35 + 0.6 * relative_magnitude };
        let color = if weight == 0.0 { palette.muted_foreground } else { palette.get_sign_color(weight) };
        let width = 0.7 + max_extra_width * relative_magnitude;
        // Negative weights are dashed, so that the sign is not conveyed by color alone.
        let stroke = Stroke { is_dashed: weight < 0.0, ..Stroke::new(width, color.multiply_alpha(opacity)) };
        figure
            .add_shape(Shape::Polyline(endpoints.to_vec(), stroke))
            .set_highlight_id(model.get_parameter_highlight_id(edge))
            .set_tooltip(build_parameter_tooltip(context, edge));
    }
}

/// Labels each of `edges` with its weight, in the layers where the labels fit.
pub fn add_weight_labels(figure: &mut Figure, context: &ViewContext, layout: &DiagramLayout, edges: &[ParameterIndex]) {
    let model = get_backprop_model(context);
    let weights = get_weights(context);
    let palette = context.palette;
    let decimal_count = if context.frame_size[0] > 500.0 { 4 } else { 2 };
    for &edge in edges.iter().filter(|edge| layout.can_fit_weight_labels(edge.layer)) {
        let [start, end] = layout.compute_edge_endpoints(edge);
        let position = [0, 1].map(|axis| start[axis] + WEIGHT_LABEL_EDGE_FRACTION * (end[axis] - start[axis]));
        let label = Shape::new_label(position, number::format_fixed(weights[edge], decimal_count), palette.foreground)
            .with_font_size(11.0)
            .with_background(palette.background);
        figure.add_shape(label).set_highlight_id(model.get_parameter_highlight_id(edge));
    }
}

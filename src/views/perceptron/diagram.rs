//! The neuron diagram: inputs, weights, net input and output.

use crate::explain::{HighlightId, PhaseKind};
use crate::figure::{Bounds, Figure, MarkerShape, Palette, Point, Shape, Stroke, TextAnchor};
use crate::i18n::{Text, number};
use crate::models::perceptron::Perceptron;
use crate::t;
use crate::views::{View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View::new("neuron", ViewLocation::SidePanel, build_neuron_diagram);

/// The radius of an input node, in pixels.
const NODE_RADIUS: f64 = 15.0;
/// An edge label includes the previous weight only if both weights are below this magnitude, to limit its width.
const MAX_COMPARED_WEIGHT: f64 = 1e4;

fn build_neuron_diagram(context: &ViewContext) -> ViewContent {
    let model = &context.get_instance::<Perceptron>().model;
    let palette = context.palette;
    let [width, height] = context.frame_size;
    let input_count = context.get_dataset().count_features();
    let weight_count = model.count_trainable_parameters();
    let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));

    // Show the leading inputs that fit, reserving one node for the bias.
    let max_node_count = ((height / (2.0 * NODE_RADIUS + 6.0)) as usize).max(2);
    let weight_indices: Vec<_> = (0..input_count.min(max_node_count - 1)).chain(input_count..weight_count).collect();
    let node_count = weight_indices.len();
    if node_count < weight_count {
        figure.caption = t!("neuron.more_inputs", count = weight_count - node_count);
    }

    let sample_inputs = context.get_highlighted_update_index().map(|sample_index| model.get_sample(sample_index).0);
    let neuron_position = [0.68 * width, height / 2.0];
    let node_spacing = (height / node_count as f64).min(64.0);
    for (node_index, weight_index) in weight_indices.into_iter().enumerate() {
        let y_offset = node_spacing * ((node_count - 1) as f64 / 2.0 - node_index as f64);
        let position = [0.2 * width, neuron_position[1] + y_offset];
        add_edge(&mut figure, context, weight_index, [position, neuron_position]);

        let is_bias = weight_index >= input_count;
        let label = if is_bias {
            model.settings.bias_input.into()
        } else {
            Text::from_math(format!("x_{{{}}}", weight_index + 1))
        };
        add_node(
            &mut figure,
            palette,
            position,
            NODE_RADIUS,
            label,
            HighlightId::Unit { layer: 0, unit: weight_index },
        );
        if !is_bias && let Some(inputs) = sample_inputs {
            let value_label = Shape::new_label(position, inputs[weight_index], palette.muted_foreground);
            figure.add_shape(value_label.with_anchor(TextAnchor::Right, [-NODE_RADIUS - 5.0, 0.0]));
        }
    }
    add_neuron(&mut figure, context, neuron_position);
    figure.into()
}

fn add_node(
    figure: &mut Figure,
    palette: &Palette,
    position: Point,
    radius: f64,
    label: Text,
    highlight_id: HighlightId,
) {
    let outline = Stroke::new(1.3, palette.muted_foreground);
    let circle =
        Shape::Marker { position, marker_shape: MarkerShape::Circle, radius, fill: palette.background, outline };
    figure.add_shape(circle).set_highlight_id(highlight_id);
    figure.add_shape(Shape::new_label(position, label, palette.foreground).with_font_size(13.0));
}

/// Adds the labeled edge of the weight at `weight_index`. Its width shows the magnitude, and its color the sign.
fn add_edge(figure: &mut Figure, context: &ViewContext, weight_index: usize, [start, end]: [Point; 2]) {
    let instance = context.get_instance::<Perceptron>();
    let palette = context.palette;
    let weight = instance.state.weights[weight_index];
    let symbol = Text::from_math(instance.model.format_weight_symbol(weight_index));
    let max_magnitude = instance.state.weights.iter().fold(f64::MIN_POSITIVE, |max, weight| weight.abs().max(max));
    let color = if weight == 0.0 { palette.border } else { palette.get_sign_color(weight) };
    figure
        .add_shape(Shape::Polyline(vec![start, end], Stroke::new(1.2 + 3.5 * weight.abs() / max_magnitude, color)))
        .set_highlight_id(instance.model.get_weight_highlight_id(weight_index))
        .set_tooltip(t!("tip.value", name = symbol.clone(), value = number::format_round_trip(weight)));

    let previous_weight = context
        .get_instances_before_and_after_step::<Perceptron>()
        .map(|[before, _]| before.state.weights[weight_index])
        .filter(|&previous| previous != weight && previous.abs().max(weight.abs()) < MAX_COMPARED_WEIGHT);
    let value_text = Text::join_parts(previous_weight.into_iter().chain([weight]), " → ");
    let label_position = [0, 1].map(|axis| start[axis] + 0.4 * (end[axis] - start[axis]));
    let label =
        Shape::new_label(label_position, t!("tip.value", name = symbol, value = value_text), palette.foreground);
    figure.add_shape(label.with_background(palette.background));
}

/// Adds the neuron and its output arrow, labeled with the net input and the output of the last step.
fn add_neuron(figure: &mut Figure, context: &ViewContext, position: Point) {
    let palette = context.palette;
    let output_position = [0.95 * context.frame_size[0], position[1]];
    figure.add_shape(Shape::Arrow([position, output_position], Stroke::new(1.4, palette.muted_foreground)));
    let highlight_id = HighlightId::Unit { layer: 1, unit: 0 };
    add_node(figure, palette, position, NODE_RADIUS + 5.0, Text::from_math("Σ f"), highlight_id);

    let scratch = context
        .get_instances_before_and_after_step::<Perceptron>()
        .filter(|_| context.phase != Some(PhaseKind::Input))
        .map(|[_, after]| &after.scratch);
    let format_variable = |symbol: &str, value: Option<f64>| match value {
        Some(value) => t!("tip.value", name = Text::from_math(symbol), value = value),
        None => Text::from_math(symbol),
    };
    let net_input_text = format_variable("net", scratch.map(|scratch| scratch.net_input));
    let net_input_label = Shape::new_label(position, net_input_text, palette.muted_foreground);
    figure.add_shape(net_input_label.with_anchor(TextAnchor::Left, [-6.0, -NODE_RADIUS - 17.0]));
    let output_text = format_variable("y", scratch.map(|scratch| scratch.output));
    let output_label = Shape::new_label(output_position, output_text, palette.foreground);
    figure.add_shape(output_label.with_anchor(TextAnchor::Right, [0.0, 14.0]));
}

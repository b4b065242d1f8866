//! The network diagram: inputs, matching layer and MAXNET.

use std::f64::consts::PI;

use crate::explain::HighlightId;
use crate::figure::{Bounds, Color, Figure, MarkerShape, Point, Shape, Stroke};
use crate::i18n::{Text, number};
use crate::models::hamming::Hamming;
use crate::t;
use crate::views::{View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View::new("layers", ViewLocation::SidePanel, build_layer_diagram);

/// In pixels. Units that do not fit at this spacing are omitted.
const MIN_UNIT_SPACING: f64 = 27.0;
const HEADING_HEIGHT: f64 = 22.0;

const INPUT_LAYER: usize = 0;
const MATCHING_LAYER: usize = 1;
const MAXNET_LAYER: usize = 2;

fn build_layer_diagram(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Hamming>();
    let model = &instance.model;
    let patterns = &model.patterns.stored_patterns;
    let palette = context.palette;
    let [width, height] = context.frame_size;
    if patterns.is_empty() {
        return Figure::from_message(t!("hamming.no_patterns")).into();
    }
    let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));
    let layer_height = (height - HEADING_HEIGHT).max(MIN_UNIT_SPACING);
    let max_visible_count = (layer_height / MIN_UNIT_SPACING) as usize;
    let visible_input_count = model.probe.len().min(max_visible_count);
    let visible_unit_count = patterns.len().min(max_visible_count);
    let layer_xs = [0.1, 0.45, 0.74].map(|fraction| fraction * width);
    let compute_position = |layer: usize, index: usize| {
        let node_count = if layer == INPUT_LAYER { visible_input_count } else { visible_unit_count };
        [layer_xs[layer], layer_height * (1.0 - (index as f64 + 0.5) / node_count as f64)]
    };
    let unit_radius = (0.45 * layer_height / visible_unit_count as f64).min(17.0);

    let inhibition_stroke = Stroke::new(1.1, palette.get_negative_color().multiply_alpha(0.75)).with_dashes();
    for (unit, pattern) in patterns.iter().enumerate().take(visible_unit_count) {
        let matching_position = compute_position(MATCHING_LAYER, unit);
        let maxnet_position = compute_position(MAXNET_LAYER, unit);
        for (input, &is_on) in pattern.iter().enumerate().take(visible_input_count) {
            let weight = model.compute_weight(is_on);
            let symbol = Text::from_math(format!("w_{{{},{}}}", unit + 1, input + 1));
            let stroke =
                Stroke { is_dashed: !is_on, ..Stroke::new(1.1, palette.get_sign_color(weight).multiply_alpha(0.75)) };
            let edge = Shape::Polyline(vec![compute_position(INPUT_LAYER, input), matching_position], stroke);
            figure.add_shape(edge).set_tooltip(t!("tip.value", name = symbol, value = weight));
        }
        let endpoints =
            [matching_position[0] + unit_radius, maxnet_position[0] - unit_radius].map(|x| [x, matching_position[1]]);
        figure.add_shape(Shape::Arrow(endpoints, Stroke::new(1.1, palette.muted_foreground)));
        for other_unit in 0..unit {
            let x_radius = unit_radius
                + (0.24 * width - unit_radius) * (unit - other_unit) as f64 / (visible_unit_count - 1) as f64;
            let arc_points = compute_arc_points(compute_position(MAXNET_LAYER, other_unit), maxnet_position, x_radius);
            let tooltip = t!("hamming.tip.inhibits", weight = -model.inhibition);
            figure.add_shape(Shape::Polyline(arc_points, inhibition_stroke)).set_tooltip(tooltip);
        }
    }

    let mut add_node = |position: Point, radius: f64, value: Option<f64>, fill: Color, highlight_id: HighlightId| {
        let outline = Stroke::new(1.2, palette.muted_foreground);
        figure
            .add_shape(Shape::Marker { position, marker_shape: MarkerShape::Circle, radius, fill, outline })
            .set_highlight_id(highlight_id);
        let text = value.map(|value| {
            let decimal_count = usize::from(value < 10.0) + usize::from(radius > 15.0);
            number::format_fixed(value, decimal_count)
        });
        figure.add_shape(Shape::new_label(position, text.unwrap_or_default(), palette.foreground).with_font_size(11.0));
    };
    let compute_fill = |fraction: f64| palette.background.lerp_color(palette.get_positive_color(), 0.45 * fraction);
    for (input, &is_on) in model.probe.iter().enumerate().take(visible_input_count) {
        let position = compute_position(INPUT_LAYER, input);
        let highlight_id = HighlightId::Unit { layer: INPUT_LAYER, unit: input };
        add_node(position, 11.0, Some(model.encode_bit(is_on)), compute_fill(f64::from(is_on)), highlight_id);
    }
    for (layer, values) in [(MATCHING_LAYER, &instance.state.match_scores), (MAXNET_LAYER, &instance.state.activations)]
    {
        for unit in 0..visible_unit_count {
            let value = values.get(unit).copied();
            let fill = compute_fill(value.unwrap_or(0.0) / model.count_bits());
            add_node(compute_position(layer, unit), unit_radius, value, fill, HighlightId::Pattern(unit));
        }
    }
    let headings = [Text::from_math("x"), t!("hamming.layer.matching"), t!("view.maxnet")];
    for (x, heading) in layer_xs.into_iter().zip(headings) {
        figure.add_shape(Shape::new_label([x, height - HEADING_HEIGHT / 2.0], heading, palette.muted_foreground));
    }
    figure.caption = if visible_input_count < model.probe.len() || visible_unit_count < patterns.len() {
        t!(
            "hamming.caption.part",
            inputs = visible_input_count,
            bits = model.probe.len(),
            units = visible_unit_count,
            count = patterns.len()
        )
    } else {
        t!("hamming.caption.layers")
    };
    figure.into()
}

/// Returns the right half of an ellipse through the vertically aligned points `start` and `end`.
fn compute_arc_points(start: Point, end: Point, x_radius: f64) -> Vec<Point> {
    const SEGMENT_COUNT: u32 = 24;
    let compute_point = |index: u32| {
        let (sin, cos) = (PI * f64::from(index) / f64::from(SEGMENT_COUNT)).sin_cos();
        [start[0] + x_radius * sin, start[1].midpoint(end[1]) + (start[1] - end[1]) / 2.0 * cos]
    };
    (0..=SEGMENT_COUNT).map(compute_point).collect()
}

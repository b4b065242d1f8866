//! A small network as a graph: units in a circular layout, with an edge for each nonzero weight.

use std::f64::consts::TAU;

use super::{MAX_DRAWN_UNITS, build_unit_limit_message, count_units};
use crate::figure::{
    Bounds, Figure, MarkerShape, Palette, Point, Shape, Stroke, TextAnchor, compute_distance, lerp_point,
};
use crate::i18n::{Text, number};
use crate::models::common::recurrent::equations::{
    format_unit_symbol, format_weight_symbol, get_threshold_highlight_id, get_unit_highlight_id,
    get_weight_highlight_id,
};
use crate::models::common::recurrent::{RecurrentModel, WeightSource};
use crate::t;
use crate::views::{View, ViewContent, ViewContext, ViewLocation};

const MAX_UNITS_WITH_WEIGHT_LABELS: usize = 6;
const MAX_UNITS_WITH_THRESHOLD_LABELS: usize = 10;

pub const fn create_view<M: RecurrentModel>() -> View {
    View {
        is_available: |context| count_units::<M>(context) <= MAX_DRAWN_UNITS,
        ..View::new("unit-graph", ViewLocation::Canvas, build_unit_graph::<M>)
    }
}

/// Adds a circle labeled with `output`, whose fill intensity is proportional to `output`.
fn add_unit(figure: &mut Figure, position: Point, radius: f64, unit: usize, output: f64, palette: &Palette) {
    let intensity = output.abs() * if output < 0.0 { 0.45 } else { 1.0 };
    let fill = palette.background.lerp_color(palette.get_sign_color(output), intensity);
    let symbol = Text::from_math(format_unit_symbol("x", unit));
    let outline = Stroke::new(1.4, palette.muted_foreground);
    figure
        .add_shape(Shape::Marker { position, marker_shape: MarkerShape::Circle, radius, fill, outline })
        .set_highlight_id(get_unit_highlight_id(unit))
        .set_tooltip(t!("tip.value", name = symbol, value = number::format_round_trip(output)));
    let text_color = if output > 0.6 { palette.background } else { palette.foreground };
    let rounded_output = (100.0 * output).round() / 100.0;
    figure.add_shape(Shape::new_label(position, rounded_output, text_color).with_font_size((0.65 * radius).max(10.0)));
}

/// Adds a highlight ring around a unit of `radius` pixels at `position`.
pub fn add_active_unit_highlight(figure: &mut Figure, position: Point, radius: f64, palette: &Palette) {
    figure.add_shape(Shape::new_ring(position, radius + 4.0, Stroke::new(6.0, palette.highlight)));
    figure.add_shape(Shape::new_ring(position, radius + 4.0, Stroke::new(1.6, palette.foreground)));
}

/// Formats the symbol of `unit`, followed by its nonzero threshold and self-weight if the unit count is at most
/// `MAX_UNITS_WITH_THRESHOLD_LABELS`.
fn format_unit_label(weight_source: &dyn WeightSource, unit: usize) -> Text {
    let has_parameter_labels = weight_source.count_units() <= MAX_UNITS_WITH_THRESHOLD_LABELS;
    let parameters = [
        ("θ".into(), weight_source.get_threshold(unit)),
        (format_weight_symbol(unit, unit), weight_source.get_weight(unit, unit)),
    ];
    let parameter_labels = parameters
        .into_iter()
        .filter(|&(_, value)| has_parameter_labels && value != 0.0)
        .map(|(symbol, value)| t!("tip.value", name = Text::from_math(symbol), value = value));
    Text::join_parts([Text::from_math(format_unit_symbol("x", unit))].into_iter().chain(parameter_labels), ",  ")
}

fn build_unit_graph<M: RecurrentModel>(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<M>();
    let unit_count = count_units::<M>(context);
    let palette = context.palette;
    let [width, height] = context.frame_size;
    if unit_count > MAX_DRAWN_UNITS {
        return build_unit_limit_message(MAX_DRAWN_UNITS).into();
    }
    let weight_source = instance.model.get_weight_source();
    let outputs = instance.model.compute_outputs(&instance.state);
    let unit_radius = (0.7 * height / unit_count.max(1) as f64).clamp(9.0, 24.0);
    let y_radius = (height / 2.0 - unit_radius - 26.0).max(10.0);
    let x_radius = (width / 2.0 - unit_radius - 80.0).clamp(10.0, 1.35 * y_radius);
    let compute_direction = |unit: usize| {
        let (sin, cos) = (TAU * (unit as f64 / unit_count as f64 - if unit_count == 2 { 0.25 } else { 0.0 })).sin_cos();
        [sin, cos]
    };
    // With an odd `unit_count`, no unit is at the bottom of the ellipse, so the layout is shifted down to center it.
    let center_y =
        height / 2.0 - y_radius * (1.0 + compute_direction(unit_count / 2)[1]) / 2.0 * f64::from(unit_count > 2);
    let positions: Vec<_> = (0..unit_count)
        .map(compute_direction)
        .map(|[x, y]| [width / 2.0 + x_radius * x, center_y + y_radius * y])
        .collect();

    let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));
    let active_unit =
        context.get_highlighted_update_index().filter(|_| context.run.get_step_counter().get_epoch_length() > 1);
    add_weight_edges(&mut figure, weight_source, &positions, unit_radius, active_unit, palette);
    for (unit, (&position, &output)) in positions.iter().zip(&outputs).enumerate() {
        if active_unit == Some(unit) {
            add_active_unit_highlight(&mut figure, position, unit_radius, palette);
        }
        add_unit(&mut figure, position, unit_radius, unit, output, palette);
        let [x, y] = compute_direction(unit);
        let anchor = if x.abs() < 0.3 {
            TextAnchor::Center
        } else if x > 0.0 {
            TextAnchor::Left
        } else {
            TextAnchor::Right
        };
        let offset = [x * (unit_radius + 11.0), y * (unit_radius + 17.0)];
        let label = Shape::new_label(position, format_unit_label(weight_source, unit), palette.foreground);
        figure
            .add_shape(label.with_font_size(13.0).with_anchor(anchor, offset))
            .set_highlight_id(get_threshold_highlight_id(unit));
    }
    figure.caption = t!("recurrent.graph.caption");
    figure.into()
}

/// Adds one line for each symmetric pair of weights, and one arrow for each other nonzero weight.
fn add_weight_edges(
    figure: &mut Figure,
    weight_source: &dyn WeightSource,
    positions: &[Point],
    unit_radius: f64,
    active_unit: Option<usize>,
    palette: &Palette,
) {
    let unit_count = positions.len();
    let has_labels = unit_count <= MAX_UNITS_WITH_WEIGHT_LABELS;
    let pairs = (0..unit_count * unit_count).map(|index| (index / unit_count, index % unit_count));
    let edges: Vec<_> =
        pairs.filter(|&(unit, input)| unit != input && weight_source.get_weight(unit, input) != 0.0).collect();
    let max_magnitude =
        edges.iter().map(|&(unit, input)| weight_source.get_weight(unit, input).abs()).fold(0.0, f64::max);
    let mut labels = Vec::new();
    for (unit, input) in edges {
        let weight = weight_source.get_weight(unit, input);
        let is_symmetric = weight == weight_source.get_weight(input, unit);
        // The line of a symmetric pair represents the weight into `active_unit`, which this step's net input uses.
        if is_symmetric && (active_unit == Some(input) || (active_unit != Some(unit) && unit > input)) {
            continue;
        }
        let is_emphasized = has_labels || active_unit == Some(unit);
        let stroke_width = 1.0 + if is_emphasized { 3.0 } else { 1.5 } * weight.abs() / max_magnitude;
        let color = palette.get_sign_color(weight).multiply_alpha(if is_emphasized { 0.9 } else { 0.45 });
        let stroke = Stroke { is_dashed: weight < 0.0, ..Stroke::new(stroke_width, color) };
        let [start, end] = [positions[input], positions[unit]];
        let (shape, label_position) = if is_symmetric {
            // Edges between opposite units cross at the center, so their labels are moved off the midpoint.
            let fraction = if unit_count > 3 && 2 * unit.abs_diff(input) == unit_count { 0.35 } else { 0.5 };
            let label_position = lerp_point(positions[unit.min(input)], positions[unit.max(input)], fraction);
            (Shape::Polyline(vec![start, end], stroke), label_position)
        } else {
            let length = compute_distance(start, end).max(1.0);
            // A perpendicular offset separates the two arrows of a pair.
            let compute_offset_point = |fraction: f64| {
                let [x, y] = lerp_point(start, end, fraction);
                [x + 9.0 * (end[1] - start[1]) / length, y - 9.0 * (end[0] - start[0]) / length]
            };
            let endpoints = [unit_radius / length, 1.0 - (unit_radius + 2.0) / length].map(compute_offset_point);
            (Shape::Arrow(endpoints, stroke), compute_offset_point(0.66))
        };
        let symbol = Text::from_math(format_weight_symbol(unit, input));
        let tooltip = t!("tip.value", name = symbol, value = number::format_round_trip(weight));
        figure.add_shape(shape).set_highlight_id(get_weight_highlight_id(unit, input)).set_tooltip(tooltip);
        if has_labels {
            let label = Shape::new_label(label_position, weight, palette.foreground);
            labels.push(label.with_font_size(13.0).with_background(palette.background));
        }
    }
    for label in labels {
        figure.add_shape(label);
    }
}

//! The state-transition graph: the y coordinate is the energy, and each basin of attraction has one column.

use super::{build_unit_limit_message, count_units, format_state};
use crate::data::patterns::encode_pattern;
use crate::explain::HighlightId;
use crate::figure::{
    AxisScale, Bounds, Figure, MarkerShape, Palette, Point, Shape, Stroke, Swatch, TextAnchor, compute_distance, ticks,
};
use crate::i18n::{Text, number};
use crate::models::Change;
use crate::models::common::recurrent::RecurrentModel;
use crate::models::common::recurrent::landscape::{
    EnergyLandscape, MAX_ENUMERATED_UNITS, decode_state_index, encode_state_index,
};
use crate::t;
use crate::views::{Action, Gesture, PointerEvent, ViewContext};

/// The maximum state count for which all states have labels and all transitions have arrowheads.
const MAX_LABELED_STATES: usize = 32;
/// In pixels.
const AXIS_WIDTH: f64 = 44.0;

/// Maps energies to y coordinates in pixels.
struct EnergyScale {
    energy_range: [f64; 2],
    plot_bounds: Bounds,
}

impl EnergyScale {
    fn to_pixel_y(&self, energy: f64) -> f64 {
        let [min, max] = self.energy_range;
        let fraction = if max > min { (energy - min) / (max - min) } else { 0.5 };
        self.plot_bounds.denormalize_point([0.0, fraction])[1]
    }

    fn add_axis(&self, figure: &mut Figure, palette: &Palette) {
        let [min, max] = self.energy_range;
        let [right, top] = self.plot_bounds.max;
        let axis_label =
            Shape::new_label([AXIS_WIDTH - 8.0, top + 16.0], Text::from_math("E"), palette.muted_foreground);
        figure.add_shape(axis_label.with_anchor(TextAnchor::Right, [0.0; 2]));
        if max <= min {
            return;
        }
        let spacing = ticks::compute_spacing(AxisScale::Linear, max - min, self.plot_bounds.get_size()[1], false);
        for tick in ticks::iter_positions(min, max, spacing) {
            let endpoints = [AXIS_WIDTH, right].map(|x| [x, self.to_pixel_y(tick)]);
            figure.add_shape(Shape::Polyline(endpoints.to_vec(), Stroke::new(1.0, palette.border.multiply_alpha(0.6))));
            let text = ticks::format_label(AxisScale::Linear, tick, spacing);
            let label = Shape::new_label(endpoints[0], text, palette.muted_foreground);
            figure.add_shape(label.with_font_size(11.0).with_anchor(TextAnchor::Right, [-6.0, 0.0]));
        }
    }
}

/// Returns the pixel position of each state. States of one basin within `row_height` pixels of each other form a row,
/// and the width of a basin's column depends on its longest row.
fn compute_state_positions(landscape: &EnergyLandscape, scale: &EnergyScale, row_height: f64) -> Vec<Point> {
    let compute_y = |state: usize| scale.to_pixel_y(landscape.energies[state]);
    let get_basin = |state: usize| landscape.nearest_attractors[state];
    let mut states = Vec::from_iter(0..landscape.energies.len());
    states.sort_by(|&a, &b| get_basin(a).cmp(&get_basin(b)).then(compute_y(a).total_cmp(&compute_y(b))));
    let split_into_rows = |mut remaining_states: &[usize]| {
        let mut rows = Vec::new();
        while let Some(&lowest_state) = remaining_states.first() {
            let row_length =
                remaining_states.partition_point(|&state| compute_y(state) <= compute_y(lowest_state) + row_height);
            rows.push(remaining_states[..row_length].to_vec());
            remaining_states = &remaining_states[row_length..];
        }
        rows
    };
    let basins: Vec<_> = states.chunk_by(|&a, &b| get_basin(a) == get_basin(b)).map(split_into_rows).collect();
    let compute_basin_width = |rows: &Vec<Vec<usize>>| rows.iter().map(Vec::len).max().unwrap_or(0) as f64 + 1.0;
    let total_width: f64 = basins.iter().map(compute_basin_width).sum();
    let mut basin_left = 0.0;
    let mut positions = vec![[0.0; 2]; states.len()];
    for rows in &basins {
        let basin_width = compute_basin_width(rows);
        for (row_index, row) in rows.iter().enumerate() {
            // Single-state rows alternate left and right, so that an arrow does not cross the states in between.
            let offset = if row_index > 0 && row.len() == 1 { [0.25, -0.25][row_index % 2] * basin_width } else { 0.0 };
            let mut row = row.clone();
            row.sort_unstable();
            for (index, &state) in row.iter().enumerate() {
                let x = basin_left + offset + basin_width * (index as f64 + 0.5) / row.len() as f64;
                positions[state] = [scale.plot_bounds.denormalize_point([x / total_width, 0.0])[0], compute_y(state)];
            }
        }
        basin_left += basin_width;
    }
    positions
}

/// Adds an arrow that ends `clearance` pixels from both states. It is curved to avoid collinear states and the
/// reverse transition.
fn add_transition_arrow(figure: &mut Figure, [source, target]: [Point; 2], clearance: f64, stroke: Stroke) {
    let length = compute_distance(source, target).max(1.0);
    let [dx, dy] = [target[0] - source[0], target[1] - source[1]];
    let compute_point = |fraction: f64| {
        let normal_offset = 4.0 * fraction * (1.0 - fraction) * (16.0 / length).min(0.2);
        [source[0] + fraction * dx - normal_offset * dy, source[1] + fraction * dy + normal_offset * dx]
    };
    let start_fraction = (clearance / length).min(0.3);
    let head_fraction = (1.0 - (clearance + 10.0) / length).max(0.4);
    let end_fraction = (1.0 - clearance / length).max(0.7);
    let fractions = (0..=12).map(|index| start_fraction + (head_fraction - start_fraction) * f64::from(index) / 12.0);
    figure.add_shape(Shape::Polyline(fractions.map(compute_point).collect(), stroke));
    figure.add_shape(Shape::Arrow([head_fraction, end_fraction].map(compute_point), stroke));
}

/// Builds the graph with `unit_states` highlighted. `landscape` is `None` above `MAX_ENUMERATED_UNITS` units.
pub fn build_figure(
    context: &ViewContext,
    landscape: Option<&EnergyLandscape>,
    unit_states: &[bool],
    off_value: f64,
) -> Figure {
    let Some(landscape) = landscape else { return build_unit_limit_message(MAX_ENUMERATED_UNITS) };
    let palette = context.palette;
    let [width, height] = context.frame_size;
    let state_count = landscape.energies.len();
    let scale = EnergyScale {
        energy_range: [f64::min, f64::max]
            .map(|reducer| landscape.energies.iter().copied().reduce(reducer).unwrap_or(0.0)),
        plot_bounds: Bounds::new([AXIS_WIDTH + 6.0, width - 44.0], [30.0, (height - 30.0).max(31.0)]),
    };
    let has_labels = state_count <= MAX_LABELED_STATES;
    let base_radius = (24.0 / (state_count as f64).sqrt()).clamp(2.0, 7.0);
    let positions = compute_state_positions(landscape, &scale, if has_labels { 20.0 } else { 2.0 * base_radius });
    let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));
    scale.add_axis(&mut figure, palette);

    let current_state = encode_state_index(unit_states);
    figure.add_shape(Shape::new_marker(
        positions[current_state],
        MarkerShape::Circle,
        base_radius + 9.0,
        palette.highlight,
    ));
    figure.add_shape(Shape::new_ring(
        positions[current_state],
        base_radius + 9.0,
        Stroke::new(1.5, palette.foreground),
    ));
    let transitions =
        (0..state_count).flat_map(|source| landscape.successors[source].iter().map(move |&target| [source, target]));
    let get_endpoints = |transition: [usize; 2]| transition.map(|state| positions[state]);
    let opacity = (2.4 / (state_count as f64).sqrt()).min(0.7);
    let default_stroke = Stroke::new(1.0, palette.muted_foreground.multiply_alpha(opacity));
    if !has_labels {
        figure.add_shape(Shape::Segments(transitions.clone().map(get_endpoints).collect(), default_stroke));
    }
    for transition @ [source, _] in transitions.filter(|&[source, _]| has_labels || source == current_state) {
        let stroke = if source == current_state { Stroke::new(1.8, palette.foreground) } else { default_stroke };
        add_transition_arrow(&mut figure, get_endpoints(transition), base_radius + 3.0, stroke);
    }

    let format_state_index = |state: usize| format_state(&decode_state_index(state, unit_states.len()), off_value);
    for (state, &position) in positions.iter().enumerate() {
        let basin = landscape.nearest_attractors[state];
        let attractor = &landscape.attractors[basin];
        // The offset of 2 skips the first two palette colors, which denote the signs of units and weights.
        let color = palette.get_class_color(basin + 2);
        let (marker_shape, radius, fill, role_name) = match attractor.contains(&state) {
            true if attractor.len() == 1 => (MarkerShape::Star, base_radius.max(5.0) + 1.0, color, "fixed"),
            true => (MarkerShape::Diamond, base_radius.max(4.0), color, "cycle"),
            false if landscape.is_order_dependent[state] => {
                (MarkerShape::Circle, base_radius, palette.background, "contested")
            }
            false => (MarkerShape::Circle, base_radius, color, "basin"),
        };
        let state_text = format_state_index(state);
        let role = t!(format!("landscape.{role_name}.tip"), end = format_state_index(attractor[0]));
        let energy = number::format_fixed(landscape.energies[state], 4);
        figure
            .add_shape(Shape::Marker { position, marker_shape, radius, fill, outline: Stroke::new(1.2, color) })
            .set_highlight_id(HighlightId::Handle(state))
            .set_tooltip(t!("landscape.tip", state = &state_text, energy = energy, role = role));

        // The label of a non-attractor state is omitted if it would cover a state on its right; the tooltip remains.
        let label_right = position[0] + (base_radius + 14.0 + 9.0 * unit_states.len() as f64);
        let is_right_side_free =
            || !positions.iter().any(|&[x, y]| x > position[0] && x < label_right && (y - position[1]).abs() < 14.0);
        if (has_labels && (is_right_side_free() || marker_shape != MarkerShape::Circle))
            || (marker_shape == MarkerShape::Star && landscape.attractors.len() <= 6)
        {
            let font_size = if state_count <= 16 { 13.0 } else { 11.0 };
            let label = Shape::new_label(position, state_text, palette.foreground).with_font_size(font_size);
            let (anchor, offset) = match marker_shape {
                MarkerShape::Star => (TextAnchor::Center, [0.0, -radius - 14.0]),
                _ if !is_right_side_free() => (TextAnchor::Center, [0.0, radius + 14.0]),
                _ => (TextAnchor::Left, [radius + if state == current_state { 11.0 } else { 4.0 }, 3.0]),
            };
            figure
                .add_shape(label.with_anchor(anchor, offset).with_background(palette.background.multiply_alpha(0.75)));
        }
    }
    add_legend_and_caption(&mut figure, landscape, palette);
    figure
}

fn add_legend_and_caption(figure: &mut Figure, landscape: &EnergyLandscape, palette: &Palette) {
    for (is_cycle, marker_shape, catalog_key) in
        [(false, MarkerShape::Star, "landscape.fixed"), (true, MarkerShape::Diamond, "landscape.cycle")]
    {
        if landscape.attractors.iter().any(|attractor| (attractor.len() > 1) == is_cycle) {
            figure.legend.push((Swatch::Marker(marker_shape, palette.muted_foreground), t!(catalog_key)));
        }
    }
    let caption_key =
        if landscape.is_order_dependent.contains(&true) { "landscape.caption.contested" } else { "landscape.caption" };
    figure.caption = t!(caption_key, count = landscape.attractors.len());
}

/// Returns the actions that restart the run from the clicked state, if any.
pub fn handle_state_click<M: RecurrentModel>(
    context: &ViewContext,
    event: &PointerEvent,
    off_value: f64,
) -> Vec<Action> {
    let (Gesture::Click, Some(HighlightId::Handle(state))) = (event.gesture, event.highlight_id) else {
        return Vec::new();
    };
    let unit_states = decode_state_index(state, count_units::<M>(context).min(MAX_ENUMERATED_UNITS));
    vec![Action::change_setting(M::KEYS.initial_state, encode_pattern(&unit_states, off_value)), Change::Restart.into()]
}

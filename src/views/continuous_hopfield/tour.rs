//! The traveling salesman problem (TSP): the editable city map beside the city–position permutation matrix.

use std::sync::Arc;

use super::{get_continuous_hopfield_model, is_tsp};
use crate::error::{Error, Result};
use crate::explain::HighlightId;
use crate::figure::{Bounds, Color, Figure, Image, MarkerShape, Palette, Point, Shape, Stroke, TextAnchor};
use crate::i18n::{Text, number};
use crate::math::random::SeededRng;
use crate::models::common::recurrent::equations::get_unit_highlight_id;
use crate::models::continuous_hopfield::tsp::{DecodedTour, TspInstance};
use crate::models::continuous_hopfield::{ContinuousHopfield, ContinuousHopfieldSettings};
use crate::t;
use crate::views::recurrent::coordinate_map::{self, CoordinateMap};
use crate::views::recurrent::matrix::MatrixLayout;
use crate::views::recurrent::weight_editor;
use crate::views::{Action, Control, Gesture, PointerEvent, View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View {
    is_available: is_tsp,
    build_toolbar: |_| vec![Control::new_label(t!("tsp.instructions"))],
    handle_pointer,
    ..View::new("tour", ViewLocation::Canvas, build_tour_diagram)
};

/// Formats the index `city` as A, B, … Z, A2, B2, …, to distinguish cities from the numbered tour positions.
pub fn format_city_name(city: usize) -> String {
    let letter = char::from(b'A' + (city % 26) as u8);
    if city < 26 { letter.into() } else { format!("{letter}{}", city / 26 + 1) }
}

fn get_cities<'a>(context: &ViewContext<'a>) -> &'a [Point] {
    get_continuous_hopfield_model(context).get_tsp_instance().map_or(&[], |tsp| &tsp.cities)
}

fn get_outputs<'a>(context: &ViewContext<'a>) -> &'a [f64] {
    &context.get_instance::<ContinuousHopfield>().scratch.current_dynamics.outputs
}

fn build_coordinate_map(context: &ViewContext) -> CoordinateMap {
    let [width, height] = context.frame_size;
    CoordinateMap::new(get_cities(context), Bounds::new([0.0, 0.58 * width], [0.0, height]))
}

fn has_stopped(context: &ViewContext) -> bool {
    context.run.get_stop_reason().is_some()
}

/// Describes whether the outputs encode a valid tour, and compares its length with the optimum if that is known.
pub fn format_tour_status(context: &ViewContext, tsp: &TspInstance) -> Text {
    let Some(tour) = tsp.decode_tour(get_outputs(context)).to_valid_tour() else {
        return t!(if has_stopped(context) { "tsp.invalid" } else { "tsp.not_converged" });
    };
    let length = tsp.compute_tour_length(&tour);
    let length_text = number::format_fixed(length, 4);
    match tsp.get_shortest_tour_length() {
        Some(min_length) if length <= min_length * (1.0 + 1e-9) => t!("tsp.shortest", length = length_text),
        Some(min_length) => t!("tsp.longer", length = length_text, shortest = number::format_fixed(min_length, 4)),
        None => t!("tsp.valid", length = length_text),
    }
}

fn build_tour_diagram(context: &ViewContext) -> ViewContent {
    let Some(tsp) = get_continuous_hopfield_model(context).get_tsp_instance() else {
        return Figure::from_message(t!("tsp.too_few_cities")).into();
    };
    let outputs = get_outputs(context).to_vec();
    let palette = context.palette;
    let [width, height] = context.frame_size;
    let city_count = tsp.cities.len();
    let final_tour = has_stopped(context).then(|| tsp.decode_tour(&outputs));
    let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));
    add_city_map(&mut figure, context, tsp, final_tour.as_ref());
    figure.caption =
        context.get_displayed_model().get_blocking_reason().unwrap_or_else(|| format_tour_status(context, tsp));
    if city_count == 0 {
        return figure.into();
    }

    let side_length = (0.42 * width - 40.0).min(height - 70.0).max(1.0);
    let bounds = Bounds::from_center_size([0.79 * width + 8.0, height / 2.0 - 10.0], [side_length; 2]);
    let layout = MatrixLayout { bounds, unit_count: city_count };
    let get_color =
        |unit: usize| palette.control_background.lerp_color(palette.get_positive_color(), outputs[unit].sqrt());
    figure.add_shape(Shape::new_image(bounds, Image::from_fn([city_count; 2], get_color)));
    add_matrix_annotations(&mut figure, layout, final_tour.as_ref(), palette);
    figure.tooltip_provider = Some(Arc::new(move |position| {
        let [city, tour_position] = layout.find_entry_at(position)?;
        let unit = city * city_count + tour_position;
        let tooltip =
            t!("tsp.cell", city = format_city_name(city), stop = tour_position + 1, unit = unit + 1, x = outputs[unit]);
        Some((tooltip, Some(get_unit_highlight_id(unit))))
    }));
    figure.into()
}

/// Adds the cities and the edges between them, and marks the cities that `final_tour` does not visit exactly once.
fn add_city_map(figure: &mut Figure, context: &ViewContext, tsp: &TspInstance, final_tour: Option<&DecodedTour>) {
    const MIN_VISIBLE_EDGE_STRENGTH: f64 = 0.03;
    let palette = context.palette;
    let map = build_coordinate_map(context);
    figure.add_shape(Shape::new_rectangle(map.compute_panel_bounds(), palette.panel_background, Stroke::NONE));
    for (pair_index, strength) in tsp.compute_edge_strengths(get_outputs(context)).into_iter().enumerate() {
        let [a, b] = [pair_index / tsp.cities.len(), pair_index % tsp.cities.len()];
        if a < b && strength > MIN_VISIBLE_EDGE_STRENGTH {
            let color = palette.get_positive_color().multiply_alpha(strength.powf(0.8));
            let endpoints = [a, b].map(|city| map.to_pixel_position(tsp.cities[city]));
            figure.add_shape(Shape::Polyline(endpoints.to_vec(), Stroke::new(0.6 + 2.2 * strength.min(1.0), color)));
        }
    }
    let [center_x, center_y] = map.pixel_bounds.get_center();
    for (city, &coordinates) in tsp.cities.iter().enumerate() {
        let position = map.to_pixel_position(coordinates);
        let is_invalid = final_tour.is_some_and(|tour| tour.city_visit_counts[city] != 1);
        if is_invalid {
            figure.add_shape(Shape::new_ring(position, 10.0, Stroke::new(2.0, palette.error).with_dashes()));
        }
        figure
            .add_shape(Shape::new_marker(position, MarkerShape::Circle, 4.5, palette.foreground))
            .set_highlight_id(HighlightId::Sample(city))
            .set_tooltip(t!("tsp.city", city = format_city_name(city), location = Text::format_tuple(&coordinates)));
        // The label is offset away from the map center, where it rarely overlaps the tour.
        let (sin, cos) = (position[1] - center_y).atan2(position[0] - center_x).sin_cos();
        let label_distance = if is_invalid { 20.0 } else { 15.0 };
        let label = Shape::new_label(position, format_city_name(city), palette.foreground)
            .with_background(palette.panel_background.multiply_alpha(0.7))
            .with_anchor(TextAnchor::Center, [cos * label_distance, sin * label_distance]);
        figure.add_shape(label);
    }
}

/// Labels the rows and columns, and outlines those that do not have exactly one active unit in `final_tour`.
fn add_matrix_annotations(
    figure: &mut Figure,
    layout: MatrixLayout,
    final_tour: Option<&DecodedTour>,
    palette: &Palette,
) {
    let MatrixLayout { bounds, unit_count: city_count } = layout;
    let label_stride = (14.0 * city_count as f64 / bounds.get_size()[0]).ceil().max(1.0) as usize;
    let title_position = [bounds.get_center()[0], bounds.max[1] + 28.0];
    figure.add_shape(Shape::new_label(title_position, t!("tsp.matrix"), palette.muted_foreground));
    for index in 0..city_count {
        let diagonal_cell = layout.compute_cell_bounds(index, index);
        let row_bounds = Bounds::new([bounds.min[0], bounds.max[0]], [diagonal_cell.min[1], diagonal_cell.max[1]]);
        let column_bounds = Bounds::new([diagonal_cell.min[0], diagonal_cell.max[0]], [bounds.min[1], bounds.max[1]]);
        if index % label_stride == 0 {
            let row_label = Shape::new_label(
                row_bounds.denormalize_point([0.0, 0.5]),
                format_city_name(index),
                palette.muted_foreground,
            );
            figure
                .add_shape(row_label.with_font_size(11.0).with_anchor(TextAnchor::Right, [-5.0, 0.0]))
                .set_highlight_id(HighlightId::Sample(index));
            let column_label =
                Shape::new_label(column_bounds.denormalize_point([0.5, 1.0]), index + 1, palette.muted_foreground);
            figure.add_shape(column_label.with_font_size(11.0).with_anchor(TextAnchor::Center, [0.0, 9.0]));
        }
        let Some(tour) = final_tour else { continue };
        let active_counts = [tour.city_visit_counts[index], tour.cities_by_position[index].len()];
        for (outline_bounds, active_count) in [row_bounds, column_bounds].into_iter().zip(active_counts) {
            if active_count != 1 {
                figure.add_shape(Shape::new_rectangle(
                    outline_bounds,
                    Color::TRANSPARENT,
                    Stroke::new(1.5, palette.error),
                ));
            }
        }
    }
}

/// Returns the actions that unset the initial potentials and replace the cities.
fn build_replace_cities_actions(cities: &[Point]) -> Vec<Action> {
    let keys = ContinuousHopfieldSettings::KEYS;
    let mut actions = weight_editor::build_unset_actions(&[keys.initial_potentials.name]);
    actions.push(Action::change_setting(keys.cities.name, coordinate_map::convert_to_setting_value(cities)));
    actions
}

/// A click adds a city, a drag moves one, and a secondary click removes one.
fn handle_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    let map = build_coordinate_map(context);
    if !map.compute_panel_bounds().contains_point(event.press_position) {
        return Vec::new();
    }
    let mut cities = get_cities(context).to_vec();
    let hovered_city = match event.highlight_id {
        Some(HighlightId::Sample(city)) if city < cities.len() => Some(city),
        _ => None,
    };
    match (event.gesture, hovered_city) {
        (Gesture::Click, None) => cities.push(map.to_data_position(event.position)),
        (Gesture::Drag, Some(city)) => cities[city] = map.to_data_position(event.position),
        (Gesture::SecondaryClick, Some(city)) => {
            cities.remove(city);
        }
        _ => return Vec::new(),
    }
    build_replace_cities_actions(&cities)
}

/// Parses one `x y` row per city, or a row of all x coordinates followed by a row of all y coordinates.
fn parse_cities(input_text: &str) -> Result<Vec<Point>> {
    let rows = weight_editor::parse_matrix(&input_text.to_lowercase().replace(['x', 'y', '='], ";"))?;
    match &rows[..] {
        [xs, ys] if xs.len() == ys.len() && xs.len() > 2 => Ok(xs.iter().zip(ys).map(|(&x, &y)| [x, y]).collect()),
        rows => rows
            .iter()
            .map(|row| row[..].try_into().map_err(|_| Error::new(t!("tsp.invalid_coordinate_count"))))
            .collect(),
    }
}

/// Builds the city count input, which generates random cities, the coordinate input and the clear button.
pub fn build_controls<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let randomize_cities = |city_count: usize| {
        let mut rng = SeededRng::new(context.get_config().get_seed());
        // Coordinates are multiples of 0.001 in [0.03, 0.97), which keeps the cities off the border of the map.
        let mut sample_coordinate = || (30 + rng.sample_index(940)) as f64 / 1000.0;
        let cities: Vec<_> = (0..city_count).map(|_| [sample_coordinate(), sample_coordinate()]).collect();
        build_replace_cities_actions(&cities)
    };
    let cities_text = weight_editor::format_matrix(get_cities(context).iter().map(|city| &city[..]));
    vec![
        Control::new_integer_input("tsp.count", get_cities(context).len(), [3, 64], randomize_cities),
        Control::new_text_input("tsp.coordinates", cities_text, 1, |input_text| {
            Ok(build_replace_cities_actions(&parse_cities(input_text)?))
        }),
        Control::new_row([Control::new_button("tsp.clear", || build_replace_cities_actions(&[]))]),
    ]
}

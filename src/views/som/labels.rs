//! The label map: the class assigned to each unit. With letters as classes, it also plots the trajectory of a word,
//! as in Kohonen's phonetic typewriter.

use std::sync::Arc;

use super::cells::{self, CellLayout};
use crate::figure::{Figure, MarkerShape, Point, Shape, Stroke, Swatch, compute_distance, lerp_point};
use crate::i18n::{Text, number};
use crate::models::som::{MapMetrics, Som, compute_accuracy};
use crate::t;
use crate::views::{Action, Control, RedrawPolicy, View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View {
    redraw_policy: RedrawPolicy::Background,
    is_available: |context| context.get_dataset().is_labeled() && !context.get_dataset().train.is_empty(),
    build_toolbar,
    ..View::new("labels", ViewLocation::Canvas, build_label_map)
};

const WORD_OPTION: &str = "som.word";
const MAX_WORD_LENGTH: usize = 40;
/// Above this class count, colors and marker shapes would repeat, so cells display class names.
const MAX_MARKER_CLASSES: usize = 6;

/// Returns true if there are more than [`MAX_MARKER_CLASSES`] classes and each name is a single character.
fn has_letter_classes(context: &ViewContext) -> bool {
    let class_names = &context.get_dataset().header.class_names;
    class_names.len() > MAX_MARKER_CLASSES && class_names.iter().all(|name| name.chars().count() == 1)
}

fn build_toolbar<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    if !has_letter_classes(context) {
        return Vec::new();
    }
    let submit_word = |input_text: &str| Ok(vec![Action::set_view_option(WORD_OPTION, input_text)]);
    vec![Control::new_text_input(WORD_OPTION, context.get_view_option(WORD_OPTION).unwrap_or_default(), 1, submit_word)]
}

/// Returns the class index of each letter in [`WORD_OPTION`], skipping letters that are not class names.
fn parse_word_classes(context: &ViewContext) -> Vec<usize> {
    let input_text: String =
        context.get_view_option(WORD_OPTION).filter(|_| has_letter_classes(context)).unwrap_or_default();
    let class_names = &context.get_dataset().header.class_names;
    let find_class = |letter: char| class_names.iter().position(|name| name.eq_ignore_ascii_case(&letter.to_string()));
    input_text.chars().filter_map(find_class).take(MAX_WORD_LENGTH).collect()
}

fn build_label_map(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Som>();
    let model = &instance.model;
    let palette = context.palette;
    let dataset = context.get_config().data.clone();
    let class_names = &dataset.header.class_names;
    let metrics = model.compute_train_metrics(&instance.state, context.cancellation_flag);
    let unit_classes: Arc<[usize]> =
        model.assign_unit_classes(&instance.state.weights, &metrics, context.cancellation_flag).into();
    let palette_indices = dataset.get_palette_indices();
    let used_classes = dataset.list_used_classes();
    let has_text_labels = used_classes.len() > MAX_MARKER_CLASSES;
    let word_classes = parse_word_classes(context);
    let sample_class = context
        .get_highlighted_update_index()
        .and_then(|index| dataset.train.get_class_index(index))
        .filter(|_| has_text_labels);
    let highlighted_classes = if word_classes.is_empty() { Vec::from_iter(sample_class) } else { word_classes.clone() };

    let (mut figure, available_bounds) = cells::build_empty_figure(context);
    let layout = CellLayout::new(model.grid, available_bounds);
    let has_hits = |unit: usize| metrics.hit_counts[unit] > 0;
    let get_color = |unit: usize| {
        let class = unit_classes[unit];
        if highlighted_classes.contains(&class) {
            palette.highlight
        } else if has_text_labels {
            palette.get_sequential_color(if has_hits(unit) { 0.08 } else { 0.0 })
        } else {
            palette.get_class_color(palette_indices[class]).multiply_alpha(if has_hits(unit) { 0.3 } else { 0.13 })
        }
    };
    let format_tooltip = {
        let unit_classes = unit_classes.clone();
        let hit_counts = metrics.hit_counts.clone();
        let dataset = dataset.clone();
        move |unit: usize| {
            let class_text = t!("tip.class", class = &dataset.header.class_names[unit_classes[unit]]);
            Text::join_parts([class_text, t!("som.tip.hits", count = hit_counts[unit])], "\n")
        }
    };
    layout.add_cells(&mut figure, context, get_color, format_tooltip);
    if has_text_labels {
        let boundary_pairs = model.grid.iter_edges().filter(|&[a, b]| unit_classes[a] != unit_classes[b]);
        let segments = boundary_pairs.map(|[a, b]| layout.compute_shared_edge(a, b)).collect();
        figure.add_shape(Shape::Segments(segments, Stroke::new(1.1, palette.muted_foreground.multiply_alpha(0.8))));
    }
    for (unit, &class) in unit_classes.iter().enumerate().filter(|_| layout.cell_spacing >= 10.0) {
        let position = layout.compute_cell_center(unit);
        if has_text_labels {
            let max_character_count = 1 + (layout.cell_spacing / 18.0) as usize;
            let text: String = class_names[class].chars().take(max_character_count).collect();
            let color = if has_hits(unit) { palette.foreground } else { palette.muted_foreground.multiply_alpha(0.7) };
            let font_size = (0.55 * layout.cell_spacing).clamp(9.0, 15.0);
            figure.add_shape(Shape::new_label(position, text, color).with_font_size(font_size));
        } else if has_hits(unit) {
            let marker_shape = MarkerShape::from_palette_index(palette_indices[class]);
            let radius = (0.18 * layout.cell_spacing).min(7.0);
            figure.add_shape(Shape::new_marker(
                position,
                marker_shape,
                radius,
                palette.get_class_color(palette_indices[class]),
            ));
        }
    }
    if word_classes.is_empty() {
        layout.add_bmu_outline(&mut figure, context);
    }
    let letter_positions: Vec<_> = word_classes
        .iter()
        .filter_map(|&class| find_class_center_position(context, &layout, &metrics, class))
        .collect();
    add_word_trajectory(&mut figure, context, &letter_positions);

    if !has_text_labels {
        for &class in used_classes.iter() {
            let palette_index = palette_indices[class];
            let swatch =
                Swatch::Marker(MarkerShape::from_palette_index(palette_index), palette.get_class_color(palette_index));
            figure.legend.push((swatch, Text::from(&class_names[class])));
        }
    }
    if !highlighted_classes.is_empty() {
        let names = Text::join_parts(highlighted_classes.iter().map(|&class| &class_names[class]), " ");
        figure.legend.push((Swatch::Patch(palette.highlight), names));
    }
    let accuracy = compute_accuracy(&dataset.train, &metrics.bmu_indices, &unit_classes).max(0.0);
    figure.caption = t!("som.caption.labels", fraction = number::format_percent(accuracy));
    figure.into()
}

/// Among the best-matching units of the samples of `class`, returns the position closest to their centroid.
fn find_class_center_position(
    context: &ViewContext,
    layout: &CellLayout,
    metrics: &MapMetrics,
    class: usize,
) -> Option<Point> {
    let train_rows = &context.get_dataset().train;
    let class_bmus =
        metrics.bmu_indices.iter().enumerate().filter(|&(row, _)| train_rows.get_class_index(row) == Some(class));
    let positions: Vec<_> = class_bmus.map(|(_, &unit)| layout.compute_cell_center(unit)).collect();
    let centroid =
        [0, 1].map(|axis| positions.iter().map(|position| position[axis]).sum::<f64>() / positions.len() as f64);
    positions.into_iter().min_by(|a, b| compute_distance(*a, centroid).total_cmp(&compute_distance(*b, centroid)))
}

/// Adds an arrow between consecutive `letter_positions`, shortened at both ends so that it does not cover the letters.
fn add_word_trajectory(figure: &mut Figure, context: &ViewContext, letter_positions: &[Point]) {
    const CLEARANCE_PIXELS: f64 = 8.0;
    for &[start, end] in letter_positions.array_windows() {
        let length = compute_distance(start, end);
        if length > 2.0 * CLEARANCE_PIXELS {
            let inset = CLEARANCE_PIXELS / length;
            let endpoints = [inset, 1.0 - inset].map(|fraction| lerp_point(start, end, fraction));
            figure.add_shape(Shape::Arrow(endpoints, Stroke::new(2.2, context.palette.accent)));
        }
    }
}

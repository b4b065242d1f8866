//! The markers, tooltips and legend entries of a dataset's samples.

use super::InputPlane;
use crate::data::{Dataset, Split};
use crate::explain::HighlightId;
use crate::figure::{Bounds, Color, Figure, Image, MarkerShape, Point, Shape, Stroke, Swatch};
use crate::i18n::{Text, number};
use crate::t;
use crate::views::ViewContext;
use crate::views::grid::find_grid_cell;

/// A split with more samples is rasterized into one image.
const MAX_SAMPLE_MARKERS: usize = 1200;
const MAX_LEGEND_ENTRIES: usize = 8;
const MAX_TOOLTIP_INPUTS: usize = 16;

/// The predicted class index of each row. The default value has no predictions.
#[derive(Default)]
pub struct Predictions {
    pub train_classes: Vec<Option<usize>>,
    pub test_classes: Vec<Option<usize>>,
    /// One flag per training row.
    pub is_misclassified: Vec<bool>,
}

impl Predictions {
    fn get_class(&self, split: Split, row: usize) -> Option<usize> {
        let classes = if split == Split::Train { &self.train_classes } else { &self.test_classes };
        classes.get(row).copied().flatten()
    }
}

/// Adds the samples and their legend entries to `figure`.
/// Test samples are hollow, misclassified samples have a cross, and the active sample has a ring.
pub fn add_samples(figure: &mut Figure, context: &ViewContext, plane: &InputPlane, predictions: &Predictions) {
    let dataset = context.get_dataset();
    let palette = context.palette;
    let palette_indices = dataset.get_palette_indices();
    let get_class_style = |class: Option<usize>| match class.filter(|_| dataset.is_labeled()) {
        Some(class) => {
            let palette_index = palette_indices[class];
            (MarkerShape::from_palette_index(palette_index), palette.get_class_color(palette_index))
        }
        None => (MarkerShape::Circle, palette.muted_foreground),
    };
    let radius = (7.5 - 1.3 * (dataset.count_samples().max(10) as f64).log10()).clamp(2.5, 6.5);
    let visible_bounds = figure.camera.compute_visible_bounds(context.frame_size);
    let pixel_size = context.compute_pixel_size(visible_bounds);

    for split in [Split::Train, Split::Test] {
        let rows = dataset.get_split(split);
        let get_position = |row: usize| plane.project_inputs(rows.get_row_inputs(row));
        // An unlabeled sample takes the style of its predicted class.
        let get_row_style =
            |row: usize| get_class_style(rows.get_class_index(row).or(predictions.get_class(split, row)));
        if rows.count_rows() > MAX_SAMPLE_MARKERS {
            let colored_points = (0..rows.count_rows()).map(|row| (get_position(row), get_row_style(row).1));
            let image = rasterize_points(visible_bounds, context.frame_size, colored_points);
            figure.add_shape(Shape::new_image(visible_bounds, image));
            continue;
        }
        for row in 0..rows.count_rows() {
            let position = get_position(row);
            let predicted_class = predictions.get_class(split, row);
            let (marker_shape, color) = get_row_style(row);
            let (fill, outline, highlight_id) = match split {
                Split::Train => (color, Stroke::new(1.0, palette.background), HighlightId::Sample(row)),
                Split::Test => (palette.background, Stroke::new(1.6, color), HighlightId::TestSample(row)),
            };
            figure
                .add_shape(Shape::Marker { position, marker_shape, radius, fill, outline })
                .set_highlight_id(highlight_id)
                .set_tooltip(build_sample_tooltip(dataset, split, row, predicted_class));
            let is_misclassified = match split {
                Split::Train => predictions.is_misclassified.get(row) == Some(&true),
                Split::Test => rows
                    .get_class_index(row)
                    .zip(predicted_class)
                    .is_some_and(|(actual, predicted)| actual != predicted),
            };
            if is_misclassified {
                let cross_position = [0, 1].map(|axis| position[axis] + (radius + 3.0) * pixel_size[axis]);
                figure.add_shape(Shape::new_marker(cross_position, MarkerShape::Cross, 0.55 * radius, palette.error));
            }
        }
    }
    if let Some(row) = context.get_highlighted_update_index().filter(|&row| row < dataset.train.count_rows()) {
        let position = plane.project_inputs(dataset.train.get_row_inputs(row));
        figure.add_shape(Shape::new_ring(position, radius + 7.0, Stroke::new(1.8, palette.foreground)));
    }

    let mut classes = dataset.list_used_classes();
    classes.sort_by_key(|&class| palette_indices[class]);
    for class in classes.into_iter().take(MAX_LEGEND_ENTRIES) {
        let (marker_shape, color) = get_class_style(Some(class));
        figure.legend.push((Swatch::Marker(marker_shape, color), (&dataset.header.class_names[class]).into()));
    }
    if (1..=MAX_SAMPLE_MARKERS).contains(&dataset.test.count_rows()) {
        figure.legend.push((Swatch::Ring(palette.muted_foreground), t!("legend.test")));
    }
    if predictions.is_misclassified.contains(&true) && dataset.train.count_rows() <= MAX_SAMPLE_MARKERS {
        figure.legend.push((Swatch::Marker(MarkerShape::Cross, palette.error), t!("legend.wrong")));
    }
}

fn build_sample_tooltip(dataset: &Dataset, split: Split, row: usize, predicted_class: Option<usize>) -> Text {
    let rows = dataset.get_split(split);
    let class_names = &dataset.header.class_names;
    let inputs: Vec<_> = rows
        .get_row_inputs(row)
        .iter()
        .take(MAX_TOOLTIP_INPUTS)
        .map(|&value| number::format_round_trip(value))
        .collect();
    let title_key = if split == Split::Train { "tip.sample" } else { "tip.test_point" };
    let actual_class = rows.get_class_index(row).filter(|_| dataset.is_labeled());

    let mut lines = vec![t!(title_key, number = row + 1, inputs = inputs.join(", "))];
    lines.extend(actual_class.map(|class| t!("tip.class", class = &class_names[class])));
    lines.extend(predicted_class.map(|class| t!("tip.predicted", class = &class_names[class])));
    Text::join_parts(lines, "\n")
}

/// Draws `colored_points` into an image of `visible_bounds` at half the resolution of `frame_size`.
fn rasterize_points(
    visible_bounds: Bounds,
    frame_size: [f64; 2],
    colored_points: impl Iterator<Item = (Point, Color)>,
) -> Image {
    let [width, height] = frame_size.map(|length| (length / 2.0).clamp(1.0, 1000.0) as usize);
    let mut image = Image::from_fn([width, height], |_| Color::TRANSPARENT);
    for (position, color) in colored_points.filter(|(position, _)| visible_bounds.contains_point(*position)) {
        let [column, row] = find_grid_cell(visible_bounds.normalize_point(position), [width, height]);
        image.pixels[row * width + column] = color;
    }
    image
}

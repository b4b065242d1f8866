//! The weight matrix as a heat map.

use std::sync::Arc;

use super::{MAX_DRAWN_UNITS, count_units};
use crate::figure::{Bounds, Color, Figure, Image, Palette, Point, Shape, Stroke};
use crate::i18n::{Text, number};
use crate::models::common::recurrent::RecurrentModel;
use crate::models::common::recurrent::equations::{format_weight_symbol, get_weight_highlight_id};
use crate::t;
use crate::views::{View, ViewContent, ViewContext, ViewLocation};

/// Matrices with more rows are subsampled. The value is prime, so that the sampling stride does not alias with
/// the period of the weights, which is the column count of the pattern grid.
const MAX_RESOLUTION: usize = 181;
/// In pixels.
const MIN_LABELED_CELL_SIZE: f64 = 16.0;

pub const fn create_view<M: RecurrentModel>() -> View {
    View::new("weight-matrix", ViewLocation::SidePanel, build_weight_matrix::<M>)
}

/// The pixel layout of a `unit_count` × `unit_count` matrix.
#[derive(Clone, Copy)]
pub struct MatrixLayout {
    pub bounds: Bounds,
    pub unit_count: usize,
}

impl MatrixLayout {
    fn get_resolution(&self) -> usize {
        self.unit_count.min(MAX_RESOLUTION)
    }

    /// Returns the row and the column of the entry displayed at `position`.
    pub fn find_entry_at(&self, position: Point) -> Option<[usize; 2]> {
        let [x_fraction, y_fraction] = self.bounds.normalize_point(position);
        let resolution = self.get_resolution();
        let compute_index = |fraction: f64| {
            let cell_index = ((fraction * resolution as f64) as usize).min(resolution.saturating_sub(1));
            cell_index * self.unit_count / resolution
        };
        (resolution > 0 && self.bounds.contains_point(position))
            .then(|| [1.0 - y_fraction, x_fraction].map(compute_index))
    }

    pub fn compute_cell_bounds(&self, row: usize, column: usize) -> Bounds {
        let compute_fraction = |index: usize| (index as f64 + 0.5) / self.unit_count as f64;
        let center = self.bounds.denormalize_point([compute_fraction(column), 1.0 - compute_fraction(row)]);
        Bounds::from_center_size(center, self.bounds.get_size().map(|length| length / self.unit_count as f64))
    }

    /// Adds a heat map of `get_entry(row, column)`, with value labels if they fit.
    /// Returns the maximum magnitude of the displayed entries.
    pub fn add_heat_map(&self, figure: &mut Figure, palette: &Palette, get_entry: impl Fn(usize, usize) -> f64) -> f64 {
        let resolution = self.get_resolution();
        let compute_index = |cell_index: usize| cell_index * self.unit_count / resolution;
        let values: Vec<_> = (0..resolution * resolution)
            .map(|cell| get_entry(compute_index(cell / resolution), compute_index(cell % resolution)))
            .collect();
        let max_magnitude = values.iter().fold(0.0, |max: f64, value| max.max(value.abs()));
        let cell_size = self.bounds.get_size()[0] / self.unit_count as f64;
        let has_labels = cell_size >= MIN_LABELED_CELL_SIZE;
        let max_opacity = if has_labels { 0.55 } else { 1.0 };
        let color_scale = max_opacity / max_magnitude.max(f64::MIN_POSITIVE);
        let image = Image::from_fn([resolution; 2], |cell| palette.get_diverging_color(color_scale * values[cell]));
        figure.add_shape(Shape::new_image(self.bounds, image));
        figure.add_shape(Shape::new_rectangle(self.bounds, Color::TRANSPARENT, Stroke::new(1.0, palette.border)));

        let labels: Vec<_> =
            values.iter().filter(|_| has_labels).map(|&value| number::format_fixed(value, 2)).collect();
        let max_label_length = labels.iter().map(|label| label.chars().count()).max().unwrap_or(1);
        let font_size = (1.45 * cell_size / max_label_length as f64).min(0.6 * cell_size).min(13.0);
        if font_size >= 8.5 {
            for (cell, label) in labels.into_iter().enumerate() {
                let center = self.compute_cell_bounds(cell / resolution, cell % resolution).get_center();
                figure.add_shape(Shape::new_label(center, label, palette.foreground).with_font_size(font_size));
            }
        }
        max_magnitude
    }
}

fn build_weight_matrix<M: RecurrentModel>(context: &ViewContext) -> ViewContent {
    let model = context.get_instance::<M>().model.clone();
    let unit_count = count_units::<M>(context);
    let [width, height] = context.frame_size;
    let side_length = (width.min(height) - 6.0).min(56.0 * unit_count as f64).max(1.0);
    let bounds = Bounds::from_center_size([width / 2.0, height / 2.0], [side_length; 2]);
    let layout = MatrixLayout { bounds, unit_count };
    let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));
    let get_weight = |unit, input| model.get_weight_source().get_weight(unit, input);
    let max_magnitude = layout.add_heat_map(&mut figure, context.palette, get_weight);
    if unit_count <= MAX_DRAWN_UNITS {
        for unit in 0..unit_count {
            for input in 0..unit_count {
                let cell =
                    Shape::new_rectangle(layout.compute_cell_bounds(unit, input), Color::TRANSPARENT, Stroke::NONE);
                figure.add_shape(cell).set_highlight_id(get_weight_highlight_id(unit, input));
            }
        }
    }
    if let Some(unit) =
        context.get_highlighted_update_index().filter(|_| context.run.get_step_counter().get_epoch_length() > 1)
    {
        let row_center = [width / 2.0, layout.compute_cell_bounds(unit, 0).get_center()[1]];
        let row_size = [side_length + 4.0, (side_length / unit_count as f64).max(3.0)];
        let outline = Stroke::new(1.2, context.palette.foreground);
        figure.add_shape(Shape::new_rectangle(
            Bounds::from_center_size(row_center, row_size),
            Color::TRANSPARENT,
            outline,
        ));
    }
    let caption_key = if unit_count > MAX_RESOLUTION { "recurrent.matrix.sampled" } else { "recurrent.matrix.caption" };
    figure.caption = t!(caption_key, largest = max_magnitude, samples = MAX_RESOLUTION);
    figure.tooltip_provider = Some(Arc::new(move |position| {
        let [unit, input] = layout.find_entry_at(position)?;
        let symbol = Text::from_math(format_weight_symbol(unit, input));
        let value = number::format_round_trip(model.get_weight_source().get_weight(unit, input));
        Some((t!("tip.value", name = symbol, value = value), Some(get_weight_highlight_id(unit, input))))
    }));
    figure.into()
}

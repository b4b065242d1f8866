//! The figure of the pattern editor: the probe grid, the initial state and the stored patterns.

use std::sync::Arc;

use super::PatternEditor;
use super::layout::{CAPTION_HEIGHT, EditorLayout, HEADING_HEIGHT, fit_grid_to_bounds};
use crate::data::patterns::PatternDimensions;
use crate::explain::HighlightId;
use crate::figure::{Bounds, Color, Figure, Image, Mark, MarkerShape, Palette, Shape, Stroke};
use crate::i18n::Text;
use crate::t;
use crate::views::ViewContext;

/// Up to this unit count, each cell is a separate mark that is highlighted with its unit in the equations.
const MAX_INTERACTIVE_CELLS: usize = 256;

/// Model-specific additions to the editor's figure.
#[derive(Clone, Debug, Default)]
pub struct PatternAnnotations {
    /// The index of the unit being updated.
    pub active_unit: Option<usize>,
    /// The caption below each stored pattern.
    pub captions: Vec<Text>,
    /// The indices of the stored patterns to outline.
    pub highlighted_patterns: Vec<usize>,
}

/// Adds an image of `pattern` scaled to fit `available_bounds` (in pixels), and returns the image's mark.
pub fn add_thumbnail<'a>(
    figure: &'a mut Figure,
    available_bounds: Bounds,
    dimensions: PatternDimensions,
    pattern: &[bool],
    palette: &Palette,
) -> &'a mut Mark {
    let get_color = |unit: usize| match pattern.get(unit) {
        Some(true) => palette.get_positive_color(),
        Some(false) => palette.control_background,
        None => Color::TRANSPARENT,
    };
    let bounds = fit_grid_to_bounds(dimensions, available_bounds, f64::MAX);
    let image_size = [dimensions.column_count, dimensions.count_rows()];
    let image_mark_index = figure.marks.len();
    figure.add_shape(Shape::new_image(bounds, Image::from_fn(image_size, get_color)));
    let cell_size = bounds.get_size()[0] / dimensions.column_count as f64;
    if cell_size >= 10.0 {
        let iter_fractions =
            |axis: usize| (1..image_size[axis]).map(move |index| index as f64 / image_size[axis] as f64);
        let vertical_lines = iter_fractions(0).map(|x| [0.0, 1.0].map(|y| bounds.denormalize_point([x, y])));
        let horizontal_lines = iter_fractions(1).map(|y| [0.0, 1.0].map(|x| bounds.denormalize_point([x, y])));
        let stroke = Stroke::new((cell_size / 20.0).max(1.0), palette.background);
        figure.add_shape(Shape::Segments(vertical_lines.chain(horizontal_lines).collect(), stroke));
    }
    &mut figure.marks[image_mark_index]
}

fn add_heading(figure: &mut Figure, bounds: Bounds, text: Text, palette: &Palette) {
    let position = [bounds.get_center()[0], bounds.max[1] + HEADING_HEIGHT / 2.0 + 1.0];
    figure.add_shape(Shape::new_label(position, text, palette.muted_foreground));
}

impl PatternEditor<'_> {
    pub fn build_figure(&self, context: &ViewContext, annotations: &PatternAnnotations) -> Figure {
        let pattern_set = self.pattern_set;
        let palette = context.palette;
        let layout = EditorLayout::new(self, context.frame_size);
        let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));
        self.add_probe_grid(&mut figure, &layout, palette);
        let probe_heading = t!(if self.is_probe_network_state { "patterns.now" } else { "patterns.probe" });
        add_heading(&mut figure, layout.probe_bounds, probe_heading, palette);
        if let Some(unit) = annotations.active_unit.filter(|&unit| unit < pattern_set.dimensions.unit_count) {
            let center = layout.compute_cell_bounds(unit).get_center();
            let bounds = Bounds::from_center_size(center, [layout.compute_cell_size().max(9.0); 2]);
            figure.add_shape(Shape::new_rectangle(bounds, Color::TRANSPARENT, Stroke::new(5.0, palette.highlight)));
            figure.add_shape(Shape::new_rectangle(bounds, Color::TRANSPARENT, Stroke::new(2.0, palette.foreground)));
        }
        if let Some(initial_pattern) = pattern_set.probe_pattern.as_ref().filter(|_| self.is_probe_network_state) {
            add_thumbnail(&mut figure, layout.initial_state_bounds, pattern_set.dimensions, initial_pattern, palette)
                .set_tooltip(t!("patterns.start.tip"));
            add_heading(&mut figure, layout.initial_state_bounds, t!("patterns.start"), palette);
            let endpoints = [layout.initial_state_bounds.max[0] + 6.0, layout.probe_bounds.min[0] - 6.0]
                .map(|x| [x, layout.probe_bounds.get_center()[1]]);
            figure.add_shape(Shape::Arrow(endpoints, Stroke::new(1.2, palette.muted_foreground)));
        }
        self.add_stored_patterns(&mut figure, &layout, annotations, palette);
        figure.interaction_hint =
            t!(if pattern_set.stored_patterns.is_empty() { "patterns.hint.empty" } else { "patterns.hint" });
        let probe = self.probe.clone();
        let off_value = pattern_set.off_value;
        figure.tooltip_provider = Some(Arc::new(move |position| {
            let unit = layout.find_unit_at(position)?;
            let tooltip = t!("patterns.unit", unit = unit + 1, value = if probe[unit] { 1.0 } else { off_value });
            Some((tooltip, Some(HighlightId::Unit { layer: 0, unit })))
        }));
        figure
    }

    fn add_probe_grid(&self, figure: &mut Figure, layout: &EditorLayout, palette: &Palette) {
        let dimensions = self.pattern_set.dimensions;
        add_thumbnail(figure, layout.probe_bounds, dimensions, &self.probe, palette);
        if dimensions.unit_count > MAX_INTERACTIVE_CELLS {
            return;
        }
        let has_labels = layout.compute_cell_size() >= 40.0;
        for (unit, &is_on) in self.probe.iter().enumerate() {
            let bounds = layout.compute_cell_bounds(unit);
            figure
                .add_shape(Shape::new_rectangle(bounds, Color::TRANSPARENT, Stroke::NONE))
                .set_highlight_id(HighlightId::Unit { layer: 0, unit });
            if has_labels {
                let (value, text_color) =
                    if is_on { (1.0, palette.background) } else { (self.pattern_set.off_value, palette.foreground) };
                let symbol = Text::from_math(format!("x_{{{}}}", unit + 1));
                let value_label = Shape::new_label(bounds.denormalize_point([0.5, 0.42]), value, text_color);
                let symbol_label = Shape::new_label(bounds.denormalize_point([0.5, 0.8]), symbol, text_color);
                figure.add_shape(value_label.with_font_size(16.0));
                figure.add_shape(symbol_label.with_font_size(11.0));
            }
        }
    }

    fn add_stored_patterns(
        &self,
        figure: &mut Figure,
        layout: &EditorLayout,
        annotations: &PatternAnnotations,
        palette: &Palette,
    ) {
        let patterns = &self.pattern_set.stored_patterns;
        let thumbnail_count = layout.thumbnail_bounds.len();
        if !patterns.is_empty() {
            let heading_key = if thumbnail_count < patterns.len() { "patterns.stored_some" } else { "patterns.stored" };
            let heading = t!(heading_key, count = patterns.len(), shown = thumbnail_count);
            add_heading(figure, layout.stored_patterns_bounds, heading, palette);
        }
        for (index, (&bounds, pattern)) in layout.thumbnail_bounds.iter().zip(patterns).enumerate() {
            let caption = annotations.captions.get(index).cloned().unwrap_or_default();
            add_thumbnail(figure, bounds, self.pattern_set.dimensions, pattern, palette)
                .set_highlight_id(HighlightId::Pattern(index))
                .set_tooltip(t!("patterns.stored.tip", number = index + 1, caption = caption.clone()));
            let is_highlighted = annotations.highlighted_patterns.contains(&index);
            if is_highlighted {
                let outline_bounds =
                    Bounds::from_center_size(bounds.get_center(), bounds.get_size().map(|length| length + 4.0));
                figure.add_shape(Shape::new_rectangle(
                    outline_bounds,
                    Color::TRANSPARENT,
                    Stroke::new(2.0, palette.foreground),
                ));
            }
            let caption = if bounds.get_size()[0] < 56.0 || caption.is_empty() { (index + 1).into() } else { caption };
            let text_color = if is_highlighted { palette.foreground } else { palette.muted_foreground };
            let caption_position = [bounds.get_center()[0], bounds.min[1] - CAPTION_HEIGHT / 2.0 - 1.0];
            figure.add_shape(Shape::new_label(caption_position, caption, text_color).with_font_size(11.0));
            let remove_button = Shape::Marker {
                position: bounds.max,
                marker_shape: MarkerShape::Circle,
                radius: 5.5,
                fill: palette.background,
                outline: Stroke::new(1.0, palette.border),
            };
            figure.add_shape(remove_button).set_tooltip(t!("patterns.forget", number = index + 1));
            figure.add_shape(Shape::new_marker(bounds.max, MarkerShape::Cross, 2.6, palette.muted_foreground));
        }
    }
}

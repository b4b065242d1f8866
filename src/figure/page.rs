//! Page layout of an exported figure: heading, frame, axes, legend and caption. Lengths are in pixels.

use std::collections::HashSet;

use super::paint::{self, SWATCH_WIDTH, Surface};
use super::svg::{FontWeight, SvgDocument, SvgWriter, TextStyle, truncate_text};
use super::{Axis, Bounds, Color, Figure, Palette, Shape, Stroke, TextAnchor, Transform, ticks};
use crate::i18n::{Language, Span, Text};

pub const MARGIN: f64 = 16.0;
pub const BODY_FONT_SIZE: f64 = 12.0;
const TICK_FONT_SIZE: f64 = 11.0;
const TICK_LENGTH: f64 = 4.0;
/// The width of the y axis label and the tick marks, excluding the tick labels.
const Y_AXIS_WIDTH: f64 = 26.0;
/// Extra right margin for the last x tick label, which is centered on its tick.
const X_TICK_LABEL_OVERHANG: f64 = 8.0;
const HEADING_GAP: f64 = 10.0;
const CAPTION_GAP: f64 = 6.0;
const TITLE_FONT_SIZE: f64 = 15.0;
const AXIS_LABEL_FONT_SIZE: f64 = 13.0;
/// The minimum width reserved for y tick labels, so that the frame does not move between animation frames.
const MIN_TICK_LABEL_WIDTH: f64 = 30.0;

/// The heading, language and palette of an exported figure or table.
#[derive(Clone)]
pub struct Page {
    pub title: Text,
    pub subtitle: Text,
    pub language: Language,
    pub palette: &'static Palette,
}

struct Tick {
    value: f64,
    label: Vec<Span>,
}

impl Page {
    /// Returns a writer that contains the heading, and the y coordinate at which the content starts.
    pub fn begin_document(&self, width: f64) -> (SvgWriter, f64) {
        let mut writer = SvgWriter::new(self.language);
        let text_width = width - 2.0 * MARGIN;
        let title_style =
            TextStyle { font_weight: FontWeight::Bold, ..TextStyle::new(TITLE_FONT_SIZE, self.palette.foreground) };
        let subtitle_style = TextStyle::new(BODY_FONT_SIZE, self.palette.muted_foreground);
        let title_bottom = writer.write_paragraph([MARGIN; 2], text_width, &self.title, title_style);
        let heading_bottom = writer.write_paragraph([MARGIN, title_bottom], text_width, &self.subtitle, subtitle_style);
        let content_top = if heading_bottom > MARGIN { heading_bottom + HEADING_GAP } else { heading_bottom };
        (writer, content_top)
    }

    /// Writes `caption` below `content_bottom` and completes the document.
    pub fn finish_document(
        &self,
        mut writer: SvgWriter,
        [width, content_bottom]: [f64; 2],
        caption: &Text,
    ) -> SvgDocument {
        let style = TextStyle::new(BODY_FONT_SIZE, self.palette.muted_foreground);
        let caption_bottom =
            writer.write_paragraph([MARGIN, content_bottom + CAPTION_GAP], width - 2.0 * MARGIN, caption, style);
        writer.into_document([width, caption_bottom + MARGIN - CAPTION_GAP], self.palette.background, &self.title)
    }

    /// Renders `figure`, which was built for `frame_size`. The heading, axes, legend and caption add to that size.
    pub fn render_figure(&self, figure: &Figure, frame_size: [f64; 2]) -> SvgDocument {
        let data_bounds = figure.camera.compute_visible_bounds(frame_size);
        let axes = figure.axes.as_ref().map(|axes| {
            [0, 1].map(|index| (&axes[index], self.compute_ticks(&axes[index], index, data_bounds, frame_size)))
        });
        let tick_style = TextStyle::new(TICK_FONT_SIZE, self.palette.muted_foreground);
        let measure_max_label_width = |ticks: &[Tick]| {
            ticks.iter().map(|tick| tick_style.measure_width(&tick.label)).fold(MIN_TICK_LABEL_WIDTH, f64::max).ceil()
        };
        let left =
            MARGIN + axes.as_ref().map_or(0.0, |[_, (_, y_ticks)]| measure_max_label_width(y_ticks) + Y_AXIS_WIDTH);
        let width = left + frame_size[0] + MARGIN + if axes.is_some() { X_TICK_LABEL_OVERHANG } else { 0.0 };
        let (mut writer, top) = self.begin_document(width);
        if figure.marks.is_empty() && axes.is_none() {
            return self.finish_document(writer, [width, top], &figure.caption);
        }
        let frame = Bounds::new([left, left + frame_size[0]], [top.round(), top.round() + frame_size[1]]);
        let transform = Transform { data_bounds, screen_bounds: frame };
        let plot_bottom = match &axes {
            Some(axes) => self.paint_axes(&mut writer, axes, &transform),
            None => frame.max[1],
        };
        writer.write_clipped_group(frame, |writer| paint_marks(writer, figure, &transform));
        if axes.is_some() {
            let outline = Stroke::new(0.8, self.palette.muted_foreground);
            writer.paint_polygon(frame.get_corners().to_vec(), Color::TRANSPARENT, outline);
        }
        let legend_bottom = self.paint_legend(&mut writer, figure, [left, frame.max[0]], plot_bottom);
        self.finish_document(writer, [width, legend_bottom], &figure.caption)
    }

    /// `axis_index` is 0 for the x axis and 1 for the y axis.
    fn compute_ticks(&self, axis: &Axis, axis_index: usize, data_bounds: Bounds, frame_size: [f64; 2]) -> Vec<Tick> {
        let data_length = data_bounds.get_size()[axis_index];
        let spacing = ticks::compute_spacing(axis.scale, data_length, frame_size[axis_index], axis_index == 0);
        let build_tick = |value| Tick {
            value,
            label: ticks::format_label(axis.scale, value, spacing).localize_spans(self.language),
        };
        ticks::iter_positions(data_bounds.min[axis_index], data_bounds.max[axis_index], spacing)
            .map(build_tick)
            .collect()
    }

    /// Paints grid lines, ticks and axis labels. Returns the y coordinate below the x axis label.
    fn paint_axes(&self, writer: &mut SvgWriter, axes: &[(&Axis, Vec<Tick>); 2], transform: &Transform) -> f64 {
        const MIN_TICK_LABEL_GAP: f64 = 6.0;
        // The following lengths are measured outward from the frame.
        const X_TICK_LABEL_OFFSET: f64 = 13.0;
        const Y_TICK_LABEL_OFFSET: f64 = 7.0;
        const X_AXIS_LABEL_OFFSET: f64 = 31.0;
        const X_AXIS_HEIGHT: f64 = 40.0;
        let [(x_axis, x_ticks), (y_axis, y_ticks)] = axes;
        let Bounds { min: [left, top], max: [right, bottom] } = transform.screen_bounds;
        let grid_stroke = Stroke::new(0.6, self.palette.border);
        let tick_stroke = Stroke::new(0.8, self.palette.muted_foreground);
        let tick_style = TextStyle::new(TICK_FONT_SIZE, self.palette.muted_foreground);
        let mut previous_label_right = f64::MIN;
        for Tick { value, label } in x_ticks {
            let x = transform.to_screen([*value, 0.0])[0];
            let half_width = tick_style.measure_width(label) / 2.0;
            writer.paint_polyline(vec![[x, top], [x, bottom]], grid_stroke);
            writer.paint_polyline(vec![[x, bottom], [x, bottom + TICK_LENGTH]], tick_stroke);
            if x - half_width > previous_label_right {
                writer.write_text_line(
                    [x, bottom + X_TICK_LABEL_OFFSET],
                    label,
                    tick_style.with_anchor(TextAnchor::Center),
                );
                previous_label_right = x + half_width + MIN_TICK_LABEL_GAP;
            }
        }
        for Tick { value, label } in y_ticks {
            let y = transform.to_screen([0.0, *value])[1];
            writer.paint_polyline(vec![[left, y], [right, y]], grid_stroke);
            writer.paint_polyline(vec![[left - TICK_LENGTH, y], [left, y]], tick_stroke);
            writer.write_text_line([left - Y_TICK_LABEL_OFFSET, y], label, tick_style.with_anchor(TextAnchor::Right));
        }
        let label_style = TextStyle::new(AXIS_LABEL_FONT_SIZE, self.palette.foreground).with_anchor(TextAnchor::Center);
        let x_label = self.localize_and_truncate_text(&x_axis.label, label_style, right - left);
        let y_label = self.localize_and_truncate_text(&y_axis.label, label_style, bottom - top);
        let [center_x, center_y] = transform.screen_bounds.get_center();
        writer.write_text_line([center_x, bottom + X_AXIS_LABEL_OFFSET], &x_label, label_style);
        writer.write_rotated_group([MARGIN + 7.0, center_y], |writer| {
            writer.write_text_line([0.0; 2], &y_label, label_style)
        });
        bottom + X_AXIS_HEIGHT
    }

    /// Paints the legend entries in left-to-right rows below `top`. Returns the y coordinate below the last row.
    fn paint_legend(&self, writer: &mut SvgWriter, figure: &Figure, [left, right]: [f64; 2], top: f64) -> f64 {
        const ROW_HEIGHT: f64 = 19.0;
        const ENTRY_GAP: f64 = 16.0;
        const LABEL_INDENT: f64 = SWATCH_WIDTH + 5.0;
        let style = TextStyle::new(BODY_FONT_SIZE, self.palette.foreground);
        // The initial value makes the first entry start a new row.
        let mut x = f64::INFINITY;
        let mut bottom = top + 4.0;
        for (swatch, label) in &figure.legend {
            let label = self.localize_and_truncate_text(label, style, right - left - LABEL_INDENT);
            let entry_width = LABEL_INDENT + style.measure_width(&label);
            if x + entry_width > right {
                x = left;
                bottom += ROW_HEIGHT;
            }
            let y = bottom - ROW_HEIGHT / 2.0;
            paint::paint_swatch(writer, *swatch, [x + SWATCH_WIDTH / 2.0, y]);
            writer.write_text_line([x + LABEL_INDENT, y], &label, style);
            x += entry_width + ENTRY_GAP;
        }
        bottom
    }

    fn localize_and_truncate_text(&self, text: &Text, style: TextStyle, max_width: f64) -> Vec<Span> {
        truncate_text(text.localize_spans(self.language), style.font_size, style.font_weight, max_width)
    }
}

/// Renders the marks of `figure` to a document of `size` pixels, without heading, axes, legend or caption.
pub fn render_marks_only(figure: &Figure, size: [f64; 2], background: Color, language: Language) -> SvgDocument {
    let mut writer = SvgWriter::new(language);
    let transform =
        Transform { data_bounds: figure.camera.compute_visible_bounds(size), screen_bounds: Bounds::from_size(size) };
    paint_marks(&mut writer, figure, &transform);
    writer.into_document(size, background, &Text::Empty)
}

fn paint_marks(writer: &mut SvgWriter, figure: &Figure, transform: &Transform) {
    /// Above this mark count, a marker is omitted if a later one of the same style is in the same 2×2 pixel cell,
    /// which bounds the file size by the figure's area.
    const MARKER_CULLING_THRESHOLD: usize = 10_000;
    let mut occupied_cells = HashSet::new();
    let mut is_visible = |shape: &Shape| match shape {
        Shape::Marker { position, marker_shape, fill, outline, .. }
            if figure.marks.len() > MARKER_CULLING_THRESHOLD =>
        {
            let cell = transform.to_screen(*position).map(|coordinate| coordinate as i64 / 2);
            occupied_cells.insert((cell, *marker_shape as u8, fill.0, outline.color.0))
        }
        _ => true,
    };
    let front_to_back_marks: Vec<_> = figure.marks.iter().rev().filter(|mark| is_visible(&mark.shape)).collect();
    for mark in front_to_back_marks.iter().rev() {
        paint::paint_shape(writer, &mark.shape, transform);
    }
}

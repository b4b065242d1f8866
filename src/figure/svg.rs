//! The SVG implementation of [`Surface`], and rasterization of its documents.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, Rgba, RgbaImage};
use resvg::{tiny_skia, usvg};

use super::glyph_outlines::{self, GlyphOutline, UNITS_PER_EM};
pub use super::glyph_outlines::{FontWeight, measure_text_width, truncate_text, wrap_text};
use super::paint::Surface;
use super::{Bounds, Color, Image, Point, Stroke, TextAnchor};
use crate::i18n::{Language, Span, Text, escape, flatten_spans};

/// The height of a line of text, as a multiple of the font size.
pub const LINE_HEIGHT: f64 = 1.4;

/// The font, color and alignment of text. `font_size` is in pixels.
#[derive(Clone, Copy)]
pub struct TextStyle {
    pub font_size: f64,
    pub font_weight: FontWeight,
    pub color: Color,
    pub anchor: TextAnchor,
}

impl TextStyle {
    /// Creates a left-aligned style with regular weight.
    pub fn new(font_size: f64, color: Color) -> Self {
        Self { font_size, font_weight: FontWeight::Regular, color, anchor: TextAnchor::Left }
    }

    pub fn with_anchor(self, anchor: TextAnchor) -> Self {
        Self { anchor, ..self }
    }

    /// Returns the width of `spans` in pixels.
    pub fn measure_width(&self, spans: &[Span]) -> f64 {
        measure_text_width(spans, self.font_size, self.font_weight)
    }

    fn compute_left_edge(&self, x: f64, width: f64) -> f64 {
        match self.anchor {
            TextAnchor::Left => x,
            TextAnchor::Center => x - width / 2.0,
            TextAnchor::Right => x - width,
        }
    }
}

/// Accumulates the elements of an SVG document. Coordinates are in pixels, with y down.
pub struct SvgWriter {
    pub language: Language,
    body: String,
    glyph_outlines: BTreeMap<String, Arc<GlyphOutline>>,
}

/// A finished SVG document.
#[derive(Clone, Debug)]
pub struct SvgDocument {
    pub markup: String,
    /// In pixels.
    pub size: [f64; 2],
    pub background: Color,
}

/// Formats a length rounded to 0.01 pixels.
struct PixelLength(f64);

impl fmt::Display for PixelLength {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", (self.0 * 100.0).round() / 100.0)
    }
}

/// Formats the color and opacity attributes of `property`, which is `fill` or `stroke`.
fn format_color_attributes(property: &str, color: Color) -> String {
    match color.0 {
        [.., 0] => format!(r#" {property}="none""#),
        [r, g, b, 255] => format!(r##" {property}="#{r:02x}{g:02x}{b:02x}""##),
        [r, g, b, a] => {
            format!(r##" {property}="#{r:02x}{g:02x}{b:02x}" {property}-opacity="{:.3}""##, f64::from(a) / 255.0)
        }
    }
}

fn format_paint_attributes(fill: Color, stroke: Stroke) -> String {
    let mut attributes = format_color_attributes("fill", fill);
    if stroke.width > 0.0 && !stroke.color.is_transparent() {
        let dash_attribute = if stroke.is_dashed { r#" stroke-dasharray="6 4""# } else { "" };
        let _ = write!(
            attributes,
            r#"{} stroke-width="{}"{dash_attribute}"#,
            format_color_attributes("stroke", stroke.color),
            PixelLength(stroke.width)
        );
    }
    attributes
}

fn format_bounds_attributes(bounds: Bounds) -> String {
    let [x, y] = bounds.min.map(PixelLength);
    let [width, height] = bounds.get_size().map(PixelLength);
    format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
}

fn are_points_finite(points: &[Point]) -> bool {
    points.as_flattened().iter().all(|value| value.is_finite())
}

/// Returns the bytes of `image` as a PNG file.
pub fn encode_png(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).expect("PNG encoding to a memory buffer failed");
    bytes.into_inner()
}

impl SvgWriter {
    pub fn new(language: Language) -> Self {
        Self { language, body: String::new(), glyph_outlines: BTreeMap::new() }
    }

    /// Writes the output of `write_content` clipped to `frame`. Call it once per document: the clip path ID is fixed.
    pub fn write_clipped_group(&mut self, frame: Bounds, write_content: impl FnOnce(&mut Self)) {
        let _ = writeln!(
            self.body,
            r#"<clipPath id="frame"><rect {}/></clipPath><g clip-path="url(#frame)">"#,
            format_bounds_attributes(frame)
        );
        write_content(self);
        self.body += "</g>\n";
    }

    /// Writes the output of `write_content` rotated 90° counterclockwise, with its origin at `[x, y]`.
    pub fn write_rotated_group(&mut self, [x, y]: Point, write_content: impl FnOnce(&mut Self)) {
        let _ = writeln!(self.body, r#"<g transform="translate({} {}) rotate(-90)">"#, PixelLength(x), PixelLength(y));
        write_content(self);
        self.body += "</g>\n";
    }

    /// Writes one line centered vertically on `y`. An `aria-label` exposes the text to screen readers and search.
    pub fn write_text_line(&mut self, [x, y]: Point, spans: &[Span], style: TextStyle) {
        /// The distance from the vertical center of a line to its baseline, relative to the font size.
        const BASELINE_OFFSET: f64 = 0.36;
        let (glyphs, width) = glyph_outlines::layout_line(spans, style.font_weight);
        if glyphs.is_empty() || !are_points_finite(&[[x, y], [style.font_size; 2]]) {
            return;
        }
        let left = PixelLength(style.compute_left_edge(x, width * style.font_size / UNITS_PER_EM));
        let baseline = PixelLength(y + BASELINE_OFFSET * style.font_size);
        let label = escape::escape_xml(&flatten_spans(spans));
        let fill = format_color_attributes("fill", style.color);
        let scale = style.font_size / UNITS_PER_EM;
        let _ = write!(
            self.body,
            r#"<g aria-label="{label}"{fill} transform="translate({left} {baseline}) scale({scale:.5})">"#
        );
        for glyph in glyphs.into_iter().filter(|glyph| !glyph.outline.path_data.is_empty()) {
            let id = &glyph.outline.id;
            let [x, y] = glyph.position;
            let _ = match glyph.scale {
                1.0 => write!(self.body, r##"<use xlink:href="#{id}" x="{x:.0}"/>"##),
                scale => write!(
                    self.body,
                    r##"<use xlink:href="#{id}" transform="translate({x:.0} {y:.0}) scale({scale})"/>"##
                ),
            };
            self.glyph_outlines.insert(id.clone(), glyph.outline);
        }
        self.body += "</g>\n";
    }

    /// Writes `text` wrapped to `max_width` pixels, starting at `top`. Returns the y coordinate of its bottom edge.
    pub fn write_paragraph(&mut self, [x, mut top]: Point, max_width: f64, text: &Text, style: TextStyle) -> f64 {
        let lines = wrap_text(&text.localize_spans(self.language), style.font_size, style.font_weight, max_width);
        for line in lines.into_iter().filter(|line| !line.is_empty()) {
            let line = truncate_text(line, style.font_size, style.font_weight, max_width);
            self.write_text_line([x, top + LINE_HEIGHT * style.font_size / 2.0], &line, style);
            top += LINE_HEIGHT * style.font_size;
        }
        top
    }

    fn write_path(&mut self, points: &[Point], closing_command: &str, attributes: &str) {
        if are_points_finite(points) {
            self.body += r#"<path d=""#;
            for (index, [x, y]) in points.iter().enumerate() {
                let command = if index == 0 { 'M' } else { 'L' };
                let _ = write!(self.body, "{command}{} {}", PixelLength(*x), PixelLength(*y));
            }
            let _ = writeln!(self.body, r#"{closing_command}"{attributes}/>"#);
        }
    }

    /// Completes the document; `size` is rounded up to whole pixels.
    pub fn into_document(self, size: [f64; 2], background: Color, title: &Text) -> SvgDocument {
        let size @ [width, height] = size.map(f64::ceil);
        let format_outline =
            |outline: &Arc<GlyphOutline>| format!("<path id=\"{}\" d=\"{}\"/>\n", outline.id, outline.path_data);
        let markup = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"{width}\" \
             height=\"{height}\" viewBox=\"0 0 {width} {height}\" stroke-linejoin=\"round\">\n<title>{}</title>\n\
             <defs>\n{}</defs>\n<rect {}{}/>\n{}</svg>\n",
            escape::escape_xml(&title.localize_string(self.language)),
            self.glyph_outlines.values().map(format_outline).collect::<String>(),
            format_bounds_attributes(Bounds::from_size(size)),
            format_color_attributes("fill", background),
            self.body,
        );
        SvgDocument { markup, size, background }
    }
}

impl Surface for SvgWriter {
    fn paint_polyline(&mut self, points: Vec<Point>, stroke: Stroke) {
        self.write_path(&points, "", &format_paint_attributes(Color::TRANSPARENT, stroke));
    }

    fn paint_polygon(&mut self, vertices: Vec<Point>, fill: Color, outline: Stroke) {
        self.write_path(&vertices, "Z", &format_paint_attributes(fill, outline));
    }

    fn paint_circle(&mut self, center: Point, radius: f64, fill: Color, outline: Stroke) {
        if are_points_finite(&[center, [radius; 2]]) {
            let [x, y] = center.map(PixelLength);
            let radius = PixelLength(radius.max(0.0));
            let _ = writeln!(
                self.body,
                r#"<circle cx="{x}" cy="{y}" r="{radius}"{}/>"#,
                format_paint_attributes(fill, outline)
            );
        }
    }

    fn paint_image(&mut self, bounds: Bounds, image: &Arc<Image>) {
        const MAX_UPSCALED_SIDE_PIXELS: f64 = 2048.0;
        if image.pixels.is_empty() {
            return;
        }
        // Word processors interpolate every image, so a non-interpolated one is upscaled to about its displayed size.
        let compute_scale =
            |axis: usize| (bounds.get_size()[axis].min(MAX_UPSCALED_SIDE_PIXELS) as usize / image.size[axis]).max(1);
        let [x_scale, y_scale] = if image.is_interpolated { [1, 1] } else { [0, 1].map(compute_scale) };
        let get_pixel =
            |x: u32, y: u32| Rgba(image.pixels[y as usize / y_scale * image.size[0] + x as usize / x_scale].0);
        let pixels = RgbaImage::from_fn((image.size[0] * x_scale) as u32, (image.size[1] * y_scale) as u32, get_pixel);
        let rendering_attributes = if image.is_interpolated {
            ""
        } else {
            r#" image-rendering="optimizeSpeed" style="image-rendering:pixelated""#
        };
        let _ = writeln!(
            self.body,
            r#"<image {} preserveAspectRatio="none"{rendering_attributes} xlink:href="data:image/png;base64,{}"/>"#,
            format_bounds_attributes(bounds),
            BASE64_STANDARD.encode(encode_png(&pixels))
        );
    }

    fn paint_text(
        &mut self,
        [x, y]: Point,
        text: &Text,
        font_size: f64,
        color: Color,
        anchor: TextAnchor,
        background: Color,
    ) {
        let style = TextStyle::new(font_size, color).with_anchor(anchor);
        let lines = wrap_text(&text.localize_spans(self.language), font_size, style.font_weight, f64::INFINITY);
        let line_spacing = 1.25 * font_size;
        if !background.is_transparent() {
            let width = lines.iter().map(|line| style.measure_width(line)).fold(0.0, f64::max);
            let bounds = Bounds::from_center_size(
                [style.compute_left_edge(x, width) + width / 2.0, y],
                [width + 4.0, line_spacing * lines.len() as f64],
            );
            self.paint_polygon(bounds.get_corners().to_vec(), background, Stroke::NONE);
        }
        for (index, line) in lines.iter().enumerate() {
            let line_offset = index as f64 - (lines.len() - 1) as f64 / 2.0;
            self.write_text_line([x, y + line_spacing * line_offset], line, style);
        }
    }
}

impl SvgDocument {
    /// Rasterizes the document at `scale` image pixels per document pixel.
    pub fn render_image(&self, scale: f64) -> RgbaImage {
        self.render_padded_image(self.size, scale)
    }

    /// Rasterizes the document in the upper left corner of a canvas of `canvas_size` document pixels.
    pub fn render_padded_image(&self, canvas_size: [f64; 2], scale: f64) -> RgbaImage {
        let [width, height] = canvas_size.map(|side| (side * scale).round().max(1.0) as u32);
        let mut pixmap =
            tiny_skia::Pixmap::new(width, height).expect("image size must be validated before rasterization");
        let [r, g, b, a] = self.background.0;
        pixmap.fill(tiny_skia::Color::from_rgba8(r, g, b, a));
        let tree = usvg::Tree::from_str(&self.markup, &Default::default(), &Default::default())
            .expect("SvgWriter produced invalid SVG");
        resvg::render(&tree, tiny_skia::Transform::from_scale(scale as f32, scale as f32), &mut pixmap.as_mut());
        RgbaImage::from_raw(width, height, pixmap.take_demultiplied())
            .expect("pixmap buffer length must equal 4 × width × height")
    }
}

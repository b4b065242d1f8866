//! Text layout with glyph outlines, so that an exported figure does not depend on the viewer's installed fonts.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::{Arc, LazyLock, Mutex};

use resvg::tiny_skia::PathSegment;
use resvg::usvg::{self, FontdbResolver, Node, fontdb};

use super::fonts;
use crate::i18n::{ScriptPosition, Span, escape};

/// The number of outline units per font size.
pub(super) const UNITS_PER_EM: f64 = 1000.0;
/// The baseline offset of a subscript relative to the font size, with y down.
const SUBSCRIPT_OFFSET: f64 = 0.2;
/// The baseline offset of a superscript relative to the font size, with y down.
const SUPERSCRIPT_OFFSET: f64 = -0.38;
/// The advance of a cluster that has no outline, such as a space, relative to the font size.
const SPACE_ADVANCE: f64 = 0.28;
/// The size of subscripts and superscripts relative to the font size.
const SCRIPT_SCALE: f64 = 0.72;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FontWeight {
    Regular,
    Bold,
}

/// The outline of one cluster: a character, or a word of a script that requires shaping.
pub(super) struct GlyphOutline {
    pub id: String,
    /// SVG path data, with the origin at the start of the baseline.
    pub path_data: String,
    advance: f64,
}

/// An outline in a line of text. Lengths are in [`UNITS_PER_EM`] units.
pub(super) struct PositionedGlyph {
    pub outline: Arc<GlyphOutline>,
    pub position: [f64; 2],
    pub scale: f64,
}

/// Returns the positioned glyphs of one line, and the line width in [`UNITS_PER_EM`] units.
pub(super) fn layout_line(spans: &[Span], weight: FontWeight) -> (Vec<PositionedGlyph>, f64) {
    let mut glyphs = Vec::new();
    let mut x = 0.0;
    for span in spans {
        let (scale, y) = match span.script_position {
            ScriptPosition::Baseline => (1.0, 0.0),
            ScriptPosition::Subscript => (SCRIPT_SCALE, SUBSCRIPT_OFFSET * UNITS_PER_EM),
            ScriptPosition::Superscript => (SCRIPT_SCALE, SUPERSCRIPT_OFFSET * UNITS_PER_EM),
        };
        let characters: Vec<_> = span.text.chars().collect();
        for cluster in characters.chunk_by(|&a, &b| is_same_cluster(a, b)) {
            let outline = get_cached_outline(cluster.iter().collect(), weight);
            let advance = outline.advance * scale;
            glyphs.push(PositionedGlyph { outline, position: [x, y], scale });
            x += advance;
        }
    }
    (glyphs, x)
}

/// Returns true if `next` is a combining accent, or if both characters are in the Unicode blocks from Hebrew to
/// Myanmar, which are shaped word by word.
fn is_same_cluster(previous: char, next: char) -> bool {
    let is_shaped = |character| ('\u{590}'..='\u{109F}').contains(&character);
    ('\u{300}'..='\u{36F}').contains(&next) || (is_shaped(previous) && is_shaped(next))
}

fn get_cached_outline(cluster: String, weight: FontWeight) -> Arc<GlyphOutline> {
    type OutlineCache = HashMap<(String, FontWeight), Arc<GlyphOutline>>;
    static OUTLINE_CACHE: LazyLock<Mutex<OutlineCache>> = LazyLock::new(Mutex::default);
    let mut cache = OUTLINE_CACHE.lock().expect("outline cache mutex is poisoned: build_outline panicked");
    cache
        .entry((cluster, weight))
        .or_insert_with_key(|(cluster, weight)| Arc::new(build_outline(cluster, *weight)))
        .clone()
}

/// Bundled fonts take precedence; system fonts cover other characters in user-supplied text.
static FONT_RESOLVER: LazyLock<FontdbResolver> = LazyLock::new(|| {
    FontdbResolver::new(|| {
        let mut database = fontdb::Database::new();
        for font in [fonts::TEXT_REGULAR, fonts::TEXT_BOLD, fonts::MATH, fonts::CHINESE_REGULAR] {
            database.load_font_source(fontdb::Source::Binary(Arc::new(font)));
        }
        database.load_system_fonts();
        database
    })
});

fn build_outline(cluster: &str, weight: FontWeight) -> GlyphOutline {
    let (id_prefix, css_weight) = if weight == FontWeight::Bold { ('b', 600) } else { ('r', 400) };
    let id = cluster.chars().fold(id_prefix.to_string(), |id, character| format!("{id}-{:x}", u32::from(character)));
    let markup = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg"><text font-family="Inter" font-size="{UNITS_PER_EM}" font-weight="{css_weight}">{}</text></svg>"#,
        escape::escape_xml(cluster)
    );
    let resolvers = usvg::Resolvers { font: &*FONT_RESOLVER, ..Default::default() };
    let tree = usvg::Tree::from_str(&markup, &usvg::Options::default(), &resolvers)
        .expect("SVG with XML-escaped text must parse");
    let mut outline = GlyphOutline { id, path_data: String::new(), advance: SPACE_ADVANCE * UNITS_PER_EM };
    if let Some(Node::Text(text)) = tree.root().children().first() {
        outline.advance = text.bounding_box().width().into();
        for node in text.flattened().children() {
            if let Node::Path(path) = node {
                path.data().segments().for_each(|segment| write_path_segment(&mut outline.path_data, segment));
            }
        }
    }
    outline
}

fn write_path_segment(path_data: &mut String, segment: PathSegment) {
    let (command, points) = match segment {
        PathSegment::MoveTo(end) => ('M', vec![end]),
        PathSegment::LineTo(end) => ('L', vec![end]),
        PathSegment::QuadTo(control, end) => ('Q', vec![control, end]),
        PathSegment::CubicTo(first_control, second_control, end) => ('C', vec![first_control, second_control, end]),
        PathSegment::Close => ('Z', Vec::new()),
    };
    let points: Vec<_> = points.iter().map(|point| format!("{:.0} {:.0}", point.x, point.y)).collect();
    let _ = write!(path_data, "{command}{}", points.join(" "));
}

/// Returns the width of `spans` in pixels.
pub fn measure_text_width(spans: &[Span], font_size: f64, weight: FontWeight) -> f64 {
    let (_, width) = layout_line(spans, weight);
    width * font_size / UNITS_PER_EM
}

/// Splits `spans` into lines at newlines and, to fit `max_width` pixels, after spaces and between CJK characters.
pub fn wrap_text(spans: &[Span], font_size: f64, weight: FontWeight, max_width: f64) -> Vec<Vec<Span>> {
    let characters: Vec<_> =
        spans.iter().flat_map(|span| span.text.chars().map(|c| (c, span.script_position))).collect();
    let is_cjk = |character: char| character >= '\u{2E80}';
    let can_break = |previous: char, next: char| {
        previous.is_whitespace() || ((is_cjk(previous) || is_cjk(next)) && !"，。；：、）”？！".contains(next))
    };
    let mut lines = Vec::new();
    for paragraph in characters.split(|(character, _)| *character == '\n') {
        let mut line = Vec::new();
        let mut line_width = 0.0;
        for segment in paragraph.chunk_by(|a, b| !can_break(a.0, b.0)) {
            let script_runs = segment.chunk_by(|a, b| a.1 == b.1);
            let segment_spans: Vec<_> = script_runs
                .map(|run| Span { text: run.iter().map(|(c, _)| c).collect(), script_position: run[0].1 })
                .collect();
            let segment_width = measure_text_width(&segment_spans, font_size, weight);
            if line_width > 0.0 && line_width + segment_width > max_width {
                lines.push(std::mem::take(&mut line));
                line_width = 0.0;
            }
            line.extend(segment_spans);
            line_width += segment_width;
        }
        lines.push(line);
    }
    lines
}

/// Truncates `spans` with an ellipsis if they are wider than `max_width` pixels.
pub fn truncate_text(spans: Vec<Span>, font_size: f64, weight: FontWeight, max_width: f64) -> Vec<Span> {
    if measure_text_width(&spans, font_size, weight) <= max_width {
        return spans;
    }
    let mut remaining_width = max_width - font_size;
    let character_spans = spans
        .iter()
        .flat_map(|span| span.text.chars().map(|c| Span { text: c.into(), script_position: span.script_position }));
    let prefix = character_spans.take_while(|span| {
        remaining_width -= measure_text_width(std::slice::from_ref(span), font_size, weight);
        remaining_width >= 0.0
    });
    prefix.chain([Span { text: "…".into(), script_position: ScriptPosition::Baseline }]).collect()
}

//! Conversion of images and characters to binary patterns.

use std::sync::LazyLock;

use image::{GrayImage, imageops};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{FontdbResolver, Node, Options, Resolvers, Tree, fontdb};

use crate::data::patterns::PatternDimensions;
use crate::figure::fonts;

/// Resizes `image` to `dimensions`. A unit is on if its luminance is at most the midpoint of the luminance range.
pub fn binarize_image(image: &GrayImage, dimensions: PatternDimensions) -> Vec<bool> {
    let [width, height] = [dimensions.column_count, dimensions.count_rows()].map(|count| count as u32);
    let luminances = imageops::resize(image, width, height, imageops::Triangle).into_raw();
    let (min, max) = luminances.iter().fold((u8::MAX, 0), |(min, max), &value| (value.min(min), value.max(max)));
    let threshold = if min == max { 127 } else { min.midpoint(max) };
    luminances.into_iter().take(dimensions.unit_count).map(|luminance| luminance <= threshold).collect()
}

/// Rasterizes `character` in bold, scaled to fill `dimensions`. Returns `None` if its glyph is missing or empty.
pub fn rasterize_character(character: char, dimensions: PatternDimensions) -> Option<Vec<bool>> {
    const FIRST_CJK_CHARACTER: char = '\u{2E80}';
    static FONT_RESOLVERS: LazyLock<[FontdbResolver; 2]> =
        LazyLock::new(|| [fonts::TEXT_BOLD, fonts::CHINESE_REGULAR].map(create_single_font_resolver));
    // Thick strokes turn about half of the units on, which is optimal for the Hebb rule.
    let (font, stroke_width) =
        if character < FIRST_CJK_CHARACTER { (&FONT_RESOLVERS[0], 6) } else { (&FONT_RESOLVERS[1], 5) };
    let markup = format!(
        "<svg xmlns='http://www.w3.org/2000/svg'><text y='100' font-family='serif' font-size='100' \
         stroke='black' stroke-width='{stroke_width}' stroke-linejoin='round'>&#{};</text></svg>",
        u32::from(character)
    );
    let tree = Tree::from_str(&markup, &Options::default(), &Resolvers { font, ..Resolvers::default() }).ok()?;
    let Node::Text(text) = tree.root().children().first()? else { return None };
    // Glyph ID 0 is `.notdef`, the placeholder for a character that the font lacks.
    let has_glyph = text.layouted().iter().flat_map(|span| &span.positioned_glyphs).all(|glyph| glyph.id.0 != 0);
    let glyph_bounds = text.flattened().stroke_bounding_box().filter(|_| has_glyph)?;
    // The aspect ratio is limited, so that a narrow character such as I does not fill the whole grid.
    let min_length = 0.75 * glyph_bounds.width().max(glyph_bounds.height());
    let width = glyph_bounds.width().max(min_length);
    let height = glyph_bounds.height().max(min_length);
    let left = glyph_bounds.x() - (width - glyph_bounds.width()) / 2.0;
    let top = glyph_bounds.y() - (height - glyph_bounds.height()) / 2.0;
    let mut pixmap = Pixmap::new(dimensions.column_count as u32, dimensions.count_rows() as u32)?;
    let scale = Transform::from_scale(dimensions.column_count as f32 / width, dimensions.count_rows() as f32 / height);
    resvg::render(&tree, scale.pre_translate(-left, -top), &mut pixmap.as_mut());
    Some(pixmap.pixels().iter().take(dimensions.unit_count).map(|pixel| pixel.alpha() > 127).collect())
}

/// Creates a resolver whose only font, registered as the serif family, is `font_data`.
fn create_single_font_resolver(font_data: &'static [u8]) -> FontdbResolver {
    FontdbResolver::new(move || {
        let mut database = fontdb::Database::new();
        database.load_font_data(font_data.to_vec());
        let family_name = database.faces().next().map(|face| face.families[0].0.clone());
        database.set_serif_family(family_name.expect("bundled font must contain a face with a family name"));
        database
    })
}

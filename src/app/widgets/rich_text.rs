//! Layout of text with subscripts and superscripts.

use eframe::egui::text::LayoutJob;
use eframe::egui::{Align, Color32, FontId, TextFormat};

use super::context::WidgetContext;
use crate::app::theme;
use crate::figure::Color;
use crate::i18n::{Language, ScriptPosition, Text};

/// Lays out `text` in the body font, with the color of the widget that shows it.
pub fn layout_body_text(context: &WidgetContext, text: &Text) -> LayoutJob {
    create_layout_job(context.language, text, FontId::proportional(theme::BODY_FONT_SIZE), Color32::PLACEHOLDER)
}

/// Lays out `text` in bold at the body size.
pub fn layout_bold_text(context: &WidgetContext, text: &Text, color: Color) -> LayoutJob {
    create_layout_job(context.language, text, theme::get_bold_font(theme::BODY_FONT_SIZE), theme::to_color32(color))
}

/// Lays out `text`, localized to `language`.
pub fn create_layout_job(language: Language, text: &Text, font: FontId, color: Color32) -> LayoutJob {
    let mut job = LayoutJob::default();
    append_rich_text(&mut job, language, text, &TextFormat::simple(font, color));
    job
}

/// Appends `text` to `job` in `format`, with a smaller font for subscripts and superscripts.
pub fn append_rich_text(job: &mut LayoutJob, language: Language, text: &Text, format: &TextFormat) {
    let script_font = FontId::new((0.74 * format.font_id.size).max(8.5), format.font_id.family.clone());
    for span in text.localize_spans(language) {
        let format = match span.script_position {
            ScriptPosition::Baseline => format.clone(),
            // A `line_height` less than the glyph height moves the glyphs below the baseline.
            ScriptPosition::Subscript => TextFormat {
                font_id: script_font.clone(),
                valign: Align::BOTTOM,
                line_height: Some(script_font.size),
                ..format.clone()
            },
            ScriptPosition::Superscript => TextFormat {
                font_id: script_font.clone(),
                valign: Align::TOP,
                line_height: Some(script_font.size),
                ..format.clone()
            },
        };
        job.append(&span.text, 0.0, format);
    }
}

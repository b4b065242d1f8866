//! Labels, headings, tooltips and accessible names.

use eframe::egui::{Align, FontId, Label, Layout, Response, Ui, vec2};

use super::context::WidgetContext;
use super::rich_text::{create_layout_job, layout_body_text, layout_bold_text};
use crate::app::theme::{BODY_FONT_SIZE, CONTROL_HEIGHT, SMALL_FONT_SIZE, SPACING_UNIT, to_color32};
use crate::i18n::Text;

const LABEL_WIDTH: f32 = 21.0 * SPACING_UNIT;

/// Sets the wrap width explicitly, since egui would reuse the width of the previous tooltip at this position.
pub fn show_tooltip_text(ui: &mut Ui, context: &WidgetContext, text: &Text) {
    let mut job = layout_body_text(context, text);
    job.wrap.max_width = ui.spacing().tooltip_width;
    ui.label(ui.painter().layout_job(job));
}

/// Adds `help` as a tooltip, unless it is empty.
pub fn add_tooltip(response: Response, context: &WidgetContext, help: &Text) -> Response {
    if help.is_empty() {
        return response;
    }
    response.on_hover_ui(|ui| show_tooltip_text(ui, context, help))
}

/// Sets the name that screen readers announce for the widget of `response`.
pub fn set_accessible_name(response: &Response, context: &WidgetContext, label: &Text) {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(context.localize_text(label)));
}

/// Shows `text` in bold.
pub fn show_heading(ui: &mut Ui, context: &WidgetContext, text: &Text) -> Response {
    ui.label(layout_bold_text(context, text, context.palette.foreground))
}

/// Shows small, wrapped text in the muted color.
pub fn show_muted_label(ui: &mut Ui, context: &WidgetContext, text: &Text) -> Response {
    let font = FontId::proportional(SMALL_FONT_SIZE + 0.5);
    let job = create_layout_job(context.language, text, font, to_color32(context.palette.muted_foreground));
    ui.add(Label::new(job).wrap())
}

/// Shows wrapped text in the error color, unless it is empty.
pub fn show_error_label(ui: &mut Ui, context: &WidgetContext, text: &Text) {
    if !text.is_empty() {
        let font = FontId::proportional(BODY_FONT_SIZE);
        let job = create_layout_job(context.language, text, font, to_color32(context.palette.error));
        ui.add(Label::new(job).wrap());
    }
}

/// Shows `label` in a fixed-width column, and calls `show_control` for the rest of the row.
pub fn show_labeled_row(
    ui: &mut Ui,
    context: &WidgetContext,
    label: &Text,
    help: &Text,
    show_control: impl FnOnce(&mut Ui),
) {
    ui.horizontal(|ui| {
        ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, CONTROL_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
            ui.set_width(LABEL_WIDTH);
            add_tooltip(ui.add(Label::new(layout_body_text(context, label)).wrap()), context, help);
        });
        show_control(ui);
    });
}

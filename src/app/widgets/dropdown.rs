//! A drop-down list.

use eframe::egui::{self, Ui};
use lucide_icons::Icon;

use super::context::WidgetContext;
use super::labels::{add_tooltip, set_accessible_name};
use super::rich_text::layout_body_text;
use crate::app::theme::{self, SPACING_UNIT};
use crate::i18n::Text;

/// Shows a drop-down list that is `width` points wide, or fits its text if `width` is 0.
/// Returns the index of the option that was clicked in this frame.
pub fn show_dropdown(
    ui: &mut Ui,
    context: &WidgetContext,
    [label, help]: [&Text; 2],
    width: f32,
    selected_text: &Text,
    options: &[Text],
) -> Option<usize> {
    let mut clicked_index = None;
    ui.scope(|ui| {
        if width > 0.0 {
            ui.set_max_width(width);
            ui.spacing_mut().button_padding.x = 1.25 * SPACING_UNIT;
            ui.spacing_mut().icon_spacing = 0.0;
        }
        let combo_box = egui::ComboBox::from_id_salt(label.localize_string(Default::default()))
            .width(width)
            .selected_text(layout_body_text(context, selected_text));
        let combo_box = if width > 0.0 { combo_box.truncate() } else { combo_box };
        let combo_box_output = combo_box.icon(paint_chevron).show_ui(ui, |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, option) in options.iter().enumerate() {
                if ui.selectable_label(option == selected_text, layout_body_text(context, option)).clicked() {
                    clicked_index = Some(index);
                }
            }
        });
        set_accessible_name(&combo_box_output.response, context, label);
        add_tooltip(combo_box_output.response, context, help);
    });
    clicked_index
}

fn paint_chevron(ui: &Ui, rect: egui::Rect, visuals: &egui::style::WidgetVisuals, _is_open: bool) {
    let font = egui::FontId::proportional(theme::BODY_FONT_SIZE);
    ui.painter().text(
        rect.center(),
        egui::Align2::CENTER_CENTER,
        Icon::ChevronDown.unicode(),
        font,
        visuals.text_color(),
    );
}

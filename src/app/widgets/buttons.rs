//! Buttons and tabs.

use eframe::egui::{self, Button, Response, RichText, Role, Ui, WidgetInfo, vec2};
use lucide_icons::Icon;

use super::context::WidgetContext;
use super::labels::add_tooltip;
use super::rich_text::layout_bold_text;
use crate::app::theme::{self, CONTROL_HEIGHT, SPACING_UNIT, to_color32};
use crate::i18n::Text;
use crate::t;

/// Shows a button that has a frame only while it is hovered.
pub fn show_frameless_button<'a>(ui: &mut Ui, label: impl egui::IntoAtoms<'a>) -> Response {
    ui.add(Button::new(label).frame_when_inactive(false))
}

/// Shows a button with only `icon`; `label` is its accessible name.
pub fn show_icon_button(ui: &mut Ui, context: &WidgetContext, icon: Icon, label: &Text) -> Response {
    let (rect, response) =
        ui.allocate_exact_size(vec2(CONTROL_HEIGHT + SPACING_UNIT / 2.0, CONTROL_HEIGHT), egui::Sense::click());
    let visuals = ui.style().interact(&response);
    if response.hovered() || response.has_focus() {
        ui.painter().rect(
            rect,
            theme::CORNER_RADIUS,
            visuals.weak_bg_fill,
            visuals.bg_stroke,
            egui::StrokeKind::Inside,
        );
    }
    ui.painter().text(
        rect.center(),
        egui::Align2::CENTER_CENTER,
        icon.unicode(),
        egui::FontId::proportional(15.0),
        visuals.text_color(),
    );
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), context.localize_text(label)));
    response
}

/// Shows an icon button with `label` as its accessible name and tooltip.
pub fn show_icon_button_with_tooltip(ui: &mut Ui, context: &WidgetContext, icon: Icon, label: &Text) -> Response {
    add_tooltip(show_icon_button(ui, context, icon, label), context, label)
}

/// Creates a button filled with the accent color, for the default action.
pub fn create_primary_button(context: &WidgetContext, label: String) -> Button<'static> {
    let font = theme::get_bold_font(theme::BODY_FONT_SIZE);
    let text = RichText::new(label).font(font).color(to_color32(context.palette.background));
    Button::new(text).fill(to_color32(context.palette.accent))
}

/// Shows a button whose label and tooltip have the translation keys `key` and `{key}.help`. Returns `true` on a click.
pub fn show_localized_button(ui: &mut Ui, context: &WidgetContext, key: &str) -> bool {
    let response = ui.button(context.localize_text(t!(key.to_string())));
    add_tooltip(response, context, &t!(format!("{key}.help"))).clicked()
}

/// Like [`show_localized_button`], in the style of [`create_primary_button`].
pub fn show_primary_localized_button(ui: &mut Ui, context: &WidgetContext, key: &'static str) -> bool {
    let response = ui.add(create_primary_button(context, context.localize_text(t!(key))));
    add_tooltip(response, context, &t!(format!("{key}.help"))).clicked()
}

/// Shows one tab of a tab bar, underlined if `is_selected`.
pub fn show_tab(ui: &mut Ui, context: &WidgetContext, label: &Text, is_selected: bool) -> Response {
    let color = if is_selected { context.palette.accent } else { context.palette.muted_foreground };
    let response = show_frameless_button(ui, layout_bold_text(context, label, color));
    response.widget_info(|| WidgetInfo::selected(Role::Tab, true, is_selected, context.localize_text(label)));
    if is_selected {
        let x_range = response.rect.x_range().shrink(SPACING_UNIT);
        ui.painter().hline(x_range, response.rect.bottom() + 1.0, egui::Stroke::new(2.0, to_color32(color)));
    }
    response
}

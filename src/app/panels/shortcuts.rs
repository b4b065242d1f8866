//! The dialog that lists the keyboard shortcuts.

use eframe::egui::{self, Ui};

use crate::app::commands::UiCommand;
use crate::app::state::AppState;
use crate::app::theme::{self, SPACING_UNIT};
use crate::app::widgets;
use crate::i18n::Text;
use crate::models::ModelKind;
use crate::t;

/// The keys whose effect depends on the focus, layout or lesson, each with the translation key of its description.
const CONTEXTUAL_KEYS: [(&str, &str); 4] = [
    (",  .", "shortcuts.page"),
    ("Tab", "shortcuts.focus"),
    ("Enter", "shortcuts.click_at_cursor"),
    ("Esc", "shortcuts.escape"),
];

/// Returns the key and description of each row.
fn list_shortcut_rows(ctx: &egui::Context) -> Vec<(String, Text)> {
    let mut rows = Vec::new();
    for command in UiCommand::ALL.iter().filter(|command| command.is_help_shown_with_shortcut()) {
        rows.push((command.format_shortcut(ctx), command.get_help_text()));
    }
    // The digit keys 1 to 9 select the model tabs.
    rows.push((format!("1 … {}", ModelKind::ALL.len().min(9)), t!("shortcuts.select_model")));
    for command in UiCommand::ALL {
        rows.extend(command.get_shortcut_summary().map(|summary| (command.format_shortcut(ctx), summary)));
    }
    rows.extend(CONTEXTUAL_KEYS.map(|(keys, description_key)| (keys.into(), t!(description_key))));
    rows
}

/// Shows the shortcuts in two columns.
pub fn show_shortcuts_dialog(ui: &mut Ui, state: &AppState) {
    ui.set_width(ui.ctx().content_rect().width().min(760.0) - 16.0 * SPACING_UNIT);
    widgets::show_dialog_header(ui, state, &UiCommand::ShowShortcuts.get_label());
    let rows = list_shortcut_rows(&state.ctx);
    let list_height = ui.ctx().content_rect().height() - 30.0 * SPACING_UNIT;
    egui::ScrollArea::vertical().max_height(list_height).min_scrolled_height(list_height).show(ui, |ui| {
        ui.columns(2, |columns| {
            for (ui, rows) in columns.iter_mut().zip(rows.chunks(rows.len().div_ceil(2))) {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (keys, description) in rows {
                    ui.horizontal(|ui| {
                        let font = theme::get_bold_font(theme::BODY_FONT_SIZE);
                        let keys_label = ui.label(egui::RichText::new(keys).font(font));
                        ui.add_space((16.0 * SPACING_UNIT - keys_label.rect.width()).max(0.0));
                        ui.add(egui::Label::new(widgets::layout_body_text(state, description)).wrap());
                    });
                }
            }
        });
    });
}

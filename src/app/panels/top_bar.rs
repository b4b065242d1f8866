//! The model tabs and the menu bar.

use eframe::egui::{Align, Layout, Ui};

use super::menus;
use crate::app::commands::{Services, UiCommand};
use crate::app::state::AppState;
use crate::app::theme::SPACING_UNIT;
use crate::app::widgets;
use crate::app::workers::WorkerCommand;
use crate::models::ModelKind;
use crate::t;

/// Below this width, the spacing between the tabs is reduced.
const MIN_WIDE_LAYOUT_WIDTH: f32 = 1150.0;

/// Shows the tabs on the left, and the menus and undo buttons on the right.
pub fn show_top_bar(ui: &mut Ui, state: &AppState, services: &mut Services) {
    let is_wide = ui.available_width() >= MIN_WIDE_LAYOUT_WIDTH;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = if is_wide { SPACING_UNIT / 2.0 } else { 0.0 };
        ui.spacing_mut().button_padding.x = if is_wide { 2.0 * SPACING_UNIT } else { SPACING_UNIT };
        for &kind in ModelKind::ALL {
            let tab = widgets::show_tab(ui, state, &kind.get_display_name(), kind == state.get_model_kind());
            if widgets::add_tooltip(tab, state, &t!(format!("model.{}.help", kind.as_str()))).clicked() {
                state.send_command_after_edits(WorkerCommand::SwitchTab(kind));
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            UiCommand::ToggleLanguage.show_frameless_button(ui, state, services);
            menus::show_menus(ui, state, services);
            UiCommand::OpenGallery.show_frameless_button(ui, state, services);
            ui.add_space(2.0 * SPACING_UNIT);
            ui.add_enabled_ui(state.snapshot.can_redo, |ui| UiCommand::Redo.show_icon_button(ui, state, services));
            ui.add_enabled_ui(state.snapshot.can_undo, |ui| UiCommand::Undo.show_icon_button(ui, state, services));
        });
    });
}

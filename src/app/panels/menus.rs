//! The View, Lab and File menus.

use eframe::egui::containers::menu::MenuButton;
use eframe::egui::{Button, TextWrapMode, Ui};

use crate::app::commands::{Services, UiCommand};
use crate::app::state::AppState;
use crate::app::theme::SPACING_UNIT;
use crate::app::widgets;
use crate::experiment::get_file_name;
use crate::t;

const VIEW_MENU_COMMANDS: [UiCommand; 6] = [
    UiCommand::TogglePracticeMode,
    UiCommand::TogglePresentationMode,
    UiCommand::ToggleTheme,
    UiCommand::ZoomIn,
    UiCommand::ZoomOut,
    UiCommand::ShowShortcuts,
];

/// Shows the menu buttons in a right-to-left `ui`.
pub fn show_menus(ui: &mut Ui, state: &AppState, services: &mut Services) {
    show_menu_button(ui, state, "menu.view", |ui| {
        for command in VIEW_MENU_COMMANDS {
            command.show_menu_item(ui, state, services);
        }
    });
    show_menu_button(ui, state, "menu.lab", |ui| show_analysis_menu(ui, state, services));
    show_menu_button(ui, state, "menu.file", |ui| show_file_menu(ui, state, services));
}

fn show_menu_button(ui: &mut Ui, state: &AppState, key: &'static str, show_items: impl FnOnce(&mut Ui)) {
    let (button, _) =
        MenuButton::from_button(Button::new(state.localize_text(t!(key))).frame_when_inactive(false)).ui(ui, |ui| {
            ui.spacing_mut().item_spacing.y = SPACING_UNIT / 2.0;
            ui.spacing_mut().button_padding.x = 2.0 * SPACING_UNIT;
            show_items(ui);
        });
    widgets::add_tooltip(button, state, &t!(format!("{key}.help")));
}

fn show_analysis_menu(ui: &mut Ui, state: &AppState, services: &mut Services) {
    UiCommand::PinRun.show_menu_item(ui, state, services);
    UiCommand::CompareRuns.show_button(ui, state, services);
    UiCommand::SweepSettings.show_button(ui, state, services);
    ui.separator();
    UiCommand::ExportSolution.show_button(ui, state, services);
    UiCommand::ExportReport.show_button(ui, state, services);
    ui.separator();
    services.analysis_tools.show_table_export_menu(ui, state);
}

fn show_file_menu(ui: &mut Ui, state: &AppState, services: &mut Services) {
    UiCommand::OpenFile.show_menu_item(ui, state, services);
    show_recent_files_submenu(ui, state, services);
    let has_recoverable_files = services.file_manager.has_recoverable_files();
    ui.add_enabled_ui(has_recoverable_files, |ui| UiCommand::RecoverFiles.show_menu_item(ui, state, services));
    UiCommand::Paste.show_menu_item(ui, state, services);
    if state.snapshot.get_active_experiment().source.table_path.is_some() {
        UiCommand::ReimportTable.show_menu_item(ui, state, services);
    }
    ui.separator();
    UiCommand::Save.show_menu_item(ui, state, services);
    UiCommand::SaveAs.show_menu_item(ui, state, services);
    ui.separator();
    UiCommand::OpenByPath.show_menu_item(ui, state, services);
    UiCommand::SaveByPath.show_menu_item(ui, state, services);
}

fn show_recent_files_submenu(ui: &mut Ui, state: &AppState, services: &mut Services) {
    let recent_files = services.file_manager.get_recent_files().to_vec();
    ui.add_enabled_ui(!recent_files.is_empty(), |ui| {
        let submenu = ui.menu_button(state.localize_text(t!("files.recent")), |ui| {
            ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
            for path in recent_files {
                if ui.button(get_file_name(&path)).on_hover_text(path.display().to_string()).clicked() {
                    services.file_manager.open_file(state, path);
                }
            }
        });
        widgets::add_tooltip(submenu.response, state, &t!("files.recent.help"));
    });
}

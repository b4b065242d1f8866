//! Buttons and menu items that run a command.

use eframe::egui::{Button, Response, Ui};

use super::ui_command::{Services, UiCommand};
use crate::app::state::AppState;
use crate::app::widgets;
use crate::t;

impl UiCommand {
    /// Runs the command if `response` was clicked, and adds the command's tooltip to it.
    pub fn handle_click_and_add_tooltip(self, response: Response, state: &AppState, services: &mut Services) {
        if response.clicked() {
            self.run_handler(state, services);
        }
        let tooltip = if self.is_help_shown_with_shortcut() {
            t!("command.with_keys", help = self.get_help_text(), keys = self.format_shortcut(&state.ctx))
        } else {
            self.get_help_text()
        };
        widgets::add_tooltip(response, state, &tooltip);
    }

    /// Shows a button with the command's icon, or with its label if it has no icon.
    pub fn show_icon_button(self, ui: &mut Ui, state: &AppState, services: &mut Services) {
        let Some(icon) = self.get_spec().icon else { return self.show_frameless_button(ui, state, services) };
        self.handle_click_and_add_tooltip(
            widgets::show_icon_button(ui, state, icon, &self.get_label()),
            state,
            services,
        );
    }

    /// Shows a button with the command's label, which has a frame only while it is hovered.
    pub fn show_frameless_button(self, ui: &mut Ui, state: &AppState, services: &mut Services) {
        let response = widgets::show_frameless_button(ui, state.localize_text(self.get_label()));
        self.handle_click_and_add_tooltip(response, state, services);
    }

    /// Shows a standard button with the command's label.
    pub fn show_button(self, ui: &mut Ui, state: &AppState, services: &mut Services) {
        self.handle_click_and_add_tooltip(ui.button(state.localize_text(self.get_label())), state, services);
    }

    /// Shows a menu item with the command's label and shortcut.
    pub fn show_menu_item(self, ui: &mut Ui, state: &AppState, services: &mut Services) {
        let button = Button::new(state.localize_text(self.get_label())).shortcut_text(self.format_shortcut(ui.ctx()));
        self.handle_click_and_add_tooltip(ui.add(button), state, services);
    }
}

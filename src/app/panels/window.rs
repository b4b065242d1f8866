//! Arranges the panels in the window, and shows the open dialog.

use eframe::egui::{CentralPanel, Frame, Margin, Panel, Ui};

use super::gallery::Gallery;
use super::practice::PracticeState;
use super::{center, playback_bar, point_import, settings, shortcuts, sidebar, top_bar};
use crate::app::commands::Services;
use crate::app::state::{AppState, DialogKind};
use crate::app::theme::{SPACING_UNIT, to_color32};
use crate::app::widgets;
use crate::figure::Color;
use crate::views;

/// The state that only the panels use.
#[derive(Default)]
pub struct Panels {
    gallery: Gallery,
    practice_state: PracticeState,
}

impl Panels {
    /// Shows all panels in `ui`, then the open dialog.
    pub fn show_panels(&mut self, ui: &mut Ui, state: &AppState, services: &mut Services) {
        if !state.layout.is_practice_mode {
            self.practice_state = PracticeState::default();
        }
        let palette = state.palette;
        let width = ui.available_width();
        let panel_frame = create_frame(palette.panel_background, [3.0, 2.0]);
        let maximized_view = views::list_available_views(&state.create_view_context())
            .into_iter()
            .find(|view| Some(view.name) == state.layout.maximized_view_name);
        if !state.layout.is_presentation_mode {
            Panel::top("top")
                .frame(create_frame(palette.panel_background, [2.0, 1.5]))
                .show(ui, |ui| top_bar::show_top_bar(ui, state, services));
        }
        Panel::bottom("transport")
            .frame(panel_frame)
            .show(ui, |ui| playback_bar::show_playback_bar(ui, state, services));
        if maximized_view.is_none() {
            if !state.layout.is_presentation_mode || state.layout.is_settings_panel_shown_in_presentation {
                let settings_panel =
                    Panel::left("settings").resizable(false).exact_size((0.16 * width).clamp(252.0, 300.0));
                settings_panel.frame(panel_frame).show(ui, |ui| {
                    point_import::show_point_import_button(ui, state);
                    settings::show_settings_panel(ui, state);
                });
            }
            let sidebar_panel = Panel::right("side")
                .resizable(false)
                .exact_size((0.28 * width).clamp(300.0, 560.0).max(width.min(1100.0) * 0.34));
            sidebar_panel
                .frame(panel_frame)
                .show(ui, |ui| sidebar::show_sidebar(ui, state, services, &mut self.practice_state));
        }
        CentralPanel::no_frame()
            .frame(create_frame(palette.background, [3.0, 2.0]))
            .show(ui, |ui| center::show_center_panel(ui, state, services, maximized_view));
        self.show_active_dialog(state);
    }

    fn show_active_dialog(&mut self, state: &AppState) {
        let Some(dialog) = state.layout.active_dialog else { return };
        let show_contents = |ui: &mut Ui| match dialog {
            DialogKind::Examples => self.gallery.show_dialog(ui, state),
            DialogKind::Shortcuts => shortcuts::show_shortcuts_dialog(ui, state),
        };
        if widgets::show_modal(&state.ctx, "dialog", show_contents).is_none() {
            self.gallery.selected_model_kind = None;
            state.defer_update(|state| state.layout.active_dialog = None);
        }
    }
}

/// Creates a frame with the horizontal and vertical margins `x` and `y`, in multiples of `SPACING_UNIT`.
fn create_frame(fill: Color, [x, y]: [f32; 2]) -> Frame {
    Frame::NONE
        .fill(to_color32(fill))
        .inner_margin(Margin::symmetric((x * SPACING_UNIT) as i8, (y * SPACING_UNIT) as i8))
}

//! The button that copies the data points of another model's experiment into the active experiment.

use eframe::egui::{Button, Ui};

use crate::app::state::AppState;
use crate::app::theme::SPACING_UNIT;
use crate::app::widgets;
use crate::app::workers::WorkerCommand;
use crate::t;

/// Shows the button if `Workspace::importable_points_tab` is set.
pub fn show_point_import_button(ui: &mut Ui, state: &AppState) {
    let Some(source_kind) = state.snapshot.workspace.importable_points_tab else { return };
    let label = state.localize_text(t!("tabs.import_points", tab = source_kind.get_display_name()));
    let button = ui.add(Button::new(label).min_size([ui.available_width(), 0.0].into()));
    let help = t!("tabs.import_points.help", tab = source_kind.get_display_name());
    if widgets::add_tooltip(button, state, &help).clicked() {
        state.send_command_after_edits(WorkerCommand::ImportPoints);
    }
    ui.add_space(SPACING_UNIT);
}

//! The dialog that exports a worked solution: its step range, decimal places and format.

use eframe::egui::{self, Ui};

use super::exports::{ExportManager, create_export_source};
use crate::app::state::AppState;
use crate::app::widgets::{self, show_integer_input, show_localized_button};
use crate::export::solution::InclusiveStepRange;
use crate::export::{ExportFormat, ExportOptions};
use crate::t;

/// The maximum length of `SolutionDialog::step_range`, which bounds the size of the exported text.
const MAX_STEP_COUNT: u64 = 10_000;

/// The options of the solution export.
pub struct SolutionDialog {
    step_range: InclusiveStepRange,
    decimal_places: usize,
    format: ExportFormat,
}

impl SolutionDialog {
    /// Preselects the first epoch at step 0, all steps up to step `MAX_DEFAULT_STEP_COUNT`, or else the current step.
    pub fn new(state: &AppState) -> Self {
        const MAX_DEFAULT_STEP_COUNT: u64 = 50;
        let step_range = match state.get_run().get_step_count() {
            0 => InclusiveStepRange {
                first: 1,
                last: (state.get_run().get_step_counter().get_epoch_length() as u64).clamp(1, MAX_DEFAULT_STEP_COUNT),
            },
            last @ ..=MAX_DEFAULT_STEP_COUNT => InclusiveStepRange { first: 1, last },
            step => InclusiveStepRange { first: step, last: step },
        };
        Self { step_range, decimal_places: 4, format: ExportFormat::Text }
    }

    /// Shows the contents of the dialog, and closes it when an export starts.
    pub fn show_dialog(&mut self, ui: &mut Ui, state: &AppState, export_manager: &mut ExportManager) {
        ui.set_width(420.0);
        widgets::show_dialog_header(ui, state, &t!("solution.dialog"));
        widgets::show_muted_label(ui, state, &t!("lab.solution.help"));
        ui.horizontal(|ui| {
            let InclusiveStepRange { first, last } = &mut self.step_range;
            // The input field stores an `f64`, so the limit is the largest integer that it represents exactly.
            show_integer_input(ui, state, "solution.first", first, 1..=1 << f64::MANTISSA_DIGITS);
            show_integer_input(ui, state, "solution.last", last, *first..=*first + MAX_STEP_COUNT - 1);
            show_integer_input(ui, state, "solution.decimals", &mut self.decimal_places, 0..=17);
        });
        ui.horizontal(|ui| {
            for format in [ExportFormat::Text, ExportFormat::Markdown, ExportFormat::Latex] {
                let key = format!("solution.format.{}", format.as_str());
                let radio_button = ui.radio_value(&mut self.format, format, state.localize_text(t!(key.clone())));
                widgets::add_tooltip(radio_button, state, &t!(key + ".help"));
            }
        });
        let options = ExportOptions {
            step_range: Some(self.step_range),
            decimal_places: self.decimal_places,
            ..ExportOptions::new(self.format)
        };
        ui.horizontal(|ui| {
            if widgets::show_primary_localized_button(ui, state, "solution.copy") {
                export_manager.export_text_to_clipboard(state, options);
            } else if show_localized_button(ui, state, "solution.save") {
                export_manager.prompt_and_export_to_file(state, create_export_source(state), "solution", options);
            } else {
                return;
            }
            ui.close_kind(egui::UiKind::Modal);
        });
    }
}

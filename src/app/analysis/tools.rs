//! Owns the analysis dialogs and their background jobs.

use std::sync::Arc;

use eframe::egui::{self, Ui};

use super::comparison::ComparisonPanel;
use super::exports::{ExportManager, create_export_source};
use super::solution::SolutionDialog;
use super::sweep::SweepDialog;
use crate::app::state::AppState;
use crate::app::theme::SPACING_UNIT;
use crate::app::widgets;
use crate::error::Error;
use crate::export::{ExportFormat, ExportOptions, ExportSource};
use crate::views::View;

/// The comparison panel, the sweep and solution dialogs, and the exports in progress.
#[derive(Default)]
pub struct AnalysisTools {
    comparison_panel: ComparisonPanel,
    sweep_dialog: SweepDialog,
    solution_dialog: Option<SolutionDialog>,
    export_manager: ExportManager,
    /// The errors from loading saved analyses that have been shown, so that each is reported once per opened file.
    reported_load_errors: Vec<Arc<Error>>,
}

impl AnalysisTools {
    /// Handles finished jobs, and shows the open dialogs.
    pub fn poll_jobs_and_show_dialogs(&mut self, ui: &mut Ui, state: &AppState) {
        self.report_load_error(state);
        self.comparison_panel.poll_jobs_and_show_panel(state);
        self.sweep_dialog.poll_jobs_and_show_dialog(state, &mut self.export_manager);
        self.solution_dialog.take_if(|dialog| {
            widgets::show_modal(&state.ctx, "solution", |ui| dialog.show_dialog(ui, state, &mut self.export_manager))
                .is_none()
        });
        self.export_manager.poll_jobs_and_show_dialog(ui, state);
        self.show_progress(state);
    }

    fn report_load_error(&mut self, state: &AppState) {
        let source = &state.snapshot.get_active_experiment().source;
        if let Some(error) = &source.saved_analyses_error
            && !self.reported_load_errors.iter().any(|reported_error| Arc::ptr_eq(reported_error, error))
        {
            self.reported_load_errors.push(error.clone());
            source.get_saved_analyses_warning().iter().for_each(|warning| state.show_error(warning));
        }
    }

    /// Shows the progress of the jobs whose dialog is closed, in the bottom right corner.
    fn show_progress(&self, state: &AppState) {
        let comparison_job = self.comparison_panel.comparison_job.as_ref().filter(|_| !self.comparison_panel.is_open);
        let sweep_job = self.sweep_dialog.sweep_job.as_ref().filter(|_| !self.sweep_dialog.is_open);
        if comparison_job.is_none() && sweep_job.is_none() && self.export_manager.jobs.is_empty() {
            return;
        }
        let area = egui::Area::new(egui::Id::unique("progress")).order(egui::Order::Foreground);
        area.anchor(egui::Align2::RIGHT_BOTTOM, [-3.0 * SPACING_UNIT, -14.0 * SPACING_UNIT]).show(&state.ctx, |ui| {
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                comparison_job.into_iter().for_each(|job| job.show_progress(ui, state));
                sweep_job.into_iter().for_each(|job| job.show_progress(ui, state));
                self.export_manager.jobs.iter().flatten().for_each(|job| job.show_progress(ui, state));
            });
        });
    }

    pub fn open_comparison_panel(&mut self) {
        self.comparison_panel.is_open = true;
    }

    pub fn open_sweep_dialog(&mut self) {
        self.sweep_dialog.is_open = true;
    }

    pub fn open_solution_dialog(&mut self, state: &AppState) {
        self.solution_dialog = Some(SolutionDialog::new(state));
    }

    /// Prompts for a path, and writes the HTML report to it.
    pub fn export_report(&mut self, state: &AppState) {
        let source = ExportSource { sweep_charts: state.sweep_charts.clone(), ..create_export_source(state) };
        self.export_manager.prompt_and_export_to_file(state, source, "report", ExportOptions::new(ExportFormat::Html));
    }

    /// Shows the menu items that export the history, weights and predictions.
    pub fn show_table_export_menu(&mut self, ui: &mut Ui, state: &AppState) {
        self.export_manager.show_table_export_menu(ui, state);
    }

    /// Shows the menu items of the export button of `view`.
    pub fn show_view_export_menu(&mut self, ui: &mut Ui, state: &AppState, view: &'static View) {
        self.export_manager.show_view_export_menu(ui, state, view);
    }
}

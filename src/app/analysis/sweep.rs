//! The sweep dialog: the settings to vary, and the completed sweeps.

use std::sync::Arc;

use eframe::egui::{self, Align, Layout, Ui};
use lucide_icons::Icon;

use super::axis_editor::SweepAxisEditor;
use super::background_job::BackgroundJob;
use super::exports::ExportManager;
use super::runs::open_run_as_experiment;
use super::sweep_results::SweepResultsPanel;
use crate::app::state::AppState;
use crate::app::widgets::{self, show_error_label, show_localized_button};
use crate::engine::Run;
use crate::engine::sweep::{SweepAxis, SweepChart, SweepConfig};
use crate::error::Result;
use crate::i18n::Text;
use crate::limits::Limit;
use crate::models::GeneralSettings;
use crate::models::backprop::BackpropSettings;
use crate::t;

const MAX_SWEEP_AXES: usize = 2;

/// The inputs of the next sweep, the running jobs, and the selected result.
#[derive(Default)]
pub struct SweepDialog {
    pub is_open: bool,
    pub sweep_job: Option<BackgroundJob<SweepChart>>,
    /// Retrains one run of a sweep so that it can be opened.
    pub replay_job: Option<BackgroundJob<Run>>,
    axis_editors: Vec<SweepAxisEditor>,
    seed_count: usize,
    error_message: Text,
    /// The panel of the selected sweep.
    results_panel: Option<SweepResultsPanel>,
    selected_sweep_index: usize,
}

impl SweepDialog {
    /// Handles finished jobs, and shows the dialog if it is open.
    pub fn poll_jobs_and_show_dialog(&mut self, state: &AppState, export_manager: &mut ExportManager) {
        match BackgroundJob::poll_result(&mut self.sweep_job, state) {
            Some(Ok(chart)) => {
                self.selected_sweep_index = state.sweep_charts.len();
                state.edit_analyses(|state| state.sweep_charts.push(chart));
                if !self.is_open {
                    state.show_notification(t!("sweep.finished"));
                }
            }
            Some(Err(error)) if self.is_open => self.error_message = error.message,
            Some(Err(error)) => state.show_error(&error),
            None => {}
        }
        if let Some(result) = BackgroundJob::poll_result(&mut self.replay_job, state) {
            self.is_open = false;
            result.map_or_else(|error| state.show_error(&error), |run| open_run_as_experiment(state, run));
        }
        if self.is_open {
            self.is_open =
                widgets::show_modal(&state.ctx, "sweep", |ui| self.show_dialog(ui, state, export_manager)).is_some();
        }
    }

    fn show_dialog(&mut self, ui: &mut Ui, state: &AppState, export_manager: &mut ExportManager) {
        let window_size = state.ctx.content_rect().size();
        ui.set_width((window_size.x - 60.0).min(if state.sweep_charts.is_empty() { 800.0 } else { 1180.0 }));
        widgets::show_dialog_header(ui, state, &t!("sweep.dialog"));
        widgets::show_muted_label(ui, state, &t!("sweep.about"));
        self.show_axis_editors(ui, state);
        self.show_start_controls(ui, state);
        let Some(last_index) = state.sweep_charts.len().checked_sub(1) else { return };
        let chart_index = self.selected_sweep_index.min(last_index);
        let chart = &state.sweep_charts[chart_index];
        self.results_panel.take_if(|results_panel| !Arc::ptr_eq(&results_panel.sweep_chart.sweep, &chart.sweep));
        let results_panel = self.results_panel.get_or_insert_with(|| SweepResultsPanel::new(chart.clone()));
        ui.separator();
        self.selected_sweep_index = show_sweep_toolbar(ui, state, export_manager, results_panel, chart_index)
            .unwrap_or(self.selected_sweep_index);
        if let Some(run_index) = results_panel.show_results(ui, state, (window_size.y - 330.0).clamp(160.0, 480.0)) {
            let sweep = results_panel.sweep_chart.sweep.clone();
            self.replay_job = Some(BackgroundJob::spawn_thread(t!("sweep.opening"), move |progress| {
                sweep.config.run_trial_with_history(run_index, progress)
            }));
        }
    }

    fn show_axis_editors(&mut self, ui: &mut Ui, state: &AppState) {
        let mut suggestions = SweepAxis::suggest_axes(state.get_run().get_config_after_all_edits());
        // The seed count has a separate control.
        suggestions.retain(|suggestion| suggestion.spec.key != GeneralSettings::KEYS.seed.name);
        self.axis_editors.retain(|editor| editor.is_setting_listed_in(&suggestions));
        let is_unused = |axis: &&SweepAxis| self.axis_editors.iter().all(|editor| editor.spec.key != axis.spec.key);
        let get_sort_key = |axis: &&SweepAxis| !is_learning_rate_or_hidden_sizes(axis.spec.get_name());
        let create_editor = |suggestion| SweepAxisEditor::new(suggestion, state);
        let mut next_suggestion = suggestions.iter().filter(is_unused).min_by_key(get_sort_key);
        if self.axis_editors.is_empty() {
            self.axis_editors.extend(next_suggestion.take().map(create_editor));
        }
        let editor_count = self.axis_editors.len();
        let mut removed_index = None;
        for (index, editor) in self.axis_editors.iter_mut().enumerate() {
            ui.push_id(index, |ui| {
                ui.horizontal_wrapped(|ui| {
                    editor.show_editor(ui, state, &suggestions, 360.0);
                    let label = t!("sweep.remove_setting", setting = editor.spec.get_label());
                    if editor_count > 1 && widgets::show_icon_button_with_tooltip(ui, state, Icon::X, &label).clicked()
                    {
                        removed_index = Some(index);
                    }
                    next_suggestion = next_suggestion.take().filter(|_| {
                        editor_count < MAX_SWEEP_AXES && show_localized_button(ui, state, "sweep.add_setting")
                    });
                });
            });
        }
        if let Some(index) = removed_index {
            self.axis_editors.remove(index);
        }
        self.axis_editors.extend(next_suggestion.map(create_editor));
    }

    fn show_start_controls(&mut self, ui: &mut Ui, state: &AppState) {
        let axes = self.axis_editors.iter().map(SweepAxisEditor::parse_axis).collect::<Result<_>>();
        let sweep_config =
            axes.and_then(|axes| SweepConfig::new(state.get_run().get_config_after_all_edits(), axes, self.seed_count));
        ui.horizontal(|ui| {
            widgets::show_integer_input(
                ui,
                state,
                "sweep.seeds",
                &mut self.seed_count,
                1..=Limit::SWEEP_RUNS.max_count,
            );
            match (&self.sweep_job, sweep_config) {
                (Some(job), _) => job.show_progress(ui, state),
                (None, Err(error)) => show_error_label(ui, state, &error.message),
                (None, Ok(sweep_config)) => {
                    let is_start_clicked = widgets::show_primary_localized_button(ui, state, "sweep.start");
                    widgets::show_muted_label(ui, state, &t!("sweep.runs", count = sweep_config.count_runs()));
                    if is_start_clicked {
                        self.error_message = Text::Empty;
                        self.sweep_job = Some(BackgroundJob::spawn_thread(t!("sweep.running"), |progress| {
                            Ok(SweepChart::new(sweep_config.run_sweep(progress)?, None))
                        }));
                    }
                }
            }
            self.replay_job.iter().for_each(|job| job.show_progress(ui, state));
        });
        show_error_label(ui, state, &self.error_message);
    }
}

/// Returns whether `name`, a setting key without its `section.` prefix, names a learning rate or hidden layer sizes.
fn is_learning_rate_or_hidden_sizes(name: &str) -> bool {
    let preferred_keys = [BackpropSettings::KEYS.learning_rate.name, BackpropSettings::KEYS.hidden_sizes.name];
    preferred_keys.iter().any(|key| key.rsplit('.').next() == Some(name))
}

/// Shows the controls of the sweep at `chart_index`. Returns the index of the sweep that the user selected instead.
fn show_sweep_toolbar(
    ui: &mut Ui,
    state: &AppState,
    export_manager: &mut ExportManager,
    results_panel: &mut SweepResultsPanel,
    chart_index: usize,
) -> Option<usize> {
    let row = ui.horizontal(|ui| {
        let format_name =
            |(chart, number): (&SweepChart, usize)| t!("compare.tagged", tag = number, label = chart.format_title());
        let names: Vec<_> = state.sweep_charts.iter().zip(1..).map(format_name).collect();
        let clicked_index = widgets::show_dropdown(
            ui,
            state,
            [&t!("sweep.pick"), &t!("sweep.pick.help")],
            360.0,
            &names[chart_index],
            &names,
        );
        results_panel.show_metric_dropdown(ui, state);
        if results_panel.sweep_chart.metric_key != state.sweep_charts[chart_index].metric_key {
            let chart = results_panel.sweep_chart.clone();
            state.edit_analyses(move |state| state.sweep_charts[chart_index] = chart);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if show_localized_button(ui, state, "sweep.discard") {
                state.edit_analyses(move |state| drop(state.sweep_charts.remove(chart_index)));
            }
            egui::containers::menu::MenuButton::new(state.localize_text(t!("sweep.export")))
                .ui(ui, |ui| export_manager.show_sweep_export_menu(ui, state, &results_panel.sweep_chart));
        });
        clicked_index
    });
    row.inner
}

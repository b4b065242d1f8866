//! The panel that compares the active run with the pinned runs, and trains one run per value of a setting.

use std::sync::Arc;
use std::time::Duration;

use eframe::egui::{self, Ui};
use lucide_icons::Icon;

use super::axis_editor::SweepAxisEditor;
use super::background_job::BackgroundJob;
use super::runs::{open_run_as_experiment, pin_current_run, pin_runs};
use crate::app::state::AppState;
use crate::app::theme::SPACING_UNIT;
use crate::app::widgets::{self, show_error_label, show_localized_button};
use crate::engine::Run;
use crate::engine::compare::{self, Comparison, MAX_PINNED_RUN_COUNT};
use crate::engine::sweep::SweepAxis;
use crate::export::results;
use crate::figure::Swatch;
use crate::i18n::Text;
use crate::models::backprop::BackpropSettings;
use crate::settings::ValueSchema;
use crate::t;
use crate::views::{PinnedRun, curves};

/// The minimum interval between table updates during playback, since computing the results can be slow.
const REFRESH_INTERVAL: Duration = Duration::from_millis(250);

/// A non-modal window with the comparison table and the controls that start a comparison.
#[derive(Default)]
pub struct ComparisonPanel {
    pub is_open: bool,
    pub comparison_job: Option<BackgroundJob<Comparison>>,
    /// The runs pinned by the last comparison, which the next comparison replaces.
    last_comparison_runs: Vec<PinnedRun>,
    axis_editor: Option<SweepAxisEditor>,
    /// Why the last comparison failed or skipped values.
    error_messages: Vec<Text>,
    table: ComparisonTable,
    refresh_job: Option<BackgroundJob<ComparisonTable>>,
    last_refresh_time: f64,
}

#[derive(Default)]
struct ComparisonTable {
    /// The version of the snapshot that `rows` were computed from.
    snapshot_version: Option<u64>,
    pinned_runs: Vec<PinnedRun>,
    rows: Vec<Vec<Text>>,
}

impl ComparisonPanel {
    /// Handles finished jobs, and shows the panel if it is open.
    pub fn poll_jobs_and_show_panel(&mut self, state: &AppState) {
        if let Some(result) = BackgroundJob::poll_result(&mut self.comparison_job, state) {
            let skipped_reasons = result.and_then(|comparison| {
                self.last_comparison_runs = pin_runs(state, self.list_manually_pinned_runs(state), comparison.runs)?;
                Ok(comparison.failure_messages)
            });
            self.error_messages = skipped_reasons.unwrap_or_else(|error| vec![error.format_message()]);
            self.is_open = true;
        }
        if let Some(Ok(table)) = BackgroundJob::poll_result(&mut self.refresh_job, state) {
            self.table = table;
        }
        if !self.is_open {
            return;
        }
        self.refresh_table(state);
        let title = t!("compare.title");
        let window = egui::Window::new(state.localize_text(&title))
            .id(egui::Id::unique("compare"))
            .title_bar(false)
            .resizable(false);
        let default_position =
            state.ctx.content_rect().right_top() + egui::vec2(-2.0 * SPACING_UNIT, 12.0 * SPACING_UNIT);
        let mut is_open = true;
        window.open(&mut is_open).pivot(egui::Align2::RIGHT_TOP).default_pos(default_position).show(&state.ctx, |ui| {
            // One column for each pinned run, and one for the active run.
            let run_count = self.table.pinned_runs.len() as f32 + 1.0;
            ui.set_width((130.0 + 122.0 * run_count).clamp(440.0, 0.8 * state.ctx.content_rect().width().max(640.0)));
            widgets::show_dialog_header(ui, state, &title);
            self.show_table(ui, state);
            ui.separator();
            self.show_comparison_controls(ui, state);
        });
        self.is_open = is_open;
    }

    fn list_manually_pinned_runs(&self, state: &AppState) -> Vec<PinnedRun> {
        let is_manually_pinned = |pinned_run: &&PinnedRun| {
            self.last_comparison_runs.iter().all(|comparison_run| !Arc::ptr_eq(&comparison_run.run, &pinned_run.run))
        };
        state.get_view_state().pinned_runs.iter().filter(is_manually_pinned).cloned().collect()
    }

    fn refresh_table(&mut self, state: &AppState) {
        let snapshot_version = Some(state.snapshot.version);
        let pinned_runs = &state.get_view_state().pinned_runs;
        let get_address = |pinned_run: &PinnedRun| Arc::as_ptr(&pinned_run.run);
        let has_same_pinned_runs =
            pinned_runs.iter().map(get_address).eq(self.table.pinned_runs.iter().map(get_address));
        if self.refresh_job.is_some() || (has_same_pinned_runs && self.table.snapshot_version == snapshot_version) {
            return;
        }
        state.ctx.request_repaint_after(super::background_job::JOB_POLL_INTERVAL);
        if !has_same_pinned_runs
            || !state.snapshot.is_playing
            || state.ctx.time() >= self.last_refresh_time + REFRESH_INTERVAL.as_secs_f64()
        {
            let run = state.get_run().clone();
            let pinned_runs = pinned_runs.clone();
            self.last_refresh_time = state.ctx.time();
            self.refresh_job = Some(BackgroundJob::spawn_thread(Text::Empty, move |_| {
                let rows = results::build_comparison_table(&run, &pinned_runs);
                Ok(ComparisonTable { snapshot_version, pinned_runs, rows })
            }));
        }
    }

    fn show_table(&self, ui: &mut Ui, state: &AppState) {
        let show_cells = |ui: &mut Ui| {
            let Some((headers, rows)) = self.table.rows.split_first() else { return };
            for (column, header) in headers.iter().enumerate() {
                ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = 0.0;
                    // Column 0 holds the row labels, and column 1 the active run.
                    let pinned_index = column.checked_sub(2);
                    if let Some(index) = pinned_index {
                        widgets::show_swatch(
                            ui,
                            state,
                            Swatch::Line(curves::get_pinned_run_stroke(index, state.palette)),
                        );
                    }
                    widgets::show_heading(ui, state, header);
                    if let Some(index) = pinned_index {
                        show_pinned_run_buttons(ui, state, &self.table.pinned_runs[index]);
                    }
                });
            }
            for row in rows {
                ui.end_row();
                for cell in row {
                    ui.add(egui::Label::new(widgets::layout_body_text(state, cell)).extend());
                }
            }
        };
        egui::ScrollArea::both().max_height(320.0).min_scrolled_height(320.0).auto_shrink([false, true]).show(
            ui,
            |ui| {
                egui::Grid::new("runs")
                    .striped(true)
                    .min_row_height(4.5 * SPACING_UNIT)
                    .spacing([3.0 * SPACING_UNIT, SPACING_UNIT / 2.0])
                    .show(ui, show_cells);
            },
        );
        if self.table.pinned_runs.is_empty() {
            widgets::show_muted_label(ui, state, &t!("compare.none"));
        }
        ui.horizontal(|ui| {
            if show_localized_button(ui, state, "lab.pin") {
                pin_current_run(state);
            }
            if !self.table.pinned_runs.is_empty() && show_localized_button(ui, state, "lab.unpin_all") {
                state.edit_analyses(|state| state.get_view_state_mut().pinned_runs.clear());
            }
        });
    }

    fn show_comparison_controls(&mut self, ui: &mut Ui, state: &AppState) {
        let suggestions = SweepAxis::suggest_axes(state.get_run().get_config_after_all_edits());
        // The default setting is the optimizer, or else the first choice setting.
        let create_default_editor = || {
            let get_sort_key = |axis: &&SweepAxis| {
                (
                    axis.spec.key != BackpropSettings::KEYS.optimizer.name,
                    !matches!(axis.spec.schema, ValueSchema::Choice(_)),
                )
            };
            suggestions.iter().min_by_key(get_sort_key).map(|suggestion| SweepAxisEditor::new(suggestion, state))
        };
        self.axis_editor = self
            .axis_editor
            .take()
            .filter(|editor| editor.is_setting_listed_in(&suggestions))
            .or_else(create_default_editor);
        let max_value_count = MAX_PINNED_RUN_COUNT.saturating_sub(self.list_manually_pinned_runs(state).len());
        let Some(editor) = &mut self.axis_editor else { return };
        widgets::show_heading(ui, state, &t!("compare.start_title"));
        ui.horizontal_wrapped(|ui| editor.show_editor(ui, state, &suggestions, 250.0));
        match (&self.comparison_job, editor.parse_axis()) {
            (Some(job), _) => job.show_progress(ui, state),
            (None, Err(error)) => show_error_label(ui, state, &error.message),
            (None, Ok(axis)) if axis.values.len() > max_value_count => {
                show_error_label(ui, state, &t!("compare.full", max = MAX_PINNED_RUN_COUNT));
            }
            (None, Ok(axis)) if widgets::show_primary_localized_button(ui, state, "compare.start") => {
                let config = state.get_run().get_config_after_all_edits().clone();
                self.comparison_job = Some(BackgroundJob::spawn_thread(t!("compare.running"), move |progress| {
                    compare::run_comparison(&config, axis, progress)
                }));
                self.error_messages.clear();
            }
            _ => {}
        }
        self.error_messages.iter().for_each(|text| show_error_label(ui, state, text));
    }
}

fn show_pinned_run_buttons(ui: &mut Ui, state: &AppState, pinned_run: &PinnedRun) {
    let mut show_action_button = |icon, key: &'static str| {
        let label = t!(key, tag = pinned_run.label.clone());
        widgets::show_icon_button_with_tooltip(ui, state, icon, &label).clicked()
    };
    if show_action_button(Icon::FolderOpen, "compare.open") {
        open_run_as_experiment(state, Run::clone(&pinned_run.run));
    }
    if show_action_button(Icon::X, "compare.unpin") {
        let run = pinned_run.run.clone();
        state.edit_analyses(move |state| {
            state.get_view_state_mut().pinned_runs.retain(|other| !Arc::ptr_eq(&other.run, &run))
        });
    }
}

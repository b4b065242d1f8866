//! The per-frame update of the file manager: job results, input events, autosave and dialogs.

use eframe::egui::Ui;

use super::file_dialog::FileDialogResult;
use super::image_import::import_image;
use super::import_dialog::ImportDialog;
use super::manager::{ActiveDialog, FileDialogMode, FileManager, JobResult};
use crate::app::state::AppState;
use crate::app::widgets;
use crate::experiment::Experiment;

impl FileManager {
    /// Persists changed preferences, handles finished jobs and dropped or pasted data, and shows the open dialog.
    pub fn poll_jobs_and_show_dialogs(&mut self, ui: &mut Ui, state: &AppState) {
        match self.previous_preferences.replace(state.preferences.clone()) {
            None => self.record_opened_source(state, &state.snapshot.get_active_experiment().source, true),
            Some(old_preferences) if old_preferences != state.preferences => {
                let new_preferences = state.preferences.clone();
                self.update_persisted_state(state, move |persisted_state| {
                    persisted_state.update_preferences(&old_preferences, &new_preferences)
                });
            }
            Some(_) => {}
        }
        self.handle_job_results(state);
        self.handle_drop_and_paste_events(ui, state);
        if let Some(autosave) = &mut self.autosave {
            autosave.track_and_write_changes(state);
        }
        self.show_recovery_prompt(ui, state);
        self.active_dialog = self.active_dialog.take().and_then(|dialog| self.show_dialog(ui, state, dialog));
    }

    fn handle_job_results(&mut self, state: &AppState) {
        for result in self.job_queue.take_results() {
            match result {
                Ok(JobResult::ExperimentOpened(experiment)) => self.activate_experiment(state, *experiment, true),
                Ok(JobResult::AutosaveRestored(experiment, autosave_file)) => {
                    self.open_restored_experiment(state, *experiment, autosave_file)
                }
                Ok(JobResult::TableLoaded(table)) => {
                    self.active_dialog = Some(ActiveDialog::Import(Box::new(ImportDialog::new(table))))
                }
                Ok(JobResult::ImageDecoded(image)) => import_image(state, &image),
                Ok(JobResult::ExperimentSaved(experiment, path)) => {
                    self.handle_save_completed(state, &experiment, path)
                }
                Ok(JobResult::LessonOpened(lesson, path)) => {
                    state.start_lesson(lesson);
                    self.add_recent_file(state, path);
                }
                Ok(JobResult::StatePersisted | JobResult::AutosavesDiscarded) => {}
                Err(error) => state.show_error(&error),
            }
        }
    }

    /// Shows `dialog`, and returns it if it remains open.
    fn show_dialog(&mut self, ui: &mut Ui, state: &AppState, mut dialog: ActiveDialog) -> Option<ActiveDialog> {
        match &mut dialog {
            ActiveDialog::FileSelection(file_dialog, mode) => match (file_dialog.show_dialog(ui, state), mode) {
                (FileDialogResult::Pending, _) => return Some(dialog),
                (FileDialogResult::Canceled, _) => {}
                (FileDialogResult::Selected(path), FileDialogMode::Open) => self.open_file(state, path),
                (FileDialogResult::Selected(path), FileDialogMode::Save) => self.save_to_path(state, path),
            },
            ActiveDialog::Import(import_dialog) => {
                match widgets::show_modal(&state.ctx, "preview", |ui| import_dialog.show_dialog(ui, state))? {
                    Some(experiment) => self.activate_experiment(state, experiment, false),
                    None => return Some(dialog),
                }
            }
            ActiveDialog::Recovery(recovery_dialog) => {
                let action = widgets::show_modal(&state.ctx, "recovery", |ui| {
                    recovery_dialog.show_dialog(ui, state, &self.recoverable_files)
                })?;
                if action.is_none_or(|action| self.perform_recovery_action(state, action)) {
                    return Some(dialog);
                }
            }
        }
        None
    }

    fn activate_experiment(&mut self, state: &AppState, experiment: Experiment, should_show_warnings: bool) {
        let source = experiment.source.clone();
        let has_no_source_file = source.path.is_none() && source.table_path.is_none();
        state.open_experiment(experiment, has_no_source_file);
        self.record_opened_source(state, &source, should_show_warnings);
    }
}

//! The Save and Save As commands.

use std::path::PathBuf;

use super::file_dialog::FileDialog;
use super::file_version::BaseFileVersions;
use super::manager::{ActiveDialog, FileDialogMode, FileManager, JobResult};
use crate::app::state::AppState;
use crate::app::workers::WorkerCommand;
use crate::error::Result;
use crate::experiment::{Experiment, ExperimentSource, get_file_name};
use crate::t;

/// Returns the experiment's own path, or else its data file's path or its example or model name, as `.toml`.
fn suggest_save_path(experiment @ Experiment { run, source, .. }: &Experiment) -> PathBuf {
    let base_path = match (&source.path, &source.table_path) {
        (Some(path), _) | (None, Some(path)) => std::path::absolute(path).unwrap_or_else(|_| path.clone()),
        _ if experiment.get_source_name().is_empty() => run.get_config_after_all_edits().model_kind.as_str().into(),
        _ => source.name.clone().into(),
    };
    base_path.with_extension("toml")
}

impl FileManager {
    /// Saves the active experiment to its file, or prompts for a path if it has none.
    pub fn save_experiment(&mut self, state: &AppState) {
        let Some(path) = state.snapshot.get_active_experiment().source.path.clone() else {
            return self.prompt_to_save(state);
        };
        let experiment = state.clone_experiment_with_analyses(state.snapshot.get_active_experiment());
        let base_versions = self.base_file_versions.clone();
        self.submit_job(state, move || {
            // Saving must not overwrite external edits made while the file was open.
            base_versions.check_file_unchanged(&experiment.source)?;
            write_experiment(experiment, path, &base_versions)
        });
    }

    /// Opens the native save dialog.
    pub fn prompt_to_save(&mut self, state: &AppState) {
        let dialog =
            FileDialog::create_save_dialog(&state.ctx, suggest_save_path(state.snapshot.get_active_experiment()));
        self.active_dialog = Some(ActiveDialog::FileSelection(dialog, FileDialogMode::Save));
    }

    /// Opens a dialog with a text field for the path.
    pub fn prompt_to_save_by_path(&mut self, state: &AppState) {
        let dialog =
            FileDialog::create_text_input_dialog(Some(&suggest_save_path(state.snapshot.get_active_experiment())));
        self.active_dialog = Some(ActiveDialog::FileSelection(dialog, FileDialogMode::Save));
    }

    pub(super) fn save_to_path(&mut self, state: &AppState, path: PathBuf) {
        let experiment = state.clone_experiment_with_analyses(state.snapshot.get_active_experiment());
        let base_versions = self.base_file_versions.clone();
        self.submit_job(state, move || write_experiment(experiment, path, &base_versions));
    }

    pub(super) fn handle_save_completed(&mut self, state: &AppState, saved: &Experiment, path: PathBuf) {
        if let Some(autosave) = &mut self.autosave {
            autosave.discard_autosave(state, saved);
        }
        self.add_recent_file(state, path.clone());
        state.show_notification(t!("save.done", path = path.display().to_string()));
        let source = ExperimentSource { name: get_file_name(&path), path: Some(path), ..saved.source.clone() };
        state.send_command(WorkerCommand::MarkSaved(Box::new(Experiment::new(saved.run.clone(), source))));
        // The pinned runs or sweep charts may have changed while the file was being written.
        if !state.clone_experiment_with_analyses(saved).saved_analyses.has_identical_entries(&saved.saved_analyses) {
            state.send_command(WorkerCommand::MarkUnsaved);
        }
    }
}

fn write_experiment(experiment: Experiment, path: PathBuf, base_versions: &BaseFileVersions) -> Result<JobResult> {
    experiment.save_to_file(&path)?;
    base_versions.record_version_from_disk(experiment.source.id, &path);
    Ok(JobResult::ExperimentSaved(Box::new(experiment), path))
}

//! The state of the file manager, and the operations that opening, saving and recovery share.

use std::path::PathBuf;

use super::autosave::Autosave;
use super::autosave_store::{AutosaveDirectory, AutosaveFile};
use super::file_dialog::FileDialog;
use super::file_version::BaseFileVersions;
use super::import_dialog::ImportDialog;
use super::import_preview::TableSource;
use super::persistence::{AppDirectories, PersistedState};
use super::recovery_dialog::RecoveryDialog;
use crate::app::preferences::Preferences;
use crate::app::state::AppState;
use crate::app::workers::JobQueue;
use crate::error::{Error, Result};
use crate::experiment::{Experiment, ExperimentSource};
use crate::i18n::Text;
use crate::lesson::Lesson;
use crate::t;

/// Owns the file jobs, the autosave, the persisted state and the open file-related dialog.
#[derive(Default)]
pub struct FileManager {
    /// If `None`, nothing is persisted.
    directories: Option<AppDirectories>,
    pub(super) persisted_state: PersistedState,
    /// The preferences in the previous frame; `None` before the first frame.
    pub(super) previous_preferences: Option<Preferences>,
    pub(super) autosave: Option<Autosave>,
    /// The autosave files of closed windows, the newest first.
    pub(super) recoverable_files: Vec<AutosaveFile>,
    pub(super) base_file_versions: BaseFileVersions,
    pub(super) job_queue: JobQueue<JobResult>,
    pub(super) active_dialog: Option<ActiveDialog>,
}

pub(super) enum ActiveDialog {
    FileSelection(FileDialog, FileDialogMode),
    Import(Box<ImportDialog>),
    Recovery(RecoveryDialog),
}

#[derive(Clone, Copy)]
pub(super) enum FileDialogMode {
    Open,
    Save,
}

/// The result of a successful file job.
pub(super) enum JobResult {
    ExperimentOpened(Box<Experiment>),
    AutosaveRestored(Box<Experiment>, AutosaveFile),
    TableLoaded(TableSource),
    LessonOpened(Lesson, PathBuf),
    ImageDecoded(image::GrayImage),
    ExperimentSaved(Box<Experiment>, PathBuf),
    StatePersisted,
    AutosavesDiscarded,
}

impl FileManager {
    /// Loads the persisted state from `directories`, and enables persistence and autosave there.
    pub fn enable_persistence(&mut self, directories: AppDirectories, state: &AppState) {
        match AutosaveDirectory::open_and_lock(&directories.autosave_directory) {
            Ok(directory) => {
                self.recoverable_files = directory.list_orphaned_files();
                self.autosave = Some(Autosave::new(directory, self.base_file_versions.clone()));
            }
            Err(error) => state.show_error(&Error::new(t!("autosave.failed", cause = error.to_string()))),
        }
        self.persisted_state = directories.load_state();
        self.directories = Some(directories);
    }

    /// Returns the recently opened or saved files, the most recent first.
    pub fn get_recent_files(&self) -> &[PathBuf] {
        &self.persisted_state.recent_files
    }

    /// Blocks until all jobs have run. Returns `true` if none has an uncollected result.
    pub fn wait_until_idle(&self) -> bool {
        self.job_queue.wait_for_jobs();
        let is_import_idle = match &self.active_dialog {
            Some(ActiveDialog::Import(dialog)) => dialog.wait_until_idle(),
            _ => true,
        };
        self.autosave.as_ref().is_none_or(Autosave::wait_until_idle)
            && is_import_idle
            && !self.job_queue.has_uncollected_jobs()
    }

    /// Blocks until pending saves have finished and the autosave files are up to date.
    pub fn flush_pending_writes(&mut self, state: &AppState) {
        self.job_queue.wait_for_jobs();
        let Some(autosave) = &mut self.autosave else { return };
        for result in self.job_queue.take_results() {
            if let Ok(JobResult::ExperimentSaved(experiment, _)) = result {
                autosave.discard_autosave(state, &experiment);
            }
        }
        autosave.flush_changes(state);
    }

    pub(super) fn submit_job(&mut self, state: &AppState, task: impl FnOnce() -> Result<JobResult> + Send + 'static) {
        self.job_queue.submit_job(&state.ctx, task);
    }

    /// Records the file version and recent file of `source`. If `should_show_warnings`, shows the warnings of its
    /// import report, which is needed for a table that was imported without the preview dialog.
    pub(super) fn record_opened_source(
        &mut self,
        state: &AppState,
        source: &ExperimentSource,
        should_show_warnings: bool,
    ) {
        source.path.iter().for_each(|path| self.base_file_versions.record_version_from_disk(source.id, path));
        if let Some(path) = source.path.as_ref().or(source.table_path.as_ref()) {
            self.add_recent_file(state, path.clone());
        }
        let warnings: Vec<_> = source
            .import_report
            .iter()
            .filter(|_| should_show_warnings)
            .flat_map(|report| report.collect_warnings())
            .collect();
        match source.import_report.as_ref().filter(|_| !warnings.is_empty()) {
            // A notification times out, so skipped rows are reported as an error, which stays visible.
            Some(report) if !report.incomplete_lines.is_empty() => {
                state.show_error(&Error::new(Text::join_parts(warnings, "\n")))
            }
            Some(_) => state.show_notification(Text::join_parts(warnings, "\n")),
            None => {}
        }
    }

    pub(super) fn add_recent_file(&mut self, state: &AppState, path: PathBuf) {
        self.update_persisted_state(state, move |persisted_state| persisted_state.add_recent_file(&path));
    }

    /// Applies `update` to `persisted_state` now, and to the state file in a job.
    pub(super) fn update_persisted_state(
        &mut self,
        state: &AppState,
        update: impl Fn(&mut PersistedState) + Send + 'static,
    ) {
        update(&mut self.persisted_state);
        let Some(directories) = self.directories.clone() else { return };
        self.submit_job(state, move || {
            directories.update_state(update);
            Ok(JobResult::StatePersisted)
        });
    }
}

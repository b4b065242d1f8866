//! Schedules an autosave file for every experiment with unsaved edits.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::autosave_store::{self, AutosaveDirectory, AutosaveFile};
use super::file_version::BaseFileVersions;
use crate::app::state::AppState;
use crate::app::workers::{JobQueue, has_same_edits};
use crate::error::Error;
use crate::experiment::Experiment;
use crate::t;

const DELAY_AFTER_EDIT: Duration = Duration::from_secs(1);
/// Beyond this count, the oldest `tracked_experiments` without a pending write are freed; their files remain.
const MAX_TRACKED_EXPERIMENTS: usize = 16;
const DELAY_AFTER_STEP: Duration = Duration::from_secs(3);
/// Training progress is reproducible, so it is saved rarely to avoid slowing down playback.
const DELAY_WHILE_PLAYING: Duration = Duration::from_secs(20);
const RETRY_DELAY: Duration = Duration::from_secs(10);

/// Tracks unsaved experiments, and writes their autosave files on a worker thread.
pub struct Autosave {
    directory: AutosaveDirectory,
    base_file_versions: BaseFileVersions,
    /// Ordered by last change, oldest first. An entry and its file remain when another experiment opens in its tab.
    tracked_experiments: Vec<TrackedExperiment>,
    job_queue: JobQueue<()>,
    last_write_time: Option<Instant>,
    /// Suppresses repeated error messages. Reset by the next job that succeeds.
    has_reported_error: bool,
}

struct TrackedExperiment {
    autosave_path: PathBuf,
    /// The latest unsaved state or, if `is_saved`, the state that the user saved.
    experiment: Experiment,
    /// `Some` while the file is out of date: the minimum time between the previous write and the next.
    write_delay: Option<Duration>,
    is_saved: bool,
}

impl TrackedExperiment {
    /// Returns the write delay for the change from `self.experiment` to `experiment`, or `None` if there is no change.
    fn compute_autosave_delay(&self, experiment: &Experiment, is_playing: bool) -> Option<Duration> {
        let old_run = &self.experiment.run;
        let is_edited = !has_same_edits(old_run, &experiment.run)
            || !experiment.saved_analyses.has_identical_entries(&self.experiment.saved_analyses);
        if is_edited {
            return Some(DELAY_AFTER_EDIT);
        }
        let delay = if is_playing { DELAY_WHILE_PLAYING } else { DELAY_AFTER_STEP };
        (old_run.get_step_count() != experiment.run.get_step_count()).then_some(delay)
    }

    fn schedule_write(&mut self, delay: Duration) {
        self.write_delay = Some(self.write_delay.map_or(delay, |scheduled_delay| scheduled_delay.min(delay)));
    }
}

impl Autosave {
    pub fn new(directory: AutosaveDirectory, base_versions: BaseFileVersions) -> Self {
        Self {
            directory,
            base_file_versions: base_versions,
            tracked_experiments: Vec::new(),
            job_queue: JobQueue::default(),
            last_write_time: None,
            has_reported_error: false,
        }
    }

    /// Records changes, and starts the writes that are due.
    pub fn track_and_write_changes(&mut self, state: &AppState) {
        self.collect_results(state);
        self.track_changes(state);
        // A finished job requests a repaint, so this is called again when the queue is idle.
        if !self.job_queue.has_uncollected_jobs() {
            self.write_due_files(state, self.last_write_time.map_or(Duration::MAX, |write_time| write_time.elapsed()));
        }
    }

    /// Writes all changes regardless of their delays, and blocks until they are written.
    pub fn flush_changes(&mut self, state: &AppState) {
        self.job_queue.wait_for_jobs();
        self.collect_results(state);
        self.track_changes(state);
        self.write_due_files(state, Duration::MAX);
        self.job_queue.wait_for_jobs();
    }

    /// Blocks until all jobs have run. Returns `true` if none has an uncollected result.
    pub fn wait_until_idle(&self) -> bool {
        self.job_queue.wait_for_jobs();
        !self.job_queue.has_uncollected_jobs()
    }

    fn collect_results(&mut self, state: &AppState) {
        let results = self.job_queue.take_results();
        if let Some(error) = results.iter().find_map(|result| result.as_ref().err()) {
            for tracked in self.tracked_experiments.iter_mut().filter(|tracked| !tracked.is_saved) {
                tracked.schedule_write(RETRY_DELAY);
            }
            if !std::mem::replace(&mut self.has_reported_error, true) {
                state.show_error(&Error::new(t!("autosave.failed", cause = error.format_message())));
            }
        } else if !results.is_empty() {
            self.has_reported_error = false;
        }
    }

    fn find_tracked_index(&self, experiment: &Experiment) -> Option<usize> {
        self.tracked_experiments.iter().position(|tracked| tracked.experiment.source.id == experiment.source.id)
    }

    /// Records each change when it happens, so that it is written even if another experiment then replaces this one.
    fn track_changes(&mut self, state: &AppState) {
        // The active document is written last, so that recovery makes it active again.
        for document in state.snapshot.workspace.iter_documents().filter(|document| document.has_unsaved_changes) {
            let experiment = state.clone_experiment_with_analyses(&document.experiment);
            let Some(index) = self.find_tracked_index(&experiment) else {
                let path = self.directory.allocate_file_path();
                self.tracked_experiments.push(TrackedExperiment {
                    autosave_path: path,
                    experiment,
                    write_delay: Some(DELAY_AFTER_EDIT),
                    is_saved: false,
                });
                continue;
            };
            // After a save, `has_unsaved_changes` stays true until the worker receives `MarkSaved`.
            // A training step in that interval must not recreate the autosave file, so only an edit clears `is_saved`.
            let tracked = &self.tracked_experiments[index];
            let delay = tracked.compute_autosave_delay(&experiment, state.snapshot.is_playing);
            if let Some(delay) = delay.filter(|&delay| !tracked.is_saved || delay == DELAY_AFTER_EDIT) {
                let tracked =
                    TrackedExperiment { experiment, is_saved: false, ..self.tracked_experiments.remove(index) };
                self.tracked_experiments.push_mut(tracked).schedule_write(delay);
            }
        }
    }

    fn write_due_files(&mut self, state: &AppState, time_since_last_write: Duration) {
        for tracked in &mut self.tracked_experiments {
            if tracked.write_delay.take_if(|delay| *delay <= time_since_last_write).is_some() {
                self.last_write_time = Some(Instant::now());
                let path = tracked.autosave_path.clone();
                let experiment = tracked.experiment.clone();
                let version = self.base_file_versions.get_version(&experiment.source);
                self.job_queue
                    .submit_job(&state.ctx, move || autosave_store::write_autosave_file(&path, &experiment, version));
            } else if let Some(delay) = tracked.write_delay {
                state.ctx.request_repaint_after(delay - time_since_last_write);
            }
        }
        let excess_count = self.tracked_experiments.len().saturating_sub(MAX_TRACKED_EXPERIMENTS);
        if !self.job_queue.has_uncollected_jobs() {
            self.tracked_experiments.extract_if(..excess_count, |tracked| tracked.write_delay.is_none()).for_each(drop);
        }
    }

    /// Deletes the autosave file of `saved`, which has been written to its own file.
    pub fn discard_autosave(&mut self, state: &AppState, saved: &Experiment) {
        let Some(index) = self.find_tracked_index(saved) else { return };
        let tracked = &mut self.tracked_experiments[index];
        // The entry is retained, since `has_unsaved_changes` stays true until the worker receives `MarkSaved`.
        tracked.experiment = saved.clone();
        tracked.write_delay = None;
        tracked.is_saved = true;
        let path = tracked.autosave_path.clone();
        self.job_queue.submit_job(&state.ctx, move || autosave_store::delete_autosave_file(&path));
    }

    /// Replaces `autosave_file`, from which `restored` was loaded, with a file that this window owns.
    pub fn take_ownership_of_restored_file(
        &mut self,
        state: &AppState,
        autosave_file: AutosaveFile,
        restored: &Experiment,
    ) {
        let path = self.directory.allocate_file_path();
        let restored = restored.clone();
        self.tracked_experiments.push(TrackedExperiment {
            autosave_path: path.clone(),
            experiment: restored.clone(),
            write_delay: None,
            is_saved: false,
        });
        self.job_queue.submit_job(&state.ctx, move || {
            autosave_store::write_autosave_file(&path, &restored, autosave_file.metadata.file_version)?;
            autosave_store::delete_autosave_file(&autosave_file.path)
        });
    }
}

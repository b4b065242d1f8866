//! The messages between the UI thread and the training thread.

use std::sync::mpsc::Sender;

use super::document::{Document, Workspace};
use crate::experiment::Experiment;
use crate::models::{Change, ModelKind, StopReason};

/// A request to the training thread.
pub enum WorkerCommand {
    /// Consecutive changes with the same `gesture_id` are undone together.
    ApplyChanges {
        changes: Vec<Change>,
        gesture_id: u64,
    },
    OpenDocument(Box<Document>),
    SwitchTab(ModelKind),
    /// Copies the points of `Workspace::importable_points_tab` into the active tab.
    ImportPoints,
    Undo,
    Redo,
    /// The pinned runs or sweep charts have changed.
    MarkUnsaved,
    /// The experiment was saved to its `source.path`.
    MarkSaved(Box<Experiment>),
    Play,
    TogglePlayback,
    /// The playback speed in steps per second; infinity means unlimited.
    SetSpeed(f64),
    StepForward,
    StepBackward,
    NextPhase,
    PreviousPhase,
    /// Selects the phase with this index, or the whole step if that phase is already selected.
    TogglePhaseSelection(usize),
    FinishEpoch,
    SeekToNextChange,
    Seek(u64),
    Reset,
    /// Signals the sender once all earlier commands have completed. Does not wait for playback to stop.
    NotifyWhenIdle(Sender<()>),
}

/// An immutable copy of the training thread's state.
#[derive(Clone)]
pub struct SessionSnapshot {
    /// Incremented for every snapshot.
    pub version: u64,
    /// Incremented when another experiment becomes active.
    pub experiment_generation: u64,
    /// Incremented for every edit.
    pub edit_revision: u64,
    pub workspace: Workspace,
    pub stop_reason: Option<StopReason>,
    pub is_playing: bool,
    /// The target step of the seek in progress.
    pub seek_target: Option<u64>,
    /// The phase being shown, or `None` for the whole step.
    pub phase_index: Option<usize>,
    pub can_undo: bool,
    pub can_redo: bool,
}

impl SessionSnapshot {
    /// Returns the experiment of the active tab.
    pub fn get_active_experiment(&self) -> &Experiment {
        &self.workspace.active_document.experiment
    }
}

//! The event loop of the training thread. It trains in short time slices, and blocks while idle.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::background::catch_panic;
use super::messages::{SessionSnapshot, WorkerCommand};
use super::session::Session;
use crate::error::{Error, Result};
use crate::explain::DetailLimits;
use crate::models::{Change, ModelKind, StopReason};
use crate::t;

const TIME_SLICE: Duration = Duration::from_millis(3);
const FRAME_INTERVAL: Duration = Duration::from_millis(16);
/// In multiplications; see `Trainer::slice_cost_budget`.
const INITIAL_SLICE_COST_BUDGET: f64 = 1e3;
/// The maximum number of steps that one time slice of `WorkerTask::SeekToNextChange` runs.
const MAX_SEARCH_STEPS_PER_SLICE: u64 = 256;

#[derive(Clone, Copy, PartialEq)]
enum WorkerTask {
    Idle,
    Play { next_step_time: Instant },
    Seek(u64),
    SeekToNextChange,
}

/// The state to restore after a panic: `session`, with the workspace of `snapshot` if there is one.
struct RecoveryPoint {
    /// The session after the last command.
    session: Session,
    /// The last snapshot since that command.
    snapshot: Option<Arc<SessionSnapshot>>,
}

/// The state of the training thread.
pub struct Trainer {
    session: Session,
    recovery_point: RecoveryPoint,
    overwritten_tab_sender: Sender<ModelKind>,
    task: WorkerTask,
    steps_per_second: f64,
    phase_index: Option<usize>,
    /// The estimated number of multiplications that take one `TIME_SLICE`.
    slice_cost_budget: f64,
    snapshot_version: u64,
    experiment_generation: u64,
    edit_revision: u64,
}

impl Trainer {
    pub fn new(session: Session, overwritten_tab_sender: Sender<ModelKind>) -> Self {
        Self {
            recovery_point: RecoveryPoint { session: session.clone(), snapshot: None },
            session,
            overwritten_tab_sender,
            task: WorkerTask::Idle,
            steps_per_second: 1.0,
            phase_index: None,
            slice_cost_budget: INITIAL_SLICE_COST_BUDGET,
            snapshot_version: 0,
            experiment_generation: 0,
            edit_revision: 0,
        }
    }

    /// Creates the next snapshot, and records it in the recovery point.
    pub fn create_snapshot(&mut self) -> Arc<SessionSnapshot> {
        self.snapshot_version += 1;
        let snapshot = SessionSnapshot {
            version: self.snapshot_version,
            experiment_generation: self.experiment_generation,
            edit_revision: self.edit_revision,
            stop_reason: self.session.get_run_mut().get_stop_reason(),
            workspace: self.session.workspace.clone(),
            is_playing: self.is_playing(),
            seek_target: if let WorkerTask::Seek(step) = self.task { Some(step) } else { None },
            phase_index: self.phase_index,
            can_undo: self.session.can_undo(),
            can_redo: self.session.can_redo(),
        };
        self.recovery_point.snapshot.insert(Arc::new(snapshot)).clone()
    }

    fn is_playing(&self) -> bool {
        matches!(self.task, WorkerTask::Play { .. } | WorkerTask::SeekToNextChange)
    }

    /// Runs `operation`. If it panics, restores the recovery point, pauses, and returns the cause.
    fn run_with_panic_recovery<T>(&mut self, operation: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let result = catch_panic(|| {
            let output = operation(self);
            // `create_snapshot` calls this too, so a state in which it panics must also be rolled back.
            self.session.get_run_mut().get_stop_reason();
            output
        });
        result.map_err(|cause| {
            let RecoveryPoint { session, snapshot } = &self.recovery_point;
            self.session = session.clone();
            if let Some(snapshot) = snapshot {
                self.session.workspace = snapshot.workspace.clone();
            }
            self.phase_index = None;
            self.switch_experiment(|_| ());
            Error::new(t!("worker.panicked", cause = cause))
        })
    }

    fn execute_command(&mut self, command: WorkerCommand) -> Result<()> {
        let result = self.run_with_panic_recovery(|trainer| trainer.handle_command(command))?;
        if let Some(kind) = self.session.overwritten_tab.take() {
            let _ = self.overwritten_tab_sender.send(kind);
        }
        self.recovery_point = RecoveryPoint { session: self.session.clone(), snapshot: None };
        result
    }

    /// Executes commands and trains until `command_receiver` is disconnected.
    pub fn run_event_loop(
        &mut self,
        command_receiver: &Receiver<WorkerCommand>,
        error_sender: &Sender<Error>,
        mut publish_snapshot: impl FnMut(Arc<SessionSnapshot>),
    ) {
        let mut last_publish_time = Instant::now();
        let mut idle_senders = Vec::new();
        loop {
            let first_command = match command_receiver.recv_timeout(self.compute_receive_timeout()) {
                Err(RecvTimeoutError::Disconnected) => return,
                received => received.ok(),
            };
            let mut has_changes = false;
            for command in first_command.into_iter().chain(command_receiver.try_iter()) {
                has_changes |= !matches!(command, WorkerCommand::NotifyWhenIdle(_) | WorkerCommand::SetSpeed(_));
                if let WorkerCommand::NotifyWhenIdle(idle_sender) = command {
                    idle_senders.push(idle_sender);
                } else if let Err(error) = self.execute_command(command) {
                    has_changes = true;
                    let _ = error_sender.send(error);
                }
            }
            let has_progress = self.run_with_panic_recovery(Self::run_time_slice).unwrap_or_else(|error| {
                let _ = error_sender.send(error);
                true
            });
            let is_idle = self.task == WorkerTask::Idle;
            // A seek publishes its progress only if it takes longer than `publish_interval`.
            let is_seeking = matches!(self.task, WorkerTask::Seek(_));
            let publish_interval =
                if is_seeking { 8 * FRAME_INTERVAL } else { FRAME_INTERVAL.saturating_sub(TIME_SLICE) };
            if has_changes && is_seeking {
                last_publish_time = Instant::now();
            } else if has_changes || (has_progress && (is_idle || last_publish_time.elapsed() >= publish_interval)) {
                publish_snapshot(self.create_snapshot());
                last_publish_time = Instant::now();
            }
            if !matches!(self.task, WorkerTask::Seek(_) | WorkerTask::SeekToNextChange) {
                idle_senders.drain(..).for_each(|idle_sender| idle_sender.send(()).unwrap_or_default());
            }
        }
    }

    /// Returns how long to wait for a command before the next time slice.
    fn compute_receive_timeout(&self) -> Duration {
        match self.task {
            WorkerTask::Idle => Duration::MAX,
            // Waking more than once per `TIME_SLICE` to run a few steps would waste CPU time.
            WorkerTask::Play { next_step_time } => next_step_time
                .checked_duration_since(Instant::now())
                .map_or(Duration::ZERO, |timeout| timeout.max(TIME_SLICE)),
            WorkerTask::Seek(_) | WorkerTask::SeekToNextChange => Duration::ZERO,
        }
    }

    /// Runs one time slice of `task`. Returns `false` if no step was due.
    fn run_time_slice(&mut self) -> bool {
        let start_time = Instant::now();
        let run = self.session.get_run_mut();
        let max_step_count = run.count_steps_in_multiplication_budget(self.slice_cost_budget as u64);
        let (is_finished, is_budget_exhausted) = match self.task {
            WorkerTask::Idle => return false,
            WorkerTask::Play { next_step_time } if next_step_time > start_time => return false,
            WorkerTask::Play { next_step_time } => {
                let due_step_count = 1.0 + (start_time - next_step_time).as_secs_f64() * self.steps_per_second;
                let step_count =
                    if due_step_count < max_step_count as f64 { due_step_count as u64 } else { max_step_count };
                run.run_steps(step_count);
                // If training is slower than `steps_per_second`, the backlog is limited to two frames.
                let scheduled_time =
                    next_step_time + Duration::from_secs_f64(step_count as f64 / self.steps_per_second);
                self.task = WorkerTask::Play { next_step_time: scheduled_time.max(start_time - 2 * FRAME_INTERVAL) };
                (run.get_stop_reason().is_some() || !run.can_step(), step_count == max_step_count)
            }
            WorkerTask::Seek(step) => (run.seek_toward_step(step, max_step_count), true),
            WorkerTask::SeekToNextChange => (
                run.advance_to_next_update(max_step_count.min(MAX_SEARCH_STEPS_PER_SLICE)),
                max_step_count <= MAX_SEARCH_STEPS_PER_SLICE,
            ),
        };
        if is_finished {
            self.task = WorkerTask::Idle;
        } else if is_budget_exhausted {
            let budget_scale = TIME_SLICE.as_secs_f64() / start_time.elapsed().as_secs_f64().max(1e-6);
            self.slice_cost_budget = (self.slice_cost_budget * budget_scale.clamp(0.1, 2.0)).clamp(1.0, 1e10);
        }
        true
    }

    /// Returns the target of the seek in progress, or else the current step.
    fn get_target_step(&mut self) -> u64 {
        if let WorkerTask::Seek(step) = self.task { step } else { self.session.get_run_mut().get_step_count() }
    }

    fn count_phases(&mut self) -> usize {
        let limits = DetailLimits { max_equations: 0, max_terms: 0 };
        self.session.get_run_mut().get_last_transition().map_or(0, |step| step.build_explanation(limits).phases.len())
    }

    fn handle_command(&mut self, command: WorkerCommand) -> Result<()> {
        let target_step = self.get_target_step();
        // Every command deselects the phase, unless its match arm sets `self.phase_index`.
        let phase_index = self.phase_index.take();
        match command {
            WorkerCommand::ApplyChanges { changes, gesture_id } => {
                // The edit applies at the target step of a pending seek.
                self.finish_seek();
                self.edit_revision += 1;
                self.session.apply_changes(&changes, gesture_id)?;
            }
            WorkerCommand::OpenDocument(document) => self.switch_experiment(|session| session.open_document(*document)),
            WorkerCommand::SwitchTab(kind) => self.switch_experiment(|session| session.switch_tab(kind)),
            WorkerCommand::ImportPoints => {
                self.finish_seek();
                self.session.import_points()?;
                self.switch_experiment(|_| ());
            }
            WorkerCommand::Undo => self.run_undo_or_redo(Session::undo_edit)?,
            WorkerCommand::Redo => self.run_undo_or_redo(Session::redo_edit)?,
            WorkerCommand::MarkUnsaved => self.session.mark_unsaved(),
            WorkerCommand::MarkSaved(saved) => {
                self.session.mark_saved(&saved);
                self.phase_index = phase_index;
            }
            WorkerCommand::TogglePlayback if self.is_playing() => self.task = WorkerTask::Idle,
            WorkerCommand::Play | WorkerCommand::TogglePlayback => self.start_playback()?,
            WorkerCommand::SetSpeed(speed) => {
                self.steps_per_second = speed;
                self.phase_index = phase_index;
                if let WorkerTask::Play { next_step_time } = &mut self.task {
                    *next_step_time = (*next_step_time).min(Instant::now() + Duration::from_secs_f64(1.0 / speed));
                }
            }
            // If an intermediate phase is selected, stepping forward shows the rest of the current step.
            WorkerCommand::StepForward
                if phase_index.is_some_and(|phase_index| phase_index + 1 < self.count_phases()) => {}
            WorkerCommand::StepForward => self.task = WorkerTask::Seek(target_step + 1),
            WorkerCommand::StepBackward => self.task = WorkerTask::Seek(target_step.saturating_sub(1)),
            WorkerCommand::NextPhase => {
                self.phase_index =
                    phase_index.map(|phase_index| phase_index + 1).filter(|&next| next < self.count_phases());
                if self.phase_index.is_none() {
                    self.task = WorkerTask::Idle;
                    self.session.get_run_mut().seek_to_step(target_step + 1);
                    self.phase_index = (self.get_target_step() > target_step).then_some(0);
                }
            }
            WorkerCommand::PreviousPhase => {
                self.phase_index = phase_index.unwrap_or(self.count_phases().saturating_sub(1)).checked_sub(1);
                self.task = if self.phase_index.is_some() {
                    WorkerTask::Idle
                } else {
                    WorkerTask::Seek(target_step.saturating_sub(1))
                };
            }
            WorkerCommand::TogglePhaseSelection(requested_index) => {
                self.task = WorkerTask::Idle;
                self.phase_index = (phase_index != Some(requested_index)).then_some(requested_index);
            }
            WorkerCommand::FinishEpoch => {
                self.finish_seek();
                let remaining_step_count = self.session.get_run_mut().get_step_counter().get_remaining_indices().len();
                self.task = WorkerTask::Seek(self.get_target_step() + remaining_step_count as u64);
            }
            WorkerCommand::SeekToNextChange => self.task = WorkerTask::SeekToNextChange,
            WorkerCommand::Seek(step) => self.task = WorkerTask::Seek(step),
            WorkerCommand::Reset => {
                self.task = WorkerTask::Idle;
                self.edit_revision += 1;
                self.session.get_run_mut().apply_changes(&[Change::Restart])?;
            }
            WorkerCommand::NotifyWhenIdle(_) => self.phase_index = phase_index,
        }
        Ok(())
    }

    /// Runs `operation`, which is undo or redo, and detects whether it activated another experiment.
    fn run_undo_or_redo(&mut self, operation: fn(&mut Session) -> Result<()>) -> Result<()> {
        self.finish_seek();
        let get_experiment_identity = |session: &Session| {
            let document = &session.workspace.active_document;
            (
                document.get_model_kind(),
                document.experiment.source.name.clone(),
                session.workspace.importable_points_tab,
            )
        };
        let old_identity = get_experiment_identity(&self.session);
        self.edit_revision += 1;
        operation(&mut self.session)?;
        if get_experiment_identity(&self.session) != old_identity {
            self.switch_experiment(|_| ());
        }
        Ok(())
    }

    fn finish_seek(&mut self) {
        if let WorkerTask::Seek(step) = self.task {
            self.session.get_run_mut().seek_to_step(step);
            self.task = WorkerTask::Idle;
        }
    }

    /// Runs `update_session`, pauses, and starts a new `experiment_generation`.
    fn switch_experiment(&mut self, update_session: impl FnOnce(&mut Session)) {
        update_session(&mut self.session);
        self.task = WorkerTask::Idle;
        self.slice_cost_budget = INITIAL_SLICE_COST_BUDGET;
        self.experiment_generation += 1;
        self.edit_revision += 1;
    }

    /// Starts playback. A run that stopped at a limit or goal is extended; any other stopped run replays from step 0.
    fn start_playback(&mut self) -> Result<()> {
        self.finish_seek();
        let run = self.session.get_run_mut();
        match run.get_stop_reason() {
            Some(stop_reason @ (StopReason::LimitReached | StopReason::TargetErrorReached)) => {
                let stop_criteria = run.get_config_after_all_edits().get_stop_criteria();
                let limits =
                    stop_criteria.extend_limits(run.get_step_counter(), stop_reason == StopReason::TargetErrorReached);
                let changes: Vec<_> = limits.into_iter().map(|(key, value)| Change::set_setting(key, value)).collect();
                run.apply_changes(&changes)?;
            }
            Some(_) => run.seek_to_step(0),
            None => {}
        }
        self.task = WorkerTask::Play { next_step_time: Instant::now() };
        Ok(())
    }
}

//! The UI thread's handle to the training thread.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use eframe::egui;

use super::background::spawn_low_priority_thread;
use super::messages::{SessionSnapshot, WorkerCommand};
use super::session::Session;
use super::trainer::Trainer;
use crate::error::Error;
use crate::models::ModelKind;

/// Sends commands to the training thread and reads its snapshots. The thread exits when this is dropped.
pub struct TrainingWorker {
    command_sender: Sender<WorkerCommand>,
    latest_snapshot: Arc<Mutex<Arc<SessionSnapshot>>>,
    /// The errors of rejected edits and of panics in the training thread.
    pub error_receiver: Receiver<Error>,
    /// The tabs in which opening an experiment overwrote a document that the user had opened or modified.
    pub overwritten_tab_receiver: Receiver<ModelKind>,
}

impl TrainingWorker {
    /// Starts the training thread, which requests a repaint of `ctx` for each new snapshot.
    pub fn spawn_thread(ctx: &egui::Context, session: Session) -> Self {
        let (command_sender, command_receiver) = channel();
        let (error_sender, error_receiver) = channel();
        let (overwritten_tab_sender, overwritten_tab_receiver) = channel();
        let mut trainer = Trainer::new(session, overwritten_tab_sender);
        let latest_snapshot = Arc::new(Mutex::new(trainer.create_snapshot()));
        let shared_snapshot = latest_snapshot.clone();
        let ctx = ctx.clone();
        // Retaining the new and the two previous snapshots makes the training thread, not the UI thread, drop them.
        let mut recent_snapshots = VecDeque::<Arc<SessionSnapshot>>::new();
        let publish_snapshot = move |snapshot| {
            recent_snapshots.truncate(2);
            let snapshot = recent_snapshots.push_front_mut(snapshot).clone();
            *shared_snapshot.lock().expect("snapshot mutex is poisoned") = snapshot;
            ctx.request_repaint();
        };
        spawn_low_priority_thread(move || trainer.run_event_loop(&command_receiver, &error_sender, publish_snapshot));
        Self { command_sender, latest_snapshot, error_receiver, overwritten_tab_receiver }
    }

    pub fn send_command(&self, command: WorkerCommand) {
        self.command_sender.send(command).expect("worker thread terminated: command channel is disconnected");
    }

    pub fn get_latest_snapshot(&self) -> Arc<SessionSnapshot> {
        self.latest_snapshot.lock().expect("snapshot mutex is poisoned").clone()
    }
}

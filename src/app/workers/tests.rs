//! Panic recovery tests. A speed of 0, which the UI never sends, makes the worker panic on an infinite `Duration`.

use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::Duration;

use eframe::egui;

use super::document::load_default_example;
use super::{Document, Session, SessionSnapshot, TrainingWorker, WorkerCommand};
use crate::i18n::Language;
use crate::models::perceptron::PerceptronSettings;
use crate::models::{Change, ModelKind};

const IDLE_TIMEOUT: Duration = Duration::from_secs(120);

fn run_commands(worker: &TrainingWorker, commands: impl IntoIterator<Item = WorkerCommand>) -> Arc<SessionSnapshot> {
    for command in commands {
        let (sender, receiver) = channel();
        worker.send_command(command);
        worker.send_command(WorkerCommand::NotifyWhenIdle(sender));
        receiver.recv_timeout(IDLE_TIMEOUT).expect("worker thread terminated or exceeded IDLE_TIMEOUT");
    }
    worker.get_latest_snapshot()
}

fn get_learning_rate(snapshot: &SessionSnapshot) -> Option<f64> {
    let config = snapshot.get_active_experiment().run.get_config_after_all_edits();
    config.resolved_settings.get_value(PerceptronSettings::KEYS.learning_rate).as_f64()
}

/// Returns a worker at step 3 with a learning rate of 0.25. Undo restores 0.5, and Redo restores 0.125.
fn spawn_worker_with_undo_and_redo_entries() -> TrainingWorker {
    let worker = TrainingWorker::spawn_thread(&egui::Context::default(), Session::new(None));
    let create_rate_command = |rate: f64, gesture_id| WorkerCommand::ApplyChanges {
        changes: vec![Change::set_setting(PerceptronSettings::KEYS.learning_rate, rate)],
        gesture_id,
    };
    run_commands(
        &worker,
        [
            create_rate_command(0.5, 1),
            create_rate_command(0.25, 2),
            create_rate_command(0.125, 3),
            WorkerCommand::Undo,
            WorkerCommand::Seek(3),
        ],
    );
    worker
}

#[test]
fn panic_in_training_restores_the_last_published_run() {
    let worker = spawn_worker_with_undo_and_redo_entries();
    let expected = worker.get_latest_snapshot().get_active_experiment().run.build_results();
    let snapshot = run_commands(&worker, [WorkerCommand::SetSpeed(0.0), WorkerCommand::Play]);
    assert_eq!(snapshot.get_active_experiment().run.build_results(), expected);
    assert!(!snapshot.is_playing, "playback continued after the panic");
}

#[test]
fn worker_executes_commands_after_a_panic() {
    let worker = spawn_worker_with_undo_and_redo_entries();
    let commands = [WorkerCommand::SetSpeed(0.0), WorkerCommand::Play, WorkerCommand::StepForward];
    assert_eq!(run_commands(&worker, commands).get_active_experiment().run.get_step_count(), 4);
}

#[test]
fn panic_preserves_the_undo_and_redo_stacks() {
    let worker = spawn_worker_with_undo_and_redo_entries();
    run_commands(&worker, [WorkerCommand::SetSpeed(0.0), WorkerCommand::Play]);
    let rates = [WorkerCommand::Redo, WorkerCommand::Undo, WorkerCommand::Undo]
        .map(|command| get_learning_rate(&run_commands(&worker, [command])));
    assert_eq!(rates, [Some(0.125), Some(0.25), Some(0.5)]);
}

#[test]
fn panic_in_a_command_is_reported_with_its_cause() {
    let document = Document::new(load_default_example(ModelKind::Backprop), false);
    let worker = spawn_worker_with_undo_and_redo_entries();
    let commands = [WorkerCommand::OpenDocument(Box::new(document)), WorkerCommand::Play, WorkerCommand::SetSpeed(0.0)];
    let snapshot = run_commands(&worker, commands);
    assert_eq!(
        (snapshot.get_active_experiment().run.get_config_after_all_edits().model_kind, snapshot.is_playing),
        (ModelKind::Backprop, false)
    );
    let messages: Vec<_> =
        worker.error_receiver.try_iter().map(|error| error.format_message().localize_string(Language::En)).collect();
    assert!(matches!(&messages[..], [message] if message.contains("Duration")), "{messages:?}");
}

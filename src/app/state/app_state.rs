//! `AppState` and its update queue.
//!
//! The window has one tab for each `ModelKind`, and each tab holds one experiment.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use eframe::egui;

use super::layout::LayoutState;
use crate::app::input_queue::InputQueue;
use crate::app::preferences::Preferences;
use crate::app::theme;
use crate::app::widgets::{WidgetContext, WidgetEvent};
use crate::app::workers::{
    Document, RenderCache, Session, SessionSnapshot, TrainingWorker, ViewRequest, ViewWorker, WorkerCommand,
};
use crate::engine::sweep::SweepChart;
use crate::engine::{Run, SavedAnalyses};
use crate::experiment::{Experiment, get_file_name};
use crate::figure::{Camera, Transform};
use crate::i18n::Text;
use crate::models::ModelKind;
use crate::views::{self, PinnedRun, View, ViewContext, ViewLocation, ViewState};

/// A message over the canvas. An error is shown until the next edit; other messages time out.
pub struct Notification {
    pub text: Text,
    pub is_error: bool,
    /// In seconds, on the clock of `egui::Context::time`.
    pub start_time: f64,
}

/// An entry of the update queue.
pub(super) enum Update {
    Widget(WidgetEvent),
    Worker(WorkerCommand),
    Closure(Box<dyn FnOnce(&mut AppState)>),
}

/// The animation of the transition from one step or phase to the next, in seconds.
#[derive(Default)]
pub(super) struct Animation {
    pub start_time: f64,
    pub duration: f64,
}

/// The application state, which is read-only while a frame is painted.
///
/// Widgets, panels and commands request changes through one queue, which `end_frame` applies in order.
/// `AppState` dereferences to its [`WidgetContext`], which is all that a widget function can access.
pub struct AppState {
    pub ctx: egui::Context,
    pub snapshot: Arc<SessionSnapshot>,
    pub render_cache: RenderCache,
    pub preferences: Preferences,
    pub layout: LayoutState,
    pub notification: Option<Notification>,
    /// The completed sweeps. Like the pinned runs, they are retained when another experiment is opened.
    pub sweep_charts: Vec<SweepChart>,
    /// True if a widget had the keyboard focus at the end of the previous frame.
    pub had_keyboard_focus: bool,
    /// The playback speed in steps per second, for each model whose speed the user has set.
    pub playback_speed_overrides: HashMap<ModelKind, f64>,
    /// The camera of each pan/zoom figure, by view name.
    pub cameras: HashMap<&'static str, Camera>,
    /// The transform with which each figure was last painted, by view name.
    pub view_transforms: HashMap<&'static str, Transform>,
    pub(super) widget_context: WidgetContext,
    pub(super) view_state: ViewState,
    pub(super) view_state_version: u64,
    pub(super) training_worker: TrainingWorker,
    pub(super) view_workers: [ViewWorker; 2],
    pub(super) last_sent_speed: f64,
    pub(super) animation: Animation,
    /// Groups the edits of one drag into one undo entry: constant during a drag, and incremented on all other frames.
    pub(super) gesture_id: u64,
    /// The first snapshot revision that can include the last edit sent to the worker.
    pub(super) pending_edit_revision: u64,
    pub(super) view_requests: Vec<ViewRequest>,
    /// Shared with the event sink of `widget_context`.
    pub(super) update_queue: Rc<RefCell<Vec<Update>>>,
}

impl Deref for AppState {
    type Target = WidgetContext;

    fn deref(&self) -> &WidgetContext {
        &self.widget_context
    }
}

impl AppState {
    /// Starts the worker threads. If `experiment` is `None`, opens the default example.
    pub fn new(ctx: &egui::Context, mut experiment: Option<Experiment>, preferences: Preferences) -> Self {
        let saved_analyses =
            experiment.as_mut().map(|experiment| std::mem::take(&mut experiment.saved_analyses)).unwrap_or_default();
        let training_worker = TrainingWorker::spawn_thread(ctx, Session::new(experiment));
        ctx.add_plugin(InputQueue::default());
        theme::install_styles(ctx);
        let view_state = ViewState::default();
        let update_queue = Rc::new(RefCell::new(Vec::new()));
        let shared_queue = update_queue.clone();
        let widget_context = WidgetContext::new(preferences.language, view_state.palette, move |event| {
            shared_queue.borrow_mut().push(Update::Widget(event));
        });
        let mut state = Self {
            ctx: ctx.clone(),
            snapshot: training_worker.get_latest_snapshot(),
            render_cache: RenderCache::default(),
            preferences,
            layout: LayoutState::default(),
            notification: None,
            sweep_charts: Vec::new(),
            had_keyboard_focus: false,
            playback_speed_overrides: HashMap::new(),
            cameras: HashMap::new(),
            view_transforms: HashMap::new(),
            widget_context,
            view_state,
            view_state_version: 0,
            training_worker,
            view_workers: [false, true].map(|handles_slow_views| ViewWorker::spawn_thread(ctx, handles_slow_views)),
            last_sent_speed: 0.0,
            animation: Animation::default(),
            gesture_id: 0,
            pending_edit_revision: 0,
            view_requests: Vec::new(),
            update_queue,
        };
        state.merge_analyses(saved_analyses);
        state
    }

    fn merge_analyses(&mut self, saved_analyses: SavedAnalyses) {
        let new_analyses = saved_analyses.without_duplicates_of(&self.collect_analyses());
        PinnedRun::add_runs(&mut self.get_view_state_mut().pinned_runs, new_analyses.pinned_runs);
        self.sweep_charts.extend(new_analyses.sweep_charts);
    }

    fn collect_analyses(&self) -> SavedAnalyses {
        let pinned_runs = self.view_state.pinned_runs.iter().map(|pinned_run| pinned_run.run.clone()).collect();
        SavedAnalyses { pinned_runs, sweep_charts: self.sweep_charts.clone() }
    }

    /// Returns a copy of `experiment` for saving, with the current pinned runs and sweep charts.
    pub fn clone_experiment_with_analyses(&self, experiment: &Experiment) -> Experiment {
        Experiment { saved_analyses: self.collect_analyses(), ..experiment.clone() }
    }

    /// Returns the run of the active tab.
    pub fn get_run(&self) -> &Run {
        &self.snapshot.get_active_experiment().run
    }

    pub fn get_model_kind(&self) -> ModelKind {
        self.get_run().get_config_after_all_edits().model_kind
    }

    pub fn create_view_context(&self) -> ViewContext<'_> {
        ViewContext::new(self.get_run(), &self.view_state)
    }

    pub fn get_view_state(&self) -> &ViewState {
        &self.view_state
    }

    /// Returns the view state for modification, and invalidates all rendered views.
    pub fn get_view_state_mut(&mut self) -> &mut ViewState {
        self.invalidate_views();
        &mut self.view_state
    }

    /// Forces all visible views to be rendered again.
    pub fn invalidate_views(&mut self) {
        self.view_state_version += 1;
    }

    /// Returns the views at `location` that are available for the active run.
    pub fn list_views_at_location(&self, location: ViewLocation) -> Vec<&'static View> {
        let available_views = views::list_available_views(&self.create_view_context());
        available_views.into_iter().filter(|view| view.location == location).collect()
    }

    /// Returns the playback speed of the active tab, in steps per second.
    pub fn get_playback_speed(&self) -> f64 {
        let kind = self.get_model_kind();
        let compute_default_speed =
            || (views::get_model_views(kind).compute_default_speed)(&self.create_view_context());
        self.playback_speed_overrides.get(&kind).copied().unwrap_or_else(|| compute_default_speed().max(1.0))
    }

    /// Returns the name of the open file or imported table, if there is one, followed by the experiment's title.
    pub fn format_window_title(&self) -> String {
        let experiment = self.snapshot.get_active_experiment();
        let unsaved_marker = if self.snapshot.workspace.active_document.has_unsaved_changes { "• " } else { "" };
        let get_table_name = || {
            self.get_run()
                .get_config_after_all_edits()
                .get_imported_table_name()
                .filter(|_| experiment.get_example().is_none())
        };
        let file_name = experiment.source.path.as_deref().map(get_file_name).or_else(get_table_name);
        let prefix = file_name.map(|name| format!("{name} – ")).unwrap_or_default();
        format!("{unsaved_marker}{prefix}{} – neurostep", self.localize_text(experiment.get_title()))
    }

    /// Queues `command` for the training thread.
    pub fn send_command(&self, command: WorkerCommand) {
        self.update_queue.borrow_mut().push(Update::Worker(command));
    }

    /// Queues `command` behind all updates of this frame, including those that later widgets queue.
    /// A click also commits the focused editor, whose edit must precede a command that replaces the document.
    pub fn send_command_after_edits(&self, command: WorkerCommand) {
        self.defer_update(|state| state.send_command(command));
    }

    /// Queues `update`, which runs at the end of the frame.
    pub fn defer_update(&self, update: impl FnOnce(&mut Self) + 'static) {
        self.update_queue.borrow_mut().push(Update::Closure(Box::new(update)));
    }

    /// Queues an `update` of the pinned runs or sweep charts, and marks the active experiment unsaved.
    pub fn edit_analyses(&self, update: impl FnOnce(&mut Self) + 'static) {
        self.defer_update(update);
        self.send_command(WorkerCommand::MarkUnsaved);
    }

    /// Shows `text` over the canvas until it times out.
    pub fn show_notification(&self, text: Text) {
        self.defer_update(|state| state.set_notification(text, false));
    }

    pub(super) fn set_notification(&mut self, text: Text, is_error: bool) {
        self.notification = Some(Notification { text, is_error, start_time: self.ctx.time() });
    }

    /// Adds `text` below the current notification, which may be a warning about the same action.
    pub(super) fn append_notification(&self, text: Text) {
        self.defer_update(|state| {
            let previous = state.notification.take();
            let is_error = previous.as_ref().is_some_and(|notification| notification.is_error);
            let text = Text::join_parts(previous.map(|notification| notification.text).into_iter().chain([text]), "\n");
            state.set_notification(text, is_error);
        });
    }

    /// Opens `experiment` in its model's tab. Undo restores the replaced document.
    pub fn open_experiment(&self, experiment: Experiment, has_unsaved_changes: bool) {
        self.defer_update(move |state| state.activate_experiment(experiment, has_unsaved_changes));
    }

    pub(super) fn activate_experiment(&mut self, mut experiment: Experiment, has_unsaved_changes: bool) {
        let saved_analyses = std::mem::take(&mut experiment.saved_analyses);
        let document = Document::new(experiment, has_unsaved_changes);
        self.training_worker.send_command(WorkerCommand::OpenDocument(Box::new(document)));
        self.get_view_state_mut().options = Default::default();
        self.merge_analyses(saved_analyses);
        self.playback_speed_overrides.clear();
        self.notification = None;
    }
}

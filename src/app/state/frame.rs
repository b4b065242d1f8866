//! The start and end of a frame: collects the workers' results, applies the update queue and requests rendering.

use std::sync::mpsc::channel;

use eframe::egui::Event;

use super::app_state::{Animation, AppState, Update};
use crate::app::input_queue::InputQueue;
use crate::app::theme;
use crate::app::widgets::WidgetEvent;
use crate::app::workers::WORKER_TIMEOUT;
use crate::app::workers::{RenderCache, RenderRequest, SessionSnapshot, ViewRequest, WorkerCommand};
use crate::experiment::{Experiment, Overrides};
use crate::t;
use crate::views::Action;

const ANIMATION_DURATION_SECONDS: f64 = 0.3;
/// The maximum fraction of the interval between two steps that an animation takes.
const MAX_ANIMATED_STEP_FRACTION: f64 = 0.8;
/// The highest playback speed, in steps per second, at which steps are animated.
const MAX_ANIMATED_SPEED: f64 = 12.0;

impl AppState {
    /// Collects the latest snapshot and rendering results, and applies the preferences.
    pub fn begin_frame(&mut self) {
        let (now, is_gesture_continued) = self.ctx.input(|input| {
            let has_press =
                input.events.iter().any(|event| matches!(event, Event::PointerButton { pressed: true, .. }));
            (input.time, !has_press && (input.pointer.any_down() || input.pointer.any_released()))
        });
        self.gesture_id += u64::from(!is_gesture_continued);
        self.sync_with_training_worker(now);
        for view_worker in &mut self.view_workers {
            view_worker.collect_result(&mut self.render_cache, self.snapshot.experiment_generation, false);
        }
        for (view_name, camera) in self.render_cache.fitted_cameras.drain(..) {
            self.cameras.entry(view_name).or_insert(camera);
        }
        let Animation { start_time, duration } = self.animation;
        self.view_state.animation_progress =
            if now < start_time + duration { (now - start_time) / duration } else { 1.0 };
        if self.view_state.animation_progress < 1.0 {
            self.ctx.request_repaint();
        }
        let palette = theme::apply_preferences(&self.ctx, &self.preferences, self.layout.is_presentation_mode);
        if palette != self.view_state.palette {
            self.get_view_state_mut().palette = palette;
        }
        self.widget_context.palette = palette;
    }

    fn sync_with_training_worker(&mut self, now: f64) {
        let old_snapshot = std::mem::replace(&mut self.snapshot, self.training_worker.get_latest_snapshot());
        let old_config = old_snapshot.get_active_experiment().run.get_config_after_all_edits();
        if old_snapshot.experiment_generation != self.snapshot.experiment_generation
            || old_config.model_kind != self.get_model_kind()
        {
            self.render_cache = RenderCache::default();
            if old_config.data != self.get_run().get_config_after_all_edits().data {
                self.cameras.clear();
            }
        }
        if old_snapshot.version != self.snapshot.version {
            self.animation = Animation { start_time: now, duration: self.compute_animation_duration(&old_snapshot) };
        }
        if self.layout.camera_reset_revision.take_if(|revision| self.snapshot.edit_revision >= *revision).is_some() {
            self.cameras.clear();
            self.invalidate_views();
        }
        self.training_worker.error_receiver.try_iter().for_each(|error| self.show_error(&error));
        for kind in self.training_worker.overwritten_tab_receiver.try_iter() {
            self.append_notification(t!("tabs.replaced", tab = kind.get_display_name()));
        }
        let speed = self.get_playback_speed();
        if speed != self.last_sent_speed {
            self.last_sent_speed = speed;
            self.send_command(WorkerCommand::SetSpeed(speed));
        }
    }

    /// Returns the duration in seconds of the transition from `old_snapshot` to the current snapshot.
    /// It is 0 unless the run advanced by one step or to a later phase, and 0 in playback above `MAX_ANIMATED_SPEED`.
    fn compute_animation_duration(&self, old_snapshot: &SessionSnapshot) -> f64 {
        let is_next_step =
            self.get_run().get_step_count() == old_snapshot.get_active_experiment().run.get_step_count() + 1;
        let is_later_phase = self.snapshot.phase_index > old_snapshot.phase_index;
        let speed = if self.snapshot.is_playing { self.get_playback_speed() } else { 1.0 };
        let is_animated = (is_next_step || is_later_phase) && speed <= MAX_ANIMATED_SPEED;
        if is_animated { ANIMATION_DURATION_SECONDS.min(MAX_ANIMATED_STEP_FRACTION / speed) } else { 0.0 }
    }

    /// Applies the queued updates, and submits the visible views for rendering.
    pub fn end_frame(&mut self) {
        self.had_keyboard_focus = self.ctx.memory(|memory| memory.focused().is_some());
        self.apply_updates();
        self.widget_context.language = self.preferences.language;
        self.widget_context.is_presentation_mode = self.layout.is_presentation_mode;
        self.widget_context.evict_unused_textures();

        let is_editor_stale =
            self.ctx.text_edit_focused() && self.render_cache.edit_revision < self.pending_edit_revision;
        self.ctx.with_plugin(|queue: &mut InputQueue| queue.is_editor_stale = is_editor_stale);
        let request = RenderRequest {
            snapshot: self.snapshot.clone(),
            view_state: self.view_state.clone(),
            view_state_version: self.view_state_version,
            view_requests: std::mem::take(&mut self.view_requests),
            is_practice_mode: self.layout.is_practice_mode,
        };
        self.view_workers.iter_mut().for_each(|view_worker| view_worker.submit_request(&request));
    }

    /// Applies the updates in order, followed by any that they queue. Requests a repaint if the UI state changed.
    fn apply_updates(&mut self) {
        let old_hovered_id = self.widget_context.hovered_id.take();
        while !self.update_queue.borrow().is_empty() {
            for update in self.update_queue.take() {
                match update {
                    Update::Widget(event) => self.apply_widget_event(event),
                    // The training thread requests a repaint when it publishes the result.
                    Update::Worker(command) => self.training_worker.send_command(command),
                    Update::Closure(closure) => {
                        closure(self);
                        self.ctx.request_repaint();
                    }
                }
            }
        }
        if self.widget_context.hovered_id != old_hovered_id {
            self.ctx.request_repaint();
        }
    }

    fn apply_widget_event(&mut self, event: WidgetEvent) {
        match event {
            WidgetEvent::DispatchActions(actions) => {
                self.apply_actions(actions);
                self.ctx.request_repaint();
            }
            WidgetEvent::ShowError(message) => {
                self.set_notification(message, true);
                self.ctx.request_repaint();
            }
            WidgetEvent::SetCamera { view_name, camera } => {
                self.cameras.insert(view_name, camera);
                self.ctx.request_repaint();
            }
            // These three are emitted on every frame, so a repaint request would prevent the window from idling.
            WidgetEvent::SetHoveredId(highlight_id) => self.widget_context.hovered_id = Some(highlight_id),
            WidgetEvent::RecordTransform { view_name, transform } => {
                self.view_transforms.insert(view_name, transform);
            }
            WidgetEvent::RequestViewContent { view, size } => {
                self.view_requests.push(ViewRequest { view, size, camera: self.cameras.get(view.name).copied() });
            }
        }
    }

    /// Sends all `Action::Change`s as one edit, then applies the other actions in order.
    fn apply_actions(&mut self, actions: Vec<Action>) {
        let changes: Vec<_> = actions
            .iter()
            .filter_map(|action| if let Action::Change(change) = action { Some(change.clone()) } else { None })
            .collect();
        // The worker increments `edit_revision` when it applies `changes`.
        let revision = self.snapshot.edit_revision + u64::from(!changes.is_empty());
        if !changes.is_empty() {
            self.training_worker.send_command(WorkerCommand::ApplyChanges { changes, gesture_id: self.gesture_id });
            self.pending_edit_revision = revision;
            self.notification = None;
        }
        for action in actions {
            match action {
                Action::Change(_) => {}
                Action::SetViewOption(key, value) => self.get_view_state_mut().options.set_value(key, value),
                Action::Seek(step) => self.training_worker.send_command(WorkerCommand::Seek(step)),
                Action::Step => self.training_worker.send_command(WorkerCommand::StepForward),
                Action::Play => self.training_worker.send_command(WorkerCommand::Play),
                Action::OpenExperiment(text) => match Experiment::parse_toml(&text, &Overrides::default()) {
                    Ok(experiment) => self.activate_experiment(experiment, true),
                    Err(error) => self.set_notification(error.format_message(), true),
                },
                Action::ShowView(name) => self.layout.select_view(name),
                Action::FitCamera => self.layout.camera_reset_revision = Some(revision),
            }
        }
    }

    /// Blocks until the training and view threads are idle. Returns `true` if no result, update or input is pending.
    pub fn wait_until_idle(&mut self) -> bool {
        let (idle_sender, idle_receiver) = channel();
        self.training_worker.send_command(WorkerCommand::NotifyWhenIdle(idle_sender));
        let mut is_idle = idle_receiver.recv_timeout(WORKER_TIMEOUT).is_ok()
            && self.training_worker.get_latest_snapshot().version == self.snapshot.version;
        for view_worker in &mut self.view_workers {
            is_idle &= !view_worker.collect_result(&mut self.render_cache, self.snapshot.experiment_generation, true);
        }
        is_idle && self.update_queue.borrow().is_empty() && self.ctx.plugin::<InputQueue>().lock().is_empty()
    }
}

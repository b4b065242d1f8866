//! The UI thread's handle to a view rendering thread.
//!
//! One thread renders the fast views and the explanation; a second renders the slow views and the diagnostics.
//! Slow views are those with `RedrawPolicy::Background`.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use eframe::egui;

use super::background::spawn_low_priority_thread;
use super::view_rendering::{RenderJob, RenderRequest, RenderResult, render_views};
use crate::explain::Explanation;
use crate::figure::{Camera, Figure};
use crate::i18n::Text;
use crate::models::{CancellationFlag, Diagnostic};
use crate::views::{RedrawPolicy, ViewContent};

/// The delay before each render job starts during playback.
const PLAYBACK_RENDER_DELAY: Duration = Duration::from_millis(2);

/// The most recent rendering results. Its fields may come from different snapshots.
#[derive(Default)]
pub struct RenderCache {
    /// The `edit_revision` of the snapshot that the fast views were rendered from.
    pub edit_revision: u64,
    pub view_contents: HashMap<&'static str, ViewContent>,
    /// The auto-fitted cameras of pan/zoom figures, until `AppState` moves them to its `cameras`.
    pub fitted_cameras: Vec<(&'static str, Camera)>,
    /// A step number and the explanation of that step.
    pub explanation: Option<(u64, Explanation)>,
    pub summary: Text,
    pub diagnostics: Vec<Diagnostic>,
}

/// Runs at most one render job at a time.
pub struct ViewWorker {
    handles_slow_views: bool,
    job_sender: Sender<RenderJob>,
    result_receiver: Receiver<RenderResult>,
    last_request: Option<RenderRequest>,
    /// `Some` while a job is running.
    active_cancellation_flag: Option<Arc<CancellationFlag>>,
    stale_contents: Vec<ViewContent>,
    /// During playback, no job starts before this time, which leaves CPU time for training.
    throttle_until: Instant,
}

impl ViewWorker {
    /// Starts a thread that renders either the `RedrawPolicy::Background` views or all others.
    pub fn spawn_thread(ctx: &egui::Context, handles_slow_views: bool) -> Self {
        let (job_sender, job_receiver) = channel::<RenderJob>();
        let (result_sender, result_receiver) = channel();
        let ctx = ctx.clone();
        spawn_low_priority_thread(move || {
            for job in job_receiver {
                // Training occupies a core, so rendering immediately could preempt the UI thread during its frame.
                if job.request.snapshot.is_playing {
                    std::thread::sleep(PLAYBACK_RENDER_DELAY);
                }
                let _ = result_sender.send(render_views(&job, handles_slow_views));
                ctx.request_repaint();
            }
        });
        Self {
            handles_slow_views,
            job_sender,
            result_receiver,
            last_request: None,
            active_cancellation_flag: None,
            stale_contents: Vec::new(),
            throttle_until: Instant::now(),
        }
    }

    /// Starts a job for `request`, unless it is already rendered, a job is running, or rendering is throttled.
    pub fn submit_request(&mut self, request: &RenderRequest) {
        let mut request = request.clone();
        request.view_requests.retain(|view_request| {
            (view_request.view.redraw_policy == RedrawPolicy::Background) == self.handles_slow_views
        });
        if self.handles_slow_views {
            request.view_state.animation_progress = 1.0;
        }
        let last_request = self.last_request.as_ref();
        let has_same_inputs = last_request.is_some_and(|last_request| {
            last_request.snapshot.edit_revision == request.snapshot.edit_revision
                && last_request.view_state_version == request.view_state_version
                && last_request.view_requests == request.view_requests
        });
        if let Some(cancellation_flag) = &self.active_cancellation_flag {
            if !has_same_inputs && self.handles_slow_views {
                cancellation_flag.store(true, Relaxed);
            }
            return;
        }
        let is_animation_frame = has_same_inputs
            && last_request.is_some_and(|last_request| last_request.snapshot.version == request.snapshot.version);
        let has_same_progress = last_request.is_some_and(|last_request| {
            last_request.view_state.animation_progress == request.view_state.animation_progress
        });
        let is_throttled = has_same_inputs && request.snapshot.is_playing && Instant::now() < self.throttle_until;
        let is_skipped = if is_animation_frame { has_same_progress } else { is_throttled };
        if is_skipped {
            return;
        }
        let cancellation_flag = self.active_cancellation_flag.insert(Arc::default()).clone();
        let deferred_drop = (std::mem::take(&mut self.stale_contents), self.last_request.replace(request.clone()));
        let job = RenderJob { request, is_animation_frame, cancellation_flag, _deferred_drop: deferred_drop };
        self.job_sender.send(job).expect("view worker thread terminated: job channel is disconnected");
    }

    /// Stores a finished job's result in `cache`, unless it was canceled or is for another `experiment_generation`.
    /// If `is_blocking`, waits for the running job. Returns whether a job had finished.
    pub fn collect_result(&mut self, cache: &mut RenderCache, experiment_generation: u64, is_blocking: bool) -> bool {
        let result = if is_blocking && self.active_cancellation_flag.is_some() {
            self.result_receiver.recv_timeout(super::WORKER_TIMEOUT).ok()
        } else {
            self.result_receiver.try_recv().ok()
        };
        let Some(result) = result else { return false };
        // The pause after a job, as a multiple of its `render_duration`.
        let throttle_factor = if self.handles_slow_views { 8 } else { 2 };
        self.throttle_until = Instant::now() + result.render_duration * throttle_factor;
        if self.active_cancellation_flag.take().is_some_and(|cancellation_flag| cancellation_flag.load(Relaxed)) {
            self.last_request = None;
        } else if result.experiment_generation == experiment_generation {
            let has_no_camera = |name| {
                self.last_request
                    .iter()
                    .flat_map(|last_request| &last_request.view_requests)
                    .any(|view_request| view_request.view.name == name && view_request.camera.is_none())
            };
            for (name, content) in result.view_contents {
                if let ViewContent::Figure(Figure { is_pan_zoom_enabled: true, camera, .. }) = content
                    && has_no_camera(name)
                {
                    cache.fitted_cameras.push((name, camera));
                }
                self.stale_contents.extend(cache.view_contents.insert(name, content));
            }
            if let Some((explanation, summary)) = result.explanation_and_summary {
                cache.explanation = explanation;
                cache.summary = summary;
                cache.edit_revision = result.edit_revision;
            }
            if let Some(diagnostics) = result.diagnostics {
                cache.diagnostics = diagnostics;
            }
        }
        true
    }
}

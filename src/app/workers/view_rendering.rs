//! Builds view contents, the explanation and diagnostics from a snapshot. Runs on the view worker threads.
//!
//! Slow views are those with `RedrawPolicy::Background`; all others are fast views.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::background::catch_panic;
use super::messages::SessionSnapshot;
use crate::explain::{DetailLimits, Explanation};
use crate::figure::{Camera, Figure};
use crate::i18n::Text;
use crate::models::{CancellationFlag, Diagnostic};
use crate::t;
use crate::views::{self, RedrawPolicy, View, ViewContent, ViewContext, ViewState};

/// A visible view, with the size of its content area in points and the camera that the user set.
#[derive(Clone, Copy)]
pub struct ViewRequest {
    pub view: &'static View,
    pub size: [f64; 2],
    pub camera: Option<Camera>,
}

impl PartialEq for ViewRequest {
    fn eq(&self, other: &Self) -> bool {
        (self.view.name, self.size, self.camera) == (other.view.name, other.size, other.camera)
    }
}

/// The inputs for rendering all visible views.
#[derive(Clone)]
pub struct RenderRequest {
    pub snapshot: Arc<SessionSnapshot>,
    pub view_state: ViewState,
    /// Incremented when any field of `view_state` other than `animation_progress` changes.
    pub view_state_version: u64,
    pub view_requests: Vec<ViewRequest>,
    /// If true, the explanation is built for the next step instead of the last one.
    pub is_practice_mode: bool,
}

pub struct RenderResult {
    pub experiment_generation: u64,
    pub edit_revision: u64,
    pub view_contents: Vec<(&'static str, ViewContent)>,
    /// `None` for slow views and animation frames.
    pub explanation_and_summary: Option<(Option<(u64, Explanation)>, Text)>,
    /// `None` for fast views.
    pub diagnostics: Option<Vec<Diagnostic>>,
    pub render_duration: Duration,
}

pub struct RenderJob {
    pub request: RenderRequest,
    /// True if only `animation_progress` has changed since the previous job.
    pub is_animation_frame: bool,
    pub cancellation_flag: Arc<CancellationFlag>,
    /// Stale contents and snapshots. Deallocating them is slow, so the worker thread drops them with the job.
    pub _deferred_drop: (Vec<ViewContent>, Option<RenderRequest>),
}

/// Renders `job`. Panics are caught for each view, so that a bug in one view cannot lose unsaved changes.
pub fn render_views(job: &RenderJob, handles_slow_views: bool) -> RenderResult {
    let RenderJob { request, is_animation_frame, cancellation_flag, .. } = job;
    let start_time = Instant::now();
    let run = &request.snapshot.get_active_experiment().run;
    let explanation =
        run.get_last_transition().and_then(|step| catch_panic(|| step.build_explanation(DetailLimits::PANEL)).ok());
    let phase = request.snapshot.phase_index.and_then(|index| explanation.as_ref()?.phases.get(index));

    let advance_run = || {
        let mut next_run = run.clone();
        next_run.seek_to_step(run.get_step_count() + 1);
        next_run
    };
    let next_run = request.is_practice_mode.then(|| catch_panic(advance_run).ok()).flatten();
    let next_step = next_run
        .as_ref()
        .filter(|next_run| next_run.get_step_count() > run.get_step_count())
        .and_then(|next_run| next_run.get_last_transition());

    let view_state = ViewState {
        phase: phase.map(|phase| phase.kind),
        next_sample_or_unit_index: next_step.as_ref().map(|step| step.get_sample_or_unit_index()),
        ..request.view_state.clone()
    };
    let context = ViewContext { cancellation_flag, ..ViewContext::new(run, &view_state) };
    let build_content = |&ViewRequest { view, size, camera }: &ViewRequest| {
        let content = catch_panic(|| (view.build_content)(&ViewContext { frame_size: size, camera, ..context }));
        (view.name, content.unwrap_or_else(|_| Figure::from_message(t!("picture.failed")).into()))
    };
    let view_contents = request
        .view_requests
        .iter()
        .filter(|view_request| !is_animation_frame || view_request.view.redraw_policy == RedrawPolicy::Animated)
        .map(build_content)
        .collect();

    let build_summary = || {
        catch_panic(|| (views::get_model_views(run.get_config_at_current_step().model_kind).build_summary)(&context))
            .unwrap_or_default()
    };
    let select_explanation = || {
        if !request.is_practice_mode {
            return explanation.map(|explanation| (run.get_step_count(), explanation));
        }
        let step = next_step?;
        Some((run.get_step_count() + 1, catch_panic(|| step.build_explanation(DetailLimits::PANEL)).ok()?))
    };
    RenderResult {
        experiment_generation: request.snapshot.experiment_generation,
        edit_revision: request.snapshot.edit_revision,
        view_contents,
        explanation_and_summary: (!handles_slow_views && !is_animation_frame)
            .then(|| (select_explanation(), build_summary())),
        diagnostics: handles_slow_views
            .then(|| catch_panic(|| run.collect_diagnostics(cancellation_flag)).unwrap_or_default()),
        render_duration: start_time.elapsed(),
    }
}

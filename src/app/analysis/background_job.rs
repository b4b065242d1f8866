//! A long-running job on its own thread, with progress and cancellation.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;
use std::time::Duration;

use eframe::egui::{self, Ui};

use crate::app::state::AppState;
use crate::app::workers::spawn_low_priority_thread;
use crate::app::{theme, widgets};
use crate::engine::{Progress, ProgressScope};
use crate::error::{Error, Result};
use crate::i18n::Text;
use crate::t;

/// The interval at which the UI repaints to check the progress of a job.
pub const JOB_POLL_INTERVAL: Duration = Duration::from_millis(40);

/// A running job, which is canceled when it is dropped.
pub struct BackgroundJob<T> {
    label: Text,
    progress: Arc<Progress>,
    join_handle: Option<JoinHandle<Result<T>>>,
}

impl<T: Send + 'static> BackgroundJob<T> {
    /// Starts `task` on a low-priority thread. `label` is shown beside the progress bar.
    pub fn spawn_thread(label: Text, task: impl FnOnce(ProgressScope) -> Result<T> + Send + 'static) -> Self {
        let progress = Arc::new(Progress::default());
        let shared_progress = progress.clone();
        let join_handle = spawn_low_priority_thread(move || task(shared_progress.create_scope()));
        Self { label, progress, join_handle: Some(join_handle) }
    }

    /// If the job in `slot` has finished, clears `slot` and returns the result. A canceled job is dropped without one.
    pub fn poll_result(slot: &mut Option<Self>, state: &AppState) -> Option<Result<T>> {
        slot.take_if(|job| job.progress.cancellation_flag.load(Relaxed));
        let job = slot.as_mut()?;
        state.ctx.request_repaint_after(JOB_POLL_INTERVAL);
        let join_handle = job.join_handle.take_if(|join_handle| join_handle.is_finished())?;
        *slot = None;
        Some(join_handle.join().unwrap_or_else(|_| Err(Error::new(t!("lab.crashed")))))
    }

    /// Shows the label, a progress bar and a Cancel button.
    pub fn show_progress(&self, ui: &mut Ui, state: &AppState) {
        ui.horizontal(|ui| {
            ui.label(widgets::layout_body_text(state, &self.label));
            let progress_bar = egui::ProgressBar::new(self.progress.get_completed_fraction() as f32)
                .desired_width(160.0)
                .desired_height(8.0);
            widgets::set_accessible_name(
                &ui.add(progress_bar.fill(theme::to_color32(state.palette.accent))),
                state,
                &self.label,
            );
            if widgets::show_localized_button(ui, state, "lab.cancel") {
                self.progress.cancellation_flag.store(true, Relaxed);
            }
        });
    }
}

impl<T> Drop for BackgroundJob<T> {
    fn drop(&mut self) {
        self.progress.cancellation_flag.store(true, Relaxed);
    }
}

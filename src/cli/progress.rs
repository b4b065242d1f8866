//! A progress bar on standard error for long computations.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::engine::{Progress, ProgressScope};

const PROGRESS_BAR_LENGTH: u64 = 10_000;
const UPDATE_INTERVAL: Duration = Duration::from_millis(200);

/// Calls `compute_result` on this thread, and shows a progress bar if it takes longer than [`UPDATE_INTERVAL`].
pub(super) fn run_with_progress_bar<T>(compute_result: impl FnOnce(ProgressScope) -> T) -> T {
    let progress = &Progress::default();
    let (completion_sender, completion_receiver) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let mut progress_bar = None;
            while completion_receiver.recv_timeout(UPDATE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let position = (progress.get_completed_fraction() * PROGRESS_BAR_LENGTH as f64) as u64;
                progress_bar.get_or_insert_with(create_progress_bar).set_position(position);
            }
        });
        // Dropping the sender, on return or on a panic, ends the loop above.
        let _completion_sender = completion_sender;
        compute_result(progress.create_scope())
    })
}

/// The bar is drawn only if standard error is a terminal.
fn create_progress_bar() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_bar} {percent}% {eta}").expect("the progress bar template must be valid");
    ProgressBar::new(PROGRESS_BAR_LENGTH).with_style(style).with_finish(ProgressFinish::AndClear)
}

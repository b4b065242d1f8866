//! A thread that runs file jobs in submission order.

use std::sync::mpsc::{Receiver, Sender, channel};

use eframe::egui;

use super::background::catch_panic;
use crate::error::{Error, Result};
use crate::t;

type Job = Box<dyn FnOnce() + Send>;

/// A queue of jobs that each return a `Result<T>` to the UI thread.
pub struct JobQueue<T> {
    job_sender: Sender<Job>,
    result_sender: Sender<Result<T>>,
    result_receiver: Receiver<Result<T>>,
    pending_job_count: usize,
}

impl<T> Default for JobQueue<T> {
    fn default() -> Self {
        let (job_sender, job_receiver) = channel::<Job>();
        let (result_sender, result_receiver) = channel();
        std::thread::spawn(move || job_receiver.into_iter().for_each(|job| job()));
        Self { job_sender, result_sender, result_receiver, pending_job_count: 0 }
    }
}

impl<T: Send + 'static> JobQueue<T> {
    /// Queues `task`. A panic in it is converted to an error, and the thread continues with the next job.
    pub fn submit_job(&mut self, ctx: &egui::Context, task: impl FnOnce() -> Result<T> + Send + 'static) {
        let result_sender = self.result_sender.clone();
        let ctx = ctx.clone();
        let run_job = move || {
            let result = catch_panic(task).unwrap_or_else(|cause| Err(Error::new(t!("files.panicked", cause = cause))));
            // Sending fails only after the window has closed.
            let _ = result_sender.send(result);
            ctx.request_repaint();
        };
        self.pending_job_count += usize::from(self.job_sender.send(Box::new(run_job)).is_ok());
    }

    /// Returns whether any submitted job has a result that `take_results` has not yet returned.
    pub fn has_uncollected_jobs(&self) -> bool {
        self.pending_job_count > 0
    }

    /// Returns the results of the jobs that finished since the last call, without blocking.
    pub fn take_results(&mut self) -> Vec<Result<T>> {
        let results: Vec<_> = self.result_receiver.try_iter().collect();
        self.pending_job_count -= results.len();
        results
    }

    /// Blocks until every job has run.
    pub fn wait_for_jobs(&self) {
        let (completion_sender, completion_receiver) = channel::<()>();
        let _ = self.job_sender.send(Box::new(move || drop(completion_sender)));
        let _ = completion_receiver.recv_timeout(super::WORKER_TIMEOUT);
    }
}

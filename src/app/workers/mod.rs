//! Background threads and the data that they own: training, view rendering and file jobs.

mod background;
mod document;
mod job_queue;
mod messages;
mod session;
#[cfg(test)]
mod tests;
mod trainer;
mod training_worker;
mod view_rendering;
mod view_worker;

pub use background::{catch_panic, spawn_low_priority_thread};
pub use document::{Document, Workspace, has_same_edits};
pub use job_queue::JobQueue;
pub use messages::{SessionSnapshot, WorkerCommand};
pub use session::Session;
pub use training_worker::TrainingWorker;
pub use view_rendering::{RenderRequest, ViewRequest};
pub use view_worker::{RenderCache, ViewWorker};

/// The longest time that a caller blocks for a worker thread, so that a deadlock cannot hang the process.
pub const WORKER_TIMEOUT: std::time::Duration = std::time::Duration::from_mins(5);

//! Step through the classic neural networks, forwards and back.
//!
//! The state at step n depends only on the experiment, its seed and the edits recorded up to n.
//! Each module imports only from those before it: `math`, `i18n`, `error`, `limits`, `settings`, `data`, `explain`,
//! `models`, `engine`, `experiment`, `lesson`, `figure`, `views`, `export`, and last `cli` and `app`.

pub mod app;
pub mod cli;
pub mod data;
pub mod engine;
pub mod error;
pub mod experiment;
pub mod explain;
pub mod export;
pub mod figure;
pub mod i18n;
pub mod lesson;
pub mod limits;
pub mod math;
pub mod models;
pub mod settings;
pub mod views;

// glibc's allocator unmaps each frame's large mesh buffers when they are freed, causing page faults in the next frame.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

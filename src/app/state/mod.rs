//! The state that panels read, and the queue through which all changes to it are applied.

mod app_state;
mod frame;
mod layout;
mod lesson;

pub use app_state::AppState;
pub use layout::{DialogKind, LessonProgress};

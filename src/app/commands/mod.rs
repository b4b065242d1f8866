//! User commands: their definitions, buttons and keyboard shortcuts.

mod buttons;
mod handlers;
mod keyboard;
mod ui_command;

pub use handlers::{UNLIMITED_SPEED_THRESHOLD, set_playback_speed};
pub use keyboard::handle_keyboard_shortcuts;
pub use ui_command::{Services, UiCommand};

//! The desktop application: the only module that uses egui.
//!
//! A worker thread owns the run and publishes snapshots, and two more threads build view contents from them.
//! The UI thread only paints those contents and forwards user input.
//!
//! A module may import from the layers listed before it, but not from those after it:
//!
//! 1. `preferences`, `theme`, `input_queue`
//! 2. `workers`, `widgets`
//! 3. `state`
//! 4. `files`, then `analysis`
//! 5. `commands`
//! 6. `panels`
//! 7. `application`, then `launch`

mod analysis;
mod application;
mod commands;
mod files;
mod input_queue;
mod launch;
mod panels;
mod preferences;
mod state;
mod theme;
mod widgets;
mod workers;

pub use application::App;
pub use files::AppDirectories;
pub use launch::launch_app;
pub use preferences::Preferences;

//! The panels and dialogs of the window, which are the same for all models.

mod banner;
mod center;
mod equations;
mod gallery;
mod lesson;
mod menus;
mod playback_bar;
mod plot_row;
mod point_import;
mod practice;
mod settings;
mod shortcuts;
mod sidebar;
mod top_bar;
mod view_frame;
mod window;

pub use window::Panels;

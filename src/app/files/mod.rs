//! Opening, importing, saving and recovering files. All reading and writing of experiments runs on worker threads.

mod autosave;
mod autosave_store;
mod column_preview;
mod file_dialog;
mod file_version;
mod frame;
mod image_import;
mod import_dialog;
mod import_preview;
mod manager;
mod open;
mod persistence;
mod recovery;
mod recovery_dialog;
mod save;

pub use file_dialog::{FileDialog, FileDialogResult};
pub use manager::FileManager;
pub use persistence::AppDirectories;

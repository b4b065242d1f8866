//! The state that persists between launches, and its location.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::app::preferences::Preferences;
use crate::experiment::write_file;

const MAX_RECENT_FILES: usize = 8;

/// The directories that hold the preferences and the autosave files.
#[derive(Clone, Debug)]
pub struct AppDirectories {
    pub config_directory: PathBuf,
    pub autosave_directory: PathBuf,
}

/// The contents of `preferences.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PersistedState {
    /// The most recent first.
    #[serde(rename = "recent")]
    pub recent_files: Vec<PathBuf>,
    /// Autosave files modified up to this time are not offered for recovery again.
    #[serde(rename = "offered_until")]
    pub last_recovery_prompt_time: Option<SystemTime>,
    pub preferences: Preferences,
}

impl AppDirectories {
    /// Returns the platform's standard directories, or `None` if the user has no home directory.
    pub fn find_for_current_user() -> Option<Self> {
        let project_directories = directories::ProjectDirs::from("", "", "neurostep")?;
        Some(Self {
            config_directory: project_directories.config_dir().into(),
            autosave_directory: project_directories.data_local_dir().join("drafts"),
        })
    }

    fn get_state_file_path(&self) -> PathBuf {
        self.config_directory.join("preferences.toml")
    }

    /// Reads the state file. Returns the defaults if it is missing or invalid, since it holds no essential data.
    pub fn load_state(&self) -> PersistedState {
        std::fs::read(self.get_state_file_path())
            .ok()
            .and_then(|bytes| toml::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    /// Rereads the state file, which another window may have changed, applies `update` and writes it back.
    pub(super) fn update_state(&self, update: impl FnOnce(&mut PersistedState)) {
        let mut persisted_state = self.load_state();
        update(&mut persisted_state);
        if let (Ok(()), Ok(text)) = (std::fs::create_dir_all(&self.config_directory), toml::to_string(&persisted_state))
        {
            // Write errors are ignored, so that the application is usable on a read-only account.
            let _ = write_file(&self.get_state_file_path(), text.as_bytes());
        }
    }
}

impl PersistedState {
    pub(super) fn add_recent_file(&mut self, path: &Path) {
        // TOML cannot represent a path that is not valid Unicode.
        let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some()) else { return };
        self.recent_files.retain(|recent_path| *recent_path != path);
        self.recent_files.insert(0, path);
        self.recent_files.truncate(MAX_RECENT_FILES);
    }

    /// Stores `new`, but its language only if it differs from `old`, since `--lang` applies to one launch only.
    pub(super) fn update_preferences(&mut self, old: &Preferences, new: &Preferences) {
        let language = if old.language == new.language { self.preferences.language } else { new.language };
        self.preferences = Preferences { language, ..new.clone() };
    }
}

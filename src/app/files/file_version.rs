//! Detects that a file has changed since an experiment was opened from it or saved to it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::experiment::{ExperimentSource, ExperimentSourceId};
use crate::t;

/// A file's modification time and size. Autosave headers store it, so the field names are part of the file format.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FileVersion {
    /// The modification time since the Unix epoch; `None` if it is earlier or unavailable.
    modified: Option<Duration>,
    byte_count: u64,
}

impl FileVersion {
    /// Returns `None` if `path` does not exist.
    pub fn read_metadata(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        let modified = metadata.modified().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        Some(Self { modified, byte_count: metadata.len() })
    }
}

type VersionMap = HashMap<(ExperimentSourceId, PathBuf), FileVersion>;

/// The file version that each experiment is based on. Two experiments can be based on different versions of one path.
#[derive(Clone, Default)]
pub struct BaseFileVersions(Arc<Mutex<VersionMap>>);

impl BaseFileVersions {
    fn lock_map(&self) -> MutexGuard<'_, VersionMap> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the version of `source.path` that the experiment is based on, if it is known.
    pub fn get_version(&self, source: &ExperimentSource) -> Option<FileVersion> {
        self.lock_map().get(&(source.id, source.path.clone()?)).copied()
    }

    /// Records `version` for the experiment `id` and `path`. `None` has no effect.
    pub fn set_version(&self, id: ExperimentSourceId, path: &Path, version: Option<FileVersion>) {
        self.lock_map().extend(version.map(|version| ((id, path.into()), version)));
    }

    /// Records the version that `path` has now.
    pub fn record_version_from_disk(&self, id: ExperimentSourceId, path: &Path) {
        self.set_version(id, path, FileVersion::read_metadata(path));
    }

    /// Fails if `source.path` exists and is not known to have the version that the experiment is based on.
    pub fn check_file_unchanged(&self, source: &ExperimentSource) -> Result<()> {
        let Some(path) = &source.path else { return Ok(()) };
        let message = match (FileVersion::read_metadata(path), self.get_version(source)) {
            (Some(current), Some(base)) if current != base => t!("save.changed_on_disk"),
            (Some(_), None) => t!("save.unknown_version"),
            _ => return Ok(()),
        };
        Err(Error::new(message).with_file(path.display()))
    }
}

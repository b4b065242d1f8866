//! Autosave files on disk: experiment files in which a window stores experiments with unsaved changes.
//!
//! Each is named `{session_id}_{number}.toml`, and its first line is a comment with `AutosaveMetadata` as JSON.
//! A window locks `{session_id}.lock` while it runs, so that other windows do not treat its files as orphaned.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::file_version::FileVersion;
use crate::error::{Error, Result};
use crate::experiment::{Experiment, ExperimentSource, Overrides, get_file_name, read_file};
use crate::t;

/// The maximum number of bytes read to find the `AutosaveMetadata` line.
const MAX_HEADER_BYTES: u64 = 1 << 16;

/// Identifies the experiment in an autosave file without parsing it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct AutosaveMetadata {
    #[serde(rename = "model")]
    pub model_name: String,
    #[serde(rename = "name")]
    pub experiment_name: String,
    #[serde(rename = "path")]
    pub source_path: Option<String>,
    /// The version of `source_path` that the experiment is based on.
    pub file_version: Option<FileVersion>,
    pub sample_count: Option<usize>,
}

/// An autosave file of a window that has closed.
#[derive(Clone)]
pub struct AutosaveFile {
    pub path: PathBuf,
    pub metadata: AutosaveMetadata,
    pub modified_time: SystemTime,
}

/// The autosave directory, with the lock of this window's session.
pub struct AutosaveDirectory {
    path: PathBuf,
    session_id: String,
    allocated_path_count: usize,
    _lock_file: File,
}

impl AutosaveMetadata {
    fn from_experiment(
        experiment @ Experiment { run, source, .. }: &Experiment,
        file_version: Option<FileVersion>,
    ) -> Self {
        let source_path = source.path.as_ref().and_then(|path| Some(std::path::absolute(path).ok()?.to_str()?.into()));
        let config = run.get_config_after_all_edits();
        let sample_count = config.model_kind.uses_data().then(|| config.data.count_samples());
        Self {
            model_name: config.model_kind.as_str().into(),
            experiment_name: experiment.get_source_name().into(),
            source_path,
            file_version,
            sample_count,
        }
    }
}

impl AutosaveDirectory {
    /// Creates the directory `path` if necessary, and locks a new session in it.
    pub fn open_and_lock(path: &Path) -> io::Result<Self> {
        fs::create_dir_all(path)?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let session_id = format!("{}-{}", now.as_micros(), std::process::id());
        let lock_file = File::create(path.join(format!("{session_id}.lock")))?;
        // A network drive may not support locks; autosave must work there too.
        let _ = lock_file.try_lock();
        Ok(Self { path: path.into(), session_id, allocated_path_count: 0, _lock_file: lock_file })
    }

    /// Returns an unused path for an autosave file of this session.
    pub fn allocate_file_path(&mut self) -> PathBuf {
        self.allocated_path_count += 1;
        self.path.join(format!("{}_{}.toml", self.session_id, self.allocated_path_count))
    }

    /// Returns the autosave files of closed sessions, the newest first. Deletes their lock and temporary files.
    pub fn list_orphaned_files(&self) -> Vec<AutosaveFile> {
        let paths = fs::read_dir(&self.path).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_autosave_file = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "toml");
        let (autosave_paths, stale_paths): (Vec<_>, _) =
            paths.filter(|path| self.is_orphaned(path)).partition(is_autosave_file);
        for path in stale_paths {
            // If the deletion fails, the next launch retries it.
            let _ = delete_autosave_file(&path);
        }
        let mut autosave_files: Vec<_> =
            autosave_paths.iter().filter_map(|path| AutosaveFile::from_path(path)).collect();
        autosave_files.sort_by_key(|autosave_file| std::cmp::Reverse(autosave_file.modified_time));
        autosave_files
    }

    fn is_orphaned(&self, path: &Path) -> bool {
        let name = get_file_name(path);
        let session_id = name.trim_start_matches('.').split(['_', '.']).next().unwrap_or_default();
        let is_valid_session_id = session_id
            .split_once('-')
            .is_some_and(|(timestamp, process_id)| timestamp.parse::<u64>().and(process_id.parse::<u32>()).is_ok());
        let lock_file = File::open(self.path.join(format!("{session_id}.lock")));
        is_valid_session_id
            && session_id != self.session_id
            && !lock_file.is_ok_and(|lock_file| matches!(lock_file.try_lock(), Err(fs::TryLockError::WouldBlock)))
    }
}

impl AutosaveFile {
    /// If the header is unreadable, the file name is used as the experiment's name.
    fn from_path(path: &Path) -> Option<Self> {
        let read_header = || {
            let first_line = BufReader::new(File::open(path).ok()?.take(MAX_HEADER_BYTES)).lines().next()?.ok()?;
            serde_json::from_str(first_line.strip_prefix('#')?).ok()
        };
        let metadata = read_header().unwrap_or_else(|| AutosaveMetadata {
            experiment_name: get_file_name(path),
            ..AutosaveMetadata::default()
        });
        Some(Self { path: path.into(), metadata, modified_time: path.metadata().ok()?.modified().ok()? })
    }

    /// Parses the file, and restores the experiment's original name and path.
    pub fn load_experiment(&self) -> Result<Experiment> {
        let bytes = read_file(&self.path)?;
        let text = String::from_utf8_lossy(&bytes);
        let add_file_context = |error: Error| error.with_file(self.path.display());
        let body = text.strip_prefix('#').map_or(&*text, |rest| rest.split_once('\n').unwrap_or_default().1);
        let experiment = Experiment::parse_toml(body, &Overrides::default()).map_err(add_file_context)?;
        let name = self.metadata.experiment_name.clone();
        let path = self.metadata.source_path.as_ref().map(PathBuf::from);
        Ok(Experiment { source: ExperimentSource { name, path, ..experiment.source }, ..experiment })
    }
}

/// Writes `experiment` with its metadata header to `path`. `file_version` is that of its source file.
pub fn write_autosave_file(path: &Path, experiment: &Experiment, file_version: Option<FileVersion>) -> Result<()> {
    let metadata = serde_json::to_string(&AutosaveMetadata::from_experiment(experiment, file_version))
        .expect("AutosaveMetadata must serialize to JSON");
    experiment.write_autosave_file(path, &format!("# {metadata}\n"))
}

/// Succeeds if `path` does not exist: it may never have been written, or another window may have restored it.
pub fn delete_autosave_file(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(Error::new(t!("recovery.delete_failed", cause = error.to_string())).with_file(path.display()))
        }
        _ => Ok(()),
    }
}

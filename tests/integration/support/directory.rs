//! A temporary directory for the files of one test.

use std::fs;
use std::path::PathBuf;

use neurostep::error::Result;
use neurostep::experiment::Experiment;
use tempfile::TempDir;

use super::parse_overrides;

/// Deleted when dropped. Every `name` parameter is a path relative to this directory.
pub struct TestDirectory(TempDir);

impl TestDirectory {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn get_file_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// [`Self::get_file_path`] as a command-line argument.
    pub fn get_path_string(&self, name: &str) -> String {
        self.get_file_path(name).display().to_string()
    }

    /// Returns the absolute path of the written file.
    pub fn write_file(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        fs::write(self.get_file_path(name), bytes).unwrap();
        self.get_path_string(name)
    }

    pub fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.get_file_path(name)).unwrap()
    }

    pub fn count_entries(&self) -> usize {
        self.0.path().read_dir().unwrap().count()
    }

    /// Opens the file `name`, overridden by the `KEY=VALUE` strings in `settings`.
    pub fn open_experiment(&self, name: &str, settings: &[&str]) -> Result<Experiment> {
        Experiment::open_path(&self.get_file_path(name), &parse_overrides(settings))
    }
}

//! The input files that a save or an export must not overwrite.

use std::path::{Path, PathBuf};

use super::Experiment;
use super::file_io::{check_writable, get_file_name};
use crate::data::table::is_table_file;
use crate::engine::SavedAnalyses;
use crate::error::{Error, Result};
use crate::models::ExperimentConfig;
use crate::t;

/// The experiment files and table files of one or more experiments.
#[derive(Clone, Default)]
pub struct ProtectedFiles {
    experiment_paths: Vec<PathBuf>,
    table_paths: Vec<PathBuf>,
    /// The `data.source` of every run, pinned run and sweep.
    table_sources: Vec<String>,
    /// The entries of `table_sources` whose path is known. The others are protected by file name.
    table_sources_with_known_path: Vec<String>,
}

impl ProtectedFiles {
    /// Adds the experiment's file and the table files of its run, pinned runs and sweeps.
    pub fn add_experiment(&mut self, experiment: &Experiment) {
        let config = experiment.run.get_config_after_all_edits();
        self.experiment_paths.extend(experiment.source.path.clone());
        self.table_paths.extend(experiment.source.table_path.clone());
        if experiment.find_table_path().is_some() {
            self.table_sources_with_known_path.extend(config.get_imported_table_name());
        }
        self.add_table_source(config);
        self.add_saved_analyses(&experiment.saved_analyses);
    }

    /// Adds the table files of the pinned runs and sweeps.
    pub fn add_saved_analyses(&mut self, analyses: &SavedAnalyses) {
        analyses.pinned_runs.iter().for_each(|run| self.add_table_source(run.get_config_after_all_edits()));
        analyses.sweep_charts.iter().for_each(|chart| self.add_table_source(&chart.sweep.config.base_config));
    }

    fn add_table_source(&mut self, config: &ExperimentConfig) {
        self.table_sources.extend(config.get_imported_table_name());
    }

    /// Fails if `output_path` resolves to a protected file or is not writable.
    pub fn check_output_path(&self, output_path: &Path) -> Result<()> {
        let Ok(target_path) = output_path.canonicalize() else { return check_writable(output_path) };
        let contains_target =
            |paths: &[PathBuf]| paths.iter().any(|path| path.canonicalize().is_ok_and(|path| path == target_path));
        let get_lowercase_name = |path: &Path| get_file_name(path).to_lowercase();
        let output_names = [output_path, &target_path].map(get_lowercase_name);
        let mut sources_without_path =
            self.table_sources.iter().filter(|source| !self.table_sources_with_known_path.contains(source));
        let message = if contains_target(&self.table_paths) {
            t!("file.overwrites_source_table")
        } else if contains_target(&self.experiment_paths) {
            t!("saving.overwrites_experiment")
        } else if let Some(source) =
            sources_without_path.find(|source| output_names.contains(&get_lowercase_name(source.as_ref())))
        {
            t!("saving.matches_source_table_name", source = source)
        } else {
            return check_writable(output_path);
        };
        Err(Error::new(message).with_file(output_path.display()))
    }
}

impl Experiment {
    /// The canonical path of the table file that the rows were imported from, if it is known and the file exists.
    pub(super) fn find_table_path(&self) -> Option<PathBuf> {
        let has_verified_table_path = self.source.is_table_path_verified
            && self.run.get_config_after_all_edits().get_imported_table_name().is_some();
        self.source.table_path.as_ref().filter(|_| has_verified_table_path)?.canonicalize().ok()
    }

    /// Fails if `path` is a table file or is not writable. The experiment's own file is allowed.
    pub fn check_save_path(&self, path: &Path) -> Result<()> {
        if is_table_file(path) || path.canonicalize().is_ok_and(|target_path| is_table_file(&target_path)) {
            return Err(Error::new(t!("file.save_path_is_table")).with_file(path.display()));
        }
        let mut protected_files = ProtectedFiles::default();
        protected_files.add_experiment(self);
        protected_files.experiment_paths.clear();
        protected_files.check_output_path(path)
    }
}

//! The open experiments: the window has one tab for each `ModelKind`, and each tab holds one document.

use std::collections::HashMap;
use std::sync::Arc;

use crate::engine::Run;
use crate::error::Result;
use crate::experiment::{Experiment, ExperimentSource, Overrides, examples};
use crate::models::{Change, ExperimentConfig, ModelKind};
use crate::views;

/// The experiment in one tab.
#[derive(Clone)]
pub struct Document {
    pub experiment: Experiment,
    /// True if the experiment has edits that are not saved to a file.
    pub has_unsaved_changes: bool,
    pub(super) origin: DocumentOrigin,
}

/// How a document was created.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DocumentOrigin {
    /// The user opened it.
    OpenedByUser,
    /// A tab switch created it with a built-in example's data points.
    ExamplePoints,
    /// A tab switch created it with the user's data points from another tab.
    CopiedUserPoints,
}

/// The documents of all tabs.
#[derive(Clone)]
pub struct Workspace {
    pub active_document: Document,
    /// The documents of the other tabs that have been opened.
    pub inactive_documents: Arc<HashMap<ModelKind, Document>>,
    /// The previously active tabs whose models use a dataset, the most recent last.
    pub(super) recent_tabs_with_data: Vec<ModelKind>,
    /// The tab whose dataset is offered for import, because copying it would overwrite the user's active document.
    pub importable_points_tab: Option<ModelKind>,
}

/// Loads the built-in example that a new tab of model `kind` starts with.
pub fn load_default_example(kind: ModelKind) -> Experiment {
    let example = examples::find_example(views::get_model_views(kind).default_example)
        .expect("`default_example` must name a built-in example");
    example.load_experiment(&Overrides::default()).expect("a built-in example failed to load")
}

impl Document {
    /// Creates a document that the user opened.
    pub fn new(experiment: Experiment, has_unsaved_changes: bool) -> Self {
        Self { experiment, has_unsaved_changes, origin: DocumentOrigin::OpenedByUser }
    }

    pub(super) fn from_default_example(kind: ModelKind) -> Self {
        Self { origin: DocumentOrigin::ExamplePoints, ..Self::new(load_default_example(kind), false) }
    }

    /// Returns whether the points were edited, imported or saved, as opposed to an unmodified example's.
    pub(super) fn has_user_points(&self) -> bool {
        self.origin == DocumentOrigin::CopiedUserPoints
            || self.has_unsaved_changes
            || self.experiment.source.path.is_some()
            || self.get_config_after_all_edits().get_imported_table_name().is_some()
    }

    /// Returns whether the user opened, edited, saved or trained the document.
    pub(super) fn is_opened_or_modified_by_user(&self) -> bool {
        let Experiment { run, source, .. } = &self.experiment;
        self.origin == DocumentOrigin::OpenedByUser
            || self.has_unsaved_changes
            || source.path.is_some()
            || run.get_max_reached_step() > 0
    }

    /// Creates an experiment of model `kind` on this document's points. Fails if that model cannot use them.
    pub(super) fn copy_points_to_new_experiment(&self, kind: ModelKind) -> Result<Experiment> {
        let config = self.get_config_after_all_edits().apply_changes(&[Change::SwitchModel(kind)])?;
        Ok(Experiment::new(Run::new(&config)?, self.create_source_without_path()))
    }

    /// Returns a source without a path, so that saving a copy for another model cannot overwrite the original file.
    pub(super) fn create_source_without_path(&self) -> ExperimentSource {
        let source = &self.experiment.source;
        ExperimentSource {
            name: if source.path.is_some() { source.name.clone() } else { String::new() },
            table_path: source.table_path.clone(),
            is_table_path_verified: source.is_table_path_verified,
            ..ExperimentSource::default()
        }
    }

    pub(super) fn get_config_after_all_edits(&self) -> &ExperimentConfig {
        self.experiment.run.get_config_after_all_edits()
    }

    pub(super) fn get_model_kind(&self) -> ModelKind {
        self.get_config_after_all_edits().model_kind
    }
}

impl Workspace {
    /// Iterates over the documents of all tabs, the active one last.
    pub fn iter_documents(&self) -> impl Iterator<Item = &Document> {
        self.inactive_documents.values().chain([&self.active_document])
    }
}

/// Returns whether two runs of one document differ at most in their step. For speed, datasets are compared by pointer.
pub fn has_same_edits(first: &Run, second: &Run) -> bool {
    Arc::ptr_eq(&first.get_config_after_all_edits().data, &second.get_config_after_all_edits().data)
        && first.get_config_after_all_edits().resolved_settings == second.get_config_after_all_edits().resolved_settings
        && first.iter_edit_steps().eq(second.iter_edit_steps())
}

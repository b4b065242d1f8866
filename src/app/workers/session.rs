//! Edits, tab switches, undo and redo on the workspace.
//!
//! The window has one tab for each `ModelKind`, and each tab holds one experiment.
//! Points are the rows of an experiment's dataset.
//! User work is a document that the user opened, edited, saved or trained.

use std::cell::LazyCell;
use std::sync::Arc;

use super::document::{Document, DocumentOrigin, Workspace, has_same_edits};
use crate::data::formula::FormulaSettings;
use crate::engine::Run;
use crate::error::Result;
use crate::experiment::{Experiment, ExperimentSource};
use crate::models::{Change, DataSettings, ExperimentConfig, ModelKind, StateEdit};

#[derive(Clone)]
enum UndoEntry {
    /// Reverts the configuration and the edited values (by index in `get_editable_values`), but keeps the step.
    Edit { config: ExperimentConfig, indexed_values: Vec<(usize, f64)> },
    /// Restores the whole workspace, for a change that discarded a run.
    WorkspaceSnapshot(Box<Workspace>),
}

/// The workspace and its undo history. Cheap to clone, since the undo and redo entries are shared.
#[derive(Clone)]
pub struct Session {
    pub workspace: Workspace,
    /// The tab in which the last command overwrote user work, until the worker reports it.
    pub overwritten_tab: Option<ModelKind>,
    undo_stack: Vec<Arc<UndoEntry>>,
    redo_stack: Vec<Arc<UndoEntry>>,
    /// The ID of the drag or click that made the last edit.
    last_gesture_id: Option<u64>,
}

impl Session {
    /// If `experiment` is `None`, opens the default example of `ModelKind::INITIAL`.
    pub fn new(experiment: Option<Experiment>) -> Self {
        let active_document = match experiment {
            Some(experiment) => Document::new(experiment, false),
            None => Document::from_default_example(ModelKind::INITIAL),
        };
        let workspace = Workspace {
            active_document,
            inactive_documents: Arc::default(),
            recent_tabs_with_data: Vec::new(),
            importable_points_tab: None,
        };
        Self { workspace, overwritten_tab: None, undo_stack: Vec::new(), redo_stack: Vec::new(), last_gesture_id: None }
    }

    pub fn get_run_mut(&mut self) -> &mut Run {
        &mut self.workspace.active_document.experiment.run
    }

    pub fn can_undo(&self) -> bool {
        !self.undo_stack.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo_stack.is_empty()
    }

    /// Applies `changes` to the active run. Consecutive calls with the same `gesture_id` share one undo entry.
    pub fn apply_changes(&mut self, changes: &[Change], gesture_id: u64) -> Result<()> {
        let old_workspace = self.workspace.clone();
        let old_document = &old_workspace.active_document;
        let old_run = &old_document.experiment.run;
        let old_config = old_run.get_config_after_all_edits();
        let mut new_run = old_run.clone();
        new_run.apply_changes(changes)?;
        let new_config = new_run.get_config_after_all_edits();
        if new_config.model_kind != old_config.model_kind {
            let experiment = Experiment::new(new_run, old_document.create_source_without_path());
            self.open_document(Document::new(experiment, old_document.has_unsaved_changes));
            return Ok(());
        }
        let edited_indices = list_edited_indices(changes);
        let is_restarted = new_run.get_max_reached_step() == 0 && old_run.get_max_reached_step() > 0;
        let is_unchanged = old_config.resolved_settings == new_config.resolved_settings
            && old_config.data == new_config.data
            && edited_indices.is_empty();
        *self.get_run_mut() = new_run;
        // `OverrideNextSampleOrUnit` has no undo entry, but it is an unsaved edit.
        self.workspace.active_document.has_unsaved_changes |=
            changes.iter().any(|change| matches!(change, Change::EditState(StateEdit::OverrideNextSampleOrUnit(_))));
        if is_unchanged {
            if is_restarted {
                self.push_undo_entry(UndoEntry::WorkspaceSnapshot(Box::new(old_workspace)));
            }
            return Ok(());
        }
        self.workspace.active_document.has_unsaved_changes = true;
        let old_values = if old_run.get_step_count() > 0 {
            collect_indexed_values(old_run, edited_indices.into_iter())
        } else {
            Vec::new()
        };
        let is_same_gesture = self.last_gesture_id == Some(gesture_id);
        match self.undo_stack.last_mut().filter(|_| is_same_gesture).map(Arc::make_mut) {
            Some(UndoEntry::Edit { indexed_values, .. }) => {
                let is_recorded = |index| indexed_values.iter().any(|&(recorded_index, _)| recorded_index == index);
                let unrecorded_values: Vec<_> =
                    old_values.into_iter().filter(|&(index, _)| !is_recorded(index)).collect();
                indexed_values.extend(unrecorded_values);
            }
            Some(UndoEntry::WorkspaceSnapshot(_)) => {}
            None if is_restarted => self.push_undo_entry(UndoEntry::WorkspaceSnapshot(Box::new(old_workspace))),
            None => self.push_undo_entry(UndoEntry::Edit { config: old_config.clone(), indexed_values: old_values }),
        }
        self.last_gesture_id = Some(gesture_id);
        Ok(())
    }

    fn push_undo_entry(&mut self, entry: UndoEntry) {
        // Each entry can hold a copy of the dataset, so a larger dataset gets fewer entries.
        const MAX_UNDO_DATASET_CELLS: usize = 20_000_000;
        const MIN_UNDO_DEPTH: usize = 4;
        const MAX_UNDO_DEPTH: usize = 200;
        let data = &self.workspace.active_document.get_config_after_all_edits().data;
        let cell_count = (data.count_samples() * data.count_features()).max(1);
        let max_entry_count = (MAX_UNDO_DATASET_CELLS / cell_count).clamp(MIN_UNDO_DEPTH, MAX_UNDO_DEPTH);
        self.undo_stack.push(Arc::new(entry));
        self.undo_stack.drain(..self.undo_stack.len().saturating_sub(max_entry_count));
        self.redo_stack.clear();
        self.last_gesture_id = None;
    }

    /// Activates `document` in its model's tab, replacing that tab's document.
    pub fn open_document(&mut self, document: Document) {
        let Workspace { active_document, inactive_documents: inactive_tabs, .. } = &self.workspace;
        let kind = document.get_model_kind();
        // The replacement of an inactive tab is not visible, so it is reported for all user work, saved or not.
        let is_user_work_overwritten = match inactive_tabs.get(&kind) {
            Some(inactive_document) => inactive_document.is_opened_or_modified_by_user(),
            None => active_document.get_model_kind() == kind && active_document.has_unsaved_changes,
        };
        self.overwritten_tab = is_user_work_overwritten.then_some(kind);
        self.activate_document(document);
    }

    fn activate_document(&mut self, document: Document) {
        self.push_undo_entry(UndoEntry::WorkspaceSnapshot(Box::new(self.workspace.clone())));
        let workspace = &mut self.workspace;
        let old_document = std::mem::replace(&mut workspace.active_document, document);
        let kind = old_document.get_model_kind();
        if kind.uses_data() {
            workspace.recent_tabs_with_data.retain(|&recent_kind| recent_kind != kind);
            workspace.recent_tabs_with_data.push(kind);
        }
        let inactive_tabs = Arc::make_mut(&mut workspace.inactive_documents);
        inactive_tabs.insert(kind, old_document);
        inactive_tabs.remove(&workspace.active_document.get_model_kind());
        workspace.importable_points_tab = None;
    }

    /// Returns the last used other document with points, if model `kind` can use them and its tab has different ones.
    fn find_document_to_copy_points_from(&self, kind: ModelKind) -> Option<&Document> {
        let Workspace {
            active_document,
            inactive_documents: inactive_tabs,
            recent_tabs_with_data: recent_data_tabs,
            ..
        } = &self.workspace;
        let source_document = if active_document.get_model_kind().uses_data() {
            active_document
        } else {
            inactive_tabs.get(recent_data_tabs.iter().rfind(|&&recent_kind| recent_kind != kind)?)?
        };
        // Example points are copied only between supervised models; the user's points are copied to any model.
        let can_copy_points = source_document.has_user_points()
            || (kind.is_supervised() && source_document.get_model_kind().is_supervised());
        let has_different_data = inactive_tabs.get(&kind).is_none_or(|target| {
            target.get_config_after_all_edits().data != source_document.get_config_after_all_edits().data
        });
        (kind.uses_data() && can_copy_points && has_different_data).then_some(source_document)
    }

    /// Activates the tab of model `kind`. If it has no user work, it receives a copy of the current points;
    /// otherwise `workspace.importable_points_tab` offers them for import.
    pub fn switch_tab(&mut self, kind: ModelKind) {
        if self.workspace.active_document.get_model_kind() == kind {
            return;
        }
        let point_copy = self
            .find_document_to_copy_points_from(kind)
            .and_then(|document| Some((document, document.copy_points_to_new_experiment(kind).ok()?)));
        let (document, source_tab) = match (self.workspace.inactive_documents.get(&kind), point_copy) {
            (Some(target), Some((source_document, _))) if target.is_opened_or_modified_by_user() => {
                (target.clone(), Some(source_document.get_model_kind()))
            }
            (_, Some((source_document, experiment))) => {
                let origin = if source_document.has_user_points() {
                    DocumentOrigin::CopiedUserPoints
                } else {
                    DocumentOrigin::ExamplePoints
                };
                (Document { origin, ..Document::new(experiment, false) }, None)
            }
            (Some(target), None) => (target.clone(), None),
            (None, None) => (Document::from_default_example(kind), None),
        };
        self.activate_document(document);
        self.workspace.importable_points_tab = source_tab;
    }

    /// Replaces the active tab's points with those of `workspace.importable_points_tab`, and restarts its run.
    pub fn import_points(&mut self) -> Result<()> {
        let Workspace { active_document, inactive_documents: inactive_tabs, importable_points_tab: source_tab, .. } =
            &self.workspace;
        let Some(source_document) = source_tab.and_then(|kind| inactive_tabs.get(&kind)) else { return Ok(()) };
        let copied_experiment = source_document.copy_points_to_new_experiment(active_document.get_model_kind())?;
        let config = copied_experiment.run.get_config_after_all_edits();
        let data_specs = DataSettings::get_setting_specs().iter().chain(FormulaSettings::get_setting_specs());
        let is_data_setting = |key: &str| data_specs.clone().any(|spec| spec.key == key);
        let data_settings = config.explicit_settings.iter_entries().filter(|(key, _)| is_data_setting(key));
        let mut changes = vec![Change::ReplaceData(config.data.clone())];
        changes.extend(data_settings.map(|(key, value)| Change::set_setting(key, value.clone())));
        let mut run = active_document.experiment.run.clone();
        // Settings such as manually entered weights may be invalid for the new points; the defaults are always valid.
        if run.apply_changes(&changes).is_err() {
            run = copied_experiment.run;
        }
        let source = active_document.experiment.source.clone();
        let source =
            ExperimentSource { table_path: copied_experiment.source.table_path.or(source.table_path), ..source };
        self.activate_document(Document::new(Experiment::new(run, source), true));
        Ok(())
    }

    /// Marks the active document unsaved, including its copies in the undo and redo stacks.
    pub fn mark_unsaved(&mut self) {
        let id = self.workspace.active_document.experiment.source.id;
        for document in self.iter_documents_mut().filter(|document| document.experiment.source.id == id) {
            document.has_unsaved_changes = true;
        }
    }

    /// Recomputes `has_unsaved_changes` against `saved` for all tabs and for the undo and redo stacks.
    pub fn mark_saved(&mut self, saved: &Experiment) {
        for Document { experiment, has_unsaved_changes, .. } in self.iter_documents_mut() {
            if experiment.source.id == saved.source.id {
                experiment.source = saved.source.clone();
                *has_unsaved_changes = !has_same_edits(&experiment.run, &saved.run);
            } else if experiment.source.path == saved.source.path {
                // The save has overwritten this document's file.
                *has_unsaved_changes = true;
            }
        }
    }

    fn iter_documents_mut(&mut self) -> impl Iterator<Item = &mut Document> {
        let entries = self.undo_stack.iter_mut().chain(&mut self.redo_stack).map(Arc::make_mut);
        let stored_workspaces = entries.filter_map(|entry| {
            if let UndoEntry::WorkspaceSnapshot(workspace) = entry { Some(&mut **workspace) } else { None }
        });
        stored_workspaces.chain([&mut self.workspace]).flat_map(|workspace| {
            Arc::make_mut(&mut workspace.inactive_documents).values_mut().chain([&mut workspace.active_document])
        })
    }

    /// Reverts the last edit, if there is one.
    pub fn undo_edit(&mut self) -> Result<()> {
        let Some(entry) = self.undo_stack.pop() else { return Ok(()) };
        let redo_entry = self.apply_undo_entry(Arc::unwrap_or_clone(entry))?;
        self.redo_stack.push(Arc::new(redo_entry));
        Ok(())
    }

    /// Reapplies the last reverted edit, if there is one.
    pub fn redo_edit(&mut self) -> Result<()> {
        let Some(entry) = self.redo_stack.pop() else { return Ok(()) };
        let undo_entry = self.apply_undo_entry(Arc::unwrap_or_clone(entry))?;
        self.undo_stack.push(Arc::new(undo_entry));
        Ok(())
    }

    /// Applies `entry`, and returns the entry that reverses it.
    fn apply_undo_entry(&mut self, entry: UndoEntry) -> Result<UndoEntry> {
        self.last_gesture_id = None;
        match entry {
            UndoEntry::WorkspaceSnapshot(workspace) => {
                Ok(UndoEntry::WorkspaceSnapshot(Box::new(std::mem::replace(&mut self.workspace, *workspace))))
            }
            UndoEntry::Edit { config, indexed_values } => {
                let run = self.get_run_mut();
                let inverse_entry = UndoEntry::Edit {
                    config: run.get_config_after_all_edits().clone(),
                    indexed_values: collect_indexed_values(run, indexed_values.iter().map(|&(index, _)| index)),
                };
                // At step 0, a reset has already discarded the values that were edited during the run.
                let has_state_edit = !indexed_values.is_empty() && run.get_step_count() > 0;
                let state_edit = has_state_edit.then_some(StateEdit::SetValues(indexed_values));
                run.replace_config(&config, Vec::from_iter(state_edit))?;
                self.workspace.active_document.has_unsaved_changes = true;
                Ok(inverse_entry)
            }
        }
    }
}

/// Returns the indices of the editable values that `changes` set.
fn list_edited_indices(changes: &[Change]) -> Vec<usize> {
    let indexed_values = changes.iter().flat_map(|change| match change {
        Change::EditState(StateEdit::SetValues(values)) => &values[..],
        _ => &[],
    });
    indexed_values.map(|&(index, _)| index).collect()
}

/// Pairs each of `indices` with its editable value in `run`, skipping those that are out of range.
fn collect_indexed_values(run: &Run, indices: impl Iterator<Item = usize>) -> Vec<(usize, f64)> {
    let values = LazyCell::new(|| run.get_model().get_editable_values());
    indices.filter_map(|index| Some((index, *values.get(index)?))).collect()
}

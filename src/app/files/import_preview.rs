//! Imports a table with the options of the import dialog. Runs on a worker thread.
//!
//! The window has one tab for each `ModelKind`, and each tab holds one experiment.
//! The target tab is that of the model selected for the import.

use std::path::PathBuf;
use std::sync::Arc;

use crate::app::workers::Workspace;
use crate::data::table::{self, ImportOptions, ImportReport};
use crate::data::{Dataset, ScalingMethod, TargetKind};
use crate::error::Result;
use crate::experiment::{Experiment, get_learning_paradigm};
use crate::models::{DataSettings, ModelKind};
use crate::settings::{SettingValue, SettingsMap};

/// The bytes and name of a table file or of pasted cells.
#[derive(Clone)]
pub struct TableSource {
    pub bytes: Arc<[u8]>,
    pub name: String,
    /// `None` for pasted cells.
    pub path: Option<PathBuf>,
}

/// The user's choices in the import dialog.
#[derive(Clone, Default, PartialEq)]
pub struct ImportRequest {
    pub options: ImportOptions,
    /// `None` until the user selects a model.
    pub model_kind: Option<ModelKind>,
    /// `None` until the user selects a scaling method.
    pub scaling_method: Option<ScalingMethod>,
    /// Whether the target tab's settings are retained; `None` until the user decides.
    pub should_retain_settings: Option<bool>,
}

/// The result of importing with `request`, with the detected values of the options that are `None` in it.
pub struct PreviewResult {
    pub request: ImportRequest,
    pub model_kind: ModelKind,
    pub import_report: ImportReport,
    pub should_retain_settings: bool,
    /// The settings taken from the target tab.
    pub retained_settings: SettingsMap,
    pub experiment: Result<Experiment>,
}

/// Returns `active_kind` if that model can learn `data`, or else the default model for such data.
fn select_model_kind(active_kind: ModelKind, data: Option<&Dataset>) -> ModelKind {
    match data.map(|data| (data.header.target_kind, data.header.class_names.len())) {
        Some((TargetKind::None, _)) => ModelKind::DEFAULT_UNSUPERVISED,
        Some((TargetKind::Labels, ..=2)) if active_kind.is_supervised() => active_kind,
        _ if active_kind.uses_data() && !active_kind.is_supervised() => active_kind,
        _ => ModelKind::DEFAULT_SUPERVISED,
    }
}

/// Imports `table` into a new experiment, without modifying `workspace`.
pub fn compute_preview(table: TableSource, request: ImportRequest, workspace: &Workspace) -> PreviewResult {
    let active_kind = workspace.active_document.experiment.run.get_config_after_all_edits().model_kind;
    let import_result = table::import_table(
        &table.bytes,
        &table.name,
        &request.options,
        get_learning_paradigm(request.model_kind.unwrap_or(active_kind)),
    );
    let kind =
        request.model_kind.unwrap_or_else(|| select_model_kind(active_kind, import_result.dataset.as_ref().ok()));
    let report = import_result.report;
    let data = import_result.dataset.map(Arc::new);

    // Pasting edits the open experiment. Otherwise settings are retained only if the user has edited the target tab.
    let target_document =
        if kind == active_kind { Some(&workspace.active_document) } else { workspace.inactive_documents.get(&kind) };
    let is_paste_into_active_tab = table.path.is_none() && kind == active_kind;
    let retains_settings = request.should_retain_settings.unwrap_or(
        is_paste_into_active_tab || target_document.is_some_and(|target_document| target_document.has_unsaved_changes),
    );
    let mut retained_settings = match (target_document, &data) {
        (Some(target_document), Ok(data)) if retains_settings => {
            target_document.experiment.run.get_config_after_all_edits().select_retained_settings(data)
        }
        _ => SettingsMap::default(),
    };
    let mut explicit_settings = retained_settings.clone();
    if let Some(scaling_method) = request.scaling_method {
        explicit_settings.set_value(DataSettings::KEYS.scale, scaling_method);
        retained_settings.set_value(DataSettings::KEYS.scale, SettingValue::Unset);
    }
    let experiment = data
        .and_then(|data| Experiment::from_imported_table(kind, explicit_settings, data, report.clone(), table.path));
    PreviewResult {
        request,
        model_kind: kind,
        import_report: report,
        should_retain_settings: retains_settings,
        retained_settings,
        experiment,
    }
}

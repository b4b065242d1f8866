//! Builds a run from the keys of an experiment file and the command-line overrides.

use std::sync::Arc;

use super::document::TomlDocument;
use super::keys::{FORMAT_KEY, FORMAT_VERSION, SAVED_TABLE_NAME, get_table_name, is_data_key};
use super::load_context::{DataLoadContext, FileLoader, LineLookup};
use super::{Overrides, data};
use crate::data::leakage;
use crate::data::table::ImportReport;
use crate::engine::Run;
use crate::error::{Error, Result};
use crate::i18n::Text;
use crate::models::{ExperimentConfig, GeneralSettings, ModelKind};
use crate::settings::{SettingSpec, SettingValue, SettingsMap};
use crate::t;

/// The run, and the import report if its rows were read from a table file.
type LoadedRun = (Run, Option<Arc<ImportReport>>);

/// The restored `saved.run`. Its error is reported only after the format version is validated.
type SavedRunResult = Result<Option<Run>>;

/// `settings` has the keys of `document` other than those of `[saved]`.
/// An error that names a key of `document` gets that key's line number, unless the key is overridden.
pub(super) fn load_run(
    document: &TomlDocument,
    settings: SettingsMap,
    saved_run: SavedRunResult,
    overrides: &Overrides,
    file_loader: FileLoader,
) -> Result<LoadedRun> {
    let find_line_number = |key: &str, item_index: Option<usize>| {
        let is_overridden = overrides.settings.iter().any(|(override_key, _)| override_key == key);
        document.find_line_number(key, item_index).filter(|_| !is_overridden)
    };
    let table_names = document.list_table_names();
    build_run(settings, saved_run, &table_names, overrides, file_loader, &find_line_number).map_err(|mut error| {
        // The key is in the experiment file, even if the importer attributed the error to the table file.
        if error.location.line.is_none()
            && let Some(line_number) = error.location.key.as_ref().and_then(|key| find_line_number(key, None))
        {
            error.location.file = None;
            error.location.line = Some(line_number);
        }
        error
    })
}

fn is_valid_table_name(table_name: &str) -> bool {
    let mut specs = ModelKind::ALL.iter().flat_map(|kind| kind.iter_setting_specs());
    table_name == SAVED_TABLE_NAME || specs.any(|spec| get_table_name(spec.key) == Some(table_name))
}

/// The model whose TOML table is among `table_names`. Fails on an unknown name or a second model name.
fn find_declared_model(table_names: &[&str]) -> Result<Option<ModelKind>> {
    if let Some(&table_name) = table_names.iter().find(|name| !is_valid_table_name(name)) {
        return Err(Error::from_key(table_name, t!("file.unknown_table", models = format_model_table_names())));
    }
    let mut model_kinds = table_names.iter().filter_map(|name| ModelKind::from_name(name));
    let first_kind = model_kinds.next();
    match model_kinds.next() {
        Some(kind) => Err(Error::from_key(kind.as_str(), t!("file.one_model", models = format_model_table_names()))),
        None => Ok(first_kind),
    }
}

fn format_model_table_names() -> Text {
    Text::join_parts(ModelKind::NAMES.iter().map(|name| format!("[{name}]")), ", ")
}

/// Applies `overrides` to `settings`, and returns the model to run.
fn apply_overrides(settings: &mut SettingsMap, table_names: &[&str], overrides: &Overrides) -> Result<ModelKind> {
    let declared_kind = find_declared_model(table_names)?;
    let Some(model_kind) = overrides.model.or(declared_kind) else {
        return Err(Error::new(t!("file.one_model", models = format_model_table_names())));
    };
    if let Some(declared_kind) = declared_kind.filter(|&kind| kind != model_kind) {
        for spec in declared_kind.iter_setting_specs().filter(|spec| model_kind.find_setting_spec(spec.key).is_none()) {
            settings.set_value(spec.key, SettingValue::Unset);
        }
    }
    data::remove_overridden_data_keys(model_kind, settings, &overrides.settings);
    overrides.settings.iter().for_each(|(key, value)| settings.set_value(key, value.clone()));
    Ok(model_kind)
}

fn validate_format_version(version: &SettingValue) -> Result<()> {
    if *version == SettingValue::Unset || *version == FORMAT_VERSION.into() {
        return Ok(());
    }
    Err(Error::from_key(FORMAT_KEY, t!("file.format", actual = version.format_excerpt(), supported = FORMAT_VERSION)))
}

fn build_run(
    mut settings: SettingsMap,
    saved_run: SavedRunResult,
    table_names: &[&str],
    overrides: &Overrides,
    file_loader: FileLoader,
    line_lookup: LineLookup,
) -> Result<LoadedRun> {
    let model_kind = apply_overrides(&mut settings, table_names, overrides)?;
    validate_format_version(&settings.take_value(FORMAT_KEY))?;
    let saved_run = saved_run?;
    if let Some(run) = &saved_run
        && !settings.contains_key(GeneralSettings::KEYS.arithmetic)
    {
        settings.set_value(GeneralSettings::KEYS.arithmetic, run.get_config_after_all_edits().get_arithmetic());
    }
    validate_data_keys(model_kind, &settings)?;
    let saved_dataset = saved_run.as_ref().map(|run| &run.get_config_after_all_edits().data);
    let (data, import_report) = if model_kind.uses_data() {
        let paradigm = data::get_learning_paradigm(model_kind);
        data::extract_dataset(&mut settings, &DataLoadContext { file_loader, line_lookup, saved_dataset, paradigm })?
    } else {
        // The saved run can hold the rows of a previous model. Keeping them avoids recording their removal as an edit.
        (saved_dataset.cloned().unwrap_or_default(), None)
    };
    let config = ExperimentConfig::new(model_kind, settings, data)?;
    let import_report =
        import_report.map(|report| Arc::new(report.with_scaling_note(config.scaler.method, &config.data)));
    let run = match saved_run {
        Some(run) => resume_saved_run(run, config)?,
        None => Run::new(&config)?,
    };
    Ok((run, import_report))
}

/// Applies each difference in `config`, from editing the file or from `--set`, as an edit at the saved step.
fn resume_saved_run(mut run: Run, mut config: ExperimentConfig) -> Result<Run> {
    let saved_dataset = &run.get_config_after_all_edits().data;
    if config.data.has_same_content(saved_dataset) {
        config.data = saved_dataset.clone();
    } else if leakage::has_former_training_row_in_test(saved_dataset, &config.data) {
        run.restart_with_config(&config)?;
        return Ok(run);
    }
    run.replace_config(&config, Vec::new())?;
    Ok(run)
}

/// Rejects an unknown key of `[data]`. [`ExperimentConfig::new`] would omit the data source keys from the valid names.
fn validate_data_keys(model_kind: ModelKind, settings: &SettingsMap) -> Result<()> {
    let iter_valid_specs =
        || data::iter_data_source_specs().chain(model_kind.iter_setting_specs().filter(|spec| is_data_key(spec.key)));
    let is_valid_key = |key: &str| model_kind.uses_data() && iter_valid_specs().any(|spec| spec.key == key);
    let Some((key, _)) = settings.iter_entries().find(|(key, _)| is_data_key(key) && !is_valid_key(key)) else {
        return Ok(());
    };
    let message = if model_kind.uses_data() {
        let valid_names = iter_valid_specs().map(SettingSpec::get_name);
        t!("error.unknown_key", key = key, valid_names = Text::join_parts(valid_names, ", "))
    } else {
        let model_names = ModelKind::ALL.iter().filter(|kind| kind.uses_data()).map(|kind| kind.as_str());
        t!("file.takes_no_data", model = model_kind.as_str(), models = Text::join_parts(model_names, ", "))
    };
    Err(Error::from_key(key, message))
}

//! Builds the dataset from the source that `[data]` specifies: inline rows, a file, a generator or the saved run.

use std::sync::Arc;

use super::inline_data::{RowGroup, build_row_error, parse_inline_dataset, push_rows};
use super::load_context::{DataLoadContext, LineLookup};
use crate::data::formula::FormulaSettings;
use crate::data::table::{self, ImportOptions, ImportReport, LearningParadigm};
use crate::data::{DataSourceSettings, Dataset, TargetKind};
use crate::error::{Error, Result};
use crate::models::{DataSettings, ModelKind};
use crate::settings::{SettingSpec, SettingValue, SettingsMap, ValueSchema};
use crate::t;

/// The keys that each select a data source. They are mutually exclusive.
const DATA_SOURCE_KEYS: [&str; 5] = [
    FormulaSettings::KEYS.formula.name,
    DataSourceSettings::KEYS.is_in_saved_run.name,
    DataSourceSettings::KEYS.inputs.name,
    DataSourceSettings::KEYS.file.name,
    DataSourceSettings::KEYS.synthetic_dataset.name,
];

/// The seed of synthetic datasets and train/test splits, which are independent of the experiment's seed.
const DATA_SEED: u64 = 1;

/// Whether the table importer should look for a target column for `model_kind`.
pub fn get_learning_paradigm(model_kind: ModelKind) -> LearningParadigm {
    if model_kind.uses_data() && !model_kind.is_supervised() {
        LearningParadigm::Unsupervised
    } else {
        LearningParadigm::Supervised
    }
}

/// The keys of `[data]` that are consumed to build the dataset, and are not settings of the run.
pub(super) fn iter_data_source_specs() -> impl Iterator<Item = &'static SettingSpec> {
    DataSourceSettings::get_setting_specs().iter().chain(ImportOptions::get_setting_specs())
}

/// The entry of [`DATA_SOURCE_KEYS`] that `key` requires, if any.
fn get_required_source_key(key: &str) -> Option<&'static str> {
    let keys = DataSourceSettings::KEYS;
    let inline_keys =
        [keys.labels.name, keys.targets.name, keys.class_names.name, keys.input_names.name, keys.target_names.name];
    if inline_keys.contains(&key) || RowGroup::SplitTest.get_keys().contains(&key) {
        Some(keys.inputs.name)
    } else if key == keys.sample_count || key == keys.noise {
        Some(keys.synthetic_dataset.name)
    } else {
        ImportOptions::get_setting_specs().iter().any(|spec| spec.key == key).then_some(keys.file.name)
    }
}

/// Whether `key` specifies how to import, generate or split rows, as opposed to listing them.
pub(super) fn is_import_generator_or_split_key(key: &str) -> bool {
    let keys = DataSourceSettings::KEYS;
    let source_key = get_required_source_key(key).unwrap_or(key);
    key == keys.test_fraction || source_key == keys.file || source_key == keys.synthetic_dataset
}

/// If `overrides` selects a different data source, removes the file's source keys and the settings derived from them.
pub(super) fn remove_overridden_data_keys(
    model_kind: ModelKind,
    settings: &mut SettingsMap,
    overrides: &[(String, SettingValue)],
) {
    let has_new_source =
        overrides.iter().any(|(key, _)| DATA_SOURCE_KEYS.contains(&key.as_str()) && !settings.contains_key(key));
    if has_new_source {
        let specs = iter_data_source_specs()
            .chain(FormulaSettings::get_setting_specs())
            .chain(model_kind.iter_setting_specs().filter(|spec| spec.is_default_computed_once));
        specs.for_each(|spec| settings.set_value(spec.key, SettingValue::Unset));
        settings.set_value(DataSettings::KEYS.source, SettingValue::Unset);
    }
}

/// Validates the keys of [`iter_data_source_specs`], and moves them from `settings` into the returned map.
fn take_source_settings(settings: &mut SettingsMap, line_lookup: LineLookup) -> Result<SettingsMap> {
    let mut source_keys = DATA_SOURCE_KEYS.into_iter().filter(|key| settings.contains_key(key));
    let source_key = source_keys.next().unwrap_or(DataSourceSettings::KEYS.inputs.name);
    if let Some(second_key) = source_keys.next() {
        return Err(Error::from_key(second_key, t!("data.multiple_sources")));
    }
    let specs: Vec<_> = iter_data_source_specs().filter(|spec| settings.contains_key(spec.key)).collect();
    let mut source_settings = SettingsMap::default();
    for spec in specs {
        if let Some(required_key) = get_required_source_key(spec.key).filter(|&key| key != source_key) {
            return Err(Error::from_key(spec.key, t!("data.needs_key", key = required_key)));
        }
        if source_key == FormulaSettings::KEYS.formula {
            return Err(Error::from_key(spec.key, t!("data.conflicts_with_formula")));
        }
        validate_data_value(spec, settings.get_value(spec.key), line_lookup)?;
        source_settings.set_value(spec.key, settings.take_value(spec.key));
    }
    Ok(source_settings)
}

/// Removes the data source keys from `settings` and builds their dataset. Also returns a report for `data.file`.
pub(super) fn extract_dataset(
    settings: &mut SettingsMap,
    context: &DataLoadContext,
) -> Result<(Arc<Dataset>, Option<ImportReport>)> {
    let source_settings = take_source_settings(settings, context.line_lookup)?;
    let source = DataSourceSettings::from_settings(&source_settings);
    let mut import_report = None;
    let mut data = if let Some(file_name) = &source.file {
        settings.set_value(DataSettings::KEYS.source, file_name.as_str());
        let bytes = (context.file_loader)(file_name)
            .map_err(|error| Error::from_key(DataSourceSettings::KEYS.file, error.format_message()))?;
        let options = ImportOptions::from_settings(&source_settings);
        let import = table::import_table(&bytes, file_name, &options, context.paradigm);
        import_report = Some(import.report);
        import.dataset?
    } else if let Some(generator) = source.synthetic_dataset {
        let (default_count, default_noise) = generator.get_default_count_and_noise();
        let sample_count = source.sample_count.unwrap_or(default_count);
        generator.generate_dataset(sample_count, source.noise.unwrap_or(default_noise), DATA_SEED)
    } else if source.is_in_saved_run == Some(true) {
        let create_error = || Error::from_key(DataSourceSettings::KEYS.is_in_saved_run, t!("data.no_saved_run"));
        Dataset::clone(context.saved_dataset.ok_or_else(create_error)?)
    } else {
        parse_inline_dataset(&source, context.line_lookup)?
    };
    if RowGroup::SplitTest.get_keys().iter().any(|key| source_settings.contains_key(key)) {
        push_test_rows(&mut data, RowGroup::SplitTest, &source_settings, context.line_lookup)?;
        data.mark_test_rows_as_split_from_train();
    }
    push_test_rows(&mut data, RowGroup::ExplicitTest, &source_settings, context.line_lookup)?;
    if let Some(test_fraction) = source.test_fraction {
        // The saved row IDs preserve the original row order, so the same fraction selects the same rows again.
        let saved_dataset = context.saved_dataset.filter(|saved_dataset| saved_dataset.has_same_content(&data));
        data = saved_dataset.map_or(&data, Arc::as_ref).split_train_test(test_fraction, DATA_SEED);
    }
    Ok((Arc::new(data), import_report))
}

/// Appends the test rows of `group`. Fails if their target kind differs from that of the training rows.
fn push_test_rows(data: &mut Dataset, group: RowGroup, settings: &SettingsMap, line_lookup: LineLookup) -> Result<()> {
    let [inputs_key, labels_or_targets_key] = group.get_input_and_target_keys(data);
    let [_, labels_key, targets_key] = group.get_keys();
    let [_, train_labels_key, train_targets_key] = RowGroup::Train.get_keys();
    for (key, required_key) in [(labels_key, train_labels_key), (targets_key, train_targets_key)] {
        if settings.contains_key(key) && (key != labels_or_targets_key || data.header.target_kind == TargetKind::None) {
            return Err(Error::from_key(key, t!("data.needs_key", key = required_key)));
        }
    }
    push_rows(data, group, settings.get_value(inputs_key), settings.get_value(labels_or_targets_key), line_lookup)
}

/// Validates `value` against `spec`. For an array, the error names the first invalid item and its line.
fn validate_data_value(spec: &SettingSpec, value: &SettingValue, line_lookup: LineLookup) -> Result<()> {
    if let ValueSchema::List(item_schema) = &spec.schema
        && let Some(items) = value.as_slice()
        && let Some(row_index) = items.iter().position(|item| !item_schema.accepts_value(item))
    {
        let excerpt = items[row_index].format_excerpt();
        let message = t!("error.value", value = excerpt, accepted = item_schema.describe_accepted_values());
        return Err(build_row_error(spec.key, row_index, Error::new(message), line_lookup));
    }
    spec.validate_value(value)
}

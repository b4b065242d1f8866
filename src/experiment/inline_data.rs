//! Parsing and serialization of the rows that are listed inline in `[data]`.

use super::load_context::LineLookup;
use crate::data::edit::validate_numbers;
use crate::data::{DataSourceSettings, Dataset, Rows, Split, TargetKind};
use crate::error::{Error, Result, validate_setting_length};
use crate::limits::Limit;
use crate::settings::{FromSettingValue, SettingKey, SettingValue, SettingsMap};
use crate::t;

/// A larger dataset is stored only in `saved.run`, because it would be slow to parse as TOML.
const MAX_INLINE_CELL_COUNT: usize = 100_000;
/// The feature count of a dataset with neither rows nor `input_names`.
const DEFAULT_FEATURE_COUNT: usize = 2;

/// The rows that one set of input, label and target keys lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RowGroup {
    Train,
    /// Test rows that a train/test split selected.
    SplitTest,
    /// Test rows that the user supplied separately from the training rows, rather than through a split.
    ExplicitTest,
}

impl RowGroup {
    /// The keys of the inputs, the labels and the targets.
    pub(super) fn get_keys(self) -> [&'static str; 3] {
        let keys = DataSourceSettings::KEYS;
        match self {
            Self::Train => [keys.inputs.name, keys.labels.name, keys.targets.name],
            Self::SplitTest => [keys.held_out_inputs.name, keys.held_out_labels.name, keys.held_out_targets.name],
            Self::ExplicitTest => [keys.test_inputs.name, keys.test_labels.name, keys.test_targets.name],
        }
    }

    /// The key of the inputs, and the key of the labels if `data` is labeled or else of the targets.
    pub(super) fn get_input_and_target_keys(self, data: &Dataset) -> [&'static str; 2] {
        let [inputs_key, labels_key, targets_key] = self.get_keys();
        [inputs_key, if data.is_labeled() { labels_key } else { targets_key }]
    }
}

/// Adds `key`, the 1-based row number and the row's line number to the message of `cause`.
pub(super) fn build_row_error(key: &str, row_index: usize, cause: Error, line_lookup: LineLookup) -> Error {
    let mut error = Error::from_key(key, t!("data.in_row", row = row_index + 1, message = cause.message));
    error.location.line = line_lookup(key, Some(row_index));
    error
}

/// A row is an array of numbers, or a single number.
fn parse_row_numbers(row: &SettingValue) -> Vec<f64> {
    Vec::from_value(row).unwrap_or_else(|| row.as_f64().into_iter().collect())
}

fn format_label(value: &SettingValue) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// The length of the first of `rows`; `None` if there are no rows.
fn count_columns(rows: &SettingValue) -> Option<usize> {
    rows.as_slice()?.first().map(|row| parse_row_numbers(row).len())
}

/// Fails if both `labels` and `targets` are set. A source without any rows or names is labeled.
fn infer_target_kind(source: &DataSourceSettings) -> Result<TargetKind> {
    let has_inputs = count_columns(&source.inputs).is_some() || source.input_names.is_some();
    match (&source.labels, &source.targets) {
        (SettingValue::Unset, SettingValue::Unset) if has_inputs => Ok(TargetKind::None),
        (_, SettingValue::Unset) => Ok(TargetKind::Labels),
        (SettingValue::Unset, targets) => {
            let name_count = source.target_names.as_ref().map(Vec::len);
            Ok(TargetKind::Regression(count_columns(targets).or(name_count).unwrap_or(1)))
        }
        _ => Err(Error::from_key(DataSourceSettings::KEYS.targets, t!("data.labels_or_targets"))),
    }
}

/// Returns `names`, or no names if `key` is unset. Fails if their number is not `column_count`.
fn parse_column_names(
    key: SettingKey<Option<Vec<String>>>,
    names: Option<&[String]>,
    column_count: usize,
) -> Result<Vec<String>> {
    let Some(names) = names else { return Ok(Vec::new()) };
    validate_setting_length(key, names.len(), column_count)?;
    Ok(names.to_vec())
}

/// Builds the header and the training rows. The caller appends the test rows.
pub(super) fn parse_inline_dataset(source: &DataSourceSettings, line_lookup: LineLookup) -> Result<Dataset> {
    let keys = DataSourceSettings::KEYS;
    let feature_count = [&source.inputs, &source.held_out_inputs, &source.test_inputs]
        .into_iter()
        .find_map(count_columns)
        .or(source.input_names.as_ref().map(Vec::len))
        .unwrap_or(DEFAULT_FEATURE_COUNT);
    let target_kind = infer_target_kind(source)?;
    if feature_count == 0 {
        return Err(Error::from_key(keys.inputs, t!("data.empty_row")));
    }
    if target_kind == TargetKind::Regression(0) {
        return Err(Error::from_key(keys.targets, t!("data.empty_row")));
    }
    let mut data = Dataset::new(feature_count, target_kind);
    let target_count = data.train.get_target_count();
    Limit::COLUMNS.check_count_for_key(keys.inputs, feature_count.max(target_count))?;
    for class_name in source.class_names.as_slice().unwrap_or_default() {
        data.get_or_insert_class(&format_label(class_name))
            .map_err(|error| Error::from_key(keys.class_names, error.message))?;
    }
    let targets = if data.is_labeled() { &source.labels } else { &source.targets };
    push_rows(&mut data, RowGroup::Train, &source.inputs, targets, line_lookup)?;
    if data.is_labeled() && data.header.class_names.is_empty() {
        data.header.class_names = Dataset::default().header.class_names;
    }
    data.header.input_names = parse_column_names(keys.input_names, source.input_names.as_deref(), feature_count)?;
    data.header.target_names = parse_column_names(keys.target_names, source.target_names.as_deref(), target_count)?;
    Ok(data)
}

/// Appends the rows of `group`. `targets` holds the labels if `data` is labeled.
/// In a test row, the label `""` and the target `[]` mean unknown.
pub(super) fn push_rows(
    data: &mut Dataset,
    group: RowGroup,
    inputs: &SettingValue,
    targets: &SettingValue,
    line_lookup: LineLookup,
) -> Result<()> {
    let [inputs_key, targets_key] = group.get_input_and_target_keys(data);
    let split = if group == RowGroup::Train { Split::Train } else { Split::Test };
    let input_rows = inputs.as_slice().unwrap_or_default();
    let target_rows = targets.as_slice();
    let target_count = data.train.get_target_count();
    let total_row_count = data.count_samples() + input_rows.len();
    Limit::ROWS.check_count_for_key(inputs_key, total_row_count)?;
    Limit::CELLS.check_count_for_key(inputs_key, total_row_count * (data.count_features() + target_count))?;
    if let Some(target_rows) = target_rows.filter(|rows| rows.len() != input_rows.len()) {
        let message = t!("data.target_count_mismatch", actual = target_rows.len(), expected = input_rows.len());
        return Err(Error::from_key(targets_key, message));
    }
    let is_unknown =
        |target: &SettingValue| split == Split::Test && (target.as_str() == Some("") || target.as_slice() == Some(&[]));
    for (row_index, input_row) in input_rows.iter().enumerate() {
        let input_values = parse_row_numbers(input_row);
        validate_numbers(&input_values, data.count_features())
            .map_err(|error| build_row_error(inputs_key, row_index, error, line_lookup))?;
        let target_values = match target_rows.map(|rows| &rows[row_index]).filter(|target| !is_unknown(target)) {
            Some(target) => parse_target(data, target)
                .map_err(|error| build_row_error(targets_key, row_index, error, line_lookup))?,
            None => vec![f64::NAN; target_count],
        };
        data.push_row(split, &input_values, &target_values);
    }
    Ok(())
}

/// The target values of one row. A label becomes its class index, and is added to `data` if it is new.
fn parse_target(data: &mut Dataset, target: &SettingValue) -> Result<Vec<f64>> {
    if data.is_labeled() {
        return Ok(vec![data.get_or_insert_class(&format_label(target))?]);
    }
    let values = parse_row_numbers(target);
    validate_numbers(&values, data.train.get_target_count())?;
    Ok(values)
}

/// The inverse of [`parse_target`]. An unknown target is `""` or `[]`.
fn serialize_target(data: &Dataset, rows: &Rows, row_index: usize) -> SettingValue {
    if data.is_labeled() {
        rows.get_class_index(row_index).map_or("", |class| &data.header.class_names[class]).into()
    } else if rows.has_target(row_index) {
        rows.get_row_targets(row_index).to_vec().into()
    } else {
        SettingValue::List(Default::default())
    }
}

/// The keys of `[data]` that reproduce `data` exactly.
pub(super) fn serialize_dataset(data: &Dataset) -> SettingsMap {
    let keys = DataSourceSettings::KEYS;
    let mut settings = SettingsMap::default();
    if data.count_samples() * (data.count_features() + data.train.get_target_count()) > MAX_INLINE_CELL_COUNT {
        settings.set_value(keys.is_in_saved_run, true);
        return settings;
    }
    let header = &data.header;
    let [held_out_rows, explicit_rows] = data.test.partition_held_out();
    let groups = [
        (RowGroup::Train, &data.train),
        (RowGroup::SplitTest, &held_out_rows),
        (RowGroup::ExplicitTest, &explicit_rows),
    ];
    for (group, rows) in groups.into_iter().filter(|(group, rows)| *group == RowGroup::Train || !rows.is_empty()) {
        let [inputs_key, targets_key] = group.get_input_and_target_keys(data);
        let inputs: SettingValue = (0..rows.count_rows()).map(|index| rows.get_row_inputs(index).to_vec()).collect();
        settings.set_value(inputs_key, inputs);
        if header.target_kind != TargetKind::None
            && (group == RowGroup::Train || (0..rows.count_rows()).any(|index| rows.has_target(index)))
        {
            let targets: SettingValue =
                (0..rows.count_rows()).map(|index| serialize_target(data, rows, index)).collect();
            settings.set_value(targets_key, targets);
        }
    }
    // The file lists held-out rows before explicit ones, which can change the order in which classes first appear.
    let is_reordered = data.is_labeled() && !held_out_rows.is_empty() && !explicit_rows.is_empty();
    if is_reordered || !data.list_used_classes().into_iter().eq(0..header.class_names.len()) {
        settings.set_value(keys.class_names, header.class_names.clone());
    }
    // Without training rows, only the number of names preserves the column count.
    let serialize_names = |names: &[String], default_prefix: &str, column_count: usize| match names {
        [] if data.train.is_empty() && *data != Dataset::default() => {
            (1..=column_count).map(|number| format!("{default_prefix}{number}")).collect()
        }
        [] => SettingValue::Unset,
        _ => names.to_vec().into(),
    };
    settings.set_value(keys.input_names, serialize_names(&header.input_names, "x", data.count_features()));
    if let TargetKind::Regression(target_count) = header.target_kind {
        settings.set_value(keys.target_names, serialize_names(&header.target_names, "d", target_count));
    }
    settings
}

//! A model's parameters as JSON or table rows, for use in another program.

use std::iter::once;

use serde_json::{Value as Json, json};

use super::row::{Row, to_json_cell};
use crate::data::{ColumnScaler, ScalingMethod};
use crate::engine::Run;
use crate::error::{Error, Result};
use crate::models::common::recurrent::WeightSource;
use crate::models::{ExperimentConfig, ExportedParameters, ResultMap};
use crate::t;

/// The name under which every model exports its weights.
const WEIGHTS_NAME: &str = "weights";

/// Looks up each of the descriptor's `parameter_names` in the model's exported parameters, then in its settings.
/// Fails if the model has no weights.
fn collect_parameters(run: &Run) -> Result<ExportedParameters<'_>> {
    let ExportedParameters { matrix, entries: mut computed_entries } = run.get_model().export_parameters();
    let has_weights = match matrix {
        Some(matrix) => matrix.count_units() > 0,
        None => computed_entries.get(WEIGHTS_NAME).is_some_and(contains_number),
    };
    if !has_weights {
        return Err(Error::new(t!("saving.no_weights")));
    }
    let config = run.get_config_at_current_step();
    let descriptor = config.model_kind.get_descriptor();
    let find_setting = |name: &str| {
        let spec = (descriptor.get_setting_specs)().iter().find(|spec| spec.get_name() == name)?;
        Some(json!(config.resolved_settings.get_value(spec.key)))
    };
    let find_entry = |&name: &&str| {
        let value = computed_entries.remove(name).or_else(|| find_setting(name))?;
        (value.is_array() || value.is_number()).then(|| (name.into(), value))
    };
    let names = descriptor.parameter_names.iter().filter(|&&name| matrix.is_none() || name != WEIGHTS_NAME);
    Ok(ExportedParameters { matrix, entries: names.filter_map(find_entry).collect() })
}

fn contains_number(value: &Json) -> bool {
    value.as_array().map_or(value.is_number(), |items| items.iter().any(contains_number))
}

fn iter_matrix_rows(matrix: &dyn WeightSource) -> impl Iterator<Item = Row> {
    let unit_count = matrix.count_units();
    (0..unit_count).map(move |row| (0..unit_count).map(|column| json!(matrix.get_weight(row, column))).collect())
}

/// The settings, classes and scaling that are needed to compute the model's outputs from its parameters.
fn build_metadata_entries(config: &ExperimentConfig) -> ResultMap {
    let descriptor = config.model_kind.get_descriptor();
    let settings = (descriptor.get_setting_specs)()
        .iter()
        .filter(|spec| !descriptor.parameter_names.contains(&spec.get_name()))
        .filter(|spec| config.resolved_settings.contains_key(spec.key))
        .map(|spec| (spec.get_name(), to_json_cell(config.resolved_settings.get_value(spec.key))));
    let mut entries = ResultMap::new();
    entries.insert("settings".into(), settings.collect());
    if config.model_kind.uses_data() && config.data.is_labeled() {
        entries.insert("classes".into(), json!(config.data.header.class_names));
    }
    if config.scaler.method != ScalingMethod::None {
        let serialize_scaler =
            |scaler: &ColumnScaler| json!({ "offsets": scaler.offsets, "spreads": scaler.scale_factors });
        entries.insert("input_scaling".into(), serialize_scaler(&config.scaler.inputs));
        if !config.data.is_labeled() {
            entries.insert("target_scaling".into(), serialize_scaler(&config.scaler.targets));
        }
    }
    entries
}

/// A JSON object with the parameters and their metadata, one key per line. Fails if the model has no weights.
pub(super) fn format_weights_json(run: &Run) -> Result<String> {
    let config = run.get_config_at_current_step();
    let ExportedParameters { matrix, mut entries } = collect_parameters(run)?;
    entries.extend(build_metadata_entries(config));
    let format_line = |key: &str, value: &Json| format!("  {}: {value}", json!(key));
    let mut lines = vec![
        format_line("model", &json!(config.model_kind.as_str())),
        format_line("steps", &json!(run.get_step_count())),
    ];
    if let Some(matrix) = matrix {
        let rows: Vec<_> = iter_matrix_rows(matrix).map(|row| Json::Array(row).to_string()).collect();
        lines.push(format!("  \"{WEIGHTS_NAME}\": [{}]", rows.join(",")));
    }
    lines.extend(entries.iter().map(|(key, value)| format_line(key, value)));
    Ok(format!("{{\n{}\n}}\n", lines.join(",\n")))
}

fn build_named_row(name: String, values: impl IntoIterator<Item = Json>) -> Row {
    once(name.into()).chain(values).collect()
}

fn append_flattened_rows(name: String, value: Json, rows: &mut Vec<Row>) {
    match value {
        Json::Array(items) if items.iter().any(Json::is_array) => {
            for (item, number) in items.into_iter().zip(1..) {
                append_flattened_rows(format!("{name}[{number}]"), item, rows);
            }
        }
        Json::Array(items) => rows.push(build_named_row(name, items)),
        scalar => rows.push(build_named_row(name, [scalar])),
    }
}

/// A header row, then one row for each innermost array, named with 1-based indices as in `weights[2][1]`.
pub(super) fn build_weight_rows(run: &Run) -> Result<impl Iterator<Item = Row>> {
    let ExportedParameters { matrix, entries } = collect_parameters(run)?;
    let mut entry_rows = Vec::new();
    entries.into_iter().for_each(|(name, value)| append_flattened_rows(name, value, &mut entry_rows));
    // A model with a `matrix` also has a `thresholds` entry with one value per unit, so no matrix row is longer.
    let column_count = entry_rows.iter().map(Vec::len).max().unwrap_or(0);
    let header_row = build_named_row("name".into(), (1..column_count).map(Json::from));
    let matrix_rows = matrix
        .into_iter()
        .flat_map(iter_matrix_rows)
        .zip(1..)
        .map(|(row, number)| build_named_row(format!("{WEIGHTS_NAME}[{number}]"), row));
    Ok(once(header_row).chain(matrix_rows).chain(entry_rows))
}

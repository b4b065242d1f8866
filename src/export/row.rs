//! The rows of an exported table, whose cells are JSON values.

use serde_json::{Value as Json, json};

use crate::settings::SettingValue;

/// A null is an empty cell. The first row of a table holds its column headers.
pub type Row = Vec<Json>;

/// Converts `value` to JSON, writing an integral number below 10¹⁶ without a decimal point.
pub(super) fn to_json_cell(value: &SettingValue) -> Json {
    match value {
        SettingValue::Number(number) if number.fract() == 0.0 && number.abs() < 1e16 => json!(*number as i64),
        SettingValue::List(items) => items.iter().map(to_json_cell).collect(),
        _ => json!(value),
    }
}

pub(super) fn build_header_row(names: impl IntoIterator<Item = impl Into<Json>>) -> Row {
    names.into_iter().map(Into::into).collect()
}

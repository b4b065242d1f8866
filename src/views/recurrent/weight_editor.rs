//! Manual entry of weights and thresholds.

use super::{MAX_DRAWN_UNITS, build_unit_limit_message, count_units};
use crate::error::Result;
use crate::i18n::input::normalize_character;
use crate::i18n::{Text, number};
use crate::models::ModelInstance;
use crate::models::common::recurrent::RecurrentModel;
use crate::models::common::recurrent::equations::{
    format_unit_symbol, get_threshold_highlight_id, get_unit_highlight_id, get_weight_highlight_id,
};
use crate::settings::SettingValue;
use crate::t;
use crate::views::{Action, Control, Table, TableCell, ViewContent, ViewContext};

/// A model whose weights can be entered manually.
pub trait EditableModel: RecurrentModel {
    /// The keys of the settings that are unset when the unit count changes.
    const UNIT_COUNT_DEPENDENT_KEYS: &'static [&'static str];
}

/// Parses rows separated by `;`, `]`, `)` or newlines, as in MATLAB, TOML and spreadsheet text.
/// Full-width separators are accepted and empty rows are skipped. Fails if an entry is not a number.
pub fn parse_matrix(input_text: &str) -> Result<Vec<Vec<f64>>> {
    let is_row_separator = |character: char| ";\n])".contains(normalize_character(character));
    let is_entry_separator =
        |character: char| character.is_whitespace() || ",[(".contains(normalize_character(character));
    let parse_row = |row_text: &str| -> Result<Vec<f64>> {
        row_text.split(is_entry_separator).filter(|token| !token.is_empty()).map(TableCell::parse_number).collect()
    };
    input_text.split(is_row_separator).map(parse_row).filter(|row| !row.as_ref().is_ok_and(Vec::is_empty)).collect()
}

/// Formats `rows` as `1 2; 3 4`, which [`parse_matrix`] accepts.
pub fn format_matrix<'a>(rows: impl IntoIterator<Item = &'a [f64]>) -> String {
    let format_row =
        |row: &[f64]| row.iter().map(|&value| number::format_round_trip(value)).collect::<Vec<_>>().join(" ");
    rows.into_iter().map(format_row).collect::<Vec<_>>().join("; ")
}

/// Returns an action that unsets each of the full setting `keys`.
pub fn build_unset_actions(keys: &[&str]) -> Vec<Action> {
    keys.iter().map(|&key| Action::change_setting(key, SettingValue::Unset)).collect()
}

/// Returns the actions that replace any weight source with `weights`, and `thresholds` resized to match.
/// The initial state is preserved unless the unit count changes.
fn build_manual_weight_actions<M: EditableModel>(
    instance: &ModelInstance<M>,
    weights: Vec<Vec<f64>>,
    mut thresholds: Vec<f64>,
) -> Vec<Action> {
    let model = &instance.model;
    let mut actions = build_unset_actions(M::KEYS.alternative_weight_keys);
    if weights.len() == model.get_weight_source().count_units() {
        let initial_settings = model.export_initial_settings(&model.create_initial_state());
        actions.extend(initial_settings.into_iter().map(|(key, value)| Action::change_setting(key, value)));
    } else {
        actions.extend(build_unset_actions(M::UNIT_COUNT_DEPENDENT_KEYS));
    }
    thresholds.resize(weights.len(), 0.0);
    actions.push(Action::change_setting(M::KEYS.weights, weights));
    actions.push(Action::change_setting(M::KEYS.thresholds, thresholds));
    actions
}

/// Builds the inputs for the unit count and the weight matrix. Above [`MAX_DRAWN_UNITS`] units, builds only an empty
/// matrix input.
pub fn build_controls<'a, M: EditableModel>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let instance = context.get_instance::<M>();
    let unit_count = count_units::<M>(context);
    let weight_source = instance.model.get_weight_source();
    let submit_matrix = move |input_text: &str| {
        Ok(build_manual_weight_actions(instance, parse_matrix(input_text)?, weight_source.list_thresholds()))
    };
    if unit_count > MAX_DRAWN_UNITS {
        return vec![Control::new_text_input("recurrent.matrix", String::new(), 2, submit_matrix)];
    }
    let resize_network = move |new_unit_count: usize| {
        let get_weight = |unit: usize, input: usize| {
            if unit.max(input) < unit_count { weight_source.get_weight(unit, input) } else { 0.0 }
        };
        let build_row = |unit: usize| (0..new_unit_count).map(|input| get_weight(unit, input)).collect();
        build_manual_weight_actions(
            instance,
            (0..new_unit_count).map(build_row).collect(),
            weight_source.list_thresholds(),
        )
    };
    let matrix_text = format_matrix(weight_source.to_weight_rows().iter().map(Vec::as_slice));
    vec![
        Control::new_integer_input("recurrent.units", unit_count, [2, MAX_DRAWN_UNITS], resize_network),
        Control::new_text_input("recurrent.matrix", matrix_text, 2, submit_matrix),
    ]
}

/// Builds an editable table with one row per unit: its incoming weights, then its threshold.
/// If `is_symmetry_enforced`, editing w_ij also sets w_ji.
pub fn build_weight_table<M: EditableModel>(context: &ViewContext, is_symmetry_enforced: bool) -> ViewContent {
    const MAX_TABLE_UNITS: usize = 32;
    let instance = context.get_instance::<M>().clone();
    let unit_count = count_units::<M>(context);
    if unit_count > MAX_TABLE_UNITS {
        return build_unit_limit_message(MAX_TABLE_UNITS).into();
    }
    let input_headers = (0..unit_count).map(|input| Text::from_math(format_unit_symbol("x", input)));
    let headers = [Text::from_math("w_{ij}")].into_iter().chain(input_headers).chain([Text::from_math("θ")]).collect();
    let model = instance.model.clone();
    let table = Table::new(headers, unit_count, move |unit, column| match column.checked_sub(1) {
        None => TableCell::new(Text::from_math(format_unit_symbol("x", unit)))
            .with_highlight_id(get_unit_highlight_id(unit)),
        Some(input) if input < unit_count => {
            TableCell::from_editable_number(model.get_weight_source().get_weight(unit, input))
                .with_highlight_id(get_weight_highlight_id(unit, input))
        }
        Some(_) => TableCell::from_editable_number(model.get_weight_source().get_threshold(unit))
            .with_highlight_id(get_threshold_highlight_id(unit)),
    });
    let edit_cell = move |unit: usize, column: usize, input_text: &str| {
        let mut weights = instance.model.get_weight_source().to_weight_rows();
        let mut thresholds = instance.model.get_weight_source().list_thresholds();
        let value = TableCell::parse_number(input_text)?;
        let input = column.saturating_sub(1);
        if input == unit_count {
            thresholds[unit] = value;
        } else {
            weights[unit][input] = value;
            if is_symmetry_enforced {
                weights[input][unit] = value;
            }
        }
        Ok(build_manual_weight_actions(&instance, weights, thresholds))
    };
    Table { caption: t!("recurrent.table.caption"), ..table.with_edit_handler(edit_cell) }.into()
}

//! The values of one setting in a sweep or a comparison: parsing, formatting and suggestions.

use crate::error::{Error, Result};
use crate::i18n::input::normalize_character;
use crate::models::{AnyModel, Change, ExperimentConfig};
use crate::settings::{ChangeEffect, SettingGroup, SettingSpec, SettingValue, ValueSchema};
use crate::t;

/// A setting, and the values that it takes in turn.
#[derive(Clone, Debug)]
pub struct SweepAxis {
    pub spec: &'static SettingSpec,
    /// Never empty, and each is valid for `spec`.
    pub values: Vec<SettingValue>,
}

impl SweepAxis {
    /// Fails if `values` is empty or has a value that `spec` rejects.
    pub fn new(spec: &'static SettingSpec, values: Vec<SettingValue>) -> Result<Self> {
        if values.is_empty() {
            return Err(Error::from_key(spec.key, t!("sweep.no_values")));
        }
        values.iter().try_for_each(|value| spec.validate_value(value))?;
        Ok(Self { spec, values })
    }

    /// Parses `input_text` as the items of a TOML array, in which strings need no quotes.
    /// Fails if `key` is not a setting of `config`.
    pub fn parse_cli_argument(config: &ExperimentConfig, key: &str, input_text: &str) -> Result<Self> {
        let Some(spec) = config.model_kind.find_setting_spec(key) else {
            // The error from `apply_changes` lists the valid keys.
            let result = config.apply_changes(&[Change::set_setting(key, true)]);
            return Err(result.expect_err("apply_changes must reject an unknown setting key"));
        };
        Self::new(spec, split_top_level_items(input_text).into_iter().map(SettingValue::parse_toml).collect())
    }

    /// Parses a text field such as `50 | 100`, or `0.5, 1 | 0.5, 0.5` for a list setting.
    /// Commas separate the values if there is no `|` and `input_text` is not valid as a single value.
    pub fn parse_input(spec: &'static SettingSpec, input_text: &str) -> Result<Self> {
        let input_text: String = input_text.chars().map(normalize_separator).collect();
        let is_pipe_separated = input_text.contains('|') || spec.parse_input(&input_text).is_ok();
        let items =
            if is_pipe_separated { input_text.split('|').collect() } else { split_top_level_items(&input_text) };
        let values = items.into_iter().filter(|item| !item.trim().is_empty()).map(|item| spec.parse_input(item));
        Self::new(spec, values.collect::<Result<_>>()?)
    }

    /// Removes the values, other than strings, that are incompatible with `config`, unless that would remove all.
    pub fn filter_compatible_values(&self, config: &ExperimentConfig) -> Self {
        let is_compatible = |value: &SettingValue| {
            let changed_config = config.apply_changes(&[Change::set_setting(self.spec.key, value.clone())]);
            changed_config.and_then(|config| AnyModel::from_config(&config)).is_ok()
        };
        let values: Vec<_> =
            self.values.iter().filter(|value| value.as_str().is_some() || is_compatible(value)).cloned().collect();
        if values.is_empty() { self.clone() } else { Self { values, ..*self } }
    }

    /// The inverse of [`Self::parse_input`].
    pub fn to_input_string(&self) -> String {
        let format_value = |value: &SettingValue| match value {
            SettingValue::String(text) => text.clone(),
            SettingValue::List(items) if !items.is_empty() => {
                items.iter().map(SettingValue::to_string).collect::<Vec<_>>().join(", ")
            }
            _ => value.to_string(),
        };
        self.values.iter().map(format_value).collect::<Vec<_>>().join(" | ")
    }

    /// An axis for each visible setting that affects the results, with values around its current one.
    /// The learning settings come first, then the network settings.
    pub fn suggest_axes(config: &ExperimentConfig) -> Vec<Self> {
        let is_candidate = |spec: &&SettingSpec| {
            let has_effect =
                spec.change_effect != ChangeEffect::NoRetraining || spec.group == SettingGroup::StopCriteria;
            spec.group != SettingGroup::Hidden && has_effect && config.is_setting_visible(spec.key)
        };
        let suggest_axis = |spec: &'static SettingSpec| {
            let mut values = suggest_values(&spec.schema, config.resolved_settings.get_value(spec.key));
            values.retain(|value| spec.schema.accepts_value(value));
            values.dedup();
            (values.len() > 1).then_some(Self { spec, values })
        };
        let mut axes: Vec<_> =
            config.model_kind.iter_setting_specs().filter(is_candidate).filter_map(suggest_axis).collect();
        axes.sort_by_key(|axis| (axis.spec.group != SettingGroup::Learning, axis.spec.group != SettingGroup::Network));
        axes
    }
}

/// Normalizes only `,` and `|`, because a string value, such as a class name, can contain full-width characters.
fn normalize_separator(character: char) -> char {
    match normalize_character(character) {
        separator @ (',' | '|') => separator,
        _ => character,
    }
}

/// Splits `text` at the commas outside brackets and quotes, omitting blank items.
fn split_top_level_items(text: &str) -> Vec<&str> {
    let mut bracket_depth = 0;
    let mut open_quote = None;
    let mut is_escaped = false;
    let items = text.split(move |character| {
        match (open_quote, character) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some('"'), '\\') => is_escaped = true,
            (Some(quote), _) if quote == character => open_quote = None,
            (None, '"' | '\'') => open_quote = Some(character),
            (None, '[') => bracket_depth += 1,
            (None, ']') => bracket_depth -= 1,
            _ => {}
        }
        character == ',' && bracket_depth == 0 && open_quote.is_none()
    });
    items.filter(|item| !item.trim().is_empty()).collect()
}

/// Rounds to six significant digits, which removes binary representation error from the displayed value.
fn round_suggestion(value: f64) -> SettingValue {
    SettingValue::parse_toml(&format!("{value:.5e}"))
}

fn scale_value(schema: &ValueSchema, value: f64, factor: f64) -> SettingValue {
    match schema {
        ValueSchema::Integer(_) => (value * factor).ceil().into(),
        _ => round_suggestion(value * factor),
    }
}

fn suggest_values(schema: &ValueSchema, current_value: &SettingValue) -> Vec<SettingValue> {
    const SCALE_FACTORS: [f64; 5] = [0.25, 0.5, 1.0, 2.0, 4.0];
    const MAX_LIST_LENGTH: usize = 8;
    match (schema, current_value) {
        (ValueSchema::Bool, _) => vec![false.into(), true.into()],
        (ValueSchema::Choice(names), _) => names.iter().map(|&name| name.into()).collect(),
        (
            ValueSchema::Number { slider_range: Some([0.0, slider_max]), .. },
            SettingValue::Number(0.0) | SettingValue::Unset,
        ) => {
            // Rounds to one significant digit.
            let rounded_max: f64 = format!("{slider_max:.0e}").parse().unwrap_or(*slider_max);
            [0.0, 0.25, 0.5, 0.75, 0.9].map(|fraction| round_suggestion(fraction * rounded_max)).into()
        }
        (ValueSchema::Number { .. }, SettingValue::Number(0.0) | SettingValue::Unset) => {
            [0.0, 0.001, 0.01, 0.1].map(SettingValue::from).into()
        }
        (ValueSchema::Integer(_), SettingValue::Number(0.0) | SettingValue::Unset | SettingValue::String(_)) => {
            [1, 10, 100].map(SettingValue::from).into()
        }
        (ValueSchema::Number { .. } | ValueSchema::Integer(_), SettingValue::Number(value)) => {
            SCALE_FACTORS.map(|factor| scale_value(schema, *value, factor)).into()
        }
        (ValueSchema::List(item_schema), SettingValue::List(items)) if items.len() <= MAX_LIST_LENGTH => {
            let scale_list = |factor| -> Option<SettingValue> {
                items.iter().map(|item| Some(scale_value(item_schema, item.as_f64()?, factor))).collect()
            };
            SCALE_FACTORS.into_iter().filter_map(scale_list).collect()
        }
        (ValueSchema::OneOf(schemas), _) => {
            schemas.iter().flat_map(|schema| suggest_values(schema, current_value)).collect()
        }
        _ => Vec::new(),
    }
}

//! The schema of the values that a setting accepts.

use super::SettingValue;
use crate::i18n::Text;
use crate::t;

#[derive(Clone, Debug, PartialEq)]
pub enum ValueSchema {
    Bool,
    /// A number in the inclusive `range`. The slider, if there is one, covers `slider_range`.
    Number {
        range: [f64; 2],
        slider_range: Option<[f64; 2]>,
    },
    /// An integer in this inclusive range.
    Integer([u64; 2]),
    /// One of these strings.
    Choice(&'static [&'static str]),
    /// Free text.
    String,
    /// A list whose items all match this schema.
    List(Box<ValueSchema>),
    /// A value that matches any of these schemas.
    OneOf(Vec<ValueSchema>),
}

impl ValueSchema {
    /// The largest accepted absolute value, small enough that squares and their sums remain finite.
    pub const MAX_MAGNITUDE: f64 = 1e100;
    /// Integers up to this value are exactly representable as `f64`.
    pub const MAX_SAFE_INTEGER: u64 = 1 << 53;
    pub const ANY_NUMBER: Self = Self::from_number_range(-Self::MAX_MAGNITUDE, Self::MAX_MAGNITUDE);

    pub const fn from_number_range(min: f64, max: f64) -> Self {
        Self::Number { range: [min, max], slider_range: None }
    }

    /// The slider is logarithmic if `slider_range` is positive and spans a factor of 50 or more.
    pub const fn from_number_range_with_slider(range: [f64; 2], slider_range: [f64; 2]) -> Self {
        Self::Number { range, slider_range: Some(slider_range) }
    }

    pub const fn from_integer_range(min: u64, max: u64) -> Self {
        Self::Integer([min, max])
    }

    /// Returns the schema of numeric lists nested `depth` levels deep: 1 for a vector, 2 for a matrix.
    pub fn from_array_depth(depth: usize) -> Self {
        (0..depth).fold(Self::ANY_NUMBER, |schema, _| schema.into_list())
    }

    pub fn into_list(self) -> Self {
        Self::List(Box::new(self))
    }

    /// Returns the union of the two schemas.
    pub fn add_alternative(self, other: Self) -> Self {
        Self::OneOf(vec![self, other])
    }

    pub fn accepts_value(&self, value: &SettingValue) -> bool {
        match (self, value) {
            (Self::Bool, SettingValue::Bool(_)) | (Self::String, SettingValue::String(_)) => true,
            (Self::Number { range: [min, max], .. }, SettingValue::Number(number)) => min <= number && number <= max,
            (Self::Integer([min, max]), SettingValue::Number(number)) => {
                number.fract() == 0.0 && (*min as f64..=*max as f64).contains(number)
            }
            (Self::Choice(names), SettingValue::String(name)) => names.contains(&name.as_str()),
            (Self::List(item_schema), SettingValue::List(items)) => {
                items.iter().all(|item| item_schema.accepts_value(item))
            }
            (Self::OneOf(schemas), _) => schemas.iter().any(|schema| schema.accepts_value(value)),
            _ => false,
        }
    }

    /// Returns the names of all `Choice` alternatives.
    pub fn list_choice_names(&self) -> Vec<&'static str> {
        match self {
            Self::Choice(names) => names.to_vec(),
            Self::OneOf(schemas) => schemas.iter().flat_map(Self::list_choice_names).collect(),
            _ => Vec::new(),
        }
    }

    /// Describes the schema for an error message.
    pub fn describe_accepted_values(&self) -> Text {
        match self {
            Self::Bool => t!("schema.boolean"),
            schema if *schema == Self::ANY_NUMBER => t!("schema.any_number"),
            Self::Number { range: [min, max], .. } => t!("schema.number", low = *min, high = *max),
            Self::Integer([min, Self::MAX_SAFE_INTEGER]) => t!("schema.integer_min", low = *min),
            Self::Integer([min, max]) => t!("schema.integer_range", low = *min, high = *max),
            Self::Choice(names) => Text::join_parts(names.iter().map(|name| format!("\"{name}\"")), t!("list.or")),
            Self::String => t!("schema.string"),
            Self::List(item_schema) => t!("schema.list", item = item_schema.describe_accepted_values()),
            Self::OneOf(schemas) => Text::join_parts(schemas.iter().map(Self::describe_accepted_values), t!("list.or")),
        }
    }
}

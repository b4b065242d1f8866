//! Dynamically typed setting values, their conversions, and the map of values by key.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toml::de::DeValue;

use super::SettingKey;

/// The value of a setting. Integers are stored as `f64`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum SettingValue {
    #[default]
    Unset,
    Number(f64),
    Bool(bool),
    String(String),
    List(Arc<[SettingValue]>),
}

// Validation rejects NaN, so equality is reflexive. With `Eq`, `Arc` compares pointers before it compares a large list.
impl Eq for SettingValue {}

impl SettingValue {
    pub fn as_f64(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_slice(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// Converts a TOML value. Returns `None` for a TOML table or a datetime, which no setting accepts.
    pub fn from_toml(value: &DeValue) -> Option<Self> {
        Some(match value {
            DeValue::Boolean(boolean) => Self::Bool(*boolean),
            DeValue::String(text) => Self::String(text.to_string()),
            DeValue::Float(number) => Self::Number(number.as_str().parse().ok()?),
            DeValue::Integer(number) if number.radix() == 10 => Self::Number(number.as_str().parse().ok()?),
            DeValue::Integer(number) => Self::Number(i64::from_str_radix(number.as_str(), number.radix()).ok()? as f64),
            DeValue::Array(items) => {
                Self::List(items.iter().map(|item| Self::from_toml(item.get_ref())).collect::<Option<_>>()?)
            }
            DeValue::Datetime(_) | DeValue::Table(_) => return None,
        })
    }

    /// Parses `input_text` as a TOML value, or returns it as a string if it is not one.
    pub fn parse_toml(input_text: &str) -> Self {
        let toml_value = DeValue::parse(input_text.trim()).ok();
        toml_value.and_then(|value| Self::from_toml(value.get_ref())).unwrap_or_else(|| input_text.trim().into())
    }

    /// Formats the value for [`super::SettingSpec::parse_input`]. Returns `None` above `MAX_ELEMENT_COUNT` scalars.
    pub fn to_input_string(&self) -> Option<String> {
        const MAX_ELEMENT_COUNT: usize = 400;
        match self {
            _ if self.estimate_element_count() > MAX_ELEMENT_COUNT => None,
            Self::String(text) => Some(text.clone()),
            Self::List(items) if !items.is_empty() => {
                Some(items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            _ => Some(self.to_string()),
        }
    }

    /// Estimates the number of scalars from the first and last item of each list, without a full traversal.
    fn estimate_element_count(&self) -> usize {
        let Some(items) = self.as_slice() else { return 1 };
        let first_item_size = items.first().map_or(0, Self::estimate_element_count);
        let last_item_size = items.last().map_or(0, Self::estimate_element_count);
        items.len() * first_item_size.max(last_item_size)
    }

    /// Formats the value as TOML, truncated to 60 characters for an error message.
    pub fn format_excerpt(&self) -> String {
        let mut text = self.to_string();
        if let Some((end_offset, _)) = text.char_indices().nth(60) {
            text.replace_range(end_offset.., "…");
        }
        text
    }
}

/// Formats the value as TOML that parses to the same bits.
impl fmt::Display for SettingValue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unset => Ok(()),
            Self::Bool(boolean) => write!(formatter, "{boolean}"),
            // An integer is written without `.0`, below the magnitude at which `{:?}` uses an exponent.
            Self::Number(number) if number.abs() < 1e16 && number.to_bits() == (*number as i64 as f64).to_bits() => {
                write!(formatter, "{}", *number as i64)
            }
            Self::Number(number) => write!(formatter, "{number:?}"),
            Self::String(text) => write!(formatter, "{}", toml_edit::Value::from(text)),
            Self::List(items) => {
                formatter.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    write!(formatter, "{}{item}", if index == 0 { "" } else { ", " })?;
                }
                formatter.write_str("]")
            }
        }
    }
}

/// Conversion from a [`SettingValue`] to the type of a `settings!` field.
pub trait FromSettingValue: Sized {
    /// Returns `None` if `value` has a different type.
    fn from_value(value: &SettingValue) -> Option<Self>;
}

macro_rules! impl_numeric_conversions {
    ($($type:ty),*) => {$(
        impl FromSettingValue for $type {
            fn from_value(value: &SettingValue) -> Option<Self> {
                value.as_f64().map(|number| number as Self)
            }
        }

        impl From<$type> for SettingValue {
            fn from(number: $type) -> Self {
                Self::Number(number as f64)
            }
        }
    )*};
}
impl_numeric_conversions!(f64, i32, u64, usize);

impl FromSettingValue for bool {
    fn from_value(value: &SettingValue) -> Option<Self> {
        if let SettingValue::Bool(boolean) = value { Some(*boolean) } else { None }
    }
}

impl FromSettingValue for String {
    fn from_value(value: &SettingValue) -> Option<Self> {
        value.as_str().map(String::from)
    }
}

impl FromSettingValue for SettingValue {
    fn from_value(value: &SettingValue) -> Option<Self> {
        Some(value.clone())
    }
}

impl<T: FromSettingValue> FromSettingValue for Vec<T> {
    fn from_value(value: &SettingValue) -> Option<Self> {
        value.as_slice()?.iter().map(T::from_value).collect()
    }
}

impl<T: FromSettingValue> FromSettingValue for Option<T> {
    fn from_value(value: &SettingValue) -> Option<Self> {
        if *value == SettingValue::Unset { Some(None) } else { T::from_value(value).map(Some) }
    }
}

impl From<bool> for SettingValue {
    fn from(boolean: bool) -> Self {
        Self::Bool(boolean)
    }
}

impl From<&str> for SettingValue {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<String> for SettingValue {
    fn from(text: String) -> Self {
        Self::String(text)
    }
}

impl<T: Into<SettingValue>> From<Vec<T>> for SettingValue {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<SettingValue>> FromIterator<T> for SettingValue {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// Setting values by full key. An absent key has the value [`SettingValue::Unset`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SettingsMap(BTreeMap<String, SettingValue>);

impl SettingsMap {
    pub fn get_value(&self, key: impl AsRef<str>) -> &SettingValue {
        self.0.get(key.as_ref()).unwrap_or(&SettingValue::Unset)
    }

    /// The value of `key` as its declared type; `None` if it is unset and `T` is not an `Option`.
    pub fn get_typed_value<T: FromSettingValue>(&self, key: SettingKey<T>) -> Option<T> {
        self.get_value_as(key)
    }

    /// The value of `key`, if it converts to `T`.
    pub fn get_value_as<T: FromSettingValue>(&self, key: impl AsRef<str>) -> Option<T> {
        T::from_value(self.get_value(key))
    }

    pub fn contains_key(&self, key: impl AsRef<str>) -> bool {
        self.0.contains_key(key.as_ref())
    }

    /// Sets `key` to `value`, or removes `key` if `value` is unset.
    pub fn set_value(&mut self, key: impl AsRef<str>, value: impl Into<SettingValue>) {
        let key = key.as_ref();
        match value.into() {
            SettingValue::Unset => self.0.remove(key),
            value => self.0.insert(key.into(), value),
        };
    }

    /// Removes `key` and returns its value.
    pub fn take_value(&mut self, key: impl AsRef<str>) -> SettingValue {
        self.0.remove(key.as_ref()).unwrap_or_default()
    }

    pub fn iter_entries(&self) -> impl Iterator<Item = (&str, &SettingValue)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }
}

impl<K: AsRef<str>> FromIterator<(K, SettingValue)> for SettingsMap {
    fn from_iter<I: IntoIterator<Item = (K, SettingValue)>>(pairs: I) -> Self {
        let mut settings = Self::default();
        pairs.into_iter().for_each(|(key, value)| settings.set_value(key.as_ref(), value));
        settings
    }
}

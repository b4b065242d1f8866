//! The order in which an epoch processes the samples or units.

use crate::error::{Error, Result};
use crate::settings::{FromSettingValue, SettingValue, ValueSchema};
use crate::t;

/// The value of a model's `order` setting.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum UpdateOrder {
    /// Ascending index order in every epoch.
    #[default]
    Cyclic,
    /// A new random permutation in every epoch.
    Shuffled,
    /// Zero-based indices. An epoch is one pass through the list.
    Explicit(Vec<u32>),
}

impl UpdateOrder {
    /// The setting value of [`Self::Cyclic`].
    pub const CYCLIC_NAME: &str = "cyclic";
    /// The setting value of [`Self::Shuffled`].
    pub const SHUFFLED_NAME: &str = "shuffled";

    /// Accepts the name of an order, or a list of one-based indices.
    pub fn get_schema() -> ValueSchema {
        let index_list = ValueSchema::from_integer_range(1, 1_000_000).into_list();
        ValueSchema::Choice(&[Self::CYCLIC_NAME, Self::SHUFFLED_NAME]).add_alternative(index_list)
    }

    /// Returns an error for the setting `key` if an explicit order is empty or has an index outside
    /// `0..sample_or_unit_count`.
    pub fn validate_indices(&self, key: &str, sample_or_unit_count: usize) -> Result<()> {
        match self {
            Self::Explicit(indices)
                if indices.is_empty() || indices.iter().any(|&index| index as usize >= sample_or_unit_count) =>
            {
                Err(Error::from_key(key, t!("error.order", count = sample_or_unit_count)))
            }
            _ => Ok(()),
        }
    }
}

impl FromSettingValue for UpdateOrder {
    fn from_value(value: &SettingValue) -> Option<Self> {
        Some(match value.as_str() {
            Some(Self::CYCLIC_NAME) => Self::Cyclic,
            Some(_) => Self::Shuffled,
            None => {
                let one_based_indices = Vec::<u64>::from_value(value)?;
                Self::Explicit(one_based_indices.into_iter().map(|index| index as u32 - 1).collect())
            }
        })
    }
}

//! Mapping of a dataset's inputs back to table columns, so that a sample can be entered with category names.

use std::ops::Range;

use super::cell::normalize_name;
use super::import_report::format_truncated_list;
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::i18n::{Text, number};
use crate::t;

/// Separates the column name from the category in the name of a one-hot input, as in `kind = rose`.
pub(super) const ONE_HOT_NAME_SEPARATOR: &str = " = ";

/// A numeric or categorical column of the imported table.
#[derive(Clone, Debug, PartialEq)]
pub struct InputField {
    pub name: Text,
    /// The indices of its inputs: one for a numeric column, or one per category.
    pub input_range: Range<usize>,
    /// Empty for a numeric column.
    pub categories: Vec<String>,
}

pub(super) fn encode_one_hot(category_index: usize, category_count: usize) -> impl Iterator<Item = f64> {
    (0..category_count).map(move |index| f64::from(index == category_index))
}

/// Whether input `input_index` of `dataset` is part of a one-hot encoded column.
pub fn is_one_hot_input(dataset: &Dataset, input_index: usize) -> bool {
    split_one_hot_name(dataset, input_index).is_some()
}

/// Returns the column name and the category of input `input_index`, if it is a one-hot input.
fn split_one_hot_name(dataset: &Dataset, input_index: usize) -> Option<(&str, &str)> {
    dataset.header.input_names.get(input_index)?.split_once(ONE_HOT_NAME_SEPARATOR)
}

/// Groups the inputs of `dataset` into fields, merging consecutive one-hot inputs of the same column.
pub fn list_input_fields(dataset: &Dataset) -> Vec<InputField> {
    let get_column_name = |input_index| split_one_hot_name(dataset, input_index).map(|(name, _)| name);
    let get_category = |&input_index: &usize| split_one_hot_name(dataset, input_index).map(|(_, name)| name.into());
    let is_same_column =
        |&left: &usize, &right: &usize| get_column_name(left).is_some_and(|name| get_column_name(right) == Some(name));
    let build_field = |group: &[usize]| InputField {
        name: get_column_name(group[0]).map_or_else(|| dataset.get_input_name(group[0]), Text::from),
        input_range: group[0]..group[0] + group.len(),
        categories: group.iter().filter_map(get_category).collect(),
    };
    let input_indices: Vec<_> = (0..dataset.count_features()).collect();
    input_indices.chunk_by(is_same_column).map(build_field).collect()
}

impl InputField {
    /// Encodes `input_text` as this field's inputs. Returns an error if it is not a number or a known category.
    pub fn parse_input(&self, input_text: &str) -> Result<Vec<f64>> {
        if self.categories.is_empty() {
            let value = number::parse_number(input_text)
                .ok_or_else(|| Error::new(t!("error.not_a_number", input_text = input_text)))?;
            return Ok(vec![value]);
        }
        let normalized_name = normalize_name(input_text);
        match self.categories.iter().position(|category| normalize_name(category) == normalized_name) {
            Some(category_index) => Ok(encode_one_hot(category_index, self.categories.len()).collect()),
            None => Err(Error::new(t!(
                "table.no_category",
                input_text = input_text,
                column = self.name.clone(),
                valid_names = format_truncated_list(self.categories.iter().map(Text::from))
            ))),
        }
    }

    /// Returns this field's category in `row_inputs`, or `None` if its inputs are not a one-hot vector.
    pub fn decode_category(&self, row_inputs: &[f64]) -> Option<&str> {
        let field_inputs = &row_inputs[self.input_range.clone()];
        let category_index = field_inputs.iter().position(|&value| value == 1.0)?;
        let category = self.categories.get(category_index)?;
        encode_one_hot(category_index, field_inputs.len()).eq(field_inputs.iter().copied()).then_some(category)
    }
}

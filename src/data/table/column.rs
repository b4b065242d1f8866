//! Type inference and statistics for one column.

use std::collections::HashMap;

use super::cell::{self, DecimalSeparator};
use super::grid::CellGrid;
use super::layout::TableLayout;
use crate::limits::Limit;
use crate::settings::SettingValue;

/// The maximum number of distinct values for which a mix of numbers and text is categorical, as in 2, 3, 4, 5more.
const MAX_MIXED_TYPE_CATEGORIES: usize = 10;

/// The parsed values of one column, over the data rows of a table.
pub struct ColumnProfile<'a> {
    /// Empty if the column is unnamed.
    pub name: &'a str,
    pub has_header: bool,
    /// One value per data row; NaN where the cell is not a number.
    pub numeric_values: Vec<f64>,
    pub is_numeric: bool,
    pub non_missing_count: usize,
    /// The index of the first data row that contains text, if the column is numeric.
    pub first_non_numeric_row: Option<usize>,
    /// `None` if there are too many distinct values to one-hot encode within [`Limit::COLUMNS`].
    pub categories: Option<Categories<'a>>,
}

/// The distinct values of a column, in order of first occurrence.
pub struct Categories<'a> {
    /// The most frequent spelling of each category.
    pub names: Vec<String>,
    /// The number of rows in each category.
    pub row_counts: Vec<usize>,
    index_by_cell_text: HashMap<&'a str, usize>,
}

impl<'a> ColumnProfile<'a> {
    /// Parses column `column_index` of the data rows, and infers whether it is numeric or categorical.
    pub fn analyze_column(
        grid: &'a CellGrid,
        layout: &'a TableLayout,
        column_index: usize,
        decimal_separator: DecimalSeparator,
    ) -> Self {
        let cells = layout.data_rows.iter().map(|&row_index| grid.get_cell(row_index, column_index));
        let unit = detect_unit_suffix(cells.clone(), decimal_separator);
        let parse_cell =
            |cell: &str| decimal_separator.parse_number(cell.strip_suffix(unit).map_or(cell, str::trim_end));
        let numeric_values: Vec<_> = cells.clone().map(|cell| parse_cell(cell).unwrap_or(f64::NAN)).collect();
        let number_count = numeric_values.iter().filter(|value| !value.is_nan()).count();

        let non_numeric_cells = cells
            .clone()
            .enumerate()
            .filter(|&(row_index, cell)| numeric_values[row_index].is_nan() && !cell::is_missing(cell));
        let text_cells = non_numeric_cells.clone().filter(|(_, cell)| !cell::is_missing_number_placeholder(cell));
        let text_count = text_cells.clone().count();
        let is_mostly_numeric = number_count > 0 && number_count >= text_count;
        let has_value =
            |cell: &&str| !(cell::is_missing(cell) || (is_mostly_numeric && cell::is_missing_number_placeholder(cell)));
        let categories = Categories::from_cells(cells.filter(has_value), decimal_separator);

        // If `text_count` is 1 or below 10% of `number_count`, the text cells are reported as invalid numbers.
        let is_text_frequent = text_count > 1 && 10 * text_count >= number_count;
        let has_few_categories =
            categories.as_ref().is_some_and(|categories| categories.names.len() <= MAX_MIXED_TYPE_CATEGORIES);
        let is_numeric = is_mostly_numeric && !(is_text_frequent && has_few_categories);
        let non_missing_count = number_count + if is_mostly_numeric { text_count } else { non_numeric_cells.count() };
        let first_non_numeric_row = text_cells.map(|(row_index, _)| row_index).next().filter(|_| is_numeric);
        Self {
            name: &layout.column_names[column_index],
            has_header: layout.header_row.is_some(),
            numeric_values,
            is_numeric,
            non_missing_count,
            first_non_numeric_row,
            categories,
        }
    }

    /// Returns the number of distinct values, or the upper bound `non_missing_count` if `categories` is `None`.
    pub fn count_distinct_values(&self) -> usize {
        self.categories.as_ref().map_or(self.non_missing_count, |categories| categories.names.len())
    }

    /// Iterates over the values of the cells that are numbers.
    pub fn iter_numeric_values(&self) -> impl Iterator<Item = f64> + Clone {
        self.numeric_values.iter().copied().filter(|value| !value.is_nan())
    }

    pub fn is_integer_valued(&self) -> bool {
        self.is_numeric && self.iter_numeric_values().all(|value| value.fract() == 0.0)
    }
}

/// Returns the unit that follows the number in every non-missing cell, as in "5.1 cm", or "" if there is none.
fn detect_unit_suffix<'a>(
    cells: impl Iterator<Item = &'a str> + Clone,
    decimal_separator: DecimalSeparator,
) -> &'a str {
    let mut cells = cells.filter(|cell| !cell::is_missing(cell));
    let first_cell = cells.clone().next().unwrap_or_default();
    let is_unit_character = |character: char| character.is_alphabetic() || "°℃/²³".contains(character);
    let unit_offset = first_cell.trim_end_matches(is_unit_character).len();
    let unit = first_cell[unit_offset..].trim();
    let parse_quantity = |cell: &str| decimal_separator.parse_number(cell.strip_suffix(unit)?.trim_end());
    // Integers below 20 with a non-ASCII suffix, such as 1班 and 2班 (class 1 and class 2), are category names.
    let is_small_integer = |cell: &str| parse_quantity(cell).is_some_and(|value| value.fract() == 0.0 && value < 20.0);
    if unit.is_empty() || (!unit.is_ascii() && cells.clone().all(is_small_integer)) {
        return "";
    }
    if cells.all(|cell| parse_quantity(cell).is_some()) { unit } else { "" }
}

impl<'a> Categories<'a> {
    /// Groups `cells` by normalized name. Returns `None` if the distinct spellings exceed [`Limit::COLUMNS`].
    fn from_cells(cells: impl Iterator<Item = &'a str>, decimal_separator: DecimalSeparator) -> Option<Self> {
        // The map's values are indices into `spelling_counts` after this loop, and category indices after the next.
        let mut index_by_cell_text = HashMap::new();
        let mut spelling_counts: Vec<(&str, usize)> = Vec::new();
        for cell in cells {
            let spelling_index = *index_by_cell_text.entry(cell).or_insert_with(|| {
                spelling_counts.push((cell, 0));
                spelling_counts.len() - 1
            });
            if spelling_index > Limit::COLUMNS.max_count {
                return None;
            }
            spelling_counts[spelling_index].1 += 1;
        }

        let mut most_frequent_names: Vec<(String, usize)> = Vec::new();
        let mut index_by_normalized_name = HashMap::new();
        let mut row_counts = vec![0; spelling_counts.len()];
        for (spelling, row_count) in spelling_counts {
            let name = match decimal_separator.parse_number(spelling) {
                // 1, +1 and 1.0 are the same category. Adding 0.0 converts −0 to 0.
                Some(number) => SettingValue::from(number + 0.0).to_string(),
                None => cell::collapse_whitespace(spelling),
            };
            let category_index =
                *index_by_normalized_name.entry(cell::normalize_name(&name)).or_insert(most_frequent_names.len());
            match most_frequent_names.get_mut(category_index) {
                Some(existing) if existing.1 < row_count => *existing = (name, row_count),
                Some(_) => {}
                None => most_frequent_names.push((name, row_count)),
            }
            row_counts[category_index] += row_count;
            index_by_cell_text.insert(spelling, category_index);
        }
        let names = most_frequent_names.into_iter().map(|(name, _)| name).collect();
        Some(Self { names, row_counts, index_by_cell_text })
    }

    /// Returns the index in `names` of the category of `cell`, or `None` for a missing value.
    pub fn find_category_index(&self, cell: &str) -> Option<usize> {
        self.index_by_cell_text.get(cell).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_unit_suffix_is_detected() {
        assert_eq!(detect_unit_suffix(["5.1 cm", "NA", "4cm"].into_iter(), DecimalSeparator::Point), "cm");
    }

    #[test]
    fn inconsistent_suffixes_are_not_a_unit() {
        assert_eq!(detect_unit_suffix(["5.1 cm", "4 kg"].into_iter(), DecimalSeparator::Point), "");
    }

    #[test]
    fn chinese_suffix_of_small_integers_is_not_a_unit() {
        assert_eq!(detect_unit_suffix(["1班", "2班"].into_iter(), DecimalSeparator::Point), "");
    }

    #[test]
    fn category_is_named_by_most_frequent_spelling() {
        let cells = ["IRIS", "rose", "iris", "iris"];
        assert_eq!(Categories::from_cells(cells.into_iter(), DecimalSeparator::Point).unwrap().names, ["iris", "rose"]);
    }

    #[test]
    fn equal_numbers_are_one_category() {
        let cells = ["1", "+1", "1.0", "-0", "0"];
        assert_eq!(Categories::from_cells(cells.into_iter(), DecimalSeparator::Point).unwrap().names, ["1", "0"]);
    }
}

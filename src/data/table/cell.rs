//! Classification and parsing of a single cell: a number, a missing value or text.

use super::{ImportOptions, Separator};
use crate::error::{Error, Result};
use crate::i18n::input::normalize_character;
use crate::{choices, t};

choices! {
    #[derive(Default)]
    pub enum DecimalSeparator {
        #[default]
        Point = "point",
        Comma = "comma",
    }
}

impl DecimalSeparator {
    /// Detects the decimal separator by majority vote over `cells`, given as (line number, text) pairs.
    /// Returns an error if the vote is tied and a cell such as 1,234 is ambiguous.
    pub(super) fn detect_from_cells<'a>(
        cells: impl Iterator<Item = (usize, &'a str)>,
        separator: Option<Separator>,
    ) -> Result<Self> {
        const MAX_SAMPLED_CELLS: usize = 100;
        let default = if separator == Some(Separator::Semicolon) { Self::Comma } else { Self::Point };
        let mut point_count = 0;
        let mut comma_count = 0;
        let mut first_ambiguous_cell = None;
        for (line_number, cell) in cells.filter(|(_, cell)| cell.contains(['.', ','])) {
            match (Self::Point.parse_number(cell), Self::Comma.parse_number(cell)) {
                (Some(_), None) => point_count += 1,
                (None, Some(_)) => comma_count += 1,
                // By default 1.234 is a decimal number, but reading 1,234 as an integer requires other evidence.
                (Some(_), Some(_)) if !cell.contains(default.to_char()) => {
                    first_ambiguous_cell.get_or_insert((line_number, cell));
                }
                _ => {}
            }
            if point_count + comma_count == MAX_SAMPLED_CELLS {
                break;
            }
        }
        if point_count != comma_count {
            return Ok(if point_count > comma_count { Self::Point } else { Self::Comma });
        }
        let Some((line_number, cell)) = first_ambiguous_cell else { return Ok(default) };
        let message = t!("table.ambiguous", cell = cell);
        Err(Error::from_key(ImportOptions::KEYS.decimal_separator, message).with_line(line_number))
    }

    fn to_char(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    /// Parses a finite number, plain or in a spreadsheet format: 1,234.5, 12%, $3, (4), −5, ６.
    pub(super) fn parse_number(self, cell: &str) -> Option<f64> {
        let plain_number = cell.parse::<f64>().ok().filter(|_| self == Self::Point || !cell.contains('.'));
        // `f64::from_str` also accepts "inf" and "nan", which are not numbers in a table.
        plain_number.or_else(|| self.parse_formatted_number(cell)).filter(|number| number.is_finite())
    }

    fn parse_formatted_number(self, cell: &str) -> Option<f64> {
        const MAX_NUMBER_BYTES: usize = 80;
        const CURRENCY_SYMBOLS: [char; 5] = ['$', '¥', '￥', '€', '£'];
        if cell.len() > MAX_NUMBER_BYTES || !cell.contains(char::is_numeric) {
            return None;
        }
        let text: String = cell
            .chars()
            .filter(|character| !CURRENCY_SYMBOLS.contains(character))
            .map(normalize_cell_character)
            .collect();
        let text = text.trim();
        let negated_text = text.strip_circumfix('(', ')').or(text.strip_prefix('-')).or(text.strip_suffix('-'));
        let (sign, text) = negated_text.map_or(("", text), |text| ("-", text));
        let (text, exponent) = text.strip_suffix('%').map_or((text, ""), |text| (text.trim_end(), "e-2"));
        let (integer_part, fractional_part) = match text.split_once(self.to_char()) {
            Some((integer_part, fractional_digits)) => (integer_part, format!(".{fractional_digits}")),
            None => (text, String::new()),
        };
        let groups: Vec<_> = integer_part.split(['.', ',', ' ', '\'', '’']).collect();
        let is_thousands_group = |group: &&str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
        let is_first_group_valid = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
        if groups.len() > 1 && !(is_first_group_valid && groups[1..].iter().all(is_thousands_group)) {
            return None;
        }
        format!("{sign}{}{fractional_part}{exponent}", groups.concat()).parse().ok()
    }
}

/// [`normalize_character`] for cells, in which `。` is not a decimal point, and line breaks and tabs are spaces.
fn normalize_cell_character(character: char) -> char {
    match character {
        '。' => character,
        _ if character.is_whitespace() => ' ',
        _ => normalize_character(character),
    }
}

/// Whether `cell` parses as a number with either decimal separator.
pub fn is_number(cell: &str) -> bool {
    DecimalSeparator::ALL.iter().any(|decimal_separator| decimal_separator.parse_number(cell).is_some())
}

/// Whether `cell` is empty, a missing value marker such as `NA`, or a spreadsheet error such as `#DIV/0!`.
pub fn is_missing(cell: &str) -> bool {
    const MISSING_VALUE_MARKERS: [&str; 10] = ["", "?", "？", "NA", "N/A", "NaN", "null", "<NA>", "#N/A", "\\N"];
    let is_spreadsheet_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
    is_spreadsheet_error || MISSING_VALUE_MARKERS.iter().any(|marker| marker.eq_ignore_ascii_case(cell))
}

/// Whether `cell` denotes a missing value in a numeric column. In a text column it can be a class, as in + and -.
pub fn is_missing_number_placeholder(cell: &str) -> bool {
    const PLACEHOLDERS: [&str; 10] = ["-", "--", "—", "–", ".", "/", "none", "missing", "无", "缺失"];
    PLACEHOLDERS.iter().any(|placeholder| placeholder.eq_ignore_ascii_case(cell))
}

/// Returns a comparison key for `name` that ignores case, character width, spacing and trailing periods.
pub fn normalize_name(name: &str) -> String {
    let half_width_name: String = name.chars().map(normalize_cell_character).collect();
    let lowercase_name = half_width_name.trim_end_matches(['.', '。']).to_lowercase();
    lowercase_name.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Trims `text`, and replaces each run of whitespace or control characters with one space.
pub fn collapse_whitespace(text: &str) -> String {
    text.split(|character: char| character.is_whitespace() || character.is_control())
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// Formats `cell` as one line of at most 40 characters, for a message or a preview.
pub fn format_excerpt(cell: &str) -> String {
    const MAX_CHARACTERS: usize = 40;
    match cell.char_indices().nth(MAX_CHARACTERS) {
        Some((end_offset, _)) => collapse_whitespace(&cell[..end_offset]) + "…",
        None => collapse_whitespace(cell),
    }
}

#[cfg(test)]
mod tests {
    use super::DecimalSeparator::{Comma, Point};
    use super::*;

    fn detect_decimal_separator(cells: &[&str], separator: Separator) -> Result<DecimalSeparator> {
        DecimalSeparator::detect_from_cells((1..).zip(cells.iter().copied()), Some(separator))
    }

    #[test]
    fn thousands_separators_are_removed() {
        let cells = ["1,234.5", "1 234.5", "1\u{a0}234.5", "1\t234.5", "1'234.5"];
        assert_eq!(cells.map(|cell| Point.parse_number(cell)), [Some(1234.5); 5]);
        assert_eq!(Comma.parse_number("1.234,5"), Some(1234.5));
    }

    #[test]
    fn malformed_digit_groups_are_rejected() {
        assert_eq!(["1,23", "1234,567", "0,123"].map(|cell| Point.parse_number(cell)), [None; 3]);
    }

    #[test]
    fn negative_number_formats_are_parsed() {
        assert_eq!(["(4)", "4-", "−4", "–4", "－４"].map(|cell| Point.parse_number(cell)), [Some(-4.0); 5]);
    }

    #[test]
    fn percentage_is_parsed_as_fraction() {
        assert_eq!(Point.parse_number("12.5 %"), Some(0.125));
    }

    #[test]
    fn currency_symbols_are_ignored() {
        assert_eq!(["$3", "￥3", "3 €"].map(|cell| Point.parse_number(cell)), [Some(3.0); 3]);
    }

    #[test]
    fn non_finite_values_are_not_numbers() {
        assert_eq!(["inf", "nan", "1e999"].map(is_number), [false; 3]);
    }

    #[test]
    fn ideographic_full_stop_is_not_a_decimal_point() {
        assert_eq!(["1。5", "1。"].map(is_number), [false; 2]);
    }

    #[test]
    fn majority_of_cells_determines_decimal_separator() {
        assert_eq!(detect_decimal_separator(&["1,5", "2,25", "3.5"], Separator::Tab), Ok(Comma));
    }

    #[test]
    fn semicolon_separator_defaults_to_decimal_comma() {
        assert_eq!(detect_decimal_separator(&["1,234"], Separator::Semicolon), Ok(Comma));
    }

    #[test]
    fn ambiguous_cell_is_reported_with_its_line() {
        let error = detect_decimal_separator(&["7", "1,234"], Separator::Tab).unwrap_err();
        assert_eq!(error.location.line, Some(2));
    }

    #[test]
    fn markers_and_spreadsheet_errors_are_missing_values() {
        assert_eq!(["", "n/a", "#DIV/0!", "-", "0"].map(is_missing), [true, true, true, false, false]);
    }

    #[test]
    fn name_normalization_ignores_case_width_spacing_and_trailing_period() {
        assert_eq!(["Dark  Green.", "ＤＡＲＫ\u{3000}green。"].map(normalize_name), ["dark green"; 2]);
    }

    #[test]
    fn excerpt_is_truncated_at_character_boundary() {
        assert_eq!(format_excerpt(&"瓜".repeat(41)), "瓜".repeat(40) + "…");
    }
}

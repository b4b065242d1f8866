//! Binary patterns on a grid, and their conversion from and to the settings in [`PatternKeys`].
//!
//! A pattern is written as a list of numbers, or as an ASCII bitmap: rows of `#` (on) and `.` (off).

use super::pattern_keys::PatternKeys;
use crate::error::{Error, Result, validate_setting_length};
use crate::limits::Limit;
use crate::math::random::SeededRng;
use crate::settings::{SettingValue, SettingsMap, ValueSchema};
use crate::t;

/// The grid of a pattern. Units are in row-major order, and the last row may be incomplete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PatternDimensions {
    pub column_count: usize,
    pub unit_count: usize,
}

impl PatternDimensions {
    pub fn new(row_count: usize, column_count: usize) -> Self {
        Self { column_count, unit_count: row_count * column_count }
    }

    /// Returns a single row for up to 8 units, and an approximately square grid otherwise.
    pub fn from_unit_count(unit_count: usize) -> Self {
        const MAX_SINGLE_ROW_UNITS: usize = 8;
        if unit_count <= MAX_SINGLE_ROW_UNITS {
            return Self { column_count: unit_count.max(1), unit_count };
        }
        let side_length = unit_count.isqrt();
        let candidate_row_counts = side_length.div_ceil(2).max(2)..=side_length;
        let row_count = candidate_row_counts.rev().find(|&row_count| unit_count.is_multiple_of(row_count));
        Self { column_count: row_count.map_or(side_length + 1, |row_count| unit_count / row_count), unit_count }
    }

    pub fn count_rows(self) -> usize {
        self.unit_count.div_ceil(self.column_count)
    }

    /// Resamples `pattern` from this grid to `target` by nearest-neighbor interpolation.
    pub fn resample_pattern(self, pattern: &[bool], target: Self) -> Vec<bool> {
        // Maps the center of the target cell, `target_index + ½`, in integer arithmetic.
        let rescale_index = |target_index: usize, source_length: usize, target_length: usize| {
            (2 * target_index + 1) * source_length / (2 * target_length)
        };
        let find_source_unit = |target_unit: usize| {
            let row = rescale_index(target_unit / target.column_count, self.count_rows(), target.count_rows());
            let column = rescale_index(target_unit % target.column_count, self.column_count, target.column_count);
            row * self.column_count + column
        };
        (0..target.unit_count).map(|unit| pattern.get(find_source_unit(unit)) == Some(&true)).collect()
    }
}

/// The stored patterns and the probe of an associative memory.
#[derive(Clone, Debug)]
pub struct PatternSet {
    /// The settings that this set is read from and written to.
    pub keys: PatternKeys,
    pub dimensions: PatternDimensions,
    pub stored_patterns: Vec<Vec<bool>>,
    /// The probe from which recall starts.
    pub probe_pattern: Option<Vec<bool>>,
    /// The numeric value of a unit that is off: 0 or −1.
    pub off_value: f64,
}

impl PatternSet {
    pub fn build_pattern_schema() -> ValueSchema {
        ValueSchema::from_array_depth(1).add_alternative(ValueSchema::String)
    }

    pub fn build_pattern_list_schema() -> ValueSchema {
        Self::build_pattern_schema().into_list()
    }

    /// Reads the settings in `keys`. If `off_value` is `None`, the patterns may be either all 0/1 or all ±1.
    /// If `unit_count` is `None`, the first pattern determines it.
    ///
    /// Returns an error if a pattern is malformed, has the wrong length or exceeds a size limit.
    pub fn from_settings(
        settings: &SettingsMap,
        keys: PatternKeys,
        off_value: Option<f64>,
        mut unit_count: Option<usize>,
    ) -> Result<Self> {
        /// The side lengths of the square grid of a set without patterns.
        const DEFAULT_SIDE_LENGTH: usize = 12;
        const MAX_SIDE_LENGTH: usize = 64;
        let pattern_values = settings.get_value(keys.patterns).as_slice().unwrap_or_default();
        let probe_value = Some(settings.get_value(keys.probe)).filter(|value| **value != SettingValue::Unset);
        let off_value = off_value.unwrap_or_else(|| infer_off_value(pattern_values.iter().chain(probe_value)));

        let mut column_count = settings.get_value_as::<usize>(keys.column_count);
        let mut parse_pattern = |key: &str, value: &SettingValue| -> Result<Vec<bool>> {
            let pattern = match value.as_str() {
                Some(bitmap) => {
                    let (pattern, width) = parse_ascii_bitmap(bitmap)
                        .ok_or_else(|| Error::from_key(key, t!("patterns.invalid_bitmap")))?;
                    column_count.get_or_insert(width);
                    pattern
                }
                None => parse_numeric_pattern(value, off_value)
                    .ok_or_else(|| Error::from_key(key, t!("patterns.levels", low = off_value)))?,
            };
            Limit::RECURRENT_UNITS.check_count_for_key(key, pattern.len())?;
            Limit::CELLS.check_count_for_key(key, pattern.len() * pattern_values.len())?;
            let expected_length = *unit_count.get_or_insert(pattern.len().max(1));
            validate_setting_length(key, pattern.len(), expected_length)?;
            Ok(pattern)
        };
        let stored_patterns =
            pattern_values.iter().map(|value| parse_pattern(keys.patterns, value)).collect::<Result<_>>()?;
        let probe_pattern = probe_value.map(|value| parse_pattern(keys.probe, value)).transpose()?;

        let unit_count = unit_count
            .unwrap_or_else(|| column_count.map_or(DEFAULT_SIDE_LENGTH, |count| count.min(MAX_SIDE_LENGTH)).pow(2));
        let dimensions = match column_count {
            Some(column_count) => PatternDimensions { column_count: column_count.min(unit_count), unit_count },
            None => PatternDimensions::from_unit_count(unit_count),
        };
        Ok(Self { keys, dimensions, stored_patterns, probe_pattern, off_value })
    }

    /// Returns a list of numbers for up to 16 units, as in textbook exercises, and an ASCII bitmap otherwise.
    pub fn serialize_pattern(&self, pattern: &[bool]) -> SettingValue {
        const MAX_NUMERIC_PATTERN_LENGTH: usize = 16;
        if pattern.len() <= MAX_NUMERIC_PATTERN_LENGTH {
            return encode_pattern(pattern, self.off_value).into();
        }
        let format_row =
            |row: &[bool]| row.iter().map(|&is_on| if is_on { '#' } else { '.' }).chain(['\n']).collect::<String>();
        pattern.chunks(self.dimensions.column_count).map(format_row).collect::<String>().into()
    }

    /// Returns the keys and values from which [`Self::from_settings`] reconstructs this set.
    pub fn to_settings(&self) -> [(String, SettingValue); 3] {
        let patterns_value = if self.stored_patterns.is_empty() {
            SettingValue::Unset
        } else {
            self.stored_patterns.iter().map(|pattern| self.serialize_pattern(pattern)).collect()
        };
        let probe_value =
            self.probe_pattern.as_ref().map_or(SettingValue::Unset, |probe| self.serialize_pattern(probe));
        [
            (self.keys.patterns.into(), patterns_value),
            (self.keys.probe.into(), probe_value),
            (self.keys.column_count.into(), self.dimensions.column_count.into()),
        ]
    }
}

/// Returns the first 0 or −1 in the numeric `patterns`, or −1 if there is neither.
fn infer_off_value<'a>(patterns: impl Iterator<Item = &'a SettingValue>) -> f64 {
    let mut entries = patterns.filter_map(SettingValue::as_slice).flatten().filter_map(SettingValue::as_f64);
    // Adding 0 converts −0 to 0.
    entries.find(|&entry| entry == 0.0 || entry == -1.0).unwrap_or(-1.0) + 0.0
}

/// Returns `None` unless `value` is a list whose entries are all 1 or `off_value`.
fn parse_numeric_pattern(value: &SettingValue, off_value: f64) -> Option<Vec<bool>> {
    let parse_entry = |entry: &SettingValue| {
        let number = entry.as_f64()?;
        (number == 1.0 || number == off_value).then_some(number == 1.0)
    };
    value.as_slice()?.iter().map(parse_entry).collect()
}

/// Returns the pattern and its width. Rows end with a newline or `/`; only the last may be shorter than the first.
fn parse_ascii_bitmap(bitmap: &str) -> Option<(Vec<bool>, usize)> {
    let rows: Vec<_> = bitmap.split(['\n', '/']).map(str::trim).filter(|row| !row.is_empty()).collect();
    let width = rows.first()?.len();
    let (last_row, complete_rows) = rows.split_last()?;
    if last_row.len() > width || complete_rows.iter().any(|row| row.len() != width) {
        return None;
    }
    let parse_cell = |cell: u8| b"#.".contains(&cell).then_some(cell == b'#');
    let pattern = rows.iter().flat_map(|row| row.bytes()).map(parse_cell).collect::<Option<_>>()?;
    Some((pattern, width))
}

/// Maps each unit of `pattern` to 1 if it is on, and to `off_value` otherwise.
pub fn encode_pattern(pattern: &[bool], off_value: f64) -> Vec<f64> {
    pattern.iter().map(|&is_on| if is_on { 1.0 } else { off_value }).collect()
}

/// Returns the number of units in which `a` and `b` differ.
pub fn compute_hamming_distance(a: &[bool], b: &[bool]) -> usize {
    a.iter().zip(b).map(|(a, b)| u32::from(a != b)).sum::<u32>() as usize
}

/// Returns the normalized bipolar dot product: 1 for equal patterns, −1 for inverses, and about 0 if uncorrelated.
pub fn compute_overlap(a: &[bool], b: &[bool]) -> f64 {
    (a.len() as f64 - 2.0 * compute_hamming_distance(a, b) as f64) / a.len() as f64
}

/// Returns a pattern in which each unit is on with probability ½.
pub fn generate_random_pattern(unit_count: usize, rng: &mut SeededRng) -> Vec<bool> {
    (0..unit_count).map(|_| rng.next_u64() >> 63 == 1).collect()
}

/// Returns `pattern` with a random `fraction` of its units flipped, rounded to the nearest number of units.
pub fn flip_random_bits(pattern: &[bool], fraction: f64, rng: &mut SeededRng) -> Vec<bool> {
    let mut unit_indices = Vec::from_iter(0..pattern.len());
    rng.shuffle_items(&mut unit_indices);
    let flip_count = (fraction * pattern.len() as f64).round() as usize;
    let mut noisy_pattern = pattern.to_vec();
    for &unit in unit_indices.iter().take(flip_count) {
        noisy_pattern[unit] ^= true;
    }
    noisy_pattern
}

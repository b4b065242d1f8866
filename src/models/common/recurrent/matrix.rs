//! A dense weight matrix with thresholds.

use super::{RecurrentSettingKeys, WeightSource};
use crate::error::{Error, Result, validate_setting_length};
use crate::i18n::number;
use crate::limits::Limit;
use crate::math::decimal::find_nearby_decimal;
use crate::settings::{SettingValue, SettingsMap};
use crate::t;

/// A square matrix W and one threshold per unit.
#[derive(Clone, Debug, Default)]
pub struct WeightMatrix {
    /// In row-major order.
    weights: Vec<f64>,
    pub thresholds: Vec<f64>,
}

impl WeightMatrix {
    pub fn new_zeroed(unit_count: usize) -> Self {
        Self { weights: vec![0.0; unit_count * unit_count], thresholds: vec![0.0; unit_count] }
    }

    /// Reads `keys.weights` and `keys.thresholds`. Returns `None` if the weights are unset, and an error if the matrix
    /// is empty, is not square or exceeds [`Limit::RECURRENT_UNITS`], or unless there is one threshold per row.
    pub fn from_settings(settings: &SettingsMap, keys: RecurrentSettingKeys) -> Result<Option<Self>> {
        let Some(rows) = settings.get_value(keys.weights).as_slice() else { return Ok(None) };
        let unit_count = rows.len();
        Limit::RECURRENT_UNITS.check_count_for_key(keys.weights, unit_count)?;
        let rows: Vec<_> = rows.iter().map(|row| row.as_slice().unwrap_or_default()).collect();
        if rows.is_empty() || rows.iter().any(|row| row.len() != unit_count) {
            return Err(Error::from_key(keys.weights, t!("recurrent.not_square", count = unit_count.max(1))));
        }
        let mut weights = Vec::with_capacity(unit_count * unit_count);
        for row in rows {
            weights.extend(row.iter().filter_map(SettingValue::as_f64));
        }
        Ok(Some(Self { weights, thresholds: Self::read_thresholds(settings, keys, unit_count)? }))
    }

    /// Reads `keys.thresholds`, which defaults to zeros. Returns an error unless it has `unit_count` entries.
    pub fn read_thresholds(settings: &SettingsMap, keys: RecurrentSettingKeys, unit_count: usize) -> Result<Vec<f64>> {
        let thresholds: Vec<f64> = settings.get_value_as(keys.thresholds).unwrap_or_else(|| vec![0.0; unit_count]);
        validate_setting_length(keys.thresholds, thresholds.len(), unit_count)?;
        Ok(thresholds)
    }

    /// Returns the incoming weights of `unit`.
    pub fn get_row(&self, unit: usize) -> &[f64] {
        &self.weights[unit * self.count_units()..][..self.count_units()]
    }

    /// Adds `weight` to both w_ij and w_ji. `i` and `j` must differ.
    pub fn add_symmetric_weight(&mut self, i: usize, j: usize, weight: f64) {
        let unit_count = self.count_units();
        self.weights[i * unit_count + j] += weight;
        self.weights[j * unit_count + i] += weight;
    }

    /// Replaces each weight and threshold with the short decimal within `RELATIVE_TOLERANCE` of it, if there is one.
    /// For example, 0.1 + 0.2 becomes 0.3. The tolerance is relative to the largest entry.
    pub fn snap_entries_to_short_decimals(&mut self) {
        const RELATIVE_TOLERANCE: f64 = 1e-14;
        let max_magnitude = self.weights.iter().chain(&self.thresholds).fold(0.0, |max, entry| entry.abs().max(max));
        for entry in self.weights.iter_mut().chain(&mut self.thresholds).filter(|entry| entry.fract() != 0.0) {
            *entry = find_nearby_decimal(*entry, RELATIVE_TOLERANCE * max_magnitude).unwrap_or(*entry);
        }
    }

    /// Returns the first [i, j] with i < j and w_ij ≠ w_ji.
    pub fn find_asymmetric_pair(&self) -> Option<[usize; 2]> {
        let mut pairs = (0..self.count_units()).flat_map(|j| (0..j).map(move |i| [i, j]));
        pairs.find(|&[i, j]| self.get_weight(i, j) != self.get_weight(j, i))
    }

    /// Returns an error for the setting `key` that names the first asymmetric pair of weights, if there is one.
    pub fn validate_symmetry(&self, key: &str) -> Result<()> {
        let Some([i, j]) = self.find_asymmetric_pair() else { return Ok(()) };
        let weight_ij = number::format_round_trip(self.get_weight(i, j));
        let weight_ji = number::format_round_trip(self.get_weight(j, i));
        let message = t!("recurrent.not_symmetric", a = i + 1, b = j + 1, weight_ab = weight_ij, weight_ba = weight_ji);
        Err(Error::from_key(key, message))
    }
}

impl WeightSource for WeightMatrix {
    fn count_units(&self) -> usize {
        self.thresholds.len()
    }

    fn get_weight(&self, unit: usize, input: usize) -> f64 {
        self.weights[unit * self.count_units() + input]
    }

    fn get_threshold(&self, unit: usize) -> f64 {
        self.thresholds[unit]
    }
}

//! Code shared by the fully connected recurrent models: discrete Hopfield, continuous Hopfield and Boltzmann.
//!
//! net_i = Σ_j w_ij x_j − θ_i, and E = −½ xᵀWx + xᵀθ.

pub mod equations;
mod keys;
pub mod landscape;
mod matrix;
mod net_input_evaluator;
mod threshold_unit;

pub use keys::RecurrentSettingKeys;
pub use matrix::WeightMatrix;
pub use net_input_evaluator::{NetInputCache, NetInputEvaluator};
pub use threshold_unit::TieBreak;

use crate::error::{Error, Result, validate_setting_length};
use crate::models::{Change, GeneralSettings, Model, get_next_seed};
use crate::settings::{SettingValue, SettingsMap};
use crate::t;

/// Read access to weights and thresholds, independent of their storage format.
pub trait WeightSource {
    fn count_units(&self) -> usize;

    /// Returns w_ij, the weight from unit j = `input` to unit i = `unit`.
    fn get_weight(&self, unit: usize, input: usize) -> f64;

    fn get_threshold(&self, unit: usize) -> f64;

    /// Returns W with one row of incoming weights per unit.
    fn to_weight_rows(&self) -> Vec<Vec<f64>> {
        let unit_count = self.count_units();
        (0..unit_count).map(|unit| (0..unit_count).map(|input| self.get_weight(unit, input)).collect()).collect()
    }

    fn list_thresholds(&self) -> Vec<f64> {
        (0..self.count_units()).map(|unit| self.get_threshold(unit)).collect()
    }
}

/// The interface that the shared recurrent views require of a model.
pub trait RecurrentModel: Model {
    const KEYS: RecurrentSettingKeys;

    fn get_weight_source(&self) -> &dyn WeightSource;

    /// Returns x, the output of each unit.
    fn compute_outputs(&self, state: &Self::State) -> Vec<f64>;

    /// Returns the changes that unset the initial state and advance `seed`, so that a new initial state is sampled.
    fn build_reseed_changes(seed: u64) -> [Change; 2] {
        [
            Change::set_setting(Self::KEYS.initial_state, SettingValue::Unset),
            Change::set_setting(GeneralSettings::KEYS.seed, get_next_seed(seed)),
        ]
    }
}

/// Returns an error if `settings` contains more than one of `keys`, which are alternative definitions of the weights.
pub fn validate_exclusive_keys(settings: &SettingsMap, keys: &[&str]) -> Result<()> {
    let present_keys: Vec<&str> = keys.iter().copied().filter(|key| settings.contains_key(key)).collect();
    match present_keys[..] {
        [first, second, ..] => Err(Error::from_key(second, t!("recurrent.one_source", first = first, second = second))),
        _ => Ok(()),
    }
}

/// Reads the setting `key` as a list of [x, y] points. Returns an error if a point does not have two coordinates.
pub fn read_coordinates(settings: &SettingsMap, key: &str) -> Result<Option<Vec<[f64; 2]>>> {
    let parse_point = |point: Vec<f64>| validate_setting_length(key, point.len(), 2).map(|()| [point[0], point[1]]);
    let points = settings.get_value_as::<Vec<Vec<f64>>>(key);
    points.map(|points| points.into_iter().map(parse_point).collect()).transpose()
}

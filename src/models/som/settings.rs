//! The settings of the `[som]` TOML table: declaration, defaults, visibility and validation.

use super::Grid;
use crate::data::edit::validate_numbers;
use crate::data::{Dataset, ScalingMethod};
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::models::{DataSettings, ExperimentConfig, StopCriteria, UpdateOrder};
use crate::settings::SettingGroup::{Advanced, Learning, Network};
use crate::settings::{SettingSpec, SettingValue, SettingsMap, ValueSchema};
use crate::{choices, settings, t};

choices! {
    /// The arrangement of the units on the grid.
    pub enum Topology {
        Rectangular = "rectangular",
        Hexagonal = "hexagonal",
        Chain = "chain",
        Ring = "ring",
    }
}

impl Topology {
    /// Returns true if the grid has a single row.
    pub fn is_one_dimensional(self) -> bool {
        matches!(self, Self::Chain | Self::Ring)
    }
}

choices! {
    /// The function h that scales a unit's update by its grid distance from the BMU.
    pub enum NeighborhoodFunction {
        Gaussian = "gaussian",
        Bubble = "bubble",
    }
}

choices! {
    /// The function by which the learning rate and the radius decrease during training.
    pub enum Decay {
        None = "none",
        Linear = "linear",
        Exponential = "exponential",
        Inverse = "inverse",
        PerEpoch = "per-epoch",
    }
}

impl Decay {
    /// Returns true if the decay reaches `final_learning_rate` and `final_radius` after `decay_epochs`.
    pub fn has_final_value(self) -> bool {
        !matches!(self, Self::None | Self::PerEpoch)
    }
}

choices! {
    /// The distribution of the initial weights.
    pub enum InitializationScheme {
        /// Uniform in a small box at the center of the input ranges.
        Center = "centre",
        /// Uniform over the input ranges.
        Uniform = "uniform",
        /// Randomly selected training samples.
        Samples = "samples",
    }
}

const SIDE_LENGTH_SCHEMA: ValueSchema = ValueSchema::from_integer_range(1, 65_536);
const DECAY_FACTOR_SCHEMA: ValueSchema = ValueSchema::from_number_range_with_slider([0.0, 1.0], [0.5, 1.0]);

settings! {
    pub struct SomSettings in "som." {
        topology: Topology = Topology::Rectangular => SettingSpec::new(Network, Topology::SCHEMA).with_restart();
        row_count as "rows": usize = 10 => SettingSpec::new(Network, SIDE_LENGTH_SCHEMA).with_restart();
        column_count as "columns": usize = 10 => SettingSpec::new(Network, SIDE_LENGTH_SCHEMA).with_restart();
        /// At most 1: a larger value would overshoot the sample, and training could diverge.
        learning_rate as "rate": f64 = 0.5 => SettingSpec::new(Learning, ValueSchema::from_number_range_with_slider([0.0, 1.0], [0.0, 1.0]));
        radius: f64 = 5 => SettingSpec::new(Learning, ValueSchema::from_number_range_with_slider([0.0, 1e6], [0.0, 15.0]));
        decay: Decay = Decay::Exponential => SettingSpec::new(Learning, Decay::SCHEMA);
        rate_decay_factor as "rate_factor": f64 = 0.9 => SettingSpec::new(Learning, DECAY_FACTOR_SCHEMA);
        radius_decay_factor as "radius_factor": f64 = 0.9 => SettingSpec::new(Learning, DECAY_FACTOR_SCHEMA);
        neighborhood as "neighbourhood": NeighborhoodFunction = NeighborhoodFunction::Gaussian => SettingSpec::new(Advanced, NeighborhoodFunction::SCHEMA);
        final_learning_rate as "final_rate": f64 = 0.05 => SettingSpec::new(Advanced, ValueSchema::from_number_range_with_slider([0.0, 1.0], [0.001, 1.0]));
        final_radius: f64 = 0.2 => SettingSpec::new(Advanced, ValueSchema::from_number_range_with_slider([0.0, 1e6], [0.1, 3.0]));
        decay_epochs: f64 = 1 => SettingSpec::new(Advanced, ValueSchema::from_number_range(0.0, ValueSchema::MAX_MAGNITUDE));
        order: UpdateOrder = "shuffled" => SettingSpec::new(Advanced, UpdateOrder::get_schema());
        initialization as "start": InitializationScheme = InitializationScheme::Center => SettingSpec::new(Advanced, InitializationScheme::SCHEMA).with_restart();
        /// One row per unit, in the space of the scaled inputs. It overrides `initialization`.
        initial_weights as "weights": Option<Vec<Vec<f64>>> = SettingValue::Unset => SettingSpec::new(Advanced, ValueSchema::from_array_depth(2)).with_restart();
    }
}

/// The settings whose defaults depend on whether `initial_weights` is set.
pub(super) const WEIGHT_DEPENDENT_KEYS: [&str; 5] = [
    SomSettings::KEYS.row_count.name,
    SomSettings::KEYS.column_count.name,
    SomSettings::KEYS.order.name,
    SomSettings::KEYS.decay.name,
    DataSettings::KEYS.scale.name,
];

/// Returns the row and column counts, inferring an unset count from `initial_weights` or the topology.
fn infer_grid_size(explicit_settings: &SettingsMap, is_one_dimensional: bool) -> [usize; 2] {
    const DEFAULT_SIDE_LENGTH: usize = 10;
    const DEFAULT_CHAIN_LENGTH: usize = 40;
    let keys = SomSettings::KEYS;
    let row_count = explicit_settings.get_typed_value(keys.row_count);
    let column_count = explicit_settings.get_typed_value(keys.column_count);
    let unit_count = explicit_settings.get_value(keys.initial_weights).as_slice().map(<[SettingValue]>::len);
    match (row_count, column_count, unit_count) {
        (Some(row_count), Some(column_count), _) => [row_count, column_count],
        (None, Some(column_count), Some(unit_count)) => [(unit_count / column_count).max(1), column_count],
        (_, None, Some(unit_count)) => {
            let row_count = row_count.unwrap_or(1);
            [row_count, (unit_count / row_count).max(1)]
        }
        (None, _, None) if is_one_dimensional => [1, column_count.unwrap_or(DEFAULT_CHAIN_LENGTH)],
        (_, _, None) => [row_count.unwrap_or(DEFAULT_SIDE_LENGTH), column_count.unwrap_or(DEFAULT_SIDE_LENGTH)],
    }
}

/// Returns the length of the run in epochs, which may be fractional, if an explicit stopping criterion limits it.
fn compute_epoch_limit(explicit_settings: &SettingsMap, epoch_length: usize) -> Option<f64> {
    let keys = StopCriteria::KEYS;
    let max_epochs = explicit_settings.get_value_as::<f64>(keys.max_epochs);
    let max_steps_in_epochs =
        explicit_settings.get_value_as::<f64>(keys.max_steps).map(|max_steps| max_steps / epoch_length as f64);
    let epoch_limit = max_epochs.into_iter().chain(max_steps_in_epochs).reduce(f64::min);
    epoch_limit.or(explicit_settings.get_value_as(keys.default_max_epochs))
}

pub(super) fn compute_defaults(explicit_settings: &SettingsMap, data: &Dataset) -> Vec<(&'static str, SettingValue)> {
    /// The approximate length of a run that has no explicit stopping criterion.
    const TARGET_STEP_COUNT: usize = 20_000;
    let keys = SomSettings::KEYS;
    let sample_count = data.train.count_rows();
    let is_one_dimensional = explicit_settings.get_typed_value(keys.topology).is_some_and(Topology::is_one_dimensional);
    let [row_count, column_count] = infer_grid_size(explicit_settings, is_one_dimensional);
    let radius = if is_one_dimensional {
        (row_count * column_count) as f64 / 4.0
    } else {
        row_count.max(column_count) as f64 / 2.0
    };

    let epoch_length =
        explicit_settings.get_value(keys.order).as_slice().map_or(sample_count, <[SettingValue]>::len).max(1);
    let default_max_epochs = (TARGET_STEP_COUNT / epoch_length).clamp(2, 200);
    let decay_epochs = compute_epoch_limit(explicit_settings, epoch_length).unwrap_or(default_max_epochs as f64);

    // The final learning rate is 45% divided by the number of samples per unit, limited to 2% to 30%:
    // a low rate averages out the noise of many samples, and a high rate is needed to fit few samples.
    let final_rate_percent = (45 * row_count * column_count / sample_count.max(1)).clamp(2, 30);

    let mut defaults = vec![
        (keys.final_learning_rate.name, (final_rate_percent as f64 / 100.0).into()),
        (keys.row_count.name, row_count.into()),
        (keys.column_count.name, column_count.into()),
        (keys.radius.name, radius.min(1e6).into()),
        (keys.decay_epochs.name, decay_epochs.into()),
        (StopCriteria::KEYS.default_max_epochs.name, default_max_epochs.into()),
    ];
    if explicit_settings.get_value(keys.initial_weights).as_slice().is_some() {
        defaults.extend([(keys.order.name, "cyclic".into()), (keys.decay.name, Decay::None.into())]);
    } else if explicit_settings.contains_key(DataSettings::KEYS.source) {
        defaults.push((DataSettings::KEYS.scale.name, ScalingMethod::Standard.into()));
    }
    defaults
}

/// Reads individual keys rather than [`SomSettings`], because it is called often and `initial_weights` can be large.
pub(super) fn is_setting_visible(key: &str, config: &ExperimentConfig) -> bool {
    let keys = SomSettings::KEYS;
    let settings = &config.resolved_settings;
    let decay = settings.get_typed_value(keys.decay).unwrap_or(Decay::None);
    let has_neighborhood = settings.get_typed_value(keys.radius) != Some(0.0);
    if key == keys.row_count {
        let is_one_dimensional = settings.get_typed_value(keys.topology).is_some_and(Topology::is_one_dimensional);
        !is_one_dimensional || settings.get_typed_value(keys.row_count) != Some(1)
    } else if key == keys.neighborhood {
        has_neighborhood
    } else if key == keys.rate_decay_factor {
        decay == Decay::PerEpoch
    } else if key == keys.radius_decay_factor {
        decay == Decay::PerEpoch && has_neighborhood
    } else if key == keys.final_learning_rate || key == keys.decay_epochs {
        decay.has_final_value()
    } else if key == keys.final_radius {
        decay.has_final_value() && has_neighborhood
    } else if key == keys.initialization {
        !settings.contains_key(keys.initial_weights)
    } else {
        true
    }
}

/// Returns an error if `grid` exceeds [`Limit::SOM_UNITS`] or its weight count exceeds [`Limit::CELLS`],
/// or if `order` or `initial_weights` does not match `grid` and `data`.
pub(super) fn validate_settings(settings: &SomSettings, grid: Grid, data: &Dataset) -> Result<()> {
    let keys = SomSettings::KEYS;
    let unit_count = grid.count_units();
    let longer_side_key = if settings.row_count > settings.column_count { keys.row_count } else { keys.column_count };
    Limit::SOM_UNITS.check_count_for_key(longer_side_key, unit_count)?;
    Limit::CELLS.check_count_for_key(longer_side_key, unit_count * data.count_features())?;
    settings.order.validate_indices(keys.order.name, data.train.count_rows())?;
    let Some(rows) = &settings.initial_weights else { return Ok(()) };
    if rows.len() != unit_count {
        let message = t!("som.weight_rows", actual = rows.len(), units = unit_count);
        return Err(Error::from_key(keys.initial_weights, message));
    }
    for (row_index, row) in rows.iter().enumerate() {
        if let Err(error) = validate_numbers(row, data.count_features()) {
            let message = t!("data.in_row", row = row_index + 1, message = error.message);
            return Err(Error::from_key(keys.initial_weights, message));
        }
    }
    Ok(())
}

/// Returns the key of `initial_weights`, if it is set and its values were copied from training samples.
pub(super) fn find_sample_initialized_weights_key(settings: &SettingsMap) -> Option<&'static str> {
    let keys = SomSettings::KEYS;
    let is_sampled = settings.get_typed_value(keys.initialization) == Some(InitializationScheme::Samples);
    (is_sampled && settings.contains_key(keys.initial_weights)).then_some(keys.initial_weights.name)
}

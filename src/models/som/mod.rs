//! Kohonen's self-organizing map (SOM).
//!
//! For a sample x, the best-matching unit (BMU) c minimizes D = ‖x − w‖², and every unit is updated by
//! w ← w + η·h·(x − w). With d the unit's grid distance from c, the Gaussian neighborhood is h = exp(−d² / 2σ²);
//! the bubble neighborhood is h = 1 for d ≤ σ, and 0 otherwise.
//!
//! w is [`State::weights`]; η and σ are `learning_rate` and `radius` after the [`DecaySchedule`] is applied;
//! c, D and h of the last step are in [`Scratch`].

mod diagnostics;
mod exact;
mod explain;
mod grid;
mod initialization;
mod k_means;
mod kernel;
mod metrics;
mod model;
mod neighborhood;
mod results;
mod schedule;
mod settings;
mod weights;

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

pub use explain::{COMPETITION_PHASE, COOPERATION_PHASE, get_unit_highlight_id, get_weight_highlight_id};
pub use grid::Grid;
pub use kernel::Scratch;
pub use metrics::{MapMetrics, compute_accuracy};
pub use results::{ClassificationResults, SomResults};
pub use schedule::{DecaySchedule, SchedulePosition};
pub use settings::{Decay, InitializationScheme, NeighborhoodFunction, SomSettings, Topology};
pub use weights::Weights;

use crate::data::{Dataset, DatasetScaler};
use crate::models::common::arithmetic::{Arithmetic, ExactState};
use crate::models::{Change, GeneralSettings, get_next_seed};
use crate::settings::{SettingValue, SettingsMap};

/// k-means is skipped if one of its iterations requires more multiplications than this.
const MAX_K_MEANS_ITERATION_COST: usize = 300_000;

/// The settings, grid and scaled training data of a self-organizing map.
pub struct Som {
    pub settings: SomSettings,
    pub grid: Grid,
    pub schedule: DecaySchedule,
    pub data: Arc<Dataset>,
    pub scaler: Arc<DatasetScaler>,
    seed: u64,
    arithmetic: Arithmetic,
    resolved_settings: Arc<SettingsMap>,
    /// The scaled training inputs, in row-major order.
    scaled_samples: Vec<f64>,
    grid_distances: neighborhood::GridDistanceTable,
    k_means_centroids: OnceLock<Weights>,
}

/// The weights and the position in the decay schedule.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    /// In the space of the scaled inputs.
    pub weights: Weights,
    #[serde(rename = "moment")]
    pub schedule_position: SchedulePosition,
    /// The number of steps with a positive learning rate.
    #[serde(rename = "updates")]
    pub update_count: u64,
    /// `weights` as rational numbers, while the run uses exact arithmetic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "exact")]
    exact_state: Option<ExactState>,
}

impl Som {
    pub fn count_inputs(&self) -> usize {
        self.data.count_features()
    }

    /// Returns the scaled inputs of each training sample.
    pub fn iter_scaled_samples(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.scaled_samples.chunks_exact(self.count_inputs())
    }

    /// Returns the scaled inputs of one training sample.
    #[inline]
    pub fn get_scaled_sample(&self, sample_index: usize) -> &[f64] {
        &self.scaled_samples[sample_index * self.count_inputs()..][..self.count_inputs()]
    }

    /// Returns true if `radius` is 0, so that only the BMU is updated and the grid has no effect.
    pub fn is_winner_take_all(&self) -> bool {
        self.settings.radius == 0.0
    }

    /// Returns the cached k-means centroids, with k equal to the number of units.
    /// Returns `None` if there are fewer samples than units, or if an iteration exceeds `MAX_K_MEANS_ITERATION_COST`.
    pub fn get_k_means_centroids(&self) -> Option<&Weights> {
        let unit_count = self.grid.count_units();
        let sample_count = self.data.train.count_rows();
        let iteration_cost = sample_count.saturating_mul(self.estimate_bmu_search_cost());
        if sample_count < unit_count || iteration_cost > MAX_K_MEANS_ITERATION_COST {
            return None;
        }
        Some(self.k_means_centroids.get_or_init(|| {
            let samples: Vec<_> = self.iter_scaled_samples().collect();
            k_means::compute_centroids(&samples, unit_count)
        }))
    }

    /// Returns the changes that sample new initial weights and preserve the resolved values of the other settings.
    pub fn build_reinitialization_changes(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        if self.settings.initial_weights.is_some() {
            changes.extend(self.iter_weight_dependent_settings().map(|(key, value)| Change::set_setting(key, value)));
        }
        changes.push(Change::set_setting(SomSettings::KEYS.initial_weights, SettingValue::Unset));
        changes.push(Change::set_setting(GeneralSettings::KEYS.seed, get_next_seed(self.seed)));
        changes
    }

    /// Returns the resolved values of the settings whose defaults depend on whether `initial_weights` is set.
    fn iter_weight_dependent_settings(&self) -> impl Iterator<Item = (&'static str, SettingValue)> {
        settings::WEIGHT_DEPENDENT_KEYS.into_iter().map(|key| (key, self.resolved_settings.get_value(key).clone()))
    }

    /// Returns the approximate cost, in multiplications, of finding the BMU of one sample: per unit, one for each
    /// input and one for the comparison, halved for SIMD, plus a fixed overhead of 20.
    fn estimate_bmu_search_cost(&self) -> usize {
        self.grid.count_units() * (self.count_inputs() + 1) / 2 + 20
    }
}

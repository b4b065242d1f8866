//! The continuous Hopfield network.
//!
//! dy_i/dt = −y_i/τ + Σ_j w_ij x_j − θ_i, with x = f(y), and
//! E = −½ xᵀWx + xᵀθ + (1/τ) Σ ∫ f⁻¹, where each integral is from f(0) to x_i.
//!
//! y is [`State::potentials`]; x and dy/dt are in [`Scratch::current_dynamics`];
//! W and θ are [`ContinuousHopfield::connectivity`].

mod activation;
mod diagnostics;
mod explain;
mod kernel;
mod model;
mod results;
mod settings;
pub mod tsp;

use serde::{Deserialize, Serialize};

pub use activation::Activation;
pub use kernel::Dynamics;
pub use results::{ContinuousHopfieldResults, TourResults};
pub use settings::ContinuousHopfieldSettings;

use self::tsp::TspInstance;
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::models::common::recurrent::{
    RecurrentModel, WeightMatrix, WeightSource, read_coordinates, validate_exclusive_keys,
};
use crate::settings::SettingsMap;
use crate::t;

/// The maximum number of units whose output is recorded as a metric.
pub const MAX_RECORDED_UNITS: usize = 16;
/// The network has converged when every |dy/dt| is below this value.
const CONVERGENCE_TOLERANCE: f64 = 1e-7;

/// The definition of W and θ.
pub enum Connectivity {
    Explicit(WeightMatrix),
    /// Derived from a traveling salesman problem.
    Tsp(TspInstance),
}

/// The settings and weights of a continuous Hopfield network.
pub struct ContinuousHopfield {
    pub settings: ContinuousHopfieldSettings,
    pub connectivity: Connectivity,
    seed: u64,
    /// True if `initial_potentials` is set and the network qualifies for exact arithmetic. Net inputs are then exact,
    /// so that terms that cancel in decimal arithmetic give 0.
    has_exact_net_inputs: bool,
}

/// The state of the numerical integration.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    #[serde(rename = "y")]
    pub potentials: Vec<f64>,
    pub time: f64,
    /// Δt of the last step. The next Δt is at most twice this value.
    #[serde(rename = "stride")]
    pub last_time_step: f64,
    #[serde(rename = "steps")]
    step_count: u64,
}

/// The dynamics after and before the last step.
#[derive(Clone, Debug)]
pub struct Scratch {
    pub current_dynamics: Dynamics,
    pub previous_dynamics: Dynamics,
}

impl Connectivity {
    /// Returns an error if `cities` is combined with `weights`, `thresholds` or an activation other than the sigmoid,
    /// or if the cities or the weights are invalid. Explicit weights must be symmetric.
    fn from_settings(resolved_settings: &SettingsMap, settings: &ContinuousHopfieldSettings) -> Result<Self> {
        let keys = ContinuousHopfieldSettings::KEYS;
        validate_exclusive_keys(resolved_settings, &[keys.cities.name, keys.weights.name])?;
        validate_exclusive_keys(resolved_settings, &[keys.cities.name, keys.thresholds.name])?;
        let Some(cities) = read_coordinates(resolved_settings, keys.cities.name)? else {
            let matrix = WeightMatrix::from_settings(resolved_settings, ContinuousHopfield::KEYS)?.unwrap_or_default();
            matrix.validate_symmetry(keys.weights.name)?;
            return Ok(Self::Explicit(matrix));
        };
        Limit::RECURRENT_UNITS.check_count_for_key(keys.cities, cities.len() * cities.len())?;
        if settings.activation != Activation::Sigmoid {
            return Err(Error::from_key(keys.activation, t!("tsp.needs_sigmoid")));
        }
        Ok(Self::Tsp(TspInstance::new(cities, settings)))
    }

    pub fn as_weight_source(&self) -> &dyn WeightSource {
        match self {
            Self::Explicit(matrix) => matrix,
            Self::Tsp(tsp) => tsp,
        }
    }
}

impl ContinuousHopfield {
    pub fn count_units(&self) -> usize {
        self.connectivity.as_weight_source().count_units()
    }

    /// Returns `None` if the weights are explicit.
    pub fn get_tsp_instance(&self) -> Option<&TspInstance> {
        if let Connectivity::Tsp(tsp) = &self.connectivity { Some(tsp) } else { None }
    }

    /// Returns the units whose outputs are recorded: the first units or, for a TSP, each city at tour position 0.
    fn iter_recorded_units(&self) -> impl Iterator<Item = usize> + use<> {
        let stride = self.get_tsp_instance().map_or(1, |tsp| tsp.cities.len().max(1));
        (0..self.count_units()).step_by(stride).take(MAX_RECORDED_UNITS)
    }
}

//! The discrete Hopfield network.
//!
//! x_i ← sgn(net_i), with net_i = Σ_j w_ij x_j − θ_i, for one unit per step (asynchronous) or all units (synchronous).
//! E = −½ xᵀWx + xᵀθ, and a change of one unit gives ΔE = −Δx_i net_i − ½ w_ii Δx_i².
//!
//! x is [`State::unit_states`]; W and θ are [`Hopfield::net_input_evaluator`].

pub mod capacity;
pub mod convergence;
mod diagnostics;
mod explain;
mod kernel;
mod learning_rules;
mod model;
mod results;
mod settings;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

pub use results::{HopfieldResults, PatternStability, RecallOutcome};
pub use settings::{DiagonalMode, HopfieldSettings, LearningRule, UpdateMode};

use crate::data::pattern_keys::PatternKeys;
use crate::data::patterns::PatternSet;
use crate::models::common::recurrent::landscape::EnergyLandscape;
use crate::models::common::recurrent::{NetInputCache, NetInputEvaluator, WeightSource};

/// The maximum number of stored patterns whose overlap is recorded as a metric.
pub const MAX_RECORDED_PATTERNS: usize = 32;

/// The settings, patterns and weights of a discrete Hopfield network.
pub struct Hopfield {
    pub settings: HopfieldSettings,
    /// `patterns.probe_pattern`, the initial state, is always `Some`.
    pub patterns: PatternSet,
    pub net_input_evaluator: NetInputEvaluator,
    /// The first [i, j] with w_ij ≠ w_ji.
    pub asymmetric_pair: Option<[usize; 2]>,
    pattern_stability: OnceLock<Vec<PatternStability>>,
    landscape: OnceLock<Option<EnergyLandscape>>,
    is_positive_semidefinite: OnceLock<Option<bool>>,
}

/// The unit states, and the data for convergence and cycle detection.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// True for each unit whose output is 1.
    #[serde(rename = "on")]
    pub unit_states: Vec<bool>,
    #[serde(rename = "flips")]
    pub flip_count: u64,
    #[serde(rename = "changed_in_epoch")]
    pub has_changed_in_epoch: bool,
    /// Maps the hash of the state at the end of each earlier epoch to its sequence number.
    #[serde(rename = "seen")]
    pub visited_state_hashes: BTreeMap<[u64; 2], usize>,
    /// The period, in epochs, of the cycle that stopped the run.
    #[serde(rename = "period")]
    pub cycle_period: Option<usize>,
    /// −½ x(t)ᵀW x(t−1) + ½ θᵀ(x(t) + x(t−1)), after a synchronous step.
    pub two_step_energy: Option<f64>,
}

/// The cache for the current state, and the intermediate values of the last step.
#[derive(Clone, Debug)]
pub struct Scratch {
    pub net_input_cache: NetInputCache,
    /// One value after an asynchronous step, and one per unit after a synchronous step.
    pub net_inputs: Vec<f64>,
}

impl Hopfield {
    pub const PATTERN_KEYS: PatternKeys = PatternKeys {
        patterns: HopfieldSettings::KEYS.patterns.name,
        probe: HopfieldSettings::KEYS.probe.name,
        column_count: HopfieldSettings::KEYS.column_count.name,
    };

    pub fn count_units(&self) -> usize {
        self.net_input_evaluator.count_units()
    }

    /// Returns true if W is given in the settings, and false if it is computed from the stored patterns.
    pub fn has_explicit_weights(&self) -> bool {
        self.net_input_evaluator.get_dense_matrix().is_some()
    }

    /// Returns the cached state transition graph, or `None` for more than `MAX_ENUMERATED_UNITS` units.
    pub fn get_energy_landscape(&self) -> Option<&EnergyLandscape> {
        let build_landscape =
            || EnergyLandscape::new(&self.net_input_evaluator, self.settings.tie_break, self.is_synchronous());
        self.landscape.get_or_init(build_landscape).as_ref()
    }

    fn is_synchronous(&self) -> bool {
        self.settings.update_mode == UpdateMode::Sync
    }
}

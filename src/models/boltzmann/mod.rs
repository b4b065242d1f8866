//! The Boltzmann machine, for Gibbs sampling and simulated annealing.
//!
//! An updated unit becomes 1 with probability 1 / (1 + e^(−net/T)), and 0 otherwise. At a constant temperature T,
//! the frequency of each state is proportional to e^(−E/T). After each epoch, T ← `cooling_factor` · T.
//!
//! x is [`State::unit_states`], T is [`State::temperature`], and W and θ are [`Boltzmann::net_input_evaluator`].

mod diagnostics;
mod explain;
mod kernel;
mod model;
mod problem;
mod quadratic;
mod results;
mod settings;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

pub use kernel::compute_on_probability;
pub use problem::{Graph, Problem};
pub use results::BoltzmannResults;
pub use settings::BoltzmannSettings;

use crate::math::exp;
use crate::math::random::SeededRng;
use crate::models::common::recurrent::landscape::{EnergyLandscape, MAX_ENUMERATED_UNITS, decode_state_index};
use crate::models::common::recurrent::{NetInputCache, NetInputEvaluator, TieBreak, WeightSource};

/// The maximum number of units for which the optimum is found by exhaustive search.
pub const MAX_EXHAUSTIVE_SEARCH_UNITS: usize = 20;
/// The lower bound of the temperature, which keeps net/T finite.
const MIN_TEMPERATURE: f64 = 1e-100;

/// The settings, optimization problem and weights of a Boltzmann machine.
pub struct Boltzmann {
    pub settings: BoltzmannSettings,
    pub problem: Problem,
    pub net_input_evaluator: NetInputEvaluator,
    pub initial_unit_states: Vec<bool>,
    seed: u64,
    greedy_solution: OnceLock<Solution>,
    optimal_solution: OnceLock<Option<Solution>>,
    landscape: OnceLock<Option<EnergyLandscape>>,
}

/// An assignment of all units, and its energy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Solution {
    #[serde(rename = "on")]
    pub unit_states: Vec<bool>,
    pub energy: f64,
}

/// The state of the Markov chain, and its statistics.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    /// True for each unit whose output is 1.
    #[serde(rename = "on")]
    pub unit_states: Vec<bool>,
    /// Updated incrementally on each flip, for the metrics and `best_solution`. Results recompute the energy.
    energy: f64,
    #[serde(rename = "best")]
    best_solution: Solution,
    pub temperature: f64,
    /// The value of the `initial_temperature` setting when cooling started. It detects an edit of that setting.
    #[serde(rename = "cooled_from")]
    initial_temperature: f64,
    #[serde(rename = "random")]
    rng: SeededRng,
    #[serde(rename = "flips")]
    pub flip_count: u64,
    /// The number of steps since the last edit of the settings or the state that ended in each state,
    /// indexed by `encode_state_index`.
    /// Empty for more than [`MAX_ENUMERATED_UNITS`] units.
    #[serde(rename = "visits")]
    pub state_histogram: Vec<u64>,
}

/// The cache for the current state, and the intermediate values of the last step.
#[derive(Clone, Debug)]
pub struct Scratch {
    pub net_input_cache: NetInputCache,
    pub net_input: f64,
    /// The random number in [0, 1) that was compared with the unit's probability.
    pub uniform_sample: f64,
}

impl Solution {
    /// Returns true if the energy exceeds that of `other` by more than the rounding tolerance.
    pub fn is_worse_than(&self, other: &Self) -> bool {
        const RELATIVE_TOLERANCE: f64 = 1e-9;
        self.energy - other.energy > RELATIVE_TOLERANCE * other.energy.abs()
    }
}

impl State {
    #[inline(always)]
    fn update_best_solution(&mut self) {
        if self.energy < self.best_solution.energy {
            self.best_solution.unit_states.copy_from_slice(&self.unit_states);
            self.best_solution.energy = self.energy;
        }
    }

    /// Returns `state_histogram` normalized to sum to 1, or `None` if it has no counts.
    pub fn compute_state_frequencies(&self) -> Option<Vec<f64>> {
        let total_count: f64 = self.state_histogram.iter().map(|&count| count as f64).sum();
        (total_count > 0.0).then(|| self.state_histogram.iter().map(|&count| count as f64 / total_count).collect())
    }
}

impl Boltzmann {
    pub fn count_units(&self) -> usize {
        self.net_input_evaluator.count_units()
    }

    pub fn create_solution(&self, unit_states: &[bool]) -> Solution {
        Solution { unit_states: unit_states.to_vec(), energy: self.net_input_evaluator.compute_energy(unit_states) }
    }

    /// Returns the lowest-energy state that the run has visited, with its energy recomputed.
    pub fn get_best_visited_solution(&self, state: &State) -> Solution {
        self.create_solution(&state.best_solution.unit_states)
    }

    /// Returns the fixed point that deterministic Hopfield updates reach from `initial_unit_states` (cached).
    pub fn get_greedy_solution(&self) -> &Solution {
        self.greedy_solution.get_or_init(|| {
            let mut unit_states = self.initial_unit_states.clone();
            self.net_input_evaluator.run_to_fixed_point(&mut unit_states);
            self.create_solution(&unit_states)
        })
    }

    /// Returns the cached global energy minimum, or `None` for more than [`MAX_EXHAUSTIVE_SEARCH_UNITS`] units.
    pub fn get_optimal_solution(&self) -> Option<&Solution> {
        let is_searchable = self.count_units() <= MAX_EXHAUSTIVE_SEARCH_UNITS;
        self.optimal_solution.get_or_init(|| is_searchable.then(|| self.find_optimal_solution())).as_ref()
    }

    /// Enumerates all states in Gray code order, which requires one flip per state.
    fn find_optimal_solution(&self) -> Solution {
        let mut unit_states = vec![false; self.count_units()];
        let mut cache = self.net_input_evaluator.build_net_input_cache(&unit_states);
        let mut energy = 0.0;
        let mut min_energy = 0.0;
        let mut optimal_states = unit_states.clone();
        for code_index in 1..1u32 << self.count_units() {
            let unit = code_index.trailing_zeros() as usize;
            let net_input = self.net_input_evaluator.compute_net_input(&unit_states, &cache, unit);
            energy -= net_input * self.net_input_evaluator.flip_unit(&mut unit_states, &mut cache, unit);
            if energy < min_energy {
                min_energy = energy;
                optimal_states.clone_from(&unit_states);
            }
        }
        self.create_solution(&optimal_states)
    }

    /// Returns the cached state transition graph of greedy descent, or `None` above [`MAX_ENUMERATED_UNITS`] units.
    pub fn get_energy_landscape(&self) -> Option<&EnergyLandscape> {
        self.landscape.get_or_init(|| EnergyLandscape::new(&self.net_input_evaluator, TieBreak::Keep, false)).as_ref()
    }

    /// Returns e^(−E/T) / Z for each state index, or `None` for more than [`MAX_ENUMERATED_UNITS`] units.
    pub fn compute_equilibrium_distribution(&self, temperature: f64) -> Option<Vec<f64>> {
        let unit_count = self.count_units();
        if unit_count > MAX_ENUMERATED_UNITS {
            return None;
        }
        let compute_energy =
            |state_index| self.net_input_evaluator.compute_energy(&decode_state_index(state_index, unit_count));
        let energies: Vec<_> = (0..1 << unit_count).map(compute_energy).collect();
        let min_energy = energies.iter().copied().fold(f64::INFINITY, f64::min);
        let boltzmann_factors: Vec<_> =
            energies.iter().map(|energy| exp((min_energy - energy) / temperature)).collect();
        let partition_sum: f64 = boltzmann_factors.iter().sum();
        Some(boltzmann_factors.into_iter().map(|factor| factor / partition_sum).collect())
    }

    fn count_histogram_bins(&self) -> usize {
        if self.count_units() <= MAX_ENUMERATED_UNITS { 1 << self.count_units() } else { 0 }
    }
}

//! The results of a Boltzmann machine run.

use serde::Serialize;

use super::{Boltzmann, Problem, State};
use crate::data::patterns::encode_pattern;
use crate::models::common::recurrent::RecurrentModel;

/// The result keys of the Boltzmann machine, in output order.
#[derive(Clone, Debug, Serialize)]
pub struct BoltzmannResults {
    #[serde(rename = "state")]
    pub outputs: Vec<f64>,
    pub energy: f64,
    /// The lowest-energy state that the run has visited.
    #[serde(rename = "best_state")]
    pub best_outputs: Vec<f64>,
    pub best_energy: f64,
    /// The objective value of `best_outputs`. Present only for [`Problem::Quadratic`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_objective: Option<f64>,
    /// The cut weight of `best_outputs`. Present only for [`Problem::MaxCut`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_cut: Option<f64>,
    /// The energy that greedy descent reaches from the same initial state.
    #[serde(rename = "descent_energy")]
    pub greedy_energy: f64,
    /// The global minimum; `None` for more than [`super::MAX_EXHAUSTIVE_SEARCH_UNITS`] units.
    #[serde(rename = "lowest_energy")]
    pub optimal_energy: Option<f64>,
    pub temperature: f64,
    /// The value of [`State::compute_state_frequencies`].
    #[serde(rename = "frequencies")]
    pub state_frequencies: Option<Vec<f64>>,
}

impl BoltzmannResults {
    pub(super) fn new(model: &Boltzmann, state: &State) -> Self {
        let best_solution = model.get_best_visited_solution(state);
        let best_score = model.problem.compute_score(best_solution.energy);
        Self {
            outputs: model.compute_outputs(state),
            energy: model.net_input_evaluator.compute_energy(&state.unit_states),
            best_outputs: encode_pattern(&best_solution.unit_states, 0.0),
            best_energy: best_solution.energy,
            best_objective: matches!(model.problem, Problem::Quadratic { .. }).then_some(best_score),
            best_cut: matches!(model.problem, Problem::MaxCut(_)).then_some(best_score),
            greedy_energy: model.get_greedy_solution().energy,
            optimal_energy: model.get_optimal_solution().map(|solution| solution.energy),
            temperature: state.temperature,
            state_frequencies: state.compute_state_frequencies(),
        }
    }
}

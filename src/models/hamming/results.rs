//! The results and the exported parameters of a Hamming network.

use serde::Serialize;

use super::{Hamming, State};

/// The result keys of the Hamming network, in output order.
#[derive(Clone, Debug, Serialize)]
pub struct HammingResults {
    /// `None` at step 0.
    #[serde(rename = "scores")]
    pub match_scores: Option<Vec<f64>>,
    /// `None` at step 0.
    pub activations: Option<Vec<f64>>,
    /// The value of [`State::find_winners`].
    #[serde(rename = "winners")]
    pub winner_indices: Vec<usize>,
    #[serde(rename = "rounds")]
    pub iteration_count: u64,
}

impl HammingResults {
    pub(super) fn new(state: &State) -> Self {
        let copy_if_nonempty = |values: &[f64]| (!values.is_empty()).then(|| values.to_vec());
        Self {
            match_scores: copy_if_nonempty(&state.match_scores),
            activations: copy_if_nonempty(&state.activations),
            winner_indices: state.find_winners(),
            iteration_count: state.iteration_count,
        }
    }
}

/// One row of weights and one bias per stored pattern.
#[derive(Serialize)]
pub(super) struct MatchingLayerParameters {
    weights: Vec<Vec<f64>>,
    biases: Vec<f64>,
}

impl MatchingLayerParameters {
    pub(super) fn new(model: &Hamming) -> Self {
        let patterns = &model.patterns.stored_patterns;
        let compute_row = |pattern: &Vec<bool>| pattern.iter().map(|&is_on| model.compute_weight(is_on)).collect();
        Self {
            weights: patterns.iter().map(compute_row).collect(),
            biases: patterns.iter().map(|pattern| model.compute_bias(pattern)).collect(),
        }
    }
}

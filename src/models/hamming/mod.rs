//! The Hamming network: a matching layer followed by MAXNET.
//!
//! Step 1 computes the match score s = n − d = b + Σ wᵢxᵢ of each stored pattern p, where x is the probe,
//! n is the number of bits, d is the Hamming distance between p and x, and
//!
//! | encoding | wᵢ      | b                  |
//! |----------|---------|--------------------|
//! | 0, 1     | 2pᵢ − 1 | n/2 − ½Σ(2pᵢ − 1)  |
//! | −1, 1    | pᵢ/2    | n/2                |
//!
//! The scores are the initial activations. Each later step is one MAXNET iteration, y ← f(y − ε(S − y)),
//! where S = Σy and f clamps to [0, n]. y is [`State::activations`] and ε is [`Hamming::inhibition`].

mod diagnostics;
mod explain;
mod kernel;
mod model;
mod results;
mod settings;

use serde::{Deserialize, Serialize};

pub use results::HammingResults;
pub use settings::HammingSettings;

use crate::data::pattern_keys::PatternKeys;
use crate::data::patterns::PatternSet;
use crate::i18n::{Text, truncate_list};
use crate::models::common::arithmetic::{Arithmetic, ExactState};

/// The stored patterns, probe and inhibition of a Hamming network.
pub struct Hamming {
    pub patterns: PatternSet,
    pub probe: Vec<bool>,
    pub inhibition: f64,
    arithmetic: Arithmetic,
}

/// The outputs of both layers. `match_scores` and `activations` are empty at step 0.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct State {
    #[serde(rename = "scores")]
    pub match_scores: Vec<f64>,
    pub activations: Vec<f64>,
    /// The number of completed MAXNET iterations.
    #[serde(rename = "rounds")]
    pub iteration_count: u64,
    /// `activations` as rational numbers, while the run uses exact arithmetic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "exact")]
    exact_state: Option<ExactState>,
}

/// The intermediate values of the last MAXNET iteration.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    /// S = Σy before the iteration.
    pub activation_sum: f64,
    /// y − ε(S − y) for each unit, before f is applied.
    pub net_inputs: Vec<f64>,
}

impl State {
    /// Returns the units whose activation is positive.
    pub fn iter_active_units(&self) -> impl Iterator<Item = usize> {
        (0..self.activations.len()).filter(|&unit| self.activations[unit] > 0.0)
    }

    /// Returns the active units once their activations are all equal, and an empty list until then.
    /// If no unit is active, because no pattern matches the probe in any bit, all units are tied winners.
    pub fn find_winners(&self) -> Vec<usize> {
        let mut positive_activations = self.activations.iter().filter(|&&y| y > 0.0);
        match positive_activations.next() {
            None => (0..self.activations.len()).collect(),
            Some(first) if positive_activations.all(|y| y == first) => self.iter_active_units().collect(),
            Some(_) => Vec::new(),
        }
    }
}

impl Hamming {
    pub const PATTERN_KEYS: PatternKeys = PatternKeys {
        patterns: HammingSettings::KEYS.patterns.name,
        probe: HammingSettings::KEYS.probe.name,
        column_count: HammingSettings::KEYS.column_count.name,
    };

    /// Returns n, the length of a pattern.
    pub fn count_bits(&self) -> f64 {
        self.patterns.dimensions.unit_count as f64
    }

    /// Returns true for the 0/1 encoding, and false for the ±1 encoding.
    pub fn has_binary_encoding(&self) -> bool {
        self.patterns.off_value == 0.0
    }

    pub fn encode_bit(&self, is_on: bool) -> f64 {
        if is_on { 1.0 } else { self.patterns.off_value }
    }

    /// Returns the matching-layer weight wᵢ for a stored bit pᵢ whose state is `is_on`.
    pub fn compute_weight(&self, is_on: bool) -> f64 {
        if self.has_binary_encoding() { 2.0 * self.encode_bit(is_on) - 1.0 } else { self.encode_bit(is_on) / 2.0 }
    }

    /// Returns Σ wᵢ of the matching unit that stores `pattern`.
    pub fn compute_weight_sum(&self, pattern: &[bool]) -> f64 {
        pattern.iter().map(|&is_on| self.compute_weight(is_on)).sum()
    }

    /// Returns the bias b of the matching unit that stores `pattern`.
    pub fn compute_bias(&self, pattern: &[bool]) -> f64 {
        self.count_bits() / 2.0 - if self.has_binary_encoding() { self.compute_weight_sum(pattern) / 2.0 } else { 0.0 }
    }

    /// Applies the MAXNET activation function f, which clamps `net_input` to [0, n].
    pub fn apply_saturating_linear(&self, net_input: f64) -> f64 {
        net_input.clamp(0.0, self.count_bits())
    }

    /// Returns 1/(M − 1) for M stored patterns. `inhibition` must be below this bound,
    /// or the other units together could reduce the largest activation to 0.
    pub fn compute_inhibition_bound(&self) -> f64 {
        1.0 / self.count_patterns().saturating_sub(1) as f64
    }

    fn count_patterns(&self) -> usize {
        self.patterns.stored_patterns.len()
    }

    /// Returns true if the network qualifies for exact rational arithmetic.
    fn can_use_exact_arithmetic(&self) -> bool {
        self.arithmetic.can_use_rationals(1, self.count_patterns(), [self.inhibition])
    }
}

/// Formats zero-based `pattern_indices` as a truncated list of one-based numbers, such as "1, 3, 4".
pub fn format_pattern_numbers(pattern_indices: &[usize]) -> Text {
    const MAX_LISTED_PATTERNS: usize = 8;
    let numbers = pattern_indices.iter().map(|index| Text::from(index + 1));
    Text::join_parts(truncate_list(numbers, MAX_LISTED_PATTERNS), ", ")
}

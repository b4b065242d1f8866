//! The results of a recall, the classification of states, and the stability of the stored patterns.

use serde::Serialize;

use super::{Hopfield, State};
use crate::data::patterns::{compute_hamming_distance, compute_overlap};
use crate::i18n::Text;
use crate::models::common::recurrent::{RecurrentModel, WeightSource};
use crate::t;

/// Above this unit count, the results omit the weight matrix, which would have over a million entries.
const MAX_REPORTED_UNITS: usize = 1024;

/// The result keys of the discrete Hopfield network, in output order.
#[derive(Clone, Debug, Serialize)]
pub struct HopfieldResults {
    /// `None` for more than `MAX_REPORTED_UNITS` units.
    pub weights: Option<Vec<Vec<f64>>>,
    #[serde(rename = "state")]
    pub outputs: Vec<f64>,
    pub energy: f64,
    /// True for each stored pattern that is a fixed point.
    #[serde(rename = "stable")]
    pub is_pattern_stable: Vec<bool>,
    /// The overlap of the state with each stored pattern.
    pub overlaps: Vec<f64>,
    /// The value of [`RecallOutcome::as_str`].
    pub outcome: &'static str,
    #[serde(rename = "recalled")]
    pub recalled_pattern_index: Option<usize>,
    #[serde(rename = "flips")]
    pub flip_count: u64,
}

impl HopfieldResults {
    pub(super) fn new(model: &Hopfield, state: &State) -> Self {
        let outcome = model.classify_state(state);
        let stored_patterns = &model.patterns.stored_patterns;
        Self {
            weights: (model.count_units() <= MAX_REPORTED_UNITS).then(|| model.net_input_evaluator.to_weight_rows()),
            outputs: model.compute_outputs(state),
            energy: model.net_input_evaluator.compute_energy(&state.unit_states),
            is_pattern_stable: model.get_pattern_stability().iter().map(PatternStability::is_fixed_point).collect(),
            overlaps: stored_patterns.iter().map(|pattern| compute_overlap(pattern, &state.unit_states)).collect(),
            outcome: outcome.as_str(),
            recalled_pattern_index: outcome.get_pattern_index(),
            flip_count: state.flip_count,
        }
    }
}

/// The classification of a network state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecallOutcome {
    /// Not a fixed point. Holds the number of units that an update would flip.
    Unstable(usize),
    /// A fixed point that equals the stored pattern with this index.
    StoredPattern(usize),
    /// A fixed point that is the inverse of the stored pattern with this index.
    InvertedPattern(usize),
    /// A fixed point that is neither a stored pattern nor the inverse of one.
    Spurious,
    /// A fixed point of a network without stored patterns.
    FixedPoint,
    /// A cycle with this period in epochs.
    Cycle(usize),
}

impl RecallOutcome {
    /// Returns the name that is used in results and in the keys of the translation catalog.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unstable(_) => "moving",
            Self::StoredPattern(_) => "stored",
            Self::InvertedPattern(_) => "inverse",
            Self::Spurious => "spurious",
            Self::FixedPoint => "fixed-point",
            Self::Cycle(_) => "cycle",
        }
    }

    /// Returns the index of the stored pattern that was recalled, whether inverted or not.
    pub fn get_pattern_index(self) -> Option<usize> {
        if let Self::StoredPattern(index) | Self::InvertedPattern(index) = self { Some(index) } else { None }
    }

    pub fn to_text(self) -> Text {
        let number = match self {
            Self::Unstable(count) | Self::Cycle(count) => count,
            Self::StoredPattern(index) | Self::InvertedPattern(index) => index + 1,
            Self::Spurious | Self::FixedPoint => 0,
        };
        t!(format!("hopfield.outcome.{}", self.as_str()), number = number)
    }
}

/// The units that an update would flip when the state is a stored pattern, grouped by cause.
#[derive(Clone, Debug, Default)]
pub struct PatternStability {
    /// The units whose net input is 0, and which `tie_break` flips.
    pub zero_net_input_units: Vec<usize>,
    /// The units whose net input has the opposite sign to their bipolar state.
    pub opposite_sign_units: Vec<usize>,
}

impl PatternStability {
    pub fn is_fixed_point(&self) -> bool {
        self.zero_net_input_units.is_empty() && self.opposite_sign_units.is_empty()
    }
}

impl Hopfield {
    pub fn classify_state(&self, state: &State) -> RecallOutcome {
        let unit_states = &state.unit_states;
        let stored_patterns = &self.patterns.stored_patterns;
        let cache = self.net_input_evaluator.build_net_input_cache(unit_states);
        let unstable_count =
            self.net_input_evaluator.find_unstable_units(unit_states, &cache, self.settings.tie_break).count();
        let find_pattern_at_distance = |distance: usize| {
            stored_patterns.iter().position(|pattern| compute_hamming_distance(pattern, unit_states) == distance)
        };
        match state.cycle_period {
            Some(period) => RecallOutcome::Cycle(period),
            None if unstable_count > 0 => RecallOutcome::Unstable(unstable_count),
            None if stored_patterns.is_empty() => RecallOutcome::FixedPoint,
            None if let Some(index) = find_pattern_at_distance(0) => RecallOutcome::StoredPattern(index),
            None if let Some(index) = find_pattern_at_distance(self.count_units()) => {
                RecallOutcome::InvertedPattern(index)
            }
            None => RecallOutcome::Spurious,
        }
    }

    /// Returns one entry per stored pattern. The result is cached.
    pub fn get_pattern_stability(&self) -> &[PatternStability] {
        let analyze_pattern = |pattern: &Vec<bool>| {
            let cache = self.net_input_evaluator.build_net_input_cache(pattern);
            let unstable_units = self.net_input_evaluator.find_unstable_units(pattern, &cache, self.settings.tie_break);
            let (tied_units, opposed_units) = unstable_units
                .partition(|&unit| self.net_input_evaluator.compute_net_input(pattern, &cache, unit) == 0.0);
            PatternStability { zero_net_input_units: tied_units, opposite_sign_units: opposed_units }
        };
        self.pattern_stability.get_or_init(|| self.patterns.stored_patterns.iter().map(analyze_pattern).collect())
    }
}

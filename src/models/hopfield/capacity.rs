//! Measures the storage capacity of the Hebb rule for random patterns.

use super::{LearningRule, learning_rules};
use crate::data::patterns::{compute_overlap, generate_random_pattern};
use crate::math::random::SeededRng;
use crate::models::common::recurrent::NetInputEvaluator;

/// The load, in patterns per unit, above which recall fails in the limit of infinitely many units.
pub const THEORETICAL_CAPACITY: f64 = 0.138;
/// A recall succeeds if its final overlap with the stored pattern is at least this value.
pub const MIN_RECALL_OVERLAP: f64 = 0.95;
/// The number of independent networks in one measurement.
pub const NETWORK_COUNT: usize = 4;
/// The maximum number of stored patterns that are recalled in each network.
pub const MAX_PROBES_PER_NETWORK: usize = 10;

/// Recall statistics for one load.
#[derive(Clone, Copy, Debug)]
pub struct CapacityMeasurement {
    /// The fraction of recalls that succeeded.
    pub recall_rate: f64,
    pub mean_overlap: f64,
}

/// Stores `pattern_count` random patterns in each of [`NETWORK_COUNT`] networks, and runs from each of the first
/// [`MAX_PROBES_PER_NETWORK`] patterns to a fixed point.
pub fn measure_capacity(unit_count: usize, pattern_count: usize, seed: u64) -> CapacityMeasurement {
    let mut rng = SeededRng::from_seed_and_stream(seed, pattern_count as u64);
    let mut overlaps = Vec::new();
    for _ in 0..NETWORK_COUNT {
        let patterns: Vec<_> = (0..pattern_count).map(|_| generate_random_pattern(unit_count, &mut rng)).collect();
        let factors = learning_rules::compute_weight_factors(&patterns, LearningRule::Hebb);
        let evaluator = NetInputEvaluator::from_outer_products(&factors, false, vec![0.0; unit_count], -1.0);
        for pattern in patterns.iter().take(MAX_PROBES_PER_NETWORK) {
            let mut unit_states = pattern.clone();
            evaluator.run_to_fixed_point(&mut unit_states);
            overlaps.push(compute_overlap(pattern, &unit_states));
        }
    }
    let success_count = overlaps.iter().filter(|&&overlap| overlap >= MIN_RECALL_OVERLAP).count();
    let trial_count = overlaps.len() as f64;
    CapacityMeasurement {
        recall_rate: success_count as f64 / trial_count,
        mean_overlap: overlaps.iter().sum::<f64>() / trial_count,
    }
}

//! Reference values with which the training error is compared. Each is a Σe² over the training rows.

use crate::models::backprop::Backprop;

/// The error of a model that always predicts the mean target.
pub(super) fn compute_baseline_error(model: &Backprop) -> f64 {
    let samples = &model.train_samples;
    let compute_output_error = |output_index: usize| {
        let targets = (0..samples.count_samples()).map(|sample_index| samples.get_targets(sample_index)[output_index]);
        let mean = targets.clone().sum::<f64>() / samples.count_samples() as f64;
        targets.map(|target| (target - mean) * (target - mean)).sum::<f64>()
    };
    (0..model.architecture.layout.get_output_layer().unit_count).map(compute_output_error).sum()
}

/// The irreducible error due to noise, estimated from the target differences between nearest neighbors.
pub(super) fn estimate_noise_error(model: &Backprop) -> f64 {
    /// With fewer samples, nearest neighbors are too distant for an estimate.
    const MIN_SAMPLE_COUNT: usize = 20;
    /// The maximum number of samples whose nearest neighbor is searched.
    const MAX_QUERY_COUNT: usize = 200;
    /// The approximate number of multiplications in all searches.
    const SEARCH_COST_BUDGET: usize = 2_000_000;

    let samples = &model.train_samples;
    if samples.count_samples() < MIN_SAMPLE_COUNT {
        return 0.0;
    }
    let max_candidate_count = SEARCH_COST_BUDGET / MAX_QUERY_COUNT / model.input_features.len().min(100);
    let estimate_variance = |query: usize| {
        let candidates = samples.subsample_indices(max_candidate_count).filter(|&candidate| candidate != query);
        let nearest = candidates
            .map(|candidate| {
                (compute_squared_distance(samples.get_inputs(query), samples.get_inputs(candidate)), candidate)
            })
            .min_by(|(left, _), (right, _)| left.total_cmp(right))
            .map_or(query, |(_, candidate)| candidate);
        compute_squared_distance(samples.get_targets(query), samples.get_targets(nearest)) / 2.0
    };
    let variance_sum: f64 = samples.subsample_indices(MAX_QUERY_COUNT).map(estimate_variance).sum();
    variance_sum * samples.count_samples() as f64 / samples.count_samples().min(MAX_QUERY_COUNT) as f64
}

fn compute_squared_distance(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| (a - b) * (a - b)).sum()
}

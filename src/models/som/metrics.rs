//! Quality metrics of a map over a set of samples, unit labeling, and the U-matrix.

use std::sync::atomic::Ordering::Relaxed;

use super::weights::BmuSearch;
use super::{Grid, Som, State, Weights};
use crate::data::Rows;
use crate::models::CancellationFlag;

/// The maximum number of evenly spaced samples on which the recorded metrics are estimated.
const MAX_METRICS_SAMPLES: usize = 2000;
/// The budget, in multiplications, for one estimate of the recorded metrics.
const MAX_METRICS_COST: usize = 10_000_000;

/// The BMUs of a set of samples, and the statistics derived from them.
#[derive(Clone, Debug, Default)]
pub struct MapMetrics {
    /// The BMU of each sample.
    pub bmu_indices: Vec<usize>,
    /// The number of samples for which each unit is the BMU.
    pub hit_counts: Vec<usize>,
    /// The mean distance from a sample to its BMU; NaN if there are no samples.
    pub quantization_error: f64,
    /// The fraction of samples whose two nearest units are not adjacent; NaN if there is only one unit.
    pub topographic_error: f64,
}

impl MapMetrics {
    /// `samples` must be scaled. If `cancellation` is set, the result covers only the samples processed until then.
    pub fn from_samples<'a>(
        grid: Grid,
        state: &State,
        samples: impl Iterator<Item = &'a [f64]>,
        cancellation: &CancellationFlag,
    ) -> Self {
        let mut search = BmuSearch::from_state(state);
        let mut bmu_indices = Vec::new();
        let mut hit_counts = vec![0; grid.count_units()];
        let mut distance_sum = 0.0;
        let mut nonadjacent_count = 0usize;
        for sample in samples.take_while(|_| !cancellation.load(Relaxed)) {
            let result = search.find_bmu(sample);
            bmu_indices.push(result.bmu_index);
            hit_counts[result.bmu_index] += 1;
            distance_sum += result.distance_squared.sqrt();
            nonadjacent_count += usize::from(!grid.are_adjacent(result.bmu_index, result.second_bmu_index));
        }
        let sample_count = bmu_indices.len() as f64;
        Self {
            bmu_indices,
            hit_counts,
            quantization_error: distance_sum / sample_count,
            topographic_error: if grid.count_units() > 1 { nonadjacent_count as f64 / sample_count } else { f64::NAN },
        }
    }

    /// Returns, for each unit, the most frequent class among the `rows` for which it is the BMU.
    /// The lowest class index breaks ties. A unit without labeled rows gets `None`.
    pub fn find_majority_classes(&self, rows: &Rows) -> Vec<Option<usize>> {
        let get_vote = |(row_index, &unit): (usize, &usize)| Some((unit, rows.get_class_index(row_index)?));
        let mut votes: Vec<_> = self.bmu_indices.iter().enumerate().filter_map(get_vote).collect();
        votes.sort_unstable();
        let unit_count = self.hit_counts.len();
        let mut majority_classes = vec![None; unit_count];
        let mut max_vote_counts = vec![0; unit_count];
        for equal_votes in votes.chunk_by(|a, b| a == b) {
            let (unit, class) = equal_votes[0];
            if equal_votes.len() > max_vote_counts[unit] {
                max_vote_counts[unit] = equal_votes.len();
                majority_classes[unit] = Some(class);
            }
        }
        majority_classes
    }
}

impl Som {
    pub fn compute_train_metrics(&self, state: &State, cancellation: &CancellationFlag) -> MapMetrics {
        MapMetrics::from_samples(self.grid, state, self.iter_scaled_samples(), cancellation)
    }

    pub fn compute_test_metrics(&self, state: &State, cancellation: &CancellationFlag) -> MapMetrics {
        let scaled_inputs = self.scaler.inputs.scale_rows(self.data.test.get_all_inputs());
        MapMetrics::from_samples(self.grid, state, scaled_inputs.chunks_exact(self.count_inputs()), cancellation)
    }

    /// Returns the metrics that are recorded during training. They are estimates from a subset of the training set
    /// if `bmu_indices` has fewer entries than there are training samples.
    pub fn estimate_map_metrics(&self, state: &State) -> MapMetrics {
        MapMetrics::from_samples(self.grid, state, self.iter_metrics_samples(), &CancellationFlag::default())
    }

    /// Returns the evenly spaced training samples that [`Self::estimate_map_metrics`] uses.
    pub(super) fn iter_metrics_samples(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        const MIN_METRICS_SAMPLES: usize = 10;
        let max_sample_count =
            (MAX_METRICS_COST / self.estimate_bmu_search_cost()).clamp(MIN_METRICS_SAMPLES, MAX_METRICS_SAMPLES);
        let stride = self.data.train.count_rows().div_ceil(max_sample_count).max(1);
        self.iter_scaled_samples().step_by(stride)
    }

    /// Returns a class index for each unit: its majority class in `train_metrics` or, if it has none, the class of
    /// the nearest training sample. Returns an empty list if the training set is unlabeled or empty.
    pub fn assign_unit_classes(
        &self,
        weights: &Weights,
        train_metrics: &MapMetrics,
        cancellation: &CancellationFlag,
    ) -> Vec<usize> {
        let rows = &self.data.train;
        if !self.data.is_labeled() || rows.is_empty() {
            return Vec::new();
        }
        // The samples take the role of the units in this search, so its BMU is the nearest sample.
        let packed_samples = Weights::from_rows(self.iter_scaled_samples(), self.count_inputs());
        let mut search = BmuSearch::new(&packed_samples);
        let mut find_nearest_sample = |unit: usize| {
            if cancellation.load(Relaxed) { 0 } else { search.find_bmu(&weights.get_unit_weights(unit)).bmu_index }
        };
        let assign_class = |(unit, majority_class): (usize, Option<usize>)| {
            majority_class.or_else(|| rows.get_class_index(find_nearest_sample(unit))).unwrap_or(0)
        };
        train_metrics.find_majority_classes(rows).into_iter().enumerate().map(assign_class).collect()
    }

    /// Returns the U-matrix: the mean distance in input space from each unit to its neighbors on the grid.
    pub fn compute_u_matrix(&self, weights: &Weights) -> Vec<f64> {
        let mut distance_sums = vec![0.0; self.grid.count_units()];
        let mut neighbor_counts = vec![0usize; self.grid.count_units()];
        for [a, b] in self.grid.iter_edges() {
            let distance = weights.compute_unit_distance(a, b);
            for unit in [a, b] {
                distance_sums[unit] += distance;
                neighbor_counts[unit] += 1;
            }
        }
        distance_sums.into_iter().zip(neighbor_counts).map(|(sum, count)| sum / count.max(1) as f64).collect()
    }
}

/// Returns the fraction of the labeled `rows` whose class equals that of their BMU, or NaN if there are none.
pub fn compute_accuracy(rows: &Rows, bmu_indices: &[usize], unit_classes: &[usize]) -> f64 {
    let mut correct_count = 0.0;
    let mut labeled_count = 0.0;
    for (row_index, &unit) in bmu_indices.iter().enumerate() {
        if let Some(class) = rows.get_class_index(row_index)
            && let Some(&predicted_class) = unit_classes.get(unit)
        {
            correct_count += f64::from(class == predicted_class);
            labeled_count += 1.0;
        }
    }
    correct_count / labeled_count
}

//! k-means clustering, as a baseline for winner-take-all competitive learning.

use super::Weights;
use super::weights::BmuSearch;
use crate::math::random::SeededRng;

const RESTART_COUNT: u64 = 5;
const MAX_ITERATIONS: usize = 100;

struct Clustering {
    centroids: Weights,
    /// The sum of the squared distances from each sample to its nearest centroid.
    inertia: f64,
}

/// Returns the centroids with the lowest inertia among [`RESTART_COUNT`] runs of Lloyd's algorithm,
/// each with k-means++ initialization. `samples` must not be empty.
pub(super) fn compute_centroids(samples: &[&[f64]], cluster_count: usize) -> Weights {
    let clusterings = (0..RESTART_COUNT).map(|seed| {
        let initial_centroids = sample_initial_centroids(samples, cluster_count, &mut SeededRng::new(seed));
        run_lloyd_iterations(samples, initial_centroids)
    });
    clusterings.min_by(|a, b| a.inertia.total_cmp(&b.inertia)).expect("RESTART_COUNT must be positive").centroids
}

/// k-means++ initialization: each centroid after the first is a sample that is selected with probability
/// proportional to its squared distance from the nearest existing centroid.
fn sample_initial_centroids(samples: &[&[f64]], cluster_count: usize, rng: &mut SeededRng) -> Vec<Vec<f64>> {
    let mut centroids = Vec::new();
    let mut min_distances_squared = vec![f64::INFINITY; samples.len()];
    let mut selected_index = rng.sample_index(samples.len());
    for _ in 0..cluster_count {
        let centroid = samples[selected_index];
        centroids.push(centroid.to_vec());
        for (min_distance_squared, sample) in min_distances_squared.iter_mut().zip(samples) {
            let distance_squared = sample.iter().zip(centroid).map(|(x, w)| (x - w) * (x - w)).sum();
            *min_distance_squared = min_distance_squared.min(distance_squared);
        }
        let mut remaining_weight = rng.sample_unit_interval() * min_distances_squared.iter().sum::<f64>();
        let is_selected = |weight: &f64| {
            remaining_weight -= weight;
            remaining_weight < 0.0
        };
        selected_index = min_distances_squared.iter().position(is_selected).unwrap_or(0);
    }
    centroids
}

/// Replaces each of `centroids` with the mean of its cluster, until none changes or for [`MAX_ITERATIONS`] iterations.
/// The centroid of an empty cluster is unchanged.
fn run_lloyd_iterations(samples: &[&[f64]], mut centroids: Vec<Vec<f64>>) -> Clustering {
    let input_count = samples[0].len();
    let mut iteration_count = 0;
    loop {
        let packed_centroids = Weights::from_rows(centroids.iter().map(Vec::as_slice), input_count);
        let mut search = BmuSearch::new(&packed_centroids);
        let mut inertia = 0.0;
        let mut cluster_sums = vec![vec![0.0; input_count]; centroids.len()];
        let mut cluster_sizes = vec![0usize; centroids.len()];
        for sample in samples {
            let result = search.find_bmu(sample);
            cluster_sums[result.bmu_index].iter_mut().zip(*sample).for_each(|(sum, x)| *sum += x);
            cluster_sizes[result.bmu_index] += 1;
            inertia += result.distance_squared;
        }
        let compute_mean = |cluster: usize| match cluster_sizes[cluster] {
            0 => centroids[cluster].clone(),
            size => cluster_sums[cluster].iter().map(|sum| sum / size as f64).collect(),
        };
        let updated_centroids: Vec<_> = (0..centroids.len()).map(compute_mean).collect();
        iteration_count += 1;
        if updated_centroids == centroids || iteration_count == MAX_ITERATIONS {
            return Clustering { centroids: packed_centroids, inertia };
        }
        centroids = updated_centroids;
    }
}

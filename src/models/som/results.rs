//! The results and predictions of a self-organizing map.

use serde::Serialize;

use super::weights::BmuSearch;
use super::{MapMetrics, Som, State, Weights, compute_accuracy};
use crate::models::CancellationFlag;

/// The result keys of the self-organizing map, in output order. Unit indices are zero-based.
#[derive(Clone, Debug, Serialize)]
pub struct SomResults {
    /// One row per unit, in the space of the scaled inputs.
    pub weights: Vec<Vec<f64>>,
    #[serde(rename = "winners")]
    pub train_bmu_indices: Vec<usize>,
    /// The number of training samples for which each unit is the BMU.
    #[serde(rename = "hits")]
    pub hit_counts: Vec<usize>,
    pub quantization_error: f64,
    pub topographic_error: f64,
    /// η for the next step.
    #[serde(rename = "rate")]
    pub learning_rate: f64,
    /// σ for the next step.
    pub radius: f64,
    #[serde(rename = "test_winners")]
    pub test_bmu_indices: Vec<usize>,
    /// `None` for unlabeled data, in which case its keys are omitted.
    #[serde(flatten)]
    pub classification: Option<ClassificationResults>,
}

/// The additional result keys for labeled data. Class names are `None` if the training set is empty.
#[derive(Clone, Debug, Serialize)]
pub struct ClassificationResults {
    /// The class name of each unit.
    pub unit_labels: Vec<Option<String>>,
    pub train_accuracy: f64,
    pub test_accuracy: f64,
    /// The class name of the BMU of each test sample.
    pub predictions: Vec<Option<String>>,
}

/// The prediction keys for one sample.
#[derive(Serialize)]
pub(super) struct SomPrediction {
    /// The one-based index of the best-matching unit.
    #[serde(rename = "winner")]
    bmu_number: usize,
    /// The Euclidean distance from the scaled sample to the BMU.
    distance: f64,
}

impl SomResults {
    pub(super) fn new(model: &Som, state: &State) -> Self {
        let cancellation = CancellationFlag::default();
        let train_metrics = model.compute_train_metrics(state, &cancellation);
        let test_metrics = model.compute_test_metrics(state, &cancellation);
        let [learning_rate, radius] = model.schedule.compute_rate_and_radius(state.schedule_position);
        let build_classification = || ClassificationResults::new(model, &state.weights, &train_metrics, &test_metrics);
        let classification = model.data.is_labeled().then(build_classification);
        Self {
            weights: state.weights.to_rows(),
            train_bmu_indices: train_metrics.bmu_indices,
            hit_counts: train_metrics.hit_counts,
            quantization_error: train_metrics.quantization_error,
            topographic_error: train_metrics.topographic_error,
            learning_rate,
            radius,
            test_bmu_indices: test_metrics.bmu_indices,
            classification,
        }
    }
}

impl ClassificationResults {
    fn new(model: &Som, weights: &Weights, train_metrics: &MapMetrics, test_metrics: &MapMetrics) -> Self {
        let data = &model.data;
        let unit_classes = model.assign_unit_classes(weights, train_metrics, &CancellationFlag::default());
        let get_unit_label = |unit: usize| unit_classes.get(unit).map(|&class| data.header.class_names[class].clone());
        Self {
            unit_labels: (0..model.grid.count_units()).map(get_unit_label).collect(),
            train_accuracy: compute_accuracy(&data.train, &train_metrics.bmu_indices, &unit_classes),
            test_accuracy: compute_accuracy(&data.test, &test_metrics.bmu_indices, &unit_classes),
            predictions: test_metrics.bmu_indices.iter().copied().map(get_unit_label).collect(),
        }
    }
}

impl SomPrediction {
    /// `inputs` are unscaled.
    pub(super) fn new(model: &Som, state: &State, inputs: &[f64]) -> Self {
        let result = BmuSearch::from_state(state).find_bmu(&model.scaler.inputs.scale_rows(inputs));
        Self { bmu_number: result.bmu_index + 1, distance: result.distance_squared.sqrt() }
    }
}

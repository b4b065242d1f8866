//! The recorded metrics of a run. The measured steps do not depend on how the run is partitioned into calls.

use serde::{Deserialize, Serialize};

use crate::models::AnyModel;

/// The maximum number of measurements between step n and step 2n.
const MAX_SAMPLES_PER_DOUBLING: u64 = 256;
/// The multiplications between step n and step 2n that may be spent on measuring more often than `target_interval`.
const METRICS_COST_BUDGET: usize = 25_000_000;
/// The minimum ratio of the cost of `target_interval` training steps to the cost of one measurement.
const TRAINING_TO_METRICS_COST_RATIO: u64 = 8;

/// A table with one row per measured step and one column per metric.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MetricHistory {
    #[serde(rename = "names")]
    metric_names: Vec<String>,
    /// Derived from the model's cost estimates at the last measurement.
    #[serde(rename = "pace")]
    sampling_policy: SamplingPolicy,
    steps: Vec<u64>,
    epochs: Vec<u64>,
    /// Row-major: `metric_names.len()` values for each entry of `steps`.
    values: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum SamplingPolicy {
    Never,
    #[serde(rename = "Paid")]
    Adaptive {
        /// The interval in steps at which measuring costs at most 1 / [`TRAINING_TO_METRICS_COST_RATIO`] of training.
        #[serde(rename = "affordable_gap")]
        target_interval: u64,
        /// The number of measurements per doubling of the step count, until the interval reaches `target_interval`.
        #[serde(rename = "early_count")]
        samples_per_doubling: u64,
    },
}

impl SamplingPolicy {
    /// `metrics_cost` and `step_cost` are in multiplications, and at least 1.
    fn from_costs(metrics_cost: usize, step_cost: usize) -> Self {
        let min_interval = TRAINING_TO_METRICS_COST_RATIO * metrics_cost.div_ceil(step_cost) as u64;
        Self::Adaptive {
            target_interval: min_interval.next_power_of_two(),
            samples_per_doubling: (METRICS_COST_BUDGET / metrics_cost) as u64,
        }
    }

    fn get_next_measurement_step(self, step: u64) -> u64 {
        let Self::Adaptive { target_interval, samples_per_doubling } = self else { return u64::MAX };
        let compute_interval = |sample_count: u64| 1 << (step / sample_count.max(1)).max(1).ilog2();
        let min_interval = compute_interval(MAX_SAMPLES_PER_DOUBLING);
        let interval = target_interval.min(compute_interval(samples_per_doubling)).max(min_interval);
        (step + 1).next_multiple_of(interval)
    }
}

impl MetricHistory {
    /// Creates a history with one row, for `initial_model`.
    pub(super) fn new(initial_model: &AnyModel) -> Self {
        let mut history = Self {
            metric_names: initial_model.get_metric_names(),
            sampling_policy: SamplingPolicy::Never,
            steps: Vec::new(),
            epochs: Vec::new(),
            values: Vec::new(),
        };
        history.record_metrics(initial_model);
        history
    }

    pub(super) fn stop_recording(&mut self) {
        self.sampling_policy = SamplingPolicy::Never;
    }

    /// The first step after `step` that is to be measured, or `u64::MAX` if recording is stopped.
    pub(super) fn get_next_measurement_step(&self, step: u64) -> u64 {
        self.sampling_policy.get_next_measurement_step(step)
    }

    /// Appends a row for the current step of `model`, and updates the sampling policy.
    pub(super) fn record_metrics(&mut self, model: &AnyModel) {
        self.sampling_policy =
            SamplingPolicy::from_costs(model.estimate_metrics_cost().max(1), model.estimate_step_cost());
        self.steps.push(model.get_step_counter().step_count);
        self.epochs.push(model.get_step_counter().epoch_count);
        self.values.extend(model.compute_metrics());
    }

    /// Removes the rows measured after `step`.
    pub(super) fn truncate_after(&mut self, step: u64) {
        let row_count = self.count_rows_through_step(step);
        self.steps.truncate(row_count);
        self.epochs.truncate(row_count);
        self.values.truncate(row_count * self.metric_names.len());
    }

    /// Rearranges a saved history into the metrics that `model` records, matching columns by name.
    /// A metric that was not saved is NaN at the saved steps, and a column that is no longer recorded is dropped.
    /// Returns `None` if the lengths of `steps`, `epochs` and `values` are inconsistent.
    pub(super) fn align_columns(&self, model: &AnyModel) -> Option<Self> {
        let row_count = self.steps.len();
        if self.epochs.len() != row_count || self.values.len() != row_count * self.metric_names.len() {
            return None;
        }
        let metric_names = model.get_metric_names();
        let saved_columns: Vec<_> = metric_names.iter().map(|name| self.find_metric_index(name)).collect();
        let values = (0..row_count)
            .map(|row_index| self.get_row(row_index))
            .flat_map(|row| saved_columns.iter().map(|column| column.map_or(f64::NAN, |index| row[index])))
            .collect();
        Some(Self {
            metric_names,
            sampling_policy: self.sampling_policy,
            steps: self.steps.clone(),
            epochs: self.epochs.clone(),
            values,
        })
    }

    pub fn get_metric_names(&self) -> &[String] {
        &self.metric_names
    }

    /// The step of each row.
    pub fn get_steps(&self) -> &[u64] {
        &self.steps
    }

    /// The number of completed epochs at each row.
    pub fn get_epochs(&self) -> &[u64] {
        &self.epochs
    }

    /// The number of rows measured at or before `step`.
    pub fn count_rows_through_step(&self, step: u64) -> usize {
        self.steps.partition_point(|&measured_step| measured_step <= step)
    }

    /// The values of one row, in the order of [`Self::get_metric_names`].
    pub fn get_row(&self, row_index: usize) -> &[f64] {
        let column_count = self.metric_names.len();
        &self.values[row_index * column_count..][..column_count]
    }

    /// The column index of the metric `name`.
    pub fn find_metric_index(&self, name: &str) -> Option<usize> {
        self.metric_names.iter().position(|metric_name| metric_name == name)
    }
}

#[cfg(test)]
mod tests;

//! Feature and target scaling, fitted to the training rows at the start of a run.

use super::{Dataset, TargetKind};
use crate::choices;

choices! {
    pub enum ScalingMethod {
        None = "none",
        MinMax = "min-max",
        Standard = "standard",
    }
}

/// A per-column affine transform: scaled = (value − offset) / scale_factor.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnScaler {
    pub offsets: Vec<f64>,
    pub scale_factors: Vec<f64>,
}

impl ColumnScaler {
    /// Fits `method` to the row-major `rows` with `column_count` columns, ignoring NaN values.
    pub fn fit_to_rows(method: ScalingMethod, rows: &[f64], column_count: usize) -> Self {
        /// A column with a smaller range counts as constant, because its variance could underflow.
        const MIN_COLUMN_RANGE: f64 = 1e-150;
        let fit_column = |column_index: usize| {
            // Copy the column once: on a wide table, every strided pass causes cache misses.
            let known_values: Vec<_> =
                rows.iter().skip(column_index).step_by(column_count).copied().filter(|value| !value.is_nan()).collect();
            let iter_values = || known_values.iter().copied();
            let (Some(min), Some(max)) = (iter_values().reduce(f64::min), iter_values().reduce(f64::max)) else {
                return (0.0, 1.0);
            };
            match method {
                ScalingMethod::None => (0.0, 1.0),
                // A constant column maps to 0, and different values that are added later remain distinguishable.
                _ if max - min < MIN_COLUMN_RANGE => (min, 1.0),
                ScalingMethod::MinMax => (min, max - min),
                ScalingMethod::Standard => {
                    let count = iter_values().count() as f64;
                    let mean = iter_values().sum::<f64>() / count;
                    let variance = iter_values().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count;
                    (mean, variance.sqrt())
                }
            }
        };
        let (offsets, scale_factors) = (0..column_count).map(fit_column).unzip();
        Self { offsets, scale_factors }
    }

    pub fn scale_value(&self, column_index: usize, value: f64) -> f64 {
        (value - self.offsets[column_index]) / self.scale_factors[column_index]
    }

    pub fn unscale_value(&self, column_index: usize, scaled: f64) -> f64 {
        scaled * self.scale_factors[column_index] + self.offsets[column_index]
    }

    /// Scales one or more rows in row-major order.
    pub fn scale_rows(&self, rows: &[f64]) -> Vec<f64> {
        let columns = (0..self.offsets.len()).cycle();
        rows.iter().zip(columns).map(|(&value, column_index)| self.scale_value(column_index, value)).collect()
    }

    /// The inverse of [`Self::scale_rows`].
    pub fn unscale_rows(&self, rows: &[f64]) -> Vec<f64> {
        let columns = (0..self.offsets.len()).cycle();
        rows.iter().zip(columns).map(|(&value, column_index)| self.unscale_value(column_index, value)).collect()
    }
}

/// The scalers for the inputs and the targets of a dataset.
#[derive(Clone, Debug, PartialEq)]
pub struct DatasetScaler {
    pub method: ScalingMethod,
    pub inputs: ColumnScaler,
    /// The identity transform for class labels.
    pub targets: ColumnScaler,
}

impl DatasetScaler {
    /// Fits `method` to the training rows of `dataset`.
    pub fn fit_to_dataset(method: ScalingMethod, dataset: &Dataset) -> Self {
        let target_method = if dataset.header.target_kind == TargetKind::Labels { ScalingMethod::None } else { method };
        let rows = &dataset.train;
        Self {
            method,
            inputs: ColumnScaler::fit_to_rows(method, rows.get_all_inputs(), rows.get_input_count()),
            targets: ColumnScaler::fit_to_rows(target_method, rows.get_all_targets(), rows.get_target_count()),
        }
    }

    /// Replaces each mean with a training value that differs from it only by rounding error, so that the value
    /// standardizes to exactly 0.
    pub fn round_means_to_nearby_training_values(&mut self, dataset: &Dataset) {
        const RELATIVE_TOLERANCE: f64 = 16.0 * f64::EPSILON;
        if self.method != ScalingMethod::Standard {
            return;
        }
        for (scaler, rows) in
            [(&mut self.inputs, dataset.train.get_all_inputs()), (&mut self.targets, dataset.train.get_all_targets())]
        {
            let column_count = scaler.offsets.len();
            for (index, &value) in rows.iter().enumerate() {
                let column_index = index % column_count;
                let mean = &mut scaler.offsets[column_index];
                let standard_deviation = scaler.scale_factors[column_index];
                if (value - *mean).abs() <= RELATIVE_TOLERANCE * (value.abs() + standard_deviation) {
                    *mean = value;
                }
            }
        }
    }
}

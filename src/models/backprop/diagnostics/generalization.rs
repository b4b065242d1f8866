//! Diagnostics for the test set: inconsistent scaling, extrapolation and overfitting.

use super::DiagnosticContext;
use crate::data::edit::RowChange;
use crate::data::{ScalingMethod, Split};
use crate::i18n::Text;
use crate::i18n::number::format_percent;
use crate::models::backprop::{BackpropSettings, EvaluationMetrics, TestScaling};
use crate::models::common::Reduction;
use crate::models::{Change, Diagnostic};
use crate::t;

/// With fewer test rows, the test error is too noisy for a diagnostic.
const MIN_TEST_SAMPLE_COUNT: f64 = 8.0;
/// An input is out of range if it exceeds the training range by more than this fraction of that range.
const RANGE_MARGIN_FRACTION: f64 = 0.25;
/// A test set with a larger fraction of out-of-range rows measures extrapolation.
const MAX_OUT_OF_RANGE_FRACTION: f64 = 0.25;
/// The test fraction of the suggested train/test split.
const HOLDOUT_FRACTION: f64 = 0.2;
/// A mean squared error below this fraction of the baseline mean squared error is negligible.
const MSE_TOLERANCE_FRACTION: f64 = 0.1;
/// Overfitting requires a larger ratio of the test to the training mean squared error.
const MAX_TEST_TO_TRAIN_MSE_RATIO: f64 = 3.0;
/// The minimum difference between training and test accuracy that is reported as overfitting.
const MIN_ACCURACY_GAP: f64 = 0.08;

impl DiagnosticContext<'_> {
    /// Detects test rows that are scaled with other statistics than the training rows.
    pub(super) fn diagnose_scaling_mismatch(&self) -> Option<Diagnostic> {
        let model = self.model;
        let is_scaled_separately = model.settings.test_scaling == TestScaling::TestStatistics
            && model.train_samples.scaler.method != ScalingMethod::None;
        (is_scaled_separately && !model.test_samples.is_empty()).then(|| {
            Diagnostic::new("test-scaled-apart", t!("backprop.diagnostic.scaling_mismatch")).with_fix(
                t!("backprop.fix.train_scaling"),
                [Change::unset_setting(BackpropSettings::KEYS.test_scaling)],
            )
        })
    }

    /// The fraction of test rows with an input outside the training range and its margin.
    fn compute_out_of_range_fraction(&self) -> f64 {
        let data = &self.model.data;
        let compute_range = |column: usize| {
            let min = data.train.iter_input_column(column).reduce(f64::min).unwrap_or(0.0);
            let max = data.train.iter_input_column(column).reduce(f64::max).unwrap_or(0.0);
            let margin = RANGE_MARGIN_FRACTION * (max - min);
            min - margin..=max + margin
        };
        let ranges: Vec<_> = (0..data.count_features()).map(compute_range).collect();
        let is_out_of_range =
            |row: &usize| ranges.iter().zip(data.test.get_row_inputs(*row)).any(|(range, x)| !range.contains(x));
        let out_of_range_count = (0..data.test.count_rows()).filter(is_out_of_range).count();
        out_of_range_count as f64 / data.test.count_rows().max(1) as f64
    }

    pub(super) fn is_extrapolating(&self) -> bool {
        self.model.data.test.count_rows() as f64 >= MIN_TEST_SAMPLE_COUNT
            && self.compute_out_of_range_fraction() > MAX_OUT_OF_RANGE_FRACTION
    }

    /// The changes that delete the test rows that were not held out from the training data, and then hold out
    /// [`HOLDOUT_FRACTION`] of the remaining rows.
    pub(super) fn build_holdout_changes(&self) -> [Change; 2] {
        let test_rows = &self.model.data.test;
        let explicit_rows = (0..test_rows.count_rows()).filter(|&row| !test_rows.is_held_out(row));
        let explicit_ids = explicit_rows.map(|row| test_rows.get_row_id(row)).collect();
        [Change::EditRows(RowChange::Remove(explicit_ids)), Change::SetTestFraction(HOLDOUT_FRACTION)]
    }

    /// Detects a test error that is much higher than the training error, due to extrapolation or overfitting.
    pub(super) fn diagnose_generalization_gap(&self) -> Option<Diagnostic> {
        let model = self.model;
        let test_metrics = model.evaluate_split(&self.state.weights, Split::Test);
        if test_metrics.error_sums.sample_count < MIN_TEST_SAMPLE_COUNT {
            return None;
        }
        let train_sample_count = model.train_samples.count_samples() as f64;
        let train_mse = self.train_error / train_sample_count;
        let test_mse = test_metrics.error_sums.squared_error / test_metrics.error_sums.sample_count;
        let mse_tolerance = MSE_TOLERANCE_FRACTION * self.baseline_error / train_sample_count;
        if test_mse > mse_tolerance && self.is_extrapolating() {
            let out_of_range_percent = format_percent(self.compute_out_of_range_fraction());
            let message = t!("backprop.diagnostic.extrapolation", fraction = out_of_range_percent);
            let diagnostic = Diagnostic::new("extrapolation", message);
            return Some(diagnostic.with_fix(t!("backprop.fix.hold_out"), self.build_holdout_changes()));
        }
        let is_gap_small = test_mse <= (train_mse + mse_tolerance).max(MAX_TEST_TO_TRAIN_MSE_RATIO * train_mse);
        if is_gap_small || model.test_samples.scaler != model.train_samples.scaler {
            return None;
        }
        let message = self.describe_overfitting(&test_metrics)?;
        Some(self.build_overfitting_diagnostic(message))
    }

    /// Compares the training and test performance; `None` if the accuracies differ by less than `min_accuracy_gap`.
    fn describe_overfitting(&self, test_metrics: &EvaluationMetrics) -> Option<Text> {
        let model = self.model;
        let weights = &self.state.weights;
        if !model.data.is_labeled() {
            let train_rmse = model.compute_rmse(weights, Split::Train);
            let test_rmse = model.compute_rmse(weights, Split::Test);
            return Some(t!("backprop.diagnostic.overfit_targets", train = train_rmse, test = test_rmse));
        }
        let train_accuracy = model.evaluate_split(weights, Split::Train).compute_accuracy();
        let test_accuracy = test_metrics.compute_accuracy();
        // The second term attributes two misclassified test rows to sampling noise.
        let min_accuracy_gap = MIN_ACCURACY_GAP + 2.0 / test_metrics.error_sums.sample_count;
        if train_accuracy - test_accuracy < min_accuracy_gap {
            return None;
        }
        Some(t!(
            "backprop.diagnostic.overfit_labels",
            train = format_percent(train_accuracy),
            test = format_percent(test_accuracy)
        ))
    }

    /// Suggests 10 times the weight decay, and hidden layers of a quarter of the size, but at least 3 units.
    fn build_overfitting_diagnostic(&self, message: Text) -> Diagnostic {
        let settings = &self.model.settings;
        let is_loss_summed = self.model.is_levenberg_marquardt() && settings.reduction == Reduction::Sum;
        let min_weight_decay = if is_loss_summed { 0.01 } else { 0.003 };
        let weight_decay = (10.0 * settings.weight_decay).clamp(min_weight_decay, 1.0);
        let diagnostic = Diagnostic::new("overfitting", message).with_fix(
            t!("backprop.fix.decay", decay = weight_decay),
            [Change::set_setting(BackpropSettings::KEYS.weight_decay, weight_decay), Change::Restart],
        );
        let smaller_sizes: Vec<_> =
            settings.hidden_sizes.iter().map(|&size| size.div_ceil(4).max(3).min(size)).collect();
        if smaller_sizes == settings.hidden_sizes {
            return diagnostic;
        }
        diagnostic.with_fix(t!("backprop.fix.fewer_units"), self.model.build_resize_changes(smaller_sizes))
    }
}

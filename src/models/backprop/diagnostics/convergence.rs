//! Diagnostics for a training error that does not decrease, or that differs from the running error.

use super::{DiagnosticContext, MIN_SUFFICIENT_UNIT_COUNT, build_rate_reduction};
use crate::data::ScalingMethod;
use crate::i18n::number::format_percent;
use crate::models::backprop::{Activation, BackpropSettings, Optimizer};
use crate::models::{Change, DataSettings, Diagnostic, StepCounter, StopReason, UpdateOrder};
use crate::t;

/// The distance by which a target may exceed the range of the output activation.
const TARGET_RANGE_TOLERANCE: f64 = 0.01;
/// The minimum duration of a plateau, in epochs.
const MIN_PLATEAU_EPOCH_COUNT: u64 = 50;
/// On a plateau, the running error stays above this fraction of its earlier value.
const PLATEAU_ERROR_RATIO: f64 = 0.85;
/// If every hidden layer has at least this many units, a plateau is attributed to slow optimization.
const WIDE_LAYER_UNIT_COUNT: usize = 32;

impl DiagnosticContext<'_> {
    /// Detects underfitting with a step activation, whose derivative is 0.
    pub(super) fn diagnose_zero_gradient(&self) -> Option<Diagnostic> {
        let architecture = &self.model.architecture;
        let has_step_activation =
            (0..architecture.layout.len()).any(|layer| architecture.get_activation(layer) == Activation::Step);
        if !has_step_activation || !self.is_underfitting {
            return None;
        }
        let activations = [
            (BackpropSettings::KEYS.hidden_activation, architecture.hidden_activation),
            (BackpropSettings::KEYS.output_activation, architecture.output_activation),
        ];
        let sigmoid_changes = activations
            .into_iter()
            .filter(|(_, activation)| *activation == Activation::Step)
            .map(|(key, _)| Change::set_setting(key, Activation::Sigmoid));
        let diagnostic = Diagnostic::new("no-gradient", t!("backprop.diagnostic.no_gradient"));
        Some(diagnostic.with_fix(t!("backprop.fix.sigmoid"), sigmoid_changes))
    }

    /// Detects a target outside the range of the output activation.
    pub(super) fn diagnose_target_out_of_range(&self) -> Option<Diagnostic> {
        let keys = BackpropSettings::KEYS;
        let samples = &self.model.train_samples;
        let [min_output, max_output] = self.model.architecture.output_activation.get_output_range();
        let is_out_of_range = |&target: &f64| {
            target < min_output - TARGET_RANGE_TOLERANCE || target > max_output + TARGET_RANGE_TOLERANCE
        };
        let targets = (0..samples.count_samples()).flat_map(|sample_index| samples.get_targets(sample_index));
        let target = targets.copied().find(is_out_of_range)?;

        let linear_output_changes = [
            Change::set_setting(keys.output_activation, Activation::Linear),
            Change::unset_setting(keys.loss),
            Change::unset_setting(keys.learning_rate),
        ];
        let min_max_changes = [Change::set_setting(DataSettings::KEYS.scale, ScalingMethod::MinMax), Change::Restart];
        let diagnostic =
            Diagnostic::new("target-out-of-reach", t!("backprop.diagnostic.out_of_reach", target = target))
                .with_fix(t!("backprop.fix.linear"), linear_output_changes)
                .with_fix(t!("backprop.fix.min_max"), min_max_changes);
        Some(diagnostic)
    }

    /// Detects a running error (Σe² accumulated during the last epoch, while the weights changed) that is below
    /// both `train_error` / 3 and `train_error` − 0.2 · `baseline_error`.
    pub(super) fn diagnose_misleading_running_error(&self) -> Option<Diagnostic> {
        let running_sums = self.state.previous_epoch_error_sums?;
        let running_error = running_sums.squared_error;
        // An edit clears `error_history`, and invalidates the running error of the previous epoch.
        let is_running_error_valid = !self.state.error_history.is_empty()
            && running_sums.sample_count == self.model.train_samples.count_samples() as f64;
        let is_misleading =
            self.train_error > 3.0 * running_error && self.train_error > running_error + 0.2 * self.baseline_error;
        if !is_running_error_valid || !is_misleading {
            return None;
        }

        let message_key = if self.train_error > self.baseline_error {
            "backprop.diagnostic.misleads_badly"
        } else {
            "backprop.diagnostic.misleads"
        };
        let message =
            t!(message_key, running = running_error, error = self.train_error, constant = self.baseline_error);
        let mut diagnostic = Diagnostic::new("running-error-misleads", message);
        if self.model.settings.order != UpdateOrder::Shuffled {
            let order_change = Change::set_setting(BackpropSettings::KEYS.order, UpdateOrder::SHUFFLED_NAME);
            diagnostic = diagnostic.with_fix(t!("backprop.fix.shuffle"), [order_change, Change::Restart]);
        }
        Some(diagnostic.with_fix(t!("fix.lower_rate"), [build_rate_reduction(self.model), Change::Restart]))
    }

    /// Detects underfitting in a run that has converged, or whose error in its second half stayed above
    /// [`PLATEAU_ERROR_RATIO`] times its earlier value.
    pub(super) fn diagnose_plateau(
        &self,
        step_counter: &StepCounter,
        stop_reason: Option<StopReason>,
    ) -> Option<Diagnostic> {
        let running_error = self.state.previous_epoch_error_sums?.squared_error;
        let midpoint_record =
            self.state.error_history.iter().rfind(|(epoch, _)| *epoch <= step_counter.epoch_count / 2);
        let is_error_constant = midpoint_record.is_some_and(|&(epoch, earlier_error)| {
            step_counter.epoch_count - epoch >= MIN_PLATEAU_EPOCH_COUNT
                && running_error > PLATEAU_ERROR_RATIO * earlier_error
        });
        // A successful run also has an initial plateau, which lasts many epochs if the dataset is small.
        let min_update_count = if self.model.is_levenberg_marquardt() { 50 } else { 800 };
        let is_stalled = is_error_constant && self.state.update_count >= min_update_count;
        let is_plateau = self.is_underfitting && (is_stalled || stop_reason == Some(StopReason::Converged));
        is_plateau.then(|| self.build_plateau_diagnostic())
    }

    fn build_plateau_diagnostic(&self) -> Diagnostic {
        let model = self.model;
        let keys = BackpropSettings::KEYS;
        let hidden_sizes = &model.settings.hidden_sizes;
        let is_linear = hidden_sizes.is_empty() || model.architecture.hidden_activation == Activation::Linear;
        let message_key = if is_linear { "backprop.diagnostic.plateau_linear" } else { "backprop.diagnostic.plateau" };
        let error_percent = format_percent(self.train_error / self.baseline_error);
        let mut diagnostic = Diagnostic::new("plateau", t!(message_key, fraction = error_percent));

        if is_linear || hidden_sizes.iter().any(|&size| size < WIDE_LAYER_UNIT_COUNT) {
            let larger_sizes = if hidden_sizes.is_empty() {
                vec![8]
            } else {
                hidden_sizes.iter().map(|size| (2 * size).max(MIN_SUFFICIENT_UNIT_COUNT)).collect()
            };
            let mut changes = model.build_resize_changes(larger_sizes);
            if is_linear {
                changes.push(Change::set_setting(keys.hidden_activation, Activation::Tanh));
            }
            diagnostic = diagnostic.with_fix(t!("backprop.fix.more_units"), changes);
        }
        if is_linear {
            return diagnostic;
        }
        if model.settings.optimizer == Optimizer::Sgd {
            let adam_changes = [
                Change::set_setting(keys.optimizer, Optimizer::Adam),
                Change::unset_setting(keys.learning_rate),
                Change::Restart,
            ];
            diagnostic = diagnostic.with_fix(t!("backprop.fix.adam"), adam_changes);
        }
        diagnostic.with_fix(t!("weights.new"), model.build_reinitialization_changes())
    }
}

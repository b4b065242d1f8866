//! Diagnostics for runs that train poorly, or whose reported errors are misleading.

mod convergence;
mod generalization;
mod hidden_units;
mod reference_errors;

use super::levenberg_marquardt::MAX_LEVENBERG_MARQUARDT_PARAMETER_COUNT;
use super::{Backprop, BackpropSettings, Optimizer, State};
use crate::data::Split;
use crate::models::common::diagnostics::{build_divergence_diagnostic, diagnose_labels};
use crate::models::{Change, DataSettings, Diagnostic, StepCounter, StopCriteria, StopReason, SuggestedFix};
use crate::t;

/// A hidden layer with fewer units is considered too narrow if training reaches a plateau.
const MIN_SUFFICIENT_UNIT_COUNT: usize = 4;
/// The maximum number of training samples for which Levenberg–Marquardt is suggested.
const MAX_LEVENBERG_MARQUARDT_SAMPLE_COUNT: usize = 2000;
/// Underfitting requires a training error above this fraction of the baseline error.
const UNDERFITTING_BASELINE_RATIO: f64 = 0.1;
/// Underfitting requires a training error above this multiple of the estimated noise error.
const UNDERFITTING_NOISE_RATIO: f64 = 2.0;
/// The weight decay that is suggested together with Levenberg–Marquardt.
const LEVENBERG_MARQUARDT_WEIGHT_DECAY: f64 = 1e-6;

/// The values that the diagnostics of one state share.
struct DiagnosticContext<'a> {
    model: &'a Backprop,
    state: &'a State,
    /// Σe² on the training rows.
    train_error: f64,
    /// Σe² on the training rows of a model that always predicts the mean target.
    baseline_error: f64,
    /// True if `train_error` exceeds the limits set by [`UNDERFITTING_BASELINE_RATIO`] and
    /// [`UNDERFITTING_NOISE_RATIO`], and [`diagnose_labels`] returns `None`.
    is_underfitting: bool,
}

pub(super) fn collect_diagnostics(
    model: &Backprop,
    state: &State,
    step_counter: &StepCounter,
    stop_reason: Option<StopReason>,
) -> Vec<Diagnostic> {
    let label_diagnostic = diagnose_labels(&model.data);
    if stop_reason == Some(StopReason::Diverged) {
        let scaling_method = model.train_samples.scaler.method;
        let divergence =
            build_divergence_diagnostic(step_counter.step_count, scaling_method, build_rate_reduction(model));
        return label_diagnostic.into_iter().chain([divergence]).collect();
    }
    if model.train_samples.is_empty() {
        return Vec::new();
    }

    let train_error = model.evaluate_split(&state.weights, Split::Train).error_sums.squared_error;
    let baseline_error = reference_errors::compute_baseline_error(model);
    let is_underfitting = label_diagnostic.is_none()
        && baseline_error > 0.0
        && train_error > UNDERFITTING_BASELINE_RATIO * baseline_error
        && train_error > UNDERFITTING_NOISE_RATIO * reference_errors::estimate_noise_error(model);
    let context = DiagnosticContext { model, state, train_error, baseline_error, is_underfitting };

    let plateau = context.diagnose_plateau(step_counter, stop_reason);
    // In a layer with too few units, saturation is a symptom and the unit count is the cause.
    let is_too_narrow =
        plateau.is_some() && model.settings.hidden_sizes.iter().any(|&size| size < MIN_SUFFICIENT_UNIT_COUNT);
    let mut diagnostics = Vec::new();
    diagnostics.extend(context.diagnose_identical_units());
    diagnostics.extend(context.diagnose_saturated_or_dead_units().filter(|_| !is_too_narrow));
    diagnostics.extend(context.diagnose_zero_gradient());
    diagnostics.extend(context.diagnose_target_out_of_range());
    diagnostics.extend(context.diagnose_misleading_running_error());
    // A plateau is reported only if no specific cause was found.
    if diagnostics.is_empty() {
        diagnostics.extend(plateau);
    }
    diagnostics.extend(context.diagnose_scaling_mismatch());
    diagnostics.extend(context.diagnose_generalization_gap());
    if diagnostics.len() > 1 {
        let changes = context.build_combined_fix_changes();
        diagnostics[0].fixes.insert(0, SuggestedFix { label: t!("backprop.fix.repair"), changes });
    }
    label_diagnostic.into_iter().chain(diagnostics).collect()
}

/// The change that divides every learning rate by 10.
fn build_rate_reduction(model: &Backprop) -> Change {
    Change::set_setting(BackpropSettings::KEYS.learning_rate, model.compute_divided_learning_rate(10.0))
}

impl DiagnosticContext<'_> {
    /// The changes that restore the default training settings while keeping the layer sizes. They also select
    /// Levenberg–Marquardt for a small regression problem, and replace a test set that requires extrapolation.
    fn build_combined_fix_changes(&self) -> Vec<Change> {
        let model = self.model;
        let keys = BackpropSettings::KEYS;
        let retained_keys = [keys.hidden_sizes.name, keys.extra_features.name, keys.error_metric.name];
        let model_keys = BackpropSettings::get_setting_specs().iter().map(|spec| spec.key);
        let shared_keys =
            [DataSettings::KEYS.scale.name, StopCriteria::KEYS.max_epochs.name, StopCriteria::KEYS.max_steps.name];
        let mut changes: Vec<_> = model_keys
            .filter(|key| !retained_keys.contains(key))
            .chain(shared_keys)
            .map(Change::unset_setting)
            .collect();
        changes.push(Change::set_setting(keys.hidden_sizes, model.settings.hidden_sizes.clone()));

        let is_small_regression = !model.data.is_labeled()
            && model.architecture.layout.count_parameters() <= MAX_LEVENBERG_MARQUARDT_PARAMETER_COUNT
            && model.train_samples.count_samples() <= MAX_LEVENBERG_MARQUARDT_SAMPLE_COUNT;
        if is_small_regression {
            changes.push(Change::set_setting(keys.optimizer, Optimizer::LevenbergMarquardt));
            changes.push(Change::set_setting(keys.weight_decay, LEVENBERG_MARQUARDT_WEIGHT_DECAY));
        }
        if self.is_extrapolating() {
            changes.extend(self.build_holdout_changes());
        }
        changes.push(Change::Restart);
        changes
    }
}

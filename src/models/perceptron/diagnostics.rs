//! Diagnostics for a perceptron that misclassifies training samples.

use super::separability::Separability;
use super::{LearningRule, Perceptron, PerceptronSettings, State};
use crate::data::ScalingMethod;
use crate::models::common::UnitEncoding;
use crate::models::common::diagnostics::{build_divergence_diagnostic, diagnose_labels};
use crate::models::{CancellationFlag, Change, DataSettings, Diagnostic, ModelKind, StepCounter, StopReason};
use crate::t;

/// Separable data that have not converged after this many epochs are reported as having a narrow margin.
const MIN_NARROW_MARGIN_EPOCH_COUNT: u64 = 50;

pub(super) fn collect_diagnostics(
    model: &Perceptron,
    state: &State,
    step_counter: &StepCounter,
    stop_reason: Option<StopReason>,
    cancellation: &CancellationFlag,
) -> Vec<Diagnostic> {
    let Perceptron { settings, data, .. } = model;
    let mut diagnostics = Vec::from_iter(diagnose_labels(data));
    if stop_reason == Some(StopReason::Diverged) {
        let lower_rate = Change::set_setting(PerceptronSettings::KEYS.learning_rate, settings.learning_rate / 10.0);
        diagnostics.push(build_divergence_diagnostic(step_counter.step_count, model.scaler.method, lower_rate));
    }
    if let Some(positive_class) = model.positive_class_index
        && data.list_used_classes().len() > 2
    {
        let message = t!("diagnostic.one_against_rest", class = &data.header.class_names[positive_class]);
        diagnostics.push(add_multilayer_fix(Diagnostic::new("one-against-the-rest", message)));
    }
    let is_classification = data.is_labeled() || settings.learning_rule.has_threshold_activation();
    if data.train.is_empty()
        || !is_classification
        || model.count_correctly_classified(&state.weights) == data.train.count_rows()
    {
        return diagnostics;
    }
    let has_failed_to_converge = stop_reason == Some(StopReason::LimitReached)
        && step_counter.epoch_count >= MIN_NARROW_MARGIN_EPOCH_COUNT
        && settings.learning_rule.can_converge();
    match model.get_separability(cancellation) {
        Separability::NotSeparable => diagnostics.push(build_not_separable_diagnostic(model)),
        Separability::Separable(separator) if has_failed_to_converge => {
            let message =
                t!("diagnostic.narrow_margin", margin = separator.margin, bound = separator.compute_update_bound());
            let mut diagnostic = Diagnostic::new("narrow-margin", message);
            if model.scaler.method == ScalingMethod::None {
                let standardize = Change::set_setting(DataSettings::KEYS.scale, ScalingMethod::Standard);
                diagnostic = diagnostic.with_fix(t!("fix.scale"), [standardize]);
            }
            diagnostics.push(diagnostic);
        }
        Separability::Separable(_) | Separability::Undecided => {}
    }
    diagnostics
}

fn build_not_separable_diagnostic(model: &Perceptron) -> Diagnostic {
    let keys = PerceptronSettings::KEYS;
    let has_bias = model.settings.bias_input != 0.0;
    let message = t!(if has_bias { "diagnostic.not_separable" } else { "diagnostic.not_separable_without_bias" });
    let mut diagnostic = Diagnostic::new("not-separable", message);
    if !has_bias {
        diagnostic = diagnostic.with_fix(t!("fix.add_bias"), [Change::set_setting(keys.bias_input, 1)]);
    }
    if model.settings.learning_rule != LearningRule::Pocket {
        let encoding = if model.get_negative_target() == 0.0 { UnitEncoding::Binary } else { UnitEncoding::Bipolar };
        let changes = [
            Change::set_setting(keys.learning_rule, LearningRule::Pocket),
            Change::set_setting(keys.encoding, encoding),
        ];
        diagnostic = diagnostic.with_fix(t!("fix.pocket"), changes);
    }
    add_multilayer_fix(diagnostic)
}

fn add_multilayer_fix(diagnostic: Diagnostic) -> Diagnostic {
    diagnostic.with_fix(t!("fix.backprop"), [Change::SwitchModel(ModelKind::DEFAULT_SUPERVISED)])
}

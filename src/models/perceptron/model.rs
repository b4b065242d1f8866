//! The [`Model`] implementation of the perceptron.

use std::cell::LazyCell;
use std::sync::OnceLock;

use super::exact::IntegerSamples;
use super::results::PerceptronResults;
use super::settings::{compute_defaults, is_setting_visible};
use super::{LearningRule, Perceptron, PerceptronSettings, Pocket, Scratch, State, diagnostics, explain};
use crate::error::Result;
use crate::explain::{DetailLimits, Explanation};
use crate::models::common::{OVERFLOW_THRESHOLD, get_empty_dataset_reason};
use crate::models::{
    CancellationFlag, DataUsage, Diagnostic, EarlyStop, ExperimentConfig, MetricRecorder, Model, ModelDescriptor,
    ModelStatus, OverflowStatus, ResultMap, RetentionRules, StepCounter, StepPlan, StepRange, StepRecord, StopReason,
    serialize_results,
};
use crate::settings::SettingValue;

/// The number of weights, besides the bias, that are recorded as metrics.
const MAX_TRACKED_WEIGHT_COUNT: usize = 8;
/// The largest training set for which the dual form's coefficients α are tracked.
const MAX_DUAL_FORM_SAMPLE_COUNT: usize = 200;

impl Perceptron {
    /// Each training sample's scaled inputs, x₀ and target, concatenated.
    fn build_sample_rows(&self) -> Vec<f64> {
        let rows = &self.data.train;
        let mut samples = Vec::with_capacity(rows.count_rows() * (self.count_weights_with_bias() + 1));
        for row in 0..rows.count_rows() {
            let target = if !self.data.is_labeled() {
                rows.get_row_targets(row)[0]
            } else if self.is_positive_target(rows, row) {
                1.0
            } else {
                self.get_negative_target()
            };
            let inputs = rows.get_row_inputs(row).iter().enumerate();
            samples.extend(inputs.map(|(column, &value)| self.scaler.inputs.scale_value(column, value)));
            samples.extend([self.settings.bias_input, target]);
        }
        samples
    }

    fn create_pocket(&self, weights: &[f64]) -> Pocket {
        Pocket { weights: weights.to_vec(), correct_count: self.count_correctly_classified(weights) }
    }

    /// Whether the settings allow the dual form w = Σ α·d·x, which also requires initial weights of 0.
    fn has_dual_form(&self) -> bool {
        self.settings.learning_rule == LearningRule::MistakeDriven
            && self.settings.batch_size.0 == 1
            && self.data.train.count_rows() <= MAX_DUAL_FORM_SAMPLE_COUNT
    }

    /// Whether Σ α·d·x over the training samples, with `coefficients` as α, equals `weights`.
    fn is_dual_form_valid(&self, coefficients: &[f64], weights: &[f64]) -> bool {
        const RELATIVE_TOLERANCE: f64 = 1e-9;
        weights.iter().enumerate().all(|(index, weight)| {
            let terms = self.iter_samples().zip(coefficients);
            let sum: f64 = terms.map(|((inputs, target), coefficient)| coefficient * target * inputs[index]).sum();
            (sum - weight).abs() <= RELATIVE_TOLERANCE * weight.abs().max(1.0)
        })
    }
}

impl Model for Perceptron {
    type State = State;
    type Scratch = Scratch;
    type Results = PerceptronResults;

    const DESCRIPTOR: ModelDescriptor = ModelDescriptor {
        data_usage: DataUsage::Supervised,
        has_linear_boundary: true,
        parameter_names: &["weights", "bias"],
        primary_metrics: &["train_error", "steps"],
        compute_defaults,
        is_setting_visible,
        retention_rules: RetentionRules {
            dataset_specific_keys: &[PerceptronSettings::KEYS.true_boundary.name],
            task_specific_keys: &[PerceptronSettings::KEYS.encoding.name],
            key_dependencies: &[(
                PerceptronSettings::KEYS.initial_bias.name,
                PerceptronSettings::KEYS.initial_weights.name,
            )],
            ..RetentionRules::NONE
        },
        ..ModelDescriptor::new(PerceptronSettings::get_setting_specs)
    };

    fn new(config: &ExperimentConfig) -> Result<Self> {
        let settings = PerceptronSettings::from_settings(&config.resolved_settings);
        let positive_class_name = settings.get_positive_class_name();
        let mut model = Self {
            settings,
            data: config.data.clone(),
            scaler: config.scaler.clone(),
            positive_class_index: config.data.header.class_names.iter().position(|name| *name == positive_class_name),
            samples: Vec::new(),
            arithmetic: config.get_arithmetic(),
            integer_samples: None,
            separability: OnceLock::new(),
        };
        model.validate_settings()?;
        model.samples = model.build_sample_rows();
        model.integer_samples = IntegerSamples::new(&model);
        Ok(model)
    }

    fn create_initial_state(&self) -> State {
        let mut weights =
            self.settings.initial_weights.clone().unwrap_or_else(|| vec![0.0; self.data.count_features()]);
        weights.push(self.settings.initial_bias);
        let starts_at_zero = weights.iter().all(|&weight| weight == 0.0);
        let state = State {
            accumulated_update: vec![0.0; weights.len()],
            dual_coefficients: (starts_at_zero && self.has_dual_form())
                .then(|| vec![0.0; self.data.train.count_rows()]),
            pocket: (self.settings.learning_rule == LearningRule::Pocket).then(|| self.create_pocket(&weights)),
            weights,
            ..State::default()
        };
        State { exact_state: self.build_exact_weights(&state), ..state }
    }

    fn create_scratch(&self, _: &State) -> Scratch {
        Scratch {
            batch_sum: vec![0.0; self.count_weights_with_bias()],
            candidate_weights: vec![0.0; self.count_weights_with_bias()],
            ..Scratch::default()
        }
    }

    fn is_state_compatible(&self, state: &State) -> bool {
        let weight_count = self.count_weights_with_bias();
        let vectors = [&state.weights, &state.accumulated_update, self.get_pocket_or_current_weights(state)];
        vectors.iter().all(|vector| vector.len() == weight_count)
            && state.exact_state.as_ref().is_none_or(|exact_state| exact_state.count_values() == 2 * weight_count)
    }

    fn build_step_plan(&self) -> StepPlan {
        let sample_count = self.data.train.count_rows();
        // The pocket rule evaluates every sample after an update, which is assumed to occur on one step in four.
        let evaluation_count = if self.settings.learning_rule == LearningRule::Pocket { sample_count / 4 } else { 0 };
        StepPlan {
            order: self.settings.order.clone(),
            sample_or_unit_count: sample_count,
            step_cost: 4 * self.count_weights_with_bias() * (1 + evaluation_count),
            metrics_cost: 8 * self.samples.len(),
            blocking_reason: get_empty_dataset_reason(&self.data),
        }
    }

    #[inline]
    fn run_steps(&self, state: &mut State, scratch: &mut Scratch, range: StepRange) -> Option<EarlyStop> {
        self.train_step_range(state, scratch, range);
        state.is_near_overflow |= !state.weights.iter().all(|weight| weight.abs() < OVERFLOW_THRESHOLD);
        if !range.ends_epoch {
            return None;
        }
        let mistake_count = std::mem::take(&mut state.mistake_count);
        state.previous_epoch_mistake_count = Some(mistake_count);
        let has_converged =
            mistake_count == 0 && self.settings.learning_rule.can_converge() && !range.has_edit_in_epoch;
        has_converged
            .then_some(EarlyStop { completed_step_count: range.indices.len(), stop_reason: StopReason::Converged })
    }

    fn reconcile_state_after_edit(&self, state: &mut State) {
        state.exact_state = self.build_exact_weights(state);
        // Re-evaluate the pocket's weights on the edited training set; replace them if `state.weights` classifies
        // more samples correctly.
        state.pocket = (self.settings.learning_rule == LearningRule::Pocket).then(|| {
            let previous = self.create_pocket(self.get_pocket_or_current_weights(state));
            let current = self.create_pocket(&state.weights);
            if current.correct_count > previous.correct_count { current } else { previous }
        });
        if let Some(mut coefficients) = state.dual_coefficients.take().filter(|_| self.has_dual_form()) {
            coefficients.resize(self.data.train.count_rows(), 0.0);
            state.dual_coefficients = self.is_dual_form_valid(&coefficients, &state.weights).then_some(coefficients);
        }
    }

    fn get_status(&self, state: &State) -> ModelStatus {
        ModelStatus { update_count: state.update_count, is_exact: state.exact_state.is_some() }
    }

    fn check_overflow(&self, state: &State) -> OverflowStatus {
        if !state.is_near_overflow {
            return OverflowStatus::Safe;
        }
        // The error is bounded under a threshold activation, and constant within a batch.
        let is_error_bounded = state.pending_sample_count > 0 || self.settings.learning_rule.has_threshold_activation();
        let is_finite = state.weights.iter().chain(&state.accumulated_update).all(|value| value.is_finite())
            && (is_error_bounded || self.compute_error_sums(&state.weights).squared_error.is_finite());
        if is_finite { OverflowStatus::NearOverflow } else { OverflowStatus::Overflowed }
    }

    fn compute_error(&self, state: &State) -> Option<f64> {
        Some(
            self.settings
                .error_metric
                .compute_value(self.compute_error_sums(self.get_pocket_or_current_weights(state))),
        )
    }

    fn record_metrics(&self, state: &State, metrics: &mut MetricRecorder) {
        let error_sums = LazyCell::new(|| self.compute_error_sums(&state.weights));
        let input_count = self.data.count_features();
        metrics.record_metric("train_error", || error_sums.squared_error);
        metrics.record_metric("train_absolute_error", || error_sums.absolute_error);
        metrics.record_metric("train_samples", || error_sums.sample_count);
        metrics.record_metric("train_accuracy", || {
            self.count_correctly_classified(&state.weights) as f64 / error_sums.sample_count
        });
        metrics.record_metric("epoch_mistakes", || {
            state.previous_epoch_mistake_count.map_or(f64::NAN, |count| count as f64)
        });
        metrics.record_metric("updates", || state.update_count as f64);
        metrics.record_metric("bias", || state.weights[input_count]);
        for (index, &weight) in state.weights[..input_count].iter().enumerate().take(MAX_TRACKED_WEIGHT_COUNT) {
            metrics.record_metric(format_args!("w{}", index + 1), || weight);
        }
    }

    fn get_editable_values(&self, state: &State) -> Vec<f64> {
        state.weights.clone()
    }

    fn set_editable_values(&self, state: &mut State, values: &[f64]) {
        state.weights = values.to_vec();
    }

    fn export_initial_settings(&self, state: &State) -> Vec<(&'static str, SettingValue)> {
        let (weights, bias) = state.weights.split_at(self.data.count_features());
        vec![
            (PerceptronSettings::KEYS.initial_weights.name, weights.to_vec().into()),
            (PerceptronSettings::KEYS.initial_bias.name, bias[0].into()),
        ]
    }

    fn explain_step(&self, record: &StepRecord<Self>, detail_limits: DetailLimits) -> Explanation {
        explain::explain_step(self, record, detail_limits)
    }

    fn build_results(&self, state: &State) -> PerceptronResults {
        self.compute_results(state)
    }

    fn predict_sample(&self, state: &State, inputs: &[f64]) -> ResultMap {
        let class_names = if self.data.is_labeled() { self.get_class_names() } else { Default::default() };
        serialize_results(&self.compute_prediction(self.get_pocket_or_current_weights(state), inputs, &class_names))
    }

    fn collect_diagnostics(
        &self,
        state: &State,
        step_counter: &StepCounter,
        stop_reason: Option<StopReason>,
        cancellation: &CancellationFlag,
    ) -> Vec<Diagnostic> {
        diagnostics::collect_diagnostics(self, state, step_counter, stop_reason, cancellation)
    }
}

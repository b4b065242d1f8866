//! The [`Model`] implementation and descriptor of [`Backprop`].

use std::cell::LazyCell;
use std::sync::Arc;

use super::{
    ActivationBuffers, Architecture, Backprop, BackpropResults, BackpropSettings, ClassEncoding, InitialWeights,
    InputFeature, LearningRate, NetworkSamples, Optimizer, ParameterLayout, Parameters, STEP_OVERHEAD_COST, Scratch,
    State, TestScaling, defaults, diagnostics, explain, initialization, results, settings, validation,
};
use crate::data::{DataSourceSettings, Dataset, DatasetScaler, Split, TargetKind};
use crate::error::{Error, Result};
use crate::explain::{DetailLimits, Explanation};
use crate::models::common::{ErrorSums, get_empty_dataset_reason};
use crate::models::{
    CancellationFlag, DataUsage, Diagnostic, EarlyStop, ExperimentConfig, MetricRecorder, Model, ModelDescriptor,
    ModelStatus, OverflowStatus, ResultMap, RetentionRules, StepCounter, StepPlan, StepRange, StepRecord, StopReason,
    serialize_results,
};
use crate::settings::SettingValue;
use crate::t;

/// Below this magnitude, the squared outputs of the largest dataset can be summed without overflow.
const OUTPUT_OVERFLOW_THRESHOLD: f64 = 1e140;
/// The number of vectors in an activation buffer up to which a forward pass stays in the CPU cache.
const MAX_CACHED_VECTOR_COUNT: usize = 4096;
const MAX_SAMPLES_PER_PASS: usize = 32;

impl Model for Backprop {
    type State = State;
    type Scratch = Scratch;
    type Results = BackpropResults;

    const DESCRIPTOR: ModelDescriptor = ModelDescriptor {
        data_usage: DataUsage::Supervised,
        is_multiclass: true,
        scales_targets: true,
        parameter_names: &["weights", "biases"],
        primary_metrics: &["test_error", "train_error", "steps"],
        compute_defaults: defaults::compute_defaults,
        is_setting_visible: settings::is_setting_visible,
        retention_rules: RetentionRules {
            dataset_independent_keys: &[BackpropSettings::KEYS.extra_features.name],
            task_specific_keys: &[BackpropSettings::KEYS.output_activation.name, BackpropSettings::KEYS.loss.name],
            key_dependencies: &[(
                BackpropSettings::KEYS.initial_biases.name,
                BackpropSettings::KEYS.initial_weights.name,
            )],
            ..RetentionRules::NONE
        },
        ..ModelDescriptor::new(BackpropSettings::get_setting_specs)
    };

    fn new(config: &ExperimentConfig) -> Result<Self> {
        let settings = BackpropSettings::from_settings(&config.resolved_settings);
        let data = config.data.clone();
        if data.header.target_kind == TargetKind::None {
            return Err(Error::from_key(DataSourceSettings::KEYS.labels, t!("backprop.error.missing_targets")));
        }
        settings.order.validate_indices(BackpropSettings::KEYS.order.name, data.train.count_rows())?;

        let input_features = InputFeature::list_features(data.count_features(), &settings.extra_features);
        let class_encoding = data.is_labeled().then(|| ClassEncoding::new(&data, settings.output_activation));
        let output_count = class_encoding.map_or(data.train.get_target_count(), |encoding| encoding.output_count);
        let layer_sizes = [&[input_features.len()], settings.hidden_sizes.as_slice(), &[output_count]].concat();
        validation::validate_settings(&settings, &layer_sizes)?;
        let architecture = Architecture {
            layout: ParameterLayout::new(&layer_sizes),
            hidden_activation: settings.hidden_activation,
            output_activation: settings.output_activation,
            bias_input: settings.bias_input,
        };

        let build_samples =
            |split, scaler| NetworkSamples::new(&data, split, scaler, &architecture, &input_features, class_encoding);
        let train_samples = build_samples(Split::Train, config.scaler.clone());
        let test_samples = build_samples(Split::Test, build_test_scaler(config, settings.test_scaling));
        let max_input_magnitude = train_samples.get_all_inputs().iter().fold(0.0, |max, x| x.abs().max(max));
        let learning_rates = match &settings.learning_rate {
            LearningRate::Shared(rate) => vec![*rate; architecture.layout.len()],
            LearningRate::PerLayer(rates) => rates.clone(),
        };

        let targets =
            (0..train_samples.count_samples()).flat_map(|sample_index| train_samples.get_targets(sample_index));
        let train_values = train_samples.get_all_inputs().iter().chain(targets).copied();
        let parameter_count = architecture.layout.count_parameters();
        let can_use_rationals = matches!(settings.initial_weights, InitialWeights::Explicit(_))
            && settings.optimizer != Optimizer::LevenbergMarquardt
            && config.get_arithmetic().can_use_rationals(train_samples.count_samples(), parameter_count, train_values);
        Ok(Self {
            settings,
            data,
            architecture,
            input_features,
            class_encoding,
            train_samples,
            test_samples,
            learning_rates,
            max_input_magnitude,
            seed: config.get_seed(),
            can_use_rationals,
        })
    }

    fn build_step_plan(&self) -> StepPlan {
        let layout = &self.architecture.layout;
        let parameter_count = layout.count_parameters();
        let sample_count = self.train_samples.count_samples();
        // With SIMD, the three multiplications for each parameter cost about as much as one.
        let mut step_cost = STEP_OVERHEAD_COST + parameter_count;
        if self.is_levenberg_marquardt() {
            // JᵀJ takes one rank-1 update for each output, and the factorization is amortized over the epoch.
            let update_count = layout.get_output_layer().unit_count + parameter_count / sample_count.max(1);
            step_cost += parameter_count * parameter_count * update_count / 4;
        }
        StepPlan {
            order: self.settings.order.clone(),
            sample_or_unit_count: sample_count,
            step_cost,
            // Evaluation runs only the forward pass, on four samples per SIMD vector.
            metrics_cost: self.data.count_samples() * (STEP_OVERHEAD_COST / 4 + parameter_count / 2),
            blocking_reason: get_empty_dataset_reason(&self.data),
        }
    }

    fn create_initial_state(&self) -> State {
        let state = State {
            weights: initialization::create_initial_parameters(&self.settings, &self.architecture.layout, self.seed),
            accumulated_gradient: None,
            pending_sample_count: 0,
            velocity: None,
            adam: None,
            damping: None,
            update_count: 0,
            epoch_error_sums: ErrorSums::default(),
            previous_epoch_error_sums: None,
            error_history: Vec::new(),
            exact_state: None,
        };
        State { exact_state: self.build_exact_state(&state), ..state }
    }

    fn create_scratch(&self, _state: &State) -> Scratch {
        let layout = &self.architecture.layout;
        let cached_sample_count = MAX_CACHED_VECTOR_COUNT / layout.count_activation_vectors();
        let sample_capacity = self.settings.batch_size.0.min(cached_sample_count.clamp(1, MAX_SAMPLES_PER_PASS));
        Scratch {
            activations: ActivationBuffers::new(layout, sample_capacity),
            // Each row ends with the bias input.
            batch_inputs: vec![0.0; sample_capacity * (layout[0].input_count + 1)],
            damped_update: None,
        }
    }

    fn is_state_compatible(&self, state: &State) -> bool {
        let layout = &self.architecture.layout;
        // The exact state holds the weights, the accumulated gradient and the velocity.
        state.iter_parameter_buffers().all(|buffer| buffer.get_layout() == layout)
            && state.pending_sample_count <= u32::MAX as usize
            && state
                .exact_state
                .as_ref()
                .is_none_or(|exact_state| exact_state.values.len() == 3 * layout.count_parameters())
    }

    fn reconcile_state_after_edit(&self, state: &mut State) {
        let optimizer = self.settings.optimizer;
        if optimizer != Optimizer::Adam {
            state.adam = None;
        }
        if optimizer != Optimizer::Sgd || self.settings.momentum == 0.0 {
            state.velocity = None;
        }
        if self.is_levenberg_marquardt() {
            state.accumulated_gradient = None;
            state.pending_sample_count = 0;
        }
        state.damping = None;
        state.error_history.clear();
        state.exact_state = self.build_exact_state(state);
    }

    fn run_steps(&self, state: &mut State, scratch: &mut Scratch, range: StepRange) -> Option<EarlyStop> {
        let early_stop = if self.is_levenberg_marquardt() {
            self.run_levenberg_marquardt(state, scratch, range)
        } else {
            self.run_gradient_descent(state, scratch, range);
            None
        };
        if range.ends_epoch {
            state.finish_epoch(range.completed_epoch_count + 1);
        }
        early_stop
    }

    fn get_status(&self, state: &State) -> ModelStatus {
        ModelStatus { update_count: state.update_count, is_exact: state.exact_state.is_some() }
    }

    fn check_overflow(&self, state: &State) -> OverflowStatus {
        if !state.is_finite() {
            return OverflowStatus::Overflowed;
        }
        let is_near_overflow = self.compute_net_input_bound(&state.weights) > OUTPUT_OVERFLOW_THRESHOLD;
        if !is_near_overflow {
            return OverflowStatus::Safe;
        }
        let has_bounded_activations =
            self.architecture.output_activation.is_bounded() && self.architecture.hidden_activation.is_bounded();
        // The weights, and therefore the error, do not change within a batch.
        let is_error_finite = state.pending_sample_count > 0
            || has_bounded_activations
            || self.evaluate_split(&state.weights, Split::Train).error_sums.squared_error.is_finite();
        if is_error_finite { OverflowStatus::NearOverflow } else { OverflowStatus::Overflowed }
    }

    fn compute_error(&self, state: &State) -> Option<f64> {
        let error_sums = self.evaluate_split(&state.weights, Split::Train).error_sums;
        Some(self.settings.error_metric.compute_value(error_sums))
    }

    fn record_metrics(&self, state: &State, metrics: &mut MetricRecorder) {
        let train_metrics = LazyCell::new(|| self.evaluate_split(&state.weights, Split::Train));
        let test_metrics = LazyCell::new(|| self.evaluate_split(&state.weights, Split::Test));
        let error_sources: [(&str, &dyn Fn() -> ErrorSums); 3] = [
            ("train", &|| train_metrics.error_sums),
            ("test", &|| test_metrics.error_sums),
            ("running", &|| state.previous_epoch_error_sums.unwrap_or_default()),
        ];
        for (prefix, get_sums) in error_sources {
            let get_if_defined = |value: f64| if get_sums().sample_count > 0.0 { value } else { f64::NAN };
            metrics.record_metric(format_args!("{prefix}_error"), || get_if_defined(get_sums().squared_error));
            metrics
                .record_metric(format_args!("{prefix}_absolute_error"), || get_if_defined(get_sums().absolute_error));
            metrics.record_metric(format_args!("{prefix}_samples"), || get_if_defined(get_sums().sample_count));
        }
        if self.class_encoding.is_some() {
            metrics.record_metric("train_accuracy", || train_metrics.compute_accuracy());
            metrics.record_metric("test_accuracy", || test_metrics.compute_accuracy());
        }
        for (index, name) in self.list_tracked_parameters() {
            metrics.record_metric(name, || state.weights[index]);
        }
    }

    fn get_editable_values(&self, state: &State) -> Vec<f64> {
        state.weights.to_flat_values()
    }

    fn set_editable_values(&self, state: &mut State, values: &[f64]) {
        state.weights.set_flat_values(values);
    }

    /// Exports the weights and biases as explicit values. That changes the defaults of settings such as
    /// `learning_rate`, so their current values are exported too if the initial weights were generated.
    fn export_initial_settings(&self, state: &State) -> Vec<(&'static str, SettingValue)> {
        let mut settings = vec![
            (BackpropSettings::KEYS.initial_weights.name, state.weights.to_nested_weights().into()),
            (BackpropSettings::KEYS.initial_biases.name, state.weights.to_nested_biases().into()),
        ];
        if let InitialWeights::Generated(_) = self.settings.initial_weights {
            settings.extend(self.list_initialization_dependent_settings());
        }
        settings
    }

    fn explain_step(&self, step: &StepRecord<Self>, detail_limits: DetailLimits) -> Explanation {
        explain::explain_step(self, step, detail_limits)
    }

    fn build_results(&self, state: &State) -> BackpropResults {
        results::build_results(self, state)
    }

    fn predict_sample(&self, state: &State, inputs: &[f64]) -> ResultMap {
        serialize_results(&results::build_prediction(self, state, inputs))
    }

    fn collect_diagnostics(
        &self,
        state: &State,
        step_counter: &StepCounter,
        stop_reason: Option<StopReason>,
        _cancellation: &CancellationFlag,
    ) -> Vec<Diagnostic> {
        diagnostics::collect_diagnostics(self, state, step_counter, stop_reason)
    }
}

impl Backprop {
    /// An upper bound on the magnitude of every net input, over all training samples.
    fn compute_net_input_bound(&self, weights: &Parameters) -> f64 {
        let architecture = &self.architecture;
        let mut input_bound = self.max_input_magnitude;
        let mut network_bound = 0.0f64;
        for (layer_index, layer) in architecture.layout.iter().enumerate() {
            let input_sum_bound = input_bound * layer.input_count as f64 + architecture.bias_input.abs();
            let layer_bound = input_sum_bound * weights.compute_max_magnitude(layer);
            input_bound = if architecture.get_activation(layer_index).is_bounded() { 1.0 } else { layer_bound };
            network_bound = network_bound.max(layer_bound);
        }
        network_bound
    }
}

fn build_test_scaler(config: &ExperimentConfig, test_scaling: TestScaling) -> Arc<DatasetScaler> {
    match test_scaling {
        TestScaling::TrainStatistics => config.scaler.clone(),
        TestScaling::TestStatistics => {
            let data = &config.data;
            // A scaler is fitted to the `train` rows of a dataset.
            let test_data =
                Dataset { train: data.test.clone(), ..Dataset::new(data.count_features(), data.header.target_kind) };
            Arc::new(DatasetScaler::fit_to_dataset(config.scaler.method, &test_data))
        }
    }
}

//! The [`Model`] and [`RecurrentModel`] implementations of the Boltzmann machine.

use std::sync::OnceLock;

use super::{
    Boltzmann, BoltzmannResults, BoltzmannSettings, MIN_TEMPERATURE, Problem, Scratch, State, diagnostics, explain,
    settings,
};
use crate::data::patterns::{encode_pattern, generate_random_pattern};
use crate::error::{Result, validate_setting_length};
use crate::explain::{DetailLimits, Explanation};
use crate::math::random::SeededRng;
use crate::models::common::recurrent::{NetInputEvaluator, RecurrentModel, RecurrentSettingKeys, WeightSource};
use crate::models::{
    CancellationFlag, Diagnostic, EarlyStop, ExperimentConfig, ExportedParameters, MetricRecorder, Model,
    ModelDescriptor, ModelStatus, StepCounter, StepPlan, StepRange, StepRecord, StopReason,
};
use crate::settings::SettingValue;
use crate::t;

/// The random number stream for the initial state, which is independent of the stream for sampling.
const INITIAL_STATE_STREAM: u64 = u64::MAX - 1;

impl Model for Boltzmann {
    type State = State;
    type Scratch = Scratch;
    type Results = BoltzmannResults;

    const DESCRIPTOR: ModelDescriptor = ModelDescriptor {
        problem_definition_keys: &[
            BoltzmannSettings::KEYS.weights.name,
            BoltzmannSettings::KEYS.thresholds.name,
            BoltzmannSettings::KEYS.objective.name,
            BoltzmannSettings::KEYS.edges.name,
            BoltzmannSettings::KEYS.node_positions.name,
        ],
        parameter_names: &["weights", "thresholds"],
        primary_metrics: &["best_energy", "energy", "steps"],
        compute_defaults: settings::compute_defaults,
        is_setting_visible: settings::is_setting_visible,
        ..ModelDescriptor::new(BoltzmannSettings::get_setting_specs)
    };

    fn new(config: &ExperimentConfig) -> Result<Self> {
        let keys = BoltzmannSettings::KEYS;
        let settings = BoltzmannSettings::from_settings(&config.resolved_settings);
        let seed = config.get_seed();
        let (problem, matrix) = Problem::from_settings(&config.resolved_settings)?;
        let unit_count = matrix.count_units();
        let initial_states = match config.resolved_settings.get_value_as::<Vec<f64>>(keys.initial_states) {
            Some(outputs) => outputs.into_iter().map(|output| output == 1.0).collect(),
            None => {
                generate_random_pattern(unit_count, &mut SeededRng::from_seed_and_stream(seed, INITIAL_STATE_STREAM))
            }
        };
        validate_setting_length(keys.initial_states, initial_states.len(), unit_count)?;
        settings.order.validate_indices(keys.order.name, unit_count)?;
        Ok(Self {
            settings,
            problem,
            net_input_evaluator: NetInputEvaluator::from_matrix(matrix, 0.0).with_arithmetic(config.get_arithmetic()),
            initial_unit_states: initial_states,
            seed,
            greedy_solution: OnceLock::new(),
            optimal_solution: OnceLock::new(),
            landscape: OnceLock::new(),
        })
    }

    // The costs are rough estimates in multiplications; their constant terms represent fixed overhead.
    fn build_step_plan(&self) -> StepPlan {
        let unit_count = self.count_units();
        StepPlan {
            order: self.settings.order.clone(),
            sample_or_unit_count: unit_count,
            step_cost: 24 + self.net_input_evaluator.estimate_flip_cost() / 4,
            metrics_cost: 4,
            blocking_reason: (unit_count == 0).then(|| t!(format!("boltzmann.no_{}", self.problem.get_score_name()))),
        }
    }

    fn create_initial_state(&self) -> State {
        let initial_solution = self.create_solution(&self.initial_unit_states);
        State {
            unit_states: self.initial_unit_states.clone(),
            energy: initial_solution.energy,
            best_solution: initial_solution,
            temperature: self.settings.initial_temperature,
            initial_temperature: self.settings.initial_temperature,
            rng: SeededRng::new(self.seed),
            flip_count: 0,
            state_histogram: vec![0; self.count_histogram_bins()],
        }
    }

    fn create_scratch(&self, state: &State) -> Scratch {
        let net_input_cache = self.net_input_evaluator.build_net_input_cache(&state.unit_states);
        Scratch { net_input_cache, net_input: 0.0, uniform_sample: 0.0 }
    }

    fn is_state_compatible(&self, state: &State) -> bool {
        state.unit_states.len() == self.count_units()
            && state.best_solution.unit_states.len() == self.count_units()
            && state.state_histogram.len() == self.count_histogram_bins()
    }

    fn reconcile_state_after_edit(&self, state: &mut State) {
        if state.initial_temperature != self.settings.initial_temperature {
            state.initial_temperature = self.settings.initial_temperature;
            state.temperature = self.settings.initial_temperature;
        }
        state.energy = self.net_input_evaluator.compute_energy(&state.unit_states);
        state.update_best_solution();
        state.state_histogram.fill(0);
    }

    fn run_steps(&self, state: &mut State, scratch: &mut Scratch, range: StepRange) -> Option<EarlyStop> {
        crate::vectorized!(_simd => self.sample_units(state, scratch, range.indices));
        if range.ends_epoch {
            state.temperature = (state.temperature * self.settings.cooling_factor).max(MIN_TEMPERATURE);
        }
        None
    }

    fn get_status(&self, state: &State) -> ModelStatus {
        ModelStatus { update_count: state.flip_count, is_exact: false }
    }

    fn record_metrics(&self, state: &State, metrics: &mut MetricRecorder) {
        metrics.record_metric("energy", || state.energy);
        metrics.record_metric("best_energy", || state.best_solution.energy);
        metrics.record_metric("descent_energy", || self.get_greedy_solution().energy);
        metrics.record_metric("temperature", || state.temperature);
    }

    fn get_editable_values(&self, state: &State) -> Vec<f64> {
        self.compute_outputs(state)
    }

    fn set_editable_values(&self, state: &mut State, values: &[f64]) {
        state.unit_states = values.iter().map(|&value| value > 0.0).collect();
    }

    fn export_initial_settings(&self, state: &State) -> Vec<(&'static str, SettingValue)> {
        vec![(BoltzmannSettings::KEYS.initial_states.name, self.compute_outputs(state).into())]
    }

    fn export_parameters(&self, _: &State) -> ExportedParameters<'_> {
        ExportedParameters::from_weight_source(self.get_weight_source())
    }

    fn explain_step(&self, record: &StepRecord<Self>, detail_limits: DetailLimits) -> Explanation {
        explain::explain_step(self, record, detail_limits)
    }

    fn build_results(&self, state: &State) -> BoltzmannResults {
        BoltzmannResults::new(self, state)
    }

    fn collect_diagnostics(
        &self,
        state: &State,
        _: &StepCounter,
        stop_reason: Option<StopReason>,
        _: &CancellationFlag,
    ) -> Vec<Diagnostic> {
        Vec::from_iter(stop_reason.and_then(|_| diagnostics::diagnose_missed_optimum(self, state)))
    }
}

impl RecurrentModel for Boltzmann {
    const KEYS: RecurrentSettingKeys = RecurrentSettingKeys {
        weights: BoltzmannSettings::KEYS.weights.name,
        thresholds: BoltzmannSettings::KEYS.thresholds.name,
        initial_state: BoltzmannSettings::KEYS.initial_states.name,
        alternative_weight_keys: &[
            BoltzmannSettings::KEYS.objective.name,
            BoltzmannSettings::KEYS.edges.name,
            BoltzmannSettings::KEYS.node_positions.name,
        ],
    };

    fn get_weight_source(&self) -> &dyn WeightSource {
        &self.net_input_evaluator
    }

    fn compute_outputs(&self, state: &State) -> Vec<f64> {
        encode_pattern(&state.unit_states, 0.0)
    }
}

//! The [`Model`] and [`RecurrentModel`] implementations of the discrete Hopfield network.

use std::cell::LazyCell;
use std::sync::OnceLock;

use super::{
    DiagonalMode, Hopfield, HopfieldResults, HopfieldSettings, MAX_RECORDED_PATTERNS, Scratch, State, UpdateMode,
    diagnostics, explain, kernel, learning_rules, settings,
};
use crate::data::patterns::{PatternSet, compute_overlap, encode_pattern, flip_random_bits, generate_random_pattern};
use crate::error::Result;
use crate::explain::{DetailLimits, Explanation};
use crate::math::random::SeededRng;
use crate::models::common::arithmetic::MAX_EXACT_PARAMETER_COUNT;
use crate::models::common::recurrent::{
    NetInputEvaluator, RecurrentModel, RecurrentSettingKeys, WeightMatrix, WeightSource, validate_exclusive_keys,
};
use crate::models::{
    CancellationFlag, Diagnostic, EarlyStop, ExperimentConfig, ExportedParameters, MetricRecorder, Model,
    ModelDescriptor, ModelStatus, StepCounter, StepPlan, StepRange, StepRecord, StopReason, UpdateOrder,
};
use crate::settings::SettingValue;
use crate::t;

impl Model for Hopfield {
    type State = State;
    type Scratch = Scratch;
    type Results = HopfieldResults;

    const DESCRIPTOR: ModelDescriptor = ModelDescriptor {
        pattern_keys: Some(Self::PATTERN_KEYS),
        problem_definition_keys: &[HopfieldSettings::KEYS.weights.name, HopfieldSettings::KEYS.thresholds.name],
        parameter_names: &["weights", "thresholds", "patterns"],
        primary_metrics: &["energy", "steps"],
        is_setting_visible: settings::is_setting_visible,
        ..ModelDescriptor::new(HopfieldSettings::get_setting_specs)
    };

    fn new(config: &ExperimentConfig) -> Result<Self> {
        let resolved_settings = &config.resolved_settings;
        let settings = HopfieldSettings::from_settings(resolved_settings);
        validate_exclusive_keys(resolved_settings, &[Self::PATTERN_KEYS.patterns, Self::KEYS.weights])?;
        let matrix = WeightMatrix::from_settings(resolved_settings, Self::KEYS)?;
        let matrix_size = matrix.as_ref().map(WeightMatrix::count_units);
        let off_value = settings.encoding.get_off_value();
        let mut patterns =
            PatternSet::from_settings(resolved_settings, Self::PATTERN_KEYS, Some(off_value), matrix_size)?;
        let unit_count = patterns.dimensions.unit_count;
        settings.order.validate_indices(HopfieldSettings::KEYS.order.name, unit_count)?;

        let mut rng = SeededRng::new(config.get_seed());
        patterns.probe_pattern.get_or_insert_with(|| match patterns.stored_patterns.first() {
            Some(first_pattern) => flip_random_bits(first_pattern, settings.noise_fraction, &mut rng),
            None if matrix.is_some() => generate_random_pattern(unit_count, &mut rng),
            None => vec![false; unit_count],
        });

        let asymmetric_pair = matrix.as_ref().and_then(WeightMatrix::find_asymmetric_pair);
        let evaluator = match matrix {
            Some(matrix) => NetInputEvaluator::from_matrix(matrix, off_value),
            None => {
                let thresholds = WeightMatrix::read_thresholds(resolved_settings, Self::KEYS, unit_count)?;
                let factors = learning_rules::compute_weight_factors(&patterns.stored_patterns, settings.learning_rule);
                let has_self_connections = settings.diagonal_mode == DiagonalMode::Keep;
                NetInputEvaluator::from_outer_products(&factors, has_self_connections, thresholds, off_value)
            }
        };
        Ok(Self {
            settings,
            patterns,
            net_input_evaluator: evaluator.with_arithmetic(config.get_arithmetic()),
            asymmetric_pair,
            pattern_stability: OnceLock::new(),
            landscape: OnceLock::new(),
            is_positive_semidefinite: OnceLock::new(),
        })
    }

    // The costs are rough estimates in multiplications; their constant terms represent fixed overhead.
    fn build_step_plan(&self) -> StepPlan {
        let unit_count = self.count_units();
        let flip_cost = self.net_input_evaluator.estimate_flip_cost();
        let has_weights = self.has_explicit_weights() || !self.patterns.stored_patterns.is_empty();
        let asynchronous_plan = StepPlan {
            order: self.settings.order.clone(),
            sample_or_unit_count: unit_count,
            step_cost: 8 + flip_cost,
            metrics_cost: unit_count * (8 + 2 * flip_cost),
            blocking_reason: (!has_weights).then(|| t!("hopfield.nothing_stored")),
        };
        match self.settings.update_mode {
            UpdateMode::Async => asynchronous_plan,
            UpdateMode::Sync => StepPlan {
                order: UpdateOrder::Cyclic,
                sample_or_unit_count: 1,
                step_cost: asynchronous_plan.step_cost * unit_count,
                ..asynchronous_plan
            },
        }
    }

    fn create_initial_state(&self) -> State {
        let unit_states = self.patterns.probe_pattern.clone().unwrap_or_default();
        let mut state = State { unit_states, ..State::default() };
        self.reconcile_state_after_edit(&mut state);
        state
    }

    fn create_scratch(&self, state: &State) -> Scratch {
        Scratch {
            net_input_cache: self.net_input_evaluator.build_net_input_cache(&state.unit_states),
            net_inputs: Vec::new(),
        }
    }

    fn is_state_compatible(&self, state: &State) -> bool {
        state.unit_states.len() == self.count_units()
    }

    fn reconcile_state_after_edit(&self, state: &mut State) {
        state.cycle_period = None;
        state.two_step_energy = None;
        kernel::reset_cycle_detection(state);
    }

    fn run_steps(&self, state: &mut State, scratch: &mut Scratch, range: StepRange) -> Option<EarlyStop> {
        match self.settings.update_mode {
            UpdateMode::Async => self.update_units_asynchronously(state, scratch, range.indices),
            UpdateMode::Sync => self.update_units_synchronously(state, scratch),
        }
        if !range.ends_epoch {
            return None;
        }
        let stop_reason = self.finish_epoch(state, range.has_edit_in_epoch)?;
        Some(EarlyStop { completed_step_count: range.indices.len(), stop_reason })
    }

    fn get_status(&self, state: &State) -> ModelStatus {
        ModelStatus { update_count: state.flip_count, is_exact: self.count_units() <= MAX_EXACT_PARAMETER_COUNT }
    }

    fn record_metrics(&self, state: &State, metrics: &mut MetricRecorder) {
        let evaluator = &self.net_input_evaluator;
        let unit_states = &state.unit_states;
        let cache = LazyCell::new(|| evaluator.build_net_input_cache(unit_states));
        metrics.record_metric("energy", || evaluator.compute_energy_with_cache(unit_states, &cache));
        metrics.record_metric("two_step_energy", || state.two_step_energy.unwrap_or(f64::NAN));
        metrics.record_metric("unstable_units", || {
            evaluator.find_unstable_units(unit_states, &cache, self.settings.tie_break).count() as f64
        });
        for (index, pattern) in self.patterns.stored_patterns.iter().take(MAX_RECORDED_PATTERNS).enumerate() {
            metrics.record_metric(format_args!("overlap{}", index + 1), || compute_overlap(pattern, unit_states));
        }
    }

    fn get_editable_values(&self, state: &State) -> Vec<f64> {
        self.compute_outputs(state)
    }

    fn set_editable_values(&self, state: &mut State, values: &[f64]) {
        state.unit_states = values.iter().map(|&value| value > 0.0).collect();
    }

    fn export_initial_settings(&self, state: &State) -> Vec<(&'static str, SettingValue)> {
        vec![(HopfieldSettings::KEYS.probe.name, self.patterns.serialize_pattern(&state.unit_states))]
    }

    fn export_parameters(&self, _: &State) -> ExportedParameters<'_> {
        ExportedParameters::from_weight_source(self.get_weight_source())
    }

    fn explain_step(&self, record: &StepRecord<Self>, detail_limits: DetailLimits) -> Explanation {
        explain::explain_step(self, record, detail_limits)
    }

    fn build_results(&self, state: &State) -> HopfieldResults {
        HopfieldResults::new(self, state)
    }

    fn collect_diagnostics(
        &self,
        state: &State,
        _: &StepCounter,
        stop_reason: Option<StopReason>,
        _: &CancellationFlag,
    ) -> Vec<Diagnostic> {
        diagnostics::collect_diagnostics(self, state, stop_reason)
    }
}

impl RecurrentModel for Hopfield {
    const KEYS: RecurrentSettingKeys = RecurrentSettingKeys {
        weights: HopfieldSettings::KEYS.weights.name,
        thresholds: HopfieldSettings::KEYS.thresholds.name,
        initial_state: HopfieldSettings::KEYS.probe.name,
        alternative_weight_keys: &[HopfieldSettings::KEYS.patterns.name, HopfieldSettings::KEYS.column_count.name],
    };

    fn get_weight_source(&self) -> &dyn WeightSource {
        &self.net_input_evaluator
    }

    fn compute_outputs(&self, state: &State) -> Vec<f64> {
        encode_pattern(&state.unit_states, self.net_input_evaluator.off_value)
    }
}

//! The [`Model`] implementation of the Hamming network.

use super::results::MatchingLayerParameters;
use super::{Hamming, HammingResults, HammingSettings, Scratch, State, diagnostics, explain, settings};
use crate::data::patterns::PatternSet;
use crate::error::{Error, Result};
use crate::explain::{DetailLimits, Explanation};
use crate::models::common::arithmetic::ExactState;
use crate::models::{
    CancellationFlag, Diagnostic, EarlyStop, ExperimentConfig, ExportedParameters, MetricRecorder, Model,
    ModelDescriptor, ModelStatus, StepCounter, StepPlan, StepRange, StepRecord, StopReason, UpdateOrder,
    serialize_results,
};
use crate::settings::SettingValue;
use crate::t;

/// The maximum number of stored patterns whose activation is recorded as a metric.
const MAX_RECORDED_PATTERNS: usize = 32;

impl Model for Hamming {
    type State = State;
    type Scratch = Scratch;
    type Results = HammingResults;

    const DESCRIPTOR: ModelDescriptor = ModelDescriptor {
        pattern_keys: Some(Self::PATTERN_KEYS),
        parameter_names: &["weights", "biases", "patterns"],
        primary_metrics: &["steps"],
        compute_defaults: settings::compute_defaults,
        is_setting_visible: settings::is_setting_visible,
        ..ModelDescriptor::new(HammingSettings::get_setting_specs)
    };

    fn new(config: &ExperimentConfig) -> Result<Self> {
        let patterns = PatternSet::from_settings(&config.resolved_settings, Self::PATTERN_KEYS, None, None)?;
        let probe = match patterns.probe_pattern.as_ref().or(patterns.stored_patterns.first()) {
            Some(pattern) => pattern.clone(),
            None => vec![false; patterns.dimensions.unit_count],
        };
        let inhibition = HammingSettings::from_settings(&config.resolved_settings).inhibition;
        let model = Self { patterns, probe, inhibition, arithmetic: config.get_arithmetic() };
        let inhibition_bound = model.compute_inhibition_bound();
        if inhibition >= inhibition_bound {
            let message =
                t!("hamming.too_strong", given = inhibition, count = model.count_patterns(), bound = inhibition_bound);
            return Err(Error::from_key(HammingSettings::KEYS.inhibition, message));
        }
        Ok(model)
    }

    // The costs are rough estimates in multiplications; their constant terms represent fixed overhead.
    fn build_step_plan(&self) -> StepPlan {
        let pattern_count = self.count_patterns();
        StepPlan {
            order: UpdateOrder::Cyclic,
            sample_or_unit_count: 1,
            step_cost: 8 * pattern_count + 50,
            metrics_cost: pattern_count,
            blocking_reason: (pattern_count == 0).then(|| t!("hamming.no_patterns")),
        }
    }

    fn create_initial_state(&self) -> State {
        State::default()
    }

    fn create_scratch(&self, _: &State) -> Scratch {
        Scratch::default()
    }

    fn is_state_compatible(&self, state: &State) -> bool {
        let score_count = state.match_scores.len();
        state.activations.len() == score_count
            && (score_count == 0 || score_count == self.count_patterns())
            && state.exact_state.as_ref().is_none_or(|exact_state| exact_state.values.len() == score_count)
    }

    fn reconcile_state_after_edit(&self, state: &mut State) {
        let previous_exact_state = state.exact_state.take();
        if self.can_use_exact_arithmetic() && !state.match_scores.is_empty() {
            state.exact_state = ExactState::from_floats(&state.activations, previous_exact_state.as_ref());
        }
    }

    fn run_steps(&self, state: &mut State, scratch: &mut Scratch, _: StepRange) -> Option<EarlyStop> {
        if state.match_scores.is_empty() {
            self.run_matching_layer(state);
            self.reconcile_state_after_edit(state);
        } else {
            self.run_maxnet_iteration(state, scratch);
        }
        let stop_reason = match state.find_winners().len() {
            0 => return None,
            1 => StopReason::Converged,
            _ => StopReason::Tie,
        };
        Some(EarlyStop { completed_step_count: 1, stop_reason })
    }

    fn get_status(&self, state: &State) -> ModelStatus {
        let has_scores = !state.match_scores.is_empty();
        let maxnet_update_count = if self.inhibition > 0.0 { state.iteration_count } else { 0 };
        ModelStatus {
            update_count: u64::from(has_scores) + maxnet_update_count,
            is_exact: state.exact_state.is_some() || (!has_scores && self.can_use_exact_arithmetic()),
        }
    }

    fn record_metrics(&self, state: &State, metrics: &mut MetricRecorder) {
        metrics.record_metric("survivors", || {
            if state.match_scores.is_empty() { f64::NAN } else { state.iter_active_units().count() as f64 }
        });
        for unit in 0..self.count_patterns().min(MAX_RECORDED_PATTERNS) {
            let get_activation = || state.activations.get(unit).copied().unwrap_or(f64::NAN);
            metrics.record_metric(format_args!("y{}", unit + 1), get_activation);
        }
    }

    fn export_initial_settings(&self, _: &State) -> Vec<(&'static str, SettingValue)> {
        vec![(HammingSettings::KEYS.probe.name, self.patterns.serialize_pattern(&self.probe))]
    }

    fn export_parameters(&self, _: &State) -> ExportedParameters<'_> {
        ExportedParameters { matrix: None, entries: serialize_results(&MatchingLayerParameters::new(self)) }
    }

    fn explain_step(&self, record: &StepRecord<Self>, detail_limits: DetailLimits) -> Explanation {
        explain::explain_step(self, record, detail_limits)
    }

    fn build_results(&self, state: &State) -> HammingResults {
        HammingResults::new(state)
    }

    fn collect_diagnostics(
        &self,
        state: &State,
        _: &StepCounter,
        stop_reason: Option<StopReason>,
        _: &CancellationFlag,
    ) -> Vec<Diagnostic> {
        Vec::from_iter(stop_reason.and_then(|stop_reason| diagnostics::diagnose_competition(self, state, stop_reason)))
    }
}

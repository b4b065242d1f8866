//! The [`Model`] and [`RecurrentModel`] implementations of the continuous Hopfield network.

use std::cell::LazyCell;

use super::{
    Activation, CONVERGENCE_TOLERANCE, Connectivity, ContinuousHopfield, ContinuousHopfieldResults,
    ContinuousHopfieldSettings, Dynamics, Scratch, State, diagnostics, explain, settings,
};
use crate::error::{Result, validate_setting_length};
use crate::explain::{DetailLimits, Explanation};
use crate::math::random::SeededRng;
use crate::models::common::recurrent::{RecurrentModel, RecurrentSettingKeys, WeightSource};
use crate::models::{
    CancellationFlag, Diagnostic, EarlyStop, ExperimentConfig, ExportedParameters, MetricRecorder, Model,
    ModelDescriptor, ModelStatus, StepCounter, StepPlan, StepRange, StepRecord, StopReason, UpdateOrder,
};
use crate::settings::SettingValue;
use crate::t;

impl ContinuousHopfield {
    /// Samples potentials near 0 or, for a TSP with n cities, near the value that gives every unit the output 1/n.
    /// The noise breaks the symmetry between tours.
    fn sample_initial_potentials(&self) -> Vec<f64> {
        const NOISE_AMPLITUDE: f64 = 0.2;
        let uniform_output = self.get_tsp_instance().map(|tsp| 1.0 / tsp.cities.len().max(2) as f64);
        let scaled_mean = uniform_output.map_or(0.0, |output| Activation::Sigmoid.compute_inverse(output));
        let mut rng = SeededRng::new(self.seed);
        (0..self.count_units())
            .map(|_| (scaled_mean + rng.sample_range(-NOISE_AMPLITUDE, NOISE_AMPLITUDE)) / self.settings.gain)
            .collect()
    }
}

impl Model for ContinuousHopfield {
    type State = State;
    type Scratch = Scratch;
    type Results = ContinuousHopfieldResults;

    const DESCRIPTOR: ModelDescriptor = ModelDescriptor {
        problem_definition_keys: &[
            ContinuousHopfieldSettings::KEYS.weights.name,
            ContinuousHopfieldSettings::KEYS.thresholds.name,
            ContinuousHopfieldSettings::KEYS.cities.name,
        ],
        parameter_names: &["weights", "thresholds"],
        primary_metrics: &["energy", "steps"],
        compute_defaults: settings::compute_defaults,
        is_setting_visible: settings::is_setting_visible,
        ..ModelDescriptor::new(ContinuousHopfieldSettings::get_setting_specs)
    };

    fn new(config: &ExperimentConfig) -> Result<Self> {
        let settings = ContinuousHopfieldSettings::from_settings(&config.resolved_settings);
        let connectivity = Connectivity::from_settings(&config.resolved_settings, &settings)?;
        let unit_count = connectivity.as_weight_source().count_units();
        if let Some(potentials) = &settings.initial_potentials {
            validate_setting_length(Self::KEYS.initial_state, potentials.len(), unit_count)?;
        }
        let has_exact_net_inputs = settings.initial_potentials.as_ref().is_some_and(|potentials| {
            config.get_arithmetic().can_use_rationals(1, unit_count * unit_count, potentials.iter().copied())
        });
        Ok(Self { settings, connectivity, seed: config.get_seed(), has_exact_net_inputs })
    }

    // The costs are rough estimates in multiplications; their constant terms represent fixed overhead.
    fn build_step_plan(&self) -> StepPlan {
        const MIN_CITY_COUNT: usize = 3;
        let unit_count = self.count_units();
        let net_input_cost = self.get_tsp_instance().map_or(unit_count, |tsp| tsp.cities.len());
        let step_cost = 200 + unit_count * (40 + net_input_cost);
        let blocking_reason = match self.get_tsp_instance() {
            Some(tsp) => (tsp.cities.len() < MIN_CITY_COUNT).then(|| t!("tsp.too_few_cities")),
            None => (unit_count == 0).then(|| t!("continuous.no_weights")),
        };
        StepPlan {
            order: UpdateOrder::Cyclic,
            sample_or_unit_count: 1,
            step_cost,
            metrics_cost: 2 * step_cost,
            blocking_reason,
        }
    }

    fn create_initial_state(&self) -> State {
        State {
            potentials: self.settings.initial_potentials.clone().unwrap_or_else(|| self.sample_initial_potentials()),
            time: 0.0,
            last_time_step: self.settings.time_step,
            step_count: 0,
        }
    }

    fn create_scratch(&self, state: &State) -> Scratch {
        Scratch { current_dynamics: self.compute_dynamics(&state.potentials), previous_dynamics: Dynamics::default() }
    }

    fn is_state_compatible(&self, state: &State) -> bool {
        state.potentials.len() == self.count_units()
            && state.potentials.iter().all(|y| y.is_finite())
            && state.last_time_step > 0.0
    }

    fn reconcile_state_after_edit(&self, state: &mut State) {
        state.last_time_step = self.settings.time_step;
    }

    fn run_steps(&self, state: &mut State, scratch: &mut Scratch, _: StepRange) -> Option<EarlyStop> {
        self.run_euler_step(state, scratch);
        let has_converged = scratch.current_dynamics.compute_max_derivative_magnitude() < CONVERGENCE_TOLERANCE;
        has_converged.then_some(EarlyStop { completed_step_count: 1, stop_reason: StopReason::Converged })
    }

    fn get_status(&self, state: &State) -> ModelStatus {
        ModelStatus { update_count: state.step_count, is_exact: false }
    }

    fn record_metrics(&self, state: &State, metrics: &mut MetricRecorder) {
        let dynamics = LazyCell::new(|| self.compute_dynamics(&state.potentials));
        let compute_tour_length = || {
            let tsp = self.get_tsp_instance()?;
            let tour = tsp.decode_tour(&dynamics.outputs).to_valid_tour()?;
            Some(tsp.compute_tour_length(&tour))
        };
        metrics.record_metric("energy", || self.compute_energy(&state.potentials, &dynamics));
        metrics.record_metric("time", || state.time);
        metrics.record_metric("tour_length", || compute_tour_length().unwrap_or(f64::NAN));
        for (index, unit) in self.iter_recorded_units().enumerate() {
            metrics.record_metric(format_args!("x{}", index + 1), || dynamics.outputs[unit]);
        }
    }

    fn get_editable_values(&self, state: &State) -> Vec<f64> {
        state.potentials.clone()
    }

    fn set_editable_values(&self, state: &mut State, values: &[f64]) {
        state.potentials = values.to_vec();
    }

    fn export_initial_settings(&self, state: &State) -> Vec<(&'static str, SettingValue)> {
        vec![(ContinuousHopfieldSettings::KEYS.initial_potentials.name, state.potentials.clone().into())]
    }

    fn export_parameters(&self, _: &State) -> ExportedParameters<'_> {
        ExportedParameters::from_weight_source(self.get_weight_source())
    }

    fn explain_step(&self, record: &StepRecord<Self>, detail_limits: DetailLimits) -> Explanation {
        explain::explain_step(self, record, detail_limits)
    }

    fn build_results(&self, state: &State) -> ContinuousHopfieldResults {
        ContinuousHopfieldResults::new(self, state)
    }

    fn collect_diagnostics(
        &self,
        state: &State,
        _: &StepCounter,
        stop_reason: Option<StopReason>,
        _: &CancellationFlag,
    ) -> Vec<Diagnostic> {
        Vec::from_iter(stop_reason.and_then(|_| diagnostics::diagnose_invalid_tour(self, state)))
    }
}

impl RecurrentModel for ContinuousHopfield {
    const KEYS: RecurrentSettingKeys = RecurrentSettingKeys {
        weights: ContinuousHopfieldSettings::KEYS.weights.name,
        thresholds: ContinuousHopfieldSettings::KEYS.thresholds.name,
        initial_state: ContinuousHopfieldSettings::KEYS.initial_potentials.name,
        alternative_weight_keys: &[ContinuousHopfieldSettings::KEYS.cities.name],
    };

    fn get_weight_source(&self) -> &dyn WeightSource {
        self.connectivity.as_weight_source()
    }

    fn compute_outputs(&self, state: &State) -> Vec<f64> {
        state.potentials.iter().map(|&y| self.compute_output(y)).collect()
    }
}

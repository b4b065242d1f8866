//! The [`Model`] implementation of the self-organizing map.

use std::cell::LazyCell;
use std::sync::OnceLock;

use super::initialization::generate_initial_weights;
use super::neighborhood::GridDistanceTable;
use super::results::SomPrediction;
use super::{
    DecaySchedule, Grid, SchedulePosition, Scratch, Som, SomResults, SomSettings, State, Weights, diagnostics, explain,
    settings,
};
use crate::error::Result;
use crate::explain::{DetailLimits, Explanation};
use crate::models::common::get_empty_dataset_reason;
use crate::models::{
    CancellationFlag, DataUsage, Diagnostic, EarlyStop, ExperimentConfig, MetricRecorder, Model, ModelDescriptor,
    ModelStatus, ResultMap, StepCounter, StepPlan, StepRange, StepRecord, StopReason, UpdateOrder, serialize_results,
};
use crate::settings::SettingValue;

impl Model for Som {
    type State = State;
    type Scratch = Scratch;
    type Results = SomResults;

    const DESCRIPTOR: ModelDescriptor = ModelDescriptor {
        data_usage: DataUsage::Unsupervised,
        parameter_names: &["weights"],
        primary_metrics: &["quantization_error", "steps"],
        compute_defaults: settings::compute_defaults,
        is_setting_visible: settings::is_setting_visible,
        find_sample_initialized_weights_key: settings::find_sample_initialized_weights_key,
        ..ModelDescriptor::new(SomSettings::get_setting_specs)
    };

    fn new(config: &ExperimentConfig) -> Result<Self> {
        let settings = SomSettings::from_settings(&config.resolved_settings);
        let data = config.data.clone();
        let grid = Grid::from_settings(&settings);
        settings::validate_settings(&settings, grid, &data)?;
        let epoch_length = match &settings.order {
            UpdateOrder::Explicit(sample_indices) => sample_indices.len(),
            _ => data.train.count_rows(),
        };
        Ok(Self {
            grid,
            schedule: DecaySchedule::new(&settings, epoch_length)?,
            scaler: config.scaler.clone(),
            seed: config.get_seed(),
            arithmetic: config.get_arithmetic(),
            resolved_settings: config.resolved_settings.clone(),
            scaled_samples: config.scaler.inputs.scale_rows(data.train.get_all_inputs()),
            grid_distances: GridDistanceTable::new(grid),
            k_means_centroids: OnceLock::new(),
            settings,
            data,
        })
    }

    // The costs are rough estimates in multiplications; their constant terms represent fixed overhead.
    fn build_step_plan(&self) -> StepPlan {
        StepPlan {
            order: self.settings.order.clone(),
            sample_or_unit_count: self.data.train.count_rows(),
            step_cost: self.grid.count_units() * (self.count_inputs() + 1) + 200,
            metrics_cost: self.iter_metrics_samples().len() * self.estimate_bmu_search_cost(),
            blocking_reason: get_empty_dataset_reason(&self.data),
        }
    }

    fn create_initial_state(&self) -> State {
        let input_count = self.count_inputs();
        let rows = self.settings.initial_weights.clone().unwrap_or_else(|| {
            let scheme = self.settings.initialization;
            generate_initial_weights(scheme, self.grid.count_units(), &self.scaled_samples, input_count, self.seed)
        });
        let weights = Weights::from_rows(rows.iter().map(Vec::as_slice), input_count);
        let mut state =
            State { weights, schedule_position: SchedulePosition::default(), update_count: 0, exact_state: None };
        self.reconcile_state_after_edit(&mut state);
        state
    }

    fn create_scratch(&self, _: &State) -> Scratch {
        Scratch::new(self.grid)
    }

    fn is_state_compatible(&self, state: &State) -> bool {
        let unit_count = self.grid.count_units();
        let input_count = self.count_inputs();
        state.weights.count_units() == unit_count
            && state.weights.count_inputs() == input_count
            && state.exact_state.as_ref().is_none_or(|exact_state| exact_state.values.len() == unit_count * input_count)
    }

    fn reconcile_state_after_edit(&self, state: &mut State) {
        state.exact_state = self.build_exact_state(state);
    }

    fn run_steps(&self, state: &mut State, scratch: &mut Scratch, range: StepRange) -> Option<EarlyStop> {
        // The counts differ if an edit that removed samples ended the epoch between two steps.
        if state.schedule_position.epoch_count != range.completed_epoch_count {
            state.schedule_position.start_epoch(range.completed_epoch_count);
        }
        self.train_samples(state, scratch, range.indices);
        if range.ends_epoch {
            state.schedule_position.start_epoch(range.completed_epoch_count + 1);
        }
        state.schedule_position.is_decay_complete = self.schedule.is_complete(state.schedule_position);
        None
    }

    fn get_status(&self, state: &State) -> ModelStatus {
        ModelStatus { update_count: state.update_count, is_exact: state.exact_state.is_some() }
    }

    fn compute_error(&self, state: &State) -> Option<f64> {
        Some(self.compute_train_metrics(state, &CancellationFlag::default()).quantization_error)
    }

    fn record_metrics(&self, state: &State, metrics: &mut MetricRecorder) {
        let map_metrics = LazyCell::new(|| self.estimate_map_metrics(state));
        let [learning_rate, radius] = self.schedule.compute_rate_and_radius(state.schedule_position);
        metrics.record_metric("quantization_error", || map_metrics.quantization_error);
        metrics.record_metric("topographic_error", || map_metrics.topographic_error);
        metrics.record_metric("rate", || learning_rate);
        metrics.record_metric("radius", || radius);
    }

    fn get_editable_values(&self, state: &State) -> Vec<f64> {
        state.weights.to_rows().concat()
    }

    fn set_editable_values(&self, state: &mut State, values: &[f64]) {
        state.weights = Weights::from_rows(values.chunks_exact(self.count_inputs()), self.count_inputs());
    }

    fn export_initial_settings(&self, state: &State) -> Vec<(&'static str, SettingValue)> {
        let initial_weights = (SomSettings::KEYS.initial_weights.name, state.weights.to_rows().into());
        self.iter_weight_dependent_settings().chain([initial_weights]).collect()
    }

    fn explain_step(&self, record: &StepRecord<Self>, detail_limits: DetailLimits) -> Explanation {
        explain::explain_step(self, record, detail_limits)
    }

    fn build_results(&self, state: &State) -> SomResults {
        SomResults::new(self, state)
    }

    fn predict_sample(&self, state: &State, inputs: &[f64]) -> ResultMap {
        serialize_results(&SomPrediction::new(self, state, inputs))
    }

    fn collect_diagnostics(
        &self,
        state: &State,
        counter: &StepCounter,
        stop_reason: Option<StopReason>,
        cancellation: &CancellationFlag,
    ) -> Vec<Diagnostic> {
        diagnostics::collect_diagnostics(self, state, counter, stop_reason, cancellation)
    }
}

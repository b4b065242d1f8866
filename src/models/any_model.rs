//! The operations that the engine and the views perform on a model of any kind.

use std::any::Any;

use super::instance::list_metric_names;
use super::registry::with_instance;
use super::{
    AnyModel, CancellationFlag, Diagnostic, ExperimentConfig, ExportedParameters, MetricRecorder, Model, ModelInstance,
    ModelStatus, OverflowStatus, ResultMap, StateEdit, StepCounter, StepPlan, StopReason, serialize_results,
};
use crate::error::Result;
use crate::explain::{DetailLimits, Explanation};
use crate::i18n::Text;
use crate::settings::SettingValue;

impl AnyModel {
    /// The typed instance, if the model is an `M`.
    pub fn downcast_ref<M: Model>(&self) -> Option<&ModelInstance<M>> {
        with_instance!(self, instance => (instance as &dyn Any).downcast_ref())
    }

    pub fn get_step_counter(&self) -> &StepCounter {
        with_instance!(self, instance => &instance.step_counter)
    }

    fn get_step_plan(&self) -> &StepPlan {
        with_instance!(self, instance => &instance.step_plan)
    }

    /// The reason that no step can run, such as an empty training set.
    pub fn get_blocking_reason(&self) -> Option<Text> {
        self.get_step_plan().blocking_reason.clone()
    }

    /// The approximate number of multiplications in one step; at least 1.
    pub fn estimate_step_cost(&self) -> usize {
        self.get_step_plan().step_cost.max(1)
    }

    /// The approximate number of multiplications in [`Self::compute_metrics`].
    pub fn estimate_metrics_cost(&self) -> usize {
        self.get_step_plan().metrics_cost
    }

    /// Runs `step_count` steps, or fewer if the model stops or an epoch ends at `target_error` or below.
    pub fn run_steps(&mut self, step_count: u64, target_error: Option<f64>) {
        with_instance!(self, instance => instance.run_steps(step_count, target_error))
    }

    /// Switches to new settings and data, keeping the state. Returns false, and changes nothing, if the state is
    /// incompatible with them.
    pub fn apply_config(&mut self, config: &ExperimentConfig) -> Result<bool> {
        with_instance!(self, instance => instance.apply_config(config))
    }

    pub fn apply_state_edit(&mut self, edit: &StateEdit) {
        with_instance!(self, instance => instance.apply_state_edit(edit))
    }

    /// Resets the parts of the state and the step counter that an edit invalidates.
    pub fn reconcile_state_after_edit(&mut self) {
        with_instance!(self, instance => instance.reconcile_state_after_edit())
    }

    /// The state and the step counter, as stored in checkpoints and files.
    pub fn serialize_state(&self) -> Vec<u8> {
        with_instance!(self, instance => instance.serialize_state())
    }

    /// Returns an error if `bytes` is not a state of this model's dimensions.
    pub fn deserialize_state(&mut self, bytes: &[u8]) -> Result<()> {
        with_instance!(self, instance => instance.deserialize_state(bytes))
    }

    /// Explains the step from `previous` to `self`.
    pub fn explain_step(&self, previous: &Self, detail_limits: DetailLimits) -> Explanation {
        with_instance!(self, instance => {
            instance.explain_step(previous.downcast_ref().expect("a step must not change the model kind"), detail_limits)
        })
    }

    /// See [`Model::get_status`].
    pub fn get_status(&self) -> ModelStatus {
        with_instance!(self, instance => instance.model.get_status(&instance.state))
    }

    /// See [`Model::check_overflow`].
    pub fn check_overflow(&self) -> OverflowStatus {
        with_instance!(self, instance => instance.model.check_overflow(&instance.state))
    }

    /// The value that `stop.error` is compared with.
    pub fn compute_error(&self) -> Option<f64> {
        with_instance!(self, instance => instance.model.compute_error(&instance.state))
    }

    /// The names that [`Model::record_metrics`] records, in order.
    pub fn get_metric_names(&self) -> Vec<String> {
        with_instance!(self, instance => list_metric_names(&*instance.model, &instance.state))
    }

    /// One value for each of [`Self::get_metric_names`].
    pub fn compute_metrics(&self) -> Vec<f64> {
        let mut values = Vec::new();
        let mut recorder = MetricRecorder::Values(&mut values);
        with_instance!(self, instance => instance.model.record_metrics(&instance.state, &mut recorder));
        values
    }

    /// See [`Model::get_editable_values`].
    pub fn get_editable_values(&self) -> Vec<f64> {
        with_instance!(self, instance => instance.model.get_editable_values(&instance.state))
    }

    /// See [`Model::export_initial_settings`].
    pub fn export_initial_settings(&self) -> Vec<(&'static str, SettingValue)> {
        with_instance!(self, instance => instance.model.export_initial_settings(&instance.state))
    }

    /// See [`Model::export_parameters`].
    pub fn export_parameters(&self) -> ExportedParameters<'_> {
        with_instance!(self, instance => instance.model.export_parameters(&instance.state))
    }

    /// See [`Model::build_results`].
    pub fn build_results(&self) -> ResultMap {
        with_instance!(self, instance => serialize_results(&instance.model.build_results(&instance.state)))
    }

    /// See [`Model::predict_sample`].
    pub fn predict_sample(&self, inputs: &[f64]) -> ResultMap {
        with_instance!(self, instance => instance.model.predict_sample(&instance.state, inputs))
    }

    /// See [`Model::collect_diagnostics`].
    pub fn collect_diagnostics(
        &self,
        stop_reason: Option<StopReason>,
        cancellation: &CancellationFlag,
    ) -> Vec<Diagnostic> {
        with_instance!(self, instance => {
            instance.model.collect_diagnostics(&instance.state, &instance.step_counter, stop_reason, cancellation)
        })
    }
}

//! The [`Model`] trait and the types in its signatures.

use std::sync::atomic::AtomicBool;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Diagnostic, ExperimentConfig, MetricRecorder, ModelDescriptor, StepCounter, UpdateOrder};
use crate::error::Result;
use crate::explain::{DetailLimits, Explanation};
use crate::i18n::Text;
use crate::models::common::recurrent::WeightSource;
use crate::settings::SettingValue;

/// Result keys and their values, in the order they are printed.
pub type ResultMap = serde_json::Map<String, serde_json::Value>;

/// Set to cancel a slow computation, which then returns early with an incomplete result.
pub type CancellationFlag = AtomicBool;

/// The reason that a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StopReason {
    /// Further steps would not change the state.
    Converged,
    /// The state repeats periodically.
    Cycle,
    /// A competition ended without a unique winner.
    Tie,
    /// The error reached `stop.error`.
    #[serde(rename = "Goal")]
    TargetErrorReached,
    /// The step or epoch limit was reached.
    #[serde(rename = "Limit")]
    LimitReached,
    /// The state or its error is no longer finite.
    Diverged,
}

impl StopReason {
    /// The name that is printed in the results.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Converged => "converged",
            Self::Cycle => "cycle",
            Self::Tie => "tie",
            Self::TargetErrorReached => "goal",
            Self::LimitReached => "limit",
            Self::Diverged => "diverged",
        }
    }
}

/// Consecutive steps within one epoch.
#[derive(Clone, Copy, Debug)]
pub struct StepRange<'a> {
    /// The sample or unit index of each step. Never empty.
    pub indices: &'a [u32],
    /// True if the last step of the range is the last step of the epoch.
    pub ends_epoch: bool,
    /// True if an edit or an order override occurred mid-epoch; convergence and cycle detection must skip this epoch.
    pub has_edit_in_epoch: bool,
    /// The number of steps completed before the range.
    pub completed_step_count: u64,
    /// The number of epochs completed before the range.
    pub completed_epoch_count: u64,
}

/// Reports that the model stopped after `completed_step_count` steps of a [`StepRange`].
#[derive(Clone, Copy, Debug)]
pub struct EarlyStop {
    pub completed_step_count: usize,
    pub stop_reason: StopReason,
}

/// The inputs and results of one step, from which [`Model::explain_step`] builds its equations.
pub struct StepRecord<'a, M: Model> {
    pub state_before: &'a M::State,
    pub state_after: &'a M::State,
    /// The intermediate values of the step.
    pub scratch: &'a M::Scratch,
    /// The sample or unit index of the step.
    pub sample_or_unit_index: usize,
    /// The step counter before the step.
    pub step_counter: &'a StepCounter,
    pub ends_epoch: bool,
}

/// What the engine needs to schedule the steps of a model. It is constant between edits.
#[derive(Clone, Debug)]
pub struct StepPlan {
    pub order: UpdateOrder,
    /// The number of samples or units that `order` ranges over.
    pub sample_or_unit_count: usize,
    /// The approximate number of multiplications in one step.
    pub step_cost: usize,
    /// The approximate number of multiplications in [`Model::record_metrics`].
    pub metrics_cost: usize,
    /// The reason that no step can run, such as an empty training set.
    pub blocking_reason: Option<Text>,
}

/// Properties of a state that can be read in O(1) time.
#[derive(Clone, Copy, Debug)]
pub struct ModelStatus {
    /// Increases on every step that changes the model.
    pub update_count: u64,
    /// True if rounding errors cannot change the outcome of any comparison in the next step.
    pub is_exact: bool,
}

/// The result of [`Model::check_overflow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverflowStatus {
    /// All values are far from overflow.
    Safe,
    /// The engine must check the state after every step. A run never returns from here to `Safe` without an edit.
    NearOverflow,
    /// The state, or its error, is not finite.
    Overflowed,
}

/// The parameter values for a weight export.
pub struct ExportedParameters<'a> {
    /// A recurrent model's `weights`. They are read one row at a time, since 4096² JSON values take over 1 GB.
    pub matrix: Option<&'a dyn WeightSource>,
    /// The other parameters, by name.
    pub entries: ResultMap,
}

impl<'a> ExportedParameters<'a> {
    /// Exports the weight matrix and the thresholds of `source`.
    pub fn from_weight_source(source: &'a dyn WeightSource) -> Self {
        Self {
            matrix: Some(source),
            entries: ResultMap::from_iter([("thresholds".into(), source.list_thresholds().into())]),
        }
    }
}

/// A neural network model. The implementing type holds what is constant between edits: settings and scaled data.
pub trait Model: Sized + Send + Sync + 'static {
    /// Everything that later steps depend on. It is serialized by field name.
    type State: Clone + Send + Sync + Serialize + DeserializeOwned;
    /// The intermediate values of the last step, and caches derived from the state.
    type Scratch: Clone + Send + Sync;
    /// Serializes to the model-specific result keys.
    type Results: Serialize;

    const DESCRIPTOR: ModelDescriptor;

    /// Returns an error if the settings are inconsistent with each other or with the data.
    fn new(config: &ExperimentConfig) -> Result<Self>;

    fn build_step_plan(&self) -> StepPlan;

    fn create_initial_state(&self) -> Self::State;

    fn create_scratch(&self, state: &Self::State) -> Self::Scratch;

    /// Whether `state` has this model's dimensions. If not, an edit restarts the run.
    fn is_state_compatible(&self, state: &Self::State) -> bool;

    /// Called after every edit, to reset the parts of `state` that the edit invalidates.
    fn reconcile_state_after_edit(&self, _state: &mut Self::State) {}

    /// Runs one step for each index of `range`, updating `state` and writing intermediate values to `scratch`.
    /// Returns `Some` if the model stops early. `state` must be bit-identical for any partition of a run into ranges.
    fn run_steps(&self, state: &mut Self::State, scratch: &mut Self::Scratch, range: StepRange) -> Option<EarlyStop>;

    fn get_status(&self, state: &Self::State) -> ModelStatus;

    /// Must be cheap while the result is [`OverflowStatus::Safe`].
    fn check_overflow(&self, _state: &Self::State) -> OverflowStatus {
        OverflowStatus::Safe
    }

    /// The value that `stop.error` is compared with.
    fn compute_error(&self, _state: &Self::State) -> Option<f64> {
        None
    }

    /// Records one metric for each curve. The names must not depend on `state`; an undefined value is NaN.
    fn record_metrics(&self, state: &Self::State, metrics: &mut MetricRecorder);

    /// The values that the user can set during a run, such as weights or unit states.
    fn get_editable_values(&self, _state: &Self::State) -> Vec<f64> {
        Vec::new()
    }

    /// `values` has the length that [`Self::get_editable_values`] returns.
    fn set_editable_values(&self, _state: &mut Self::State, _values: &[f64]) {}

    /// The settings that would start a run from `state`.
    fn export_initial_settings(&self, state: &Self::State) -> Vec<(&'static str, SettingValue)>;

    /// The computed values for [`ModelDescriptor::parameter_names`]; by default, those in the results.
    fn export_parameters(&self, state: &Self::State) -> ExportedParameters<'_> {
        ExportedParameters { matrix: None, entries: serialize_results(&self.build_results(state)) }
    }

    /// Builds the equations from the values in `step`, without recomputing any result.
    fn explain_step(&self, step: &StepRecord<Self>, detail_limits: DetailLimits) -> Explanation;

    fn build_results(&self, state: &Self::State) -> Self::Results;

    /// Named outputs for one row of unscaled inputs. Every row gets the same names.
    fn predict_sample(&self, _state: &Self::State, _inputs: &[f64]) -> ResultMap {
        ResultMap::new()
    }

    /// Detects problems in the run; the list is empty if there are none. May be slow unless `cancellation` is set.
    fn collect_diagnostics(
        &self,
        state: &Self::State,
        step_counter: &StepCounter,
        stop_reason: Option<StopReason>,
        cancellation: &CancellationFlag,
    ) -> Vec<Diagnostic>;
}

/// Converts a struct to its result keys. A number that is not finite becomes `null`.
pub fn serialize_results(results: &impl Serialize) -> ResultMap {
    match serde_json::to_value(results) {
        Ok(serde_json::Value::Object(map)) => map,
        other => panic!("results must serialize to a JSON object, found {other:?}"),
    }
}

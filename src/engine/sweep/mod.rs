//! Parameter sweeps: one run for each combination of setting values and each seed. Each such run is a trial.

mod axis;

use std::sync::Arc;

pub use axis::SweepAxis;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::setting_format::format_setting;
use super::{CommonResults, ProgressScope, Run};
use crate::error::{Error, Result};
use crate::i18n::Text;
use crate::limits::Limit;
use crate::models::{AnyModel, Change, ExperimentConfig, GeneralSettings, ResultMap, StopReason};
use crate::settings::SettingValue;
use crate::t;

/// A trial seeks only to replay its last step, so it needs few checkpoints.
const TRIAL_CHECKPOINT_BUDGET_BYTES: usize = 1 << 20;

/// The runs of a sweep. With increasing run index the seed varies fastest, then the last axis.
#[derive(Clone)]
pub struct SweepConfig {
    pub base_config: ExperimentConfig,
    pub axes: Vec<SweepAxis>,
    /// The number of consecutive seeds, starting at the seed of `base_config`.
    pub seed_count: usize,
}

/// One completed run of a sweep.
#[derive(Clone, Serialize, Deserialize)]
pub struct Trial {
    pub seed: u64,
    /// From [`Run::build_scalar_results`].
    pub results: ResultMap,
}

/// A completed sweep.
pub struct Sweep {
    pub config: SweepConfig,
    /// In run index order.
    pub trials: Vec<Trial>,
}

/// A sweep, and the result key that its chart plots.
#[derive(Clone)]
pub struct SweepChart {
    pub sweep: Arc<Sweep>,
    pub metric_key: String,
}

impl SweepConfig {
    /// Fails if a setting is varied twice, or the number of runs exceeds [`Limit::SWEEP_RUNS`].
    pub fn new(base_config: &ExperimentConfig, axes: Vec<SweepAxis>, seed_count: usize) -> Result<Self> {
        for (index, axis) in axes.iter().enumerate() {
            let key = axis.spec.key;
            let has_earlier_axis = axes[..index].iter().any(|earlier_axis| earlier_axis.spec.key == key);
            if has_earlier_axis || (key == GeneralSettings::KEYS.seed && seed_count > 1) {
                return Err(Error::from_key(key, t!("sweep.varied_twice")));
            }
        }
        let config = Self { base_config: base_config.clone(), axes, seed_count: seed_count.max(1) };
        Limit::SWEEP_RUNS.check_count(config.count_runs())?;
        Ok(config)
    }

    /// The product of the axis lengths.
    pub fn count_combinations(&self) -> usize {
        self.axes.iter().fold(1, |count, axis| count.saturating_mul(axis.values.len()))
    }

    pub fn count_runs(&self) -> usize {
        self.count_combinations().saturating_mul(self.seed_count)
    }

    /// The value of each axis in the run `run_index`.
    pub fn get_axis_values(&self, run_index: usize) -> Vec<&SettingValue> {
        let mut stride = self.count_runs();
        let axis_values = self.axes.iter().map(|SweepAxis { values, .. }| {
            stride /= values.len();
            &values[run_index / stride % values.len()]
        });
        axis_values.collect()
    }

    /// The axis values of the run `run_index`, such as "Learning rate η = 0.5, Momentum = 0".
    pub fn describe_run(&self, run_index: usize) -> Text {
        let settings = self.axes.iter().zip(self.get_axis_values(run_index));
        Text::join_parts(settings.map(|(axis, value)| format_setting(axis.spec, value)), t!("list.comma"))
    }

    /// The axis values of the run `run_index`, followed by `cause`.
    pub(super) fn describe_run_failure(&self, run_index: usize, cause: Text) -> Text {
        t!("sweep.run_failure", values = self.describe_run(run_index), cause = cause)
    }

    /// `base_config` with the seed and the axis values of the run `run_index`.
    pub fn build_run_config(&self, run_index: usize) -> Result<ExperimentConfig> {
        let seed = self.base_config.get_seed() + (run_index % self.seed_count) as u64;
        let mut changes = vec![Change::set_setting(GeneralSettings::KEYS.seed, seed)];
        for (axis, value) in self.axes.iter().zip(self.get_axis_values(run_index)) {
            changes.push(Change::set_setting(axis.spec.key, value.clone()));
        }
        self.base_config.apply_changes(&changes)
    }

    /// Completes the run `run_index`, recording its metric history.
    pub fn run_trial_with_history(&self, run_index: usize, progress: ProgressScope) -> Result<Run> {
        let mut run = Run::new(&self.build_run_config(run_index)?)?;
        run.run_to_completion(progress)?;
        Ok(run)
    }

    /// Fails unless `metric_key` is the key of a scalar result of `base_config` other than a string.
    pub fn validate_metric_key(&self, metric_key: &str) -> Result<()> {
        let results = Run::new(&self.base_config)?.build_scalar_results();
        let valid_keys: Vec<_> = results.iter().filter(|(_, value)| !value.is_string()).map(|(key, _)| key).collect();
        if valid_keys.iter().any(|key| *key == metric_key) {
            return Ok(());
        }
        Err(Error::new(t!(
            "sweep.unknown_measure",
            name = metric_key,
            valid_names = Text::join_parts(valid_keys, ", ")
        )))
    }

    /// Fails if the model rejects any combination of axis values.
    fn validate_combinations(&self, progress: &ProgressScope) -> Result<()> {
        for run_index in (0..self.count_runs()).step_by(self.seed_count) {
            progress.check_cancellation()?;
            self.build_run_config(run_index)
                .and_then(|config| AnyModel::from_config(&config.with_refitted_scaler()))
                .map_err(|error| Error { message: self.describe_run_failure(run_index, error.message), ..error })?;
        }
        Ok(())
    }

    fn run_trial(&self, run_index: usize, progress: ProgressScope) -> Result<Trial> {
        progress.check_cancellation()?;
        let config = self.build_run_config(run_index)?;
        let mut run = Run::new(&config)?.without_history().with_checkpoint_budget(TRIAL_CHECKPOINT_BUDGET_BYTES);
        run.run_to_completion(progress)?;
        Ok(Trial { seed: run.get_config_at_current_step().get_seed(), results: run.build_scalar_results() })
    }

    /// Validates every combination, and then runs the trials in parallel. Each trial depends only on its own config,
    /// so the results are independent of the thread count.
    pub fn run_sweep(self, progress: ProgressScope) -> Result<Sweep> {
        self.validate_combinations(&progress)?;
        let trial_scopes = progress.split_evenly(self.count_runs()).into_par_iter().with_max_len(1);
        let trials =
            trial_scopes.enumerate().map(|(index, scope)| self.run_trial(index, scope)).collect::<Result<_>>()?;
        Ok(Sweep { config: self, trials })
    }
}

impl Trial {
    /// The result `key`, or null if there is none.
    pub fn get_result(&self, key: &str) -> &Json {
        self.results.get(key).unwrap_or(&Json::Null)
    }

    pub fn has_diverged(&self) -> bool {
        self.get_result(CommonResults::STOP_REASON_KEY) == StopReason::Diverged.as_str()
    }

    /// The numeric result `key`. `None` for a diverged run, whose values would dominate every mean and axis range.
    pub fn get_metric(&self, key: &str) -> Option<f64> {
        self.get_result(key).as_f64().filter(|_| !self.has_diverged())
    }
}

/// The distinct keys of `result_maps`, in order of first occurrence.
pub fn collect_result_keys<'a>(result_maps: impl IntoIterator<Item = &'a ResultMap>) -> Vec<&'a str> {
    let mut keys = Vec::new();
    for key in result_maps.into_iter().flat_map(ResultMap::keys) {
        if !keys.contains(&key.as_str()) {
            keys.push(key.as_str());
        }
    }
    keys
}

impl Sweep {
    /// The distinct result keys of all trials.
    pub fn list_result_keys(&self) -> Vec<&str> {
        collect_result_keys(self.trials.iter().map(|trial| &trial.results))
    }

    /// Whether the trials differ in the result `key`.
    pub fn has_varying_result(&self, key: &str) -> bool {
        self.trials.iter().any(|trial| trial.get_result(key) != self.trials[0].get_result(key))
    }

    /// The keys of the numeric results: the varying ones first, and within each group the model's primary metrics.
    pub fn list_metric_keys(&self) -> Vec<&str> {
        let primary_metrics = self.config.base_config.model_kind.get_descriptor().primary_metrics;
        let mut keys = self.list_result_keys();
        keys.retain(|key| self.trials.iter().any(|trial| trial.get_result(key).is_number()));
        keys.sort_by_key(|key| {
            let primary_index = primary_metrics.iter().position(|metric| metric == key).unwrap_or(usize::MAX);
            (!self.has_varying_result(key), primary_index)
        });
        keys
    }
}

//! Comparison of runs: the settings in which they differ, and runs for several values of one setting.

use std::sync::Arc;

use rayon::prelude::*;

pub use super::setting_format::{format_setting, format_setting_value};
use super::sweep::{SweepAxis, SweepConfig};
use super::{ProgressScope, Run};
use crate::error::{Error, Result};
use crate::i18n::{Text, truncate_list};
use crate::models::{ExperimentConfig, ModelKind};
use crate::settings::{ChangeEffect, SettingSpec, SettingValue, SettingsMap};
use crate::t;

/// The largest number of curves that remain distinguishable in one plot.
pub const MAX_PINNED_RUN_COUNT: usize = 8;

/// The settings whose resolved values differ among the `runs` that have them.
pub fn list_differing_settings(runs: &[&Run]) -> Vec<&'static SettingSpec> {
    let is_used = |kind: &&ModelKind| runs.iter().any(|run| run.get_config_at_current_step().model_kind == **kind);
    let mut differing_specs: Vec<&SettingSpec> = Vec::new();
    for spec in ModelKind::ALL.iter().filter(is_used).flat_map(|kind| kind.iter_setting_specs()) {
        if has_differing_values(runs, spec, |config| &config.resolved_settings)
            && differing_specs.iter().all(|listed_spec| listed_spec.key != spec.key)
        {
            differing_specs.push(spec);
        }
    }
    differing_specs
}

fn has_differing_values(
    runs: &[&Run],
    spec: &SettingSpec,
    get_settings: fn(&ExperimentConfig) -> &SettingsMap,
) -> bool {
    let mut values = runs
        .iter()
        .map(|run| run.get_config_at_current_step())
        .filter(|config| config.model_kind.find_setting_spec(spec.key).is_some())
        .map(|config| get_settings(config).get_value(spec.key));
    values.next().is_some_and(|first_value| values.any(|value| value != first_value))
}

/// Whether the current datasets of all `runs` have the same content.
pub fn have_same_data(runs: &[&Run]) -> bool {
    runs.array_windows().all(|pair: &[&Run; 2]| {
        let [a, b] = pair.map(|run| &run.get_config_at_current_step().data);
        Arc::ptr_eq(a, b) || a.has_same_content(b)
    })
}

/// A short label for each run: the settings and data in which it differs from the others, or else its step.
pub fn build_run_labels(runs: &[&Run]) -> Vec<Text> {
    const MAX_SETTINGS_PER_LABEL: usize = 2;
    let mut specs = list_differing_settings(runs);
    // Only the settings of the lowest rank are shown. Those that affect training precede limits and titles, and
    // explicit settings precede the defaults derived from them.
    let compute_rank = |spec: &SettingSpec| {
        let is_derived_default = !has_differing_values(runs, spec, |config| &config.explicit_settings);
        (spec.change_effect == ChangeEffect::NoRetraining, is_derived_default)
    };
    let min_rank = specs.iter().map(|spec| compute_rank(spec)).min();
    specs.retain(|spec| Some(compute_rank(spec)) == min_rank);
    let has_differing_data = !have_same_data(runs);
    let build_label = |run: &&Run| {
        let config = run.get_config_at_current_step();
        let setting_texts = specs.iter().map(|spec| match config.resolved_settings.get_value(spec.key) {
            value @ SettingValue::String(_) if specs.len() == 1 => format_setting_value(spec, value),
            value => format_setting(spec, value),
        });
        let mut parts = truncate_list(setting_texts, MAX_SETTINGS_PER_LABEL);
        parts.extend(has_differing_data.then(|| t!("compare.samples", count = config.data.count_samples())));
        if parts.is_empty() {
            t!("tip.step", step = run.get_step_count())
        } else {
            Text::join_parts(parts, t!("list.comma"))
        }
    };
    runs.iter().map(build_label).collect()
}

/// The result of [`run_comparison`].
pub struct Comparison {
    pub runs: Vec<Run>,
    /// One message for each value whose run failed.
    pub failure_messages: Vec<Text>,
}

/// Completes one run for each value of `axis`. They share the seed, and so the initial weights and the sample order.
/// Fails if there are more than [`MAX_PINNED_RUN_COUNT`] values, if every run fails, or if `progress` is canceled.
pub fn run_comparison(config: &ExperimentConfig, axis: SweepAxis, mut progress: ProgressScope) -> Result<Comparison> {
    if axis.values.len() > MAX_PINNED_RUN_COUNT {
        return Err(Error::from_key(axis.spec.key, t!("compare.too_many", max = MAX_PINNED_RUN_COUNT)));
    }
    let sweep_config = SweepConfig::new(config, vec![axis], 1)?;
    let run_scopes = progress.split_scope(1.0).split_evenly(sweep_config.count_runs());
    let run_results: Vec<_> = run_scopes
        .into_par_iter()
        .enumerate()
        .map(|(index, scope)| sweep_config.run_trial_with_history(index, scope))
        .collect();
    progress.check_cancellation()?;
    let mut runs = Vec::new();
    let mut failure_messages = Vec::new();
    for (run_index, result) in run_results.into_iter().enumerate() {
        match result {
            Ok(run) => runs.push(run),
            Err(error) => failure_messages.push(sweep_config.describe_run_failure(run_index, error.message)),
        }
    }
    if runs.is_empty() {
        Err(Error::new(failure_messages.swap_remove(0)))
    } else {
        Ok(Comparison { runs, failure_messages })
    }
}

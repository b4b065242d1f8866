//! Display text for results, and the result tables of a comparison and a sweep.

use std::cmp::Ordering;
use std::iter::once;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::engine::compare::{self, format_setting_value};
use crate::engine::sweep::{Sweep, collect_result_keys};
use crate::engine::{CommonResults, Run};
use crate::i18n::{Text, catalog, number, truncate_list};
use crate::models::{ExperimentConfig, ModelKind};
use crate::settings::{SettingGroup, SettingSpec, SettingValue};
use crate::t;
use crate::views::PinnedRun;

/// The localized label of the result `key`, or `key` itself if the catalog has none.
pub fn get_result_label(key: &str) -> Text {
    let catalog_key = format!("lab.result.{key}");
    if catalog::contains_key(&catalog_key) { t!(catalog_key) } else { key.into() }
}

/// The localized label of a value of the `stopped` result.
pub fn get_stop_reason_label(stop_reason: &str) -> Text {
    t!(format!("lab.stopped.{stop_reason}"))
}

/// Whether the result `key` is a fraction that is displayed as a percentage.
pub fn is_percentage_metric(key: &str) -> bool {
    key.ends_with("accuracy")
}

/// Formats `value` as a percentage or a rounded number, depending on `key`.
pub fn format_metric(key: &str, value: f64) -> Text {
    if is_percentage_metric(key) { number::format_percent(value).into() } else { value.into() }
}

/// Formats the result `key` for display, rounding numbers and truncating arrays to `MAX_ITEM_COUNT`.
pub fn format_result_value(key: &str, value: &Json) -> Text {
    const MAX_ITEM_COUNT: usize = 12;
    match value {
        Json::String(name) if key == CommonResults::STOP_REASON_KEY => get_stop_reason_label(name),
        Json::String(name)
            if key == CommonResults::MODEL_KEY
                && let Some(model_kind) = ModelKind::from_name(name) =>
        {
            model_kind.get_display_name()
        }
        Json::String(text) => text.into(),
        Json::Bool(is_true) => t!(if *is_true { "lab.yes" } else { "lab.no" }),
        Json::Number(number) => {
            number.as_u64().map_or_else(|| format_metric(key, number.as_f64().unwrap_or_default()), Text::from)
        }
        Json::Array(items) => {
            let item_texts = truncate_list(items.iter().map(|item| format_result_value("", item)), MAX_ITEM_COUNT);
            Text::Joined(vec!["(".into(), Text::join_parts(item_texts, ", "), ")".into()])
        }
        Json::Null | Json::Object(_) => "—".into(),
    }
}

/// The settings of `groups` that are set and visible, then the model's explicit hidden settings, such as its weights.
pub fn list_effective_settings(config: &ExperimentConfig, groups: &[SettingGroup]) -> Vec<&'static SettingSpec> {
    let visible_specs = groups
        .iter()
        .flat_map(|&group| config.model_kind.iter_setting_specs().filter(move |spec| spec.group == group))
        .filter(|spec| config.resolved_settings.contains_key(spec.key) && config.is_setting_visible(spec.key));
    let hidden_specs = (config.model_kind.get_descriptor().get_setting_specs)()
        .iter()
        .filter(|spec| spec.group == SettingGroup::Hidden && config.explicit_settings.contains_key(spec.key));
    visible_specs.chain(hidden_specs).collect()
}

fn build_labeled_row(label: Text, cells: impl Iterator<Item = Text>) -> Vec<Text> {
    once(label).chain(cells).collect()
}

/// A table with one column for each run, and rows for the header, the differing settings and the scalar results.
pub fn build_comparison_table(current_run: &Run, pinned_runs: &[PinnedRun]) -> Vec<Vec<Text>> {
    let runs: Vec<_> = once(current_run).chain(pinned_runs.iter().map(|pinned_run| &*pinned_run.run)).collect();
    let pinned_labels = pinned_runs.iter().map(|pinned_run| t!("compare.run", tag = pinned_run.label.clone()));
    let mut rows = vec![build_labeled_row(Text::Empty, once(t!("compare.this_run")).chain(pinned_labels))];
    for spec in compare::list_differing_settings(&runs) {
        let values = runs.iter().map(|run| run.get_config_at_current_step().resolved_settings.get_value(spec.key));
        rows.push(build_labeled_row(spec.get_label(), values.map(|value| format_setting_value(spec, value))));
    }
    let result_maps: Vec<_> = runs.iter().map(|run| run.build_scalar_results()).collect();
    for key in collect_result_keys(&result_maps) {
        let values: Vec<_> = result_maps.iter().map(|results| results.get(key).unwrap_or(&Json::Null)).collect();
        let is_redundant = CommonResults::CONFIG_KEYS.contains(&key) && values.iter().all(|value| *value == values[0]);
        if !is_redundant && values.iter().any(|value| !value.is_null()) {
            let cells = values.into_iter().map(|value| format_result_value(key, value));
            rows.push(build_labeled_row(get_result_label(key), cells));
        }
    }
    rows
}

/// A sortable table with one row for each run of a sweep. The columns are the axes, the seed and the results.
pub struct SweepTable {
    sweep: Arc<Sweep>,
    result_keys: Vec<String>,
}

/// The numbers and the text of a cell, which are compared in that order.
type SortKey<'a> = (Vec<f64>, Option<&'a str>);

impl SweepTable {
    /// The result columns are the primary metric, the stop reason, and the other results that differ between runs,
    /// with errors, energies and accuracies first.
    pub fn new(sweep: &Arc<Sweep>) -> Self {
        let primary_key = sweep.list_metric_keys().first().copied();
        let is_primary = |key: &str| Some(key) == primary_key;
        let is_stop_reason = |key: &str| key == CommonResults::STOP_REASON_KEY;
        let is_quality_metric =
            |key: &str| ["error", "energy", "accuracy"].iter().any(|substring| key.contains(substring));
        let mut keys = sweep.list_result_keys();
        keys.retain(|key| is_stop_reason(key) || is_primary(key) || sweep.has_varying_result(key));
        keys.sort_by_key(|key| (!is_primary(key), !is_stop_reason(key), !is_quality_metric(key)));
        Self { sweep: sweep.clone(), result_keys: keys.into_iter().map(String::from).collect() }
    }

    pub fn list_column_headers(&self) -> Vec<Text> {
        let axis_labels = self.sweep.config.axes.iter().map(|axis| axis.spec.get_label());
        let result_labels = self.result_keys.iter().map(|key| get_result_label(key));
        axis_labels.chain([t!("setting.seed")]).chain(result_labels).collect()
    }

    /// One cell for each of [`Self::list_column_headers`].
    pub fn format_row(&self, run_index: usize) -> Vec<Text> {
        let config = &self.sweep.config;
        let trial = &self.sweep.trials[run_index];
        let axis_values = config.axes.iter().zip(config.get_axis_values(run_index));
        let axis_cells = axis_values.map(|(axis, value)| format_setting_value(axis.spec, value));
        let result_cells = self.result_keys.iter().map(|key| format_result_value(key, trial.get_result(key)));
        axis_cells.chain([trial.seed.into()]).chain(result_cells).collect()
    }

    /// `None` for a null result, and for a numeric result of a diverged run.
    fn get_sort_key(&self, run_index: usize, column_index: usize) -> Option<SortKey<'_>> {
        let Sweep { config, trials } = &*self.sweep;
        let trial = &trials[run_index];
        let seed_column_index = config.axes.len();
        match column_index.cmp(&seed_column_index) {
            Ordering::Less => {
                let value = config.get_axis_values(run_index)[column_index];
                Some((flatten_numbers(value), value.as_str()))
            }
            Ordering::Equal => Some((vec![trial.seed as f64], None)),
            Ordering::Greater => {
                let result_key = &self.result_keys[column_index - seed_column_index - 1];
                match trial.get_result(result_key) {
                    Json::Null => None,
                    Json::Number(_) => Some((vec![trial.get_metric(result_key)?], None)),
                    value => Some((Vec::from_iter(value.as_bool().map(f64::from)), value.as_str())),
                }
            }
        }
    }

    /// The run indices, stably sorted by a column. Runs without a value come last in both directions.
    pub fn compute_row_order(&self, column_index: usize, is_descending: bool) -> Vec<usize> {
        let mut keyed_indices: Vec<_> =
            (0..self.sweep.trials.len()).map(|index| (self.get_sort_key(index, column_index), index)).collect();
        keyed_indices.sort_by(|(a, _), (b, _)| {
            let ordering = a.partial_cmp(b).unwrap_or(Ordering::Equal);
            a.is_none().cmp(&b.is_none()).then(if is_descending { ordering.reverse() } else { ordering })
        });
        keyed_indices.into_iter().map(|(_, index)| index).collect()
    }
}

fn flatten_numbers(value: &SettingValue) -> Vec<f64> {
    match value.as_slice() {
        Some(items) => items.iter().flat_map(flatten_numbers).collect(),
        None => Vec::from_iter(value.as_f64()),
    }
}

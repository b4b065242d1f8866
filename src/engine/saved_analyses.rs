//! The pinned runs and sweeps that are saved with an experiment. A pinned run is one that the user kept for comparison.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Run;
use super::archive::RunArchive;
use super::sharing::{ArchiveDecoder, ArchiveEncoder, InlineOrIndex, check_integrity, create_corruption_error};
use super::sweep::{Sweep, SweepAxis, SweepChart, SweepConfig, Trial};
use crate::data::Dataset;
use crate::data::edit::DatasetPatch;
use crate::error::Result;
use crate::models::{ExperimentConfig, ModelKind};
use crate::settings::{SettingValue, SettingsMap};

/// The pinned runs and sweeps of one experiment.
#[derive(Clone, Default)]
pub struct SavedAnalyses {
    pub pinned_runs: Vec<Arc<Run>>,
    pub sweep_charts: Vec<SweepChart>,
}

/// The serialized [`SavedAnalyses`], stored under the key `lab` of an experiment file's `[saved]` table.
#[derive(Serialize, Deserialize)]
pub struct SavedAnalysesArchive {
    #[serde(rename = "pinned")]
    pinned_runs: Vec<RunArchive>,
    #[serde(rename = "studies")]
    sweep_charts: Vec<SweepChartArchive>,
}

#[derive(Serialize, Deserialize)]
struct SweepChartArchive {
    #[serde(rename = "model")]
    model_name: String,
    /// The other settings are defaults, which are resolved again for each combination of axis values.
    #[serde(rename = "chosen")]
    explicit_settings: SettingsMap,
    #[serde(rename = "values")]
    resolved_settings: Arc<SettingsMap>,
    data: InlineOrIndex<Dataset>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    data_patch: Option<DatasetPatch>,
    /// The setting key and the values of each axis.
    #[serde(rename = "variations")]
    axes: Vec<(String, Vec<SettingValue>)>,
    #[serde(rename = "seeds")]
    seed_count: usize,
    trials: Vec<Trial>,
    #[serde(rename = "measure")]
    metric_key: String,
}

impl SweepChartArchive {
    fn from_chart(chart: &SweepChart, encoder: &mut ArchiveEncoder) -> Self {
        let Sweep { config, trials } = &*chart.sweep;
        let (data, data_patch) = encoder.encode_dataset(&config.base_config.data);
        Self {
            model_name: config.base_config.model_kind.as_str().into(),
            explicit_settings: SettingsMap::clone(&config.base_config.explicit_settings),
            resolved_settings: config.base_config.resolved_settings.clone(),
            data,
            data_patch,
            axes: serialize_axes(config),
            seed_count: config.seed_count,
            trials: trials.clone(),
            metric_key: chart.metric_key.clone(),
        }
    }

    fn into_chart(self, decoder: &mut ArchiveDecoder) -> Result<SweepChart> {
        let model_kind = ModelKind::from_name(&self.model_name).ok_or_else(create_corruption_error)?;
        let data = decoder.decode_dataset(self.data, self.data_patch)?;
        let deserialize_axis = |(key, values): (String, _)| {
            SweepAxis::new(model_kind.find_setting_spec(&key).ok_or_else(create_corruption_error)?, values)
        };
        let axes = self.axes.into_iter().map(deserialize_axis).collect::<Result<_>>()?;
        let base_config =
            ExperimentConfig::from_saved(model_kind, self.explicit_settings, &self.resolved_settings, data)?;
        let config = SweepConfig::new(&base_config, axes, self.seed_count)?;
        check_integrity(self.trials.len() == config.count_runs())?;
        Ok(SweepChart { sweep: Arc::new(Sweep { config, trials: self.trials }), metric_key: self.metric_key })
    }
}

impl SavedAnalyses {
    pub fn is_empty(&self) -> bool {
        self.pinned_runs.is_empty() && self.sweep_charts.is_empty()
    }

    /// Compares the runs and sweeps by pointer, and the charts' metric keys by value.
    pub fn has_identical_entries(&self, other: &Self) -> bool {
        let get_identity = |chart: &SweepChart| (Arc::as_ptr(&chart.sweep), chart.metric_key.clone());
        self.pinned_runs.iter().map(Arc::as_ptr).eq(other.pinned_runs.iter().map(Arc::as_ptr))
            && self.sweep_charts.iter().map(get_identity).eq(other.sweep_charts.iter().map(get_identity))
    }

    /// Removes the entries that equal one in `existing`, so that opening a file twice adds no duplicates.
    pub fn without_duplicates_of(mut self, existing: &Self) -> Self {
        self.pinned_runs.retain(|run| !existing.pinned_runs.iter().any(|other| are_runs_equal(run, other)));
        self.sweep_charts.retain(|chart| {
            !existing.sweep_charts.iter().any(|other| are_sweep_configs_equal(&chart.sweep.config, &other.sweep.config))
        });
        self
    }

    /// Datasets and edits that `encoder` has already stored are written as indices.
    pub fn to_archive(&self, encoder: &mut ArchiveEncoder) -> SavedAnalysesArchive {
        let pinned_runs = self.pinned_runs.iter().map(|run| run.to_archive(encoder)).collect();
        let sweep_charts =
            self.sweep_charts.iter().map(|chart| SweepChartArchive::from_chart(chart, encoder)).collect();
        SavedAnalysesArchive { pinned_runs, sweep_charts }
    }

    /// The inverse of [`Self::to_archive`]. Fails if any run or sweep of `archive` is invalid.
    pub fn from_archive(archive: SavedAnalysesArchive, decoder: &mut ArchiveDecoder) -> Result<Self> {
        let restore_run = |run_archive| Run::from_archive(run_archive, decoder).map(Arc::new);
        let pinned_runs = archive.pinned_runs.into_iter().map(restore_run).collect::<Result<_>>()?;
        let restore_chart = |chart_archive: SweepChartArchive| chart_archive.into_chart(decoder);
        let sweep_charts = archive.sweep_charts.into_iter().map(restore_chart).collect::<Result<_>>()?;
        Ok(Self { pinned_runs, sweep_charts })
    }
}

fn are_runs_equal(a: &Run, b: &Run) -> bool {
    are_configs_equal(a.get_config_at_current_step(), b.get_config_at_current_step())
        && a.get_step_count() == b.get_step_count()
        && a.get_model().get_editable_values() == b.get_model().get_editable_values()
}

fn are_sweep_configs_equal(a: &SweepConfig, b: &SweepConfig) -> bool {
    are_configs_equal(&a.base_config, &b.base_config)
        && serialize_axes(a) == serialize_axes(b)
        && a.seed_count == b.seed_count
}

fn are_configs_equal(a: &ExperimentConfig, b: &ExperimentConfig) -> bool {
    a.model_kind == b.model_kind && a.resolved_settings == b.resolved_settings && a.data.has_same_content(&b.data)
}

fn serialize_axes(config: &SweepConfig) -> Vec<(String, Vec<SettingValue>)> {
    config.axes.iter().map(|axis| (axis.spec.key.into(), axis.values.clone())).collect()
}

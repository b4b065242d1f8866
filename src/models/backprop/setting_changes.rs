//! Edits that must change several settings atomically.

use super::{Backprop, BackpropSettings, InitialWeights, InitializationScheme, LearningRate};
use crate::models::{Change, DataSettings, GeneralSettings, UpdateOrder, get_next_seed};
use crate::settings::SettingValue;

impl Backprop {
    /// The setting value of `learning_rate`, with each rate divided by `divisor`.
    pub(super) fn compute_divided_learning_rate(&self, divisor: f64) -> SettingValue {
        match &self.settings.learning_rate {
            LearningRate::Shared(rate) => (rate / divisor).into(),
            LearningRate::PerLayer(rates) => rates.iter().map(|rate| rate / divisor).collect(),
        }
    }

    /// The current values of the settings whose defaults depend on whether the initial weights are explicit.
    pub(super) fn list_initialization_dependent_settings(&self) -> Vec<(&'static str, SettingValue)> {
        let keys = BackpropSettings::KEYS;
        let settings = &self.settings;
        let mut dependent_settings = vec![
            (keys.hidden_sizes.name, settings.hidden_sizes.clone().into()),
            (keys.hidden_activation.name, settings.hidden_activation.into()),
            (keys.output_activation.name, settings.output_activation.into()),
            (keys.loss.name, settings.loss.into()),
            (keys.learning_rate.name, self.compute_divided_learning_rate(1.0)),
            (keys.reduction.name, settings.reduction.into()),
            (DataSettings::KEYS.scale.name, self.train_samples.scaler.method.into()),
        ];
        match settings.order {
            UpdateOrder::Cyclic => dependent_settings.push((keys.order.name, UpdateOrder::CYCLIC_NAME.into())),
            UpdateOrder::Shuffled => dependent_settings.push((keys.order.name, UpdateOrder::SHUFFLED_NAME.into())),
            UpdateOrder::Explicit(_) => {}
        }
        dependent_settings
    }

    /// Whether the initial weights or the initial biases are explicit values.
    pub fn has_explicit_initial_parameters(&self) -> bool {
        matches!(self.settings.initial_weights, InitialWeights::Explicit(_)) || self.settings.initial_biases.is_some()
    }

    /// The changes that set the hidden layers to `hidden_sizes` and replace explicit parameters with generated ones.
    pub fn build_resize_changes(&self, hidden_sizes: Vec<usize>) -> Vec<Change> {
        let keys = BackpropSettings::KEYS;
        let mut changes = Vec::new();
        if matches!(self.settings.initial_weights, InitialWeights::Explicit(_)) {
            changes.extend(
                self.list_initialization_dependent_settings()
                    .into_iter()
                    .map(|(key, value)| Change::set_setting(key, value)),
            );
            changes.push(Change::unset_setting(keys.initial_weights));
        }
        let is_depth_changed = hidden_sizes.len() != self.settings.hidden_sizes.len();
        if is_depth_changed && matches!(self.settings.learning_rate, LearningRate::PerLayer(_)) {
            changes.push(Change::set_setting(keys.learning_rate, self.learning_rates[0]));
        }
        changes.push(Change::unset_setting(keys.initial_biases));
        changes.push(Change::set_setting(keys.hidden_sizes, hidden_sizes));
        changes
    }

    /// The changes that restart the run with random weights from the next seed.
    pub fn build_reinitialization_changes(&self) -> Vec<Change> {
        let mut changes = self.build_resize_changes(self.settings.hidden_sizes.clone());
        if matches!(self.settings.initial_weights, InitialWeights::Generated(InitializationScheme::Zeros)) {
            changes.push(Change::unset_setting(BackpropSettings::KEYS.initial_weights));
        }
        changes.push(Change::set_setting(GeneralSettings::KEYS.seed, get_next_seed(self.seed)));
        changes
    }
}

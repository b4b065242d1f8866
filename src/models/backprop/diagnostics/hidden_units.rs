//! Diagnostics for identical, saturated and dead hidden units.

use std::collections::HashSet;

use super::DiagnosticContext;
use crate::data::ScalingMethod;
use crate::models::backprop::{Activation, BackpropSettings, ParameterIndex};
use crate::models::{Change, DataSettings, Diagnostic};
use crate::t;

/// A unit is saturated on a sample if its derivative is at most this fraction of the maximum derivative.
const SATURATION_DERIVATIVE_RATIO: f64 = 0.02;
/// The approximate number of multiplications for evaluating the activations of one layer.
const EVALUATION_COST_BUDGET: usize = 4_000_000;
/// The number of hidden layers that are checked for inactive units.
const MAX_CHECKED_LAYER_COUNT: usize = 8;
/// Standardization is suggested if an unscaled input exceeds this magnitude.
const MAX_UNSCALED_INPUT_MAGNITUDE: f64 = 3.0;

impl DiagnosticContext<'_> {
    /// Detects units with equal incoming and outgoing weights. They receive equal updates, so they remain identical.
    pub(super) fn diagnose_identical_units(&self) -> Option<Diagnostic> {
        let layout = &self.model.architecture.layout;
        let (layer, distinct_count) = (0..layout.len() - 1)
            .map(|layer| (layer, self.count_distinct_units(layer)))
            .find(|&(layer, distinct_count)| distinct_count < layout[layer].unit_count)?;
        let message = t!(
            "backprop.diagnostic.identical",
            units = layout[layer].unit_count,
            layer = layer + 1,
            distinct = distinct_count
        );
        let diagnostic = Diagnostic::new("identical-units", message);
        Some(diagnostic.with_fix(t!("weights.new"), self.model.build_reinitialization_changes()))
    }

    fn count_distinct_units(&self, layer: usize) -> usize {
        let layout = &self.model.architecture.layout;
        let collect_weight_bits = |unit: usize| {
            let incoming = (0..=layout[layer].input_count).map(|input| ParameterIndex { layer, unit, input });
            let outgoing = (0..layout[layer + 1].unit_count).map(|next_unit| ParameterIndex {
                layer: layer + 1,
                unit: next_unit,
                input: unit,
            });
            // Adding 0 normalizes −0 to +0, so that both have the same bits.
            incoming.chain(outgoing).map(|index| (self.state.weights[index] + 0.0).to_bits()).collect::<Vec<_>>()
        };
        (0..layout[layer].unit_count).map(collect_weight_bits).collect::<HashSet<_>>().len()
    }

    /// Detects underfitting where at least half of a hidden layer has a derivative near 0 on almost every sample.
    pub(super) fn diagnose_saturated_or_dead_units(&self) -> Option<Diagnostic> {
        if !self.is_underfitting {
            return None;
        }
        let (layer, inactive_count) = self.find_inactive_layer()?;
        let model = self.model;
        let keys = BackpropSettings::KEYS;
        let is_relu = model.architecture.hidden_activation == Activation::Relu;
        let (code, message_key) = if is_relu {
            ("dead-units", "backprop.diagnostic.dead")
        } else {
            ("saturated-units", "backprop.diagnostic.saturated")
        };
        let unit_count = model.architecture.layout[layer].unit_count;
        let message = t!(message_key, inactive_count = inactive_count, units = unit_count, layer = layer + 1);

        let mut diagnostic = Diagnostic::new(code, message);
        if model.train_samples.scaler.method == ScalingMethod::None
            && model.max_input_magnitude > MAX_UNSCALED_INPUT_MAGNITUDE
        {
            let scaling_change = Change::set_setting(DataSettings::KEYS.scale, ScalingMethod::Standard);
            diagnostic = diagnostic.with_fix(t!("fix.scale"), [scaling_change]);
        }
        if is_relu {
            let activation_change = Change::set_setting(keys.hidden_activation, Activation::Tanh);
            diagnostic = diagnostic.with_fix(t!("backprop.fix.tanh"), [activation_change]);
        }
        let mut restart_changes = model.build_reinitialization_changes();
        restart_changes.push(Change::unset_setting(keys.learning_rate));
        Some(diagnostic.with_fix(t!("backprop.fix.reinitialize"), restart_changes))
    }

    /// Returns the index and the inactive unit count of the first hidden layer in which at least half of the units are
    /// inactive. A ReLU unit is inactive if it is saturated on all samples; a sigmoid or tanh unit, on at least 90%.
    fn find_inactive_layer(&self) -> Option<(usize, usize)> {
        let architecture = &self.model.architecture;
        let activation = architecture.hidden_activation;
        let max_derivative = match activation {
            Activation::Sigmoid => 0.25,
            Activation::Tanh | Activation::Relu => 1.0,
            _ => return None,
        };
        let max_unsaturated_fraction = if activation == Activation::Relu { 0.0 } else { 0.1 };
        let is_unsaturated =
            |output: f64| activation.compute_derivative(output) > SATURATION_DERIVATIVE_RATIO * max_derivative;
        let is_inactive = |unit_outputs: &[f64]| {
            let unsaturated_count = unit_outputs.iter().filter(|&&output| is_unsaturated(output)).count();
            unsaturated_count as f64 <= max_unsaturated_fraction * unit_outputs.len() as f64
        };

        let layout = &architecture.layout;
        let max_sample_count = (EVALUATION_COST_BUDGET / layout.count_parameters()).clamp(20, 500);
        let inputs = self.model.train_samples.subsample_inputs(max_sample_count);
        (0..layout.len() - 1).take(MAX_CHECKED_LAYER_COUNT).find_map(|layer| {
            let layer_outputs = architecture.compute_layer_outputs(&self.state.weights, &inputs, layer);
            let inactive_count = layer_outputs.iter().filter(|unit_outputs| is_inactive(unit_outputs)).count();
            (2 * inactive_count >= layout[layer].unit_count).then_some((layer, inactive_count))
        })
    }
}

//! The equations of one backpropagation step: input scaling, forward pass, error, backward pass and update.

mod backward;
mod forward;
mod symbols;
mod update;

use super::{Backprop, ParameterIndex};
use crate::explain::{DetailLimits, Explanation, Expr, HighlightId, StepTableCell};
use crate::i18n::Text;
use crate::models::StepRecord;
use crate::models::common::{build_scaling_phase, describe_sample};
use crate::t;

/// The values of one step. In its methods, `layer` 0 is the first layer after the inputs.
struct ExplanationBuilder<'a> {
    model: &'a Backprop,
    step_record: &'a StepRecord<'a, Backprop>,
    detail_limits: DetailLimits,
    output_layer_index: usize,
    /// The sample's scaled inputs and extra features, followed by the bias input.
    inputs: &'a [f64],
    /// The scaled or class-encoded targets of the sample.
    targets: &'a [f64],
}

pub(super) fn explain_step(
    model: &Backprop,
    record: &StepRecord<Backprop>,
    detail_limits: DetailLimits,
) -> Explanation {
    let samples = &model.train_samples;
    let inputs = samples.get_inputs(record.sample_or_unit_index);
    let targets = samples.get_targets(record.sample_or_unit_index);
    let output_layer_index = model.architecture.layout.len() - 1;
    let builder = ExplanationBuilder { model, step_record: record, detail_limits, output_layer_index, inputs, targets };

    let mut phases = Vec::new();
    phases.extend(build_scaling_phase(
        &model.data,
        &samples.scaler,
        record.sample_or_unit_index,
        inputs,
        detail_limits,
    ));
    phases.extend(builder.build_target_scaling_phase());
    phases.extend(builder.build_features_phase());
    phases.extend((0..=output_layer_index).map(|layer| builder.build_forward_phase(layer)));
    phases.push(builder.build_error_phase());
    phases.extend((0..=output_layer_index).rev().map(|layer| builder.build_backward_phase(layer)));
    phases.extend(builder.build_update_phases());
    Explanation {
        subject: describe_sample(&model.data, record.sample_or_unit_index),
        phases,
        step_table_row: builder.build_step_table_row(),
    }
}

impl ExplanationBuilder<'_> {
    fn build_step_table_row(&self) -> Vec<(Text, StepTableCell)> {
        let build_cell = |values: &[f64]| match values {
            [value] => StepTableCell::Number(*value),
            _ => StepTableCell::Vector(values.to_vec()),
        };
        vec![
            (Text::from_math("x"), build_cell(&self.inputs[..self.model.data.count_features()])),
            (Text::from_math("d"), build_cell(self.targets)),
            (Text::from_math("y"), build_cell(self.get_outputs(self.output_layer_index))),
            (Text::from_math("δ"), build_cell(self.get_deltas(self.output_layer_index))),
            (Text::from_math("½Σe^{2}"), StepTableCell::Number(self.compute_half_squared_error())),
        ]
    }

    fn get_net_inputs(&self, layer: usize) -> &[f64] {
        self.step_record.scratch.activations.get_net_inputs(&self.model.architecture.layout[layer])
    }

    fn get_outputs(&self, layer: usize) -> &[f64] {
        self.step_record.scratch.activations.get_outputs(&self.model.architecture.layout[layer])
    }

    fn get_deltas(&self, layer: usize) -> &[f64] {
        self.step_record.scratch.activations.get_deltas(&self.model.architecture.layout[layer])
    }

    fn iter_output_errors(&self) -> impl Iterator<Item = f64> {
        self.targets.iter().zip(self.get_outputs(self.output_layer_index)).map(|(target, output)| target - output)
    }

    fn compute_half_squared_error(&self) -> f64 {
        self.iter_output_errors().map(|error| error * error).sum::<f64>() / 2.0
    }

    /// The value of a weight or bias before the step.
    fn build_weight_expr(&self, index: ParameterIndex) -> Expr {
        Expr::from_highlightable_value(
            self.step_record.state_before.weights[index],
            self.model.get_parameter_highlight_id(index),
        )
    }

    fn build_net_input_expr(&self, layer: usize, unit: usize) -> Expr {
        Expr::from_highlightable_value(self.get_net_inputs(layer)[unit], get_unit_highlight_id(layer, unit))
    }

    fn build_output_expr(&self, layer: usize, unit: usize) -> Expr {
        Expr::from_highlightable_value(self.get_outputs(layer)[unit], get_unit_highlight_id(layer, unit))
    }

    fn build_delta_expr(&self, layer: usize, unit: usize) -> Expr {
        Expr::from_highlightable_value(self.get_deltas(layer)[unit], get_unit_highlight_id(layer, unit))
    }

    fn build_input_expr(&self, layer: usize, input: usize) -> Expr {
        let layer_inputs = if layer == 0 { self.inputs } else { self.get_outputs(layer - 1) };
        Expr::from_highlightable_value(layer_inputs[input], HighlightId::Unit { layer, unit: input })
    }

    fn get_layer_name(&self, layer: usize) -> Text {
        if layer == self.output_layer_index {
            t!("backprop.layer.output")
        } else if self.output_layer_index == 1 {
            t!("backprop.layer.only_hidden")
        } else {
            t!("backprop.layer.hidden", number = layer + 1)
        }
    }
}

/// In [`HighlightId::Unit`], layer 0 is the input layer, so `layer` is incremented.
fn get_unit_highlight_id(layer: usize, unit: usize) -> HighlightId {
    HighlightId::Unit { layer: layer + 1, unit }
}

/// Returns `formula` if `index` is 0, and otherwise an empty string: analogous equations show their formula once.
fn keep_formula_if_first(index: usize, formula: impl Into<String>) -> String {
    if index == 0 { formula.into() } else { String::new() }
}

//! The phases of input scaling, of the extra features and of the forward pass.

use std::f64::consts::PI;

use super::symbols::format_unit_symbol;
use super::{ExplanationBuilder, get_unit_highlight_id, keep_formula_if_first};
use crate::data::ScalingMethod;
use crate::explain::{Equation, Expr, HighlightId, Phase, PhaseKind, UnaryFunction};
use crate::models::backprop::{Activation, InputFeature, ParameterIndex};
use crate::t;

/// Above this magnitude of the maximum net input, a softmax equation subtracts it to keep the exponentials in range.
const MAX_UNSHIFTED_EXPONENT: f64 = 300.0;

impl ExplanationBuilder<'_> {
    /// `None` for classification, or without scaling.
    pub(super) fn build_target_scaling_phase(&self) -> Option<Phase> {
        let data = &self.model.data;
        let scaler = &self.model.train_samples.scaler;
        if scaler.method == ScalingMethod::None || data.is_labeled() {
            return None;
        }
        let sample_index = self.step_record.sample_or_unit_index;
        let build_equation = |unit: usize| {
            let raw_target = data.train.get_row_targets(sample_index)[unit];
            let raw_expression = Expr::from_highlightable_value(raw_target, HighlightId::Sample(sample_index));
            let expression = (raw_expression - scaler.targets.offsets[unit]) / scaler.targets.scale_factors[unit];
            Equation::new(self.model.format_output_symbol("d", unit), "", expression, self.targets[unit])
        };
        let name = t!("backprop.phase.targets");
        Some(Phase::from_equation_fn(name, PhaseKind::Input, self.targets.len(), self.detail_limits, build_equation))
    }

    /// `None` without extra features.
    pub(super) fn build_features_phase(&self) -> Option<Phase> {
        let column_count = self.model.data.count_features();
        let extra_feature_count = self.model.input_features.len() - column_count;
        if extra_feature_count == 0 {
            return None;
        }
        let build_equation = |extra_feature_index: usize| {
            let unit = column_count + extra_feature_index;
            let feature = self.model.input_features[unit];
            let expression = match feature {
                InputFeature::Column(column) => self.build_input_expr(0, column),
                InputFeature::Square(column) => self.build_input_expr(0, column).into_square(),
                InputFeature::Product => self.build_input_expr(0, 0) * self.build_input_expr(0, 1),
                InputFeature::Sine(column) => {
                    let sine = UnaryFunction { name: "sin", apply: libm::sin };
                    sine.build_call(Expr::from(PI) * self.build_input_expr(0, column))
                }
            };
            let symbol = InputFeature::Column(unit).format_symbol();
            Equation::new(symbol, feature.format_symbol(), expression, self.inputs[unit])
                .with_highlight_id(HighlightId::Unit { layer: 0, unit })
        };
        let name = t!("backprop.phase.features");
        Some(Phase::from_equation_fn(name, PhaseKind::Input, extra_feature_count, self.detail_limits, build_equation))
    }

    /// One net input equation and one activation equation for each unit of `layer`.
    pub(super) fn build_forward_phase(&self, layer: usize) -> Phase {
        let unit_count = self.get_net_inputs(layer).len();
        // Each softmax output depends on all net inputs, so those are listed first.
        let is_softmax = self.model.architecture.get_activation(layer) == Activation::Softmax;
        let build_equation = |index: usize| {
            let unit = if is_softmax { index % unit_count } else { index / 2 };
            let is_activation = if is_softmax { index >= unit_count } else { index % 2 == 1 };
            let equation = if is_activation {
                self.build_activation_equation(layer, unit)
            } else {
                self.build_net_input_equation(layer, unit)
            };
            equation.with_highlight_id(get_unit_highlight_id(layer, unit))
        };
        let name = t!("backprop.phase.forward", layer = self.get_layer_name(layer));
        Phase::from_equation_fn(name, PhaseKind::Forward(layer), 2 * unit_count, self.detail_limits, build_equation)
    }

    fn build_net_input_equation(&self, layer: usize, unit: usize) -> Equation {
        let input_count = self.model.architecture.layout[layer].input_count;
        let build_product =
            |input| self.build_weight_expr(ParameterIndex { layer, unit, input }) * self.build_input_expr(layer, input);
        let weighted_sum = Expr::build_sum((0..input_count).map(build_product), self.detail_limits);
        let bias = self.build_weight_expr(ParameterIndex { layer, unit, input: input_count });
        let (bias_formula, expression) = match self.model.architecture.bias_input {
            0.0 => ("", weighted_sum),
            1.0 => (" + b", weighted_sum + bias),
            -1.0 => (" − θ", weighted_sum - bias),
            bias_input => {
                (if bias_input < 0.0 { " + θ x_{0}" } else { " + b x_{0}" }, weighted_sum + bias * bias_input)
            }
        };
        let input_letter = if layer == 0 { "x" } else { "h" };
        let formula = keep_formula_if_first(unit, format!("Σ w {input_letter}{bias_formula}"));
        Equation::new(format_unit_symbol("net", layer, unit), formula, expression, self.get_net_inputs(layer)[unit])
    }

    fn build_activation_equation(&self, layer: usize, unit: usize) -> Equation {
        let build_call = |function: UnaryFunction| {
            (format!("{}(net)", function.name), function.build_call(self.build_net_input_expr(layer, unit)))
        };
        let (formula, expression) = match self.model.architecture.get_activation(layer) {
            Activation::Sigmoid => build_call(UnaryFunction::SIGMOID),
            Activation::Tanh => build_call(UnaryFunction::TANH),
            Activation::Relu => {
                build_call(UnaryFunction { name: "ReLU", apply: |x| Activation::Relu.compute_output(x) })
            }
            Activation::Step => {
                build_call(UnaryFunction { name: "step", apply: |x| Activation::Step.compute_output(x) })
            }
            Activation::Linear => ("net".into(), self.build_net_input_expr(layer, unit)),
            Activation::Softmax => ("exp(net) / Σ exp(net)".into(), self.build_softmax_expr(layer, unit)),
        };
        Equation::new(
            self.model.format_activation_symbol(layer, unit),
            keep_formula_if_first(unit, formula),
            expression,
            self.get_outputs(layer)[unit],
        )
    }

    fn build_softmax_expr(&self, layer: usize, unit: usize) -> Expr {
        let net_inputs = self.get_net_inputs(layer);
        let max_net_input = net_inputs.iter().copied().fold(f64::MIN, f64::max);
        // Softmax is invariant to a common shift of its inputs, so the shift is shown only if it is required.
        let is_shifted = max_net_input.abs() > MAX_UNSHIFTED_EXPONENT;
        let build_exponential = |unit| {
            let net_input = self.build_net_input_expr(layer, unit);
            UnaryFunction::EXP.build_call(if is_shifted { net_input - max_net_input } else { net_input })
        };
        build_exponential(unit) / Expr::build_sum((0..net_inputs.len()).map(build_exponential), self.detail_limits)
    }
}

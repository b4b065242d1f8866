//! The phases of the output error and of the backward pass.

use super::symbols::format_unit_symbol;
use super::{ExplanationBuilder, get_unit_highlight_id, keep_formula_if_first};
use crate::explain::{Equation, Expr, HighlightId, Phase, PhaseKind};
use crate::i18n::Text;
use crate::models::backprop::{Activation, Loss, ParameterIndex};
use crate::t;

impl ExplanationBuilder<'_> {
    /// e = d − y for each output, followed by the squared-error loss if no equation is omitted.
    pub(super) fn build_error_phase(&self) -> Phase {
        let layer = self.output_layer_index;
        let errors: Vec<_> = self.iter_output_errors().collect();
        let build_equation = |unit: usize| {
            let target = Expr::from_highlightable_value(
                self.targets[unit],
                HighlightId::Sample(self.step_record.sample_or_unit_index),
            );
            let expression = target - self.build_output_expr(layer, unit);
            let symbol = self.model.format_output_symbol("e", unit);
            Equation::new(symbol, keep_formula_if_first(unit, "d − y"), expression, errors[unit])
                .with_highlight_id(get_unit_highlight_id(layer, unit))
        };
        let mut phase = Phase::from_equation_fn(
            t!("phase.error"),
            PhaseKind::Error,
            errors.len(),
            self.detail_limits,
            build_equation,
        );
        if self.model.settings.loss == Loss::SquaredError && phase.omitted_equation_count == 0 {
            let squares = errors.iter().map(|&error| Expr::from(error).into_square());
            let expression = Expr::build_sum(squares, self.detail_limits) / 2.0;
            phase.equations.push(Equation::new("E", "½Σe^{2}", expression, self.compute_half_squared_error()));
        }
        phase
    }

    /// One δ equation for each unit of `layer`.
    pub(super) fn build_backward_phase(&self, layer: usize) -> Phase {
        let is_output_layer = layer == self.output_layer_index;
        let activation = if is_output_layer {
            self.model.get_output_delta_activation()
        } else {
            self.model.architecture.hidden_activation
        };
        let note = match activation {
            Activation::Step => t!("backprop.note.step"),
            _ if is_output_layer && self.model.settings.loss == Loss::CrossEntropy => t!("backprop.note.cross_entropy"),
            _ => Text::Empty,
        };
        let name = t!("backprop.phase.backward", layer = self.get_layer_name(layer));
        let unit_count = self.get_deltas(layer).len();
        let build_equation = |unit| self.build_delta_equation(layer, unit, activation);
        Phase::from_equation_fn(name, PhaseKind::Backward(layer), unit_count, self.detail_limits, build_equation)
            .with_note(note)
    }

    /// δ as the product of the unit's error signal and the derivative of `activation`.
    fn build_delta_equation(&self, layer: usize, unit: usize, activation: Activation) -> Equation {
        let letter = if layer == self.output_layer_index { "y" } else { "h" };
        let (error_formula, error) = self.build_error_signal_expr(layer, unit);
        let output = self.build_output_expr(layer, unit);
        let (formula, expression) = match activation {
            Activation::Sigmoid => (
                format!("{error_formula} {letter} (1 − {letter})"),
                error * output.clone() * (Expr::from(1.0) - output),
            ),
            Activation::Tanh => {
                (format!("{error_formula} (1 − {letter}^{{2}})"), error * (Expr::from(1.0) - output.into_square()))
            }
            Activation::Relu | Activation::Step => {
                let derivative = activation.compute_derivative(self.get_outputs(layer)[unit]);
                (format!("{error_formula} f′(net)"), error * derivative)
            }
            Activation::Linear | Activation::Softmax => (error_formula.into(), error),
        };
        let symbol = format_unit_symbol("δ", layer, unit);
        Equation::new(symbol, keep_formula_if_first(unit, formula), expression, self.get_deltas(layer)[unit])
            .with_highlight_id(get_unit_highlight_id(layer, unit))
    }

    /// The formula and the expression of δ without the factor f′: k·e for an output unit, and Σ δ·w for a hidden unit.
    fn build_error_signal_expr(&self, layer: usize, unit: usize) -> (&'static str, Expr) {
        if layer == self.output_layer_index {
            let error_value = self.targets[unit] - self.get_outputs(layer)[unit];
            let error = Expr::from_highlightable_value(error_value, get_unit_highlight_id(layer, unit));
            return match self.model.settings.loss_scale {
                1.0 => ("e", error),
                loss_scale => ("k e", Expr::from(loss_scale) * error),
            };
        }
        let next_layer = layer + 1;
        let build_term = |next_unit| {
            let weight = self.build_weight_expr(ParameterIndex { layer: next_layer, unit: next_unit, input: unit });
            self.build_delta_expr(next_layer, next_unit) * weight
        };
        let terms = (0..self.get_deltas(next_layer).len()).map(build_term);
        ("(Σ δ w)", Expr::build_sum(terms, self.detail_limits))
    }
}

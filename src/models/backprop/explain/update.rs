//! The phases that accumulate the gradient or update the parameters.

use super::{ExplanationBuilder, keep_formula_if_first};
use crate::explain::{Equation, Expr, Phase, PhaseKind, UnaryFunction};
use crate::i18n::Text;
use crate::models::backprop::levenberg_marquardt::{DAMPING_FACTOR, INITIAL_DAMPING};
use crate::models::backprop::optimizer::{AdamState, NET_INPUT_BIAS_RATE_FACTOR};
use crate::models::backprop::{BiasUpdate, Optimizer, ParameterIndex, Parameters};
use crate::models::common::Reduction;
use crate::t;

/// A symbolic formula, and the same expression with the values of this step substituted.
type FormulaWithExpr = (String, Expr);

/// One equation each for m, v and the parameter.
const ADAM_EQUATION_COUNT: usize = 3;

impl ExplanationBuilder<'_> {
    pub(super) fn build_update_phases(&self) -> Vec<Phase> {
        if self.model.is_levenberg_marquardt() {
            return self.build_levenberg_marquardt_phases();
        }
        let pending_sample_count = self.step_record.state_after.pending_sample_count;
        let mut phases: Vec<_> =
            (0..=self.output_layer_index).rev().map(|layer| self.build_layer_update_phase(layer)).collect();
        phases[0].note = match self.count_batch_samples() {
            _ if pending_sample_count > 0 => t!("note.batch_open", count = pending_sample_count),
            1 => Text::Empty,
            sample_count => t!("note.batch_closed", count = sample_count),
        };
        phases
    }

    /// The number of samples in the current batch, including the sample of this step.
    fn count_batch_samples(&self) -> usize {
        self.step_record.state_before.pending_sample_count + 1
    }

    /// Builds a phase with `equations_per_parameter` equations for each trainable parameter of `layer`.
    /// `build_equation` receives the parameter's index and the index among its equations.
    fn build_parameter_phase(
        &self,
        name_key: &'static str,
        layer: usize,
        equations_per_parameter: usize,
        build_equation: impl Fn(ParameterIndex, usize) -> Equation,
    ) -> Phase {
        let layer_layout = &self.model.architecture.layout[layer];
        let is_bias_fixed =
            self.model.get_bias_update_rule(layer) == BiasUpdate::Frozen || self.model.architecture.bias_input == 0.0;
        let parameters_per_unit = layer_layout.input_count + usize::from(!is_bias_fixed);
        let build_phase_equation = |position: usize| {
            let flat_index = position / equations_per_parameter;
            let index = ParameterIndex {
                layer,
                unit: flat_index / parameters_per_unit,
                input: flat_index % parameters_per_unit,
            };
            let mut equation = build_equation(index, position % equations_per_parameter)
                .with_highlight_id(self.model.get_parameter_highlight_id(index));
            // This is 0 for the first weight and the first bias, which are the only ones that show their formulas.
            let formula_index = index.unit + index.input % layer_layout.input_count;
            equation.formula = keep_formula_if_first(formula_index, equation.formula);
            equation
        };
        let name = t!(name_key, layer = self.get_layer_name(layer));
        let equation_count = equations_per_parameter * parameters_per_unit * layer_layout.unit_count;
        Phase::from_equation_fn(name, PhaseKind::Update, equation_count, self.detail_limits, build_phase_equation)
    }

    fn build_layer_update_phase(&self, layer: usize) -> Phase {
        if self.step_record.state_after.pending_sample_count > 0 {
            return self.build_parameter_phase("backprop.phase.gather", layer, 1, |index, _| {
                self.build_accumulation_equation(index)
            });
        }
        let is_adam = self.model.settings.optimizer == Optimizer::Adam;
        let equations_per_parameter = if is_adam { ADAM_EQUATION_COUNT } else { 1 };
        self.build_parameter_phase("backprop.phase.update", layer, equations_per_parameter, |index, equation_index| {
            if self.is_net_scaled_bias(index) {
                self.build_net_scaled_equation(index)
            } else if is_adam {
                self.build_adam_equation(index, equation_index)
            } else {
                self.build_sgd_equation(index)
            }
        })
    }

    fn is_net_scaled_bias(&self, index: ParameterIndex) -> bool {
        self.model.architecture.layout.is_bias(index)
            && self.model.get_bias_update_rule(index.layer) == BiasUpdate::ScaledByNetInput
    }

    /// G ← G + δ·input.
    fn build_accumulation_equation(&self, index: ParameterIndex) -> Equation {
        let (formula, expression) = self.build_accumulated_gradient_expr(index);
        let result = get_value_or_zero(&self.step_record.state_after.accumulated_gradient, index);
        Equation::new(self.model.format_indexed_symbol("G", index), formula, expression, result).with_assignment_arrow()
    }

    /// w ← w + `change`.
    fn build_update_equation(&self, index: ParameterIndex, change_formula: &str, change: Expr) -> Equation {
        let symbol = self.model.format_parameter_symbol(index);
        let formula = format!("{} + {change_formula}", self.model.get_parameter_letter(index));
        let expression = self.build_weight_expr(index) + change;
        Equation::new(symbol, formula, expression, self.step_record.state_after.weights[index]).with_assignment_arrow()
    }

    fn build_net_scaled_equation(&self, index: ParameterIndex) -> Equation {
        let (formula, direction) = self.build_descent_direction_expr(index);
        self.build_update_equation(
            index,
            &format!("{NET_INPUT_BIAS_RATE_FACTOR} {formula}"),
            scale_expr(NET_INPUT_BIAS_RATE_FACTOR, direction),
        )
    }

    fn build_sgd_equation(&self, index: ParameterIndex) -> Equation {
        let (direction_formula, direction) = self.build_descent_direction_expr(index);
        let mut formula = format!("η {direction_formula}");
        let mut change = scale_expr(self.model.learning_rates[index.layer], direction);
        let momentum = self.model.settings.momentum;
        if momentum != 0.0 {
            formula = format!("{formula} + α Δ{}", self.model.get_parameter_letter(index));
            change = change + Expr::from(momentum) * get_value_or_zero(&self.step_record.state_before.velocity, index);
        }
        self.build_update_equation(index, &formula, change)
    }

    /// δ·input for the sample of this step.
    fn build_sample_gradient_expr(&self, index: ParameterIndex) -> FormulaWithExpr {
        let ParameterIndex { layer, unit, input } = index;
        let architecture = &self.model.architecture;
        let delta = self.build_delta_expr(layer, unit);
        let (formula, expression) = if !architecture.layout.is_bias(index) {
            (if layer == 0 { "δ x" } else { "δ h" }, delta * self.build_input_expr(layer, input))
        } else if self.is_net_scaled_bias(index) {
            ("δ net", delta * self.build_net_input_expr(layer, unit))
        } else if architecture.bias_input == 1.0 {
            ("δ", delta)
        } else {
            ("δ x_{0}", delta * architecture.bias_input)
        };
        (formula.into(), expression)
    }

    /// G + δ·input, where G is the accumulated gradient before this step.
    fn build_accumulated_gradient_expr(&self, index: ParameterIndex) -> FormulaWithExpr {
        let (formula, sample_gradient) = self.build_sample_gradient_expr(index);
        let previous_sum = get_value_or_zero(&self.step_record.state_before.accumulated_gradient, index);
        (format!("G + {formula}"), Expr::from(previous_sum) + sample_gradient)
    }

    /// g: the batch sum or mean of δ·input, minus the weight decay.
    /// Sums in the returned formula are parenthesized, so that callers can multiply it by a coefficient such as η.
    fn build_descent_direction_expr(&self, index: ParameterIndex) -> FormulaWithExpr {
        let settings = &self.model.settings;
        let (formula, expression) = match self.count_batch_samples() {
            1 => self.build_sample_gradient_expr(index),
            sample_count => {
                let (sum_formula, sum) = self.build_accumulated_gradient_expr(index);
                match settings.reduction {
                    Reduction::Sum => (format!("({sum_formula})"), sum),
                    Reduction::Mean => (format!("({sum_formula}) / n"), sum / sample_count as f64),
                }
            }
        };
        if settings.weight_decay == 0.0 || self.model.architecture.layout.is_bias(index) {
            return (formula, expression);
        }
        (format!("({formula} − λ w)"), expression - Expr::from(settings.weight_decay) * self.build_weight_expr(index))
    }

    /// The update of m, v or the parameter, for `equation_index` 0, 1 or 2.
    fn build_adam_equation(&self, index: ParameterIndex, equation_index: usize) -> Equation {
        let get_moments = |adam: &Option<AdamState>| {
            adam.as_ref().map_or([0.0; 2], |adam| [adam.first_moment[index], adam.second_moment[index]])
        };
        let moments_before = get_moments(&self.step_record.state_before.adam);
        let moments_after = get_moments(&self.step_record.state_after.adam);
        if let Some(&beta) = AdamState::BETAS.get(equation_index) {
            let (direction_formula, direction) = self.build_descent_direction_expr(index);
            let (letter, term_formula, term) = match equation_index {
                0 => ("m", direction_formula, direction),
                _ => ("v", format!("({direction_formula})^{{2}}"), direction.into_square()),
            };
            let symbol = self.model.format_indexed_symbol(letter, index);
            let formula = format!("β_{{{0}}} {letter} + (1 − β_{{{0}}}) {term_formula}", equation_index + 1);
            let expression = Expr::from(beta) * moments_before[equation_index] + scale_expr(1.0 - beta, term);
            return Equation::new(symbol, formula, expression, moments_after[equation_index]).with_assignment_arrow();
        }
        let beta_powers = self.step_record.state_after.adam.as_ref().map_or([0.0; 2], |adam| adam.beta_powers);
        let [corrected_m, corrected_v] =
            [0, 1].map(|moment| Expr::from(moments_after[moment]) / (1.0 - beta_powers[moment]));
        let change = scale_expr(self.model.learning_rates[index.layer], corrected_m)
            / (UnaryFunction::SQRT.build_call(corrected_v) + AdamState::EPSILON);
        self.build_update_equation(index, "η m / (1 − β_{1}^{t}) / (√(v / (1 − β_{2}^{t})) + ε)", change)
    }

    fn build_levenberg_marquardt_phases(&self) -> Vec<Phase> {
        let Some(update) = &self.step_record.scratch.damped_update else {
            let note = t!("backprop.note.marquardt_pending");
            return vec![Phase::new(t!("phase.gather"), PhaseKind::Update, []).with_note(note)];
        };
        let Some(parameter_change) = &update.parameter_change else {
            let note = t!("backprop.note.marquardt_stuck");
            return vec![Phase::new(t!("phase.update"), PhaseKind::Update, []).with_note(note)];
        };
        let [damping_before, damping_after] = [self.step_record.state_before, self.step_record.state_after]
            .map(|state| state.damping.unwrap_or(INITIAL_DAMPING));
        // μ is multiplied once for each rejected step, and divided once for the accepted step.
        let damping_ratio = Expr::Power(Box::new(DAMPING_FACTOR.into()), update.rejected_step_count - 1);
        let damping_equation =
            Equation::new("μ", "", Expr::from(damping_before) * damping_ratio, damping_after).with_assignment_arrow();
        let [objective_before, objective_after] = update.objective_values;
        let note = t!(
            "backprop.note.marquardt",
            failures = update.rejected_step_count as usize,
            before = objective_before,
            after = objective_after
        );

        let build_equation = |index, _| {
            let formula = format!("Δ{}", self.model.get_parameter_letter(index));
            self.build_update_equation(index, &formula, parameter_change[index].into())
        };
        let mut phases =
            vec![Phase::new(t!("backprop.phase.solve"), PhaseKind::Update, [damping_equation]).with_note(note)];
        for layer in (0..=self.output_layer_index).rev() {
            phases.push(self.build_parameter_phase("backprop.phase.update", layer, 1, build_equation));
        }
        phases
    }
}

/// A buffer that is not yet allocated is treated as all zeros.
fn get_value_or_zero(buffer: &Option<Parameters>, index: ParameterIndex) -> f64 {
    buffer.as_ref().map_or(0.0, |values| values[index])
}

fn scale_expr(factor: f64, expression: Expr) -> Expr {
    Expr::from(factor) * expression
}

//! The equations of one perceptron step.

use super::{LearningRule, Perceptron, TieBreak};
use crate::explain::{
    DetailLimits, Equation, Explanation, Expr, HighlightId, Phase, PhaseKind, StepTableCell, UnaryFunction,
};
use crate::i18n::Text;
use crate::models::StepRecord;
use crate::models::common::{Reduction, UnitEncoding, build_scaling_phase, describe_sample};
use crate::t;

const OUTPUT_HIGHLIGHT_ID: HighlightId = HighlightId::Unit { layer: 1, unit: 0 };

struct ExplanationBuilder<'a> {
    model: &'a Perceptron,
    step_record: &'a StepRecord<'a, Perceptron>,
    detail_limits: DetailLimits,
    /// The sample's scaled inputs, followed by the bias input x₀.
    inputs: &'a [f64],
    target: f64,
}

pub(super) fn explain_step(
    model: &Perceptron,
    record: &StepRecord<Perceptron>,
    detail_limits: DetailLimits,
) -> Explanation {
    let (inputs, target) = model.get_sample(record.sample_or_unit_index);
    let builder = ExplanationBuilder { model, step_record: record, detail_limits, inputs, target };
    let phases = [
        build_scaling_phase(&model.data, &model.scaler, record.sample_or_unit_index, inputs, detail_limits),
        Some(builder.build_net_input_phase()),
        Some(builder.build_output_phase()),
        builder.build_error_phase(),
        Some(builder.build_update_phase()),
        builder.build_pocket_phase(),
    ];
    let input_count = model.data.count_features();
    let weights = &record.state_after.weights;
    let build_updated_heading = |symbol: &str| t!("steps.updated", symbol = Text::from_math(symbol));
    let step_table_row = vec![
        (Text::from_math("x"), StepTableCell::Vector(inputs[..input_count].to_vec())),
        (Text::from_math("d"), StepTableCell::Number(target)),
        (Text::from_math("net"), StepTableCell::Number(record.scratch.net_input)),
        (Text::from_math("y"), StepTableCell::Number(record.scratch.output)),
        (build_updated_heading("w"), StepTableCell::Vector(weights[..input_count].to_vec())),
        (build_updated_heading(&model.format_weight_symbol(input_count)), StepTableCell::Number(weights[input_count])),
    ];
    Explanation {
        subject: describe_sample(&model.data, record.sample_or_unit_index),
        phases: phases.into_iter().flatten().collect(),
        step_table_row,
    }
}

impl Perceptron {
    /// The math markup for weight `index`. The last index is the bias b, or the threshold θ if `bias_input` < 0.
    pub fn format_weight_symbol(&self, index: usize) -> String {
        if index < self.data.count_features() {
            format!("w_{{{}}}", index + 1)
        } else if self.settings.bias_input < 0.0 {
            "θ".into()
        } else {
            "b".into()
        }
    }

    pub fn get_weight_highlight_id(&self, index: usize) -> HighlightId {
        if index < self.data.count_features() {
            HighlightId::Weight { layer: 0, unit: 0, input: index }
        } else {
            HighlightId::Bias { layer: 0, unit: 0 }
        }
    }

    /// The number of weights plus the bias, which is excluded if `bias_input` is 0.
    pub fn count_trainable_parameters(&self) -> usize {
        self.data.count_features() + usize::from(self.settings.bias_input != 0.0)
    }

    fn get_activation_function(&self) -> UnaryFunction {
        if self.settings.learning_rule == LearningRule::Sigmoid {
            return UnaryFunction::SIGMOID;
        }
        let (name, apply): (_, fn(f64) -> f64) = match (self.settings.encoding, self.settings.tie_break) {
            (UnitEncoding::Bipolar, TieBreak::High) => ("sgn", |net_input| if net_input >= 0.0 { 1.0 } else { -1.0 }),
            (UnitEncoding::Bipolar, TieBreak::Low) => ("sgn", |net_input| if net_input > 0.0 { 1.0 } else { -1.0 }),
            (UnitEncoding::Binary, TieBreak::High) => ("step", |net_input| f64::from(net_input >= 0.0)),
            (UnitEncoding::Binary, TieBreak::Low) => ("step", |net_input| f64::from(net_input > 0.0)),
        };
        UnaryFunction { name, apply }
    }
}

impl ExplanationBuilder<'_> {
    /// Weight `index` before the step.
    fn build_weight_expr(&self, index: usize) -> Expr {
        Expr::from_highlightable_value(
            self.step_record.state_before.weights[index],
            self.model.get_weight_highlight_id(index),
        )
    }

    fn build_input_expr(&self, index: usize) -> Expr {
        Expr::from_highlightable_value(self.inputs[index], HighlightId::Sample(self.step_record.sample_or_unit_index))
    }

    fn build_net_input_phase(&self) -> Phase {
        let input_count = self.model.data.count_features();
        let products = (0..input_count).map(|index| self.build_weight_expr(index) * self.build_input_expr(index));
        let weighted_sum = Expr::build_sum(products, self.detail_limits);
        let bias = self.build_weight_expr(input_count);
        let (formula, expression) = match self.model.settings.bias_input {
            0.0 => ("w·x".into(), weighted_sum),
            1.0 => ("w·x + b".into(), weighted_sum + bias),
            -1.0 => ("w·x − θ".into(), weighted_sum - bias),
            bias_input => {
                let bias_symbol = self.model.format_weight_symbol(input_count);
                (format!("w·x + {bias_symbol} x_{{0}}"), weighted_sum + bias * bias_input)
            }
        };
        let equation = Equation::new("net", formula, expression, self.step_record.scratch.net_input);
        Phase::new(t!("phase.sum"), PhaseKind::Forward(0), [equation.with_highlight_id(OUTPUT_HIGHLIGHT_ID)])
    }

    fn build_output_phase(&self) -> Phase {
        let scratch = self.step_record.scratch;
        let learning_rule = self.model.settings.learning_rule;
        let net_input = Expr::from_highlightable_value(scratch.net_input, OUTPUT_HIGHLIGHT_ID);
        let equation = if learning_rule == LearningRule::Lms {
            Equation::new("y", "net", net_input, scratch.output)
        } else {
            let activation = self.model.get_activation_function();
            Equation::new("y", format!("{}(net)", activation.name), activation.build_call(net_input), scratch.output)
        };
        let is_tie = scratch.net_input == 0.0 && learning_rule.has_threshold_activation();
        let note = if is_tie { t!("perceptron.note.tie", output = scratch.output) } else { Text::Empty };
        Phase::new(t!("phase.output"), PhaseKind::Forward(0), [equation.with_highlight_id(OUTPUT_HIGHLIGHT_ID)])
            .with_note(note)
    }

    /// `None` for the Hebb rule, which has no error term.
    fn build_error_phase(&self) -> Option<Phase> {
        let scratch = self.step_record.scratch;
        let target =
            Expr::from_highlightable_value(self.target, HighlightId::Sample(self.step_record.sample_or_unit_index));
        let output = Expr::from_highlightable_value(scratch.output, OUTPUT_HIGHLIGHT_ID);
        let equation = match self.model.settings.learning_rule {
            LearningRule::Hebb => return None,
            LearningRule::MistakeDriven => {
                let expression = target * Expr::from_highlightable_value(scratch.net_input, OUTPUT_HIGHLIGHT_ID);
                let margin = Equation::new("d·net", "", expression, self.target * scratch.net_input);
                let is_correct = scratch.update_factor == 0.0;
                let note = t!(if is_correct { "perceptron.note.margin_right" } else { "perceptron.note.margin_wrong" });
                return Some(Phase::new(t!("phase.check"), PhaseKind::Error, [margin]).with_note(note));
            }
            LearningRule::Sigmoid => {
                let expression = (target - output.clone()) * output.clone() * (Expr::from(1.0) - output);
                Equation::new("δ", "(d − y) y (1 − y)", expression, scratch.update_factor)
            }
            LearningRule::ErrorCorrection | LearningRule::Pocket | LearningRule::Lms => {
                Equation::new("e", "d − y", target - output, scratch.update_factor)
            }
        };
        Some(Phase::new(t!("phase.error"), PhaseKind::Error, [equation]))
    }

    /// The formula and the factors of g·x for weight `index`.
    fn build_gradient_factors(&self, index: usize) -> (String, Vec<Expr>) {
        let factor_symbol = match self.model.settings.learning_rule {
            LearningRule::MistakeDriven | LearningRule::Hebb => "d",
            LearningRule::Sigmoid => "δ",
            LearningRule::ErrorCorrection | LearningRule::Pocket | LearningRule::Lms => "e",
        };
        let factor = self.step_record.scratch.update_factor.into();
        match self.inputs[index] {
            _ if index < self.model.data.count_features() => {
                (format!("{factor_symbol} x_{{{}}}", index + 1), vec![factor, self.build_input_expr(index)])
            }
            1.0 => (factor_symbol.into(), vec![factor]),
            bias_input => (format!("{factor_symbol} x_{{0}}"), vec![factor, bias_input.into()]),
        }
    }

    /// An update phase with one assignment for each weight. `build_equation` gets the weight's index and symbol.
    fn build_weight_phase(&self, name: Text, build_equation: impl Fn(usize, String) -> Equation) -> Phase {
        let build_assignment = |index: usize| {
            let equation = build_equation(index, self.model.format_weight_symbol(index));
            equation.with_assignment_arrow().with_highlight_id(self.model.get_weight_highlight_id(index))
        };
        let weight_count = self.model.count_trainable_parameters();
        Phase::from_equation_fn(name, PhaseKind::Update, weight_count, self.detail_limits, build_assignment)
    }

    fn build_update_phase(&self) -> Phase {
        let settings = &self.model.settings;
        let StepRecord { state_before, state_after, scratch, .. } = self.step_record;
        if settings.batch_size.0 > 1 || state_before.pending_sample_count > 0 {
            return self.build_batch_phase();
        }
        if scratch.update_factor == 0.0 {
            return Phase::new(t!("phase.update"), PhaseKind::Update, []).with_note(t!("perceptron.note.no_change"));
        }
        let mut phase = self.build_weight_phase(t!("phase.update"), |index, symbol| {
            let (formula, factors) = self.build_gradient_factors(index);
            let learning_rate = Expr::from(settings.learning_rate);
            let change = factors.into_iter().fold(learning_rate, |product, factor| product * factor);
            let expression = self.build_weight_expr(index) + change;
            Equation::new(&symbol, format!("{symbol} + η {formula}"), expression, state_after.weights[index])
        });
        if let Some(coefficients_before) = &state_before.dual_coefficients
            && let Some(coefficients_after) = &state_after.dual_coefficients
        {
            let sample_index = self.step_record.sample_or_unit_index;
            let symbol = format!("α_{{{}}}", sample_index + 1);
            let expression = Expr::from(coefficients_before[sample_index]) + settings.learning_rate;
            let equation =
                Equation::new(&symbol, format!("{symbol} + η"), expression, coefficients_after[sample_index]);
            phase.equations.push(equation.with_assignment_arrow().with_highlight_id(HighlightId::Sample(sample_index)));
            phase.note = t!("perceptron.note.alpha");
        }
        phase
    }

    fn build_batch_phase(&self) -> Phase {
        let settings = &self.model.settings;
        let StepRecord { state_before, state_after, scratch, .. } = self.step_record;
        let sample_count = state_before.pending_sample_count + 1;
        let is_batch_complete = state_after.pending_sample_count == 0;
        let sums = if is_batch_complete { &scratch.batch_sum } else { &state_after.accumulated_update };
        let name = t!(if is_batch_complete { "phase.update" } else { "phase.gather" });
        let mut phase = self.build_weight_phase(name, |index, symbol| {
            let (formula, factors) = self.build_gradient_factors(index);
            let expression = Expr::from(state_before.accumulated_update[index]) + Expr::Product(factors);
            Equation::new(format!("Σ{symbol}"), format!("Σ{symbol} + {formula}"), expression, sums[index])
        });
        if !is_batch_complete {
            return phase.with_note(t!("note.batch_open", count = sample_count));
        }
        let update_phase = self.build_weight_phase(Text::Empty, |index, symbol| {
            let mut formula = format!("{symbol} + η Σ{symbol}");
            let mut change = Expr::from(settings.learning_rate) * sums[index];
            if settings.reduction == Reduction::Mean {
                formula += " / n";
                change = change / sample_count as f64;
            }
            Equation::new(&symbol, formula, self.build_weight_expr(index) + change, state_after.weights[index])
        });
        phase.equations.extend(update_phase.equations);
        phase.omitted_equation_count += update_phase.omitted_equation_count;
        phase.with_note(t!("note.batch_closed", count = sample_count))
    }

    /// `None` unless the pocket rule evaluated new weights in this step.
    fn build_pocket_phase(&self) -> Option<Phase> {
        let correct_count = self.step_record.scratch.correct_count?;
        let best_count = self.step_record.state_before.pocket.as_ref()?.correct_count;
        let note = t!(
            if correct_count > best_count { "perceptron.note.pocketed" } else { "perceptron.note.not_pocketed" },
            correct_count = correct_count,
            best = best_count
        );
        Some(Phase::new(t!("phase.pocket"), PhaseKind::Update, []).with_note(note))
    }
}

//! The equations of one Hopfield step: weight construction, net input, output and energy.

use super::{Hopfield, LearningRule, UpdateMode};
use crate::data::patterns::compute_hamming_distance;
use crate::explain::{
    DetailLimits, Equation, Explanation, Expr, HighlightId, Phase, PhaseKind, StepTableCell, UnaryFunction,
};
use crate::i18n::Text;
use crate::models::StepRecord;
use crate::models::common::recurrent::equations::{
    build_energy_change_equations, build_net_input_equation, format_unit_symbol, format_weight_symbol,
    get_unit_highlight_id, get_weight_highlight_id,
};
use crate::models::common::recurrent::{RecurrentModel, WeightSource};
use crate::t;

/// Above this unit count, the weight construction phase displays only `EXAMPLE_WEIGHT_COUNT` weights.
const MAX_FULL_DETAIL_UNITS: usize = 8;
const EXAMPLE_WEIGHT_COUNT: usize = 2;
/// Divides `max_equations` in phases that repeat one equation for many units or weights.
const EQUATION_LIMIT_DIVISOR: usize = 6;

struct ExplanationBuilder<'a> {
    model: &'a Hopfield,
    record: &'a StepRecord<'a, Hopfield>,
    detail_limits: DetailLimits,
    /// The first unit that the step updated.
    first_unit_index: usize,
    outputs_before: Vec<f64>,
    outputs_after: Vec<f64>,
    energy_after: f64,
}

pub(super) fn explain_step(
    model: &Hopfield,
    record: &StepRecord<Hopfield>,
    detail_limits: DetailLimits,
) -> Explanation {
    let scratch = record.scratch;
    let energy_after =
        model.net_input_evaluator.compute_energy_with_cache(&record.state_after.unit_states, &scratch.net_input_cache);
    let builder = ExplanationBuilder {
        model,
        record,
        detail_limits,
        first_unit_index: record.sample_or_unit_index,
        outputs_before: model.compute_outputs(record.state_before),
        outputs_after: model.compute_outputs(record.state_after),
        energy_after,
    };
    let phases = [
        builder.build_weight_construction_phase(),
        Some(builder.build_net_input_phase()),
        Some(builder.build_output_phase()),
        Some(builder.build_energy_phase()),
    ];
    let unit_number = record.sample_or_unit_index + 1;
    let (subject, unit_label, net_input_cell) = match model.settings.update_mode {
        UpdateMode::Sync => {
            (t!("hopfield.subject.all"), t!("hopfield.all"), StepTableCell::Vector(scratch.net_inputs.clone()))
        }
        UpdateMode::Async => (
            t!("recurrent.subject", unit = unit_number),
            unit_number.into(),
            StepTableCell::Number(scratch.net_inputs[0]),
        ),
    };
    let step_table_row = vec![
        (t!("recurrent.unit"), StepTableCell::Text(unit_label)),
        (Text::from_math("net"), net_input_cell),
        (Text::from_math("x"), StepTableCell::Vector(builder.outputs_after)),
        (Text::from_math("E"), StepTableCell::Number(energy_after)),
    ];
    Explanation { subject, phases: phases.into_iter().flatten().collect(), step_table_row }
}

impl Hopfield {
    /// Returns the symbol of the vectors whose outer products sum to W: p for patterns, q for basis vectors.
    pub fn get_factor_symbol(&self) -> &'static str {
        if self.settings.learning_rule == LearningRule::Hebb { "p" } else { "q" }
    }

    /// Builds the off-diagonal weight from `input` to `unit` as a sum over the outer products.
    pub fn build_weight_equation(&self, unit: usize, input: usize, detail_limits: DetailLimits) -> Equation {
        let evaluator = &self.net_input_evaluator;
        let is_hebbian = self.settings.learning_rule == LearningRule::Hebb;
        let build_entry = |factor_index: usize, entry_index: usize| {
            let highlight_id = is_hebbian.then_some(HighlightId::Pattern(factor_index));
            Expr::Number(evaluator.get_outer_product_factor_entry(factor_index, entry_index), highlight_id)
        };
        let products =
            (0..evaluator.count_outer_products()).map(|index| build_entry(index, unit) * build_entry(index, input));
        let expression = Expr::build_sum(products, detail_limits);
        let factor_symbol = self.get_factor_symbol();
        let formula =
            format!("Σ {} {}", format_unit_symbol(factor_symbol, unit), format_unit_symbol(factor_symbol, input));
        Equation::new(format_weight_symbol(unit, input), formula, expression, evaluator.get_weight(unit, input))
            .with_highlight_id(get_weight_highlight_id(unit, input))
    }
}

impl ExplanationBuilder<'_> {
    /// Derives the weights from the stored patterns. Returns `None` after the first step, and for explicit weights.
    fn build_weight_construction_phase(&self) -> Option<Phase> {
        let model = self.model;
        if self.record.step_counter.step_count > 0 || model.has_explicit_weights() {
            return None;
        }
        let unit_count = model.count_units();
        let pair_count = unit_count * (unit_count - 1) / 2;
        let max_equation_count = self.detail_limits.max_equations / EQUATION_LIMIT_DIVISOR;
        let equation_count =
            max_equation_count.min(if unit_count <= MAX_FULL_DETAIL_UNITS { pair_count } else { EXAMPLE_WEIGHT_COUNT });
        let pairs = (0..unit_count).flat_map(|unit| (unit + 1..unit_count).map(move |input| (unit, input)));
        let equations = pairs
            .take(equation_count)
            .map(|(unit, input)| model.build_weight_equation(unit, input, self.detail_limits));
        let phase = Phase {
            omitted_equation_count: pair_count - equation_count,
            ..Phase::new(t!("hopfield.phase.store"), PhaseKind::Input, equations)
        };
        Some(phase.with_note(t!(format!("hopfield.note.{}", model.settings.learning_rule.as_str()))))
    }

    fn build_net_input_phase(&self) -> Phase {
        let evaluator = &self.model.net_input_evaluator;
        let net_inputs = &self.record.scratch.net_inputs;
        let build_equation = |offset: usize| {
            let unit = self.first_unit_index + offset;
            build_net_input_equation(evaluator, &self.outputs_before, unit, net_inputs[offset], self.detail_limits)
        };
        Phase::from_equation_fn(
            t!("phase.sum"),
            PhaseKind::Forward(0),
            net_inputs.len(),
            self.get_reduced_detail_limits(),
            build_equation,
        )
    }

    /// Divides `max_equations` by `EQUATION_LIMIT_DIVISOR` if the unit count exceeds `max_equations`.
    fn get_reduced_detail_limits(&self) -> DetailLimits {
        let max_equations = self.detail_limits.max_equations;
        let divisor = if self.model.count_units() > max_equations { EQUATION_LIMIT_DIVISOR } else { 1 };
        DetailLimits { max_equations: max_equations / divisor, ..self.detail_limits }
    }

    fn build_output_phase(&self) -> Phase {
        let net_inputs = &self.record.scratch.net_inputs;
        let activation = match self.model.net_input_evaluator.off_value {
            0.0 => UnaryFunction { name: "step", apply: |net_input| f64::from(net_input > 0.0) },
            _ => UnaryFunction { name: "sgn", apply: f64::signum },
        };
        let build_equation = |offset: usize| {
            let unit = self.first_unit_index + offset;
            let net_input = net_inputs[offset];
            let output = self.outputs_after[unit];
            let expression = if net_input == 0.0 { output.into() } else { activation.build_call(net_input) };
            let formula = format!("{}({})", activation.name, format_unit_symbol("net", unit));
            Equation::new(format_unit_symbol("x", unit), formula, expression, output)
                .with_assignment_arrow()
                .with_highlight_id(get_unit_highlight_id(unit))
        };
        let settings = &self.model.settings;
        let flip_count =
            compute_hamming_distance(&self.record.state_before.unit_states, &self.record.state_after.unit_states);
        let flip_note = match (settings.update_mode, flip_count) {
            (UpdateMode::Sync, _) => t!("hopfield.note.flips", count = flip_count),
            (UpdateMode::Async, 0) => t!("recurrent.note.stays"),
            (UpdateMode::Async, _) => t!(
                "recurrent.note.flips",
                from = self.outputs_before[self.first_unit_index],
                to = self.outputs_after[self.first_unit_index]
            ),
        };
        let tie_note =
            net_inputs.contains(&0.0).then(|| t!(format!("hopfield.note.tie.{}", settings.tie_break.as_str())));
        Phase::from_equation_fn(
            t!("phase.output"),
            PhaseKind::Update,
            net_inputs.len(),
            self.get_reduced_detail_limits(),
            build_equation,
        )
        .with_note(Text::join_parts(tie_note.into_iter().chain([flip_note]), " "))
    }

    /// Builds ΔE for an asynchronous step with symmetric weights, and the total energy otherwise.
    fn build_energy_phase(&self) -> Phase {
        let name = t!("recurrent.phase.energy");
        if self.detail_limits.max_equations == 0 {
            return Phase::new(name, PhaseKind::Update, []);
        }
        let is_symmetric = self.model.asymmetric_pair.is_none();
        if self.model.is_synchronous() || !is_symmetric {
            let note = t!(if is_symmetric { "hopfield.note.two_step" } else { "hopfield.note.asymmetric" });
            return Phase::new(name, PhaseKind::Update, self.build_total_energy_equations()).with_note(note);
        }
        let evaluator = &self.model.net_input_evaluator;
        let unit = self.first_unit_index;
        let output_change = self.outputs_after[unit] - self.outputs_before[unit];
        let net_input = self.record.scratch.net_inputs[0];
        let energies = [evaluator.compute_energy(&self.record.state_before.unit_states), self.energy_after];
        Phase::new(
            name,
            PhaseKind::Update,
            build_energy_change_equations(evaluator, unit, output_change, net_input, energies),
        )
    }

    /// Builds E and, after a synchronous step, `two_step_energy`: the Lyapunov function of two consecutive states.
    fn build_total_energy_equations(&self) -> Vec<Equation> {
        let evaluator = &self.model.net_input_evaluator;
        let StepRecord { state_after, scratch, .. } = *self.record;
        let sum_over_units = |compute_term: &dyn Fn(usize) -> f64| {
            evaluator.round_energy((0..self.model.count_units()).map(compute_term).sum())
        };
        let compute_quadratic_term = |get_net_input: &dyn Fn(usize) -> f64| {
            sum_over_units(&|unit| self.outputs_after[unit] * (get_net_input(unit) + evaluator.get_threshold(unit)))
        };
        // Adding 0 converts −0 to 0.
        let compute_linear_term =
            |outputs: &[f64]| sum_over_units(&|unit| evaluator.get_threshold(unit) * outputs[unit]) + 0.0;
        let build_halved_expr = |value: f64| Expr::from(0.5) * value;

        let quadratic_term = compute_quadratic_term(&|unit| {
            evaluator.compute_net_input(&state_after.unit_states, &scratch.net_input_cache, unit)
        });
        let linear_term = compute_linear_term(&self.outputs_after);
        let expression = -build_halved_expr(quadratic_term) + linear_term;
        let mut equations = vec![Equation::new("E", "−½ x^{T}Wx + θ^{T}x", expression, self.energy_after)];
        if let Some(two_step_energy) = state_after.two_step_energy {
            let cross_term = compute_quadratic_term(&|unit| scratch.net_inputs[unit]);
            let expression = -build_halved_expr(cross_term)
                + build_halved_expr(linear_term + compute_linear_term(&self.outputs_before));
            let formula = "−½ x(t)^{T}W x(t−1) + ½ θ^{T}(x(t) + x(t−1))";
            equations.push(Equation::new("E_{2}", formula, expression, two_step_energy));
        }
        equations
    }
}

//! The equations of one Euler step: net input, derivative, potential, output and energy.

use super::{Activation, ContinuousHopfield, Scratch};
use crate::explain::{DetailLimits, Equation, Explanation, Expr, Phase, PhaseKind, StepTableCell, UnaryFunction};
use crate::i18n::Text;
use crate::models::StepRecord;
use crate::models::common::recurrent::equations::{self, format_unit_symbol, get_unit_highlight_id};
use crate::t;

/// Above this unit count, `max_equations` and `max_terms` are reduced, because all units have analogous equations.
const MAX_FULL_DETAIL_UNITS: usize = 3;
/// Reduces [`DetailLimits::PANEL`] to one equation per phase.
const EQUATION_LIMIT_DIVISOR: usize = 12;

pub(super) fn explain_step(
    model: &ContinuousHopfield,
    record: &StepRecord<ContinuousHopfield>,
    detail_limits: DetailLimits,
) -> Explanation {
    let settings = &model.settings;
    let Scratch { previous_dynamics, current_dynamics } = record.scratch;
    let potentials_before = &record.state_before.potentials;
    let potentials_after = &record.state_after.potentials;
    let time_step = record.state_after.last_time_step;
    let unit_count = potentials_before.len();
    let detail_limits = if unit_count > MAX_FULL_DETAIL_UNITS {
        DetailLimits {
            max_equations: detail_limits.max_equations / EQUATION_LIMIT_DIVISOR,
            max_terms: detail_limits.max_terms / 2,
        }
    } else {
        detail_limits
    };

    let build_phase = |name: Text, kind: PhaseKind, build_equation: &dyn Fn(usize) -> Equation| {
        Phase::from_equation_fn(name, kind, unit_count, detail_limits, |unit| {
            build_equation(unit).with_highlight_id(get_unit_highlight_id(unit))
        })
    };
    let build_net_input_equation = |unit: usize| {
        let weights = model.connectivity.as_weight_source();
        let net_input = previous_dynamics.net_inputs[unit];
        equations::build_net_input_equation(weights, &previous_dynamics.outputs, unit, net_input, detail_limits)
    };
    let build_derivative_equation = |unit: usize| {
        let y = format_unit_symbol("y", unit);
        let formula = format!("{} − {y}/τ", format_unit_symbol("net", unit));
        let decay_term = Expr::from(potentials_before[unit]) / settings.time_constant;
        let expression = Expr::from(previous_dynamics.net_inputs[unit]) - decay_term;
        Equation::new(format!("d{y}/dt"), formula, expression, previous_dynamics.derivatives[unit])
    };
    let build_potential_equation = |unit: usize| {
        let y = format_unit_symbol("y", unit);
        let expression =
            Expr::from(potentials_before[unit]) + Expr::from(time_step) * previous_dynamics.derivatives[unit];
        Equation::new(&y, format!("{y} + Δt d{y}/dt"), expression, potentials_after[unit]).with_assignment_arrow()
    };
    let build_output_equation = |unit: usize| {
        let y = format_unit_symbol("y", unit);
        let (name, formula) = match settings.activation {
            Activation::Tanh => ("tanh", format!("tanh(g {y})")),
            Activation::Sigmoid => ("σ", format!("σ(g {y})")),
            Activation::Arctan => ("f", format!("(2/π) atan(π g {y} / 2)")),
        };
        let activation = UnaryFunction { name, apply: settings.activation.get_function() };
        let expression = activation.build_call(Expr::from(settings.gain) * potentials_after[unit]);
        Equation::new(format_unit_symbol("x", unit), formula, expression, current_dynamics.outputs[unit])
            .with_assignment_arrow()
    };

    let energy = model.compute_energy(potentials_after, current_dynamics);
    let energy_terms = model.compute_energy_terms(potentials_after, current_dynamics).map(Expr::from);
    let energy_equation =
        Equation::new("E", "−½ x^{T}Wx + θ^{T}x + Σ∫f^{−1}/τ", Expr::Sum(energy_terms.into()), energy);
    let time_step_note =
        (time_step < settings.time_step).then(|| t!("continuous.note.shortened", time_step = time_step));
    let phases = vec![
        build_phase(t!("phase.sum"), PhaseKind::Forward(0), &build_net_input_equation),
        build_phase(t!("continuous.phase.rate"), PhaseKind::Forward(1), &build_derivative_equation),
        build_phase(t!("phase.update"), PhaseKind::Update, &build_potential_equation)
            .with_note(time_step_note.unwrap_or_default()),
        build_phase(t!("phase.output"), PhaseKind::Update, &build_output_equation),
        Phase::new(t!("recurrent.phase.energy"), PhaseKind::Update, [energy_equation]),
    ];
    let step_table_row = vec![
        (Text::from_math("t"), StepTableCell::Number(record.state_after.time)),
        (Text::from_math("y"), StepTableCell::Vector(potentials_after.clone())),
        (Text::from_math("x"), StepTableCell::Vector(current_dynamics.outputs.clone())),
        (Text::from_math("E"), StepTableCell::Number(energy)),
    ];
    Explanation { subject: t!("continuous.subject", time = record.state_after.time), phases, step_table_row }
}

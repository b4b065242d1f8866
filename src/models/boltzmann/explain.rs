//! The equations of one Boltzmann step: net input, probability, sampling, energy and cooling.

use super::{Boltzmann, Scratch, compute_on_probability};
use crate::explain::{DetailLimits, Equation, Explanation, Expr, Phase, PhaseKind, StepTableCell, UnaryFunction};
use crate::i18n::Text;
use crate::models::StepRecord;
use crate::models::common::recurrent::RecurrentModel;
use crate::models::common::recurrent::equations::{
    build_energy_change_equations, build_net_input_equation, format_unit_symbol, get_unit_highlight_id,
};
use crate::t;

pub(super) fn explain_step(
    model: &Boltzmann,
    record: &StepRecord<Boltzmann>,
    detail_limits: DetailLimits,
) -> Explanation {
    let StepRecord { state_before, state_after, scratch, sample_or_unit_index: unit, .. } = *record;
    let Scratch { net_input, uniform_sample, .. } = *scratch;
    let evaluator = &model.net_input_evaluator;
    let temperature = state_before.temperature;
    let probability = compute_on_probability(net_input, temperature);
    let outputs_before = model.compute_outputs(state_before);
    let outputs_after = model.compute_outputs(state_after);
    let output_change = outputs_after[unit] - outputs_before[unit];
    let energy_after = evaluator.compute_energy_with_cache(&state_after.unit_states, &scratch.net_input_cache);
    // `compute_energy` rebuilds the net input cache in O(n²) for n units, so it is skipped if `max_equations` is 0.
    let energy_before = if detail_limits.max_equations > 0 {
        evaluator.compute_energy(&state_before.unit_states)
    } else {
        energy_after
    };

    let net_input_phase = Phase::from_equation_fn(t!("phase.sum"), PhaseKind::Forward(0), 1, detail_limits, |_| {
        build_net_input_equation(evaluator, &outputs_before, unit, net_input, detail_limits)
    });
    let mut phases = vec![
        net_input_phase,
        build_probability_phase(net_input, temperature, probability),
        build_sampling_phase(unit, uniform_sample, outputs_after[unit]),
    ];
    let energy_equations =
        build_energy_change_equations(evaluator, unit, output_change, net_input, [energy_before, energy_after]);
    let energy_increase_note = (output_change * net_input < 0.0).then(|| t!("boltzmann.note.uphill"));
    let energy_phase = Phase::new(t!("recurrent.phase.energy"), PhaseKind::Update, energy_equations);
    phases.push(energy_phase.with_note(energy_increase_note.unwrap_or_default()));
    if state_after.temperature != temperature {
        let expression = Expr::from(model.settings.cooling_factor) * temperature;
        let equation = Equation::new("T", "αT", expression, state_after.temperature).with_assignment_arrow();
        phases.push(Phase::new(t!("boltzmann.phase.cool"), PhaseKind::Update, [equation]));
    }

    let step_table_row = vec![
        (t!("recurrent.unit"), StepTableCell::Text((unit + 1).into())),
        (Text::from_math("net"), StepTableCell::Number(net_input)),
        (Text::from_math("T"), StepTableCell::Number(temperature)),
        (Text::from_math("P"), StepTableCell::Number(probability)),
        (Text::from_math("r"), StepTableCell::Number(uniform_sample)),
        (Text::from_math("x"), StepTableCell::Vector(outputs_after)),
        (Text::from_math("E"), StepTableCell::Number(energy_after)),
    ];
    Explanation { subject: t!("recurrent.subject", unit = unit + 1), phases, step_table_row }
}

fn build_probability_phase(net_input: f64, temperature: f64, probability: f64) -> Phase {
    let exponential = UnaryFunction::EXP.build_call(-(Expr::from(net_input) / temperature));
    let expression = Expr::from(1.0) / (Expr::from(1.0) + exponential);
    let equation = Equation::new("P", "1 / (1 + e^{−net/T})", expression, probability);
    Phase::new(t!("boltzmann.phase.probability"), PhaseKind::Forward(1), [equation])
}

/// `output` is the new output of `unit`: 1 if `uniform_sample` was below the probability, and 0 otherwise.
fn build_sampling_phase(unit: usize, uniform_sample: f64, output: f64) -> Phase {
    let sample_equation = Equation::new("r", "", uniform_sample, uniform_sample);
    let output_equation = Equation::new(format_unit_symbol("x", unit), "", output, output)
        .with_assignment_arrow()
        .with_highlight_id(get_unit_highlight_id(unit));
    let note = t!(if output == 1.0 { "boltzmann.note.below" } else { "boltzmann.note.above" });
    Phase::new(t!("boltzmann.phase.draw"), PhaseKind::Update, [sample_equation, output_equation]).with_note(note)
}

//! The equations of the matching layer and of one MAXNET iteration.

use super::{Hamming, State, format_pattern_numbers};
use crate::explain::{
    DetailLimits, Equation, Explanation, Expr, HighlightId, Phase, PhaseKind, StepTableCell, UnaryFunction,
};
use crate::i18n::Text;
use crate::models::StepRecord;
use crate::t;

/// The activation function f. No net input exceeds the bit count n, so the clamp to n is omitted.
const MAXNET_ACTIVATION: UnaryFunction = UnaryFunction { name: "f", apply: |net_input| net_input.max(0.0) };

pub(super) fn explain_step(model: &Hamming, record: &StepRecord<Hamming>, detail_limits: DetailLimits) -> Explanation {
    let state_after = record.state_after;
    let (subject, mut phases) = if record.state_before.match_scores.is_empty() {
        (t!("hamming.subject.matching"), vec![build_matching_phase(model, &state_after.match_scores, detail_limits)])
    } else {
        (
            t!("hamming.subject.round", round = state_after.iteration_count),
            build_maxnet_phases(model, record, detail_limits),
        )
    };
    let last_phase = phases.last_mut().expect("a step must have at least one phase");
    let notes = [last_phase.note.clone(), describe_outcome(state_after)];
    last_phase.note = Text::join_parts(notes.into_iter().filter(|note| !note.is_empty()), " ");
    let step_table_row = vec![
        (Text::from_math("y"), StepTableCell::Vector(state_after.activations.clone())),
        (t!("hamming.column.left"), StepTableCell::Number(state_after.iter_active_units().count() as f64)),
    ];
    Explanation { subject, phases, step_table_row }
}

fn describe_outcome(state: &State) -> Text {
    match state.find_winners().as_slice() {
        [] => Text::Empty,
        [winner] => t!("hamming.note.winner", pattern = winner + 1),
        tied_winners => t!("hamming.note.tie", patterns = format_pattern_numbers(tied_winners)),
    }
}

fn build_matching_phase(model: &Hamming, match_scores: &[f64], detail_limits: DetailLimits) -> Phase {
    let build_equation = |unit: usize| {
        let pattern = &model.patterns.stored_patterns[unit];
        let highlight_id = HighlightId::Pattern(unit);
        let build_product = |(bit_index, &is_on): (usize, &bool)| {
            let bipolar_bit = Expr::from_highlightable_value(if is_on { 1.0 } else { -1.0 }, highlight_id);
            let input_highlight_id = HighlightId::Unit { layer: 0, unit: bit_index };
            bipolar_bit * Expr::from_highlightable_value(model.encode_bit(model.probe[bit_index]), input_highlight_id)
        };
        let half_bit_count = Expr::from(model.count_bits()) / 2.0;
        let product_sum = Expr::build_sum(pattern.iter().enumerate().map(build_product), detail_limits);
        let (formula, expression) = if model.has_binary_encoding() {
            let weight_sum = Expr::from_highlightable_value(model.compute_weight_sum(pattern), highlight_id);
            ("n/2 + Σ(2p_{i} − 1)x_{i} − ½Σ(2p_{i} − 1)", half_bit_count + product_sum - weight_sum / 2.0)
        } else {
            ("n/2 + ½Σp_{i}x_{i}", half_bit_count + product_sum / 2.0)
        };
        Equation::new(format!("y_{{{}}}", unit + 1), formula, expression, match_scores[unit])
            .with_highlight_id(highlight_id)
    };
    Phase::from_equation_fn(
        t!("hamming.phase.match"),
        PhaseKind::Update,
        match_scores.len(),
        detail_limits,
        build_equation,
    )
    .with_note(t!("hamming.note.match", bits = model.count_bits()))
}

fn build_maxnet_phases(model: &Hamming, record: &StepRecord<Hamming>, detail_limits: DetailLimits) -> Vec<Phase> {
    // A unit with activation 0 does not contribute to the sum, and its activation remains 0.
    let active_units: Vec<_> = record.state_before.iter_active_units().collect();
    let activation_sum = record.scratch.activation_sum;
    let build_activation_expr =
        |unit: usize| Expr::from_highlightable_value(record.state_before.activations[unit], HighlightId::Pattern(unit));
    let sum_expression = Expr::build_sum(active_units.iter().copied().map(build_activation_expr), detail_limits);
    let sum_equation = Equation::new("S", "Σy", sum_expression, activation_sum);
    let build_equation = |index: usize| {
        let unit = active_units[index];
        let y = format!("y_{{{}}}", unit + 1);
        let inhibition_term = Expr::from(model.inhibition) * (Expr::from(activation_sum) - build_activation_expr(unit));
        let expression = MAXNET_ACTIVATION.build_call(build_activation_expr(unit) - inhibition_term);
        let formula = format!("f({y} − ε(S − {y}))");
        Equation::new(y, formula, expression, record.state_after.activations[unit])
            .with_assignment_arrow()
            .with_highlight_id(HighlightId::Pattern(unit))
    };
    vec![
        Phase::new(t!("phase.sum"), PhaseKind::Forward(1), [sum_equation]),
        Phase::from_equation_fn(
            t!("hamming.phase.inhibit"),
            PhaseKind::Update,
            active_units.len(),
            detail_limits,
            build_equation,
        ),
    ]
}

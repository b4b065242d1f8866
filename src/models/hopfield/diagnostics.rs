//! Diagnostics for unstable patterns, spurious states, cycles, skipped units and asymmetric weights.

use super::{Hopfield, HopfieldSettings, LearningRule, RecallOutcome, State, UpdateMode};
use crate::data::patterns::{compute_hamming_distance, compute_overlap};
use crate::i18n::{Text, truncate_list};
use crate::models::common::UnitEncoding;
use crate::models::common::recurrent::{TieBreak, WeightSource};
use crate::models::{Change, Diagnostic, StopReason};
use crate::t;

pub(super) fn collect_diagnostics(model: &Hopfield, state: &State, stop_reason: Option<StopReason>) -> Vec<Diagnostic> {
    let diagnostics = [
        diagnose_unstable_patterns(model),
        stop_reason.and_then(|stop_reason| diagnose_final_state(model, state, stop_reason)),
        model.asymmetric_pair.map(|pair| build_asymmetry_diagnostic(model, pair)),
    ];
    diagnostics.into_iter().flatten().collect()
}

fn diagnose_final_state(model: &Hopfield, state: &State, stop_reason: StopReason) -> Option<Diagnostic> {
    match model.classify_state(state) {
        RecallOutcome::Spurious => Some(build_spurious_state_diagnostic(model, &state.unit_states)),
        RecallOutcome::Cycle(period) => Some(build_cycle_diagnostic(model, period)),
        // An explicit update order can converge while it skips unstable units.
        RecallOutcome::Unstable(unstable_count) if stop_reason == StopReason::Converged => {
            let message = t!("hopfield.diagnostic.unvisited", count = unstable_count);
            let change = Change::set_setting(HopfieldSettings::KEYS.order, "cyclic");
            Some(Diagnostic::new("unvisited-units", message).with_fix(t!("hopfield.fix.visit_all"), [change]))
        }
        _ => None,
    }
}

/// Formats `indices` as a comma-separated list, truncated after `MAX_LISTED_INDICES` entries.
fn format_one_based_indices(indices: &[usize]) -> Text {
    const MAX_LISTED_INDICES: usize = 8;
    let numbers = indices.iter().map(|index| Text::from(index + 1));
    Text::join_parts(truncate_list(numbers, MAX_LISTED_INDICES), t!("list.comma"))
}

/// Suggests the projection rule, unless `model` already uses it.
fn add_projection_rule_fix(model: &Hopfield, diagnostic: Diagnostic) -> Diagnostic {
    if model.settings.learning_rule == LearningRule::Projection {
        return diagnostic;
    }
    let change = Change::set_setting(HopfieldSettings::KEYS.learning_rule, LearningRule::Projection);
    diagnostic.with_fix(t!("hopfield.fix.projection"), [change])
}

/// Lists the stored patterns that are not fixed points, and states the cause for the first of them.
fn diagnose_unstable_patterns(model: &Hopfield) -> Option<Diagnostic> {
    let stabilities = model.get_pattern_stability();
    let unstable_indices: Vec<_> =
        (0..stabilities.len()).filter(|&index| !stabilities[index].is_fixed_point()).collect();
    let first_index = *unstable_indices.first()?;
    let stability = &stabilities[first_index];
    let is_caused_by_ties = stability.opposite_sign_units.is_empty();
    let has_threshold_or_binary_encoding = || {
        model.settings.encoding == UnitEncoding::Binary
            || model.net_input_evaluator.list_thresholds().iter().any(|&threshold| threshold != 0.0)
    };
    let (unstable_units, cause_name) = if is_caused_by_ties {
        (&stability.zero_net_input_units, "tie")
    } else if has_threshold_or_binary_encoding() {
        (&stability.opposite_sign_units, "offset")
    } else {
        (&stability.opposite_sign_units, "crosstalk")
    };
    let cause = t!(
        format!("hopfield.cause.{cause_name}"),
        pattern = first_index + 1,
        count = unstable_units.len(),
        units = format_one_based_indices(unstable_units)
    );
    let message = t!(
        "hopfield.diagnostic.unstable",
        count = unstable_indices.len(),
        patterns = format_one_based_indices(&unstable_indices),
        cause = cause
    );
    let diagnostic = Diagnostic::new("unstable-pattern", message);
    if !is_caused_by_ties {
        return Some(add_projection_rule_fix(model, diagnostic));
    }
    let changes = [Change::set_setting(HopfieldSettings::KEYS.tie_break, TieBreak::Keep), Change::Restart];
    Some(diagnostic.with_fix(t!("hopfield.fix.keep"), changes))
}

/// Returns the sorted indices of the three stored patterns with the largest absolute overlap, if `unit_states` is
/// their unit-wise majority. A pattern whose overlap is not positive is inverted.
fn find_mixture_components(stored_patterns: &[Vec<bool>], unit_states: &[bool]) -> Option<Vec<usize>> {
    let mut overlaps: Vec<_> =
        stored_patterns.iter().map(|pattern| compute_overlap(pattern, unit_states)).enumerate().collect();
    overlaps.sort_by(|(_, a), (_, b)| b.abs().total_cmp(&a.abs()));
    let components = overlaps.get(..3)?;
    let count_votes = |unit: usize| {
        components.iter().filter(|&&(index, overlap)| stored_patterns[index][unit] == (overlap > 0.0)).count()
    };
    let is_mixture = (0..unit_states.len()).all(|unit| unit_states[unit] == (count_votes(unit) >= 2));
    let mut pattern_indices: Vec<_> = components.iter().map(|&(index, _)| index).collect();
    pattern_indices.sort_unstable();
    is_mixture.then_some(pattern_indices)
}

fn build_spurious_state_diagnostic(model: &Hopfield, unit_states: &[bool]) -> Diagnostic {
    let stored_patterns = &model.patterns.stored_patterns;
    let message = match find_mixture_components(stored_patterns, unit_states) {
        Some(pattern_indices) => {
            t!("hopfield.diagnostic.mixture", patterns = format_one_based_indices(&pattern_indices))
        }
        None => {
            let distances = stored_patterns.iter().map(|pattern| compute_hamming_distance(pattern, unit_states));
            let (min_distance, pattern_number) = distances.zip(1usize..).min().unwrap_or_default();
            t!("hopfield.diagnostic.spurious", pattern = pattern_number, count = min_distance)
        }
    };
    add_projection_rule_fix(model, Diagnostic::new("spurious-state", message))
}

fn build_cycle_diagnostic(model: &Hopfield, period: usize) -> Diagnostic {
    let cause_name = match model.asymmetric_pair {
        Some(_) => "asymmetry",
        None if model.is_synchronous() => "sync",
        None => "diagonal",
    };
    let diagnostic = Diagnostic::new("cycle", t!(format!("hopfield.diagnostic.cycle.{cause_name}"), period = period));
    if !model.is_synchronous() {
        return diagnostic;
    }
    let change = Change::set_setting(HopfieldSettings::KEYS.update_mode, UpdateMode::Async);
    diagnostic.with_fix(t!("hopfield.fix.async"), [change])
}

/// Reports that w_ij ≠ w_ji, and suggests replacing W with (W + Wᵀ)/2.
fn build_asymmetry_diagnostic(model: &Hopfield, [i, j]: [usize; 2]) -> Diagnostic {
    let unit_count = model.count_units();
    let get_weight = |unit, input| model.net_input_evaluator.get_weight(unit, input);
    let symmetrize_row =
        |unit| (0..unit_count).map(|input| get_weight(unit, input).midpoint(get_weight(input, unit))).collect();
    let symmetric_weights: Vec<Vec<f64>> = (0..unit_count).map(symmetrize_row).collect();
    let message = t!(
        "hopfield.diagnostic.asymmetric",
        a = i + 1,
        b = j + 1,
        weight_ab = get_weight(i, j),
        weight_ba = get_weight(j, i)
    );
    let change = Change::set_setting(HopfieldSettings::KEYS.weights, symmetric_weights);
    Diagnostic::new("asymmetric-weights", message).with_fix(t!("hopfield.fix.symmetric"), [change])
}

//! Diagnostics for a MAXNET competition that stops without a unique winner.

use super::settings::compute_default_inhibition;
use super::{Hamming, HammingSettings, State, format_pattern_numbers};
use crate::models::{Change, Diagnostic, StopReason};
use crate::settings::SettingValue;
use crate::t;

pub(super) fn diagnose_competition(model: &Hamming, state: &State, stop_reason: StopReason) -> Option<Diagnostic> {
    match stop_reason {
        StopReason::Tie => diagnose_tie(model, state),
        StopReason::LimitReached => diagnose_weak_inhibition(model, state),
        _ => None,
    }
}

/// Reports an inhibition below a tenth of its default, after at least `MIN_ITERATION_COUNT` iterations.
fn diagnose_weak_inhibition(model: &Hamming, state: &State) -> Option<Diagnostic> {
    const MIN_ITERATION_COUNT: u64 = 50;
    let is_weak = model.inhibition < compute_default_inhibition(model.count_patterns()) / 10.0;
    if !is_weak || state.iteration_count < MIN_ITERATION_COUNT {
        return None;
    }
    let message =
        t!("hamming.diagnostic.weak", inhibition = model.inhibition, count = state.iter_active_units().count());
    let change = Change::set_setting(HammingSettings::KEYS.inhibition, SettingValue::Unset);
    Some(Diagnostic::new("weak-inhibition", message).with_fix(t!("hamming.fix.usual"), [change]))
}

fn diagnose_tie(model: &Hamming, state: &State) -> Option<Diagnostic> {
    let winners = state.find_winners();
    let distance = model.count_bits() - state.match_scores[*winners.first()?];
    let message = t!("hamming.diagnostic.tie", patterns = format_pattern_numbers(&winners), distance = distance);
    let diagnostic = Diagnostic::new("tie", message);

    // If exactly one tied pattern differs from the probe in a bit, flipping that bit makes it the unique nearest one.
    let stored_patterns = &model.patterns.stored_patterns;
    let count_mismatches =
        |bit: usize| winners.iter().filter(|&&winner| stored_patterns[winner][bit] != model.probe[bit]).count();
    let Some(bit_index) = (0..model.probe.len()).find(|&bit| count_mismatches(bit) == 1) else {
        return Some(diagnostic);
    };
    let mut probe = model.probe.clone();
    probe[bit_index] ^= true;
    let change = Change::set_setting(HammingSettings::KEYS.probe, model.patterns.serialize_pattern(&probe));
    Some(diagnostic.with_fix(t!("hamming.fix.flip", bit = bit_index + 1), [change]))
}

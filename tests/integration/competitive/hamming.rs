//! Nearest-pattern classification, ties and diagnostics of the Hamming network.

use std::cell::Cell;

use neurostep::engine::Run;
use neurostep::models::{Change, ModelKind, StopReason};
use neurostep::settings::SettingGroup;
use neurostep::views::{self, Action, ViewContext, ViewState, Widget};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{
    apply_first_fix, assert_contains_all, create_proptest_config, get_parse_error, get_result_value,
    list_diagnostic_codes, load_example_run, parse_experiment_run, run_to_completion,
};

/// `extra_toml` is appended to the `[hamming]` TOML table.
fn format_hamming_toml(patterns: &[Vec<i32>], probe: &[i32], extra_toml: &str) -> String {
    format!("format = 1\n[hamming]\npatterns = {patterns:?}\nstart = {probe:?}\n{extra_toml}")
}

fn get_winners(run: &Run) -> Vec<usize> {
    get_result_value(run, "winners")
}

/// Clicks the button that opens the same patterns in a Hopfield network, and returns that run.
fn convert_to_hopfield(run: &Run) -> Run {
    let view_state = ViewState::default();
    let context = ViewContext::new(run, &view_state);
    let controls = (views::get_model_views(ModelKind::Hamming).build_controls)(&context, SettingGroup::Network);
    let Widget::Row(row) = &controls[0].widget else { panic!("expected the first control to be a row") };
    let Widget::Button(on_click) = &row[0].widget else { panic!("expected the row to start with a button") };
    let [Action::OpenExperiment(text)] = &on_click(())[..] else { panic!("expected one OpenExperiment action") };
    parse_experiment_run(text)
}

/// 1 to 20 patterns and a probe, of 1 to 40 bits in binary or bipolar coding.
fn generate_patterns_and_probe() -> impl Strategy<Value = (Vec<Vec<i32>>, Vec<i32>)> {
    (1..=40usize, select(vec![0, -1])).prop_flat_map(|(bit_count, off_bit_value)| {
        let pattern = vec(select(vec![off_bit_value, 1]), bit_count);
        (vec(pattern.clone(), 1..=20), pattern)
    })
}

#[test]
fn winners_match_brute_force_nearest_neighbors() {
    let tie_count = Cell::new(0);
    let cases = (generate_patterns_and_probe(), 0..3usize);
    proptest!(create_proptest_config(600), |(((patterns, probe), inhibition_index) in cases)| {
        let inhibition_limit = 1.0 / (patterns.len() - 1).max(1) as f64;
        let inhibition = [None, Some(inhibition_limit.next_down()), Some(inhibition_limit / 7.0)][inhibition_index];
        let extra_toml = inhibition.map(|value| format!("inhibition = {value:?}")).unwrap_or_default();
        let run = run_to_completion(parse_experiment_run(&format_hamming_toml(&patterns, &probe, &extra_toml)));

        let count_matches = |pattern: &Vec<i32>| pattern.iter().zip(&probe).filter(|(a, b)| a == b).count() as f64;
        let scores: Vec<_> = patterns.iter().map(count_matches).collect();
        let max_score = scores.iter().copied().fold(0.0, f64::max);
        let nearest_indices: Vec<_> = (0..scores.len()).filter(|&index| scores[index] == max_score).collect();
        let is_tie = nearest_indices.len() > 1;
        prop_assert_eq!(get_result_value::<Vec<f64>>(&run, "scores"), scores);
        prop_assert_eq!(get_winners(&run), nearest_indices);
        prop_assert_eq!(run.get_stop_reason(), Some(if is_tie { StopReason::Tie } else { StopReason::Converged }));
        tie_count.update(|count| count + usize::from(is_tie));
    });
    assert!(tie_count.get() > 50, "expected more than 50 cases with a tie, found {tie_count:?}");
}

#[test]
fn three_pattern_example_ties_on_31_of_64_probes() {
    let is_tie = |probe_bits: &u32| {
        let probe: Vec<_> = (0..6).map(|bit_index| probe_bits >> bit_index & 1).collect();
        let run = run_to_completion(load_example_run("hamming-three-patterns", &[&format!("hamming.start={probe:?}")]));
        run.get_stop_reason() == Some(StopReason::Tie) && list_diagnostic_codes(&run) == ["tie"]
    };
    assert_eq!((0..64).filter(is_tie).count(), 31);
}

#[test]
fn suggested_bit_flip_breaks_tie() {
    let run = run_to_completion(load_example_run("hamming-tie", &[]));
    assert_eq!(get_winners(&run), [0, 1]);
    assert_eq!(run_to_completion(apply_first_fix(run)).get_stop_reason(), Some(StopReason::Converged));
}

#[test]
fn inhibition_at_upper_limit_is_rejected() {
    let text = format_hamming_toml(&[vec![0, 1], vec![1, 1], vec![0, 0]], &[0, 1], "inhibition = 0.5");
    assert_contains_all(get_parse_error(&text), &["hamming.inhibition", "1/(3 − 1) = 0.5"]);
}

#[test]
fn zero_inhibition_reaches_step_limit_and_reports_diagnostic() {
    let run = run_to_completion(load_example_run("hamming-three-patterns", &["hamming.inhibition=0"]));
    assert_eq!(run.get_stop_reason(), Some(StopReason::LimitReached));
    assert_eq!(list_diagnostic_codes(&run), ["weak-inhibition"]);
    assert_eq!(get_winners(&run), Vec::<usize>::new());
}

#[test]
fn raising_inhibition_after_step_limit_yields_winner() {
    let mut run = run_to_completion(load_example_run("hamming-three-patterns", &["hamming.inhibition=0"]));
    let changes = [Change::set_setting("hamming.inhibition", 0.25), Change::set_setting("stop.steps", 1000)];
    run.apply_changes(&changes).unwrap();
    assert_eq!(get_winners(&run_to_completion(run)), [0]);
}

#[test]
fn network_without_patterns_is_blocked() {
    assert_ne!(parse_experiment_run("format = 1\n[hamming]").get_model().get_blocking_reason(), None);
}

#[test]
fn digit_probe_is_classified_by_hamming_but_spurious_in_hopfield() {
    let run = run_to_completion(load_example_run("hamming-digits", &[]));
    assert_eq!(get_winners(&run), [2]);
    let codes = list_diagnostic_codes(&run_to_completion(convert_to_hopfield(&run)));
    assert!(codes.contains(&"spurious-state"), "expected the diagnostic \"spurious-state\", found {codes:?}");
}

#[test]
fn conversion_to_hopfield_keeps_binary_probe() {
    let hopfield_run = convert_to_hopfield(&load_example_run("hamming-three-patterns", &[]));
    assert_eq!(get_result_value::<Vec<f64>>(&hopfield_run, "state"), [0.0, 0.0, 1.0, 1.0, 1.0, 0.0]);
}

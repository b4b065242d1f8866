//! Convergence theorems, recall and input validation of the discrete Hopfield network.

use std::cell::Cell;

use nalgebra::DMatrix;
use neurostep::data::patterns::{encode_pattern, flip_random_bits, generate_random_pattern};
use neurostep::engine::Run;
use neurostep::math::dot;
use neurostep::math::random::SeededRng;
use neurostep::models::common::recurrent::WeightSource;
use neurostep::models::hopfield::convergence::ConvergenceGuarantee;
use neurostep::models::hopfield::{Hopfield, RecallOutcome, capacity};
use neurostep::models::{Change, StateEdit, StopReason};
use neurostep::settings::SettingValue;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{
    Matrix, assert_rejected_with_key, create_run_from_weights, find_first_increase, map_diagonal, symmetrize_matrix,
};
use crate::support::{
    NO_DIAGNOSTICS, apply_first_fix, assert_close, create_proptest_config, get_model_instance, list_diagnostic_codes,
    load_example_run, parse_experiment_run, run_to_completion,
};

const CASE_COUNT: u32 = 180;

fn get_hopfield_model(run: &Run) -> &Hopfield {
    &get_model_instance::<Hopfield>(run).model
}

fn get_recall_outcome(run: &Run) -> RecallOutcome {
    get_hopfield_model(run).classify_state(&get_model_instance::<Hopfield>(run).state)
}

fn get_convergence_guarantee(run: &Run) -> ConvergenceGuarantee {
    let model = get_hopfield_model(run);
    model.compute_convergence_conditions().get_guarantee(model.settings.update_mode)
}

fn generate_bipolar_patterns(pattern_count: usize, unit_count: usize, seed: u64) -> Matrix {
    let mut rng = SeededRng::new(seed);
    (0..pattern_count).map(|_| encode_pattern(&generate_random_pattern(unit_count, &mut rng), -1.0)).collect()
}

#[derive(Debug)]
struct NetworkCase {
    seed: u64,
    weights: Matrix,
    thresholds: Vec<f64>,
    settings_toml: String,
}

impl NetworkCase {
    fn run_with_update_mode(&self, mode: &str) -> Run {
        let extra_toml = format!("mode = '{mode}'\n{}", self.settings_toml);
        run_to_completion(create_run_from_weights("hopfield", self.seed, &self.weights, &self.thresholds, &extra_toml))
    }
}

/// Multiples of 0.1 from −0.4 to 0.4, which often sum to zero and are inexact in binary.
fn generate_multiple_of_one_tenth() -> impl Strategy<Value = f64> {
    (-4..=4i32).prop_map(|numerator| f64::from(numerator) / 10.0)
}

fn generate_symmetric_weights(unit_count: usize) -> impl Strategy<Value = Matrix> {
    vec(vec(generate_multiple_of_one_tenth(), unit_count), unit_count).prop_map(symmetrize_matrix)
}

fn generate_non_negative_diagonal_weights(unit_count: usize) -> impl Strategy<Value = Matrix> {
    generate_symmetric_weights(unit_count).prop_map(|weights| map_diagonal(weights, |weight| weight.max(0.0)))
}

/// Gram matrices, which are positive semidefinite.
fn generate_gram_weights(unit_count: usize) -> impl Strategy<Value = Matrix> {
    vec(vec(generate_multiple_of_one_tenth(), 3), unit_count)
        .prop_map(|vectors| vectors.iter().map(|a| vectors.iter().map(|b| dot(a, b)).collect()).collect())
}

/// Networks of 2 to 12 units with any coding, tie rule and update order.
fn generate_network_case<S: Strategy<Value = Matrix>>(
    generate_weights: fn(usize) -> S,
) -> impl Strategy<Value = NetworkCase> {
    let parameters = (2..=12usize).prop_flat_map(move |unit_count| {
        (generate_weights(unit_count), vec(generate_multiple_of_one_tenth(), unit_count))
    });
    let codings = select(&["bipolar", "binary"][..]);
    let ties = select(&["keep", "high", "low"][..]);
    let orders = select(&["cyclic", "shuffled"][..]);
    (0..1000u64, parameters, codings, ties, orders).prop_map(|(seed, (weights, thresholds), coding, tie, order)| {
        let settings_toml = format!("coding = '{coding}'\ntie = '{tie}'\norder = '{order}'");
        NetworkCase { seed, weights, thresholds, settings_toml }
    })
}

proptest! {
    #![proptest_config(create_proptest_config(CASE_COUNT))]

    #[test]
    fn async_updates_converge_monotonically_for_symmetric_weights_with_non_negative_diagonal(
        case in generate_network_case(generate_non_negative_diagonal_weights),
    ) {
        let run = case.run_with_update_mode("async");
        prop_assert_eq!(get_convergence_guarantee(&run), ConvergenceGuarantee::FixedPoint);
        prop_assert_eq!(run.get_stop_reason(), Some(StopReason::Converged));
        prop_assert_eq!(get_recall_outcome(&run), RecallOutcome::FixedPoint);
        prop_assert_eq!(find_first_increase(&run, "energy"), None);
    }

    #[test]
    fn sync_updates_converge_monotonically_for_positive_semidefinite_weights(
        case in generate_network_case(generate_gram_weights),
    ) {
        let run = case.run_with_update_mode("sync");
        prop_assert_eq!(get_convergence_guarantee(&run), ConvergenceGuarantee::FixedPoint);
        prop_assert_eq!(run.get_stop_reason(), Some(StopReason::Converged));
        prop_assert_eq!(find_first_increase(&run, "energy"), None);
    }
}

#[test]
fn sync_updates_reach_fixed_point_or_two_cycle_for_symmetric_weights() {
    let cycle_count = Cell::new(0);
    let energy_increase_count = Cell::new(0);
    proptest!(create_proptest_config(CASE_COUNT), |(case in generate_network_case(generate_symmetric_weights))| {
        let run = case.run_with_update_mode("sync");
        let outcome = get_recall_outcome(&run);
        prop_assert!(matches!(outcome, RecallOutcome::FixedPoint | RecallOutcome::Cycle(2)), "found {outcome:?}");
        prop_assert_eq!(find_first_increase(&run, "two_step_energy"), None);
        if run.get_stop_reason() == Some(StopReason::Cycle) {
            prop_assert_eq!(get_convergence_guarantee(&run), ConvergenceGuarantee::FixedPointOrTwoCycle);
            cycle_count.update(|count| count + 1);
        }
        if find_first_increase(&run, "energy").is_some() {
            energy_increase_count.update(|count| count + 1);
        }
    });
    // Without such cases, the assertions on cycles and on `two_step_energy` would be trivially true.
    assert!(cycle_count.get() > 20, "expected more than 20 cycles, found {cycle_count:?}");
    assert!(energy_increase_count.get() > 20, "expected more than 20 increases, found {energy_increase_count:?}");
}

#[test]
fn asymmetric_weights_cycle_and_report_diagnostic() {
    let run = run_to_completion(load_example_run("asymmetric-chase", &[]));
    assert_eq!(get_convergence_guarantee(&run), ConvergenceGuarantee::None);
    assert_eq!(get_recall_outcome(&run), RecallOutcome::Cycle(4));
    assert_eq!(list_diagnostic_codes(&run), ["cycle", "asymmetric-weights"]);
}

#[test]
fn negative_diagonal_weight_cycles() {
    let run = run_to_completion(parse_experiment_run("[hopfield]\nweights = [[-1, 0], [0, 1]]"));
    assert_eq!(get_convergence_guarantee(&run), ConvergenceGuarantee::None);
    assert_eq!(get_recall_outcome(&run), RecallOutcome::Cycle(2));
    assert_eq!(run.get_step_count(), 4);
}

#[test]
fn net_input_within_rounding_error_of_zero_is_a_tie() {
    let network_toml = "[hopfield]\nweights = [[0, 0.1, 0.2], [0.1, 0, 9], [0.2, 9, 0]]\nthresholds = [0.3, 0, 0]";
    for (tie, initial_value, expected) in [("keep", -1, -1.0), ("keep", 1, 1.0), ("high", -1, 1.0), ("low", 1, -1.0)] {
        let text = format!("{network_toml}\ntie = '{tie}'\nstart = [{initial_value}, 1, 1]");
        let run = run_to_completion(parse_experiment_run(&text));
        assert_eq!(run.get_model().get_editable_values()[0], expected, "tie = {tie}");
    }
}

#[test]
fn letters_example_starts_without_diagnostics() {
    assert_eq!(list_diagnostic_codes(&load_example_run("letters", &[])), NO_DIAGNOSTICS);
}

#[test]
fn every_letter_is_recalled_from_25_percent_noise_on_10_of_10_seeds() {
    let initial_run = load_example_run("letters", &[]).without_history();
    let patterns = &get_hopfield_model(&initial_run).patterns.stored_patterns;
    let pattern_setting = initial_run.get_config_at_current_step().resolved_settings.get_value("hopfield.patterns");
    for (index, letter) in pattern_setting.as_slice().unwrap().iter().enumerate() {
        for seed in 0..10 {
            let probe = flip_random_bits(&patterns[index], 0.25, &mut SeededRng::new(seed));
            let mut run = initial_run.clone();
            run.apply_changes(&[Change::set_setting("hopfield.start", encode_pattern(&probe, -1.0))]).unwrap();
            run.run_until_stopped();
            assert_eq!(get_recall_outcome(&run), RecallOutcome::StoredPattern(index), "{letter}, seed {seed}");
        }
    }
}

#[test]
fn examples_end_with_described_outcome_and_diagnostics() {
    let cases = [
        ("letters", RecallOutcome::StoredPattern(0), &[][..]),
        ("chinese-characters", RecallOutcome::StoredPattern(0), &[]),
        ("six-units", RecallOutcome::StoredPattern(0), &[]),
        ("tie-trouble", RecallOutcome::InvertedPattern(1), &["unstable-pattern"]),
        ("spurious-mixture", RecallOutcome::Spurious, &["spurious-state"]),
        ("digits-crosstalk", RecallOutcome::Spurious, &["unstable-pattern", "spurious-state"]),
        ("two-cycle", RecallOutcome::Cycle(2), &["cycle"]),
    ];
    for (name, expected_outcome, expected_codes) in cases {
        let run = run_to_completion(load_example_run(name, &[]));
        assert_eq!(get_recall_outcome(&run), expected_outcome, "{name}");
        assert_eq!(list_diagnostic_codes(&run), expected_codes, "{name}");
    }
}

#[test]
fn first_suggested_fix_clears_diagnostics_of_failing_examples() {
    for name in ["tie-trouble", "digits-crosstalk", "two-cycle"] {
        let fixed_run = apply_first_fix(run_to_completion(load_example_run(name, &[])));
        assert_eq!(list_diagnostic_codes(&run_to_completion(fixed_run)), NO_DIAGNOSTICS, "{name}");
    }
}

#[test]
fn projection_rule_matches_pseudo_inverse_for_linearly_dependent_patterns() {
    const UNIT_COUNT: usize = 20;
    let mut patterns = generate_bipolar_patterns(6, UNIT_COUNT, 4);
    patterns.push(patterns[0].iter().map(|x| -x).collect());
    let patterns_toml = SettingValue::from(patterns.clone());
    let run = parse_experiment_run(&format!(
        "[hopfield]\nrule = 'projection'\ndiagonal = 'keep'\npatterns = {patterns_toml}"
    ));
    let pattern_matrix = DMatrix::from_fn(UNIT_COUNT, patterns.len(), |unit, pattern| patterns[pattern][unit]);
    let expected = &pattern_matrix * pattern_matrix.clone().pseudo_inverse(1e-9).unwrap();
    for unit in 0..UNIT_COUNT {
        for input in 0..UNIT_COUNT {
            assert_close(
                get_hopfield_model(&run).net_input_evaluator.get_weight(unit, input),
                expected[(unit, input)],
                1e-12,
            );
        }
    }
}

#[test]
fn stored_patterns_and_equivalent_explicit_weights_recall_identically() {
    for settings in [&[][..], &["hopfield.rule=projection"], &["hopfield.diagonal=keep", "hopfield.mode=sync"]] {
        let pattern_run = load_example_run("digits-crosstalk", settings);
        let changes = [
            Change::set_setting("hopfield.patterns", SettingValue::Unset),
            Change::set_setting(
                "hopfield.weights",
                get_hopfield_model(&pattern_run).net_input_evaluator.to_weight_rows(),
            ),
        ];
        let mut weight_run = pattern_run.clone();
        weight_run.apply_changes(&changes).unwrap();
        let [actual, expected] = [pattern_run, weight_run].map(|run| run_to_completion(run.without_history()));
        assert_eq!(actual.get_step_count(), expected.get_step_count(), "{settings:?}");
        assert_eq!(
            actual.get_model().get_editable_values(),
            expected.get_model().get_editable_values(),
            "{settings:?}"
        );
    }
}

#[test]
fn maximum_size_network_recalls_before_and_after_state_edit() {
    let patterns = generate_bipolar_patterns(8, 4096, 2);
    let text = format!("[hopfield]\npatterns = {}", SettingValue::from(patterns.clone()));
    let mut run = run_to_completion(parse_experiment_run(&text).without_history());
    assert_eq!(get_recall_outcome(&run), RecallOutcome::StoredPattern(0));

    let partial_pattern = patterns[3].iter().copied().enumerate().skip(1000).collect();
    run.apply_changes(&[Change::EditState(StateEdit::SetValues(partial_pattern))]).unwrap();
    assert_eq!(get_recall_outcome(&run_to_completion(run)), RecallOutcome::StoredPattern(3));
}

const MUTUAL_INHIBITION_TOML: &str = "[hopfield]\nweights = [[0, -1], [-1, 0]]";

#[test]
fn landscape_lists_fixed_point_attractors() {
    let run = load_example_run("three-units", &[]);
    assert_eq!(get_hopfield_model(&run).get_energy_landscape().unwrap().attractors, [[0b011]]);
}

#[test]
fn landscape_lists_cyclic_attractors_in_sync_mode() {
    let run = parse_experiment_run(&format!("{MUTUAL_INHIBITION_TOML}\nmode = 'sync'"));
    assert_eq!(
        get_hopfield_model(&run).get_energy_landscape().unwrap().attractors,
        [vec![0b00, 0b11], vec![0b01], vec![0b10]]
    );
}

#[test]
fn landscape_marks_states_that_depend_on_update_order() {
    let run = parse_experiment_run(MUTUAL_INHIBITION_TOML);
    assert_eq!(get_hopfield_model(&run).get_energy_landscape().unwrap().is_order_dependent, [true, false, false, true]);
}

#[test]
fn recall_rate_is_high_below_theoretical_capacity() {
    let recall_rate = capacity::measure_capacity(200, 16, 1).recall_rate;
    assert!(recall_rate >= 0.95, "expected a recall rate of at least 0.95, found {recall_rate}");
}

#[test]
fn recall_rate_is_low_above_theoretical_capacity() {
    let recall_rate = capacity::measure_capacity(200, 50, 1).recall_rate;
    assert!(recall_rate <= 0.15, "expected a recall rate of at most 0.15, found {recall_rate}");
}

#[test]
fn invalid_setting_error_names_its_key() {
    let cases = [
        ("patterns = [[1, 0, 1]]", "patterns"),
        ("patterns = [[1, -1], [1]]", "patterns"),
        ("patterns = [[]]", "patterns"),
        ("patterns = ['#./#.#']", "patterns"),
        ("patterns = ['##/..']\nstart = [1, 1]", "start"),
        ("patterns = [[1, 1]]\nweights = [[0, 1], [1, 0]]", "weights"),
        ("weights = [[0, 1], [1]]", "weights"),
        ("weights = [[0, 1], [1, 0]]\nthresholds = [1]", "thresholds"),
        ("weights = [[0, 1], [1, 0]]\norder = [3]", "order"),
        (&format!("start = '{}'", "#".repeat(4097)), "start"),
    ];
    assert_rejected_with_key("hopfield", &cases);
}

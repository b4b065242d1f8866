//! The perceptron's learning rules, stopping criteria and diagnostics.

use neurostep::engine::Run;
use neurostep::math::random::SeededRng;
use neurostep::models::StopReason;
use neurostep::models::perceptron::Perceptron;
use neurostep::models::perceptron::separability::Separability;
use serde_json::json;

use crate::support::{
    NO_DIAGNOSTICS, assert_close, create_add_sample_change, get_model_instance, get_result_f64, get_result_value,
    list_diagnostic_codes, load_example_run, parse_experiment_run, run_cli, run_to_completion,
};

/// Creates a run from the contents of the `[data]` and `[perceptron]` TOML tables.
fn create_perceptron_run(data_toml: &str, settings_toml: &str) -> Run {
    parse_experiment_run(&format!("format = 1\n[data]\n{data_toml}\n[perceptron]\n{settings_toml}"))
}

fn list_final_diagnostic_codes(data_toml: &str) -> Vec<&'static str> {
    list_diagnostic_codes(&run_to_completion(create_perceptron_run(data_toml, "")))
}

fn load_diverging_run() -> Run {
    load_example_run("adaline", &["perceptron.rate=50"])
}

#[test]
fn dual_coefficients_match_li_hang_example() {
    let run = run_to_completion(load_example_run("li-hang", &[]));
    assert_eq!(get_model_instance::<Perceptron>(&run).state.dual_coefficients, Some(vec![2.0, 0.0, 5.0]));
}

#[test]
fn update_count_from_zero_weights_is_within_novikoff_bound() {
    for sample_count in (10..200).step_by(10) {
        let data_toml = format!("shape = 'blobs'\ncount = {sample_count}");
        let run = run_to_completion(create_perceptron_run(&data_toml, "rule = 'mistake'"));
        let instance = get_model_instance::<Perceptron>(&run);
        let Separability::Separable(separator) = instance.model.get_separability(&Default::default()) else {
            panic!("expected {sample_count} samples to be linearly separable")
        };
        assert_eq!(run.get_stop_reason(), Some(StopReason::Converged));
        let update_count = instance.state.update_count;
        let bound = separator.compute_update_bound();
        assert!(update_count as f64 <= bound, "{sample_count} samples: {update_count} updates exceed {bound}");
    }
}

#[test]
fn pocket_keeps_earliest_weights_with_highest_accuracy() {
    let mut run = load_example_run("pocket", &[]);
    let mut max_correct_count = 0;
    let mut best_weights = Vec::new();
    while run.get_stop_reason().is_none() {
        run.run_steps(1);
        let instance = get_model_instance::<Perceptron>(&run);
        let correct_count = instance.model.count_correctly_classified(&instance.state.weights);
        if correct_count > max_correct_count {
            max_correct_count = correct_count;
            best_weights = instance.state.weights.clone();
        }
    }
    assert_eq!(run.build_results()["weights"], json!(best_weights[..2]));
    assert_eq!(run.build_results()["train_accuracy"], json!(max_correct_count as f64 / 60.0));
}

#[test]
fn branchless_kernel_is_bit_identical_to_single_steps() {
    const STEP_COUNT: u64 = 700;
    let mut rng = SeededRng::new(3);
    // Integer inputs often make the net input exactly zero.
    let mut sample_input = || rng.sample_index(7) as f64 - 3.0;
    let inputs: Vec<_> = (0..150).map(|_| [sample_input(), sample_input()]).collect();
    let sample_noisy_label = |[x, y]: &[f64; 2]| {
        let is_flipped = rng.sample_unit_interval() < 0.2;
        if (x + y > 0.0) != is_flipped { "A" } else { "B" }
    };
    let labels: Vec<_> = inputs.iter().map(sample_noisy_label).collect();
    let data_toml = format!("inputs = {inputs:?}\nlabels = {labels:?}");
    for settings_toml in ["rule = 'mistake'\nbias = 1", "tie = 'low'", "coding = 'binary'\nrate = 0.3"] {
        let mut stepped_run =
            create_perceptron_run(&data_toml, &format!("{settings_toml}\norder = 'shuffled'")).without_history();
        let mut batched_run = stepped_run.clone();
        batched_run.seek_to_step(STEP_COUNT);
        (1..=STEP_COUNT).for_each(|step| stepped_run.seek_to_step(step));
        let [actual, expected] = [batched_run, stepped_run].map(|run| run.get_model().serialize_state());
        assert_eq!(actual, expected, "{settings_toml}");
    }
}

#[test]
fn hebb_rule_learns_and_gate_in_one_epoch_without_converging() {
    let data_toml = "inputs = [[1, 1], [1, -1], [-1, 1], [-1, -1]]\nlabels = ['A', 'B', 'B', 'B']";
    let results =
        run_to_completion(create_perceptron_run(data_toml, "rule = 'hebb'\n[stop]\nepochs = 1")).build_results();
    assert_eq!(results["weights"], json!([2.0, 2.0]));
    assert_eq!(results["bias"], json!(-2.0));
    assert_eq!(results["stopped"], "limit");
}

#[test]
fn lms_rule_fits_a_line() {
    let run = run_to_completion(create_perceptron_run("inputs = [0, 1, 2]\ntargets = [1, 3, 5]", "rule = 'lms'"));
    assert_close(get_result_value::<Vec<f64>>(&run, "weights")[0], 2.0, 1e-9);
    assert_close(get_result_f64(&run, "bias"), 1.0, 1e-9);
}

#[test]
fn default_lms_rate_is_stable_for_large_inputs() {
    let run = run_to_completion(create_perceptron_run(
        "inputs = [[900, 30], [20, 700]]\nlabels = ['A', 'B']",
        "rule = 'lms'",
    ));
    assert_eq!(get_result_f64(&run, "train_accuracy"), 1.0);
}

#[test]
fn diverged_results_do_not_depend_on_step_partition() {
    let batched_run = run_to_completion(load_diverging_run());
    let mut stepped_run = load_diverging_run();
    while stepped_run.get_stop_reason().is_none() {
        stepped_run.run_steps(1);
    }
    assert_eq!(batched_run.get_stop_reason(), Some(StopReason::Diverged));
    assert_eq!(batched_run.build_results(), stepped_run.build_results());
}

#[test]
fn diverged_run_keeps_finite_error_and_reports_diagnostic() {
    let run = run_to_completion(load_diverging_run());
    let train_error = &run.build_results()["train_error"];
    assert!(train_error.is_f64(), "expected a finite train_error, found {train_error}");
    let codes = list_diagnostic_codes(&run);
    assert!(codes.contains(&"diverged"), "expected the diagnostic \"diverged\", found {codes:?}");
}

#[test]
fn diverged_run_exits_with_code_1() {
    assert_eq!(run_cli(&["run", "adaline", "--set", "perceptron.rate=50"]).status.code(), Some(1));
}

#[test]
fn empty_dataset_blocks_training() {
    let run = run_to_completion(create_perceptron_run("", ""));
    assert_ne!(run.get_model().get_blocking_reason(), None);
    assert_eq!(run.get_step_count(), 0);
}

#[test]
fn single_class_dataset_reports_one_class_diagnostic() {
    assert_eq!(list_final_diagnostic_codes("inputs = [[1, 2], [3, 4]]\nlabels = ['B', 'B']"), ["one-class"]);
}

#[test]
fn identical_inputs_with_different_labels_report_contradiction() {
    let codes = list_final_diagnostic_codes("inputs = [[1, 2], [1, 2]]\nlabels = ['A', 'B']");
    assert_eq!(codes, ["contradiction", "not-separable"]);
}

#[test]
fn not_separable_diagnostic_is_reported_for_xor_but_not_for_and() {
    assert_eq!(list_final_diagnostic_codes("shape = 'xor'"), ["not-separable"]);
    assert_eq!(list_final_diagnostic_codes("shape = 'and'"), NO_DIAGNOSTICS);
}

#[test]
fn default_positive_class_is_derived_from_label_names() {
    let cases =
        [("'B', 'A'", "A"), ("0, 1", "1"), ("'否', '是'", "是"), ("'cat', 'dog'", "cat"), ("'No', 'Yes'", "Yes")];
    for (labels, expected) in cases {
        let run = create_perceptron_run(&format!("inputs = [[0, 1], [1, 0]]\nlabels = [{labels}]"), "");
        assert_eq!(
            run.get_config_at_current_step().resolved_settings.get_value("perceptron.positive").as_str(),
            Some(expected)
        );
    }
}

#[test]
fn convergence_requires_full_epoch_without_mistakes_after_last_edit() {
    let mut run = load_example_run("li-hang", &[]);
    run.seek_to_step(16);
    run.apply_changes(&[create_add_sample_change([9.0, 9.0], "A")]).unwrap();
    run.run_until_stopped();
    // 5 epochs of 3 samples, the edited epoch of 4 samples, and one full epoch without mistakes.
    assert_eq!((run.get_stop_reason(), run.get_step_count()), (Some(StopReason::Converged), 15 + 4 + 4));
}

#[test]
fn edit_at_earlier_step_discards_later_steps_but_keeps_later_samples() {
    let mut run = load_example_run("xor-fails", &[]);
    run.seek_to_step(10);
    run.apply_changes(&[create_add_sample_change([2.0, 2.0], "B")]).unwrap();
    run.seek_to_step(20);
    run.seek_to_step(3);
    assert_eq!(run.get_config_at_current_step().data.count_samples(), 4);
    run.apply_changes(&[create_add_sample_change([3.0, 3.0], "A")]).unwrap();
    assert_eq!((run.get_max_reached_step(), run.get_config_at_current_step().data.count_samples()), (3, 6));
}

#[test]
fn step_limit_within_batch_leaves_update_pending() {
    let results = run_to_completion(load_example_run("or-batch", &["stop.steps=3"])).build_results();
    assert_eq!(results["weights"], json!([-0.03125, 0.015625]));
    assert_eq!(results["updates"], json!(0));
}

#[test]
fn run_stops_at_first_epoch_that_reaches_target_error() {
    const TARGET_ERROR: f64 = 0.5;
    const STEPS_PER_EPOCH: u64 = 4;
    let mut run = run_to_completion(load_example_run("sigmoid-and", &[&format!("stop.error={TARGET_ERROR}")]));
    let final_error = get_result_f64(&run, "train_error");
    assert_eq!(run.get_stop_reason(), Some(StopReason::TargetErrorReached));
    assert!(final_error <= TARGET_ERROR, "train_error {final_error} exceeds stop.error {TARGET_ERROR}");

    run.seek_to_step(run.get_step_count() - STEPS_PER_EPOCH);
    let previous_error = get_result_f64(&run, "train_error");
    assert_eq!(run.get_stop_reason(), None);
    assert!(previous_error > TARGET_ERROR, "train_error was already {previous_error} one epoch earlier");
}

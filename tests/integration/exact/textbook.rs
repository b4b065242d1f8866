//! Experiments in which a sum is 0 in exact arithmetic but not in floating point.

use neurostep::engine::Run;
use neurostep::experiment::{Experiment, ExperimentSource};
use neurostep::explain::{DetailLimits, plain_text};
use neurostep::i18n::Language;
use serde_json::json;

use crate::support::{list_diagnostic_codes, parse_experiment_run, run_to_completion};

const FLOATING_POINT_TOML: &str = "arithmetic = 'floating-point'\n";
const AND_GATE_TOML: &str = "[data]\ninputs = [[0, 0], [0, 1], [1, 0], [1, 1]]\nlabels = ['B', 'B', 'B', 'A']\n\
                        [perceptron]\ncoding = 'binary'\nrate = 0.1";
const THREE_INPUT_DATA_TOML: &str = "[data]\ninputs = [[1, 1, 1]]\ntargets = [1]\n";

/// Experiment texts whose first steps compute a sum that is exactly 0, such as 0.1 + 0.2 − 0.3.
fn list_experiments_with_zero_sum() -> Vec<String> {
    let weights = "[[0, 0.1, 0.2], [0.1, 0, 0], [0.2, 0, 0]]";
    vec![
        format!("{THREE_INPUT_DATA_TOML}[perceptron]\nweights = [0.1, 0.2, -0.3]\nrule = 'lms'\nrate = 0.1"),
        format!("{THREE_INPUT_DATA_TOML}[perceptron]\nweights = [0.1, 0.2, -0.3]\nrule = 'sigmoid'"),
        format!("{THREE_INPUT_DATA_TOML}[backprop]\nweights = [[[0.1, 0.2, -0.3]], [[0.5]]]"),
        format!("{THREE_INPUT_DATA_TOML}[backprop]\nweights = [[[0.1, 0.2, -0.3]], [[0.5]]]\noptimizer = 'adam'"),
        "[data]\ninputs = [0.1, 0.2, 0.3]\ntargets = [1, 0, 1]\nscale = 'standard'\n[perceptron]".into(),
        "[continuous_hopfield]\nweights = [[0.3, -0.1, -0.2], [-0.1, 1, 1], [-0.2, 1, 1]]\nstart = [0.7, 0.7, 0.7]"
            .into(),
        "[boltzmann]\nobjective = '0.1 x1 + 0.2 x1 - 0.3 x1 + x2'\nstart = [0, 0]".into(),
        format!("[hopfield]\nweights = {weights}\nthresholds = [0.3, 0, 0]\nstart = [1, 1, 1]\nmode = 'sync'"),
    ]
}

fn explain_first_steps(mut run: Run) -> String {
    let explain_step = |step| {
        run.seek_to_step(step);
        plain_text::format_step(
            step,
            &run.get_last_transition().unwrap().build_explanation(DetailLimits::DOCUMENT),
            4,
            Language::En,
        )
    };
    (1..=2).map(explain_step).collect()
}

#[test]
fn exactly_zero_sum_is_displayed_as_zero() {
    for experiment_toml in list_experiments_with_zero_sum() {
        let solution = explain_first_steps(parse_experiment_run(&experiment_toml));
        // "e−1" is the start of the exponent of a rounding error, such as 5.6e−17.
        assert!(!solution.contains("e−1"), "{experiment_toml}\n{solution}");
    }
}

#[test]
fn and_gate_with_decimal_rate_matches_exact_result() {
    let results = run_to_completion(parse_experiment_run(AND_GATE_TOML)).build_results();
    let actual = ["steps", "weights", "bias", "train_accuracy"].map(|key| results[key].clone());
    assert_eq!(actual, [json!(24), json!([0.2, 0.1]), json!(-0.3), json!(1.0)]);
}

#[test]
fn floating_point_arithmetic_matches_f64_reference_implementation() {
    let mut weights = [0.0; 3];
    let run = run_to_completion(parse_experiment_run(&format!("{FLOATING_POINT_TOML}{AND_GATE_TOML}")));
    for step in 0..run.get_step_count() {
        let inputs = [(step / 2 % 2) as f64, (step % 2) as f64, 1.0];
        let net_input = weights[0] * inputs[0] + weights[1] * inputs[1] + weights[2];
        let error = inputs[0] * inputs[1] - f64::from(net_input >= 0.0);
        weights = std::array::from_fn(|index| weights[index] + 0.1 * error * inputs[index]);
    }
    assert_eq!(run.get_model().get_editable_values(), weights);
}

#[test]
fn rounding_diagnostic_fix_switches_to_exact_arithmetic() {
    let mut run = run_to_completion(parse_experiment_run(&format!("{FLOATING_POINT_TOML}{AND_GATE_TOML}")));
    let diagnostics = run.collect_diagnostics(&Default::default());
    assert_eq!(list_diagnostic_codes(&run), ["rounding-changes-result"]);
    let message = diagnostics[0].message.localize_string(Language::En);
    assert!(message.contains("step 15"), "{message}");
    run.apply_changes(&diagnostics[0].fixes[0].changes).unwrap();
    assert_eq!(run_to_completion(run).get_model().get_editable_values(), [0.2, 0.1, -0.3]);
}

#[test]
fn rounding_diagnostic_is_absent_if_floating_point_and_exact_results_match() {
    let run = run_to_completion(parse_experiment_run(&format!(
        "{FLOATING_POINT_TOML}{}",
        AND_GATE_TOML.replace("0.1", "0.5")
    )));
    assert_eq!(list_diagnostic_codes(&run), [""; 0]);
}

#[test]
fn run_saved_without_the_arithmetic_key_keeps_floating_point() {
    let mut run = run_to_completion(parse_experiment_run(include_str!("../../fixtures/perceptron-rounding.toml")));
    assert_eq!((run.get_step_count(), list_diagnostic_codes(&run)), (48, vec!["rounding-changes-result"]));
    run.apply_changes(&run.collect_diagnostics(&Default::default())[0].fixes[0].changes).unwrap();
    let run = run_to_completion(run);
    assert_eq!((run.get_step_count(), run.get_model().get_editable_values()), (44, vec![-0.2, -0.1, 0.2]));
}

#[test]
fn hopfield_net_input_of_one_billionth_is_not_a_tie() {
    let mut run =
        parse_experiment_run("[hopfield]\npatterns = [[1, 1]]\nthresholds = [1.000000001, 0]\nstart = [1, 1]");
    run.seek_to_step(1);
    assert_eq!(run.get_model().get_editable_values(), [-1.0, 1.0]);
}

#[test]
fn gaussian_som_resolves_exact_tie_to_lowest_unit_index() {
    let run =
        parse_experiment_run("[data]\ninputs = [[0.1, 0.9]]\n[som]\nweights = [[0.5, 0.6], [0.1, 0.4]]\nradius = 1");
    assert_eq!(run.build_results()["winners"], json!([0]));
}

#[test]
fn perceptron_stays_exact_over_a_million_steps() {
    let mut run = parse_experiment_run(&AND_GATE_TOML.replace("'B', 'B', 'A'", "'A', 'A', 'B'"));
    run.seek_to_step(40);
    let expected = run.get_model().get_editable_values();
    run.seek_to_step(1_000_000);
    assert_eq!(run.get_model().get_editable_values(), expected);
}

#[test]
fn exact_state_survives_saving() {
    let mut run = parse_experiment_run(
        "[data]\ninputs = [0.1, 0.7]\n[som]\nweights = [[0.3], [0.5]]\nneighbourhood = 'bubble'\nrate = 0.9",
    );
    run.seek_to_step(30);
    let mut reopened = parse_experiment_run(&Experiment::new(run.clone(), ExperimentSource::default()).to_toml());
    run.seek_to_step(50);
    reopened.seek_to_step(50);
    assert_eq!(reopened.get_model().serialize_state(), run.get_model().serialize_state());
}

#[test]
fn error_equal_to_target_error_stops_the_run() {
    // The weight stays 0, so the error 0.1² + 0.1² is exactly 0.02; in floating point it is 0.020000000000000004.
    let count_epochs = |target_error: &str| {
        let experiment_toml = format!(
            "[data]\ninputs = [[0], [0]]\ntargets = [0.1, 0.1]\n[perceptron]\nrule = 'lms'\nbias_input = 0\n\
             [stop]\nerror = {target_error}\nepochs = 5"
        );
        run_to_completion(parse_experiment_run(&experiment_toml)).get_step_counter().epoch_count
    };
    assert_eq!(["0.02", "0.019999999"].map(count_epochs), [1, 5]);
}

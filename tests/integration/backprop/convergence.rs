//! The accuracy that the default settings and the examples reach across seeds.

use neurostep::engine::Run;
use neurostep::models::{Change, ModelKind};

use crate::support::{
    NO_DIAGNOSTICS, create_add_sample_change, get_result_f64, list_diagnostic_codes, load_example_run,
    parse_experiment_run, run_to_completion,
};

fn train_example(name: &str, seed: u64, settings: &[&str]) -> Run {
    let seed_setting = format!("seed={seed}");
    let settings = [&[seed_setting.as_str()], settings].concat();
    run_to_completion(load_example_run(name, &settings).without_history())
}

fn get_train_accuracy(run: &Run) -> f64 {
    get_result_f64(run, "train_accuracy")
}

/// The perceptron's failed XOR run, after switching to backprop and training for 400 steps.
fn train_xor_after_model_switch() -> Run {
    let mut run = run_to_completion(load_example_run("xor-fails", &[]));
    run.apply_changes(&[Change::SwitchModel(ModelKind::Backprop)]).unwrap();
    run.seek_to_step(400);
    run
}

#[test]
fn defaults_solve_xor_circles_and_moons_without_diagnostics_on_19_of_20_seeds() {
    for shape in ["xor", "circles", "moons"] {
        let is_solved = |seed: &u64| {
            let text = format!("seed = {seed}\n[data]\nshape = '{shape}'\n[backprop]");
            let run = run_to_completion(parse_experiment_run(&text).without_history());
            get_train_accuracy(&run) == 1.0 && list_diagnostic_codes(&run).is_empty()
        };
        let solved_count = (1..=20).filter(is_solved).count();
        assert!(solved_count >= 19, "{shape}: expected at least 19 solved seeds, found {solved_count}");
    }
}

#[test]
fn two_spirals_is_solved_on_18_of_20_seeds() {
    let is_solved = |&seed: &u64| get_train_accuracy(&train_example("two-spirals", seed, &[])) == 1.0;
    let solved_count = (1..=20).filter(is_solved).count();
    assert!(solved_count >= 18, "expected at least 18 solved seeds, found {solved_count}");
}

#[test]
fn regression_examples_reach_target_errors_as_median_of_5_seeds() {
    for (name, max_test_rmse) in [("fit-sine", 0.0013), ("fit-abs-sine", 0.05), ("fit-sinc", 0.007)] {
        let runs = [1, 2, 3, 4, 5].map(|seed| train_example(name, seed, &[]));
        let compute_median = |key: &str| {
            let mut values = runs.each_ref().map(|run| get_result_f64(run, key));
            values.sort_by(f64::total_cmp);
            values[2]
        };
        let [train_error, test_rmse] = ["train_error", "test_rmse"].map(compute_median);
        assert!(train_error < 0.01, "{name}: median train_error {train_error} is not below 0.01");
        assert!(test_rmse <= max_test_rmse, "{name}: median test_rmse {test_rmse} exceeds {max_test_rmse}");
        assert_eq!(list_diagnostic_codes(&runs[0]), NO_DIAGNOSTICS, "{name}");
    }
}

#[test]
fn switching_from_perceptron_solves_xor() {
    assert_eq!(get_train_accuracy(&train_xor_after_model_switch()), 1.0);
}

#[test]
fn third_class_added_during_run_gets_output_unit_and_is_learned() {
    let mut run = train_xor_after_model_switch();
    run.apply_changes(&[create_add_sample_change([0.5, 0.5], "C")]).unwrap();
    run.run_until_stopped();
    assert_eq!(run.build_results()["biases"][1].as_array().unwrap().len(), 3);
    assert_eq!(get_train_accuracy(&run), 1.0);
}

#[test]
fn xor_by_hand_example_classifies_every_sample() {
    assert_eq!(get_train_accuracy(&train_example("xor-by-hand", 1, &[])), 1.0);
}

#[test]
fn xor_momentum_example_is_solved_only_with_momentum() {
    assert_eq!(get_train_accuracy(&train_example("xor-momentum", 1, &[])), 1.0);
    let accuracy = get_train_accuracy(&train_example("xor-momentum", 1, &["backprop.momentum=0"]));
    assert!(accuracy < 1.0, "expected train_accuracy below 1 without momentum, found {accuracy}");
}

#[test]
fn squared_features_solve_circles_without_hidden_layer() {
    let run = train_example("circles", 1, &["backprop.hidden=[]", "backprop.features=['squares']"]);
    assert_eq!(get_train_accuracy(&run), 1.0);
}

#[test]
fn iris_example_exceeds_90_percent_test_accuracy() {
    let accuracy = get_result_f64(&train_example("iris", 1, &[]), "test_accuracy");
    assert!(accuracy > 0.9, "expected test_accuracy above 0.9, found {accuracy}");
}

#[test]
fn abs_sine_example_generalizes_with_41_training_points() {
    let rmse = get_result_f64(&train_example("fit-abs-sine", 1, &["data.train_points=41"]), "test_rmse");
    assert!(rmse < 0.02, "expected test_rmse below 0.02, found {rmse}");
}

#[test]
fn six_hidden_units_fit_one_sine_period_on_20_of_20_seeds() {
    let data_toml = "formula = '10*sin(x)+20'\nrange = [0, 6]\ntrain_points = 31";
    for seed in 1..=20 {
        let text = format!("seed = {seed}\n[data]\n{data_toml}\n[backprop]\nhidden = [6]");
        let rmse = get_result_f64(&run_to_completion(parse_experiment_run(&text)), "train_rmse");
        assert!(rmse < 0.5, "seed {seed}: expected train_rmse below 0.5, found {rmse}");
    }
}

//! Data leakage prevention: a row that the weights or the scaler were fitted to is never scored as a test row.

use std::path::Path;

use neurostep::data::edit::{RowChange, RowTarget};
use neurostep::data::{Dataset, Rows, Split};
use neurostep::engine::Run;
use neurostep::engine::sweep::{SweepAxis, SweepConfig};
use neurostep::experiment::{Experiment, Overrides};
use neurostep::math::random::SeededRng;
use neurostep::models::backprop::BackpropSettings;
use neurostep::models::{Change, StateEdit};

use super::{TestDirectory, assert_contains_all};
use crate::support::{load_example_run, parse_experiment_run, parse_overrides, run_cli, run_to_completion};

const MODELS: [&str; 3] = ["perceptron", "backprop", "som"];
const EXPLICIT_TEST_INPUTS: [[f64; 2]; 2] = [[100.0, 100.0], [-100.0, -100.0]];

/// Returns an experiment with 40 generated rows and the two test rows of `EXPLICIT_TEST_INPUTS`.
fn build_experiment_text(model: &str, test_fraction: f64) -> String {
    let test_rows_toml = format!("test_inputs = {EXPLICIT_TEST_INPUTS:?}\ntest_labels = ['A', 'B']");
    format!("[data]\nshape = 'moons'\ncount = 40\n{test_rows_toml}\ntest_share = {test_fraction}\n[{model}]\n")
}

/// Parses the experiment `text` and runs five steps.
fn train_five_steps(text: &str) -> Run {
    let mut run = parse_experiment_run(text);
    run.seek_to_step(5);
    assert_eq!(run.get_step_count(), 5);
    run
}

fn serialize_run(run: &Run) -> String {
    Experiment::new(run.clone(), Default::default()).to_toml()
}

fn reopen_run(run: &Run, settings: &[&str]) -> Run {
    Experiment::parse_toml(&serialize_run(run), &parse_overrides(settings))
        .unwrap_or_else(|error| panic!("{error}"))
        .run
}

/// Reopens `run` with the contents of the `[data]` TOML table of its saved file replaced by `rows_toml`, as a text editor would.
fn reopen_with_rows(run: &Run, model: &str, rows_toml: &str) -> Run {
    let text = serialize_run(run);
    let saved_table = &text[text.find("[saved]").unwrap()..];
    parse_experiment_run(&format!("[data]\n{rows_toml}\n[{model}]\n{saved_table}"))
}

/// Held-out rows are test rows split off by `data.test_share`; explicit rows are those in `data.test_inputs`.
fn count_train_held_out_and_explicit_rows(dataset: &Dataset) -> [usize; 3] {
    let [held_out, explicit] = dataset.test.partition_held_out();
    [dataset.train.count_rows(), held_out.count_rows(), explicit.count_rows()]
}

fn collect_inputs(rows: &Rows) -> Vec<&[f64]> {
    (0..rows.count_rows()).map(|row_index| rows.get_row_inputs(row_index)).collect()
}

fn build_add_row_change(split: Split, inputs: &[f64], target: RowTarget) -> Change {
    Change::EditRows(RowChange::Add { split, inputs: inputs.to_vec(), target })
}

fn build_remove_row_change(rows: &Rows, row_index: usize) -> Change {
    Change::EditRows(RowChange::Remove(vec![rows.get_row_id(row_index)]))
}

#[test]
fn splitting_saved_run_with_random_labels_gives_chance_accuracy() {
    let directory = TestDirectory::new();
    let mut rng = SeededRng::new(7);
    let build_row = |_| {
        let inputs: Vec<_> = (0..10).map(|_| format!("{:.3}", rng.sample_normal())).collect();
        format!("{},{}\n", inputs.join(","), if rng.sample_unit_interval() < 0.5 { "A" } else { "B" })
    };
    let table_path = directory.write_file("random.csv", (0..150).map(build_row).collect::<String>());
    let saved_path = directory.get_file_path("run.toml").display().to_string();
    let save_output = run_cli(&["run", &table_path, "--save", &saved_path]);
    assert_eq!(save_output.status.code(), Some(0), "{}", String::from_utf8_lossy(&save_output.stderr));
    let output = run_cli(&["run", &saved_path, "--set", "data.test_share=0.3", "--json"]);
    let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let test_accuracy = result["test_accuracy"].as_f64().unwrap();
    assert!((0.3..0.7).contains(&test_accuracy), "test accuracy {test_accuracy}, expected about 0.5");
}

#[test]
fn increasing_test_fraction_of_saved_run_equals_fresh_run() {
    for model in MODELS {
        let build_text =
            |test_fraction| build_experiment_text(model, test_fraction).replace("[data]", "[data]\nscale = 'standard'");
        let reopened = reopen_run(&train_five_steps(&build_text(0.0)), &["data.test_share=0.25"]);
        let expected = parse_experiment_run(&build_text(0.25));
        assert_eq!(
            (reopened.get_max_reached_step(), &reopened.get_config_after_all_edits().scaler),
            (0, &expected.get_config_after_all_edits().scaler),
            "{model}"
        );
        assert_eq!(reopened.get_model().get_editable_values(), expected.get_model().get_editable_values(), "{model}");
    }
}

#[test]
fn unchanged_test_fraction_resumes_saved_run() {
    for model in MODELS {
        let run = train_five_steps(&build_experiment_text(model, 0.25));
        let reopened = reopen_run(&run, &["data.test_share=0.25"]);
        assert_eq!(
            (reopened.get_step_count(), &reopened.get_config_after_all_edits().data),
            (5, &run.get_config_after_all_edits().data),
            "{model}"
        );
    }
}

#[test]
fn moving_training_row_to_test_split_in_file_restarts_run() {
    for model in MODELS {
        let run = train_five_steps(&format!("data.shape = 'xor'\n[{model}]"));
        let rows = "inputs = [[0, 1], [1, 0], [1, 1]]\nlabels = ['A', 'A', 'B']\ntest_inputs = [[-0.0, 0]]\ntest_labels = ['B']";
        assert_eq!(reopen_with_rows(&run, model, rows).get_max_reached_step(), 0, "{model}");
    }
}

#[test]
fn adding_test_row_in_file_resumes_run() {
    let rows = "inputs = [[0, 0], [0, 1], [1, 0], [1, 1]]\nlabels = ['B', 'A', 'A', 'B']";
    for model in MODELS {
        let run = train_five_steps(&format!("[data]\n{rows}\n[{model}]"));
        let reopened = reopen_with_rows(&run, model, &format!("{rows}\ntest_inputs = [[2, 2]]\ntest_labels = ['B']"));
        assert_eq!(
            (reopened.get_step_count(), reopened.get_config_after_all_edits().data.test.count_rows()),
            (5, 1),
            "{model}"
        );
    }
}

#[test]
fn deleting_training_copy_of_test_row_in_file_restarts_run() {
    let test_rows_toml = "test_inputs = [[1, 1]]\ntest_labels = ['B']";
    let run = train_five_steps(&format!("[data]\nshape = 'xor'\n{test_rows_toml}\n[backprop]"));
    let rows = format!("inputs = [[0, 0], [0, 1], [1, 0]]\nlabels = ['B', 'A', 'A']\n{test_rows_toml}");
    assert_eq!(reopen_with_rows(&run, "backprop", &rows).get_max_reached_step(), 0);
}

#[test]
fn adding_new_or_unlabeled_test_rows_does_not_restart_run() {
    for model in MODELS {
        let mut run = train_five_steps(&format!("data.shape = 'xor'\n[{model}]"));
        run.apply_changes(&[build_add_row_change(Split::Test, &[0.5, 0.5], RowTarget::Label("A".into()))]).unwrap();
        run.apply_changes(&[build_add_row_change(Split::Test, &[0.0, 1.0], RowTarget::Unknown)]).unwrap();
        assert_eq!((run.get_step_count(), run.get_config_after_all_edits().data.test.count_rows()), (5, 2), "{model}");
    }
}

#[test]
fn labeling_test_copy_of_removed_training_row_restarts_run() {
    for model in MODELS {
        let mut run = train_five_steps(&format!("data.shape = 'xor'\n[{model}]"));
        run.apply_changes(&[build_add_row_change(Split::Train, &[2.0, 2.0], RowTarget::Label("A".into()))]).unwrap();
        run.seek_to_step(20);
        run.apply_changes(&[build_remove_row_change(&run.get_config_after_all_edits().data.train, 4)]).unwrap();
        run.seek_to_step(30);
        run.apply_changes(&[build_add_row_change(Split::Test, &[2.0, 2.0], RowTarget::Unknown)]).unwrap();
        assert_eq!(run.get_step_count(), 30, "{model}: a test row without a target must not restart the run");
        let id = run.get_config_after_all_edits().data.test.get_row_id(0);
        let target = RowTarget::Label("A".into());
        run.apply_changes(&[Change::EditRows(RowChange::SetTarget { id, target })]).unwrap();
        assert_eq!(run.get_max_reached_step(), 0, "{model}");
    }
}

#[test]
fn holding_out_rows_again_after_training_on_them_restarts_run() {
    let mut run = reopen_run(&train_five_steps(&build_experiment_text("backprop", 0.25)), &["data.test_share=0"]);
    assert_eq!(
        (run.get_step_count(), count_train_held_out_and_explicit_rows(&run.get_config_after_all_edits().data)),
        (5, [40, 0, 2])
    );
    run.seek_to_step(100);
    assert_eq!(reopen_run(&run, &["data.test_share=0.25"]).get_max_reached_step(), 0);
}

#[test]
fn rewound_run_restarts_only_if_trained_on_new_test_rows() {
    let initial = train_five_steps(&build_experiment_text("backprop", 0.25));
    let mut run = reopen_run(&initial, &["data.test_share=0"]);
    run.seek_to_step(100);
    for (step, expected_step) in [(3, 3), (50, 0)] {
        let mut rewound = run.clone();
        rewound.seek_to_step(step);
        rewound.replace_config(initial.get_config_after_all_edits(), Vec::new()).unwrap();
        assert_eq!(rewound.get_step_count(), expected_step, "rewound to step {step}");
    }
}

#[test]
fn splitting_after_rewind_retains_rows_added_at_later_steps() {
    let mut run = train_five_steps(&build_experiment_text("backprop", 0.0));
    run.apply_changes(&[build_add_row_change(Split::Train, &[9.0, 9.0], RowTarget::Label("A".into()))]).unwrap();
    run.seek_to_step(2);
    run.apply_changes(&[Change::SetTestFraction(0.25)]).unwrap();
    assert_eq!(
        (run.get_max_reached_step(), count_train_held_out_and_explicit_rows(&run.get_config_after_all_edits().data)),
        (0, [31, 10, 2])
    );
}

#[test]
fn resampling_test_grid_onto_previous_training_points_restarts_run() {
    for test_point_count in [0, 25] {
        let run =
            train_five_steps(&format!("[data]\nformula = 'sin(x)'\ntest_points = {test_point_count}\n[backprop]"));
        assert_eq!(
            reopen_run(&run, &["data.train_points=4", "data.test_points=25"]).get_max_reached_step(),
            0,
            "{test_point_count}"
        );
    }
}

#[test]
fn moving_training_point_off_test_grid_does_not_restart_run() {
    let mut run = train_five_steps("data.formula = 'sin(x)'\n[backprop]");
    let dataset = run.get_config_after_all_edits().data.clone();
    assert_eq!(dataset.train.get_row_inputs(0), dataset.test.get_row_inputs(0));
    run.apply_changes(&[Change::EditRows(RowChange::SetInputs {
        id: dataset.train.get_row_id(0),
        inputs: vec![-2.91],
    })])
    .unwrap();
    assert_eq!(run.get_step_count(), 5);
}

#[test]
fn new_test_fraction_discards_weights_edited_during_training() {
    for model in MODELS {
        let mut run = train_five_steps(&build_experiment_text(model, 0.0));
        run.apply_changes(&[Change::EditState(StateEdit::SetValues(vec![(0, 0.5)]))]).unwrap();
        run.apply_changes(&[Change::Restart]).unwrap();
        run.apply_changes(&[Change::SetTestFraction(0.25)]).unwrap();
        assert_eq!(
            run.get_model().get_editable_values(),
            parse_experiment_run(&build_experiment_text(model, 0.25)).get_model().get_editable_values(),
            "{model}"
        );
    }
}

#[test]
fn new_test_fraction_reinitializes_som_weights_sampled_from_rows() {
    let build_text = |test_fraction| build_experiment_text("som", test_fraction) + "start = 'samples'";
    let mut run = parse_experiment_run(&build_text(0.0));
    run.apply_changes(&[Change::EditState(StateEdit::SetValues(vec![(0, 0.5)]))]).unwrap();
    run.apply_changes(&[Change::Restart]).unwrap();
    assert_eq!(run.get_model().get_editable_values()[0], 0.5);
    run.apply_changes(&[Change::SetTestFraction(0.25)]).unwrap();
    assert_eq!(
        run.get_model().get_editable_values(),
        parse_experiment_run(&build_text(0.25)).get_model().get_editable_values()
    );
}

#[test]
fn explicit_test_rows_remain_in_test_split_at_any_test_fraction() {
    for model in MODELS {
        let mut run = train_five_steps(&build_experiment_text(model, 0.25));
        assert_eq!(
            count_train_held_out_and_explicit_rows(&run.get_config_after_all_edits().data),
            [30, 10, 2],
            "{model}"
        );
        for (test_fraction, expected_counts) in [(0.5, [20, 20, 2]), (0.1, [36, 4, 2]), (0.0, [40, 0, 2])] {
            let mut adjusted = reopen_run(&run, &[]);
            adjusted.apply_changes(&[Change::SetTestFraction(test_fraction)]).unwrap();
            run = reopen_run(&run, &[&format!("data.test_share={test_fraction}")]);
            for dataset in [&adjusted.get_config_after_all_edits().data, &run.get_config_after_all_edits().data] {
                assert_eq!(
                    (count_train_held_out_and_explicit_rows(dataset), dataset.compute_test_fraction()),
                    (expected_counts, test_fraction),
                    "{model}"
                );
                assert_eq!(collect_inputs(&dataset.test.partition_held_out()[1]), EXPLICIT_TEST_INPUTS, "{model}");
            }
        }
    }
}

#[test]
fn held_out_rows_after_explicit_rows_reopen_without_edit() {
    let mut run = parse_experiment_run(&build_experiment_text("backprop", 0.0));
    let additions =
        (0..10).map(|index| build_add_row_change(Split::Train, &[f64::from(index), 9.0], RowTarget::Label("A".into())));
    run.apply_changes(&additions.chain([Change::SetTestFraction(0.9)]).collect::<Vec<_>>()).unwrap();
    run.seek_to_step(5);
    let reopened = reopen_run(&run, &[]);
    assert_eq!(
        (&reopened.get_config_after_all_edits().data, reopened.iter_edit_steps().count()),
        (&run.get_config_after_all_edits().data, 0)
    );
}

#[test]
fn archived_dataset_distinguishes_held_out_from_explicit_rows() {
    let run = train_five_steps(&build_experiment_text("perceptron", 0.25).replace("count = 40", "count = 40000"));
    assert_contains_all(serialize_run(&run), &["in_saved_run = true"]);
    assert_eq!(
        count_train_held_out_and_explicit_rows(
            &reopen_run(&run, &["data.test_share=0"]).get_config_after_all_edits().data
        ),
        [40_000, 0, 2]
    );
}

#[test]
fn held_out_targets_of_wrong_kind_are_rejected() {
    let text = "[data]\ninputs = [[1]]\nlabels = ['A']\nheld_out_inputs = [[2]]\nheld_out_targets = [1]\n[backprop]";
    let error = Experiment::parse_toml(text, &Overrides::default()).err().unwrap();
    assert_contains_all(error, &["data.held_out_targets", "data.targets"]);
}

#[test]
fn extrapolation_fix_does_not_train_on_replaced_test_rows() {
    let mut run = run_to_completion(load_example_run("lab-report", &[]));
    let initial = run.get_config_after_all_edits().data.clone();
    let diagnostics = run.collect_diagnostics(&Default::default());
    let diagnostic = diagnostics.iter().find(|diagnostic| diagnostic.code == "extrapolation").unwrap();
    run.apply_changes(&diagnostic.fixes[0].changes).unwrap();
    let dataset = &run.get_config_after_all_edits().data;
    assert_eq!(
        (run.get_max_reached_step(), dataset.count_samples(), count_train_held_out_and_explicit_rows(dataset)[2]),
        (0, initial.train.count_rows(), 0)
    );
    assert_eq!(dataset.split_train_test(0.0, 1).train, initial.train);
}

#[test]
fn sweep_trial_of_trained_run_starts_from_initial_weights() {
    let text = build_experiment_text("backprop", 0.25);
    let run = train_five_steps(&text);
    let config = run.get_config_after_all_edits();
    let axis = SweepAxis::parse_cli_argument(config, BackpropSettings::KEYS.learning_rate.name, "0.1, 0.2").unwrap();
    let sweep = SweepConfig::new(config, vec![axis], 1).unwrap();
    let trial = Run::new(&sweep.build_run_config(1).unwrap()).unwrap();
    assert_eq!(
        (trial.get_model().get_editable_values(), &trial.get_config_after_all_edits().data),
        (parse_experiment_run(&text).get_model().get_editable_values(), &run.get_config_after_all_edits().data)
    );
}

/// Saved by commit 23b0cb7: five steps without test rows, then `--set data.test_share=0.25` and five more.
#[test]
fn format_1_run_with_leakage_opens_with_saved_state() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/integration/files/leaked-0.1.0.toml");
    let run = Experiment::open_path(&path, &Overrides::default()).unwrap().run;
    assert_eq!(
        (run.get_step_count(), count_train_held_out_and_explicit_rows(&run.get_config_after_all_edits().data)),
        (10, [6, 0, 2])
    );
    assert_eq!(run.get_model().get_editable_values(), [10.0, 2.0, 2.0]);
}

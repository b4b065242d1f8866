//! Saving experiments: comments, imported tables, write errors, overrides and large datasets.

use std::fs;

use neurostep::engine::Run;
use neurostep::experiment::{Experiment, Overrides};
use neurostep::models::{Change, ModelKind};
use neurostep::settings::SettingValue;

use super::FLOWERS_CSV;
use crate::support::{
    TestDirectory, assert_contains_all, create_add_sample_change, load_example_run, parse_experiment_run, run_cli,
    run_cli_expecting_success, run_to_completion,
};

const COMMENT_COUNT: usize = 14;
/// An experiment with a numbered comment in every position that TOML allows.
const COMMENTED_TOML: &str = "# note 1

[data] # note 2
# note 3
inputs = [ # note 4
  [1, 8], # note 5
  # note 6
  [2, 1],
  # note 7
] # note 8
labels = ['A', 'B']

# note 9
[perceptron]
rate = 0.50 # note 10
# note 11
bias = 1 # note 12

[stop]
steps = 3 # note 13
# note 14";

fn parse_experiment_preserving_toml(text: &str) -> Experiment {
    Experiment::parse_toml(text, &Overrides::default()).unwrap()
}

#[track_caller]
fn assert_runs_equal(actual: &Run, expected: &Run) {
    let [actual_config, expected_config] = [actual, expected].map(Run::get_config_after_all_edits);
    assert_eq!(actual_config.resolved_settings, expected_config.resolved_settings);
    if actual_config.model_kind.uses_data() {
        let [actual_data, expected_data] = [actual_config, expected_config].map(|config| &config.data);
        assert!(actual_data.has_same_content(expected_data), "expected {expected_data:?}, found {actual_data:?}");
    }
    assert_eq!(actual.build_results(), expected.build_results());
    assert_eq!(actual.get_model().serialize_state(), expected.get_model().serialize_state());
}

/// [`COMMENTED_TOML`] at step 2, after edits of the data and settings, and after each of two model switches.
fn create_edited_experiments() -> [Experiment; 3] {
    let edits = vec![
        create_add_sample_change([3.0, 3.5], "B"),
        Change::set_setting("perceptron.bias", 2),
        Change::set_setting("stop.steps", SettingValue::Unset),
    ];
    [edits, vec![Change::SwitchModel(ModelKind::Backprop)], vec![Change::SwitchModel(ModelKind::Hopfield)]].map(
        |changes| {
            let mut experiment = parse_experiment_preserving_toml(COMMENTED_TOML);
            experiment.run.apply_changes(&changes).unwrap();
            experiment.run.seek_to_step(2);
            experiment
        },
    )
}

/// Saves `xor-fails` at step 6 as `run.toml`, and returns that run.
fn save_partial_run(directory: &TestDirectory) -> Run {
    let mut run = load_example_run("xor-fails", &[]);
    run.seek_to_step(6);
    directory.write_file("run.toml", Experiment::new(run.clone(), Default::default()).to_toml());
    run
}

#[test]
fn every_comment_is_saved_exactly_once_after_any_change() {
    for experiment in create_edited_experiments() {
        let text = experiment.to_toml();
        assert_eq!(text.split_inclusive('\n').next(), Some("# note 1\n"));
        for number in 1..=COMMENT_COUNT {
            assert_eq!(text.matches(&format!("# note {number}\n")).count(), 1, "note {number} in:\n{text}");
        }
    }
}

#[test]
fn edited_experiment_reopens_with_same_run_and_text() {
    let strip_saved_toml_section = |text: String| text.split("[saved]").next().unwrap().trim_end().to_string();
    for experiment in create_edited_experiments() {
        let reopened = parse_experiment_preserving_toml(&experiment.to_toml());
        assert_runs_equal(&reopened.run, &experiment.run);
        assert_eq!(strip_saved_toml_section(reopened.to_toml()), strip_saved_toml_section(experiment.to_toml()));
    }
}

#[test]
fn unchanged_values_keep_their_formatting() {
    let expected_lines = ["rate = 0.50 # note 10", "labels = ['A', 'B']", "[1, 8], # note 5"];
    assert_contains_all(parse_experiment_preserving_toml(COMMENTED_TOML).to_toml(), &expected_lines);
}

#[test]
fn default_values_are_written() {
    assert_contains_all(parse_experiment_preserving_toml(COMMENTED_TOML).to_toml(), &["rule = \"error\"", "seed = 1"]);
}

#[test]
fn dotted_keys_and_inline_tables_are_saved_with_comments() {
    for text in ["data = { shape = 'and' } # note\nperceptron = {}", "data.shape = 'and' # note\nperceptron.rate = 2"] {
        let experiment = parse_experiment_preserving_toml(text);
        assert_contains_all(experiment.to_toml(), &["# note"]);
        assert_runs_equal(&parse_experiment_run(&experiment.to_toml()), &experiment.run);
    }
}

#[test]
fn saved_import_opens_without_table_and_keeps_import_options_as_comments() {
    let directory = TestDirectory::new();
    directory.write_file("flowers.csv", FLOWERS_CSV);
    let text = "[data]\nfile = 'flowers.csv' # from May\nlabel = 'kind'\n[perceptron]\n";
    let path = directory.write_file("lab.toml", text);
    let expected = run_to_completion(directory.open_experiment("lab.toml", &[]).unwrap().run);
    run_cli_expecting_success(&["run", &path, "--save", &path]);
    assert_eq!(directory.read_file("flowers.csv"), FLOWERS_CSV);
    assert_contains_all(directory.read_file("lab.toml"), &["# file = 'flowers.csv'  # from May", "# label = 'kind'"]);
    fs::remove_file(directory.get_file_path("flowers.csv")).unwrap();
    assert_runs_equal(&directory.open_experiment("lab.toml", &[]).unwrap().run, &expected);
}

#[test]
fn imported_table_is_never_overwritten() {
    let directory = TestDirectory::new();
    let table_path = directory.write_file("flowers.CSV", FLOWERS_CSV);
    let extensionless_path = directory.write_file("flowers", FLOWERS_CSV);
    let experiment_path = directory.write_file("lab.toml", "data.file = 'flowers'\n[perceptron]");
    for arguments in [
        ["run", &table_path, "--save", &table_path],
        ["run", &experiment_path, "--save", &extensionless_path],
        ["export", &table_path, "-o", &table_path],
    ] {
        assert_eq!(run_cli(&arguments).status.code(), Some(2), "{arguments:?}");
    }
    assert_eq!([directory.read_file("flowers.CSV"), directory.read_file("flowers")], [FLOWERS_CSV; 2]);
}

#[test]
fn opened_table_has_no_save_path() {
    let directory = TestDirectory::new();
    directory.write_file("flowers.CSV", FLOWERS_CSV);
    assert_eq!(directory.open_experiment("flowers.CSV", &[]).unwrap().source.path, None);
}

#[test]
fn failed_save_reports_error_and_leaves_directory_unchanged() {
    let directory = TestDirectory::new();
    directory.write_file("lab.toml", COMMENTED_TOML);
    let experiment = directory.open_experiment("lab.toml", &[]).unwrap();
    let read_only_path = directory.get_file_path("lab.toml");
    let mut permissions = read_only_path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&read_only_path, permissions).unwrap();
    for path in [read_only_path, directory.get_file_path("missing/lab.toml")] {
        assert_contains_all(experiment.save_to_file(&path).unwrap_err(), &["lab.toml", "could not be written"]);
    }
    assert_eq!(directory.read_file("lab.toml"), COMMENTED_TOML);
    assert_eq!(directory.count_entries(), 1);
}

#[test]
fn rate_override_on_saved_run_is_edit_at_saved_step() {
    let directory = TestDirectory::new();
    let mut expected = save_partial_run(&directory);
    expected.apply_changes(&[Change::set_setting("perceptron.rate", 0.125)]).unwrap();
    let actual = directory.open_experiment("run.toml", &["perceptron.rate=0.125"]).unwrap().run;
    assert_runs_equal(&run_to_completion(actual), &run_to_completion(expected));
}

#[test]
fn seed_override_restarts_saved_run() {
    let directory = TestDirectory::new();
    save_partial_run(&directory);
    assert_eq!(directory.open_experiment("run.toml", &["seed=2"]).unwrap().run.get_step_count(), 0);
}

#[test]
fn data_file_override_replaces_data_of_saved_run() {
    let directory = TestDirectory::new();
    save_partial_run(&directory);
    directory.write_file("flowers.csv", FLOWERS_CSV);
    let run = directory.open_experiment("run.toml", &["data.file=flowers.csv"]).unwrap().run;
    assert_eq!(run.get_config_after_all_edits().data.count_samples(), 5);
}

#[test]
fn model_override_keeps_data_and_stop_criteria() {
    let overrides =
        Overrides { model: Some(ModelKind::Backprop), settings: vec![("backprop.rate".into(), 0.25.into())] };
    let run = run_to_completion(Experiment::parse_toml(COMMENTED_TOML, &overrides).unwrap().run);
    assert_eq!(run.get_config_after_all_edits().model_kind, ModelKind::Backprop);
    assert_eq!(run.get_config_after_all_edits().data.count_samples(), 2);
    assert_eq!(run.get_step_count(), 3);
}

#[test]
fn dataset_of_2000_rows_round_trips_to_identical_text() {
    let experiment = parse_experiment_preserving_toml("data = { shape = 'moons', count = 2000 }\n[perceptron]");
    let reopened = parse_experiment_preserving_toml(&experiment.to_toml());
    assert_runs_equal(&reopened.run, &experiment.run);
    assert_eq!(reopened.to_toml(), experiment.to_toml());
}

#[test]
fn large_dataset_is_stored_once_and_restored_with_edits() {
    const ROW_COUNT: usize = 40_000;
    // Twelve bytes for each of the two inputs and the label.
    const MAX_FILE_LENGTH: usize = ROW_COUNT * 3 * 12;
    let mut experiment =
        parse_experiment_preserving_toml(&format!("data = {{ shape = 'moons', count = {ROW_COUNT} }}\n[perceptron]"));
    assert_runs_equal(&parse_experiment_run(&experiment.to_toml()), &experiment.run);
    experiment.run.seek_to_step(50);
    experiment.run.apply_changes(&[create_add_sample_change([3.0, 3.5], "B")]).unwrap();
    let text = experiment.to_toml();
    assert!(text.len() < MAX_FILE_LENGTH, "expected fewer than {MAX_FILE_LENGTH} bytes, found {}", text.len());
    assert_runs_equal(&parse_experiment_run(&text), &experiment.run);
}

//! Helpers that several test modules share.

mod assertions;
mod cli;
mod directory;
mod views;

use std::thread;
use std::time::{Duration, Instant};

use neurostep::data::Split;
use neurostep::data::edit::{RowChange, RowTarget};
use neurostep::engine::Run;
use neurostep::error::Error;
use neurostep::experiment::{Experiment, Overrides, examples};
use neurostep::models::{Change, Model, ModelInstance};
use neurostep::settings::SettingValue;
use proptest::test_runner::{Config, RngSeed};
use serde::de::DeserializeOwned;

pub use self::assertions::{assert_close, assert_contains_all, assert_contains_none, assert_fully_localized};
pub use self::cli::{create_cli_command, run_cli, run_cli_expecting_error, run_cli_expecting_success, run_command};
pub use self::directory::TestDirectory;
pub use self::views::{apply_change_actions, build_view_figure, create_pointer_event, find_available_view};

/// Long enough that only a hang exceeds it, even on a loaded machine.
const TIMEOUT: Duration = Duration::from_secs(300);
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Parses `KEY=VALUE` strings, as `--set` does.
pub fn parse_overrides(settings: &[&str]) -> Overrides {
    let parse_setting = |text: &&str| {
        let (key, value) = text.split_once('=').unwrap();
        (key.into(), SettingValue::parse_toml(value))
    };
    Overrides { model: None, settings: settings.iter().map(parse_setting).collect() }
}

/// Loads the built-in example `name`, overridden by the `KEY=VALUE` strings in `settings`.
pub fn load_example_run(name: &str, settings: &[&str]) -> Run {
    let example = examples::find_example(name).unwrap();
    example.load_experiment(&parse_overrides(settings)).unwrap_or_else(|error| panic!("{name}: {error}")).run
}

/// Returns the error with which the built-in example `name` rejects `settings`.
#[track_caller]
pub fn get_example_error(name: &str, settings: &[&str]) -> Error {
    let result = examples::find_example(name).unwrap().load_experiment(&parse_overrides(settings));
    result.err().unwrap_or_else(|| panic!("expected {name} to reject {settings:?}"))
}

/// Returns the run of the experiment file `text`.
pub fn parse_experiment_run(text: &str) -> Run {
    Experiment::parse_toml(text, &Overrides::default()).unwrap_or_else(|error| panic!("{error}")).run
}

/// Returns the error with which the experiment file `text` is rejected.
#[track_caller]
pub fn get_parse_error(text: &str) -> Error {
    Experiment::parse_toml(text, &Overrides::default())
        .err()
        .unwrap_or_else(|| panic!("expected an error for:\n{text}"))
}

pub fn run_to_completion(mut run: Run) -> Run {
    run.run_until_stopped();
    run
}

#[track_caller]
pub fn get_model_instance<M: Model>(run: &Run) -> &ModelInstance<M> {
    run.get_model().downcast_ref().expect("the run has a different model type")
}

/// Deserializes the result `key` of `run`.
pub fn get_result_value<T: DeserializeOwned>(run: &Run, key: &str) -> T {
    serde_json::from_value(run.build_results()[key].clone()).unwrap_or_else(|error| panic!("result {key}: {error}"))
}

pub fn get_result_f64(run: &Run, key: &str) -> f64 {
    get_result_value(run, key)
}

/// Returns one value per history row; NaN where the metric `name` was not recorded.
pub fn get_metric_history(run: &Run, name: &str) -> Vec<f64> {
    let history = run.get_history();
    let column = history.find_metric_index(name).unwrap();
    (0..history.get_steps().len()).map(|row| history.get_row(row)[column]).collect()
}

/// Creates the change that adds one labeled training sample.
pub fn create_add_sample_change(inputs: [f64; 2], label: &str) -> Change {
    let target = RowTarget::Label(label.into());
    Change::EditRows(RowChange::Add { split: Split::Train, inputs: inputs.into(), target })
}

pub fn list_diagnostic_codes(run: &Run) -> Vec<&'static str> {
    run.collect_diagnostics(&Default::default()).iter().map(|diagnostic| diagnostic.code).collect()
}

/// The expected value of [`list_diagnostic_codes`] for a run without diagnostics.
pub const NO_DIAGNOSTICS: [&str; 0] = [];

/// Applies the first suggested fix of the first diagnostic.
pub fn apply_first_fix(mut run: Run) -> Run {
    let diagnostics = run.collect_diagnostics(&Default::default());
    run.apply_changes(&diagnostics[0].fixes[0].changes).unwrap();
    run
}

/// A proptest configuration with a fixed seed and no persistence file, so that every run tests the same cases.
pub fn create_proptest_config(case_count: u32) -> Config {
    Config { cases: case_count, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Config::default() }
}

/// Polls `condition` until it returns true. Panics with `description` after [`TIMEOUT`].
#[track_caller]
pub fn wait_until(description: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + TIMEOUT;
    while !condition() {
        assert!(Instant::now() < deadline, "timed out after {TIMEOUT:?} waiting until {description}");
        thread::sleep(POLL_INTERVAL);
    }
}

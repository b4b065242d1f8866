//! Parameter sweeps: results, determinism, validation, progress and charts.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use neurostep::engine::sweep::{Sweep, SweepAxis, SweepChart, SweepConfig};
use neurostep::engine::{Progress, Run};
use neurostep::explain::HighlightId;
use neurostep::export::results::SweepTable;
use neurostep::export::spreadsheet::{self, DecimalSeparator};
use neurostep::figure::Palette;
use neurostep::i18n::Language;
use neurostep::models::ModelKind;
use neurostep::settings::SettingValue;
use neurostep::views;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{get_column, parse_csv};
use crate::support::{
    assert_close, assert_contains_all, load_example_run, run_cli_expecting_error, run_cli_expecting_success,
    run_to_completion, wait_until,
};

/// A sweep of the `adaline` example. Each of `axes` is a setting key and its values, as for `--vary`.
fn create_sweep_config(axes: &[(&str, &str)], seed_count: usize) -> SweepConfig {
    let run = load_example_run("adaline", &[]);
    let config = run.get_config_after_all_edits();
    let axes = axes.iter().map(|(key, values)| SweepAxis::parse_cli_argument(config, key, values).unwrap());
    SweepConfig::new(config, axes.collect(), seed_count).unwrap()
}

fn create_two_axis_config() -> SweepConfig {
    create_sweep_config(&[("perceptron.rate", "0.01,0.1"), ("perceptron.order", "cyclic,shuffled")], 3)
}

fn run_sweep(config: SweepConfig) -> Sweep {
    config.run_sweep(Progress::default().create_scope()).unwrap()
}

fn create_thread_pool(thread_count: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap()
}

fn load_short_default_example(kind: ModelKind) -> Run {
    load_example_run(views::get_model_views(kind).default_example, &["stop.steps=4"])
}

/// The CSV rows of a sweep of 3 hidden layer sizes × 3 learning rates.
fn sweep_lab_report_case() -> Vec<Vec<String>> {
    let case_path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/backprop-lab-report-50.toml");
    let size_axis = "backprop.hidden=[50],[100],[200]";
    let rate_axis = "backprop.rate=[0.5,1],[0.5,0.5],[0.5,0.2333]";
    parse_csv(&run_cli_expecting_success(&["sweep", case_path, "--vary", size_axis, "--vary", rate_axis]))
}

#[test]
fn csv_rows_start_with_axis_values_and_seed() {
    let rows = sweep_lab_report_case();
    assert_eq!(rows[0][..3], ["backprop.hidden", "backprop.rate", "seed"]);
    assert_eq!(rows[6][..3], ["[100]", "[0.5,0.2333]", "1"]);
}

#[test]
fn best_learning_rate_of_lab_report_case_decreases_with_layer_size() {
    let rows = sweep_lab_report_case();
    let errors: Vec<f64> = get_column(&rows, "running_error").iter().map(|cell| cell.parse().unwrap()).collect();
    let find_min_index = |errors: &[f64]| (0..3).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap();
    assert_eq!(errors.chunks(3).map(find_min_index).collect::<Vec<_>>(), [0, 1, 2]);
}

#[test]
fn results_do_not_depend_on_thread_count() {
    let [sequential_csv, parallel_csv] = [1, 5].map(|thread_count| {
        let sweep = create_thread_pool(thread_count).install(|| run_sweep(create_two_axis_config()));
        DecimalSeparator::Point.format_csv(spreadsheet::build_sweep_rows(&sweep))
    });
    assert_eq!(sequential_csv, parallel_csv);
}

#[test]
fn trial_matches_standalone_run_with_same_settings_and_seed() {
    /// The last of the 4 setting combinations, with the second of its 3 seeds.
    const TRIAL_INDEX: usize = 10;
    let settings = ["perceptron.rate=0.1", "perceptron.order=shuffled", "seed=2"];
    let standalone_run = run_to_completion(load_example_run("adaline", &settings));
    let sweep = run_sweep(create_two_axis_config());
    assert_eq!(sweep.trials[TRIAL_INDEX].results, standalone_run.build_scalar_results());
    assert_ne!(sweep.trials[TRIAL_INDEX].results, sweep.trials[TRIAL_INDEX + 1].results);
    let replayed_run = sweep.config.run_trial_with_history(TRIAL_INDEX, Progress::default().create_scope()).unwrap();
    assert_eq!(replayed_run.build_results(), standalone_run.build_results());
}

#[test]
fn diverged_trial_has_row_with_its_stop_reason() {
    let rows = parse_csv(&run_cli_expecting_success(&["sweep", "adaline", "--vary", "perceptron.rate=5,0.001,0.1"]));
    assert_eq!(get_column(&rows, "stopped"), ["diverged", "limit", "limit"]);
}

#[test]
fn diverged_trial_sorts_last_in_both_directions() {
    let table = SweepTable::new(&Arc::new(run_sweep(create_sweep_config(&[("perceptron.rate", "5,0.001,0.1")], 1))));
    let headers = table.list_column_headers();
    let error_column =
        headers.iter().position(|header| header.localize_string(Language::En) == "Training error").unwrap();
    assert_eq!(table.compute_row_order(error_column, false), [2, 1, 0]);
    assert_eq!(table.compute_row_order(error_column, true), [1, 2, 0]);
    assert_eq!(table.compute_row_order(0, false), [1, 2, 0]);
}

#[test]
fn invalid_sweep_is_rejected_before_any_trial_runs() {
    // With 10¹² epochs, the test would time out if any trial started before validation.
    let command = ["sweep", "adaline", "--set", "stop.epochs=1000000000000"];
    let cases: [(&[&str], &str); 7] = [
        (&["--vary", "perceptron.speed=1,2"], "rate"),
        (&["--vary", "perceptron.rate=0.01,-1"], "-1 is not accepted"),
        (&["--vary", "perceptron.rate="], "at least one value"),
        (&["--vary", "seed=1,2", "--seeds", "2"], "varied twice"),
        (&["--vary", "perceptron.rate=1,2", "--seeds", "5001"], "10,000 runs"),
        (&["--vary", "perceptron.weights=[0,0],[1]"], "With Start w = 1"),
        (&["--measure", "loss"], "train_error"),
    ];
    for (options, expected) in cases {
        assert_contains_all(run_cli_expecting_error(&[&command, options].concat()), &[expected]);
    }
}

#[test]
fn finished_sweep_reports_full_progress() {
    let progress = Progress::default();
    create_sweep_config(&[], 7).run_sweep(progress.create_scope()).unwrap();
    assert_close(progress.get_completed_fraction(), 1.0, 1e-6);
}

#[test]
fn canceled_sweep_returns_error() {
    let config = create_sweep_config(&[("stop.epochs", "1000000000000")], 4);
    let progress = Arc::new(Progress::default());
    // A scoped thread would be joined without a timeout if an assertion failed.
    let sweep_thread = thread::spawn({
        let progress = Arc::clone(&progress);
        move || create_thread_pool(1).install(|| config.run_sweep(progress.create_scope()).map(drop))
    });
    wait_until("the sweep reports progress", || progress.get_completed_fraction() != 0.0);
    progress.cancellation_flag.store(true, Relaxed);
    wait_until("the canceled sweep returns", || sweep_thread.is_finished());
    assert_eq!(sweep_thread.join().unwrap().unwrap_err().to_string(), "Cancelled.");
}

#[test]
fn axis_values_are_parsed_without_toml_syntax() {
    for (key, input_text, expected) in [
        ("backprop.hidden", "50 | 100 |20, 20", "[[50], [100], [20, 20]]"),
        ("backprop.rate", "0.5，1 ｜ 1/4", "[[0.5, 1], 0.25]"),
        ("backprop.momentum", "0, 0.5, .9", "[0, 0.5, 0.9]"),
    ] {
        let axis = SweepAxis::parse_input(ModelKind::Backprop.find_setting_spec(key).unwrap(), input_text).unwrap();
        assert_eq!(SettingValue::from(axis.values).to_string(), expected);
    }
}

#[test]
fn suggested_axes_of_every_model_round_trip_through_input_text() {
    for &kind in ModelKind::ALL {
        for axis in SweepAxis::suggest_axes(load_short_default_example(kind).get_config_after_all_edits()) {
            assert_eq!(SweepAxis::parse_input(axis.spec, &axis.to_input_string()).unwrap().values, axis.values);
        }
    }
}

#[test]
fn chart_of_every_model_has_mark_for_each_setting_combination() {
    const SEED_COUNT: usize = 2;
    for &kind in ModelKind::ALL {
        let run = load_short_default_example(kind);
        let config = run.get_config_after_all_edits();
        let is_numeric = |axis: &SweepAxis| axis.spec.key != "seed" && axis.values[0].as_f64().is_some();
        let suggested_axis = SweepAxis::suggest_axes(config).into_iter().find(is_numeric).unwrap();
        let suggested_axis = suggested_axis.filter_compatible_values(config);
        let step_axis = SweepAxis::parse_cli_argument(config, "stop.steps", "1,3").unwrap();
        for axes in [vec![suggested_axis.clone()], vec![suggested_axis, step_axis]] {
            let chart = SweepChart::new(run_sweep(SweepConfig::new(config, axes, SEED_COUNT).unwrap()), None);
            let figure = chart.build_figure(SweepChart::DEFAULT_FRAME_SIZE, &Palette::LIGHT, Language::En);
            for trial_index in (0..chart.sweep.trials.len()).step_by(SEED_COUNT) {
                let has_mark =
                    figure.marks.iter().any(|mark| mark.highlight_id == Some(HighlightId::Handle(trial_index)));
                assert!(has_mark, "{kind:?}: no mark refers to trial {trial_index}");
            }
        }
    }
}

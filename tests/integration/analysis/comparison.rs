//! Comparing the current run with pinned runs, and runs that differ in one setting.

use std::sync::Arc;

use neurostep::engine::sweep::SweepAxis;
use neurostep::engine::{Progress, Run, compare};
use neurostep::export::results;
use neurostep::figure::Figure;
use neurostep::i18n::{Language, Text};
use neurostep::models::ModelKind;
use neurostep::views::{self, PinnedRun, ViewContext, ViewState};

use crate::support::{build_view_figure, load_example_run, run_to_completion};

fn localize_to_english(texts: impl IntoIterator<Item = Text>) -> Vec<String> {
    texts.into_iter().map(|text| text.localize_string(Language::En)).collect()
}

fn train_adaline(rate: f64) -> Run {
    run_to_completion(load_example_run("adaline", &[&format!("perceptron.rate={rate}")]))
}

fn create_pinned_run_list(run: Run) -> Vec<PinnedRun> {
    vec![PinnedRun { run: Arc::new(run), label: "1".into() }]
}

fn build_error_figure(run: &Run, pinned_runs: Vec<PinnedRun>) -> Figure {
    build_view_figure(&ViewContext::new(run, &ViewState { pinned_runs, ..ViewState::default() }), "error")
}

/// Returns an untrained backprop run, and one finished run with the same settings per optimizer.
fn compare_optimizers() -> (Run, Vec<Run>) {
    let initial_run = load_example_run(views::get_model_views(ModelKind::Backprop).default_example, &["stop.epochs=5"]);
    let config = initial_run.get_config_after_all_edits();
    let axis = SweepAxis::parse_cli_argument(config, "backprop.optimizer", "sgd,adam,levenberg-marquardt").unwrap();
    let comparison = compare::run_comparison(config, axis, Progress::default().create_scope()).unwrap();
    (initial_run, comparison.runs)
}

#[test]
fn comparison_table_lists_differing_settings_and_results() {
    let table = results::build_comparison_table(&train_adaline(0.1), &create_pinned_run_list(train_adaline(0.001)));
    let rows: Vec<_> = table.into_iter().map(localize_to_english).collect();
    assert_eq!(rows[..2], [["", "This run", "Run 1"], ["Rate η", "0.1", "0.001"]]);
    let error_row = rows.iter().find(|row| row[0] == "Training error").unwrap();
    assert_eq!(*error_row, ["Training error", "4.452", "24.48"]);
}

#[test]
fn error_plot_legend_labels_runs_by_differing_settings() {
    let legend = build_error_figure(&train_adaline(0.1), create_pinned_run_list(train_adaline(0.001))).legend;
    assert_eq!(
        localize_to_english(legend.into_iter().map(|(_, label)| label)),
        ["now: Rate η = 0.1", "1: Rate η = 0.001"]
    );
}

#[test]
fn diverged_pinned_run_does_not_change_plot_bounds() {
    let run = run_to_completion(load_example_run("adaline", &[]));
    let expected = build_error_figure(&run, Vec::new()).camera;
    assert_eq!(build_error_figure(&run, create_pinned_run_list(train_adaline(5.0))).camera, expected);
}

#[test]
fn compared_optimizers_start_from_same_weights() {
    let (initial_run, runs) = compare_optimizers();
    for mut run in runs {
        run.seek_to_step(0);
        assert_eq!(run.get_model().get_editable_values(), initial_run.get_model().get_editable_values());
    }
}

#[test]
fn compared_optimizers_end_with_different_weights() {
    let (_, runs) = compare_optimizers();
    let final_weights: Vec<_> = runs.iter().map(|run| run.get_model().get_editable_values()).collect();
    assert_ne!(final_weights[0], final_weights[1]);
    assert_ne!(final_weights[1], final_weights[2]);
}

#[test]
fn compared_runs_are_labeled_by_optimizer_name() {
    let (_, runs) = compare_optimizers();
    assert_eq!(localize_to_english(compare::build_run_labels(&runs.iter().collect::<Vec<_>>()))[1], "Adam");
}

#[test]
fn incompatible_value_is_skipped_with_reason() {
    let run = load_example_run("li-hang", &["perceptron.rule=error", "perceptron.coding=binary"]);
    let config = run.get_config_after_all_edits();
    let axis = SweepAxis::parse_cli_argument(config, "perceptron.rule", "error,mistake").unwrap();
    let comparison = compare::run_comparison(config, axis, Progress::default().create_scope()).unwrap();
    assert_eq!(comparison.runs.len(), 1);
    let reason = &localize_to_english(comparison.failure_messages)[0];
    let expected_prefix = "With Rule = Mistake rule";
    assert!(reason.starts_with(expected_prefix), "expected the prefix {expected_prefix:?} in {reason:?}");
}

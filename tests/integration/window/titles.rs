//! An example's title, description and TOML comments are omitted once its training data or problem is changed.

use std::sync::Arc;

use neurostep::data::Dataset;
use neurostep::engine::Progress;
use neurostep::experiment::{Experiment, Overrides, examples};
use neurostep::export::{ExportFormat, ExportOptions, ExportSource};
use neurostep::i18n::Language;
use neurostep::models::Change;
use neurostep::settings::SettingValue;

use super::AppHarness;
use crate::support::load_example_run;

fn edit_example(name: &str, changes: &[Change]) -> Experiment {
    let mut experiment = examples::find_example(name).unwrap().load_experiment(&Overrides::default()).unwrap();
    experiment.run.apply_changes(changes).unwrap();
    experiment
}

fn get_export_title(experiment: Experiment) -> String {
    ExportSource::new(experiment, Language::En).get_title().localize_string(Language::En)
}

/// The window title without the unsaved mark, and whether the description of `li-hang` is visible.
fn get_title_and_description_visibility(window: &AppHarness) -> (&str, bool) {
    (window.0.state().get_window_title().trim_start_matches("• "), window.has_label("Seven updates"))
}

#[test]
fn clear_removes_title_and_description_and_undo_restores_them() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.click_label("Clear");
    window.click_on_canvas([0.2, 0.2]);
    assert_eq!(get_title_and_description_visibility(&window), ("Perceptron – neurostep", false));
    window.click_label("Undo");
    window.click_label("Undo");
    assert_eq!(get_title_and_description_visibility(&window), ("Li Hang, example 2.1 – neurostep", true));
}

#[test]
fn entered_training_point_removes_title_but_query_point_does_not() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.click_label("Type points");
    window.enter_text("Add: 1, 8, B", "2, 2");
    assert_eq!(get_title_and_description_visibility(&window), ("Li Hang, example 2.1 – neurostep", true));
    window.enter_text("Add: 1, 8, B", "0, 1, B");
    assert_eq!(get_title_and_description_visibility(&window), ("Perceptron – neurostep", false));
}

#[test]
fn every_unedited_example_has_its_title() {
    for example in examples::list_examples() {
        assert_eq!(
            get_export_title(edit_example(example.name, &[])),
            example.get_title().localize_string(Language::En)
        );
    }
}

#[test]
fn replacing_data_removes_title_in_every_model() {
    let set_setting = |key: &str, text: &str| Change::set_setting(key, SettingValue::parse_toml(text));
    let clear_data = || Change::ReplaceData(Arc::new(Dataset::default()));
    for (name, change, expected) in [
        ("li-hang", clear_data(), "Perceptron"),
        ("xor", clear_data(), "Backprop"),
        ("fit-sine", set_setting("data.formula", "'cos(x)'"), "Backprop"),
        ("som-square", clear_data(), "SOM"),
        ("letters", Change::set_setting("hopfield.patterns", SettingValue::Unset), "Hopfield"),
        ("three-units", set_setting("hopfield.thresholds", "[1, 2, 3]"), "Hopfield"),
        ("hamming-tie", Change::set_setting("hamming.patterns", SettingValue::Unset), "Hamming"),
        ("local-minimum", set_setting("boltzmann.objective", "'x1 + x2 - x3'"), "Boltzmann"),
        ("max-cut", set_setting("boltzmann.edges", "[[1, 2]]"), "Boltzmann"),
        ("two-wells", set_setting("continuous_hopfield.weights", "[[0, 3], [3, 0]]"), "Continuous"),
        ("ten-cities", set_setting("continuous_hopfield.cities", "[[0, 0], [0, 1], [1, 0], [1, 1]]"), "Continuous"),
    ] {
        assert_eq!(get_export_title(edit_example(name, &[change])), expected, "{name}");
    }
}

#[test]
fn changing_initial_state_keeps_title() {
    let change = Change::set_setting("hopfield.start", SettingValue::parse_toml("[1, 1, 1, 1, 1, 1]"));
    assert_eq!(get_export_title(edit_example("six-units", &[change])), "Six units, two patterns");
}

#[test]
fn exports_of_replaced_data_omit_example_title() {
    for format in [ExportFormat::Svg, ExportFormat::Html, ExportFormat::Markdown] {
        let has_title = |changes: &[Change]| {
            let source = ExportSource::new(edit_example("li-hang", changes), Language::En);
            let bytes = source.render_file(&ExportOptions::new(format), Progress::default().create_scope()).unwrap();
            String::from_utf8(bytes).unwrap().contains("Li Hang, example")
        };
        let other_data =
            Change::ReplaceData(load_example_run("and-gate", &[]).get_config_after_all_edits().data.clone());
        assert_eq!((has_title(&[]), has_title(&[other_data])), (true, false), "{format:?}");
    }
}

#[test]
fn saved_file_of_replaced_data_omits_example_comments_and_name() {
    let get_comment_presence_and_name = |changes: &[Change]| {
        let experiment = edit_example("analog-to-digital", changes);
        (experiment.to_toml().contains("Up to a constant"), experiment.get_source_name().to_string())
    };
    let other_weights =
        Change::set_setting("continuous_hopfield.weights", SettingValue::parse_toml("[[0, 3], [3, 0]]"));
    assert_eq!(get_comment_presence_and_name(&[]), (true, "analog-to-digital".into()));
    assert_eq!(get_comment_presence_and_name(&[other_weights]), (false, String::new()));
}

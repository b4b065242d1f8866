//! Only an explicit action replaces the experiment in a model tab, and Undo reverses it.
//!
//! The window has one tab per model, each with its own experiment. The keys 1, 2, 3, 6 and 7 select the Perceptron,
//! Backprop, Hopfield, Hamming and SOM tabs; E runs one epoch.

use eframe::egui::Key;
use neurostep::models::ModelKind;
use serde_json::{Value, json};

use super::AppHarness;

const IMPORT_BUTTON_LABEL: &str = "Use the Perceptron tab's points";

fn capture_tab_state(window: &AppHarness) -> Value {
    let config = window.get_config();
    json!({
        "settings": *config.resolved_settings,
        "data": *config.data,
        "results": window.get_run().build_results(),
        "max_step": window.get_run().get_max_reached_step(),
    })
}

/// Returns a window on the Perceptron tab, with 4 points there, and the state of the trained Backprop tab.
fn open_with_trained_backprop_tab() -> (AppHarness, Value) {
    let mut window = AppHarness::open_experiment("li-hang");
    window.press_key(Key::Num2);
    window.enter_text("Epochs", "77");
    window.press_key(Key::E);
    let backprop_state = capture_tab_state(&window);
    window.press_key(Key::Num1);
    window.click_on_canvas([2.0, 3.0]);
    assert_eq!(window.count_samples(), 4);
    (window, backprop_state)
}

#[test]
fn edited_tab_keeps_its_data_weights_and_settings() {
    let (mut window, expected) = open_with_trained_backprop_tab();
    window.press_key(Key::Num2);
    assert_eq!(capture_tab_state(&window), expected);
}

#[test]
fn trained_tab_keeps_its_run() {
    for target_key in [Key::Num2, Key::Num7] {
        let mut window = AppHarness::open_experiment("li-hang");
        window.press_key(target_key);
        window.press_key(Key::ArrowRight);
        let expected = capture_tab_state(&window);
        window.press_key(Key::Num1);
        window.click_on_canvas([2.0, 3.0]);
        window.press_key(target_key);
        assert_eq!(capture_tab_state(&window), expected);
    }
}

#[test]
fn opened_example_keeps_its_points() {
    let mut window = AppHarness::open_experiment("li-hang");
    let expected = capture_tab_state(&window);
    window.press_key(Key::Num2);
    window.click_label("Clear");
    window.press_key(Key::Num1);
    assert_eq!(capture_tab_state(&window), expected);
}

#[test]
fn unedited_tabs_inherit_latest_points() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.press_key(Key::Num2);
    window.press_key(Key::Num1);
    window.click_on_canvas([2.0, 3.0]);
    for key in [Key::Num2, Key::Num7] {
        window.press_key(key);
        assert_eq!((window.count_samples(), window.has_label("tab's points")), (4, false), "{key:?}");
    }
}

#[test]
fn importing_points_keeps_settings() {
    let (mut window, _) = open_with_trained_backprop_tab();
    window.press_key(Key::Num2);
    window.click_label(IMPORT_BUTTON_LABEL);
    assert_eq!((window.count_samples(), window.get_config().get_stop_criteria().max_epochs), (4, Some(77)));
}

#[test]
fn undo_reverses_importing_points() {
    let (mut window, expected) = open_with_trained_backprop_tab();
    window.press_key(Key::Num2);
    window.click_label(IMPORT_BUTTON_LABEL);
    window.click_label("Undo");
    assert_eq!((capture_tab_state(&window), window.has_label(IMPORT_BUTTON_LABEL)), (expected, true));
}

#[test]
fn importing_points_resets_incompatible_settings() {
    let mut window = AppHarness::open_experiment("han-kamber");
    window.start_lesson(ModelKind::Perceptron);
    window.press_key(Key::Num2);
    window.click_label(IMPORT_BUTTON_LABEL);
    assert_eq!((window.count_samples(), window.get_config().data.count_features()), (14, 2));
}

#[test]
fn replacing_background_tab_is_reported_and_undo_reverses_it() {
    let mut window = AppHarness::open_experiment("three-units");
    window.press_key(Key::ArrowRight);
    let expected = capture_tab_state(&window);
    window.press_key(Key::Num6);
    window.click_label("Give these to Hopfield");
    window.assert_has_label("This replaced your work in the Hopfield tab");
    window.click_label("Undo");
    window.press_key(Key::Num3);
    assert_eq!(capture_tab_state(&window), expected);
}

#[test]
fn lesson_replacing_edits_is_reported_and_undo_reverses_it() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.click_on_canvas([2.0, 3.0]);
    let expected = capture_tab_state(&window);
    window.start_lesson(ModelKind::Perceptron);
    window.assert_has_label("This replaced your work in the Perceptron tab");
    window.click_label("Undo");
    assert_eq!(capture_tab_state(&window), expected);
}

#[test]
fn lesson_page_does_not_seek_in_another_tab() {
    let mut window = AppHarness::open_experiment("three-units");
    window.start_lesson(ModelKind::Perceptron);
    window.press_key(Key::Num3);
    window.press_key(Key::Period);
    assert_eq!((window.get_config().model_kind, window.get_run().get_step_count()), (ModelKind::Perceptron, 2));
    window.press_key(Key::Num3);
    assert_eq!(window.get_run().get_max_reached_step(), 0);
}

#[test]
fn undo_restores_training_that_was_cleared_at_step_zero() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.press_key(Key::E);
    window.press_key(Key::Home);
    window.click_label("Clear");
    window.press_shortcut(Key::Z);
    assert_eq!(window.get_run().get_max_reached_step(), 3);
}

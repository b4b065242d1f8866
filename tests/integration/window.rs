//! The window's canvas, playback controls, text inputs, lessons and presentation mode.

mod harness;
mod tabs;
mod titles;
mod typing;

use eframe::egui::{Key, Modifiers, PointerButton, Role};
use egui_kittest::kittest::Queryable;
use neurostep::i18n::Language;
use neurostep::models::{ModelKind, StopReason};
use serde_json::json;

pub use self::harness::{AppHarness, WINDOW_CENTER};
use crate::support::{get_result_f64, wait_until};

/// Opens `li-hang`, which has 3 samples, and adds one sample with each mouse button.
fn open_with_clicked_samples() -> AppHarness {
    let mut window = AppHarness::open_experiment("li-hang");
    window.drag_pointer(PointerButton::Primary, &[WINDOW_CENTER]);
    window.drag_pointer(PointerButton::Secondary, &[window.to_screen_position([2.0, 3.0])]);
    window
}

/// Raises the playback speed to its maximum and plays until the run stops.
fn play_until_stopped(window: &mut AppHarness) {
    (0..12).for_each(|_| window.press_key(Key::ArrowUp));
    window.click_label("Play");
    wait_until("the run stops", || {
        window.0.step();
        window.get_run().get_stop_reason().is_some()
    });
    window.wait_until_idle();
}

#[test]
fn primary_and_secondary_clicks_add_samples_of_different_classes() {
    let window = open_with_clicked_samples();
    let rows = &window.get_config().data.train;
    assert_eq!(rows.count_rows(), 5);
    assert_eq!([3, 4].map(|index| rows.get_class_index(index)), [Some(0), Some(1)]);
    assert_eq!(rows.get_row_inputs(4), [2.0, 3.0]);
}

#[test]
fn undo_and_redo_apply_to_one_click_at_a_time() {
    let mut window = open_with_clicked_samples();
    window.press_shortcut(Key::Z);
    window.click_label("Undo");
    assert_eq!(window.count_samples(), 3);
    window.click_label("Redo");
    assert_eq!(window.count_samples(), 4);
}

#[test]
fn undo_reverts_whole_drag_and_keeps_step_count() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.press_key(Key::ArrowRight);
    window.drag_on_canvas(&[[4.0, 3.0], [3.8, 2.5], [3.6, 2.0], [3.5, 1.5]]);
    assert_eq!(window.get_config().data.train.get_row_inputs(1), [3.5, 1.5]);
    window.press_shortcut(Key::Z);
    assert_eq!(window.get_config().data.train.get_row_inputs(1), [4.0, 3.0]);
    assert_eq!(window.get_run().get_step_count(), 1);
}

#[test]
fn spray_tool_adds_several_samples() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.click_label("Spray");
    window.drag_on_canvas(&[[2.0, 2.5], [2.1, 2.5], [2.2, 2.5], [2.3, 2.5]]);
    assert!(window.count_samples() > 4, "expected more than 4 samples, found {}", window.count_samples());
}

#[test]
fn erase_tool_removes_sample() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.click_label("Erase");
    window.click_on_canvas([1.0, 1.0]);
    assert_eq!(window.count_samples(), 2);
}

#[test]
fn test_tool_adds_sample_with_prediction() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.click_label("Test");
    window.click_on_canvas([4.0, 1.0]);
    assert_eq!(window.count_samples(), 4);
    assert_eq!(window.get_run().build_results()["predictions"], json!(["A"]));
}

#[test]
fn dragging_empty_canvas_pans_view() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.click_label("Test");
    let initial_x = window.to_screen_position([3.0, 1.0]).x;
    window.drag_on_canvas(&[[3.0, 1.0], [3.2, 1.0], [3.5, 1.0]]);
    let shift = window.to_screen_position([3.0, 1.0]).x - initial_x;
    assert!(shift > 20.0, "expected a shift of more than 20 pixels, found {shift}");
}

#[test]
fn dragging_decision_boundary_solves_and_gate() {
    let mut window = AppHarness::open_experiment("and-gate");
    window.drag_on_canvas(&[[0.1, 0.4], [0.4, 0.6], [0.75, 0.75]]);
    assert_eq!(get_result_f64(window.get_run(), "train_accuracy"), 1.0);
}

#[test]
fn next_change_button_stops_at_first_weight_update() {
    let mut window = AppHarness::open_experiment("eight-points");
    window.click_label("Next change");
    assert_eq!(window.get_run().build_results()["steps"], 3);
    window.assert_has_label("w2 ← w2 + η e x2");
}

#[test]
fn timeline_seeks_back_to_identical_results() {
    let mut window = AppHarness::open_experiment("eight-points");
    window.click_label("Next change");
    let results_at_step_3 = window.get_run().build_results();
    window.click_label("Epoch");
    window.press_key(Key::ArrowLeft);
    assert_eq!(window.get_run().get_step_count(), 7);
    let track = window.0.get_by_label("Timeline").rect().shrink(6.0);
    window.drag_pointer(PointerButton::Primary, &[track.lerp_inside([3.0 / 8.0, 0.5])]);
    assert_eq!(window.get_run().build_results(), results_at_step_3);
}

#[test]
fn reset_button_discards_recorded_steps() {
    let mut window = AppHarness::open_experiment("eight-points");
    window.click_label("Epoch");
    window.press_key(Key::ArrowLeft);
    assert_eq!(window.get_run().get_max_reached_step(), 8);
    window.click_label("Reset");
    assert_eq!(window.get_run().get_max_reached_step(), 0);
}

#[test]
fn phase_command_reveals_one_phase_at_a_time() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.press_key_with_modifiers(Modifiers::SHIFT, Key::ArrowRight);
    assert_eq!(window.get_run().get_step_count(), 1);
    window.assert_has_label("net = w·x + b");
    window.assert_no_label("y = sgn(net)");
    window.click_label("Phase");
    assert_eq!(window.get_run().get_step_count(), 1);
    window.assert_has_label("y = sgn(net)");
}

#[test]
fn xor_fails_in_perceptron_tab_and_is_solved_in_backprop_tab() {
    let mut window = AppHarness::open_experiment("xor-fails");
    window.assert_has_label("No straight line");
    for (tab_label, is_solvable) in [("Perceptron", false), ("Backprop", true)] {
        window.click_label(tab_label);
        play_until_stopped(&mut window);
        assert_eq!(window.count_samples(), 4);
        let accuracy = get_result_f64(window.get_run(), "train_accuracy");
        assert_eq!(accuracy == 1.0, is_solvable, "{tab_label}: train_accuracy is {accuracy}");
    }
}

#[test]
fn continue_button_extends_step_limit() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.enter_text("Steps", "1");
    window.press_key(Key::ArrowRight);
    assert_eq!(window.get_run().get_stop_reason(), Some(StopReason::LimitReached));
    window.click_label("Continue");
    assert_eq!(window.get_config().get_stop_criteria().max_steps, Some(2));
}

#[test]
fn invalid_input_shows_error_and_keeps_last_valid_value() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.enter_text("Start w", "1/2 -3");
    window.enter_text("Start w", "1, 2, 3");
    window.assert_has_label("Expected 2 values");
    assert_eq!(window.get_run().build_results()["weights"], json!([0.5, -3.0]));
}

#[test]
fn entered_row_adds_sample() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.click_label("Type points");
    window.enter_text("Add: 1, 8, B", "0.25, 7, b");
    assert_eq!(window.get_config().data.train.get_row_inputs(3), [0.25, 7.0]);
}

#[test]
fn keyboard_adds_sample_on_focused_canvas_without_stepping() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.0.get_by_role_and_label(Role::Canvas, "Decision").focus();
    window.wait_until_idle();
    for key in [Key::ArrowRight, Key::ArrowRight, Key::Enter] {
        window.press_key(key);
    }
    assert_eq!((window.count_samples(), window.get_run().get_step_count()), (4, 0));
}

#[test]
fn undo_reverts_opening_example_from_gallery() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.click_on_canvas([2.0, 3.0]);
    window.click_label("Examples");
    window.click_label("Eight points");
    assert_eq!(window.count_samples(), 14);
    window.click_label("Undo");
    assert_eq!(window.count_samples(), 4);
}

#[test]
fn practice_mode_steps_only_after_correct_answer() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.press_key(Key::P);
    window.enter_text("net", "5");
    window.assert_has_label("phase 1");
    assert_eq!(window.get_run().get_step_count(), 0);
    window.enter_text("net", "0");
    window.assert_has_label("Step 1 was right");
    assert_eq!(window.get_run().get_step_count(), 1);
}

/// Starts the perceptron lesson and completes the task of its first page, which is to run one step.
fn complete_first_lesson_page() -> AppHarness {
    let mut window = AppHarness::open_experiment("li-hang");
    window.start_lesson(ModelKind::Perceptron);
    window.press_key(Key::ArrowRight);
    window
}

#[test]
fn lesson_loads_its_experiment_and_marks_task_done() {
    let window = complete_first_lesson_page();
    assert_eq!(window.count_samples(), 14);
    window.assert_has_label("Done");
}

#[test]
fn lesson_shows_correct_choice_after_incorrect_answer() {
    let mut window = complete_first_lesson_page();
    window.click_label("Next");
    window.click_label("(1, 8)");
    assert_eq!(window.get_run().get_step_count(), 2);
    window.assert_has_label("The answer is: (−1, −8)");
}

#[test]
fn every_model_steps_and_cycles_views_in_both_languages_then_stops_repainting() {
    for language in Language::ALL {
        let mut window = AppHarness::open_with_language("two-groups", language);
        for (tab_number, &kind) in (1..).zip(ModelKind::ALL) {
            let tab_key =
                Key::from_name(&format!("{tab_number}")).unwrap_or_else(|| panic!("no digit key selects {kind:?}"));
            for key in [tab_key, Key::ArrowRight, Key::ArrowRight, Key::ArrowLeft, Key::V, Key::V, Key::V] {
                window.press_key(key);
            }
            assert_eq!((window.get_config().model_kind, window.get_run().get_step_count()), (kind, 1));
        }
        window.press_key(Key::F1);
        window.press_key(Key::Escape);
        window.0.run_steps(4);
        window.wait_until_idle();
        // `Harness::run` panics if the application keeps requesting repaints.
        window.0.run();
    }
}

#[test]
fn presentation_mode_hides_settings() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.press_key(Key::F5);
    window.assert_no_label("New random weights");
}

#[test]
fn escape_unfocuses_control_before_leaving_presentation_mode() {
    let mut window = AppHarness::open_experiment("li-hang");
    for key in [Key::F5, Key::S, Key::Tab, Key::Escape] {
        window.press_key(key);
    }
    window.assert_has_label("New random weights");
    window.assert_no_label("Backprop");
    window.press_key(Key::Escape);
    window.assert_has_label("Backprop");
}

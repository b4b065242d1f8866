//! Text typed into a field or cell never acts as a shortcut.

use eframe::egui::{Event, Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use neurostep::models::ModelKind;

use super::AppHarness;

/// The events that a keyboard sends for `text`. `\t` is Tab, `\n` is Enter and `\x1b` is Escape.
fn create_key_events(text: &str) -> Vec<Event> {
    let create_events = |character: char| {
        let key = match character {
            '\t' => Key::Tab,
            '\n' => Key::Enter,
            '\x1b' => Key::Escape,
            _ => Key::from_name(&character.to_string()).unwrap(),
        };
        let [press, release] = [true, false].map(|pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Modifiers::NONE,
        });
        [Some(press), (!character.is_control()).then(|| Event::Text(character.into())), Some(release)]
    };
    text.chars().flat_map(create_events).flatten().collect()
}

/// Delivers all of `text` in one frame, as after a slow frame.
fn type_in_one_frame(window: &mut AppHarness, text: &str) {
    window.0.input_mut().events.extend(create_key_events(text));
    window.wait_until_idle();
}

/// Opens the data table of `example_name` and starts editing the cell `cell_label`.
fn start_editing_cell(example_name: &str, cell_label: &str) -> AppHarness {
    let mut window = AppHarness::open_experiment(example_name);
    window.click_label("Type points");
    window.0.get_by_role_and_label(Role::Cell, cell_label).click();
    window.wait_until_idle();
    window
}

fn get_model_kind_and_inputs(window: &AppHarness) -> (ModelKind, &[f64]) {
    (window.get_config().model_kind, window.get_config().data.train.get_all_inputs())
}

#[test]
fn tab_selects_next_cell_for_typing() {
    let mut window = start_editing_cell("xor", "x₁ 1");
    for character in "7\t0.1\n".chars() {
        type_in_one_frame(&mut window, &character.to_string());
    }
    let (kind, inputs) = get_model_kind_and_inputs(&window);
    assert_eq!((kind, &inputs[..2]), (ModelKind::Backprop, &[7.0, 0.1][..]));
}

#[test]
fn keys_in_one_frame_reach_successive_cells() {
    let mut window = start_editing_cell("li-hang", "x₁ 1");
    type_in_one_frame(&mut window, "2\t0.3\t\t5\t6\n");
    assert_eq!(get_model_kind_and_inputs(&window), (ModelKind::Perceptron, &[2.0, 0.3, 5.0, 6.0, 1.0, 1.0][..]));
}

#[test]
fn shift_tab_selects_previous_cell() {
    let mut window = start_editing_cell("li-hang", "x₂ 1");
    type_in_one_frame(&mut window, "5");
    window.press_key_with_modifiers(Modifiers::SHIFT, Key::Tab);
    type_in_one_frame(&mut window, "2\n");
    assert_eq!(get_model_kind_and_inputs(&window), (ModelKind::Perceptron, &[2.0, 5.0, 4.0, 3.0, 1.0, 1.0][..]));
}

#[test]
fn tab_reaches_cells_that_are_scrolled_out_of_view() {
    let mut window = start_editing_cell("moons", "x₁ 1");
    // Skips 20 rows of 3 cells.
    type_in_one_frame(&mut window, &format!("{}1\t3\n", "\t".repeat(3 * 20)));
    let (kind, inputs) = get_model_kind_and_inputs(&window);
    assert_eq!((kind, &inputs[40..42]), (ModelKind::Backprop, &[1.0, 3.0][..]));
}

#[test]
fn escape_discards_text_of_cell() {
    let mut window = start_editing_cell("li-hang", "x₁ 1");
    type_in_one_frame(&mut window, "2\x1b");
    assert_eq!(get_model_kind_and_inputs(&window), (ModelKind::Perceptron, &[3.0, 3.0, 4.0, 3.0, 1.0, 1.0][..]));
}

#[test]
fn digits_typed_past_last_cell_do_not_switch_tabs() {
    let mut window = start_editing_cell("li-hang", "x₂ 3");
    type_in_one_frame(&mut window, "\t\t0.2");
    assert_eq!(window.get_config().model_kind, ModelKind::Perceptron);
}

#[test]
fn clicking_another_tab_commits_cell_to_original_tab() {
    let mut window = start_editing_cell("li-hang", "x₁ 1");
    type_in_one_frame(&mut window, "9");
    window.click_label("Hopfield");
    window.click_label("Perceptron");
    assert_eq!(get_model_kind_and_inputs(&window), (ModelKind::Perceptron, &[9.0, 3.0, 4.0, 3.0, 1.0, 1.0][..]));
}

#[test]
fn keys_in_one_frame_reach_successive_fields() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.0.get_by_role_and_label(Role::TextInput, "Epochs").click();
    window.wait_until_idle();
    type_in_one_frame(&mut window, "32\t24\n");
    let stop_criteria = window.get_config().get_stop_criteria();
    assert_eq!(
        (window.get_config().model_kind, stop_criteria.max_epochs, stop_criteria.max_steps),
        (ModelKind::Perceptron, Some(32), Some(24))
    );
}

//! The sweep, comparison and worked-solution dialogs of the window.

use eframe::egui::{Event, Key, OutputCommand, Role};
use egui_kittest::kittest::Queryable;
use neurostep::i18n::Language;
use neurostep::models::ModelKind;
use serde_json::json;

use crate::support::{TestDirectory, assert_contains_all, assert_contains_none, run_cli_expecting_success, wait_until};
use crate::window::AppHarness;

impl AppHarness {
    /// Selects the setting of the sweep axis `axis_index` by its label, and enters its values.
    fn set_sweep_axis(&mut self, axis_index: usize, setting_label: &str, values_text: &str) {
        self.0.get_all_by_label("Setting to vary").nth(axis_index).unwrap().click();
        self.wait_until_idle();
        self.0.get_all_by_role_and_label(Role::Button, setting_label).last().unwrap().click();
        self.wait_until_idle();
        self.0.get_by_label(&format!("Values of {setting_label}")).click();
        self.wait_until_idle();
        self.press_shortcut(Key::A);
        self.send_event(Event::Text(values_text.into()));
    }
}

#[test]
fn two_axis_sweep_is_configured_in_dialog_and_clicking_row_opens_its_run() {
    let case_path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/backprop-lab-report-50.toml");
    let mut window = AppHarness::open_experiment(case_path);
    let get_label = |key| ModelKind::Backprop.find_setting_spec(key).unwrap().get_label().localize_string(Language::En);
    let [hidden_label, rate_label] = ["backprop.hidden", "backprop.rate"].map(get_label);
    window.click_lab_menu_item("Sweep settings…");
    window.set_sweep_axis(0, &hidden_label, "50 | 100 | 200");
    window.click_label("Add a second setting");
    window.set_sweep_axis(1, &rate_label, "0.5, 1 | 0.5, 0.5 | 0.5, 0.2333");
    window.click_label("Run the sweep");
    window.wait_for_label("Running error");
    window.0.get_by_role_and_label(Role::ColumnHeader, "Running error").click();
    window.wait_until_idle();
    // Only the rows of the sweep table are wider than 400 pixels.
    let table_rows = window.0.get_all_by(|node| node.role() == Role::Row).filter(|row| row.rect().width() > 400.0);
    assert_eq!(table_rows.count(), 9);

    window.click_label(&format!("{hidden_label} = 100, {rate_label} = [0.5, 0.5]"));
    window.wait_for_label("That run is open now");
    let settings = &window.get_run().get_config_at_current_step().resolved_settings;
    assert_eq!(json!(settings.get_value("backprop.hidden")), json!([100.0]));
    assert_eq!(json!(settings.get_value("backprop.rate")), json!([0.5, 0.5]));
    assert_eq!(window.get_run().get_step_count(), 500);
}

#[test]
fn comparison_dialog_pins_opens_and_unpins_runs() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.press_key(Key::K);
    window.click_lab_menu_item("Compare and race…");
    window.click_label("Race");
    window.wait_for_label("Unpin run 7");
    window.click_label("Open run 2");
    assert_ne!(window.get_run().get_stop_reason(), None);
    window.click_label("Unpin all");
    window.wait_for_label("Pin a run, change a setting");
}

#[test]
fn worked_solution_is_copied_to_clipboard() {
    let mut window = AppHarness::open_experiment("li-hang");
    window.click_lab_menu_item("Worked solution…");
    window.click_label("Markdown");
    window.0.get_by_label("Copy").click();
    let mut copied_text = None;
    wait_until("text is copied to the clipboard", || {
        window.0.step();
        copied_text = window.0.output().platform_output.commands.iter().find_map(|command| match command {
            OutputCommand::CopyText(text) => Some(text.clone()),
            _ => None,
        });
        copied_text.is_some()
    });
    assert_contains_all(copied_text.unwrap(), &["## Step 3 · sample 3"]);
}

/// Creates `lab.toml` with one run pinned at step 1 and one sweep of two rates, and returns its path. The file is
/// saved by the window and then by the CLI, so both must preserve the analyses.
fn save_pinned_run_and_sweep(directory: &TestDirectory) -> String {
    let path = directory.write_file("lab.toml", "[data]\nshape = 'or'\n[perceptron]");
    let mut window = AppHarness::open_experiment(&path);
    window.press_key(Key::ArrowRight);
    window.press_key(Key::K);
    window.click_lab_menu_item("Sweep settings…");
    window.set_sweep_axis(0, "Rate η", "0.25 | 0.75");
    window.click_label("Run the sweep");
    window.wait_for_label("Rate η = 0.75");
    window.press_key(Key::Escape);
    window.press_shortcut(Key::S);
    window.wait_for_label("Saved to");
    run_cli_expecting_success(&["run", &path, "--save", &path]);
    path
}

#[test]
fn pinned_runs_and_sweeps_are_saved() {
    let directory = TestDirectory::new();
    save_pinned_run_and_sweep(&directory);
    let read_analyses = || directory.open_experiment("lab.toml", &[]).unwrap().saved_analyses;
    assert_eq!(read_analyses().pinned_runs[0].get_step_count(), 1);
    assert_eq!(read_analyses().sweep_charts[0].sweep.trials.len(), 2);
    let new_analyses = read_analyses().without_duplicates_of(&read_analyses());
    assert_eq!((new_analyses.pinned_runs.len(), new_analyses.sweep_charts.len()), (0, 0));
}

#[test]
fn saved_sweep_appears_in_report() {
    let directory = TestDirectory::new();
    let path = save_pinned_run_and_sweep(&directory);
    run_cli_expecting_success(&["export", &path, "-o", &directory.get_path_string("report.html"), "--lang", "en"]);
    let report = directory.read_file("report.html");
    assert_contains_all(&report, &["0.75", "by Rate η"]);
    assert_contains_none(&report, &["Unlike the run above"]);
}

#[test]
fn saved_pinned_run_and_sweep_reopen_in_window() {
    let directory = TestDirectory::new();
    let mut window = AppHarness::open_experiment(&save_pinned_run_and_sweep(&directory));
    window.click_lab_menu_item("Compare and race…");
    window.wait_for_label("Unpin run 1");
    window.click_lab_menu_item("Sweep settings…");
    window.click_label("Rate η = 0.75");
    window.wait_for_label("That run is open now");
    assert_eq!(
        window.get_run().get_config_at_current_step().resolved_settings.get_value("perceptron.rate").as_f64(),
        Some(0.75)
    );
}

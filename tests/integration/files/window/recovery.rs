//! Drafts (autosave files of unsaved experiments), the unsaved mark (`•` in the window title), detection of external
//! file modifications, and failures on the file I/O threads.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use eframe::egui::{Key, PointerButton, pos2};
use neurostep::app::AppDirectories;
use neurostep::engine::Run;
use neurostep::experiment::Experiment;

use crate::files::archive::{assert_fields_preserved, to_msgpack};
use crate::files::fixtures::{get_fixture_path, read_fixture};
use crate::support::{TestDirectory, run_to_completion};
use crate::window::{AppHarness, WINDOW_CENTER};

const DRAFT_FIXTURE: &str = "home/drafts/1799284644817592-21324_1.toml";
const EXPERIMENT_TOML: &str = "[data]\nshape = 'xor'\n[perceptron]\n";

impl AppHarness {
    /// Opens `lab.toml`, a perceptron experiment that it creates in `directory`.
    fn open_experiment_file(directory: &TestDirectory) -> Self {
        let mut window = Self::launch_in_directory(directory);
        window.drop_file(directory.write_file("lab.toml", EXPERIMENT_TOML));
        window
    }

    #[track_caller]
    fn assert_unsaved_mark(&self, expected: bool) {
        let title = self.0.state().get_window_title();
        assert_eq!(title.starts_with('•'), expected, "window title: {title:?}");
    }

    /// Steps once and sets the initial bias. That restarts the run, so Undo restores the whole document.
    fn restart_with_bias(&mut self, bias: f64) {
        self.press_key(Key::ArrowRight);
        self.enter_text("Start b", &bias.to_string());
        assert_eq!((self.get_run().get_step_count(), get_bias(self.get_run())), (0, bias));
    }
}

fn get_bias(run: &Run) -> f64 {
    run.get_config_after_all_edits().resolved_settings.get_value_as("perceptron.bias").unwrap()
}

fn read_saved_bias(directory: &TestDirectory, name: &str) -> f64 {
    get_bias(&directory.open_experiment(name, &[]).unwrap().run)
}

fn list_draft_names(directory: &TestDirectory) -> Vec<String> {
    let entries = directory.get_file_path("drafts").read_dir().unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| name.ends_with(".toml")).collect();
    names.sort();
    names
}

/// A draft is an experiment file whose first line is a comment.
fn open_only_draft(directory: &TestDirectory) -> Experiment {
    let names = list_draft_names(directory);
    assert_eq!(names.len(), 1, "{names:?}");
    directory.open_experiment(&format!("drafts/{}", names[0]), &[]).unwrap()
}

/// Writes a draft of a closed window. A higher `index` is newer.
fn write_draft(directory: &TestDirectory, index: u64, text: &str) {
    std::fs::create_dir_all(directory.get_file_path("drafts")).unwrap();
    let path = directory.write_file(&format!("drafts/1-1_{index}.toml"), text);
    let modification_time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000 + index);
    std::fs::File::options().write(true).open(path).unwrap().set_modified(modification_time).unwrap();
}

/// Draft `index` is named `labINDEX.toml` and has the bias `index`.
fn write_numbered_drafts(directory: &TestDirectory, draft_count: u64) {
    for index in 0..draft_count {
        let header = format!(r#"# {{"model":"perceptron","name":"lab{index}.toml","path":null}}"#);
        write_draft(directory, index, &format!("{header}\n{EXPERIMENT_TOML}bias = {index}\n"));
    }
}

fn restore_latest_draft(directory: &TestDirectory) -> AppHarness {
    let mut window = AppHarness::launch_in_directory(directory);
    window.click_last_with_label("Restore");
    window
}

#[test]
fn restored_draft_does_not_overwrite_file_that_changed_on_disk() {
    let directory = TestDirectory::new();
    let mut window = AppHarness::open_experiment_file(&directory);
    window.restart_with_bias(2.0);
    // The change precedes the last write of the draft, so comparing their modification times would miss it.
    directory.write_file("lab.toml", "# edited by hand");
    window.restart_with_bias(3.0);
    drop(window);
    // The file version that the draft recorded must also survive restoring the draft without saving it.
    drop(restore_latest_draft(&directory));

    let mut window = AppHarness::launch_in_directory(&directory);
    window.click_file_menu_item("Recover unsaved work");
    window.click_label_containing("Restore Perceptron");
    window.press_shortcut(Key::S);
    assert_eq!(directory.read_file("lab.toml"), "# edited by hand");
    window.assert_has_label("Another program");
}

#[test]
fn restored_draft_saves_to_its_unchanged_file() {
    let directory = TestDirectory::new();
    AppHarness::open_experiment_file(&directory).restart_with_bias(2.0);
    restore_latest_draft(&directory).press_shortcut(Key::S);
    assert_eq!(read_saved_bias(&directory, "lab.toml"), 2.0);
    assert_eq!(list_draft_names(&directory), [""; 0]);
}

#[test]
fn save_after_undoing_reopen_does_not_overwrite_externally_modified_file() {
    let directory = TestDirectory::new();
    let mut window = AppHarness::open_experiment_file(&directory);
    window.drop_file(directory.write_file("lab.toml", format!("{EXPERIMENT_TOML}bias = 7\n")));
    window.press_shortcut(Key::Z);
    window.press_shortcut(Key::S);
    assert_eq!((get_bias(window.get_run()), read_saved_bias(&directory, "lab.toml")), (0.0, 7.0));
}

#[test]
fn undo_after_save_is_marked_unsaved_and_autosaved() {
    let directory = TestDirectory::new();
    let mut window = AppHarness::open_experiment_file(&directory);
    window.restart_with_bias(2.0);
    window.press_shortcut(Key::S);
    window.assert_unsaved_mark(false);
    window.press_shortcut(Key::Z);
    window.assert_unsaved_mark(true);
    drop(window);
    let run = open_only_draft(&directory).run;
    assert_eq!((run.get_step_count(), get_bias(&run)), (1, 0.0));
}

#[test]
fn redo_after_save_is_marked_unsaved_and_autosaved() {
    let directory = TestDirectory::new();
    let mut window = AppHarness::open_experiment_file(&directory);
    window.restart_with_bias(2.0);
    [Key::S, Key::Z, Key::S, Key::Y].into_iter().for_each(|key| window.press_shortcut(key));
    window.assert_unsaved_mark(true);
    drop(window);
    assert_eq!(get_bias(&open_only_draft(&directory).run), 2.0);
}

#[test]
fn undo_after_save_as_keeps_new_path() {
    let directory = TestDirectory::new();
    let mut window = AppHarness::open_experiment_file(&directory);
    window.restart_with_bias(2.0);
    window.save_as(&directory.get_file_path("copy.toml"));
    window.press_shortcut(Key::Z);
    window.press_shortcut(Key::S);
    assert_eq!(directory.read_file("lab.toml"), EXPERIMENT_TOML);
    assert_eq!(read_saved_bias(&directory, "copy.toml"), 0.0);
}

#[test]
fn removing_pinned_runs_or_sweeps_is_marked_unsaved_and_autosaved() {
    let cases = [
        ("Compare and race…", "Unpin run 1", (1, 1)),
        ("Compare and race…", "Unpin all", (0, 1)),
        ("Sweep settings…", "Discard", (2, 0)),
    ];
    for (menu_item, button_label, expected_counts) in cases {
        let directory = TestDirectory::new();
        let mut window = AppHarness::launch_in_directory(&directory);
        window.drop_file(directory.write_file("lab.toml", read_fixture("perceptron-pins-and-sweep.toml")));
        window.click_lab_menu_item(menu_item);
        window.wait_for_label(button_label);
        window.assert_unsaved_mark(false);
        window.click_last_with_label(button_label);
        window.assert_unsaved_mark(true);
        drop(window);
        let analyses = open_only_draft(&directory).saved_analyses;
        assert_eq!((analyses.pinned_runs.len(), analyses.sweep_charts.len()), expected_counts, "{button_label}");
    }
}

#[test]
fn undo_does_not_clear_unsaved_mark_of_new_pinned_run() {
    let directory = TestDirectory::new();
    let mut window = AppHarness::open_experiment_file(&directory);
    window.restart_with_bias(2.0);
    window.press_key(Key::K);
    window.press_shortcut(Key::Z);
    window.assert_unsaved_mark(true);
}

#[test]
fn choosing_next_unit_is_marked_unsaved() {
    let mut window = AppHarness::open_experiment(get_fixture_path("hopfield-visit-next.toml").to_str().unwrap());
    window.assert_unsaved_mark(false);
    let unit_position = pos2(424.0, 318.0);
    window.0.hover_at(unit_position);
    window.0.drag_at(unit_position);
    window.0.drop_at(unit_position);
    window.wait_until_idle();
    assert_eq!(window.get_run().iter_edit_steps().collect::<Vec<_>>(), [1, 2]);
    window.assert_unsaved_mark(true);
}

#[test]
fn last_edit_before_opening_another_file_is_in_draft() {
    let directory = TestDirectory::new();
    let mut window = AppHarness::open_experiment_file(&directory);
    window.restart_with_bias(2.0);
    window.restart_with_bias(3.0);
    window.drop_file(directory.write_file("other.toml", EXPERIMENT_TOML));
    drop(window);
    assert_eq!(get_bias(&open_only_draft(&directory).run), 3.0);
}

#[test]
fn oldest_of_300_drafts_is_kept_and_can_be_restored() {
    let directory = TestDirectory::new();
    write_numbered_drafts(&directory, 300);
    let mut window = AppHarness::launch_in_directory(&directory);
    window.click_file_menu_item("Recover unsaved work");
    window.enter_text("Search drafts", "LAB1.toml");
    window.click_label_containing("Restore Perceptron");
    assert_eq!(get_bias(window.get_run()), 1.0);
    drop(window);
    assert_eq!(list_draft_names(&directory).len(), 300);
}

#[test]
fn discarding_deletes_only_selected_drafts_and_only_after_confirmation() {
    let directory = TestDirectory::new();
    write_numbered_drafts(&directory, 12);
    let mut window = AppHarness::launch_in_directory(&directory);
    window.click_file_menu_item("Recover unsaved work");
    window.click_last_with_label("Select all (12)");
    window.enter_text("Search drafts", "lab1");
    window.click_last_with_label("Discard selected…");
    window.click_last_with_label("Cancel");
    assert_eq!(list_draft_names(&directory).len(), 12);
    window.click_last_with_label("Discard selected…");
    window.click_last_with_label("Delete");
    assert_eq!(list_draft_names(&directory), [0, 2, 3, 4, 5, 6, 7, 8, 9].map(|index| format!("1-1_{index}.toml")));
}

#[test]
fn draft_with_damaged_header_is_kept_and_can_be_restored() {
    let directory = TestDirectory::new();
    write_draft(&directory, 0, &format!("# {{\"mod\n{EXPERIMENT_TOML}bias = 5\n"));
    assert_eq!(get_bias(restore_latest_draft(&directory).get_run()), 5.0);
}

#[test]
fn draft_that_fails_to_open_stays_in_list() {
    let directory = TestDirectory::new();
    write_draft(&directory, 0, "[perceptron]\nrate = 'fast'");
    let mut window = restore_latest_draft(&directory);
    window.assert_has_label("perceptron.rate");
    window.click_file_menu_item("Recover unsaved work");
    window.assert_has_label("Select all (1)");
}

#[test]
fn draft_fixture_is_offered_and_restored() {
    let directory = TestDirectory::new();
    write_draft(&directory, 0, &read_fixture(DRAFT_FIXTURE));
    let mut window = AppHarness::launch_in_directory(&directory);
    window.assert_has_label("Unsaved work: Perceptron · lab.toml");
    window.click_last_with_label("Restore");
    let expected: serde_json::Map<_, _> = serde_json::from_str(&read_fixture("home/draft.json")).unwrap();
    let actual = run_to_completion(window.get_run().clone()).build_results();
    for (key, expected) in expected.iter().filter(|(key, _)| *key != "findings") {
        assert_eq!(actual.get(key), Some(expected), "{key}");
    }
}

#[test]
fn draft_without_file_version_does_not_overwrite_its_file() {
    let directory = TestDirectory::new();
    let path = serde_json::to_string(&directory.write_file("lab.toml", "# edited by hand")).unwrap();
    write_draft(&directory, 0, &read_fixture(DRAFT_FIXTURE).replacen("\"/tmp/homework/lab.toml\"", &path, 1));
    let mut window = restore_latest_draft(&directory);
    window.press_shortcut(Key::S);
    assert_eq!(directory.read_file("lab.toml"), "# edited by hand");
    window.assert_has_label("does not record whether this file has changed");
}

#[test]
fn every_field_of_preferences_fixture_survives_loading_and_saving() {
    let app_directories = AppDirectories {
        config_directory: get_fixture_path("home"),
        autosave_directory: get_fixture_path("home/drafts"),
    };
    let expected: toml::Table = read_fixture("home/preferences.toml").parse().unwrap();
    let actual = toml::to_string(&app_directories.load_state()).unwrap().parse::<toml::Table>().unwrap();
    let [expected, actual] = [expected, actual].map(|table| to_msgpack(&table));
    assert_fields_preserved(&expected, &actual, "preferences.toml");
}

/// Opens `panic.toml` with a setting that validation rejects and that has no TOML form, so that serializing it panics.
fn open_unserializable_experiment(directory: &TestDirectory) -> AppHarness {
    directory.write_file("panic.toml", EXPERIMENT_TOML);
    let mut experiment = directory.open_experiment("panic.toml", &[]).unwrap();
    let mut config = experiment.run.get_config_after_all_edits().clone();
    Arc::make_mut(&mut config.resolved_settings).set_value("data.range", vec![f64::NAN, 1.0]);
    experiment.run = Run::new(&config).unwrap();
    AppHarness::launch_with_experiment(directory, Some(experiment))
}

#[test]
fn panic_on_file_thread_shows_its_cause_and_later_saves_work() {
    let directory = TestDirectory::new();
    let mut window = open_unserializable_experiment(&directory);
    window.press_shortcut(Key::S);
    window.assert_has_label("because of a bug in neurostep: a formatted setting value must be valid TOML");
    assert_eq!(directory.read_file("panic.toml"), EXPERIMENT_TOML);
    window.drop_file(directory.write_file("lab.toml", EXPERIMENT_TOML));
    window.restart_with_bias(2.0);
    window.press_shortcut(Key::S);
    assert_eq!(read_saved_bias(&directory, "lab.toml"), 2.0);
}

#[test]
fn panic_on_autosave_thread_shows_its_cause_and_later_drafts_are_written() {
    let directory = TestDirectory::new();
    let mut window = open_unserializable_experiment(&directory);
    window.drag_pointer(PointerButton::Primary, &[WINDOW_CENTER]);
    window.assert_has_label("Unsaved work cannot be kept");
    window.assert_has_label("a formatted setting value must be valid TOML");
    window.drop_file(directory.write_file("lab.toml", EXPERIMENT_TOML));
    window.restart_with_bias(2.0);
    drop(window);
    let draft: toml::Table =
        directory.read_file(&format!("drafts/{}", list_draft_names(&directory)[0])).parse().unwrap();
    assert_eq!(draft["perceptron"]["bias"].as_integer(), Some(2));
}

#[test]
fn failed_draft_write_is_reported_and_retried() {
    let directory = TestDirectory::new();
    let mut window = AppHarness::open_experiment_file(&directory);
    std::fs::remove_dir_all(directory.get_file_path("drafts")).unwrap();
    window.press_key(Key::K);
    window.assert_has_label("Unsaved work cannot be kept");
    std::fs::create_dir(directory.get_file_path("drafts")).unwrap();
    drop(window);
    assert_eq!(open_only_draft(&directory).saved_analyses.pinned_runs.len(), 1);
}

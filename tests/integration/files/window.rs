//! Importing, opening and saving files in the window.

mod recovery;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use eframe::egui::{self, Event, Key};
use egui_kittest::kittest::Queryable;
use neurostep::app::{App, AppDirectories, Preferences};
use neurostep::experiment::Experiment;
use neurostep::i18n::Language;
use neurostep::models::ModelKind;

use super::FLOWERS_CSV;
use crate::support::{TestDirectory, assert_contains_all};
use crate::window::AppHarness;

/// A dropped file that provides only its path.
#[derive(Debug)]
struct DroppedPath(PathBuf);

impl egui::DroppedFile for DroppedPath {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        Err("DroppedPath has no contents: read the file at its path".into())
    }
}

fn create_app_directories(directory: &TestDirectory) -> AppDirectories {
    AppDirectories {
        config_directory: directory.get_file_path("settings"),
        autosave_directory: directory.get_file_path("drafts"),
    }
}

impl AppHarness {
    /// Starts the application with its preferences and autosave files in `directory`.
    fn launch_in_directory(directory: &TestDirectory) -> Self {
        Self::launch_with_experiment(directory, None)
    }

    fn launch_with_experiment(directory: &TestDirectory, experiment: Option<Experiment>) -> Self {
        let preferences = Preferences { language: Language::En, ..Preferences::default() };
        Self::new(|context| {
            App::new(context, experiment, preferences).with_directories(create_app_directories(directory))
        })
    }

    /// Clicks the last widget whose label is `label`, which belongs to the dialog if one is open.
    fn click_last_with_label(&mut self, label: &str) {
        self.0.get_all_by_label(label).last().unwrap().click_accesskit();
        self.wait_until_idle();
    }

    fn click_label_containing(&mut self, text: &str) {
        self.0.get_by_label_contains(text).click();
        self.wait_until_idle();
    }

    /// Clicks the item of the File menu whose label contains `text`.
    fn click_file_menu_item(&mut self, text: &str) {
        self.click_last_with_label("File");
        self.click_label_containing(text);
    }

    pub(super) fn drop_file(&mut self, path: impl Into<PathBuf>) {
        self.0.input_mut().dropped_files.push(Arc::new(DroppedPath(path.into())));
        self.wait_until_idle();
    }

    fn paste_flowers_table(&mut self) {
        self.send_event(Event::Paste(FLOWERS_CSV.replace(',', "\t")));
        self.click_last_with_label("Import");
    }

    fn save_as(&mut self, path: &Path) {
        self.click_file_menu_item("Save by path");
        self.send_event(Event::Text(path.display().to_string()));
        self.press_key(Key::Enter);
    }

    /// The sample count and the feature count.
    fn get_data_shape(&self) -> [usize; 2] {
        [self.count_samples(), self.get_config().data.count_features()]
    }
}

#[test]
fn dropped_table_is_previewed_and_column_can_be_excluded() {
    let directory = TestDirectory::new();
    let mut window = AppHarness::launch_in_directory(&directory);
    window.drop_file(directory.write_file("flowers.csv", FLOWERS_CSV.replace("1.5", "wide")));
    window.assert_has_label("“wide” is not a number");
    window.click_last_with_label("width");
    window.assert_has_label("5 samples with 1 input");
    window.click_last_with_label("Import");
    assert_eq!(window.get_data_shape(), [5, 1]);
}

#[test]
fn recent_files_and_theme_persist_after_closing() {
    let directory = TestDirectory::new();
    let mut window = AppHarness::launch_in_directory(&directory);
    window.drop_file(directory.write_file("flowers.csv", FLOWERS_CSV));
    window.click_last_with_label("Import");
    window.press_key(Key::D);
    drop(window);
    let state = create_app_directories(&directory).load_state();
    assert_eq!(state.recent_files, [directory.get_file_path("flowers.csv")]);
    assert_ne!(state.preferences.is_dark_theme, None);
}

#[test]
fn invalid_dropped_files_show_errors_and_keep_current_data() {
    let directory = TestDirectory::new();
    let mut window = AppHarness::launch_in_directory(&directory);
    window.paste_flowers_table();
    window.drop_file(directory.write_file("lab.toml", "[perceptron]\nrate = 'fast'"));
    window.assert_has_label("line 2");
    image::GrayImage::new(9000, 1).save(directory.get_file_path("wide.png")).unwrap();
    window.drop_file(directory.get_file_path("wide.png"));
    window.assert_has_label("8192 pixels");
    assert_eq!(window.get_data_shape(), [5, 2]);
}

/// Returns a window in which an opened file has replaced the unsaved, pasted [`FLOWERS_CSV`].
fn open_file_over_unsaved_import(directory: &TestDirectory) -> AppHarness {
    let mut window = AppHarness::launch_in_directory(directory);
    window.paste_flowers_table();
    window.press_key(Key::ArrowRight);
    window.drop_file(directory.write_file("other.toml", "data.shape = 'and'\n[perceptron]"));
    assert_eq!(window.get_data_shape(), [4, 2]);
    window
}

#[test]
fn autosave_file_of_open_window_is_not_offered() {
    let directory = TestDirectory::new();
    let _open_window = open_file_over_unsaved_import(&directory);
    AppHarness::launch_in_directory(&directory).assert_no_label("Unsaved work");
}

#[test]
fn autosave_file_is_offered_at_next_launch_until_saved() {
    let directory = TestDirectory::new();
    drop(open_file_over_unsaved_import(&directory));

    let mut window = AppHarness::launch_in_directory(&directory);
    window.click_last_with_label("Restore");
    assert_eq!((window.get_data_shape(), window.get_config().model_kind), ([5, 2], ModelKind::Perceptron));
    window.save_as(&directory.get_file_path("restored"));
    drop(window);
    let saved_run = directory.open_experiment("restored.toml", &[]).unwrap().run;
    assert_eq!(saved_run.get_config_after_all_edits().data.count_samples(), 5);
    AppHarness::launch_in_directory(&directory).assert_no_label("Unsaved work");
}

#[test]
fn save_as_replaces_existing_file_only_after_confirmation() {
    let directory = TestDirectory::new();
    directory.write_file("lab.toml", "previous");
    let mut window = AppHarness::launch_in_directory(&directory);
    window.save_as(&directory.get_file_path("lab.toml"));
    assert_eq!(directory.read_file("lab.toml"), "previous");
    window.click_last_with_label("Replace");
    window.press_key(Key::ArrowRight);
    window.press_shortcut(Key::S);
    assert_eq!(directory.open_experiment("lab.toml", &[]).unwrap().run.get_step_count(), 1);
}

#[test]
fn save_does_not_overwrite_externally_modified_file() {
    let directory = TestDirectory::new();
    let mut window = AppHarness::launch_in_directory(&directory);
    window.save_as(&directory.get_file_path("lab.toml"));
    let path = directory.write_file("lab.toml", "# edited by hand");
    File::options().write(true).open(path).unwrap().set_modified(UNIX_EPOCH).unwrap();
    window.press_shortcut(Key::S);
    window.assert_has_label("Another program");
    assert_contains_all(directory.read_file("lab.toml"), &["by hand"]);
}

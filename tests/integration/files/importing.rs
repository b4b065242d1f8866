//! Scaling and retained settings after a table import, and the orientation of an imported photo.

use std::sync::Arc;

use eframe::egui::{Event, Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use image::codecs::jpeg::JpegEncoder;
use image::{GrayImage, ImageEncoder, Luma, imageops};
use neurostep::data::edit::{RowChange, RowTarget};
use neurostep::data::{ScalingMethod, Split};
use neurostep::engine::Run;
use neurostep::experiment::{Experiment, Overrides};
use neurostep::models::backprop::BackpropSettings;
use neurostep::models::perceptron::PerceptronSettings;
use neurostep::models::{Change, ExperimentConfig, GeneralSettings, ModelKind, StateEdit};
use neurostep::settings::{SettingValue, SettingsMap};
use serde_json::json;

use super::{TestDirectory, assert_contains_all, import_dataset};
use crate::support::{parse_experiment_run, parse_overrides, run_cli, run_to_completion};
use crate::window::AppHarness;

/// Li Hang's example 2.1.
const THREE_POINTS_CSV: &str = "x1,x2,y\n3,3,1\n4,3,1\n1,1,-1\n";
const CONSTANT_INPUT_CSV: &str = "x0,x1,y\n-1,1,A\n-1,2,A\n-1,4,B\n-1,5,B\n";
const SINGLE_SAMPLE_CSV: &str = "x1,x2,class\n0.5,2,A\n";
const TWO_INPUT_EXPERIMENT_TOML: &str =
    "data.shape = 'and'\n[perceptron]\nrate = 0.2\nweights = [1, 2]\nbias = 3\ntie = 'low'";
const EXPLICIT_WEIGHT_SETTINGS: [(ModelKind, &str); 3] = [
    (ModelKind::Perceptron, "perceptron.weights=[0.1, 0.2]"),
    (ModelKind::Backprop, "backprop.weights=[[[0.1, 0.2]], [[0.3]]]"),
    (ModelKind::Som, "som.weights=[[0.1, 0.2], [0.3, 0.4]]"),
];

fn create_run_from_csv(table: &str, kind: ModelKind, settings: &[&str]) -> Run {
    let directory = TestDirectory::new();
    directory.write_file("table.csv", table);
    let overrides = Overrides { model: Some(kind), ..parse_overrides(settings) };
    Experiment::open_path(&directory.get_file_path("table.csv"), &overrides)
        .unwrap_or_else(|error| panic!("{error}"))
        .run
}

fn get_scaling_method(run: &Run) -> ScalingMethod {
    run.get_config_after_all_edits().scaler.method
}

fn parse_settings(settings: &[&str]) -> SettingsMap {
    parse_overrides(settings).settings.into_iter().collect()
}

/// Returns the settings of the experiment `text` that are retained for the rows of `table`.
fn select_retained_settings(text: &str, table: &str) -> SettingsMap {
    parse_experiment_run(text)
        .get_config_after_all_edits()
        .select_retained_settings(&Arc::new(import_dataset(table, &[])))
}

/// Clicks the last widget with `label`, which belongs to the dialog if one is open.
fn click_last_with_label(harness: &mut AppHarness, label: &str) {
    harness.0.get_all_by_label(label).last().unwrap().click_accesskit();
    harness.wait_until_idle();
}

/// Opens the example `name`, and pastes `table` to open the import preview.
fn open_import_preview(name: &str, table: &str) -> AppHarness {
    let mut harness = AppHarness::open_experiment(name);
    harness.0.event(Event::Paste(table.replace(',', "\t")));
    harness.wait_until_idle();
    harness
}

/// Selects `option` in the combo box labeled `label`.
fn select_option(harness: &mut AppHarness, label: &str, option: &str) {
    harness.0.get_by_role_and_label(Role::ComboBox, label).click();
    harness.wait_until_idle();
    click_last_with_label(harness, option);
}

#[track_caller]
fn assert_label_presence(harness: &AppHarness, label: &str, expected: bool) {
    assert_eq!(harness.has_label(label), expected, "presence of a label that contains {label:?}");
}

fn get_perceptron_rate(run: &Run) -> &SettingValue {
    run.get_config_after_all_edits().resolved_settings.get_value(PerceptronSettings::KEYS.learning_rate)
}

/// Runs `model` on `CONSTANT_INPUT_CSV` from the command line, and returns its standard error output.
fn capture_cli_stderr(model: &str) -> String {
    let directory = TestDirectory::new();
    let path = directory.write_file("table.csv", CONSTANT_INPUT_CSV);
    String::from_utf8(run_cli(&["run", &path, "--model", model]).stderr).unwrap()
}

#[test]
fn imported_perceptron_exercise_matches_textbook_weights() {
    let result =
        run_to_completion(create_run_from_csv(THREE_POINTS_CSV, ModelKind::Perceptron, &["perceptron.rule=mistake"]))
            .build_results();
    assert_eq!((&result["weights"], &result["bias"]), (&json!([1.0, 1.0]), &json!(-3.0)));
}

#[test]
fn explicit_weights_disable_default_scaling() {
    for (kind, weights) in EXPLICIT_WEIGHT_SETTINGS {
        assert_eq!(
            get_scaling_method(&create_run_from_csv(CONSTANT_INPUT_CSV, kind, &[weights])),
            ScalingMethod::None,
            "{kind:?}"
        );
    }
}

#[test]
fn weights_set_after_import_disable_default_scaling() {
    for (kind, weights) in EXPLICIT_WEIGHT_SETTINGS {
        let mut run = create_run_from_csv(CONSTANT_INPUT_CSV, kind, &[]);
        let (key, value) = parse_overrides(&[weights]).settings.remove(0);
        run.apply_changes(&[Change::SetSetting(key, value)]).unwrap();
        assert_eq!(get_scaling_method(&run), ScalingMethod::None, "{kind:?}");
    }
}

#[test]
fn explicit_scaling_applies_with_explicit_weights() {
    for (kind, weights) in EXPLICIT_WEIGHT_SETTINGS {
        let run = create_run_from_csv(CONSTANT_INPUT_CSV, kind, &[weights, "data.scale=min-max"]);
        assert_eq!(get_scaling_method(&run), ScalingMethod::MinMax, "{kind:?}");
    }
}

#[test]
fn weight_edit_at_step_0_preserves_scaling() {
    for (kind, expected) in [
        (ModelKind::Perceptron, ScalingMethod::None),
        (ModelKind::Backprop, ScalingMethod::Standard),
        (ModelKind::Som, ScalingMethod::Standard),
    ] {
        let mut run = create_run_from_csv(THREE_POINTS_CSV, kind, &[]);
        run.apply_changes(&[Change::EditState(StateEdit::SetValues(vec![(0, 0.5)]))]).unwrap();
        assert_eq!((get_scaling_method(&run), run.get_model().get_editable_values()[0]), (expected, 0.5), "{kind:?}");
    }
}

#[test]
fn model_switch_applies_default_scaling_of_new_model() {
    let mut run = create_run_from_csv(THREE_POINTS_CSV, ModelKind::Backprop, &[]);
    for (kind, expected) in [(ModelKind::Perceptron, ScalingMethod::None), (ModelKind::Som, ScalingMethod::Standard)] {
        run.apply_changes(&[Change::SwitchModel(kind)]).unwrap();
        assert_eq!(get_scaling_method(&run), expected, "{kind:?}");
    }
}

#[test]
fn single_sample_is_not_scaled() {
    for (kind, _) in EXPLICIT_WEIGHT_SETTINGS {
        let run = create_run_from_csv(SINGLE_SAMPLE_CSV, kind, &[]);
        let config = run.get_config_after_all_edits();
        assert_eq!(config.scaler.inputs.scale_rows(config.data.train.get_all_inputs()), [0.5, 2.0], "{kind:?}");
    }
}

#[test]
fn adding_rows_to_single_sample_does_not_enable_scaling() {
    let mut run = create_run_from_csv(SINGLE_SAMPLE_CSV, ModelKind::Backprop, &[]);
    let addition = RowChange::Add { split: Split::Train, inputs: vec![3.0, 4.0], target: RowTarget::Label("B".into()) };
    run.apply_changes(&[Change::EditRows(addition)]).unwrap();
    run.seek_to_step(4);
    run.apply_changes(&[Change::set_setting(BackpropSettings::KEYS.learning_rate, 0.25)]).unwrap();
    assert_eq!((run.get_step_count(), get_scaling_method(&run)), (4, ScalingMethod::None));
}

#[test]
fn saved_sweep_config_retains_its_resolved_scaling() {
    let saved_config = create_run_from_csv(THREE_POINTS_CSV, ModelKind::Perceptron, &["data.scale=standard"])
        .get_config_after_all_edits()
        .clone();
    let explicit_settings = parse_settings(&["data.source=table.csv"]);
    let restored_config = ExperimentConfig::from_saved(
        ModelKind::Perceptron,
        explicit_settings,
        &saved_config.resolved_settings,
        saved_config.data.clone(),
    )
    .unwrap();
    let trial =
        Run::new(&restored_config.apply_changes(&[Change::set_setting(GeneralSettings::KEYS.seed, 2)]).unwrap())
            .unwrap();
    assert_eq!(get_scaling_method(&trial), ScalingMethod::Standard);
}

#[test]
fn cli_reports_enabled_scaling() {
    assert_contains_all(capture_cli_stderr("backprop"), &["standardized", "data.scale", "become 0: x0"]);
}

#[test]
fn cli_does_not_report_disabled_scaling() {
    assert_eq!(capture_cli_stderr("perceptron"), "");
}

#[test]
fn initial_weights_and_bias_are_retained_for_same_input_count() {
    let expected = ["perceptron.rate=0.2", "perceptron.tie=low", "perceptron.weights=[1, 2]", "perceptron.bias=3"];
    assert_eq!(select_retained_settings(TWO_INPUT_EXPERIMENT_TOML, THREE_POINTS_CSV), parse_settings(&expected));
}

#[test]
fn initial_weights_and_bias_are_discarded_for_different_input_count() {
    let actual = select_retained_settings(TWO_INPUT_EXPERIMENT_TOML, "a,b,c,y\n1,2,3,A\n4,5,7,B\n");
    assert_eq!(actual, parse_settings(&["perceptron.rate=0.2", "perceptron.tie=low"]));
}

#[test]
fn dataset_specific_settings_are_not_retained() {
    let settings = "rate = 0.2\norder = [2, 1]\npositive = 'B'\ntrue_boundary = [1, 1, 1]";
    let text = format!("title = 'AND'\ndata.shape = 'and'\n[perceptron]\n{settings}");
    assert_eq!(
        select_retained_settings(&text, "x1,x2,y\n3,3,A\n4,3,A\n1,1,B\n"),
        parse_settings(&["perceptron.rate=0.2"])
    );
}

#[test]
fn regression_output_settings_are_not_retained_for_classification() {
    let text = "data.formula = 'x'\n[backprop]\nhidden = [3]\noutput = 'linear'\nloss = 'squared'";
    assert_eq!(select_retained_settings(text, THREE_POINTS_CSV), parse_settings(&["backprop.hidden=[3]"]));
}

#[test]
fn pasting_retains_learning_rate() {
    let mut harness = open_import_preview("two-groups", THREE_POINTS_CSV);
    assert_label_presence(&harness, "Settings kept", true);
    click_last_with_label(&mut harness, "Import");
    assert_eq!(harness.get_run().get_config_after_all_edits().data.count_samples(), 3);
    assert_eq!(get_perceptron_rate(harness.get_run()), &SettingValue::from(0.1));
}

#[test]
fn pasting_does_not_scale_perceptron_inputs() {
    let mut harness = open_import_preview("two-groups", THREE_POINTS_CSV);
    assert_label_presence(&harness, "standardized", false);
    click_last_with_label(&mut harness, "Import");
    assert_eq!(get_scaling_method(harness.get_run()), ScalingMethod::None);
}

#[test]
fn preview_can_import_with_default_settings() {
    let mut harness = open_import_preview("two-groups", THREE_POINTS_CSV);
    select_option(&mut harness, "Settings", "Defaults");
    click_last_with_label(&mut harness, "Import");
    assert_eq!(get_perceptron_rate(harness.get_run()), &SettingValue::from(1));
}

#[test]
fn preview_reports_scaling() {
    let harness = open_import_preview("xor", CONSTANT_INPUT_CSV);
    assert_label_presence(&harness, "standardized", true);
    assert_label_presence(&harness, "become 0: x0", true);
}

#[test]
fn settings_panel_can_disable_import_scaling() {
    let mut harness = open_import_preview("xor", CONSTANT_INPUT_CSV);
    click_last_with_label(&mut harness, "Import");
    assert_eq!(get_scaling_method(harness.get_run()), ScalingMethod::Standard);
    select_option(&mut harness, "Scaling", "None");
    assert_eq!(get_scaling_method(harness.get_run()), ScalingMethod::None);
}

#[test]
fn undoing_test_split_after_training_restarts_run() {
    let mut harness = AppHarness::open_experiment("iris");
    let initial_dataset = harness.get_run().get_config_after_all_edits().data.clone();
    harness.0.get_by_role_and_label(Role::TextInput, "Test share %").click();
    harness.wait_until_idle();
    harness.press_key_with_modifiers(Modifiers::COMMAND, Key::A);
    harness.0.event(Event::Text("10".into()));
    harness.press_key(Key::Enter);
    assert_eq!(
        [initial_dataset.test.count_rows(), harness.get_run().get_config_after_all_edits().data.test.count_rows()],
        [45, 15]
    );
    harness.press_key(Key::ArrowRight);
    assert_eq!(harness.get_run().get_step_count(), 1);
    harness.press_key_with_modifiers(Modifiers::COMMAND, Key::Z);
    assert_eq!(
        (harness.get_run().get_max_reached_step(), &harness.get_run().get_config_after_all_edits().data),
        (0, &initial_dataset)
    );
}

/// Drops `pixels` as a JPEG with this EXIF `orientation` on a Hopfield network, and returns its unit states.
fn import_image_by_drag_and_drop(pixels: &GrayImage, orientation: u8) -> Vec<f64> {
    let directory = TestDirectory::new();
    let mut jpeg = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, 100);
    // A little-endian TIFF header and one directory entry: tag 0x0112, type SHORT, count 1.
    let exif = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0".as_slice(), &[orientation], &[0; 7]].concat();
    encoder.set_exif_metadata(exif).unwrap();
    encoder.encode_image(pixels).unwrap();
    let mut harness = AppHarness::open_experiment("letters");
    harness.drop_file(directory.write_file("photo.jpg", jpeg));
    harness.get_run().get_model().get_editable_values()
}

#[test]
fn dropped_photo_is_rotated_by_exif_orientation() {
    const EXIF_UPRIGHT: u8 = 1;
    const EXIF_ROTATE_90: u8 = 6;
    let letter_l = GrayImage::from_fn(80, 80, |x, y| Luma([if x < 24 || y >= 56 { 0 } else { 255 }]));
    let expected = import_image_by_drag_and_drop(&letter_l, EXIF_UPRIGHT);
    let rotated = imageops::rotate270(&letter_l);
    assert_ne!(import_image_by_drag_and_drop(&rotated, EXIF_UPRIGHT), expected);
    assert_eq!(import_image_by_drag_and_drop(&rotated, EXIF_ROTATE_90), expected);
}

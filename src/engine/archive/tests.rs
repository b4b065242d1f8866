//! Tests of [`Run::from_archive`]: one valid archive, and one corruption of it for each rejected condition.

use super::*;
use crate::data::Split;
use crate::engine::test_support::{create_lms_perceptron_run, create_lms_xor_run_at_step, create_xor_dataset};
use crate::error::Error;
use crate::models::Change;
use crate::models::backprop::BackpropSettings;
use crate::models::perceptron::PerceptronSettings;
use crate::settings::SettingValue;

const EDIT_STEP: u64 = 5;
const CURRENT_STEP: u64 = 10;
const RATE_KEY: &str = PerceptronSettings::KEYS.learning_rate.name;

/// A run at `CURRENT_STEP`, with one edit at `EDIT_STEP`.
fn create_edited_run() -> Run {
    let mut run = create_lms_xor_run_at_step(EDIT_STEP);
    run.apply_changes(&[Change::set_setting(RATE_KEY, 0.05)]).unwrap();
    run.seek_to_step(CURRENT_STEP);
    run
}

fn create_empty_edit(step: u64) -> RecordedEdit {
    RecordedEdit { step, settings: Vec::new(), dataset_patch: None, state_edits: Vec::new() }
}

/// The error of restoring the archive of [`create_edited_run`] after `corrupt_archive` has modified it.
fn get_restore_error(corrupt_archive: impl FnOnce(&mut RunArchive)) -> Option<Error> {
    let mut archive = create_edited_run().to_archive(&mut ArchiveEncoder::default());
    corrupt_archive(&mut archive);
    Run::from_archive(archive, &mut ArchiveDecoder::default()).err()
}

fn get_edit_error(edit: RecordedEdit) -> Option<Error> {
    get_restore_error(|archive| archive.edits.push(InlineOrIndex::Inline(Arc::new(edit))))
}

fn get_setting_edit_error(key: &str, value: impl Into<SettingValue>) -> Option<Error> {
    get_edit_error(RecordedEdit { settings: vec![(key.into(), value.into())], ..create_empty_edit(EDIT_STEP) })
}

fn get_patch_edit_error(patch: DatasetPatch) -> Option<Error> {
    get_edit_error(RecordedEdit { dataset_patch: Some(patch), ..create_empty_edit(EDIT_STEP) })
}

/// XOR with an additional row whose class index is out of range.
fn create_inconsistent_dataset() -> Dataset {
    let mut data = create_xor_dataset(2);
    data.push_row(Split::Train, &[0.5, 0.5], &[7.0]);
    data
}

fn create_inconsistent_patch() -> DatasetPatch {
    DatasetPatch::compute_diff(&create_xor_dataset(2), &create_inconsistent_dataset())
}

fn create_three_feature_patch() -> DatasetPatch {
    DatasetPatch::compute_diff(&create_xor_dataset(3), &create_xor_dataset(3))
}

#[track_caller]
fn assert_corruption_error(error: Option<Error>) {
    assert_eq!(error, Some(create_corruption_error()));
}

#[track_caller]
fn assert_error_names_key(error: Option<Error>, expected_key: &str) {
    assert_eq!(error.and_then(|error| error.location.key).as_deref(), Some(expected_key));
}

#[test]
fn valid_archive_restores_identical_state() {
    let run = create_edited_run();
    let restored_run =
        Run::from_archive(run.to_archive(&mut ArchiveEncoder::default()), &mut ArchiveDecoder::default()).unwrap();
    assert_eq!(restored_run.model.serialize_state(), run.model.serialize_state());
}

#[test]
fn archive_stores_checkpoints_at_previous_and_current_step() {
    let archive = create_edited_run().to_archive(&mut ArchiveEncoder::default());
    let steps: Vec<_> = archive.checkpoints.iter().map(|(step, _)| *step).collect();
    assert_eq!(steps, [0, CURRENT_STEP - 1, CURRENT_STEP]);
}

#[test]
fn unknown_model_name_is_rejected() {
    assert_corruption_error(get_restore_error(|archive| archive.model_name = "unknown".into()));
}

#[test]
fn out_of_range_dataset_index_is_rejected() {
    assert_corruption_error(get_restore_error(|archive| archive.data = InlineOrIndex::Index(0)));
}

#[test]
fn inconsistent_dataset_is_rejected() {
    let data = InlineOrIndex::Inline(Arc::new(create_inconsistent_dataset()));
    assert_corruption_error(get_restore_error(|archive| archive.data = data));
}

#[test]
fn initial_patch_with_different_feature_count_is_rejected() {
    assert_corruption_error(get_restore_error(|archive| archive.data_patch = Some(create_three_feature_patch())));
}

#[test]
fn initial_patch_that_produces_inconsistent_dataset_is_rejected() {
    assert_corruption_error(get_restore_error(|archive| archive.data_patch = Some(create_inconsistent_patch())));
}

#[test]
fn invalid_initial_setting_is_rejected() {
    let error = get_restore_error(|archive| Arc::make_mut(&mut archive.resolved_settings).set_value(RATE_KEY, -1.0));
    assert_error_names_key(error, RATE_KEY);
}

#[test]
fn initial_config_that_model_rejects_is_rejected() {
    let key = PerceptronSettings::KEYS.initial_weights.name;
    let error = get_restore_error(|archive| Arc::make_mut(&mut archive.resolved_settings).set_value(key, vec![1.0; 5]));
    assert_error_names_key(error, key);
}

#[test]
fn current_step_beyond_max_step_is_rejected() {
    assert_corruption_error(get_restore_error(|archive| archive.max_reached_step = CURRENT_STEP - 1));
}

#[test]
fn max_step_at_step_limit_is_rejected() {
    assert_corruption_error(get_restore_error(|archive| archive.max_reached_step = MAX_STEP_EXCLUSIVE));
}

#[test]
fn history_with_inconsistent_lengths_is_rejected() {
    let history = r#"{"names": ["train_error"], "pace": "Never", "steps": [0, 1], "epochs": [0, 0], "values": [1.0]}"#;
    assert_corruption_error(get_restore_error(|archive| archive.history = serde_json::from_str(history).unwrap()));
}

#[test]
fn out_of_range_edit_index_is_rejected() {
    assert_corruption_error(get_restore_error(|archive| archive.edits.push(InlineOrIndex::Index(1))));
}

#[test]
fn unsorted_edits_are_rejected() {
    assert_corruption_error(get_edit_error(create_empty_edit(EDIT_STEP - 1)));
}

#[test]
fn edit_of_unknown_setting_is_rejected() {
    assert_corruption_error(get_setting_edit_error("unknown", 1.0));
}

#[test]
fn edit_with_invalid_setting_value_is_rejected() {
    assert_error_names_key(get_setting_edit_error(RATE_KEY, -1.0), RATE_KEY);
}

#[test]
fn edit_after_last_checkpoint_is_validated() {
    let edit = RecordedEdit { settings: vec![(RATE_KEY.into(), (-1.0).into())], ..create_empty_edit(CURRENT_STEP) };
    assert_error_names_key(get_edit_error(edit), RATE_KEY);
}

#[test]
fn edit_with_config_that_model_rejects_is_rejected() {
    let key = PerceptronSettings::KEYS.initial_weights.name;
    assert_error_names_key(get_setting_edit_error(key, vec![1.0; 5]), key);
}

#[test]
fn edit_that_is_incompatible_with_state_is_rejected() {
    let config = ExperimentConfig::new(ModelKind::Backprop, SettingsMap::default(), Arc::new(create_xor_dataset(2)));
    let mut archive = Run::new(&config.unwrap()).unwrap().to_archive(&mut ArchiveEncoder::default());
    let settings = vec![(BackpropSettings::KEYS.hidden_sizes.into(), vec![3, 3, 3].into())];
    archive.edits.push(InlineOrIndex::Inline(Arc::new(RecordedEdit { settings, ..create_empty_edit(0) })));
    assert_corruption_error(Run::from_archive(archive, &mut ArchiveDecoder::default()).err());
}

#[test]
fn edit_patch_with_different_feature_count_is_rejected() {
    assert_corruption_error(get_patch_edit_error(create_three_feature_patch()));
}

#[test]
fn edit_patch_that_produces_inconsistent_dataset_is_rejected() {
    assert_corruption_error(get_patch_edit_error(create_inconsistent_patch()));
}

#[test]
fn unsorted_checkpoints_are_rejected() {
    assert_corruption_error(get_restore_error(|archive| archive.checkpoints.reverse()));
}

#[test]
fn missing_checkpoint_at_previous_step_is_rejected() {
    let error = get_restore_error(|archive| archive.checkpoints.retain(|(step, _)| *step != CURRENT_STEP - 1));
    assert_corruption_error(error);
}

#[test]
fn truncated_checkpoint_is_rejected() {
    assert_corruption_error(get_restore_error(|archive| archive.checkpoints[0].1.truncate(8)));
}

#[test]
fn checkpoint_with_different_weight_count_is_rejected() {
    let state = create_lms_perceptron_run(create_xor_dataset(3)).model.serialize_state();
    assert_corruption_error(get_restore_error(|archive| archive.checkpoints[0].1 = state.into()));
}

#[test]
fn checkpoint_with_mismatched_step_count_is_rejected() {
    assert_corruption_error(get_restore_error(|archive| archive.checkpoints[0].0 = 1));
}

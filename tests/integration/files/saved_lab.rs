//! Saving pinned runs and sweeps: shared rows, the reader's limits, and a damaged `saved.lab`, the key that
//! stores them in an experiment file.

use std::io::{Read, Write};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use neurostep::data::{Dataset, Split, TargetKind};
use neurostep::engine::sweep::{Sweep, SweepAxis, SweepChart, SweepConfig};
use neurostep::engine::{Progress, Run};
use neurostep::experiment::Experiment;
use neurostep::models::{Change, ExperimentConfig, ModelKind};

use crate::support::{TestDirectory, assert_contains_all, create_add_sample_change, parse_experiment_run, run_cli};
use crate::window::AppHarness;

/// The text that precedes the Base64 data of `saved.lab`.
const ANALYSES_PREFIX: &str = "lab = '''\n";
const ROW_COUNT: usize = 40_000;

fn create_moons_experiment_at_step_3(row_count: usize) -> Experiment {
    let text =
        format!("title = '西瓜'\ndata = {{ shape = 'moons', count = {row_count} }}\nstop.steps = 9\n[perceptron]");
    let mut run = parse_experiment_run(&text);
    run.seek_to_step(3);
    Experiment::new(run, Default::default())
}

fn add_pinned_run(experiment: &mut Experiment) {
    experiment.saved_analyses.pinned_runs.push(Arc::new(experiment.run.clone()));
}

fn add_sweep(experiment: &mut Experiment) {
    let config = experiment.run.get_config_after_all_edits();
    let axis = SweepAxis::parse_cli_argument(config, "perceptron.rate", "0.25,0.5").unwrap();
    let sweep = SweepConfig::new(config, vec![axis], 1).unwrap().run_sweep(Progress::default().create_scope()).unwrap();
    experiment.saved_analyses.sweep_charts.push(SweepChart::new(sweep, None));
}

fn parse_experiment_with_analyses(text: &str) -> Experiment {
    Experiment::parse_toml(text, &Default::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// Asserts that `saved_analyses` adds less than 10% to the file size, and that every run is restored.
#[track_caller]
fn assert_rows_are_stored_once(experiment: &Experiment) {
    let text = experiment.to_toml();
    let base_length = Experiment::new(experiment.run.clone(), Default::default()).to_toml().len();
    assert!(text.len() < base_length * 11 / 10, "{} bytes with saved_analyses, {base_length} without", text.len());
    let expected = &experiment.saved_analyses;
    let actual = parse_experiment_with_analyses(&text).saved_analyses;
    assert_eq!(
        (actual.pinned_runs.len(), actual.sweep_charts.len()),
        (expected.pinned_runs.len(), expected.sweep_charts.len())
    );
    for (index, (actual, expected)) in actual.pinned_runs.iter().zip(&expected.pinned_runs).enumerate() {
        assert!(
            actual.get_config_after_all_edits().data == expected.get_config_after_all_edits().data,
            "the rows of pinned run {index} differ"
        );
        assert_eq!(actual.get_model().serialize_state(), expected.get_model().serialize_state());
    }
}

#[test]
fn pinned_runs_and_sweeps_share_rows_in_file() {
    let mut experiment = create_moons_experiment_at_step_3(ROW_COUNT);
    (0..8).for_each(|_| add_pinned_run(&mut experiment));
    add_sweep(&mut experiment);
    assert_rows_are_stored_once(&experiment);
}

#[test]
fn runs_that_start_from_edited_rows_store_only_difference() {
    let mut experiment = create_moons_experiment_at_step_3(ROW_COUNT);
    for x in 0..4 {
        add_pinned_run(&mut experiment);
        experiment.run.apply_changes(&[create_add_sample_change([x.into(), 3.5], "B"), Change::Restart]).unwrap();
        experiment.run.seek_to_step(3);
    }
    assert_rows_are_stored_once(&experiment);
}

#[test]
fn edit_that_several_runs_share_is_stored_once() {
    let mut experiment = create_moons_experiment_at_step_3(ROW_COUNT);
    let config = experiment.run.get_config_after_all_edits().clone();
    let split_config = ExperimentConfig { data: Arc::new(config.data.split_train_test(0.5, 1)), ..config };
    experiment.run.replace_config(&split_config, Vec::new()).unwrap();
    (0..4).for_each(|_| add_pinned_run(&mut experiment));
    assert_rows_are_stored_once(&experiment);
}

#[test]
fn reopened_runs_share_rows_in_memory_with_or_without_row_edit() {
    for changes in [vec![], vec![create_add_sample_change([1.0, 3.5], "B")]] {
        let mut experiment = create_moons_experiment_at_step_3(50);
        experiment.run.apply_changes(&changes).unwrap();
        add_pinned_run(&mut experiment);
        add_sweep(&mut experiment);
        let Experiment { run, saved_analyses, .. } = parse_experiment_with_analyses(&experiment.to_toml());
        let addresses = [
            saved_analyses.pinned_runs[0].get_config_after_all_edits(),
            &saved_analyses.sweep_charts[0].sweep.config.base_config,
        ]
        .map(|config| Arc::as_ptr(&config.data));
        assert_eq!(addresses, [Arc::as_ptr(&run.get_config_after_all_edits().data); 2], "{changes:?}");
    }
}

#[test]
fn pinned_runs_keep_their_rows_when_main_run_is_given_other_rows() {
    let directory = TestDirectory::new();
    let mut experiment = create_moons_experiment_at_step_3(50);
    add_pinned_run(&mut experiment);
    directory.write_file("lab.toml", experiment.to_toml());
    let reopened = directory.open_experiment("lab.toml", &["data.shape=and", "seed=2"]).unwrap();
    assert_eq!(reopened.run.get_config_after_all_edits().data.count_samples(), 4);
    assert_eq!(
        reopened.saved_analyses.pinned_runs[0].get_config_after_all_edits().data,
        experiment.run.get_config_after_all_edits().data
    );
}

/// A file whose `saved.lab` has two pinned runs with inline rows, as format 1 first stored them, and an unknown field
/// of `padding_mebibytes`.
fn create_file_with_inline_rows(padding_mebibytes: u16) -> String {
    let text = create_moons_experiment_at_step_3(50).to_toml();
    let run_base64: String = text.split("'''").nth(1).unwrap().split_whitespace().collect();
    let mut run_archive = Vec::new();
    GzDecoder::new(&BASE64_STANDARD.decode(run_base64).unwrap()[..]).read_to_end(&mut run_archive).unwrap();
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    // MessagePack: a map of 3 entries, the key "padding", and an array with a 16-bit length.
    let padding_header = [b"\x83\xa7padding\xdc", &padding_mebibytes.to_be_bytes()[..]].concat();
    encoder.write_all(&padding_header).unwrap();
    let padding_item = rmp_serde::to_vec(&serde_bytes::ByteBuf::from(vec![0; 1 << 20])).unwrap();
    (0..padding_mebibytes).for_each(|_| encoder.write_all(&padding_item).unwrap());
    encoder.write_all(&[b"\xa6pinned\x92", &run_archive[..], &run_archive, b"\xa7studies\x90"].concat()).unwrap();
    format!("{text}{ANALYSES_PREFIX}{}\n'''\n", BASE64_STANDARD.encode(encoder.finish().unwrap()))
}

#[test]
fn analyses_with_inline_rows_open_above_512_mib_and_share_rows() {
    let Experiment { run, saved_analyses, source } = parse_experiment_with_analyses(&create_file_with_inline_rows(520));
    assert_eq!(source.saved_analyses_error, None);
    let addresses: Vec<_> =
        saved_analyses.pinned_runs.iter().map(|run| Arc::as_ptr(&run.get_config_after_all_edits().data)).collect();
    assert_eq!(addresses, [Arc::as_ptr(&run.get_config_after_all_edits().data); 2]);
}

#[test]
fn analyses_above_decompressed_size_limit_are_skipped_with_warning() {
    let experiment = parse_experiment_with_analyses(&create_file_with_inline_rows(2049));
    assert_eq!(experiment.run.get_step_count(), 3);
    assert_contains_all(experiment.source.get_saved_analyses_warning().unwrap(), &["saved.lab", "2 GiB"]);
}

#[test]
fn save_is_rejected_if_file_could_not_be_reopened() {
    let mut wide_data = Dataset::new(1025, TargetKind::Labels);
    for class in ["A", "B"] {
        let label = wide_data.get_or_insert_class(class).unwrap();
        wide_data.push_row(Split::Train, &[label; 1025], &[label]);
    }
    let wide_run =
        Run::new(&ExperimentConfig::new(ModelKind::Perceptron, Default::default(), Arc::new(wide_data)).unwrap())
            .unwrap();
    let mut with_invalid_sweep = create_moons_experiment_at_step_3(50);
    let config = SweepConfig::new(with_invalid_sweep.run.get_config_after_all_edits(), Vec::new(), 2).unwrap();
    let sweep = Arc::new(Sweep { config, trials: Vec::new() });
    with_invalid_sweep.saved_analyses.sweep_charts.push(SweepChart { sweep, metric_key: "steps".into() });

    let directory = TestDirectory::new();
    directory.write_file("lab.toml", "previous");
    let path = directory.get_file_path("lab.toml");
    let cases = [(Experiment::new(wide_run, Default::default()), "1024 columns"), (with_invalid_sweep, "saved.lab")];
    for (experiment, cause) in cases {
        for result in [experiment.save_to_file(&path), experiment.write_autosave_file(&path, "# draft\n")] {
            assert_contains_all(result.unwrap_err(), &["lab.toml", "was not saved", cause]);
        }
    }
    assert_eq!(directory.read_file("lab.toml"), "previous");
}

#[test]
fn autosave_header_counts_toward_file_size_limit() {
    let directory = TestDirectory::new();
    let result = create_moons_experiment_at_step_3(50)
        .write_autosave_file(&directory.get_file_path("draft.toml"), &("#".repeat((256 << 20) - 1) + "\n"));
    assert_contains_all(result.unwrap_err(), &["256 MiB", "Remove pinned runs"]);
}

/// Files whose `saved.lab` has a changed character, a changed checksum, binary garbage, and a truncated string.
fn create_damaged_files() -> [Vec<u8>; 4] {
    let mut experiment = create_moons_experiment_at_step_3(50);
    add_pinned_run(&mut experiment);
    let text = experiment.to_toml();
    let (prefix, base64) = text.split_at(text.find(ANALYSES_PREFIX).unwrap() + ANALYSES_PREFIX.len());
    let mut compressed = BASE64_STANDARD.decode(base64.replace(['\n', '\''], "")).unwrap();
    // A gzip stream ends with a 4-byte CRC-32 and a 4-byte length.
    let checksum_index = compressed.len() - 8;
    compressed[checksum_index] ^= 1;
    let [prefix, base64] = [prefix, base64].map(str::as_bytes);
    [
        [prefix, &base64[..40], if base64[40] == b'A' { b"B" } else { b"A" }, &base64[41..]].concat(),
        [prefix, BASE64_STANDARD.encode(compressed).as_bytes(), b"'''\n"].concat(),
        [prefix, &base64[..40], b"\0\xff\x81", &base64[43..]].concat(),
        [prefix, &base64[..130]].concat(),
    ]
}

#[test]
fn damaged_analyses_do_not_affect_main_run() {
    let directory = TestDirectory::new();
    let expected = create_moons_experiment_at_step_3(50).run;
    for (index, bytes) in create_damaged_files().into_iter().enumerate() {
        directory.write_file("lab.toml", bytes);
        let experiment =
            directory.open_experiment("lab.toml", &[]).unwrap_or_else(|error| panic!("file {index}: {error}"));
        assert_eq!(
            experiment.run.get_model().serialize_state(),
            expected.get_model().serialize_state(),
            "file {index}"
        );
        assert_eq!(
            experiment.run.get_config_after_all_edits().resolved_settings,
            expected.get_config_after_all_edits().resolved_settings,
            "file {index}"
        );
        assert_eq!(
            (experiment.saved_analyses.pinned_runs.len(), experiment.source.saved_analyses_error.is_some()),
            (0, true),
            "file {index}"
        );
    }
}

#[test]
fn text_after_truncated_analyses_is_not_discarded() {
    let directory = TestDirectory::new();
    let [.., truncated] = create_damaged_files();
    directory.write_file("lab.toml", [&truncated[..], b"\n# my note\n"].concat());
    assert_contains_all(directory.open_experiment("lab.toml", &[]).err().unwrap(), &["not valid TOML"]);
}

#[test]
fn cli_warns_of_damaged_analyses_and_saves_main_run() {
    let directory = TestDirectory::new();
    let [damaged, ..] = create_damaged_files();
    let path = directory.write_file("lab.toml", damaged);
    let output = run_cli(&["run", &path, "--save", &path]);
    assert_eq!(output.status.code(), Some(0));
    assert_contains_all(
        String::from_utf8_lossy(&output.stderr),
        &["lab.toml", "pinned runs and sweeps", "Saving over this file"],
    );
    let reopened = directory.open_experiment("lab.toml", &[]).unwrap();
    assert_eq!((reopened.run.get_step_count(), reopened.source.saved_analyses_error), (9, None));
}

#[test]
fn window_warns_of_damaged_analyses() {
    let directory = TestDirectory::new();
    let [damaged, ..] = create_damaged_files();
    let window = AppHarness::open_experiment(&directory.write_file("lab.toml", damaged));
    assert_eq!(
        (window.get_run().get_step_count(), window.has_label("pinned runs and sweeps were not loaded")),
        (3, true)
    );
}

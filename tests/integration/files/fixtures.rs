//! Files saved by earlier versions, which every later version must open. Never regenerate them.

use std::path::{Path, PathBuf};

use neurostep::engine::{Run, SavedAnalyses};
use neurostep::experiment::Experiment;
use neurostep::i18n::Language;
use neurostep::models::ModelKind;
use rmpv::Value;

use super::archive::{
    assert_fields_preserved, decode_archive, decode_msgpack, get_array_items, get_field_mut, get_history_columns,
    to_msgpack,
};
use crate::support::run_to_completion;

pub fn get_fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub fn read_fixture(name: &str) -> String {
    std::fs::read_to_string(get_fixture_path(name)).unwrap()
}

/// The file name of every experiment fixture, with the opened experiment.
fn open_fixtures() -> Vec<(String, Experiment)> {
    let names = get_fixture_path("").read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let open_fixture = |name: String| {
        let experiment = Experiment::open_path(&get_fixture_path(&name), &Default::default());
        (name, experiment.unwrap_or_else(|error| panic!("{error}")))
    };
    names.filter(|name| name.ends_with(".toml")).map(open_fixture).collect()
}

/// The step and the serialized state of each checkpoint of a run archive.
fn get_checkpoints(archive: &Value) -> impl Iterator<Item = (u64, &[u8])> {
    get_array_items(&archive["checkpoints"]).iter().map(|pair| (pair[0].as_u64().unwrap(), pair[1].as_slice().unwrap()))
}

/// Asserts that `resaved`, the archive of `run`, has everything that the `stored` archive has.
fn assert_run_preserved(stored: &Value, resaved: &Value, run: &Run, path: &str) {
    // Saving copies checkpoint bytes unparsed, so only deserializing a state shows a renamed or dropped field.
    for (step, bytes) in get_checkpoints(stored) {
        let mut rewound_run = run.clone();
        rewound_run.seek_to_step(step);
        let mut instance =
            rewound_run.get_last_transition().map_or(rewound_run.get_model(), |step| &step.after).clone();
        instance.deserialize_state(bytes).unwrap_or_else(|error| panic!("{path}, checkpoint {step}: {error}"));
        let path = format!("{path}, checkpoint {step}");
        assert_fields_preserved(&decode_msgpack(bytes), &decode_msgpack(&instance.serialize_state()), &path);
    }
    // History columns are compared by name, since a later version may add or reorder metrics.
    let [stored, resaved] = [stored, resaved].map(|archive| {
        let mut normalized = archive.clone();
        *get_field_mut(&mut normalized, "checkpoints") = Value::Nil;
        let history = get_field_mut(&mut normalized, "history");
        *get_field_mut(history, "names") = Value::Nil;
        *get_field_mut(history, "values") = Value::Map(get_history_columns(archive));
        normalized
    });
    assert_fields_preserved(&stored, &resaved, path);
}

#[test]
fn every_model_has_fixture() {
    let kinds: Vec<_> =
        open_fixtures().iter().map(|(_, experiment)| experiment.run.get_config_after_all_edits().model_kind).collect();
    let missing_kinds: Vec<_> = ModelKind::ALL.iter().filter(|kind| !kinds.contains(kind)).collect();
    assert!(missing_kinds.is_empty(), "{missing_kinds:?} have no fixture: see docs/files.md");
}

#[test]
fn every_stored_field_survives_opening_and_saving() {
    for (name, experiment) in open_fixtures() {
        let text = read_fixture(&name);
        let [mut stored, resaved] = [&text, &experiment.to_toml()].map(|text| decode_archive(text, "run"));
        // A fixture's `stop.steps` is raised in `[stop]` after saving, which overrides the archived value.
        let step_limit = text.parse::<toml::Table>().unwrap()["stop"]["steps"].as_integer().unwrap();
        *get_field_mut(get_field_mut(&mut stored, "values"), "stop.steps") = (step_limit as f64).into();
        assert_run_preserved(&stored, &resaved, &experiment.run, &format!("{name}: saved.run"));
    }
}

#[test]
fn every_fixture_rewinds_and_replays_to_its_stored_checkpoints() {
    for (name, Experiment { run, .. }) in open_fixtures() {
        let stored = decode_archive(&read_fixture(&name), "run");
        let mut replayed_run = run.clone();
        replayed_run.seek_to_step(0);
        for (step, bytes) in get_checkpoints(&stored).filter(|(step, _)| *step > 0) {
            (replayed_run.get_step_count()..=step).for_each(|step| replayed_run.seek_to_step(step));
            let state = decode_msgpack(&replayed_run.get_last_transition().unwrap().after.serialize_state());
            assert_fields_preserved(&decode_msgpack(bytes), &state, &format!("{name}, checkpoint {step}"));
        }
        replayed_run.seek_to_step(run.get_step_count());
        assert_eq!(replayed_run.get_model().serialize_state(), run.get_model().serialize_state(), "{name}");
    }
}

#[test]
fn every_fixture_continues_to_its_stored_result() {
    for (name, experiment) in open_fixtures() {
        let mut expected: serde_json::Map<_, _> =
            serde_json::from_str(&read_fixture(&name.replace(".toml", ".json"))).unwrap();
        let actual = run_to_completion(experiment.run).build_results_with_diagnostics(Language::En);
        let get_codes = |diagnostics: &serde_json::Value| -> Vec<_> {
            diagnostics.as_array().unwrap().iter().map(|diagnostic| diagnostic["code"].clone()).collect()
        };
        // A later version may reword a diagnostic or add one.
        let [expected_codes, actual_codes] =
            [&expected.remove("findings").unwrap(), &actual["findings"]].map(get_codes);
        let has_codes = expected_codes.iter().all(|code| actual_codes.contains(code));
        assert!(has_codes, "{name}: expected the diagnostics {expected_codes:?}, found {actual_codes:?}");
        for (key, expected) in &expected {
            assert_eq!(actual.get(key), Some(expected), "{name}: {key}");
        }
    }
}

/// Compares restored values, not the layout of a new `saved.lab`, with the fixture's archive.
fn assert_analyses_restored(stored: &Value, analyses: &SavedAnalyses) {
    let stored_runs = get_array_items(&stored["pinned"]);
    let stored_charts = get_array_items(&stored["studies"]);
    assert_eq!((analyses.pinned_runs.len(), analyses.sweep_charts.len()), (stored_runs.len(), stored_charts.len()));
    for (index, (stored, run)) in stored_runs.iter().zip(&analyses.pinned_runs).enumerate() {
        let resaved = decode_archive(&Experiment::new(Run::clone(run), Default::default()).to_toml(), "run");
        assert_run_preserved(stored, &resaved, run, &format!("saved.lab.pinned[{index}]"));
    }
    for (index, (stored, chart)) in stored_charts.iter().zip(&analyses.sweep_charts).enumerate() {
        let config = &chart.sweep.config;
        let axes: Vec<_> = config.axes.iter().map(|axis| (axis.spec.key, &axis.values)).collect();
        let restored = [
            ("model", config.base_config.model_kind.as_str().into()),
            ("chosen", to_msgpack(&config.base_config.explicit_settings)),
            ("values", to_msgpack(&config.base_config.resolved_settings)),
            ("data", to_msgpack(&config.base_config.data)),
            ("variations", to_msgpack(&axes)),
            ("seeds", config.seed_count.into()),
            ("trials", to_msgpack(&chart.sweep.trials)),
            ("measure", chart.metric_key.as_str().into()),
        ];
        let restored = Value::Map(restored.into_iter().map(|(key, value)| (key.into(), value)).collect());
        assert_fields_preserved(stored, &restored, &format!("saved.lab.studies[{index}]"));
    }
}

#[test]
fn stored_pinned_runs_and_sweeps_survive_opening_and_saving() {
    let mut text = read_fixture("perceptron-pins-and-sweep.toml");
    let stored = decode_archive(&text, "lab");
    for _ in 0..2 {
        let experiment = Experiment::parse_toml(&text, &Default::default()).unwrap();
        assert_eq!((experiment.saved_analyses.pinned_runs.len(), experiment.saved_analyses.sweep_charts.len()), (2, 1));
        assert_analyses_restored(&stored, &experiment.saved_analyses);
        text = experiment.to_toml();
    }
}

/// Every literal of an enumerated setting that a format 1 file can contain.
const STORED_LITERALS: &[(&str, &[&str])] = &[
    ("data.scale", &["none", "min-max", "standard"]),
    ("perceptron.rule", &["error", "mistake", "pocket", "hebb", "lms", "sigmoid"]),
    ("perceptron.order", &["cyclic", "shuffled"]),
    ("perceptron.batch", &["all"]),
    ("perceptron.reduce", &["sum", "mean"]),
    ("perceptron.coding", &["bipolar", "binary"]),
    ("perceptron.tie", &["high", "low"]),
    ("perceptron.error_measure", &["sum", "half-sum", "half-mean", "mean", "absolute"]),
    ("backprop.activation", &["sigmoid", "tanh", "relu", "linear", "step"]),
    ("backprop.output", &["sigmoid", "tanh", "relu", "linear", "step", "softmax"]),
    ("backprop.optimizer", &["sgd", "adam", "levenberg-marquardt"]),
    ("backprop.weights", &["zeros", "uniform", "xavier", "he", "nguyen-widrow"]),
    ("backprop.loss", &["squared", "cross-entropy"]),
    ("backprop.bias_update", &["gradient", "fixed", "net-scaled"]),
    ("backprop.test_scaling", &["training", "own"]),
    ("hopfield.rule", &["hebb", "projection"]),
    ("hopfield.mode", &["async", "sync"]),
    ("hopfield.tie", &["keep", "high", "low"]),
    ("hopfield.diagonal", &["zero", "keep"]),
    ("continuous_hopfield.activation", &["tanh", "sigmoid", "arctan"]),
    ("som.topology", &["rectangular", "hexagonal", "chain", "ring"]),
    ("som.neighbourhood", &["gaussian", "bubble"]),
    ("som.decay", &["none", "linear", "exponential", "inverse", "per-epoch"]),
    ("som.start", &["centre", "uniform", "samples"]),
];

#[test]
fn every_stored_setting_literal_is_accepted() {
    for (key, literals) in STORED_LITERALS {
        let spec = ModelKind::ALL
            .iter()
            .find_map(|kind| kind.find_setting_spec(key))
            .unwrap_or_else(|| panic!("`{key}` is unknown"));
        for &literal in *literals {
            assert_eq!(spec.validate_value(&literal.into()), Ok(()), "{key} = {literal:?}");
        }
    }
}

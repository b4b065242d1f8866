//! Textbook and course experiments in `tests/cases`. `NAME.json` holds the expected results of `NAME.toml`.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value};

use crate::support::run_cli_expecting_success;

const DEFAULT_TOLERANCE: f64 = 1e-9;

/// Compares recursively. `tolerance` is relative for magnitudes above 1 and absolute otherwise.
fn is_approx_equal(actual: &Value, expected: &Value, tolerance: f64) -> bool {
    match (actual, expected) {
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len()
                && actual.iter().zip(expected).all(|(actual, expected)| is_approx_equal(actual, expected, tolerance))
        }
        _ if let (Some(actual), Some(expected)) = (actual.as_f64(), expected.as_f64()) => {
            (actual - expected).abs() <= tolerance * expected.abs().max(1.0)
        }
        _ => actual == expected,
    }
}

#[test]
fn every_reference_case_produces_expected_results() {
    let cases_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let paths = cases_directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let case_paths: Vec<_> = paths.filter(|path| path.extension().unwrap() == "toml").collect();
    assert!(!case_paths.is_empty(), "{cases_directory:?} contains no .toml file");
    for case_path in case_paths {
        let expected_json = fs::read(case_path.with_extension("json")).unwrap();
        let mut expected_results: Map<_, _> = serde_json::from_slice(&expected_json).unwrap();
        let tolerance =
            expected_results.remove("tolerance").and_then(|value| value.as_f64()).unwrap_or(DEFAULT_TOLERANCE);
        let actual_json = run_cli_expecting_success(&["run", case_path.to_str().unwrap(), "--json"]);
        let actual_results: Value = serde_json::from_str(&actual_json).unwrap();
        for (key, expected) in &expected_results {
            let actual = &actual_results[key];
            let is_equal = is_approx_equal(actual, expected, tolerance);
            assert!(is_equal, "{case_path:?}: expected {key} = {expected}, found {actual}");
        }
    }
}

//! Opening a file whose history has different metrics than this version records.

use neurostep::models::ModelKind;
use rmpv::Value;

use super::archive::{
    assert_fields_preserved, decode_archive, get_array_items, get_field_mut, get_history_columns, replace_run_archive,
    to_msgpack,
};
use super::fixtures::read_fixture;
use crate::support::{
    TestDirectory, assert_contains_all, get_metric_history, get_parse_error, parse_experiment_run,
    run_cli_expecting_success, run_to_completion,
};

/// The text of the fixture `name` after `edit` has changed its history columns.
fn edit_history_columns(name: &str, edit: impl FnOnce(&mut Vec<(Value, Value)>)) -> String {
    let text = read_fixture(name);
    let mut archive = decode_archive(&text, "run");
    let mut columns = get_history_columns(&archive);
    edit(&mut columns);
    let row_count = get_array_items(&archive["history"]["steps"]).len();
    let values = (0..row_count).flat_map(|row| columns.iter().map(move |(_, values)| values[row].clone()));
    let history = get_field_mut(&mut archive, "history");
    *get_field_mut(history, "values") = values.collect();
    *get_field_mut(history, "names") = columns.iter().map(|(name, _)| name.clone()).collect();
    replace_run_archive(&text, &archive)
}

/// Continues the run first, so that the comparison covers both stored and new rows.
fn assert_history_matches_fixture(text: &str, name: &str) {
    let [expected, actual] =
        [&read_fixture(name), text].map(|text| to_msgpack(run_to_completion(parse_experiment_run(text)).get_history()));
    assert_fields_preserved(&expected, &actual, &format!("{name}: history"));
}

#[test]
fn reordered_history_columns_are_matched_by_name() {
    for name in ModelKind::ALL.iter().map(|kind| format!("{}.toml", kind.as_str())) {
        assert_history_matches_fixture(&edit_history_columns(&name, |columns| columns.reverse()), &name);
    }
}

#[test]
fn unknown_history_column_is_ignored() {
    let text = edit_history_columns("perceptron.toml", |columns| {
        columns.insert(0, ("removed_metric".into(), columns[1].1.clone()));
    });
    assert_history_matches_fixture(&text, "perceptron.toml");
}

#[test]
fn metric_missing_from_file_has_values_only_at_new_steps() {
    let text = edit_history_columns("perceptron.toml", |columns| columns.retain(|(name, _)| *name != "w1".into()));
    let stored_row_count = parse_experiment_run(&text).get_history().get_steps().len();
    let [expected, actual] =
        [read_fixture("perceptron.toml"), text].map(|text| run_to_completion(parse_experiment_run(&text)));
    let actual_values = get_metric_history(&actual, "w1");
    let (stored_rows, new_rows) = actual_values.split_at(stored_row_count);
    assert!(stored_rows.iter().all(|value| value.is_nan()), "expected only NaN, found {stored_rows:?}");
    assert_eq!(new_rows, &get_metric_history(&expected, "w1")[stored_row_count..]);
    assert_eq!(get_metric_history(&actual, "w2"), get_metric_history(&expected, "w2"));
}

#[test]
fn report_omits_history_values_missing_from_file() {
    let directory = TestDirectory::new();
    for name in ModelKind::ALL.iter().map(|kind| format!("{}.toml", kind.as_str())) {
        let path = directory.write_file(&name, edit_history_columns(&name, Vec::clear));
        run_cli_expecting_success(&["export", &path, "-o", &directory.get_path_string("report.html")]);
        let report = directory.read_file("report.html");
        // Embedded Base64 can contain "NaN" by chance, so only tokens shorter than 8 bytes are checked.
        let mut tokens = report.split([' ', ',', '"', '<', '>']);
        assert_eq!(tokens.find(|token| token.len() < 8 && token.contains("NaN")), None, "{name}");
    }
}

#[test]
fn history_with_too_few_values_is_rejected() {
    let text = read_fixture("perceptron.toml");
    let mut archive = decode_archive(&text, "run");
    let values = get_field_mut(get_field_mut(&mut archive, "history"), "values");
    *values = get_array_items(values)[1..].to_vec().into();
    assert_contains_all(get_parse_error(&replace_run_archive(&text, &archive)), &["saved.run", "damaged"]);
}

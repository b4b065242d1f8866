//! Exporting the history, weights and predictions as CSV and JSON.

use neurostep::export::spreadsheet::{DecimalSeparator, TableKind};
use neurostep::export::{ExportFormat, ExportOptions, ExportSource};
use neurostep::i18n::escape::escape_spreadsheet_cell;
use neurostep::models::ModelKind;
use neurostep::views;
use serde_json::{Value, json};

use super::{
    create_export_options, create_export_source, create_special_characters_source, export_text, export_text_in_format,
    get_column, parse_csv,
};
use crate::support::{
    TestDirectory, assert_contains_all, get_result_f64, load_example_run, run_cli_expecting_error, run_to_completion,
};

fn export_csv_rows(source: &ExportSource, table_kind: TableKind) -> Vec<Vec<String>> {
    let text = export_text(source, &ExportOptions { table_kind, ..create_export_options(ExportFormat::Csv) });
    parse_csv(text.strip_prefix('\u{FEFF}').expect("missing byte order mark, which Excel needs to detect UTF-8"))
}

fn create_eight_points_source() -> ExportSource {
    create_export_source(run_to_completion(load_example_run("eight-points", &[])))
}

fn create_default_example_source(kind: ModelKind) -> ExportSource {
    create_export_source(load_example_run(views::get_model_views(kind).default_example, &[]))
}

fn format_csv_for_locale(locale: &str) -> String {
    DecimalSeparator::from_locale(locale).format_csv([vec![json!("a.b"), json!("是")], vec![json!(-0.5), json!(1e-20)]])
}

#[test]
fn history_spans_first_to_last_step_with_full_precision() {
    let source = create_export_source(run_to_completion(load_example_run("adaline", &["stop.steps=777"])));
    let rows = export_csv_rows(&source, TableKind::History);
    let steps = get_column(&rows, "step");
    assert_eq!((steps.first(), steps.last()), (Some(&"0"), Some(&"777")));
    let final_error: f64 = get_column(&rows, "train_error").last().unwrap().parse().unwrap();
    assert_eq!(final_error, get_result_f64(source.get_run(), "train_error"));
}

#[test]
fn weights_csv_has_one_row_per_parameter() {
    let rows = export_csv_rows(&create_eight_points_source(), TableKind::Weights);
    assert_eq!(rows, [["name", "1", "2"], ["weights", "2", "-1"], ["bias", "1", ""]]);
}

#[test]
fn weights_json_has_one_key_per_parameter() {
    let exported: Value =
        serde_json::from_str(&export_text_in_format(&create_eight_points_source(), ExportFormat::Json)).unwrap();
    assert_eq!(exported["weights"], json!([2.0, -1.0]));
    assert_eq!(exported["bias"], json!(1.0));
}

#[test]
fn predictions_csv_matches_labels_and_results() {
    const TRAIN_COUNT: usize = 8;
    let source = create_eight_points_source();
    let rows = export_csv_rows(&source, TableKind::Predictions);
    let predictions = get_column(&rows, "predicted");
    assert_eq!(predictions[..TRAIN_COUNT], get_column(&rows, "label")[..TRAIN_COUNT]);
    assert_eq!(json!(predictions[TRAIN_COUNT..]), source.get_run().build_results()["predictions"]);
}

#[test]
fn every_model_exports_weights() {
    for &kind in ModelKind::ALL {
        let rows = export_csv_rows(&create_default_example_source(kind), TableKind::Weights);
        assert!(rows.len() > 1, "{kind:?}: expected rows below the header, found {rows:?}");
    }
}

#[test]
fn every_model_with_dataset_exports_one_prediction_per_sample() {
    for &kind in ModelKind::ALL.iter().filter(|kind| kind.uses_data()) {
        let source = create_default_example_source(kind);
        let data = &source.get_run().get_config_at_current_step().data;
        let rows = export_csv_rows(&source, TableKind::Predictions);
        // The first row is the header.
        assert_eq!(rows.len(), 1 + data.count_samples(), "{kind:?}");
        // The columns `set` and `row` precede the inputs and the targets.
        let data_column_count = 2 + data.count_features() + data.train.get_target_count();
        assert!(rows[0].len() > data_column_count, "{kind:?}: no prediction column in {:?}", rows[0]);
    }
}

#[test]
fn class_name_that_looks_like_formula_is_escaped() {
    let rows = export_csv_rows(&create_special_characters_source(), TableKind::Predictions);
    assert_eq!(get_column(&rows, "label"), ["'=1+1", "<b>&|_#^~好瓜😀"]);
}

#[test]
fn cell_escaping_applies_to_formulas_but_not_numbers() {
    let actual = ["-1", "+1", "-A1", " @x", "\t=1", "a=b"].map(escape_spreadsheet_cell);
    assert_eq!(actual, ["-1", "+1", "'-A1", "' @x", "'\t=1", "a=b"]);
}

#[test]
fn decimal_comma_locale_uses_semicolon_delimiter() {
    assert_eq!(format_csv_for_locale("de-DE"), "a.b;是\n-0,5;1e-20\n");
}

#[test]
fn decimal_point_locales_use_comma_delimiter() {
    for locale in ["zh-CN", "en-US", "de-CH", "es-MX", ""] {
        assert_eq!(format_csv_for_locale(locale), "a.b,是\n-0.5,1e-20\n", "{locale:?}");
    }
}

#[test]
fn export_does_not_overwrite_imported_table() {
    const TABLE_CSV: &str = "a,b,class\n0,1,x\n1,0,y\n";
    let directory = TestDirectory::new();
    let path = directory.write_file("data.csv", TABLE_CSV);
    for subcommand in ["export", "sweep"] {
        assert_contains_all(run_cli_expecting_error(&[subcommand, &path, "-o", &path]), &["data.csv"]);
    }
    assert_eq!(directory.read_file("data.csv"), TABLE_CSV);
}

//! The HTML report.

use base64::prelude::{BASE64_STANDARD, Engine};
use insta::assert_snapshot;
use neurostep::engine::Run;
use neurostep::export::{ExportFormat, ExportSource};
use neurostep::i18n::Language;
use neurostep::models::{Change, ModelKind};
use neurostep::views;

use super::{create_export_source, create_special_characters_source, export_text_in_format};
use crate::support::{
    TestDirectory, assert_contains_all, assert_contains_none, load_example_run, parse_experiment_run,
    run_cli_expecting_success, run_to_completion,
};

/// Every substring of `html` between an occurrence of `prefix` and the next `suffix`.
fn extract_delimited_substrings<'a>(html: &'a str, prefix: &str, suffix: &'a str) -> Vec<&'a str> {
    html.split(prefix).skip(1).map(|segment| segment.split_once(suffix).unwrap().0).collect()
}

/// The report of a run with a diagnostic, a comparison and a sweep.
fn export_full_report() -> String {
    let directory = TestDirectory::new();
    let path = directory.get_path_string("report.html");
    let analysis_options = ["--race", "perceptron.rule=hebb,lms", "--vary", "perceptron.rate=0.1,1"];
    run_cli_expecting_success(&[["export", "xor-fails", "-o", &path], analysis_options].concat());
    directory.read_file("report.html")
}

fn load_shuffled_run() -> Run {
    load_example_run("adaline", &["perceptron.order=shuffled", "seed=7"])
}

#[test]
fn report_has_every_section_with_figures_and_diagnostics() {
    let html = export_full_report();
    assert_snapshot!(extract_delimited_substrings(&html, "<h2>", "</h2>").join("\n"), @r"
    Settings
    Data
    Steps by hand
    Figures
    Results
    Findings
    Comparison
    Sweeps
    Experiment file
    ");
    assert_contains_all(&html, &["No straight line separates"]);
    let figure_count = html.matches("<figure").count();
    assert!(figure_count >= 6, "expected at least 6 figures, found {figure_count}");
}

#[test]
fn report_references_no_external_resource() {
    let html = export_full_report();
    let mut urls =
        [" src=\"", " href=\""].iter().flat_map(|attribute| extract_delimited_substrings(&html, attribute, "\""));
    assert_eq!(urls.find(|url| !url.starts_with("data:")), None);
}

#[test]
fn experiment_listing_in_report_reproduces_results() {
    let run = run_to_completion(load_shuffled_run());
    let html = export_text_in_format(&create_export_source(run.clone()), ExportFormat::Html);
    let listing =
        extract_delimited_substrings(&html, "<pre>", "</pre>")[0].replace("&quot;", "\"").replace("&#39;", "'");
    assert_eq!(run_to_completion(parse_experiment_run(&listing)).build_results(), run.build_results());
}

#[test]
fn embedded_file_in_report_reproduces_edited_run() {
    let mut run = load_shuffled_run();
    run.run_steps(30);
    run.apply_changes(&[Change::set_setting("perceptron.rate", 0.2)]).unwrap();
    run.run_until_stopped();
    let html = export_text_in_format(&create_export_source(run.clone()), ExportFormat::Html);
    let bytes =
        BASE64_STANDARD.decode(extract_delimited_substrings(&html, "data:application/toml;base64,", "\"")[0]).unwrap();
    assert_eq!(parse_experiment_run(str::from_utf8(&bytes).unwrap()).build_results(), run.build_results());
    assert_contains_all(html, &["first at step 30", "only a part of the file"]);
}

#[test]
fn report_escapes_user_text() {
    let html = export_text_in_format(&create_special_characters_source(), ExportFormat::Html);
    assert_contains_none(&html, &["<script", "<b>&"]);
    assert_eq!(html.matches("</title>").count(), 1);
    assert_contains_all(&html, &["<h1>&lt;/title&gt;&lt;script&gt;"]);
}

#[test]
fn every_model_exports_chinese_report() {
    for &kind in ModelKind::ALL {
        let run = run_to_completion(load_example_run(views::get_model_views(kind).default_example, &["stop.steps=6"]));
        let source = ExportSource { language: Language::Zh, ..create_export_source(run) };
        assert_contains_all(
            export_text_in_format(&source, ExportFormat::Html),
            &["lang=\"zh-Hans\"", "第 1 步", "<b>图 1"],
        );
    }
}

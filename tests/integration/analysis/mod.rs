//! Run comparisons, parameter sweeps and exports.

mod comparison;
mod image_export;
mod printed_equations;
mod report;
mod solutions;
mod spreadsheets;
mod sweeps;
mod weights;
mod window;

use neurostep::engine::{Progress, Run};
use neurostep::experiment::{Experiment, ExperimentSource};
use neurostep::export::spreadsheet::DecimalSeparator;
use neurostep::export::{ExportFormat, ExportOptions, ExportSource};
use neurostep::i18n::Language;

use crate::support::{parse_experiment_run, run_to_completion};

/// A title and class names that contain markup of every export format.
const SPECIAL_CHARACTERS_TOML: &str = r#"
title = '</title><script>alert(1)</script> \input{x} 100% *a* $b$ [c](d) 西瓜'
[data]
inputs = [[0, 1], [1, 0]]
labels = ['=1+1', '<b>&|_#^~好瓜😀']
[perceptron]
"#;

fn create_special_characters_source() -> ExportSource {
    create_export_source(run_to_completion(parse_experiment_run(SPECIAL_CHARACTERS_TOML)))
}

fn create_export_source(run: Run) -> ExportSource {
    ExportSource::new(Experiment::new(run, ExperimentSource::default()), Language::En)
}

/// The default options of `format`, with a decimal point regardless of the system locale.
fn create_export_options(format: ExportFormat) -> ExportOptions {
    ExportOptions { decimal_separator: DecimalSeparator::Point, ..ExportOptions::new(format) }
}

fn export_bytes(source: &ExportSource, options: &ExportOptions) -> Vec<u8> {
    source.render_file(options, Progress::default().create_scope()).unwrap()
}

fn export_text(source: &ExportSource, options: &ExportOptions) -> String {
    String::from_utf8(export_bytes(source, options)).unwrap()
}

/// [`export_text`] with the default options of `format`.
fn export_text_in_format(source: &ExportSource, format: ExportFormat) -> String {
    export_text(source, &create_export_options(format))
}

/// Returns all records, including the header.
fn parse_csv(text: &str) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.into_records().map(|record| record.unwrap().iter().map(String::from).collect()).collect()
}

/// Returns the cells below the header `name`. `rows[0]` is the header row.
fn get_column<'a>(rows: &'a [Vec<String>], name: &str) -> Vec<&'a str> {
    let Some(index) = rows[0].iter().position(|header| header == name) else {
        panic!("expected the column {name:?} in {:?}", rows[0])
    };
    rows[1..].iter().map(|row| row[index].as_str()).collect()
}

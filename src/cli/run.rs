//! The `run` and `inspect` subcommands, which print the results after running and without running.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use serde_json::{Value as Json, json};

use super::InputArgs;
use super::output::{get_exit_code, print_output};
use super::progress::run_with_progress_bar;
use crate::data::table::{ColumnReport, ImportReport, TableFormat};
use crate::engine::CommonResults;
use crate::error::Result;
use crate::i18n::Language;
use crate::models::ResultMap;
use crate::settings::SettingValue;
use crate::t;

#[derive(Args)]
pub struct InspectArgs {
    #[command(flatten)]
    input: InputArgs,
    #[arg(id = "json", long = "json")]
    is_json_output: bool,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    inspect_args: InspectArgs,
    #[arg(id = "save", long = "save", value_name = "OUT.toml")]
    save_path: Option<PathBuf>,
}

pub(super) fn execute_run(args: &RunArgs) -> ExitCode {
    let InspectArgs { input, is_json_output } = &args.inspect_args;
    input.run_with_experiment(|mut experiment, language| {
        match &args.save_path {
            Some(path) => experiment.check_save_path(path)?,
            None => experiment.run = experiment.run.without_history(),
        }
        run_with_progress_bar(|progress| experiment.run.run_to_completion(progress))
            .map_err(|error| error.with_file(input.file.display()))?;
        // The run is saved even if standard output fails.
        let print_result = print_results(experiment.run.build_results_with_diagnostics(language), *is_json_output);
        if let Some(path) = &args.save_path {
            experiment.save_to_file(path)?;
        }
        print_result?;
        Ok(get_exit_code(&experiment.run))
    })
}

pub(super) fn execute_inspect(args: &InspectArgs) -> ExitCode {
    args.input.run_with_experiment(|experiment, language| {
        let mut results = experiment.run.build_results_with_diagnostics(language);
        if let Some(report) = &experiment.source.import_report {
            if args.is_json_output {
                results.insert("table".into(), build_import_report_json(report));
            } else {
                print_output(&format_import_report(report, language))?;
            }
        }
        print_results(results, args.is_json_output)?;
        Ok(get_exit_code(&experiment.run))
    })
}

fn format_import_report(report: &ImportReport, language: Language) -> String {
    let summary = [report.describe_format(), report.describe_size()].into_iter().chain(report.describe_skipped_rows());
    let mut text: String = summary.map(|line| line.localize_string(language) + "\n").collect();
    for column in &report.columns {
        let description = t!("error.with_location", location = &column.name, message = column.describe_role());
        text += &format!("  {}\n", description.localize_string(language));
    }
    text + "\n"
}

fn build_import_report_json(report: &ImportReport) -> Json {
    let format = match &report.format {
        TableFormat::Text { encoding, separator } => json!({ "encoding": encoding, "separator": separator.as_str() }),
        TableFormat::Workbook { sheet_names, sheet_index } => {
            json!({ "sheet": sheet_names[*sheet_index], "sheets": sheet_names })
        }
        TableFormat::Unknown => Json::Null,
    };
    json!({
        "format": format,
        "decimal": report.decimal_separator.as_str(),
        "header_line": report.header_line,
        "note_lines": report.non_data_lines,
        "incomplete_lines": report.incomplete_lines,
        "columns": report.columns.iter().map(build_column_json).collect::<Json>(),
    })
}

fn build_column_json(column: &ColumnReport) -> Json {
    json!({ "name": column.name, "role": column.role.as_str(), "categories": column.categories })
}

/// Prints one JSON object, or one line for each non-null result followed by the diagnostics.
fn print_results(results: ResultMap, is_json_output: bool) -> Result<bool> {
    if is_json_output {
        return print_output(&format!("{}\n", Json::Object(results)));
    }
    let key_width = results.keys().map(String::len).max().unwrap_or(0);
    let mut text = String::new();
    for (key, value) in results.iter().filter(|(key, value)| *key != CommonResults::DIAGNOSTICS_KEY && !value.is_null())
    {
        text += &format!("{key:key_width$}  {}\n", format_json_value(value));
    }
    for diagnostic in results[CommonResults::DIAGNOSTICS_KEY].as_array().into_iter().flatten() {
        text +=
            &format!("\n{}: {}\n", format_json_value(&diagnostic["code"]), format_json_value(&diagnostic["message"]));
    }
    print_output(&text)
}

/// Formats `value` without quotes. Unlike `--json`, it truncates an array once its items exceed `MAX_ARRAY_BYTES`.
fn format_json_value(value: &Json) -> String {
    const MAX_ARRAY_BYTES: usize = 400;
    match value {
        Json::String(text) => text.clone(),
        Json::Number(number) => number.as_f64().map(SettingValue::from).unwrap_or_default().to_string(),
        Json::Array(items) => {
            let mut item_texts = Vec::new();
            for item in items {
                if item_texts.iter().map(String::len).sum::<usize>() > MAX_ARRAY_BYTES {
                    item_texts.push("…".into());
                    break;
                }
                item_texts.push(format_json_value(item));
            }
            format!("[{}]", item_texts.join(", "))
        }
        _ => value.to_string(),
    }
}

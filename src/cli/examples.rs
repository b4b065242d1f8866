//! The `examples` subcommand, which lists the built-in examples.

use std::process::ExitCode;

use clap::Args;

use super::output::{print_output, report_error};
use crate::experiment::examples::{Example, list_examples};
use crate::i18n::Language;
use crate::models::ModelKind;

#[derive(Args)]
pub struct ExamplesArgs {
    #[arg(id = "lang", long = "lang", value_name = "LANG")]
    language: Option<Language>,
}

pub(super) fn execute_examples(args: &ExamplesArgs) -> ExitCode {
    let language = args.language.unwrap_or_else(Language::from_system_locale);
    let name_width = list_examples().iter().map(|example| example.name.len()).max().unwrap_or(0);
    let model_width = ModelKind::NAMES.iter().map(|name| name.len()).max().unwrap_or(0);
    let format_line = |example: &Example| {
        let title = example.get_title().localize_string(language);
        format!("{:name_width$}  {:model_width$}  {title}\n", example.name, example.model_kind.as_str())
    };
    match print_output(&list_examples().iter().map(format_line).collect::<String>()) {
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => report_error(&error.format_message().localize_string(language)),
    }
}

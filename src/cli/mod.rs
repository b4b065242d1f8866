//! The command-line interface. The help text is in `assets/lang/commands.toml`, and replaces any doc comments.

mod examples;
mod explain;
mod export;
mod help;
mod language;
mod output;
mod progress;
mod run;
mod sweep;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
pub use help::parse_arguments;
use output::print_diagnostic;
pub use output::report_error;

use crate::error::Result;
use crate::experiment::{Experiment, ExperimentSource, Overrides};
use crate::i18n::Language;
use crate::models::ModelKind;
use crate::settings::SettingValue;

/// The parsed arguments. Without a subcommand, the window opens with `file`.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub options: CommonArgs,
    #[arg(long)]
    pub renderer: Option<Renderer>,
}

/// The graphics backend of the window.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Renderer {
    Glow,
    Wgpu,
}

/// A subcommand, which runs without the window.
#[derive(Subcommand)]
pub enum Command {
    Run(run::RunArgs),
    Inspect(run::InspectArgs),
    Explain(explain::ExplainArgs),
    Sweep(sweep::SweepArgs),
    Export(export::ExportArgs),
    Examples(examples::ExamplesArgs),
}

/// The options of the window and of every subcommand that opens an experiment.
#[derive(Args)]
pub struct CommonArgs {
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = parse_setting_override)]
    settings: Vec<(String, SettingValue)>,
    #[arg(long, value_parser = create_model_parser())]
    model: Option<ModelKind>,
    #[arg(id = "lang", long = "lang", value_name = "LANG")]
    pub language: Option<Language>,
}

fn create_model_parser() -> impl TypedValueParser<Value = ModelKind> {
    PossibleValuesParser::new(ModelKind::NAMES).try_map(|name| ModelKind::from_name(&name).ok_or("unknown model"))
}

fn parse_setting_override(argument: &str) -> Result<(String, SettingValue), &'static str> {
    let (key, value_text) = argument.split_once('=').ok_or("write it as KEY=VALUE, such as backprop.rate=0.1")?;
    Ok((key.trim().into(), SettingValue::parse_toml(value_text)))
}

impl CommonArgs {
    /// The values of `--model` and `--set`.
    pub fn to_overrides(&self) -> Overrides {
        Overrides { model: self.model, settings: self.settings.clone() }
    }
}

/// The arguments of every subcommand that opens an experiment.
#[derive(Args)]
struct InputArgs {
    file: PathBuf,
    #[command(flatten)]
    options: CommonArgs,
}

impl InputArgs {
    /// Opens `file`, prints its warnings and calls `execute_command`. An error is printed and gives exit code 2.
    fn run_with_experiment(&self, execute_command: impl FnOnce(Experiment, Language) -> Result<ExitCode>) -> ExitCode {
        let language = self.options.language.unwrap_or_else(Language::from_system_locale);
        let result = Experiment::open_path(&self.file, &self.options.to_overrides()).and_then(|experiment| {
            print_warnings(&experiment.source, language);
            execute_command(experiment, language)
        });
        result.unwrap_or_else(|error| report_error(&error.format_message().localize_string(language)))
    }
}

fn print_warnings(source: &ExperimentSource, language: Language) {
    for warning in source.import_report.iter().flat_map(|report| report.collect_warnings()) {
        print_diagnostic(&warning.localize_string(language));
    }
    if let Some(warning) = source.get_saved_analyses_warning() {
        print_diagnostic(&warning.format_message().localize_string(language));
    }
}

impl Command {
    /// The exit code is 0 on success, 1 if the run diverged, and 2 on an error.
    pub fn execute_subcommand(self) -> ExitCode {
        match self {
            Self::Run(args) => run::execute_run(&args),
            Self::Inspect(args) => run::execute_inspect(&args),
            Self::Explain(args) => explain::execute_explain(&args),
            Self::Sweep(args) => sweep::execute_sweep(&args),
            Self::Export(args) => export::execute_export(&args),
            Self::Examples(args) => examples::execute_examples(&args),
        }
    }
}

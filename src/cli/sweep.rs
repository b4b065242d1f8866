//! The `sweep` subcommand, which prints a CSV row for each run of a parameter sweep.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::InputArgs;
use super::output::print_output;
use super::progress::run_with_progress_bar;
use crate::engine::sweep::{SweepAxis, SweepChart, SweepConfig};
use crate::error::Result;
use crate::export::spreadsheet::{DecimalSeparator, build_sweep_rows};
use crate::export::{ExportFormat, ExportSource};
use crate::figure::Palette;
use crate::models::ExperimentConfig;

#[derive(Args)]
pub struct SweepArgs {
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    sweep_options: SweepOptions,
    #[arg(id = "output", short, long = "output", value_name = "OUT")]
    output_path: Option<PathBuf>,
    #[arg(id = "decimal", long = "decimal", value_name = "DECIMAL")]
    decimal_separator: Option<DecimalSeparator>,
}

/// The options that `sweep` and `export` share.
#[derive(Args)]
pub(super) struct SweepOptions {
    #[arg(id = "vary", long = "vary", value_name = "KEY=V1,V2…", value_parser = parse_key_and_values)]
    axes: Vec<(String, String)>,
    #[arg(id = "seeds", long = "seeds", value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    seed_count: u32,
    #[arg(id = "measure", long = "measure", value_name = "KEY")]
    metric_key: Option<String>,
}

/// Splits `KEY=V1,V2` into the setting key and the unparsed values.
pub(super) fn parse_key_and_values(argument: &str) -> Result<(String, String), &'static str> {
    let (key, values_text) = argument.split_once('=').ok_or("write it as KEY=V1,V2, such as backprop.rate=0.1,0.5")?;
    Ok((key.trim().into(), values_text.into()))
}

impl SweepOptions {
    pub fn is_sweep_requested(&self) -> bool {
        !self.axes.is_empty() || self.seed_count > 1
    }

    /// Validates the options against `base_config`, and then runs the sweep with a progress bar.
    pub fn run_sweep(&self, base_config: &ExperimentConfig) -> Result<SweepChart> {
        let axes =
            self.axes.iter().map(|(key, values_text)| SweepAxis::parse_cli_argument(base_config, key, values_text));
        let sweep_config = SweepConfig::new(base_config, axes.collect::<Result<_>>()?, self.seed_count as usize)?;
        if let Some(metric_key) = &self.metric_key {
            sweep_config.validate_metric_key(metric_key)?;
        }
        let sweep = run_with_progress_bar(|progress| sweep_config.run_sweep(progress))?;
        Ok(SweepChart::new(sweep, self.metric_key.as_deref()))
    }
}

fn validate_output_path<'a>(export_source: &ExportSource, path: &'a Path) -> Result<(&'a Path, ExportFormat)> {
    export_source.check_output_path(path)?;
    Ok((path, ExportFormat::from_path(path, &[ExportFormat::Csv, ExportFormat::Svg, ExportFormat::Png])?))
}

pub(super) fn execute_sweep(args: &SweepArgs) -> ExitCode {
    args.input.run_with_experiment(|experiment, language| {
        let export_source = ExportSource::new(experiment, language);
        let output_file =
            args.output_path.as_deref().map(|path| validate_output_path(&export_source, path)).transpose()?;
        let chart = args.sweep_options.run_sweep(export_source.get_run().get_config_after_all_edits())?;
        let stdout_separator = args.decimal_separator.unwrap_or(DecimalSeparator::Point);
        // The file is written even if standard output fails.
        let print_result = print_output(&stdout_separator.format_csv(build_sweep_rows(&chart.sweep)));
        if let Some((path, format)) = output_file {
            let bytes = if format == ExportFormat::Csv {
                let file_separator = args.decimal_separator.unwrap_or_else(DecimalSeparator::from_system_locale);
                file_separator.encode_csv_with_bom(build_sweep_rows(&chart.sweep))
            } else {
                format.encode_image(chart.render_svg(export_source.get_title(), &Palette::LIGHT, language))
            };
            export_source.write_output_file(path, &bytes)?;
        }
        print_result?;
        Ok(ExitCode::SUCCESS)
    })
}

//! The `export` subcommand, which writes one file in the format of its extension.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;

use super::InputArgs;
use super::explain::PrecisionArgs;
use super::output::get_exit_code;
use super::progress::run_with_progress_bar;
use super::sweep::{SweepOptions, parse_key_and_values};
use crate::engine::sweep::SweepAxis;
use crate::engine::{Progress, Run, compare};
use crate::error::{Error, Result};
use crate::experiment::{Experiment, Overrides};
use crate::export::solution::{InclusiveStepRange, create_unreachable_step_error};
use crate::export::spreadsheet::{DecimalSeparator, TableKind};
use crate::export::{ExportFormat, ExportOptions, ExportSource};
use crate::figure::Palette;
use crate::t;
use crate::views::{PinnedRun, curves};

#[derive(Args)]
pub struct ExportArgs {
    #[command(flatten)]
    input: InputArgs,
    #[arg(id = "output", short, long = "output", value_name = "OUT")]
    output_path: PathBuf,
    #[arg(id = "figure", long = "figure", value_name = "NAME")]
    view_name: Option<String>,
    #[arg(id = "table", long = "table", value_name = "TABLE", conflicts_with = "figure")]
    #[arg(value_enum, default_value_t = TableKind::History)]
    table_kind: TableKind,
    #[arg(id = "decimal", long = "decimal", value_name = "DECIMAL")]
    decimal_separator: Option<DecimalSeparator>,
    #[arg(long, value_name = "N")]
    step: Option<u64>,
    #[arg(id = "steps", long = "steps", value_name = "RANGE")]
    step_range: Option<InclusiveStepRange>,
    #[command(flatten)]
    precision: PrecisionArgs,
    #[arg(id = "size", long = "size", value_name = "WxH", value_parser = parse_frame_size)]
    frame_size: Option<[f64; 2]>,
    #[arg(id = "log", long = "log")]
    is_log_scale: bool,
    #[arg(id = "dark", long = "dark")]
    is_dark_theme: bool,
    #[arg(id = "pin", long = "pin", value_name = "FILE")]
    pinned_paths: Vec<PathBuf>,
    #[arg(id = "race", long = "race", value_name = "KEY=V1,V2…", value_parser = parse_key_and_values)]
    comparison_axis: Option<(String, String)>,
    #[command(flatten)]
    sweep_options: SweepOptions,
}

fn parse_frame_size(argument: &str) -> Result<[f64; 2], &'static str> {
    let parse_length =
        |text: &str| text.parse::<u16>().ok().filter(|length| (60..=2400).contains(length)).map(f64::from);
    argument
        .split_once(['x', '×'])
        .and_then(|(width, height)| Some([parse_length(width)?, parse_length(height)?]))
        .ok_or("write it as WIDTHxHEIGHT, each from 60 to 2400")
}

/// Moves `run` to `requested_step`, and fails if it stops earlier. Without `requested_step`, a saved run stays at its
/// current step, and a new run advances until it stops.
fn run_to_export_step(run: &mut Run, requested_step: Option<u64>) -> Result<()> {
    if requested_step.is_some() || run.get_max_reached_step() == 0 {
        run_with_progress_bar(|progress| run.run_to_step(requested_step.unwrap_or(u64::MAX), progress))?;
    }
    match requested_step {
        Some(step) if run.get_step_count() < step => Err(create_unreachable_step_error(run, step)),
        _ => Ok(()),
    }
}

impl ExportArgs {
    fn build_export_options(&self) -> Result<ExportOptions> {
        Ok(ExportOptions {
            view_name: self.view_name.clone(),
            frame_size: self.frame_size,
            table_kind: self.table_kind,
            decimal_separator: self.decimal_separator.unwrap_or_else(DecimalSeparator::from_system_locale),
            step_range: self.step_range,
            decimal_places: self.precision.decimal_places.into(),
            ..ExportOptions::new(ExportFormat::from_path(&self.output_path, ExportFormat::ALL)?)
        })
    }

    /// Opens the files of `--pin`, without running them, and protects them from being overwritten.
    fn open_pinned_files(&self, export_source: &mut ExportSource) -> Result<Vec<Run>> {
        let open_run = |path: &PathBuf| {
            let experiment = Experiment::open_path(path, &Overrides::default())?;
            export_source.other_protected_files.add_experiment(&experiment);
            Ok(experiment.run)
        };
        self.pinned_paths.iter().map(open_run).collect()
    }

    /// Completes the runs of `--race`. Returns an error if any of them fails.
    fn run_comparison(&self, export_source: &ExportSource) -> Result<Vec<Run>> {
        let Some((key, values_text)) = &self.comparison_axis else { return Ok(Vec::new()) };
        let config = export_source.get_run().get_config_after_all_edits();
        let axis = SweepAxis::parse_cli_argument(config, key, values_text)?;
        let mut comparison = run_with_progress_bar(|progress| compare::run_comparison(config, axis, progress))?;
        if let Some(reason) = comparison.failure_messages.into_iter().next() {
            return Err(Error::new(reason));
        }
        // A run with the experiment's own value would duplicate the main run.
        comparison.runs.retain(|run| run.get_config_after_all_edits().resolved_settings != config.resolved_settings);
        Ok(comparison.runs)
    }
}

pub(super) fn execute_export(args: &ExportArgs) -> ExitCode {
    args.input.run_with_experiment(|experiment, language| {
        // The format, the pinned files, the output path and the view are validated before any long computation.
        let options = args.build_export_options()?;
        let mut export_source = ExportSource::new(experiment, language);
        let mut pinned_runs = args.open_pinned_files(&mut export_source)?;
        export_source.check_output_path(&args.output_path)?;
        export_source.resolve_view(&options, &Progress::default().create_scope())?;

        if args.sweep_options.is_sweep_requested() {
            if options.format != ExportFormat::Html {
                return Err(Error::new(t!("export.sweep_needs_report")));
            }
            export_source
                .sweep_charts
                .push(args.sweep_options.run_sweep(export_source.get_run().get_config_after_all_edits())?);
        }
        pinned_runs.iter_mut().try_for_each(|run| run_to_export_step(run, None))?;
        pinned_runs.extend(args.run_comparison(&export_source)?);
        PinnedRun::add_runs(&mut export_source.view_state.pinned_runs, pinned_runs.into_iter().map(Arc::new));
        export_source.view_state.options.set_value(curves::LOG_SCALE_OPTION, args.is_log_scale);
        export_source.view_state.palette = if args.is_dark_theme { &Palette::DARK } else { &Palette::LIGHT };
        run_to_export_step(&mut export_source.experiment.run, args.step)?;
        let bytes = run_with_progress_bar(|progress| export_source.render_file(&options, progress))?;
        export_source.write_output_file(&args.output_path, &bytes)?;
        Ok(get_exit_code(export_source.get_run()))
    })
}

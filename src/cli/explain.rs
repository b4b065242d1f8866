//! The `explain` subcommand, which prints a worked solution.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::Args;

use super::InputArgs;
use super::output::{get_exit_code, print_output};
use super::progress::run_with_progress_bar;
use crate::engine::{Progress, ProgressScope};
use crate::export::ExportSource;
use crate::export::solution::{InclusiveStepRange, MarkupFormat, WorkedSolution};

#[derive(Args)]
pub struct ExplainArgs {
    #[command(flatten)]
    input: InputArgs,
    #[arg(long, value_enum, default_value_t = MarkupFormat::Text)]
    format: MarkupFormat,
    #[arg(id = "steps", long = "steps", value_name = "RANGE")]
    step_range: Option<InclusiveStepRange>,
    #[command(flatten)]
    precision: PrecisionArgs,
}

#[derive(Args)]
pub(super) struct PrecisionArgs {
    #[arg(id = "digits", long = "digits", value_name = "DIGITS", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=17))]
    pub decimal_places: u8,
}

pub(super) fn execute_explain(args: &ExplainArgs) -> ExitCode {
    args.input.run_with_experiment(|experiment, language| {
        let export_source = ExportSource::new(experiment, language);
        let solution = WorkedSolution::new(&export_source, args.step_range, args.precision.decimal_places.into());
        let mut print_result = Ok(true);
        let mut print_chunk = |text: &str| {
            if print_result == Ok(true) {
                print_result = print_output(text);
            }
            print_result == Ok(true)
        };
        let mut write_solution = |progress: ProgressScope| {
            solution.write_chunks(&*args.format.create_renderer(&export_source), progress, &mut print_chunk)
        };
        // On a terminal, a progress bar would be interleaved with the printed steps.
        let run_result = if io::stdout().is_terminal() {
            write_solution(Progress::default().create_scope())
        } else {
            run_with_progress_bar(write_solution)
        };
        print_result?;
        Ok(get_exit_code(&run_result?))
    })
}

//! The entry point: runs a subcommand, or opens the window if there is none.

use std::process::ExitCode;

fn main() -> ExitCode {
    let mut cli = neurostep::cli::parse_arguments();
    match cli.command.take() {
        Some(command) => command.execute_subcommand(),
        None => neurostep::app::launch_app(&cli),
    }
}

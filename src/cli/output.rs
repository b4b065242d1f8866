//! Standard output, standard error and exit codes.

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use crate::engine::Run;
use crate::error::{Error, Result};
use crate::models::StopReason;
use crate::t;

const DIVERGED_EXIT_CODE: u8 = 1;
pub(super) const ERROR_EXIT_CODE: u8 = 2;

/// Writes `text` to standard output. Returns false if the reader has closed the pipe, as `head` does.
pub(super) fn print_output(text: &str) -> Result<bool> {
    let mut stdout = io::stdout().lock();
    check_stdout_write(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

/// Maps a broken pipe to `Ok(false)`, and any other I/O error to an [`Error`].
pub(super) fn check_stdout_write(result: io::Result<()>) -> Result<bool> {
    match result {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Error::new(t!("saving.stdout_failed", cause = error.to_string()))),
    }
}

/// Writes `message` to standard error. A write error is ignored, since no stream remains to report it on.
pub(super) fn print_diagnostic(message: &str) {
    let _ = writeln!(io::stderr(), "neurostep: {message}");
}

/// Writes `message` to standard error, and returns exit code 2.
pub fn report_error(message: &str) -> ExitCode {
    print_diagnostic(message);
    ExitCode::from(ERROR_EXIT_CODE)
}

pub(super) fn get_exit_code(run: &Run) -> ExitCode {
    if run.get_stop_reason() == Some(StopReason::Diverged) { DIVERGED_EXIT_CODE.into() } else { ExitCode::SUCCESS }
}

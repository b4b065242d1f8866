//! Running the program as a child process, with a timeout.

use std::io::Read;
use std::process::{Child, Command, Output, Stdio};
use std::thread::{self, JoinHandle};

use super::wait_until;

/// A command for the built program, or for the path in `NEUROSTEP_PROGRAM`, in English and with captured output.
pub fn create_cli_command() -> Command {
    let program = std::env::var("NEUROSTEP_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_neurostep").into());
    let mut command = Command::new(program);
    command.env("LANGUAGE", "en").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Kills the child process when dropped, so that a timeout does not leave it running.
struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        // A failure here must not mask the panic that is already unwinding.
        let _ = self.0.kill();
    }
}

/// Reads `pipe` to its end on another thread, so that a full pipe cannot block the child process.
fn spawn_pipe_reader(pipe: Option<impl Read + Send + 'static>) -> JoinHandle<Vec<u8>> {
    thread::spawn(|| {
        let mut bytes = Vec::new();
        if let Some(mut pipe) = pipe {
            pipe.read_to_end(&mut bytes).unwrap();
        }
        bytes
    })
}

/// [`Command::output`] with a timeout.
pub fn run_command(command: &mut Command) -> Output {
    let ChildGuard(child) = &mut ChildGuard(command.spawn().unwrap());
    let stdout_reader = spawn_pipe_reader(child.stdout.take());
    let stderr_reader = spawn_pipe_reader(child.stderr.take());
    wait_until(&format!("{command:?} exits"), || child.try_wait().unwrap().is_some());
    Output {
        status: child.wait().unwrap(),
        stdout: stdout_reader.join().unwrap(),
        stderr: stderr_reader.join().unwrap(),
    }
}

pub fn run_cli(arguments: &[&str]) -> Output {
    run_command(create_cli_command().args(arguments))
}

/// Asserts that the command succeeds, and returns its standard output.
#[track_caller]
pub fn run_cli_expecting_success(arguments: &[&str]) -> String {
    let output = run_cli(arguments);
    assert_eq!(output.status.code(), Some(0), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Asserts that the command exits with code 2 and an empty standard output, and returns its standard error.
#[track_caller]
pub fn run_cli_expecting_error(arguments: &[&str]) -> String {
    let output = run_cli(arguments);
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stdout)), (Some(2), ""), "{arguments:?}");
    String::from_utf8(output.stderr).unwrap()
}

//! Output paths and streams: protected input files, symlinks, and write errors.

use std::fs;
use std::process::{Command, Output, Stdio};

use neurostep::experiment::Experiment;

use super::FLOWERS_CSV;
use crate::support::{TestDirectory, assert_contains_all, create_cli_command, run_command};

/// `arguments` is split at spaces. The working directory is `directory`.
fn create_command(directory: &TestDirectory, arguments: &str) -> Command {
    let mut command = create_cli_command();
    command.args(arguments.split(' ')).current_dir(directory.get_file_path(""));
    command
}

#[track_caller]
fn assert_exit_code_and_stderr(output: &Output, expected_code: i32, expected_message: &str) {
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(expected_code), "{stderr}");
    assert_contains_all(stderr, &[expected_message]);
}

#[track_caller]
fn assert_command_succeeds(directory: &TestDirectory, arguments: &str) {
    assert_exit_code_and_stderr(&run_command(&mut create_command(directory, arguments)), 0, "");
}

#[track_caller]
fn assert_command_fails(directory: &TestDirectory, arguments: &str, expected_message: &str) {
    assert_exit_code_and_stderr(&run_command(&mut create_command(directory, arguments)), 2, expected_message);
}

/// Contains `data/t.csv`, `lab.toml` saved from it, and the empty directory `out`.
fn create_directory_with_saved_import() -> TestDirectory {
    let directory = TestDirectory::new();
    ["data", "out"].iter().for_each(|name| fs::create_dir(directory.get_file_path(name)).unwrap());
    directory.write_file("data/t.csv", FLOWERS_CSV);
    assert_command_succeeds(&directory, "run data/t.csv --set stop.steps=5 --save lab.toml");
    directory
}

#[test]
fn saved_experiment_protects_its_table_from_every_command() {
    let directory = create_directory_with_saved_import();
    for command in ["export lab.toml", "sweep lab.toml", "export xor --pin lab.toml"] {
        assert_command_fails(&directory, &format!("{command} -o data/t.csv"), "came from this table");
    }
    assert_eq!(directory.read_file("data/t.csv"), FLOWERS_CSV);
}

#[test]
fn table_stays_protected_after_saving_elsewhere_and_from_another_working_directory() {
    let directory = create_directory_with_saved_import();
    assert_command_succeeds(&directory, "run lab.toml --save out/copy.toml");
    assert_contains_all(directory.read_file("out/copy.toml"), &["table = ", ".."]);
    let mut command = create_command(&directory, "export ../out/copy.toml -o t.csv");
    assert_exit_code_and_stderr(
        &run_command(command.current_dir(directory.get_file_path("data"))),
        2,
        "came from this table",
    );
}

#[test]
fn table_is_protected_by_name_if_its_path_is_not_recorded_or_is_stale() {
    let directory = create_directory_with_saved_import();
    let text = directory.read_file("lab.toml");
    directory.write_file("out/moved.toml", &text);
    let unrecorded: String = text.split_inclusive('\n').filter(|line| !line.starts_with("table = ")).collect();
    directory.write_file("unrecorded.toml", unrecorded);
    for file in ["out/moved.toml", "unrecorded.toml"] {
        assert_command_fails(&directory, &format!("export {file} -o data/t.csv"), "a table named “t.csv”");
    }
    assert_eq!(directory.read_file("data/t.csv"), FLOWERS_CSV);
}

#[test]
fn autosave_file_records_path_of_its_table() {
    let directory = create_directory_with_saved_import();
    let experiment = directory.open_experiment("lab.toml", &[]).unwrap();
    experiment.write_autosave_file(&directory.get_file_path("out/draft"), "# draft\n").unwrap();
    let draft = Experiment::parse_toml(&directory.read_file("out/draft"), &Default::default()).unwrap();
    assert_eq!(draft.source.table_path, directory.get_file_path("data/t.csv").canonicalize().ok());
}

#[test]
fn table_of_saved_pinned_run_is_protected() {
    let directory = create_directory_with_saved_import();
    directory.write_file("other.toml", "data.shape = 'and'\n[perceptron]");
    let mut experiment = directory.open_experiment("other.toml", &[]).unwrap();
    experiment.saved_analyses.pinned_runs.push(directory.open_experiment("lab.toml", &[]).unwrap().run.into());
    experiment.save_to_file(&directory.get_file_path("other.toml")).unwrap();
    assert_command_fails(&directory, "export other.toml -o data/t.csv", "a table named “t.csv”");
}

#[test]
fn another_file_with_same_name_as_table_can_be_overwritten() {
    let directory = create_directory_with_saved_import();
    for file in ["lab.toml", "data/t.csv"] {
        directory.write_file("out/t.csv", "previous");
        assert_command_succeeds(&directory, &format!("export {file} -o out/t.csv"));
        assert_contains_all(directory.read_file("out/t.csv"), &["epoch"]);
    }
}

#[test]
fn export_does_not_overwrite_experiment_file() {
    let directory = TestDirectory::new();
    let text = "data.shape = 'and'\n[perceptron]";
    directory.write_file("lab.md", text);
    for command in ["export lab.md", "export xor --pin lab.md"] {
        assert_command_fails(&directory, &format!("{command} -o ./lab.md"), "file of an open experiment");
    }
    assert_eq!(directory.read_file("lab.md"), text);
}

#[test]
fn invalid_output_path_is_reported_before_run() {
    let directory = TestDirectory::new();
    ["directory.toml", "directory.csv"].iter().for_each(|name| fs::create_dir(directory.get_file_path(name)).unwrap());
    // Running this experiment fails with another message, since it has no rows.
    directory.write_file("empty.toml", "[perceptron]");
    for stem in ["missing/out", "directory", "empty.toml/out"] {
        assert_command_fails(&directory, &format!("run empty.toml --save {stem}.toml"), "could not be written");
        assert_command_fails(&directory, &format!("export empty.toml --step 1 -o {stem}.csv"), "could not be written");
        assert_command_fails(&directory, &format!("sweep empty.toml -o {stem}.csv"), "could not be written");
    }
}

#[test]
fn checking_output_path_leaves_no_file() {
    let directory = TestDirectory::new();
    assert_command_fails(&directory, "export xor --figure unknown -o out.png", "unknown");
    assert_eq!(directory.count_entries(), 0);
}

const PRINTING_COMMANDS: [&str; 8] = [
    "run li-hang --json",
    "run li-hang",
    "inspect li-hang",
    "explain li-hang",
    "sweep li-hang",
    "examples",
    "--help",
    "--version",
];

fn create_closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

#[test]
fn closed_pipe_on_standard_output_exits_successfully() {
    let directory = TestDirectory::new();
    for arguments in PRINTING_COMMANDS {
        let output = run_command(create_command(&directory, arguments).stdout(create_closed_pipe()));
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""), "{arguments}");
    }
}

fn assert_exit_codes_with_unwritable_stderr(create_stderr: fn() -> Stdio) {
    let directory = TestDirectory::new();
    directory.write_file("incomplete.csv", format!("{FLOWERS_CSV}1,,rose\n"));
    for (arguments, expected_code) in [("inspect incomplete.csv", 0), ("run missing.toml", 2), ("run --lang zh", 2)] {
        let output = run_command(create_command(&directory, arguments).stderr(create_stderr()));
        assert_eq!(output.status.code(), Some(expected_code), "{arguments}");
    }
}

#[test]
fn closed_standard_error_does_not_change_exit_status() {
    assert_exit_codes_with_unwritable_stderr(create_closed_pipe);
}

#[cfg(target_os = "linux")]
mod full_device {
    use super::*;

    fn open_full_device() -> Stdio {
        fs::File::options().write(true).open("/dev/full").unwrap().into()
    }

    #[test]
    fn full_standard_output_fails() {
        let directory = TestDirectory::new();
        for arguments in PRINTING_COMMANDS {
            let output = run_command(create_command(&directory, arguments).stdout(open_full_device()));
            assert_exit_code_and_stderr(&output, 2, "Standard output could not be written");
        }
    }

    #[test]
    fn files_are_written_despite_full_standard_output() {
        let directory = TestDirectory::new();
        for (command, name) in [("run li-hang --save", "lab.toml"), ("sweep li-hang -o", "sweep.csv")] {
            let output =
                run_command(create_command(&directory, &format!("{command} {name}")).stdout(open_full_device()));
            assert_eq!((output.status.code(), directory.get_file_path(name).is_file()), (Some(2), true), "{command}");
        }
    }

    #[test]
    fn full_standard_error_does_not_change_exit_status() {
        assert_exit_codes_with_unwritable_stderr(open_full_device);
    }
}

#[cfg(unix)]
mod symlinks {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn table_is_protected_through_symlinks() {
        let directory = create_directory_with_saved_import();
        symlink("data/t.csv", directory.get_file_path("link.csv")).unwrap();
        assert_command_fails(&directory, "export lab.toml -o link.csv", "came from this table");
        assert_command_succeeds(&directory, "run link.csv --set stop.steps=5 --save out/linked.toml");
        symlink("out/linked.toml", directory.get_file_path("link.toml")).unwrap();
        assert_command_fails(&directory, "export link.toml -o data/t.csv", "came from this table");
    }

    #[test]
    fn saving_to_dangling_symlink_creates_its_target_with_default_permissions() {
        let directory = create_directory_with_saved_import();
        symlink("out/second.toml", directory.get_file_path("first.toml")).unwrap();
        symlink("target.toml", directory.get_file_path("out/second.toml")).unwrap();
        assert_command_succeeds(&directory, "run li-hang --save first.toml");
        let get_permissions = |name| directory.get_file_path(name).metadata().unwrap().permissions();
        assert_eq!(get_permissions("out/target.toml"), get_permissions("data/t.csv"));
        assert_eq!(directory.get_file_path("first.toml").read_link().unwrap().to_str(), Some("out/second.toml"));
    }

    #[test]
    fn symlink_cycle_fails() {
        let directory = TestDirectory::new();
        symlink("cycle.toml", directory.get_file_path("cycle.toml")).unwrap();
        assert_command_fails(&directory, "run li-hang --save cycle.toml", "could not be written");
    }
}

//! Snapshots of the names that users' files and scripts depend on. A name may be added, but never changed.

use std::collections::BTreeSet;
use std::fmt::Write;

use neurostep::models::ModelKind;

use crate::support::run_cli;

/// The standard output of a command; the standard error if it fails.
fn get_cli_output(arguments: &[&str]) -> String {
    let output = run_cli(arguments);
    String::from_utf8(if output.status.success() { output.stdout } else { output.stderr }).unwrap()
}

fn list_examples(kind: ModelKind) -> Vec<&'static str> {
    let examples = neurostep::experiment::examples::list_examples().iter();
    examples.filter(|example| example.model_kind == kind).map(|example| example.name).collect()
}

/// An unknown key is rejected with the list of the valid keys of its TOML table.
#[test]
fn setting_keys_are_stable() {
    let mut examples_and_prefixes = vec![("xor", String::new()), ("xor", "data.".into()), ("xor", "stop.".into())];
    examples_and_prefixes
        .extend(ModelKind::ALL.iter().map(|&kind| (list_examples(kind)[0], format!("{}.", kind.as_str()))));
    let list_keys = |(example, prefix): (&str, String)| {
        get_cli_output(&["inspect", example, "--set", &format!("{prefix}unknown=1")])
    };
    insta::assert_snapshot!(examples_and_prefixes.into_iter().map(list_keys).collect::<String>());
}

#[test]
fn result_keys_are_stable() {
    let mut snapshot = String::new();
    for &kind in ModelKind::ALL {
        let list_keys = |example| {
            let results: serde_json::Map<_, _> =
                serde_json::from_str(&get_cli_output(&["inspect", example, "--json"])).unwrap();
            results.keys().map(String::as_str).collect::<Vec<_>>().join(" ")
        };
        for keys in list_examples(kind).into_iter().map(list_keys).collect::<BTreeSet<_>>() {
            writeln!(snapshot, "{}: {keys}", kind.as_str()).unwrap();
        }
    }
    insta::assert_snapshot!(snapshot);
}

#[test]
fn command_line_flags_are_stable() {
    let mut snapshot = String::new();
    for command in ["run", "inspect", "explain", "sweep", "export", "examples"] {
        let help = get_cli_output(&[command, "--help"]);
        let option_lines = help.lines().map(str::trim).filter(|line| line.starts_with('-'));
        let flags: Vec<_> = option_lines.filter_map(|line| line.split("  ").next()).collect();
        writeln!(snapshot, "{command}: {}", flags.join(" | ")).unwrap();
    }
    insta::assert_snapshot!(snapshot);
}

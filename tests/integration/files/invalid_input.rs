//! Error messages for invalid experiment files and for tables that exceed a size limit.

use std::fs::File;

use super::{FLOWERS_CSV, import_table};
use crate::support::{TestDirectory, assert_contains_all, run_cli_expecting_error};

#[test]
fn experiment_error_names_file_line_key_and_valid_values() {
    let cases: [(&str, &[&str]); 13] = [
        ("[perceptron]\nrat = 1", &["line 2", "perceptron.rat", "rate"]),
        ("[perceptron]\n\nrule = 'hebbian'", &["line 3", "perceptron.rule", "\"hebb\""]),
        ("[perceptron]\n[data]\ninput = [[1]]", &["line 3", "inputs", "file", "scale"]),
        ("[perceptron]\n[data]\ninputs = [\n[1, 2],\n[3],\n]", &["line 5", "data.inputs", "Row 2"]),
        ("[perceptron]\n[data]\ninputs = [\n[1, 2],\n[3, 'x'],\n]", &["line 5", "Row 2", "[3, \"x\"]"]),
        ("[perceptron]\n[data]\ninputs = [[1]]\nlabel = 'a'", &["line 4", "data.file"]),
        ("[perceptron]\n[data]\nshape = 'and'\ntest_targets = [1]", &["line 4", "data.targets"]),
        ("[perceptron]\n[data]\nfile = 'missing.csv'", &["line 3", "data.file", "missing.csv"]),
        ("[perceptron]\n[data]\nfile = 'flowers.csv'\nlabel = 9", &["line 4", "length, width, kind"]),
        ("[perceptron]\nweights = [1， 2]", &["line 2", "，"]),
        ("[perceptron]\n[backprop]", &["line 2", "exactly one"]),
        ("[hopfield]\n[data]\nshape = 'and'", &["line 3", "takes no [data]"]),
        ("[perceptron]\n[saved]\nrun = 'H4sI'", &["line 3", "damaged"]),
    ];
    let directory = TestDirectory::new();
    directory.write_file("flowers.csv", FLOWERS_CSV);
    for (text, expected_substrings) in cases {
        directory.write_file("lab.toml", text);
        let error = directory.open_experiment("lab.toml", &[]).err().expect(text);
        assert_contains_all(error, &[&["lab.toml"], expected_substrings].concat());
    }
}

#[test]
fn table_size_error_names_exceeded_limit() {
    let generate_rows = |row_count, format_row: fn(usize) -> String| (0..row_count).map(format_row).collect::<String>();
    let cases: [(String, &[&str], &str); 5] = [
        (("1,".repeat(1024) + "1\n").repeat(3), &[], "1024 columns"),
        ("1,".repeat(1_000_000), &[], "1024 columns"),
        ("1,a\n".repeat(1_000_001), &[], "1,000,000 rows"),
        (generate_rows(303, |n| format!("0.5,c{}\n", n % 101)), &["data.label=2"], "100 classes"),
        (generate_rows(21_000, |n| format!("c{},{}\n", n % 1000, n % 2)), &["data.columns=[1]"], "20,000,000 cells"),
    ];
    for (text, options, expected_limit) in cases {
        assert_contains_all(import_table(text, options).dataset.unwrap_err(), &[expected_limit]);
    }
}

#[test]
fn file_above_size_limit_is_rejected() {
    let directory = TestDirectory::new();
    let path = directory.write_file("oversized.csv", "");
    File::options().write(true).open(&path).unwrap().set_len((256 << 20) + 1).unwrap();
    assert_contains_all(run_cli_expecting_error(&["inspect", &path]), &["oversized.csv", "256 MiB"]);
}

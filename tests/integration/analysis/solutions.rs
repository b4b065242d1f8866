//! Worked solutions in plain text, Markdown and LaTeX.

use insta::assert_snapshot;
use neurostep::experiment::examples;
use neurostep::export::solution::InclusiveStepRange;
use neurostep::export::{ExportFormat, ExportOptions};
use neurostep::models::Change;

use super::{
    create_export_options, create_export_source, create_special_characters_source, export_text, export_text_in_format,
};
use crate::support::{
    assert_contains_all, assert_contains_none, load_example_run, run_cli, run_cli_expecting_error,
    run_cli_expecting_success,
};

/// The number of each `Step N · …` heading in a plain-text `solution`.
fn list_step_numbers(solution: &str) -> Vec<u64> {
    solution.lines().filter_map(|line| line.strip_prefix("Step ")?.split_once(" · ")?.0.parse().ok()).collect()
}

fn explain_first_step(format: &str) -> String {
    run_cli_expecting_success(&["explain", "li-hang", "--steps", "1", "--format", format])
}

/// For each of `substrings`, the first line of `text` that contains it, trimmed.
#[track_caller]
fn extract_lines_containing(text: &str, substrings: &[&str]) -> String {
    assert_contains_all(text, substrings);
    let lines = substrings.iter().filter_map(|substring| text.lines().find(|line| line.contains(substring)));
    lines.map(str::trim).collect::<Vec<_>>().join("\n")
}

#[test]
fn text_solution_shows_formula_operands_and_result() {
    assert_snapshot!(extract_lines_containing(&explain_first_step("text"), &["w₁ ←"]), @"w₁ ← w₁ + η d x₁ = 0 + 1×1×3 = 3");
}

#[test]
fn markdown_solution_has_equations_and_step_table() {
    assert_snapshot!(extract_lines_containing(&explain_first_step("markdown"), &["w_{1}", "| 1 |"]), @r"
    - $w_{1} \leftarrow w_{1} + \eta d x_{1} = 0 + 1\times 1\times 3 = 3$
    | 1 | (3, 3) | 1 | 0 | 1 | (3, 3) | 1 |
    ");
}

#[test]
fn latex_solution_has_equations_and_step_table() {
    assert_snapshot!(extract_lines_containing(&explain_first_step("latex"), &["w_{1}", "1 & "]), @r"
    \eq{w_{1} \leftarrow w_{1} + \eta d x_{1} = 0 + 1\times 1\times 3 = 3}
    1 & (3, 3) & 1 & 0 & 1 & (3, 3) & 1 \\
    ");
}

#[test]
fn latex_solution_is_complete_document() {
    let latex = explain_first_step("latex");
    assert!(latex.starts_with("\\documentclass"), "expected \\documentclass at the start of:\n{latex}");
    assert!(latex.ends_with("\\end{document}\n"), "expected \\end{{document}} at the end of:\n{latex}");
}

#[test]
fn steps_option_selects_range_clamped_to_run() {
    let list_steps = |options: &[&str]| {
        list_step_numbers(&run_cli_expecting_success(&[&["explain", "eight-points"], options].concat()))
    };
    assert_eq!(list_steps(&[]), Vec::from_iter(1..=16));
    assert_eq!(list_steps(&["--steps", "3..5"]), [3, 4, 5]);
    assert_eq!(list_steps(&["--steps", "15..99"]), [15, 16]);
}

#[test]
fn digits_option_sets_decimal_places() {
    let solution = run_cli_expecting_success(&["explain", "sigmoid-and", "--steps", "2", "--digits", "7"]);
    assert_contains_all(solution, &["σ(−0.1) = 0.4750208\n"]);
}

#[test]
fn step_range_after_end_of_run_is_rejected() {
    assert_contains_all(
        run_cli_expecting_error(&["explain", "eight-points", "--steps", "17.."]),
        &["ends after 16 steps"],
    );
}

#[test]
fn malformed_step_range_error_shows_valid_example() {
    for range in ["0", "5..3", "x"] {
        assert_contains_all(run_cli_expecting_error(&["explain", "eight-points", "--steps", range]), &["3..8"]);
    }
}

#[test]
fn long_solution_is_truncated_with_notice_by_default() {
    let solution = run_cli_expecting_success(&["explain", "xor-fails", "--set", "stop.epochs=1000000000"]);
    assert_eq!(list_step_numbers(&solution).len(), 200);
    assert_contains_all(solution, &["--steps"]);
}

#[test]
fn steps_all_disables_truncation() {
    assert_eq!(list_step_numbers(&run_cli_expecting_success(&["explain", "adaline", "--steps", "all"])).len(), 800);
}

#[test]
fn explaining_diverged_run_exits_with_code_1() {
    assert_eq!(run_cli(&["explain", "adaline", "--set", "perceptron.rate=1e6"]).status.code(), Some(1));
}

#[test]
fn solution_replays_edits_of_run() {
    let mut run = load_example_run("li-hang", &[]);
    run.run_steps(2);
    run.apply_changes(&[Change::set_setting("perceptron.rate", 0.5)]).unwrap();
    run.run_steps(1);
    let solution = export_text_in_format(&create_export_source(run), ExportFormat::Text);
    assert_contains_all(&solution, &["= 0 + 1×1×3 = 3", "= 3 + 0.5×(−1)×1 = 2.5"]);
    assert_eq!(list_step_numbers(&solution), [1, 2, 3]);
}

#[test]
fn markdown_escapes_user_text() {
    let markdown = export_text_in_format(&create_special_characters_source(), ExportFormat::Markdown);
    assert_snapshot!(extract_lines_containing(&markdown, &["西瓜", "好瓜"]), @r"
    # Worked solution: &lt;/title\>&lt;script\>alert(1)&lt;/script\> \\input{x} 100% \*a\* \$b\$ \[c\](d) 西瓜
    ## Step 2 · sample 2 · (1, 0) is &lt;b\>&amp;\|\_\#^\~好瓜😀
    ");
}

#[test]
fn latex_escapes_user_text() {
    let latex = export_text_in_format(&create_special_characters_source(), ExportFormat::Latex);
    assert_snapshot!(extract_lines_containing(&latex, &["西瓜", "好瓜"]), @r"
    \section*{Worked solution: <{}/title>{}<{}script>{}alert(1)<{}/script>{} \textbackslash{}input\{x\} 100\% *a* \$b\$ [c](d) 西瓜}
    \subsection*{Step 2 \ensuremath{\cdot} sample 2 \ensuremath{\cdot} (1, 0) is <{}b>{}\&|\_\#\textasciicircum{}\textasciitilde{}好瓜\unichar{1F600}}
    ");
}

#[test]
fn latex_with_chinese_text_loads_ctex() {
    assert_contains_all(export_text_in_format(&create_special_characters_source(), ExportFormat::Latex), &["{ctex}"]);
}

#[test]
fn every_symbol_of_every_example_has_latex_command() {
    for example in examples::list_examples() {
        let mut run = load_example_run(example.name, &[]);
        run.seek_to_step(run.get_step_counter().get_epoch_length() as u64);
        for step in [1, run.get_step_count()] {
            let options = ExportOptions {
                step_range: Some(InclusiveStepRange { first: step, last: step }),
                ..create_export_options(ExportFormat::Latex)
            };
            let latex = export_text(&create_export_source(run.clone()), &options);
            let (_, body) = latex.split_once("\\begin{document}").unwrap();
            assert_contains_none(body, &["\\unichar"]);
            let non_ascii_equation = body.lines().find(|line| line.starts_with("\\eq{") && !line.is_ascii());
            assert_eq!(non_ascii_equation, None, "{}", example.name);
        }
    }
}

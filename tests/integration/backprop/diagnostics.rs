//! Each training failure has a diagnostic, and the suggested fix removes it.

use neurostep::engine::Run;

use crate::support::{
    NO_DIAGNOSTICS, assert_close, get_result_f64, list_diagnostic_codes, load_example_run, run_to_completion,
};

/// Applies the first suggested fix of the diagnostic `code`, and runs to completion.
fn retrain_with_fix(mut run: Run, code: &str) -> Run {
    let diagnostics = run.collect_diagnostics(&Default::default());
    let Some(diagnostic) = diagnostics.iter().find(|diagnostic| diagnostic.code == code) else {
        panic!("expected the diagnostic {code:?}, found {:?}", list_diagnostic_codes(&run))
    };
    run.apply_changes(&diagnostic.fixes[0].changes).unwrap();
    run_to_completion(run)
}

fn train_lab_report_example() -> Run {
    run_to_completion(load_example_run("lab-report", &[]))
}

#[test]
fn lab_report_example_reproduces_reference_errors() {
    let run = train_lab_report_example();
    assert_close(get_result_f64(&run, "running_error"), 1.75048, 1e-5);
    assert_close(get_result_f64(&run, "train_error"), 51.66627, 1e-5);
}

#[test]
fn lab_report_example_reports_four_diagnostics() {
    let expected = ["identical-units", "running-error-misleads", "test-scaled-apart", "extrapolation"];
    assert_eq!(list_diagnostic_codes(&train_lab_report_example()), expected);
}

#[test]
fn one_suggested_fix_repairs_lab_report_example() {
    let run = retrain_with_fix(train_lab_report_example(), "identical-units");
    assert_eq!(list_diagnostic_codes(&run), NO_DIAGNOSTICS);
    let rmse = get_result_f64(&run, "test_rmse");
    assert!(rmse < 0.02, "expected test_rmse below 0.02, found {rmse}");
}

#[test]
fn each_failure_is_reported_until_first_fix_is_applied() {
    let cases: [(&str, &[&str], &str); 8] = [
        ("xor", &["backprop.weights=zeros"], "identical-units"),
        ("circles", &["backprop.hidden=[1]"], "plateau"),
        ("moons", &["backprop.activation=linear"], "plateau"),
        (
            "moons",
            &["backprop.activation=relu", "backprop.hidden=[4]", "backprop.biases=[[-9, -9, -9, -9], [0]]"],
            "dead-units",
        ),
        ("moons", &["backprop.hidden=[4]", "backprop.biases=[[30, -30, 30, -30], [0]]"], "saturated-units"),
        ("circles", &["backprop.activation=step"], "no-gradient"),
        ("fit-sine", &["backprop.output=sigmoid", "data.scale=none"], "target-out-of-reach"),
        ("overfitting", &[], "overfitting"),
    ];
    for (name, settings, code) in cases {
        let failed_run = run_to_completion(load_example_run(name, settings).without_history());
        let remaining_codes = list_diagnostic_codes(&retrain_with_fix(failed_run, code));
        assert!(!remaining_codes.contains(&code), "{name} with {settings:?}: {code} is still in {remaining_codes:?}");
    }
}

#[test]
fn successful_runs_have_no_diagnostics_at_any_step() {
    let cases: [(&str, &[&str]); 5] = [
        ("xor", &[]),
        ("xor-momentum", &[]),
        ("iris", &[]),
        ("two-spirals", &[]),
        ("moons", &["data.noise=0.5", "data.count=300"]),
    ];
    for (name, settings) in cases {
        let mut run = load_example_run(name, settings).without_history();
        for step_count in [0, 10, 100, 300, 1000, 10_000, u64::MAX] {
            run.run_steps(step_count);
            assert_eq!(list_diagnostic_codes(&run), NO_DIAGNOSTICS, "{name} at step {}", run.get_step_count());
        }
    }
}

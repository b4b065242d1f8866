//! Parsing, evaluation and sampling of `data.formula`.

use std::f64::consts::PI;

use neurostep::data::formula::Formula;

use crate::support::{get_example_error, load_example_run};

fn evaluate_formula(text: &str, point: [f64; 2]) -> Option<f64> {
    Formula::parse_input(text).unwrap_or_else(|error| panic!("{text}: {error}")).evaluate_or_estimate_limit(point)
}

#[track_caller]
fn assert_evaluates_to(text: &str, point: [f64; 2], expected: f64, tolerance: f64) {
    let actual = evaluate_formula(text, point).unwrap_or_else(|| panic!("{text} is undefined at {point:?}"));
    assert!((actual - expected).abs() < tolerance, "{text}: expected {expected} ± {tolerance:e}, found {actual}");
}

#[test]
fn signs_powers_and_implicit_products_have_mathematical_precedence() {
    let point @ [x, y] = [3.0f64, -2.0];
    let cases = [
        ("-x^2", -9.0),
        ("2^3^2", 512.0),
        ("2^-x", 0.125),
        ("1e-3 + 2e", 0.001 + 2.0 * 1f64.exp()),
        ("2pi x - 1 - 1", 6.0 * PI - 2.0),
        ("2exp(-x^2/2)", 2.0 * (-4.5f64).exp()),
        ("sin x / x · sin y / y", x.sin() / x * y.sin() / y),
        ("sin 2x cos y", 6f64.sin() * y.cos()),
        ("cos²x + sin(x)^2", 1.0),
        ("|y - |x||(x+1)", 20.0),
        ("X.^2 ×（y−1）", -27.0),
    ];
    for (text, expected) in cases {
        assert_evaluates_to(text, point, expected, 1e-13);
    }
}

#[test]
fn removable_singularity_evaluates_to_its_limit() {
    let cases = [
        ("sin(x)/x * sin(y)/y", 1.0, 1e-14),
        ("(1 - cos x)/x^2", 0.5, 1e-6),
        ("(e^x - 1)/x", 1.0, 1e-10),
        ("x ln x", 0.0, 1e-9),
    ];
    for (text, limit, tolerance) in cases {
        assert_evaluates_to(text, [0.0; 2], limit, tolerance);
    }
}

#[test]
fn point_without_limit_is_undefined() {
    for text in ["1/x", "x/x^3", "|x|/x", "x y/(x^2 + y^2)", "ln x", "sqrt(x - 1)", "sin(1/x)"] {
        assert_eq!(evaluate_formula(text, [0.0; 2]), None, "{text}");
    }
}

#[test]
fn formulas_are_sampled_on_inclusive_grid_with_one_target_each() {
    let run = load_example_run("fit-sinc", &["data.formula=['x + y', 'x y']"]);
    let data = &run.get_config_at_current_step().data;
    assert_eq!((data.train.count_rows(), data.test.count_rows()), (121, 1681));
    assert_eq!(data.train.get_row_inputs(1), [-8.0, -10.0]);
    assert_eq!(data.train.get_row_targets(1), [-18.0, 80.0]);
    assert_eq!(data.test.get_row_inputs(1680), [10.0; 2]);
}

#[test]
fn invalid_formula_or_range_error_names_its_key() {
    let deeply_nested_formula = format!("{}x", "(".repeat(999));
    let overlong_formula = format!("{}x", "x+".repeat(500));
    let formulas = ["sin(", "x2", "z", "1/x", "[]", &deeply_nested_formula, &overlong_formula];
    let sampling_cases = [("data.range", "[1, 1]"), ("data.range", "[1]"), ("data.train_points", "1001")];
    for (key, value) in formulas.map(|formula| ("data.formula", formula)).into_iter().chain(sampling_cases) {
        let error = get_example_error("fit-sinc", &[&format!("{key}={value}")]);
        assert_eq!(error.location.key.as_deref(), Some(key), "{error}");
    }
}

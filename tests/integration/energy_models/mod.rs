//! The discrete and continuous Hopfield networks and the Boltzmann machine.

mod boltzmann;
mod continuous_hopfield;
mod hopfield;
mod views;

use neurostep::engine::Run;
use neurostep::settings::SettingValue;

use crate::support::{get_metric_history, get_parse_error, parse_experiment_run};

type Matrix = Vec<Vec<f64>>;

/// Mirrors the upper triangle of the square `matrix`, keeping its diagonal.
fn symmetrize_matrix(matrix: Matrix) -> Matrix {
    let size = matrix.len();
    (0..size).map(|i| (0..size).map(|j| matrix[i.min(j)][i.max(j)]).collect()).collect()
}

fn map_diagonal(mut matrix: Matrix, transform: impl Fn(f64) -> f64) -> Matrix {
    for (index, row) in matrix.iter_mut().enumerate() {
        row[index] = transform(row[index]);
    }
    matrix
}

/// Creates a run of the model `model_name`. `extra_toml` is appended to the model's TOML table.
fn create_run_from_weights(
    model_name: &str,
    seed: u64,
    weights: &[Vec<f64>],
    thresholds: &[f64],
    extra_toml: &str,
) -> Run {
    let weights = SettingValue::from(weights.to_vec());
    let thresholds = SettingValue::from(thresholds.to_vec());
    parse_experiment_run(&format!(
        "seed = {seed}\n[{model_name}]\nweights = {weights}\nthresholds = {thresholds}\n{extra_toml}"
    ))
}

/// Asserts for each (TOML table contents, setting name) of `cases` that parsing fails at the key `model_name.NAME`.
#[track_caller]
fn assert_rejected_with_key(model_name: &str, cases: &[(&str, &str)]) {
    for (settings_toml, setting_name) in cases {
        let error = get_parse_error(&format!("[{model_name}]\n{settings_toml}"));
        assert_eq!(error.location.key, Some(format!("{model_name}.{setting_name}")), "{settings_toml}");
    }
}

/// The first two consecutive recorded values of the metric `name` that increase by more than rounding error.
fn find_first_increase(run: &Run, name: &str) -> Option<[f64; 2]> {
    let mut values = get_metric_history(run, name);
    values.retain(|value| !value.is_nan());
    let is_non_increasing = |[previous, next]: [f64; 2]| next <= previous + 1e-11 * previous.abs().max(1.0);
    values.array_windows().copied().find(|&pair| !is_non_increasing(pair))
}

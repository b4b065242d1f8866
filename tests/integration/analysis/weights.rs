//! Weight exports of the models without a dataset, and the errors for empty exports.

use neurostep::engine::{Progress, Run};
use neurostep::export::spreadsheet::TableKind;
use neurostep::export::{ExportFormat, ExportOptions};
use neurostep::models::ModelKind;
use serde_json::{Value, json};

use super::{create_export_options, create_export_source, export_text, export_text_in_format, parse_csv};
use crate::support::{load_example_run, parse_experiment_run};

fn export_weights_json(run: Run) -> Value {
    serde_json::from_str(&export_text_in_format(&create_export_source(run), ExportFormat::Json)).unwrap()
}

fn create_weights_csv_options() -> ExportOptions {
    ExportOptions { table_kind: TableKind::Weights, ..create_export_options(ExportFormat::Csv) }
}

#[test]
fn hopfield_network_above_1024_units_exports_every_weight() {
    const UNIT_COUNT: usize = 1025;
    let pattern: Vec<i32> = (0..UNIT_COUNT).map(|index| if index % 3 == 0 { 1 } else { -1 }).collect();
    let run = parse_experiment_run(&format!("[hopfield]\npatterns = [{pattern:?}]"));
    let rows = parse_csv(&export_text(&create_export_source(run.clone()), &create_weights_csv_options()));
    let matrix: Vec<Vec<f64>> = serde_json::from_value(export_weights_json(run)["weights"].take()).unwrap();
    assert_eq!(matrix.len(), UNIT_COUNT);
    for (unit, json_row) in matrix.iter().enumerate() {
        let get_weight = |input: usize| if input == unit { 0.0 } else { f64::from(pattern[unit] * pattern[input]) };
        let expected: Vec<_> = (0..UNIT_COUNT).map(get_weight).collect();
        // Row 0 is the header, and column 0 is the parameter name.
        let csv_row: Vec<f64> = rows[unit + 1][1..].iter().map(|cell| cell.parse().unwrap()).collect();
        assert_eq!((json_row, &csv_row), (&expected, &expected), "unit {unit}");
    }
}

#[test]
fn boltzmann_machine_exports_weights_that_its_objective_defines() {
    // E = −w₁₂x₁x₂ + θ₁x₁ + θ₂x₂
    let exported = export_weights_json(parse_experiment_run("[boltzmann]\nobjective = '3*x1*x2 + 2*x1 - x2'"));
    assert_eq!(json!([exported["weights"], exported["thresholds"]]), json!([[[0.0, -3.0], [-3.0, 0.0]], [2.0, -1.0]]));
}

#[test]
fn traveling_salesman_network_exports_weight_for_each_pair_of_units() {
    let matrix: Vec<Vec<f64>> =
        serde_json::from_value(export_weights_json(load_example_run("ten-cities", &[]))["weights"].take()).unwrap();
    assert_eq!(matrix.iter().map(Vec::len).collect::<Vec<_>>(), [100; 100]);
}

#[test]
fn hamming_network_exports_its_matching_layer() {
    let exported = export_weights_json(parse_experiment_run("[hamming]\npatterns = [[1, -1, 1], [-1, -1, 1]]"));
    let expected = json!([[[0.5, -0.5, 0.5], [-0.5, -0.5, 0.5]], [1.5, 1.5]]);
    assert_eq!(json!([exported["weights"], exported["biases"]]), expected);
}

#[track_caller]
fn assert_nothing_to_export(experiment_text: &str, options: &ExportOptions) {
    let result = create_export_source(parse_experiment_run(experiment_text))
        .render_file(options, Progress::default().create_scope());
    let message = result.map_or_else(|error| error.to_string(), |bytes| format!("{} bytes", bytes.len()));
    assert!(message.contains("nothing to export"), "{experiment_text}, {:?}: {message}", options.format);
}

#[test]
fn exporting_weights_of_network_without_units_fails() {
    for kind in [ModelKind::ContinuousHopfield, ModelKind::Boltzmann, ModelKind::Hamming] {
        for options in [create_weights_csv_options(), create_export_options(ExportFormat::Json)] {
            assert_nothing_to_export(&format!("[{}]", kind.as_str()), &options);
        }
    }
}

#[test]
fn exporting_predictions_without_rows_fails() {
    assert_nothing_to_export(
        "[perceptron]",
        &ExportOptions { table_kind: TableKind::Predictions, ..create_export_options(ExportFormat::Csv) },
    );
}

#[test]
fn exporting_empty_view_fails() {
    for format in [ExportFormat::Csv, ExportFormat::Svg] {
        assert_nothing_to_export(
            "[perceptron]",
            &ExportOptions { view_name: Some("points".into()), ..create_export_options(format) },
        );
    }
}

#[test]
fn exporting_figure_without_marks_fails() {
    assert_nothing_to_export("[boltzmann]", &create_export_options(ExportFormat::Png));
}

#[test]
fn exporting_solution_without_steps_fails() {
    assert_nothing_to_export(
        "data.shape = 'and'\nstop.steps = 0\n[perceptron]",
        &create_export_options(ExportFormat::Markdown),
    );
}

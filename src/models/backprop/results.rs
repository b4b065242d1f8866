//! The results of a run, and the prediction for one row. Field names and their order define the JSON output.

use serde::Serialize;

use super::{Backprop, State};
use crate::data::Split;
use crate::models::ResultMap;

/// The model-specific results. Errors are Σe² in scaled units; `None` and non-finite numbers serialize to `null`.
#[derive(Serialize)]
pub struct BackpropResults {
    /// Indexed by layer, unit and input.
    weights: Vec<Vec<Vec<f64>>>,
    /// Indexed by layer and unit.
    biases: Vec<Vec<f64>>,
    #[serde(rename = "updates")]
    update_count: u64,
    train_error: f64,
    /// `None` if no test row has a target.
    test_error: Option<f64>,
    /// The running error of the last completed epoch; `None` during the first epoch.
    running_error: Option<f64>,
    #[serde(flatten)]
    task_results: TaskResults,
}

#[derive(Serialize)]
#[serde(untagged)]
enum TaskResults {
    Classification {
        train_accuracy: f64,
        test_accuracy: f64,
        /// The predicted class name of each test row.
        predictions: Vec<Option<String>>,
    },
    /// All values are in the unscaled units of the targets.
    Regression {
        train_rmse: f64,
        test_rmse: f64,
        /// The outputs for each test row.
        predictions: Vec<Vec<f64>>,
    },
}

/// The outputs for one row. `outputs` has the keys `y1`, `y2`, and so on.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Prediction {
    Classification {
        #[serde(flatten)]
        outputs: ResultMap,
        #[serde(rename = "predicted")]
        class_name: Option<String>,
    },
    SingleOutputRegression {
        #[serde(rename = "predicted")]
        output: f64,
    },
    MultiOutputRegression {
        #[serde(flatten)]
        outputs: ResultMap,
    },
}

pub(super) fn build_results(model: &Backprop, state: &State) -> BackpropResults {
    let weights = &state.weights;
    let train_metrics = model.evaluate_split(weights, Split::Train);
    let test_metrics = model.evaluate_split(weights, Split::Test);
    let task_results = if model.data.is_labeled() {
        let class_indices = model.predict_classes(weights, Split::Test);
        TaskResults::Classification {
            train_accuracy: train_metrics.compute_accuracy(),
            test_accuracy: test_metrics.compute_accuracy(),
            predictions: class_indices.into_iter().map(|class_index| get_class_name(model, class_index)).collect(),
        }
    } else {
        let output_count = model.architecture.layout.get_output_layer().unit_count;
        TaskResults::Regression {
            train_rmse: model.compute_rmse(weights, Split::Train),
            test_rmse: model.compute_rmse(weights, Split::Test),
            predictions: model
                .predict_targets(weights, Split::Test)
                .chunks(output_count)
                .map(<[f64]>::to_vec)
                .collect(),
        }
    };
    BackpropResults {
        weights: weights.to_nested_weights(),
        biases: weights.to_nested_biases(),
        update_count: state.update_count,
        train_error: train_metrics.error_sums.squared_error,
        test_error: (test_metrics.error_sums.sample_count > 0.0).then_some(test_metrics.error_sums.squared_error),
        running_error: state.previous_epoch_error_sums.map(|sums| sums.squared_error),
        task_results,
    }
}

/// `raw_inputs` is one unscaled row. Regression outputs are converted to the unscaled units of the targets.
pub(super) fn build_prediction(model: &Backprop, state: &State, raw_inputs: &[f64]) -> Prediction {
    let mut network_inputs = Vec::new();
    model.append_network_inputs(raw_inputs, &mut network_inputs);
    let mut outputs = Vec::new();
    model.for_each_prediction(&state.weights, &network_inputs, |_, values| outputs.extend_from_slice(values));
    if let Some(encoding) = model.class_encoding {
        let class_name = get_class_name(model, encoding.decode_class(&outputs));
        return Prediction::Classification { outputs: build_output_map(&outputs), class_name };
    }
    match model.train_samples.scaler.targets.unscale_rows(&outputs).as_slice() {
        &[output] => Prediction::SingleOutputRegression { output },
        outputs => Prediction::MultiOutputRegression { outputs: build_output_map(outputs) },
    }
}

fn build_output_map(outputs: &[f64]) -> ResultMap {
    outputs.iter().enumerate().map(|(unit, &output)| (format!("y{}", unit + 1), output.into())).collect()
}

fn get_class_name(model: &Backprop, class_index: Option<usize>) -> Option<String> {
    model.data.header.class_names.get(class_index?).cloned()
}

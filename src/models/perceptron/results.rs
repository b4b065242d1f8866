//! The perceptron's result keys and predictions.

use serde::Serialize;

use super::{Perceptron, State};

#[derive(Serialize)]
pub struct PerceptronResults {
    weights: Vec<f64>,
    bias: f64,
    #[serde(rename = "updates")]
    update_count: u64,
    train_accuracy: f64,
    /// Σe² over the training samples.
    train_error: f64,
    test_accuracy: Option<f64>,
    /// One for each test row.
    predictions: Vec<PredictedValue>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum PredictedValue {
    Class(String),
    Output(f64),
}

#[derive(Serialize)]
pub(super) struct Prediction {
    #[serde(rename = "net")]
    net_input: f64,
    #[serde(rename = "y")]
    output: f64,
    predicted: PredictedValue,
}

impl Perceptron {
    pub(super) fn compute_results(&self, state: &State) -> PerceptronResults {
        let parameters = self.get_pocket_or_current_weights(state);
        let (weights, bias) = parameters.split_at(self.data.count_features());
        let class_names = self.get_class_names();
        let predict_row = |row| self.compute_prediction(parameters, self.data.test.get_row_inputs(row), &class_names);
        PerceptronResults {
            weights: weights.to_vec(),
            bias: bias[0],
            update_count: state.update_count,
            train_accuracy: self.count_correctly_classified(parameters) as f64 / self.data.train.count_rows() as f64,
            train_error: self.compute_error_sums(parameters).squared_error,
            test_accuracy: self.compute_test_accuracy(parameters),
            predictions: (0..self.data.test.count_rows()).map(|row| predict_row(row).predicted).collect(),
        }
    }

    /// `inputs` are unscaled; `class_names` is the result of [`Self::get_class_names`].
    pub(super) fn compute_prediction(&self, weights: &[f64], inputs: &[f64], class_names: &[String; 2]) -> Prediction {
        let net_input = self.compute_net_input(weights, &self.scale_and_append_bias(inputs));
        let output = self.compute_output(net_input);
        let predicted = if self.data.is_labeled() {
            PredictedValue::Class(class_names[usize::from(self.predicts_positive_class(net_input))].clone())
        } else {
            PredictedValue::Output(output)
        };
        Prediction { net_input, output, predicted }
    }

    /// The names of the negative and the positive class.
    pub(super) fn get_class_names(&self) -> [String; 2] {
        let positive_name = self.settings.get_positive_class_name();
        let negative_name = match self.find_negative_class_index() {
            Some(class) => self.data.header.class_names[class].clone(),
            None => format!("not {positive_name}"),
        };
        [negative_name, positive_name]
    }

    /// `None` if no test row has a target.
    pub fn compute_test_accuracy(&self, weights: &[f64]) -> Option<f64> {
        let test = &self.data.test;
        let classifications = self.classify_rows(weights, test);
        let scored_rows: Vec<_> = (0..test.count_rows()).filter(|&row| test.has_target(row)).collect();
        let correct_count =
            scored_rows.iter().filter(|&&row| classifications[row] == self.is_positive_target(test, row)).count();
        (!scored_rows.is_empty()).then(|| correct_count as f64 / scored_rows.len() as f64)
    }
}

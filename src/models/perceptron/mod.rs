//! The single-layer perceptron with one output, and related models (Hebb rule, Adaline, a sigmoid unit).
//!
//! net = w·x + b·x₀, and Δw = η·g·x, where the learning rule determines the factor g:
//!
//! | rule          | y       | g                    |
//! |---------------|---------|----------------------|
//! | error, pocket | f(net)  | d − y                |
//! | mistake       | f(net)  | d, if d·net ≤ 0      |
//! | hebb          | f(net)  | d                    |
//! | lms           | net     | d − y                |
//! | sigmoid       | σ(net)  | (d − y)·y·(1 − y)    |
//!
//! w and b are [`State::weights`], with b last; x₀ is `bias_input`; η is `learning_rate`.

mod diagnostics;
mod exact;
mod explain;
mod kernel;
mod model;
mod online;
mod results;
pub mod separability;
mod settings;
mod validation;

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

pub use settings::{LearningRule, PerceptronSettings, TieBreak};

use crate::data::{Dataset, DatasetScaler, Rows};
use crate::math::decimal::{compute_dot_if_sign_is_certain, compute_exact_dot};
use crate::math::{dot, sigmoid};
use crate::models::common::ErrorSums;
use crate::models::common::arithmetic::Arithmetic;

pub struct Perceptron {
    pub settings: PerceptronSettings,
    pub data: Arc<Dataset>,
    pub scaler: Arc<DatasetScaler>,
    /// The index of the class whose target is 1.
    pub positive_class_index: Option<usize>,
    /// For each sample: its scaled inputs, x₀, then the target d.
    samples: Vec<f64>,
    arithmetic: Arithmetic,
    integer_samples: Option<exact::IntegerSamples>,
    separability: OnceLock<separability::Separability>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct State {
    pub weights: Vec<f64>,
    /// Σ g·x over the samples of the incomplete batch.
    #[serde(rename = "gathered")]
    pub accumulated_update: Vec<f64>,
    /// The number of samples in the incomplete batch.
    #[serde(rename = "pending")]
    pub pending_sample_count: usize,
    /// The number of weight updates so far.
    #[serde(rename = "updates")]
    pub update_count: u64,
    /// The number of misclassified samples so far in this epoch.
    #[serde(rename = "mistakes")]
    pub mistake_count: u64,
    #[serde(rename = "last_epoch_mistakes")]
    pub previous_epoch_mistake_count: Option<u64>,
    /// The dual form's α for each sample; `None` unless w = Σ α·d·x holds.
    #[serde(rename = "alphas")]
    pub dual_coefficients: Option<Vec<f64>>,
    pub pocket: Option<Pocket>,
    /// True once a weight has reached `OVERFLOW_THRESHOLD` in magnitude.
    #[serde(rename = "alarmed")]
    pub is_near_overflow: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "exact")]
    exact_state: Option<exact::ExactWeights>,
}

/// The earliest weights that classified the most samples correctly.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pocket {
    pub weights: Vec<f64>,
    #[serde(rename = "right")]
    pub correct_count: usize,
}

/// The intermediate values of the last step.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    pub net_input: f64,
    pub output: f64,
    /// g in Δw = η·g·x.
    pub update_factor: f64,
    /// Σ g·x of the batch that the step completed, if it completed one.
    pub batch_sum: Vec<f64>,
    /// The number of samples that the new weights classify correctly, if the pocket rule evaluated them.
    pub correct_count: Option<usize>,
    /// The weights that the pocket rule evaluates.
    candidate_weights: Vec<f64>,
}

impl Perceptron {
    /// The number of weights, the bias included.
    pub fn count_weights_with_bias(&self) -> usize {
        self.data.count_features() + 1
    }

    /// Each sample's inputs, followed by x₀, and its target d.
    pub fn iter_samples(&self) -> impl ExactSizeIterator<Item = (&[f64], f64)> + Clone {
        self.samples
            .chunks_exact(self.count_weights_with_bias() + 1)
            .map(|row| (&row[..row.len() - 1], row[row.len() - 1]))
    }

    /// The inputs of sample `index`, followed by x₀, and its target d. The target is the last element of its row.
    pub fn get_sample(&self, index: usize) -> (&[f64], f64) {
        let row = &self.samples[index * (self.count_weights_with_bias() + 1)..];
        (&row[..self.count_weights_with_bias()], row[self.count_weights_with_bias()])
    }

    /// Scales one row of `inputs`, and appends x₀.
    pub fn scale_and_append_bias(&self, inputs: &[f64]) -> Vec<f64> {
        let mut network_inputs = self.scaler.inputs.scale_rows(inputs);
        network_inputs.push(self.settings.bias_input);
        network_inputs
    }

    /// The target of the negative class: −1 or 0.
    pub fn get_negative_target(&self) -> f64 {
        if self.settings.learning_rule == LearningRule::Sigmoid { 0.0 } else { self.settings.encoding.get_off_value() }
    }

    /// The net input at which the predicted class changes: 0, or ½ for LMS with targets 0 and 1.
    pub fn get_decision_threshold(&self) -> f64 {
        if self.settings.learning_rule == LearningRule::Lms { self.get_negative_target().midpoint(1.0) } else { 0.0 }
    }

    #[inline]
    pub fn predicts_positive_class(&self, net_input: f64) -> bool {
        net_input > self.get_decision_threshold()
            || (net_input == self.get_decision_threshold() && self.settings.tie_break == TieBreak::High)
    }

    #[inline]
    pub fn compute_output(&self, net_input: f64) -> f64 {
        match self.settings.learning_rule {
            LearningRule::Lms => net_input,
            LearningRule::Sigmoid => sigmoid(net_input),
            _ if self.predicts_positive_class(net_input) => 1.0,
            _ => self.get_negative_target(),
        }
    }

    /// Whether `net_input` predicts the class opposite to that of `target`.
    #[inline]
    pub fn is_misclassified(&self, net_input: f64, target: f64) -> bool {
        self.predicts_positive_class(net_input) != (target > self.get_negative_target().midpoint(1.0))
    }

    /// w·x for scaled `inputs` that end with x₀. In exact arithmetic, short decimals cause no rounding error.
    pub fn compute_net_input(&self, weights: &[f64], inputs: &[f64]) -> f64 {
        match self.arithmetic {
            Arithmetic::Exact => compute_exact_dot(weights, inputs),
            Arithmetic::FloatingPoint => dot(weights, inputs),
        }
    }

    /// A faster [`Self::compute_net_input`] that gives the same class and output, but not always the same last digits.
    #[inline]
    pub fn estimate_net_input(&self, weights: &[f64], inputs: &[f64]) -> f64 {
        let can_estimate = self.arithmetic == Arithmetic::Exact && self.settings.learning_rule != LearningRule::Lms;
        let estimate = if can_estimate { compute_dot_if_sign_is_certain(weights, inputs) } else { None };
        estimate.unwrap_or_else(|| self.compute_net_input(weights, inputs))
    }

    pub fn count_correctly_classified(&self, weights: &[f64]) -> usize {
        self.iter_samples()
            .filter(|&(inputs, target)| !self.is_misclassified(self.estimate_net_input(weights, inputs), target))
            .count()
    }

    pub fn compute_error_sums(&self, weights: &[f64]) -> ErrorSums {
        self.iter_samples().fold(ErrorSums::default(), |sums, (inputs, target)| {
            let error = target - self.compute_output(self.estimate_net_input(weights, inputs));
            ErrorSums {
                squared_error: sums.squared_error + error * error,
                absolute_error: sums.absolute_error + error.abs(),
                sample_count: sums.sample_count + 1.0,
            }
        })
    }

    /// The pocket's weights under the pocket rule, and otherwise the current ones.
    pub fn get_pocket_or_current_weights<'a>(&self, state: &'a State) -> &'a [f64] {
        state.pocket.as_ref().map_or(&state.weights, |pocket| &pocket.weights)
    }

    /// The class that a negative output predicts; `None` unless there is exactly one negative class.
    pub fn find_negative_class_index(&self) -> Option<usize> {
        let is_negative = |class: &usize| Some(*class) != self.positive_class_index;
        let mut candidates: Vec<_> = self.data.list_used_classes().into_iter().filter(is_negative).collect();
        if candidates.is_empty() {
            candidates.extend((0..self.data.header.class_names.len()).filter(is_negative));
        }
        if let [class] = candidates[..] { Some(class) } else { None }
    }

    /// For each of `rows`, whether `weights` predict the positive class.
    pub fn classify_rows(&self, weights: &[f64], rows: &Rows) -> Vec<bool> {
        (0..rows.count_rows())
            .map(|row| {
                self.predicts_positive_class(
                    self.estimate_net_input(weights, &self.scale_and_append_bias(rows.get_row_inputs(row))),
                )
            })
            .collect()
    }

    fn is_positive_target(&self, rows: &Rows, row: usize) -> bool {
        if self.data.is_labeled() {
            rows.get_class_index(row) == self.positive_class_index
        } else {
            rows.get_row_targets(row)[0] > self.get_negative_target().midpoint(1.0)
        }
    }
}

//! A multilayer perceptron trained by backpropagation.
//!
//! | Equation                                 | Implementation and notes                           |
//! |------------------------------------------|----------------------------------------------------|
//! | net = Σ w·x + b·x₀, and y = f(net)       | `kernel.rs`; stored in [`ActivationBuffers`]       |
//! | output δ = k·(d − y)·f′(net)             | cross-entropy omits f′                             |
//! | hidden δ = f′(net)·Σ δ·w                 | uses the weights from before the step              |
//! | g = (batch sum or mean of δ·input) − λ·w | [`State::accumulated_gradient`]                    |
//! | Δw = η·g + α·(previous Δw), or by Adam   | `optimizer.rs`                                     |
//!
//! w and b are [`State::weights`]. In [`BackpropSettings`], x₀ is `bias_input`, η is `learning_rate`, k is
//! `loss_scale`, λ is `weight_decay` and α is `momentum`.

mod activation;
mod defaults;
mod diagnostics;
mod evaluation;
mod exact;
mod explain;
mod initialization;
mod kernel;
mod levenberg_marquardt;
mod model;
mod optimizer;
mod parameters;
mod results;
mod samples;
mod setting_changes;
mod settings;
mod training;
mod validation;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use activation::Activation;
pub use evaluation::{ActivationBlock, EvaluationMetrics};
pub use kernel::{ActivationBuffers, Architecture};
pub use parameters::{LayerLayout, ParameterIndex, ParameterLayout, Parameters};
pub use results::BackpropResults;
pub use samples::{ClassEncoding, FeatureKind, InputFeature, NetworkSamples};
pub use settings::{
    BackpropSettings, BiasUpdate, InitialWeights, InitializationScheme, LearningRate, Loss, Optimizer, TestScaling,
};

use super::common::ErrorSums;
use super::common::arithmetic::ExactState;
use crate::data::{Dataset, Split};

/// The maximum number of weights and biases that are recorded as metrics.
const MAX_TRACKED_PARAMETERS: usize = 12;
/// The cost of a step that is independent of the parameter count, in multiplications.
const STEP_OVERHEAD_COST: usize = 400;

/// The settings, architecture and scaled samples of a multilayer perceptron.
pub struct Backprop {
    pub settings: BackpropSettings,
    pub data: Arc<Dataset>,
    pub architecture: Architecture,
    pub input_features: Vec<InputFeature>,
    /// `None` for regression.
    pub class_encoding: Option<ClassEncoding>,
    pub train_samples: NetworkSamples,
    pub test_samples: NetworkSamples,
    /// η for each layer.
    learning_rates: Vec<f64>,
    /// The maximum absolute value of the network inputs of the training samples.
    max_input_magnitude: f64,
    seed: u64,
    /// True if the initial weights are explicit, and `Arithmetic::can_use_rationals` accepts the network and data.
    can_use_rationals: bool,
}

/// The parameters, the optimizer state and the running errors.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    /// The weights and biases.
    pub weights: Parameters,
    /// Σ δ·input (the negative gradient) over the samples of the incomplete batch.
    #[serde(rename = "gathered")]
    pub accumulated_gradient: Option<Parameters>,
    /// The number of samples in the incomplete batch.
    #[serde(rename = "pending")]
    pub pending_sample_count: usize,
    /// The previous Δw. `None` unless `optimizer` is SGD and `momentum` is nonzero.
    #[serde(rename = "last_change")]
    pub velocity: Option<Parameters>,
    pub adam: Option<optimizer::AdamState>,
    /// The damping μ of Levenberg–Marquardt.
    pub damping: Option<f64>,
    #[serde(rename = "updates")]
    pub update_count: u64,
    /// The running error of the current epoch: each sample is evaluated with the weights at its step.
    #[serde(rename = "running")]
    pub epoch_error_sums: ErrorSums,
    /// The running error of the last completed epoch.
    #[serde(rename = "last_epoch_running")]
    pub previous_epoch_error_sums: Option<ErrorSums>,
    /// `(epoch, running Σe²)` pairs since the last edit. Each epoch number is twice the previous one.
    #[serde(rename = "earlier_errors")]
    pub error_history: Vec<(u64, f64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "exact")]
    exact_state: Option<ExactState>,
}

/// The intermediate values of the last step.
#[derive(Clone, Debug)]
pub struct Scratch {
    pub activations: ActivationBuffers,
    /// The row-major inputs of the samples in one forward pass.
    batch_inputs: Vec<f64>,
    damped_update: Option<levenberg_marquardt::DampedUpdate>,
}

impl Backprop {
    pub fn get_samples(&self, split: Split) -> &NetworkSamples {
        if split == Split::Train { &self.train_samples } else { &self.test_samples }
    }

    /// Appends the scaled inputs, the extra features and the bias input for one row of unscaled `raw_inputs`.
    #[inline]
    pub fn append_network_inputs(&self, raw_inputs: &[f64], network_inputs: &mut Vec<f64>) {
        InputFeature::append_network_inputs(
            &self.input_features,
            &self.train_samples.scaler,
            self.architecture.bias_input,
            raw_inputs,
            network_inputs,
        );
    }

    /// The activation whose derivative is a factor of the output δ. It is linear for cross-entropy, where f′ cancels.
    #[inline(always)]
    fn get_output_delta_activation(&self) -> Activation {
        if self.settings.loss == Loss::SquaredError { self.architecture.output_activation } else { Activation::Linear }
    }

    #[inline(always)]
    fn get_bias_update_rule(&self, layer_index: usize) -> BiasUpdate {
        match self.settings.bias_update {
            BiasUpdate::ScaledByNetInput if layer_index + 1 == self.learning_rates.len() => BiasUpdate::Frozen,
            bias_update => bias_update,
        }
    }

    fn is_levenberg_marquardt(&self) -> bool {
        self.settings.optimizer == Optimizer::LevenbergMarquardt
    }

    /// The evenly spaced parameters that are recorded as metrics, each with its metric name.
    pub fn list_tracked_parameters(&self) -> impl Iterator<Item = (ParameterIndex, String)> {
        let layout = &self.architecture.layout;
        let parameter_count = layout.count_parameters();
        let tracked_count = parameter_count.min(MAX_TRACKED_PARAMETERS);
        let format_metric_name = |index: ParameterIndex| {
            let [layer, unit, input] =
                [index.layer, index.unit, index.input].map(|zero_based_index| zero_based_index + 1);
            if layout.is_bias(index) { format!("b{layer}_{unit}") } else { format!("w{layer}_{unit}_{input}") }
        };
        (0..tracked_count)
            .filter_map(move |position| layout.unflatten_index(position * parameter_count / tracked_count))
            .map(move |index| (index, format_metric_name(index)))
    }
}

impl State {
    fn iter_parameter_buffers(&self) -> impl Iterator<Item = &Parameters> {
        let moments = self.adam.iter().flat_map(|adam| [&adam.first_moment, &adam.second_moment]);
        [&self.weights].into_iter().chain(&self.accumulated_gradient).chain(&self.velocity).chain(moments)
    }

    fn is_finite(&self) -> bool {
        let mut error_sums = self.previous_epoch_error_sums.iter().chain([&self.epoch_error_sums]);
        self.iter_parameter_buffers().all(Parameters::is_finite)
            && error_sums.all(|sums| sums.squared_error.is_finite())
    }

    /// Resets the running error at the end of the one-based epoch `epoch_number`, and extends the error history.
    fn finish_epoch(&mut self, epoch_number: u64) {
        let error_sums = std::mem::take(&mut self.epoch_error_sums);
        self.previous_epoch_error_sums = Some(error_sums);
        if self.error_history.last().is_none_or(|&(recorded_epoch, _)| epoch_number / 2 >= recorded_epoch) {
            self.error_history.push((epoch_number, error_sums.squared_error));
        }
    }
}

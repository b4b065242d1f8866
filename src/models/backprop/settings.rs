//! The `[backprop]` TOML table.

use super::{Activation, FeatureKind};
use crate::data::ScalingMethod;
use crate::limits::Limit;
use crate::models::common::{BatchSize, ErrorMetric, Reduction};
use crate::models::{ExperimentConfig, UpdateOrder};
use crate::settings::SettingGroup::{Advanced, Hidden, Learning, Network};
use crate::settings::{FromSettingValue, SettingSpec, SettingValue, ValueSchema};
use crate::{choices, settings};

choices! {
    /// The loss function that training minimizes.
    pub enum Loss {
        SquaredError = "squared",
        CrossEntropy = "cross-entropy",
    }
}

choices! {
    /// The algorithm that updates the parameters.
    pub enum Optimizer {
        Sgd = "sgd",
        Adam = "adam",
        LevenbergMarquardt = "levenberg-marquardt",
    }
}

choices! {
    /// The update rule of the biases.
    pub enum BiasUpdate {
        /// The same rule as for the weights, without weight decay.
        Gradient = "gradient",
        /// The biases are not trained.
        Frozen = "fixed",
        /// The update of a hidden bias is proportional to δ·net; the output biases are not trained.
        ScaledByNetInput = "net-scaled",
    }
}

choices! {
    /// The distribution of generated initial weights.
    pub enum InitializationScheme {
        Zeros = "zeros",
        Uniform = "uniform",
        Xavier = "xavier",
        He = "he",
        NguyenWidrow = "nguyen-widrow",
    }
}

choices! {
    /// The split whose statistics scale the test rows.
    pub enum TestScaling {
        TrainStatistics = "training",
        TestStatistics = "own",
    }
}

/// The source of the initial weights.
#[derive(Clone, Debug)]
pub enum InitialWeights {
    Generated(InitializationScheme),
    /// Indexed by layer, unit and input.
    Explicit(Vec<Vec<Vec<f64>>>),
}

impl FromSettingValue for InitialWeights {
    fn from_value(value: &SettingValue) -> Option<Self> {
        InitializationScheme::from_value(value)
            .map(Self::Generated)
            .or_else(|| Vec::from_value(value).map(Self::Explicit))
    }
}

/// η, for all layers or for each layer.
#[derive(Clone, Debug)]
pub enum LearningRate {
    Shared(f64),
    PerLayer(Vec<f64>),
}

impl FromSettingValue for LearningRate {
    fn from_value(value: &SettingValue) -> Option<Self> {
        value.as_f64().map(Self::Shared).or_else(|| Vec::from_value(value).map(Self::PerLayer))
    }
}

const LEARNING_RATE_SCHEMA: ValueSchema = ValueSchema::from_number_range_with_slider([0.0, 1e9], [0.001, 3.0]);
/// Every activation except softmax, which is the last variant.
const HIDDEN_ACTIVATION_SCHEMA: ValueSchema =
    ValueSchema::Choice(Activation::NAMES.split_at(Activation::Softmax as usize).0);

// These defaults are the textbook conventions. `defaults.rs` overrides them for generated initial weights.
settings! {
    pub struct BackpropSettings in "backprop." {
        hidden_sizes as "hidden": Vec<usize> = vec![8] => SettingSpec::new(Network, ValueSchema::from_integer_range(1, Limit::WEIGHTS.max_count as u64).into_list()).with_restart();
        hidden_activation as "activation": Activation = Activation::Sigmoid => SettingSpec::new(Network, HIDDEN_ACTIVATION_SCHEMA).with_restart();
        extra_features as "features": Vec<FeatureKind> = Vec::<FeatureKind>::new() => SettingSpec::new(Hidden, FeatureKind::SCHEMA.into_list()).with_restart();
        optimizer: Optimizer = Optimizer::Sgd => SettingSpec::new(Learning, Optimizer::SCHEMA);
        learning_rate as "rate": LearningRate = 0.5 => SettingSpec::new(Learning, LEARNING_RATE_SCHEMA.add_alternative(LEARNING_RATE_SCHEMA.into_list()));
        momentum: f64 = 0 => SettingSpec::new(Learning, ValueSchema::from_number_range_with_slider([0.0, 1.0], [0.0, 0.99]));
        batch_size as "batch": BatchSize = 1 => SettingSpec::new(Learning, BatchSize::get_schema());
        initial_weights as "weights": InitialWeights = InitializationScheme::Xavier => SettingSpec::new(Advanced, InitializationScheme::SCHEMA.add_alternative(ValueSchema::from_array_depth(3))).with_restart();
        /// Indexed by layer and unit. If unset, the biases are generated with the weights, or 0 if those are explicit.
        initial_biases as "biases": Option<Vec<Vec<f64>>> = SettingValue::Unset => SettingSpec::new(Advanced, ValueSchema::from_array_depth(2)).with_restart();
        output_activation as "output": Activation = Activation::Sigmoid => SettingSpec::new(Advanced, Activation::SCHEMA).with_restart();
        loss: Loss = Loss::SquaredError => SettingSpec::new(Advanced, Loss::SCHEMA);
        weight_decay as "l2": f64 = 0 => SettingSpec::new(Advanced, ValueSchema::from_number_range(0.0, 1e9));
        order: UpdateOrder = UpdateOrder::CYCLIC_NAME => SettingSpec::new(Advanced, UpdateOrder::get_schema());
        reduction as "reduce": Reduction = Reduction::Sum => SettingSpec::new(Advanced, Reduction::SCHEMA);
        loss_scale as "error_gain": f64 = 1 => SettingSpec::new(Advanced, ValueSchema::from_number_range(0.0, 1e9));
        bias_update: BiasUpdate = BiasUpdate::Gradient => SettingSpec::new(Advanced, BiasUpdate::SCHEMA);
        bias_input: f64 = 1 => SettingSpec::new(Advanced, ValueSchema::ANY_NUMBER).with_restart();
        test_scaling: TestScaling = TestScaling::TrainStatistics => SettingSpec::new(Advanced, TestScaling::SCHEMA);
        error_metric as "error_measure": ErrorMetric = ErrorMetric::SumSquared => SettingSpec::new(Advanced, ErrorMetric::SCHEMA).without_retraining();
    }
}

/// False if the setting `key` has no effect given the other settings of `config`.
pub(super) fn is_setting_visible(key: &str, config: &ExperimentConfig) -> bool {
    let keys = BackpropSettings::KEYS;
    let settings = &config.resolved_settings;
    let optimizer = settings.get_typed_value(keys.optimizer);
    let is_gradient_descent = optimizer != Some(Optimizer::LevenbergMarquardt);
    let gradient_descent_keys = [keys.learning_rate.name, keys.batch_size.name, keys.loss_scale.name, keys.order.name];
    match key {
        _ if gradient_descent_keys.contains(&key) => is_gradient_descent,
        _ if key == keys.momentum => optimizer == Some(Optimizer::Sgd),
        _ if key == keys.reduction => !is_gradient_descent || settings.get_value(keys.batch_size).as_f64() != Some(1.0),
        _ if key == keys.hidden_activation => settings.get_value(keys.hidden_sizes).as_slice() != Some(&[]),
        _ if key == keys.initial_biases => {
            settings.contains_key(key) || settings.get_value(keys.initial_weights).as_slice().is_some()
        }
        _ if key == keys.test_scaling => !config.data.test.is_empty() && config.scaler.method != ScalingMethod::None,
        _ => true,
    }
}

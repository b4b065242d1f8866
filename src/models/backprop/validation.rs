//! Checks that the settings are consistent with each other and with the layer sizes.

use super::levenberg_marquardt::MAX_LEVENBERG_MARQUARDT_PARAMETER_COUNT;
use super::{Activation, BackpropSettings, BiasUpdate, InitialWeights, LearningRate, Loss, Optimizer, ParameterLayout};
use crate::error::{Error, Result};
use crate::i18n::Text;
use crate::limits::Limit;
use crate::t;

/// `layer_sizes` lists the input count, the hidden sizes and the output count.
pub(super) fn validate_settings(settings: &BackpropSettings, layer_sizes: &[usize]) -> Result<()> {
    let parameter_count = ParameterLayout::count_parameters_for_sizes(layer_sizes);
    Limit::WEIGHTS.check_count_for_key(BackpropSettings::KEYS.hidden_sizes, parameter_count)?;
    validate_dimensions(settings, layer_sizes)?;
    validate_loss(settings, layer_sizes[layer_sizes.len() - 1])?;
    if settings.optimizer == Optimizer::LevenbergMarquardt {
        validate_levenberg_marquardt(settings, parameter_count)?;
    }
    Ok(())
}

/// Checks the dimensions of explicit weights, explicit biases and per-layer learning rates.
fn validate_dimensions(settings: &BackpropSettings, layer_sizes: &[usize]) -> Result<()> {
    let validate_count = |key: &str, actual: usize, expected: usize, quantity: Text| {
        if actual == expected {
            return Ok(());
        }
        let shape = Text::join_parts(layer_sizes.iter().copied(), "-");
        let message =
            t!("backprop.error.shape", shape = shape, quantity = quantity, actual = actual, expected = expected);
        Err(Error::from_key(key, message))
    };
    let validate_layer_count =
        |key: &str, actual: usize| validate_count(key, actual, layer_sizes.len() - 1, t!("backprop.error.layers"));
    let validate_unit_count = |key: &str, layer: usize, actual: usize| {
        validate_count(key, actual, layer_sizes[layer + 1], t!("backprop.error.units", layer = layer + 1))
    };

    if let InitialWeights::Explicit(weights) = &settings.initial_weights {
        let key = BackpropSettings::KEYS.initial_weights.name;
        validate_layer_count(key, weights.len())?;
        for (layer, rows) in weights.iter().enumerate() {
            validate_unit_count(key, layer, rows.len())?;
            if let Some(row) = rows.iter().find(|row| row.len() != layer_sizes[layer]) {
                validate_count(key, row.len(), layer_sizes[layer], t!("backprop.error.inputs", layer = layer + 1))?;
            }
        }
    }
    if let Some(biases) = &settings.initial_biases {
        let key = BackpropSettings::KEYS.initial_biases.name;
        validate_layer_count(key, biases.len())?;
        for (layer, layer_biases) in biases.iter().enumerate() {
            validate_unit_count(key, layer, layer_biases.len())?;
        }
    }
    if let LearningRate::PerLayer(rates) = &settings.learning_rate {
        validate_layer_count(BackpropSettings::KEYS.learning_rate.name, rates.len())?;
    }
    Ok(())
}

/// Checks that the loss is compatible with the output activation.
fn validate_loss(settings: &BackpropSettings, output_count: usize) -> Result<()> {
    let keys = BackpropSettings::KEYS;
    let is_softmax = settings.output_activation == Activation::Softmax;
    let has_probability_outputs = is_softmax || settings.output_activation == Activation::Sigmoid;
    if settings.loss == Loss::CrossEntropy && !has_probability_outputs {
        return Err(Error::from_key(keys.loss, t!("backprop.error.cross_entropy")));
    }
    if is_softmax && settings.loss == Loss::SquaredError {
        return Err(Error::from_key(keys.loss, t!("backprop.error.softmax")));
    }
    if is_softmax && output_count <= 1 {
        return Err(Error::from_key(keys.output_activation, t!("backprop.error.lone_softmax")));
    }
    Ok(())
}

fn validate_levenberg_marquardt(settings: &BackpropSettings, parameter_count: usize) -> Result<()> {
    let key = BackpropSettings::KEYS.optimizer;
    if parameter_count > MAX_LEVENBERG_MARQUARDT_PARAMETER_COUNT {
        let message = t!(
            "backprop.error.marquardt_weights",
            count = parameter_count,
            max = MAX_LEVENBERG_MARQUARDT_PARAMETER_COUNT
        );
        return Err(Error::from_key(key, message));
    }
    let is_least_squares = settings.loss == Loss::SquaredError && settings.bias_update != BiasUpdate::ScaledByNetInput;
    if !is_least_squares {
        return Err(Error::from_key(key, t!("backprop.error.marquardt_loss")));
    }
    Ok(())
}

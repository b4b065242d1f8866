//! The initial weights and biases.

use super::{
    Activation, BackpropSettings, InitialWeights, InitializationScheme, LayerLayout, ParameterIndex, ParameterLayout,
    Parameters,
};
use crate::math::dot;
use crate::math::random::SeededRng;

/// Distinct from the streams that shuffle the epochs, which are numbered from 0.
const WEIGHT_RNG_STREAM: u64 = u64::MAX - 1;
/// The approximate maximum magnitude of uniformly distributed inputs after standardization (√3).
const STANDARDIZED_INPUT_BOUND: f64 = 1.7;
/// The cap on unit_count^(1 / input_count), the number of active regions per input axis. Weights scale with it, so
/// a larger value would make the network output change abruptly between training samples.
const MAX_NGUYEN_WIDROW_INTERVALS: f64 = 12.0;
/// The factor from Nguyen and Widrow (1990) that makes the active regions of adjacent units overlap.
const NGUYEN_WIDROW_OVERLAP_FACTOR: f64 = 0.7;

/// The dimensions of explicit weights and biases in `settings` must match `layout`.
pub(super) fn create_initial_parameters(
    settings: &BackpropSettings,
    layout: &ParameterLayout,
    seed: u64,
) -> Parameters {
    let mut parameters = match &settings.initial_weights {
        InitialWeights::Generated(scheme) => generate_parameters(*scheme, settings.hidden_activation, layout, seed),
        InitialWeights::Explicit(_) => Parameters::new_zeroed(layout),
    };
    for index @ ParameterIndex { layer, unit, input } in layout.iter_indices() {
        match (layout.is_bias(index), &settings.initial_weights, &settings.initial_biases) {
            (false, InitialWeights::Explicit(weights), _) => parameters[index] = weights[layer][unit][input],
            (true, _, Some(biases)) => parameters[index] = biases[layer][unit],
            (true, _, None) if settings.bias_input == 0.0 => parameters[index] = 0.0,
            _ => {}
        }
    }
    parameters
}

fn generate_parameters(
    scheme: InitializationScheme,
    hidden_activation: Activation,
    layout: &ParameterLayout,
    seed: u64,
) -> Parameters {
    let mut rng = SeededRng::from_seed_and_stream(seed, WEIGHT_RNG_STREAM);
    let mut values = Vec::new();
    for (layer_index, layer) in layout.iter().enumerate() {
        let fan_in = layer.input_count as f64;
        let fan_out = layer.unit_count as f64;
        let is_first_hidden_layer = layer_index == 0 && layout.len() > 1;
        for unit in 0..layer.unit_count {
            let (weights, bias) = match scheme {
                InitializationScheme::Zeros => (vec![0.0; layer.input_count], 0.0),
                InitializationScheme::Uniform => {
                    (sample_uniform_weights(&mut rng, layer.input_count, 0.5), rng.sample_range(-0.5, 0.5))
                }
                InitializationScheme::NguyenWidrow if is_first_hidden_layer => {
                    sample_nguyen_widrow_unit(&mut rng, layer, unit, hidden_activation)
                }
                InitializationScheme::Xavier | InitializationScheme::NguyenWidrow => {
                    (sample_uniform_weights(&mut rng, layer.input_count, (6.0 / (fan_in + fan_out)).sqrt()), 0.0)
                }
                InitializationScheme::He => {
                    ((0..layer.input_count).map(|_| rng.sample_normal() * (2.0 / fan_in).sqrt()).collect(), 0.0)
                }
            };
            values.extend(weights);
            values.push(bias);
        }
    }
    let mut parameters = Parameters::new_zeroed(layout);
    parameters.set_flat_values(&values);
    parameters
}

/// Samples `weight_count` values uniformly between `-bound` and `bound`.
fn sample_uniform_weights(rng: &mut SeededRng, weight_count: usize, bound: f64) -> Vec<f64> {
    (0..weight_count).map(|_| rng.sample_range(-bound, bound)).collect()
}

/// Returns the weights and the bias of `unit`, such that the active regions of the layer cover the input range.
fn sample_nguyen_widrow_unit(
    rng: &mut SeededRng,
    layer: &LayerLayout,
    unit: usize,
    activation: Activation,
) -> (Vec<f64>, f64) {
    let unit_count = layer.unit_count as f64;
    // The active region of the sigmoid is twice as wide as that of tanh.
    let gain = if activation == Activation::Sigmoid { 2.0 } else { 1.0 };
    let interval_count = libm::pow(unit_count, 1.0 / layer.input_count as f64).min(MAX_NGUYEN_WIDROW_INTERVALS);
    let magnitude = gain * NGUYEN_WIDROW_OVERLAP_FACTOR * interval_count;
    let direction = sample_uniform_weights(rng, layer.input_count, 1.0);
    let scale = magnitude / STANDARDIZED_INPUT_BOUND / dot(&direction, &direction).sqrt();
    // The centers are stratified over [−1, 1], since independent samples would leave parts of the range uncovered.
    let center = (2.0 * unit as f64 + 1.0 + rng.sample_range(-1.0, 1.0)) / unit_count - 1.0;
    let weights = direction.iter().map(|component| component * scale).collect();
    (weights, magnitude * center * direction[0].signum())
}

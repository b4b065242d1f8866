//! Gradient descent on rationals, and evaluation without rounding error, for models with `can_use_rationals`.
//!
//! Exponentials and Adam's square root are evaluated in floating point.

use super::activation::apply_softmax;
use super::optimizer::NET_INPUT_BIAS_RATE_FACTOR;
use super::{Activation, Backprop, BiasUpdate, Optimizer, ParameterIndex, Parameters, Scratch, State};
use crate::math::decimal::compute_exact_dot;
use crate::math::rational::{Rational, Scalar, limit_precision, to_floats, to_rationals};
use crate::models::common::Reduction;
use crate::models::common::arithmetic::ExactState;
use crate::vectorized;

/// In a multilayer network the denominator length triples with every step, so longer denominators are truncated.
const MAX_DENOMINATOR_BIT_COUNT: usize = 512;

fn truncate_precision(value: Rational) -> Rational {
    limit_precision(value, MAX_DENOMINATOR_BIT_COUNT)
}

/// The values of one sample's forward and backward pass, indexed by layer and unit.
#[derive(Default)]
struct ExactPass {
    /// Each layer's inputs followed by the bias input; the last entry holds the network's outputs.
    inputs: Vec<Vec<Rational>>,
    net_inputs: Vec<Vec<Rational>>,
    deltas: Vec<Vec<Rational>>,
    /// d − y for each output.
    errors: Vec<Rational>,
}

impl Activation {
    fn apply_to_floats(self, net_inputs: &[f64]) -> Vec<f64> {
        let mut outputs: Vec<_> = net_inputs.iter().map(|&net_input| self.compute_output(net_input)).collect();
        if self == Self::Softmax {
            apply_softmax(&mut outputs, 1);
        }
        outputs
    }

    fn apply_to_rationals(self, net_inputs: &[Rational]) -> Vec<Rational> {
        match self {
            Self::Linear => net_inputs.to_vec(),
            Self::Relu => net_inputs.iter().map(|net_input| net_input.clone().max(Rational::ZERO)).collect(),
            _ => to_rationals(&self.apply_to_floats(&to_floats(net_inputs))),
        }
    }

    fn compute_rational_derivative(self, output: &Rational) -> Rational {
        match self {
            Self::Sigmoid => output * (Rational::ONE - output),
            Self::Tanh => Rational::ONE - output * output,
            _ => Rational::from_float(self.compute_derivative(output.to_float())),
        }
    }
}

impl Backprop {
    /// Concatenates the weights, the accumulated gradient and the velocity as rationals, each in the order of
    /// [`Parameters::to_flat_values`]. Returns `None` if the run must use floating point.
    pub(super) fn build_exact_state(&self, state: &State) -> Option<ExactState> {
        if !self.can_use_rationals {
            return None;
        }
        let create_zeros = || vec![0.0; self.architecture.layout.count_parameters()];
        let [gradient, velocity] = [&state.accumulated_gradient, &state.velocity]
            .map(|values| values.as_ref().map_or_else(create_zeros, Parameters::to_flat_values));
        ExactState::from_floats(
            &[state.weights.to_flat_values(), gradient, velocity].concat(),
            state.exact_state.as_ref(),
        )
    }

    /// Computes the network outputs for one row of network `inputs` (bias input last), with exact dot products.
    pub(super) fn evaluate_exactly(&self, parameters: &[f64], inputs: &[f64]) -> Vec<f64> {
        let mut activations = inputs.to_vec();
        let mut remaining_parameters = parameters;
        for (layer_index, layer) in self.architecture.layout.iter().enumerate() {
            let (layer_parameters, next_parameters) =
                remaining_parameters.split_at(layer.unit_count * activations.len());
            remaining_parameters = next_parameters;
            let net_inputs: Vec<_> =
                layer_parameters.chunks(activations.len()).map(|row| compute_exact_dot(row, &activations)).collect();
            activations = self.architecture.get_activation(layer_index).apply_to_floats(&net_inputs);
            activations.push(self.architecture.bias_input);
        }
        activations.pop();
        activations
    }

    /// Runs one step on `exact_state`, and writes the rounded values to `state` and `scratch`.
    pub(super) fn run_exact_step(
        &self,
        mut exact_state: ExactState,
        state: &mut State,
        scratch: &mut Scratch,
        sample_index: usize,
        ends_epoch: bool,
    ) {
        let layout = &self.architecture.layout;
        let (weights, accumulators) = exact_state.values.split_at_mut(layout.count_parameters());
        let (gradient, velocity) = accumulators.split_at_mut(layout.count_parameters());
        let pass = self.run_exact_pass(weights, sample_index);
        for (layer_index, layer) in layout.iter().enumerate() {
            let outputs = &pass.inputs[layer_index + 1][..layer.unit_count];
            let layer_values = [&pass.net_inputs[layer_index], outputs, &pass.deltas[layer_index]];
            scratch.activations.set_layer_values(layer, layer_values.map(to_floats));
        }
        let errors = to_floats(&pass.errors);
        state.epoch_error_sums.squared_error += compute_exact_dot(&errors, &errors);
        state.epoch_error_sums.absolute_error += errors.iter().map(|error| error.abs()).sum::<f64>();
        state.epoch_error_sums.sample_count += 1.0;

        for (index, sum) in layout.iter_indices().zip(gradient.iter_mut()) {
            let input = match self.get_update_rule(index) {
                BiasUpdate::Gradient => &pass.inputs[index.layer][index.input],
                BiasUpdate::ScaledByNetInput => &pass.net_inputs[index.layer][index.unit],
                BiasUpdate::Frozen => continue,
            };
            *sum = truncate_precision(&*sum + &pass.deltas[index.layer][index.unit] * input);
        }
        state.pending_sample_count += 1;
        if state.pending_sample_count >= self.settings.batch_size.0 || ends_epoch {
            let sample_count = std::mem::take(&mut state.pending_sample_count);
            if self.settings.optimizer == Optimizer::Adam {
                self.store_rounded_values(gradient, &mut state.accumulated_gradient);
                vectorized!(simd => self.apply_accumulated_gradient(simd, state, sample_count));
                weights.clone_from_slice(&to_rationals(&state.weights.to_flat_values()));
            } else {
                self.apply_exact_sgd_update(weights, gradient, velocity, sample_count);
                state.weights.set_flat_values(&to_floats(weights));
                state.update_count += 1;
                if self.settings.momentum != 0.0 {
                    self.store_rounded_values(velocity, &mut state.velocity);
                }
            }
            gradient.fill(Rational::ZERO);
        }
        if state.pending_sample_count > 0 || state.accumulated_gradient.is_some() {
            self.store_rounded_values(gradient, &mut state.accumulated_gradient);
        }
        state.exact_state = exact_state.advance_step();
    }

    fn store_rounded_values(&self, values: &[Rational], parameters: &mut Option<Parameters>) {
        parameters
            .get_or_insert_with(|| Parameters::new_zeroed(&self.architecture.layout))
            .set_flat_values(&to_floats(values));
    }

    /// The update rule of a bias, or [`BiasUpdate::Gradient`] for a weight.
    fn get_update_rule(&self, index: ParameterIndex) -> BiasUpdate {
        if self.architecture.layout.is_bias(index) {
            self.get_bias_update_rule(index.layer)
        } else {
            BiasUpdate::Gradient
        }
    }

    fn run_exact_pass(&self, weights: &[Rational], sample_index: usize) -> ExactPass {
        let layout = &self.architecture.layout;
        let get_weight = |layer, unit, input| &weights[layout.flatten_index(ParameterIndex { layer, unit, input })];
        let sum_terms = |terms: &mut dyn Iterator<Item = Rational>| {
            truncate_precision(terms.fold(Rational::ZERO, |sum, term| sum + term))
        };
        let mut pass = ExactPass {
            inputs: vec![to_rationals(self.train_samples.get_inputs(sample_index))],
            ..ExactPass::default()
        };
        for (layer, layer_layout) in layout.iter().enumerate() {
            let compute_net_input = |unit| {
                let inputs = pass.inputs[layer].iter().enumerate();
                sum_terms(&mut inputs.map(|(input, value)| get_weight(layer, unit, input) * value))
            };
            let net_inputs: Vec<_> = (0..layer_layout.unit_count).map(compute_net_input).collect();
            let mut outputs = self.architecture.get_activation(layer).apply_to_rationals(&net_inputs);
            outputs.push(Rational::from_float(self.architecture.bias_input));
            pass.net_inputs.push(net_inputs);
            pass.inputs.push(outputs);
        }

        let outputs = &pass.inputs[layout.len()];
        let targets = to_rationals(self.train_samples.get_targets(sample_index));
        pass.errors = targets.iter().zip(outputs).map(|(target, output)| truncate_precision(target - output)).collect();
        let loss_scale = Rational::from_float(self.settings.loss_scale);
        let output_deltas = pass.errors.iter().zip(outputs).map(|(error, output)| {
            truncate_precision(
                &loss_scale * error * self.get_output_delta_activation().compute_rational_derivative(output),
            )
        });
        pass.deltas.push(output_deltas.collect());
        for layer in (1..layout.len()).rev() {
            let compute_delta = |input| {
                let derivative =
                    self.architecture.hidden_activation.compute_rational_derivative(&pass.inputs[layer][input]);
                let deltas = pass.deltas[0].iter().enumerate();
                sum_terms(&mut deltas.map(|(unit, delta)| &derivative * delta * get_weight(layer, unit, input)))
            };
            let deltas = (0..layout[layer].input_count).map(compute_delta).collect();
            pass.deltas.insert(0, deltas);
        }
        pass
    }

    fn apply_exact_sgd_update(
        &self,
        weights: &mut [Rational],
        gradient: &[Rational],
        velocity: &mut [Rational],
        sample_count: usize,
    ) {
        let settings = &self.settings;
        let layout = &self.architecture.layout;
        let divisor = Rational::from(if settings.reduction == Reduction::Mean { sample_count } else { 1 });
        let [momentum, weight_decay] = [settings.momentum, settings.weight_decay].map(Rational::from_float);
        let learning_rates = to_rationals(&self.learning_rates);
        for (flat_index, index) in layout.iter_indices().enumerate() {
            let mut direction = &gradient[flat_index] / &divisor;
            if !layout.is_bias(index) {
                direction -= &weight_decay * &weights[flat_index];
            }
            let change = match self.get_update_rule(index) {
                BiasUpdate::Gradient if momentum.is_zero() => &learning_rates[index.layer] * direction,
                BiasUpdate::Gradient => {
                    velocity[flat_index] = truncate_precision(
                        &learning_rates[index.layer] * direction + &momentum * &velocity[flat_index],
                    );
                    velocity[flat_index].clone()
                }
                BiasUpdate::ScaledByNetInput => Rational::from_float(NET_INPUT_BIAS_RATE_FACTOR) * direction,
                BiasUpdate::Frozen => continue,
            };
            weights[flat_index] = truncate_precision(&weights[flat_index] + change);
        }
    }
}

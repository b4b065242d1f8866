//! Levenberg–Marquardt: solves (JᵀJ + λI + μI)·Δw = Jᵀe − λw once per epoch.
//!
//! The Jacobian J holds ∂y/∂w for every sample and output, λ is `weight_decay`, and μ is the damping.

use fearless_simd::prelude::*;

use super::{ActivationBuffers, Backprop, BiasUpdate, ParameterIndex, Parameters, Scratch, State};
use crate::data::Split;
use crate::math::matrix::{F64x4, as_vectors, compute_dot_products, dot, load_vector};
use crate::models::common::Reduction;
use crate::models::{EarlyStop, StepRange, StopReason};
use crate::vectorized;

/// The maximum number of weights and biases. The cost of an update is cubic in that number.
pub const MAX_LEVENBERG_MARQUARDT_PARAMETER_COUNT: usize = 1000;
pub const INITIAL_DAMPING: f64 = 1e-3;
/// μ is multiplied by this factor after a rejected step, and divided by it after an accepted step.
pub const DAMPING_FACTOR: f64 = 10.0;
const MIN_DAMPING: f64 = 1e-20;
const MAX_DAMPING: f64 = 1e10;
/// A smaller decrease is rejected. Otherwise an exact fit would reduce its rounding errors indefinitely.
const MIN_OBJECTIVE_DECREASE: f64 = 1e-30;
/// JᵀJ is accumulated over chunks of J. Each column of a chunk has this many vectors.
const VECTORS_PER_CHUNK: usize = 16;
const ROWS_PER_CHUNK: usize = 4 * VECTORS_PER_CHUNK;

/// The outcome of one Levenberg–Marquardt update.
#[derive(Clone, Debug)]
pub struct DampedUpdate {
    /// The number of trial steps that did not decrease the objective.
    pub rejected_step_count: i32,
    /// Σe² + λΣw² before and after the update.
    pub objective_values: [f64; 2],
    /// Δw; `None` if no damping value decreased the objective.
    pub parameter_change: Option<Parameters>,
}

/// A symmetric linear system.
struct NormalEquations {
    vectors_per_row: usize,
    /// Row-major. Only the lower triangle is valid.
    matrix: Vec<F64x4>,
    right_hand_side: Vec<f64>,
}

impl Backprop {
    /// Accumulates the running error of `range`, and updates the parameters if it ends the epoch. The run converges
    /// if no step decreases the objective.
    pub(super) fn run_levenberg_marquardt(
        &self,
        state: &mut State,
        scratch: &mut Scratch,
        range: StepRange,
    ) -> Option<EarlyStop> {
        scratch.damped_update = None;
        vectorized!(simd => for &sample_index in range.indices {
            let inputs = self.train_samples.get_inputs(sample_index as usize);
            let mut pass = scratch.activations.create_pass(simd, &self.architecture, inputs, 1);
            self.run_forward_backward(&mut pass, state, &[sample_index]);
        });
        if !range.ends_epoch {
            return None;
        }
        let update = scratch.damped_update.insert(self.apply_damped_update(state));
        let is_converged = update.parameter_change.is_none() && !range.has_edit_in_epoch;
        is_converged
            .then_some(EarlyStop { completed_step_count: range.indices.len(), stop_reason: StopReason::Converged })
    }

    /// Increases the damping until a step decreases the objective, and applies that step to `state`.
    fn apply_damped_update(&self, state: &mut State) -> DampedUpdate {
        let layout = &self.architecture.layout;
        let is_trainable =
            |index: &ParameterIndex| !layout.is_bias(*index) || self.settings.bias_update == BiasUpdate::Gradient;
        let trainable_indices: Vec<_> = layout.iter_indices().filter(is_trainable).collect();
        // The objective sums over the samples, so `Reduction::Mean` multiplies `weight_decay` by the sample count.
        let decay_scale =
            if self.settings.reduction == Reduction::Mean { self.train_samples.count_samples() as f64 } else { 1.0 };
        let weight_decay = self.settings.weight_decay * decay_scale;
        let get_decay = |index: ParameterIndex| if layout.is_bias(index) { 0.0 } else { weight_decay };
        let compute_objective = |weights: &Parameters| {
            let penalty: f64 =
                trainable_indices.iter().map(|&index| get_decay(index) * weights[index] * weights[index]).sum();
            self.evaluate_split(weights, Split::Train).error_sums.squared_error + penalty
        };

        let mut system = vectorized!(simd => self.build_normal_equations(simd, &state.weights, &trainable_indices));
        for (row, &index) in trainable_indices.iter().enumerate() {
            system.matrix[row * system.vectors_per_row..].as_flattened_mut()[row] += get_decay(index);
            system.right_hand_side[row] -= get_decay(index) * state.weights[index];
        }

        let initial_objective = compute_objective(&state.weights);
        let mut rejected_step_count = 0;
        let damping = state.damping.get_or_insert(INITIAL_DAMPING);
        while (MIN_DAMPING..=MAX_DAMPING).contains(damping) {
            if let Some(solution) = vectorized!(simd => system.solve_damped(simd, *damping)) {
                let mut trial_weights = state.weights.clone();
                let mut parameter_change = Parameters::new_zeroed(layout);
                for (&index, change) in trainable_indices.iter().zip(solution) {
                    parameter_change[index] = change;
                    trial_weights[index] += change;
                }
                let trial_objective = compute_objective(&trial_weights);
                if trial_objective < initial_objective - MIN_OBJECTIVE_DECREASE {
                    *damping = (*damping / DAMPING_FACTOR).max(MIN_DAMPING);
                    state.weights = trial_weights;
                    state.update_count += 1;
                    return DampedUpdate {
                        rejected_step_count,
                        objective_values: [initial_objective, trial_objective],
                        parameter_change: Some(parameter_change),
                    };
                }
            }
            *damping *= DAMPING_FACTOR;
            rejected_step_count += 1;
        }
        DampedUpdate { rejected_step_count, objective_values: [initial_objective; 2], parameter_change: None }
    }

    /// Computes JᵀJ and Jᵀe for `parameter_indices`. A row of J is δ·input after a backward pass from a single output.
    #[inline(always)]
    fn build_normal_equations<S: Simd>(
        &self,
        simd: S,
        weights: &Parameters,
        parameter_indices: &[ParameterIndex],
    ) -> NormalEquations {
        let layout = &self.architecture.layout;
        let weights = as_vectors(&weights.padded_values);
        let vectors_per_row = parameter_indices.len().div_ceil(4);
        let mut system = NormalEquations {
            vectors_per_row,
            matrix: vec![[0.0; 4]; 4 * vectors_per_row * vectors_per_row],
            right_hand_side: vec![0.0; parameter_indices.len()],
        };
        let mut activations = ActivationBuffers::new(layout, 1);
        // One chunk of J in column-major order, and the corresponding elements of e.
        let mut jacobian_chunk = vec![[0.0; 4]; 4 * vectors_per_row * VECTORS_PER_CHUNK];
        let mut errors = [[0.0; 4]; VECTORS_PER_CHUNK];
        let output_count = layout.get_output_layer().unit_count;
        let output_offset = 4 * layout.get_output_layer().output_vector_offset;
        let row_count = self.train_samples.count_samples() * output_count;
        for row in 0..row_count {
            let sample_index = row / output_count;
            let output_index = row % output_count;
            let chunk_row = row % ROWS_PER_CHUNK;
            let inputs = self.train_samples.get_inputs(sample_index);
            let mut pass = activations.create_pass(simd, &self.architecture, inputs, 1);
            if output_index == 0 {
                pass.run_forward(weights);
            }
            let output = pass.outputs.as_flattened()[output_offset + output_index];
            let output_deltas = &mut pass.deltas.as_flattened_mut()[output_offset..];
            output_deltas.fill(0.0);
            output_deltas[output_index] = self.architecture.output_activation.compute_derivative(output);
            pass.run_backward(weights);
            errors.as_flattened_mut()[chunk_row] = self.train_samples.get_targets(sample_index)[output_index] - output;

            let deltas = pass.deltas.as_flattened();
            let unit_outputs = pass.outputs.as_flattened();
            let (columns, _) = jacobian_chunk.as_chunks_mut::<VECTORS_PER_CHUNK>();
            for (column, index) in columns.iter_mut().zip(parameter_indices) {
                let layer = &pass.layers[index.layer];
                let input = if index.input == layer.input_count {
                    self.architecture.bias_input
                } else if layer.is_first_layer {
                    inputs[index.input]
                } else {
                    unit_outputs[4 * (layer.output_vector_offset - layer.input_vector_count) + index.input]
                };
                column.as_flattened_mut()[chunk_row] = deltas[4 * layer.output_vector_offset + index.unit] * input;
            }
            if chunk_row + 1 == ROWS_PER_CHUNK || row + 1 == row_count {
                system.accumulate_chunk(simd, &jacobian_chunk, &errors);
                jacobian_chunk.fill([0.0; 4]);
            }
        }
        system
    }
}

impl NormalEquations {
    /// Adds the contributions of a column-major `jacobian_chunk` to JᵀJ and Jᵀe.
    #[inline(always)]
    fn accumulate_chunk<S: Simd>(&mut self, simd: S, jacobian_chunk: &[F64x4], errors: &[F64x4]) {
        for row in (0..self.right_hand_side.len()).step_by(2) {
            for vector_index in 0..=row / 4 {
                let [row_products, next_row_products] = compute_dot_products::<S, 2>(
                    simd,
                    VECTORS_PER_CHUNK,
                    &jacobian_chunk[row * VECTORS_PER_CHUNK..],
                    &jacobian_chunk[4 * vector_index * VECTORS_PER_CHUNK..],
                );
                let offset = row * self.vectors_per_row + vector_index;
                self.matrix[offset] = (row_products + load_vector(simd, &self.matrix[offset])).into();
                let next_offset = offset + self.vectors_per_row;
                self.matrix[next_offset] = (next_row_products + load_vector(simd, &self.matrix[next_offset])).into();
            }
        }
        for (row, sum) in self.right_hand_side.iter_mut().enumerate() {
            *sum += dot(simd, &jacobian_chunk[row * VECTORS_PER_CHUNK..], errors);
        }
    }

    /// Solves the system with `damping` added to its diagonal, by Cholesky decomposition. Returns `None` if the damped
    /// matrix is not numerically positive definite.
    ///
    /// A library is not used because its summation order could change between releases.
    #[inline(always)]
    fn solve_damped<S: Simd>(&self, simd: S, damping: f64) -> Option<Vec<f64>> {
        let dimension = self.right_hand_side.len();
        let vectors_per_row = self.vectors_per_row;
        let get_offset = |row: usize, column: usize| 4 * row * vectors_per_row + column;
        // Elements that are not yet computed are 0, so the dot products can include whole vectors.
        let mut factor = vec![[0.0; 4]; dimension * vectors_per_row];
        let mut solution = vec![[0.0; 4]; vectors_per_row];
        // Decomposition, interleaved with forward substitution.
        for column in 0..dimension {
            let pivot_row = column * vectors_per_row..column * vectors_per_row + column.div_ceil(4);
            let pivot = self.matrix.as_flattened()[get_offset(column, column)] + damping;
            let diagonal = (pivot - dot(simd, &factor[pivot_row.clone()], &factor[pivot_row.clone()])).sqrt();
            if !diagonal.is_normal() {
                return None;
            }
            for row in column + 1..dimension {
                let residual = self.matrix.as_flattened()[get_offset(row, column)]
                    - dot(simd, &factor[pivot_row.clone()], &factor[row * vectors_per_row..]);
                factor.as_flattened_mut()[get_offset(row, column)] = residual / diagonal;
            }
            solution.as_flattened_mut()[column] =
                (self.right_hand_side[column] - dot(simd, &factor[pivot_row], &solution)) / diagonal;
            factor.as_flattened_mut()[get_offset(column, column)] = diagonal;
        }
        // Back substitution.
        let factor = factor.into_flattened();
        let mut solution = solution.into_flattened();
        for row in (0..dimension).rev() {
            let value = solution[row] / factor[get_offset(row, row)];
            solution[row] = value;
            for (unsolved, coefficient) in solution[..row].iter_mut().zip(&factor[get_offset(row, 0)..]) {
                *unsolved -= coefficient * value;
            }
        }
        Some(solution)
    }
}

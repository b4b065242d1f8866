//! The differential equation, the energy, and an adaptive Euler step that never increases the energy.

use super::{CONVERGENCE_TOLERANCE, Connectivity, ContinuousHopfield, Scratch, State};
use crate::math::decimal::compute_exact_dot;
use crate::math::dot;
use crate::math::matrix::{self, as_vectors};

/// The per-unit quantities that are computed from the potentials y.
#[derive(Clone, Debug, Default)]
pub struct Dynamics {
    /// x = f(y)
    pub outputs: Vec<f64>,
    /// Wx − θ
    pub net_inputs: Vec<f64>,
    /// dy/dt
    pub derivatives: Vec<f64>,
}

impl Dynamics {
    pub fn compute_max_derivative_magnitude(&self) -> f64 {
        self.derivatives.iter().fold(0.0, |max_magnitude, derivative| derivative.abs().max(max_magnitude))
    }

    /// Returns Δx·(dy/dt at `next`). If rounding errors determined its sign, the time step would shrink needlessly.
    /// Units whose |dy/dt| is at most 1% of `CONVERGENCE_TOLERANCE` are therefore skipped,
    /// and each Δx gets the sign of the current dy/dt.
    fn compute_output_change_dot_derivative(&self, next: &Self) -> f64 {
        let is_changing = |&unit: &usize| next.derivatives[unit].abs() > CONVERGENCE_TOLERANCE / 100.0;
        let compute_term = |unit: usize| {
            let output_change = (next.outputs[unit] - self.outputs[unit]).copysign(self.derivatives[unit]);
            output_change * next.derivatives[unit]
        };
        (0..self.outputs.len()).filter(is_changing).map(compute_term).sum()
    }
}

impl ContinuousHopfield {
    /// Returns x = f(y) for y = `potential`.
    pub fn compute_output(&self, potential: f64) -> f64 {
        self.settings.activation.get_function()(self.settings.gain * potential)
    }

    pub fn compute_dynamics(&self, potentials: &[f64]) -> Dynamics {
        let outputs: Vec<_> = potentials.iter().map(|&y| self.compute_output(y)).collect();
        let mut net_inputs = vec![0.0; potentials.len()];
        crate::vectorized!(simd => match &self.connectivity {
            Connectivity::Tsp(tsp) => tsp.compute_net_inputs(&outputs, &mut net_inputs),
            Connectivity::Explicit(weights) if self.has_exact_net_inputs => {
                let augmented_outputs = [outputs.as_slice(), &[-1.0]].concat();
                for (unit, net_input) in net_inputs.iter_mut().enumerate() {
                    let augmented_row = [weights.get_row(unit), &[weights.thresholds[unit]]].concat();
                    *net_input = compute_exact_dot(&augmented_row, &augmented_outputs);
                }
            }
            Connectivity::Explicit(weights) => {
                // The SIMD dot product covers whole vectors of four lanes; the remaining entries are summed as scalars.
                let tail_start = outputs.len() / 4 * 4;
                for (unit, net_input) in net_inputs.iter_mut().enumerate() {
                    let row = weights.get_row(unit);
                    let head_sum =
                        matrix::dot(simd, as_vectors(&row[..tail_start]), as_vectors(&outputs[..tail_start]));
                    *net_input = head_sum + dot(&row[tail_start..], &outputs[tail_start..]) - weights.thresholds[unit];
                }
            }
        });
        let derivatives = net_inputs
            .iter()
            .zip(potentials)
            .map(|(net_input, y)| net_input - y / self.settings.time_constant)
            .collect();
        Dynamics { outputs, net_inputs, derivatives }
    }

    /// Returns the three terms of E: −½ xᵀWx, xᵀθ and (1/τ) Σ ∫ f⁻¹. `dynamics` must match `potentials`.
    pub fn compute_energy_terms(&self, potentials: &[f64], dynamics: &Dynamics) -> [f64; 3] {
        let settings = &self.settings;
        let linear_term = dot(&dynamics.outputs, &self.connectivity.as_weight_source().list_thresholds());
        let quadratic_term = -0.5 * (dot(&dynamics.outputs, &dynamics.net_inputs) + linear_term);
        let integral_sum: f64 =
            potentials.iter().map(|&y| settings.activation.integrate_inverse(settings.gain, y)).sum();
        [quadratic_term, linear_term, integral_sum / settings.time_constant]
    }

    /// Returns E. `dynamics` must match `potentials`.
    pub fn compute_energy(&self, potentials: &[f64], dynamics: &Dynamics) -> f64 {
        // Adding 0 converts −0 to 0.
        self.compute_energy_terms(potentials, dynamics).iter().sum::<f64>() + 0.0
    }

    /// Runs one Euler step, halving Δt until Δx·(dy/dt after the step) ≥ 0.
    ///
    /// Because f is increasing, ΔE ≤ −½ Δx·(dy/dt after + (1 − Δt/τ) dy/dt before). For Δt ≤ τ the second term only
    /// decreases E, so the condition guarantees ΔE ≤ 0. Unlike a comparison of two energies, it is not dominated by
    /// rounding errors near a minimum.
    pub(super) fn run_euler_step(&self, state: &mut State, scratch: &mut Scratch) {
        let mut time_step = self.settings.time_step.min(self.settings.time_constant).min(2.0 * state.last_time_step);
        loop {
            let derivatives = &scratch.current_dynamics.derivatives;
            let potentials: Vec<_> =
                state.potentials.iter().zip(derivatives).map(|(y, derivative)| y + time_step * derivative).collect();
            let next_dynamics = self.compute_dynamics(&potentials);
            if scratch.current_dynamics.compute_output_change_dot_derivative(&next_dynamics) < 0.0 {
                time_step /= 2.0;
                continue;
            }
            scratch.previous_dynamics = std::mem::replace(&mut scratch.current_dynamics, next_dynamics);
            *state = State {
                potentials,
                time: state.time + time_step,
                last_time_step: time_step,
                step_count: state.step_count + 1,
            };
            return;
        }
    }
}

//! The BMU search, decay schedule and weight update in rational arithmetic, for maps that qualify for exact
//! arithmetic. A BMU is a best-matching unit.

use super::weights::BmuResult;
use super::{Decay, DecaySchedule, NeighborhoodFunction, SchedulePosition, Scratch, Som, State, Weights};
use crate::math::rational::{Rational, Scalar, limit_precision, to_floats, to_rationals};
use crate::models::common::arithmetic::ExactState;

/// Sufficient for 64 exact updates with a learning rate that has 9 decimal digits.
const MAX_DENOMINATOR_BIT_COUNT: usize = 2048;
/// The denominator limit for a Gaussian neighborhood or exponential decay, which are evaluated in `f64`.
const MAX_ROUNDED_DENOMINATOR_BIT_COUNT: usize = 128;

fn compute_squared_distance(weights: &[Rational], inputs: &[Rational]) -> Rational {
    weights.iter().zip(inputs).fold(Rational::ZERO, |sum, (weight, input)| sum + (input - weight).sqr())
}

/// Returns the two units of `candidates` with the smallest exact distance from `inputs`; the lower index breaks ties.
/// `weights` holds the weights of all units in row-major order, and `candidates` must not be empty.
pub(super) fn find_two_nearest_units_exactly(weights: &[Rational], inputs: &[f64], candidates: &[usize]) -> BmuResult {
    let inputs = to_rationals(inputs);
    let compute_sort_key = |&unit: &usize| (compute_squared_distance(&weights[unit * inputs.len()..], &inputs), unit);
    let mut ranking: Vec<_> = candidates.iter().map(compute_sort_key).collect();
    ranking.sort();
    let (ref distance_squared, bmu_index) = ranking[0];
    let second_bmu_index = ranking.get(1).map_or(bmu_index, |&(_, unit)| unit);
    BmuResult { bmu_index, distance_squared: distance_squared.to_float(), second_bmu_index }
}

impl DecaySchedule {
    /// [`Self::compute_rate_and_radius`] in rational arithmetic. Exponential decay is evaluated in floating point.
    fn compute_exact_rate_and_radius(&self, position: SchedulePosition) -> [Rational; 2] {
        /// Higher powers of a decay factor would exceed `MAX_DENOMINATOR_BIT_COUNT`.
        const MAX_EXACT_EXPONENT: u64 = 64;
        let elapsed_fraction = Rational::from_float(self.count_elapsed_steps(position))
            / Rational::from_float(self.decay_step_count).max(Rational::ONE);
        let [rounded_rate, rounded_radius] = self.compute_rate_and_radius(position);
        [(self.learning_rate, rounded_rate), (self.radius, rounded_radius)].map(|(parameters, rounded_value)| {
            let initial_value = Rational::from_float(parameters.initial_value);
            let final_value = Rational::from_float(parameters.final_value);
            match self.decay {
                Decay::PerEpoch if position.epoch_count <= MAX_EXACT_EXPONENT => {
                    initial_value * Rational::from_float(parameters.epoch_factor).pow(position.epoch_count as _)
                }
                Decay::Linear => &initial_value + (final_value - &initial_value) * &elapsed_fraction,
                Decay::Inverse if !final_value.is_zero() => {
                    &initial_value / (Rational::ONE + &elapsed_fraction * (&initial_value - &final_value) / final_value)
                }
                _ => Rational::from_float(rounded_value),
            }
        })
    }
}

impl Som {
    /// Returns the weights as rational numbers in row-major order, if the run qualifies for exact arithmetic.
    pub(super) fn build_exact_state(&self, state: &State) -> Option<ExactState> {
        let weight_count = self.grid.count_units() * self.count_inputs();
        if !self.arithmetic.can_use_rationals(
            self.data.train.count_rows(),
            weight_count,
            self.scaled_samples.iter().copied(),
        ) {
            return None;
        }
        ExactState::from_floats(&state.weights.to_rows().concat(), state.exact_state.as_ref())
    }

    /// Runs one step on `exact_state`, and writes the rounded values to `state` and `scratch`.
    pub(super) fn run_exact_step(
        &self,
        mut exact_state: ExactState,
        state: &mut State,
        scratch: &mut Scratch,
        sample_index: usize,
    ) {
        let inputs = to_rationals(self.get_scaled_sample(sample_index));
        let input_count = inputs.len();
        let distances_squared: Vec<_> =
            exact_state.values.chunks(input_count).map(|weights| compute_squared_distance(weights, &inputs)).collect();
        let bmu_index = (0..distances_squared.len())
            .min_by_key(|&unit| &distances_squared[unit])
            .expect("a map must have at least one unit");
        let [learning_rate, radius] = self.schedule.compute_exact_rate_and_radius(state.schedule_position);
        scratch.bmu_index = bmu_index;
        scratch.learning_rate = learning_rate.to_float();
        scratch.radius = radius.to_float();
        for (rounded_value, exact_value) in scratch.distances_squared.iter_mut().zip(&distances_squared) {
            *rounded_value = exact_value.to_float();
        }

        let neighborhood_function = self.settings.neighborhood;
        crate::vectorized!(simd => self.grid_distances.fill_neighborhood_weights(
            simd,
            neighborhood_function,
            scratch.radius,
            bmu_index,
            &mut scratch.neighborhood,
        ));
        let is_gaussian = neighborhood_function == NeighborhoodFunction::Gaussian && !self.is_winner_take_all();
        let is_rounded = is_gaussian || self.schedule.decay == Decay::Exponential;
        let max_bit_count = if is_rounded { MAX_ROUNDED_DENOMINATOR_BIT_COUNT } else { MAX_DENOMINATOR_BIT_COUNT };
        let radius_squared = radius.sqr();
        for (unit, weights) in exact_state.values.chunks_mut(input_count).enumerate() {
            let neighborhood_weight = &mut scratch.neighborhood.unit_weights[unit];
            if !is_gaussian {
                let grid_distance_squared = Rational::from_float(self.grid.compute_distance_squared(bmu_index, unit));
                *neighborhood_weight = f64::from(grid_distance_squared <= radius_squared);
            }
            if *neighborhood_weight > 0.0 {
                let effective_rate = &learning_rate * Rational::from_float(*neighborhood_weight);
                for (weight, input) in weights.iter_mut().zip(&inputs) {
                    *weight = limit_precision(&*weight + &effective_rate * (input - &*weight), max_bit_count);
                }
            }
        }
        state.weights = Weights::from_rows(to_floats(&exact_state.values).chunks_exact(input_count), input_count);
        state.exact_state = exact_state.advance_step();
    }
}

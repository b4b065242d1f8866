//! The training loop: BMU search, neighborhood evaluation and weight update.

use fearless_simd::prelude::*;

use super::neighborhood::NeighborhoodWeights;
use super::weights::{LANE_COUNT, UpdateInputs};
use super::{Grid, Som, State};
use crate::math::simd::AlignedBuffer;

/// The intermediate values of the last step.
#[derive(Clone, Debug)]
pub struct Scratch {
    pub bmu_index: usize,
    pub learning_rate: f64,
    pub radius: f64,
    pub(super) distances_squared: AlignedBuffer,
    /// The squared distances to the next sample, which are computed in the same pass as the weight update.
    next_distances_squared: AlignedBuffer,
    pub(super) neighborhood: NeighborhoodWeights,
}

impl Scratch {
    pub(super) fn new(grid: Grid) -> Self {
        let padded_unit_count = grid.count_units().next_multiple_of(LANE_COUNT);
        Self {
            bmu_index: 0,
            learning_rate: 0.0,
            radius: 0.0,
            distances_squared: AlignedBuffer::new_zeroed(padded_unit_count),
            next_distances_squared: AlignedBuffer::new_zeroed(padded_unit_count),
            neighborhood: NeighborhoodWeights::new(grid),
        }
    }

    /// Returns D = ‖x − w‖² of `unit`, for its weights before the update.
    pub fn get_distance_squared(&self, unit: usize) -> f64 {
        self.distances_squared[unit]
    }

    /// Returns the value h of the neighborhood function at `unit`.
    pub fn get_neighborhood_weight(&self, unit: usize) -> f64 {
        self.neighborhood.unit_weights[unit]
    }
}

impl State {
    /// Advances the schedule by one step, which counts as an update if `learning_rate` is positive.
    #[inline(always)]
    fn record_step(&mut self, learning_rate: f64) {
        self.schedule_position.step_in_epoch = self.schedule_position.step_in_epoch.saturating_add(1);
        self.update_count += u64::from(learning_rate > 0.0);
    }
}

impl Som {
    /// Runs one step for each of `sample_indices`, in rational arithmetic as long as `state.exact_state` is set.
    pub(super) fn train_samples(&self, state: &mut State, scratch: &mut Scratch, mut sample_indices: &[u32]) {
        while let Some((&sample_index, remaining_indices)) = sample_indices.split_first()
            && let Some(exact_state) = state.exact_state.take()
        {
            sample_indices = remaining_indices;
            self.run_exact_step(exact_state, state, scratch, sample_index as usize);
            state.record_step(scratch.learning_rate);
        }
        if !sample_indices.is_empty() {
            crate::vectorized!(simd => self.train_samples_simd(simd, state, scratch, sample_indices));
        }
    }

    /// `sample_indices` must not be empty.
    #[inline(always)]
    fn train_samples_simd<S: Simd>(&self, simd: S, state: &mut State, scratch: &mut Scratch, sample_indices: &[u32]) {
        let mut sample = self.get_scaled_sample(sample_indices[0] as usize);
        let mut bmu_index = state.weights.find_best_matching_unit(simd, sample, &mut scratch.next_distances_squared);
        for step in 0..sample_indices.len() {
            if step == 0 || self.schedule.decay.has_final_value() {
                [scratch.learning_rate, scratch.radius] =
                    self.schedule.compute_rate_and_radius(state.schedule_position);
            }
            scratch.bmu_index = bmu_index;
            std::mem::swap(&mut scratch.distances_squared, &mut scratch.next_distances_squared);
            self.grid_distances.fill_neighborhood_weights(
                simd,
                self.settings.neighborhood,
                scratch.radius,
                bmu_index,
                &mut scratch.neighborhood,
            );

            // The last step has no next sample, so it reuses its own sample and the resulting BMU is discarded.
            let next_sample = self.get_scaled_sample(sample_indices[(step + 1).min(sample_indices.len() - 1)] as usize);
            let update = UpdateInputs {
                sample,
                learning_rate: scratch.learning_rate,
                neighborhood_weights: &scratch.neighborhood.unit_weights,
            };
            bmu_index =
                state.weights.update_and_find_next_bmu(simd, update, next_sample, &mut scratch.next_distances_squared);
            sample = next_sample;
            state.record_step(scratch.learning_rate);
        }
    }
}

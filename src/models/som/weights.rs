//! The weights of the map in a SIMD layout of eight units per vector, and the best-matching unit (BMU) search.
//!
//! Each unit occupies one lane and sums over its inputs in index order,
//! so the results are independent of this layout and of the processor's SIMD width.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::State;
use super::exact::find_two_nearest_units_exactly;
use crate::math::dot;
use crate::math::rational::Rational;
use crate::math::simd::AlignedBuffer;

pub(super) const LANE_COUNT: usize = 8;
/// The weight in padding lanes. Its squared distance from any sample overflows, so such a lane is never the BMU.
const PADDING_WEIGHT: f64 = 1e300;

/// One weight vector per unit. It is serialized as a list of rows.
#[derive(Clone, Debug)]
pub struct Weights {
    unit_count: usize,
    input_count: usize,
    /// Indexed by block of eight units, then by input, then by unit within the block.
    padded_values: AlignedBuffer,
}

/// The operands of the update w ← w + η·h·(x − w).
#[derive(Clone, Copy)]
pub(super) struct UpdateInputs<'a> {
    pub sample: &'a [f64],
    pub learning_rate: f64,
    /// h for each lane; 0 in padding lanes.
    pub neighborhood_weights: &'a [f64],
}

impl Weights {
    /// `rows` has one row of `input_count` weights per unit.
    pub(super) fn from_rows<'a>(rows: impl ExactSizeIterator<Item = &'a [f64]>, input_count: usize) -> Self {
        let unit_count = rows.len();
        let mut padded_values = AlignedBuffer::new_zeroed(unit_count.next_multiple_of(LANE_COUNT) * input_count);
        padded_values.fill(PADDING_WEIGHT);
        let mut weights = Self { unit_count, input_count, padded_values };
        for (unit, row) in rows.enumerate() {
            for (input, &weight) in row.iter().enumerate() {
                let storage_index = weights.get_storage_index(unit, input);
                weights.padded_values[storage_index] = weight;
            }
        }
        weights
    }

    fn get_storage_index(&self, unit: usize, input: usize) -> usize {
        (unit / LANE_COUNT * self.input_count + input) * LANE_COUNT + unit % LANE_COUNT
    }

    pub fn count_units(&self) -> usize {
        self.unit_count
    }

    pub fn count_inputs(&self) -> usize {
        self.input_count
    }

    pub fn get_weight(&self, unit: usize, input: usize) -> f64 {
        self.padded_values[self.get_storage_index(unit, input)]
    }

    pub fn get_unit_weights(&self, unit: usize) -> Vec<f64> {
        (0..self.input_count).map(|input| self.get_weight(unit, input)).collect()
    }

    pub fn to_rows(&self) -> Vec<Vec<f64>> {
        (0..self.unit_count).map(|unit| self.get_unit_weights(unit)).collect()
    }

    /// Returns the Euclidean distance between the weight vectors of the units with indices `a` and `b`.
    pub fn compute_unit_distance(&self, a: usize, b: usize) -> f64 {
        let differences = (0..self.input_count).map(|input| self.get_weight(a, input) - self.get_weight(b, input));
        differences.map(|difference| difference * difference).sum::<f64>().sqrt()
    }

    /// Writes ‖`sample` − w‖² of every lane to `distances_squared`, and returns the index of the BMU.
    #[inline(always)]
    pub(super) fn find_best_matching_unit<S: Simd>(
        &self,
        simd: S,
        sample: &[f64],
        distances_squared: &mut [f64],
    ) -> usize {
        let mut remaining_chunks = self.padded_values.as_chunks::<LANE_COUNT>().0;
        let mut lane_minima = f64x8::splat(simd, f64::INFINITY);
        for distance_chunk in distances_squared.as_chunks_mut::<LANE_COUNT>().0 {
            let (block, tail) = remaining_chunks.split_at(sample.len());
            let mut sum = f64x8::splat(simd, 0.0);
            for (w, &x) in block.iter().zip(sample) {
                sum += compute_squared_difference(f64x8::load_array_ref(simd, w), x);
            }
            *distance_chunk = sum.into();
            lane_minima = lane_minima.min(sum);
            remaining_chunks = tail;
        }
        find_min_index(simd, lane_minima, distances_squared).min(self.unit_count - 1)
    }

    /// Applies w ← w + η·h·(x − w) to every unit. In the same pass, writes ‖`next_sample` − w‖² for the updated
    /// weights to `distances_squared`. Returns the index of the BMU of `next_sample`.
    #[inline(always)]
    pub(super) fn update_and_find_next_bmu<S: Simd>(
        &mut self,
        simd: S,
        UpdateInputs { sample, learning_rate, neighborhood_weights }: UpdateInputs,
        next_sample: &[f64],
        distances_squared: &mut [f64],
    ) -> usize {
        let mut remaining_chunks = self.padded_values.as_chunks_mut::<LANE_COUNT>().0;
        let mut lane_minima = f64x8::splat(simd, f64::INFINITY);
        let next_sample = &next_sample[..sample.len()];
        let distance_chunks = distances_squared.as_chunks_mut::<LANE_COUNT>().0;
        for (distance_chunk, h) in distance_chunks.iter_mut().zip(neighborhood_weights.as_chunks::<LANE_COUNT>().0) {
            let (block, tail) = remaining_chunks.split_at_mut(sample.len());
            let effective_rate = f64x8::load_array_ref(simd, h) * learning_rate;
            let mut sum = f64x8::splat(simd, 0.0);
            for input in 0..sample.len() {
                let w = f64x8::load_array_ref(simd, &block[input]);
                let updated_w = w + effective_rate * (f64x8::splat(simd, sample[input]) - w);
                block[input] = updated_w.into();
                sum += compute_squared_difference(updated_w, next_sample[input]);
            }
            *distance_chunk = sum.into();
            lane_minima = lane_minima.min(sum);
            remaining_chunks = tail;
        }
        find_min_index(simd, lane_minima, distances_squared).min(self.unit_count - 1)
    }
}

#[inline(always)]
fn compute_squared_difference<S: Simd>(w: f64x8<S>, x: f64) -> f64x8<S> {
    (w - x) * (w - x)
}

/// Returns the first index at which `values` equals the minimum of `lane_minima`, or 0 if there is none.
#[inline(always)]
fn find_min_index<S: Simd>(simd: S, lane_minima: f64x8<S>, values: &[f64]) -> usize {
    let min_value = lane_minima.reduce_min();
    for (chunk_index, chunk) in values.as_chunks::<LANE_COUNT>().0.iter().enumerate() {
        let is_min = f64x8::load_array_ref(simd, chunk).simd_eq(min_value);
        if is_min.any_true() {
            return chunk_index * LANE_COUNT + is_min.to_bitmask().trailing_zeros() as usize;
        }
    }
    0
}

/// Finds the two nearest units of a sample, reusing one distance buffer for all samples.
pub(super) struct BmuSearch<'a> {
    weights: &'a Weights,
    /// The rational values that `weights` approximates. They resolve ties that are within the rounding error.
    exact_weights: Option<&'a [Rational]>,
    distances_squared: AlignedBuffer,
}

pub(super) struct BmuResult {
    pub bmu_index: usize,
    /// The squared distance from the sample to the BMU.
    pub distance_squared: f64,
    /// The second-nearest unit. It equals `bmu_index` if there is only one unit.
    pub second_bmu_index: usize,
}

impl<'a> BmuSearch<'a> {
    pub fn new(weights: &'a Weights) -> Self {
        let distances_squared = AlignedBuffer::new_zeroed(weights.unit_count.next_multiple_of(LANE_COUNT));
        Self { weights, exact_weights: None, distances_squared }
    }

    pub fn from_state(state: &'a State) -> Self {
        let exact_weights = state.exact_state.as_ref().map(|exact_state| &*exact_state.values);
        Self { exact_weights, ..Self::new(&state.weights) }
    }

    /// `sample` must be scaled.
    pub fn find_bmu(&mut self, sample: &[f64]) -> BmuResult {
        const RELATIVE_TOLERANCE: f64 = 1e-12;
        let result = crate::vectorized!(simd => self.find_bmu_simd(simd, sample));
        let Some(exact_weights) = self.exact_weights.filter(|_| self.weights.unit_count > 1) else { return result };
        let second_distance_squared = self.distances_squared[result.second_bmu_index];
        let tolerance = RELATIVE_TOLERANCE * (dot(sample, sample) + second_distance_squared);
        let is_candidate = |&unit: &usize| {
            unit == result.bmu_index || self.distances_squared[unit] <= second_distance_squared + tolerance
        };
        let candidates: Vec<_> = (0..self.weights.unit_count).filter(is_candidate).collect();
        let is_unambiguous = candidates.len() == 2 && result.distance_squared + tolerance < second_distance_squared;
        if is_unambiguous { result } else { find_two_nearest_units_exactly(exact_weights, sample, &candidates) }
    }

    /// Searches in floating point, and leaves infinity in `distances_squared` at the index of the BMU.
    #[inline(always)]
    fn find_bmu_simd<S: Simd>(&mut self, simd: S, sample: &[f64]) -> BmuResult {
        let bmu_index = self.weights.find_best_matching_unit(simd, sample, &mut self.distances_squared);
        let distance_squared = std::mem::replace(&mut self.distances_squared[bmu_index], f64::INFINITY);
        let mut lane_minima = f64x8::splat(simd, f64::INFINITY);
        for distance_chunk in self.distances_squared.as_chunks::<LANE_COUNT>().0 {
            lane_minima = lane_minima.min(f64x8::load_array_ref(simd, distance_chunk));
        }
        let second_bmu_index = find_min_index(simd, lane_minima, &self.distances_squared);
        BmuResult { bmu_index, distance_squared, second_bmu_index }
    }
}

impl Serialize for Weights {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.unit_count).map(|unit| self.get_unit_weights(unit)))
    }
}

impl<'de> Deserialize<'de> for Weights {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows = Vec::<Vec<f64>>::deserialize(deserializer)?;
        let input_count = rows.first().map_or(0, Vec::len);
        let is_valid_row = |row: &Vec<f64>| row.len() == input_count && row.iter().all(|weight| weight.is_finite());
        if let Some(row_index) = rows.iter().position(|row| !is_valid_row(row)) {
            let message = format!("invalid SOM weights: row {row_index} must contain {input_count} finite values");
            return Err(serde::de::Error::custom(message));
        }
        Ok(Self::from_rows(rows.iter().map(Vec::as_slice), input_count))
    }
}

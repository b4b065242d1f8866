//! Weights and thresholds of two-state units, with net inputs that are updated incrementally on each flip.
//!
//! Every term that a flip adds to the cached sums is quantized so that all such sums are exact in floating point.
//! The sums therefore depend only on the state, not on the sequence of flips: a run that resumes from a checkpoint
//! is bit-identical, and a net input of 0 is still 0 after any number of flips.

use super::{WeightMatrix, WeightSource};
use crate::math::decimal::{find_decimal_scale, round_to_decimal_scale};
use crate::models::common::arithmetic::Arithmetic;

const LANE_COUNT: usize = 8;

/// One cache line of values. The compiler vectorizes the operations on it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct LaneBlock([f64; LANE_COUNT]);

/// The incrementally updated sums from which the net inputs of one state are computed.
#[derive(Clone, Debug)]
pub struct NetInputCache(Vec<LaneBlock>);

enum WeightRepresentation {
    /// The cache holds the net inputs.
    Dense(WeightMatrix),
    /// W = Σ_k f_k f_kᵀ − diag(`removed_diagonal`). The cache holds each f_k·x, so W is never materialized.
    OuterProducts { factor_count: usize, removed_diagonal: Vec<f64> },
}

/// Holds W and θ of a network of two-state units, and computes net inputs and energies from them.
pub struct NetInputEvaluator {
    representation: WeightRepresentation,
    /// `blocks_per_row` blocks per unit: the change of the cache when that unit's output increases by 1.
    cache_update_rows: Vec<LaneBlock>,
    blocks_per_row: usize,
    /// The cache for x = 0.
    zero_state_cache: NetInputCache,
    thresholds: Vec<f64>,
    /// The bound on the rounding error of each unit's net input.
    net_input_tolerances: Vec<f64>,
    /// In exact arithmetic, a power of ten above 1 that scales every net input to an integer.
    decimal_scale: Option<f64>,
    /// The output of a unit that is off: 0 or −1.
    pub off_value: f64,
}

/// Rounds `value` so that any signed sum of such values is exact up to magnitude `bound`.
/// Adding 4 × `bound` discards the low-order bits that such a sum could not represent. Small integers are unchanged.
fn quantize_value(value: f64, bound: f64) -> f64 {
    (value + 4.0 * bound) - 4.0 * bound
}

/// Packs `get_value(index)` for each index below `value_count` into blocks, and pads the last block with zeros.
fn pack_blocks(value_count: usize, get_value: impl Fn(usize) -> f64) -> impl Iterator<Item = LaneBlock> {
    let get_padded_value = move |index: usize| if index < value_count { get_value(index) } else { 0.0 };
    (0..value_count.div_ceil(LANE_COUNT))
        .map(move |block| LaneBlock(std::array::from_fn(|lane| get_padded_value(block * LANE_COUNT + lane))))
}

/// The dot product. The summation order is independent of the processor's SIMD width.
#[inline(always)]
fn dot(a: &[LaneBlock], b: &[LaneBlock]) -> f64 {
    let mut lane_sums = [0.0; LANE_COUNT];
    for (a, b) in a.iter().zip(b) {
        lane_sums = std::array::from_fn(|lane| lane_sums[lane] + a.0[lane] * b.0[lane]);
    }
    let pair_sums: [f64; 4] = std::array::from_fn(|lane| lane_sums[lane] + lane_sums[lane + 4]);
    (pair_sums[0] + pair_sums[2]) + (pair_sums[1] + pair_sums[3])
}

fn compute_l1_norm(values: &[f64]) -> f64 {
    values.iter().map(|value| value.abs()).sum()
}

impl NetInputEvaluator {
    pub fn from_matrix(matrix: WeightMatrix, off_value: f64) -> Self {
        let unit_count = matrix.count_units();
        let thresholds = matrix.thresholds.clone();
        let net_input_bounds: Vec<_> =
            (0..unit_count).map(|unit| compute_l1_norm(matrix.get_row(unit)) + thresholds[unit].abs()).collect();
        let pack_outgoing_weights = |input: usize| {
            let matrix = &matrix;
            let net_input_bounds = &net_input_bounds;
            pack_blocks(unit_count, move |unit| quantize_value(matrix.get_weight(unit, input), net_input_bounds[unit]))
        };
        let quantize_bias = |unit: usize| quantize_value(-thresholds[unit], net_input_bounds[unit]);
        // Each of the `unit_count` weights and the threshold is quantized at magnitude 4 × `bound`.
        let compute_tolerance = |bound: &f64| 4.0 * (unit_count + 1) as f64 * f64::EPSILON * bound;
        Self {
            cache_update_rows: (0..unit_count).flat_map(pack_outgoing_weights).collect(),
            blocks_per_row: unit_count.div_ceil(LANE_COUNT),
            zero_state_cache: NetInputCache(pack_blocks(unit_count, quantize_bias).collect()),
            net_input_tolerances: net_input_bounds.iter().map(compute_tolerance).collect(),
            decimal_scale: None,
            representation: WeightRepresentation::Dense(matrix),
            thresholds,
            off_value,
        }
    }

    /// Represents W = Σ f fᵀ over `factors`, whose entries must be in [−1, 1].
    /// The diagonal of W is 0 unless `has_self_connections` is true.
    pub fn from_outer_products(
        factors: &[Vec<f64>],
        has_self_connections: bool,
        thresholds: Vec<f64>,
        off_value: f64,
    ) -> Self {
        const NET_INPUT_TOLERANCE: f64 = 1e-9;
        let unit_count = thresholds.len();
        let factor_count = factors.len();
        let blocks_per_row = factor_count.div_ceil(LANE_COUNT);
        let factor_norms: Vec<_> = factors.iter().map(|factor| compute_l1_norm(factor)).collect();
        let pack_row = |unit: usize| {
            let factor_norms = &factor_norms;
            pack_blocks(factor_count, move |index| quantize_value(factors[index][unit], factor_norms[index]))
        };
        let rows: Vec<_> = (0..unit_count).flat_map(pack_row).collect();
        let get_row = |unit: usize| &rows[unit * blocks_per_row..][..blocks_per_row];
        let removed_diagonal = (0..unit_count)
            .map(|unit| if has_self_connections { 0.0 } else { dot(get_row(unit), get_row(unit)) })
            .collect();
        Self {
            representation: WeightRepresentation::OuterProducts { factor_count, removed_diagonal },
            cache_update_rows: rows,
            blocks_per_row,
            zero_state_cache: NetInputCache(vec![LaneBlock::default(); blocks_per_row]),
            thresholds,
            net_input_tolerances: vec![NET_INPUT_TOLERANCE; unit_count],
            decimal_scale: None,
            off_value,
        }
    }

    /// In exact arithmetic, rounds net inputs and energies to their exact decimal values,
    /// provided that [`find_decimal_scale`] finds a power of ten that scales all weights and thresholds to integers.
    pub fn with_arithmetic(mut self, arithmetic: Arithmetic) -> Self {
        /// Less than 1e-9, the smallest net input that must be distinguished from 0.
        const MAX_PROJECTION_TOLERANCE: f64 = 5e-10;
        /// A tolerance is at least 1.6 times the rounding error, which must be below 0.5 after scaling.
        const MAX_SCALED_TOLERANCE: f64 = 0.8;
        if arithmetic == Arithmetic::FloatingPoint {
            return self;
        }
        let thresholds = self.thresholds.iter().copied();
        let decimal_scale = match &self.representation {
            WeightRepresentation::Dense(matrix) => {
                let weights = (0..self.count_units()).flat_map(|unit| matrix.get_row(unit)).copied();
                find_decimal_scale(weights.chain(thresholds))
            }
            WeightRepresentation::OuterProducts { .. }
                if self.cache_update_rows.iter().flat_map(|block| block.0).all(|entry| entry.fract() == 0.0) =>
            {
                self.net_input_tolerances.fill(0.0);
                find_decimal_scale(thresholds)
            }
            WeightRepresentation::OuterProducts { factor_count, .. } => {
                // The factors of the projection rule are not integers; their rounding error grows with both dimensions.
                let error_bound = (8 * self.count_units() * (factor_count + 1)) as f64 * f64::EPSILON;
                self.net_input_tolerances.fill(error_bound.min(MAX_PROJECTION_TOLERANCE));
                None
            }
        };
        let is_rounding_exact =
            |scale: f64| self.net_input_tolerances.iter().all(|tolerance| tolerance * scale < MAX_SCALED_TOLERANCE);
        self.decimal_scale = decimal_scale.filter(|&scale| scale > 1.0 && is_rounding_exact(scale));
        self
    }

    /// Removes the rounding error from `energy`, a sum of halved weights and thresholds, if `decimal_scale` is set.
    #[inline]
    pub fn round_energy(&self, energy: f64) -> f64 {
        self.decimal_scale.map_or(energy, |scale| round_to_decimal_scale(energy, 2.0 * scale))
    }

    /// Returns `None` if W is stored as outer products.
    pub fn get_dense_matrix(&self) -> Option<&WeightMatrix> {
        match &self.representation {
            WeightRepresentation::Dense(matrix) => Some(matrix),
            WeightRepresentation::OuterProducts { .. } => None,
        }
    }

    /// Returns the number of outer products in W, or 0 for a dense matrix.
    pub fn count_outer_products(&self) -> usize {
        match self.representation {
            WeightRepresentation::Dense(_) => 0,
            WeightRepresentation::OuterProducts { factor_count, .. } => factor_count,
        }
    }

    /// Returns entry `unit` of the vector f_k, where k = `factor_index`.
    pub fn get_outer_product_factor_entry(&self, factor_index: usize, unit: usize) -> f64 {
        self.get_row(unit)[factor_index / LANE_COUNT].0[factor_index % LANE_COUNT]
    }

    /// Returns the approximate number of multiplications in one flip.
    pub fn estimate_flip_cost(&self) -> usize {
        self.blocks_per_row * LANE_COUNT
    }

    #[inline(always)]
    fn get_row(&self, unit: usize) -> &[LaneBlock] {
        &self.cache_update_rows[unit * self.blocks_per_row..][..self.blocks_per_row]
    }

    /// Returns the output of a unit: 1 or `off_value`.
    #[inline(always)]
    pub fn get_unit_output(&self, is_on: bool) -> f64 {
        if is_on { 1.0 } else { self.off_value }
    }

    pub fn build_net_input_cache(&self, unit_states: &[bool]) -> NetInputCache {
        let mut cache = self.zero_state_cache.clone();
        for (unit, &is_on) in unit_states.iter().enumerate() {
            self.add_scaled_row(&mut cache, unit, self.get_unit_output(is_on));
        }
        cache
    }

    #[inline(always)]
    fn add_scaled_row(&self, cache: &mut NetInputCache, unit: usize, scale: f64) {
        for (sum, block) in cache.0.iter_mut().zip(self.get_row(unit)) {
            sum.0 = std::array::from_fn(|lane| sum.0[lane] + scale * block.0[lane]);
        }
    }

    /// Flips `unit`, updates `cache`, and returns the output change Δx.
    #[inline(always)]
    pub fn flip_unit(&self, unit_states: &mut [bool], cache: &mut NetInputCache, unit: usize) -> f64 {
        unit_states[unit] ^= true;
        let output_change = (1.0 - self.off_value) * (2.0 * f64::from(u8::from(unit_states[unit])) - 1.0);
        self.add_scaled_row(cache, unit, output_change);
        output_change
    }

    /// Returns exactly 0 if the net input is within the rounding tolerance of 0. `cache` must match `unit_states`.
    #[inline(always)]
    pub fn compute_net_input(&self, unit_states: &[bool], cache: &NetInputCache, unit: usize) -> f64 {
        let net_input = match &self.representation {
            WeightRepresentation::Dense(_) => cache.0[unit / LANE_COUNT].0[unit % LANE_COUNT],
            WeightRepresentation::OuterProducts { removed_diagonal, .. } => {
                dot(self.get_row(unit), &cache.0)
                    - removed_diagonal[unit] * self.get_unit_output(unit_states[unit])
                    - self.thresholds[unit]
            }
        };
        match self.decimal_scale {
            Some(scale) => round_to_decimal_scale(net_input, scale),
            None if net_input.abs() <= self.net_input_tolerances[unit] => 0.0,
            None => net_input,
        }
    }

    /// Returns E = −½ Σ x_i (net_i − θ_i). `cache` must match `unit_states`.
    pub fn compute_energy_with_cache(&self, unit_states: &[bool], cache: &NetInputCache) -> f64 {
        let mut energy = 0.0;
        let mut tolerance = 0.0;
        for (unit, &is_on) in unit_states.iter().enumerate() {
            let output = self.get_unit_output(is_on);
            energy -= 0.5 * output * (self.compute_net_input(unit_states, cache, unit) - self.thresholds[unit]);
            tolerance += output.abs() * self.net_input_tolerances[unit];
        }
        if self.decimal_scale.is_none() && energy.abs() <= tolerance { 0.0 } else { self.round_energy(energy) }
    }

    pub fn compute_energy(&self, unit_states: &[bool]) -> f64 {
        self.compute_energy_with_cache(unit_states, &self.build_net_input_cache(unit_states))
    }
}

impl WeightSource for NetInputEvaluator {
    fn count_units(&self) -> usize {
        self.thresholds.len()
    }

    fn get_weight(&self, unit: usize, input: usize) -> f64 {
        const ZERO_WEIGHT_TOLERANCE: f64 = 1e-13;
        match &self.representation {
            WeightRepresentation::Dense(matrix) => matrix.get_weight(unit, input),
            WeightRepresentation::OuterProducts { removed_diagonal, .. } => {
                let diagonal_term = if unit == input { removed_diagonal[unit] } else { 0.0 };
                let weight = dot(self.get_row(unit), self.get_row(input)) - diagonal_term;
                if weight.abs() < ZERO_WEIGHT_TOLERANCE { 0.0 } else { weight }
            }
        }
    }

    fn get_threshold(&self, unit: usize) -> f64 {
        self.thresholds[unit]
    }
}

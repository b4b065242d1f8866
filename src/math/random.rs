//! The seeded random number generator.
//!
//! `rand` guarantees only the raw bit stream across releases, so the distributions are implemented here.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

/// A xoshiro256++ generator whose state can be serialized.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeededRng(Xoshiro256PlusPlus);

impl SeededRng {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Creates a generator that is statistically independent of those with the same `seed` and another `stream`.
    pub fn from_seed_and_stream(seed: u64, stream: u64) -> Self {
        // The odd multiplier spreads `stream` over all 64 bits. Adding 1 makes the product nonzero for stream 0.
        Self::new(Self::new(seed).next_u64() ^ stream.wrapping_add(1).wrapping_mul(0xD1B5_4A32_D192_ED03))
    }

    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Samples uniformly from [0, 1).
    #[inline]
    pub fn sample_unit_interval(&mut self) -> f64 {
        // The 53 most significant bits match the precision of an `f64`.
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Samples uniformly between `low` and `high`.
    pub fn sample_range(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.sample_unit_interval()
    }

    /// Samples uniformly from `0..count`.
    #[inline]
    pub fn sample_index(&mut self, count: usize) -> usize {
        ((u128::from(self.next_u64()) * count as u128) >> 64) as usize
    }

    /// Samples the standard normal distribution with the Box–Muller transform.
    pub fn sample_normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(1.0 - self.sample_unit_interval())).sqrt();
        radius * libm::cos(std::f64::consts::TAU * self.sample_unit_interval())
    }

    /// Permutes `items` with the Fisher–Yates shuffle.
    pub fn shuffle_items<T>(&mut self, items: &mut [T]) {
        for index in (1..items.len()).rev() {
            items.swap(index, self.sample_index(index + 1));
        }
    }
}

//! Run-time selection of the SIMD instruction set, and aligned buffers. Results do not depend on the instruction set.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use fearless_simd::Level;

thread_local! {
    static SIMD_LEVEL: Cell<Level> = Cell::new(Level::new());
}

/// The instruction set that [`vectorized!`](crate::vectorized) uses on the current thread.
#[inline]
pub fn get_simd_level() -> Level {
    SIMD_LEVEL.get()
}

/// Runs `operation` with the baseline instruction set, so that tests can verify that results are bit-identical.
pub fn run_with_baseline_simd<T>(operation: impl FnOnce() -> T) -> T {
    let previous_level = SIMD_LEVEL.replace(Level::baseline());
    let result = operation();
    SIMD_LEVEL.set(previous_level);
    result
}

/// `vectorized!(simd => kernel(simd, …))` runs a kernel with the instruction set of [`get_simd_level`].
///
/// Every function and closure that the kernel calls must be `#[inline(always)]`. On x86-64 only AVX2 and SSE2
/// are compiled, which halves the compile time and code size relative to all four levels.
#[macro_export]
macro_rules! vectorized {
    ($simd:ident => $kernel:expr) => {{
        let level = $crate::math::simd::get_simd_level();
        #[cfg(target_arch = "x86_64")]
        let result = match (level.as_avx2(), level.as_sse2()) {
            (Some($simd), _) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $kernel),
            (_, Some($simd)) => fearless_simd::Simd::vectorize($simd, #[inline(always)] || $kernel),
            _ => unreachable!("SSE2 is part of the x86-64 baseline"),
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(level, $simd => $kernel);
        result
    }};
}

/// An `f64` buffer aligned to a cache line, so that no SIMD load crosses a cache line boundary.
#[derive(Debug, Default)]
pub struct AlignedBuffer {
    storage: Vec<f64>,
    start_offset: usize,
}

impl AlignedBuffer {
    const CACHE_LINE_BYTES: usize = 64;

    /// Allocates `length` elements, all 0.
    pub fn new_zeroed(length: usize) -> Self {
        let mut storage = vec![0.0; length + Self::CACHE_LINE_BYTES / size_of::<f64>()];
        let start_offset = storage.as_ptr().addr().wrapping_neg() % Self::CACHE_LINE_BYTES / size_of::<f64>();
        storage.truncate(start_offset + length);
        Self { storage, start_offset }
    }
}

impl Clone for AlignedBuffer {
    fn clone(&self) -> Self {
        let mut copy = Self::new_zeroed(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

impl Deref for AlignedBuffer {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.storage[self.start_offset..]
    }
}

impl DerefMut for AlignedBuffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.start_offset..]
    }
}

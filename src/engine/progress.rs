//! Progress reporting and cancellation for long computations, shared with an observing thread.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Run;
use crate::error::{Error, Result};
use crate::models::CancellationFlag;
use crate::t;

/// The value of `Progress::completed_units` when the computation is complete.
const TOTAL_PROGRESS_UNITS: f64 = (1u64 << 48) as f64;

/// The completed fraction and the cancellation flag of one computation.
#[derive(Default)]
pub struct Progress {
    pub cancellation_flag: CancellationFlag,
    completed_units: AtomicU64,
}

/// A fraction of a computation, which counts as completed when the scope is dropped.
pub struct ProgressScope<'a> {
    progress: &'a Progress,
    /// The fraction of the whole computation that this scope has not split off.
    remaining_fraction: f64,
}

impl Progress {
    /// Creates the scope of the whole computation.
    pub fn create_scope(&self) -> ProgressScope<'_> {
        ProgressScope { progress: self, remaining_fraction: 1.0 }
    }

    /// The completed fraction, from 0 to 1.
    pub fn get_completed_fraction(&self) -> f64 {
        (self.completed_units.load(Relaxed) as f64 / TOTAL_PROGRESS_UNITS).min(1.0)
    }
}

impl<'a> ProgressScope<'a> {
    pub fn get_cancellation_flag(&self) -> &'a CancellationFlag {
        &self.progress.cancellation_flag
    }

    /// Returns an error if the cancellation flag is set.
    pub fn check_cancellation(&self) -> Result<()> {
        if self.get_cancellation_flag().load(Relaxed) { Err(Error::new(t!("progress.canceled"))) } else { Ok(()) }
    }

    /// Moves `fraction` (clamped to 0..=1) of this scope's remainder into a new scope.
    pub fn split_scope(&mut self, fraction: f64) -> Self {
        let split_fraction = self.remaining_fraction * fraction.clamp(0.0, 1.0);
        self.remaining_fraction -= split_fraction;
        Self { progress: self.progress, remaining_fraction: split_fraction }
    }

    /// Divides this scope into `scope_count` equal scopes.
    pub fn split_evenly(mut self, scope_count: usize) -> Vec<Self> {
        (0..scope_count).map(|index| self.split_scope(1.0 / (scope_count - index) as f64)).collect()
    }
}

impl Drop for ProgressScope<'_> {
    fn drop(&mut self) {
        self.progress.completed_units.fetch_add((self.remaining_fraction * TOTAL_PROGRESS_UNITS) as u64, Relaxed);
    }
}

impl Run {
    /// Runs to `target_step`, unless the run stops before it. Steps up to `max_reached_step` ignore the stop criteria.
    /// Fails only if `progress` is canceled.
    pub fn run_to_step(&mut self, target_step: u64, mut progress: ProgressScope) -> Result<()> {
        const MULTIPLICATIONS_PER_CANCELLATION_CHECK: u64 = 20_000_000;
        let slice_step_count = self.count_steps_in_multiplication_budget(MULTIPLICATIONS_PER_CANCELLATION_CHECK);
        let seek_target = target_step.min(self.max_reached_step);
        while self.get_step_count() != seek_target && !self.seek_toward_step(seek_target, slice_step_count) {
            progress.check_cancellation()?;
        }
        while self.get_step_count() < target_step && self.get_stop_reason().is_none() && self.can_step() {
            progress.check_cancellation()?;
            let criteria = self.config_after_all_edits.get_stop_criteria();
            let remaining_step_count =
                criteria.count_remaining_steps(self.get_step_counter()).min(target_step - self.get_step_count());
            self.run_steps(slice_step_count.min(remaining_step_count));
            drop(progress.split_scope(slice_step_count as f64 / remaining_step_count as f64));
        }
        Ok(())
    }

    /// Runs until the run stops. Fails if `progress` is canceled or no step can run, as with an empty training set.
    pub fn run_to_completion(&mut self, progress: ProgressScope) -> Result<()> {
        self.run_to_step(u64::MAX, progress)?;
        match self.model.get_blocking_reason() {
            Some(reason) if self.get_stop_reason().is_none() => Err(Error::new(reason)),
            _ => Ok(()),
        }
    }
}

//! The step and epoch counts of a run, and the index order of its current epoch.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{StopReason, UpdateOrder};
use crate::math::random::SeededRng;

/// The progress of a run. It is serialized together with the model state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StepCounter {
    /// The number of completed steps.
    #[serde(rename = "steps")]
    pub step_count: u64,
    /// The number of completed epochs.
    #[serde(rename = "epochs")]
    pub epoch_count: u64,
    /// The number of completed steps in the current epoch.
    #[serde(rename = "position")]
    pub epoch_offset: usize,
    /// Set if the model itself stopped the run, as opposed to the stop criteria.
    #[serde(rename = "ending")]
    pub stop_reason: Option<StopReason>,
    /// True if the user edited the run or selected the next sample or unit during the current epoch.
    #[serde(rename = "disturbed")]
    pub(super) has_edit_in_epoch: bool,
    /// The `(epoch offset, sample or unit index)` pairs that the user selected in the current epoch.
    #[serde(rename = "steered")]
    order_overrides: Vec<(usize, u32)>,
    /// The sample or unit index of each step of the current epoch. Not serialized: `build_epoch_order` rebuilds it.
    #[serde(skip)]
    epoch_order: Arc<Vec<u32>>,
}

impl StepCounter {
    /// The number of steps in the current epoch.
    pub fn get_epoch_length(&self) -> usize {
        self.epoch_order.len()
    }

    /// The sample or unit indices of the remaining steps of the current epoch.
    pub fn get_remaining_indices(&self) -> &[u32] {
        &self.epoch_order[self.epoch_offset..]
    }

    /// Rebuilds the index order of the current epoch over `0..sample_or_unit_count`, and applies the overrides.
    pub(super) fn build_epoch_order(&mut self, order: &UpdateOrder, sample_or_unit_count: usize, seed: u64) {
        let epoch_length =
            if let UpdateOrder::Explicit(indices) = order { indices.len() } else { sample_or_unit_count };
        if self.epoch_offset >= epoch_length && self.epoch_offset > 0 {
            // An edit removed all remaining samples of the epoch.
            self.finish_epoch();
        }
        let indices = Arc::make_mut(&mut self.epoch_order);
        indices.clear();
        match order {
            UpdateOrder::Explicit(explicit_indices) => indices.extend(explicit_indices),
            _ => indices.extend(0..sample_or_unit_count as u32),
        }
        if *order == UpdateOrder::Shuffled {
            SeededRng::from_seed_and_stream(seed, self.epoch_count).shuffle_items(indices);
        }
        for &(offset, index) in &self.order_overrides {
            if offset >= epoch_length || index as usize >= sample_or_unit_count {
                continue;
            }
            match indices[offset..].iter().position(|&candidate| candidate == index) {
                Some(distance) => indices[offset..=offset + distance].rotate_right(1),
                None => indices[offset] = index,
            }
        }
    }

    /// Selects `index` for the next step. Takes effect at the next call of [`Self::build_epoch_order`].
    pub(super) fn override_next_index(&mut self, index: u32) {
        self.order_overrides.retain(|(offset, _)| *offset != self.epoch_offset);
        self.order_overrides.push((self.epoch_offset, index));
        self.has_edit_in_epoch = true;
    }

    /// Advances by `step_count` steps, and returns whether they completed the epoch.
    #[inline]
    pub(super) fn advance_steps(
        &mut self,
        step_count: usize,
        order: &UpdateOrder,
        sample_or_unit_count: usize,
        seed: u64,
    ) -> bool {
        self.step_count += step_count as u64;
        self.epoch_offset += step_count;
        if self.epoch_offset < self.epoch_order.len() {
            return false;
        }
        let is_order_stale = matches!(order, UpdateOrder::Shuffled) || !self.order_overrides.is_empty();
        self.finish_epoch();
        if is_order_stale {
            self.build_epoch_order(order, sample_or_unit_count, seed);
        }
        true
    }

    fn finish_epoch(&mut self) {
        self.epoch_count += 1;
        self.epoch_offset = 0;
        self.has_edit_in_epoch = false;
        self.order_overrides.clear();
    }
}

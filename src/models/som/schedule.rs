//! The decay schedule of the learning rate and the neighborhood radius.

use serde::{Deserialize, Serialize};

use super::{Decay, SomSettings};
use crate::error::{Error, Result};
use crate::math::exp;
use crate::t;

/// The position of the next step in the schedule. It is stored in epochs so that it stays valid if samples are added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SchedulePosition {
    /// The number of completed epochs.
    #[serde(rename = "epochs")]
    pub epoch_count: u64,
    /// The number of completed steps in the current epoch.
    #[serde(rename = "position")]
    pub step_in_epoch: u64,
    /// True once the decay is complete. Raising the epoch limit must not increase the rate or the radius again.
    #[serde(rename = "settled")]
    pub is_decay_complete: bool,
}

impl SchedulePosition {
    /// Moves to the first step after `completed_epoch_count` epochs.
    pub(super) fn start_epoch(&mut self, completed_epoch_count: u64) {
        self.epoch_count = completed_epoch_count;
        self.step_in_epoch = 0;
    }
}

/// The decay parameters of one quantity: the learning rate or the radius.
#[derive(Clone, Copy, Debug)]
pub struct DecayParameters {
    pub initial_value: f64,
    /// At most `initial_value`, so that a radius of 0 remains 0.
    pub final_value: f64,
    /// The multiplier per epoch for [`Decay::PerEpoch`].
    pub epoch_factor: f64,
    /// ln(`final_value` / `initial_value`)
    log_ratio: f64,
}

impl DecayParameters {
    fn new(initial_value: f64, final_value: f64, epoch_factor: f64) -> Self {
        let final_value = final_value.min(initial_value);
        Self { initial_value, final_value, epoch_factor, log_ratio: libm::log(final_value) - libm::log(initial_value) }
    }
}

/// The learning rate and the radius as functions of a [`SchedulePosition`].
#[derive(Clone, Copy, Debug)]
pub struct DecaySchedule {
    pub decay: Decay,
    pub learning_rate: DecayParameters,
    pub radius: DecayParameters,
    /// The number of steps per epoch.
    pub steps_per_epoch: f64,
    /// T, the number of steps until the final values are reached.
    pub decay_step_count: f64,
}

impl DecaySchedule {
    /// Returns an error if an exponential or inverse decay is to reach 0 from a positive value.
    pub(super) fn new(settings: &SomSettings, epoch_length: usize) -> Result<Self> {
        let keys = SomSettings::KEYS;
        let decay = settings.decay;
        let learning_rate =
            DecayParameters::new(settings.learning_rate, settings.final_learning_rate, settings.rate_decay_factor);
        let radius = DecayParameters::new(settings.radius, settings.final_radius, settings.radius_decay_factor);
        let can_reach_zero = !matches!(decay, Decay::Exponential | Decay::Inverse);
        for (key, parameters) in [(keys.final_learning_rate, learning_rate), (keys.final_radius, radius)] {
            if !can_reach_zero && parameters.final_value == 0.0 && parameters.initial_value > 0.0 {
                return Err(Error::from_key(key, t!("som.never_zero", decay = decay.as_str())));
            }
        }
        let epoch_length = epoch_length.max(1) as f64;
        let decay_step_count = (settings.decay_epochs * epoch_length).round().max(1.0);
        Ok(Self { decay, learning_rate, radius, steps_per_epoch: epoch_length, decay_step_count })
    }

    /// Returns t, the number of steps before `position`, limited to `decay_step_count`.
    #[inline]
    pub fn count_elapsed_steps(&self, position: SchedulePosition) -> f64 {
        let step_count = position.epoch_count as f64 * self.steps_per_epoch + position.step_in_epoch as f64;
        if position.is_decay_complete { self.decay_step_count } else { step_count.min(self.decay_step_count) }
    }

    /// Returns true if the decay has final values and has reached them at `position`.
    #[inline]
    pub fn is_complete(&self, position: SchedulePosition) -> bool {
        self.decay.has_final_value() && self.count_elapsed_steps(position) == self.decay_step_count
    }

    /// Returns [η, σ] for the step at `position`.
    #[inline]
    pub fn compute_rate_and_radius(&self, position: SchedulePosition) -> [f64; 2] {
        let elapsed_fraction = self.count_elapsed_steps(position) / self.decay_step_count;
        [self.learning_rate, self.radius].map(|parameters| {
            let DecayParameters { initial_value, final_value, epoch_factor, log_ratio } = parameters;
            match self.decay {
                Decay::None => initial_value,
                Decay::PerEpoch => initial_value * libm::pow(epoch_factor, position.epoch_count as f64),
                _ if elapsed_fraction == 1.0 || initial_value == final_value => final_value,
                Decay::Linear => initial_value + (final_value - initial_value) * elapsed_fraction,
                Decay::Exponential => initial_value * exp(elapsed_fraction * log_ratio),
                Decay::Inverse => {
                    initial_value / (1.0 + elapsed_fraction * (initial_value - final_value) / final_value)
                }
            }
        })
    }

    /// Returns the position `step_count` steps after `position`, assuming that no edit occurs.
    pub fn advance_position(&self, position: SchedulePosition, step_count: u64) -> SchedulePosition {
        let total_offset = position.step_in_epoch.saturating_add(step_count);
        let epoch_length = self.steps_per_epoch as u64;
        SchedulePosition {
            epoch_count: position.epoch_count.saturating_add(total_offset / epoch_length),
            step_in_epoch: total_offset % epoch_length,
            ..position
        }
    }
}

//! The deterministic update of a threshold unit, and greedy energy descent.

use super::{NetInputCache, NetInputEvaluator};
use crate::choices;

choices! {
    /// The next state of a unit whose net input is 0.
    pub enum TieBreak {
        Keep = "keep",
        High = "high",
        Low = "low",
    }
}

impl TieBreak {
    /// Returns true if a unit with `net_input` and current state `is_on` is on after an update.
    #[inline(always)]
    pub fn compute_next_state(self, net_input: f64, is_on: bool) -> bool {
        if net_input == 0.0 { self == Self::High || (self == Self::Keep && is_on) } else { net_input > 0.0 }
    }
}

impl NetInputEvaluator {
    /// Updates `unit`. Returns its net input and whether it flipped.
    #[inline(always)]
    pub fn update_unit(
        &self,
        unit_states: &mut [bool],
        cache: &mut NetInputCache,
        unit: usize,
        tie_break: TieBreak,
    ) -> (f64, bool) {
        let net_input = self.compute_net_input(unit_states, cache, unit);
        let is_flipped = tie_break.compute_next_state(net_input, unit_states[unit]) != unit_states[unit];
        if is_flipped {
            self.flip_unit(unit_states, cache, unit);
        }
        (net_input, is_flipped)
    }

    /// Returns the units that an update would flip.
    pub fn find_unstable_units(
        &self,
        unit_states: &[bool],
        cache: &NetInputCache,
        tie_break: TieBreak,
    ) -> impl Iterator<Item = usize> {
        (0..unit_states.len()).filter(move |&unit| {
            let net_input = self.compute_net_input(unit_states, cache, unit);
            tie_break.compute_next_state(net_input, unit_states[unit]) != unit_states[unit]
        })
    }

    /// Updates the units in cyclic order until none flips. W must be symmetric with a nonnegative diagonal.
    pub fn run_to_fixed_point(&self, unit_states: &mut [bool]) {
        /// Guarantees termination if rounding errors cause a cycle at constant energy.
        const MAX_SWEEPS: usize = 10_000;
        let mut cache = self.build_net_input_cache(unit_states);
        for _ in 0..MAX_SWEEPS {
            let mut has_changed = false;
            for unit in 0..unit_states.len() {
                let (_, is_flipped) = self.update_unit(unit_states, &mut cache, unit, TieBreak::Keep);
                has_changed |= is_flipped;
            }
            if !has_changed {
                break;
            }
        }
    }
}

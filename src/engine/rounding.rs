//! Detects where a floating-point run departs from the same run in exact arithmetic.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Run;
use crate::models::common::arithmetic::Arithmetic;
use crate::models::{CancellationFlag, Change, Diagnostic, GeneralSettings};
use crate::t;

const MAX_COMPARED_STEP_COUNT: u64 = 20_000;
/// The approximate number of multiplications after which the comparison stops.
const MAX_COMPARISON_COST: u64 = 5_000_000;
/// Well above accumulated rounding error, so that only a different decision, such as a sign test, exceeds it.
const RELATIVE_TOLERANCE: f64 = 1e-6;

impl Run {
    /// Suggests exact arithmetic if its results differ by more than [`RELATIVE_TOLERANCE`] up to the current step.
    pub(super) fn diagnose_rounding(&self, cancellation_flag: &CancellationFlag) -> Option<Diagnostic> {
        if self.config_at_current_step.get_arithmetic() == Arithmetic::Exact {
            return None;
        }
        let message = t!("arithmetic.diagnostic.rounding", step = self.find_first_differing_step(cancellation_flag)?);
        let change = Change::set_setting(GeneralSettings::KEYS.arithmetic, Arithmetic::Exact);
        Some(Diagnostic::new("rounding-changes-result", message).with_fix(t!("arithmetic.fix.exact"), [change]))
    }

    fn find_first_differing_step(&self, cancellation_flag: &CancellationFlag) -> Option<u64> {
        let mut exact_run =
            self.rewind_with_arithmetic(Arithmetic::Exact).filter(|run| run.model.get_status().is_exact)?;
        let mut float_run = self.rewind_with_arithmetic(Arithmetic::FloatingPoint)?;
        let last_step = self
            .get_step_count()
            .min(MAX_COMPARED_STEP_COUNT)
            .min(self.count_steps_in_multiplication_budget(MAX_COMPARISON_COST));
        for step in 1..=last_step {
            if !exact_run.model.get_status().is_exact || cancellation_flag.load(Relaxed) {
                break;
            }
            exact_run.seek_to_step(step);
            float_run.seek_to_step(step);
            if exact_run.get_step_counter().stop_reason != float_run.get_step_counter().stop_reason
                || exact_run.model.get_status().update_count != float_run.model.get_status().update_count
                || has_difference_above_tolerance(
                    &exact_run.model.get_editable_values(),
                    &float_run.model.get_editable_values(),
                )
            {
                return Some(step);
            }
        }
        has_difference_above_tolerance(&exact_run.model.compute_metrics(), &float_run.model.compute_metrics())
            .then(|| exact_run.get_step_count())
    }

    /// A copy of this run at step 0 that uses `arithmetic` and replays the same edits.
    fn rewind_with_arithmetic(&self, arithmetic: Arithmetic) -> Option<Self> {
        let mut config = self.initial_config.clone();
        Arc::make_mut(&mut config.resolved_settings).set_value(GeneralSettings::KEYS.arithmetic, arithmetic);
        let mut run = Self::new(&config).ok()?.without_history();
        run.edits = self.edits.clone();
        run.replay_edits();
        Some(run)
    }
}

fn has_difference_above_tolerance(expected: &[f64], actual: &[f64]) -> bool {
    expected.iter().zip(actual).any(|(a, b)| (a - b).abs() > RELATIVE_TOLERANCE * a.abs().max(1.0))
}

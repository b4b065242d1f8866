//! Tests of the steps at which the history measures the metrics.

use std::iter::successors;
use std::ops::Range;

use super::*;
use crate::engine::test_support::create_lms_xor_run_at_step;

fn list_measured_steps(policy: SamplingPolicy, step_range: Range<u64>) -> Vec<u64> {
    successors(Some(0), |&step| Some(policy.get_next_measurement_step(step)))
        .skip_while(|step| *step < step_range.start)
        .take_while(|step| *step < step_range.end)
        .collect()
}

#[test]
fn cheap_metrics_are_measured_at_each_of_first_512_steps() {
    assert_eq!(list_measured_steps(SamplingPolicy::from_costs(1, 1), 0..512), Vec::from_iter(0..512));
}

#[test]
fn cheap_metrics_are_measured_256_times_per_doubling() {
    let policy = SamplingPolicy::from_costs(1, 1);
    let row_counts = [512, 1024, 1 << 20].map(|step| list_measured_steps(policy, step..2 * step).len());
    assert_eq!(row_counts, [256; 3]);
}

#[test]
fn expensive_metrics_are_limited_by_cost_budget_per_doubling() {
    let policy = SamplingPolicy::from_costs(METRICS_COST_BUDGET / 4, 1);
    assert_eq!(list_measured_steps(policy, 64..128), [64, 80, 96, 112]);
}

#[test]
fn interval_of_expensive_metrics_stops_growing_at_target_interval() {
    // One measurement costs as much as 4 steps, so the target interval is 8 · 4 steps.
    let policy = SamplingPolicy::from_costs(METRICS_COST_BUDGET, METRICS_COST_BUDGET / 4);
    assert_eq!(list_measured_steps(policy, 0..150), [0, 1, 2, 4, 8, 16, 32, 64, 96, 128]);
}

#[test]
fn measured_steps_are_independent_of_slice_length() {
    let mut sliced_run = create_lms_xor_run_at_step(0);
    (0..300).for_each(|_| sliced_run.run_steps(7));
    assert_eq!(sliced_run.get_history().get_steps(), create_lms_xor_run_at_step(2100).get_history().get_steps());
}

#[test]
fn replayed_steps_are_not_measured_again() {
    let mut run = create_lms_xor_run_at_step(4);
    run.seek_to_step(1);
    run.seek_to_step(5);
    assert_eq!(run.get_history().get_steps(), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn run_without_history_records_only_step_zero() {
    let mut run = create_lms_xor_run_at_step(0).without_history();
    run.run_steps(10);
    assert_eq!(run.get_history().get_steps(), [0]);
}

#[test]
fn truncation_removes_later_rows() {
    let mut history = create_lms_xor_run_at_step(10).get_history().clone();
    history.truncate_after(3);
    // `Debug` output is compared because undefined metrics are NaN.
    assert_eq!(format!("{history:?}"), format!("{:?}", create_lms_xor_run_at_step(3).get_history()));
}

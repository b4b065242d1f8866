//! Pins runs, and opens them as experiments.

use std::sync::Arc;

use crate::app::state::AppState;
use crate::engine::Run;
use crate::engine::compare::MAX_PINNED_RUN_COUNT;
use crate::error::{Error, Result};
use crate::experiment::{Experiment, ExperimentSource};
use crate::t;
use crate::views::PinnedRun;

/// Replaces the pinned runs with `pinned_runs` followed by `new_runs`, and returns the entries of `new_runs`.
/// Fails without changing anything if the total exceeds `MAX_PINNED_RUN_COUNT`.
pub fn pin_runs(state: &AppState, mut pinned_runs: Vec<PinnedRun>, new_runs: Vec<Run>) -> Result<Vec<PinnedRun>> {
    let retained_count = pinned_runs.len();
    if retained_count + new_runs.len() > MAX_PINNED_RUN_COUNT {
        return Err(Error::new(t!("compare.full", max = MAX_PINNED_RUN_COUNT)));
    }
    PinnedRun::add_runs(&mut pinned_runs, new_runs.into_iter().map(Arc::new));
    let new_pinned_runs = pinned_runs[retained_count..].to_vec();
    state.edit_analyses(|state| state.get_view_state_mut().pinned_runs = pinned_runs);
    Ok(new_pinned_runs)
}

/// Pins the active run at its current step, and reports the result in a notification.
pub fn pin_current_run(state: &AppState) {
    match pin_runs(state, state.get_view_state().pinned_runs.clone(), vec![state.get_run().clone()]) {
        Ok(_) => state.show_notification(t!("compare.pinned")),
        Err(error) => state.show_error(&error),
    }
}

/// Opens `run` as an unsaved experiment without a path, so that Save cannot overwrite the original file.
pub fn open_run_as_experiment(state: &AppState, run: Run) {
    let source = ExperimentSource {
        table_path: state.snapshot.get_active_experiment().source.table_path.clone(),
        ..ExperimentSource::default()
    };
    state.open_experiment(Experiment::new(run, source), true);
    state.show_notification(t!("lab.opened"));
}

//! Helpers shared by the criterion benchmarks.

use std::time::Duration;

use criterion::Criterion;
use neurostep::engine::Run;
use neurostep::experiment::{Experiment, Overrides};

/// Short measurements, since each benchmark has dozens of cases.
pub fn create_criterion() -> Criterion {
    Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
}

/// The run of the experiment `text`, without metric history.
pub fn parse_run_without_history(text: &str) -> Run {
    let experiment = Experiment::parse_toml(text, &Overrides::default());
    experiment.unwrap_or_else(|error| panic!("invalid benchmark experiment: {error}")).run.without_history()
}

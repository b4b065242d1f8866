//! Records each metric's name together with its value.

use std::fmt::Display;

/// Collects either the names or the values of a model's metrics, without computing the other.
pub enum MetricRecorder<'a> {
    Names(&'a mut Vec<String>),
    Values(&'a mut Vec<f64>),
}

impl MetricRecorder<'_> {
    /// `name` is stored in saved runs, and is a column header in the exported history.
    pub fn record_metric(&mut self, name: impl Display, compute_value: impl FnOnce() -> f64) {
        match self {
            Self::Names(names) => names.push(name.to_string()),
            Self::Values(values) => values.push(compute_value()),
        }
    }
}

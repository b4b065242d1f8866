//! The tools of the Lab menu: run comparison, parameter sweeps and exports.

mod axis_editor;
mod background_job;
mod comparison;
mod exports;
mod runs;
mod solution;
mod sweep;
mod sweep_results;
mod tools;

pub use runs::pin_current_run;
pub use tools::AnalysisTools;

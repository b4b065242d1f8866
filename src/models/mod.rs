//! The neural network models. Each implements [`Model`] and is registered as a variant of [`AnyModel`].

mod any_model;
pub mod backprop;
pub mod boltzmann;
mod change;
pub mod common;
mod config;
pub mod continuous_hopfield;
mod descriptor;
mod diagnostic;
pub mod hamming;
pub mod hopfield;
mod instance;
mod metrics;
mod model;
pub mod perceptron;
mod registry;
mod retained_settings;
mod settings;
pub mod som;
mod step_counter;
mod stop_criteria;
mod update_order;

pub use change::Change;
pub use config::ExperimentConfig;
pub use descriptor::{DataUsage, ModelDescriptor, RetentionRules};
pub use diagnostic::{Diagnostic, SuggestedFix};
pub use instance::{ModelInstance, StateEdit};
pub use metrics::MetricRecorder;
pub use model::{
    CancellationFlag, EarlyStop, ExportedParameters, Model, ModelStatus, OverflowStatus, ResultMap, StepPlan,
    StepRange, StepRecord, StopReason, serialize_results,
};
pub use registry::{AnyModel, ModelKind};
pub use settings::{DataSettings, GeneralSettings, get_next_seed};
pub use step_counter::StepCounter;
pub use stop_criteria::StopCriteria;
pub use update_order::UpdateOrder;

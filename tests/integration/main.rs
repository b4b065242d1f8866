//! All integration tests, in one binary because each additional binary would link the GUI again.

mod analysis;
mod backprop;
mod competitive;
mod conventions;
mod energy_models;
mod exact;
mod files;
mod lessons;
mod localization;
mod model_conformance;
mod perceptron;
mod reference_cases;
mod stable_names;
mod support;
mod window;

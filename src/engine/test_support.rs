//! Fixtures for the engine's unit tests.

use std::sync::Arc;

use super::Run;
use crate::data::{Dataset, Split};
use crate::models::common::arithmetic::Arithmetic;
use crate::models::perceptron::{LearningRule, PerceptronSettings};
use crate::models::{ExperimentConfig, GeneralSettings, ModelKind};
use crate::settings::SettingsMap;

/// The four samples of XOR, with `feature_count - 2` additional features that are 0.
pub fn create_xor_dataset(feature_count: usize) -> Dataset {
    let header = Dataset::default().header;
    let mut data = Dataset::new(feature_count, header.target_kind);
    data.header = header;
    for [x1, x2, class_index] in [[0.0, 0.0, 0.0], [0.0, 1.0, 1.0], [1.0, 0.0, 1.0], [1.0, 1.0, 0.0]] {
        let mut inputs = vec![x1, x2];
        inputs.resize(feature_count, 0.0);
        data.push_row(Split::Train, &inputs, &[class_index]);
    }
    data
}

/// A perceptron with the LMS rule, which neither converges nor diverges on XOR, at step 0.
pub fn create_lms_perceptron_run(data: Dataset) -> Run {
    let mut settings = SettingsMap::default();
    settings.set_value(GeneralSettings::KEYS.arithmetic, Arithmetic::FloatingPoint);
    settings.set_value(PerceptronSettings::KEYS.learning_rule, LearningRule::Lms);
    settings.set_value(PerceptronSettings::KEYS.learning_rate, 0.1);
    Run::new(&ExperimentConfig::new(ModelKind::Perceptron, settings, Arc::new(data)).unwrap()).unwrap()
}

/// [`create_lms_perceptron_run`] on two-feature XOR, advanced to `step`.
pub fn create_lms_xor_run_at_step(step: u64) -> Run {
    let mut run = create_lms_perceptron_run(create_xor_dataset(2));
    run.seek_to_step(step);
    assert_eq!(run.get_step_count(), step);
    run
}

//! Checks that the settings are consistent with each other and with the data.

use super::{LearningRule, Perceptron, PerceptronSettings};
use crate::data::{DataSourceSettings, TargetKind};
use crate::error::{Error, Result, validate_setting_length};
use crate::i18n::Text;
use crate::models::common::UnitEncoding;
use crate::t;

impl Perceptron {
    pub(super) fn validate_settings(&self) -> Result<()> {
        let Self { settings, data, .. } = self;
        let keys = PerceptronSettings::KEYS;
        if let Some(weights) = &settings.initial_weights {
            validate_setting_length(keys.initial_weights, weights.len(), data.count_features())?;
        }
        if let Some(coefficients) = &settings.true_boundary {
            validate_setting_length(keys.true_boundary, coefficients.len(), 3)?;
        }
        settings.order.validate_indices(keys.order.name, data.train.count_rows())?;
        let requires_bipolar = matches!(settings.learning_rule, LearningRule::MistakeDriven | LearningRule::Hebb);
        if requires_bipolar && settings.encoding == UnitEncoding::Binary {
            let message = t!("perceptron.bipolar_only", rule = settings.learning_rule.as_str());
            return Err(Error::from_key(keys.encoding, message));
        }
        self.validate_targets()
    }

    fn validate_targets(&self) -> Result<()> {
        let Self { settings, data, .. } = self;
        let negative_target = self.get_negative_target();
        let has_binary_targets =
            || data.train.get_all_targets().iter().all(|&target| target == 1.0 || target == negative_target);
        match data.header.target_kind {
            TargetKind::Labels
                if self.positive_class_index.is_none()
                    && settings.get_positive_class_name() != data.get_positive_class() =>
            {
                let message =
                    t!("perceptron.no_such_class", classes = Text::join_parts(&data.header.class_names, ", "));
                Err(Error::from_key(PerceptronSettings::KEYS.positive_class, message))
            }
            TargetKind::Labels => Ok(()),
            TargetKind::Regression(1) if !settings.learning_rule.has_threshold_activation() || has_binary_targets() => {
                Ok(())
            }
            _ => Err(Error::from_key(
                DataSourceSettings::KEYS.labels,
                t!("perceptron.needs_labels", low = negative_target),
            )),
        }
    }
}

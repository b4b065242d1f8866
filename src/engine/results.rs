//! The results and diagnostics of a run, under the keys that the commands print.

use serde::Serialize;
use serde_json::json;

use super::Run;
use crate::i18n::Language;
use crate::models::{CancellationFlag, Diagnostic, ResultMap, StopReason, serialize_results};

/// The results that precede those of the model. The dataset fields are omitted for a model without data.
#[derive(Serialize)]
pub struct CommonResults<'a> {
    #[serde(rename = "model")]
    model_name: &'static str,
    /// The name of a [`StopReason`], or `paused`.
    #[serde(rename = "stopped")]
    stop_reason: &'static str,
    #[serde(rename = "steps")]
    step_count: u64,
    #[serde(rename = "epochs")]
    epoch_count: u64,
    #[serde(rename = "samples", skip_serializing_if = "Option::is_none")]
    sample_count: Option<usize>,
    #[serde(rename = "features", skip_serializing_if = "Option::is_none")]
    feature_count: Option<usize>,
    /// The classes that occur in the data; `None` if it is unlabeled.
    #[serde(rename = "classes", skip_serializing_if = "Option::is_none")]
    class_names: Option<Vec<&'a str>>,
}

impl CommonResults<'_> {
    pub const MODEL_KEY: &'static str = "model";
    pub const STOP_REASON_KEY: &'static str = "stopped";
    /// The keys whose values depend only on the config, and not on training.
    pub const CONFIG_KEYS: [&'static str; 3] = [Self::MODEL_KEY, "samples", "features"];
    /// The key that [`Run::build_results_with_diagnostics`] appends.
    pub const DIAGNOSTICS_KEY: &'static str = "findings";
}

#[derive(Serialize)]
struct LocalizedDiagnostic {
    code: &'static str,
    message: String,
}

impl Run {
    /// The problems detected at the current step. It can be slow, and returns early once `cancellation_flag` is set.
    pub fn collect_diagnostics(&self, cancellation_flag: &CancellationFlag) -> Vec<Diagnostic> {
        let mut diagnostics = self.model.collect_diagnostics(self.get_stop_reason(), cancellation_flag);
        diagnostics.extend(self.diagnose_rounding(cancellation_flag));
        diagnostics
    }

    fn build_common_results(&self) -> CommonResults<'_> {
        let config = &self.config_at_current_step;
        let data = config.model_kind.uses_data().then_some(&*config.data);
        let class_names = data.filter(|data| data.is_labeled()).map(|data| {
            data.list_used_classes().into_iter().map(|class| data.header.class_names[class].as_str()).collect()
        });
        CommonResults {
            model_name: config.model_kind.as_str(),
            stop_reason: self.get_stop_reason().map_or("paused", StopReason::as_str),
            step_count: self.get_step_counter().step_count,
            epoch_count: self.get_step_counter().epoch_count,
            sample_count: data.map(|data| data.count_samples()),
            feature_count: data.map(|data| data.count_features()),
            class_names,
        }
    }

    /// The [`CommonResults`], followed by the model's results.
    pub fn build_results(&self) -> ResultMap {
        let mut results = serialize_results(&self.build_common_results());
        results.extend(self.model.build_results());
        results
    }

    /// [`Self::build_results`] without the arrays and objects.
    pub fn build_scalar_results(&self) -> ResultMap {
        self.build_results().into_iter().filter(|(_, value)| !value.is_array() && !value.is_object()).collect()
    }

    /// [`Self::build_results`], followed by the diagnostics with their messages in `language`.
    pub fn build_results_with_diagnostics(&self, language: Language) -> ResultMap {
        let localize_diagnostic = |diagnostic: Diagnostic| LocalizedDiagnostic {
            code: diagnostic.code,
            message: diagnostic.message.localize_string(language),
        };
        let diagnostics: Vec<_> =
            self.collect_diagnostics(&CancellationFlag::default()).into_iter().map(localize_diagnostic).collect();
        let mut results = self.build_results();
        results.insert(CommonResults::DIAGNOSTICS_KEY.into(), json!(diagnostics));
        results
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::test_support::create_lms_xor_run_at_step;

    #[test]
    fn common_results_serialize_to_documented_keys_in_order() {
        let actual = serde_json::to_string(&create_lms_xor_run_at_step(6).build_common_results()).unwrap();
        let expected = r#"{"model":"perceptron","stopped":"paused","steps":6,"epochs":1,"samples":4,"features":2,"classes":["A","B"]}"#;
        assert_eq!(actual, expected);
    }
}

//! The title of an experiment. A built-in example's title, description and comments apply only to its own data.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use super::examples::{self, Example};
use super::{Experiment, Overrides};
use crate::data::patterns::PatternSet;
use crate::i18n::Text;
use crate::models::ExperimentConfig;

impl Experiment {
    /// The `title` setting, or else the title of [`Self::get_example`], or else the model's name.
    pub fn get_title(&self) -> Text {
        let config = self.run.get_config_after_all_edits();
        config
            .get_title()
            .map(Text::from)
            .or_else(|| self.get_example().map(Example::get_title))
            .unwrap_or_else(|| config.model_kind.get_display_name())
    }

    /// The built-in example that this experiment was opened from, provided that it still has that example's data.
    pub fn get_example(&self) -> Option<&'static Example> {
        self.find_source_example().filter(|example| self.has_same_data_as_example(example))
    }

    /// `source.name`, or an empty string if that names an example whose data were replaced.
    pub fn get_source_name(&self) -> &str {
        let is_stale = self.find_source_example().is_some_and(|example| !self.has_same_data_as_example(example));
        if is_stale { "" } else { &self.source.name }
    }

    /// `source.toml_text`, or an empty string if that is the text of an example whose data were replaced.
    pub(super) fn get_source_text(&self) -> &str {
        let example = examples::list_examples().iter().find(|example| example.toml_text == &*self.source.toml_text);
        let is_stale = example.is_some_and(|example| !self.has_same_data_as_example(example));
        if is_stale { "" } else { &self.source.toml_text }
    }

    fn find_source_example(&self) -> Option<&'static Example> {
        examples::find_example(&self.source.name).filter(|_| self.source.path.is_none())
    }

    /// Compares the training rows, or the problem definition. Test rows and the initial state may differ.
    fn has_same_data_as_example(&self, example: &Example) -> bool {
        let config = self.run.get_config_after_all_edits();
        let example_config = get_example_config(example);
        if config.model_kind != example_config.model_kind {
            return false;
        }
        if config.model_kind.uses_data() {
            return config.data.train.get_all_inputs() == example_config.data.train.get_all_inputs()
                && config.data.train.get_all_targets() == example_config.data.train.get_all_targets();
        }
        let is_setting_equal =
            |key: &str| config.resolved_settings.get_value(key) == example_config.resolved_settings.get_value(key);
        // The same patterns can be written as ASCII bitmaps, as 0 and 1, or as −1 and 1.
        let parse_patterns = |config: &ExperimentConfig, keys| {
            PatternSet::from_settings(&config.resolved_settings, keys, None, None).map(|set| set.stored_patterns)
        };
        let descriptor = config.model_kind.get_descriptor();
        descriptor.problem_definition_keys.iter().all(|key| is_setting_equal(key))
            && descriptor.pattern_keys.is_none_or(|keys| {
                is_setting_equal(keys.patterns) || parse_patterns(config, keys) == parse_patterns(example_config, keys)
            })
    }
}

/// Cached, because the window computes the title on every frame.
fn get_example_config(example: &Example) -> &'static ExperimentConfig {
    static CONFIGS_BY_NAME: LazyLock<HashMap<&str, OnceLock<ExperimentConfig>>> =
        LazyLock::new(|| examples::list_examples().iter().map(|example| (example.name, OnceLock::new())).collect());
    CONFIGS_BY_NAME[example.name].get_or_init(|| {
        let experiment = example.load_experiment(&Overrides::default()).expect("a built-in example must be valid");
        experiment.run.get_config_after_all_edits().clone()
    })
}

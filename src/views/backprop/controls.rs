//! The backprop controls in the settings panel: task, target formulas, input features and reinitialization.

use std::sync::Arc;

use super::{build_initial_weight_reset_actions, get_backprop_model};
use crate::data::formula::{Formula, FormulaSettings};
use crate::data::synthetic::SyntheticDataset;
use crate::data::{Dataset, TargetKind};
use crate::error::{Error, Result};
use crate::i18n::input::normalize_character;
use crate::i18n::{Text, number};
use crate::models::backprop::{BackpropSettings, FeatureKind};
use crate::models::{Change, DataSettings, StopCriteria};
use crate::settings::{SettingGroup, SettingValue};
use crate::t;
use crate::views::points::{self, InputPlane};
use crate::views::{Action, Control, ViewContext};

/// The keys of the training and the test point counts per axis.
const POINT_COUNT_KEYS: [&str; 2] =
    [FormulaSettings::KEYS.train_points_per_axis.name, FormulaSettings::KEYS.test_points_per_axis.name];

/// Builds the controls shown above the settings of `group`.
pub fn build_group_controls<'a>(context: &'a ViewContext, group: SettingGroup) -> Vec<Control<'a>> {
    match group {
        SettingGroup::Data => {
            let mut controls = vec![build_task_selector(context)];
            controls.extend(if context.get_dataset().is_labeled() {
                points::build_data_controls(context)
            } else {
                build_regression_controls(context)
            });
            controls
        }
        SettingGroup::Network => {
            let reinitialize_button = Control::new_button("weights.new", || {
                get_backprop_model(context).build_reinitialization_changes().into_iter().map(Action::from).collect()
            });
            vec![Control::new_row([reinitialize_button]), Control::new_row(build_feature_toggles(context))]
        }
        _ => Vec::new(),
    }
}

fn build_unset_action(key: &str) -> Action {
    Action::change_setting(key, SettingValue::Unset)
}

/// Builds the drop-down list that switches between classification and regression.
fn build_task_selector<'a>(context: &'a ViewContext) -> Control<'a> {
    const CLASSIFICATION_INDEX: usize = 0;
    const REGRESSION_INDEX: usize = 1;
    let task_names = vec![t!("backprop.task.classify"), t!("backprop.task.fit")];
    let current_index = if context.get_dataset().is_labeled() { CLASSIFICATION_INDEX } else { REGRESSION_INDEX };
    Control::new_dropdown("backprop.task", task_names, Some(current_index), move |index| {
        if index == current_index { Vec::new() } else { build_task_switch_actions(index == REGRESSION_INDEX) }
    })
}

/// Loads the task's default dataset and resets the settings, because those of one task rarely suit the other.
fn build_task_switch_actions(is_regression: bool) -> Vec<Action> {
    const DATASET_SEED: u64 = 1;
    let (sample_count, noise) = SyntheticDataset::Moons.get_default_count_and_noise();
    let dataset = SyntheticDataset::Moons.generate_dataset(sample_count, noise, DATASET_SEED);
    let reset_keys = BackpropSettings::get_setting_specs().iter().map(|spec| spec.key).chain([
        DataSettings::KEYS.scale.name,
        StopCriteria::KEYS.max_steps.name,
        StopCriteria::KEYS.max_epochs.name,
        StopCriteria::KEYS.target_error.name,
    ]);
    let mut actions = vec![Change::ReplaceData(Arc::new(dataset)).into()];
    actions.extend(reset_keys.map(build_unset_action));
    if is_regression {
        actions.push(Action::change_setting(FormulaSettings::KEYS.formula.name, "sin(2x)"));
    }
    actions.push(Action::FitCamera);
    actions
}

/// Builds the actions that set the formula setting `key` to `value` and restart the run on the resampled dataset.
fn build_resample_actions(key: &str, value: impl Into<SettingValue>) -> Vec<Action> {
    vec![Action::change_setting(key, value), Change::Restart.into(), Action::FitCamera]
}

fn build_regression_controls<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let settings = FormulaSettings::from_settings(&context.get_config().resolved_settings);
    let formula_strings = settings.list_formula_strings();
    let on_submit = move |input_text: &str| build_formula_actions(context, input_text);
    let mut controls =
        vec![Control::new_text_input(FormulaSettings::KEYS.formula.name, formula_strings.join("; "), 1, on_submit)];
    if formula_strings.is_empty() {
        controls.extend(points::build_test_split_control(context));
        controls.extend(InputPlane::build_axis_selectors(context));
    } else {
        controls.extend(build_sampling_controls(&settings, context.get_dataset().count_features()));
    }
    let clear_button = Control::new_button("backprop.click_points", move || {
        let empty_dataset = Dataset::new(1, TargetKind::Regression(1));
        let mut actions = vec![Change::ReplaceData(Arc::new(empty_dataset)).into(), Action::FitCamera];
        actions.extend(build_initial_weight_reset_actions(get_backprop_model(context)));
        actions
    });
    controls.push(Control::new_row([clear_button, points::build_show_table_button()]));
    controls
}

/// Builds the actions that sample the dataset from `input_text`, a semicolon-separated list of one formula per output.
/// Fails if a formula does not parse.
fn build_formula_actions(context: &ViewContext, input_text: &str) -> Result<Vec<Action>> {
    let formula_strings: Vec<_> = input_text
        .split(|character| normalize_character(character) == ';')
        .map(str::trim)
        .filter(|text| !text.is_empty())
        .collect();
    let formulas = formula_strings.iter().map(|text| Formula::parse_input(text)).collect::<Result<Vec<_>>>()?;
    let value = if let [text] = formula_strings[..] { SettingValue::from(text) } else { formula_strings.into() };

    let mut actions = Vec::new();
    // Reset the points per axis if the input count changes: n points per axis give n² samples with two inputs.
    let has_two_inputs = context.get_dataset().count_features() == 2;
    if formulas.iter().any(Formula::uses_y) != has_two_inputs {
        actions.extend(POINT_COUNT_KEYS.map(build_unset_action));
    }
    actions.push(build_unset_action(DataSettings::KEYS.source.name));
    actions.extend(build_initial_weight_reset_actions(get_backprop_model(context)));
    actions.extend(build_resample_actions(FormulaSettings::KEYS.formula.name, value));
    Ok(actions)
}

/// Builds the inputs for a formula's sampling range and its point counts per axis.
fn build_sampling_controls<'a>(settings: &FormulaSettings, input_count: usize) -> Vec<Control<'a>> {
    let range_key = FormulaSettings::KEYS.range.name;
    let range_bounds: Vec<_> = settings.range.iter().map(|&bound| number::format_fixed(bound, 6)).collect();
    let on_submit = move |input_text: &str| Ok(build_resample_actions(range_key, parse_range(input_text)?));
    let mut controls = vec![Control::new_text_input(range_key, range_bounds.join(", "), 1, on_submit)];

    let point_counts = settings.get_points_per_axis(input_count);
    let [max_train_count, max_test_count] = if input_count == 1 { [200, 1000] } else { [41, 101] };
    let count_ranges = [[2, max_train_count], [0, max_test_count]];
    for ((key, point_count), count_range) in POINT_COUNT_KEYS.into_iter().zip(point_counts).zip(count_ranges) {
        let on_change = move |point_count| build_resample_actions(key, point_count);
        controls.push(Control::new_integer_input(key, point_count, count_range, on_change));
    }
    controls
}

/// Parses a list of constant expressions, such as "0, 2pi".
fn parse_range(input_text: &str) -> Result<Vec<f64>> {
    // The variables are NaN, so an expression that uses one has no value.
    let parse_bound = |text: &str| {
        Formula::parse_input(text)?
            .evaluate_or_estimate_limit([f64::NAN; 2])
            .ok_or_else(|| Error::new(t!("formula.range")))
    };
    let is_separator = |character| matches!(normalize_character(character), ',' | '…' | ';');
    input_text.trim().trim_matches(['[', ']']).split(is_separator).map(parse_bound).collect()
}

/// Builds a label and a toggle for each extra input feature.
fn build_feature_toggles<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    const FEATURE_SYMBOLS: [&str; 3] = ["x^{2}", "x_{1}x_{2}", "sin πx"];
    let model = get_backprop_model(context);
    let enabled_features = &model.settings.extra_features;
    let build_toggle = |feature: FeatureKind| {
        let on_change = move |is_on: bool| {
            let is_enabled =
                |kind: &FeatureKind| if *kind == feature { is_on } else { enabled_features.contains(kind) };
            let features: SettingValue = FeatureKind::ALL.iter().copied().filter(is_enabled).collect();
            let mut actions = build_initial_weight_reset_actions(model);
            actions.push(Action::change_setting(BackpropSettings::KEYS.extra_features.name, features));
            actions
        };
        let catalog_key = format!("backprop.features.{}", feature.as_str());
        Control::new_toggle(&catalog_key, enabled_features.contains(&feature), on_change)
            .with_label(Text::from_math(FEATURE_SYMBOLS[feature as usize]))
    };
    let is_applicable =
        |feature: &FeatureKind| *feature != FeatureKind::Product || context.get_dataset().count_features() > 1;
    let mut controls = vec![Control::new_label(t!("backprop.features"))];
    controls.extend(FeatureKind::ALL.iter().copied().filter(is_applicable).map(build_toggle));
    controls
}

//! The perceptron's views, controls and summary.

mod decision_boundary;
mod diagram;
mod dual_form;
pub(super) mod geometry;
mod plots;
mod separability;
mod weight_space;
mod weight_vector;

use super::{Action, Control, ModelViews, Table, TableCell, View, ViewContent, ViewContext, ViewLocation, points};
use crate::i18n::{Text, number};
use crate::math::random::SeededRng;
use crate::models::perceptron::{Perceptron, PerceptronSettings};
use crate::models::{Change, GeneralSettings, StateEdit, StopReason, get_next_seed};
use crate::settings::SettingGroup;
use crate::t;

pub static VIEWS: ModelViews = ModelViews {
    views: &[
        decision_boundary::VIEW,
        weight_space::VIEW,
        separability::VIEW,
        plots::ERROR_VIEW,
        plots::MISCLASSIFICATIONS_VIEW,
        plots::WEIGHTS_VIEW,
        diagram::VIEW,
        points::TABLE_VIEW,
        View::new("weights", ViewLocation::SidePanel, build_weight_table),
        dual_form::VIEW,
    ],
    build_controls,
    build_summary,
    default_example: "two-groups",
    compute_default_speed: |context| (context.get_dataset().train.count_rows() as f64 / 4.0).max(3.0),
    handle_dropped_image: None,
};

fn build_controls<'a>(context: &'a ViewContext, group: SettingGroup) -> Vec<Control<'a>> {
    match group {
        SettingGroup::Data => points::build_data_controls(context),
        SettingGroup::Network => {
            let reinitialize_button = Control::new_button("weights.new", || build_reinitialization_actions(context));
            vec![Control::new_row([reinitialize_button])]
        }
        _ => Vec::new(),
    }
}

/// Advances the seed and draws the initial weights and bias uniformly from [−1, 1], rounded to 2 decimals.
fn build_reinitialization_actions(context: &ViewContext) -> Vec<Action> {
    let config = context.get_config();
    let seed = get_next_seed(config.get_seed());
    let mut rng = SeededRng::new(seed);
    let mut sample_weight = || (rng.sample_range(-1.0, 1.0) * 100.0).round() / 100.0;
    let weights: Vec<_> = (0..config.data.count_features()).map(|_| sample_weight()).collect();
    let bias = sample_weight();
    vec![
        Action::change_setting(PerceptronSettings::KEYS.initial_weights.name, weights),
        Action::change_setting(PerceptronSettings::KEYS.initial_bias.name, bias),
        Action::change_setting(GeneralSettings::KEYS.seed.name, seed),
    ]
}

fn build_summary(context: &ViewContext) -> Text {
    let dataset = context.get_dataset();
    let instance = context.get_instance::<Perceptron>();
    let model = &instance.model;
    let weights = model.get_pocket_or_current_weights(&instance.state);
    if !dataset.is_labeled() && !model.settings.learning_rule.has_threshold_activation() {
        return t!("summary.error", error = model.compute_error_sums(weights).squared_error);
    }
    let has_converged = context.run.get_stop_reason() == Some(StopReason::Converged);
    let train_summary = t!(
        if has_converged { "perceptron.converged" } else { "perceptron.summary" },
        correct_count = model.count_correctly_classified(weights),
        total = dataset.train.count_rows(),
        updates = instance.state.update_count
    );
    let test_summary = model
        .compute_test_accuracy(weights)
        .map(|accuracy| t!("summary.test_accuracy", fraction = number::format_percent(accuracy)));
    Text::join_parts([train_summary].into_iter().chain(test_summary), " · ")
}

/// The name of the metric that records the weight at `weight_index`. The bias has the index `input_count`.
fn format_weight_metric_name(weight_index: usize, input_count: usize) -> String {
    if weight_index == input_count { "bias".into() } else { format!("w{}", weight_index + 1) }
}

/// The index in the run's history of the metric that records the weight at `weight_index`, if it is recorded.
fn find_weight_metric_index(context: &ViewContext, weight_index: usize) -> Option<usize> {
    let metric_name = format_weight_metric_name(weight_index, context.get_dataset().count_features());
    context.run.get_history().find_metric_index(&metric_name)
}

/// Builds the state edit that assigns each `(weight_index, value)` in `assignments`.
fn build_weight_edit(assignments: impl IntoIterator<Item = (usize, f64)>) -> Vec<Action> {
    vec![Change::EditState(StateEdit::SetValues(assignments.into_iter().collect())).into()]
}

fn build_weight_table(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Perceptron>().clone();
    let mut column_headers = vec![t!("weights.name"), t!("weights.value")];
    if instance.state.pocket.is_some() {
        column_headers.push(t!("phase.pocket"));
    }
    let table = Table::new(column_headers, instance.model.count_trainable_parameters(), move |row, column| {
        let model = &instance.model;
        let cell = match column {
            0 => TableCell::new(Text::from_math(model.format_weight_symbol(row))),
            1 => TableCell::from_editable_number(instance.state.weights[row]),
            _ => TableCell::new(number::format_fixed(model.get_pocket_or_current_weights(&instance.state)[row], 4)),
        };
        cell.with_highlight_id(model.get_weight_highlight_id(row))
    });
    let table = table.with_edit_handler(|row, _, input_text| {
        let value = TableCell::parse_number(input_text)?;
        Ok(build_weight_edit([(row, value)]))
    });
    Table { caption: t!("weights.caption"), ..table }.into()
}

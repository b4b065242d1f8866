//! The backpropagation network's views, controls and summary.

mod confusion;
mod controls;
mod decision_boundary;
mod diagram;
mod error_surface;
mod output_grid;
mod plots;
mod regression_curve;
mod regression_heat_maps;
mod regression_surface;
mod regression_tools;

use super::{Action, ModelViews, Table, TableCell, View, ViewContent, ViewContext, ViewLocation, error_curves, points};
use crate::data::Split;
use crate::data::formula::FormulaSettings;
use crate::i18n::{Text, number};
use crate::models::backprop::{Backprop, Optimizer, ParameterIndex, Parameters};
use crate::models::{Change, StateEdit};
use crate::t;

pub static VIEWS: ModelViews = ModelViews {
    views: &[
        decision_boundary::VIEW,
        regression_curve::VIEW,
        regression_heat_maps::VIEW,
        regression_surface::VIEW,
        diagram::LARGE_VIEW,
        error_surface::VIEW,
        plots::ERROR_VIEW,
        plots::ACCURACY_VIEW,
        confusion::VIEW,
        plots::RESIDUALS_VIEW,
        regression_curve::CONTRIBUTIONS_VIEW,
        plots::WEIGHTS_VIEW,
        plots::RUNNING_ERROR_VIEW,
        diagram::VIEW,
        points::TABLE_VIEW,
        View::new("weights", ViewLocation::SidePanel, build_weight_table),
    ],
    build_controls: controls::build_group_controls,
    build_summary,
    default_example: "xor",
    compute_default_speed,
    handle_dropped_image: None,
};

fn get_backprop_model<'a>(context: &ViewContext<'a>) -> &'a Backprop {
    &context.get_instance::<Backprop>().model
}

/// The weights and biases of the displayed instance.
fn get_weights<'a>(context: &ViewContext<'a>) -> &'a Parameters {
    &context.get_instance::<Backprop>().state.weights
}

/// Whether the dataset is sampled from a formula.
fn has_formula(context: &ViewContext) -> bool {
    context.get_config().resolved_settings.contains_key(FormulaSettings::KEYS.formula)
}

/// Returns steps per second, at least 2: a fixed epoch rate, reduced so that the run lasts `MIN_RUN_SECONDS`.
fn compute_default_speed(context: &ViewContext) -> f64 {
    const MIN_RUN_SECONDS: f64 = 5.0;
    let optimizer = get_backprop_model(context).settings.optimizer;
    let epochs_per_second = if optimizer == Optimizer::LevenbergMarquardt { 10.0 } else { 25.0 };
    let steps_per_epoch = context.get_dataset().train.count_rows() as f64;
    let stop_criteria = context.get_config().get_stop_criteria();
    let max_steps = stop_criteria.max_steps.map_or(f64::MAX, |step_count| step_count as f64);
    let total_step_count = (stop_criteria.get_epoch_limit() as f64 * steps_per_epoch).min(max_steps);
    (epochs_per_second * steps_per_epoch).min(total_step_count / MIN_RUN_SECONDS).max(2.0)
}

fn build_summary(context: &ViewContext) -> Text {
    let model = get_backprop_model(context);
    let weights = get_weights(context);
    let [train_evaluation, test_evaluation] =
        [Split::Train, Split::Test].map(|split| model.evaluate_split(weights, split));
    let is_classifier = model.class_encoding.is_some();

    let mut parts = Vec::new();
    if is_classifier {
        let sample_count = model.train_samples.count_samples();
        parts.push(t!("backprop.summary.right", correct_count = train_evaluation.correct_count, total = sample_count));
    }
    if !model.train_samples.is_empty() {
        let error_metric = model.settings.error_metric;
        let error_label = error_curves::format_error_label(context, error_metric);
        parts.push(t!(
            "tip.value",
            name = error_label,
            value = error_metric.compute_value(train_evaluation.error_sums)
        ));
    }
    if test_evaluation.error_sums.sample_count > 0.0 {
        parts.push(if is_classifier {
            t!("summary.test_accuracy", fraction = number::format_percent(test_evaluation.compute_accuracy()))
        } else {
            t!("backprop.summary.test_rmse", rmse = model.compute_rmse(weights, Split::Test))
        });
    }
    Text::join_parts(parts, " · ")
}

/// Builds the state edit that assigns each `(parameter_index, value)` in `assignments`.
fn build_weight_edit(model: &Backprop, assignments: impl IntoIterator<Item = (ParameterIndex, f64)>) -> Vec<Action> {
    let layout = &model.architecture.layout;
    let flat_assignments = assignments.into_iter().map(|(index, value)| (layout.flatten_index(index), value)).collect();
    vec![Change::EditState(StateEdit::SetValues(flat_assignments)).into()]
}

/// Builds the actions that set the hidden layer sizes to `hidden_sizes`.
fn build_resize_actions(model: &Backprop, hidden_sizes: Vec<usize>) -> Vec<Action> {
    model.build_resize_changes(hidden_sizes).into_iter().map(Action::from).collect()
}

/// Builds the actions that discard explicit initial weights, if there are any.
/// They must accompany any change to the input or output count, which those weights would no longer match.
fn build_initial_weight_reset_actions(model: &Backprop) -> Vec<Action> {
    if !model.has_explicit_initial_parameters() {
        return Vec::new();
    }
    build_resize_actions(model, model.settings.hidden_sizes.clone())
}

/// Lists each parameter with its editable value and its change in the last step.
fn build_weight_table(context: &ViewContext) -> ViewContent {
    let model = context.get_instance::<Backprop>().model.clone();
    let weights = get_weights(context).clone();
    let previous_weights = context
        .get_instances_before_and_after_step::<Backprop>()
        .filter(|_| !context.is_phase_before_update())
        .map(|[before, _]| before.state.weights.clone());
    let column_headers = vec![t!("weights.name"), t!("weights.value"), t!("backprop.weights.change")];
    let table = Table::new(column_headers, model.architecture.layout.count_parameters(), {
        let model = model.clone();
        move |row, column| {
            let Some(index) = model.architecture.layout.unflatten_index(row) else { return TableCell::default() };
            let cell = match (column, &previous_weights) {
                (0, _) => TableCell::new(Text::from_math(model.format_parameter_symbol(index))),
                (1, _) => TableCell::from_editable_number(weights[index]),
                (_, Some(previous)) => TableCell::new(number::format_fixed(weights[index] - previous[index], 4)),
                (_, None) => TableCell::default(),
            };
            cell.with_highlight_id(model.get_parameter_highlight_id(index))
        }
    });
    let table = table.with_edit_handler(move |row, _, input_text| {
        let value = TableCell::parse_number(input_text)?;
        let assignment = model.architecture.layout.unflatten_index(row).map(|index| (index, value));
        Ok(build_weight_edit(&model, assignment))
    });
    Table { caption: t!("weights.caption"), ..table }.into()
}

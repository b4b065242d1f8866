//! Evaluation of the network over the input plane, shared by the views that plot its outputs.

use std::borrow::Cow;

use super::{get_backprop_model, get_weights};
use crate::data::formula::{Formula, FormulaSettings};
use crate::figure::contour::ScalarGrid;
use crate::figure::{Bounds, Point};
use crate::models::backprop::{Backprop, Parameters};
use crate::views::points::InputPlane;
use crate::views::{Action, Control, ViewContext};

const SELECTED_OUTPUT_OPTION: &str = "backprop.shown_output";
/// The approximate number of multiplications allowed for one grid.
const GRID_COST_BUDGET: f64 = 4e7;
const MIN_GRID_RESOLUTION: usize = 8;

/// The weights to display, interpolated between those before and after the last step during an animation.
pub fn interpolate_weights<'a>(context: &ViewContext<'a>) -> Cow<'a, Parameters> {
    let step_instances =
        context.get_instances_before_and_after_step::<Backprop>().filter(|_| context.animation_progress < 1.0);
    let Some([before, after]) = step_instances else { return Cow::Borrowed(get_weights(context)) };
    let value_pairs = before.state.weights.to_flat_values().into_iter().zip(after.state.weights.to_flat_values());
    let values: Vec<_> = value_pairs.map(|(before, after)| context.interpolate_value(before, after)).collect();
    let mut weights = get_weights(context).clone();
    weights.set_flat_values(&values);
    Cow::Owned(weights)
}

/// Scales `requested_size`, a cell count per axis, down until evaluating `model` on the grid fits `GRID_COST_BUDGET`.
/// Each count is at least `MIN_GRID_RESOLUTION`.
pub fn clamp_grid_resolution(model: &Backprop, requested_size: [f64; 2]) -> [usize; 2] {
    let cost = requested_size[0] * requested_size[1] * model.architecture.layout.count_parameters() as f64;
    let scale_factor = (GRID_COST_BUDGET / cost).sqrt().min(1.0);
    requested_size.map(|cell_count| ((cell_count * scale_factor) as usize).max(MIN_GRID_RESOLUTION))
}

/// Builds a row-major matrix with one row of scaled input features and the bias input for each of `positions`.
pub fn build_network_inputs_at(
    model: &Backprop,
    plane: &InputPlane,
    positions: impl Iterator<Item = Point>,
) -> Vec<f64> {
    // The extra column is the bias input.
    let row_stride = model.input_features.len() + 1;
    let mut network_inputs = Vec::with_capacity(positions.size_hint().0 * row_stride);
    let mut raw_inputs = plane.unproject_point([0.0; 2]);
    for position in positions {
        raw_inputs = plane.replace_axis_inputs(raw_inputs, position);
        model.append_network_inputs(&raw_inputs, &mut network_inputs);
    }
    network_inputs
}

/// Predicts the output at `output_index` for each row of `network_inputs`, in the dataset's units.
pub fn predict_unscaled_output(
    model: &Backprop,
    weights: &Parameters,
    network_inputs: &[f64],
    output_index: usize,
) -> Vec<f64> {
    let output_layer = model.architecture.layout.len() - 1;
    let unscale_output = |&value: &f64| model.train_samples.scaler.targets.unscale_value(output_index, value);
    let mut predictions = Vec::new();
    model.architecture.for_each_activation_block(weights, network_inputs, &mut |sample_block| {
        predictions.extend(sample_block.get_unit_outputs(output_layer, output_index).iter().map(unscale_output));
    });
    predictions
}

/// Predicts the selected output on a grid over `bounds`. `grid_size` is `[column_count, row_count]`.
pub fn compute_prediction_grid(
    context: &ViewContext,
    plane: &InputPlane,
    bounds: Bounds,
    grid_size: [usize; 2],
) -> ScalarGrid {
    let model = get_backprop_model(context);
    let inputs = build_network_inputs_at(model, plane, ScalarGrid::iter_cell_centers(bounds, grid_size));
    let values =
        predict_unscaled_output(model, &interpolate_weights(context), &inputs, get_selected_output_index(context));
    ScalarGrid { bounds, size: grid_size, values }
}

/// The formula that generates the targets of the output at `output_index`, if any.
pub fn find_target_formula(context: &ViewContext, output_index: usize) -> Option<Formula> {
    let settings = FormulaSettings::from_settings(&context.get_config().resolved_settings);
    settings.parse_formulas().ok()?.into_iter().nth(output_index)
}

/// The minimum and maximum training target of the output at `output_index`, widened if they are equal.
pub fn compute_target_range(context: &ViewContext, output_index: usize) -> [f64; 2] {
    let rows = &context.get_dataset().train;
    let bounds =
        compute_nonempty_bounds((0..rows.count_rows()).map(|row| [0.0, rows.get_row_targets(row)[output_index]]));
    [bounds.min[1], bounds.max[1]]
}

/// The bounding box of the training samples on `plane`, widened on any axis where it has zero length.
pub fn compute_input_bounds(context: &ViewContext, plane: &InputPlane) -> Bounds {
    let rows = &context.get_dataset().train;
    compute_nonempty_bounds((0..rows.count_rows()).map(|row| plane.project_inputs(rows.get_row_inputs(row))))
}

fn compute_nonempty_bounds(points: impl Iterator<Item = Point>) -> Bounds {
    // `with_padding` widens a zero-length axis even if the padding is 0.
    Bounds::from_points(points).unwrap_or_default().with_padding(0.0)
}

/// The index of the output that the regression views display.
pub fn get_selected_output_index(context: &ViewContext) -> usize {
    let output_count = context.get_dataset().train.get_target_count();
    context.get_view_option(SELECTED_OUTPUT_OPTION).filter(|&index| index < output_count).unwrap_or(0)
}

/// Builds a drop-down list of the target names. `None` unless there are several outputs.
pub fn build_output_selector<'a>(context: &ViewContext) -> Option<Control<'a>> {
    let dataset = context.get_dataset();
    let output_count = dataset.train.get_target_count();
    if output_count <= 1 {
        return None;
    }
    let names = (0..output_count).map(|index| dataset.get_target_name(index)).collect();
    let on_select = |index| vec![Action::set_view_option(SELECTED_OUTPUT_OPTION, index)];
    Some(Control::new_dropdown(SELECTED_OUTPUT_OPTION, names, Some(get_selected_output_index(context)), on_select))
}

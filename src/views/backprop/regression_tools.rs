//! The pointer tools that add, move and erase the samples of a single-input regression dataset.

use super::{get_backprop_model, output_grid};
use crate::choices;
use crate::data::edit::{RowChange, RowTarget};
use crate::data::{Rows, Split};
use crate::explain::HighlightId;
use crate::models::Change;
use crate::views::points::{self, InputPlane};
use crate::views::{Action, Control, Gesture, PointerEvent, ViewContext};

choices! {
    enum Tool {
        AddTrainingPoint = "place",
        AddTestPoint = "test",
        Move = "move",
        Erase = "erase",
    }
}

const TOOL_OPTION: &str = "backprop.fit.tool";

fn get_active_tool(context: &ViewContext) -> Tool {
    context.get_view_option(TOOL_OPTION).unwrap_or(Tool::AddTrainingPoint)
}

/// Builds a toggle for each tool. Empty unless the dataset has a single input.
pub fn build_tool_toggles<'a>(context: &ViewContext) -> Vec<Control<'a>> {
    if context.get_dataset().count_features() != 1 {
        return Vec::new();
    }
    let build_toggle = |&tool: &Tool| {
        let on_change = move |_| vec![Action::set_view_option(TOOL_OPTION, tool)];
        Control::new_toggle(&format!("tool.{}", tool.as_str()), tool == get_active_tool(context), on_change)
    };
    Tool::ALL.iter().map(build_toggle).collect()
}

/// Applies the active tool. The pointer's x is the input, and its y is the target of the selected output.
pub fn handle_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    let dataset = context.get_dataset();
    if dataset.count_features() > 1 {
        return Vec::new();
    }
    let output_index = output_grid::get_selected_output_index(context);
    let [x, y] = event.compute_rounded_position();
    let replace_selected_target = |mut targets: Vec<f64>| {
        targets[output_index] = y;
        RowTarget::Values(targets)
    };
    let changes = match (get_active_tool(context), event.gesture, event.highlight_id) {
        (Tool::Erase, ..) => {
            // A row without a target has no y-coordinate, so only its horizontal distance counts.
            let get_position = |rows: &Rows, row: usize| {
                let target =
                    if rows.has_target(row) { rows.get_row_targets(row)[output_index] } else { event.position[1] };
                [rows.get_row_inputs(row)[0], target]
            };
            vec![RowChange::Remove(points::find_row_ids_under_eraser(dataset, event, get_position))]
        }
        (_, Gesture::Drag, Some(HighlightId::Sample(row))) if row < dataset.train.count_rows() => {
            let id = dataset.train.get_row_id(row);
            let target = replace_selected_target(dataset.train.get_row_targets(row).to_vec());
            vec![RowChange::SetInputs { id, inputs: vec![x] }, RowChange::SetTarget { id, target }]
        }
        (Tool::AddTrainingPoint, Gesture::Click, _) => {
            // The targets of the other outputs are the network's current predictions.
            let target = replace_selected_target(predict_outputs(context, x));
            vec![RowChange::Add { split: Split::Train, inputs: vec![x], target }]
        }
        (Tool::AddTestPoint, Gesture::Click, _) => {
            vec![RowChange::Add { split: Split::Test, inputs: vec![x], target: RowTarget::Unknown }]
        }
        _ => Vec::new(),
    };
    changes.into_iter().map(|change| Change::EditRows(change).into()).collect()
}

/// Predicts all outputs for the input `x`, in the dataset's units.
fn predict_outputs(context: &ViewContext, x: f64) -> Vec<f64> {
    let model = get_backprop_model(context);
    let weights = output_grid::interpolate_weights(context);
    let inputs =
        output_grid::build_network_inputs_at(model, &InputPlane::from_context(context), [[x, 0.0]].into_iter());
    (0..context.get_dataset().train.get_target_count())
        .map(|output_index| output_grid::predict_unscaled_output(model, &weights, &inputs, output_index)[0])
        .collect()
}

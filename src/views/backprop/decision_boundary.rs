//! The samples over a heat map of the network's predicted classes.

use std::sync::Arc;

use super::{build_initial_weight_reset_actions, get_backprop_model, output_grid};
use crate::data::Split;
use crate::data::edit::{RowChange, RowTarget};
use crate::figure::contour::ScalarGrid;
use crate::figure::{Color, Figure, Image, Shape, Stroke, TooltipProvider};
use crate::i18n::{Text, number};
use crate::models::Change;
use crate::models::backprop::{Backprop, ClassEncoding, Parameters};
use crate::t;
use crate::views::points::{self, InputPlane, Predictions};
use crate::views::{Action, PointerEvent, RedrawPolicy, View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View {
    redraw_policy: RedrawPolicy::Animated,
    is_available: |context| context.get_dataset().is_labeled(),
    build_toolbar: points::build_toolbar,
    handle_pointer,
    ..View::new("decision", ViewLocation::Canvas, build_decision_boundary)
};

const CELL_SIZE_PIXELS: f64 = 3.5;
/// Above this class count, the boundary lines are omitted and only the colors separate the regions.
const MAX_OUTLINED_CLASSES: usize = 12;

/// Adds, moves or erases samples. A new class beyond the second adds outputs, so it discards explicit initial weights.
fn handle_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    let mut actions = points::handle_pointer(context, event);
    let class_names = &context.get_dataset().header.class_names;
    let has_new_class = actions.iter().any(|action| match action {
        Action::Change(Change::EditRows(RowChange::Add { target: RowTarget::Label(class_name), .. })) => {
            !class_names.contains(class_name)
        }
        _ => false,
    });
    if class_names.len() >= 2 && has_new_class {
        actions.extend(build_initial_weight_reset_actions(get_backprop_model(context)));
    }
    actions
}

/// Returns the index of the largest output, and its margin over the second largest.
/// With a single output, returns 0 or 1 for the side of the threshold, and the distance to the threshold.
/// The margin is scaled so that outputs equal to a target vector give 1.
fn compute_class_and_margin(encoding: ClassEncoding, outputs: &[f64]) -> (usize, f64) {
    if encoding.binary_classes.is_some() {
        let signed_margin = (outputs[0] - encoding.get_threshold()) / (1.0 - encoding.get_threshold());
        return (usize::from(signed_margin >= 0.0), signed_margin.abs());
    }
    let predicted_class = encoding.decode_class(outputs).unwrap_or(0);
    let other_outputs = outputs.iter().enumerate().filter(|(class, _)| *class != predicted_class);
    let max_other_output = other_outputs.fold(f64::MIN, |max, (_, &output)| max.max(output));
    (predicted_class, (outputs[predicted_class] - max_other_output) / (1.0 - encoding.off_value))
}

/// Lists the color of each class index that [`compute_class_and_margin`] can return.
fn list_region_colors(context: &ViewContext, encoding: ClassEncoding) -> Vec<Color> {
    let palette = context.palette;
    let palette_indices = get_backprop_model(context).data.get_palette_indices();
    let find_color = |class: usize| palette_indices.get(class).map(|&index| palette.get_class_color(index));
    match encoding.binary_classes {
        Some([negative_class, positive_class]) => vec![
            negative_class.and_then(find_color).unwrap_or(palette.get_negative_color()),
            positive_class.and_then(find_color).unwrap_or(palette.get_positive_color()),
        ],
        None => (0..encoding.output_count).map(|class| find_color(class).unwrap_or(palette.muted_foreground)).collect(),
    }
}

fn build_decision_boundary(context: &ViewContext) -> ViewContent {
    let model = get_backprop_model(context);
    let plane = InputPlane::from_context(context);
    let weights = output_grid::interpolate_weights(context);
    let mut figure = plane.build_empty_figure(context);
    let Some(encoding) = model.class_encoding else { return figure.into() };

    add_decision_regions(&mut figure, context, &plane, &weights, encoding);
    points::add_samples(&mut figure, context, &plane, &compute_predictions(model, &weights));
    let shared_model = context.get_instance::<Backprop>().model.clone();
    figure.tooltip_provider = Some(build_tooltip_provider(shared_model, weights.into_owned(), plane));
    figure.into()
}

/// Adds a heat map of the predicted class, whose opacity increases with the margin, and the boundary lines.
fn add_decision_regions(
    figure: &mut Figure,
    context: &ViewContext,
    plane: &InputPlane,
    weights: &Parameters,
    encoding: ClassEncoding,
) {
    let model = get_backprop_model(context);
    let bounds = figure.camera.compute_visible_bounds(context.frame_size);
    let grid_size =
        output_grid::clamp_grid_resolution(model, context.frame_size.map(|length| length / CELL_SIZE_PIXELS));
    let inputs = output_grid::build_network_inputs_at(model, plane, ScalarGrid::iter_cell_centers(bounds, grid_size));
    let mut cells = Vec::with_capacity(grid_size[0] * grid_size[1]);
    model
        .architecture
        .for_each_output(weights, &inputs, |_, outputs| cells.push(compute_class_and_margin(encoding, outputs)));

    let colors = list_region_colors(context, encoding);
    let get_cell_color = |cell_index: usize| {
        let (class, margin) = cells[cell_index];
        colors[class].multiply_alpha(0.04 + 0.3 * margin.min(1.0))
    };
    figure.add_shape(Shape::new_image(bounds, Image::from_fn_interpolated(grid_size, get_cell_color)));
    if colors.len() > MAX_OUTLINED_CLASSES {
        return;
    }
    // Class 0 is skipped, because each of its boundaries is also a boundary of another class.
    for outlined_class in 1..colors.len() {
        // The signed margin is strictly positive inside the class's region, so its zero contour is the boundary.
        let signed_margins = cells
            .iter()
            .map(|&(class, margin)| if class == outlined_class { margin + f64::MIN_POSITIVE } else { -margin })
            .collect();
        let segments = ScalarGrid { bounds, size: grid_size, values: signed_margins }.compute_contour(0.0);
        figure.add_shape(Shape::Segments(segments, Stroke::new(1.6, context.palette.foreground)));
    }
}

fn compute_predictions(model: &Backprop, weights: &Parameters) -> Predictions {
    let [train_classes, test_classes] = [Split::Train, Split::Test].map(|split| model.predict_classes(weights, split));
    let is_misclassified =
        train_classes.iter().enumerate().map(|(row, &class)| class != model.data.train.get_class_index(row)).collect();
    Predictions { train_classes, test_classes, is_misclassified }
}

/// The tooltip shows the outputs and the predicted class at the pointer.
fn build_tooltip_provider(model: Arc<Backprop>, weights: Parameters, plane: InputPlane) -> TooltipProvider {
    Arc::new(move |position| {
        let inputs = output_grid::build_network_inputs_at(&model, &plane, [position].into_iter());
        let mut outputs = Vec::new();
        model.architecture.for_each_output(&weights, &inputs, |_, row_outputs| outputs = row_outputs.to_vec());
        let predicted_class = model.class_encoding?.decode_class(&outputs);
        let class_name = predicted_class.and_then(|class| model.data.header.class_names.get(class));
        let output_text = if let [output] = outputs[..] {
            number::format_round_trip(output).into()
        } else {
            Text::format_tuple(&outputs)
        };
        let mut lines = vec![t!("tip.value", name = "y", value = output_text)];
        lines.extend(class_name.map(|class_name| t!("tip.predicted", class = class_name)));
        Some((Text::join_parts(lines, "\n"), None))
    })
}

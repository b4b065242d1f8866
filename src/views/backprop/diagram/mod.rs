//! The network diagram, with editable layer sizes and weights and an animation of each step.

mod edges;
mod layout;
mod propagation;
mod units;

use layout::DiagramLayout;

use super::{build_resize_actions, build_weight_edit, get_backprop_model, get_weights};
use crate::explain::HighlightId;
use crate::figure::{Bounds, Figure, MarkerShape, Shape};
use crate::i18n::Text;
use crate::models::backprop::ParameterIndex;
use crate::settings::SettingValue;
use crate::t;
use crate::views::{
    Action, Control, Gesture, PointerEvent, RedrawPolicy, View, ViewContent, ViewContext, ViewLocation,
};

pub const VIEW: View = View {
    redraw_policy: RedrawPolicy::Animated,
    build_toolbar,
    handle_pointer,
    ..View::new("network", ViewLocation::SidePanel, build_network_diagram)
};
pub const LARGE_VIEW: View = View { name: "large-network", location: ViewLocation::Canvas, ..VIEW };

const SELECTED_PARAMETER_OPTION: &str = "backprop.diagram.selected";
const DRAG_START_VALUE_OPTION: &str = "backprop.diagram.dragged_from";
/// The change of a dragged parameter per pixel of vertical pointer movement.
const DRAG_SENSITIVITY: f64 = 0.03;

fn get_selected_parameter(context: &ViewContext) -> Option<ParameterIndex> {
    let flat_index = context.get_view_option(SELECTED_PARAMETER_OPTION)?;
    get_backprop_model(context).architecture.layout.unflatten_index(flat_index)
}

/// Builds the actions that apply `edit_sizes` to the hidden layer sizes. A layer with no units is removed.
fn build_hidden_layer_actions(context: &ViewContext, edit_sizes: impl Fn(&mut Vec<usize>)) -> Vec<Action> {
    let model = get_backprop_model(context);
    let mut hidden_sizes = model.settings.hidden_sizes.clone();
    edit_sizes(&mut hidden_sizes);
    hidden_sizes.retain(|&unit_count| unit_count > 0);
    build_resize_actions(model, hidden_sizes)
}

fn build_toolbar<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    const DEFAULT_NEW_LAYER_SIZE: usize = 4;
    const MAX_NEW_LAYER_SIZE: usize = 8;
    let model = get_backprop_model(context);
    let mut controls = vec![Control::new_button("backprop.diagram.add_layer", || {
        build_hidden_layer_actions(context, |sizes| {
            sizes.push(sizes.last().map_or(DEFAULT_NEW_LAYER_SIZE, |&last_size| last_size.min(MAX_NEW_LAYER_SIZE)))
        })
    })];
    if !model.settings.hidden_sizes.is_empty() {
        let on_click = || build_hidden_layer_actions(context, |sizes| _ = sizes.pop());
        controls.push(Control::new_button("backprop.diagram.remove_layer", on_click));
    }
    if let Some(index) = get_selected_parameter(context) {
        let on_change = move |value| build_weight_edit(model, [(index, value)]);
        let value = get_weights(context)[index];
        let number_input = Control::new_number_input("backprop.diagram.weight", value, [-1e6, 1e6], on_change);
        controls.push(number_input.with_label(Text::from_math(model.format_parameter_symbol(index))));
    }
    controls
}

/// A click on a resize handle resizes its layer. Any other event selects the weight or bias under the pointer, or
/// clears the selection, and a vertical drag changes the selected value.
fn handle_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    let model = get_backprop_model(context);
    let highlight_id = match event.highlight_id {
        // Handle 2k removes a unit from hidden layer k, and handle 2k + 1 adds one.
        Some(HighlightId::Handle(handle))
            if event.gesture == Gesture::Click && handle / 2 < model.settings.hidden_sizes.len() =>
        {
            let layer = handle / 2;
            let is_increment = handle % 2 == 1;
            return build_hidden_layer_actions(context, |sizes| {
                sizes[layer] = if is_increment { sizes[layer] + 1 } else { sizes[layer] - 1 };
            });
        }
        // Selecting a unit selects its bias. Layer 0 is the input layer in `Unit`, but the next layer in `Bias`.
        Some(HighlightId::Unit { layer, unit }) if layer > 0 => Some(HighlightId::Bias { layer: layer - 1, unit }),
        highlight_id => highlight_id,
    };
    let Some(index) = highlight_id.and_then(|highlight_id| model.find_parameter_index(highlight_id)) else {
        return vec![Action::set_view_option(SELECTED_PARAMETER_OPTION, SettingValue::Unset)];
    };
    let mut actions =
        vec![Action::set_view_option(SELECTED_PARAMETER_OPTION, model.architecture.layout.flatten_index(index))];
    if event.gesture == Gesture::Drag {
        let is_drag_start = event.previous_position == event.press_position;
        let stored_start_value = context.get_view_option(DRAG_START_VALUE_OPTION).filter(|_| !is_drag_start);
        let start_value = stored_start_value.unwrap_or(get_weights(context)[index]);
        let y_offset = event.position[1] - event.press_position[1];
        let value = start_value + DRAG_SENSITIVITY * y_offset / event.pixel_size[1];
        actions.push(Action::set_view_option(DRAG_START_VALUE_OPTION, start_value));
        actions.extend(build_weight_edit(model, [(index, (100.0 * value).round() / 100.0)]));
    }
    actions
}

fn build_network_diagram(context: &ViewContext) -> ViewContent {
    let parameter_layout = &get_backprop_model(context).architecture.layout;
    let layout = DiagramLayout::new(&parameter_layout.get_layer_sizes(), context.frame_size);
    let visible_edges: Vec<_> = (0..parameter_layout.len())
        .flat_map(|layer| edges::select_visible_edges(&layout, get_weights(context), layer))
        .collect();

    let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));
    edges::add_edges(&mut figure, context, &layout, &visible_edges);
    edges::add_weight_labels(&mut figure, context, &layout, &visible_edges);
    propagation::add_signal_arrows(&mut figure, context, &layout, &visible_edges);
    units::add_units(&mut figure, context, &layout);
    add_headings(&mut figure, context, &layout);
    propagation::add_value_labels(&mut figure, context, &layout);

    let edge_count: usize = parameter_layout.iter().map(|layer| layer.input_count * layer.unit_count).sum();
    if visible_edges.len() < edge_count {
        figure.caption = t!("backprop.diagram.strongest", shown = visible_edges.len(), all = edge_count);
    }
    figure.into()
}

/// Adds the names of the input and output layers, and the unit count and resize handles of each hidden layer.
fn add_headings(figure: &mut Figure, context: &ViewContext, layout: &DiagramLayout) {
    let palette = context.palette;
    let y = context.frame_size[1] - 10.0;
    for (block_index, block) in layout.layer_blocks.iter().enumerate() {
        let x = block.bounds.get_center()[0];
        if block_index == 0 || block_index == layout.get_output_layer_index() {
            let name = t!(if block_index == 0 { "backprop.diagram.inputs" } else { "backprop.diagram.outputs" });
            figure.add_shape(Shape::new_label([x, y], name, palette.muted_foreground).with_font_size(11.0));
            continue;
        }
        figure.add_shape(Shape::new_label([x, y], block.unit_count, palette.foreground));
        let digit_count = 1 + block.unit_count.ilog10();
        let handle_offset = 12.0 + 3.5 * digit_count as f64;
        if layout.layer_spacing <= 2.0 * handle_offset + 16.0 {
            continue;
        }
        let hidden_layer = block_index - 1;
        let handles = [
            (2 * hidden_layer, "−", "backprop.diagram.fewer", x - handle_offset),
            (2 * hidden_layer + 1, "+", "backprop.diagram.more", x + handle_offset),
        ];
        for (handle, symbol, tooltip_key, handle_x) in handles {
            figure
                .add_shape(Shape::new_marker([handle_x, y], MarkerShape::Circle, 8.0, palette.control_background))
                .set_highlight_id(HighlightId::Handle(handle))
                .set_tooltip(t!(tooltip_key));
            figure.add_shape(Shape::new_label([handle_x, y], symbol, palette.foreground));
        }
    }
}

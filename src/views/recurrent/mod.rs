//! Views and controls shared by the Hopfield networks and the Boltzmann machine.

pub mod coordinate_map;
pub mod matrix;
pub mod state_graph;
pub mod unit_graph;
pub mod weight_editor;

use std::sync::Arc;

use super::curves::{self, Curve, YAxisKind};
use super::{Action, Control, Gesture, PointerEvent, View, ViewContent, ViewContext, ViewLocation};
use crate::data::patterns::PatternDimensions;
use crate::experiment::{Overrides, examples};
use crate::explain::HighlightId;
use crate::figure::{Bounds, Figure, Image, Shape};
use crate::i18n::{Text, number};
use crate::models::common::recurrent::RecurrentModel;
use crate::models::{Change, StateEdit};
use crate::t;

/// The maximum unit count for which units are drawn individually and weights are editable.
pub const MAX_DRAWN_UNITS: usize = 16;

const UPDATE_ON_CLICK_OPTION: &str = "recurrent.visiting";

pub fn count_units<M: RecurrentModel>(context: &ViewContext) -> usize {
    context.get_instance::<M>().model.get_weight_source().count_units()
}

pub fn build_energy_curve(context: &ViewContext) -> Curve<'static> {
    Curve::from_metric(Text::from_math("E"), context.palette.foreground, "energy")
}

pub fn build_energy_figure(
    context: &ViewContext,
    energy_curves: impl IntoIterator<Item = Curve<'static>>,
) -> ViewContent {
    curves::build_figure(context, Text::from_math("E"), YAxisKind::Signed, &Vec::from_iter(energy_curves)).into()
}

/// Formats `unit_states` as `011` if `off_value` is 0, and as `−++` otherwise.
pub fn format_state(unit_states: &[bool], off_value: f64) -> String {
    let [off_symbol, on_symbol] = if off_value == 0.0 { ['0', '1'] } else { ['−', '+'] };
    unit_states.iter().map(|&is_on| if is_on { on_symbol } else { off_symbol }).collect()
}

/// Returns the index of the unit that was clicked with either button.
fn find_clicked_unit(event: &PointerEvent) -> Option<usize> {
    match (event.gesture, event.highlight_id) {
        (Gesture::Click | Gesture::SecondaryClick, Some(HighlightId::Unit { unit, .. })) => Some(unit),
        _ => None,
    }
}

/// Returns the actions that run one step on `unit`, overriding the update order.
pub fn build_unit_update_actions(unit: usize) -> Vec<Action> {
    vec![Change::EditState(StateEdit::OverrideNextSampleOrUnit(unit as u32)).into(), Action::Step]
}

/// Returns true if a click updates a unit, false if it flips it, and `is_active_by_default` if no tool was selected.
pub fn is_update_tool_active(context: &ViewContext, is_active_by_default: bool) -> bool {
    context.get_view_option(UPDATE_ON_CLICK_OPTION).unwrap_or(is_active_by_default)
}

/// Builds the toggles that select the flip tool or the update tool.
pub fn build_flip_or_update_toolbar<'a>(context: &ViewContext, is_update_tool_default: bool) -> Vec<Control<'a>> {
    let build_toggle = |catalog_key, is_update_tool: bool| {
        let is_selected = is_update_tool_active(context, is_update_tool_default) == is_update_tool;
        Control::new_toggle(catalog_key, is_selected, move |_| {
            vec![Action::set_view_option(UPDATE_ON_CLICK_OPTION, is_update_tool)]
        })
    };
    vec![build_toggle("recurrent.tool.flip", false), build_toggle("recurrent.tool.visit", true)]
}

/// Applies the active tool to the clicked two-state unit; a secondary click applies the inactive tool.
/// If `can_update` is false, both buttons flip the unit.
pub fn handle_unit_click<M: RecurrentModel>(
    context: &ViewContext,
    event: &PointerEvent,
    off_value: f64,
    can_update: bool,
) -> Vec<Action> {
    let unit_values = context.run.get_model().get_editable_values();
    match find_clicked_unit(event).filter(|&unit| unit < count_units::<M>(context)) {
        Some(unit) if can_update && is_update_tool_active(context, true) == (event.gesture == Gesture::Click) => {
            build_unit_update_actions(unit)
        }
        Some(unit) => {
            // Maps 1 to `off_value`, and `off_value` to 1.
            let flipped_value = 1.0 + off_value - unit_values[unit];
            vec![Change::EditState(StateEdit::SetValues(vec![(unit, flipped_value)])).into()]
        }
        None => Vec::new(),
    }
}

/// Builds the message that replaces a view if the network has more than `max_unit_count` units.
pub fn build_unit_limit_message(max_unit_count: usize) -> Figure {
    Figure::from_message(t!("recurrent.too_large", max = max_unit_count))
}

/// Builds the weight source dropdown. Each of `sources` is a catalog key and the name of the example that it opens.
pub fn build_weight_source_selector<'a, const N: usize>(
    sources: &[(&'static str, &'static str); N],
    selected_index: usize,
) -> Control<'a> {
    let labels = sources.iter().map(|&(catalog_key, _)| t!(catalog_key)).collect();
    let example_names = sources.map(|(_, example_name)| example_name);
    let open_example = move |index: usize| {
        let example = examples::find_example(example_names[index]).filter(|_| index != selected_index);
        let experiment = example.and_then(|example| example.load_experiment(&Overrides::default()).ok());
        experiment
            .map(|experiment| Action::OpenExperiment(experiment.source.toml_text.to_string()))
            .into_iter()
            .collect()
    };
    Control::new_dropdown("recurrent.source", labels, Some(selected_index), open_example)
}

/// Builds the button that samples a new initial state from the next seed.
pub fn build_randomize_state_button<'a, M: RecurrentModel>(context: &'a ViewContext) -> Control<'a> {
    let randomize_state = || M::build_reseed_changes(context.get_config().get_seed()).map(Action::from).into();
    Control::new_row([Control::new_button("recurrent.new_start", randomize_state)])
}

/// Creates the view of the outputs as a grid of cells, for networks with more than [`MAX_DRAWN_UNITS`] units.
pub const fn create_outputs_view<M: RecurrentModel>() -> View {
    View {
        is_available: |context| count_units::<M>(context) > MAX_DRAWN_UNITS,
        ..View::new("outputs", ViewLocation::Canvas, build_output_grid_figure::<M>)
    }
}

fn build_output_grid_figure<M: RecurrentModel>(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<M>();
    let palette = context.palette;
    let outputs = instance.model.compute_outputs(&instance.state);
    let dimensions = PatternDimensions::from_unit_count(outputs.len());
    let image_size = [dimensions.column_count, dimensions.count_rows()];
    let bounds = Bounds::from_size(image_size.map(|count| count as f64));
    let get_color = |unit: usize| match outputs.get(unit) {
        Some(&output) => palette.control_background.lerp_color(palette.get_sign_color(output), output.abs()),
        None => palette.background,
    };
    let mut figure = Figure::new_diagram(bounds.with_padding(0.03));
    figure.add_shape(Shape::new_image(bounds, Image::from_fn(image_size, get_color)));
    figure.tooltip_provider = Some(Arc::new(move |position @ [x, y]| {
        let unit = bounds
            .contains_point(position)
            .then(|| (bounds.max[1] - y) as usize * dimensions.column_count + x as usize)?;
        let tooltip = t!("patterns.unit", unit = unit + 1, value = number::format_round_trip(*outputs.get(unit)?));
        Some((tooltip, Some(HighlightId::Unit { layer: 0, unit })))
    }));
    figure.into()
}

//! Views of the continuous Hopfield network.

mod phase_portrait;
mod tour;

use super::curves::{self, Curve, YAxisKind};
use super::recurrent::weight_editor::{self, EditableModel};
use super::recurrent::{self, MAX_DRAWN_UNITS, matrix, unit_graph};
use super::{Control, ModelViews, View, ViewContent, ViewContext, ViewLocation};
use crate::figure::{Axis, Bounds, Figure, MarkerShape, Shape, Stroke, ticks};
use crate::i18n::Text;
use crate::models::common::recurrent::equations::{format_unit_symbol, get_unit_highlight_id};
use crate::models::continuous_hopfield::{ContinuousHopfield, ContinuousHopfieldSettings, MAX_RECORDED_UNITS};
use crate::settings::SettingGroup;
use crate::t;

pub static VIEWS: ModelViews = ModelViews {
    views: &[
        tour::VIEW,
        phase_portrait::VIEW,
        View { is_available: has_editable_weights, ..unit_graph::create_view::<ContinuousHopfield>() },
        View {
            is_available: |context| !is_tsp(context) && !has_editable_weights(context),
            ..recurrent::create_outputs_view::<ContinuousHopfield>()
        },
        curves::create_view("energy", |context| {
            recurrent::build_energy_figure(context, [recurrent::build_energy_curve(context)])
        }),
        curves::create_view("trajectories", build_trajectory_plot),
        View::new("activation", ViewLocation::PlotRow, build_activation_plot),
        View {
            is_available: has_editable_weights,
            ..View::new("weights", ViewLocation::SidePanel, build_weight_table)
        },
        matrix::create_view::<ContinuousHopfield>(),
    ],
    build_controls,
    build_summary,
    default_example: "two-wells",
    compute_default_speed: |context| if is_tsp(context) { 25.0 } else { 40.0 },
    handle_dropped_image: None,
};

impl EditableModel for ContinuousHopfield {
    const UNIT_COUNT_DEPENDENT_KEYS: &'static [&'static str] =
        &[ContinuousHopfieldSettings::KEYS.initial_potentials.name];
}

fn get_continuous_hopfield_model<'a>(context: &ViewContext<'a>) -> &'a ContinuousHopfield {
    &context.get_instance::<ContinuousHopfield>().model
}

/// Returns true if the weights encode a traveling salesman problem (TSP).
fn is_tsp(context: &ViewContext) -> bool {
    get_continuous_hopfield_model(context).get_tsp_instance().is_some()
}

/// Returns true if the weights are explicit, not derived from a TSP, and there are at most [`MAX_DRAWN_UNITS`] units.
fn has_editable_weights(context: &ViewContext) -> bool {
    !is_tsp(context) && get_continuous_hopfield_model(context).count_units() <= MAX_DRAWN_UNITS
}

fn build_weight_table(context: &ViewContext) -> ViewContent {
    weight_editor::build_weight_table::<ContinuousHopfield>(context, true)
}

fn build_trajectory_plot(context: &ViewContext) -> ViewContent {
    const MAX_LEGEND_ENTRIES: usize = 4;
    let model = get_continuous_hopfield_model(context);
    let tsp = model.get_tsp_instance();
    let curve_count = tsp.map_or(model.count_units(), |tsp| tsp.cities.len()).min(MAX_RECORDED_UNITS);
    let build_curve = |index: usize| {
        let label = if tsp.is_some() {
            t!("tsp.first_stop", city = tour::format_city_name(index))
        } else {
            Text::from_math(format_unit_symbol("x", index))
        };
        Curve::from_metric(label, context.palette.get_class_color(index), format!("x{}", index + 1))
    };
    let output_curves: Vec<_> = (0..curve_count).map(build_curve).collect();
    let mut figure = curves::build_figure(context, Text::from_math("x"), YAxisKind::Signed, &output_curves);
    if curve_count > MAX_LEGEND_ENTRIES || tsp.is_some() {
        figure.legend.clear();
    }
    figure.into()
}

/// Plots the activation function x = f(y), with a marker at the potential y and output x of each unit.
fn build_activation_plot(context: &ViewContext) -> ViewContent {
    const MAX_UNIT_MARKERS: usize = 400;
    let instance = context.get_instance::<ContinuousHopfield>();
    let model = &instance.model;
    let palette = context.palette;
    let max_magnitude = instance.state.potentials.iter().fold(model.settings.time_constant, |max, y| y.abs().max(max));
    let potential_limit = ticks::round_up_to_nice_number(max_magnitude);
    let output_range = [model.settings.activation.get_lower_bound() - 0.1, 1.1];
    let bounds = Bounds::new([-1.05 * potential_limit, 1.05 * potential_limit], output_range);
    let mut figure =
        Figure::new_plot(Axis::new_linear(Text::from_math("y")), Axis::new_linear(Text::from_math("x")), bounds);
    // Cubic spacing concentrates the samples near 0, where a high gain makes the curve steep.
    let potentials = (-80..=80).map(|index| potential_limit * (f64::from(index) / 80.0).powi(3));
    let curve = potentials.map(|y| [y, model.compute_output(y)]);
    figure.add_shape(Shape::Polyline(curve.collect(), Stroke::new(1.6, palette.muted_foreground)));
    let units = instance.state.potentials.iter().zip(&instance.scratch.current_dynamics.outputs).enumerate();
    for (unit, (&y, &x)) in units.step_by(model.count_units() / MAX_UNIT_MARKERS + 1) {
        let (radius, color) = if has_editable_weights(context) {
            (4.0, palette.get_class_color(unit))
        } else {
            (2.2, palette.get_positive_color())
        };
        figure
            .add_shape(Shape::new_marker([y, x], MarkerShape::Circle, radius, color))
            .set_highlight_id(get_unit_highlight_id(unit))
            .set_tooltip(t!("continuous.unit", unit = unit + 1, y = y, x = x));
    }
    figure.into()
}

fn build_controls<'a>(context: &'a ViewContext, group: SettingGroup) -> Vec<Control<'a>> {
    if group != SettingGroup::Data {
        return Vec::new();
    }
    let weight_sources = [("recurrent.source.typed", "two-wells"), ("tsp.source", "ten-cities")];
    let mut controls = vec![recurrent::build_weight_source_selector(&weight_sources, usize::from(is_tsp(context)))];
    if is_tsp(context) {
        controls.extend(tour::build_controls(context));
    } else {
        controls.extend(weight_editor::build_controls::<ContinuousHopfield>(context));
    }
    controls.push(recurrent::build_randomize_state_button::<ContinuousHopfield>(context));
    controls
}

fn build_summary(context: &ViewContext) -> Text {
    let instance = context.get_instance::<ContinuousHopfield>();
    let dynamics = &instance.scratch.current_dynamics;
    let outcome = match instance.model.get_tsp_instance() {
        Some(tsp) => tour::format_tour_status(context, tsp),
        None => t!("continuous.speed", rate = dynamics.compute_max_derivative_magnitude()),
    };
    let energy = instance.model.compute_energy(&instance.state.potentials, dynamics);
    t!("recurrent.summary", outcome = outcome, energy = energy)
}

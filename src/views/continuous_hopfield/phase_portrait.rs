//! The phase portrait of a two-unit network: energy contours, direction field and trajectory in output space.

use std::sync::Arc;

use super::get_continuous_hopfield_model;
use crate::figure::contour::ScalarGrid;
use crate::figure::{Axis, Bounds, Figure, MarkerShape, Palette, Point, Shape, Stroke};
use crate::i18n::{Text, number};
use crate::models::Change;
use crate::models::continuous_hopfield::{ContinuousHopfield, ContinuousHopfieldSettings};
use crate::t;
use crate::views::{Action, Gesture, PointerEvent, View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View {
    is_available: |context| get_continuous_hopfield_model(context).count_units() == 2,
    handle_pointer,
    ..View::new("phase-portrait", ViewLocation::Canvas, build_phase_portrait)
};

/// The margin around the output range, as a fraction of its size.
const PADDING_FRACTION: f64 = 0.03;

fn get_output_bounds(model: &ContinuousHopfield) -> Bounds {
    let range = [model.settings.activation.get_lower_bound(), 1.0];
    Bounds::new(range, range)
}

/// Returns the potentials for `outputs`, which are clamped to the interior of their range, where the inverse is finite.
fn invert_activation(model: &ContinuousHopfield, outputs: Point) -> Point {
    const OUTPUT_MARGIN: f64 = 0.005;
    let activation = model.settings.activation;
    let min_output = activation.get_lower_bound() + OUTPUT_MARGIN;
    outputs
        .map(|output| activation.compute_inverse(output.clamp(min_output, 1.0 - OUTPUT_MARGIN)) / model.settings.gain)
}

fn compute_energy_at(model: &ContinuousHopfield, outputs: Point) -> f64 {
    let potentials = invert_activation(model, outputs);
    model.compute_energy(&potentials, &model.compute_dynamics(&potentials))
}

/// Adds equal-length arrows in the direction of dx/dt, estimated by a finite difference.
fn add_direction_field(figure: &mut Figure, model: &ContinuousHopfield, bounds: Bounds, palette: &Palette) {
    let stroke = Stroke::new(0.6, palette.muted_foreground.multiply_alpha(0.6));
    for outputs in ScalarGrid::iter_cell_centers(bounds, [12; 2]) {
        let potentials = invert_activation(model, outputs);
        let dynamics = model.compute_dynamics(&potentials);
        let time_step = 1e-6 / (model.settings.gain * dynamics.compute_max_derivative_magnitude());
        let direction = [0, 1].map(|axis| {
            model.compute_output(potentials[axis] + time_step * dynamics.derivatives[axis]) - dynamics.outputs[axis]
        });
        let scale = 0.02 * bounds.get_size()[0] / direction[0].hypot(direction[1]);
        if scale.is_finite() {
            let endpoints = [-scale, scale].map(|factor| [0, 1].map(|axis| outputs[axis] + factor * direction[axis]));
            figure.add_shape(Shape::Arrow(endpoints, stroke));
        }
    }
}

/// Adds the recorded outputs from the initial state to the current state.
fn add_trajectory(figure: &mut Figure, context: &ViewContext) {
    let instance = context.get_instance::<ContinuousHopfield>();
    let color = context.palette.get_positive_color();
    let history = context.run.get_history();
    let position = [0, 1].map(|unit| instance.scratch.current_dynamics.outputs[unit]);
    let x1_index = history.find_metric_index("x1").expect("history of a two-unit network must contain metric x1");
    let row_count = history.count_rows_through_step(instance.step_counter.step_count);
    let recorded_outputs = (0..row_count).map(|row| [0, 1].map(|unit| history.get_row(row)[x1_index + unit]));
    let trajectory: Vec<_> = recorded_outputs.chain([position]).collect();
    figure.add_shape(Shape::new_ring(trajectory[0], 4.5, Stroke::new(1.8, color)));
    figure.add_shape(Shape::Polyline(trajectory, Stroke::new(2.4, color)));
    let outline = Stroke::new(1.5, context.palette.background);
    figure.add_shape(Shape::Marker { position, marker_shape: MarkerShape::Circle, radius: 6.5, fill: color, outline });
}

fn build_phase_portrait(context: &ViewContext) -> ViewContent {
    let model = context.get_instance::<ContinuousHopfield>().model.clone();
    let bounds = get_output_bounds(&model);
    let [x_axis, y_axis] = ["x_{1}", "x_{2}"].map(|markup| Axis::new_linear(Text::from_math(markup)));
    let mut figure = Figure::new_plot(x_axis, y_axis, bounds.with_padding(PADDING_FRACTION));
    figure.camera.has_equal_scales = true;
    let energies = ScalarGrid::from_fn(bounds, [72; 2], |outputs| compute_energy_at(&model, outputs));
    energies.add_filled_contours(&mut figure, context.palette);
    add_direction_field(&mut figure, &model, bounds, context.palette);
    add_trajectory(&mut figure, context);
    figure.caption = t!("continuous.portrait.caption");
    figure.tooltip_provider = Some(Arc::new(move |outputs| {
        let energy = bounds.contains_point(outputs).then(|| compute_energy_at(&model, outputs))?;
        Some((t!("continuous.portrait.tip", x = Text::format_tuple(&outputs), energy = energy), None))
    }));
    figure.into()
}

/// A click restarts the run from the clicked outputs and plays it.
fn handle_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    let model = get_continuous_hopfield_model(context);
    let is_inside = get_output_bounds(model).with_padding(PADDING_FRACTION).contains_point(event.position);
    if event.gesture != Gesture::Click || !is_inside {
        return Vec::new();
    }
    // Rounding to four significant digits keeps the displayed equations readable.
    let round_potential = |potential| number::parse_number(&number::format_significant(potential)).unwrap_or(potential);
    let initial_potentials = invert_activation(model, event.position).map(round_potential).to_vec();
    vec![
        Action::change_setting(ContinuousHopfieldSettings::KEYS.initial_potentials.name, initial_potentials),
        Change::Restart.into(),
        Action::Play,
    ]
}

//! Regression plotted against the first input: the targets, the fitted curve and each hidden unit's contribution.

use std::sync::Arc;

use super::{get_backprop_model, has_formula, output_grid, regression_tools};
use crate::data::{Dataset, Split};
use crate::explain::HighlightId;
use crate::figure::{
    Axis, Bounds, Camera, Color, Figure, MarkerShape, Point, Shape, Stroke, Swatch, TooltipProvider, ticks,
};
use crate::i18n::{Text, number};
use crate::models::backprop::{Activation, ParameterIndex, Parameters};
use crate::t;
use crate::views::points::InputPlane;
use crate::views::{Control, RedrawPolicy, View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View {
    redraw_policy: RedrawPolicy::Animated,
    is_available,
    build_toolbar,
    handle_pointer: regression_tools::handle_pointer,
    ..View::new("fit", ViewLocation::Canvas, build_regression_plot)
};
pub const CONTRIBUTIONS_VIEW: View = View {
    is_available: has_contributions,
    ..View::new("contributions", ViewLocation::PlotRow, build_contributions_plot)
};

const SHOW_CONTRIBUTIONS_OPTION: &str = "backprop.fit.units";
/// A split with more samples than this is subsampled.
const MAX_SAMPLE_MARKERS: usize = 1000;
/// Above this training sample count, the residual lines are omitted.
const MAX_RESIDUAL_LINES: usize = 60;
const MAX_CONTRIBUTION_CURVES: usize = 200;
/// Above this output count, only the selected one is plotted.
const MAX_PLOTTED_OUTPUTS: usize = 6;

/// Available for regression with one input, or with several if the first increases strictly, as in a time series.
fn is_available(context: &ViewContext) -> bool {
    const MIN_SERIES_LENGTH: usize = 5;
    const MAX_CHECKED_ROWS: usize = 200;
    let dataset = context.get_dataset();
    let is_first_input_increasing = || {
        dataset.train.count_rows() >= MIN_SERIES_LENGTH
            && dataset.train.iter_input_column(0).take(MAX_CHECKED_ROWS).is_sorted_by(|a, b| a < b)
    };
    !dataset.is_labeled() && (dataset.count_features() == 1 || is_first_input_increasing())
}

fn has_contributions(context: &ViewContext) -> bool {
    is_available(context) && !get_backprop_model(context).settings.hidden_sizes.is_empty()
}

fn are_contributions_shown(context: &ViewContext) -> bool {
    context.get_view_option(SHOW_CONTRIBUTIONS_OPTION).unwrap_or(false)
}

fn build_toolbar<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let mut controls = regression_tools::build_tool_toggles(context);
    if has_contributions(context) {
        controls.push(Control::new_option_toggle(SHOW_CONTRIBUTIONS_OPTION, are_contributions_shown(context)));
    }
    controls.extend(output_grid::build_output_selector(context));
    controls
}

/// The padded bounds of the first input and all targets of the training set.
fn compute_plot_bounds(dataset: &Dataset) -> Bounds {
    let rows = &dataset.train;
    let points = (0..rows.count_rows())
        .flat_map(|row| rows.get_row_targets(row).iter().map(move |&target| [rows.get_row_inputs(row)[0], target]));
    let bounds = Bounds::from_points(points).unwrap_or(Bounds::from_center_size([0.0; 2], [8.0, 3.0]));
    let x_bounds = bounds.with_padding(0.06);
    let y_bounds = bounds.with_padding(0.22);
    Bounds::new([x_bounds.min[0], x_bounds.max[0]], [y_bounds.min[1], y_bounds.max[1]])
}

/// The values of the first input at which curves are evaluated, and the scaled network inputs for them.
struct CurveSamples {
    x_values: Vec<f64>,
    network_inputs: Vec<f64>,
}

/// The curve w·h of one unit in the last hidden layer, where w is its weight to the selected output.
struct Contribution {
    highlight_id: HighlightId,
    symbol: Text,
    points: Vec<Point>,
}

impl CurveSamples {
    /// With one input, samples the x-range of `visible_bounds` uniformly. With several, subsamples the training rows.
    fn from_visible_bounds(context: &ViewContext, visible_bounds: Bounds) -> Self {
        let model = get_backprop_model(context);
        let dataset = context.get_dataset();
        let [resolution, _] = output_grid::clamp_grid_resolution(model, [context.frame_size[0] / 2.0, 1.0]);
        if dataset.count_features() > 1 {
            let row_indices = model.train_samples.subsample_indices(resolution);
            let x_values = row_indices.map(|row| dataset.train.get_row_inputs(row)[0]).collect();
            return Self { x_values, network_inputs: model.train_samples.subsample_inputs(resolution) };
        }
        let x_values: Vec<_> = (0..=resolution)
            .map(|index| visible_bounds.denormalize_point([index as f64 / resolution as f64, 0.0])[0])
            .collect();
        let positions = x_values.iter().map(|&x| [x, 0.0]);
        Self {
            network_inputs: output_grid::build_network_inputs_at(model, &InputPlane::from_context(context), positions),
            x_values,
        }
    }

    fn build_polyline(&self, y_values: impl IntoIterator<Item = f64>) -> Vec<Point> {
        self.x_values.iter().zip(y_values).map(|(&x, y)| [x, y]).collect()
    }

    /// The contributions are in the dataset's units if the output activation is linear. Empty without a hidden layer.
    fn compute_contributions(&self, context: &ViewContext, weights: &Parameters) -> Vec<Contribution> {
        let model = get_backprop_model(context);
        let output_index = output_grid::get_selected_output_index(context);
        // The last weight layer is the output layer, so the last hidden layer is the one before it.
        let Some(hidden_layer) = model.architecture.layout.len().checked_sub(2) else { return Vec::new() };
        let is_linear = model.architecture.output_activation == Activation::Linear;
        let scale_factor = if is_linear { model.train_samples.scaler.targets.scale_factors[output_index] } else { 1.0 };
        let build_contribution = |(unit, activations): (usize, Vec<f64>)| {
            let weight_index = ParameterIndex { layer: hidden_layer + 1, unit: output_index, input: unit };
            let weight_symbol = model.format_parameter_symbol(weight_index);
            let activation_symbol = model.format_activation_symbol(hidden_layer, unit);
            Contribution {
                highlight_id: HighlightId::Unit { layer: hidden_layer + 1, unit },
                symbol: Text::from_math(format!("{weight_symbol} {activation_symbol}")),
                points: self.build_polyline(activations.iter().map(|h| scale_factor * weights[weight_index] * h)),
            }
        };
        let activations_by_unit = model.architecture.compute_layer_outputs(weights, &self.network_inputs, hidden_layer);
        activations_by_unit.into_iter().enumerate().take(MAX_CONTRIBUTION_CURVES).map(build_contribution).collect()
    }
}

fn add_contributions(figure: &mut Figure, context: &ViewContext, contributions: Vec<Contribution>, opacity: f64) {
    for (unit, contribution) in contributions.into_iter().enumerate() {
        let stroke = Stroke::new(1.1, context.palette.get_class_color(unit).multiply_alpha(opacity));
        figure
            .add_shape(Shape::Polyline(contribution.points, stroke))
            .set_highlight_id(contribution.highlight_id)
            .set_tooltip(contribution.symbol);
    }
}

fn build_contributions_plot(context: &ViewContext) -> ViewContent {
    let dataset = context.get_dataset();
    let data_bounds = compute_plot_bounds(dataset);
    let curve_samples = CurveSamples::from_visible_bounds(context, data_bounds);
    let contributions = curve_samples.compute_contributions(context, &output_grid::interpolate_weights(context));
    let points = contributions.iter().flat_map(|contribution| &contribution.points);
    let max_magnitude = points.fold(1e-9, |max, point| point[1].abs().max(max));
    let y_max = 1.06 * ticks::round_up_to_nice_number(max_magnitude.min(1e300));
    let bounds = Bounds::new([data_bounds.min[0], data_bounds.max[0]], [-y_max, y_max]);
    let x_axis = Axis::new_linear(dataset.get_input_name(0));
    let mut figure = Figure::new_plot(x_axis, Axis::new_linear(Text::from_math("w h")), bounds);
    add_contributions(&mut figure, context, contributions, 0.9);
    figure.into()
}

fn build_regression_plot(context: &ViewContext) -> ViewContent {
    let dataset = context.get_dataset();
    let output_count = dataset.train.get_target_count();
    let camera =
        context.camera.unwrap_or_else(|| Camera { bounds: compute_plot_bounds(dataset), has_equal_scales: false });
    let x_axis = Axis::new_linear(dataset.get_input_name(0));
    let y_axis = Axis::new_linear(if output_count == 1 { dataset.get_target_name(0) } else { Text::Empty });
    let caption = match dataset.count_features() {
        _ if dataset.train.is_empty() => t!("backprop.fit.no_points"),
        1 => Text::Empty,
        _ => t!("backprop.fit.along_rows"),
    };
    let mut figure =
        Figure { camera, caption, is_pan_zoom_enabled: true, ..Figure::new_plot(x_axis, y_axis, camera.bounds) };

    let weights = output_grid::interpolate_weights(context);
    let curve_samples = CurveSamples::from_visible_bounds(context, camera.bounds);
    if are_contributions_shown(context) {
        add_contributions(&mut figure, context, curve_samples.compute_contributions(context, &weights), 0.45);
    }
    let selected_output_index = output_grid::get_selected_output_index(context);
    for output_index in
        (0..output_count).filter(|&index| output_count <= MAX_PLOTTED_OUTPUTS || index == selected_output_index)
    {
        add_output_curves_and_samples(&mut figure, context, &weights, &curve_samples, output_index);
    }
    figure.into()
}

/// Adds the target formula's curve, the fitted curve, the samples and the legend entries of one output.
/// The selected output also provides the figure's tooltip.
fn add_output_curves_and_samples(
    figure: &mut Figure,
    context: &ViewContext,
    weights: &Parameters,
    curve_samples: &CurveSamples,
    output_index: usize,
) {
    let dataset = context.get_dataset();
    let model = get_backprop_model(context);
    let output_color = context.palette.get_class_color(output_index);
    let target_color = if dataset.train.get_target_count() == 1 { context.palette.foreground } else { output_color };
    if dataset.count_features() == 1
        && let Some(formula) = output_grid::find_target_formula(context, output_index)
    {
        let targets =
            curve_samples.x_values.iter().map(|&x| formula.evaluate_or_estimate_limit([x, 0.0]).unwrap_or(f64::NAN));
        let target_stroke = Stroke::new(1.3, target_color.multiply_alpha(0.6)).with_dashes();
        figure.add_shape(Shape::Polyline(curve_samples.build_polyline(targets), target_stroke));
    }
    let predictions = output_grid::predict_unscaled_output(model, weights, &curve_samples.network_inputs, output_index);
    let fitted_points = curve_samples.build_polyline(predictions);
    let fitted_stroke = Stroke::new(2.4, output_color);
    figure.add_shape(Shape::Polyline(fitted_points.clone(), fitted_stroke));

    // The offset of 1 skips the star marker, so that the first output uses circles.
    let marker_shape = MarkerShape::from_palette_index(output_index + 1);
    add_samples(figure, context, weights, output_index, marker_shape, target_color);
    let target_label = t!("backprop.fit.target", name = dataset.get_target_name(output_index));
    figure.legend.push((Swatch::Marker(marker_shape, target_color), target_label));
    let output_symbol =
        Text::from_math(model.format_activation_symbol(model.architecture.layout.len() - 1, output_index));
    figure.legend.push((Swatch::Line(fitted_stroke), t!("backprop.fit.output", name = output_symbol.clone())));
    if output_index == output_grid::get_selected_output_index(context) {
        figure.tooltip_provider = Some(build_tooltip_provider(output_symbol, fitted_points));
    }
}

/// The tooltip shows the point of `fitted_points` that is horizontally nearest to the pointer.
fn build_tooltip_provider(output_symbol: Text, fitted_points: Vec<Point>) -> TooltipProvider {
    Arc::new(move |[pointer_x, _]| {
        let compute_x_distance = |point: &Point| (point[0] - pointer_x).abs();
        let [x, y] = *fitted_points.iter().min_by(|a, b| compute_x_distance(a).total_cmp(&compute_x_distance(b)))?;
        Some((t!("backprop.fit.tip", name = output_symbol.clone(), x = x, y = number::format_round_trip(y)), None))
    })
}

/// Adds a marker at each sample's target, or at its prediction if it has no target.
/// Up to `MAX_RESIDUAL_LINES` training samples, a vertical line shows each residual.
fn add_samples(
    figure: &mut Figure,
    context: &ViewContext,
    weights: &Parameters,
    output_index: usize,
    marker_shape: MarkerShape,
    color: Color,
) {
    let dataset = context.get_dataset();
    let model = get_backprop_model(context);
    let palette = context.palette;
    // A formula's test rows lie on its dashed curve. With several inputs, curves use only training rows.
    let has_test_markers = dataset.count_features() == 1 && !has_formula(context);
    let splits: &[Split] = if has_test_markers { &[Split::Test, Split::Train] } else { &[Split::Train] };
    for &split in splits {
        let rows = dataset.get_split(split);
        let samples = model.get_samples(split);
        let radius = (6.5 - 1.8 * (rows.count_rows().max(10) as f64).log10()).max(1.8);
        let inputs = samples.subsample_inputs(MAX_SAMPLE_MARKERS);
        let predictions = output_grid::predict_unscaled_output(model, weights, &inputs, output_index);
        for (row, prediction) in samples.subsample_indices(MAX_SAMPLE_MARKERS).zip(predictions) {
            let x = rows.get_row_inputs(row)[0];
            let y = if rows.has_target(row) { rows.get_row_targets(row)[output_index] } else { prediction };
            let position = [x, y];
            if split == Split::Train && rows.count_rows() <= MAX_RESIDUAL_LINES {
                figure.add_shape(Shape::Polyline(vec![position, [x, prediction]], Stroke::new(1.0, palette.error)));
            }
            let (fill, outline, highlight_id, tooltip_key) = match split {
                Split::Train => (color, Stroke::NONE, HighlightId::Sample(row), "tip.sample"),
                Split::Test => {
                    (palette.background, Stroke::new(1.2, color), HighlightId::TestSample(row), "tip.test_point")
                }
            };
            figure
                .add_shape(Shape::Marker { position, marker_shape, radius, fill, outline })
                .set_highlight_id(highlight_id)
                .set_tooltip(t!(
                    tooltip_key,
                    number = row + 1,
                    inputs = position.map(number::format_round_trip).join(", ")
                ));
        }
    }
    if let Some(row) = context.get_highlighted_update_index().filter(|&row| row < dataset.train.count_rows()) {
        let position = [dataset.train.get_row_inputs(row)[0], dataset.train.get_row_targets(row)[output_index]];
        figure.add_shape(Shape::new_ring(position, 10.0, Stroke::new(1.6, palette.foreground)));
    }
}

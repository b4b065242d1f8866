//! Plots of a run's metric history against the step number.

use std::sync::Arc;

use super::{Action, Control, PinnedRun, PointerEvent, View, ViewContent, ViewContext, ViewLocation};
use crate::engine::{MetricHistory, Run, compare};
use crate::figure::paint::compute_distance;
use crate::figure::{
    Axis, AxisScale, Bounds, Color, Figure, MarkerShape, Palette, Point, Shape, Stroke, Swatch, TextAnchor,
    TooltipProvider, ticks,
};
use crate::i18n::{Text, number};
use crate::models::StopReason;
use crate::t;

/// The view option that gives [`YAxisKind::LogScalable`] plots a logarithmic y-axis.
pub const LOG_SCALE_OPTION: &str = "curves.log";

/// The values of all metrics at one step.
#[derive(Clone, Copy)]
pub struct MetricsRow<'a> {
    history: &'a MetricHistory,
    values: &'a [f64],
}

impl MetricsRow<'_> {
    /// The value of the metric `name`, or NaN if the run does not record it.
    pub fn get_metric(&self, name: &str) -> f64 {
        self.history.find_metric_index(name).map_or(f64::NAN, |metric_index| self.values[metric_index])
    }
}

/// A plotted series, whose value at each step is a function of that step's metrics.
pub struct Curve<'a> {
    pub name: Text,
    pub stroke: Stroke,
    pub compute_value: Box<dyn Fn(MetricsRow) -> f64 + 'a>,
}

impl<'a> Curve<'a> {
    pub fn new(name: Text, color: Color, compute_value: impl Fn(MetricsRow) -> f64 + 'a) -> Self {
        Self { name, stroke: Stroke::new(1.8, color), compute_value: Box::new(compute_value) }
    }

    /// Creates a curve, labeled `name`, of the recorded metric `metric_name`.
    pub fn from_metric(name: Text, color: Color, metric_name: impl Into<String>) -> Self {
        let metric_name = metric_name.into();
        Self::new(name, color, move |row| row.get_metric(&metric_name))
    }

    pub fn with_dashes(self) -> Self {
        Self { stroke: self.stroke.with_dashes(), ..self }
    }
}

/// The domain of the plotted values, which determines the range and scale of the y-axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum YAxisKind {
    /// Real numbers, such as weights or energies.
    Signed,
    /// Non-negative numbers. The axis starts at 0.
    NonNegative,
    /// Like [`Self::NonNegative`], but logarithmic if [`LOG_SCALE_OPTION`] is on.
    LogScalable,
    /// Non-negative integers. The axis starts at 0.
    Integer,
}

/// Creates a view in the plot row that seeks to the step under the pointer on a click or drag.
pub const fn create_view(name: &'static str, build_content: fn(&ViewContext) -> ViewContent) -> View {
    View { handle_pointer: seek_to_pointer, ..View::new(name, ViewLocation::PlotRow, build_content) }
}

/// Builds the toolbar of a [`YAxisKind::LogScalable`] plot.
pub fn build_log_scale_toolbar<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    vec![Control::new_option_toggle(LOG_SCALE_OPTION, is_log_scale_enabled(context))]
}

fn is_log_scale_enabled(context: &ViewContext) -> bool {
    context.get_view_option(LOG_SCALE_OPTION).unwrap_or(false)
}

fn seek_to_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    let step = event.position[0].round() as u64;
    vec![Action::Seek(step.min(context.run.get_max_reached_step()))]
}

/// Plots `curves` against the step number. Steps after the current one are translucent.
/// The first curve is also plotted for each run of the same model that the user pinned for comparison.
pub fn build_figure(context: &ViewContext, y_label: Text, y_axis_kind: YAxisKind, curves: &[Curve]) -> Figure {
    let run = context.run;
    let current_metrics = run.get_model().compute_metrics();
    let curve_points: Vec<_> =
        curves.iter().map(|curve| collect_curve_points(run, curve, Some(&current_metrics))).collect();
    // In a plot of many weights, comparing only the first weight across runs is uninformative.
    let compared_curve = curves.first().filter(|_| y_axis_kind != YAxisKind::Signed || curves.len() <= 2);
    let (current_run_label, pinned_curves) =
        compared_curve.map(|curve| build_pinned_curves(context, curve)).unwrap_or_default();

    let y_scale = match y_axis_kind {
        YAxisKind::LogScalable if is_log_scale_enabled(context) => AxisScale::Log,
        YAxisKind::Integer => AxisScale::Integer,
        _ => AxisScale::Linear,
    };
    // Only the first point of a diverged pinned run affects the bounds; the rest would flatten the other curves.
    let pinned_points = pinned_curves
        .iter()
        .flat_map(|curve| curve.points.iter().take(if curve.has_diverged { 1 } else { usize::MAX }));
    let scaled_points = curve_points.iter().flatten().chain(pinned_points).map(|&point| apply_y_scale(point, y_scale));
    let data_bounds = Bounds::from_points(scaled_points).unwrap_or(Bounds::new([0.0; 2], [0.0; 2]));
    let is_zero_based = y_axis_kind != YAxisKind::Signed && y_scale != AxisScale::Log;
    let bounds = compute_rounded_bounds(data_bounds, is_zero_based, y_scale);

    let x_axis = Axis::new(t!("axis.step"), AxisScale::Integer);
    let mut figure = Figure::new_plot(x_axis, Axis::new(y_label, y_scale), bounds);
    let layout = PlotLayout { bounds, y_scale, steps_per_pixel: context.compute_pixel_size(bounds)[0] };
    add_pinned_curves(&mut figure, context, &layout, &pinned_curves);
    for (curve, points) in curves.iter().zip(&curve_points).rev() {
        add_curve(&mut figure, &layout, points, curve.stroke, run.get_step_count());
    }

    let mut curve_names: Vec<_> = curves.iter().map(|curve| curve.name.clone()).collect();
    if !pinned_curves.is_empty() {
        curve_names[0] = t!("compare.tagged", tag = t!("compare.now"), label = current_run_label);
    }
    let legend_entries: Vec<_> = (0..curves.len())
        .filter(|&index| curve_points[index].iter().any(|point| point[1].is_finite()))
        .map(|index| (Swatch::Line(curves[index].stroke), curve_names[index].clone()))
        .collect();
    if legend_entries.len() + pinned_curves.len() > 1 {
        figure.legend.splice(0..0, legend_entries);
    }

    let mut named_curves: Vec<_> = curve_names.into_iter().zip(curve_points).collect();
    named_curves.extend(pinned_curves.into_iter().map(|curve| (curve.legend_label, curve.points)));
    figure.tooltip_provider = Some(build_tooltip_provider(named_curves));
    figure
}

/// Converts `[step, value]` to plot coordinates.
fn apply_y_scale([step, value]: Point, y_scale: AxisScale) -> Point {
    [step, if y_scale == AxisScale::Log { value.log10() } else { value }]
}

/// The mapping from curve points to the plot area.
struct PlotLayout {
    bounds: Bounds,
    y_scale: AxisScale,
    steps_per_pixel: f64,
}

impl PlotLayout {
    fn build_polyline(&self, points: &[Point], stroke: Stroke) -> Shape {
        let scaled_points = points.iter().map(|&point| apply_y_scale(point, self.y_scale));
        Shape::Polyline(downsample_min_max(scaled_points, self.steps_per_pixel), stroke)
    }

    /// The plot coordinates of `point`, or `None` if its scaled value is not finite.
    fn project_point(&self, point: Point) -> Option<Point> {
        let position = apply_y_scale(point, self.y_scale);
        position[1].is_finite().then_some(position)
    }
}

/// Adds a curve of the current run: opaque through `current_step`, with a marker there, and translucent after it.
fn add_curve(figure: &mut Figure, layout: &PlotLayout, points: &[Point], stroke: Stroke, current_step: u64) {
    let past_point_count = points.partition_point(|point| point[0] <= current_step as f64);
    let past_points = &points[..past_point_count];
    let future_points = &points[past_point_count.saturating_sub(1)..];
    let future_stroke = Stroke { color: stroke.color.multiply_alpha(0.25), ..stroke };
    figure.add_shape(layout.build_polyline(future_points, future_stroke));
    figure.add_shape(layout.build_polyline(past_points, stroke));
    if let Some(position) = past_points.last().and_then(|&point| layout.project_point(point)) {
        figure.add_shape(Shape::new_marker(position, MarkerShape::Circle, 3.0, stroke.color));
    }
}

/// The curve of a pinned run.
struct PinnedCurve {
    /// Drawn at the end of the curve, so that the curve is not identified by color alone.
    end_label: Text,
    legend_label: Text,
    stroke: Stroke,
    points: Vec<Point>,
    has_diverged: bool,
}

/// The stroke of the pinned run at `pinned_index`. The palette colors of the current run's curves are assigned last.
pub fn get_pinned_run_stroke(pinned_index: usize, palette: &Palette) -> Stroke {
    const PALETTE_INDICES: [usize; 6] = [2, 3, 5, 4, 0, 1];
    let color = palette.get_class_color(PALETTE_INDICES[pinned_index % PALETTE_INDICES.len()]);
    Stroke { is_dashed: pinned_index >= PALETTE_INDICES.len(), ..Stroke::new(1.4, color) }
}

/// Returns the label that distinguishes the current run, and `curve` for each pinned run of the same model.
fn build_pinned_curves(context: &ViewContext, curve: &Curve) -> (Text, Vec<PinnedCurve>) {
    let has_same_model = |run: &Run| run.get_config_at_current_step().model_kind == context.get_config().model_kind;
    let pinned_runs: Vec<_> =
        context.pinned_runs.iter().enumerate().filter(|(_, pinned_run)| has_same_model(&pinned_run.run)).collect();
    let runs: Vec<_> = pinned_runs.iter().map(|(_, pinned_run)| &*pinned_run.run).chain([context.run]).collect();
    let mut run_labels = compare::build_run_labels(&runs);
    let current_run_label = run_labels.pop().unwrap_or_default();

    let build_pinned_curve = |((pinned_index, pinned_run), run_label): ((usize, &PinnedRun), Text)| {
        let run = &pinned_run.run;
        let mut points = collect_curve_points(run, curve, None);
        points.truncate(run.get_history().count_rows_through_step(run.get_step_count()));
        PinnedCurve {
            end_label: pinned_run.label.clone(),
            legend_label: t!("compare.tagged", tag = pinned_run.label.clone(), label = run_label),
            stroke: get_pinned_run_stroke(pinned_index, context.palette),
            points,
            has_diverged: run.get_stop_reason() == Some(StopReason::Diverged),
        }
    };
    (current_run_label, pinned_runs.into_iter().zip(run_labels).map(build_pinned_curve).collect())
}

/// Adds each pinned curve with its legend entry and end label. Overlapping end labels are shifted left.
fn add_pinned_curves(figure: &mut Figure, context: &ViewContext, layout: &PlotLayout, pinned_curves: &[PinnedCurve]) {
    let mut label_pixel_positions: Vec<Point> = Vec::new();
    for curve in pinned_curves {
        figure.add_shape(layout.build_polyline(&curve.points, curve.stroke));
        figure.legend.push((Swatch::Line(curve.stroke), curve.legend_label.clone()));
        let Some(endpoint) = curve.points.iter().rev().find_map(|&point| layout.project_point(point)) else { continue };
        let pixel_position =
            [0, 1].map(|axis| layout.bounds.normalize_point(endpoint)[axis] * context.frame_size[axis]);
        let overlap_count =
            label_pixel_positions.iter().filter(|&&other| compute_distance(other, pixel_position) < 10.0).count();
        let label = Shape::new_label(endpoint, curve.end_label.clone(), context.palette.foreground)
            .with_font_size(10.0)
            .with_anchor(TextAnchor::Right, [-8.0 * overlap_count as f64, 7.0]);
        figure.add_shape(label);
        label_pixel_positions.push(pixel_position);
    }
}

/// Returns `[step, value]` for each history row.
/// `current_metrics` adds a point for the current step, which the history may not have recorded.
fn collect_curve_points(run: &Run, curve: &Curve, current_metrics: Option<&[f64]>) -> Vec<Point> {
    let history = run.get_history();
    let compute_point = |step: u64, values| [step as f64, (curve.compute_value)(MetricsRow { history, values })];
    let mut points: Vec<_> =
        history.get_steps().iter().enumerate().map(|(row, &step)| compute_point(step, history.get_row(row))).collect();
    if let Some(values) = current_metrics {
        let current_step = run.get_step_count();
        points.insert(history.count_rows_through_step(current_step), compute_point(current_step, values));
    }
    points
}

/// Expands `data_bounds` to round numbers, so that the axes change rarely during a run, and adds margins.
fn compute_rounded_bounds(data_bounds: Bounds, is_zero_based: bool, y_scale: AxisScale) -> Bounds {
    const MANTISSAS: [f64; 6] = [1.0, 1.5, 2.0, 3.0, 5.0, 7.5];
    let max_reached_step = data_bounds.max[0];
    let power_of_ten = 10f64.powf(max_reached_step.max(10.0).log10().floor());
    let mantissa = MANTISSAS.into_iter().find(|mantissa| mantissa * power_of_ten >= max_reached_step).unwrap_or(10.0);
    let x_max = mantissa * power_of_ten;

    let min_value = if is_zero_based { 0.0 } else { data_bounds.min[1] };
    let max_value = data_bounds.max[1];
    let is_range_significant = max_value - min_value > 1e-12 * max_value.abs();
    let value_span = if is_range_significant { max_value - min_value } else { max_value.abs().max(1.0) };
    let min_tick_interval = if y_scale == AxisScale::Linear { 0.0 } else { 1.0 };
    let tick_interval = ticks::round_up_to_nice_number(value_span / 5.0).max(min_tick_interval);
    let y_min = (min_value / tick_interval).floor() * tick_interval;
    let y_max = ((max_value / tick_interval).ceil() * tick_interval).max(y_min + tick_interval);
    let y_margin = 0.06 * (y_max - y_min);
    Bounds::new([-0.02 * x_max, 1.04 * x_max], [y_min - y_margin, y_max + y_margin])
}

/// Keeps the minimum and the maximum of each pixel column, in their original order. Drops non-finite values.
fn downsample_min_max(points: impl Iterator<Item = Point>, steps_per_pixel: f64) -> Vec<Point> {
    let points: Vec<_> = points.filter(|point| point[1].is_finite()).collect();
    let columns = points.chunk_by(|a, b| (a[0] / steps_per_pixel) as u64 == (b[0] / steps_per_pixel) as u64);
    let find_extrema = |column: &[Point]| {
        let compare_values = |a: &usize, b: &usize| column[*a][1].total_cmp(&column[*b][1]);
        let min_index = (0..column.len()).min_by(compare_values).unwrap_or(0);
        let max_index = (0..column.len()).max_by(compare_values).unwrap_or(0);
        [column[min_index.min(max_index)], column[min_index.max(max_index)]]
    };
    let mut extrema: Vec<_> = columns.flat_map(find_extrema).collect();
    extrema.dedup();
    extrema
}

/// The tooltip lists each curve's value at the recorded step nearest to the pointer.
fn build_tooltip_provider(named_curves: Vec<(Text, Vec<Point>)>) -> TooltipProvider {
    Arc::new(move |[pointer_x, _]| {
        let steps = named_curves.iter().flat_map(|(_, points)| points).map(|point| point[0]);
        let nearest_step = steps.min_by(|a, b| (a - pointer_x).abs().total_cmp(&(b - pointer_x).abs()))?;
        let mut lines = vec![t!("tip.step", step = nearest_step as u64)];
        lines.extend(named_curves.iter().filter_map(|(name, points)| {
            let [_, value] = points.iter().rfind(|point| point[0] == nearest_step && point[1].is_finite())?;
            Some(t!("curves.value", name = name.clone(), value = number::format_round_trip(*value)))
        }));
        Some((Text::join_parts(lines, "\n"), None))
    })
}

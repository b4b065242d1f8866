//! A metric against one sweep axis: the mean over the seeds, their range, and each run.

use super::context::{BOTTOM_MARGIN, ChartContext, TrialGroup, compute_min_max, needs_log_scale};
use crate::explain::HighlightId;
use crate::export::results;
use crate::figure::{AxisScale, Bounds, Figure, MarkerShape, Shape, Stroke, Swatch, TextAnchor, ticks};
use crate::settings::SettingValue;
use crate::t;

/// A sweep with more runs shows only their range, and no marker for each run.
const MAX_RUN_MARKER_COUNT: usize = 600;
/// The margins around the plot area, in pixels.
const LEFT_MARGIN: f64 = 60.0;
const RIGHT_MARGIN: f64 = 8.0;
const TOP_MARGIN: f64 = 24.0;
/// The ratios of the largest to the smallest value from which the x axis and the y axis are logarithmic.
const MIN_X_LOG_SCALE_RATIO: f64 = 12.0;
const MIN_Y_LOG_SCALE_RATIO: f64 = 100.0;

/// A trial group and its x in axis coordinates, drawn as one column of marks.
type PositionedGroup<'a> = (f64, &'a TrialGroup);

/// Maps axis coordinates, which are log₁₀ of the values on a logarithmic axis, to pixels.
struct PlotTransform {
    y_scale: AxisScale,
    axis_bounds: Bounds,
    pixel_bounds: Bounds,
}

impl PlotTransform {
    fn new(context: &ChartContext, x_coordinates: &[f64], is_numeric: bool) -> Self {
        let [width, height] = context.size;
        let metric_values = context.groups.iter().flat_map(|group| &group.metric_values).copied();
        let metric_range = compute_min_max(metric_values).unwrap_or([0.0, 1.0]);
        let (y_scale, y_range) = if needs_log_scale(metric_range, MIN_Y_LOG_SCALE_RATIO) {
            (AxisScale::Log, metric_range.map(f64::log10))
        } else {
            (AxisScale::Linear, metric_range)
        };
        let [min_x, max_x] = compute_min_max(x_coordinates.iter().copied()).unwrap_or_default();
        let x_margin = if is_numeric { 0.0 } else { 0.4 };
        Self {
            y_scale,
            axis_bounds: Bounds::new([min_x - x_margin, max_x + x_margin], y_range).with_padding(0.07),
            pixel_bounds: Bounds::new([LEFT_MARGIN, width - RIGHT_MARGIN], [BOTTOM_MARGIN, height - TOP_MARGIN]),
        }
    }

    fn to_pixels(&self, x: f64, y: f64) -> [f64; 2] {
        self.pixel_bounds.denormalize_point(self.axis_bounds.normalize_point([x, y]))
    }

    /// The pixel position of an unscaled metric `value` at `x`.
    fn project_metric(&self, x: f64, value: f64) -> [f64; 2] {
        self.to_pixels(x, if self.y_scale == AxisScale::Log { value.log10() } else { value })
    }

    /// The pixel positions of the smallest and the largest metric value of a column.
    fn project_range(&self, (x, group): PositionedGroup) -> Option<[[f64; 2]; 2]> {
        Some(group.compute_range()?.map(|value| self.project_metric(x, value)))
    }
}

/// The x of each group in axis coordinates, and whether the axis is numeric. A categorical axis uses the indices.
fn compute_x_coordinates(context: &ChartContext) -> (Vec<f64>, bool) {
    let get_number = |value: &SettingValue| match value.as_slice() {
        Some([item]) => item.as_f64(),
        _ => value.as_f64(),
    };
    let axis = context.chart.sweep.config.axes.first();
    let Some(numbers) = axis.and_then(|axis| axis.values.iter().map(get_number).collect::<Option<Vec<_>>>()) else {
        return ((0..context.groups.len()).map(|index| index as f64).collect(), false);
    };
    let is_log_scale =
        compute_min_max(numbers.iter().copied()).is_some_and(|range| needs_log_scale(range, MIN_X_LOG_SCALE_RATIO));
    (if is_log_scale { numbers.into_iter().map(f64::log10).collect() } else { numbers }, true)
}

pub(super) fn build_line_chart(context: &ChartContext) -> Figure {
    let (x_coordinates, is_numeric) = compute_x_coordinates(context);
    let transform = PlotTransform::new(context, &x_coordinates, is_numeric);
    let mut columns: Vec<PositionedGroup> = x_coordinates.into_iter().zip(&context.groups).collect();
    columns.sort_by(|(a, _), (b, _)| a.total_cmp(b));

    let mut figure = Figure::new_diagram(Bounds::from_size(context.size));
    add_axes(&mut figure, context, &transform, &columns);
    if is_numeric {
        add_band_and_mean_line(&mut figure, context, &transform, &columns);
    }
    for &column in &columns {
        add_column_marks(&mut figure, context, &transform, column);
    }
    if context.chart.sweep.config.seed_count > 1 {
        let color = context.palette.get_positive_color();
        figure.legend.push((Swatch::Marker(MarkerShape::Diamond, color), t!("sweep.mean")));
        figure.legend.push((Swatch::Patch(color.multiply_alpha(0.25)), t!("sweep.spread")));
    }
    context.add_diverged_legend_entry(&mut figure);
    figure
}

/// Adds the grid lines, the border, the axis titles and the tick labels.
fn add_axes(figure: &mut Figure, context: &ChartContext, transform: &PlotTransform, columns: &[PositionedGroup]) {
    let ChartContext { chart, palette, .. } = context;
    let PlotTransform { y_scale, axis_bounds, pixel_bounds } = *transform;
    let left = pixel_bounds.min[0];
    let tick_spacing = ticks::compute_spacing(y_scale, axis_bounds.get_size()[1], pixel_bounds.get_size()[1], false);
    for tick in ticks::iter_positions(axis_bounds.min[1], axis_bounds.max[1], tick_spacing) {
        let [_, y] = transform.to_pixels(0.0, tick);
        figure.add_shape(Shape::Polyline(vec![[left, y], [pixel_bounds.max[0], y]], Stroke::new(0.8, palette.border)));
        let text = ticks::format_label(y_scale, tick, tick_spacing);
        let label = Shape::new_label([left, y], text, palette.muted_foreground);
        figure.add_shape(label.with_anchor(TextAnchor::Right, [-6.0, 0.0]));
    }
    let border_points = [pixel_bounds.get_corners().as_slice(), &[pixel_bounds.min]].concat();
    figure.add_shape(Shape::Polyline(border_points, Stroke::new(0.8, palette.muted_foreground)));
    let metric_label = results::get_result_label(&chart.metric_key);
    let y_title = Shape::new_label([left, context.size[1] - 11.0], metric_label, palette.foreground);
    figure.add_shape(y_title.with_anchor(TextAnchor::Left, [0.0; 2]));
    if let Some(axis) = chart.sweep.config.axes.first() {
        let position = [pixel_bounds.get_center()[0], 10.0];
        figure.add_shape(Shape::new_label(position, axis.spec.get_label(), palette.foreground));
    }
    let x_labels =
        columns.iter().map(|&(x, group)| (transform.to_pixels(x, 0.0)[0], context.format_axis_values(group, 0)));
    context.add_x_axis_labels(figure, BOTTOM_MARGIN - 2.0, x_labels);
}

/// Connects the ranges and the means of adjacent columns, leaving a gap at a column without values.
fn add_band_and_mean_line(
    figure: &mut Figure,
    context: &ChartContext,
    transform: &PlotTransform,
    columns: &[PositionedGroup],
) {
    let color = context.palette.get_positive_color();
    for &[left_column, right_column] in columns.array_windows() {
        if let Some([left_min, left_max]) = transform.project_range(left_column)
            && let Some([right_min, right_max]) = transform.project_range(right_column)
        {
            figure.add_shape(Shape::Polygon {
                vertices: vec![left_min, right_min, right_max, left_max],
                fill: color.multiply_alpha(0.14),
                outline: Stroke::NONE,
            });
        }
    }
    let mean_points =
        columns.iter().map(|&(x, group)| transform.project_metric(x, group.compute_mean().unwrap_or(f64::NAN)));
    figure.add_shape(Shape::Polyline(mean_points.collect(), Stroke::new(1.8, color)));
}

/// Adds a column's tick, its range, a ring for each run, its mean, and a cross if any run diverged.
fn add_column_marks(figure: &mut Figure, context: &ChartContext, transform: &PlotTransform, column: PositionedGroup) {
    let ChartContext { chart, palette, .. } = context;
    let (x, group) = column;
    let config = &chart.sweep.config;
    let color = palette.get_positive_color();
    let [pixel_x, _] = transform.to_pixels(x, 0.0);
    let bottom = transform.pixel_bounds.min[1];
    let tick_points = vec![[pixel_x, bottom], [pixel_x, bottom - 4.0]];
    figure.add_shape(Shape::Polyline(tick_points, Stroke::new(0.8, palette.muted_foreground)));
    let range_segments = Vec::from_iter(transform.project_range(column));
    figure.add_shape(Shape::Segments(range_segments, Stroke::new(1.0, color.multiply_alpha(0.5))));
    if config.seed_count > 1 && config.count_runs() <= MAX_RUN_MARKER_COUNT {
        for (run_index, trial) in
            chart.sweep.trials.iter().enumerate().skip(group.first_run_index).take(config.seed_count)
        {
            let Some(value) = trial.get_metric(&chart.metric_key) else { continue };
            figure
                .add_shape(Shape::new_ring(transform.project_metric(x, value), 2.5, Stroke::new(1.0, color)))
                .set_highlight_id(HighlightId::Handle(run_index))
                .set_tooltip(t!("sweep.seed_value", seed = trial.seed, value = context.format_metric(value)));
        }
    }
    let mean_marker = group
        .compute_mean()
        .map(|mean| Shape::new_marker(transform.project_metric(x, mean), MarkerShape::Diamond, 4.5, color));
    let cross_position = [pixel_x, transform.pixel_bounds.max[1] - 7.0];
    let diverged_marker =
        (group.diverged_count > 0).then(|| Shape::new_marker(cross_position, MarkerShape::Cross, 4.0, palette.error));
    for marker in mean_marker.into_iter().chain(diverged_marker) {
        figure.add_shape(marker).set_highlight_id(group.get_highlight_id()).set_tooltip(context.format_tooltip(group));
    }
}

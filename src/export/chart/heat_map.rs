//! The mean of a metric over several sweep axes: a row for each value of the first axis, and a column for each
//! combination of the others.

use super::context::{BOTTOM_MARGIN, ChartContext, TrialGroup, compute_min_max, get_diverged_label, needs_log_scale};
use crate::engine::compare::format_setting_value;
use crate::export::results;
use crate::figure::{Bounds, Color, Figure, MarkerShape, Shape, Stroke, Swatch, TextAnchor};
use crate::i18n::Text;
use crate::t;

const LINE_HEIGHT: f64 = 15.0;
const ROW_LABEL_PADDING: f64 = 12.0;
const MIN_LEFT_MARGIN: f64 = 30.0;
const RIGHT_MARGIN: f64 = 2.0;
const TOP_MARGIN: f64 = 22.0;
/// The ratio of the largest to the smallest mean from which the color scale is logarithmic.
const MIN_LOG_SCALE_RATIO: f64 = 30.0;

/// The positions of the cells, in pixels. Row 0 is at the top.
struct GridLayout {
    left: f64,
    top: f64,
    cell_size: [f64; 2],
    column_count: usize,
}

impl GridLayout {
    fn new(context: &ChartContext, row_labels: &[Text]) -> Self {
        let [width, height] = context.size;
        let row_count = row_labels.len();
        let column_count = context.groups.len() / row_count;
        let label_widths = row_labels.iter().map(|label| context.measure_text_width(label) + ROW_LABEL_PADDING);
        let left = label_widths.fold(MIN_LEFT_MARGIN, f64::max).min(width / 3.0);
        let top = height - TOP_MARGIN;
        let cell_size = [(width - left - RIGHT_MARGIN) / column_count as f64, (top - BOTTOM_MARGIN) / row_count as f64];
        Self { left, top, cell_size, column_count }
    }

    fn get_cell_center(&self, row: usize, column: usize) -> [f64; 2] {
        [self.left + (column as f64 + 0.5) * self.cell_size[0], self.top - (row as f64 + 0.5) * self.cell_size[1]]
    }

    /// The bounds of a cell, without the gap between cells.
    fn get_cell_bounds(&self, row: usize, column: usize) -> Bounds {
        let size = self.cell_size.map(|length| length - (length / 12.0).min(2.0));
        Bounds::from_center_size(self.get_cell_center(row, column), size)
    }
}

/// The best cell of each row is outlined, unless all of its means are equal.
pub(super) fn build_heat_map(context: &ChartContext) -> Figure {
    let ChartContext { chart, groups, palette, .. } = context;
    let row_axis = &chart.sweep.config.axes[0];
    let row_labels: Vec<_> = row_axis.values.iter().map(|value| format_setting_value(row_axis.spec, value)).collect();
    let layout = GridLayout::new(context, &row_labels);
    let mut figure = Figure::new_diagram(Bounds::from_size(context.size));
    add_axis_labels(&mut figure, context, &layout, row_labels);

    let mean_range = compute_mean_range(groups).unwrap_or_default();
    let is_log_scale = needs_log_scale(mean_range, MIN_LOG_SCALE_RATIO);
    let apply_scale = |value: f64| if is_log_scale { value.log10() } else { value };
    let [scaled_min, scaled_max] = mean_range.map(apply_scale);
    let compute_color = |value: f64| {
        let fraction = (apply_scale(value) - scaled_min) / (scaled_max - scaled_min).max(f64::MIN_POSITIVE);
        // The blend factor stays in 0.05..=0.6, so that every cell is visible and its label is legible.
        palette.background.lerp_color(palette.get_positive_color(), 0.05 + 0.55 * fraction)
    };
    let is_higher_better = results::is_percentage_metric(&chart.metric_key);
    for (row, row_groups) in groups.chunks(layout.column_count).enumerate() {
        let best_mean = compute_mean_range(row_groups)
            .filter(|[min, max]| min < max)
            .map(|[min, max]| if is_higher_better { max } else { min });
        for (column, group) in row_groups.iter().enumerate() {
            let bounds = layout.get_cell_bounds(row, column);
            let mean = group.compute_mean();
            let fill = mean.map_or(palette.control_background, compute_color);
            figure
                .add_shape(Shape::new_rectangle(bounds, fill, Stroke::NONE))
                .set_highlight_id(group.get_highlight_id())
                .set_tooltip(context.format_tooltip(group));
            if best_mean.is_some() && mean == best_mean {
                let outline_size = bounds.get_size().map(|length| (length - 2.0).max(1.0));
                let outline = Bounds::from_center_size(bounds.get_center(), outline_size);
                figure.add_shape(Shape::new_rectangle(
                    outline,
                    Color::TRANSPARENT,
                    Stroke::new(1.8, palette.foreground),
                ));
            }
            add_cell_annotations(&mut figure, context, &layout, group, bounds);
        }
    }

    let mut legend_values = mean_range.to_vec();
    legend_values.dedup();
    for value in legend_values {
        figure.legend.push((Swatch::Patch(compute_color(value)), context.format_metric(value)));
    }
    context.add_diverged_legend_entry(&mut figure);
    figure.caption = t!(if is_higher_better { "sweep.greatest_framed" } else { "sweep.least_framed" });
    figure
}

fn compute_mean_range(groups: &[TrialGroup]) -> Option<[f64; 2]> {
    compute_min_max(groups.iter().filter_map(TrialGroup::compute_mean))
}

/// Adds the axis titles, and as many row and column labels as fit.
fn add_axis_labels(figure: &mut Figure, context: &ChartContext, layout: &GridLayout, row_labels: Vec<Text>) {
    let ChartContext { chart, groups, palette, .. } = context;
    let [width, height] = context.size;
    let axes = &chart.sweep.config.axes;
    let row_title = Shape::new_label([0.0, height - 10.0], axes[0].spec.get_label(), palette.foreground);
    figure.add_shape(row_title.with_anchor(TextAnchor::Left, [0.0; 2]));
    let column_title = Text::join_parts(axes[1..].iter().map(|axis| axis.spec.get_label()), " · ");
    figure.add_shape(Shape::new_label([layout.left.midpoint(width), 9.0], column_title, palette.foreground));
    let row_stride = (LINE_HEIGHT / layout.cell_size[1]).ceil() as usize;
    for (row, text) in row_labels.into_iter().enumerate().step_by(row_stride) {
        let label = Shape::new_label([layout.left, layout.get_cell_center(row, 0)[1]], text, palette.muted_foreground);
        figure.add_shape(label.with_anchor(TextAnchor::Right, [-7.0, 0.0]));
    }
    let column_labels = (0..layout.column_count)
        .map(|column| (layout.get_cell_center(0, column)[0], context.format_axis_values(&groups[column], 1)));
    context.add_x_axis_labels(figure, BOTTOM_MARGIN, column_labels);
}

/// Adds the mean of `group` if it fits in the cell, and a cross in the corner if any of its runs diverged.
fn add_cell_annotations(
    figure: &mut Figure,
    context: &ChartContext,
    layout: &GridLayout,
    group: &TrialGroup,
    bounds: Bounds,
) {
    let [cell_width, cell_height] = layout.cell_size;
    let text = match group.compute_mean() {
        Some(mean) => context.format_metric(mean),
        None if group.diverged_count > 0 => get_diverged_label(),
        None => "—".into(),
    };
    if cell_height >= LINE_HEIGHT && context.measure_text_width(&text) + 4.0 <= cell_width {
        figure.add_shape(Shape::new_label(bounds.get_center(), text, context.palette.foreground));
    }
    if group.diverged_count > 0 {
        let inset = (cell_width.min(cell_height) / 2.0).min(9.0);
        let position = bounds.max.map(|coordinate| coordinate - inset);
        figure.add_shape(Shape::new_marker(position, MarkerShape::Cross, 0.4 * inset, context.palette.error));
    }
}

//! The statistics, labels and tooltips that the line chart and the heat map share.

use crate::engine::compare::format_setting_value;
use crate::engine::sweep::{Sweep, SweepChart};
use crate::explain::HighlightId;
use crate::export::results;
use crate::figure::svg::{self, FontWeight};
use crate::figure::{Bounds, Figure, MarkerShape, Palette, Shape, Swatch};
use crate::i18n::{Language, Text};
use crate::models::StopReason;
use crate::t;

/// The height in pixels below the plot area, for two lines of tick labels and the axis title.
pub(super) const BOTTOM_MARGIN: f64 = 52.0;

/// The trials of one combination of axis values, one for each seed.
pub(super) struct TrialGroup {
    pub first_run_index: usize,
    /// The plotted metric of each trial that has it.
    pub metric_values: Vec<f64>,
    pub diverged_count: usize,
}

impl TrialGroup {
    /// Divides each value before summing, so that the sum cannot overflow.
    pub fn compute_mean(&self) -> Option<f64> {
        self.metric_values.iter().map(|value| value / self.metric_values.len() as f64).reduce(|a, b| a + b)
    }

    pub fn compute_range(&self) -> Option<[f64; 2]> {
        compute_min_max(self.metric_values.iter().copied())
    }

    pub fn get_highlight_id(&self) -> HighlightId {
        HighlightId::Handle(self.first_run_index)
    }
}

pub(super) fn compute_min_max(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    Bounds::from_points(values.map(|value| [value; 2])).map(|bounds| [bounds.min[0], bounds.max[0]])
}

/// Whether the range is positive and `max / min` is at least `min_ratio`.
pub(super) fn needs_log_scale([min, max]: [f64; 2], min_ratio: f64) -> bool {
    min > 0.0 && max >= min_ratio * min
}

pub(super) fn get_diverged_label() -> Text {
    results::get_stop_reason_label(StopReason::Diverged.as_str())
}

pub(super) struct ChartContext<'a> {
    pub chart: &'a SweepChart,
    /// In run index order.
    pub groups: Vec<TrialGroup>,
    /// The width and height in pixels.
    pub size: [f64; 2],
    pub palette: &'a Palette,
    language: Language,
}

impl<'a> ChartContext<'a> {
    pub fn new(chart: &'a SweepChart, size: [f64; 2], palette: &'a Palette, language: Language) -> Self {
        let Sweep { config, trials } = &*chart.sweep;
        let groups = trials.chunks(config.seed_count).enumerate().map(|(group_index, trials)| TrialGroup {
            first_run_index: group_index * config.seed_count,
            metric_values: trials.iter().filter_map(|trial| trial.get_metric(&chart.metric_key)).collect(),
            diverged_count: trials.iter().filter(|trial| trial.has_diverged()).count(),
        });
        Self { chart, groups: groups.collect(), size, palette, language }
    }

    pub fn count_diverged_runs(&self) -> usize {
        self.groups.iter().map(|group| group.diverged_count).sum()
    }

    pub fn measure_text_width(&self, text: &Text) -> f64 {
        svg::measure_text_width(&text.localize_spans(self.language), Shape::DEFAULT_FONT_SIZE, FontWeight::Regular)
    }

    /// Formats a `value` of the plotted metric.
    pub fn format_metric(&self, value: f64) -> Text {
        results::format_metric(&self.chart.metric_key, value)
    }

    /// The values of `group` on the sweep axes from `first_axis_index` on.
    pub fn format_axis_values(&self, group: &TrialGroup, first_axis_index: usize) -> Text {
        let config = &self.chart.sweep.config;
        let axis_values = config.axes.iter().zip(config.get_axis_values(group.first_run_index)).skip(first_axis_index);
        Text::join_parts(axis_values.map(|(axis, value)| format_setting_value(axis.spec, value)), " · ")
    }

    /// Adds `labels`, given in ascending x order, below `axis_y`. A label that would overlap the previous one moves to
    /// a second line, and is omitted if it overlaps there too.
    pub fn add_x_axis_labels(&self, figure: &mut Figure, axis_y: f64, labels: impl Iterator<Item = (f64, Text)>) {
        const FIRST_LINE_OFFSET: f64 = 12.0;
        const LINE_HEIGHT: f64 = 14.0;
        const MIN_LABEL_GAP: f64 = 6.0;
        let mut line_ends = [f64::MIN; 2];
        for (x, text) in labels {
            let half_width = self.measure_text_width(&text) / 2.0;
            let x = x.min(self.size[0] - half_width);
            if let Some(line_index) = line_ends.iter().position(|&line_end| x - half_width > line_end) {
                let y = axis_y - FIRST_LINE_OFFSET - LINE_HEIGHT * line_index as f64;
                figure.add_shape(Shape::new_label([x, y], text, self.palette.muted_foreground));
                line_ends[line_index] = x + half_width + MIN_LABEL_GAP;
            }
        }
    }

    /// Adds the legend entry of the cross marker, if any run diverged.
    pub fn add_diverged_legend_entry(&self, figure: &mut Figure) {
        if self.count_diverged_runs() > 0 {
            figure.legend.push((Swatch::Marker(MarkerShape::Cross, self.palette.error), get_diverged_label()));
        }
    }

    /// The axis values of `group`, the mean and range of its metric, and the number of its diverged runs.
    pub fn format_tooltip(&self, group: &TrialGroup) -> Text {
        let config = &self.chart.sweep.config;
        let mut lines = vec![config.describe_run(group.first_run_index)];
        if let Some(mean) = group.compute_mean() {
            let metric_label = results::get_result_label(&self.chart.metric_key);
            lines.push(t!("tip.value", name = metric_label, value = self.format_metric(mean)));
        }
        if let Some([min, max]) = group.compute_range().filter(|_| group.metric_values.len() > 1) {
            lines.push(t!("sweep.range", low = self.format_metric(min), high = self.format_metric(max)));
        }
        if group.diverged_count > 0 {
            lines.push(t!("sweep.diverged", count = group.diverged_count, runs = config.seed_count));
        }
        Text::join_parts(lines, "\n")
    }
}

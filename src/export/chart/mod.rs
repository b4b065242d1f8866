//! The chart of a sweep: a line chart for up to one axis, and a heat map for more.
//!
//! Figure coordinates are pixels with y pointing up, and the [`HighlightId::Handle`] of a mark holds its run index.
//!
//! [`HighlightId::Handle`]: crate::explain::HighlightId::Handle

mod context;
mod heat_map;
mod line_chart;

use std::sync::Arc;

use context::ChartContext;

use super::results;
use crate::engine::sweep::{Sweep, SweepChart};
use crate::figure::page::Page;
use crate::figure::svg::SvgDocument;
use crate::figure::{Figure, Palette};
use crate::i18n::{Language, Text};
use crate::t;

impl SweepChart {
    /// The width and height in pixels of an exported chart.
    pub const DEFAULT_FRAME_SIZE: [f64; 2] = [600.0, 340.0];

    /// `metric_key` defaults to the first of [`Sweep::list_metric_keys`].
    pub fn new(sweep: Sweep, metric_key: Option<&str>) -> Self {
        Self { metric_key: metric_key.unwrap_or_else(|| sweep.list_metric_keys()[0]).into(), sweep: Arc::new(sweep) }
    }

    /// Names the metric and the varied settings, or the seed if there are no axes.
    pub fn format_title(&self) -> Text {
        let axis_labels =
            Text::join_parts(self.sweep.config.axes.iter().map(|axis| axis.spec.get_label()), t!("sweep.and"));
        let varied_label = if axis_labels.is_empty() { t!("setting.seed") } else { axis_labels };
        t!("sweep.title", measure = results::get_result_label(&self.metric_key), varied = varied_label)
    }

    /// Builds the chart for a frame of `size` pixels. `language` determines the widths of its labels.
    pub fn build_figure(&self, size: [f64; 2], palette: &Palette, language: Language) -> Figure {
        let Sweep { config, trials } = &*self.sweep;
        let context = ChartContext::new(self, size, palette, language);
        let mut figure = if config.axes.len() > 1 {
            heat_map::build_heat_map(&context)
        } else {
            line_chart::build_line_chart(&context)
        };
        let diverged_count = context.count_diverged_runs();
        let sentences = [
            Some(figure.caption).filter(|caption| !caption.is_empty()),
            (config.seed_count > 1).then(|| t!("sweep.mean_of", seeds = config.seed_count)),
            (diverged_count > 0).then(|| t!("sweep.diverged", count = diverged_count, runs = trials.len())),
        ];
        figure.caption = Text::join_parts(sentences.into_iter().flatten(), " ");
        figure
    }

    /// Renders the chart at [`Self::DEFAULT_FRAME_SIZE`], under its title and `subtitle`.
    pub fn render_svg(&self, subtitle: Text, palette: &'static Palette, language: Language) -> SvgDocument {
        let page = Page { title: self.format_title(), subtitle, language, palette };
        page.render_figure(&self.build_figure(Self::DEFAULT_FRAME_SIZE, palette, language), Self::DEFAULT_FRAME_SIZE)
    }
}

//! The report sections with numbered figures: the views of the run, and the sweeps.

use rayon::prelude::*;

use super::builder::{MAX_TABLE_COLUMN_COUNT, MAX_TABLE_ROW_COUNT, ReportBuilder};
use crate::engine::ProgressScope;
use crate::engine::compare::format_setting;
use crate::engine::sweep::{SweepChart, SweepConfig};
use crate::error::Result;
use crate::explain::DocumentRenderer;
use crate::export::image_file::{self, TableExcerpt};
use crate::export::results::SweepTable;
use crate::i18n::Text;
use crate::settings::SettingSpec;
use crate::t;
use crate::views::{self, Table, View, ViewContent, ViewContext, ViewLocation};

/// The views whose content is already in another section or figure.
const REDUNDANT_VIEW_NAMES: [&str; 3] = ["steps", "points", "large-network"];
/// The CSS class of a full-width figure.
const MAIN_FIGURE_CLASS: &str = "main";

impl ReportBuilder<'_> {
    /// The main figure, then the other nonempty figures in two columns, then the tables.
    pub fn render_views_section(&mut self, progress: ProgressScope) -> Result<String> {
        let mut views = views::list_available_views(&self.context);
        views.retain(|view| !REDUNDANT_VIEW_NAMES.contains(&view.name));
        let main_view = views[0];
        // A half-width figure gets a smaller frame, so that its text is not scaled down until it is illegible.
        let get_frame_size = |view: &View| match view.location {
            _ if view.name == main_view.name => image_file::get_default_frame_size(view),
            ViewLocation::PlotRow => [360.0, 210.0],
            ViewLocation::Canvas | ViewLocation::SidePanel => [420.0, 300.0],
        };
        let build_content = |(view, scope): (&&View, ProgressScope)| {
            scope.check_cancellation()?;
            Ok((view.build_content)(&ViewContext { frame_size: get_frame_size(view), ..self.context }))
        };
        let contents: Vec<_> =
            views.par_iter().zip(progress.split_evenly(views.len())).map(build_content).collect::<Result<_>>()?;
        let mut figure_elements = Vec::new();
        let mut tables_html = String::new();
        for (view, content) in views.into_iter().zip(contents) {
            match content {
                ViewContent::Figure(figure) if figure.marks.is_empty() => {}
                ViewContent::Figure(figure) => {
                    let css_class = if figure_elements.is_empty() { MAIN_FIGURE_CLASS } else { "" };
                    let document = self.render_svg(&figure, get_frame_size(view));
                    figure_elements.push(self.render_figure(css_class, &document, view.get_title(), Text::Empty));
                }
                ViewContent::Table(table) => tables_html += &self.render_view_table(view, &table),
            }
        }
        let (main_elements, other_elements) = figure_elements.split_at(figure_elements.len().min(1));
        let body_html = format!(
            "{}<div class=\"figures\">\n{}</div>\n{tables_html}",
            main_elements.concat(),
            other_elements.concat()
        );
        Ok(self.render_section(t!("report.figures"), body_html))
    }

    fn render_view_table(&self, view: &View, table: &Table) -> String {
        let TableExcerpt { rows, caption } =
            TableExcerpt::from_table(table, MAX_TABLE_ROW_COUNT, MAX_TABLE_COLUMN_COUNT);
        self.renderer.render_heading(&view.get_title())
            + &self.renderer.render_table(&rows)
            + &self.renderer.render_html_element("small", &caption)
    }

    /// The chart and the table of each sweep.
    pub fn render_sweeps_section(&mut self) -> String {
        let mut body_html = String::new();
        for chart in &self.export_source.sweep_charts {
            let figure =
                chart.build_figure(SweepChart::DEFAULT_FRAME_SIZE, self.context.palette, self.export_source.language);
            let document = self.render_svg(&figure, SweepChart::DEFAULT_FRAME_SIZE);
            let description = self.format_config_differences(&chart.sweep.config);
            body_html += &self.render_figure(MAIN_FIGURE_CLASS, &document, chart.format_title(), description);
            body_html += &self.render_sweep_table(chart);
        }
        self.render_section(t!("report.sweeps"), body_html)
    }

    fn render_sweep_table(&self, chart: &SweepChart) -> String {
        const MAX_RUN_COUNT: usize = 120;
        let table = SweepTable::new(&chart.sweep);
        let run_count = chart.sweep.trials.len();
        let mut rows = vec![table.list_column_headers()];
        rows.extend((0..run_count.min(MAX_RUN_COUNT)).map(|run_index| table.format_row(run_index)));
        let truncation_note =
            (run_count > MAX_RUN_COUNT).then(|| t!("export.rows_shown", shown = MAX_RUN_COUNT, count = run_count));
        self.renderer.render_table(&rows)
            + &self.renderer.render_html_element("small", &truncation_note.unwrap_or_default())
    }

    /// The model, settings and data in which the sweep's base config differs from the current one, except for its axes.
    fn format_config_differences(&self, sweep_config: &SweepConfig) -> Text {
        let base_config = &sweep_config.base_config;
        let current_config = self.context.get_config();
        let is_changed = |spec: &&SettingSpec| {
            sweep_config.axes.iter().all(|axis| axis.spec.key != spec.key)
                && base_config.explicit_settings.get_value(spec.key)
                    != current_config.explicit_settings.get_value(spec.key)
                && base_config.resolved_settings.get_value(spec.key)
                    != current_config.resolved_settings.get_value(spec.key)
        };
        let mut parts = Vec::new();
        if base_config.model_kind != current_config.model_kind {
            parts.push(base_config.model_kind.get_display_name());
        }
        for spec in base_config.model_kind.iter_setting_specs().filter(is_changed) {
            parts.push(format_setting(spec, base_config.resolved_settings.get_value(spec.key)));
        }
        if !base_config.data.has_same_content(&current_config.data) {
            parts.push(t!("compare.samples", count = base_config.data.count_samples()));
        }
        if parts.is_empty() {
            Text::Empty
        } else {
            t!("report.sweep_base", settings = Text::join_parts(parts, t!("list.comma")))
        }
    }
}

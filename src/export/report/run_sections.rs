//! The report sections on the run: its first steps, its results and diagnostics, and the comparison with pinned runs.

use serde_json::Value as Json;

use super::builder::{MAX_TABLE_ROW_COUNT, ReportBuilder};
use crate::engine::ProgressScope;
use crate::error::Result;
use crate::explain::{DetailLimits, DocumentRenderer};
use crate::export::solution::{InclusiveStepRange, WorkedSolution};
use crate::export::{ExportOptions, results};
use crate::i18n::Text;
use crate::{t, views};

impl ReportBuilder<'_> {
    /// The worked solution of `options.step_range`. By default, it explains 3 steps and tabulates
    /// the first [`MAX_TABLE_ROW_COUNT`].
    pub fn render_steps_section(&self, options: &ExportOptions, progress: ProgressScope) -> Result<String> {
        let last_step = self.context.run.get_step_count().min(MAX_TABLE_ROW_COUNT as u64);
        if last_step == 0 && options.step_range.is_none() {
            return Ok(String::new());
        }
        let step_range = options.step_range.unwrap_or(InclusiveStepRange { first: 1, last: last_step });
        let mut solution = WorkedSolution {
            title: t!("report.steps"),
            introduction: Text::Empty,
            ..WorkedSolution::new(self.export_source, Some(step_range), options.decimal_places)
        };
        if options.step_range.is_none() {
            solution.max_detailed_step_count = 3;
            solution.detail_limits = DetailLimits { max_equations: 6, max_terms: 8 };
        }
        solution.render_to_string(&self.renderer, progress)
    }

    /// The results other than nulls, empty arrays and nested arrays, followed by a section with the diagnostics.
    pub fn render_results_section(&self) -> String {
        let run = self.context.run;
        let is_scalar_or_nonempty_vector =
            |value: &Json| value.as_array().is_none_or(|items| !items.is_empty() && !items[0].is_array());
        let mut rows = vec![vec![t!("report.result"), t!("report.value"), t!("report.key")]];
        for (key, value) in
            run.build_results().into_iter().filter(|(_, value)| !value.is_null() && is_scalar_or_nonempty_vector(value))
        {
            rows.push(vec![results::get_result_label(&key), results::format_result_value(&key, &value), key.into()]);
        }
        let summary =
            (views::get_model_views(run.get_config_at_current_step().model_kind).build_summary)(&self.context);
        let mut body_html = self.renderer.render_paragraph(&summary) + &self.render_table_with_row_headers(&rows);
        if views::error_curves::are_errors_scaled(&self.context) {
            body_html += &self.renderer.render_paragraph(&t!("report.scaled_errors"));
        }
        self.render_section(t!("report.results"), body_html) + &self.render_diagnostics_section()
    }

    fn render_diagnostics_section(&self) -> String {
        let diagnostics = self.context.run.collect_diagnostics(self.context.cancellation_flag);
        let mut body_html: String = diagnostics
            .iter()
            .map(|diagnostic| self.renderer.render_html_element("blockquote", &diagnostic.message))
            .collect();
        if body_html.is_empty() {
            body_html = self.renderer.render_paragraph(&t!("report.no_findings"));
        }
        self.render_section(t!("report.findings"), body_html)
    }

    /// Empty if there are no pinned runs.
    pub fn render_comparison_section(&self) -> String {
        if self.context.pinned_runs.is_empty() {
            return String::new();
        }
        let rows = results::build_comparison_table(self.context.run, &self.context.pinned_runs);
        let introduction_html = self.renderer.render_paragraph(&t!("report.comparison_about"));
        self.render_section(t!("report.comparison"), introduction_html + &self.render_table_with_row_headers(&rows))
    }
}

//! The worked solution of a range of steps: each equation with its substituted values and result, and a step table.

use std::iter::once;
use std::str::FromStr;

use super::ExportSource;
use super::results::{get_stop_reason_label, list_effective_settings};
use crate::engine::compare::format_setting;
use crate::engine::{ProgressScope, Run};
use crate::error::{Error, Result};
use crate::explain::latex::LatexRenderer;
use crate::explain::markdown::MarkdownRenderer;
use crate::explain::plain_text::PlainTextRenderer;
use crate::explain::{DetailLimits, DocumentRenderer};
use crate::i18n::Text;
use crate::settings::SettingGroup;
use crate::t;

/// The text format of a worked solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum MarkupFormat {
    Text,
    Markdown,
    Latex,
}

impl MarkupFormat {
    /// Creates a renderer for the language of `export_source`.
    pub fn create_renderer(self, export_source: &ExportSource) -> Box<dyn DocumentRenderer> {
        match self {
            Self::Text => Box::new(PlainTextRenderer(export_source.language)),
            Self::Markdown => Box::new(MarkdownRenderer(export_source.language)),
            Self::Latex => {
                // The preamble depends on the characters in user-provided names and setting values.
                let config = export_source.get_run().get_config_after_all_edits();
                let header = &config.data.header;
                let names = [&header.class_names, &header.input_names, &header.target_names].into_iter().flatten();
                let setting_values = config.resolved_settings.iter_entries().map(|(_, value)| value.to_string());
                let user_text: String = names.cloned().chain(setting_values).collect();
                Box::new(LatexRenderer::new(export_source.language, &user_text))
            }
        }
    }
}

/// A range of 1-based step numbers that includes both ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InclusiveStepRange {
    pub first: u64,
    pub last: u64,
}

impl FromStr for InclusiveStepRange {
    type Err = &'static str;

    /// Accepts `5`, `3..8`, `3-8`, `3..`, `..8` and `all`.
    fn from_str(input_text: &str) -> Result<Self, Self::Err> {
        let range_text = if input_text == "all" { ".." } else { input_text };
        let (first_text, last_text) =
            range_text.split_once("..").or(range_text.split_once('-')).unwrap_or((range_text, range_text));
        let parse_bound =
            |text: &str, default: u64| if text.is_empty() { Some(default) } else { text.trim().parse().ok() };
        match (parse_bound(first_text, 1), parse_bound(last_text, u64::MAX)) {
            (Some(first), Some(last)) if (1..=last).contains(&first) => Ok(Self { first, last }),
            _ => Err("write one step, a range such as 3..8 or 3.., or all; steps count from 1"),
        }
    }
}

/// The content and the level of detail of a worked solution.
pub struct WorkedSolution<'a> {
    pub run: &'a Run,
    pub title: Text,
    /// The paragraph under the title.
    pub introduction: Text,
    pub step_range: InclusiveStepRange,
    /// The number of steps whose equations are written. Later steps appear only in the step table.
    pub max_detailed_step_count: u64,
    /// True if `step_range` is the default, in which case the conclusion states whether it omits later steps.
    pub is_default_step_range: bool,
    pub decimal_places: usize,
    pub detail_limits: DetailLimits,
}

impl<'a> WorkedSolution<'a> {
    /// The maximum number of steps if no range is requested.
    pub const DEFAULT_STEP_COUNT: u64 = 200;

    /// Without `step_range`, it covers the first [`Self::DEFAULT_STEP_COUNT`] steps, but none beyond the current step
    /// of a run that has started.
    pub fn new(export_source: &'a ExportSource, step_range: Option<InclusiveStepRange>, decimal_places: usize) -> Self {
        let run = export_source.get_run();
        let config = run.get_config_after_all_edits();
        let specs = list_effective_settings(config, &[SettingGroup::Network, SettingGroup::Learning]);
        let settings = specs.into_iter().map(|spec| format_setting(spec, config.resolved_settings.get_value(spec.key)));
        let settings_text = Text::join_parts(settings, t!("solution.setting_separator"));
        let edit_note = run.iter_edit_steps().any(|step| step > 0).then(|| t!("solution.edited"));
        let default_last_step = match run.get_step_count() {
            0 => Self::DEFAULT_STEP_COUNT,
            step_count => step_count.min(Self::DEFAULT_STEP_COUNT),
        };
        Self {
            run,
            title: t!("solution.title", name = export_source.get_title()),
            introduction: Text::join_parts(once(settings_text).chain(edit_note), " "),
            step_range: step_range.unwrap_or(InclusiveStepRange { first: 1, last: default_last_step }),
            max_detailed_step_count: u64::MAX,
            is_default_step_range: step_range.is_none(),
            decimal_places,
            detail_limits: DetailLimits::DOCUMENT,
        }
    }

    /// The concatenated output of [`Self::write_chunks`].
    pub fn render_to_string(&self, renderer: &dyn DocumentRenderer, progress: ProgressScope) -> Result<String> {
        let mut text = String::new();
        self.write_chunks(renderer, progress, &mut |chunk| {
            text += chunk;
            true
        })?;
        Ok(text)
    }

    /// Passes the document to `write_chunk` one step at a time, and skips the remaining steps once that returns false.
    /// Returns the run at the last step reached. Fails if the run stops before `step_range.first`, or on cancellation.
    pub fn write_chunks(
        &self,
        renderer: &dyn DocumentRenderer,
        mut progress: ProgressScope,
        write_chunk: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Run> {
        let InclusiveStepRange { first: first_step, last: last_step } = self.step_range;
        let mut run = self.run.clone();
        run.run_to_step(first_step, progress.split_scope(if first_step > 1 { 0.5 } else { 0.0 }))?;
        if run.get_step_count() < first_step && (first_step > 1 || run.get_stop_reason().is_none()) {
            let message = run.get_model().get_blocking_reason();
            return Err(message.map_or_else(|| create_unreachable_step_error(&run, first_step), Error::new));
        }
        let mut is_output_open = write_chunk(
            &(renderer.render_document_start(&self.title) + &renderer.render_paragraph(&self.introduction)),
        );
        let mut rows: Vec<Vec<Text>> = Vec::new();
        for step in first_step..=last_step {
            progress.check_cancellation()?;
            run.run_to_step(step, progress.split_scope(1.0 / ((last_step - step) as f64 + 1.0)))?;
            let Some(transition) = run.get_last_transition().filter(|_| is_output_open && run.get_step_count() == step)
            else {
                break;
            };
            let explanation = transition.build_explanation(self.detail_limits);
            if step - first_step < self.max_detailed_step_count {
                is_output_open = write_chunk(&renderer.render_step(step, &explanation, self.decimal_places));
            }
            if rows.is_empty() {
                let headers = explanation.step_table_row.iter().map(|(header, _)| header.clone());
                rows.push(once(t!("steps.step")).chain(headers).collect());
            }
            let cells = explanation.step_table_row.iter().map(|(_, cell)| cell.to_text(self.decimal_places));
            let mut row: Vec<_> = once(step.into()).chain(cells).collect();
            row.resize(rows[0].len(), Text::Empty);
            rows.push(row);
        }
        let table = renderer.render_heading(&t!("solution.table")) + &renderer.render_table(&rows);
        write_chunk(
            &(table + &renderer.render_paragraph(&self.format_conclusion(&run)) + &renderer.render_document_end()),
        );
        Ok(run)
    }

    fn format_conclusion(&self, run: &Run) -> Text {
        let step_count = run.get_step_count();
        let rounding_note = t!("solution.rounding", decimals = self.decimal_places);
        let status = match run.get_stop_reason() {
            Some(reason) => {
                t!("solution.ending", steps = step_count, stop_reason = get_stop_reason_label(reason.as_str()))
            }
            None if self.is_default_step_range && step_count == Self::DEFAULT_STEP_COUNT => {
                t!("solution.excerpt", steps = step_count)
            }
            None => return rounding_note,
        };
        Text::join_parts([status, rounding_note], " ")
    }
}

/// The error for a `run` that stopped before `requested_step`.
pub fn create_unreachable_step_error(run: &Run, requested_step: u64) -> Error {
    Error::new(t!("solution.too_short", step = requested_step, steps = run.get_step_count()))
}

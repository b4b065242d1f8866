//! The lab report: one self-contained, printable HTML page without scripts.

mod builder;
mod config_sections;
mod figure_sections;
mod run_sections;

use builder::ReportBuilder;

use super::{ExportOptions, ExportSource};
use crate::engine::ProgressScope;
use crate::error::Result;
use crate::i18n::{Language, escape};

/// Fails if `options.step_range` starts after the run stops, or if `progress` is canceled.
pub(super) fn render_report(
    export_source: &ExportSource,
    options: &ExportOptions,
    mut progress: ProgressScope,
) -> Result<String> {
    let mut builder = ReportBuilder::new(export_source, progress.get_cancellation_flag());
    // The arguments of `split_scope` are estimated fractions of the remaining rendering time.
    let sections = [
        builder.render_header(),
        builder.render_settings_section(),
        builder.render_data_section(),
        builder.render_steps_section(options, progress.split_scope(0.1))?,
        builder.render_views_section(progress.split_scope(0.7))?,
        builder.render_results_section(),
        builder.render_comparison_section(),
        builder.render_sweeps_section(),
        builder.render_experiment_section(),
    ];
    Ok(format!(
        "<!DOCTYPE html>\n<html lang=\"{}\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n\
         <title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n{}</body>\n</html>\n",
        if export_source.language == Language::Zh { "zh-Hans" } else { "en" },
        escape::escape_xml(&export_source.get_title().localize_string(export_source.language)),
        include_str!("style.css"),
        sections.concat()
    ))
}

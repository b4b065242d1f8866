//! The report sections on the experiment's inputs: its settings, its data and its file.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value as Json;

use super::builder::{MAX_TABLE_COLUMN_COUNT, MAX_TABLE_ROW_COUNT, ReportBuilder};
use crate::engine::compare::format_setting_value;
use crate::explain::DocumentRenderer;
use crate::export::row::Row;
use crate::export::{results, spreadsheet};
use crate::i18n::{Text, escape};
use crate::settings::SettingGroup;
use crate::t;

impl ReportBuilder<'_> {
    pub fn render_settings_section(&self) -> String {
        const GROUPS: [SettingGroup; 5] = [
            SettingGroup::Data,
            SettingGroup::Network,
            SettingGroup::Learning,
            SettingGroup::StopCriteria,
            SettingGroup::Advanced,
        ];
        let config = self.context.get_config();
        let mut rows = vec![vec![t!("report.setting"), t!("report.value"), t!("report.key")]];
        for spec in results::list_effective_settings(config, &GROUPS) {
            let value = format_setting_value(spec, config.resolved_settings.get_value(spec.key));
            rows.push(vec![spec.get_label(), value, spec.key.into()]);
        }
        let mut edit_steps: Vec<_> = self.context.run.iter_edit_steps().collect();
        edit_steps.dedup();
        let edit_note = edit_steps.first().map(|&step| t!("report.edits", count = edit_steps.len(), first = step));
        let note_html = self.renderer.render_paragraph(&edit_note.unwrap_or_default());
        self.render_section(t!("report.settings"), self.render_table_with_row_headers(&rows) + &note_html)
    }

    /// The size of the dataset, and its first rows with the model's predictions. Empty for a model without data.
    pub fn render_data_section(&self) -> String {
        let config = self.context.get_config();
        if !config.model_kind.uses_data() {
            return String::new();
        }
        let data = self.context.get_dataset();
        let feature_count = data.count_features();
        let sentences = [
            Some(t!(
                "report.data_size",
                train = data.train.count_rows(),
                test = data.test.count_rows(),
                features = feature_count
            )),
            config.get_imported_table_name().map(|file_name| t!("report.data_source", source = file_name)),
            Some(t!("report.prediction_columns_note")),
            (data.count_samples() > MAX_TABLE_ROW_COUNT)
                .then(|| t!("export.rows_shown", shown = MAX_TABLE_ROW_COUNT, count = data.count_samples())),
        ];
        let rows: Vec<_> = spreadsheet::build_prediction_rows(self.context.run, self.export_source.language)
            .take(1 + MAX_TABLE_ROW_COUNT) // The first row is the header.
            .enumerate()
            .map(|(row_index, row)| format_prediction_row(row, row_index == 0, feature_count))
            .collect();
        let summary_html = self.renderer.render_paragraph(&Text::join_parts(sentences.into_iter().flatten(), " "));
        self.render_section(t!("report.data"), summary_html + &self.renderer.render_table(&rows))
    }

    /// A download link for the experiment file, and a listing of its text without `[saved]`.
    pub fn render_experiment_section(&self) -> String {
        const MAX_LISTING_LINE_COUNT: usize = 160;
        let toml_text = self.export_source.experiment.to_toml();
        let config_text = toml_text.rsplit_once("\n[saved]\n").map_or(toml_text.as_str(), |(text, _)| text);
        let mut lines: Vec<_> = config_text.lines().collect();
        let exceeds_max_line_count = lines.len() > MAX_LISTING_LINE_COUNT;
        if exceeds_max_line_count {
            // Collapses the indented rows of long arrays, so that the settings after them stay within the limit.
            lines.iter_mut().filter(|line| line.starts_with(' ')).for_each(|line| *line = "  …");
            lines.dedup();
            lines.truncate(MAX_LISTING_LINE_COUNT);
        }
        let is_listing_complete = !exceeds_max_line_count && self.context.run.iter_edit_steps().next().is_none();
        let instructions = if is_listing_complete { t!("report.reproduce") } else { t!("report.reproduce_part") };
        let instructions_html = self.renderer.render_paragraph(&instructions);
        let link_html = format!(
            "<p class=\"download\"><a download=\"experiment.toml\" href=\"data:application/toml;base64,{}\">{}</a></p>\n",
            BASE64_STANDARD.encode(&toml_text),
            self.renderer.render_text(&t!("report.download"))
        );
        let listing_html = escape::escape_xml(&lines.join("\n"));
        self.render_section(
            t!("report.experiment"),
            format!("{instructions_html}{link_html}<pre>{listing_html}</pre>\n"),
        )
    }
}

/// Formats a row of [`spreadsheet::build_prediction_rows`] as at most [`MAX_TABLE_COLUMN_COUNT`] cells.
fn format_prediction_row(mut row: Row, is_header: bool, feature_count: usize) -> Vec<Text> {
    // The first two columns hold the split and the row number.
    let input_columns = 2..2 + feature_count;
    // The last inputs of a wide row are elided, so that the targets and predictions after them remain.
    let excess_count = row.len().saturating_sub(MAX_TABLE_COLUMN_COUNT);
    if excess_count > 0 && feature_count > 3 {
        // One more is elided to make room for the ellipsis, and the first two inputs always remain.
        let elided_count = (excess_count + 1).min(feature_count - 2);
        row.splice(input_columns.end - elided_count..input_columns.end, ["…".into()]);
    }
    let format_cell = |(column, cell): (usize, &Json)| match cell.as_str() {
        Some(key) if column == 0 || (is_header && !input_columns.contains(&column)) => results::get_result_label(key),
        _ => results::format_result_value("", cell),
    };
    row.iter().take(MAX_TABLE_COLUMN_COUNT).enumerate().map(format_cell).collect()
}

//! Tables as CSV or TSV, with numbers at full precision.

use std::iter::once;

use serde_json::{Value as Json, json};

pub use super::row::Row;
use super::row::{build_header_row, to_json_cell};
use super::{ExportSource, weights};
use crate::data::Split;
use crate::engine::Run;
use crate::engine::sweep::Sweep;
use crate::error::{Error, Result};
use crate::i18n::{Language, escape};
use crate::models::GeneralSettings;
use crate::settings::SettingValue;
use crate::t;
use crate::views::Table;

// The variants of these two enums have no doc comments, because clap would print them, untranslated, in `--help`.

/// The table of a run that a CSV export holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum TableKind {
    // The metrics at each measured step.
    History,
    // The parameters of each unit.
    Weights,
    // The model's outputs for each training and test row.
    Predictions,
}

/// The number format of a CSV file. Excel assumes that of the user's locale, and a file cannot declare another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DecimalSeparator {
    // 0.5, with commas between cells.
    Point,
    // 0,5, with semicolons between cells.
    Comma,
}

impl DecimalSeparator {
    pub fn from_system_locale() -> Self {
        Self::from_locale(&sys_locale::get_locale().unwrap_or_default())
    }

    /// `locale` is a language tag, such as `de-AT`.
    pub fn from_locale(locale: &str) -> Self {
        const DECIMAL_COMMA_LANGUAGES: &str = "af az be bg bs ca cs da de el es et eu fi fr gl hr hu hy id is it ka kk lt lv mk nb nl nn no pl pt ro ru sk sl sq sr sv tr uk uz vi";
        const DECIMAL_POINT_REGIONS: &str = "CH LI MX US GT HN NI PA PE PR DO SV";
        let contains_code = |codes: &str, subtag: &str| codes.split(' ').any(|code| code == subtag);
        let mut subtags = locale.split(['-', '_']);
        let is_comma_language = subtags.next().is_some_and(|language| contains_code(DECIMAL_COMMA_LANGUAGES, language));
        let is_point_region = subtags.any(|region| contains_code(DECIMAL_POINT_REGIONS, region));
        if is_comma_language && !is_point_region { Self::Comma } else { Self::Point }
    }

    fn format_cell(self, value: &Json) -> String {
        match value {
            Json::Null => String::new(),
            Json::String(text) => escape::escape_spreadsheet_cell(text),
            Json::Number(number) => {
                let text = SettingValue::from(number.as_f64().unwrap_or_default()).to_string();
                if self == Self::Comma { text.replace('.', ",") } else { text }
            }
            _ => value.to_string(),
        }
    }

    /// Each row is padded or truncated to the length of the first.
    fn format_delimited(self, rows: impl IntoIterator<Item = Row>, delimiter: u8) -> String {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        let mut column_count = None;
        for mut row in rows {
            row.resize(*column_count.get_or_insert(row.len()), Json::Null);
            let fields = row.iter().map(|value| self.format_cell(value));
            writer.write_record(fields).expect("all CSV records must have the same length");
        }
        let bytes = writer.into_inner().expect("writing to a Vec cannot fail");
        String::from_utf8(bytes).expect("CSV built from strings must be valid UTF-8")
    }

    /// CSV without a byte-order mark, for other programs to parse.
    pub fn format_csv(self, rows: impl IntoIterator<Item = Row>) -> String {
        self.format_delimited(rows, if self == Self::Comma { b';' } else { b',' })
    }

    /// CSV with a byte-order mark, without which Excel decodes UTF-8 as the locale's legacy encoding.
    pub fn encode_csv_with_bom(self, rows: impl IntoIterator<Item = Row>) -> Vec<u8> {
        format!("\u{FEFF}{}", self.format_csv(rows)).into()
    }

    /// Tab-separated cells, for pasting into a spreadsheet.
    pub fn format_tsv(self, rows: impl IntoIterator<Item = Row>) -> String {
        self.format_delimited(rows, b'\t')
    }
}

impl TableKind {
    /// Fails if the run has no weights or no rows for this table.
    pub(super) fn render_csv(self, export_source: &ExportSource, separator: DecimalSeparator) -> Result<Vec<u8>> {
        let run = export_source.get_run();
        let config = run.get_config_at_current_step();
        match self {
            Self::History => Ok(separator.encode_csv_with_bom(build_history_rows(run))),
            Self::Weights => Ok(separator.encode_csv_with_bom(weights::build_weight_rows(run)?)),
            Self::Predictions if !config.model_kind.uses_data() => Err(Error::new(t!("export.no_predictions"))),
            Self::Predictions if config.data.count_samples() == 0 => Err(Error::new(t!("saving.no_rows"))),
            Self::Predictions => Ok(separator.encode_csv_with_bom(build_prediction_rows(run, export_source.language))),
        }
    }
}

/// The header, the measurements before the current step, and the current step, whether or not it was measured.
fn build_history_rows(run: &Run) -> impl Iterator<Item = Row> {
    let history = run.get_history();
    let build_row = |step: u64, epoch: u64, values: &[f64]| -> Row {
        [json!(step), json!(epoch)].into_iter().chain(values.iter().map(|value| json!(value))).collect()
    };
    let metric_names = history.get_metric_names().iter().map(String::as_str);
    let header_row = build_header_row(["step", "epoch"].into_iter().chain(metric_names));
    let earlier_row_count = history.get_steps().partition_point(|&step| step < run.get_step_count());
    let earlier_rows = (0..earlier_row_count)
        .map(move |index| build_row(history.get_steps()[index], history.get_epochs()[index], history.get_row(index)));
    let current_row =
        build_row(run.get_step_count(), run.get_step_counter().epoch_count, &run.get_model().compute_metrics());
    once(header_row).chain(earlier_rows).chain([current_row])
}

/// The header, then for each sample its split, row number, unscaled inputs, targets and the model's outputs.
pub(super) fn build_prediction_rows(run: &Run, language: Language) -> impl Iterator<Item = Row> {
    let data = &run.get_config_at_current_step().data;
    let model = run.get_model();
    let mut column_names = vec!["set".to_string(), "row".to_string()];
    column_names.extend((0..data.count_features()).map(|column| data.get_input_name(column).localize_string(language)));
    column_names.extend((0..data.train.get_target_count()).map(|column| {
        if data.is_labeled() { "label".into() } else { data.get_target_name(column).localize_string(language) }
    }));
    column_names.extend(model.predict_sample(&vec![0.0; data.count_features()]).into_iter().map(|(name, _)| name));
    let splits = [(Split::Train, "train"), (Split::Test, "test")];
    let sample_rows = splits.into_iter().flat_map(move |(split, split_name)| {
        let samples = data.get_split(split);
        (0..samples.count_rows()).map(move |index| {
            let inputs = samples.get_row_inputs(index);
            let mut cells = vec![json!(split_name), json!(index + 1)];
            cells.extend(inputs.iter().map(|value| json!(value)));
            match samples.get_class_index(index).filter(|_| data.is_labeled()) {
                Some(class) => cells.push(json!(data.header.class_names[class])),
                None => cells.extend(samples.get_row_targets(index).iter().map(|value| json!(value))),
            }
            cells.extend(model.predict_sample(inputs).into_values());
            cells
        })
    });
    once(build_header_row(column_names)).chain(sample_rows)
}

/// The header and the rows of a view's `table`. Editable numbers have full precision; others are as displayed.
pub fn build_table_rows(table: &Table, language: Language) -> impl Iterator<Item = Row> {
    let build_cell = move |row: usize, column: usize| {
        let cell = (table.build_cell)(row, column);
        let text = cell.edit_text.unwrap_or_else(|| cell.text.localize_string(language));
        serde_json::from_str(&text.replace('−', "-")).map_or(Json::String(text), Json::Number)
    };
    let column_count = table.column_headers.len();
    let header_row = build_header_row(table.column_headers.iter().map(|header| header.localize_string(language)));
    let rows = (0..table.row_count).map(move |row| (0..column_count).map(|column| build_cell(row, column)).collect());
    once(header_row).chain(rows)
}

/// The header, then for each trial its axis values, seed and scalar results. A seed axis gets no second column.
pub fn build_sweep_rows(sweep: &Sweep) -> impl Iterator<Item = Row> {
    const SEED_KEY: &str = GeneralSettings::KEYS.seed.name;
    let config = &sweep.config;
    let result_keys = sweep.list_result_keys();
    let axis_keys = config.axes.iter().map(|axis| axis.spec.key).filter(|key| *key != SEED_KEY);
    let header_row = build_header_row(axis_keys.chain([SEED_KEY]).chain(result_keys.iter().copied()));
    let rows = sweep.trials.iter().enumerate().map(move |(run_index, trial)| {
        let axis_values = config.axes.iter().zip(config.get_axis_values(run_index));
        let axis_cells =
            axis_values.filter(|(axis, _)| axis.spec.key != SEED_KEY).map(|(_, value)| to_json_cell(value));
        let result_cells = result_keys.iter().map(|key| trial.get_result(key).clone());
        axis_cells.chain([json!(trial.seed)]).chain(result_cells).collect()
    });
    once(header_row).chain(rows)
}

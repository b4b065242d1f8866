//! The dataset as an editable table, for entering exact values.

use std::sync::Arc;

use serde_json::Value as JsonValue;

use crate::data::edit::{RowChange, RowTarget};
use crate::data::table::{InputField, list_input_fields};
use crate::data::{DEFAULT_CLASS_NAMES, Dataset, Rows, Split, TargetKind};
use crate::error::{Result, validate_length};
use crate::explain::HighlightId;
use crate::i18n::Text;
use crate::i18n::input::normalize_character;
use crate::models::Change;
use crate::t;
use crate::views::{Action, Control, Table, TableCell, View, ViewContent, ViewContext, ViewLocation};

pub const TABLE_VIEW: View = View { build_toolbar, ..View::new("points", ViewLocation::SidePanel, build_sample_table) };

/// The maximum number of fields in the example row that labels the text input.
const MAX_EXAMPLE_FIELDS: usize = 16;

/// The table's data source. Training rows precede test rows.
/// The columns are the row number, one per input field, and one per target.
struct SampleTable {
    dataset: Arc<Dataset>,
    /// A categorical field spans several one-hot inputs and is displayed as its category name.
    input_fields: Vec<InputField>,
    /// One prediction per test row, or empty.
    predictions: Vec<JsonValue>,
}

fn build_sample_table(context: &ViewContext) -> ViewContent {
    let dataset = &context.get_config().data;
    // The last test row without a target is highlighted, and the caption reports its prediction.
    let last_unlabeled_test_row = (0..dataset.test.count_rows()).rfind(|&row| !dataset.test.has_target(row));
    let predictions = match last_unlabeled_test_row
        .and_then(|_| context.get_displayed_model().build_results().remove("predictions"))
    {
        Some(JsonValue::Array(predictions)) => predictions,
        _ => Vec::new(),
    };
    let samples =
        Arc::new(SampleTable { dataset: dataset.clone(), input_fields: list_input_fields(dataset), predictions });
    let caption = last_unlabeled_test_row
        .and_then(|row| samples.build_prediction_caption(row))
        .unwrap_or(t!("points.table_caption"));

    let table = Table::new(samples.build_column_headers(), dataset.count_samples(), {
        let samples = samples.clone();
        move |row, column| samples.build_cell(row, column)
    });
    let table = table.with_edit_handler(move |row, column, input_text| {
        let change = samples.parse_cell_edit(row, column - 1, input_text)?;
        Ok(vec![Change::EditRows(change).into()])
    });
    Table { caption, current_row: last_unlabeled_test_row.map(|row| dataset.train.count_rows() + row), ..table }.into()
}

fn build_editable_text_cell(text: &str) -> TableCell {
    TableCell { edit_text: Some(text.into()), ..TableCell::new(text) }
}

fn build_input_cell(field: &InputField, inputs: &[f64]) -> TableCell {
    if field.categories.is_empty() {
        TableCell::from_editable_number(inputs[field.input_range.start])
    } else {
        build_editable_text_cell(field.decode_category(inputs).unwrap_or("?"))
    }
}

impl SampleTable {
    /// Converts `table_row` to a split and a row index within that split.
    fn resolve_split_row(&self, table_row: usize) -> (Split, usize) {
        match table_row.checked_sub(self.dataset.train.count_rows()) {
            Some(test_row) => (Split::Test, test_row),
            None => (Split::Train, table_row),
        }
    }

    fn build_column_headers(&self) -> Vec<Text> {
        let dataset = &self.dataset;
        let get_target_header =
            |index| if dataset.is_labeled() { t!("points.class_column") } else { dataset.get_target_name(index) };
        let mut headers = vec![Text::from("#")];
        headers.extend(self.input_fields.iter().map(|field| field.name.clone()));
        headers.extend((0..dataset.train.get_target_count()).map(get_target_header));
        headers
    }

    fn format_prediction(&self, test_row: usize, target_index: usize) -> Option<Text> {
        let prediction = self.predictions.get(test_row)?;
        // A prediction is either an array with one element per target, or a single value.
        let value = prediction.get(target_index).unwrap_or(prediction);
        value.as_str().map(Text::from).or(value.as_f64().map(Text::from))
    }

    fn build_prediction_caption(&self, test_row: usize) -> Option<Text> {
        let values = (0..self.dataset.test.get_target_count())
            .map(|target_index| self.format_prediction(test_row, target_index))
            .collect::<Option<Vec<_>>>()?;
        Some(t!("points.predicted", number = test_row + 1, answer = Text::join_parts(values, ", ")))
    }

    fn build_cell(&self, table_row: usize, column: usize) -> TableCell {
        let (split, row) = self.resolve_split_row(table_row);
        let rows = self.dataset.get_split(split);
        let cell = match column.checked_sub(1) {
            None if split == Split::Train => TableCell::new(row + 1),
            None => TableCell::new(t!("points.test_row", number = row + 1)),
            Some(data_column) => match self.input_fields.get(data_column) {
                Some(field) => build_input_cell(field, rows.get_row_inputs(row)),
                None => self.build_target_cell(rows, row, data_column - self.input_fields.len()),
            },
        };
        cell.with_highlight_id(if split == Split::Train {
            HighlightId::Sample(row)
        } else {
            HighlightId::TestSample(row)
        })
    }

    /// Displays the target, or the prediction if the row has no target.
    fn build_target_cell(&self, rows: &Rows, row: usize, target_index: usize) -> TableCell {
        if !rows.has_target(row) {
            let prediction = self.format_prediction(row, target_index);
            let text = prediction.map_or("?".into(), |prediction| Text::join_parts(["→".into(), prediction], " "));
            return TableCell { edit_text: Some(String::new()), ..TableCell::new(text) };
        }
        match rows.get_class_index(row).filter(|_| self.dataset.is_labeled()) {
            Some(class) => build_editable_text_cell(&self.dataset.header.class_names[class]),
            None => TableCell::from_editable_number(rows.get_row_targets(row)[target_index]),
        }
    }

    /// Converts `input_text` to a row change. `data_column` does not count the row number column.
    /// Empty text removes the row if the column is an input, and clears the target otherwise.
    fn parse_cell_edit(&self, table_row: usize, data_column: usize, input_text: &str) -> Result<RowChange> {
        let (split, row) = self.resolve_split_row(table_row);
        let rows = self.dataset.get_split(split);
        let input_text = input_text.trim();
        let id = rows.get_row_id(row);
        Ok(match self.input_fields.get(data_column) {
            Some(_) if input_text.is_empty() => RowChange::Remove(vec![id]),
            Some(field) => {
                let mut inputs = rows.get_row_inputs(row).to_vec();
                inputs[field.input_range.clone()].copy_from_slice(&field.parse_input(input_text)?);
                RowChange::SetInputs { id, inputs }
            }
            None if input_text.is_empty() => RowChange::SetTarget { id, target: RowTarget::Unknown },
            None if self.dataset.is_labeled() => {
                RowChange::SetTarget { id, target: resolve_class_label(&self.dataset, input_text) }
            }
            None => {
                let mut targets: Vec<_> =
                    rows.get_row_targets(row).iter().map(|&value| if value.is_nan() { 0.0 } else { value }).collect();
                targets[data_column - self.input_fields.len()] = TableCell::parse_number(input_text)?;
                RowChange::SetTarget { id, target: RowTarget::Values(targets) }
            }
        })
    }
}

/// Matches `input_text` to an existing or built-in class name, ignoring ASCII case. Other text names a new class.
fn resolve_class_label(dataset: &Dataset, input_text: &str) -> RowTarget {
    let mut class_names = dataset.header.class_names.iter().map(String::as_str).chain(DEFAULT_CLASS_NAMES);
    let class_name = class_names.find(|name| name.eq_ignore_ascii_case(input_text)).unwrap_or(input_text);
    RowTarget::Label(class_name.into())
}

fn build_toolbar<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let dataset = context.get_dataset();
    let text_input = Control::new_text_input("points.add", String::new(), 1, |input_text| {
        Ok(vec![Change::EditRows(parse_new_row(dataset, input_text)?).into(), Action::FitCamera])
    });
    if dataset.train.is_empty()
        || (dataset.count_features() == 2 && context.get_config().get_imported_table_name().is_none())
    {
        return vec![text_input];
    }
    // The label shows the first row as an example of the input format.
    let inputs = dataset.train.get_row_inputs(0);
    let format_field = |field: &InputField| {
        field.decode_category(inputs).map_or_else(|| inputs[field.input_range.start].into(), Text::from)
    };
    let example_row =
        Text::join_parts(list_input_fields(dataset).iter().take(MAX_EXAMPLE_FIELDS).map(format_field), ", ");
    vec![text_input.with_label(t!("points.add_like", sample = example_row))]
}

/// Splits `input_text` into non-empty, trimmed tokens.
///
/// Spaces and parentheses also separate tokens, unless the text has a delimiter and one of `input_fields` is
/// categorical, because a category name can contain them.
fn tokenize_row<'a>(input_text: &'a str, input_fields: &[InputField]) -> Vec<&'a str> {
    let is_delimiter = |character: char| matches!(normalize_character(character), ',' | '、' | ';' | '\t');
    let has_categories = input_fields.iter().any(|field| !field.categories.is_empty());
    let is_split_at_delimiters_only = has_categories && input_text.contains(is_delimiter);
    let is_separator = |character: char| {
        is_delimiter(character)
            || (!is_split_at_delimiters_only && matches!(normalize_character(character), ' ' | '(' | ')'))
    };
    input_text.split(is_separator).map(str::trim).filter(|token| !token.is_empty()).collect()
}

/// Parses inputs followed by targets, such as "1, 8, B". In a supervised dataset, a row without targets is a test row.
fn parse_new_row(dataset: &Dataset, input_text: &str) -> Result<RowChange> {
    let input_fields = list_input_fields(dataset);
    let tokens = tokenize_row(input_text, &input_fields);
    let (input_tokens, target_tokens) = tokens.split_at(input_fields.len().min(tokens.len()));
    validate_length(input_tokens.len(), input_fields.len())?;
    let mut inputs = Vec::new();
    for (field, token) in input_fields.iter().zip(input_tokens) {
        inputs.extend(field.parse_input(token)?);
    }
    let (split, target) = match dataset.header.target_kind {
        TargetKind::None => {
            validate_length(tokens.len(), input_fields.len())?;
            (Split::Train, RowTarget::Unknown)
        }
        _ if target_tokens.is_empty() => (Split::Test, RowTarget::Unknown),
        TargetKind::Labels => (Split::Train, resolve_class_label(dataset, &target_tokens.join(" "))),
        TargetKind::Regression(_) => {
            let values = target_tokens.iter().map(|token| TableCell::parse_number(token)).collect::<Result<_>>()?;
            (Split::Train, RowTarget::Values(values))
        }
    };
    Ok(RowChange::Add { split, inputs, target })
}

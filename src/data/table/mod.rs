//! Table import from delimited text and Excel files. The stages are: split the bytes into a [`CellGrid`], detect the
//! layout, assign a role to each column, and build the dataset.

mod cell;
mod column;
mod dataset_builder;
mod delimited;
mod field;
mod grid;
mod import_report;
mod layout;
mod roles;
mod workbook;

use std::path::Path;

pub use cell::DecimalSeparator;
pub use delimited::{Separator, decode_text};
pub use field::{InputField, is_one_hot_input, list_input_fields};
pub use import_report::{ColumnReport, ColumnRole, ExclusionReason, ImportReport, TableFormat};

use super::Dataset;
use crate::error::{Error, Result};
use crate::settings::{SettingGroup, SettingSpec, SettingValue, ValueSchema};
use crate::{choices, settings, t};
use column::ColumnProfile;
use grid::CellGrid;
use layout::TableLayout;

pub const TABLE_EXTENSIONS: &[&str] = &["csv", "tsv", "txt", "data", "dat", "xlsx", "xlsm"];
/// Spreadsheet formats that are recognized as tables in order to report that they are unsupported.
const UNSUPPORTED_WORKBOOK_EXTENSIONS: &[&str] = &["xls", "xlsb", "ods", "et"];

choices! {
    /// Whether the label column contains classes or regression targets.
    pub enum LabelKind {
        Class = "class",
        Target = "target",
    }
}

fn build_hidden_spec(schema: ValueSchema) -> SettingSpec {
    SettingSpec::new(SettingGroup::Hidden, schema)
}

fn build_name_or_index_schema() -> ValueSchema {
    ValueSchema::String.add_alternative(ValueSchema::from_integer_range(1, ValueSchema::MAX_SAFE_INTEGER))
}

settings! {
    /// Overrides of the importer's detection. An unset option is detected from the file.
    #[derive(Default, PartialEq)]
    pub struct ImportOptions in "data." {
        /// The name or 1-based number of the label column, a list of target columns, or `[]` for none.
        label_columns as "label": SettingValue = SettingValue::Unset => build_hidden_spec(build_name_or_index_schema().add_alternative(build_name_or_index_schema().into_list()));
        label_kind as "label_as": Option<LabelKind> = SettingValue::Unset => build_hidden_spec(LabelKind::SCHEMA);
        input_columns as "columns": Option<Vec<SettingValue>> = SettingValue::Unset => build_hidden_spec(build_name_or_index_schema().into_list());
        sheet: SettingValue = SettingValue::Unset => build_hidden_spec(build_name_or_index_schema());
        encoding: Option<String> = SettingValue::Unset => build_hidden_spec(ValueSchema::String);
        separator: Option<Separator> = SettingValue::Unset => build_hidden_spec(Separator::SCHEMA);
        decimal_separator as "decimal": Option<DecimalSeparator> = SettingValue::Unset => build_hidden_spec(DecimalSeparator::SCHEMA);
        has_header as "header": Option<bool> = SettingValue::Unset => build_hidden_spec(ValueSchema::Bool);
    }
}

/// Whether the model trains on targets. If it does not, a continuous last column is imported as an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LearningParadigm {
    Supervised,
    Unsupervised,
}

pub struct ImportResult {
    /// Filled in up to the stage that failed, so that it can be displayed with an error.
    pub report: ImportReport,
    pub dataset: Result<Dataset>,
}

/// Whether `path` has one of `extensions`, ignoring ASCII case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|extension| extensions.iter().any(|candidate| extension.eq_ignore_ascii_case(candidate)))
}

pub fn is_table_file(path: &Path) -> bool {
    has_extension(path, TABLE_EXTENSIONS) || has_extension(path, UNSUPPORTED_WORKBOOK_EXTENSIONS)
}

/// Imports the file contents `bytes`. `file_name` is used in errors and to recognize unsupported formats.
pub fn import_table(
    bytes: &[u8],
    file_name: &str,
    options: &ImportOptions,
    paradigm: LearningParadigm,
) -> ImportResult {
    let mut report = ImportReport { file_name: file_name.into(), ..ImportReport::default() };
    let dataset = import_dataset_and_fill_report(&mut report, bytes, options, paradigm)
        .map_err(|error| error.with_file(file_name));
    ImportResult { report, dataset }
}

/// Runs the import stages, recording the outcome of each in `report`.
fn import_dataset_and_fill_report(
    report: &mut ImportReport,
    bytes: &[u8],
    options: &ImportOptions,
    paradigm: LearningParadigm,
) -> Result<Dataset> {
    const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
    if has_extension(Path::new(&report.file_name), UNSUPPORTED_WORKBOOK_EXTENSIONS) {
        return Err(Error::new(t!("table.unsupported_workbook")));
    }
    let grid: CellGrid = if bytes.starts_with(ZIP_SIGNATURE) {
        workbook::read_workbook(bytes, &options.sheet, &mut report.format)?
    } else {
        delimited::read_delimited_text(bytes, options, &mut report.format)?
    };
    let separator = report.format.get_separator();
    let layout = TableLayout::detect_from_grid(&grid, options.has_header, separator)?;
    report.record_layout(&grid, &layout);
    let cells_with_line_numbers = layout.data_rows.iter().flat_map(|&row_index| {
        let line_number = grid.get_line_number(row_index);
        grid.iter_row_cells(row_index).map(move |cell| (line_number, cell))
    });
    report.decimal_separator = match options.decimal_separator {
        Some(decimal_separator) => decimal_separator,
        None => DecimalSeparator::detect_from_cells(cells_with_line_numbers, separator)?,
    };
    let columns: Vec<_> = (0..layout.column_count)
        .map(|column_index| ColumnProfile::analyze_column(&grid, &layout, column_index, report.decimal_separator))
        .collect();
    roles::assign_roles(&columns, options, paradigm, &mut report.columns)?;
    report.is_sheet_inferred = options.sheet == SettingValue::Unset;
    report.is_label_inferred = options.label_columns == SettingValue::Unset;
    dataset_builder::build_dataset(&columns, &grid, &layout, report)
}

/// Returns the index in `names` of the column or sheet that `selector` specifies by name or by 1-based number.
/// If there is no match, returns an error located at the setting `key`.
fn resolve_name_or_number<'a>(
    key: &str,
    selector: &SettingValue,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    let find_by_name = |requested_name: &str| {
        let exact_match = names.clone().position(|name| name == requested_name);
        let normalized_name = cell::normalize_name(requested_name);
        exact_match.or_else(|| names.clone().position(|name| cell::normalize_name(name) == normalized_name))
    };
    let find_by_number = |number: f64| Some(number as usize - 1).filter(|&index| index < names.clone().count());
    let index = match selector {
        SettingValue::String(name) => find_by_name(name),
        _ => selector.as_f64().and_then(find_by_number).or_else(|| find_by_name(&selector.to_string())),
    };
    index.ok_or_else(|| {
        let message = t!(
            "table.unknown_column_or_sheet",
            requested = selector.format_excerpt(),
            valid_names = import_report::format_excerpt_list(names.clone()),
            count = names.count()
        );
        Error::from_key(key, message)
    })
}

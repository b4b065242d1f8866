//! The report of a table import, which the import preview and the `inspect` command display.

use super::cell::format_excerpt;
use super::grid::CellGrid;
use super::layout::TableLayout;
use super::{DecimalSeparator, Separator};
use crate::data::{Dataset, ScalingMethod};
use crate::i18n::{Text, truncate_list};
use crate::{choices, t};

const PREVIEW_ROW_COUNT: usize = 8;
const MAX_LISTED_ITEMS: usize = 12;

/// What the importer detected in a table. All line numbers are 1-based.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportReport {
    pub file_name: String,
    pub format: TableFormat,
    pub decimal_separator: DecimalSeparator,
    pub header_line: Option<usize>,
    /// The lines that contain titles, units, comments or totals.
    pub non_data_lines: Vec<usize>,
    /// The lines that were skipped because a selected column has a missing value.
    pub incomplete_lines: Vec<usize>,
    pub columns: Vec<ColumnReport>,
    pub sample_count: usize,
    /// The number of inputs after one-hot encoding.
    pub input_count: usize,
    pub is_sheet_inferred: bool,
    pub is_label_inferred: bool,
    /// How the experiment scales the imported rows; `None` if it does not.
    pub scaling_note: Option<Text>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum TableFormat {
    #[default]
    Unknown,
    Text {
        encoding: &'static str,
        separator: Separator,
    },
    Workbook {
        sheet_names: Vec<String>,
        sheet_index: usize,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnReport {
    /// The header cell, or `#N` for unnamed column N. A duplicate name gets the suffix ` #N`.
    pub name: String,
    pub role: ColumnRole,
    pub categories: Vec<String>,
    /// Categories with a single row in a column whose other categories are frequent; these are possible typos.
    pub singleton_categories: Vec<String>,
    pub preview_cells: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnRole {
    NumericInput,
    /// One-hot encoded, with one input per category.
    CategoricalInput,
    Class,
    Target,
    Excluded(ExclusionReason),
}

choices! {
    /// The reason why a column is not imported.
    pub enum ExclusionReason {
        NotSelected = "not-chosen",
        Identifier = "identifier",
        FreeText = "free-text",
        Constant = "constant",
        MostlyMissing = "mostly-missing",
        Empty = "empty",
    }
}

impl TableFormat {
    pub fn get_separator(&self) -> Option<Separator> {
        if let Self::Text { separator, .. } = self { Some(*separator) } else { None }
    }
}

impl ColumnRole {
    /// Returns the name that `inspect --json` prints.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NumericInput => "number",
            Self::CategoricalInput => "category",
            Self::Class => "class",
            Self::Target => "target",
            Self::Excluded(reason) => reason.as_str(),
        }
    }

    pub fn is_input(self) -> bool {
        matches!(self, Self::NumericInput | Self::CategoricalInput)
    }

    pub fn is_label(self) -> bool {
        matches!(self, Self::Class | Self::Target)
    }
}

impl ColumnReport {
    pub fn describe_role(&self) -> Text {
        let values = format_excerpt_list(self.categories.iter().map(String::as_str));
        t!(format!("table.role.{}", self.role.as_str()), count = self.categories.len(), values = values)
    }
}

impl ImportReport {
    pub(super) fn record_layout(&mut self, grid: &CellGrid, layout: &TableLayout) {
        self.header_line = layout.header_row.map(|row_index| grid.get_line_number(row_index));
        self.non_data_lines = layout.non_data_rows.iter().map(|&row_index| grid.get_line_number(row_index)).collect();
        for (index, header_name) in layout.column_names.iter().enumerate() {
            let mut name = if header_name.is_empty() { format!("#{}", index + 1) } else { header_name.clone() };
            if self.columns.iter().any(|column| column.name == name) {
                name += &format!(" #{}", index + 1);
            }
            let preview_cells = layout
                .data_rows
                .iter()
                .take(PREVIEW_ROW_COUNT)
                .map(|&row_index| format_excerpt(grid.get_cell(row_index, index)))
                .collect();
            let role = ColumnRole::Excluded(ExclusionReason::NotSelected);
            self.columns.push(ColumnReport {
                name,
                role,
                categories: Vec::new(),
                singleton_categories: Vec::new(),
                preview_cells,
            });
        }
    }

    /// Records that the experiment applies `scaling_method` to `dataset`, which was imported from this table.
    pub fn with_scaling_note(self, scaling_method: ScalingMethod, dataset: &Dataset) -> Self {
        let describe_scaling = || {
            let method = t!(format!("table.scaled.{}", scaling_method.as_str()));
            let constant_columns: Vec<_> =
                (0..dataset.count_features()).filter(|&index| dataset.train.is_input_column_constant(index)).collect();
            if constant_columns.is_empty() {
                return method;
            }
            let names = format_truncated_list(constant_columns.into_iter().map(|index| dataset.get_input_name(index)));
            t!("table.scaled.constant", method = method, names = names)
        };
        Self { scaling_note: (scaling_method != ScalingMethod::None).then(describe_scaling), ..self }
    }

    /// Describes the encoding and separator (or the sheet), the header line and the decimal separator.
    pub fn describe_format(&self) -> Text {
        let format = match &self.format {
            TableFormat::Unknown => Text::Empty,
            TableFormat::Text { encoding, separator } => {
                t!(
                    "table.text",
                    encoding = *encoding,
                    separator = t!(format!("table.separator.{}", separator.as_str()))
                )
            }
            TableFormat::Workbook { sheet_names, sheet_index } => {
                t!(
                    "table.workbook",
                    sheet = &sheet_names[*sheet_index],
                    sheets = format_truncated_list(sheet_names.iter().map(Text::from))
                )
            }
        };
        let header = self.header_line.map_or(t!("table.no_header"), |line| t!("table.header", line = line));
        let decimal_note = (self.decimal_separator == DecimalSeparator::Comma).then(|| t!("table.decimal.comma"));
        Text::join_parts([format, header].into_iter().chain(decimal_note), t!("list.comma"))
    }

    pub fn describe_size(&self) -> Text {
        t!("table.size", samples = self.sample_count, inputs = self.input_count)
    }

    /// Returns one message for the incomplete rows and one for the non-data rows, if there are any.
    pub fn describe_skipped_rows(&self) -> Vec<Text> {
        let skipped_lines = [("table.incomplete", &self.incomplete_lines), ("table.notes", &self.non_data_lines)];
        let describe_lines = |(key, lines): (&'static str, &Vec<usize>)| {
            t!(
                key,
                count = lines.len(),
                lines = format_truncated_list(lines.iter().map(|line| line.to_string().into()))
            )
        };
        skipped_lines.into_iter().filter(|(_, lines)| !lines.is_empty()).map(describe_lines).collect()
    }

    /// Returns the warnings that every import displays: skipped rows and columns, non-obvious inferences, and scaling.
    pub fn collect_warnings(&self) -> Vec<Text> {
        let has_multiple_sheets =
            matches!(&self.format, TableFormat::Workbook { sheet_names, .. } if sheet_names.len() > 1);
        let mut warnings = Vec::new();
        if has_multiple_sheets && self.is_sheet_inferred {
            warnings.push(t!("table.sheet_inferred", format = self.describe_format()));
        }
        warnings.extend(self.describe_skipped_rows());
        warnings.extend(self.collect_column_warnings());
        warnings.extend(self.scaling_note.clone());
        warnings
    }

    /// Returns warnings for auto-excluded columns, singleton categories, and an inferred label that is not last.
    pub fn collect_column_warnings(&self) -> Vec<Text> {
        let last_used_index = self.columns.iter().rposition(|column| column.role.is_input() || column.role.is_label());
        let build_warning = |(index, column): (usize, &ColumnReport)| {
            let message = match column.role {
                ColumnRole::Excluded(ExclusionReason::NotSelected | ExclusionReason::Empty) => return None,
                ColumnRole::Excluded(_) => column.describe_role(),
                _ if !column.singleton_categories.is_empty() => {
                    t!(
                        "table.singleton_categories",
                        values = format_excerpt_list(column.singleton_categories.iter().map(String::as_str))
                    )
                }
                role if role.is_label() && self.is_label_inferred && Some(index) != last_used_index => {
                    t!("table.label_inferred")
                }
                _ => return None,
            };
            Some(t!("table.in_column", column = format_excerpt(&column.name), message = message))
        };
        self.columns.iter().enumerate().filter_map(build_warning).take(MAX_LISTED_ITEMS).collect()
    }
}

/// Joins the first [`MAX_LISTED_ITEMS`] of `items` with commas, followed by an ellipsis if there are more.
pub(super) fn format_truncated_list(items: impl Iterator<Item = Text>) -> Text {
    Text::join_parts(truncate_list(items, MAX_LISTED_ITEMS), ", ")
}

/// [`format_truncated_list`] of the excerpts of `cells`.
pub(super) fn format_excerpt_list<'a>(cells: impl Iterator<Item = &'a str>) -> Text {
    format_truncated_list(cells.map(|cell| format_excerpt(cell).into()))
}

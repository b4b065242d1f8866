//! Construction of a dataset from the columns of a table and their roles.

use super::cell::format_excerpt;
use super::column::{Categories, ColumnProfile};
use super::field::{ONE_HOT_NAME_SEPARATOR, encode_one_hot};
use super::grid::CellGrid;
use super::layout::TableLayout;
use super::{ColumnReport, ColumnRole, ImportOptions, ImportReport};
use crate::data::edit::validate_numbers;
use crate::data::{Dataset, Split, TargetKind};
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::t;

/// If categories have at least this many rows on average, one with a single row is reported as a possible typo.
const MIN_ROWS_PER_CATEGORY_FOR_WARNING: usize = 5;

/// A column that is not excluded. Its methods take indices into `layout.data_rows`.
struct SourceColumn<'a> {
    grid: &'a CellGrid,
    layout: &'a TableLayout,
    column_index: usize,
    role: ColumnRole,
    profile: &'a ColumnProfile<'a>,
    /// `Some` for a class column or a categorical input.
    categories: Option<&'a Categories<'a>>,
    /// The categories that occur in complete rows, in order of first occurrence.
    retained_categories: Vec<String>,
    /// For each of `categories`, its index in `retained_categories`.
    retained_indices: Vec<Option<usize>>,
}

/// Builds a dataset whose training rows are the complete rows of the table, using the roles in `report.columns`.
/// Records the sizes, the categories and the incomplete rows in `report`.
pub(super) fn build_dataset(
    columns: &[ColumnProfile],
    grid: &CellGrid,
    layout: &TableLayout,
    report: &mut ImportReport,
) -> Result<Dataset> {
    let mut source_columns = Vec::new();
    for (column_index, (profile, column_report)) in columns.iter().zip(&report.columns).enumerate() {
        if !matches!(column_report.role, ColumnRole::Excluded(_)) {
            let source_column = SourceColumn::new(grid, layout, column_index, column_report.role, profile);
            source_column.validate_cells(&column_report.name)?;
            source_columns.push(source_column);
        }
    }

    let get_line_number = |row_index: usize| grid.get_line_number(layout.data_rows[row_index]);
    let is_complete =
        |&row_index: &usize| source_columns.iter().all(|source_column| source_column.get_value(row_index).is_some());
    let (complete_rows, incomplete_rows): (Vec<_>, Vec<_>) = (0..layout.data_rows.len()).partition(is_complete);
    report.incomplete_lines = incomplete_rows.into_iter().map(get_line_number).collect();
    report.sample_count = complete_rows.len();
    for source_column in &mut source_columns {
        source_column.retain_categories(&complete_rows, &mut report.columns[source_column.column_index]);
    }

    let mut dataset = build_empty_dataset(&source_columns, report)?;
    let mut inputs = Vec::new();
    let mut targets = Vec::new();
    for row_index in complete_rows {
        inputs.clear();
        targets.clear();
        for source_column in &source_columns {
            let value = source_column.get_value(row_index).unwrap_or_default();
            let get_retained_index = || source_column.retained_indices[value as usize].unwrap_or_default();
            match source_column.role {
                ColumnRole::Class => targets.push(get_retained_index() as f64),
                ColumnRole::Target => targets.push(value),
                ColumnRole::CategoricalInput => {
                    inputs.extend(encode_one_hot(get_retained_index(), source_column.retained_categories.len()))
                }
                _ => inputs.push(value),
            }
        }
        for values in [&inputs, &targets] {
            validate_numbers(values, values.len()).map_err(|error| error.with_line(get_line_number(row_index)))?;
        }
        dataset.push_row(Split::Train, &inputs, &targets);
    }
    Ok(dataset)
}

impl<'a> SourceColumn<'a> {
    fn new(
        grid: &'a CellGrid,
        layout: &'a TableLayout,
        column_index: usize,
        role: ColumnRole,
        profile: &'a ColumnProfile<'a>,
    ) -> Self {
        let is_categorical = matches!(role, ColumnRole::Class | ColumnRole::CategoricalInput);
        let categories = profile.categories.as_ref().filter(|_| is_categorical);
        let retained_indices = vec![None; categories.map_or(0, |categories| categories.names.len())];
        Self {
            grid,
            layout,
            column_index,
            role,
            profile,
            categories,
            retained_categories: Vec::new(),
            retained_indices,
        }
    }

    fn get_cell(&self, row_index: usize) -> &'a str {
        self.grid.get_cell(self.layout.data_rows[row_index], self.column_index)
    }

    /// Returns the cell's number or category index, or `None` if the value is missing.
    fn get_value(&self, row_index: usize) -> Option<f64> {
        match self.categories {
            Some(categories) => categories.find_category_index(self.get_cell(row_index)).map(|index| index as f64),
            None => Some(self.profile.numeric_values[row_index]).filter(|value| !value.is_nan()),
        }
    }

    /// Returns an error if a numeric role has a text cell, or a categorical role has more categories than
    /// [`Limit::CLASSES`] (a class column) or [`Limit::COLUMNS`] (an input).
    fn validate_cells(&self, column_name: &str) -> Result<()> {
        let build_column_error = |message| Error::new(t!("table.in_column", column = column_name, message = message));
        let check_category_count = |limit: Limit| {
            limit.check_count(self.profile.count_distinct_values()).map_err(|error| build_column_error(error.message))
        };
        let first_invalid_row = match self.role {
            ColumnRole::Class => return check_category_count(Limit::CLASSES),
            ColumnRole::CategoricalInput => return check_category_count(Limit::COLUMNS),
            ColumnRole::Target if !self.profile.is_numeric => {
                self.profile.numeric_values.iter().position(|value| value.is_nan())
            }
            _ => self.profile.first_non_numeric_row,
        };
        let Some(row_index) = first_invalid_row else { return Ok(()) };
        let message = t!("table.non_numeric_cell", cell = format_excerpt(self.get_cell(row_index)));
        Err(build_column_error(message).with_line(self.grid.get_line_number(self.layout.data_rows[row_index])))
    }

    /// Collects the categories that occur in `complete_rows`, and records them and the singletons in `report`.
    fn retain_categories(&mut self, complete_rows: &[usize], report: &mut ColumnReport) {
        let Some(categories) = self.categories else { return };
        for &row_index in complete_rows {
            let Some(category_index) = categories.find_category_index(self.get_cell(row_index)) else { continue };
            self.retained_indices[category_index].get_or_insert_with(|| {
                self.retained_categories.push(categories.names[category_index].clone());
                self.retained_categories.len() - 1
            });
        }
        report.categories = self.retained_categories.clone();
        if complete_rows.len() >= MIN_ROWS_PER_CATEGORY_FOR_WARNING * categories.names.len() {
            let singletons = categories.names.iter().zip(&categories.row_counts).filter(|&(_, &count)| count == 1);
            report.singleton_categories = singletons.map(|(name, _)| name.clone()).collect();
        }
    }
}

/// Builds a dataset with a header and no rows. Returns an error if there is no complete row or no input, or if
/// one-hot encoding exceeds a size limit.
fn build_empty_dataset(source_columns: &[SourceColumn], report: &mut ImportReport) -> Result<Dataset> {
    if report.sample_count == 0 {
        return Err(Error::new(t!("table.no_complete_row")));
    }
    let build_expansion_error = |error: Error| Error::new(t!("table.expanded", message = error.message));
    let mut input_names = Vec::new();
    let mut target_names = Vec::new();
    let mut class_names = None;
    for source_column in source_columns {
        let name = &report.columns[source_column.column_index].name;
        match source_column.role {
            ColumnRole::Class => class_names = Some(source_column.retained_categories.clone()),
            ColumnRole::Target => target_names.push(name.clone()),
            ColumnRole::CategoricalInput => input_names.extend(
                source_column
                    .retained_categories
                    .iter()
                    .map(|category| format!("{name}{ONE_HOT_NAME_SEPARATOR}{category}")),
            ),
            _ => input_names.push(name.clone()),
        }
        Limit::COLUMNS.check_count(input_names.len()).map_err(build_expansion_error)?;
    }
    report.input_count = input_names.len();
    if input_names.is_empty() {
        return Err(Error::from_key(ImportOptions::KEYS.input_columns, t!("table.no_inputs")));
    }
    let target_kind = match (&class_names, target_names.len()) {
        (Some(_), _) => TargetKind::Labels,
        (None, 0) => TargetKind::None,
        (None, target_count) => TargetKind::Regression(target_count),
    };
    let mut dataset = Dataset::new(input_names.len(), target_kind);
    let cell_count = report.sample_count * (dataset.count_features() + dataset.train.get_target_count());
    Limit::CELLS.check_count(cell_count).map_err(build_expansion_error)?;
    dataset.header.class_names = class_names.unwrap_or_default();
    if report.header_line.is_some()
        || source_columns.iter().any(|source_column| source_column.role == ColumnRole::CategoricalInput)
    {
        dataset.header.input_names = input_names;
        dataset.header.target_names = target_names;
    }
    Ok(dataset)
}

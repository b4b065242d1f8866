//! Classification of the rows of a grid into the header, data rows and non-data rows.

use super::Separator;
use super::cell::{collapse_whitespace, is_missing, is_missing_number_placeholder, is_number, normalize_name};
use super::grid::{CellGrid, find_mode};
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::t;

const MAX_SAMPLED_ROWS: usize = 200;
/// Only this many rows at the end of a table can be totals or means.
const MAX_TRAILING_SUMMARY_ROWS: usize = 3;
const SUMMARY_ROW_LABELS: [&str; 10] =
    ["total", "totals", "grand total", "sum", "mean", "average", "合计", "总计", "平均", "平均值"];

/// The structure of a table. Rows are identified by their index in the [`CellGrid`].
pub struct TableLayout {
    pub header_row: Option<usize>,
    /// One name per column; empty for an unnamed column.
    pub column_names: Vec<String>,
    pub column_count: usize,
    /// The rows that contain samples, including incomplete ones.
    pub data_rows: Vec<usize>,
    /// The rows that contain titles, units, comments or totals.
    pub non_data_rows: Vec<usize>,
}

/// Statistics of a typical data row, estimated from the first [`MAX_SAMPLED_ROWS`] rows of `grid`.
struct RowProfile<'a> {
    grid: &'a CellGrid,
    /// The sampled rows that have more than half of `typical_non_empty_count` non-empty cells.
    sampled_rows: Vec<usize>,
    typical_width: usize,
    typical_non_empty_count: usize,
    /// The columns in which at least half of the sampled non-missing cells are numbers.
    numeric_columns: Vec<usize>,
}

impl TableLayout {
    /// Detects the layout of `grid`; `has_header` overrides header detection. Returns an error if there is no data row,
    /// a data row is wider than the table, or a size limit is exceeded.
    pub fn detect_from_grid(grid: &CellGrid, has_header: Option<bool>, separator: Option<Separator>) -> Result<Self> {
        let profile = RowProfile::from_grid(grid).ok_or_else(|| Error::new(t!("table.empty")))?;
        // Splitting at every space breaks up a title or multi-word names, which then do not align with the columns.
        let is_misaligned = |row_index: usize| {
            let has_comment_marker = grid.get_cell(row_index, 0) == "#";
            separator == Some(Separator::Whitespace)
                && grid.get_row_width(row_index) > profile.typical_width + usize::from(has_comment_marker)
        };
        let header_row = profile.find_header_row(has_header).filter(|&row_index| {
            has_header.is_some() || !is_misaligned(row_index) || profile.numeric_columns.is_empty()
        });

        let can_start_data = |&row_index: &usize| {
            has_header == Some(false)
                || profile.numeric_columns.is_empty()
                || profile.count_numeric_cells(row_index) > 0
        };
        let first_sampled_data_row = profile
            .sampled_rows
            .iter()
            .copied()
            .filter(|&row_index| header_row.is_none_or(|header_row| row_index > header_row))
            .find(can_start_data)
            .ok_or_else(|| Error::new(t!("table.empty")))?;
        // A row between the header and `first_sampled_data_row` is data, unless it has text but no number in
        // `numeric_columns`, as a row of units does.
        let is_data_below_header = |row_index: usize| {
            header_row.is_some_and(|header_row| row_index > header_row)
                && (profile.count_numeric_cells(row_index) > 0 || profile.count_non_numeric_cells(row_index) == 0)
        };
        let is_data_row = |&row_index: &usize| {
            (row_index >= first_sampled_data_row || is_data_below_header(row_index))
                && !profile.is_non_data_row(row_index, header_row)
        };
        let (data_rows, non_data_rows): (Vec<_>, Vec<_>) =
            (0..grid.count_rows()).filter(|&row_index| Some(row_index) != header_row).partition(is_data_row);
        Limit::ROWS.check_count(data_rows.len())?;

        let mut column_names = profile.read_column_names(header_row, &data_rows);
        let column_count = profile.typical_width.max(column_names.len());
        if let Some(&row_index) = data_rows.iter().find(|&&row_index| grid.get_row_width(row_index) > column_count) {
            let message = t!("table.long_row", actual = grid.get_row_width(row_index), expected = column_count);
            return Err(Error::new(message).with_line(grid.get_line_number(row_index)));
        }
        Limit::CELLS.check_count(data_rows.len() * column_count)?;
        column_names.resize(column_count, String::new());
        Ok(Self { header_row, column_names, column_count, data_rows, non_data_rows })
    }
}

impl<'a> RowProfile<'a> {
    /// Returns `None` if `grid` is empty.
    fn from_grid(grid: &'a CellGrid) -> Option<Self> {
        let leading_rows = 0..grid.count_rows().min(MAX_SAMPLED_ROWS);
        let mut non_empty_counts = leading_rows.clone().map(|row_index| grid.count_non_empty_cells(row_index));
        let typical_non_empty_count =
            find_mode(non_empty_counts.clone().filter(|&count| count > 1)).or(non_empty_counts.next())?;
        let sampled_rows: Vec<_> = leading_rows
            .filter(|&row_index| 2 * grid.count_non_empty_cells(row_index) > typical_non_empty_count)
            .collect();
        let typical_width = find_mode(sampled_rows.iter().map(|&row_index| grid.get_row_width(row_index)))?;
        let is_numeric = |&column_index: &usize| {
            let cells = sampled_rows.iter().map(|&row_index| grid.get_cell(row_index, column_index));
            let non_missing_cells = cells.filter(|cell| !is_missing(cell));
            let number_count = non_missing_cells.clone().filter(|cell| is_number(cell)).count();
            number_count > 0 && 2 * number_count >= non_missing_cells.count()
        };
        let numeric_columns = (0..typical_width).filter(is_numeric).collect();
        Some(Self { grid, sampled_rows, typical_width, typical_non_empty_count, numeric_columns })
    }

    /// Returns the cells of `header_row`, aligned with the columns of `data_rows`; empty if there is no header.
    fn read_column_names(&self, header_row: Option<usize>, data_rows: &[usize]) -> Vec<String> {
        let Some(header_row) = header_row else { return Vec::new() };
        let mut names: Vec<_> = self.grid.iter_row_cells(header_row).map(collapse_whitespace).collect();
        let has_row_numbers = data_rows
            .iter()
            .zip(1..)
            .all(|(&row_index, row_number)| self.grid.get_cell(row_index, 0).parse() == Ok(row_number));
        // NumPy writes the header as a comment, and R omits the name of the row number column.
        match names.first().map(String::as_str) {
            Some("#") if names.len() == self.typical_width + 1 => drop(names.remove(0)),
            Some(first_cell) if let Some(name) = first_cell.strip_prefix("# ") => names[0] = name.into(),
            Some(_) if names.len() + 1 == self.typical_width && has_row_numbers => names.insert(0, String::new()),
            _ => {}
        }
        names
    }

    /// Iterates over the cells of row `row_index` in `numeric_columns`.
    fn iter_numeric_column_cells(&self, row_index: usize) -> impl Iterator<Item = &str> {
        self.numeric_columns.iter().map(move |&column_index| self.grid.get_cell(row_index, column_index))
    }

    /// Counts the numbers that row `row_index` has in `numeric_columns`.
    fn count_numeric_cells(&self, row_index: usize) -> usize {
        self.iter_numeric_column_cells(row_index).filter(|cell| is_number(cell)).count()
    }

    /// Counts the text cells, other than missing values, that row `row_index` has in `numeric_columns`.
    fn count_non_numeric_cells(&self, row_index: usize) -> usize {
        let is_text = |cell: &&str| !(is_number(cell) || is_missing(cell) || is_missing_number_placeholder(cell));
        self.iter_numeric_column_cells(row_index).filter(is_text).count()
    }

    fn find_header_row(&self, has_header: Option<bool>) -> Option<usize> {
        let rows = self.sampled_rows.iter().copied();
        let is_full = |&row_index: &usize| self.grid.count_non_empty_cells(row_index) >= self.typical_non_empty_count;
        let first_full_row = rows.clone().find(is_full);
        let detected_row = if self.numeric_columns.is_empty() {
            first_full_row.filter(|&row_index| self.has_unique_cells(row_index))
        } else {
            // A title can have any number of cells, so select the row whose shape is closest to that of a data row.
            // Ties select the first row, because a row of units follows the header.
            let compute_shape_difference = |&row_index: &usize| {
                (
                    self.grid.get_row_width(row_index).abs_diff(self.typical_width),
                    self.grid.count_non_empty_cells(row_index).abs_diff(self.typical_non_empty_count),
                )
            };
            // The `+ 1` allows for a header that omits the name of the row number column.
            rows.take_while(|row_index| self.count_non_numeric_cells(*row_index) > 0 || !is_full(row_index))
                .filter(|&row_index| self.is_mostly_text(row_index))
                .filter(|&row_index| self.grid.get_row_width(row_index) + 1 >= self.typical_width)
                .min_by_key(compute_shape_difference)
                .or(first_full_row.filter(|&row_index| self.is_column_index_header(row_index)))
        };
        match has_header {
            None => detected_row,
            Some(true) => detected_row.or(first_full_row),
            Some(false) => None,
        }
    }

    /// Whether row `row_index` has enough text in `numeric_columns` to be a header. False for a sample with one
    /// invalid cell among numbers, and for a Weka ARFF declaration such as `@attribute`.
    fn is_mostly_text(&self, row_index: usize) -> bool {
        let text_count = self.count_non_numeric_cells(row_index);
        let number_count = self.count_numeric_cells(row_index);
        let is_tied = text_count > 0 && text_count == number_count;
        (text_count > number_count || (is_tied && self.has_unique_cells(row_index)))
            && !self.grid.get_cell(row_index, 0).starts_with('@')
    }

    /// Whether no non-empty cell of `candidate_row` is repeated in the same column of a later sampled row.
    fn has_unique_cells(&self, candidate_row: usize) -> bool {
        self.sampled_rows.iter().filter(|&&row_index| row_index > candidate_row).all(|&row_index| {
            let mut cell_pairs = self.grid.iter_row_cells(row_index).zip(self.grid.iter_row_cells(candidate_row));
            cell_pairs.all(|(cell, candidate_cell)| cell != candidate_cell || cell.is_empty())
        })
    }

    /// Whether row `row_index` is the header 0, 1, 2, … that pandas writes for unnamed columns.
    fn is_column_index_header(&self, row_index: usize) -> bool {
        let names = self.grid.iter_row_cells(row_index).skip_while(|cell| cell.is_empty());
        let index_count = names.zip(0..).take_while(|(name, index)| *name == index.to_string()).count();
        let has_decimals = || self.sampled_rows.iter().any(|&row_index| self.grid.get_cell(row_index, 1).contains('.'));
        // The `+ 1` allows for one named column, such as the label.
        index_count >= 3 && index_count + 1 >= self.typical_non_empty_count && has_decimals()
    }

    /// Whether row `row_index` is a comment, a horizontal line, a summary, a repeated header or a single text cell.
    fn is_non_data_row(&self, row_index: usize, header_row: Option<usize>) -> bool {
        let grid = self.grid;
        let cells = grid.iter_row_cells(row_index);
        let first_cell = cells.clone().find(|cell| !cell.is_empty()).unwrap_or_default();
        if is_number(first_cell) || is_missing(first_cell) {
            return false;
        }
        let non_empty_count = grid.count_non_empty_cells(row_index);
        let has_comment_prefix = first_cell.starts_with('#') || first_cell.starts_with("//");
        let is_comment = first_cell == "#" || (has_comment_prefix && non_empty_count != self.typical_non_empty_count);
        let is_horizontal_line =
            first_cell.len() > 1 && cells.clone().flat_map(str::chars).all(|character| "-=:+_".contains(character));
        let is_summary = row_index + MAX_TRAILING_SUMMARY_ROWS >= grid.count_rows()
            && SUMMARY_ROW_LABELS.contains(&normalize_name(first_cell).trim_end_matches(':'))
            && self.sampled_rows.iter().all(|&index| index == row_index || grid.get_cell(index, 0) != first_cell);
        let is_repeated_header = header_row.is_some_and(|header_row| grid.iter_row_cells(header_row).eq(cells));
        let is_single_cell = self.typical_non_empty_count > 1 && non_empty_count == 1;
        is_comment || is_horizontal_line || is_summary || is_repeated_header || is_single_cell
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DATA_ROWS: &str = "1.5,2,a\n3.5,4,b\n5.5,6,a\n7.5,8,b\n";

    fn detect_layout(text: &str, has_header: Option<bool>) -> Result<TableLayout> {
        let mut grid = CellGrid::default();
        for (line, line_number) in text.lines().zip(1..) {
            grid.push_row(line_number, line.split(','))?;
        }
        TableLayout::detect_from_grid(&grid, has_header, Some(Separator::Comma))
    }

    #[test]
    fn text_above_numeric_columns_is_the_header() {
        assert_eq!(detect_layout(&format!("x,y,kind\n{DATA_ROWS}"), None).unwrap().column_names, ["x", "y", "kind"]);
    }

    #[test]
    fn numeric_first_row_is_not_a_header() {
        assert_eq!(detect_layout(DATA_ROWS, None).unwrap().header_row, None);
    }

    #[test]
    fn header_option_overrides_detection() {
        assert_eq!(detect_layout(DATA_ROWS, Some(true)).unwrap().header_row, Some(0));
        assert_eq!(detect_layout(&format!("x,y,kind\n{DATA_ROWS}"), Some(false)).unwrap().header_row, None);
    }

    #[test]
    fn title_and_unit_rows_are_not_data() {
        let layout = detect_layout(&format!("Title\nx,y,kind\ncm,cm\n{DATA_ROWS}"), None).unwrap();
        assert_eq!((layout.header_row, layout.non_data_rows), (Some(1), vec![0, 2]));
    }

    #[test]
    fn trailing_annotation_rows_are_not_data() {
        for last_row in ["Total,20,4", "# note,2", "--,--,--", "x,y,kind"] {
            let layout = detect_layout(&format!("x,y,kind\n{DATA_ROWS}{last_row}"), None).unwrap();
            assert_eq!(layout.non_data_rows, [5], "{last_row}");
        }
    }

    #[test]
    fn sparse_row_below_header_is_data() {
        assert_eq!(detect_layout(&format!("x,y,kind\n9\n{DATA_ROWS}"), None).unwrap().data_rows, [1, 2, 3, 4, 5]);
    }

    #[test]
    fn numpy_comment_prefix_is_removed_from_header() {
        assert_eq!(detect_layout(&format!("# x,y,kind\n{DATA_ROWS}"), None).unwrap().column_names, ["x", "y", "kind"]);
    }

    #[test]
    fn r_row_number_column_is_unnamed() {
        assert_eq!(detect_layout("x,y\n1,0.5,2\n2,0.7,3\n3,0.9,5", None).unwrap().column_names, ["", "x", "y"]);
    }

    #[test]
    fn pandas_column_indices_are_a_header() {
        assert_eq!(detect_layout("0,1,2\n0.5,1.5,2\n0.7,2.5,3", None).unwrap().header_row, Some(0));
    }

    #[test]
    fn overlong_row_is_reported_with_its_line() {
        let expected = Error::new(t!("table.long_row", actual = 4_usize, expected = 3_usize)).with_line(5);
        assert_eq!(detect_layout(&format!("{DATA_ROWS}1,2,3,a"), None).err(), Some(expected));
    }
}

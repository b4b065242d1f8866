//! Compact storage of a table's cells as text in one buffer.

use std::ops::Range;

use crate::error::Result;
use crate::limits::Limit;

/// The number of title and comment rows allowed in addition to [`Limit::ROWS`] and [`Limit::CELLS`].
const MAX_NON_DATA_ROWS: usize = 1000;

/// The trimmed cells of a table. Blank rows and trailing empty cells are not stored.
#[derive(Default)]
pub struct CellGrid {
    text: String,
    /// The byte offset in `text` of the end of each cell.
    cell_end_offsets: Vec<u32>,
    rows: Vec<GridRow>,
}

struct GridRow {
    /// Indices into `cell_end_offsets`.
    cell_range: Range<u32>,
    line_number: usize,
}

impl CellGrid {
    /// Appends a row, unless it is blank. Returns an error located at `line_number` if a size limit is exceeded.
    pub fn push_row<'a>(&mut self, line_number: usize, cells: impl IntoIterator<Item = &'a str>) -> Result<()> {
        self.push_row_within_limits(line_number, cells).map_err(|error| error.with_line(line_number))
    }

    fn push_row_within_limits<'a>(
        &mut self,
        line_number: usize,
        cells: impl IntoIterator<Item = &'a str>,
    ) -> Result<()> {
        let first_cell_index = self.cell_end_offsets.len();
        for (column_index, cell) in cells.into_iter().map(trim_cell).enumerate().filter(|(_, cell)| !cell.is_empty()) {
            Limit::COLUMNS.check_count(column_index + 1)?;
            Limit::FILE_BYTES.check_count(self.text.len() + cell.len())?;
            self.cell_end_offsets.resize(first_cell_index + column_index, self.text.len() as u32);
            self.text += cell;
            self.cell_end_offsets.push(self.text.len() as u32);
        }
        if self.cell_end_offsets.len() > first_cell_index {
            self.rows
                .push(GridRow { cell_range: first_cell_index as u32..self.cell_end_offsets.len() as u32, line_number });
        }
        Limit::ROWS.check_count(self.rows.len().saturating_sub(MAX_NON_DATA_ROWS))?;
        Limit::CELLS
            .check_count(self.cell_end_offsets.len().saturating_sub(MAX_NON_DATA_ROWS * Limit::COLUMNS.max_count))
    }

    pub fn count_rows(&self) -> usize {
        self.rows.len()
    }

    /// Returns the row's 1-based line number in the file.
    pub fn get_line_number(&self, row_index: usize) -> usize {
        self.rows[row_index].line_number
    }

    pub fn get_row_width(&self, row_index: usize) -> usize {
        self.rows[row_index].cell_range.len()
    }

    /// Returns an empty string if `column_index` is past the end of the row.
    pub fn get_cell(&self, row_index: usize, column_index: usize) -> &str {
        let Some(cell_index) = self.rows[row_index].cell_range.clone().nth(column_index) else { return "" };
        let start_offset =
            cell_index.checked_sub(1).map_or(0, |previous_index| self.cell_end_offsets[previous_index as usize]);
        &self.text[start_offset as usize..self.cell_end_offsets[cell_index as usize] as usize]
    }

    pub fn iter_row_cells(&self, row_index: usize) -> impl Iterator<Item = &str> + Clone {
        (0..self.get_row_width(row_index)).map(move |column_index| self.get_cell(row_index, column_index))
    }

    pub fn count_non_empty_cells(&self, row_index: usize) -> usize {
        self.iter_row_cells(row_index).filter(|cell| !cell.is_empty()).count()
    }
}

/// Removes surrounding whitespace, invisible characters (BOM, zero-width space, DOS end of file) and quotes.
fn trim_cell(cell: &str) -> &str {
    let cell = cell.trim_matches(|character: char| {
        character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}' | '\u{1a}')
    });
    cell.strip_circumfix('"', '"').or_else(|| cell.strip_circumfix('\'', '\'')).map_or(cell, str::trim)
}

/// Returns the most frequent of `counts`. Ties select the largest value.
pub fn find_mode(counts: impl Iterator<Item = usize>) -> Option<usize> {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_unstable();
    counts.chunk_by(|a, b| a == b).max_by_key(|group| group.len()).map(|group| group[0])
}

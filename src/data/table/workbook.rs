//! The reader for Excel workbooks (.xlsx and .xlsm).

use std::fmt::Display;
use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::grid::CellGrid;
use super::{ImportOptions, TableFormat, resolve_name_or_number};
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::settings::SettingValue;
use crate::t;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

fn build_workbook_error(cause: impl Display) -> Error {
    Error::new(t!("table.bad_workbook", cause = cause.to_string()))
}

/// Reads the sheet that `sheet_selector` specifies or, if it is unset, the first visible sheet that contains a table.
/// Writes the sheet names and the selected index to `format`.
pub(super) fn read_workbook(bytes: &[u8], sheet_selector: &SettingValue, format: &mut TableFormat) -> Result<CellGrid> {
    check_decompressed_size(bytes)?;
    let mut workbook = Workbook::new(Cursor::new(bytes)).map_err(build_workbook_error)?;
    let sheets: Vec<_> = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).collect();
    let sheet_names: Vec<_> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
    let candidate_indices: Vec<_> = match sheet_selector {
        SettingValue::Unset => {
            (0..sheet_names.len()).filter(|&index| sheets[index].visible == SheetVisible::Visible).collect()
        }
        _ => {
            vec![resolve_name_or_number(
                ImportOptions::KEYS.sheet.name,
                sheet_selector,
                sheet_names.iter().map(String::as_str),
            )?]
        }
    };
    let mut grid = CellGrid::default();
    for sheet_index in candidate_indices {
        *format = TableFormat::Workbook { sheet_names: sheet_names.clone(), sheet_index };
        grid = read_sheet(&mut workbook, &sheet_names[sheet_index])?;
        // A table has at least three rows with multiple cells; a cover sheet does not.
        if (0..grid.count_rows()).filter(|&row_index| grid.count_non_empty_cells(row_index) > 1).nth(2).is_some() {
            break;
        }
    }
    Ok(grid)
}

/// Checks [`Limit::FILE_BYTES`] by decompressing every entry, because the sizes in the ZIP headers can be false.
fn check_decompressed_size(bytes: &[u8]) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(build_workbook_error)?;
    let mut decompressed_size = 0;
    for index in 0..archive.len() {
        // Reading one byte more than the limit is enough to detect that it is exceeded.
        let mut entry =
            archive.by_index(index).map_err(build_workbook_error)?.take(Limit::FILE_BYTES.max_count as u64 + 1);
        decompressed_size += std::io::copy(&mut entry, &mut std::io::sink()).map_err(build_workbook_error)? as usize;
        Limit::FILE_BYTES
            .check_count(decompressed_size)
            .map_err(|error| Error::new(t!("table.unpacked", message = error.message)))?;
    }
    Ok(())
}

/// Streams the cells of sheet `name`. A `calamine::Range` would allocate the bounding rectangle of all cells.
fn read_sheet(workbook: &mut Workbook, name: &str) -> Result<CellGrid> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(build_workbook_error)?;
    let mut grid = CellGrid::default();
    let mut row: Vec<String> = Vec::new();
    let mut line_number = 0;
    let mut row_byte_count = 0;
    while let Some(cell) = cells.next_cell().map_err(build_workbook_error)? {
        let Some(text) = format_cell(cell.get_value()) else { continue };
        let cell_line_number = cell.get_position().0 as usize + 1;
        let column_index = cell.get_position().1 as usize;
        if cell_line_number != line_number {
            grid.push_row(line_number, row.iter().map(String::as_str))?;
            row.clear();
            line_number = cell_line_number;
            row_byte_count = 0;
        }
        row_byte_count += text.len();
        Limit::COLUMNS
            .check_count(column_index + 1)
            .and(Limit::FILE_BYTES.check_count(row_byte_count))
            .map_err(|error| error.with_line(line_number))?;
        row.resize(row.len().max(column_index + 1), String::new());
        row[column_index] = text;
    }
    grid.push_row(line_number, row.iter().map(String::as_str))?;
    Ok(grid)
}

/// Formats `value` as it would appear in a CSV file. Returns `None` for an empty cell.
fn format_cell(value: &DataRef) -> Option<String> {
    /// In days since 1900; slightly after 9999-12-31, the last date that Excel supports.
    const MAX_DATE_SERIAL_NUMBER: f64 = 3e6;
    Some(match value {
        DataRef::Empty => return None,
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => SettingValue::from(*number).to_string(),
        DataRef::Bool(boolean) => boolean.to_string().to_uppercase(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::DateTime(date) if (0.0..MAX_DATE_SERIAL_NUMBER).contains(&date.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}").replace("T00:00:00", "")
        }
        DataRef::DateTime(_) | DataRef::Error(_) => "#N/A".into(),
    })
}

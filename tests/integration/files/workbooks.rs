//! Table import from Excel workbooks.

use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

use super::{FLOWERS_CSV, assert_contains_all, import_dataset, import_table};

const SECOND_TABLE_CSV: &str = "1,2,a\n3,5,b\n";

/// Converts the comma-separated `text` to the `<row>` elements of a worksheet.
pub fn build_sheet_rows(text: &str) -> String {
    let format_cell = |cell: &str| match cell.parse::<f64>() {
        Ok(_) => format!("<c><v>{cell}</v></c>"),
        Err(_) => format!("<c t='inlineStr'><is><t>{cell}</t></is></c>"),
    };
    text.lines().map(|line| format!("<row>{}</row>", line.split(',').map(format_cell).collect::<String>())).collect()
}

/// Builds an .xlsx file from `sheets`, given as pairs of a name and `<row>` elements.
pub fn build_workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const NAMESPACE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add_entry = |name: &str, parts: &[&str]| {
        archive.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        parts.iter().for_each(|part| archive.write_all(part.as_bytes()).unwrap());
    };
    let mut sheet_elements = String::new();
    let mut relationships = String::new();
    for (index, (name, row_elements)) in sheets.iter().enumerate() {
        sheet_elements += &format!("<sheet name='{name}' sheetId='{index}' r:id='r{index}'/>");
        relationships +=
            &format!("<Relationship Id='r{index}' Type='{NAMESPACE}/worksheet' Target='worksheets/{index}.xml'/>");
        add_entry(
            &format!("xl/worksheets/{index}.xml"),
            &["<worksheet><sheetData>", row_elements, "</sheetData></worksheet>"],
        );
    }
    let root_relationship =
        format!("<Relationship Id='r' Type='{NAMESPACE}/officeDocument' Target='xl/workbook.xml'/>");
    add_entry("_rels/.rels", &["<Relationships>", &root_relationship, "</Relationships>"]);
    add_entry(
        "xl/workbook.xml",
        &["<workbook xmlns:r='", NAMESPACE, "'><sheets>", &sheet_elements, "</sheets></workbook>"],
    );
    add_entry("xl/_rels/workbook.xml.rels", &["<Relationships>", &relationships, "</Relationships>"]);
    archive.finish().unwrap().into_inner()
}

/// A cover sheet, `FLOWERS_CSV`, and `SECOND_TABLE_CSV` on a sheet with a numeric name.
fn build_three_sheet_workbook() -> Vec<u8> {
    build_workbook(&[
        ("Cover", &build_sheet_rows("Our flowers")),
        ("Flowers", &build_sheet_rows(FLOWERS_CSV)),
        ("2024", &build_sheet_rows(SECOND_TABLE_CSV)),
    ])
}

/// `FLOWERS_CSV` and one more number at `cell_reference`.
fn build_workbook_with_extra_cell(cell_reference: &str) -> Vec<u8> {
    build_workbook(&[(
        "S",
        &format!("{}<row><c r='{cell_reference}'><v>1</v></c></row>", build_sheet_rows(FLOWERS_CSV)),
    )])
}

#[test]
fn first_sheet_with_a_table_is_imported_by_default() {
    assert_eq!(import_dataset(build_three_sheet_workbook(), &[]), import_dataset(FLOWERS_CSV, &[]));
}

#[test]
fn sheet_option_selects_by_number() {
    assert_eq!(import_dataset(build_three_sheet_workbook(), &["data.sheet=3"]), import_dataset(SECOND_TABLE_CSV, &[]));
}

#[test]
fn sheet_option_selects_by_numeric_name() {
    let actual = import_dataset(build_three_sheet_workbook(), &["data.sheet=2024"]);
    assert_eq!(actual, import_dataset(SECOND_TABLE_CSV, &[]));
}

#[test]
fn unknown_sheet_error_lists_valid_names() {
    let error = import_table(build_three_sheet_workbook(), &["data.sheet=Trees"]).dataset.unwrap_err();
    assert_contains_all(error, &["data.sheet", "Cover, Flowers, 2024"]);
}

#[test]
fn cell_beyond_column_limit_is_rejected() {
    let error = import_table(build_workbook_with_extra_cell("XFD1048576"), &[]).dataset.unwrap_err();
    assert_contains_all(error, &["line 1,048,576", "1024 columns"]);
}

#[test]
fn empty_rows_do_not_count_toward_row_limit() {
    assert_eq!(import_dataset(build_workbook_with_extra_cell("A1048576"), &[]), import_dataset(FLOWERS_CSV, &[]));
}

#[test]
fn workbook_exceeding_decompressed_size_limit_is_rejected() {
    const MAX_COMPRESSED_BYTES: usize = 4 << 20;
    let bytes = build_workbook(&[("S", &" ".repeat(257 << 20))]);
    assert!(
        bytes.len() < MAX_COMPRESSED_BYTES,
        "expected fewer than {MAX_COMPRESSED_BYTES} bytes, found {}",
        bytes.len()
    );
    assert_contains_all(import_table(bytes, &[]).dataset.unwrap_err(), &["unpacked", "256 MiB"]);
}

//! The reader for delimited text files, with detection of the encoding and the separator.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use super::grid::{CellGrid, find_mode};
use super::{ImportOptions, TableFormat, cell};
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::{choices, t};

const DETECTION_SAMPLE_BYTES: usize = 1 << 16;
const MAX_SEPARATOR_SAMPLE_BYTES: usize = 8 * DETECTION_SAMPLE_BYTES;
const DETECTION_SAMPLE_LINES: usize = 200;

choices! {
    /// The cell separator. If two have the same detection score, the one declared first is selected.
    pub enum Separator {
        Comma = "comma",
        Tab = "tab",
        Semicolon = "semicolon",
        Pipe = "bar",
        /// Full-width commas, which can be mixed with ASCII commas.
        FullwidthComma = "wide-comma",
        /// A tab, or two or more spaces, so that a cell can contain single spaces.
        MultipleSpaces = "gaps",
        Whitespace = "spaces",
    }
}

/// Decodes `bytes`, and returns the text and its encoding. The encoding is detected if `encoding_label` is `None`;
/// a byte order mark takes precedence. Returns an error for an unknown label, a malformed sequence or a NUL character.
pub fn decode_text<'a>(bytes: &'a [u8], encoding_label: Option<&str>) -> Result<(Cow<'a, str>, &'static Encoding)> {
    let encoding = match encoding_label {
        Some(label) => Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| Error::from_key(ImportOptions::KEYS.encoding, t!("table.unknown_encoding", name = label)))?,
        None => detect_encoding(bytes),
    };
    let (text, encoding, is_malformed) = encoding.decode(bytes);
    let error_offset = text.find('\0').or_else(|| is_malformed.then(|| text.find(char::REPLACEMENT_CHARACTER))?);
    if let Some(offset) = error_offset {
        let line_number = 1 + text[..offset].matches('\n').count();
        return Err(Error::new(t!("table.not_text", encoding = encoding.name())).with_line(line_number));
    }
    Ok((text, encoding))
}

/// Detects the encoding of `bytes`, with the region of the system locale as a hint.
fn detect_encoding(bytes: &[u8]) -> &'static Encoding {
    let locale = sys_locale::get_locale().unwrap_or_default().to_ascii_lowercase();
    let is_region = |subtag: &&str| subtag.len() == 2 && subtag.bytes().all(|byte| byte.is_ascii_lowercase());
    let region = locale.split('-').skip(1).find(is_region);
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + DETECTION_SAMPLE_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    detector.guess(region.map(str::as_bytes), Utf8Detection::Allow)
}

/// Splits `bytes` into cells, and writes the encoding and the separator that were used to `format`.
pub(super) fn read_delimited_text(bytes: &[u8], options: &ImportOptions, format: &mut TableFormat) -> Result<CellGrid> {
    let (mut text, encoding) = decode_text(bytes, options.encoding.as_deref())?;
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    let separator = options.separator.unwrap_or_else(|| Separator::detect_from_text(&text));
    *format = TableFormat::Text { encoding: encoding.name(), separator };
    let mut grid = CellGrid::default();
    separator.split_into_grid(&text, &mut grid)?;
    Ok(grid)
}

impl Separator {
    /// Returns the separator with the highest score on the first lines of `text`. General-purpose CSV dialect detectors
    /// fail on space-aligned columns and decimal commas; checking which cells parse as numbers resolves both.
    fn detect_from_text(text: &str) -> Self {
        let lines = text.split_inclusive('\n').filter(|line| !line.trim().is_empty());
        let mut sample = String::new();
        for line in lines.take(DETECTION_SAMPLE_LINES) {
            if sample.len() < MAX_SEPARATOR_SAMPLE_BYTES {
                sample += &line[..line.floor_char_boundary(DETECTION_SAMPLE_BYTES)];
            }
        }
        // Reversed, because `max_by` returns the last of equal maxima.
        let scores = Self::ALL.iter().rev().map(|&separator| (separator, separator.compute_match_score(&sample)));
        scores.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Self::Comma, |(separator, _)| separator)
    }

    /// Counts the rows of `sample` that have the most frequent width, weighting each by its fraction of atomic cells:
    /// those that another separator would not split further.
    fn compute_match_score(self, sample: &str) -> f64 {
        let mut grid = CellGrid::default();
        // Exceeding the column limit in the first rows is evidence for this separator. If it is selected, the error is
        // reported when the whole text is split.
        if self.split_into_grid(sample, &mut grid).is_err() && grid.count_rows() < 2 {
            return 1.0;
        }
        let row_widths = (0..grid.count_rows()).map(|row_index| grid.get_row_width(row_index));
        let Some(typical_width) = find_mode(row_widths.filter(|&width| width > 1)) else { return 0.0 };
        let is_atomic = |cell: &&str| {
            let has_embedded_number = || cell.contains(' ') && cell.split(' ').any(cell::is_number);
            cell::is_number(cell) || !(cell.contains([',', ';', '\t', '|', '，']) || has_embedded_number())
        };
        // A wrong separator can also produce some atomic cells, so the fraction is squared to penalize non-atomic
        // cells. The lower bound of 0.1 gives a row of the typical width a positive score even without atomic cells.
        let compute_row_score = |row_index: usize| {
            let atomic_count = grid.iter_row_cells(row_index).filter(is_atomic).count();
            (atomic_count as f64 / typical_width as f64).max(0.1).powi(2)
        };
        (0..grid.count_rows())
            .filter(|&row_index| grid.get_row_width(row_index) == typical_width)
            .map(compute_row_score)
            .sum()
    }

    /// Returns the delimiter for the CSV reader, or `None` for a whitespace separator.
    fn to_byte(self) -> Option<u8> {
        match self {
            Self::Comma | Self::FullwidthComma => Some(b','),
            Self::Tab => Some(b'\t'),
            Self::Semicolon => Some(b';'),
            Self::Pipe => Some(b'|'),
            Self::MultipleSpaces | Self::Whitespace => None,
        }
    }

    fn split_into_grid(self, text: &str, grid: &mut CellGrid) -> Result<()> {
        let mut lines = text.lines().zip(1..);
        match self.to_byte() {
            Some(delimiter) if self == Self::FullwidthComma => split_records(&text.replace('，', ","), delimiter, grid),
            Some(delimiter) => split_records(text, delimiter, grid),
            None if self == Self::MultipleSpaces => lines.try_for_each(|(line, line_number)| {
                let cells = line.split('\t').flat_map(|part| part.split("  "));
                grid.push_row(line_number, cells.filter(|cell| !cell.trim().is_empty()))
            }),
            None => lines.try_for_each(|(line, line_number)| {
                let mut is_quoted = false;
                let cells = line.split(|character: char| {
                    is_quoted ^= character == '"';
                    character.is_whitespace() && !is_quoted
                });
                grid.push_row(line_number, cells.filter(|cell| !cell.is_empty()))
            }),
        }
    }
}

/// Appends the CSV records of `text` to `grid`. Returns an error for an unclosed quote or an exceeded size limit.
fn split_records(text: &str, delimiter: u8, grid: &mut CellGrid) -> Result<()> {
    let count_fields = |line: &str| line.bytes().filter(|&byte| byte == delimiter).count() + 1;
    // The CSV reader buffers a whole record, so check the column limit of long lines before it allocates.
    for (line, line_number) in text.lines().zip(1..).filter(|(line, _)| line.len() > DETECTION_SAMPLE_BYTES) {
        Limit::COLUMNS.check_count(count_fields(line)).map_err(|error| error.with_line(line_number))?;
    }
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let mut previous_width = 0;
    while reader.read_record(&mut record).map_err(|error| Error::new(error.to_string().into()))? {
        let (start_offset, start_line_number) =
            record.position().map_or((0, 1), |position| (position.byte() as usize, position.line() as usize));
        // The record's position precedes any blank lines that the reader skipped.
        let blank_line_count = text.bytes().skip(start_offset).take_while(|&byte| byte == b'\n').count();
        let line_number = start_line_number + blank_line_count;
        // A multiline cell that contains a full row indicates an unclosed quote.
        let has_embedded_row =
            |cell: &str| cell.lines().skip(1).any(|line| count_fields(line) >= previous_width.max(2));
        if record.as_slice().contains('\n') && record.iter().any(has_embedded_row) {
            return Err(Error::new(t!("table.open_quote")).with_line(line_number));
        }
        previous_width = record.len();
        grid.push_row(line_number, &record)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split_first_row(separator: Separator, text: &str) -> Vec<String> {
        let mut grid = CellGrid::default();
        separator.split_into_grid(text, &mut grid).unwrap();
        grid.iter_row_cells(0).map(String::from).collect()
    }

    #[test]
    fn each_separator_is_detected() {
        for (delimiter, expected) in [
            (",", Separator::Comma),
            ("\t", Separator::Tab),
            (";", Separator::Semicolon),
            ("|", Separator::Pipe),
            ("，", Separator::FullwidthComma),
            ("   ", Separator::MultipleSpaces),
            (" ", Separator::Whitespace),
        ] {
            let text = "1.5,2,a\n3,4.5,b\n".replace(',', delimiter);
            assert_eq!(Separator::detect_from_text(&text), expected, "{text:?}");
        }
    }

    #[test]
    fn decimal_comma_is_not_detected_as_separator() {
        assert_eq!(Separator::detect_from_text("1,5;2,5\n3,5;4,5\n"), Separator::Semicolon);
    }

    #[test]
    fn single_column_defaults_to_comma() {
        assert_eq!(Separator::detect_from_text("1\n2\n"), Separator::Comma);
    }

    #[test]
    fn multiple_spaces_separator_preserves_single_spaces() {
        assert_eq!(split_first_row(Separator::MultipleSpaces, "dark green   1"), ["dark green", "1"]);
    }

    #[test]
    fn whitespace_separator_preserves_quoted_spaces() {
        assert_eq!(split_first_row(Separator::Whitespace, "\"dark green\" 1"), ["dark green", "1"]);
    }

    #[test]
    fn line_numbers_include_blank_lines() {
        let mut grid = CellGrid::default();
        split_records("1,2\n\n\n3,4\n", b',', &mut grid).unwrap();
        assert_eq!([grid.get_line_number(0), grid.get_line_number(1)], [1, 4]);
    }

    #[test]
    fn unclosed_quote_is_reported_with_its_line() {
        let result = split_records("1,a\n2,\"b\n3,c\n", b',', &mut CellGrid::default());
        assert_eq!(result, Err(Error::new(t!("table.open_quote")).with_line(2)));
    }

    #[test]
    fn byte_order_mark_overrides_encoding_label() {
        let (text, encoding) = decode_text("\u{feff}瓜".as_bytes(), Some("gbk")).unwrap();
        assert_eq!((&*text, encoding.name()), ("瓜", "UTF-8"));
    }
}

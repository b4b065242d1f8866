//! Escaping of arbitrary text for the exported file formats.

/// Escapes `text` for SVG and HTML content and attributes. Control characters that XML forbids become spaces.
pub fn escape_xml(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\'' => escaped += "&#39;",
            '\n' | '\t' => escaped.push(character),
            '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => escaped.push(' '),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Escapes `text` as a single line of Markdown, valid in a table cell or a heading.
pub fn escape_markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '<' => escaped += "&lt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '>' | '#' | '|' | '$' | '~' => escaped.extend(['\\', character]),
            _ if character.is_control() => escaped.push(' '),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Prefixes `text` with an apostrophe if a spreadsheet would evaluate it as a formula. Finite numbers are unchanged.
pub fn escape_spreadsheet_cell(text: &str) -> String {
    let trimmed_text = text.trim_start_matches(|character: char| character.is_whitespace() || character.is_control());
    let is_formula = trimmed_text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula && !text.parse().is_ok_and(f64::is_finite) { format!("'{text}") } else { text.into() }
}

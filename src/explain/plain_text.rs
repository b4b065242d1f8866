//! The plain text renderer for worked solutions.

use std::fmt::Write;

use super::{DocumentRenderer, Equation, Explanation};
use crate::i18n::{Language, Text};

pub struct PlainTextRenderer(pub Language);

pub fn format_equation(equation: &Equation, decimal_places: usize, language: Language) -> String {
    Text::Joined(equation.to_text_segments(decimal_places)).localize_string(language)
}

/// Formats a step as a heading followed by its numbered, indented phases.
pub fn format_step(step_number: u64, explanation: &Explanation, decimal_places: usize, language: Language) -> String {
    let mut text = format_single_line(&explanation.format_heading(step_number), language);
    for (index, phase) in explanation.phases.iter().enumerate() {
        let _ = write!(text, "\n  {}. {}", index + 1, format_single_line(&phase.name, language));
        let equations = phase.equations.iter().map(|equation| format_equation(equation, decimal_places, language));
        for line in equations.chain(phase.iter_notes().map(|note| format_single_line(&note, language))) {
            let _ = write!(text, "\n     {line}");
        }
    }
    text + "\n"
}

/// Replaces control characters with spaces, so that user-provided names cannot inject newlines or terminal escapes.
fn format_single_line(text: &Text, language: Language) -> String {
    text.localize_string(language).replace(char::is_control, " ")
}

/// Returns the width of `text` in terminal columns: 0 for a combining mark, 2 for a CJK character.
pub(super) fn compute_display_width(text: &str) -> usize {
    let character_widths = text.chars().map(|character| match character {
        '\u{300}'..='\u{36F}' => 0,
        '\u{2E80}'.. => 2,
        _ => 1,
    });
    character_widths.sum()
}

/// Returns the maximum display width of the cells in each column.
pub(super) fn compute_column_widths(rows: &[Vec<Text>], language: Language) -> Vec<usize> {
    let compute_max_width = |column_index: usize| {
        rows.iter()
            .map(|row| compute_display_width(&format_single_line(&row[column_index], language)))
            .max()
            .unwrap_or(0)
    };
    (0..rows.first().map_or(0, Vec::len)).map(compute_max_width).collect()
}

impl DocumentRenderer for PlainTextRenderer {
    fn render_document_start(&self, title: &Text) -> String {
        format_single_line(title, self.0) + "\n"
    }

    fn render_heading(&self, text: &Text) -> String {
        format_single_line(text, self.0) + "\n"
    }

    fn render_paragraph(&self, text: &Text) -> String {
        format_single_line(text, self.0) + "\n\n"
    }

    fn render_step(&self, step_number: u64, explanation: &Explanation, decimal_places: usize) -> String {
        format_step(step_number, explanation, decimal_places, self.0) + "\n"
    }

    fn render_table(&self, rows: &[Vec<Text>]) -> String {
        const COLUMN_SPACING: usize = 2;
        let widths = compute_column_widths(rows, self.0);
        let format_cell = |(text, width): (&Text, &usize)| {
            let text = format_single_line(text, self.0);
            " ".repeat(COLUMN_SPACING + width - compute_display_width(&text)) + &text
        };
        let format_row = |row: &Vec<Text>| row.iter().zip(&widths).map(format_cell).collect::<String>() + "\n";
        rows.iter().map(format_row).collect::<String>() + "\n"
    }
}

//! The interface of the document formats for worked solutions, and the text that they share.

use super::{Equation, Explanation, Phase, Token};
use crate::i18n::Text;
use crate::t;

/// Renders the blocks of a document. The document is the concatenation of the returned strings.
pub trait DocumentRenderer {
    fn render_document_start(&self, title: &Text) -> String;
    fn render_heading(&self, text: &Text) -> String;
    fn render_paragraph(&self, text: &Text) -> String;
    fn render_step(&self, step_number: u64, explanation: &Explanation, decimal_places: usize) -> String;
    /// Renders `rows`, of which the first contains the headings. All rows must have the same length.
    fn render_table(&self, rows: &[Vec<Text>]) -> String;

    fn render_document_end(&self) -> String {
        String::new()
    }
}

impl Explanation {
    pub fn format_heading(&self, step_number: u64) -> Text {
        t!("explain.heading", step = step_number, subject = self.subject.clone())
    }
}

impl Phase {
    /// Returns the sentences that follow the equations: the count of omitted equations, then `note`.
    pub fn iter_notes(&self) -> impl Iterator<Item = Text> {
        let omission_note =
            (self.omitted_equation_count > 0).then(|| t!("explain.omitted", count = self.omitted_equation_count));
        omission_note.into_iter().chain((!self.note.is_empty()).then(|| self.note.clone()))
    }
}

impl Equation {
    /// Returns the symbols, operators and numbers of the equation from left to right.
    pub fn to_text_segments(&self, decimal_places: usize) -> Vec<Text> {
        let mut segments = vec![Text::from_math(&self.symbol)];
        for (index, side) in self.tokenize_right_hand_sides(decimal_places).into_iter().enumerate() {
            segments.push(Text::from_math(if index == 0 && self.is_assignment { " ← " } else { " = " }));
            segments.extend(side.into_iter().map(|Token { text, .. }| text));
        }
        segments
    }
}

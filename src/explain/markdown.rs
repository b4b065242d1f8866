//! The Markdown renderer for worked solutions, with equations as inline TeX between dollar signs.

use std::fmt::Write;

use super::{DocumentRenderer, Explanation, tex};
use crate::i18n::{Language, Text, escape};

pub struct MarkdownRenderer(pub Language);

impl MarkdownRenderer {
    fn render_text(&self, text: &Text) -> String {
        escape::escape_markdown(&text.localize_string(self.0))
    }
}

impl DocumentRenderer for MarkdownRenderer {
    fn render_document_start(&self, title: &Text) -> String {
        format!("# {}\n\n", self.render_text(title))
    }

    fn render_heading(&self, text: &Text) -> String {
        format!("## {}\n\n", self.render_text(text))
    }

    fn render_paragraph(&self, text: &Text) -> String {
        self.render_text(text) + "\n\n"
    }

    fn render_step(&self, step_number: u64, explanation: &Explanation, decimal_places: usize) -> String {
        let mut text = self.render_heading(&explanation.format_heading(step_number));
        for (index, phase) in explanation.phases.iter().enumerate() {
            let _ = writeln!(text, "**{}. {}**\n", index + 1, self.render_text(&phase.name));
            for equation in &phase.equations {
                let _ = writeln!(text, "- ${}$", tex::render_equation(equation, decimal_places, self.0));
            }
            text += if phase.equations.is_empty() { "" } else { "\n" };
            text.extend(phase.iter_notes().map(|note| self.render_paragraph(&note)));
        }
        text
    }

    fn render_table(&self, rows: &[Vec<Text>]) -> String {
        let render_row = |row: &Vec<Text>| {
            row.iter().map(|cell| format!("| {} ", self.render_text(cell))).collect::<String>() + "|\n"
        };
        let Some((headings, body)) = rows.split_first() else { return String::new() };
        format!(
            "{}{}|\n{}\n",
            render_row(headings),
            "| ---: ".repeat(headings.len()),
            body.iter().map(render_row).collect::<String>()
        )
    }
}

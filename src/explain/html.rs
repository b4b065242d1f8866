//! The HTML renderer for worked solutions. It produces a fragment, not a complete document.

use std::fmt::Write;

use super::{DocumentRenderer, Explanation};
use crate::i18n::{Language, ScriptPosition, Span, Text, escape};

pub struct HtmlRenderer(pub Language);

impl HtmlRenderer {
    /// Escapes `text`, and wraps its scripts in `<sub>` and `<sup>` elements.
    pub fn render_text(&self, text: &Text) -> String {
        let render_span = |Span { text, script_position: script }: &Span| match script {
            ScriptPosition::Baseline => escape::escape_xml(text),
            ScriptPosition::Subscript => format!("<sub>{}</sub>", escape::escape_xml(text)),
            ScriptPosition::Superscript => format!("<sup>{}</sup>", escape::escape_xml(text)),
        };
        text.localize_spans(self.0).iter().map(render_span).collect()
    }

    /// Renders `text` as a `tag` element, or returns an empty string if `text` is empty.
    pub fn render_html_element(&self, tag: &str, text: &Text) -> String {
        if text.is_empty() { String::new() } else { format!("<{tag}>{}</{tag}>\n", self.render_text(text)) }
    }
}

impl DocumentRenderer for HtmlRenderer {
    fn render_document_start(&self, title: &Text) -> String {
        self.render_html_element("h2", title)
    }

    fn render_heading(&self, text: &Text) -> String {
        self.render_html_element("h3", text)
    }

    fn render_paragraph(&self, text: &Text) -> String {
        self.render_html_element("p", text)
    }

    fn render_step(&self, step_number: u64, explanation: &Explanation, decimal_places: usize) -> String {
        let mut text = self.render_heading(&explanation.format_heading(step_number)) + "<dl class=\"step\">\n";
        for (index, phase) in explanation.phases.iter().enumerate() {
            let _ = write!(text, "<div><dt>{}. {}</dt><dd>", index + 1, self.render_text(&phase.name));
            for equation in &phase.equations {
                text += &self.render_paragraph(&Text::Joined(equation.to_text_segments(decimal_places)));
            }
            text.extend(phase.iter_notes().map(|note| self.render_html_element("small", &note)));
            text += "</dd></div>\n";
        }
        text + "</dl>\n"
    }

    fn render_table(&self, rows: &[Vec<Text>]) -> String {
        let render_row = |tag: &str, cells: &[Text]| {
            let cells: String = cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", self.render_text(cell))).collect();
            format!("<tr>{cells}</tr>\n")
        };
        let Some((headings, body)) = rows.split_first() else { return String::new() };
        let body: String = body.iter().map(|cells| render_row("td", cells)).collect();
        format!(
            "<div class=\"table\"><table><thead>{}</thead><tbody>\n{body}</tbody></table></div>\n",
            render_row("th", headings)
        )
    }
}

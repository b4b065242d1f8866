//! The state and the HTML elements that the sections of the report share.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::explain::DocumentRenderer;
use crate::explain::html::HtmlRenderer;
use crate::export::ExportSource;
use crate::figure::Figure;
use crate::figure::page::Page;
use crate::figure::svg::SvgDocument;
use crate::i18n::{Text, escape};
use crate::models::CancellationFlag;
use crate::t;
use crate::views::ViewContext;

pub(super) const MAX_TABLE_ROW_COUNT: usize = 20;
pub(super) const MAX_TABLE_COLUMN_COUNT: usize = 12;

pub(super) struct ReportBuilder<'a> {
    pub export_source: &'a ExportSource,
    pub context: ViewContext<'a>,
    pub renderer: HtmlRenderer,
    /// The number of the last figure that was rendered.
    figure_count: usize,
}

impl<'a> ReportBuilder<'a> {
    pub fn new(source: &'a ExportSource, cancellation_flag: &'a CancellationFlag) -> Self {
        let context = ViewContext { cancellation_flag, ..ViewContext::new(source.get_run(), &source.view_state) };
        Self { export_source: source, context, renderer: HtmlRenderer(source.language), figure_count: 0 }
    }

    /// The title, and a subtitle with the model, the step and the program version.
    pub fn render_header(&self) -> String {
        let subtitle = t!(
            "report.subtitle",
            model_name = self.context.get_config().model_kind.get_display_name(),
            step = self.context.run.get_step_count(),
            version = env!("CARGO_PKG_VERSION")
        );
        format!(
            "<header>{}{}</header>\n",
            self.renderer.render_html_element("h1", &self.export_source.get_title()),
            self.renderer.render_paragraph(&subtitle)
        )
    }

    /// `title` followed by `body_html`, or an empty string if `body_html` is empty.
    pub fn render_section(&self, title: Text, body_html: String) -> String {
        if body_html.is_empty() { body_html } else { self.renderer.render_document_start(&title) + &body_html }
    }

    /// A table whose first column is styled as row headers.
    pub fn render_table_with_row_headers(&self, rows: &[Vec<Text>]) -> String {
        format!("<div class=\"named\">{}</div>\n", self.renderer.render_table(rows))
    }

    /// Renders `figure` without a title, since the report has the title in the caption.
    pub fn render_svg(&self, figure: &Figure, frame_size: [f64; 2]) -> SvgDocument {
        let page = Page {
            title: Text::Empty,
            subtitle: Text::Empty,
            language: self.export_source.language,
            palette: self.context.palette,
        };
        page.render_figure(figure, frame_size)
    }

    /// A `<figure>` with `document` embedded, captioned with the next figure number, `title` and `description`.
    pub fn render_figure(&mut self, css_class: &str, document: &SvgDocument, title: Text, description: Text) -> String {
        self.figure_count += 1;
        let [width, height] = document.size;
        format!(
            "<figure class=\"{css_class}\"><img alt=\"{}\" width=\"{width}\" height=\"{height}\" src=\"data:image/svg+xml;base64,{}\">\n\
             <figcaption><b>{}</b> {}</figcaption></figure>\n",
            escape::escape_xml(&title.localize_string(self.export_source.language)),
            BASE64_STANDARD.encode(&document.markup),
            self.renderer.render_text(&t!("report.figure", number = self.figure_count, title = title)),
            self.renderer.render_text(&description)
        )
    }
}

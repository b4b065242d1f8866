//! Renders a view of a run as an SVG document or a thumbnail.

use std::iter::once;

use image::RgbaImage;

use crate::error::{Error, Result};
use crate::figure::page::{self, BODY_FONT_SIZE, MARGIN, Page};
use crate::figure::paint::Surface;
use crate::figure::svg::{FontWeight, SvgDocument, TextStyle, truncate_text};
use crate::figure::{Shape, Stroke, TextAnchor};
use crate::i18n::{Language, Span, Text};
use crate::t;
use crate::views::{self, Table, View, ViewContent, ViewContext, ViewLocation};

/// PNG pixels per SVG unit, which gives about 300 dpi at page width.
pub const PRINT_SCALE: f64 = 3.0;

/// The available view named `view_name`, or the main view if that is `None`. The error lists the available views.
pub fn find_view_or_default(context: &ViewContext, view_name: Option<&str>) -> Result<&'static View> {
    let available_views = views::list_available_views(context);
    available_views.iter().copied().find(|view| view_name.is_none_or(|name| view.name == name)).ok_or_else(|| {
        let valid_names = Text::join_parts(available_views.iter().map(|view| view.name), ", ");
        Error::new(t!("export.unknown_figure", name = view_name.unwrap_or_default(), valid_names = valid_names))
    })
}

/// The width and height in pixels of the exported plot area of `view`.
pub fn get_default_frame_size(view: &View) -> [f64; 2] {
    match view.location {
        ViewLocation::Canvas => [640.0, 420.0],
        ViewLocation::PlotRow => [520.0, 280.0],
        ViewLocation::SidePanel => [480.0, 320.0],
    }
}

/// Fails if the view has no marks or no rows. The caption of an empty figure is appended as the reason.
pub(super) fn build_nonempty_content(view: &View, context: &ViewContext) -> Result<ViewContent> {
    let content = (view.build_content)(context);
    let reason = match &content {
        ViewContent::Figure(figure) if figure.marks.is_empty() => figure.caption.clone(),
        ViewContent::Table(table) if table.row_count == 0 => Text::Empty,
        _ => return Ok(content),
    };
    let message = t!("saving.empty_view", name = view.name, step = context.run.get_step_count());
    Err(Error::new(Text::join_parts([message, reason].into_iter().filter(|text| !text.is_empty()), " ")))
}

/// A page with the title of `view`, and `experiment_title` and the current step as its subtitle.
pub fn build_page(view: &View, context: &ViewContext, experiment_title: Text, language: Language) -> Page {
    let subtitle = t!("export.subtitle", name = experiment_title, step = context.run.get_step_count());
    Page { title: view.get_title(), subtitle, language, palette: context.palette }
}

/// Renders `content` on `page`. `frame_size` applies only to a figure.
pub fn render_content(page: &Page, content: &ViewContent, frame_size: [f64; 2]) -> SvgDocument {
    match content {
        ViewContent::Figure(figure) => page.render_figure(figure, frame_size),
        ViewContent::Table(table) => render_table(page, table),
    }
}

/// The marks of `view` without labels, at `scale` times `context.frame_size`. Returns `None` for a table.
pub fn render_thumbnail(view: &View, context: &ViewContext, scale: f64) -> Option<RgbaImage> {
    let ViewContent::Figure(mut figure) = (view.build_content)(context) else { return None };
    figure.marks.retain(|mark| !matches!(mark.shape, Shape::Label { .. }));
    let document = page::render_marks_only(&figure, context.frame_size, context.palette.background, Language::En);
    Some(document.render_image(scale))
}

/// The part of a table that fits on a page.
pub struct TableExcerpt {
    /// The column headers, then the data rows.
    pub rows: Vec<Vec<Text>>,
    /// Includes a note on the omitted rows and columns.
    pub caption: Text,
}

impl TableExcerpt {
    /// Selects the first rows, or those that end at `table.current_row` if it would otherwise be omitted.
    pub fn from_table(table: &Table, max_row_count: usize, max_column_count: usize) -> Self {
        let total_column_count = table.column_headers.len();
        let row_count = table.row_count.min(max_row_count);
        let column_count = total_column_count.min(max_column_count);
        let first_row =
            table.current_row.map_or(0, |row| (row + 1).saturating_sub(row_count)).min(table.row_count - row_count);
        let cells: Vec<Vec<_>> = (first_row..first_row + row_count)
            .map(|row| (0..column_count).map(|column| (table.build_cell)(row, column)).collect())
            .collect();
        // The caption of an editable table has editing instructions, which do not apply to an export.
        let is_read_only = cells.iter().flatten().all(|cell| cell.edit_text.is_none());
        let sentences = [
            is_read_only.then(|| table.caption.clone()),
            (row_count < table.row_count).then(|| t!("export.rows_shown", shown = row_count, count = table.row_count)),
            (column_count < total_column_count)
                .then(|| t!("export.columns_shown", shown = column_count, count = total_column_count)),
        ];
        let caption = Text::join_parts(sentences.into_iter().flatten().filter(|text| !text.is_empty()), " ");
        let data_rows = cells.into_iter().map(|row| row.into_iter().map(|cell| cell.text).collect());
        Self { rows: once(table.column_headers[..column_count].to_vec()).chain(data_rows).collect(), caption }
    }
}

/// Renders right-aligned cells, with horizontal lines above and below the header and below the last row.
fn render_table(page: &Page, table: &Table) -> SvgDocument {
    const MAX_ROW_COUNT: usize = 48;
    const MAX_COLUMN_COUNT: usize = 16;
    const ROW_HEIGHT: f64 = 21.0;
    const CELL_PADDING: f64 = 9.0;
    const MAX_CELL_WIDTH: f64 = 360.0;
    const MIN_TABLE_WIDTH: f64 = 300.0;
    let TableExcerpt { rows, caption } = TableExcerpt::from_table(table, MAX_ROW_COUNT, MAX_COLUMN_COUNT);
    let get_style = |row: usize| TextStyle {
        font_weight: if row == 0 { FontWeight::Bold } else { FontWeight::Regular },
        ..TextStyle::new(BODY_FONT_SIZE, page.palette.foreground).with_anchor(TextAnchor::Right)
    };
    let localize_cell = |row: usize, text: &Text| {
        truncate_text(text.localize_spans(page.language), BODY_FONT_SIZE, get_style(row).font_weight, MAX_CELL_WIDTH)
    };
    let rows: Vec<Vec<Vec<Span>>> = rows
        .iter()
        .enumerate()
        .map(|(row, cells)| cells.iter().map(|text| localize_cell(row, text)).collect())
        .collect();
    let measure_column =
        |column: usize| (0..rows.len()).map(|row| get_style(row).measure_width(&rows[row][column])).fold(0.0, f64::max);
    let column_widths: Vec<_> = (0..rows[0].len()).map(|column| measure_column(column) + 2.0 * CELL_PADDING).collect();
    let content_width: f64 = column_widths.iter().sum();
    let width_scale = (MIN_TABLE_WIDTH / content_width).max(1.0);
    let right = MARGIN + content_width.max(MIN_TABLE_WIDTH);
    let (mut document, top) = page.begin_document(right + MARGIN);
    for (row, cells) in rows.iter().enumerate() {
        let y = top + ROW_HEIGHT * (row as f64 + 0.5);
        let mut x = MARGIN;
        for (cell, column_width) in cells.iter().zip(&column_widths) {
            x += column_width * width_scale;
            document.write_text_line([x - CELL_PADDING, y], cell, get_style(row));
        }
    }
    let bottom = top + ROW_HEIGHT * rows.len() as f64;
    for (y, line_width) in [(top, 1.2), (top + ROW_HEIGHT, 0.6), (bottom, 1.2)] {
        document.paint_polyline(vec![[MARGIN, y], [right, y]], Stroke::new(line_width, page.palette.foreground));
    }
    page.finish_document(document, [right + MARGIN, bottom], &caption)
}

//! A virtualized table: only the visible cells are built and painted.

use std::collections::BTreeSet;

use eframe::egui::{self, Align2, FontId, Key, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::context::WidgetContext;
use super::labels::{set_accessible_name, show_muted_label};
use super::rich_text::create_layout_job;
use super::text_field::select_all_text;
use crate::app::theme::{self, SPACING_UNIT, to_color32};
use crate::figure::Color;
use crate::i18n::Text;
use crate::views::Table;

const ROW_HEIGHT: f32 = 5.25 * SPACING_UNIT;
const FONT_SIZE: f32 = 12.5;
/// The number of rows sampled for a column's width, and the number of columns that are measured individually.
const WIDTH_SAMPLE_COUNT: usize = 24;
/// The width of the columns after the first `WIDTH_SAMPLE_COUNT`.
const UNMEASURED_COLUMN_WIDTH: f32 = 72.0;

/// The state of the cell that is being edited.
#[derive(Clone)]
struct CellEditState {
    input_text: String,
    /// The cell's value when editing began. Only text that differs from it is committed.
    initial_text: String,
}

/// Shows `table`, and scrolls to its `current_row` when that changes.
pub fn show_table(ui: &mut Ui, context: &WidgetContext, table: &Table) {
    if !table.caption.is_empty() {
        show_muted_label(ui, context, &table.caption);
    }
    let column_edges = compute_column_edges(ui, context, table);
    // The header occupies the first row, hence each `+ 1` in the row offsets.
    let size = vec2(column_edges[column_edges.len() - 1], (table.row_count + 1) as f32 * ROW_HEIGHT);
    egui::ScrollArea::both().auto_shrink(false).animated(false).show_viewport(ui, |ui, viewport| {
        let (_, content_rect) = ui.allocate_space(size);
        let get_row_rect = |row: usize| {
            Rect::from_min_size(content_rect.min + vec2(0.0, (row + 1) as f32 * ROW_HEIGHT), vec2(size.x, ROW_HEIGHT))
        };
        let get_cell_rect = |row: Rect, column: usize| {
            Rect::from_x_y_ranges(
                content_rect.left() + column_edges[column]..=content_rect.left() + column_edges[column + 1],
                row.y_range(),
            )
        };
        let first_column = column_edges.partition_point(|&edge| edge <= viewport.left()).saturating_sub(1);
        let visible_columns =
            first_column..column_edges.partition_point(|&edge| edge < viewport.right()).min(table.column_headers.len());
        let scroll_target_id = ui.scope_id().with("followed");
        let scroll_target = table
            .current_row
            .filter(|&row| row < table.row_count)
            .map(|row| (row, context.localize_text((table.build_cell)(row, 0).text)));
        if ui.data(|data| data.get_temp(scroll_target_id)) != Some(scroll_target.clone()) {
            ui.data_mut(|data| data.insert_temp(scroll_target_id, scroll_target.clone()));
            if let Some((row, _)) = scroll_target {
                let x_range = content_rect.left() + viewport.left()..=content_rect.left() + viewport.left() + 1.0;
                ui.scroll_to_rect(Rect::from_x_y_ranges(x_range, get_row_rect(row).y_range().expand(ROW_HEIGHT)), None);
            }
        }
        let focus_id = ui.scope_id().with("focused_cell");
        let previous_focused_position = ui.data(|data| data.get_temp::<Option<(usize, usize)>>(focus_id)).flatten();
        let mut positions =
            previous_focused_position.map(|position| list_tab_stops(table, position)).unwrap_or_default();
        let first_row = (viewport.top() / ROW_HEIGHT) as usize;
        let end_row = ((viewport.bottom() / ROW_HEIGHT) as usize).min(table.row_count);
        for row in first_row..end_row {
            show_row_background(ui, context, table, row, get_row_rect(row));
            positions.extend(visible_columns.clone().map(|column| (row, column)));
        }
        let mut focused_position = None;
        for (row, column) in positions {
            let rect = get_cell_rect(get_row_rect(row), column);
            show_cell(ui, context, table, (row, column), rect);
            if ui.memory(|memory| memory.has_focus(get_cell_id(ui, (row, column)))) {
                focused_position = Some((row, column));
                if focused_position != previous_focused_position {
                    // The margin keeps the cell from being covered by the header row.
                    ui.scroll_to_rect(rect.expand2(vec2(0.0, ROW_HEIGHT)), None);
                }
            }
        }
        ui.data_mut(|data| data.insert_temp(focus_id, focused_position));
        let header_rect = Rect::from_min_size(
            pos2(content_rect.left(), content_rect.top() + viewport.top()),
            vec2(size.x, ROW_HEIGHT),
        );
        ui.painter().rect_filled(header_rect, 0.0, to_color32(context.palette.control_background));
        for column in visible_columns {
            paint_cell_text(
                ui,
                context,
                &table.column_headers[column],
                theme::get_bold_font(FONT_SIZE - 0.5),
                get_cell_rect(header_rect, column),
            );
        }
    });
}

fn get_cell_id(ui: &Ui, position: (usize, usize)) -> egui::Id {
    ui.scope_id().with(position)
}

/// Returns `(row, column)` and the nearest editable cells before and after it, which Tab must reach even if invisible.
fn list_tab_stops(table: &Table, (row, column): (usize, usize)) -> BTreeSet<(usize, usize)> {
    let column_count = table.column_headers.len();
    if row >= table.row_count || column >= column_count {
        return BTreeSet::new();
    }
    let get_position = |index: usize| (index / column_count, index % column_count);
    let is_editable = |&(row, column): &(usize, usize)| (table.build_cell)(row, column).edit_text.is_some();
    let index = row * column_count + column;
    let previous = (0..index).map(get_position).rfind(is_editable);
    let next = (index + 1..table.row_count * column_count).map(get_position).find(is_editable);
    [previous, Some((row, column)), next].into_iter().flatten().collect()
}

/// Returns the x offset of each column's left edge, followed by the total width.
fn compute_column_edges(ui: &Ui, context: &WidgetContext, table: &Table) -> Vec<f32> {
    let measure_width = |text: &Text| {
        let job =
            create_layout_job(context.language, text, theme::get_bold_font(FONT_SIZE), egui::Color32::PLACEHOLDER);
        ui.painter().layout_job(job).size().x
    };
    let first_sampled_row = table.current_row.unwrap_or(0).saturating_sub(WIDTH_SAMPLE_COUNT / 2);
    let compute_column_width = |column: usize| {
        let rows = (first_sampled_row..table.row_count).take(WIDTH_SAMPLE_COUNT).chain(table.row_count.checked_sub(1));
        let longest_text = rows
            .map(|row| (table.build_cell)(row, column).text)
            .max_by_key(|text| context.localize_text(text).len())
            .unwrap_or_default();
        let text_width = measure_width(&longest_text).max(measure_width(&table.column_headers[column]));
        // Rounding up to a multiple of 12 keeps the width stable while the values change.
        ((text_width + 3.0 * SPACING_UNIT) / 12.0).ceil().clamp(3.0, 24.0) * 12.0
    };
    let widths: Vec<_> = (0..table.column_headers.len())
        .map(|column| if column < WIDTH_SAMPLE_COUNT { compute_column_width(column) } else { UNMEASURED_COLUMN_WIDTH })
        .collect();
    let width_scale = ((ui.available_width() - 2.0 * SPACING_UNIT) / widths.iter().sum::<f32>()).clamp(1.0, 2.5);
    let mut column_edges = vec![0.0];
    widths.iter().for_each(|width| column_edges.push(column_edges[column_edges.len() - 1] + width * width_scale));
    column_edges
}

fn show_row_background(ui: &mut Ui, context: &WidgetContext, table: &Table, row: usize, rect: Rect) {
    let palette = context.palette;
    let mut fill = if row % 2 == 1 { palette.control_background.multiply_alpha(0.4) } else { Color::TRANSPARENT };
    if let Some(on_row_click) = &table.on_row_click {
        let response = ui.interact(rect, ui.scope_id().with(("row", row)), Sense::click());
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Row, true, context.localize_text((table.build_cell)(row, 0).text))
        });
        if response.hovered() || response.has_focus() {
            fill = palette.control_background;
        }
        if response.clicked() {
            context.dispatch_actions(on_row_click(row));
        }
    }
    ui.painter().rect_filled(
        rect,
        0.0,
        to_color32(if table.current_row == Some(row) { palette.accent.multiply_alpha(0.16) } else { fill }),
    );
    if table.current_row == Some(row) {
        ui.painter().vline(rect.left() + 1.0, rect.y_range(), (2.0, to_color32(palette.accent)));
    }
}

fn paint_cell_text(ui: &Ui, context: &WidgetContext, text: &Text, font: FontId, rect: Rect) {
    let color = to_color32(context.palette.foreground);
    let galley = ui.painter().layout_job(create_layout_job(context.language, text, font, color));
    let text_rect =
        Align2::RIGHT_CENTER.align_size_within_rect(galley.size(), rect.shrink2(vec2(1.5 * SPACING_UNIT, 0.0)));
    ui.painter_at(rect).galley(pos2(text_rect.left().max(rect.left()), text_rect.top()), galley, color);
}

fn show_cell(ui: &mut Ui, context: &WidgetContext, table: &Table, position: (usize, usize), rect: Rect) {
    let (row, column) = position;
    let cell = (table.build_cell)(row, column);
    let palette = context.palette;
    let id = get_cell_id(ui, position);
    if let Some(value) = &cell.edit_text
        && ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id))
    {
        return show_cell_editor(ui, context, table, position, rect, value);
    }
    if ui.rect_contains_pointer(rect) {
        context.set_hovered_id(cell.highlight_id);
    }
    if cell.highlight_id.is_some() && cell.highlight_id == context.hovered_id {
        ui.painter().rect_filled(rect, 0.0, to_color32(palette.highlight.multiply_alpha(0.6)));
    }
    paint_cell_text(ui, context, &cell.text, FontId::proportional(FONT_SIZE), rect);
    let Some(text) = cell.edit_text else { return };
    let response = ui.interact(rect, id, Sense::click()).on_hover_cursor(egui::CursorIcon::Text);
    response.widget_info(|| {
        WidgetInfo::labeled(
            Role::Cell,
            true,
            format!("{} {}", context.localize_text(&table.column_headers[column]), row + 1),
        )
    });
    if response.hovered() || response.has_focus() {
        ui.painter().rect_stroke(rect, 3.0, (1.0, to_color32(palette.accent)), egui::StrokeKind::Inside);
    }
    let response = response.on_hover_text(&text);
    if response.clicked() {
        response.request_focus();
    }
    if response.has_focus() {
        ui.data_mut(|data| data.remove::<CellEditState>(id));
        ui.ctx().request_repaint();
    }
}

/// Shows a text field with `value` selected. It commits on losing the focus, unless Escape was pressed.
fn show_cell_editor(
    ui: &mut Ui,
    context: &WidgetContext,
    table: &Table,
    position: (usize, usize),
    rect: Rect,
    value: &str,
) {
    let (row, column) = position;
    let id = get_cell_id(ui, position);
    let had_focus = ui.memory(|memory| memory.had_focus_last_frame(id));
    let stored_edit_state = ui.data(|data| data.get_temp::<CellEditState>(id)).filter(|_| had_focus);
    // Until the user types, the editor tracks the cell's value.
    let stored_edit_state = stored_edit_state
        .filter(|edit_state| edit_state.input_text != edit_state.initial_text || edit_state.input_text == value);
    let mut edit_state = stored_edit_state.unwrap_or_else(|| {
        select_all_text(ui, id, value);
        CellEditState { input_text: value.into(), initial_text: value.into() }
    });
    let text_edit = egui::TextEdit::singleline(&mut edit_state.input_text).id(id).align(Align2::RIGHT_CENTER);
    let response = ui.place(rect, text_edit.margin(egui::Margin::same(2)));
    set_accessible_name(&response, context, &table.column_headers[column]);
    if ui.memory(|memory| memory.has_focus(id)) {
        ui.data_mut(|data| data.insert_temp(id, edit_state));
        return;
    }
    ui.data_mut(|data| data.remove::<CellEditState>(id));
    if !ui.input(|input| input.key_pressed(Key::Escape)) && edit_state.input_text != edit_state.initial_text {
        context.dispatch_actions_or_show_error((table.on_cell_edit)(row, column, &edit_state.input_text));
    }
}

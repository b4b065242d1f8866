//! The results of a completed sweep: its chart beside its table.

use eframe::egui::{self, Align2, FontId, Rect, Role, Sense, Ui, UiBuilder, WidgetInfo, pos2, vec2};

use crate::app::theme::{self, SPACING_UNIT, to_color32};
use crate::app::widgets::{self, Canvas, WidgetContext};
use crate::engine::sweep::SweepChart;
use crate::explain::HighlightId;
use crate::export::results::{self, SweepTable};
use crate::figure::{Bounds, Figure, Palette, Transform, paint};
use crate::i18n::{Language, Text};
use crate::t;

const ROW_HEIGHT: f32 = 5.5 * SPACING_UNIT;
const SCROLL_BAR_WIDTH: f32 = 2.5 * SPACING_UNIT;
const FONT_SIZE: f32 = 12.5;
/// The maximum number of rows that are measured to compute the column widths.
const MAX_MEASURED_ROW_COUNT: usize = 24;

/// The size, palette and language that a cached figure was built for.
type FigureCacheKey = ([f64; 2], &'static Palette, Language);

/// The chart and sortable table of one sweep.
pub struct SweepResultsPanel {
    pub sweep_chart: SweepChart,
    metric_keys: Vec<String>,
    sweep_table: SweepTable,
    /// The index of the sort column, and whether the order is descending.
    sort_column_and_direction: Option<(usize, bool)>,
    row_order: Vec<usize>,
    cached_figure: Option<(FigureCacheKey, Figure)>,
}

impl SweepResultsPanel {
    pub fn new(sweep_chart: SweepChart) -> Self {
        Self {
            metric_keys: sweep_chart.sweep.list_metric_keys().into_iter().map(String::from).collect(),
            sweep_table: SweepTable::new(&sweep_chart.sweep),
            sort_column_and_direction: None,
            row_order: (0..sweep_chart.sweep.trials.len()).collect(),
            cached_figure: None,
            sweep_chart,
        }
    }

    /// Shows a drop-down list that selects `sweep_chart.metric_key`.
    pub fn show_metric_dropdown(&mut self, ui: &mut Ui, context: &WidgetContext) {
        let names: Vec<_> = self.metric_keys.iter().map(|key| results::get_result_label(key)).collect();
        let label_and_help = [&t!("sweep.measure"), &t!("sweep.measure.help")];
        ui.label(widgets::layout_body_text(context, label_and_help[0]));
        if let Some(clicked_index) = widgets::show_dropdown(
            ui,
            context,
            label_and_help,
            170.0,
            &results::get_result_label(&self.sweep_chart.metric_key),
            &names,
        ) {
            self.sweep_chart.metric_key = self.metric_keys[clicked_index].clone();
            self.cached_figure = None;
        }
    }

    /// Shows the chart and the table. Returns the index of the run that was clicked in either.
    pub fn show_results(&mut self, ui: &mut Ui, context: &WidgetContext, height: f32) -> Option<usize> {
        let (_, area) = ui.allocate_space(vec2(ui.available_width(), height));
        let (chart_rect, table_rect) = area.split_left_right_at_fraction(0.42);
        let table_rect = table_rect.with_min_x(table_rect.left() + 4.0 * SPACING_UNIT);
        let chart_run_index =
            self.show_chart(&mut ui.new_child(UiBuilder::new().id_salt("chart").max_rect(chart_rect)), context);
        let table_run_index =
            self.show_table(&mut ui.new_child(UiBuilder::new().id_salt("table").max_rect(table_rect)), context);
        chart_run_index.or(table_run_index)
    }

    fn show_chart(&mut self, ui: &mut Ui, context: &WidgetContext) -> Option<usize> {
        let (rect, response) =
            ui.allocate_exact_size(ui.available_size() - vec2(0.0, 17.0 * SPACING_UNIT), Sense::click());
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Canvas, true, context.localize_text(self.sweep_chart.format_title()))
        });
        let screen_bounds =
            Bounds::new([rect.left(), rect.right()].map(f64::from), [rect.top(), rect.bottom()].map(f64::from));
        let size = screen_bounds.get_size();
        let palette = context.palette;
        let cache_key = (size, palette, context.language);
        self.cached_figure.take_if(|(cached_key, _)| *cached_key != cache_key);
        let (_, figure) = self
            .cached_figure
            .get_or_insert_with(|| (cache_key, self.sweep_chart.build_figure(size, palette, context.language)));
        let transform = Transform { data_bounds: figure.camera.compute_visible_bounds(size), screen_bounds };
        let hovered_mark = response
            .hover_pos()
            .and_then(|position| figure.find_mark_at([position.x.into(), position.y.into()], &transform));
        let mut canvas = Canvas::new(ui.painter(), context);
        figure.marks.iter().for_each(|mark| paint::paint_shape(&mut canvas, &mark.shape, &transform));
        if let Some(highlight) = hovered_mark
            .and_then(|mark| paint::build_highlight_shape(&mark.shape, palette.highlight.multiply_alpha(0.6)))
        {
            paint::paint_shape(&mut canvas, &highlight, &transform);
        }
        drop(canvas);
        ui.horizontal(|ui| {
            for (swatch, name) in &figure.legend {
                widgets::show_swatch(ui, context, *swatch);
                ui.label(widgets::layout_body_text(context, name));
            }
        });
        widgets::show_muted_label(ui, context, &Text::join_parts([figure.caption.clone(), t!("sweep.click")], " "));
        let mark = hovered_mark?;
        let response = response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_ui_at_pointer(|ui| {
            ui.add(egui::Label::new(widgets::layout_body_text(context, &mark.tooltip)).extend());
        });
        if let Some(HighlightId::Handle(run_index)) = mark.highlight_id {
            response.clicked().then_some(run_index)
        } else {
            None
        }
    }

    fn show_table(&mut self, ui: &mut Ui, context: &WidgetContext) -> Option<usize> {
        let palette = context.palette;
        let headers = self.sweep_table.list_column_headers();
        let layout_text = |ui: &Ui, text: &Text, font| {
            ui.painter().layout_job(widgets::create_layout_job(
                context.language,
                text,
                font,
                to_color32(palette.foreground),
            ))
        };
        let measured_rows: Vec<_> = (0..self.row_order.len())
            .step_by(self.row_order.len().div_ceil(MAX_MEASURED_ROW_COUNT))
            .map(|run_index| self.sweep_table.format_row(run_index))
            .collect();
        let compute_column_width = |(column, header): (usize, &Text)| {
            let cell_widths =
                measured_rows.iter().map(|row| layout_text(ui, &row[column], FontId::proportional(FONT_SIZE)).size().x);
            let header_width =
                layout_text(ui, header, theme::get_bold_font(FONT_SIZE - 0.5)).size().x + 2.5 * SPACING_UNIT;
            cell_widths.fold(header_width, f32::max) + 2.5 * SPACING_UNIT
        };
        let widths: Vec<_> = headers.iter().enumerate().map(compute_column_width).collect();
        let width_scale = ((ui.available_width() - SCROLL_BAR_WIDTH) / widths.iter().sum::<f32>()).max(1.0);
        let get_cell_rect = |row: Rect, column: usize| {
            let left = row.left() + width_scale * widths[..column].iter().sum::<f32>();
            Rect::from_x_y_ranges(left..=left + width_scale * widths[column], row.y_range())
        };
        let paint_cell = |ui: &Ui, text: &Text, font, cell_rect: Rect| {
            let galley = layout_text(ui, text, font);
            let text_rect =
                Align2::RIGHT_CENTER.align_size_within_rect(galley.size(), cell_rect.shrink2(vec2(SPACING_UNIT, 0.0)));
            ui.painter_at(cell_rect).galley(text_rect.min, galley, to_color32(palette.foreground));
        };
        let mut clicked_run_index = None;
        let mut clicked_column = None;
        egui::ScrollArea::both().auto_shrink(false).show_viewport(ui, |ui, viewport| {
            // The header occupies the first row, hence each `+ 1`.
            let (_, content_rect) = ui.allocate_space(vec2(
                width_scale * widths.iter().sum::<f32>() - 1.0,
                (self.row_order.len() + 1) as f32 * ROW_HEIGHT,
            ));
            let get_row_rect = |top: f32| {
                Rect::from_min_size(
                    pos2(content_rect.left(), content_rect.top() + top),
                    vec2(content_rect.width(), ROW_HEIGHT),
                )
            };
            let rows = self.row_order.iter().enumerate().take((viewport.bottom() / ROW_HEIGHT) as usize);
            for (row_index, &run_index) in rows.skip((viewport.top() / ROW_HEIGHT) as usize) {
                let rect = get_row_rect((row_index + 1) as f32 * ROW_HEIGHT);
                let response = ui
                    .interact(rect, ui.scope_id().with(run_index), Sense::click())
                    .on_hover_cursor(egui::CursorIcon::PointingHand);
                response.widget_info(|| {
                    WidgetInfo::labeled(
                        Role::Row,
                        true,
                        context.localize_text(self.sweep_chart.sweep.config.describe_run(run_index)),
                    )
                });
                let opacity =
                    if response.hovered() || response.has_focus() { 1.0 } else { 0.4 * (row_index % 2) as f64 };
                ui.painter().rect_filled(rect, 0.0, to_color32(palette.control_background.multiply_alpha(opacity)));
                for (column, text) in self.sweep_table.format_row(run_index).iter().enumerate() {
                    paint_cell(ui, text, FontId::proportional(FONT_SIZE), get_cell_rect(rect, column));
                }
                clicked_run_index = clicked_run_index.or(response.clicked().then_some(run_index));
            }
            let rect = get_row_rect(viewport.top());
            ui.painter().rect_filled(rect, 0.0, to_color32(palette.control_background));
            for (column, header) in headers.iter().enumerate() {
                let response =
                    ui.interact(get_cell_rect(rect, column), ui.scope_id().with(("heading", column)), Sense::click());
                response.widget_info(|| WidgetInfo::labeled(Role::ColumnHeader, true, context.localize_text(header)));
                let column_sort_state =
                    self.sort_column_and_direction.filter(|(sorted_column, _)| *sorted_column == column);
                let arrow = column_sort_state.map_or("", |(_, is_descending)| if is_descending { "↓" } else { "↑" });
                paint_cell(
                    ui,
                    &Text::Joined(vec![arrow.into(), header.clone()]),
                    theme::get_bold_font(FONT_SIZE - 0.5),
                    response.rect,
                );
                clicked_column = clicked_column
                    .or(widgets::add_tooltip(response, context, &t!("sweep.sort")).clicked().then_some(column));
            }
        });
        if let Some(column) = clicked_column {
            let is_descending = self.sort_column_and_direction == Some((column, false));
            self.sort_column_and_direction = Some((column, is_descending));
            self.row_order = self.sweep_table.compute_row_order(column, is_descending);
        }
        clicked_run_index
    }
}

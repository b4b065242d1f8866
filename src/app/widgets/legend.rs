//! The legend of a figure, and its swatches.

use eframe::egui::{self, FontId, Rect, Ui, pos2, vec2};

use super::axes::TICK_LABEL_WIDTH;
use super::canvas::{Canvas, to_point};
use super::context::WidgetContext;
use super::rich_text::{create_layout_job, layout_body_text};
use crate::app::theme::{CONTROL_HEIGHT, SMALL_FONT_SIZE, SPACING_UNIT, to_color32};
use crate::figure::{Color, Figure, Swatch, paint};
use crate::i18n::Text;

/// Shows the y-axis label and as many legend entries as fit in `row`; if some do not, a tooltip lists all.
/// Returns the unused part of `row`.
pub fn show_legend(ui: &mut Ui, context: &WidgetContext, figure: &Figure, row: Rect) -> Rect {
    let palette = context.palette;
    let painter = ui.painter().clone();
    let y = row.center().y - 1.0;
    // Returns the width of `text`, or `None` if it exceeds `max_width`.
    let paint_text_if_fitting = |text: &Text, x: f32, color: Color, max_width: f32| {
        let galley = painter.layout_job(create_layout_job(
            context.language,
            text,
            FontId::proportional(SMALL_FONT_SIZE),
            to_color32(color),
        ));
        let width = galley.size().x;
        (width <= max_width)
            .then(|| painter.galley(pos2(x, y - galley.size().y / 2.0), galley, to_color32(color)))
            .map(|()| width)
    };
    let y_label_width = figure.axes.as_ref().and_then(|[_, y_axis]| {
        paint_text_if_fitting(&y_axis.label, row.left() + SPACING_UNIT, palette.foreground, f32::INFINITY)
    });
    let mut x = row.left() + y_label_width.map_or(0.0, |width| (width + 4.0 * SPACING_UNIT).max(TICK_LABEL_WIDTH));
    let swatch_width = paint::SWATCH_WIDTH as f32;
    for (swatch, text) in &figure.legend {
        let Some(width) = paint_text_if_fitting(
            text,
            x + swatch_width + 2.0,
            palette.muted_foreground,
            row.right() - x - swatch_width - 3.0 * SPACING_UNIT,
        ) else {
            paint_text_if_fitting(&"…".into(), x, palette.muted_foreground, f32::INFINITY);
            ui.interact(row, ui.scope_id().with("legend"), egui::Sense::hover())
                .on_hover_ui(|ui| show_legend_tooltip(ui, context, figure));
            return Rect::NOTHING;
        };
        paint::paint_swatch(&mut Canvas::new(&painter, context), *swatch, to_point(pos2(x + swatch_width / 2.0, y)));
        x += swatch_width + width + 2.5 * SPACING_UNIT;
    }
    row.with_min_x(x)
}

fn show_legend_tooltip(ui: &mut Ui, context: &WidgetContext, figure: &Figure) {
    for (swatch, text) in &figure.legend {
        ui.horizontal(|ui| {
            let (_, rect) = ui.allocate_space(egui::Vec2::splat(paint::SWATCH_WIDTH as f32));
            paint::paint_swatch(&mut Canvas::new(ui.painter(), context), *swatch, to_point(rect.center()));
            ui.label(layout_body_text(context, text));
        });
    }
}

/// Allocates a rectangle of height `CONTROL_HEIGHT`, and paints `swatch` at its center.
pub fn show_swatch(ui: &mut Ui, context: &WidgetContext, swatch: Swatch) {
    let (_, rect) = ui.allocate_space(vec2(paint::SWATCH_WIDTH as f32 + SPACING_UNIT, CONTROL_HEIGHT));
    paint::paint_swatch(&mut Canvas::new(ui.painter(), context), swatch, to_point(rect.center()));
}

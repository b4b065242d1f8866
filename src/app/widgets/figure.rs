//! A figure: legend, axes, marks and caption.

use eframe::egui::{self, Align2, FontId, Rect, Role, Ui, WidgetInfo, pos2, vec2};

use super::axes::{TICK_LABEL_WIDTH, show_grid, show_tick_labels};
use super::canvas::{Canvas, to_point};
use super::context::{WidgetContext, WidgetEvent};
use super::legend::show_legend;
use super::pointer::FigureInput;
use super::rich_text::create_layout_job;
use crate::app::theme::{self, SMALL_FONT_SIZE, SPACING_UNIT, to_color32};
use crate::figure::{Bounds, Camera, Figure, Transform, paint};
use crate::views::{View, ViewContext};

const LEGEND_HEIGHT: f32 = 4.5 * SPACING_UNIT;

/// Shows `figure`, the content of `view`, and passes pointer input to the view with `view_context`.
/// A pan/zoom figure uses `user_camera` if there is one. Returns the rectangle that contains the marks.
pub fn show_figure(
    ui: &mut Ui,
    context: &WidgetContext,
    view_context: ViewContext,
    view: &'static View,
    figure: &Figure,
    user_camera: Option<Camera>,
) -> Rect {
    let area = ui.max_rect();
    let caption_text = if figure.caption.is_empty() { &figure.interaction_hint } else { &figure.caption };
    let mut plot_rect = area;
    let caption_color = to_color32(context.palette.muted_foreground);
    let mut caption =
        create_layout_job(context.language, caption_text, FontId::proportional(SMALL_FONT_SIZE + 0.5), caption_color);
    caption.wrap.max_width =
        area.width() - if figure.is_pan_zoom_enabled { 2.0 * TICK_LABEL_WIDTH } else { 2.0 * SPACING_UNIT };
    let caption = ui.painter().layout_job(caption);
    if figure.marks.is_empty() && figure.axes.is_none() {
        ui.put(area, egui::Label::new(caption));
        return area;
    }
    // A pan/zoom figure must keep its size when its caption appears or disappears.
    if !figure.is_pan_zoom_enabled && !caption_text.is_empty() {
        plot_rect.max.y -= caption.size().y + SPACING_UNIT;
    }
    let mut unused_legend_area = Rect::NOTHING;
    if figure.axes.is_some() || !figure.legend.is_empty() {
        unused_legend_area =
            show_legend(ui, context, figure, Rect::from_min_size(area.min, vec2(area.width(), LEGEND_HEIGHT)));
        plot_rect.min.y += LEGEND_HEIGHT;
    }
    if figure.axes.is_some() {
        plot_rect = Rect::from_min_max(
            plot_rect.min + vec2(TICK_LABEL_WIDTH, 0.0),
            plot_rect.max - vec2(SPACING_UNIT, 4.0 * SPACING_UNIT),
        );
    }
    if !plot_rect.is_positive() {
        return area;
    }
    let camera = user_camera.filter(|_| figure.is_pan_zoom_enabled).unwrap_or(figure.camera);
    let screen_bounds = Bounds { min: to_point(plot_rect.min), max: to_point(plot_rect.max) };
    let transform = Transform { data_bounds: camera.compute_visible_bounds(screen_bounds.get_size()), screen_bounds };
    context.emit_event(WidgetEvent::RecordTransform { view_name: view.name, transform });

    let response = show_grid(ui, context, figure, &transform, plot_rect);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, context.localize_text(view.get_title())));
    paint_marks(&ui.painter_at(if figure.axes.is_some() { plot_rect } else { area }), context, figure, &transform);
    if let Some(axes) = &figure.axes {
        ui.painter().rect_stroke(plot_rect, 0.0, (1.0, to_color32(context.palette.border)), egui::StrokeKind::Outside);
        show_tick_labels(ui, context, axes, &transform);
    }

    let is_caption_beside_legend = figure.is_pan_zoom_enabled
        && caption.rows.len() == 1
        && caption.size().x + SPACING_UNIT <= unused_legend_area.width();
    if is_caption_beside_legend {
        let caption_area = unused_legend_area.translate(vec2(-SPACING_UNIT, -1.0));
        ui.put(Align2::RIGHT_CENTER.align_size_within_rect(caption.size(), caption_area), egui::Label::new(caption));
    } else if !caption_text.is_empty() {
        let bottom = if figure.is_pan_zoom_enabled { plot_rect.bottom() - 2.0 * SPACING_UNIT } else { area.bottom() };
        let center_x = if figure.is_pan_zoom_enabled { plot_rect.center().x } else { area.center().x };
        let rect = Align2::CENTER_BOTTOM.anchor_size(pos2(center_x, bottom), caption.size());
        if figure.is_pan_zoom_enabled {
            ui.painter().rect_filled(
                rect.expand(SPACING_UNIT),
                theme::CORNER_RADIUS,
                to_color32(context.palette.background.multiply_alpha(0.9)),
            );
        }
        ui.put(rect, egui::Label::new(caption));
    }
    FigureInput { ui, context, view_context, view, figure, response: &response, transform, camera }.handle_input();
    plot_rect
}

fn paint_marks(painter: &egui::Painter, context: &WidgetContext, figure: &Figure, transform: &Transform) {
    let mut canvas = Canvas::new(painter, context);
    for mark in &figure.marks {
        if mark.highlight_id.is_some()
            && mark.highlight_id == context.hovered_id
            && let Some(highlight) = paint::build_highlight_shape(&mark.shape, context.palette.highlight)
        {
            paint::paint_shape(&mut canvas, &highlight, transform);
        }
        paint::paint_shape(&mut canvas, &mark.shape, transform);
    }
}

//! The grid and tick labels of a figure.

use eframe::egui::{self, FontId, Rect, Ui, UiBuilder};
use egui_plot::{GridMark, Plot, PlotBounds};

use super::canvas::Canvas;
use super::context::WidgetContext;
use super::rich_text::create_layout_job;
use crate::app::theme::{SMALL_FONT_SIZE, SPACING_UNIT, to_color32};
use crate::figure::paint::Surface;
use crate::figure::{Axis, Bounds, Color, Figure, TextAnchor, Transform, ticks};
use crate::i18n::Text;

pub const TICK_LABEL_WIDTH: f32 = 10.0 * SPACING_UNIT;

fn compute_tick_spacing(axis: &Axis, axis_index: usize, transform: &Transform) -> f64 {
    ticks::compute_spacing(
        axis.scale,
        transform.data_bounds.get_size()[axis_index],
        transform.screen_bounds.get_size()[axis_index],
        axis_index == 0,
    )
}

/// Shows the grid lines in `plot_rect`, if the figure has axes, and returns the response of that area.
pub fn show_grid(
    ui: &mut Ui,
    context: &WidgetContext,
    figure: &Figure,
    transform: &Transform,
    plot_rect: Rect,
) -> egui::Response {
    let Bounds { min, max } = transform.data_bounds;
    let create_spacer = |axis_index: usize| {
        let spacing = figure
            .axes
            .as_ref()
            .map_or(f64::NAN, |axes| compute_tick_spacing(&axes[axis_index], axis_index, transform));
        move |_| {
            ticks::iter_positions(min[axis_index], max[axis_index], spacing)
                .map(|value| GridMark { value, step_size: spacing })
                .collect()
        }
    };
    let plot = Plot::new("plot")
        .min_size(egui::Vec2::ZERO)
        .show_axes(false)
        .show_background(false)
        .show_x(false)
        .show_y(false)
        .show_grid(figure.axes.is_some())
        .grid_color(to_color32(context.palette.border.multiply_alpha(0.6)))
        .grid_spacing(1.0..=2.0)
        .x_grid_spacer(create_spacer(0))
        .y_grid_spacer(create_spacer(1))
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_double_click_reset(false);
    let mut plot_ui = ui.new_child(UiBuilder::new().max_rect(plot_rect));
    plot.show(&mut plot_ui, |plot| plot.set_plot_bounds(PlotBounds::from_min_max(min, max))).response
}

/// Paints the tick labels of both axes, and the label of the x-axis.
pub fn show_tick_labels(ui: &Ui, context: &WidgetContext, axes: &[Axis; 2], transform: &Transform) {
    let mut canvas = Canvas::new(ui.painter(), context);
    let palette = context.palette;
    let font_size = f64::from(SMALL_FONT_SIZE) - 1.0;
    let Bounds { min: [left, top], max: [right, bottom] } = transform.screen_bounds;
    let x_label_galley = ui.painter().layout_job(create_layout_job(
        context.language,
        &axes[0].label,
        FontId::proportional(SMALL_FONT_SIZE),
        to_color32(palette.foreground),
    ));
    // The x-axis label replaces the last tick labels.
    let max_tick_x = right - f64::from(x_label_galley.size().x) - 16.0;
    canvas.paint_text(
        [right, bottom + 9.0],
        &axes[0].label,
        SMALL_FONT_SIZE.into(),
        palette.foreground,
        TextAnchor::Right,
        Color::TRANSPARENT,
    );
    for (axis_index, axis) in axes.iter().enumerate() {
        let spacing = compute_tick_spacing(axis, axis_index, transform);
        let ticks = ticks::iter_positions(
            transform.data_bounds.min[axis_index],
            transform.data_bounds.max[axis_index],
            spacing,
        );
        let ticks: Vec<_> = ticks.map(|tick| (tick, ticks::format_label(axis.scale, tick, spacing))).collect();
        let font_size =
            if axis_index == 0 { font_size } else { compute_tick_font_size(ui, context, &ticks, font_size) };
        for (tick, label) in ticks {
            let coordinate = transform.to_screen([tick; 2])[axis_index];
            let (position, anchor, is_visible) = if axis_index == 0 {
                ([coordinate, bottom + 9.0], TextAnchor::Center, coordinate < max_tick_x)
            } else {
                ([left - 5.0, coordinate], TextAnchor::Right, coordinate > top + 2.0)
            };
            if is_visible {
                canvas.paint_text(position, &label, font_size, palette.muted_foreground, anchor, Color::TRANSPARENT);
            }
        }
    }
}

/// Reduces `font_size` until the longest label fits, since a clipped label would read as a different number.
fn compute_tick_font_size(ui: &Ui, context: &WidgetContext, ticks: &[(f64, Text)], font_size: f64) -> f64 {
    let longest_label =
        ticks.iter().map(|(_, label)| label).max_by_key(|label| context.localize_text(*label).chars().count());
    let create_job = |label| {
        create_layout_job(context.language, label, FontId::proportional(font_size as f32), egui::Color32::PLACEHOLDER)
    };
    let width = longest_label.map_or(0.0, |label| ui.painter().layout_job(create_job(label)).size().x);
    font_size * f64::from((TICK_LABEL_WIDTH - 6.0) / width).min(1.0)
}

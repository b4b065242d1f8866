//! Sliders, alone or beside a number field.

use eframe::egui::{self, Response, Ui, WidgetInfo, vec2};

use super::context::WidgetContext;
use super::labels::add_tooltip;
use super::text_field::{NUMBER_FIELD_WIDTH, show_number_field};
use crate::app::theme::{CONTROL_HEIGHT, to_color32};
use crate::i18n::{Text, number};

/// A slider over a positive range is logarithmic if `max / min` is at least this value.
const MIN_LOGARITHMIC_RATIO: f64 = 50.0;

/// Shows a slider with its handle at `fraction`, from 0 to 1, which an arrow key changes by `keyboard_step`.
/// Returns the new fraction if the user moved the handle.
pub fn show_slider_track(
    ui: &mut Ui,
    context: &WidgetContext,
    label: &Text,
    width: f32,
    fraction: f64,
    keyboard_step: f64,
) -> (Response, Option<f64>) {
    const HANDLE_RADIUS: f32 = 6.0;
    let (rect, response) =
        ui.allocate_exact_size(vec2(width.max(4.0 * HANDLE_RADIUS), CONTROL_HEIGHT), egui::Sense::click_and_drag());
    let track = rect.x_range().shrink(HANDLE_RADIUS);
    let pointer_fraction =
        response.interact_pointer_pos().map(|position| f64::from((position.x - track.min) / track.span()));
    let mut new_fraction =
        pointer_fraction.filter(|_| response.clicked() || response.drag_started() || response.drag_delta().x != 0.0);
    if response.has_focus() {
        let filter = egui::EventFilter { horizontal_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        let net_press_count = ui.input(|input| {
            input.num_presses(egui::Key::ArrowRight) as f64 - input.num_presses(egui::Key::ArrowLeft) as f64
        });
        new_fraction = new_fraction.or((net_press_count != 0.0).then_some(fraction + net_press_count * keyboard_step));
    }
    let palette = context.palette;
    let y = rect.center().y;
    let x =
        egui::lerp(track, pointer_fraction.filter(|_| response.dragged()).unwrap_or(fraction).clamp(0.0, 1.0) as f32);
    let paint_bar = |right: f32, color| {
        ui.painter().rect_filled(
            egui::Rect::from_x_y_ranges(track.min..=right, y - 2.0..=y + 2.0),
            2.0,
            to_color32(color),
        )
    };
    paint_bar(track.max, palette.control_background.lerp_color(palette.foreground, 0.1));
    paint_bar(x, palette.accent);
    let outline_width = if response.has_focus() || response.hovered() { 3.0 } else { 1.8 };
    ui.painter().circle(
        egui::pos2(x, y),
        HANDLE_RADIUS - 1.0,
        to_color32(palette.background),
        egui::Stroke::new(outline_width, to_color32(palette.accent)),
    );
    response.widget_info(|| WidgetInfo::slider(true, fraction, context.localize_text(label)));
    (response, new_fraction.map(|fraction| fraction.clamp(0.0, 1.0)))
}

/// Shows a slider over `range`, and a field that also accepts values outside it. Returns the value if it changed.
pub fn show_slider_with_field(
    ui: &mut Ui,
    context: &WidgetContext,
    label_and_help: [&Text; 2],
    value: f64,
    range: [f64; 2],
    is_integer: bool,
) -> Option<f64> {
    let slider_value = show_range_slider(ui, context, label_and_help, value, range, is_integer);
    let new_value = show_number_field(ui, context, label_and_help, value).or(slider_value);
    new_value
        .map(|new_value| if is_integer { new_value.round() } else { new_value })
        .filter(|&new_value| new_value != value)
}

/// Shows a slider from `min` to `max` that leaves space for a number field. See `MIN_LOGARITHMIC_RATIO`.
pub fn show_range_slider(
    ui: &mut Ui,
    context: &WidgetContext,
    [label, help]: [&Text; 2],
    value: f64,
    [min, max]: [f64; 2],
    is_integer: bool,
) -> Option<f64> {
    let is_logarithmic = min > 0.0 && max / min >= MIN_LOGARITHMIC_RATIO;
    let to_slider_scale = |value: f64| if is_logarithmic { value.max(min).ln() } else { value };
    let fraction = (to_slider_scale(value) - to_slider_scale(min))
        / (to_slider_scale(max) - to_slider_scale(min)).max(f64::MIN_POSITIVE);
    let keyboard_step = if is_integer {
        ((to_slider_scale(value + 1.0) - to_slider_scale(value)) / (to_slider_scale(max) - to_slider_scale(min)))
            .max(0.02)
    } else {
        0.04
    };
    let width = ui.available_width() - NUMBER_FIELD_WIDTH - ui.spacing().item_spacing.x;
    let (response, new_fraction) = show_slider_track(ui, context, label, width, fraction, keyboard_step);
    add_tooltip(response, context, help);
    new_fraction.map(|fraction| {
        let scaled_value = to_slider_scale(min) + fraction * (to_slider_scale(max) - to_slider_scale(min));
        let value = if is_logarithmic { scaled_value.exp() } else { scaled_value };
        if is_integer {
            return value.clamp(min, max);
        }
        // Rounds to two significant digits, so that a dragged value has a short decimal representation.
        let magnitude = if is_logarithmic { value } else { (max - min) / 2.0 };
        let rounding_factor = 10f64.powi(1 - magnitude.max(f64::MIN_POSITIVE).log10().floor() as i32);
        let rounded_text = number::format_significant((value * rounding_factor).round() / rounding_factor);
        number::parse_number(&rounded_text).unwrap_or(value).clamp(min, max)
    })
}

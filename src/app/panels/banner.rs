//! The hint, diagnostic or notification above the canvas.

use eframe::egui::{self, Frame, Margin, Rect, Ui, UiBuilder, vec2};
use lucide_icons::Icon;

use crate::app::state::AppState;
use crate::app::theme::{self, SPACING_UNIT, to_color32};
use crate::app::widgets;
use crate::i18n::Text;
use crate::models::{Diagnostic, SuggestedFix};
use crate::t;
use crate::views::Action;

/// The name that `Action::ShowView` takes to select the sidebar's diagnostics tab, which is not a `View`.
pub const DIAGNOSTICS_TAB_NAME: &str = "findings";
/// Fixed at two lines, so that the canvas does not move under the pointer when the text changes.
const BANNER_HEIGHT: f32 = 11.0 * SPACING_UNIT;
const NOTIFICATION_TIMEOUT_SECONDS: f64 = 4.0;

/// Shows the first diagnostic with its first fix or, if there is none, a hint.
pub fn show_banner(ui: &mut Ui, state: &AppState) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), BANNER_HEIGHT));
    let palette = state.palette;
    let diagnostic = state.render_cache.diagnostics.first();
    let (icon, color) =
        if diagnostic.is_some() { (Icon::TriangleAlert, palette.error) } else { (Icon::Lightbulb, palette.accent) };
    ui.painter().rect_filled(rect, theme::CORNER_RADIUS, to_color32(color.multiply_alpha(0.07)));
    let font = egui::FontId::proportional(16.0);
    ui.painter().text(
        rect.left_center() + vec2(5.0 * SPACING_UNIT, 0.0),
        egui::Align2::CENTER_CENTER,
        icon.unicode(),
        font,
        to_color32(color),
    );
    let content_rect =
        Rect::from_min_max(rect.min + vec2(10.0 * SPACING_UNIT, 0.0), rect.max - vec2(2.0 * SPACING_UNIT, 0.0));
    let ui = &mut ui
        .new_child(UiBuilder::new().max_rect(content_rect).layout(egui::Layout::right_to_left(egui::Align::Center)));
    if let Some(diagnostic) = diagnostic {
        let has_more = state.render_cache.diagnostics.len() > 1 || diagnostic.fixes.len() > 1;
        if has_more && widgets::show_icon_button(ui, state, Icon::Ellipsis, &t!("diagnostics.more")).clicked() {
            state.dispatch_actions(vec![Action::ShowView(DIAGNOSTICS_TAB_NAME)]);
        }
        if let Some(fix) = diagnostic.fixes.first() {
            show_suggested_fix_button(ui, state, fix);
        }
    }
    let message = diagnostic.map_or_else(|| get_hint_text(state), |diagnostic| diagnostic.message.clone());
    let mut job = widgets::layout_body_text(state, &message);
    job.wrap = egui::text::TextWrapping { max_width: ui.available_width(), max_rows: 2, ..Default::default() };
    let galley = ui.painter().layout_job(job);
    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| ui.label(galley));
}

fn get_hint_text(state: &AppState) -> Text {
    let example = state.snapshot.get_active_experiment().get_example();
    let config = state.get_run().get_config_after_all_edits();
    let has_editable_points =
        config.model_kind.uses_data() && config.data.is_labeled() && config.get_imported_table_name().is_none();
    let blocking_reason = state.get_run().get_model().get_blocking_reason();
    blocking_reason
        .or_else(|| example.map(|example| example.get_description()))
        .unwrap_or_else(|| t!(if has_editable_points { "guide.points" } else { "guide.play" }))
}

fn show_suggested_fix_button(ui: &mut Ui, state: &AppState, fix: &SuggestedFix) {
    let button = ui.button(widgets::layout_body_text(state, &fix.label));
    if widgets::add_tooltip(button, state, &t!("diagnostics.fix.help")).clicked() {
        state.dispatch_actions(fix.changes.iter().cloned().map(Action::Change).collect());
    }
}

/// Shows all `diagnostics`, each with its fixes.
pub fn show_diagnostics(ui: &mut Ui, state: &AppState, diagnostics: &[Diagnostic]) {
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        if diagnostics.is_empty() {
            widgets::show_muted_label(ui, state, &t!("diagnostics.none"));
        }
        for diagnostic in diagnostics {
            ui.label(widgets::layout_body_text(state, &diagnostic.message));
            ui.horizontal_wrapped(|ui| {
                diagnostic.fixes.iter().for_each(|fix| show_suggested_fix_button(ui, state, fix))
            });
            ui.add_space(SPACING_UNIT);
        }
    });
}

/// Shows the current notification over the top of `area`, and dismisses it after its timeout.
pub fn show_notification_overlay(ui: &Ui, state: &AppState, area: Rect) {
    let Some(notification) = &state.notification else { return };
    let remaining_seconds = notification.start_time + NOTIFICATION_TIMEOUT_SECONDS - ui.ctx().time();
    if !notification.is_error {
        if remaining_seconds <= 0.0 {
            return state.defer_update(|state| state.notification = None);
        }
        ui.ctx().request_repaint_after_secs(remaining_seconds as f32);
    }
    let palette = state.palette;
    let color = to_color32(if notification.is_error { palette.error } else { palette.success });
    let frame = Frame::popup(ui.style()).stroke((1.5, color)).inner_margin(Margin::same(2 * SPACING_UNIT as i8));
    // The notification must be visible above a modal dialog, but must not cover the comparison panel.
    let order = if ui.memory(|memory| memory.top_modal_layer().is_some()) {
        egui::Order::Tooltip
    } else {
        egui::Order::Background
    };
    egui::Area::new(egui::Id::unique("notice")).order(order).fixed_pos(area.min).show(ui.ctx(), |ui| {
        frame.show(ui, |ui| {
            ui.set_width(area.width() - 5.0 * SPACING_UNIT);
            let mut job = widgets::layout_body_text(state, &notification.text);
            job.wrap.max_width = ui.available_width() - 10.0 * SPACING_UNIT;
            ui.horizontal(|ui| {
                ui.label(ui.painter().layout_job(job));
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    if widgets::show_icon_button(ui, state, Icon::X, &t!("dialog.close")).clicked() {
                        state.defer_update(|state| state.notification = None);
                    }
                });
            });
        });
    });
}

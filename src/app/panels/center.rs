//! The central panel: the banner, the canvas and the plot row, or else the maximized view.

use eframe::egui::{Ui, UiBuilder};

use super::{banner, lesson, plot_row, view_frame};
use crate::app::commands::Services;
use crate::app::state::AppState;
use crate::app::theme::SPACING_UNIT;
use crate::app::widgets;
use crate::t;
use crate::views::{Action, View, ViewLocation};

/// Shows the central panel, which `maximized_view` fills if there is one.
pub fn show_center_panel(
    ui: &mut Ui,
    state: &AppState,
    services: &mut Services,
    maximized_view: Option<&'static View>,
) {
    let panel_rect = ui.max_rect();
    if let Some(view) = maximized_view {
        let show_title_and_toolbar = |ui: &mut Ui| {
            widgets::show_heading(ui, state, &view.get_title());
            ui.add_space(2.0 * SPACING_UNIT);
            view_frame::show_view_toolbar(ui, state, view);
        };
        view_frame::show_view_with_header(ui, state, services, view, show_title_and_toolbar);
    } else {
        match &state.layout.lesson_progress {
            Some(progress) => lesson::show_lesson_card(ui, state, progress),
            None => banner::show_banner(ui, state),
        }
        let area = ui.available_rect_before_wrap();
        let plots = state.list_views_at_location(ViewLocation::PlotRow);
        let plots_height = if plots.is_empty() { 0.0 } else { (0.27 * panel_rect.height()).clamp(120.0, 280.0) };
        let (upper_rect, plots_rect) = area.split_top_bottom_at_y((area.bottom() - plots_height).round());
        let canvas_rect = upper_rect.with_max_y(upper_rect.bottom() - SPACING_UNIT);
        show_canvas_view(&mut ui.new_child(UiBuilder::new().id_salt("canvas").max_rect(canvas_rect)), state, services);
        plot_row::show_plot_row(ui, state, services, &plots, plots_rect);
    }
    banner::show_notification_overlay(ui, state, panel_rect);
}

fn show_canvas_view(ui: &mut Ui, state: &AppState, services: &mut Services) {
    let views = state.list_views_at_location(ViewLocation::Canvas);
    let Some(view) = state.layout.find_selected_view_index(&views).map(|index| views[index]) else { return };
    let show_buttons_and_view_selector = |ui: &mut Ui| {
        view_frame::show_header_buttons(ui, state, services, view);
        let titles: Vec<_> = views.iter().map(|view| view.get_title()).collect();
        if views.len() > 1
            && let Some(index) = widgets::show_dropdown(
                ui,
                state,
                [&t!("picture.pick"), &view.get_help_text()],
                33.0 * SPACING_UNIT,
                &view.get_title(),
                &titles,
            )
        {
            state.dispatch_actions(vec![Action::ShowView(views[index].name)]);
        }
    };
    view_frame::show_view_header(ui, show_buttons_and_view_selector, |ui| {
        view_frame::show_view_toolbar(ui, state, view)
    });
    view_frame::show_view_content(ui, state, view);
}

//! The right panel: the equations or the practice exercise, above tabs of further views.

use eframe::egui::{Frame, Margin, Panel, TextWrapMode, Ui, UiBuilder, vec2};

use super::banner::{self, DIAGNOSTICS_TAB_NAME};
use super::practice::{self, PracticeState};
use super::{equations, view_frame};
use crate::app::commands::Services;
use crate::app::state::AppState;
use crate::app::theme::{self, SPACING_UNIT, to_color32};
use crate::app::widgets;
use crate::t;
use crate::views::{Action, ViewContent, ViewLocation};

const MIN_HEIGHT_WITH_TABS: f32 = 420.0;

/// Shows the sidebar. The tabs are omitted unless the height exceeds `MIN_HEIGHT_WITH_TABS`, and in presentation mode.
pub fn show_sidebar(ui: &mut Ui, state: &AppState, services: &mut Services, practice_state: &mut PracticeState) {
    let height = ui.available_height();
    if height > MIN_HEIGHT_WITH_TABS && !state.layout.is_presentation_mode {
        let tabs = Panel::bottom("tabs").resizable(true).default_size(0.47 * height).size_range(120.0..=height - 100.0);
        let frame = Frame::NONE.inner_margin(Margin { top: SPACING_UNIT as i8, ..Margin::ZERO });
        tabs.frame(frame).show(ui, |ui| {
            show_view_tabs(ui, state, services);
            ui.take_available_space();
        });
    }
    if state.layout.is_practice_mode {
        practice::show_practice_panel(ui, state, services, practice_state);
    } else {
        equations::show_equations_panel(ui, state, services);
    }
}

fn show_view_tabs(ui: &mut Ui, state: &AppState, services: &mut Services) {
    let views = state.list_views_at_location(ViewLocation::SidePanel);
    let diagnostics = &state.render_cache.diagnostics;
    let names: Vec<_> = views.iter().map(|view| view.name).chain([DIAGNOSTICS_TAB_NAME]).collect();
    let selected_name = state.layout.find_selected_view_name(&names);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(0.0, SPACING_UNIT);
        ui.spacing_mut().button_padding.x = 1.25 * SPACING_UNIT;
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        let title = if diagnostics.is_empty() {
            t!("diagnostics.tab")
        } else {
            t!("diagnostics.tab_with_count", count = diagnostics.len())
        };
        let view_tabs = views.iter().map(|view| (view.name, view.get_title(), view.get_help_text()));
        let diagnostics_tab = (DIAGNOSTICS_TAB_NAME, title, t!("diagnostics.tab.help"));
        for (name, title, help) in view_tabs.chain([diagnostics_tab]) {
            let tab = widgets::show_tab(ui, state, &title, selected_name == Some(name));
            if widgets::add_tooltip(tab, state, &help).clicked() {
                state.dispatch_actions(vec![Action::ShowView(name)]);
            }
        }
    });
    let content_rect = ui.available_rect_before_wrap();
    ui.painter().rect_filled(content_rect, theme::CORNER_RADIUS, to_color32(state.palette.background));
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(content_rect.shrink(1.5 * SPACING_UNIT)));
    let Some(view) = views.into_iter().find(|view| Some(view.name) == selected_name) else {
        return banner::show_diagnostics(ui, state, diagnostics);
    };
    ui.spacing_mut().item_spacing.y = SPACING_UNIT / 2.0;
    let content = state.render_cache.view_contents.get(view.name);
    let is_figure_without_legend = matches!(content, Some(ViewContent::Figure(figure)) if figure.legend.is_empty());
    if is_figure_without_legend && (view.build_toolbar)(&state.create_view_context()).is_empty() {
        // To save height, a header without a toolbar overlays the figure instead of taking a row.
        view_frame::show_view_content(ui, state, view);
        view_frame::show_view_header(ui, |ui| view_frame::show_header_buttons(ui, state, services, view), |_| ());
    } else {
        let show_toolbar = |ui: &mut Ui| view_frame::show_view_toolbar(ui, state, view);
        view_frame::show_view_with_header(ui, state, services, view, show_toolbar);
    }
}

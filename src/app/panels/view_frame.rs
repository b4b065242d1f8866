//! The header, toolbar and content area of a view.

use eframe::egui::{self, Align, Layout, Ui, UiBuilder};
use lucide_icons::Icon;

use crate::app::commands::{Services, UiCommand};
use crate::app::state::AppState;
use crate::app::theme::SPACING_UNIT;
use crate::app::widgets::{self, WidgetEvent};
use crate::t;
use crate::views::{View, ViewContent};

/// Shows the maximize, export and fit buttons at the right end of a view's header.
pub fn show_header_buttons(ui: &mut Ui, state: &AppState, services: &mut Services, view: &'static View) {
    ui.spacing_mut().item_spacing.x = 0.0;
    let is_maximized = state.layout.maximized_view_name == Some(view.name);
    let (icon, label) =
        if is_maximized { (Icon::Minimize2, t!("picture.shrink")) } else { (Icon::Maximize2, t!("picture.enlarge")) };
    if widgets::show_icon_button_with_tooltip(ui, state, icon, &label).clicked() {
        state.defer_update(move |state| state.layout.maximized_view_name = (!is_maximized).then_some(view.name));
    }
    let export_button = widgets::show_icon_button(ui, state, Icon::Download, &t!("picture.export"));
    egui::Popup::menu(&export_button).show(|ui| services.analysis_tools.show_view_export_menu(ui, state, view));
    widgets::add_tooltip(export_button, state, &t!("picture.export"));
    if let Some(ViewContent::Figure(figure)) = state.render_cache.view_contents.get(view.name)
        && figure.is_pan_zoom_enabled
    {
        UiCommand::FitView.show_icon_button(ui, state, services);
    }
    ui.spacing_mut().item_spacing.x = SPACING_UNIT;
}

/// Shows the content of `view` below a header that has its buttons on the right.
pub fn show_view_with_header(
    ui: &mut Ui,
    state: &AppState,
    services: &mut Services,
    view: &'static View,
    show_left_side: impl FnOnce(&mut Ui),
) {
    show_view_header(ui, |ui| show_header_buttons(ui, state, services, view), show_left_side);
    show_view_content(ui, state, view);
}

/// Shows a row with a right-aligned side, and a left side that wraps in the remaining width.
pub fn show_view_header(ui: &mut Ui, show_right_side: impl FnOnce(&mut Ui), show_left_side: impl FnOnce(&mut Ui)) {
    ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
        show_right_side(ui);
        ui.vertical(|ui| {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing = egui::Vec2::splat(SPACING_UNIT);
                show_left_side(ui);
            });
        });
    });
}

/// Shows the controls that `view` declares.
pub fn show_view_toolbar(ui: &mut Ui, state: &AppState, view: &View) {
    widgets::show_toolbar(ui, state, &(view.build_toolbar)(&state.create_view_context()));
}

/// Shows the rendered content of `view` in the remaining area of `ui`, and requests its next rendering.
pub fn show_view_content(ui: &mut Ui, state: &AppState, view: &'static View) {
    let area = ui.available_rect_before_wrap();
    let mut ui = ui.new_child(UiBuilder::new().id_salt(view.name).max_rect(area));
    ui.shrink_clip_rect(area.expand(1.0));
    let content_rect = match state.render_cache.view_contents.get(view.name) {
        Some(ViewContent::Figure(figure)) => {
            let camera = state.cameras.get(view.name).copied();
            widgets::show_figure(&mut ui, state, state.create_view_context(), view, figure, camera)
        }
        Some(ViewContent::Table(table)) => {
            widgets::show_table(&mut ui, state, table);
            area
        }
        None => area,
    };
    let size = [content_rect.width(), content_rect.height()].map(|length| f64::from(length.round().max(16.0)));
    state.emit_event(WidgetEvent::RequestViewContent { view, size });
}

//! The row of plots below the canvas.

use eframe::egui::{Button, Popup, Rect, Sense, Ui, UiBuilder, vec2};
use lucide_icons::Icon;

use super::view_frame;
use crate::app::commands::Services;
use crate::app::state::AppState;
use crate::app::theme::SPACING_UNIT;
use crate::app::widgets;
use crate::i18n::Text;
use crate::views::View;

const MIN_PLOT_WIDTH: f32 = 215.0;

/// Shows as many of `available_views` as fit in `area`, at most three.
pub fn show_plot_row(
    ui: &mut Ui,
    state: &AppState,
    services: &mut Services,
    available_views: &[&'static View],
    area: Rect,
) {
    let slot_count = available_views.len().min(((area.width() / MIN_PLOT_WIDTH) as usize).clamp(1, 3));
    let visible_views = assign_views_to_slots(&state.layout.selected_plot_names[..slot_count], available_views);
    let slot_width = (area.width() + 2.0 * SPACING_UNIT) / slot_count as f32;
    for (slot_index, &view) in visible_views.iter().enumerate() {
        let rect = Rect::from_min_size(
            area.min + vec2((slot_index as f32 * slot_width).round(), 0.0),
            vec2((slot_width - 2.0 * SPACING_UNIT).round(), area.height()),
        );
        let ui = &mut ui.new_child(UiBuilder::new().id_salt(slot_index).max_rect(rect));
        ui.spacing_mut().item_spacing.y = 0.0;
        let show_title_and_toolbar = |ui: &mut Ui| {
            if let Some(new_view) =
                show_title_menu(ui, state, view, available_views, available_views.len() > slot_count)
            {
                select_plot(state, &visible_views, slot_index, new_view);
            }
            view_frame::show_view_toolbar(ui, state, view);
        };
        view_frame::show_view_with_header(ui, state, services, view, show_title_and_toolbar);
    }
}

/// Returns one view per entry of `selected_names`: the named view if it is available, or else the next unused one.
fn assign_views_to_slots(selected_names: &[Option<&str>], available_views: &[&'static View]) -> Vec<&'static View> {
    let find_view = |name: Option<&str>| available_views.iter().copied().find(|view| Some(view.name) == name);
    let mut unused_views = available_views.iter().copied().filter(|view| !selected_names.contains(&Some(view.name)));
    selected_names.iter().filter_map(|&name| find_view(name).or_else(|| unused_views.next())).collect()
}

/// Shows the title of `view`, with a menu of `available_views` if `has_menu`. Returns the view that was clicked.
fn show_title_menu(
    ui: &mut Ui,
    state: &AppState,
    view: &View,
    available_views: &[&'static View],
    has_menu: bool,
) -> Option<&'static View> {
    let chevron = if has_menu { format!(" {}", Icon::ChevronDown.unicode()) } else { String::new() };
    let title = Text::Joined(vec![view.get_title(), chevron.into()]);
    let job = widgets::layout_bold_text(state, &title, state.palette.foreground);
    ui.spacing_mut().button_padding.x = SPACING_UNIT;
    let sense = if has_menu { Sense::click() } else { Sense::hover() };
    let button = ui.add(Button::new(job).frame_when_inactive(false).frame(has_menu).sense(sense));
    widgets::set_accessible_name(&button, state, &view.get_title());
    let mut clicked_view = None;
    Popup::menu(&button).show(|ui| {
        for &option in available_views {
            let response = ui.selectable_label(option.name == view.name, state.localize_text(option.get_title()));
            if widgets::add_tooltip(response, state, &option.get_help_text()).clicked() {
                clicked_view = Some(option);
            }
        }
    });
    widgets::add_tooltip(button, state, &view.get_help_text());
    clicked_view
}

/// Assigns `new_view` to `slot_index`. If it is already visible in another slot, the two slots are swapped.
fn select_plot(state: &AppState, visible_views: &[&'static View], slot_index: usize, new_view: &View) {
    let mut names: [_; 3] = std::array::from_fn(|index| visible_views.get(index).map(|view| view.name));
    for name in names.iter_mut().filter(|name| **name == Some(new_view.name)) {
        *name = Some(visible_views[slot_index].name);
    }
    names[slot_index] = Some(new_view.name);
    state.defer_update(move |state| state.layout.selected_plot_names = names);
}

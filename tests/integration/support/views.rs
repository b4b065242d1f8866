//! Building views and applying their actions without a window.

use neurostep::engine::Run;
use neurostep::explain::HighlightId;
use neurostep::figure::{Bounds, Figure, Point};
use neurostep::views::{self, Action, Gesture, PointerEvent, View, ViewContent, ViewContext};

#[track_caller]
pub fn find_available_view(context: &ViewContext, name: &str) -> &'static View {
    let view = views::list_available_views(context).into_iter().find(|view| view.name == name);
    view.unwrap_or_else(|| panic!("the view {name} is not available"))
}

#[track_caller]
pub fn build_view_figure(context: &ViewContext, name: &str) -> Figure {
    match (find_available_view(context, name).build_content)(context) {
        ViewContent::Figure(figure) => figure,
        ViewContent::Table(_) => panic!("expected the view {name} to be a figure, found a table"),
    }
}

/// Creates a gesture that moves from `start` to `end`, in data coordinates with one unit per pixel.
pub fn create_pointer_event(
    gesture: Gesture,
    [start, end]: [Point; 2],
    highlight_id: Option<HighlightId>,
) -> PointerEvent {
    PointerEvent {
        gesture,
        position: end,
        previous_position: start,
        press_position: start,
        highlight_id,
        visible_bounds: Bounds::default(),
        pixel_size: [1.0; 2],
    }
}

/// Applies every `Action::Change` of `actions` as one edit.
pub fn apply_change_actions(run: &mut Run, actions: &[Action]) {
    let get_change = |action: &Action| match action {
        Action::Change(change) => Some(change.clone()),
        _ => None,
    };
    run.apply_changes(&actions.iter().filter_map(get_change).collect::<Vec<_>>()).unwrap();
}

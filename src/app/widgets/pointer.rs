//! Hovering, clicking, dragging and zooming in a figure, by pointer or by keyboard.

use eframe::egui::{self, Key, PointerButton, Pos2, Response, Ui, Vec2, vec2};

use super::canvas::to_point;
use super::context::{WidgetContext, WidgetEvent};
use super::labels::show_tooltip_text;
use crate::app::theme::to_color32;
use crate::explain::HighlightId;
use crate::figure::{Bounds, Camera, Figure, Point, Transform};
use crate::i18n::Text;
use crate::views::{Gesture, PointerEvent, View, ViewContext};

/// The scroll distance that multiplies the zoom by e.
const SCROLL_POINTS_PER_LOG_ZOOM: f32 = 400.0;

/// A drag in progress, in screen coordinates.
#[derive(Clone, Copy)]
struct DragState {
    press_position: Pos2,
    previous_position: Pos2,
    /// The ID of the mark at `press_position`.
    highlight_id: Option<HighlightId>,
    /// True if the view ignored the first movement, so that the drag pans; `None` before that movement.
    is_panning: Option<bool>,
}

/// A figure as it was painted in this frame, with the response of its area.
pub struct FigureInput<'a> {
    pub ui: &'a Ui,
    pub context: &'a WidgetContext,
    pub view_context: ViewContext<'a>,
    pub view: &'static View,
    pub figure: &'a Figure,
    pub response: &'a Response,
    pub transform: Transform,
    pub camera: Camera,
}

impl FigureInput<'_> {
    /// Passes clicks and drags to the view, pans and zooms the camera, and shows the tooltip.
    pub fn handle_input(&self) {
        let &Self { ui, response, .. } = self;
        let keyboard_cursor = update_keyboard_cursor(ui, self.context, response);
        if let Some(position) = keyboard_cursor.filter(|_| response.clicked()).or(response.interact_pointer_pos()) {
            if response.clicked() || response.secondary_clicked() {
                let is_secondary = response.secondary_clicked()
                    || (keyboard_cursor.is_some() && ui.input(|input| input.modifiers.shift));
                let gesture = if is_secondary { Gesture::SecondaryClick } else { Gesture::Click };
                let position = response.interact_pointer_pos().unwrap_or(position);
                self.send_gesture(gesture, position, self.create_drag_state(position));
            } else if response.dragged() {
                self.handle_drag(position);
            }
        }
        if let Some(position) = response.hover_pos().filter(|_| !response.dragged()) {
            self.handle_zoom(position);
            self.handle_hover(position);
        }
    }

    fn handle_drag(&self, position: Pos2) {
        let &Self { ui, response, .. } = self;
        let stored_drag = ui.data(|data| data.get_temp::<DragState>(response.id)).filter(|_| !response.drag_started());
        let mut drag = stored_drag.unwrap_or_else(|| {
            self.create_drag_state(ui.input(|input| input.pointer.press_origin()).unwrap_or(position))
        });
        if position != drag.previous_position {
            let gesture =
                if response.dragged_by(PointerButton::Secondary) { Gesture::SecondaryDrag } else { Gesture::Drag };
            let is_pan_only = response.dragged_by(PointerButton::Middle)
                || (self.figure.is_pan_zoom_enabled && drag.is_panning == Some(true));
            let is_handled = !is_pan_only && self.send_gesture(gesture, position, drag);
            if *drag.is_panning.get_or_insert(!is_handled) {
                let start = self.to_data_coordinates(drag.previous_position);
                let end = self.to_data_coordinates(position);
                let bounds = self.transform.data_bounds;
                let center = [0, 1].map(|axis| bounds.get_center()[axis] + start[axis] - end[axis]);
                self.set_camera_bounds(Bounds::from_center_size(center, bounds.get_size()));
            }
        }
        self.context.set_hovered_id(drag.highlight_id);
        ui.data_mut(|data| data.insert_temp(response.id, DragState { previous_position: position, ..drag }));
    }

    fn handle_zoom(&self, position: Pos2) {
        let zoom = f64::from(
            self.ui
                .input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / SCROLL_POINTS_PER_LOG_ZOOM).exp()),
        );
        if zoom != 1.0 {
            let pivot = self.to_data_coordinates(position);
            let scale_corner = |corner: Point| [0, 1].map(|axis| pivot[axis] + (corner[axis] - pivot[axis]) / zoom);
            let Bounds { min, max } = self.transform.data_bounds;
            self.set_camera_bounds(Bounds { min: scale_corner(min), max: scale_corner(max) });
        }
    }

    fn handle_hover(&self, position: Pos2) {
        self.context.set_hovered_id(self.find_highlight_id_at(position));
        let mark = self.figure.find_mark_at(to_point(position), &self.transform);
        let mark_tooltip = mark.map(|mark| mark.tooltip.clone()).filter(|tooltip| !tooltip.is_empty());
        let tooltip = mark_tooltip.or_else(|| self.query_tooltip_provider(position).map(|(tooltip, _)| tooltip));
        if let Some(tooltip) = tooltip.filter(|tooltip| !tooltip.is_empty()) {
            self.response.clone().on_hover_ui_at_pointer(|ui| show_tooltip_text(ui, self.context, &tooltip));
        }
    }

    /// Dispatches the view's actions for `gesture`. Returns whether there were any.
    fn send_gesture(&self, gesture: Gesture, position: Pos2, drag: DragState) -> bool {
        let Transform { data_bounds, screen_bounds } = self.transform;
        let event = PointerEvent {
            gesture,
            position: self.to_data_coordinates(position),
            previous_position: self.to_data_coordinates(drag.previous_position),
            press_position: self.to_data_coordinates(drag.press_position),
            highlight_id: drag.highlight_id,
            visible_bounds: data_bounds,
            pixel_size: [0, 1].map(|axis| data_bounds.get_size()[axis] / screen_bounds.get_size()[axis]),
        };
        let view_context = ViewContext {
            frame_size: screen_bounds.get_size(),
            camera: self.figure.is_pan_zoom_enabled.then_some(self.camera),
            ..self.view_context
        };
        let actions = (self.view.handle_pointer)(&view_context, &event);
        let is_handled = !actions.is_empty();
        self.context.dispatch_actions(actions);
        is_handled
    }

    /// Ignores `bounds` with a side outside `min_size..1e120`, where `f64` would lose precision or overflow.
    fn set_camera_bounds(&self, bounds: Bounds) {
        let is_valid = (0..2).all(|axis| {
            let min_size = 1e-9 * bounds.get_center()[axis].abs().max(1e-90);
            (min_size..1e120).contains(&bounds.get_size()[axis])
        });
        if self.figure.is_pan_zoom_enabled && is_valid {
            let camera = Camera { bounds, ..self.camera };
            self.context.emit_event(WidgetEvent::SetCamera { view_name: self.view.name, camera });
        }
    }

    fn create_drag_state(&self, origin: Pos2) -> DragState {
        DragState {
            press_position: origin,
            previous_position: origin,
            highlight_id: self.find_highlight_id_at(origin),
            is_panning: None,
        }
    }

    fn find_highlight_id_at(&self, position: Pos2) -> Option<HighlightId> {
        let mark = self.figure.find_mark_at(to_point(position), &self.transform);
        mark.and_then(|mark| mark.highlight_id).or_else(|| self.query_tooltip_provider(position)?.1)
    }

    fn query_tooltip_provider(&self, position: Pos2) -> Option<(Text, Option<HighlightId>)> {
        self.figure.tooltip_provider.as_ref().and_then(|provider| provider(self.to_data_coordinates(position)))
    }

    fn to_data_coordinates(&self, position: Pos2) -> Point {
        self.transform.to_data(to_point(position))
    }
}

/// While the figure has the keyboard focus, shows a crosshair that the arrow keys move and at which Enter clicks.
fn update_keyboard_cursor(ui: &Ui, context: &WidgetContext, response: &Response) -> Option<Pos2> {
    const CURSOR_STEP_PIXELS: f32 = 8.0;
    if !response.has_focus() {
        return None;
    }
    let filter = egui::EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
    let id = response.id.with("cursor");
    let direction = ui.input(|input| {
        let count_presses = |key| input.num_presses(key) as f32;
        vec2(
            count_presses(Key::ArrowRight) - count_presses(Key::ArrowLeft),
            count_presses(Key::ArrowDown) - count_presses(Key::ArrowUp),
        )
    });
    let previous_position = ui.data(|data| data.get_temp(id)).unwrap_or(response.rect.center());
    let position = response.rect.clamp(previous_position + CURSOR_STEP_PIXELS * direction);
    ui.data_mut(|data| data.insert_temp(id, position));
    let stroke = egui::Stroke::new(1.5, to_color32(context.palette.accent));
    ui.painter().rect_stroke(response.rect, 0.0, stroke, egui::StrokeKind::Inside);
    for axis in [Vec2::X, Vec2::Y] {
        ui.painter().line_segment([position - 10.0 * axis, position + 10.0 * axis], stroke);
    }
    Some(position)
}

//! Delivers keyboard events to the widget that had the focus when they were typed.
//!
//! egui moves the focus once per frame. If `5`, Tab and `1` arrive in one frame, as they do with fast
//! typing or a slow frame, the digits go to the wrong widget or act as shortcuts. This plugin splits
//! such a batch across frames and preserves its order.

use std::collections::VecDeque;

use eframe::egui::{Context, Event, Key, Plugin, RawInput, Ui};

/// One frame moves the focus, and the next creates the newly focused editor.
const FOCUS_CHANGE_FRAME_COUNT: u8 = 2;

/// An egui plugin that buffers input events and releases them in order, at most one focus change per frame.
#[derive(Default)]
pub struct InputQueue {
    events: VecDeque<Event>,
    /// The number of frames for which keyboard events are still deferred.
    blocked_frame_count: u8,
    /// True while a text field has the focus and the rendered views do not yet include the last edit.
    /// Tab and Enter are then deferred, since committing the outdated field could revert that edit.
    pub is_editor_stale: bool,
}

fn is_keyboard_input(event: &Event) -> bool {
    matches!(event, Event::Key { pressed: true, .. } | Event::Text(_) | Event::Paste(_) | Event::Ime(_))
}

fn is_commit_key(event: &Event) -> bool {
    matches!(event, Event::Key { key: Key::Tab | Key::Enter, pressed: true, .. })
}

fn can_move_focus(event: &Event) -> bool {
    is_commit_key(event)
        || matches!(event, Event::Key { key: Key::Escape, pressed: true, .. } | Event::PointerButton { .. })
}

impl InputQueue {
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }
}

impl Plugin for InputQueue {
    fn debug_name(&self) -> &'static str {
        "InputQueue"
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        for event in input.events.drain(..) {
            // Auto-repeat sends presses without releases. Queuing them would move the focus after the key is released.
            if !is_commit_key(&event) || self.events.back() != Some(&event) {
                self.events.push_back(event);
            }
        }
        self.blocked_frame_count = self.blocked_frame_count.saturating_sub(1);
        let mut has_keyboard_input = false;
        while let Some(event) = self.events.front() {
            let is_deferred = (is_keyboard_input(event) && self.blocked_frame_count > 0)
                || (can_move_focus(event) && has_keyboard_input)
                || (is_commit_key(event) && self.is_editor_stale);
            if is_deferred {
                break;
            }
            if can_move_focus(event) {
                self.blocked_frame_count = FOCUS_CHANGE_FRAME_COUNT;
            }
            has_keyboard_input |= is_keyboard_input(event);
            input.events.extend(self.events.pop_front());
        }
    }

    fn on_end_pass(&mut self, ui: &mut Ui) {
        if !self.is_empty() {
            ui.ctx().request_repaint();
        }
    }
}

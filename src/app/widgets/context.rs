//! What a widget can read, and the events that it can emit.

use std::borrow::Borrow;
use std::cell::RefCell;

use super::texture_cache::TextureCache;
use crate::error::{Error, Result};
use crate::explain::HighlightId;
use crate::figure::{Camera, Palette, Transform};
use crate::i18n::{Language, Text};
use crate::views::{Action, View};

/// A request from a widget, which is applied at the end of the frame.
pub enum WidgetEvent {
    DispatchActions(Vec<Action>),
    ShowError(Text),
    /// Highlights everything with this ID in all views during the next frame.
    SetHoveredId(HighlightId),
    SetCamera {
        view_name: &'static str,
        camera: Camera,
    },
    RecordTransform {
        view_name: &'static str,
        transform: Transform,
    },
    /// Requests the content of a visible view, for a content area of `size` points.
    RequestViewContent {
        view: &'static View,
        size: [f64; 2],
    },
}

/// The display settings of the current frame, and a sink for events.
pub struct WidgetContext {
    pub language: Language,
    pub palette: &'static Palette,
    pub is_presentation_mode: bool,
    /// The ID of the mark, table cell or equation value that was hovered in the previous frame.
    pub hovered_id: Option<HighlightId>,
    pub(super) texture_cache: RefCell<TextureCache>,
    event_sink: Box<dyn Fn(WidgetEvent)>,
}

impl WidgetContext {
    pub fn new(language: Language, palette: &'static Palette, event_sink: impl Fn(WidgetEvent) + 'static) -> Self {
        Self {
            language,
            palette,
            is_presentation_mode: false,
            hovered_id: None,
            texture_cache: RefCell::default(),
            event_sink: Box::new(event_sink),
        }
    }

    /// Returns `text` as a plain string in `language`.
    pub fn localize_text(&self, text: impl Borrow<Text>) -> String {
        text.borrow().localize_string(self.language)
    }

    pub fn emit_event(&self, event: WidgetEvent) {
        (self.event_sink)(event);
    }

    /// Queues `actions`. All `Action::Change`s among them form one edit.
    pub fn dispatch_actions(&self, actions: Vec<Action>) {
        if !actions.is_empty() {
            self.emit_event(WidgetEvent::DispatchActions(actions));
        }
    }

    pub fn dispatch_actions_or_show_error(&self, result: Result<Vec<Action>>) {
        match result {
            Ok(actions) => self.dispatch_actions(actions),
            Err(error) => self.show_error(&error),
        }
    }

    /// Shows `error` over the canvas until the next edit.
    pub fn show_error(&self, error: &Error) {
        self.emit_event(WidgetEvent::ShowError(error.format_message()));
    }

    /// Highlights everything with `highlight_id` in all views during the next frame. `None` has no effect.
    pub fn set_hovered_id(&self, highlight_id: Option<HighlightId>) {
        if let Some(highlight_id) = highlight_id {
            self.emit_event(WidgetEvent::SetHoveredId(highlight_id));
        }
    }

    /// Frees the textures that were not painted since the previous call.
    pub fn evict_unused_textures(&mut self) {
        self.texture_cache.get_mut().evict_unused_textures();
    }
}

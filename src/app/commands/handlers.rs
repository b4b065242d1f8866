//! The command handlers that do not fit on one line of `define_commands!` in `ui_command`.

use crate::app::state::{AppState, DialogKind};
use crate::app::workers::WorkerCommand;
use crate::i18n::Language;
use crate::views::{Action, ViewLocation};

/// The speed in steps per second at and above which playback is unlimited.
pub const UNLIMITED_SPEED_THRESHOLD: f64 = 300_000.0;
/// The factor by which `increase_speed` and `decrease_speed` change the playback speed.
const SPEED_CHANGE_FACTOR: f64 = 3.0;

/// Sets the playback speed of the active model, rounded to a whole number of steps per second.
pub fn set_playback_speed(state: &AppState, speed: f64) {
    let speed = if speed >= UNLIMITED_SPEED_THRESHOLD { f64::INFINITY } else { speed.round().max(1.0) };
    state.defer_update(move |state| {
        state.playback_speed_overrides.insert(state.get_model_kind(), speed);
    });
}

pub fn seek_to_end(state: &AppState) {
    state.send_command(WorkerCommand::Seek(state.get_run().get_max_reached_step()));
}

pub fn increase_speed(state: &AppState) {
    set_playback_speed(state, SPEED_CHANGE_FACTOR * state.get_playback_speed());
}

pub fn decrease_speed(state: &AppState) {
    set_playback_speed(state, state.get_playback_speed().min(UNLIMITED_SPEED_THRESHOLD) / SPEED_CHANGE_FACTOR);
}

pub fn open_dialog(state: &AppState, dialog: DialogKind) {
    state.defer_update(move |state| state.layout.active_dialog = Some(dialog));
}

/// Adds `delta` to the zoom factor, rounded to one decimal place.
pub fn adjust_zoom(state: &AppState, delta: f32) {
    state.defer_update(move |state| {
        let zoom_factor = ((state.preferences.zoom_factor + delta) * 10.0).round() / 10.0;
        state.preferences.zoom_factor = zoom_factor.clamp(0.6, 2.5);
    });
}

pub fn select_next_canvas_view(state: &AppState) {
    let views = state.list_views_at_location(ViewLocation::Canvas);
    if let Some(index) = state.layout.find_selected_view_index(&views) {
        state.dispatch_actions(vec![Action::ShowView(views[(index + 1) % views.len()].name)]);
    }
}

pub fn toggle_practice_mode(state: &AppState) {
    state.defer_update(|state| {
        state.layout.is_practice_mode ^= true;
        state.render_cache.explanation = None;
        state.invalidate_views();
    });
}

pub fn toggle_presentation_mode(state: &AppState) {
    state.defer_update(|state| state.layout.is_presentation_mode ^= true);
}

pub fn toggle_presentation_settings_panel(state: &AppState) {
    state.defer_update(|state| state.layout.is_settings_panel_shown_in_presentation ^= true);
}

pub fn toggle_theme(state: &AppState) {
    state.defer_update(|state| state.preferences.is_dark_theme = Some(!state.palette.is_dark));
}

pub fn toggle_language(state: &AppState) {
    state.defer_update(|state| {
        let language = &mut state.preferences.language;
        *language = if *language == Language::En { Language::Zh } else { Language::En };
    });
}

//! Maps key presses to commands.

use eframe::egui::{Event, Key, KeyboardShortcut, Modifiers, Ui};

use super::ui_command::{Services, ShortcutScope, UiCommand};
use crate::app::state::AppState;
use crate::app::workers::WorkerCommand;
use crate::models::ModelKind;

/// Runs the commands whose shortcuts were pressed in this frame.
pub fn handle_keyboard_shortcuts(ui: &Ui, state: &AppState, services: &mut Services) {
    handle_window_shortcuts(ui, state, services);
    handle_global_shortcuts(ui, state, services);
}

fn iter_shortcuts(scope: ShortcutScope) -> impl Iterator<Item = (UiCommand, KeyboardShortcut)> {
    UiCommand::ALL.iter().filter_map(move |&command| {
        let spec = command.get_spec();
        spec.shortcut.filter(|_| spec.shortcut_scope == scope).map(|shortcut| (command, shortcut))
    })
}

fn handle_global_shortcuts(ui: &Ui, state: &AppState, services: &mut Services) {
    // `consume_shortcut` ignores an extra Shift, so the shortcuts that require Shift are matched first.
    let mut shortcuts: Vec<_> = iter_shortcuts(ShortcutScope::Global).collect();
    shortcuts.sort_by_key(|(_, shortcut)| !shortcut.modifiers.shift);
    for (command, shortcut) in shortcuts {
        if ui.input_mut(|input| input.consume_shortcut(&shortcut)) {
            command.run_handler(state, services);
        }
    }
}

/// A focused text field captures all keys; any other focused widget captures Space, the arrow keys and the digits.
fn handle_window_shortcuts(ui: &Ui, state: &AppState, services: &mut Services) {
    let ctx = ui.ctx();
    if ctx.text_edit_focused() || ctx.memory(|memory| memory.top_modal_layer().is_some()) {
        return;
    }
    let is_any_widget_focused = ctx.memory(|memory| memory.focused().is_some());
    let get_key_press = |event: &Event| match *event {
        Event::Key { key, modifiers, pressed: true, .. } => Some((key, modifiers)),
        _ => None,
    };
    let key_presses: Vec<_> = ctx.input(|input| input.events.iter().filter_map(get_key_press).collect());
    for (key, modifiers) in key_presses {
        if is_any_widget_focused
            && matches!(key, Key::Space | Key::ArrowRight | Key::ArrowLeft | Key::ArrowUp | Key::ArrowDown)
        {
            continue;
        }
        let (key, modifiers) = resolve_key_alias(key, modifiers);
        let matching_shortcut = iter_shortcuts(ShortcutScope::UnlessTypingOrModal)
            .find(|(_, shortcut)| shortcut.logical_key == key && modifiers.matches_exact(shortcut.modifiers));
        // The digit keys select the model tabs, which are numbered from 1.
        let tab_number = key.name().parse::<usize>().ok().filter(|_| modifiers.is_none() && !is_any_widget_focused);
        if let Some((command, _)) = matching_shortcut {
            command.run_handler(state, services);
        } else if let Some(&kind) = tab_number.and_then(|number| ModelKind::ALL.get(number.checked_sub(1)?)) {
            state.send_command(WorkerCommand::SwitchTab(kind));
        } else if key == Key::Escape && !state.had_keyboard_focus && !ctx.any_popup_open() {
            state.defer_update(|state| state.layout.handle_escape_key());
        }
    }
}

/// Maps alternative key combinations to the shortcuts that the `UiCommand`s declare.
fn resolve_key_alias(key: Key, modifiers: Modifiers) -> (Key, Modifiers) {
    match key {
        Key::Z if modifiers.command && modifiers.shift => (Key::Y, Modifiers::COMMAND),
        Key::Plus if modifiers.command => (Key::Equals, Modifiers::COMMAND),
        Key::K if modifiers.matches_logically(Modifiers::NONE) => (Key::K, Modifiers::NONE),
        // Presentation remotes send Page Down and Page Up.
        Key::PageDown => (Key::ArrowRight, modifiers),
        Key::PageUp => (Key::ArrowLeft, modifiers),
        _ => (key, modifiers),
    }
}

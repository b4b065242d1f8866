//! The list of commands, from which menu items, buttons, keyboard handling and the shortcuts dialog are derived.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers, ViewportCommand};
use lucide_icons::Icon;

use super::handlers;
use crate::app::analysis::{self, AnalysisTools};
use crate::app::files::FileManager;
use crate::app::state::{AppState, DialogKind};
use crate::app::workers::WorkerCommand;
use crate::i18n::Text;
use crate::t;
use crate::views::Action;

/// The components that own background jobs and dialogs, and that command handlers can modify.
#[derive(Default)]
pub struct Services {
    pub file_manager: FileManager,
    pub analysis_tools: AnalysisTools,
}

/// When the shortcut of a command is active.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ShortcutScope {
    /// Unless a text field has the focus or a modal dialog is open.
    UnlessTypingOrModal,
    /// Always.
    Global,
    /// The shortcut is shown in the menu but never matched: the windowing backend emits an event such as `Paste`.
    HandledByBackend,
}

/// The properties of one command.
pub(super) struct CommandSpec {
    /// The key of the label in the translation catalog. The help text has the key `{label_key}.help`.
    label_key: &'static str,
    pub icon: Option<Icon>,
    pub shortcut: Option<KeyboardShortcut>,
    pub shortcut_scope: ShortcutScope,
    /// The catalog key of a short text that replaces the help text in the shortcuts dialog.
    summary_key: Option<&'static str>,
    handler: fn(&AppState, &mut Services),
}

impl CommandSpec {
    fn new(label_key: &'static str, handler: fn(&AppState, &mut Services)) -> Self {
        Self {
            label_key,
            icon: None,
            shortcut: None,
            shortcut_scope: ShortcutScope::UnlessTypingOrModal,
            summary_key: None,
            handler,
        }
    }

    fn with_icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    fn with_unmodified_key(self, key: Key) -> Self {
        self.with_shortcut(Modifiers::NONE, key)
    }

    fn with_shortcut(self, modifiers: Modifiers, key: Key) -> Self {
        Self { shortcut: Some(KeyboardShortcut::new(modifiers, key)), ..self }
    }

    fn with_scope(self, shortcut_scope: ShortcutScope) -> Self {
        Self { shortcut_scope, ..self }
    }

    fn with_summary_key(self, summary_key: &'static str) -> Self {
        Self { summary_key: Some(summary_key), ..self }
    }
}

/// Generates `UiCommand`, `UiCommand::ALL` and `UiCommand::get_spec` from one list of `Variant => spec` entries.
macro_rules! define_commands {
    ($($variant:ident => $spec:expr,)*) => {
        /// An operation that the user invokes with a menu item, a button or a keyboard shortcut.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum UiCommand {
            $($variant,)*
        }

        impl UiCommand {
            /// All commands, in the order of the shortcuts dialog.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub(super) fn get_spec(self) -> CommandSpec {
                match self {
                    $(Self::$variant => $spec,)*
                }
            }
        }
    };
}

define_commands! {
    TogglePlayback => CommandSpec::new("command.play", |state, _| state.send_command(WorkerCommand::TogglePlayback))
        .with_unmodified_key(Key::Space),
    StepForward => CommandSpec::new("command.step", |state, _| state.send_command(WorkerCommand::StepForward))
        .with_icon(Icon::StepForward)
        .with_unmodified_key(Key::ArrowRight),
    StepBackward => CommandSpec::new("command.back", |state, _| state.send_command(WorkerCommand::StepBackward))
        .with_icon(Icon::StepBack)
        .with_unmodified_key(Key::ArrowLeft),
    NextPhase => CommandSpec::new("command.phase", |state, _| state.send_command(WorkerCommand::NextPhase))
        .with_icon(Icon::ChevronRight)
        .with_shortcut(Modifiers::SHIFT, Key::ArrowRight),
    PreviousPhase => CommandSpec::new("command.phase_back", |state, _| state.send_command(WorkerCommand::PreviousPhase))
        .with_shortcut(Modifiers::SHIFT, Key::ArrowLeft),
    FinishEpoch => CommandSpec::new("command.epoch", |state, _| state.send_command(WorkerCommand::FinishEpoch))
        .with_icon(Icon::ChevronsRight)
        .with_unmodified_key(Key::E),
    SeekToNextChange =>
        CommandSpec::new("command.next_change", |state, _| state.send_command(WorkerCommand::SeekToNextChange))
            .with_icon(Icon::Zap)
            .with_unmodified_key(Key::N),
    SeekToStart => CommandSpec::new("command.start", |state, _| state.send_command(WorkerCommand::Seek(0)))
        .with_unmodified_key(Key::Home),
    SeekToEnd => CommandSpec::new("command.end", |state, _| handlers::seek_to_end(state)).with_unmodified_key(Key::End),
    ResetRun => CommandSpec::new("command.reset", |state, _| state.send_command(WorkerCommand::Reset))
        .with_icon(Icon::RotateCcw)
        .with_unmodified_key(Key::R),
    IncreaseSpeed => CommandSpec::new("command.faster", |state, _| handlers::increase_speed(state))
        .with_unmodified_key(Key::ArrowUp),
    DecreaseSpeed => CommandSpec::new("command.slower", |state, _| handlers::decrease_speed(state))
        .with_unmodified_key(Key::ArrowDown),
    Undo => CommandSpec::new("command.undo", |state, _| state.send_command(WorkerCommand::Undo))
        .with_icon(Icon::Undo2)
        .with_shortcut(Modifiers::COMMAND, Key::Z),
    Redo => CommandSpec::new("command.redo", |state, _| state.send_command(WorkerCommand::Redo))
        .with_icon(Icon::Redo2)
        .with_shortcut(Modifiers::COMMAND, Key::Y),

    FitView => CommandSpec::new("command.fit", |state, _| state.dispatch_actions(vec![Action::FitCamera]))
        .with_icon(Icon::Scan)
        .with_unmodified_key(Key::F),
    NextView => CommandSpec::new("command.next_view", |state, _| handlers::select_next_canvas_view(state))
        .with_unmodified_key(Key::V),
    OpenGallery => CommandSpec::new("command.examples", |state, _| handlers::open_dialog(state, DialogKind::Examples))
        .with_unmodified_key(Key::G),
    TogglePracticeMode => CommandSpec::new("command.practise", |state, _| handlers::toggle_practice_mode(state))
        .with_icon(Icon::PencilLine)
        .with_unmodified_key(Key::P),
    TogglePresentationMode => CommandSpec::new("command.present", |state, _| handlers::toggle_presentation_mode(state))
        .with_unmodified_key(Key::F5),
    ToggleSettingsPanel => CommandSpec::new("command.settings", |state, _| handlers::toggle_presentation_settings_panel(state))
        .with_unmodified_key(Key::S),
    ToggleTheme => CommandSpec::new("command.theme", |state, _| handlers::toggle_theme(state))
        .with_unmodified_key(Key::D),
    ToggleLanguage => CommandSpec::new("command.language", |state, _| handlers::toggle_language(state))
        .with_unmodified_key(Key::L),
    ZoomIn => CommandSpec::new("command.larger", |state, _| handlers::adjust_zoom(state, 0.1))
        .with_shortcut(Modifiers::COMMAND, Key::Equals),
    ZoomOut => CommandSpec::new("command.smaller", |state, _| handlers::adjust_zoom(state, -0.1))
        .with_shortcut(Modifiers::COMMAND, Key::Minus),
    ShowShortcuts =>
        CommandSpec::new("command.shortcuts", |state, _| handlers::open_dialog(state, DialogKind::Shortcuts))
            .with_unmodified_key(Key::F1),

    OpenFile => CommandSpec::new("files.open", |state, services| services.file_manager.prompt_to_open(state))
        .with_shortcut(Modifiers::COMMAND, Key::O)
        .with_scope(ShortcutScope::Global)
        .with_summary_key("shortcuts.open"),
    OpenByPath => CommandSpec::new("files.open_typed", |_, services| services.file_manager.prompt_to_open_by_path()),
    RecoverFiles => CommandSpec::new("files.recover", |_, services| services.file_manager.open_recovery_dialog()),
    Paste => CommandSpec::new("files.paste", |state, _| state.ctx.send_viewport_cmd(ViewportCommand::RequestPaste))
        .with_shortcut(Modifiers::COMMAND, Key::V)
        .with_scope(ShortcutScope::HandledByBackend),
    ReimportTable =>
        CommandSpec::new("files.read_again", |state, services| services.file_manager.reimport_table(state)),
    Save => CommandSpec::new("files.save", |state, services| services.file_manager.save_experiment(state))
        .with_shortcut(Modifiers::COMMAND, Key::S)
        .with_scope(ShortcutScope::Global)
        .with_summary_key("shortcuts.save"),
    SaveAs => CommandSpec::new("files.save_as", |state, services| services.file_manager.prompt_to_save(state))
        .with_shortcut(Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::S)
        .with_scope(ShortcutScope::Global),
    SaveByPath =>
        CommandSpec::new("files.save_typed", |state, services| services.file_manager.prompt_to_save_by_path(state)),

    PinRun => CommandSpec::new("lab.pin", |state, _| analysis::pin_current_run(state))
        .with_unmodified_key(Key::K)
        .with_summary_key("lab.pin"),
    CompareRuns => CommandSpec::new("lab.compare", |_, services| services.analysis_tools.open_comparison_panel()),
    SweepSettings => CommandSpec::new("lab.sweep", |_, services| services.analysis_tools.open_sweep_dialog()),
    ExportSolution =>
        CommandSpec::new("lab.solution", |state, services| services.analysis_tools.open_solution_dialog(state)),
    ExportReport => CommandSpec::new("lab.report", |state, services| services.analysis_tools.export_report(state)),
}

impl UiCommand {
    /// Runs the handler. Its changes to `state` are queued until the end of the frame.
    pub fn run_handler(self, state: &AppState, services: &mut Services) {
        (self.get_spec().handler)(state, services);
    }

    pub fn get_label(self) -> Text {
        t!(self.get_spec().label_key)
    }

    pub fn get_help_text(self) -> Text {
        t!(format!("{}.help", self.get_spec().label_key))
    }

    /// Returns the short text for the shortcuts dialog, if the command has one.
    pub fn get_shortcut_summary(self) -> Option<Text> {
        self.get_spec().summary_key.map(|key| t!(key))
    }

    /// Returns whether the help text is displayed together with the shortcut, in tooltips and in the shortcuts dialog.
    pub fn is_help_shown_with_shortcut(self) -> bool {
        let spec = self.get_spec();
        spec.shortcut.is_some()
            && spec.shortcut_scope == ShortcutScope::UnlessTypingOrModal
            && spec.summary_key.is_none()
    }

    /// Returns the shortcut as display text, or an empty string if there is none.
    pub fn format_shortcut(self, ctx: &egui::Context) -> String {
        const KEY_SYMBOLS: [(&str, &str); 6] =
            [("Right", "→"), ("Left", "←"), ("Up", "↑"), ("Down", "↓"), ("Equals", "="), ("Minus", "−")];
        let text = self.get_spec().shortcut.map(|shortcut| ctx.format_shortcut(&shortcut)).unwrap_or_default();
        KEY_SYMBOLS.into_iter().fold(text, |text, (key_name, symbol)| text.replace(key_name, symbol))
    }
}

#[cfg(test)]
mod tests {
    use super::UiCommand;
    use crate::i18n::catalog::contains_key;

    #[test]
    fn shortcuts_are_unique() {
        for &command in UiCommand::ALL {
            let Some(shortcut) = command.get_spec().shortcut else { continue };
            let commands_with_shortcut: Vec<_> =
                UiCommand::ALL.iter().copied().filter(|other| other.get_spec().shortcut == Some(shortcut)).collect();
            assert_eq!(commands_with_shortcut, [command]);
        }
    }

    #[test]
    fn catalog_contains_all_command_texts() {
        for command in UiCommand::ALL {
            let spec = command.get_spec();
            let help_key = format!("{}.help", spec.label_key);
            for key in [spec.label_key, &help_key].into_iter().chain(spec.summary_key) {
                assert!(contains_key(key), "the catalog has no key {key} for {command:?}");
            }
        }
    }
}

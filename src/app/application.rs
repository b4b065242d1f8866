//! The top-level `App`, which runs the stages of each frame in order.

use eframe::egui::{self, Ui};

use super::commands::{self, Services};
use super::files::AppDirectories;
use super::panels::Panels;
use super::preferences::Preferences;
use super::state::AppState;
use super::theme;
use crate::engine::Run;
use crate::experiment::Experiment;
use crate::figure::Transform;
use crate::lesson::Lesson;

/// One application window.
pub struct App {
    state: AppState,
    services: Services,
    panels: Panels,
    window_title: String,
}

impl App {
    /// If `experiment` is `None`, opens the default example of `ModelKind::INITIAL`.
    pub fn new(ctx: &egui::Context, experiment: Option<Experiment>, preferences: Preferences) -> Self {
        theme::install_fonts(ctx);
        Self {
            state: AppState::new(ctx, experiment, preferences),
            services: Services::default(),
            panels: Panels::default(),
            window_title: String::new(),
        }
    }

    /// Opens the first page of `lesson` at the end of the next frame.
    pub fn start_lesson(&self, lesson: Lesson) {
        self.state.start_lesson(lesson);
    }

    /// Enables persistence: preferences, recent files and autosave files are stored in `directories`.
    pub fn with_directories(mut self, directories: AppDirectories) -> Self {
        self.services.file_manager.enable_persistence(directories, &self.state);
        self
    }

    /// Returns the run in the snapshot that the last frame used.
    pub fn get_run(&self) -> &Run {
        self.state.get_run()
    }

    /// Returns the title that the last frame set.
    pub fn get_window_title(&self) -> &str {
        &self.window_title
    }

    /// Returns the data-to-screen transform with which the figure `view_name` was last painted.
    pub fn get_view_transform(&self, view_name: &str) -> Option<Transform> {
        self.state.view_transforms.get(view_name).copied()
    }

    /// Blocks until the worker threads are idle. Returns `true` if none of them had an uncollected result.
    pub fn wait_until_idle(&mut self) -> bool {
        let is_file_manager_idle = self.services.file_manager.wait_until_idle();
        let is_state_idle = self.state.wait_until_idle();
        is_file_manager_idle && is_state_idle
    }

    /// Handles the input of one frame, paints it, and applies the updates that it queued.
    pub fn show_frame(&mut self, ui: &mut Ui) {
        self.state.begin_frame();
        commands::handle_keyboard_shortcuts(ui, &self.state, &mut self.services);
        self.services.file_manager.poll_jobs_and_show_dialogs(ui, &self.state);
        self.services.analysis_tools.poll_jobs_and_show_dialogs(ui, &self.state);
        self.panels.show_panels(ui, &self.state, &mut self.services);
        self.state.end_frame();
        let title = self.state.format_window_title();
        if title != self.window_title {
            ui.ctx().send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.window_title = title;
        }
    }
}

/// Also runs while a panic unwinds the UI thread.
impl Drop for App {
    fn drop(&mut self) {
        self.services.file_manager.flush_pending_writes(&self.state);
    }
}

impl eframe::App for App {
    /// On macOS, Quit terminates the process without running destructors.
    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.services.file_manager.flush_pending_writes(&self.state);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show_frame(ui);
    }
}

//! Opens the window, or reports why it cannot be opened.

use std::process::ExitCode;

use eframe::egui::ViewportBuilder;

use super::application::App;
use super::files::AppDirectories;
use super::theme;
use crate::cli::{Cli, Renderer, report_error};
use crate::experiment::Experiment;
use crate::lesson::Lesson;
use crate::t;

/// Runs the window until it is closed. Without `cli.renderer`, tries OpenGL first and then wgpu.
pub fn launch_app(cli: &Cli) -> ExitCode {
    let directories = AppDirectories::find_for_current_user();
    let mut preferences =
        directories.as_ref().map(|directories| directories.load_state().preferences).unwrap_or_default();
    preferences.language = cli.options.language.unwrap_or(preferences.language);
    let language = preferences.language;
    let load_result = match &cli.file {
        Some(file) if Lesson::is_lesson_file(file) => Lesson::open_path(file).map(|lesson| (None, Some(lesson))),
        Some(file) => {
            Experiment::open_path(file, &cli.options.to_overrides()).map(|experiment| (Some(experiment), None))
        }
        None => Ok((None, None)),
    };
    let (experiment, lesson) = match load_result {
        Ok(loaded) => loaded,
        Err(error) => return report_error(&error.format_message().localize_string(language)),
    };
    let run_with_renderer = |renderer| {
        let viewport = ViewportBuilder::default()
            .with_app_id("neurostep")
            .with_icon(theme::load_app_icon())
            .with_inner_size([1366.0, 768.0])
            .with_min_inner_size([900.0, 560.0])
            .with_maximized(true);
        let options = eframe::NativeOptions { viewport, renderer, ..Default::default() };
        let create_app = |creation_context: &eframe::CreationContext| -> Result<Box<dyn eframe::App>, _> {
            let mut app = App::new(&creation_context.egui_ctx, experiment.clone(), preferences.clone());
            if let Some(lesson) = &lesson {
                app.start_lesson(lesson.clone());
            }
            if let Some(directories) = &directories {
                app = app.with_directories(directories.clone());
            }
            Ok(Box::new(app))
        };
        eframe::run_native("neurostep", options, Box::new(create_app))
    };
    let result = match cli.renderer {
        Some(Renderer::Glow) => run_with_renderer(eframe::Renderer::Glow),
        Some(Renderer::Wgpu) => run_with_renderer(eframe::Renderer::Wgpu),
        None => run_with_renderer(eframe::Renderer::Glow).or_else(|error| match error {
            eframe::Error::WinitEventLoop(_) => Err(error),
            _ => run_with_renderer(eframe::Renderer::Wgpu),
        }),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(eframe::Error::WinitEventLoop(_)) => report_error(&t!("launch.no_display").localize_string(language)),
        Err(error) => report_error(&t!("launch.no_graphics", cause = error.to_string()).localize_string(language)),
    }
}

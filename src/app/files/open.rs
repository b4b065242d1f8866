//! Opens files and dropped or pasted data: an experiment, a lesson, a table or an image.

use std::path::PathBuf;

use eframe::egui::{self, Align2, Event, Ui};
use image::RgbaImage;

use super::file_dialog::FileDialog;
use super::image_import::{IMAGE_EXTENSIONS, composite_over_white, decode_image};
use super::import_preview::TableSource;
use super::manager::{ActiveDialog, FileDialogMode, FileManager, JobResult};
use crate::app::state::AppState;
use crate::app::theme;
use crate::data::table;
use crate::error::Result;
use crate::experiment::{Experiment, Overrides, detect_model_kind, get_file_name, read_file};
use crate::lesson::Lesson;
use crate::limits::Limit;
use crate::t;

impl FileManager {
    /// Opens the native file dialog.
    pub fn prompt_to_open(&mut self, state: &AppState) {
        let dialog = FileDialog::create_open_dialog(&state.ctx);
        self.active_dialog = Some(ActiveDialog::FileSelection(dialog, FileDialogMode::Open));
    }

    /// Opens a dialog with a text field for the path.
    pub fn prompt_to_open_by_path(&mut self) {
        let dialog = FileDialog::create_text_input_dialog(None);
        self.active_dialog = Some(ActiveDialog::FileSelection(dialog, FileDialogMode::Open));
    }

    /// Reads the active experiment's table again, if it was imported from a file.
    pub fn reimport_table(&mut self, state: &AppState) {
        if let Some(path) = &state.snapshot.get_active_experiment().source.table_path {
            self.open_file(state, path.clone());
        }
    }

    /// Reads `path` in a job. Its extension selects the file type.
    pub fn open_file(&mut self, state: &AppState, path: PathBuf) {
        self.submit_job(state, move || {
            if table::is_table_file(&path) {
                let bytes = read_file(&path)?.into();
                Ok(JobResult::TableLoaded(TableSource { bytes, name: get_file_name(&path), path: Some(path) }))
            } else if Lesson::is_lesson_file(&path) {
                Ok(JobResult::LessonOpened(Lesson::open_path(&path)?, path))
            } else if table::has_extension(&path, IMAGE_EXTENSIONS) {
                decode_image(&path).map(JobResult::ImageDecoded)
            } else {
                Ok(JobResult::ExperimentOpened(Box::new(Experiment::open_path(&path, &Overrides::default())?)))
            }
        });
    }

    pub(super) fn handle_drop_and_paste_events(&mut self, ui: &Ui, state: &AppState) {
        if let Some(path) = ui.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.open_file(state, path);
        }
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            show_drop_overlay(ui, state);
        }
        if ui.ctx().text_edit_focused() {
            return;
        }
        let is_paste = |event: &&Event| matches!(event, Event::Paste(_) | Event::PasteImage(_));
        match ui.input(|input| input.events.iter().find(is_paste).cloned()) {
            Some(Event::Paste(text)) => {
                let name = state.localize_text(t!("open.pasted"));
                self.submit_job(state, move || parse_pasted_text(text, name));
            }
            Some(Event::PasteImage(image)) => self.submit_job(state, move || {
                let [width, height] = image.resolution().map(|length| length as u32);
                let get_pixel = |x, y| image[(x as usize, y as usize)].to_srgba_unmultiplied().into();
                Ok(JobResult::ImageDecoded(composite_over_white(RgbaImage::from_fn(width, height, get_pixel).into())))
            }),
            _ => {}
        }
    }
}

fn parse_pasted_text(text: String, name: String) -> Result<JobResult> {
    Limit::FILE_BYTES.check_count(text.len())?;
    if detect_model_kind(&text).is_some() {
        // Text copied from a document or a chat is often enclosed in a Markdown code fence.
        let text: String =
            text.split_inclusive('\n').map(|line| if line.starts_with("```") { "\n" } else { line }).collect();
        let experiment = Experiment::parse_toml(&text, &Overrides::default()).map_err(|error| error.with_file(name))?;
        return Ok(JobResult::ExperimentOpened(Box::new(experiment)));
    }
    Ok(JobResult::TableLoaded(TableSource { bytes: text.into_bytes().into(), name, path: None }))
}

fn show_drop_overlay(ui: &Ui, state: &AppState) {
    let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("drop")));
    let window_rect = ui.ctx().content_rect();
    let palette = state.palette;
    painter.rect_filled(window_rect, 0.0, theme::to_color32(palette.background.multiply_alpha(0.85)));
    let text = state.localize_text(t!("open.drop"));
    let font = theme::get_bold_font(theme::HEADING_FONT_SIZE);
    painter.text(window_rect.center(), Align2::CENTER_CENTER, text, font, theme::to_color32(palette.accent));
}

//! Prompts for a path with the native file dialog, or with a text field if the system has none.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use eframe::egui::{self, Key, Ui};

use super::image_import::IMAGE_EXTENSIONS;
use crate::app::theme::SPACING_UNIT;
use crate::app::widgets::{self, WidgetContext};
use crate::app::workers::catch_panic;
use crate::data::table;
use crate::experiment::get_file_name;
use crate::t;

/// A cancellation faster than this means that the system has no native dialog, which `rfd` reports as a cancellation.
const MIN_USER_RESPONSE_TIME: Duration = Duration::from_millis(700);

/// The state of a `FileDialog` after a frame.
pub enum FileDialogResult {
    Pending,
    Canceled,
    Selected(PathBuf),
}

/// An open or save dialog.
pub struct FileDialog {
    /// The extension of the file to save; `None` in an open dialog.
    required_extension: Option<String>,
    native_dialog_receiver: Option<Receiver<FileDialogResult>>,
    input_text: String,
    /// The existing file for which the overwrite warning is shown.
    overwrite_path: Option<PathBuf>,
    is_first_frame: bool,
}

impl FileDialog {
    /// Creates a native save dialog. A relative `suggested_path` is resolved against the documents directory.
    pub fn create_save_dialog(ctx: &egui::Context, suggested_path: impl AsRef<Path>) -> Self {
        Self::create_text_input_dialog(Some(suggested_path.as_ref())).with_native_dialog(ctx)
    }

    /// Creates a native open dialog.
    pub fn create_open_dialog(ctx: &egui::Context) -> Self {
        Self::create_text_input_dialog(None).with_native_dialog(ctx)
    }

    /// Creates a dialog with only a text field: a save dialog if there is a `suggested_path`, or else an open dialog.
    pub fn create_text_input_dialog(suggested_path: Option<&Path>) -> Self {
        let extension = suggested_path.map(|path| path.extension().unwrap_or_default().to_string_lossy().into_owned());
        let input_text =
            suggested_path.map(|path| get_documents_directory().join(path).display().to_string()).unwrap_or_default();
        Self {
            required_extension: extension,
            native_dialog_receiver: None,
            input_text,
            overwrite_path: None,
            is_first_frame: true,
        }
    }

    fn with_native_dialog(self, ctx: &egui::Context) -> Self {
        let (result_sender, result_receiver) = channel();
        let ctx = ctx.clone();
        let extension = self.required_extension.clone();
        let suggested_path = PathBuf::from(&self.input_text);
        std::thread::spawn(move || {
            let start_time = Instant::now();
            // `Pending` opens the text field, both after a panic and if the system has no native dialog.
            let result = match catch_panic(|| run_native_dialog(extension.as_deref(), &suggested_path)) {
                Ok(Some(path)) => FileDialogResult::Selected(path),
                Ok(None) if start_time.elapsed() >= MIN_USER_RESPONSE_TIME => FileDialogResult::Canceled,
                Ok(None) | Err(_) => FileDialogResult::Pending,
            };
            let _ = result_sender.send(result);
            ctx.request_repaint();
        });
        Self { native_dialog_receiver: Some(result_receiver), ..self }
    }

    /// Must be called on every frame until the result is not `Pending`.
    pub fn show_dialog(&mut self, ui: &mut Ui, context: &WidgetContext) -> FileDialogResult {
        if let Some(receiver) = &self.native_dialog_receiver {
            match receiver.try_recv() {
                Err(_) => return FileDialogResult::Pending,
                Ok(FileDialogResult::Pending) => {}
                // The native dialog confirmed overwriting `path`, but not `path` with the extension appended.
                Ok(FileDialogResult::Selected(path)) if self.append_missing_extension(&path) != path => {
                    return self.select_path_or_warn_of_overwrite(&path);
                }
                Ok(result) => return result,
            }
            self.native_dialog_receiver = None;
        }
        widgets::show_modal(ui.ctx(), "path", |ui| self.show_path_input(ui, context))
            .unwrap_or(FileDialogResult::Canceled)
    }

    fn show_path_input(&mut self, ui: &mut Ui, context: &WidgetContext) -> FileDialogResult {
        ui.set_width(130.0 * SPACING_UNIT);
        let (title, confirm_label) = match (&self.required_extension, &self.overwrite_path) {
            (None, _) => (t!("path.open_title"), t!("path.open")),
            (_, None) => (t!("path.save_title"), t!("path.save")),
            (_, Some(_)) => (t!("path.save_title"), t!("path.replace")),
        };
        widgets::show_dialog_header(ui, context, &title);
        let field =
            ui.add(egui::TextEdit::singleline(&mut self.input_text).desired_width(f32::INFINITY).margin(SPACING_UNIT));
        widgets::set_accessible_name(&field, context, &t!("path.field"));
        let is_enter_pressed = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if std::mem::take(&mut self.is_first_frame) {
            widgets::select_all_text(ui, field.id, &self.input_text);
            field.request_focus();
        } else if is_enter_pressed {
            field.request_focus();
        }
        if field.changed() {
            self.overwrite_path = None;
        }
        match &self.overwrite_path {
            Some(path) => ui.colored_label(
                ui.visuals().error_fg_color,
                context.localize_text(t!("path.exists", name = get_file_name(path))),
            ),
            None => widgets::show_muted_label(
                ui,
                context,
                &t!(if self.required_extension.is_some() { "path.save_hint" } else { "path.open_hint" }),
            ),
        };
        let path = parse_path_input(&self.input_text);
        let is_confirmed =
            widgets::show_dialog_buttons(ui, context, &confirm_label, path.is_some()) || is_enter_pressed;
        path.filter(|_| is_confirmed)
            .map_or(FileDialogResult::Pending, |path| self.select_path_or_warn_of_overwrite(&path))
    }

    fn append_missing_extension(&self, path: &Path) -> PathBuf {
        let Some(required_extension) = &self.required_extension else { return path.into() };
        let has_extension =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(required_extension));
        // A data file's path (CSV, XLSX) is kept, so that saving to it fails instead of writing another file.
        if has_extension || table::is_table_file(path) {
            path.into()
        } else {
            path.with_added_extension(required_extension)
        }
    }

    fn select_path_or_warn_of_overwrite(&mut self, path: &Path) -> FileDialogResult {
        let path = self.append_missing_extension(path);
        if self.required_extension.is_none() || !path.is_file() || self.overwrite_path.as_ref() == Some(&path) {
            return FileDialogResult::Selected(path);
        }
        self.input_text = path.display().to_string();
        self.overwrite_path = Some(path);
        self.native_dialog_receiver = None;
        FileDialogResult::Pending
    }
}

/// Blocks on a save dialog for `extension`, or on an open dialog if that is `None`.
fn run_native_dialog(extension: Option<&str>, suggested_path: &Path) -> Option<PathBuf> {
    let dialog = rfd::FileDialog::new();
    match extension {
        Some(extension) => dialog
            .add_filter(extension, &[extension])
            .set_directory(suggested_path.parent().unwrap_or(suggested_path))
            .set_file_name(get_file_name(suggested_path))
            .save_file(),
        None => {
            let supported_extensions = [&["toml", "lesson"], table::TABLE_EXTENSIONS, IMAGE_EXTENSIONS].concat();
            dialog.add_filter("neurostep", &supported_extensions).add_filter("*", &["*"]).pick_file()
        }
    }
}

fn get_documents_directory() -> PathBuf {
    let user_directories = directories::UserDirs::new();
    user_directories
        .map(|user_directories| user_directories.document_dir().unwrap_or(user_directories.home_dir()).into())
        .unwrap_or_default()
}

/// Strips the quotes that Windows adds to a copied path, and expands `~`. Returns `None` if the path is empty.
fn parse_path_input(input_text: &str) -> Option<PathBuf> {
    let path = Path::new(input_text.trim().trim_matches('"'));
    let expand_home_directory = || Some(std::env::home_dir()?.join(path.strip_prefix("~").ok()?));
    (!path.is_empty()).then(|| expand_home_directory().unwrap_or_else(|| path.into()))
}

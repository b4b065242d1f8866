//! The export menus, and the jobs that write files or fill the clipboard.

use std::path::{Path, PathBuf};

use eframe::egui::{self, Ui};
use image::RgbaImage;

use super::background_job::BackgroundJob;
use crate::app::files::{FileDialog, FileDialogResult};
use crate::app::state::AppState;
use crate::app::widgets::{self, show_localized_button};
use crate::engine::ProgressScope;
use crate::engine::sweep::SweepChart;
use crate::error::Result;
use crate::export::spreadsheet::{self, DecimalSeparator, TableKind};
use crate::export::{ExportFormat, ExportOptions, ExportSource};
use crate::figure::Palette;
use crate::figure::svg::SvgDocument;
use crate::t;
use crate::views::{View, ViewContent, ViewState};

/// The resolution of a copied image, in pixels per point.
const CLIPBOARD_IMAGE_SCALE: f64 = 2.0;

/// The result of a successful export job.
pub enum ExportOutput {
    SavedFile(PathBuf),
    ClipboardImage(RgbaImage),
    ClipboardText(String),
}

/// Produces the bytes of the output file.
type FileEncoder = Box<dyn FnOnce(&mut ExportSource, ProgressScope) -> Result<Vec<u8>> + Send>;

/// The running and pending exports, and the options that they share.
pub struct ExportManager {
    /// `BackgroundJob::poll_result` sets an entry to `None` when its job ends.
    pub jobs: Vec<Option<BackgroundJob<ExportOutput>>>,
    /// An export whose file dialog is still open.
    pending_export: Option<(FileDialog, ExportSource, FileEncoder)>,
    output_directory: Option<PathBuf>,
    decimal_separator: DecimalSeparator,
}

impl Default for ExportManager {
    fn default() -> Self {
        Self {
            jobs: Vec::new(),
            pending_export: None,
            output_directory: None,
            decimal_separator: DecimalSeparator::from_system_locale(),
        }
    }
}

impl ExportManager {
    /// Handles finished jobs, and starts the pending export once its path is selected.
    pub fn poll_jobs_and_show_dialog(&mut self, ui: &mut Ui, state: &AppState) {
        for result in self.jobs.iter_mut().filter_map(|job| BackgroundJob::poll_result(job, state)) {
            match result {
                Ok(output) => handle_export_output(state, output),
                Err(error) => state.show_error(&error),
            }
        }
        self.jobs.retain(Option::is_some);
        let dialog_result = self
            .pending_export
            .as_mut()
            .map_or(FileDialogResult::Pending, |(dialog, ..)| dialog.show_dialog(ui, state));
        let export_with_closed_dialog =
            self.pending_export.take_if(|_| !matches!(dialog_result, FileDialogResult::Pending));
        if let (FileDialogResult::Selected(path), Some((_, mut export_source, encode_file))) =
            (dialog_result, export_with_closed_dialog)
        {
            self.output_directory = path.parent().map(PathBuf::from);
            self.start_job(move |progress| {
                export_source.check_output_path(&path)?;
                let bytes = encode_file(&mut export_source, progress)?;
                export_source.write_output_file(&path, &bytes).map(|()| ExportOutput::SavedFile(path))
            });
        }
    }

    fn start_job(&mut self, task: impl FnOnce(ProgressScope) -> Result<ExportOutput> + Send + 'static) {
        self.jobs.push(Some(BackgroundJob::spawn_thread(t!("export.working"), task)));
    }

    fn prompt_for_output_path(
        &mut self,
        state: &AppState,
        export_source: ExportSource,
        name_suffix: &str,
        format: ExportFormat,
        encode_file: FileEncoder,
    ) {
        let experiment = state.snapshot.get_active_experiment();
        let stem = Path::new(experiment.get_source_name())
            .file_stem()
            .map_or(state.get_model_kind().as_str().into(), |stem| stem.to_string_lossy());
        let directory = self.output_directory.as_deref().or(experiment.source.path.as_deref().and_then(Path::parent));
        let suggested_path = directory.unwrap_or("".as_ref()).join(format!("{stem}-{name_suffix}.{}", format.as_str()));
        self.pending_export =
            Some((FileDialog::create_save_dialog(&state.ctx, suggested_path), export_source, encode_file));
    }

    /// Prompts for a path, and exports `export_source` there. The suggested file name ends with `name_suffix`.
    pub fn prompt_and_export_to_file(
        &mut self,
        state: &AppState,
        export_source: ExportSource,
        name_suffix: &str,
        options: ExportOptions,
    ) {
        let options = ExportOptions { decimal_separator: self.decimal_separator, ..options };
        let format = options.format;
        let encode_file = move |export_source: &mut ExportSource, mut progress: ProgressScope| {
            // A report or animation of an untrained run would be empty, so the run is trained first.
            if matches!(format, ExportFormat::Html | ExportFormat::Gif)
                && export_source.get_run().get_max_reached_step() == 0
            {
                export_source.experiment.run.run_to_step(u64::MAX, progress.split_scope(0.5))?;
            }
            export_source.render_file(&options, progress)
        };
        self.prompt_for_output_path(state, export_source, name_suffix, format, Box::new(encode_file));
    }

    /// Exports the active experiment to the clipboard as text.
    pub fn export_text_to_clipboard(&mut self, state: &AppState, options: ExportOptions) {
        let export_source = create_export_source(state);
        self.start_job(move |progress| {
            Ok(ExportOutput::ClipboardText(String::from_utf8_lossy_owned(
                export_source.render_file(&options, progress)?,
            )))
        });
    }

    fn export_image_to_clipboard(
        &mut self,
        render_svg: impl FnOnce(&ProgressScope) -> Result<SvgDocument> + Send + 'static,
    ) {
        self.start_job(|progress| {
            Ok(ExportOutput::ClipboardImage(render_svg(&progress)?.render_image(CLIPBOARD_IMAGE_SCALE)))
        });
    }

    /// Shows the menu items that export the history, weights and predictions, and the decimal comma option.
    pub fn show_table_export_menu(&mut self, ui: &mut Ui, state: &AppState) {
        let table_exports = [
            ("export.history", "history", TableKind::History),
            ("export.weights", "weights", TableKind::Weights),
            ("export.predictions", "predictions", TableKind::Predictions),
        ];
        for (key, name, table_kind) in table_exports {
            if (table_kind != TableKind::Predictions || state.get_model_kind().uses_data())
                && show_localized_button(ui, state, key)
            {
                self.prompt_and_export_to_file(
                    state,
                    create_export_source(state),
                    name,
                    ExportOptions { table_kind, ..ExportOptions::new(ExportFormat::Csv) },
                );
            }
        }
        if show_localized_button(ui, state, "export.json") {
            self.prompt_and_export_to_file(
                state,
                create_export_source(state),
                "weights",
                ExportOptions::new(ExportFormat::Json),
            );
        }
        let mut has_decimal_comma = self.decimal_separator == DecimalSeparator::Comma;
        widgets::add_tooltip(
            ui.checkbox(&mut has_decimal_comma, state.localize_text(t!("export.comma"))),
            state,
            &t!("export.comma.help"),
        );
        self.decimal_separator = if has_decimal_comma { DecimalSeparator::Comma } else { DecimalSeparator::Point };
    }

    /// Shows the menu items that copy or save `view`.
    pub fn show_view_export_menu(&mut self, ui: &mut Ui, state: &AppState, view: &'static View) {
        let camera = state.cameras.get(view.name).copied();
        let create_options =
            move |format| ExportOptions { view_name: Some(view.name.into()), camera, ..ExportOptions::new(format) };
        let table = if let Some(ViewContent::Table(table)) = state.render_cache.view_contents.get(view.name) {
            Some(table)
        } else {
            None
        };
        if let Some(table) = table.filter(|_| show_localized_button(ui, state, "export.copy_cells")) {
            let table = table.clone();
            let decimal_separator = self.decimal_separator;
            let language = state.language;
            self.start_job(move |_| {
                Ok(ExportOutput::ClipboardText(
                    decimal_separator.format_tsv(spreadsheet::build_table_rows(&table, language)),
                ))
            });
        }
        if show_localized_button(ui, state, "export.copy_picture") {
            let export_source = create_export_source(state);
            self.export_image_to_clipboard(move |progress| {
                export_source.render_svg(&create_options(ExportFormat::Png), progress)
            });
        }
        for format in
            [ExportFormat::Png, ExportFormat::Svg, if table.is_some() { ExportFormat::Csv } else { ExportFormat::Gif }]
        {
            if show_localized_button(ui, state, &format!("export.as.{}", format.as_str())) {
                self.prompt_and_export_to_file(state, create_export_source(state), view.name, create_options(format));
            }
        }
    }

    /// Shows the menu items that copy or save `chart`.
    pub fn show_sweep_export_menu(&mut self, ui: &mut Ui, state: &AppState, chart: &SweepChart) {
        let chart = chart.clone();
        let decimal_separator = self.decimal_separator;
        let language = state.language;
        let render_chart = move |chart: &SweepChart| {
            chart.render_svg(chart.sweep.config.base_config.model_kind.get_display_name(), &Palette::LIGHT, language)
        };
        if show_localized_button(ui, state, "export.copy_cells") {
            let sweep = chart.sweep.clone();
            self.start_job(move |_| {
                Ok(ExportOutput::ClipboardText(decimal_separator.format_tsv(spreadsheet::build_sweep_rows(&sweep))))
            });
        }
        if show_localized_button(ui, state, "export.copy_picture") {
            let chart = chart.clone();
            self.export_image_to_clipboard(move |_| Ok(render_chart(&chart)));
        }
        let mut formats = vec![ExportFormat::Png, ExportFormat::Svg, ExportFormat::Csv];
        formats.retain(|format| show_localized_button(ui, state, &format!("export.as.{}", format.as_str())));
        if let Some(format) = formats.pop() {
            let encode_file = move |_: &mut ExportSource, _: ProgressScope| {
                Ok(if format == ExportFormat::Csv {
                    decimal_separator.encode_csv_with_bom(spreadsheet::build_sweep_rows(&chart.sweep))
                } else {
                    format.encode_image(render_chart(&chart))
                })
            };
            self.prompt_for_output_path(state, create_export_source(state), "sweep", format, Box::new(encode_file));
        }
    }
}

/// Captures the active experiment and view state, with the light palette and the animation completed.
pub fn create_export_source(state: &AppState) -> ExportSource {
    let view_state =
        ViewState { palette: ViewState::default().palette, animation_progress: 1.0, ..state.get_view_state().clone() };
    let mut export_source = ExportSource {
        view_state,
        ..ExportSource::new(state.snapshot.get_active_experiment().clone(), state.language)
    };
    for document in state.snapshot.workspace.iter_documents() {
        export_source.other_protected_files.add_experiment(&state.clone_experiment_with_analyses(&document.experiment));
    }
    export_source
}

fn handle_export_output(state: &AppState, output: ExportOutput) {
    match output {
        ExportOutput::SavedFile(path) => {
            return state.show_notification(t!("export.saved", path = path.display().to_string()));
        }
        ExportOutput::ClipboardText(text) => state.ctx.copy_text(text),
        ExportOutput::ClipboardImage(image) => {
            let size = [image.width(), image.height()].map(|length| length as usize);
            state.ctx.copy_image(egui::ColorImage::from_rgba_unmultiplied(size, &image));
        }
    }
    state.show_notification(t!("export.copied"));
}

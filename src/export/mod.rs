//! Exports of a run: images, animations, tables, worked solutions and reports.

mod animation;
pub mod chart;
pub mod image_file;
mod report;
pub mod results;
mod row;
pub mod solution;
pub mod spreadsheet;
mod weights;

use std::path::Path;

use image_file::build_nonempty_content;
use solution::{InclusiveStepRange, MarkupFormat, WorkedSolution};
use spreadsheet::{DecimalSeparator, TableKind};

use crate::engine::sweep::SweepChart;
use crate::engine::{ProgressScope, Run, SavedAnalyses};
use crate::error::{Error, Result};
use crate::experiment::{Experiment, ProtectedFiles, write_file};
use crate::figure::Camera;
use crate::figure::svg::{self, SvgDocument};
use crate::i18n::{Language, Text};
use crate::views::{PinnedRun, View, ViewContent, ViewContext, ViewState};
use crate::{choices, t};

choices! {
    /// An output file format, named by its extension.
    pub enum ExportFormat {
        Svg = "svg",
        Png = "png",
        Gif = "gif",
        Html = "html",
        Csv = "csv",
        Json = "json",
        Text = "txt",
        Markdown = "md",
        Latex = "tex",
    }
}

impl ExportFormat {
    /// The format of the extension of `path`, ignoring case. Fails if it is not one of `allowed_formats`.
    pub fn from_path(path: &Path, allowed_formats: &[Self]) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Self::from_name(&extension).filter(|format| allowed_formats.contains(format)).ok_or_else(|| {
            let extensions =
                Text::join_parts(allowed_formats.iter().map(|format| format!(".{}", format.as_str())), ", ");
            Error::new(t!("export.unknown_format", valid_names = extensions)).with_file(path.display())
        })
    }

    /// Encodes `document` as SVG if this is [`Self::Svg`], and otherwise as PNG.
    pub fn encode_image(self, document: SvgDocument) -> Vec<u8> {
        if self == Self::Svg {
            document.markup.into()
        } else {
            svg::encode_png(&document.render_image(image_file::PRINT_SCALE))
        }
    }
}

/// The experiment and the display state that an export reads.
#[derive(Clone)]
pub struct ExportSource {
    pub experiment: Experiment,
    pub view_state: ViewState,
    pub sweep_charts: Vec<SweepChart>,
    pub language: Language,
    /// The files of other open experiments, which an export must not overwrite either.
    pub other_protected_files: ProtectedFiles,
}

/// The format and the parameters of one export. A format ignores the fields that do not apply to it.
#[derive(Clone)]
pub struct ExportOptions {
    pub format: ExportFormat,
    /// If `None`, an image shows the main view and a CSV file holds the table `table_kind`.
    pub view_name: Option<String>,
    /// The width and height of the plot area in pixels; by default, [`image_file::get_default_frame_size`].
    pub frame_size: Option<[f64; 2]>,
    pub camera: Option<Camera>,
    pub table_kind: TableKind,
    pub decimal_separator: DecimalSeparator,
    /// The steps of a worked solution, a report or an animation.
    pub step_range: Option<InclusiveStepRange>,
    /// The precision of the numbers in a worked solution.
    pub decimal_places: usize,
}

impl ExportOptions {
    /// The default options, with the decimal separator of the system locale.
    pub fn new(format: ExportFormat) -> Self {
        Self {
            format,
            view_name: None,
            frame_size: None,
            camera: None,
            table_kind: TableKind::History,
            decimal_separator: DecimalSeparator::from_system_locale(),
            step_range: None,
            decimal_places: 4,
        }
    }
}

impl ExportSource {
    /// Moves the saved analyses of `experiment` into `view_state.pinned_runs` and `sweep_charts`.
    pub fn new(mut experiment: Experiment, language: Language) -> Self {
        let SavedAnalyses { pinned_runs, sweep_charts } = std::mem::take(&mut experiment.saved_analyses);
        let mut view_state = ViewState::default();
        PinnedRun::add_runs(&mut view_state.pinned_runs, pinned_runs);
        Self { experiment, view_state, sweep_charts, language, other_protected_files: ProtectedFiles::default() }
    }

    pub fn get_run(&self) -> &Run {
        &self.experiment.run
    }

    pub fn get_title(&self) -> Text {
        self.experiment.get_title()
    }

    /// The view that `options` selects, and the context to build it in. Fails if no such view is available.
    pub fn resolve_view<'a>(
        &'a self,
        options: &ExportOptions,
        progress: &ProgressScope<'a>,
    ) -> Result<(&'static View, ViewContext<'a>)> {
        let context = ViewContext {
            camera: options.camera,
            cancellation_flag: progress.get_cancellation_flag(),
            ..ViewContext::new(self.get_run(), &self.view_state)
        };
        let view = image_file::find_view_or_default(&context, options.view_name.as_deref())?;
        let frame_size = options.frame_size.unwrap_or(image_file::get_default_frame_size(view));
        Ok((view, ViewContext { frame_size, ..context }))
    }

    /// Renders the view that `options` selects, even if it is empty.
    pub fn render_svg(&self, options: &ExportOptions, progress: &ProgressScope) -> Result<SvgDocument> {
        let (view, context) = self.resolve_view(options, progress)?;
        Ok(self.render_page(view, &context, &(view.build_content)(&context)))
    }

    fn render_page(&self, view: &View, context: &ViewContext, content: &ViewContent) -> SvgDocument {
        let page = image_file::build_page(view, context, self.get_title(), self.language);
        image_file::render_content(&page, content, context.frame_size)
    }

    /// The contents of the output file. Fails if there is nothing to export in `options.format`, or on cancellation.
    pub fn render_file(&self, options: &ExportOptions, mut progress: ProgressScope) -> Result<Vec<u8>> {
        let scope = progress.split_scope(1.0);
        let bytes = match options.format {
            ExportFormat::Svg | ExportFormat::Png => {
                let (view, context) = self.resolve_view(options, &scope)?;
                let content = build_nonempty_content(view, &context)?;
                options.format.encode_image(self.render_page(view, &context, &content))
            }
            ExportFormat::Gif => animation::render_gif(self, options, scope)?,
            ExportFormat::Html => report::render_report(self, options, scope)?.into(),
            ExportFormat::Csv if options.view_name.is_some() => self.render_view_csv(options, &scope)?,
            ExportFormat::Csv => options.table_kind.render_csv(self, options.decimal_separator)?,
            ExportFormat::Json => weights::format_weights_json(self.get_run())?.into(),
            ExportFormat::Text => self.render_solution(MarkupFormat::Text, options, scope)?,
            ExportFormat::Markdown => self.render_solution(MarkupFormat::Markdown, options, scope)?,
            ExportFormat::Latex => self.render_solution(MarkupFormat::Latex, options, scope)?,
        };
        // A canceled view can return incomplete content instead of an error.
        progress.check_cancellation().map(|()| bytes)
    }

    fn render_view_csv(&self, options: &ExportOptions, progress: &ProgressScope) -> Result<Vec<u8>> {
        let (view, context) = self.resolve_view(options, progress)?;
        let ViewContent::Table(table) = build_nonempty_content(view, &context)? else {
            return Err(Error::new(t!("export.not_a_table", name = view.name)));
        };
        Ok(options.decimal_separator.encode_csv_with_bom(spreadsheet::build_table_rows(&table, self.language)))
    }

    fn render_solution(
        &self,
        format: MarkupFormat,
        options: &ExportOptions,
        progress: ProgressScope,
    ) -> Result<Vec<u8>> {
        if self.get_run().get_max_reached_step() == 0 && self.get_run().get_stop_reason().is_some() {
            return Err(Error::new(t!("saving.no_steps")));
        }
        let solution = WorkedSolution::new(self, options.step_range, options.decimal_places);
        solution.render_to_string(&*format.create_renderer(self), progress).map(Vec::from)
    }

    /// Fails if `path` is not writable, or is an experiment file or a table file that any of the runs was read from.
    pub fn check_output_path(&self, path: &Path) -> Result<()> {
        let pinned_runs = self.view_state.pinned_runs.iter().map(|pinned_run| pinned_run.run.clone()).collect();
        let mut protected_files = self.other_protected_files.clone();
        protected_files.add_experiment(&self.experiment);
        protected_files.add_saved_analyses(&SavedAnalyses { pinned_runs, sweep_charts: self.sweep_charts.clone() });
        protected_files.check_output_path(path)
    }

    /// Writes `bytes` to `path` atomically, unless [`Self::check_output_path`] fails.
    pub fn write_output_file(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.check_output_path(path)?;
        write_file(path, bytes)
    }
}

//! The dialog that previews a table import, and lets the user override each detected option.

use eframe::egui::{self, Key, Ui};

use super::column_preview::{self, to_one_based_value};
use super::import_preview::{ImportRequest, PreviewResult, TableSource, compute_preview};
use crate::app::state::AppState;
use crate::app::theme::SPACING_UNIT;
use crate::app::widgets::{self, WidgetContext};
use crate::app::workers::JobQueue;
use crate::data::ScalingMethod;
use crate::data::table::{
    ColumnRole, DecimalSeparator, ImportOptions, ImportReport, LabelKind, Separator, TableFormat,
};
use crate::engine::compare::format_setting;
use crate::experiment::Experiment;
use crate::i18n::Text;
use crate::models::ModelKind;
use crate::settings::SettingValue;
use crate::t;

const ENCODINGS: [&str; 8] =
    ["UTF-8", "GBK", "Big5", "UTF-16LE", "Shift_JIS", "EUC-KR", "windows-1252", "windows-1251"];
const DROPDOWN_WIDTH: f32 = 29.0 * SPACING_UNIT;

/// Recomputes the preview in a job whenever `request` changes.
pub struct ImportDialog {
    table_source: TableSource,
    request: ImportRequest,
    preview_result: Option<PreviewResult>,
    job_queue: JobQueue<PreviewResult>,
}

impl ImportDialog {
    pub fn new(table_source: TableSource) -> Self {
        Self { table_source, request: ImportRequest::default(), preview_result: None, job_queue: JobQueue::default() }
    }

    /// Blocks until the preview job has run. Returns `true` if there is no uncollected result.
    pub fn wait_until_idle(&self) -> bool {
        self.job_queue.wait_for_jobs();
        !self.job_queue.has_uncollected_jobs()
    }

    fn is_preview_up_to_date(&self) -> bool {
        self.preview_result.as_ref().is_some_and(|preview| preview.request == self.request)
    }

    /// Returns the experiment in the frame in which the user confirms the import.
    pub fn show_dialog(&mut self, ui: &mut Ui, state: &AppState) -> Option<Experiment> {
        let context: &WidgetContext = state;
        match self.job_queue.take_results().pop().transpose() {
            Ok(preview) => self.preview_result = preview.or(self.preview_result.take()),
            Err(error) => {
                context.show_error(&error.with_file(&self.table_source.name));
                ui.close();
                return None;
            }
        }
        ui.set_width((ui.ctx().content_rect().width() - 20.0 * SPACING_UNIT).min(230.0 * SPACING_UNIT));
        widgets::show_dialog_header(ui, context, &t!("preview.title", name = &self.table_source.name));
        if let Some(preview) = &self.preview_result {
            ui.horizontal(|ui| {
                show_format_options(ui, context, &preview.import_report, &mut self.request.options);
                show_label_options(ui, context, &preview.import_report, &mut self.request.options);
                let kinds: Vec<_> = ModelKind::ALL.iter().copied().filter(|kind| kind.uses_data()).collect();
                let clicked_index = show_labeled_dropdown(
                    ui,
                    context,
                    "preview.network",
                    preview.model_kind.get_display_name(),
                    kinds.iter().map(|kind| kind.get_display_name()),
                );
                self.request.model_kind = clicked_index.map(|index| kinds[index]).or(self.request.model_kind);
            });
            ui.add_space(SPACING_UNIT);
            column_preview::show_columns(ui, context, &preview.import_report, &mut self.request.options);
            ui.horizontal_top(|ui| {
                show_scaling_and_settings_dropdowns(ui, context, preview, &mut self.request);
                ui.add_space(2.0 * SPACING_UNIT);
                ui.vertical(|ui| show_import_summary(ui, context, preview));
            });
        }
        if !self.is_preview_up_to_date() && !self.job_queue.has_uncollected_jobs() {
            let table_source = self.table_source.clone();
            let request = self.request.clone();
            let workspace = state.snapshot.workspace.clone();
            self.job_queue.submit_job(&state.ctx, move || Ok(compute_preview(table_source, request, &workspace)));
        }
        if self.preview_result.is_none() {
            widgets::show_muted_label(ui, context, &t!("preview.reading"));
        }
        let experiment = self
            .preview_result
            .as_ref()
            .filter(|_| self.is_preview_up_to_date())
            .and_then(|preview| preview.experiment.as_ref().ok());
        let is_enter_pressed =
            ui.input(|input| input.key_pressed(Key::Enter)) && ui.memory(|memory| memory.focused().is_none());
        let is_confirmed =
            widgets::show_dialog_buttons(ui, context, &t!("preview.import"), experiment.is_some()) || is_enter_pressed;
        experiment.filter(|_| is_confirmed).cloned()
    }
}

/// Shows a drop-down list below the label with the translation key `key`. Returns the index of the clicked option.
fn show_labeled_dropdown(
    ui: &mut Ui,
    context: &WidgetContext,
    key: &'static str,
    selected_text: Text,
    options: impl Iterator<Item = Text>,
) -> Option<usize> {
    let label = t!(key);
    let help = t!(format!("{key}.help"));
    let options: Vec<_> = options.collect();
    let width = DROPDOWN_WIDTH.min(ui.ctx().content_rect().width() / 9.0);
    let show_contents = |ui: &mut Ui| {
        ui.set_width(width);
        ui.spacing_mut().item_spacing.y = SPACING_UNIT / 2.0;
        widgets::show_muted_label(ui, context, &label);
        widgets::show_dropdown(ui, context, [&label, &help], width, &selected_text, &options)
    };
    ui.vertical(show_contents).inner
}

fn show_format_options(ui: &mut Ui, context: &WidgetContext, report: &ImportReport, options: &mut ImportOptions) {
    let get_column_layout_options =
        |options: &ImportOptions| (options.sheet.clone(), options.separator, options.has_header);
    let old_layout_options = get_column_layout_options(options);
    if let TableFormat::Workbook { sheet_names, sheet_index } = &report.format {
        let clicked_index = show_labeled_dropdown(
            ui,
            context,
            "preview.sheet",
            (&sheet_names[*sheet_index]).into(),
            sheet_names.iter().map(Text::from),
        );
        options.sheet = clicked_index.map_or(options.sheet.clone(), to_one_based_value);
    } else {
        let detected_encoding =
            if let TableFormat::Text { encoding, .. } = report.format { Some(encoding) } else { None };
        let selected_text = detected_encoding.or(options.encoding.as_deref()).unwrap_or("?").into();
        if let Some(index) =
            show_labeled_dropdown(ui, context, "preview.encoding", selected_text, ENCODINGS.into_iter().map(Text::from))
        {
            options.encoding = Some(ENCODINGS[index].into());
        }
        let get_separator_label = |name: &&str| t!(format!("table.separator.{name}"));
        let selected_text =
            report.format.get_separator().map_or("?".into(), |separator| get_separator_label(&separator.as_str()));
        let separator_labels = Separator::NAMES.iter().map(get_separator_label);
        let clicked_index = show_labeled_dropdown(ui, context, "preview.separator", selected_text, separator_labels);
        options.separator = clicked_index.map(|index| Separator::ALL[index]).or(options.separator);
    }
    let decimal_examples = ["1.5", "1,5"].map(Text::from);
    let clicked_index = show_labeled_dropdown(
        ui,
        context,
        "preview.decimal",
        decimal_examples[report.decimal_separator as usize].clone(),
        decimal_examples.into_iter(),
    );
    options.decimal_separator = clicked_index.map(|index| DecimalSeparator::ALL[index]).or(options.decimal_separator);
    let header_options = [t!("preview.no_header"), t!("preview.has_header")];
    let selected_text = header_options[usize::from(report.header_line.is_some())].clone();
    options.has_header =
        show_labeled_dropdown(ui, context, "preview.header", selected_text, header_options.into_iter())
            .map(|index| index == 1)
            .or(options.has_header);
    if get_column_layout_options(options) != old_layout_options {
        options.label_columns = SettingValue::Unset;
        options.label_kind = None;
        options.input_columns = None;
    }
}

fn show_label_options(ui: &mut Ui, context: &WidgetContext, report: &ImportReport, options: &mut ImportOptions) {
    let label_column = report.columns.iter().find(|column| column.role.is_label());
    let names = report.columns.iter().map(|column| Text::from(&column.name));
    let selected_text = label_column.map_or(t!("preview.no_label"), |column| (&column.name).into());
    if let Some(index) =
        show_labeled_dropdown(ui, context, "preview.label", selected_text, names.chain([t!("preview.no_label")]))
    {
        options.label_columns =
            if index < report.columns.len() { to_one_based_value(index) } else { SettingValue::List([].into()) };
        options.label_kind = None;
    }
    let kinds = [t!("preview.as_class"), t!("preview.as_target")];
    let selected_text =
        kinds[usize::from(label_column.is_some_and(|column| column.role == ColumnRole::Target))].clone();
    let dropdown = ui.add_enabled_ui(label_column.is_some(), |ui| {
        show_labeled_dropdown(ui, context, "preview.label_as", selected_text, kinds.into_iter())
    });
    options.label_kind = dropdown.inner.map(|index| LabelKind::ALL[index]).or(options.label_kind);
}

/// Shows the drop-down lists that select the scaling method, and default or retained values for the other settings.
fn show_scaling_and_settings_dropdowns(
    ui: &mut Ui,
    context: &WidgetContext,
    preview: &PreviewResult,
    request: &mut ImportRequest,
) {
    let get_scaling_name = |scaling_method: &ScalingMethod| t!(format!("setting.scale.{}", scaling_method.as_str()));
    let scaling_method =
        preview.experiment.as_ref().map(|experiment| experiment.run.get_config_after_all_edits().scaler.method).ok();
    let scaling_name = scaling_method.or(request.scaling_method).as_ref().map_or("?".into(), get_scaling_name);
    let settings_source_labels = [t!("preview.settings.defaults"), t!("preview.settings.current")];
    let settings_source_label = settings_source_labels[usize::from(preview.should_retain_settings)].clone();
    ui.vertical(|ui| {
        let scaling_index = show_labeled_dropdown(
            ui,
            context,
            "setting.scale",
            scaling_name,
            ScalingMethod::ALL.iter().map(get_scaling_name),
        );
        request.scaling_method = scaling_index.map(|index| ScalingMethod::ALL[index]).or(request.scaling_method);
        let source_index = show_labeled_dropdown(
            ui,
            context,
            "preview.settings",
            settings_source_label,
            settings_source_labels.into_iter(),
        );
        request.should_retain_settings = source_index.map(|index| index == 1).or(request.should_retain_settings);
    });
}

/// Lists the settings retained from the experiment that the import replaces, or returns `None` if there are none.
fn describe_retained_settings(preview: &PreviewResult) -> Option<Text> {
    let PreviewResult { model_kind, retained_settings, .. } = preview;
    let specs = model_kind.iter_setting_specs().filter(|spec| retained_settings.contains_key(spec.key));
    let descriptions: Vec<_> = specs.map(|spec| format_setting(spec, retained_settings.get_value(spec.key))).collect();
    (!descriptions.is_empty())
        .then(|| t!("preview.retained", settings = Text::join_parts(descriptions, t!("list.comma"))))
}

/// Shows what will be imported and excluded, or the error that prevents the import.
fn show_import_summary(ui: &mut Ui, context: &WidgetContext, preview: &PreviewResult) {
    let report = &preview.import_report;
    let show_lines = |ui: &mut Ui| match &preview.experiment {
        Ok(experiment) => {
            widgets::show_heading(ui, context, &report.describe_size());
            let label_column = report.columns.iter().find(|column| column.role.is_label());
            let label_description = label_column
                .map(|column| t!("table.in_column", column = &column.name, message = column.describe_role()));
            let scaling_note = experiment.source.import_report.as_ref().and_then(|report| report.scaling_note.clone());
            let warnings = report.describe_skipped_rows().into_iter().chain(report.collect_column_warnings());
            let lines = label_description.into_iter().chain(scaling_note).chain(warnings);
            for line in lines.chain(describe_retained_settings(preview)) {
                widgets::show_muted_label(ui, context, &line);
            }
        }
        Err(error) => {
            drop(ui.colored_label(ui.visuals().error_fg_color, context.localize_text(error.format_message())))
        }
    };
    // A fixed height keeps the other controls in position when the summary changes.
    let scroll_area = egui::ScrollArea::vertical().id_salt("verdict").auto_shrink(false);
    scroll_area.max_height(28.0 * SPACING_UNIT).min_scrolled_height(28.0 * SPACING_UNIT).show(ui, show_lines);
}

//! The dialog that lists the autosave files of closed windows, with search, restore and discard.
//!
//! Translation keys call an autosave file a "draft".

use std::collections::HashSet;
use std::path::PathBuf;

use eframe::egui::{self, Align, Layout, Ui};

use super::autosave_store::AutosaveFile;
use crate::app::theme::{CONTROL_HEIGHT, SPACING_UNIT};
use crate::app::widgets::{self, WidgetContext};
use crate::experiment::examples;
use crate::i18n::Text;
use crate::models::ModelKind;
use crate::t;

const MINUTES_PER_DAY: u64 = 24 * 60;
const DISCARD_BUTTON_SIZE: egui::Vec2 = egui::vec2(34.0 * SPACING_UNIT, CONTROL_HEIGHT);

/// The search query and the selection of the dialog.
#[derive(Default)]
pub struct RecoveryDialog {
    query: String,
    /// Always a subset of the files that match `query`, so that no hidden file is discarded.
    selected_paths: HashSet<PathBuf>,
    is_confirming_discard: bool,
}

/// An operation that the user confirmed in the dialog.
pub enum RecoveryAction {
    Restore(AutosaveFile),
    Discard(HashSet<PathBuf>),
}

/// Formats the model, name, sample count and age of an autosave file.
pub fn format_autosave_label(AutosaveFile { metadata, modified_time, .. }: &AutosaveFile) -> Text {
    let model_name = ModelKind::from_name(&metadata.model_name).map(ModelKind::get_display_name);
    let name = examples::find_example(&metadata.experiment_name)
        .map_or_else(|| Text::from(&metadata.experiment_name), |example| example.get_title());
    let age = match modified_time.elapsed().unwrap_or_default().as_secs() / 60 {
        0 => t!("draft.just_now"),
        minutes @ 1..60 => t!("draft.minutes", count = minutes),
        minutes @ 60..MINUTES_PER_DAY => t!("draft.hours", count = minutes / 60),
        minutes => t!("draft.days", count = minutes / MINUTES_PER_DAY),
    };
    let sample_count = metadata.sample_count.map(|count| t!("recovery.sample_count", count = count));
    let parts = [model_name, (!metadata.experiment_name.is_empty()).then_some(name), sample_count, Some(age)];
    Text::join_parts(parts.into_iter().flatten(), " · ")
}

impl RecoveryDialog {
    /// Shows the contents of the dialog, and returns the action that the user confirmed in this frame.
    pub fn show_dialog(
        &mut self,
        ui: &mut Ui,
        context: &WidgetContext,
        autosave_files: &[AutosaveFile],
    ) -> Option<RecoveryAction> {
        ui.set_width(150.0 * SPACING_UNIT);
        widgets::show_dialog_header(ui, context, &t!("recovery.title"));
        let rows = self.filter_files(context, autosave_files);
        let restored_file = ui.add_enabled_ui(!self.is_confirming_discard, |ui| {
            ui.visuals_mut().widgets.inactive.bg_stroke = ui.visuals().widgets.noninteractive.bg_stroke;
            let field =
                egui::TextEdit::singleline(&mut self.query).hint_text(context.localize_text(t!("recovery.search")));
            widgets::set_accessible_name(
                &ui.add(field.desired_width(f32::INFINITY).margin(SPACING_UNIT)),
                context,
                &t!("recovery.search"),
            );
            ui.reset_style();
            self.show_rows(ui, context, &rows)
        });
        ui.separator();
        let is_confirmed = self.show_footer(ui, context, &rows);
        let create_discard_action = || RecoveryAction::Discard(std::mem::take(&mut self.selected_paths));
        restored_file.inner.map(RecoveryAction::Restore).or(is_confirmed.then(create_discard_action))
    }

    /// Returns the files that match `query`, each with its label, and deselects all others.
    fn filter_files<'a>(
        &mut self,
        context: &WidgetContext,
        autosave_files: &'a [AutosaveFile],
    ) -> Vec<(&'a AutosaveFile, String)> {
        let query = self.query.trim().to_lowercase();
        let labeled_files = autosave_files
            .iter()
            .map(|autosave_file| (autosave_file, context.localize_text(format_autosave_label(autosave_file))));
        let rows: Vec<_> = labeled_files.filter(|(_, label)| label.to_lowercase().contains(&query)).collect();
        let matching_paths: HashSet<_> = rows.iter().map(|(autosave_file, _)| &autosave_file.path).collect();
        self.selected_paths.retain(|path| matching_paths.contains(path));
        rows
    }

    /// Returns the file whose Restore button was clicked.
    fn show_rows(
        &mut self,
        ui: &mut Ui,
        context: &WidgetContext,
        rows: &[(&AutosaveFile, String)],
    ) -> Option<AutosaveFile> {
        let list_height = 0.5 * ui.ctx().content_rect().height();
        let scroll_area = egui::ScrollArea::vertical().max_height(list_height).min_scrolled_height(list_height);
        let mut restored_file = None;
        scroll_area.auto_shrink(false).show_rows(ui, CONTROL_HEIGHT, rows.len(), |ui, visible_range| {
            if rows.is_empty() {
                widgets::show_muted_label(ui, context, &t!("recovery.empty"));
            }
            for (autosave_file, label) in &rows[visible_range] {
                if ui.push_id(&autosave_file.path, |ui| self.show_row(ui, context, autosave_file, label)).inner {
                    restored_file = Some(AutosaveFile::clone(autosave_file));
                }
            }
        });
        restored_file
    }

    /// Returns whether the row's Restore button was clicked.
    fn show_row(&mut self, ui: &mut Ui, context: &WidgetContext, autosave_file: &AutosaveFile, label: &str) -> bool {
        let show_checkbox = |ui: &mut Ui| {
            let checkbox = ui.checkbox(&mut self.selected_paths.contains(&autosave_file.path), label);
            let checkbox = widgets::add_tooltip(
                checkbox,
                context,
                &autosave_file.metadata.source_path.as_deref().unwrap_or_default().into(),
            );
            if checkbox.changed() && !self.selected_paths.remove(&autosave_file.path) {
                self.selected_paths.insert(autosave_file.path.clone());
            }
        };
        let show_button = |ui: &mut Ui| {
            // The scroll bar overlays the right edge.
            ui.add_space(3.0 * SPACING_UNIT);
            let button = ui.button(context.localize_text(t!("draft.restore")));
            widgets::set_accessible_name(&button, context, &t!("recovery.restore_draft", draft = label));
            button.clicked()
        };
        egui::Sides::new().height(CONTROL_HEIGHT).shrink_left().truncate().show(ui, show_checkbox, show_button).1
    }

    /// Returns whether the user confirmed discarding the selected files.
    fn show_footer(&mut self, ui: &mut Ui, context: &WidgetContext, rows: &[(&AutosaveFile, String)]) -> bool {
        let selected_count = self.selected_paths.len();
        let show_controls = |ui: &mut Ui| {
            let right_aligned = Layout::right_to_left(Align::Center);
            if self.is_confirming_discard {
                ui.colored_label(
                    ui.visuals().error_fg_color,
                    context.localize_text(t!("recovery.confirm", count = selected_count)),
                );
                // Cancel takes the position of the Discard button, so that a double click deletes nothing.
                let buttons = [
                    egui::Button::new(context.localize_text(t!("files.cancel"))).min_size(DISCARD_BUTTON_SIZE),
                    egui::Button::new(context.localize_text(t!("recovery.delete"))),
                ];
                let show_buttons = |ui: &mut Ui| buttons.map(|button| ui.add(button).clicked());
                let [is_canceled, is_confirmed] = ui.with_layout(right_aligned, show_buttons).inner;
                self.is_confirming_discard = !is_canceled && !is_confirmed;
                return is_confirmed;
            }
            let mut is_all_selected = selected_count > 0 && selected_count == rows.len();
            if ui
                .checkbox(&mut is_all_selected, context.localize_text(t!("recovery.select_all", count = rows.len())))
                .changed()
            {
                let paths = rows.iter().map(|(autosave_file, _)| autosave_file.path.clone());
                self.selected_paths = paths.filter(|_| is_all_selected).collect();
            }
            let button = egui::Button::new(context.localize_text(t!("recovery.discard"))).min_size(DISCARD_BUTTON_SIZE);
            self.is_confirming_discard =
                ui.with_layout(right_aligned, |ui| ui.add_enabled(selected_count > 0, button).clicked()).inner;
            false
        };
        ui.horizontal(show_controls).inner
    }
}

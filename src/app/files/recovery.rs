//! Offers to restore the autosave files of closed windows.
//!
//! Translation keys and widget IDs call an autosave file a "draft".

use std::time::SystemTime;

use eframe::egui::{self, Align2, Frame, Ui, vec2};
use lucide_icons::Icon;

use super::autosave_store::{self, AutosaveFile};
use super::manager::{ActiveDialog, FileManager, JobResult};
use super::recovery_dialog::{RecoveryAction, RecoveryDialog, format_autosave_label};
use crate::app::state::AppState;
use crate::app::theme::SPACING_UNIT;
use crate::app::widgets;
use crate::error::Result;
use crate::experiment::Experiment;
use crate::t;

impl FileManager {
    pub fn has_recoverable_files(&self) -> bool {
        !self.recoverable_files.is_empty()
    }

    /// Opens the list of all recoverable files.
    pub fn open_recovery_dialog(&mut self) {
        self.active_dialog = Some(ActiveDialog::Recovery(RecoveryDialog::default()));
    }

    /// Shows a non-modal prompt, since most autosave files hold edits that the user chose not to save.
    pub(super) fn show_recovery_prompt(&mut self, ui: &mut Ui, state: &AppState) {
        let is_not_yet_offered = |autosave_file: &&AutosaveFile| {
            self.persisted_state
                .last_recovery_prompt_time
                .is_none_or(|prompt_time| autosave_file.modified_time > prompt_time)
        };
        let unoffered_files: Vec<_> = self.recoverable_files.iter().filter(is_not_yet_offered).cloned().collect();
        let Some(newest_file) = unoffered_files.first().filter(|_| !state.layout.is_presentation_mode) else { return };
        let area =
            egui::Area::new(egui::Id::unique("drafts")).anchor(Align2::CENTER_BOTTOM, vec2(0.0, -14.0 * SPACING_UNIT));
        let show_contents = |ui: &mut Ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            let key = if unoffered_files.len() > 1 { "draft.offer_many" } else { "draft.offer" };
            ui.label(state.localize_text(t!(
                key,
                draft = format_autosave_label(newest_file),
                others = unoffered_files.len() - 1
            )));
            let restore_button =
                ui.add(widgets::create_primary_button(state, state.localize_text(t!("draft.restore"))));
            let dismiss_button = widgets::show_icon_button(ui, state, Icon::X, &t!("draft.dismiss"));
            [(restore_button, "draft.restore.help"), (dismiss_button, "draft.dismiss.help")]
                .map(|(button, help_key)| widgets::add_tooltip(button, state, &t!(help_key)).clicked())
        };
        let area_response =
            area.show(ui.ctx(), |ui| Frame::popup(ui.style()).show(ui, |ui| ui.horizontal(show_contents).inner).inner);
        let [is_restore_clicked, is_dismiss_clicked] = area_response.inner;
        if is_restore_clicked {
            // One experiment is open per model, so only its newest file is restored; the others stay recoverable.
            for (index, autosave_file) in unoffered_files.iter().enumerate().rev() {
                if unoffered_files[..index]
                    .iter()
                    .all(|newer_file| newer_file.metadata.model_name != autosave_file.metadata.model_name)
                {
                    self.restore_autosave(state, autosave_file.clone());
                }
            }
        }
        if is_restore_clicked || is_dismiss_clicked {
            let now = SystemTime::now().max(newest_file.modified_time);
            self.update_persisted_state(state, move |persisted_state| {
                persisted_state.last_recovery_prompt_time = Some(now)
            });
        }
    }

    /// Returns whether the recovery dialog stays open.
    pub(super) fn perform_recovery_action(&mut self, state: &AppState, action: RecoveryAction) -> bool {
        match action {
            RecoveryAction::Restore(autosave_file) => {
                self.restore_autosave(state, autosave_file);
                false
            }
            RecoveryAction::Discard(paths) => {
                self.recoverable_files.retain(|autosave_file| !paths.contains(&autosave_file.path));
                self.submit_job(state, move || {
                    let results: Vec<_> = paths.iter().map(|path| autosave_store::delete_autosave_file(path)).collect();
                    results.into_iter().collect::<Result<()>>().map(|()| JobResult::AutosavesDiscarded)
                });
                !self.recoverable_files.is_empty()
            }
        }
    }

    /// A file that fails to load stays in `recoverable_files`, where the user can discard it.
    fn restore_autosave(&mut self, state: &AppState, autosave_file: AutosaveFile) {
        self.submit_job(state, move || {
            Ok(JobResult::AutosaveRestored(Box::new(autosave_file.load_experiment()?), autosave_file))
        });
    }

    pub(super) fn open_restored_experiment(
        &mut self,
        state: &AppState,
        experiment: Experiment,
        autosave_file: AutosaveFile,
    ) {
        self.recoverable_files.retain(|other| other.path != autosave_file.path);
        if let Some(path) = &experiment.source.path {
            self.base_file_versions.set_version(experiment.source.id, path, autosave_file.metadata.file_version);
        }
        if let Some(autosave) = &mut self.autosave {
            autosave.take_ownership_of_restored_file(state, autosave_file, &experiment);
        }
        state.open_experiment(experiment, true);
    }
}

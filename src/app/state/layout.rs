//! The state of the window layout: selected views, modes, the open dialog and the current lesson.

use std::sync::Arc;

use crate::lesson::Lesson;
use crate::models::ModelKind;
use crate::views::View;

/// The modal dialogs that the panels show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DialogKind {
    Examples,
    Shortcuts,
}

/// The position in the open lesson.
pub struct LessonProgress {
    pub lesson: Arc<Lesson>,
    pub page_index: usize,
    /// The model whose experiment the lesson uses.
    pub model_kind: ModelKind,
    pub selected_choice_index: Option<usize>,
    /// The edit revision and step at which the page started; `None` until its experiment is active.
    pub start_revision_and_step: Option<(u64, u64)>,
    /// If the page activates another experiment, the `experiment_generation` from before that switch.
    pub previous_experiment_generation: Option<u64>,
}

/// Which views and panels are visible.
#[derive(Default)]
pub struct LayoutState {
    /// The views that the user selected for the canvas or the sidebar, the most recent last.
    pub(super) view_selection_history: Vec<&'static str>,
    /// The view selected for each slot of the plot row.
    pub selected_plot_names: [Option<&'static str>; 3],
    pub maximized_view_name: Option<&'static str>,
    pub is_presentation_mode: bool,
    pub is_settings_panel_shown_in_presentation: bool,
    pub is_practice_mode: bool,
    pub active_dialog: Option<DialogKind>,
    /// The cameras are reset once the snapshot's `edit_revision` reaches this value.
    pub camera_reset_revision: Option<u64>,
    pub lesson_progress: Option<LessonProgress>,
}

impl LayoutState {
    /// Makes `name` the visible view at its location.
    pub fn select_view(&mut self, name: &'static str) {
        self.view_selection_history.retain(|&selected_name| selected_name != name);
        self.view_selection_history.push(name);
    }

    /// Returns the maximized view to its normal size or, if there is none, exits presentation mode.
    pub fn handle_escape_key(&mut self) {
        if self.maximized_view_name.take().is_none() {
            self.is_presentation_mode = false;
        }
    }

    /// Returns the index of the most recently selected of `views`, or else 0. Returns `None` if `views` is empty.
    pub fn find_selected_view_index(&self, views: &[&'static View]) -> Option<usize> {
        let names: Vec<_> = views.iter().map(|view| view.name).collect();
        let selected_name = self.find_selected_view_name(&names)?;
        names.iter().position(|&name| name == selected_name)
    }

    /// Returns the most recently selected of `names`, or else the first.
    pub fn find_selected_view_name(&self, names: &[&'static str]) -> Option<&'static str> {
        self.view_selection_history.iter().rev().chain(names).copied().find(|name| names.contains(name))
    }
}

//! Opens the pages of a lesson.

use std::sync::Arc;

use super::app_state::AppState;
use super::layout::LessonProgress;
use crate::app::workers::WorkerCommand;
use crate::lesson::Lesson;
use crate::views;

impl AppState {
    /// Opens the first page of `lesson`.
    pub fn start_lesson(&self, lesson: Lesson) {
        self.open_lesson_page(Arc::new(lesson), 0, None);
    }

    /// Loads the experiment, step and views of a page. `previous_page_index` is `None` at the start of the lesson.
    pub fn open_lesson_page(&self, lesson: Arc<Lesson>, page_index: usize, previous_page_index: Option<usize>) {
        // Navigating back past a page that loaded an experiment reloads the earlier experiment.
        let experiment_page_index = lesson.find_experiment_page_index(page_index);
        let is_load_required = experiment_page_index == page_index
            || previous_page_index
                .is_none_or(|index| lesson.find_experiment_page_index(index) != experiment_page_index);
        let load_result = if is_load_required { lesson.load_page_experiment(experiment_page_index) } else { Ok(None) };
        let experiment = load_result.inspect_err(|error| self.show_error(error)).unwrap_or_default();

        let active_kind = self.get_model_kind();
        let lesson_kind = self.layout.lesson_progress.as_ref().map_or(active_kind, |progress| progress.model_kind);
        let model_kind = experiment
            .as_ref()
            .map_or(lesson_kind, |experiment| experiment.run.get_config_after_all_edits().model_kind);
        let is_experiment_switched = experiment.is_some() || model_kind != active_kind;
        let previous_experiment_generation = is_experiment_switched.then_some(self.snapshot.experiment_generation);
        match experiment {
            Some(experiment) => self.open_experiment(experiment, false),
            // The seek to `target_step` must not affect the user's run of another model.
            None if model_kind != active_kind => self.send_command(WorkerCommand::SwitchTab(model_kind)),
            None => {}
        }

        let page = &lesson.pages[page_index];
        if let Some(step) = page.target_step {
            self.send_command(WorkerCommand::Seek(step));
        }
        let visible_views: Vec<_> =
            page.visible_views.iter().filter_map(|name| views::find_view(model_kind, name)).collect();
        self.defer_update(move |state| {
            if is_experiment_switched {
                state.layout.view_selection_history.clear();
            }
            visible_views.iter().for_each(|view| state.layout.select_view(view.name));
            state.layout.maximized_view_name = None;
            state.layout.lesson_progress = Some(LessonProgress {
                lesson,
                page_index,
                model_kind,
                selected_choice_index: None,
                start_revision_and_step: None,
                previous_experiment_generation,
            });
        });
    }
}

//! The card that shows the current lesson page above the canvas.

use eframe::egui::{self, Align, Button, FontId, Frame, Key, Layout, Margin, Modifiers, TextFormat, Ui};
use lucide_icons::Icon;

use crate::app::state::{AppState, LessonProgress};
use crate::app::theme::{self, SPACING_UNIT, to_color32};
use crate::app::widgets;
use crate::i18n::Text;
use crate::lesson::{LessonPage, LessonTask};
use crate::t;

fn is_page_complete(state: &AppState, progress: &LessonProgress, page: &LessonPage) -> bool {
    let Some((start_revision, start_step)) = progress.start_revision_and_step else { return false };
    match page.task {
        Some(LessonTask::Step) => state.get_run().get_step_count() > start_step,
        Some(LessonTask::Edit) => state.snapshot.edit_revision > start_revision,
        Some(LessonTask::RunToEnd) => state.snapshot.stop_reason.is_some(),
        None => page.choices.is_empty() || progress.selected_choice_index.is_some(),
    }
}

fn update_progress(state: &AppState, update: impl FnOnce(&mut LessonProgress) + 'static) {
    state.defer_update(|state| {
        if let Some(progress) = &mut state.layout.lesson_progress {
            update(progress);
        }
    });
}

/// Shows the current page's text, its navigation buttons and its quiz.
pub fn show_lesson_card(ui: &mut Ui, state: &AppState, progress: &LessonProgress) {
    let page = &progress.lesson.pages[progress.page_index];
    let palette = state.palette;
    if progress.start_revision_and_step.is_none()
        && progress.previous_experiment_generation != Some(state.snapshot.experiment_generation)
    {
        let start_revision_and_step =
            (state.snapshot.edit_revision, page.target_step.unwrap_or(state.get_run().get_step_count()));
        update_progress(state, move |progress| progress.start_revision_and_step = Some(start_revision_and_step));
    }
    let frame = Frame::NONE
        .fill(to_color32(palette.accent.multiply_alpha(0.07)))
        .corner_radius(theme::CORNER_RADIUS)
        .inner_margin(Margin::symmetric(10, 6));
    frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.set_min_height(22.0 * SPACING_UNIT);
        ui.spacing_mut().item_spacing.y = SPACING_UNIT;
        ui.horizontal(|ui| show_header(ui, state, progress, is_page_complete(state, progress, page)));
        ui.label(widgets::layout_body_text(state, &page.text.to_text(state.language)));
        match progress.selected_choice_index {
            Some(selected_index) => show_quiz_result(ui, state, page, selected_index),
            None => show_quiz_choices(ui, state, page),
        }
    });
}

fn show_quiz_choices(ui: &mut Ui, state: &AppState, page: &LessonPage) {
    ui.horizontal_wrapped(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for (index, choice) in page.choices.iter().enumerate() {
            let button = Button::new(widgets::layout_body_text(state, &choice.to_text(state.language)))
                .fill(to_color32(state.palette.background))
                .stroke((1.0, to_color32(state.palette.accent)));
            if ui.add(button).clicked() {
                update_progress(state, move |progress| progress.selected_choice_index = Some(index));
            }
        }
    });
}

fn show_quiz_result(ui: &mut Ui, state: &AppState, page: &LessonPage, selected_index: usize) {
    let palette = state.palette;
    // `correct_choice` is 1-based.
    let correct_index = page.correct_choice.map_or(0, |number| number - 1);
    let (key, color) = if selected_index == correct_index {
        ("lesson.right", palette.success)
    } else {
        ("lesson.wrong", palette.error)
    };
    let feedback = t!(key, answer = page.choices[correct_index].to_text(state.language));
    let mut job = widgets::layout_bold_text(state, &feedback, color);
    let explanation = page.explanation.as_ref().map(|text| text.to_text(state.language)).unwrap_or_default();
    let format = TextFormat::simple(FontId::proportional(theme::BODY_FONT_SIZE), to_color32(palette.foreground));
    widgets::append_rich_text(&mut job, state.language, &Text::Joined(vec![" ".into(), explanation]), &format);
    ui.label(job);
}

fn show_header(ui: &mut Ui, state: &AppState, progress: &LessonProgress, is_complete: bool) {
    let &LessonProgress { ref lesson, page_index, .. } = progress;
    let page_count = lesson.pages.len();
    let has_next_page = page_index + 1 < page_count;
    let has_previous_page = page_index > 0;
    let title = lesson.title.to_text(state.language);
    widgets::show_heading(ui, state, &t!("lesson.heading", title = title, page = page_index + 1, count = page_count));
    // `.` and `,` occur in numbers, so they are not shortcuts while a widget has the focus or a modal dialog is open.
    let is_shortcut_enabled = ui.memory(|memory| memory.focused().is_none() && memory.top_modal_layer().is_none());
    let consume_key =
        |ui: &Ui, key| is_shortcut_enabled && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
    let close_lesson = || state.defer_update(|state| state.layout.lesson_progress = None);
    let open_page = |index| state.open_lesson_page(lesson.clone(), index, Some(page_index));
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        if widgets::show_icon_button_with_tooltip(ui, state, Icon::X, &t!("lesson.leave")).clicked() {
            close_lesson();
        }
        let label = state.localize_text(t!(if has_next_page { "lesson.next" } else { "lesson.finish" }));
        let next_button =
            ui.add(if is_complete { widgets::create_primary_button(state, label) } else { Button::new(label) });
        if widgets::add_tooltip(next_button, state, &t!("lesson.next.help")).clicked() || consume_key(ui, Key::Period) {
            if has_next_page { open_page(page_index + 1) } else { close_lesson() }
        }
        let back_button = Button::new(state.localize_text(t!("lesson.back"))).frame_when_inactive(false);
        if widgets::add_tooltip(ui.add_enabled(has_previous_page, back_button), state, &t!("lesson.back.help"))
            .clicked()
            || (has_previous_page && consume_key(ui, Key::Comma))
        {
            open_page(page_index - 1);
        }
        if is_complete && lesson.pages[page_index].task.is_some() {
            ui.label(widgets::layout_bold_text(state, &t!("lesson.done"), state.palette.success));
        }
    });
}

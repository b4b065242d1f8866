//! Built-in lessons, lesson files, and the grading of practice answers.

use std::collections::BTreeMap;

use neurostep::error::Result;
use neurostep::explain::DetailLimits;
use neurostep::explain::practice::{GradeResult, grade_answers};
use neurostep::lesson::{Lesson, LocalizedString};
use neurostep::models::ModelKind;
use neurostep::views::{self, ViewContext, ViewState};

use crate::support::{TestDirectory, assert_contains_all, load_example_run};

/// A lesson whose only page opens `experiment.toml`.
const LESSON_TOML: &str = "title = 'Week 1'\n[[page]]\ntext = 'Go'\nopen = 'experiment.toml'\n";

fn iter_built_in_lessons() -> impl Iterator<Item = (ModelKind, Lesson)> {
    let load_lesson = |kind| Lesson::load_built_in_lesson(kind).unwrap_or_else(|| panic!("{kind:?} has no lesson"));
    ModelKind::ALL.iter().map(move |&kind| (kind, load_lesson(kind)))
}

/// Writes the lesson `text` and `experiment.toml` to `directory`, and opens the lesson.
fn open_lesson(directory: &TestDirectory, text: &str) -> Result<Lesson> {
    directory.write_file("experiment.toml", "[data]\nshape = 'or'\n[perceptron]");
    Lesson::open_path(directory.write_file("week.lesson", text).as_ref())
}

/// Grades answers, given as ((phase index, equation index), input text), for step 3 of `eight-points`.
fn grade_step_answers(answers: &[((usize, usize), &str)]) -> GradeResult {
    let mut run = load_example_run("eight-points", &[]);
    run.seek_to_step(3);
    let explanation = run.get_last_transition().unwrap().build_explanation(DetailLimits::PANEL);
    let answers: BTreeMap<_, _> = answers.iter().map(|&(index, input_text)| (index, input_text.to_string())).collect();
    grade_answers(&explanation, &answers, 4)
}

#[test]
fn every_built_in_lesson_has_question_and_task() {
    for (kind, lesson) in iter_built_in_lessons() {
        assert!(lesson.pages.iter().any(|page| page.correct_choice.is_some()), "{kind:?}: no page has a question");
        assert!(lesson.pages.iter().any(|page| page.task.is_some()), "{kind:?}: no page has a task");
    }
}

#[test]
fn every_built_in_lesson_page_is_bilingual() {
    for (kind, lesson) in iter_built_in_lessons() {
        for (page_index, page) in lesson.pages.iter().enumerate() {
            let is_bilingual = matches!(page.text, LocalizedString::Bilingual { .. });
            assert!(is_bilingual, "{kind:?}: pages[{page_index}] has only one language");
        }
    }
}

#[test]
fn every_built_in_lesson_page_loads_and_names_available_views() {
    for (kind, lesson) in iter_built_in_lessons() {
        for (page_index, page) in lesson.pages.iter().enumerate() {
            let run = lesson.load_page_experiment(lesson.find_experiment_page_index(page_index)).unwrap().unwrap().run;
            let available_views = views::list_available_views(&ViewContext::new(&run, &ViewState::default()));
            let available_names: Vec<_> = available_views.iter().map(|view| view.name).collect();
            for name in &page.visible_views {
                assert!(available_names.contains(&name.as_str()), "{kind:?}: {name} is not in {available_names:?}");
            }
        }
    }
}

#[test]
fn lesson_file_opens_relative_experiment_path_with_overrides() {
    let directory = TestDirectory::new();
    let lesson = open_lesson(&directory, &format!("{LESSON_TOML}set = {{ 'perceptron.rate' = 0.25 }}")).unwrap();
    let experiment = lesson.load_page_experiment(0).unwrap().unwrap();
    assert_eq!(
        experiment.run.get_config_at_current_step().resolved_settings.get_value("perceptron.rate").as_f64(),
        Some(0.25)
    );
    assert_eq!(experiment.source.path, None);
}

#[test]
fn invalid_lesson_file_error_names_location() {
    let directory = TestDirectory::new();
    let cases = [
        (format!("{LESSON_TOML}tsak = 'step'"), "line 5"),
        (format!("{LESSON_TOML}choices = ['a']\nanswer = 2"), "Page 1"),
        (LESSON_TOML.replace("experiment", "missing"), "missing.toml"),
    ];
    for (text, expected_location) in cases {
        assert_contains_all(open_lesson(&directory, &text).unwrap_err(), &[expected_location]);
    }
}

#[test]
fn grading_accepts_rounded_and_empty_answers() {
    let answers = [((0, 0), "1"), ((2, 0), "−2"), ((3, 0), ""), ((3, 1), "-8.0001")];
    assert_eq!(grade_step_answers(&answers), GradeResult::Correct);
}

#[test]
fn grading_reports_first_incorrect_equation() {
    assert_eq!(grade_step_answers(&[((0, 0), "1"), ((2, 0), "-1"), ((3, 1), "-4")]), GradeResult::Incorrect((2, 0)));
}

#[test]
fn grading_treats_whitespace_as_unanswered() {
    assert_eq!(grade_step_answers(&[((0, 0), " ")]), GradeResult::Unanswered);
}

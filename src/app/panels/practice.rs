//! Practice mode: the next step's equations, with input fields for their results.

use std::collections::BTreeMap;

use eframe::egui::{self, Align, FontId, Key, Layout, Ui};

use super::equations;
use crate::app::commands::Services;
use crate::app::state::AppState;
use crate::app::theme::{self, FORMULA_FONT_SIZE, SPACING_UNIT, to_color32};
use crate::app::widgets;
use crate::app::workers::WorkerCommand;
use crate::explain::practice::{EquationIndex, GradeResult, grade_answers};
use crate::explain::{Equation, Explanation, Phase};
use crate::figure::Color;
use crate::i18n::Text;
use crate::t;

/// The answers to the current exercise.
#[derive(Default)]
pub struct PracticeState {
    /// The edit revision and the step that `answers` belong to.
    revision_and_step: (u64, u64),
    answers: BTreeMap<EquationIndex, String>,
    grade_result: Option<GradeResult>,
    /// The last step that was answered correctly.
    last_solved_step: Option<u64>,
}

/// Shows the exercise for the next step, and advances to that step once the answers are correct.
pub fn show_practice_panel(ui: &mut Ui, state: &AppState, services: &mut Services, practice_state: &mut PracticeState) {
    let Some((step, explanation)) = &state.render_cache.explanation else {
        equations::show_equations_header(ui, state, services, &t!("command.practise"));
        widgets::show_muted_label(ui, state, &t!("practice.no_step"));
        return;
    };
    let revision_and_step = (state.snapshot.edit_revision, *step);
    if practice_state.revision_and_step != revision_and_step {
        *practice_state = PracticeState {
            revision_and_step,
            last_solved_step: practice_state.last_solved_step,
            ..PracticeState::default()
        };
    }
    let title = t!("explain.heading", step = *step, subject = explanation.subject.clone());
    equations::show_equations_header(ui, state, services, &title);
    let mut is_check_requested = false;
    ui.horizontal(|ui| {
        is_check_requested = widgets::show_primary_localized_button(ui, state, "practice.check");
        let (message, color) = get_feedback_message(state, practice_state, explanation, *step);
        let font = FontId::proportional(theme::BODY_FONT_SIZE - 0.5);
        ui.add(egui::Label::new(widgets::create_layout_job(state.language, &message, font, to_color32(color))).wrap());
    });
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = SPACING_UNIT / 2.0;
        for (phase_index, phase) in explanation.phases.iter().enumerate() {
            if !phase.equations.is_empty() {
                is_check_requested |= show_phase_card(ui, state, practice_state, phase_index, phase);
            }
        }
    });
    if is_check_requested {
        let grade_result = grade_answers(explanation, &practice_state.answers, equations::get_decimal_places(state));
        practice_state.grade_result = Some(grade_result);
        if grade_result == GradeResult::Correct {
            practice_state.last_solved_step = Some(*step);
            state.send_command(WorkerCommand::Seek(*step));
        }
    }
}

/// Shows the answer fields of `phase`, and the solution of an incorrect one. Returns whether Enter was pressed.
fn show_phase_card(
    ui: &mut Ui,
    state: &AppState,
    practice_state: &mut PracticeState,
    phase_index: usize,
    phase: &Phase,
) -> bool {
    let incorrect_equation_index = match practice_state.grade_result {
        Some(GradeResult::Incorrect((index, equation_index))) if index == phase_index => Some(equation_index),
        _ => None,
    };
    let outline_color = if incorrect_equation_index.is_some() { state.palette.error } else { Color::TRANSPARENT };
    let mut is_enter_pressed = false;
    equations::create_card_frame(state, outline_color).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(equations::create_phase_label(state, phase_index, phase, state.palette.accent));
        for (equation_index, equation) in phase.equations.iter().enumerate() {
            if equation.is_gradable() {
                let answer = practice_state.answers.entry((phase_index, equation_index)).or_default();
                is_enter_pressed |= show_answer_field(ui, state, equation, answer);
            }
            if !equation.is_gradable() || incorrect_equation_index == Some(equation_index) {
                equations::show_equation(ui, state, equation);
            }
        }
    });
    is_enter_pressed
}

fn get_feedback_message(
    state: &AppState,
    practice_state: &PracticeState,
    explanation: &Explanation,
    step: u64,
) -> (Text, Color) {
    let palette = state.palette;
    match (practice_state.grade_result, practice_state.last_solved_step) {
        (Some(GradeResult::Incorrect((phase_index, _))), _) => {
            let name = explanation.phases.get(phase_index).map(|phase| phase.name.clone()).unwrap_or_default();
            (t!("practice.wrong", number = phase_index + 1, phase = name), palette.error)
        }
        (None, Some(solved_step)) if solved_step + 1 == step => {
            (t!("practice.right", step = solved_step), palette.success)
        }
        _ => (t!("practice.prompt", decimals = equations::get_decimal_places(state)), palette.muted_foreground),
    }
}

/// Returns whether Enter was pressed in the field.
fn show_answer_field(ui: &mut Ui, state: &AppState, equation: &Equation, answer: &mut String) -> bool {
    let operator = if equation.is_assignment { "←" } else { "=" };
    let formula = if equation.formula.is_empty() { String::new() } else { format!(" {operator} {}", equation.formula) };
    let question = Text::from_math(format!("{}{formula} =", equation.symbol));
    let row = ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let field = ui.add(
                egui::TextEdit::singleline(answer)
                    .desired_width(20.0 * SPACING_UNIT)
                    .background_color(to_color32(state.palette.control_background)),
            );
            widgets::set_accessible_name(&field, state, &Text::from_math(&equation.symbol));
            let text = widgets::create_layout_job(
                state.language,
                &question,
                FontId::proportional(FORMULA_FONT_SIZE),
                to_color32(state.palette.foreground),
            );
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(egui::Label::new(text).wrap()));
            field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
        })
    });
    row.inner.inner
}

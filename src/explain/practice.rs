//! Grading of a student's answers for the equations of a step.

use std::collections::BTreeMap;

use super::{Equation, Explanation, Expr};
use crate::i18n::number;

/// A phase index, and the index of an equation in that phase.
pub type EquationIndex = (usize, usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GradeResult {
    Unanswered,
    Correct,
    /// Contains the index of the first incorrect answer.
    Incorrect(EquationIndex),
}

impl Equation {
    /// False for a value that is not computed, such as a random sample.
    pub fn is_gradable(&self) -> bool {
        !(self.formula.is_empty() && matches!(self.expression, Expr::Number(..)))
    }

    /// Whether `input_text` equals the result, within a tolerance for intermediate rounding to `decimal_places`.
    pub fn is_correct_answer(&self, input_text: &str, decimal_places: usize) -> bool {
        /// In units of the last displayed decimal place; relative to `result` if its magnitude exceeds 1.
        const TOLERANCE_FACTOR: f64 = 1.5;
        let tolerance = TOLERANCE_FACTOR * 0.1f64.powi(decimal_places as i32) * self.result.abs().max(1.0);
        number::parse_number(input_text).is_some_and(|answer| (answer - self.result).abs() <= tolerance)
    }
}

/// Grades `answers` against the equations of `explanation`, ignoring blank answers.
pub fn grade_answers(
    explanation: &Explanation,
    answers: &BTreeMap<EquationIndex, String>,
    decimal_places: usize,
) -> GradeResult {
    let mut non_blank_answers = answers.iter().filter(|(_, input_text)| !input_text.trim().is_empty()).peekable();
    if non_blank_answers.peek().is_none() {
        return GradeResult::Unanswered;
    }
    let get_equation = |(phase_index, equation_index): EquationIndex| {
        explanation.phases.get(phase_index)?.equations.get(equation_index)
    };
    let first_incorrect = non_blank_answers.find(|(index, input_text)| {
        get_equation(**index).is_some_and(|equation| !equation.is_correct_answer(input_text, decimal_places))
    });
    first_incorrect.map_or(GradeResult::Correct, |(index, _)| GradeResult::Incorrect(*index))
}

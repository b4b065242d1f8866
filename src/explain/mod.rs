//! The equations of a step as data, which the explanation panel and every document renderer display.

mod expr;
pub mod html;
pub mod latex;
pub mod markdown;
pub mod plain_text;
pub mod practice;
mod renderer;
mod tex;

pub use expr::{Expr, Token, UnaryFunction};
pub use renderer::DocumentRenderer;

use crate::i18n::{Text, number};

/// Identifies a sample, unit, parameter or pattern that equations and views highlight together on hover.
/// Indices are 0-based.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HighlightId {
    Sample(usize),
    TestSample(usize),
    /// Layer 0 is the input layer; a recurrent network or a SOM has only layer 0.
    Unit {
        layer: usize,
        unit: usize,
    },
    /// Layer 0 contains the weights from the input layer.
    Weight {
        layer: usize,
        unit: usize,
        input: usize,
    },
    Bias {
        layer: usize,
        unit: usize,
    },
    Pattern(usize),
    /// A click or drag handle in a view; the index is local to that view.
    Handle(usize),
}

/// The operation of a phase, which determines the state that views display.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PhaseKind {
    /// Reads the step's input.
    Input,
    /// The forward pass through the weight layer with this index.
    Forward(usize),
    /// Computes the error or the loss.
    Error,
    /// Computes the deltas of the weight layer with this index.
    Backward(usize),
    /// Updates the state. From this phase on, views display the state after the step.
    Update,
}

/// One displayed line: symbol = formula = expression = result.
#[derive(Clone, Debug)]
pub struct Equation {
    /// Markup, as in [`Text::Math`].
    pub symbol: String,
    /// The symbolic right-hand side as markup; empty if only `expression` is displayed.
    pub formula: String,
    /// The right-hand side with numeric values substituted.
    pub expression: Expr,
    /// The value that the model computed; it is not recomputed from `expression`.
    pub result: f64,
    /// True if the first relation is displayed as ← instead of =.
    pub is_assignment: bool,
    pub highlight_id: Option<HighlightId>,
}

impl Equation {
    pub fn new(
        symbol: impl Into<String>,
        formula: impl Into<String>,
        expression: impl Into<Expr>,
        result: f64,
    ) -> Self {
        Self {
            symbol: symbol.into(),
            formula: formula.into(),
            expression: expression.into(),
            result,
            is_assignment: false,
            highlight_id: None,
        }
    }

    pub fn with_assignment_arrow(self) -> Self {
        Self { is_assignment: true, ..self }
    }

    pub fn with_highlight_id(self, highlight_id: HighlightId) -> Self {
        Self { highlight_id: Some(highlight_id), ..self }
    }

    /// Returns the tokens of the formula, the expression and the result. Omits an empty formula, and an expression
    /// that is a single number.
    pub fn tokenize_right_hand_sides(&self, decimal_places: usize) -> Vec<Vec<Token>> {
        let formula = vec![Token { text: Text::from_math(&self.formula), value: None, highlight_id: None }];
        let result = Expr::Number(self.result, self.highlight_id).to_tokens(decimal_places);
        let is_literal = matches!(self.expression, Expr::Number(..));
        let sides = [
            (!self.formula.is_empty()).then_some(formula),
            (!is_literal).then(|| self.expression.to_tokens(decimal_places)),
            Some(result),
        ];
        sides.into_iter().flatten().collect()
    }
}

/// One stage of a step, such as the forward pass of a layer.
#[derive(Clone, Debug)]
pub struct Phase {
    pub name: Text,
    pub kind: PhaseKind,
    pub equations: Vec<Equation>,
    /// The number of analogous equations that are not included in `equations`.
    pub omitted_equation_count: usize,
    /// A sentence that interprets the results; can be empty.
    pub note: Text,
}

impl Phase {
    pub fn new(name: Text, kind: PhaseKind, equations: impl IntoIterator<Item = Equation>) -> Self {
        Self { name, kind, equations: equations.into_iter().collect(), omitted_equation_count: 0, note: Text::Empty }
    }

    /// Calls `build_equation` for each index below `equation_count`, up to `limits.max_equations`.
    pub fn from_equation_fn(
        name: Text,
        kind: PhaseKind,
        equation_count: usize,
        limits: DetailLimits,
        build_equation: impl FnMut(usize) -> Equation,
    ) -> Self {
        let displayed_count = equation_count.min(limits.max_equations);
        let equations = (0..displayed_count).map(build_equation);
        Self { omitted_equation_count: equation_count - displayed_count, ..Self::new(name, kind, equations) }
    }

    pub fn with_note(self, note: Text) -> Self {
        Self { note, ..self }
    }
}

/// Limits on the size of an explanation of a large network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DetailLimits {
    /// The maximum number of equations per phase.
    pub max_equations: usize,
    /// The maximum number of terms per sum.
    pub max_terms: usize,
}

impl DetailLimits {
    pub const PANEL: Self = Self { max_equations: 12, max_terms: 10 };
    pub const DOCUMENT: Self = Self { max_equations: 200, max_terms: 32 };
}

/// One cell of the step table, which summarizes a run with one row per step.
#[derive(Clone, Debug)]
pub enum StepTableCell {
    Number(f64),
    Vector(Vec<f64>),
    Text(Text),
}

/// The explanation of one step.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// Describes the step's input, such as "sample 3 · (1, 8) is B".
    pub subject: Text,
    pub phases: Vec<Phase>,
    /// The step's row in the step table, as (heading, cell) pairs. All steps of a run have the same headings.
    pub step_table_row: Vec<(Text, StepTableCell)>,
}

impl StepTableCell {
    /// Formats the cell with numbers rounded to `decimal_places`, and at most `MAX_DISPLAYED_VALUES` vector entries.
    pub fn to_text(&self, decimal_places: usize) -> Text {
        const MAX_DISPLAYED_VALUES: usize = 8;
        match self {
            Self::Number(value) => number::format_fixed(*value, decimal_places).into(),
            Self::Vector(values) => Text::format_truncated_tuple(values, MAX_DISPLAYED_VALUES, decimal_places),
            Self::Text(text) => text.clone(),
        }
    }
}

//! A recursive descent parser for mathematical notation: −x^2 is −(x²), and sin 2x / x is sin(2x) / x.

use std::f64::consts::{E, PI};

use crate::error::{Error, Result};
use crate::i18n::Text;
use crate::i18n::input::normalize_input;
use crate::limits::Limit;
use crate::t;

type UnaryFn = fn(f64) -> f64;

/// Matched in order, so each name precedes the names that are prefixes of it.
const FUNCTIONS: [(&str, UnaryFn); 18] = [
    ("sinh", libm::sinh),
    ("cosh", libm::cosh),
    ("tanh", libm::tanh),
    ("sin", libm::sin),
    ("cos", libm::cos),
    ("tan", libm::tan),
    ("asin", libm::asin),
    ("acos", libm::acos),
    ("atan", libm::atan),
    ("exp", libm::exp),
    ("ln", libm::log),
    ("log10", libm::log10),
    ("log2", libm::log2),
    ("log", libm::log),
    ("sqrt", f64::sqrt),
    ("abs", f64::abs),
    ("floor", f64::floor),
    ("sign", |x| if x == 0.0 { 0.0 } else { x.signum() }),
];

/// Python, MATLAB and typeset spellings with their replacements, applied in order after [`normalize_input`].
const SYMBOL_ALIASES: [(&str, &str); 11] = [
    ("**", "^"),
    (".^", "^"),
    (".*", "*"),
    ("./", "/"),
    ("²", "^2 "),
    ("³", "^3 "),
    ("×", "*"),
    ("·", "*"),
    ("÷", "/"),
    ("π", "pi"),
    ("√", "sqrt"),
];

#[derive(Clone, Copy, Debug)]
enum Operation {
    Number(f64),
    Variable(usize),
    Unary(UnaryFn),
    Binary(fn(f64, f64) -> f64),
}

/// A parsed formula in x and y, stored as operations in postfix order.
#[derive(Clone, Debug)]
pub struct Formula(Vec<Operation>);

impl Formula {
    /// Returns an error if `input_text` has a syntax error or exceeds [`Limit::FORMULA_CHARACTERS`].
    pub fn parse_input(input_text: &str) -> Result<Self> {
        Limit::FORMULA_CHARACTERS.check_count(input_text.chars().count())?;
        let normalized_text = normalize_input(input_text).to_lowercase();
        let text =
            SYMBOL_ALIASES.iter().fold(normalized_text, |text, (alias, replacement)| text.replace(alias, replacement));
        let mut parser = Parser { remaining_input: text.trim(), operations: Vec::new(), is_inside_abs_bars: false };
        parser.parse_sum()?;
        if parser.remaining_input.is_empty() { Ok(Self(parser.operations)) } else { Err(parser.build_syntax_error()) }
    }

    pub fn uses_y(&self) -> bool {
        self.0.iter().any(|operation| matches!(operation, Operation::Variable(1)))
    }

    /// Evaluates the formula at `point`, which is [x, y]. The result can be NaN or infinite.
    pub(super) fn evaluate_at(&self, point: [f64; 2]) -> f64 {
        // The top of the operand stack is stored separately from the rest.
        let mut top = 0.0;
        let mut stack = Vec::new();
        for operation in &self.0 {
            match *operation {
                Operation::Number(number) => stack.push(std::mem::replace(&mut top, number)),
                Operation::Variable(input_index) => stack.push(std::mem::replace(&mut top, point[input_index])),
                Operation::Unary(function) => top = function(top),
                Operation::Binary(function) => top = function(stack.pop().expect("operand stack underflow"), top),
            }
        }
        top
    }
}

struct Parser<'a> {
    remaining_input: &'a str,
    operations: Vec<Operation>,
    /// If true, a `|` after an operand closes the absolute value instead of opening another.
    is_inside_abs_bars: bool,
}

impl Parser<'_> {
    fn build_syntax_error(&self) -> Error {
        if self.remaining_input.is_empty() {
            return Error::new(t!("formula.unfinished"));
        }
        const MAX_EXCERPT_CHARACTERS: usize = 20;
        let remainder: String = self.remaining_input.chars().take(MAX_EXCERPT_CHARACTERS).collect();
        let function_names = FUNCTIONS.map(|(name, _)| name);
        Error::new(t!("formula.unexpected", remainder = remainder, functions = Text::join_parts(function_names, ", ")))
    }

    /// Consumes `token` and the whitespace after it. Returns false if the input does not start with `token`.
    fn consume_token(&mut self, token: &str) -> bool {
        let Some(remainder) = self.remaining_input.strip_prefix(token) else { return false };
        self.remaining_input = remainder.trim_start();
        true
    }

    /// Calls `parse_operand`, then appends `operation`.
    fn parse_and_emit(&mut self, parse_operand: fn(&mut Self) -> Result<()>, operation: Operation) -> Result<()> {
        parse_operand(self)?;
        self.operations.push(operation);
        Ok(())
    }

    fn parse_sum(&mut self) -> Result<()> {
        self.parse_product()?;
        loop {
            let operation = if self.consume_token("+") {
                Operation::Binary(|a, b| a + b)
            } else if self.consume_token("-") {
                Operation::Binary(|a, b| a - b)
            } else {
                return Ok(());
            };
            self.parse_and_emit(Self::parse_product, operation)?;
        }
    }

    fn parse_product(&mut self) -> Result<()> {
        self.parse_signed_factor()?;
        loop {
            let operation = if self.consume_token("/") {
                Operation::Binary(|a, b| a / b)
            } else if self.consume_token("*") || self.is_at_implicit_factor() {
                Operation::Binary(|a, b| a * b)
            } else {
                return Ok(());
            };
            self.parse_and_emit(Self::parse_signed_factor, operation)?;
        }
    }

    /// Whether a factor follows without an operator, as in 2x. A number does not qualify: x2 is probably a typo.
    fn is_at_implicit_factor(&self) -> bool {
        self.remaining_input.starts_with(|character: char| {
            character.is_ascii_alphabetic() || character == '(' || (character == '|' && !self.is_inside_abs_bars)
        })
    }

    fn parse_signed_factor(&mut self) -> Result<()> {
        if self.consume_token("-") {
            return self.parse_and_emit(Self::parse_signed_factor, Operation::Unary(|x| -x));
        }
        self.consume_token("+");
        self.parse_operand()?;
        if self.consume_token("^") {
            self.parse_and_emit(Self::parse_signed_factor, Operation::Binary(libm::pow))
        } else {
            Ok(())
        }
    }

    fn parse_operand(&mut self) -> Result<()> {
        if let Some((name, function)) = self.peek_function() {
            self.consume_token(name);
            return self.parse_function_call(function);
        }
        let operation = match () {
            _ if self.consume_token("(") => return self.parse_delimited(")"),
            _ if self.consume_token("|") => {
                return self.parse_and_emit(|parser| parser.parse_delimited("|"), Operation::Unary(f64::abs));
            }
            _ if self.consume_token("pi") => Operation::Number(PI),
            _ if self.consume_token("e") => Operation::Number(E),
            _ if self.consume_token("x") => Operation::Variable(0),
            _ if self.consume_token("y") => Operation::Variable(1),
            _ => Operation::Number(self.parse_number()?),
        };
        self.operations.push(operation);
        Ok(())
    }

    fn peek_function(&self) -> Option<(&'static str, UnaryFn)> {
        FUNCTIONS.into_iter().find(|(name, _)| self.remaining_input.starts_with(name))
    }

    /// Parses the text after a function name: an optional exponent, as in cos^2 x, and the argument.
    fn parse_function_call(&mut self, function: UnaryFn) -> Result<()> {
        let exponent = if self.consume_token("^") { Some(self.parse_number()?) } else { None };
        if self.consume_token("(") {
            self.parse_delimited(")")?;
        } else {
            self.parse_signed_factor()?;
            while self.is_at_implicit_factor() && self.peek_function().is_none() {
                self.parse_and_emit(Self::parse_signed_factor, Operation::Binary(|a, b| a * b))?;
            }
        }
        self.operations.push(Operation::Unary(function));
        self.operations.extend(
            exponent.into_iter().flat_map(|exponent| [Operation::Number(exponent), Operation::Binary(libm::pow)]),
        );
        Ok(())
    }

    fn parse_delimited(&mut self, closing_token: &str) -> Result<()> {
        let was_inside_abs_bars = std::mem::replace(&mut self.is_inside_abs_bars, closing_token == "|");
        self.parse_sum()?;
        self.is_inside_abs_bars = was_inside_abs_bars;
        if self.consume_token(closing_token) { Ok(()) } else { Err(self.build_syntax_error()) }
    }

    /// Parses the longest prefix that is an unsigned number: all of 1e-3, but only the 2 of 2exp(x).
    fn parse_number(&mut self) -> Result<f64> {
        let remainder = self.remaining_input;
        let max_length = remainder
            .find(|character: char| !character.is_ascii_digit() && !".e+-".contains(character))
            .unwrap_or(remainder.len());
        let longest_match = (1..=max_length).rev().find_map(|length| Some((length, remainder[..length].parse().ok()?)));
        let (length, number) =
            longest_match.filter(|_| !remainder.starts_with(['+', '-'])).ok_or_else(|| self.build_syntax_error())?;
        self.consume_token(&remainder[..length]);
        Ok(number)
    }
}

//! Parses and expands a quadratic function of 0/1 variables, such as `(x1 + x2 - 1)^2 - 3 x1 x3`.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::i18n::input::normalize_character;
use crate::limits::Limit;
use crate::settings::ValueSchema;
use crate::t;

/// Maps each monomial, as a sorted list of zero-based variable indices, to its coefficient.
pub type Polynomial = BTreeMap<Vec<usize>, f64>;

const MAX_NESTING_DEPTH: usize = 50;
/// The maximum number of characters of unparsed input that a syntax error quotes.
const MAX_EXCERPT_LENGTH: usize = 12;

/// Returns the expanded polynomial and the number of variables.
/// Returns an error for invalid syntax, a degree above 2, or a value above [`Limit::FORMULA_CHARACTERS`],
/// [`Limit::RECURRENT_UNITS`] (variable numbers) or [`ValueSchema::MAX_MAGNITUDE`] (coefficients).
pub fn parse_objective(input_text: &str) -> Result<(Polynomial, usize)> {
    Limit::FORMULA_CHARACTERS.check_count(input_text.chars().count())?;
    let formula = normalize_formula(input_text);
    let mut parser = Parser { remaining_input: &formula, variable_count: 0, nesting_depth: 0 };
    let polynomial = parser.parse_sum()?;
    if !parser.remaining_input.trim().is_empty() {
        return Err(parser.build_syntax_error());
    }
    if !polynomial.values().all(|coefficient| coefficient.abs() <= ValueSchema::MAX_MAGNITUDE) {
        return Err(Error::new(t!("quadratic.too_large")));
    }
    Ok((polynomial, parser.variable_count))
}

/// Converts full-width characters, mathematical notation and `**` to the lowercase ASCII syntax of [`Parser`].
fn normalize_formula(input_text: &str) -> String {
    let convert_character = |character: char| match character {
        '×' | '·' => '*',
        '₀'..='₉' => char::from(b'0' + (character as u32 - '₀' as u32) as u8),
        _ => normalize_character(character).to_ascii_lowercase(),
    };
    let formula: String = input_text.chars().map(convert_character).collect();
    formula.replace('²', "^2").replace("**", "^")
}

fn create_constant_polynomial(value: f64) -> Polynomial {
    [(Vec::new(), value)].into()
}

/// Returns an error if a term of the product has more than two distinct variables.
fn multiply_polynomials(left: &Polynomial, right: &Polynomial) -> Result<Polynomial> {
    let mut product = Polynomial::new();
    for (left_variables, left_coefficient) in left {
        for (right_variables, right_coefficient) in right {
            let mut variables = [&left_variables[..], right_variables].concat();
            variables.sort_unstable();
            // x² = x for a 0/1 variable.
            variables.dedup();
            if variables.len() > 2 {
                return Err(Error::new(t!("quadratic.degree")));
            }
            *product.entry(variables).or_default() += left_coefficient * right_coefficient;
        }
    }
    Ok(product)
}

/// A recursive descent parser.
struct Parser<'a> {
    remaining_input: &'a str,
    /// The highest one-based variable number parsed so far.
    variable_count: usize,
    nesting_depth: usize,
}

impl Parser<'_> {
    fn build_syntax_error(&self) -> Error {
        let excerpt: String = self.remaining_input.trim().chars().take(MAX_EXCERPT_LENGTH).collect();
        if excerpt.is_empty() {
            Error::new(t!("quadratic.unfinished"))
        } else {
            Error::new(t!("quadratic.unexpected", remainder = excerpt))
        }
    }

    /// Consumes `expected` and returns true if it is the next character after any whitespace.
    fn consume_char(&mut self, expected: char) -> bool {
        let Some(remainder) = self.remaining_input.trim_start().strip_prefix(expected) else { return false };
        self.remaining_input = remainder;
        true
    }

    /// Consumes the longest prefix that parses as a number of type `T`. A leading sign is a syntax error.
    fn parse_literal<T: FromStr>(&mut self) -> Result<T> {
        let input = self.remaining_input.trim_start();
        if input.starts_with(['+', '-']) {
            return Err(self.build_syntax_error());
        }
        let is_delimiter = |character: char| !character.is_ascii_digit() && !".e+-".contains(character);
        let max_length = input.find(is_delimiter).unwrap_or(input.len());
        let parse_prefix = |length: usize| Some((input[..length].parse().ok()?, &input[length..]));
        let (value, remainder) =
            (1..=max_length).rev().find_map(parse_prefix).ok_or_else(|| self.build_syntax_error())?;
        self.remaining_input = remainder;
        Ok(value)
    }

    fn parse_sum(&mut self) -> Result<Polynomial> {
        let mut sum = self.parse_product()?;
        // A minus sign is not consumed here: `parse_power` reads it as the sign of the next product.
        while self.consume_char('+') || self.remaining_input.trim_start().starts_with('-') {
            for (variables, coefficient) in self.parse_product()? {
                *sum.entry(variables).or_default() += coefficient;
            }
        }
        Ok(sum)
    }

    fn parse_product(&mut self) -> Result<Polynomial> {
        let mut product = self.parse_power()?;
        loop {
            let factor = if self.consume_char('/') {
                create_constant_polynomial(1.0 / self.parse_literal::<f64>()?)
            } else if self.consume_char('*') || self.remaining_input.trim_start().starts_with(['x', '(']) {
                self.parse_power()?
            } else {
                return Ok(product);
            };
            product = multiply_polynomials(&product, &factor)?;
        }
    }

    fn parse_power(&mut self) -> Result<Polynomial> {
        let sign = create_constant_polynomial(if self.consume_char('-') { -1.0 } else { 1.0 });
        let base = self.parse_atom()?;
        let exponent = if self.consume_char('^') { self.parse_literal::<u8>()? } else { 1 };
        (0..exponent).try_fold(sign, |power, _| multiply_polynomials(&power, &base))
    }

    /// Parses a variable, a number or a parenthesized sum.
    fn parse_atom(&mut self) -> Result<Polynomial> {
        if self.consume_char('x') {
            self.consume_char('_');
            let variable_number = self.parse_literal::<NonZeroUsize>()?.get();
            Limit::RECURRENT_UNITS.check_count(variable_number)?;
            self.variable_count = self.variable_count.max(variable_number);
            return Ok([(vec![variable_number - 1], 1.0)].into());
        }
        if self.nesting_depth == MAX_NESTING_DEPTH || !self.consume_char('(') {
            return self.parse_literal().map(create_constant_polynomial);
        }
        self.nesting_depth += 1;
        let sum = self.parse_sum()?;
        self.nesting_depth -= 1;
        if self.consume_char(')') { Ok(sum) } else { Err(self.build_syntax_error()) }
    }
}

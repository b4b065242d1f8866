//! Numeric expression trees, which can be printed, and evaluated to verify the printed result.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{DetailLimits, HighlightId};
use crate::i18n::{Text, number};
use crate::math::decimal::compute_exact_dot;
use crate::t;

/// A named function of one variable.
#[derive(Clone, Copy, Debug)]
pub struct UnaryFunction {
    /// Markup, such as `sgn` or `σ`.
    pub name: &'static str,
    pub apply: fn(f64) -> f64,
}

impl UnaryFunction {
    pub const EXP: Self = Self { name: "exp", apply: crate::math::exp };
    pub const SIGMOID: Self = Self { name: "σ", apply: crate::math::sigmoid };
    pub const TANH: Self = Self { name: "tanh", apply: crate::math::tanh };
    pub const SQRT: Self = Self { name: "√", apply: f64::sqrt };

    pub fn build_call(self, argument: impl Into<Expr>) -> Expr {
        Expr::Call(self, Box::new(argument.into()))
    }
}

/// An expression whose leaves are numeric values.
#[derive(Clone, Debug)]
pub enum Expr {
    Number(f64, Option<HighlightId>),
    Sum(Vec<Expr>),
    /// Printed as a subtraction if it is a term of a sum, other than the first.
    Negated(Box<Expr>),
    Product(Vec<Expr>),
    Quotient(Box<Expr>, Box<Expr>),
    Power(Box<Expr>, i32),
    Call(UnaryFunction, Box<Expr>),
    /// The terms of a long sum that are not printed individually.
    Elided {
        term_count: usize,
        total: f64,
    },
}

/// A number, operator or parenthesis of a printed expression.
#[derive(Clone, Debug)]
pub struct Token {
    pub text: Text,
    /// The unrounded value, if the token is a number.
    pub value: Option<f64>,
    pub highlight_id: Option<HighlightId>,
}

impl Expr {
    /// Creates a number that is highlighted together with everything else that has `highlight_id`.
    pub fn from_highlightable_value(value: f64, highlight_id: HighlightId) -> Self {
        Self::Number(value, Some(highlight_id))
    }

    /// Creates the sum of `terms`. Terms beyond `limits.max_terms` are combined into one [`Self::Elided`] term.
    pub fn build_sum(terms: impl IntoIterator<Item = Self>, limits: DetailLimits) -> Self {
        let mut terms = terms.into_iter();
        let mut displayed_terms: Vec<_> = terms.by_ref().take(limits.max_terms).collect();
        let elided_values: Vec<_> = terms.map(|term| term.compute_value()).collect();
        let term_count = elided_values.len();
        let total = compute_exact_dot(&elided_values, &vec![1.0; term_count]);
        displayed_terms.extend((term_count > 0).then_some(Self::Elided { term_count, total }));
        if displayed_terms.is_empty() { 0.0.into() } else { Self::Sum(displayed_terms) }
    }

    pub fn into_square(self) -> Self {
        Self::Power(Box::new(self), 2)
    }

    pub fn compute_value(&self) -> f64 {
        match self {
            Self::Number(value, _) | Self::Elided { total: value, .. } => *value,
            Self::Sum(terms) => terms.iter().map(Self::compute_value).sum(),
            Self::Negated(operand) => -operand.compute_value(),
            Self::Product(factors) => factors.iter().map(Self::compute_value).product(),
            Self::Quotient(numerator, denominator) => numerator.compute_value() / denominator.compute_value(),
            Self::Power(base, exponent) => base.compute_value().powi(*exponent),
            Self::Call(function, argument) => (function.apply)(argument.compute_value()),
        }
    }

    /// Prints the expression with numbers rounded to `decimal_places`.
    pub fn to_tokens(&self, decimal_places: usize) -> Vec<Token> {
        let mut printer = ExprPrinter { tokens: Vec::new(), decimal_places };
        printer.print_expr(self);
        printer.tokens
    }

    fn starts_with_minus(&self) -> bool {
        match self {
            Self::Number(value, _) => *value < 0.0,
            Self::Negated(_) => true,
            Self::Sum(terms) => terms.first().is_some_and(Self::starts_with_minus),
            Self::Product(factors) => matches!(factors.first(), Some(Self::Negated(_))),
            _ => false,
        }
    }

    /// Whether the expression needs parentheses as a factor or after a minus sign.
    fn needs_parentheses(&self) -> bool {
        self.starts_with_minus()
            || matches!(self, Self::Sum(terms) if terms.len() > 1 || terms.iter().any(Self::needs_parentheses))
    }
}

struct ExprPrinter {
    tokens: Vec<Token>,
    decimal_places: usize,
}

impl ExprPrinter {
    fn push_symbol(&mut self, markup: &str) {
        self.tokens.push(Token { text: Text::from_math(markup), value: None, highlight_id: None });
    }

    fn print_parenthesized_if(&mut self, needs_parentheses: bool, expr: &Expr) {
        if !needs_parentheses {
            return self.print_expr(expr);
        }
        self.push_symbol("(");
        self.print_expr(expr);
        self.push_symbol(")");
    }

    fn print_expr(&mut self, expr: &Expr) {
        let is_atom = |expr: &Expr| matches!(expr, Expr::Number(..) | Expr::Call(..)) && !expr.needs_parentheses();
        match expr {
            Expr::Number(value, highlight_id) => {
                let text = number::format_fixed(*value, self.decimal_places).into();
                self.tokens.push(Token { text, value: Some(*value), highlight_id: *highlight_id });
            }
            Expr::Elided { term_count, total } => {
                let total_text = number::format_fixed(*total, self.decimal_places);
                let text = t!("explain.elided_terms", count = *term_count, total = total_text);
                self.tokens.push(Token { text, value: Some(*total), highlight_id: None });
            }
            Expr::Sum(terms) => {
                for (index, term) in terms.iter().enumerate() {
                    match term {
                        _ if index == 0 => self.print_expr(term),
                        Expr::Negated(operand) => {
                            self.push_symbol(" − ");
                            self.print_parenthesized_if(operand.needs_parentheses(), operand);
                        }
                        _ => {
                            self.push_symbol(" + ");
                            self.print_parenthesized_if(term.starts_with_minus(), term);
                        }
                    }
                }
            }
            Expr::Negated(operand) => {
                self.push_symbol("−");
                self.print_parenthesized_if(operand.needs_parentheses(), operand);
            }
            Expr::Product(factors) => {
                for (index, factor) in factors.iter().enumerate() {
                    if index > 0 {
                        self.push_symbol("×");
                    }
                    let is_leading_negation = index == 0 && matches!(factor, Expr::Negated(_));
                    self.print_parenthesized_if(factor.needs_parentheses() && !is_leading_negation, factor);
                }
            }
            Expr::Quotient(numerator, denominator) => {
                self.print_parenthesized_if(numerator.needs_parentheses(), numerator);
                self.push_symbol(" / ");
                self.print_parenthesized_if(!is_atom(denominator), denominator);
            }
            Expr::Power(base, exponent) => {
                self.print_parenthesized_if(!is_atom(base), base);
                self.push_symbol(&format!("^{{{}}}", number::format_fixed(f64::from(*exponent), 0)));
            }
            Expr::Call(function, argument) => {
                self.push_symbol(function.name);
                self.print_parenthesized_if(true, argument);
            }
        }
    }
}

impl From<f64> for Expr {
    fn from(value: f64) -> Self {
        Self::Number(value, None)
    }
}

impl<T: Into<Expr>> Add<T> for Expr {
    type Output = Self;

    fn add(self, term: T) -> Self {
        let mut terms = if let Self::Sum(terms) = self { terms } else { vec![self] };
        terms.push(term.into());
        Self::Sum(terms)
    }
}

impl<T: Into<Expr>> Sub<T> for Expr {
    type Output = Self;

    fn sub(self, term: T) -> Self {
        self.add(term.into().neg())
    }
}

impl<T: Into<Expr>> Mul<T> for Expr {
    type Output = Self;

    fn mul(self, factor: T) -> Self {
        let mut factors = if let Self::Product(factors) = self { factors } else { vec![self] };
        factors.push(factor.into());
        Self::Product(factors)
    }
}

impl<T: Into<Expr>> Div<T> for Expr {
    type Output = Self;

    fn div(self, divisor: T) -> Self {
        Self::Quotient(Box::new(self), Box::new(divisor.into()))
    }
}

impl Neg for Expr {
    type Output = Self;

    fn neg(self) -> Self {
        Self::Negated(Box::new(self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::i18n::Language;

    fn format_expr(expr: &Expr) -> String {
        expr.to_tokens(4).iter().map(|token| token.text.localize_string(Language::En)).collect()
    }

    #[test]
    fn negative_operands_are_parenthesized() {
        let expr = Expr::from(-1.0) - -2.0 + Expr::from(-3.0) * 4.0;
        assert_eq!(format_expr(&expr), "−1 − (−2) + (−3)×4");
    }

    #[test]
    fn nested_sums_are_parenthesized() {
        let expr = (Expr::from(1.0) - 2.0) * 3.0 - (Expr::from(4.0) + 5.0);
        assert_eq!(format_expr(&expr), "(1 − 2)×3 − (4 + 5)");
    }

    #[test]
    fn non_atomic_bases_and_denominators_are_parenthesized() {
        let expr = Expr::from(-2.0).into_square() / (Expr::from(2.0) * 3.0);
        assert_eq!(format_expr(&expr), "(−2)² / (2×3)");
    }

    #[test]
    fn elided_terms_contribute_their_total() {
        let terms = (1..=100).map(|value| f64::from(value).into());
        let sum = Expr::build_sum(terms, DetailLimits { max_equations: 1, max_terms: 2 });
        assert_eq!(sum.compute_value(), 5050.0);
        assert_eq!(format_expr(&sum), "1 + 2 + [98 more: 5047]");
    }
}

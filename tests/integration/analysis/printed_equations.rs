//! Parses each equation from its plain-text form and re-evaluates it in interval arithmetic.

use neurostep::experiment::examples;
use neurostep::explain::{DetailLimits, Equation, Expr, UnaryFunction, plain_text};
use neurostep::i18n::{Language, Text};

use crate::support::load_example_run;

/// The lower and upper bound of the values that round to a printed number.
type Interval = [f64; 2];

/// The smallest interval that contains all `values`.
fn compute_enclosing_interval(values: impl IntoIterator<Item = f64>) -> Interval {
    values.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[min, max], value| [min.min(value), max.max(value)])
}

fn apply_binary_operation(left: Interval, right: Interval, operation: fn(f64, f64) -> f64) -> Interval {
    compute_enclosing_interval(left.into_iter().flat_map(|a| right.map(|b| operation(a, b))))
}

/// The image of an interval under `function`, which must be monotonic on each side of 0.
fn apply_unary_function([min, max]: Interval, function: impl Fn(f64) -> f64) -> Interval {
    compute_enclosing_interval([min, max, 0f64.clamp(min, max)].map(function))
}

/// A recursive-descent parser that evaluates as it parses.
struct IntervalParser<'a> {
    remaining_text: &'a str,
    /// The functions that the equation calls. The parser matches their names in the text and applies them.
    functions: Vec<UnaryFunction>,
    /// Half a unit in the last printed decimal place.
    rounding_error: f64,
}

impl IntervalParser<'_> {
    /// Advances past `prefix` if it is next, and returns whether it was.
    fn consume_prefix(&mut self, prefix: &str) -> bool {
        let Some(remaining_text) = self.remaining_text.strip_prefix(prefix) else { return false };
        self.remaining_text = remaining_text;
        true
    }

    fn parse_sum(&mut self) -> Interval {
        let mut sum = self.parse_product();
        loop {
            if self.consume_prefix(" + ") {
                sum = apply_binary_operation(sum, self.parse_product(), |a, b| a + b);
            } else if self.consume_prefix(" − ") {
                sum = apply_binary_operation(sum, self.parse_product(), |a, b| a - b);
            } else {
                return sum;
            }
        }
    }

    fn parse_product(&mut self) -> Interval {
        let mut product = self.parse_power();
        loop {
            if self.consume_prefix("×") {
                product = apply_binary_operation(product, self.parse_power(), |a, b| a * b);
            } else if self.consume_prefix(" / ") {
                product = apply_binary_operation(product, self.parse_power(), |a, b| a / b);
            } else {
                return product;
            }
        }
    }

    fn parse_power(&mut self) -> Interval {
        if self.consume_prefix("−") {
            return apply_unary_function(self.parse_power(), |value| -value);
        }
        let base = self.parse_atom();
        let exponent_sign = if self.consume_prefix("⁻") { -1 } else { 1 };
        let mut exponent = None;
        while let Some(digit) = "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|digit| self.consume_prefix(&digit.to_string()))
        {
            exponent = Some(10 * exponent.unwrap_or(0) + digit as i32);
        }
        apply_unary_function(base, |value| value.powi(exponent_sign * exponent.unwrap_or(1)))
    }

    /// Parses a sum followed by `closing_bracket`.
    fn parse_group(&mut self, closing_bracket: &str) -> Interval {
        let sum = self.parse_sum();
        assert!(self.consume_prefix(closing_bracket), "expected {closing_bracket:?} at {:?}", self.remaining_text);
        sum
    }

    fn parse_atom(&mut self) -> Interval {
        for function in self.functions.clone() {
            let call_prefix = Text::from_math(function.name).localize_string(Language::En) + "(";
            if self.consume_prefix(&call_prefix) {
                return apply_unary_function(self.parse_group(")"), function.apply);
            }
        }
        if self.consume_prefix("(") {
            return self.parse_group(")");
        }
        // Elided terms are printed as `[N more: SUM]`.
        if self.consume_prefix("[") {
            self.remaining_text = self.remaining_text.split_once(": ").unwrap().1;
            return self.parse_group("]");
        }
        self.parse_number()
    }

    fn parse_number(&mut self) -> Interval {
        let text = self.remaining_text;
        let is_in_number = |&(offset, character): &(usize, char)| {
            // The character after `e` is the exponent's sign or first digit.
            character.is_ascii_digit() || ".e".contains(character) || text[..offset].ends_with('e')
        };
        let end = text.char_indices().find(|entry| !is_in_number(entry)).map_or(text.len(), |(offset, _)| offset);
        let (literal, remaining_text) = text.split_at(end);
        let value: f64 = literal.replace('−', "-").parse().unwrap_or_else(|_| panic!("expected a number at {text:?}"));
        self.remaining_text = remaining_text;
        // Only an exact zero is printed as 0, and the rounding error of scientific notation is relative.
        let is_relative = value == 0.0 || literal.contains('e');
        let tolerance = if is_relative { 10.0 * self.rounding_error * value } else { self.rounding_error };
        [value - tolerance, value + tolerance]
    }
}

fn collect_functions(expression: &Expr) -> Vec<UnaryFunction> {
    match expression {
        Expr::Sum(operands) | Expr::Product(operands) => operands.iter().flat_map(collect_functions).collect(),
        Expr::Negated(operand) | Expr::Power(operand, _) => collect_functions(operand),
        Expr::Quotient(numerator, denominator) => {
            [collect_functions(numerator), collect_functions(denominator)].concat()
        }
        Expr::Call(function, argument) => [vec![*function], collect_functions(argument)].concat(),
        _ => Vec::new(),
    }
}

/// Prints `equation` with `decimal_places`. Returns a description of the mismatch if the intervals of its printed
/// operands and its printed result do not overlap.
fn find_printed_mismatch(equation: &Equation, decimal_places: usize) -> Option<String> {
    let line = plain_text::format_equation(equation, decimal_places, Language::En).replace(" ← ", " = ");
    let mut sides = line.rsplit(" = ").map(|side| {
        let mut parser = IntervalParser {
            remaining_text: side,
            functions: collect_functions(&equation.expression),
            rounding_error: 0.5 * 0.1f64.powi(decimal_places as i32),
        };
        let interval = parser.parse_sum();
        assert_eq!(parser.remaining_text, "", "{line}");
        interval
    });
    let result = sides.next().unwrap();
    let operands = sides.next().unwrap();
    let tolerance = 1e-12 * result[1].abs().max(1.0);
    let has_overlap = operands[0] <= result[1] + tolerance && result[0] <= operands[1] + tolerance;
    (!has_overlap).then(|| format!("{line}: the operands evaluate to {operands:?}, the result to {result:?}"))
}

#[test]
fn printed_operands_of_every_equation_evaluate_to_printed_result() {
    for example in examples::list_examples() {
        let mut run = load_example_run(example.name, &[]);
        let epoch_length = run.get_step_counter().get_epoch_length() as u64;
        let mut equation_count = 0;
        for step in [1, 2, 3, epoch_length, 2 * epoch_length] {
            run.seek_to_step(step);
            let explanation = run.get_last_transition().unwrap().build_explanation(DetailLimits::PANEL);
            let equations = explanation.phases.iter().flat_map(|phase| &phase.equations);
            for equation in equations.filter(|equation| !matches!(equation.expression, Expr::Number(..))) {
                for decimal_places in [4, 9] {
                    assert_eq!(find_printed_mismatch(equation, decimal_places), None, "{}", example.name);
                }
                equation_count += 1;
            }
        }
        assert_ne!(equation_count, 0, "{} has no equations with operands", example.name);
    }
}

#[test]
fn interval_parser_detects_incorrect_last_digit() {
    let expression = (Expr::from(0.5) - -0.25).into_square() * UnaryFunction::TANH.build_call(1.0) / 2.0;
    let result = expression.compute_value();
    assert_eq!(find_printed_mismatch(&Equation::new("y", "", expression.clone(), result), 4), None);
    assert_ne!(find_printed_mismatch(&Equation::new("y", "", expression, result + 0.0004), 4), None);
}

//! Equations, symbols and highlight IDs shared by the explanations of the recurrent models.

use super::WeightSource;
use crate::explain::{DetailLimits, Equation, Expr, HighlightId};

pub fn get_unit_highlight_id(unit: usize) -> HighlightId {
    HighlightId::Unit { layer: 0, unit }
}

pub fn get_weight_highlight_id(unit: usize, input: usize) -> HighlightId {
    HighlightId::Weight { layer: 0, unit, input }
}

pub fn get_threshold_highlight_id(unit: usize) -> HighlightId {
    HighlightId::Bias { layer: 0, unit }
}

/// Returns the markup for `name` with the one-based number of `unit` as its subscript, such as x₃.
pub fn format_unit_symbol(name: &str, unit: usize) -> String {
    format!("{name}_{{{}}}", unit + 1)
}

/// Returns the markup for a weight, such as w₁₂. A comma separates the subscripts if either has several digits.
pub fn format_weight_symbol(unit: usize, input: usize) -> String {
    /// Displayed as the one-based number 9.
    const MAX_SINGLE_DIGIT_INDEX: usize = 8;
    let separator = if unit.max(input) <= MAX_SINGLE_DIGIT_INDEX { "" } else { "," };
    format!("w_{{{}{separator}{}}}", unit + 1, input + 1)
}

/// Builds net_i = Σ w_ij x_j − θ_i for i = `unit`, with x = `outputs`.
/// A zero weight is omitted on the diagonal, and everywhere if there are more than `detail_limits.max_terms` units.
pub fn build_net_input_equation(
    weights: &dyn WeightSource,
    outputs: &[f64],
    unit: usize,
    net_input: f64,
    detail_limits: DetailLimits,
) -> Equation {
    let is_short_sum = outputs.len() <= detail_limits.max_terms;
    let is_included = |&input: &usize| (is_short_sum && input != unit) || weights.get_weight(unit, input) != 0.0;
    let build_product = |input: usize| {
        Expr::from_highlightable_value(weights.get_weight(unit, input), get_weight_highlight_id(unit, input))
            * Expr::from_highlightable_value(outputs[input], get_unit_highlight_id(input))
    };
    let mut expression = Expr::build_sum((0..outputs.len()).filter(is_included).map(build_product), detail_limits);
    let mut formula = format!("Σ w_{{{},j}} x_{{j}}", unit + 1);
    let threshold = weights.get_threshold(unit);
    if threshold != 0.0 {
        expression = expression - Expr::from_highlightable_value(threshold, get_threshold_highlight_id(unit));
        formula += &format!(" − {}", format_unit_symbol("θ", unit));
    }
    Equation::new(format_unit_symbol("net", unit), formula, expression, net_input)
        .with_highlight_id(get_unit_highlight_id(unit))
}

/// Builds the equations for ΔE and the new E after the output of `unit` changes by `output_change`.
/// `weights` must be symmetric.
pub fn build_energy_change_equations(
    weights: &dyn WeightSource,
    unit: usize,
    output_change: f64,
    net_input: f64,
    [energy_before, energy_after]: [f64; 2],
) -> [Equation; 2] {
    let change_symbol = format_unit_symbol("Δx", unit);
    let build_change_expr = || Expr::from_highlightable_value(output_change, get_unit_highlight_id(unit));
    let mut formula = format!("−{change_symbol} {}", format_unit_symbol("net", unit));
    let mut expression = -build_change_expr() * net_input;
    let self_weight = weights.get_weight(unit, unit);
    if self_weight != 0.0 {
        let self_weight_expr = Expr::from_highlightable_value(self_weight, get_weight_highlight_id(unit, unit));
        formula += &format!(" − ½ {} {change_symbol}^{{2}}", format_weight_symbol(unit, unit));
        expression = expression - Expr::from(0.5) * self_weight_expr * build_change_expr().into_square();
    }
    let energy_change = energy_after - energy_before;
    [
        Equation::new("ΔE", formula, expression, energy_change),
        Equation::new("E", "E + ΔE", Expr::from(energy_before) + energy_change, energy_after).with_assignment_arrow(),
    ]
}

//! Tables that compare annealing with greedy descent, and that map a problem's terms to weights and thresholds.

use super::{OFF_VALUE, get_boltzmann_model, get_score_label, is_annealing};
use crate::i18n::{Text, number, truncate_list};
use crate::models::boltzmann::{Boltzmann, Problem, Solution};
use crate::models::common::recurrent::WeightSource;
use crate::models::common::recurrent::equations::{
    format_unit_symbol, format_weight_symbol, get_threshold_highlight_id, get_weight_highlight_id,
};
use crate::t;
use crate::views::recurrent::format_state;
use crate::views::{RedrawPolicy, Table, TableCell, View, ViewContent, ViewContext, ViewLocation};

pub const DESCENT_COMPARISON_VIEW: View = View {
    is_available: is_annealing,
    redraw_policy: RedrawPolicy::Background,
    ..View::new("against-descent", ViewLocation::SidePanel, build_descent_comparison_table)
};
pub const PROBLEM_MAPPING_VIEW: View = View {
    is_available: |context| !matches!(get_boltzmann_model(context).problem, Problem::Energy),
    redraw_policy: RedrawPolicy::Background,
    ..View::new("mapping", ViewLocation::SidePanel, build_problem_mapping_table)
};

fn build_descent_comparison_table(context: &ViewContext) -> ViewContent {
    const MAX_DISPLAYED_UNITS: usize = 20;
    let model = get_boltzmann_model(context);
    let state = &context.get_instance::<Boltzmann>().state;
    let best_solution = model.get_best_visited_solution(state);
    let greedy_solution = model.get_greedy_solution();
    let build_row = |row_name: &str, solution: &Solution| {
        let score = number::format_fixed(model.problem.compute_score(solution.energy), 4);
        let state_text = format_state(&solution.unit_states, OFF_VALUE);
        let truncated_text = truncate_list(state_text.chars().map(String::from), MAX_DISPLAYED_UNITS).concat();
        [t!(format!("boltzmann.row.{row_name}")), score.into(), truncated_text.into()]
    };
    let mut rows = vec![
        build_row("start", &model.create_solution(&model.initial_unit_states)),
        build_row("descent", greedy_solution),
        build_row("now", &model.create_solution(&state.unit_states)),
        build_row("best", &best_solution),
    ];
    rows.extend(model.get_optimal_solution().map(|optimum| build_row("optimum", optimum)));
    let is_greedy_suboptimal = greedy_solution.is_worse_than(model.get_optimal_solution().unwrap_or(&best_solution));
    let caption = t!(if is_greedy_suboptimal { "boltzmann.descent.stuck" } else { "boltzmann.descent.fine" });
    let headers = vec![Text::Empty, get_score_label(context), Text::from_math("x")];
    let table = Table::new(headers, rows.len(), move |row, column| TableCell::new(rows[row][column].clone()));
    Table { caption, ..table }.into()
}

/// Builds one row for each nonzero weight, then one for each threshold, with the problem term that defines it.
fn build_problem_mapping_table(context: &ViewContext) -> ViewContent {
    let model = context.get_instance::<Boltzmann>().model.clone();
    let unit_count = model.count_units();
    let is_max_cut = matches!(model.problem, Problem::MaxCut(_));
    let pairs = (0..unit_count).flat_map(|unit| (unit + 1..unit_count).map(move |input| (unit, input)));
    let connected_pairs: Vec<_> =
        pairs.filter(|&(unit, input)| model.net_input_evaluator.get_weight(unit, input) != 0.0).collect();
    let caption = match model.problem {
        Problem::Quadratic { constant } => t!("boltzmann.mapping.objective", constant = constant),
        _ => t!("boltzmann.mapping.cut"),
    };
    let headers = vec![t!("boltzmann.mapping.part"), t!("boltzmann.mapping.becomes")];
    let table = Table::new(headers, connected_pairs.len() + unit_count, move |row, column| {
        let format_term = |coefficient: f64, variables: String| {
            Text::from_math(format!("{} {variables}", number::format_fixed(coefficient, 4)))
        };
        let (term, symbol, value, highlight_id) = match connected_pairs.get(row) {
            Some(&(a, b)) => {
                let weight = model.net_input_evaluator.get_weight(a, b);
                let term = if is_max_cut {
                    t!("boltzmann.mapping.edge", a = a + 1, b = b + 1, weight = -weight / 2.0)
                } else {
                    format_term(-weight, format_unit_symbol("x", a) + &format_unit_symbol("x", b))
                };
                (term, format_weight_symbol(a, b), weight, get_weight_highlight_id(a, b))
            }
            None => {
                let unit = row - connected_pairs.len();
                let threshold = model.net_input_evaluator.get_threshold(unit);
                let term = if is_max_cut {
                    t!("boltzmann.mapping.node", node = unit + 1, total = -threshold)
                } else {
                    format_term(threshold, format_unit_symbol("x", unit))
                };
                (term, format_unit_symbol("θ", unit), threshold, get_threshold_highlight_id(unit))
            }
        };
        let parameter = t!("tip.value", name = Text::from_math(symbol), value = number::format_fixed(value, 4));
        TableCell::new(if column == 0 { term } else { parameter }).with_highlight_id(highlight_id)
    });
    Table { caption, ..table }.into()
}

//! Tables of the stability of the stored patterns, and of the convergence conditions.

use super::{get_hopfield_model, has_patterns};
use crate::data::patterns::compute_overlap;
use crate::explain::HighlightId;
use crate::i18n::{Text, number};
use crate::models::Change;
use crate::models::hopfield::convergence::ConvergenceGuarantee;
use crate::models::hopfield::{Hopfield, HopfieldSettings, UpdateMode};
use crate::t;
use crate::views::{Action, RedrawPolicy, Table, TableCell, View, ViewContent, ViewContext, ViewLocation};

pub const STABILITY_VIEW: View = View {
    is_available: has_patterns,
    redraw_policy: RedrawPolicy::Background,
    ..View::new("stored", ViewLocation::SidePanel, build_stability_table)
};
pub const THEOREMS_VIEW: View = View {
    redraw_policy: RedrawPolicy::Background,
    ..View::new("theorems", ViewLocation::SidePanel, build_theorem_table)
};

/// Builds one row per stored pattern. Clicking a row restarts the run from that pattern.
fn build_stability_table(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Hopfield>().clone();
    let model = instance.model.clone();
    let headers = ["pattern", "overlap", "fixed"].map(|name| t!(format!("hopfield.column.{name}"))).to_vec();
    let table = Table::new(headers, model.get_pattern_stability().len(), move |pattern_index, column| {
        let stability = &instance.model.get_pattern_stability()[pattern_index];
        let text = match column {
            0 => (pattern_index + 1).into(),
            1 => {
                let pattern = &instance.model.patterns.stored_patterns[pattern_index];
                number::format_fixed(compute_overlap(pattern, &instance.state.unit_states), 4).into()
            }
            _ if stability.is_fixed_point() => t!("hopfield.yes"),
            _ if stability.opposite_sign_units.is_empty() => {
                t!("hopfield.no.tied", count = stability.zero_net_input_units.len())
            }
            _ => t!(
                "hopfield.no.opposed",
                count = stability.opposite_sign_units.len() + stability.zero_net_input_units.len()
            ),
        };
        TableCell::new(text).with_highlight_id(HighlightId::Pattern(pattern_index))
    });
    let restart_from_pattern = move |pattern_index: usize| {
        let probe = model.patterns.serialize_pattern(&model.patterns.stored_patterns[pattern_index]);
        vec![Action::change_setting(HopfieldSettings::KEYS.probe.name, probe), Change::Restart.into()]
    };
    table.with_click_handler(restart_from_pattern).into()
}

/// Builds one row per convergence condition, then one row per update mode with the resulting guarantee.
fn build_theorem_table(context: &ViewContext) -> ViewContent {
    const CONDITION_ROW_COUNT: usize = 3;
    let model = get_hopfield_model(context);
    let conditions = model.compute_convergence_conditions();
    let update_mode = model.settings.update_mode;
    let format_condition = |is_satisfied: Option<bool>| match is_satisfied {
        Some(true) => t!("hopfield.yes"),
        Some(false) => t!("hopfield.no"),
        None => t!("hopfield.too_large"),
    };
    let format_guarantee = |mode: UpdateMode| match conditions.get_guarantee(mode) {
        ConvergenceGuarantee::FixedPoint => t!("hopfield.promise.settles"),
        ConvergenceGuarantee::FixedPointOrTwoCycle => t!("hopfield.promise.alternates"),
        ConvergenceGuarantee::None => t!("hopfield.promise.nothing"),
    };
    let rows: [[Text; 2]; 5] = [
        [t!("hopfield.condition.symmetric"), format_condition(Some(conditions.is_symmetric))],
        [t!("hopfield.condition.diagonal"), format_condition(Some(conditions.has_nonnegative_diagonal))],
        [t!("hopfield.condition.definite"), format_condition(conditions.is_positive_semidefinite)],
        [t!("hopfield.so.async"), format_guarantee(UpdateMode::Async)],
        [t!("hopfield.so.sync"), format_guarantee(UpdateMode::Sync)],
    ];
    let headers = vec![t!("hopfield.column.condition"), t!("hopfield.column.this")];
    let table = Table::new(headers, rows.len(), move |row, column| TableCell::new(rows[row][column].clone()));
    let caption = t!(format!("hopfield.theorem.{}", update_mode.as_str()));
    Table { caption, current_row: Some(CONDITION_ROW_COUNT + update_mode as usize), ..table }.into()
}

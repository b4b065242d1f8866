//! The step table: one row per step, with a column for each intermediate value of that step.

use std::sync::atomic::Ordering::Relaxed;

use super::{Action, RedrawPolicy, Table, TableCell, View, ViewContent, ViewContext, ViewLocation};
use crate::explain::DetailLimits;
use crate::figure::Figure;
use crate::t;

pub const VIEW: View =
    View { redraw_policy: RedrawPolicy::Background, ..View::new("steps", ViewLocation::SidePanel, build_step_table) };

/// The table holds the page that contains the current step, plus half a page before and after it.
const STEPS_PER_PAGE: u64 = 64;

fn build_step_table(context: &ViewContext) -> ViewContent {
    let mut run = context.run.clone();
    let current_step = run.get_step_count();
    let page_start = current_step / STEPS_PER_PAGE * STEPS_PER_PAGE;
    let first_step = page_start.saturating_sub(STEPS_PER_PAGE / 2).max(1);
    let last_step = run.get_max_reached_step().min(page_start + STEPS_PER_PAGE + STEPS_PER_PAGE / 2);
    let rows: Vec<_> = (first_step..=last_step)
        .take_while(|_| !context.cancellation_flag.load(Relaxed))
        .filter_map(|step| {
            run.seek_to_step(step);
            let explanation =
                run.get_last_transition()?.build_explanation(DetailLimits { max_equations: 0, max_terms: 0 });
            Some(explanation.step_table_row)
        })
        .collect();
    let Some(first_row) = rows.first() else { return Figure::from_message(t!("steps.none")).into() };

    let mut column_headers = vec![t!("steps.step")];
    column_headers.extend(first_row.iter().map(|(header, _)| header.clone()));
    let table = Table::new(column_headers, rows.len(), move |row, column| match column {
        0 => TableCell::new(first_step + row as u64),
        _ => rows[row].get(column - 1).map(|(_, cell)| TableCell::new(cell.to_text(4))).unwrap_or_default(),
    });
    let table = table.with_click_handler(move |row| vec![Action::Seek(first_step + row as u64)]);
    let current_row = current_step.checked_sub(first_step).map(|row| row as usize);
    Table { current_row, ..table }.into()
}

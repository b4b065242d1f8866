//! Diagnostics for labels and divergence, shared by the supervised models.

use std::collections::HashMap;

use crate::data::edit::RowChange;
use crate::data::{Dataset, ScalingMethod};
use crate::i18n::Text;
use crate::models::{Change, DataSettings, Diagnostic};
use crate::t;

/// Up to about one label conflict in this many rows is tolerated: large noisy datasets always contain a few.
const ROWS_PER_TOLERATED_CONFLICT: usize = 200;

/// Detects a training set with only one class, or with identical inputs that have different labels.
pub fn diagnose_labels(data: &Dataset) -> Option<Diagnostic> {
    let rows = &data.train;
    if rows.is_empty() || !data.is_labeled() {
        return None;
    }
    if (1..rows.count_rows()).all(|row| rows.get_class_index(row) == rows.get_class_index(0)) {
        let class_name = &data.header.class_names[rows.get_class_index(0)?];
        return Some(Diagnostic::new("one-class", t!("diagnostic.one_class", class = class_name)));
    }

    let mut first_row_by_inputs = HashMap::with_capacity(rows.count_rows());
    let find_conflict = |row: usize| {
        // Adding 0 normalizes −0 to +0, so that both have the same bits.
        let input_bits: Vec<_> = rows.get_row_inputs(row).iter().map(|x| (x + 0.0).to_bits()).collect();
        let first_row = *first_row_by_inputs.entry(input_bits).or_insert(row);
        (rows.get_class_index(first_row) != rows.get_class_index(row)).then_some((first_row, row))
    };
    let conflicts: Vec<_> = (0..rows.count_rows()).filter_map(find_conflict).collect();
    if conflicts.len() < rows.count_rows() / ROWS_PER_TOLERATED_CONFLICT {
        return None;
    }
    let &(first_row, second_row) = conflicts.first()?;
    let message = t!(
        "diagnostic.contradiction",
        first = first_row + 1,
        second = second_row + 1,
        inputs = Text::format_tuple(rows.get_row_inputs(first_row))
    );
    let removal = Change::EditRows(RowChange::Remove(vec![rows.get_row_id(second_row)]));
    Some(Diagnostic::new("contradiction", message).with_fix(t!("fix.erase_sample", sample = second_row + 1), [removal]))
}

/// Reports divergence in the step after `completed_step_count`. The suggested fixes are `rate_reduction`, which must
/// lower the learning rate, and standardization if the data are unscaled.
pub fn build_divergence_diagnostic(
    completed_step_count: u64,
    scaling_method: ScalingMethod,
    rate_reduction: Change,
) -> Diagnostic {
    let diagnostic = Diagnostic::new("diverged", t!("diagnostic.diverged", step = completed_step_count + 1))
        .with_fix(t!("fix.lower_rate"), [rate_reduction, Change::Restart]);
    if scaling_method != ScalingMethod::None {
        return diagnostic;
    }
    diagnostic.with_fix(t!("fix.scale"), [Change::set_setting(DataSettings::KEYS.scale, ScalingMethod::Standard)])
}

//! Assignment of a role to each column: label, input or excluded.

use super::cell::normalize_name;
use super::column::ColumnProfile;
use super::{
    ColumnReport, ColumnRole, ExclusionReason, ImportOptions, LabelKind, LearningParadigm, resolve_name_or_number,
};
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::settings::SettingValue;
use crate::t;

const LABEL_NAMES: &[&str] = &[
    "class",
    "label",
    "target",
    "species",
    "category",
    "diagnosis",
    "outcome",
    "类别",
    "标签",
    "分类",
    "种类",
    "类",
    "好瓜",
];
const TARGET_NAMES: &[&str] = &["y", "d", "z", "target", "output", "目标", "目标值", "输出"];
const IDENTIFIER_NAMES: &[&str] = &[
    "id",
    "no",
    "#",
    "index",
    "idx",
    "row",
    "rowid",
    "sample",
    "unnamed: 0",
    "编号",
    "序号",
    "学号",
    "样本",
    "样本号",
];
/// A text column whose values are all distinct is an identifier if it has at least this many.
const MIN_UNIQUE_TEXT_VALUES: usize = 4;
/// A text column whose values are mostly distinct is an identifier if it has more distinct values than this.
const MAX_MOSTLY_DISTINCT_VALUES: usize = 10;
/// Up to this many distinct integers can be class codes regardless of the gaps between them.
const MAX_NONCONSECUTIVE_CLASSES: usize = 5;
/// An integer column with more distinct values is treated as a quantity, unless its name identifies it as a label.
const MAX_INTEGER_CLASSES: usize = 20;

/// Sets the `role` of each of `reports`. Returns an error if `options` names an unknown column or several class
/// columns. The inferred input roles are written first, so that the preview can display them after an error.
pub fn assign_roles(
    columns: &[ColumnProfile],
    options: &ImportOptions,
    paradigm: LearningParadigm,
    reports: &mut [ColumnReport],
) -> Result<()> {
    let exclusions = list_exclusions(columns);
    for ((report, column), exclusion) in reports.iter_mut().zip(columns).zip(&exclusions) {
        report.role = exclusion.map_or_else(|| get_input_role(column), ColumnRole::Excluded);
    }

    let keys = ImportOptions::KEYS;
    let resolve_indices = |key: &str, selectors: &[SettingValue]| -> Result<Vec<_>> {
        let names = reports.iter().map(|report| report.name.as_str());
        selectors.iter().map(|selector| resolve_name_or_number(key, selector, names.clone())).collect()
    };
    let input_indices = match &options.input_columns {
        Some(selectors) => Some(resolve_indices(keys.input_columns.name, selectors)?),
        None => None,
    };
    let label_indices = match &options.label_columns {
        SettingValue::Unset => {
            infer_label_column(columns, &exclusions, input_indices.as_deref(), paradigm).into_iter().collect()
        }
        SettingValue::List(selectors) => resolve_indices(keys.label_columns.name, selectors)?,
        selector => resolve_indices(keys.label_columns.name, std::slice::from_ref(selector))?,
    };
    for (index, (report, column)) in reports.iter_mut().zip(columns).enumerate() {
        if label_indices.contains(&index) {
            let is_class = match options.label_kind {
                Some(label_kind) => label_kind == LabelKind::Class,
                None => label_indices.len() == 1 && (!column.is_numeric || has_integer_classes(column)),
            };
            report.role = if is_class { ColumnRole::Class } else { ColumnRole::Target };
        } else if let Some(input_indices) = &input_indices {
            report.role = if input_indices.contains(&index) {
                get_input_role(column)
            } else {
                ColumnRole::Excluded(exclusions[index].unwrap_or(ExclusionReason::NotSelected))
            };
        }
    }
    if label_indices.len() > 1 && options.label_kind == Some(LabelKind::Class) {
        return Err(Error::from_key(keys.label_columns, t!("table.one_class_column")));
    }
    Ok(())
}

/// Returns for each of `columns` the reason to exclude it by default, or `None` if it is usable.
fn list_exclusions(columns: &[ColumnProfile]) -> Vec<Option<ExclusionReason>> {
    let mut exclusions: Vec<_> =
        columns.iter().enumerate().map(|(index, column)| find_exclusion_reason(column, index)).collect();
    // The only input of a tabulated function can be 1, 2, 3, …, which would otherwise be excluded as an identifier.
    if exclusions.iter().filter(|exclusion| exclusion.is_none()).count() < 2
        && let Some(index) =
            columns.iter().position(|column| has_consecutive_integers(column) && !has_identifier_name(column))
    {
        exclusions[index] = None;
    }
    exclusions
}

fn get_input_role(column: &ColumnProfile) -> ColumnRole {
    if column.is_numeric { ColumnRole::NumericInput } else { ColumnRole::CategoricalInput }
}

fn has_name_in(column: &ColumnProfile, names: &[&str]) -> bool {
    names.contains(&normalize_name(column.name).as_str())
}

fn has_identifier_name(column: &ColumnProfile) -> bool {
    let name = normalize_name(column.name);
    has_name_in(column, IDENTIFIER_NAMES)
        || ["_id", " id", "编号", "序号"].iter().any(|suffix| name.ends_with(suffix))
        || column.name.ends_with("Id")
        || column.name.strip_suffix("ID").is_some_and(|stem| stem.ends_with(|last: char| !last.is_uppercase()))
}

fn has_consecutive_integers(column: &ColumnProfile) -> bool {
    let values = column.iter_numeric_values();
    column.is_integer_valued() && values.clone().zip(values.skip(1)).all(|(value, next)| next == value + 1.0)
}

/// Whether `column` contains row numbers, IDs or names instead of a feature.
fn is_identifier(column: &ColumnProfile, column_index: usize) -> bool {
    let distinct_count = column.count_distinct_values();
    let value_count = column.non_missing_count;
    let is_mostly_distinct = 2 * distinct_count > value_count;
    if !column.is_numeric {
        return (distinct_count == value_count && value_count >= MIN_UNIQUE_TEXT_VALUES)
            || (is_mostly_distinct && (distinct_count > MAX_MOSTLY_DISTINCT_VALUES || has_identifier_name(column)));
    }
    // A feature of a small table can be 1, 2, 3 by coincidence, so row numbers require a minimum length.
    // It is lowest for an unnamed first column under a header, which is how pandas and R write row numbers.
    let is_unnamed_first_column = column_index == 0 && column.name.is_empty();
    let min_sequence_length = match (is_unnamed_first_column, column.has_header) {
        (true, true) => 0,
        (true, false) => 6,
        (false, _) => 10,
    };
    // A name such as x, t or x1.
    let has_variable_name =
        normalize_name(column.name).trim_end_matches(char::is_numeric).len() == 1 && column.name != "#";
    (has_identifier_name(column) && column.is_integer_valued() && is_mostly_distinct)
        || (value_count >= min_sequence_length && !has_variable_name && has_consecutive_integers(column))
}

fn find_exclusion_reason(column: &ColumnProfile, column_index: usize) -> Option<ExclusionReason> {
    let row_count = column.numeric_values.len();
    let distinct_count = column.count_distinct_values();
    if column.non_missing_count == 0 {
        Some(ExclusionReason::Empty)
    } else if 2 * column.non_missing_count < row_count {
        Some(ExclusionReason::MostlyMissing)
    } else if is_identifier(column, column_index) {
        Some(ExclusionReason::Identifier)
    } else if column.is_numeric {
        None
    } else if distinct_count > Limit::CLASSES.max_count {
        Some(ExclusionReason::FreeText)
    } else {
        (distinct_count == 1 && row_count > 1).then_some(ExclusionReason::Constant)
    }
}

/// Whether the numeric `column` contains class codes instead of a quantity.
fn has_integer_classes(column: &ColumnProfile) -> bool {
    let distinct_count = column.count_distinct_values();
    let has_class_name = has_name_in(column, LABEL_NAMES) && !has_name_in(column, TARGET_NAMES);
    let max_class_count = if has_class_name { Limit::CLASSES.max_count } else { MAX_INTEGER_CLASSES };
    let has_repeated_values = 2 * distinct_count <= column.non_missing_count;
    let values = column.iter_numeric_values();
    let value_range = values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min);
    // Class codes are nearly consecutive, unlike quantities such as squares or prices.
    let is_nearly_consecutive =
        distinct_count <= MAX_NONCONSECUTIVE_CLASSES || value_range < 2.0 * distinct_count as f64;
    if distinct_count <= 2 {
        return column.non_missing_count > 2 || column.is_integer_valued();
    }
    column.is_integer_valued()
        && distinct_count <= max_class_count
        && (has_repeated_values || has_class_name)
        && is_nearly_consecutive
}

fn is_class_candidate(column: &ColumnProfile) -> bool {
    let is_year =
        column.is_integer_valued() && column.iter_numeric_values().all(|value| (1900.0..=2100.0).contains(&value));
    column.count_distinct_values() > 1 && (!column.is_numeric || (has_integer_classes(column) && !is_year))
}

/// Returns the index of the label column: the last usable column, unless it does not contain classes and another does.
/// The columns in `input_indices` are not considered.
fn infer_label_column(
    columns: &[ColumnProfile],
    exclusions: &[Option<ExclusionReason>],
    input_indices: Option<&[usize]>,
    paradigm: LearningParadigm,
) -> Option<usize> {
    let is_unassigned = |index: &usize| input_indices.is_none_or(|indices| !indices.contains(index));
    let usable_indices: Vec<_> =
        (0..columns.len()).filter(|&index| exclusions[index].is_none()).filter(is_unassigned).collect();
    let iter_class_candidates = || usable_indices.iter().copied().filter(|&index| is_class_candidate(&columns[index]));
    // A trailing text column can be the label even if it is excluded as constant (one class) or as an identifier.
    let trailing_text_index =
        exclusions.iter().rposition(|exclusion| *exclusion != Some(ExclusionReason::Empty)).filter(|&index| {
            is_unassigned(&index)
                && index > 0
                && !columns[index].is_numeric
                && columns[index].count_distinct_values() <= Limit::CLASSES.max_count
                && exclusions[index] != Some(ExclusionReason::MostlyMissing)
        });
    let last_varying_index = usable_indices.iter().rfind(|&&index| columns[index].count_distinct_values() > 1);
    let Some(&last_index) = last_varying_index.or(usable_indices.last()) else { return trailing_text_index };
    if input_indices.is_none() && usable_indices.len() == 1 {
        return trailing_text_index.filter(|&index| index != last_index);
    }

    let is_supervised = paradigm == LearningParadigm::Supervised;
    let is_last_named_as_target = is_supervised && has_name_in(&columns[last_index], TARGET_NAMES);
    let has_label_name = |&index: &usize| has_name_in(&columns[index], LABEL_NAMES);
    let is_text = |&index: &usize| !columns[index].is_numeric;
    // An unnamed integer first column is the label only if three or more columns follow it, as in the UCI Wine data.
    let find_leading_class_column = || {
        iter_class_candidates().next().filter(|&index| {
            index == usable_indices[0]
                && (is_text(&index) || (columns[index].name.is_empty() && usable_indices.len() > 3))
        })
    };
    let find_only_text_column = || {
        let mut text_indices = iter_class_candidates().filter(is_text);
        text_indices.next().filter(|_| text_indices.next().is_none())
    };
    is_class_candidate(&columns[last_index])
        .then_some(last_index)
        .or_else(|| iter_class_candidates().find(has_label_name))
        .or_else(|| trailing_text_index.filter(has_label_name))
        .or_else(|| (is_last_named_as_target && trailing_text_index.is_none()).then_some(last_index))
        .or_else(find_leading_class_column)
        .or_else(find_only_text_column)
        .or(trailing_text_index)
        .or(is_supervised.then_some(last_index))
}

#[cfg(test)]
mod tests {
    use super::ColumnRole::{CategoricalInput, Class, Excluded, NumericInput, Target};
    use super::*;
    use crate::data::table::import_table;

    fn infer_roles(text: &str) -> Vec<ColumnRole> {
        let result =
            import_table(text.as_bytes(), "table.csv", &ImportOptions::default(), LearningParadigm::Supervised);
        result.report.columns.iter().map(|column| column.role).collect()
    }

    #[test]
    fn binary_last_column_is_a_class() {
        assert_eq!(infer_roles("a,b\n0.5,1\n0.7,-1\n0.2,1"), [NumericInput, Class]);
    }

    #[test]
    fn continuous_last_column_is_a_target() {
        assert_eq!(infer_roles("a,b\n0.5,1.5\n0.7,2.5\n0.2,3.1"), [NumericInput, Target]);
    }

    #[test]
    fn years_are_not_inferred_as_label() {
        assert_eq!(infer_roles("a,kind,year\n0.5,u,2007\n0.7,v,2008\n0.2,u,2008"), [NumericInput, Class, NumericInput]);
    }

    #[test]
    fn label_name_takes_precedence_over_leading_text_column() {
        let roles = infer_roles("sex,species,mass\nm,u,0.5\nf,v,0.7\nf,u,0.2");
        assert_eq!(roles, [CategoricalInput, Class, NumericInput]);
    }

    #[test]
    fn constant_trailing_text_column_is_a_class() {
        assert_eq!(infer_roles("a,b,kind\n0.5,1.5,u\n0.7,2.5,u\n0.2,3.1,u"), [NumericInput, NumericInput, Class]);
    }

    #[test]
    fn integer_column_with_identifier_name_is_excluded() {
        let roles = infer_roles("user_id,a,b\n17,0.5,u\n4,0.7,v\n9,0.2,u");
        assert_eq!(roles, [Excluded(ExclusionReason::Identifier), NumericInput, Class]);
    }

    #[test]
    fn constant_text_input_is_excluded() {
        let roles = infer_roles("site,a,b\nlab,0.5,u\nlab,0.7,v\nlab,0.2,u");
        assert_eq!(roles, [Excluded(ExclusionReason::Constant), NumericInput, Class]);
    }

    #[test]
    fn mostly_missing_column_is_excluded() {
        let roles = infer_roles("a,b,c\n0.5,NA,u\n0.7,3,v\n0.2,NA,u");
        assert_eq!(roles, [NumericInput, Excluded(ExclusionReason::MostlyMissing), Class]);
    }
}

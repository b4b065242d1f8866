//! Row edits: the changes that a user requests, and the patches that a run records.

use serde::{Deserialize, Serialize};

use super::rows::are_bitwise_equal;
use super::{Dataset, DatasetHeader, RowId, Rows, Split, TargetKind};
use crate::error::{Error, Result, validate_length};
use crate::limits::Limit;
use crate::settings::ValueSchema;
use crate::t;

/// The target of a row, before it is encoded as numbers.
#[derive(Clone, Debug, PartialEq)]
pub enum RowTarget {
    Unknown,
    Label(String),
    Values(Vec<f64>),
}

/// A requested edit of a dataset's rows.
#[derive(Clone, Debug, PartialEq)]
pub enum RowChange {
    Add { split: Split, inputs: Vec<f64>, target: RowTarget },
    SetInputs { id: RowId, inputs: Vec<f64> },
    SetTarget { id: RowId, target: RowTarget },
    Remove(Vec<RowId>),
}

impl Dataset {
    /// Applies `change`, ignoring row IDs that do not exist. Returns an error if the inputs or the target are invalid,
    /// or a size limit is exceeded.
    pub fn apply_row_change(&mut self, change: &RowChange) -> Result<()> {
        match change {
            RowChange::Add { split, inputs, target } => {
                Limit::ROWS.check_count(self.count_samples() + 1)?;
                validate_numbers(inputs, self.count_features())?;
                let targets = self.encode_target(*split, target)?;
                self.push_row(*split, inputs, &targets);
            }
            RowChange::SetInputs { id, inputs } if let Some((split, row_index)) = self.find_row(*id) => {
                validate_numbers(inputs, self.count_features())?;
                let targets = self.get_split(split).get_row_targets(row_index).to_vec();
                self.get_split_mut(split).upsert_row(*id, inputs, &targets);
            }
            RowChange::SetTarget { id, target } if let Some((split, row_index)) = self.find_row(*id) => {
                let inputs = self.get_split(split).get_row_inputs(row_index).to_vec();
                let targets = self.encode_target(split, target)?;
                self.get_split_mut(split).upsert_row(*id, &inputs, &targets);
            }
            RowChange::Remove(ids) => {
                let mut removed_ids = ids.clone();
                removed_ids.sort_unstable();
                let patch = RowsPatch { removed_ids, upserted_rows: self.train.create_empty_like() };
                self.train = patch.apply_to_rows(&self.train);
                self.test = patch.apply_to_rows(&self.test);
            }
            RowChange::SetInputs { .. } | RowChange::SetTarget { .. } => {}
        }
        Ok(())
    }

    /// Returns the split and the index of the row with this `id`.
    pub fn find_row(&self, id: RowId) -> Option<(Split, usize)> {
        [Split::Train, Split::Test]
            .into_iter()
            .find_map(|split| Some((split, self.get_split(split).find_row_index(id)?)))
    }

    fn encode_target(&mut self, split: Split, target: &RowTarget) -> Result<Vec<f64>> {
        match (self.header.target_kind, target) {
            (TargetKind::None, _) => Ok(Vec::new()),
            (TargetKind::Labels, RowTarget::Label(class_name)) => Ok(vec![self.get_or_insert_class(class_name)?]),
            (TargetKind::Regression(target_count), RowTarget::Values(targets)) => {
                validate_numbers(targets, target_count).map(|()| targets.clone())
            }
            (_, RowTarget::Unknown) if split == Split::Test => Ok(vec![f64::NAN; self.test.get_target_count()]),
            _ => Err(Error::new(t!("data.missing_target"))),
        }
    }
}

/// Returns an error unless `numbers` has `expected_count` values, none NaN or above [`ValueSchema::MAX_MAGNITUDE`].
pub fn validate_numbers(numbers: &[f64], expected_count: usize) -> Result<()> {
    validate_length(numbers.len(), expected_count)?;
    match numbers.iter().find(|number| number.is_nan() || number.abs() > ValueSchema::MAX_MAGNITUDE) {
        Some(&number) => Err(Error::new(t!(
            "error.value",
            value = number,
            accepted = ValueSchema::ANY_NUMBER.describe_accepted_values()
        ))),
        None => Ok(()),
    }
}

/// The difference between two datasets with the same columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetPatch {
    header: DatasetHeader,
    train: RowsPatch,
    test: RowsPatch,
}

impl DatasetPatch {
    pub fn compute_diff(old: &Dataset, new: &Dataset) -> Self {
        let train = RowsPatch::compute_diff(&old.train, &new.train);
        let test = RowsPatch::compute_diff(&old.test, &new.test);
        Self { header: new.header.clone(), train, test }
    }

    pub fn apply_to_dataset(&self, old: &Dataset) -> Dataset {
        Dataset {
            header: self.header.clone(),
            train: self.train.apply_to_rows(&old.train),
            test: self.test.apply_to_rows(&old.test),
        }
    }

    /// Returns the IDs that the patch removes from `split`, and the rows that it inserts or replaces there.
    pub(super) fn get_removed_and_upserted_rows(&self, split: Split) -> (&[RowId], &Rows) {
        let patch = if split == Split::Train { &self.train } else { &self.test };
        (&patch.removed_ids, &patch.upserted_rows)
    }

    /// Whether the patch's rows have the dimensions of `old`. Can be false for a patch from a corrupted file.
    pub fn is_compatible_with(&self, old: &Dataset) -> bool {
        self.train.upserted_rows.has_dimensions_of(&old.train) && self.test.upserted_rows.has_dimensions_of(&old.test)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RowsPatch {
    /// Sorted in ascending order.
    #[serde(rename = "removed")]
    removed_ids: Vec<RowId>,
    #[serde(rename = "put")]
    upserted_rows: Rows,
}

impl RowsPatch {
    fn compute_diff(old: &Rows, new: &Rows) -> Self {
        let mut patch = Self { removed_ids: Vec::new(), upserted_rows: new.create_empty_like() };
        let mut old_indices = (0..old.count_rows()).peekable();
        for row_index in 0..new.count_rows() {
            let id = new.get_row_id(row_index);
            while let Some(removed_index) = old_indices.next_if(|&index| old.get_row_id(index) < id) {
                patch.removed_ids.push(old.get_row_id(removed_index));
            }
            let is_unchanged = |old_index| {
                are_bitwise_equal(old.get_row_inputs(old_index), new.get_row_inputs(row_index))
                    && are_bitwise_equal(old.get_row_targets(old_index), new.get_row_targets(row_index))
                    && old.is_held_out(old_index) == new.is_held_out(row_index)
            };
            let matching_index = old_indices.next_if(|&index| old.get_row_id(index) == id);
            if !matching_index.is_some_and(is_unchanged) {
                patch.upserted_rows.upsert_row_from(new, row_index);
            }
        }
        patch.removed_ids.extend(old_indices.map(|removed_index| old.get_row_id(removed_index)));
        patch
    }

    fn apply_to_rows(&self, old: &Rows) -> Rows {
        let mut new = old.create_empty_like();
        let mut pending_indices = (0..self.upserted_rows.count_rows()).peekable();
        for row_index in 0..old.count_rows() {
            let id = old.get_row_id(row_index);
            if self.removed_ids.binary_search(&id).is_ok() {
                continue;
            }
            while let Some(upserted_index) = pending_indices.next_if(|&index| self.upserted_rows.get_row_id(index) < id)
            {
                new.upsert_row_from(&self.upserted_rows, upserted_index);
            }
            let is_replaced = pending_indices.peek().is_some_and(|&index| self.upserted_rows.get_row_id(index) == id);
            if !is_replaced {
                new.upsert_row_from(old, row_index);
            }
        }
        pending_indices.for_each(|index| new.upsert_row_from(&self.upserted_rows, index));
        new
    }
}

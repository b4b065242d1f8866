//! Row-major storage of inputs and targets, sorted by row ID.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// A row identifier that is stable across edits, so that undoing a removal restores the row's position.
pub type RowId = u32;

/// The rows of one split of a dataset.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rows {
    #[serde(rename = "input_width")]
    input_count: usize,
    #[serde(rename = "answer_width")]
    target_count: usize,
    ids: Vec<RowId>,
    inputs: Vec<f64>,
    #[serde(rename = "answers")]
    targets: Vec<f64>,
    /// The test rows that the random split selected. Any other test row is explicit, and is never used for training.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    held_out_ids: BTreeSet<RowId>,
}

pub(super) fn are_bitwise_equal(a: &[f64], b: &[f64]) -> bool {
    a.iter().map(|value| value.to_bits()).eq(b.iter().map(|value| value.to_bits()))
}

impl PartialEq for Rows {
    fn eq(&self, other: &Self) -> bool {
        self.ids == other.ids && self.held_out_ids == other.held_out_ids && self.has_same_content(other)
    }
}

impl Rows {
    pub(super) fn new(input_count: usize, target_count: usize) -> Self {
        Self {
            input_count,
            target_count,
            ids: Vec::new(),
            inputs: Vec::new(),
            targets: Vec::new(),
            held_out_ids: BTreeSet::new(),
        }
    }

    pub(super) fn create_empty_like(&self) -> Self {
        Self::new(self.input_count, self.target_count)
    }

    pub fn count_rows(&self) -> usize {
        self.ids.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub fn get_input_count(&self) -> usize {
        self.input_count
    }

    pub fn get_target_count(&self) -> usize {
        self.target_count
    }

    pub fn get_row_id(&self, row_index: usize) -> RowId {
        self.ids[row_index]
    }

    pub fn find_row_index(&self, id: RowId) -> Option<usize> {
        self.ids.binary_search(&id).ok()
    }

    pub(super) fn get_next_id(&self) -> RowId {
        self.ids.last().map_or(0, |last_id| last_id + 1)
    }

    /// Returns the inputs of all rows in row-major order.
    pub fn get_all_inputs(&self) -> &[f64] {
        &self.inputs
    }

    /// Returns the targets of all rows in row-major order.
    pub fn get_all_targets(&self) -> &[f64] {
        &self.targets
    }

    pub fn get_row_inputs(&self, row_index: usize) -> &[f64] {
        &self.inputs[row_index * self.input_count..][..self.input_count]
    }

    pub fn get_row_targets(&self, row_index: usize) -> &[f64] {
        &self.targets[row_index * self.target_count..][..self.target_count]
    }

    pub fn iter_input_column(&self, column_index: usize) -> impl Iterator<Item = f64> + Clone {
        self.inputs.iter().skip(column_index).step_by(self.input_count.max(1)).copied()
    }

    /// Whether input `column_index` has the same value in every row.
    pub fn is_input_column_constant(&self, column_index: usize) -> bool {
        self.iter_input_column(column_index).all(|value| value == self.inputs[column_index])
    }

    /// False for a test row whose target is unknown (NaN), which is predicted but not scored.
    pub fn has_target(&self, row_index: usize) -> bool {
        !self.get_row_targets(row_index).iter().any(|target| target.is_nan())
    }

    /// True for a test row that the random split selected, and that a lower test fraction can return to training.
    pub fn is_held_out(&self, row_index: usize) -> bool {
        self.held_out_ids.contains(&self.get_row_id(row_index))
    }

    pub(super) fn set_held_out(&mut self, id: RowId, is_held_out: bool) {
        if is_held_out {
            self.held_out_ids.insert(id);
        } else {
            self.held_out_ids.remove(&id);
        }
    }

    /// Returns the held-out rows, then the explicit rows.
    pub fn partition_held_out(&self) -> [Self; 2] {
        let mut partitions = [self.create_empty_like(), self.create_empty_like()];
        (0..self.count_rows()).for_each(|row_index| {
            partitions[usize::from(!self.is_held_out(row_index))].upsert_row_from(self, row_index)
        });
        partitions
    }

    /// Returns the class of a row of a labeled dataset, or `None` if it is unknown.
    pub fn get_class_index(&self, row_index: usize) -> Option<usize> {
        self.get_row_targets(row_index).first().filter(|target| !target.is_nan()).map(|&target| target as usize)
    }

    /// Replaces the row with this `id`, or inserts it in ID order. Panics if a slice has the wrong length.
    pub(super) fn upsert_row(&mut self, id: RowId, inputs: &[f64], targets: &[f64]) {
        assert_eq!((inputs.len(), targets.len()), (self.input_count, self.target_count));
        if id >= self.get_next_id() {
            self.ids.push(id);
            self.inputs.extend_from_slice(inputs);
            self.targets.extend_from_slice(targets);
            return;
        }
        let start = self.ids.partition_point(|&existing_id| existing_id < id);
        let end = self.ids.partition_point(|&existing_id| existing_id <= id);
        self.ids.splice(start..end, [id]);
        self.inputs.splice(start * inputs.len()..end * inputs.len(), inputs.iter().copied());
        self.targets.splice(start * targets.len()..end * targets.len(), targets.iter().copied());
    }

    /// Copies row `row_index` of `source`, including its ID and held-out flag.
    pub(super) fn upsert_row_from(&mut self, source: &Self, row_index: usize) {
        self.upsert_row(
            source.get_row_id(row_index),
            source.get_row_inputs(row_index),
            source.get_row_targets(row_index),
        );
        self.set_held_out(source.get_row_id(row_index), source.is_held_out(row_index));
    }

    /// Whether the inputs and targets are bitwise equal, ignoring IDs and held-out flags.
    pub(super) fn has_same_content(&self, other: &Self) -> bool {
        self.input_count == other.input_count
            && are_bitwise_equal(&self.inputs, &other.inputs)
            && are_bitwise_equal(&self.targets, &other.targets)
    }

    /// Whether the column counts equal those of `template`, and the buffer lengths match the row count.
    pub(super) fn has_dimensions_of(&self, template: &Self) -> bool {
        (self.input_count, self.target_count) == (template.input_count, template.target_count)
            && Some(self.inputs.len()) == self.count_rows().checked_mul(self.input_count)
            && Some(self.targets.len()) == self.count_rows().checked_mul(self.target_count)
    }
}

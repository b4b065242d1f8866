//! Detects data leakage: test rows that an earlier version of the dataset used for training.
//!
//! Rows are matched by their inputs, because experiment files store no row IDs. Copies are counted, because a dataset
//! can contain duplicate inputs. A test row without a target is never scored, so it is ignored.

use std::collections::HashMap;

use super::edit::DatasetPatch;
use super::{Dataset, RowId, Rows, Split};

/// The bits of a row's inputs, with −0 normalized to 0.
type InputKey = Vec<u64>;

fn make_input_key(inputs: &[f64]) -> InputKey {
    inputs.iter().map(|value| (value + 0.0).to_bits()).collect()
}

/// Counts the copies of each tracked input vector in one split.
struct CopyCounter<'a> {
    key_indices: &'a HashMap<InputKey, usize>,
    key_index_by_id: HashMap<RowId, usize>,
    counts: Vec<usize>,
}

impl<'a> CopyCounter<'a> {
    fn new(key_indices: &'a HashMap<InputKey, usize>, rows: &Rows) -> Self {
        let mut counter = Self { key_indices, key_index_by_id: HashMap::new(), counts: vec![0; key_indices.len()] };
        counter.apply_changes(&[], rows);
        counter
    }

    /// Removes `removed_ids`, inserts or replaces `upserted_rows`, and returns the key indices that were affected.
    fn apply_changes(&mut self, removed_ids: &[RowId], upserted_rows: &Rows) -> Vec<usize> {
        let stale_ids = removed_ids
            .iter()
            .copied()
            .chain((0..upserted_rows.count_rows()).map(|row_index| upserted_rows.get_row_id(row_index)));
        let mut affected_indices: Vec<_> = stale_ids.filter_map(|id| self.key_index_by_id.remove(&id)).collect();
        affected_indices.iter().for_each(|&index| self.counts[index] -= 1);
        for row_index in (0..upserted_rows.count_rows()).filter(|&row_index| upserted_rows.has_target(row_index)) {
            if let Some(&index) = self.key_indices.get(&make_input_key(upserted_rows.get_row_inputs(row_index))) {
                self.key_index_by_id.insert(upserted_rows.get_row_id(row_index), index);
                self.counts[index] += 1;
                affected_indices.push(index);
            }
        }
        affected_indices
    }
}

/// Whether `revised` has fewer training copies and more test copies of some row than an earlier version had.
/// The versions are `initial` and the result of each of `patches` in turn.
pub fn has_training_row_moved_to_test<'a>(
    initial: &Dataset,
    mut patches: impl Iterator<Item = &'a DatasetPatch>,
    revised: &Dataset,
) -> bool {
    let mut key_indices = HashMap::new();
    for row_index in (0..revised.test.count_rows()).filter(|&row_index| revised.test.has_target(row_index)) {
        let next_index = key_indices.len();
        key_indices.entry(make_input_key(revised.test.get_row_inputs(row_index))).or_insert(next_index);
    }
    if key_indices.is_empty() {
        return false;
    }
    let count_copies =
        |dataset: &Dataset| [&dataset.train, &dataset.test].map(|rows| CopyCounter::new(&key_indices, rows));
    let [mut train, mut test] = count_copies(initial);
    let [revised_train, revised_test] = count_copies(revised);
    let is_moved = |train: &CopyCounter, test: &CopyCounter, index: usize| {
        train.counts[index] > revised_train.counts[index] && test.counts[index] < revised_test.counts[index]
    };
    (0..key_indices.len()).any(|index| is_moved(&train, &test, index))
        || patches.any(|patch| {
            let affected_indices = [(Split::Train, &mut train), (Split::Test, &mut test)].map(|(split, counter)| {
                let (removed_ids, upserted_rows) = patch.get_removed_and_upserted_rows(split);
                counter.apply_changes(removed_ids, upserted_rows)
            });
            affected_indices.into_iter().flatten().any(|index| is_moved(&train, &test, index))
        })
}

/// Whether `revised` removes a training row of `current` that is in its test split, even if that row was also in the
/// test split of `current`.
pub fn has_former_training_row_in_test(current: &Dataset, revised: &Dataset) -> bool {
    let training_only = Dataset {
        header: current.header.clone(),
        train: current.train.clone(),
        test: current.test.create_empty_like(),
    };
    has_training_row_moved_to_test(&training_only, std::iter::empty(), revised)
}

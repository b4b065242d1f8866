//! Datasets: training and test rows, and their sources.
//!
//! A test row is either held out (selected by the random train/test split) or explicit (entered as a test row).

pub mod edit;
pub mod formula;
pub mod leakage;
pub mod pattern_keys;
pub mod patterns;
mod rows;
mod scaling;
mod source_settings;
pub mod synthetic;
pub mod table;

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};

pub use rows::{RowId, Rows};
pub use scaling::{ColumnScaler, DatasetScaler, ScalingMethod};
pub use source_settings::DataSourceSettings;

use crate::error::Result;
use crate::i18n::Text;
use crate::limits::Limit;
use crate::math::random::SeededRng;

/// The class names of the points that the user can draw on the canvas, in palette order.
pub const DEFAULT_CLASS_NAMES: [&str; 6] = ["A", "B", "C", "D", "E", "F"];

/// The kind of target that each row has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TargetKind {
    None,
    /// One target per row: an index into [`DatasetHeader::class_names`].
    Labels,
    /// This number of regression targets per row.
    #[serde(rename = "Targets")]
    Regression(usize),
}

/// The metadata of a dataset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetHeader {
    #[serde(rename = "answers")]
    pub target_kind: TargetKind,
    /// Edits only append to this list, so that a class retains its index and color.
    #[serde(rename = "classes")]
    pub class_names: Vec<String>,
    /// Empty when the columns have no names.
    pub input_names: Vec<String>,
    pub target_names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Split {
    Train,
    Test,
}

/// Training and test rows with the same columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dataset {
    pub header: DatasetHeader,
    pub train: Rows,
    pub test: Rows,
}

/// An empty dataset with two inputs and the classes A and B.
impl Default for Dataset {
    fn default() -> Self {
        let mut dataset = Self::new(2, TargetKind::Labels);
        dataset.header.class_names = vec!["A".into(), "B".into()];
        dataset
    }
}

impl Dataset {
    /// Creates an empty dataset with `input_count` inputs per row.
    pub fn new(input_count: usize, target_kind: TargetKind) -> Self {
        let target_count = match target_kind {
            TargetKind::None => 0,
            TargetKind::Labels => 1,
            TargetKind::Regression(count) => count,
        };
        let header =
            DatasetHeader { target_kind, class_names: Vec::new(), input_names: Vec::new(), target_names: Vec::new() };
        Self { header, train: Rows::new(input_count, target_count), test: Rows::new(input_count, target_count) }
    }

    pub fn count_features(&self) -> usize {
        self.train.get_input_count()
    }

    /// Returns the total number of training and test rows.
    pub fn count_samples(&self) -> usize {
        self.train.count_rows() + self.test.count_rows()
    }

    pub fn is_labeled(&self) -> bool {
        self.header.target_kind == TargetKind::Labels
    }

    /// Whether there are training rows and all have the same inputs, as a single sample does.
    pub fn are_all_inputs_constant(&self) -> bool {
        !self.train.is_empty()
            && (0..self.count_features()).all(|column_index| self.train.is_input_column_constant(column_index))
    }

    pub fn get_split(&self, split: Split) -> &Rows {
        if split == Split::Train { &self.train } else { &self.test }
    }

    fn get_split_mut(&mut self, split: Split) -> &mut Rows {
        if split == Split::Train { &mut self.train } else { &mut self.test }
    }

    /// Appends a row to `split`. The unknown `targets` of a test row are NaN.
    pub fn push_row(&mut self, split: Split, inputs: &[f64], targets: &[f64]) {
        let id = self.train.get_next_id().max(self.test.get_next_id());
        self.get_split_mut(split).upsert_row(id, inputs, targets);
    }

    /// Marks every test row as selected by a train/test split, so that [`Self::split_train_test`] can return it to training.
    pub fn mark_test_rows_as_split_from_train(&mut self) {
        (0..self.test.count_rows()).for_each(|row_index| self.test.set_held_out(self.test.get_row_id(row_index), true));
    }

    /// Returns the target value (the class index) of `class_name`, adding the class if it is new.
    /// Returns an error if that exceeds [`Limit::CLASSES`].
    pub fn get_or_insert_class(&mut self, class_name: &str) -> Result<f64> {
        let class_names = &mut self.header.class_names;
        if let Some(index) = class_names.iter().position(|existing_name| existing_name == class_name) {
            return Ok(index as f64);
        }
        Limit::CLASSES.check_count(class_names.len() + 1)?;
        class_names.push(class_name.into());
        Ok((class_names.len() - 1) as f64)
    }

    /// Returns the name of input `column_index`, or a symbol such as x₁ if it has none.
    pub fn get_input_name(&self, column_index: usize) -> Text {
        format_column_name(&self.header.input_names, column_index, self.count_features(), "x")
    }

    /// Returns the name of target `column_index`, or a symbol such as d₁ if it has none.
    pub fn get_target_name(&self, column_index: usize) -> Text {
        format_column_name(&self.header.target_names, column_index, self.train.get_target_count(), "d")
    }

    /// Returns the indices of the classes that have at least one row, in order of first occurrence.
    pub fn list_used_classes(&self) -> Vec<usize> {
        let mut is_listed = vec![false; self.header.class_names.len()];
        let labeled_splits = [&self.train, &self.test].into_iter().filter(|_| self.is_labeled());
        labeled_splits
            .flat_map(|rows| (0..rows.count_rows()).filter_map(|row_index| rows.get_class_index(row_index)))
            .filter(|&class_index| !std::mem::replace(&mut is_listed[class_index], true))
            .collect()
    }

    fn has_default_class_names(&self) -> bool {
        self.header.class_names.iter().all(|class_name| DEFAULT_CLASS_NAMES.contains(&class_name.as_str()))
    }

    /// Returns the default positive class: A for [`DEFAULT_CLASS_NAMES`], else the larger of two numeric labels, else an
    /// affirmative label such as "yes", else the first class.
    pub fn get_positive_class(&self) -> &str {
        let class_names = &self.header.class_names;
        if self.has_default_class_names()
            && (class_names.len() < 2 || class_names.iter().any(|class_name| class_name == "A"))
        {
            return "A";
        }
        if let [first, second] = class_names.as_slice()
            && let Ok(first_value) = first.parse::<f64>()
            && let Ok(second_value) = second.parse::<f64>()
        {
            return if second_value > first_value { second } else { first };
        }
        let is_affirmative = |class_name: &&String| ["是", "yes", "true"].contains(&class_name.to_lowercase().as_str());
        class_names.iter().find(is_affirmative).unwrap_or(&class_names[0])
    }

    /// Returns the palette index of each class. With two classes, the positive class has index 0.
    pub fn get_palette_indices(&self) -> Vec<usize> {
        let class_names = &self.header.class_names;
        let has_default_class_names = self.has_default_class_names();
        let get_palette_index = |(class_index, class_name): (usize, &String)| {
            let canvas_index = DEFAULT_CLASS_NAMES.iter().position(|canvas_class| canvas_class == class_name);
            match canvas_index {
                Some(index) if has_default_class_names => index,
                _ if class_names.len() == 2 => usize::from(class_name != self.get_positive_class()),
                _ => class_index,
            }
        };
        class_names.iter().enumerate().map(get_palette_index).collect()
    }

    /// Returns the held-out fraction of the rows with known targets, ignoring explicit test rows.
    pub fn compute_test_fraction(&self) -> f64 {
        let held_out_count =
            (0..self.test.count_rows()).filter(|&row_index| self.is_splittable(Split::Test, row_index)).count();
        held_out_count as f64 / (held_out_count + self.train.count_rows()).max(1) as f64
    }

    /// Whether [`Self::split_train_test`] may assign the row to either split.
    fn is_splittable(&self, split: Split, row_index: usize) -> bool {
        split == Split::Train || (self.test.is_held_out(row_index) && self.test.has_target(row_index))
    }

    /// Returns a random split that holds out `test_fraction` of the training and held-out rows, stratified by class.
    /// Explicit test rows remain in the test split.
    pub fn split_train_test(&self, test_fraction: f64, seed: u64) -> Self {
        struct SourceRow<'a> {
            rows: &'a Rows,
            index: usize,
            is_splittable: bool,
        }
        let mut source_rows = Vec::with_capacity(self.count_samples());
        for split in [Split::Train, Split::Test] {
            let rows = self.get_split(split);
            source_rows.extend((0..rows.count_rows()).map(|index| SourceRow {
                rows,
                index,
                is_splittable: self.is_splittable(split, index),
            }));
        }
        source_rows.sort_by_key(|source| source.rows.get_row_id(source.index));

        let mut shuffled_indices: Vec<_> =
            (0..source_rows.len()).filter(|&index| source_rows[index].is_splittable).collect();
        SeededRng::new(seed).shuffle_items(&mut shuffled_indices);
        if self.is_labeled() {
            shuffled_indices.sort_by_key(|&index| source_rows[index].rows.get_class_index(source_rows[index].index));
        }
        // A row is held out if it increments the rounded number of held-out rows.
        let count_held_out = |row_count: usize| (row_count as f64 * test_fraction).round();
        let mut assigned_splits = vec![Split::Test; source_rows.len()];
        for (preceding_count, index) in shuffled_indices.into_iter().enumerate() {
            if count_held_out(preceding_count + 1) == count_held_out(preceding_count) {
                assigned_splits[index] = Split::Train;
            }
        }

        let mut dataset =
            Self { header: self.header.clone(), ..Self::new(self.count_features(), self.header.target_kind) };
        for (source, split) in source_rows.into_iter().zip(assigned_splits) {
            let destination = dataset.get_split_mut(split);
            destination.upsert_row_from(source.rows, source.index);
            if source.is_splittable {
                destination.set_held_out(source.rows.get_row_id(source.index), split == Split::Test);
            }
        }
        dataset
    }

    /// Compares what experiment files store, ignoring row IDs and the interleaving of held-out and explicit test rows.
    pub fn has_same_content(&self, other: &Self) -> bool {
        let [partitions, other_partitions] =
            [self, other].map(|dataset| LazyCell::new(|| dataset.test.partition_held_out()));
        self.header == other.header
            && self.train.has_same_content(&other.train)
            && partitions
                .iter()
                .zip(other_partitions.iter())
                .all(|(rows, other_rows)| rows.has_same_content(other_rows))
    }

    /// Whether the rows match the header, and every training row has a target. Can be false for a corrupted file.
    pub fn is_consistent(&self) -> bool {
        let template = Self::new(self.count_features(), self.header.target_kind).train;
        let class_range = 0.0..self.header.class_names.len() as f64;
        let is_valid_label = |label: &f64| label.is_nan() || class_range.contains(label);
        let is_valid_split = |rows: &Rows| {
            rows.has_dimensions_of(&template)
                && (!self.is_labeled() || rows.get_all_targets().iter().all(is_valid_label))
        };
        is_valid_split(&self.train)
            && is_valid_split(&self.test)
            && (0..self.train.count_rows()).all(|row_index| self.train.has_target(row_index))
    }
}

/// Returns `names[column_index]` if it exists, and otherwise `symbol`, subscripted unless `column_count` is 1.
fn format_column_name(names: &[String], column_index: usize, column_count: usize, symbol: &str) -> Text {
    match names.get(column_index) {
        Some(name) => name.into(),
        None if column_count == 1 => Text::from_math(symbol),
        None => Text::from_math(format!("{symbol}_{{{}}}", column_index + 1)),
    }
}

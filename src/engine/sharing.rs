//! Deduplication of datasets and edits across the run, the pinned runs and the sweeps of one file.
//!
//! The first occurrence of a value is stored inline and later ones as its index, so an [`ArchiveDecoder`] must see
//! the archives in the order in which the [`ArchiveEncoder`] did.

use std::collections::HashMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::editing::RecordedEdit;
use crate::data::Dataset;
use crate::data::edit::DatasetPatch;
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::t;

/// A value, or the index of an earlier value of the same type.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum InlineOrIndex<T> {
    Index(usize),
    Inline(Arc<T>),
}

/// Not derived, because an untagged enum buffers its whole input at 32 bytes per number.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for InlineOrIndex<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(InlineOrIndexVisitor(PhantomData))
    }
}

struct InlineOrIndexVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for InlineOrIndexVisitor<T> {
    type Value = InlineOrIndex<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an index or a map")
    }

    fn visit_u64<E: de::Error>(self, index: u64) -> Result<Self::Value, E> {
        index.try_into().map(InlineOrIndex::Index).map_err(E::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Arc::deserialize(MapAccessDeserializer::new(map)).map(InlineOrIndex::Inline)
    }
}

/// The datasets and edits that have been written to one file so far.
#[derive(Default)]
pub struct ArchiveEncoder {
    datasets: Vec<Arc<Dataset>>,
    /// Keyed by address. Each entry keeps its edit alive, so that the address cannot be reused.
    edit_indices: HashMap<*const RecordedEdit, (usize, Arc<RecordedEdit>)>,
}

impl ArchiveEncoder {
    /// Returns a base dataset, and the patch that turns it into `data` if they differ.
    /// `data` is stored inline if no patch of an earlier dataset is smaller.
    pub(super) fn encode_dataset(&mut self, data: &Arc<Dataset>) -> (InlineOrIndex<Dataset>, Option<DatasetPatch>) {
        if let Some(index) = find_dataset(&self.datasets, data) {
            return (InlineOrIndex::Index(index), None);
        }
        let get_column_counts = |data: &Dataset| (data.count_features(), data.train.get_target_count());
        let base_candidates =
            self.datasets.iter().enumerate().filter(|(_, base)| get_column_counts(base) == get_column_counts(data));
        let smallest_patch = base_candidates
            .map(|(index, base)| (index, DatasetPatch::compute_diff(base, data)))
            .map(|(index, patch)| (count_encoded_bytes(&patch), index, patch))
            .min_by_key(|(byte_count, ..)| *byte_count)
            .filter(|(byte_count, ..)| *byte_count < count_encoded_bytes(data));
        self.datasets.push(data.clone());
        match smallest_patch {
            Some((_, index, patch)) => (InlineOrIndex::Index(index), Some(patch)),
            None => (InlineOrIndex::Inline(data.clone()), None),
        }
    }

    /// Edits are identified by address, which the clones of a run share.
    pub(super) fn encode_edit(&mut self, edit: &Arc<RecordedEdit>) -> InlineOrIndex<RecordedEdit> {
        if let Some((index, _)) = self.edit_indices.get(&Arc::as_ptr(edit)) {
            return InlineOrIndex::Index(*index);
        }
        self.edit_indices.insert(Arc::as_ptr(edit), (self.edit_indices.len(), edit.clone()));
        InlineOrIndex::Inline(edit.clone())
    }
}

/// The datasets and edits that have been read from one file so far.
#[derive(Default)]
pub struct ArchiveDecoder {
    datasets: Vec<Arc<Dataset>>,
    edits: Vec<Arc<RecordedEdit>>,
    /// One allocation per distinct dataset, including those that result from edits.
    interned_datasets: Vec<Arc<Dataset>>,
    /// The total size of the base datasets that patches have copied.
    patched_byte_count: usize,
}

impl ArchiveDecoder {
    /// The inverse of [`ArchiveEncoder::encode_dataset`]. The result has passed [`Dataset::is_consistent`].
    pub(super) fn decode_dataset(
        &mut self,
        base: InlineOrIndex<Dataset>,
        patch: Option<DatasetPatch>,
    ) -> Result<Arc<Dataset>> {
        let mut data = match base {
            InlineOrIndex::Index(index) if patch.is_none() => return get_decoded_entry(&self.datasets, index),
            InlineOrIndex::Index(index) => get_decoded_entry(&self.datasets, index)?,
            InlineOrIndex::Inline(data) => check_dataset_consistency(data)?,
        };
        if let Some(patch) = patch {
            self.patched_byte_count +=
                data.count_samples() * (data.count_features() + data.train.get_target_count()) * size_of::<f64>();
            Limit::DECOMPRESSED_BYTES.check_count(self.patched_byte_count)?;
            check_integrity(patch.is_compatible_with(&data))?;
            data = check_dataset_consistency(Arc::new(patch.apply_to_dataset(&data)))?;
        }
        let data = self.intern_dataset(data);
        self.datasets.push(data.clone());
        Ok(data)
    }

    /// The inverse of [`ArchiveEncoder::encode_edit`]. Fails if an index is out of range.
    pub(super) fn decode_edit(&mut self, edit: InlineOrIndex<RecordedEdit>) -> Result<Arc<RecordedEdit>> {
        match edit {
            InlineOrIndex::Index(index) => get_decoded_entry(&self.edits, index),
            InlineOrIndex::Inline(edit) => Ok(self.edits.push_mut(edit).clone()),
        }
    }

    /// Returns the first dataset of this file that equals `data`.
    pub(super) fn intern_dataset(&mut self, data: Arc<Dataset>) -> Arc<Dataset> {
        match find_dataset(&self.interned_datasets, &data) {
            Some(index) => self.interned_datasets[index].clone(),
            None => self.interned_datasets.push_mut(data).clone(),
        }
    }
}

fn find_dataset(datasets: &[Arc<Dataset>], data: &Arc<Dataset>) -> Option<usize> {
    datasets.iter().position(|candidate| Arc::ptr_eq(candidate, data) || candidate == data)
}

fn count_encoded_bytes(value: &impl Serialize) -> usize {
    rmp_serde::to_vec_named(value).expect("datasets and patches must serialize to MessagePack").len()
}

fn get_decoded_entry<T>(entries: &[Arc<T>], index: usize) -> Result<Arc<T>> {
    entries.get(index).cloned().ok_or_else(create_corruption_error)
}

fn check_dataset_consistency(data: Arc<Dataset>) -> Result<Arc<Dataset>> {
    check_integrity(data.is_consistent()).map(|()| data)
}

/// Returns [`create_corruption_error`] unless `is_valid`.
pub(super) fn check_integrity(is_valid: bool) -> Result<()> {
    if is_valid { Ok(()) } else { Err(create_corruption_error()) }
}

/// The error for an archive that violates an invariant.
pub(super) fn create_corruption_error() -> Error {
    Error::new(t!("error.damaged_run"))
}

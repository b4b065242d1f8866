//! The inputs, other than its keys, that loading a `[data]` table requires.

use std::sync::Arc;

use crate::data::Dataset;
use crate::data::table::LearningParadigm;
use crate::error::Result;

/// Reads the file that `data.file` names.
pub(super) type FileLoader<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>>;

/// Returns the line number of a key, or of the item at an index of the key's array.
pub(super) type LineLookup<'a> = &'a dyn Fn(&str, Option<usize>) -> Option<usize>;

pub(super) struct DataLoadContext<'a> {
    pub file_loader: FileLoader<'a>,
    pub line_lookup: LineLookup<'a>,
    /// The dataset of `saved.run` after all of its edits.
    pub saved_dataset: Option<&'a Arc<Dataset>>,
    pub paradigm: LearningParadigm,
}

//! The documented size limits.

use crate::error::{Error, Result};
use crate::i18n::Text;
use crate::t;

/// A documented size limit, checked before anything that large is allocated.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub max_count: usize,
    /// The catalog key of the name of the limited quantity.
    quantity_key: &'static str,
}

impl Limit {
    pub const FILE_BYTES: Self = Self { max_count: 256 << 20, quantity_key: "limit.file_bytes" };
    pub const DECOMPRESSED_BYTES: Self = Self { max_count: 2 << 30, quantity_key: "limit.unpacked_bytes" };
    pub const ROWS: Self = Self { max_count: 1_000_000, quantity_key: "limit.rows" };
    pub const COLUMNS: Self = Self { max_count: 1024, quantity_key: "limit.columns" };
    pub const CELLS: Self = Self { max_count: 20_000_000, quantity_key: "limit.cells" };
    pub const CLASSES: Self = Self { max_count: 100, quantity_key: "limit.classes" };
    pub const WEIGHTS: Self = Self { max_count: 1_000_000, quantity_key: "limit.weights" };
    pub const RECURRENT_UNITS: Self = Self { max_count: 4096, quantity_key: "limit.recurrent_units" };
    pub const SOM_UNITS: Self = Self { max_count: 65_536, quantity_key: "limit.map_units" };
    pub const FORMULA_CHARACTERS: Self = Self { max_count: 1000, quantity_key: "limit.formula_characters" };
    pub const SWEEP_RUNS: Self = Self { max_count: 10_000, quantity_key: "limit.sweep_runs" };

    /// Returns an error that names `count` and the limit if `count` exceeds `max_count`.
    pub fn check_count(self, count: usize) -> Result<()> {
        if count <= self.max_count {
            return Ok(());
        }
        Err(Error::new(t!("limit.exceeded", count = count, max = self.max_count, quantity = t!(self.quantity_key))))
    }

    /// Whether `error` was returned by [`Self::check_count`] of this limit.
    pub fn is_cause_of(self, error: &Error) -> bool {
        matches!(&error.message, Text::Message(_, arguments) if arguments.contains(&("quantity", t!(self.quantity_key))))
    }

    /// [`Self::check_count`], with the error located at the setting `key`.
    pub fn check_count_for_key(self, key: impl Into<String>, count: usize) -> Result<()> {
        self.check_count(count).map_err(|error| Error::from_key(key, error.message))
    }
}

//! The identity of an open experiment, which edits, Undo and Save As preserve.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Unique within the process: `default` returns a new value on each call, so opening a file twice gives two IDs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExperimentSourceId(u64);

impl Default for ExperimentSourceId {
    fn default() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self(NEXT_ID.fetch_add(1, Relaxed))
    }
}

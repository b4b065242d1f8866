//! Problems detected in a run, and suggested fixes for them.

use super::Change;
use crate::i18n::Text;

/// A problem detected in a run.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// A stable identifier that is printed in the results, such as `not-separable`.
    pub code: &'static str,
    pub message: Text,
    pub fixes: Vec<SuggestedFix>,
}

/// An edit that the user can apply to resolve a [`Diagnostic`].
#[derive(Clone, Debug)]
pub struct SuggestedFix {
    pub label: Text,
    /// Applied atomically, as one edit.
    pub changes: Vec<Change>,
}

impl Diagnostic {
    pub fn new(code: &'static str, message: Text) -> Self {
        Self { code, message, fixes: Vec::new() }
    }

    /// Appends a suggested fix that applies `changes`.
    pub fn with_fix(mut self, label: Text, changes: impl IntoIterator<Item = Change>) -> Self {
        self.fixes.push(SuggestedFix { label, changes: changes.into_iter().collect() });
        self
    }
}

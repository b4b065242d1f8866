//! The error type for invalid input: a localizable message and its source location.

use std::fmt;

use crate::i18n::{Language, Text};
use crate::t;

/// An input error. `Display` formats it in English; use [`Self::format_message`] for other languages.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub message: Text,
    pub location: Box<Location>,
}

/// The source location of an [`Error`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Location {
    pub file: Option<String>,
    /// The 1-based line number.
    pub line: Option<usize>,
    /// The full setting key, such as `perceptron.rate`.
    pub key: Option<String>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(message: Text) -> Self {
        Self { message, location: Box::default() }
    }

    /// Creates an error located at the setting `key`.
    pub fn from_key(key: impl Into<String>, message: Text) -> Self {
        let mut error = Self::new(message);
        error.location.key = Some(key.into());
        error
    }

    /// Sets the file name, unless an inner call has already set that of a referenced file.
    pub fn with_file(mut self, file: impl fmt::Display) -> Self {
        self.location.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// Sets the 1-based line number, unless it is already set.
    pub fn with_line(mut self, line: usize) -> Self {
        self.location.line.get_or_insert(line);
        self
    }

    /// Returns the message, prefixed with the location if there is one.
    pub fn format_message(&self) -> Text {
        let Location { file, line, key } = &*self.location;
        let location_parts = [
            file.as_ref().map(Text::from),
            line.map(|line| t!("error.line", line = line)),
            key.as_ref().map(Text::from),
        ];
        let location = Text::join_parts(location_parts.into_iter().flatten(), t!("list.comma"));
        if location.is_empty() {
            return self.message.clone();
        }
        t!("error.with_location", location = location, message = self.message.clone())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.format_message().localize_string(Language::En))
    }
}

impl std::error::Error for Error {}

/// Returns an error that names both lengths if `actual` differs from `expected`.
pub fn validate_length(actual: usize, expected: usize) -> Result<()> {
    if actual == expected { Ok(()) } else { Err(Error::new(t!("error.length", actual = actual, expected = expected))) }
}

/// [`validate_length`] for the list in the setting `key`.
pub fn validate_setting_length(key: impl Into<String>, actual: usize, expected: usize) -> Result<()> {
    validate_length(actual, expected).map_err(|error| Error::from_key(key, error.message))
}

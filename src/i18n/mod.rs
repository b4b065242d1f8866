//! Localizable text, which is resolved to a language only when it is displayed.

pub mod catalog;
pub mod escape;
pub mod input;
pub mod number;
mod spans;

use std::borrow::Cow;

pub use spans::{ScriptPosition, Span, flatten_spans};

/// A user interface language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::En, Self::Zh];

    /// Returns Chinese for a `zh` system locale, and English otherwise.
    pub fn from_system_locale() -> Self {
        let is_chinese = sys_locale::get_locale().is_some_and(|locale| locale.starts_with("zh"));
        if is_chinese { Self::Zh } else { Self::En }
    }
}

/// Language-independent text. See [`Self::localize_string`] and [`Self::localize_spans`].
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Text {
    #[default]
    Empty,
    /// Displayed without translation or markup: numbers and user-provided strings.
    Verbatim(String),
    /// Math markup, with `_{…}` for subscripts and `^{…}` for superscripts.
    Math(String),
    /// A catalog key and its named placeholder arguments.
    Message(Cow<'static, str>, Vec<(&'static str, Text)>),
    Joined(Vec<Text>),
}

/// Creates a [`Text::Message`] from a catalog key and its arguments: `t!("tip.step", step = 3)`.
#[macro_export]
macro_rules! t {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::i18n::Text::Message(
            $key.into(),
            vec![$((stringify!($name), $crate::i18n::Text::from($value))),*],
        )
    };
}

/// Returns the first `max_count` of `items`, followed by an ellipsis if there are more.
pub fn truncate_list<T: From<&'static str>>(items: impl IntoIterator<Item = T>, max_count: usize) -> Vec<T> {
    let mut items = items.into_iter();
    let mut truncated: Vec<T> = items.by_ref().take(max_count).collect();
    truncated.extend(items.next().map(|_| "…".into()));
    truncated
}

impl Text {
    pub fn from_math(markup: impl Into<String>) -> Self {
        Self::Math(markup.into())
    }

    /// Concatenates `parts` with `separator` between them.
    pub fn join_parts(parts: impl IntoIterator<Item = impl Into<Self>>, separator: impl Into<Self>) -> Self {
        let separator = separator.into();
        let parts = parts.into_iter().flat_map(|part| [separator.clone(), part.into()]);
        Self::Joined(parts.skip(1).collect())
    }

    /// Formats `values` as a tuple such as (1, 8), with at most six elements and four decimal places.
    pub fn format_tuple(values: &[f64]) -> Self {
        const MAX_DISPLAYED_VALUES: usize = 6;
        Self::format_truncated_tuple(values, MAX_DISPLAYED_VALUES, 4)
    }

    /// Formats the first `max_count` of `values` as a tuple, rounded to `decimal_places`.
    pub fn format_truncated_tuple(values: &[f64], max_count: usize, decimal_places: usize) -> Self {
        let elements = values.iter().map(|&value| number::format_fixed(value, decimal_places));
        Self::Verbatim(format!("({})", truncate_list(elements, max_count).join(", ")))
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Joined(parts) => parts.iter().all(Self::is_empty),
            other => *other == Self::Empty,
        }
    }

    /// Resolves the text in `language` into baseline, subscript and superscript spans.
    pub fn localize_spans(&self, language: Language) -> Vec<Span> {
        let mut spans = Vec::new();
        spans::push_text(&mut spans, self, ScriptPosition::Baseline, language);
        spans
    }

    /// Resolves the text in `language` into a string, with Unicode subscripts and superscripts where they exist.
    pub fn localize_string(&self, language: Language) -> String {
        flatten_spans(&self.localize_spans(language))
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self::Verbatim(text)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::Verbatim(text.into())
    }
}

impl From<&String> for Text {
    fn from(text: &String) -> Self {
        Self::Verbatim(text.clone())
    }
}

impl From<f64> for Text {
    fn from(value: f64) -> Self {
        Self::Verbatim(number::format_significant(value))
    }
}

impl From<u64> for Text {
    fn from(count: u64) -> Self {
        Self::Verbatim(number::format_with_thousands_separators(count))
    }
}

impl From<usize> for Text {
    fn from(count: usize) -> Self {
        (count as u64).into()
    }
}

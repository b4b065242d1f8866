//! The parsed TOML of an experiment file: its keys, their values and their line numbers.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{Error, Result};
use crate::models::ModelKind;
use crate::settings::{SettingValue, SettingsMap};
use crate::t;

/// A longer value is assumed to be generated, so saving does not preserve its formatting.
pub(super) const MAX_PRESERVED_VALUE_BYTES: usize = 20_000;

/// Characters that resemble TOML syntax, which a Chinese input method or a word processor inserts.
const CONFUSABLE_CHARACTERS: &str = "，＝［］【】“”‘’。−\u{a0}\u{3000}";

#[derive(Default)]
pub(super) struct TomlDocument<'a> {
    text: &'a str,
    root: DeTable<'a>,
}

impl<'a> TomlDocument<'a> {
    /// Skips a byte-order mark. A syntax error has its line number.
    pub fn parse_toml(text: &'a str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let root = DeTable::parse(text).map_err(|error| build_syntax_error(text, &error))?;
        Ok(Self { text, root: root.into_inner() })
    }

    /// The names of the top-level tables, in document order.
    pub fn list_table_names(&self) -> Vec<&str> {
        let mut names: Vec<_> =
            self.root.iter().filter(|(_, value)| value.get_ref().is_table()).map(|(name, _)| name).collect();
        names.sort_by_key(|name| name.span().start);
        names.into_iter().map(|name| &**name.get_ref()).collect()
    }

    /// Each value with its full key, such as `perceptron.rate`.
    fn iter_entries(&self) -> impl Iterator<Item = (String, &Spanned<DeValue<'a>>)> {
        self.root.iter().flat_map(|(name, value)| match value.get_ref() {
            DeValue::Table(table) => {
                table.iter().map(|(key, value)| (format!("{}.{}", name.get_ref(), key.get_ref()), value)).collect()
            }
            _ => vec![(name.get_ref().to_string(), value)],
        })
    }

    /// Fails if a value has no [`SettingValue`] equivalent.
    pub fn to_settings_map(&self) -> Result<SettingsMap> {
        let convert_entry = |(key, value): (String, &Spanned<DeValue>)| match SettingValue::from_toml(value.get_ref()) {
            Some(setting_value) => Ok((key, setting_value)),
            None => {
                let line_number = compute_line_number(self.text, value.span().start);
                Err(Error::from_key(key, t!("file.unsupported_value_type")).with_line(line_number))
            }
        };
        self.iter_entries().map(convert_entry).collect()
    }

    /// The line number of the key or table `key`, or of the item at `item_index` of its array.
    pub fn find_line_number(&self, key: &str, item_index: Option<usize>) -> Option<usize> {
        let find_item_span = |value: &Spanned<DeValue>| Some(value.get_ref().as_array()?.get(item_index?)?.span());
        let span = match self.iter_entries().find(|(entry_key, _)| entry_key == key) {
            Some((_, value)) => find_item_span(value).unwrap_or(value.span()),
            None => self.root.keys().find(|name| name.get_ref() == key)?.span(),
        };
        Some(compute_line_number(self.text, span.start))
    }

    /// The text with `[]` in place of each value that exceeds [`MAX_PRESERVED_VALUE_BYTES`] and has no comment.
    /// Saving parses this text again, which would be slow with those values.
    pub fn strip_long_values(&self) -> String {
        let mut long_spans: Vec<_> = self
            .iter_entries()
            .map(|(_, value)| value.span())
            .filter(|span| span.len() > MAX_PRESERVED_VALUE_BYTES && !self.text[span.clone()].contains('#'))
            .collect();
        long_spans.sort_by_key(|span| span.start);
        let mut stripped_text = String::new();
        let mut offset = 0;
        for span in long_spans {
            stripped_text.extend([&self.text[offset..span.start], "[]"]);
            offset = span.end;
        }
        stripped_text + &self.text[offset..]
    }
}

/// The model that a TOML table header of `text` names first, found without parsing the TOML.
pub fn detect_model_kind(text: &str) -> Option<ModelKind> {
    text.lines().find_map(|line| {
        let (table_name, _) = line.trim_start().strip_prefix('[')?.split_once(']')?;
        ModelKind::from_name(table_name)
    })
}

/// The message names the first of [`CONFUSABLE_CHARACTERS`] that precedes any comment on the line of `error`.
fn build_syntax_error(text: &str, error: &toml::de::Error) -> Error {
    let line_number = compute_line_number(text, error.span().map_or(0, |span| span.start));
    let line = text.lines().nth(line_number - 1).unwrap_or_default();
    let message = match line.chars().take_while(|&c| c != '#').find(|&c| CONFUSABLE_CHARACTERS.contains(c)) {
        Some(character) => {
            let description = format!("“{character}” (U+{:04X})", u32::from(character));
            t!("file.confusable_character", cause = error.message(), mark = description)
        }
        None => t!("file.syntax", cause = error.message()),
    };
    Error::new(message).with_line(line_number)
}

/// The 1-based number of the line that contains `byte_offset`.
fn compute_line_number(text: &str, byte_offset: usize) -> usize {
    1 + text.bytes().take(byte_offset).filter(|&byte| byte == b'\n').count()
}

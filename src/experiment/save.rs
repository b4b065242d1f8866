//! Serializes an experiment to a self-contained file, preserving the comments of its source text.

use std::fmt::Write;
use std::path::Path;

use toml_edit::{DocumentMut, Item, Table};

use super::document::MAX_PRESERVED_VALUE_BYTES;
use super::keys::{
    FORMAT_KEY, FORMAT_VERSION, SAVED_ANALYSES_KEY, SAVED_RUN_KEY, SAVED_TABLE_NAME, SAVED_TABLE_PATH_KEY,
    get_data_table_name, get_key_name, get_table_name,
};
use super::{Experiment, Overrides, archive_codec, comments, data, file_io, inline_data};
use crate::data::DataSourceSettings;
use crate::data::formula::FormulaSettings;
use crate::engine::sharing::ArchiveEncoder;
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::models::ModelKind;
use crate::settings::{SettingValue, SettingsMap};
use crate::t;

/// An array longer than this many bytes is written on several lines.
const MAX_LINE_WIDTH: usize = 100;
/// A line of scalar items ends after the item that exceeds this width.
const WRAP_WIDTH: usize = MAX_LINE_WIDTH - 20;

impl Experiment {
    /// The file's text: the config after all edits, followed by the run, pinned runs and sweeps in `[saved]`.
    pub fn to_toml(&self) -> String {
        self.serialize_with_table_path(None)
    }

    fn serialize_with_table_path(&self, table_path: Option<&str>) -> String {
        let config = self.run.get_config_after_all_edits();
        let has_rows =
            config.model_kind.uses_data() && !config.resolved_settings.contains_key(FormulaSettings::KEYS.formula);
        let row_settings = if has_rows { inline_data::serialize_dataset(&config.data) } else { SettingsMap::default() };
        let mut text = self.serialize_config(&row_settings);

        let has_steps_or_edits = self.run.get_max_reached_step() > 0 || self.run.iter_edit_steps().next().is_some();
        let needs_run_archive = has_steps_or_edits
            || row_settings.contains_key(DataSourceSettings::KEYS.is_in_saved_run)
            || !self.saved_analyses.is_empty();
        if needs_run_archive || table_path.is_some() {
            text += &format!("\n[{SAVED_TABLE_NAME}]\n");
        }
        if let Some(path) = table_path {
            text += &format!("{} = {}\n", get_key_name(SAVED_TABLE_PATH_KEY), SettingValue::from(path));
        }
        let mut encoder = ArchiveEncoder::default();
        if needs_run_archive {
            archive_codec::encode_archive(&mut text, SAVED_RUN_KEY, &self.run.to_archive(&mut encoder));
        }
        if !self.saved_analyses.is_empty() {
            archive_codec::encode_archive(&mut text, SAVED_ANALYSES_KEY, &self.saved_analyses.to_archive(&mut encoder));
        }
        text
    }

    /// The source text without `[saved]`, updated to the settings after all edits and to `row_settings`.
    fn serialize_config(&self, row_settings: &SettingsMap) -> String {
        let config = self.run.get_config_after_all_edits();
        let model_kind = config.model_kind;
        let mut document: DocumentMut = self.get_source_text().parse().unwrap_or_default();
        comments::expand_inline_tables(&mut document);
        let leading_comments = comments::take_leading_comments(&mut document);
        for other_kind in ModelKind::ALL.iter().filter(|&&kind| kind != model_kind) {
            comments::remove_table(&mut document, other_kind.as_str());
        }
        comments::remove_table(&mut document, SAVED_TABLE_NAME);
        if !model_kind.uses_data() {
            comments::remove_table(&mut document, get_data_table_name());
        }

        let format_version = FORMAT_VERSION.into();
        let setting_entries =
            model_kind.iter_setting_specs().map(|spec| (spec.key, config.resolved_settings.get_value(spec.key)));
        let row_entries = data::iter_data_source_specs().map(|spec| (spec.key, row_settings.get_value(spec.key)));
        let entries = [(FORMAT_KEY, &format_version)].into_iter().chain(setting_entries).chain(row_entries);
        let (unset_entries, set_entries): (Vec<_>, Vec<_>) =
            entries.partition(|(_, value)| **value == SettingValue::Unset);
        // The model's TOML table identifies the model, so it is written even if it has no keys.
        document.entry(model_kind.as_str()).or_insert_with(toml_edit::table);
        let long_values: Vec<_> = set_entries
            .into_iter()
            .filter_map(|(key, value)| Some((key, write_setting(&mut document, key, value)?)))
            .collect();
        unset_entries.into_iter().for_each(|(key, _)| remove_setting(&mut document, key));

        let mut text = leading_comments + &document.to_string();
        for (key, value_text) in long_values {
            text = text.replacen(&build_placeholder(key), &value_text, 1);
        }
        text
    }

    /// Writes the experiment to `path` atomically.
    /// Fails if [`Self::check_save_path`] does, or if the file could not be opened again.
    pub fn save_to_file(&self, path: &Path) -> Result<()> {
        self.check_save_path(path)?;
        // A relative path stays valid when the project directory moves, and does not disclose the user's directories.
        let get_relative_path =
            |table_path| pathdiff::diff_paths(table_path, file_io::resolve_write_path(path).ok()?.parent()?);
        self.write_verified_file(path, "", self.find_table_path().and_then(get_relative_path).as_deref())
    }

    /// Writes an autosave file: `header`, which must be TOML comment lines, and then the experiment with the absolute
    /// path of its imported table file.
    pub fn write_autosave_file(&self, path: &Path, header: &str) -> Result<()> {
        self.write_verified_file(path, header, self.find_table_path().as_deref())
    }

    /// Writes the file only after parsing its text, which applies every check and limit of the reader.
    fn write_verified_file(&self, path: &Path, header: &str, table_path: Option<&Path>) -> Result<()> {
        let mut text = self.serialize_with_table_path(table_path.and_then(Path::to_str));
        text.insert_str(0, header);
        check_text_reopens(&text).map_err(|error| {
            let is_too_large = Limit::FILE_BYTES.is_cause_of(&error) || Limit::DECOMPRESSED_BYTES.is_cause_of(&error);
            let cause =
                if is_too_large { t!("saving.reduce_size", cause = error.message) } else { error.format_message() };
            Error::new(t!("saving.unopenable", cause = cause)).with_file(path.display())
        })?;
        file_io::write_file(path, text.as_bytes())
    }
}

fn check_text_reopens(text: &str) -> Result<()> {
    Limit::FILE_BYTES.check_count(text.len())?;
    let experiment = Experiment::parse_toml(text, &Overrides::default())?;
    experiment.source.saved_analyses_error.map_or(Ok(()), |error| Err(Error::clone(&error)))
}

/// The TOML table of `key`, if `document` has it.
fn find_parent_table<'a>(document: &'a mut DocumentMut, key: &str) -> Option<&'a mut Table> {
    match get_table_name(key) {
        Some(table_name) => document.get_mut(table_name)?.as_table_mut(),
        None => Some(document.as_table_mut()),
    }
}

fn build_placeholder(key: &str) -> String {
    format!("'<the long value of {key}>'")
}

/// Sets `key` to `value`, keeping the existing formatting if the value is unchanged. A value longer than
/// [`MAX_PRESERVED_VALUE_BYTES`] is returned as text and `document` gets a placeholder, because `toml_edit` uses about
/// 100 bytes per number.
fn write_setting(document: &mut DocumentMut, key: &str, value: &SettingValue) -> Option<String> {
    if let Some(table_name) = get_table_name(key) {
        document.entry(table_name).or_insert_with(toml_edit::table);
    }
    let table = find_parent_table(document, key)?;
    let name = get_key_name(key);
    if let Some(old_value) = table.get(name).and_then(Item::as_value)
        && SettingValue::parse_toml(&old_value.clone().decorated("", "").to_string()) == *value
    {
        return None;
    }
    let value_text = format_toml_value(value);
    let is_long = value_text.len() > MAX_PRESERVED_VALUE_BYTES;
    let new_value = if is_long { build_placeholder(key).parse() } else { value_text.parse() };
    comments::replace_value(table, name, new_value.expect("a formatted setting value must be valid TOML"));
    is_long.then_some(value_text)
}

/// Removes `key`. An import, generator or split key is commented out instead, because the inline rows replace it.
fn remove_setting(document: &mut DocumentMut, key: &str) {
    let trailing_comments = find_parent_table(document, key)
        .map(|table| comments::remove_key(table, get_key_name(key), data::is_import_generator_or_split_key(key)));
    comments::append_trailing_comments(document, &trailing_comments.unwrap_or_default());
}

/// In an array longer than [`MAX_LINE_WIDTH`], each nested array gets its own line, and scalars
/// wrap at [`WRAP_WIDTH`].
fn format_toml_value(value: &SettingValue) -> String {
    let single_line = value.to_string();
    let Some(items) = value.as_slice().filter(|_| single_line.len() > MAX_LINE_WIDTH) else { return single_line };
    let mut text = String::from("[");
    let mut line_offset = None;
    for item in items {
        if item.as_slice().is_some() || line_offset.is_none_or(|offset| text.len() - offset > WRAP_WIDTH) {
            line_offset = Some(text.len());
            text += "\n ";
        }
        write!(text, " {item},").expect("writing to a String cannot fail");
    }
    text + "\n]"
}

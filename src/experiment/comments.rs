//! Edits of a TOML document that preserve all of its comments.

use toml_edit::{Decor, DocumentMut, Item, Key, RawString, Table, Value};

/// A removed `key = value` line longer than this many bytes is not kept as a comment.
const MAX_COMMENTED_OUT_LENGTH: usize = 200;

fn get_raw_text(raw_string: Option<&RawString>) -> &str {
    raw_string.and_then(RawString::as_str).unwrap_or_default()
}

/// The comments of `raw_string`, which has only comments and whitespace, one per line.
fn extract_comments(raw_string: Option<&RawString>) -> String {
    let lines = get_raw_text(raw_string).lines().map(str::trim);
    lines.filter(|line| line.starts_with('#')).map(|line| format!("{line}\n")).collect()
}

fn extract_decor_comments(decor: &Decor) -> String {
    extract_comments(decor.prefix()) + &extract_comments(decor.suffix())
}

/// The comments between the brackets of an array, including those of nested arrays.
fn extract_array_comments(value: &Value) -> String {
    let Some(array) = value.as_array() else { return String::new() };
    let item_comments: String =
        array.iter().map(|item| extract_decor_comments(item.decor()) + &extract_array_comments(item)).collect();
    item_comments + &extract_comments(Some(array.trailing()))
}

/// The comment lines that replace a removed key. They include the `key = value` line itself if it is within
/// [`MAX_COMMENTED_OUT_LENGTH`] and either `is_commented_out` is true or the line has an inline comment.
fn build_removed_key_comments(key: &Key, value: &Value, is_commented_out: bool) -> String {
    let inline_comment = extract_comments(value.decor().suffix());
    let line = format!("{} = {}", key.get(), value.clone().decorated("", ""));
    let is_short = line.len() <= MAX_COMMENTED_OUT_LENGTH && !line.contains('\n');
    let value_comments = if is_short && (is_commented_out || !inline_comment.is_empty()) {
        format!("# {line}  {inline_comment}").trim_end().to_string() + "\n"
    } else {
        extract_array_comments(value) + &inline_comment
    };
    extract_decor_comments(key.leaf_decor()) + &value_comments
}

fn prepend_comments(decor: &mut Decor, comments: &str) {
    decor.set_prefix(format!("{comments}{}", get_raw_text(decor.prefix())));
}

/// Appends `comments` to the end of `document`, starting on a new line.
pub(super) fn append_trailing_comments(document: &mut DocumentMut, comments: &str) {
    let mut trailing_text = get_raw_text(Some(document.trailing())).to_string();
    if !trailing_text.is_empty() && !trailing_text.ends_with('\n') {
        trailing_text.push('\n');
    }
    document.set_trailing(trailing_text + comments);
}

/// Sets the key `name` to `new_value`. Comments inside the old value move above the key.
pub(super) fn replace_value(table: &mut Table, name: &str, mut new_value: Value) {
    if let Some((mut key, Item::Value(old_value))) = table.get_key_value_mut(name) {
        let prefix = format!("{}{}", get_raw_text(key.leaf_decor().prefix()), extract_array_comments(old_value));
        key.leaf_decor_mut().set_prefix(prefix);
        *new_value.decor_mut() = old_value.decor().clone();
        *old_value = new_value;
    } else {
        table.insert(name, Item::Value(new_value));
    }
}

/// Removes the key `name`. Its comments move above the next key of `table`, or are returned if there is none.
pub(super) fn remove_key(table: &mut Table, name: &str, is_commented_out: bool) -> String {
    let next_name = table
        .iter()
        .skip_while(|(key, _)| *key != name)
        .skip(1)
        .find(|(_, item)| item.is_value())
        .map(|(key, _)| key.to_string());
    let Some((key, Item::Value(value))) = table.remove_entry(name) else { return String::new() };
    let comments = build_removed_key_comments(&key, &value, is_commented_out);
    let Some(mut next_key) = next_name.and_then(|name| table.key_mut(&name)) else { return comments };
    prepend_comments(next_key.leaf_decor_mut(), &comments);
    String::new()
}

/// Removes the table `name`. Its comments move to the end of `document`.
pub(super) fn remove_table(document: &mut DocumentMut, name: &str) {
    let Some(Item::Table(table)) = document.remove(name) else { return };
    let key_comments: String = table
        .get_values()
        .into_iter()
        .filter_map(|(key_path, value)| Some(build_removed_key_comments(key_path.last()?, value, false)))
        .collect();
    append_trailing_comments(document, &(extract_decor_comments(table.decor()) + &key_comments));
}

/// Converts each inline table, such as `data = { … }`, to a standard table, with its comments above the header.
pub(super) fn expand_inline_tables(document: &mut DocumentMut) {
    for (mut key, item) in document.iter_mut() {
        let Some(inline_table) = item.as_inline_table() else { continue };
        let mut comments = extract_decor_comments(key.leaf_decor()) + &extract_decor_comments(inline_table.decor());
        for (key_path, value) in inline_table.get_values() {
            comments.extend(key_path.iter().map(|key| extract_decor_comments(key.leaf_decor())));
            comments += &extract_decor_comments(value.decor());
        }
        comments += &extract_comments(Some(inline_table.trailing()));
        let mut table = inline_table.clone().into_table();
        table.decor_mut().set_prefix(format!("\n{comments}"));
        key.leaf_decor_mut().clear();
        *item = Item::Table(table);
    }
}

/// If `document` has no top-level keys, removes and returns the comments above its first table, so that the caller can
/// write them above the top-level keys that it adds.
pub(super) fn take_leading_comments(document: &mut DocumentMut) -> String {
    if !document.get_values().is_empty() {
        return String::new();
    }
    let tables = document.iter_mut().filter_map(|(_, item)| item.as_table_mut());
    let Some(first_table) = tables.min_by_key(|table| table.position()) else { return String::new() };
    let comments = get_raw_text(first_table.decor().prefix()).to_string();
    first_table.decor_mut().set_prefix("\n");
    comments
}

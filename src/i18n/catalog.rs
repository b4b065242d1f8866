//! The message catalog in `assets/lang`: `"key" = ["English", "中文"]`, one file per feature area.

use std::collections::HashMap;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use super::Language;

static CATALOG_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/lang");

/// The message templates by catalog key, in the order of [`Language::ALL`].
pub static MESSAGES: LazyLock<HashMap<String, [String; 2]>> = LazyLock::new(|| {
    let mut messages = HashMap::new();
    for file in CATALOG_FILES.files() {
        let table: HashMap<String, [String; 2]> =
            toml::from_slice(file.contents()).unwrap_or_else(|error| panic!("{}: {error}", file.path().display()));
        for (key, translations) in table {
            debug_assert!(!messages.contains_key(&key), "`{key}` is defined in two catalog files");
            messages.insert(key, translations);
        }
    }
    messages
});

pub fn contains_key(key: &str) -> bool {
    MESSAGES.contains_key(key)
}

/// Returns the template for `key`. An unknown `key` panics in debug builds and is otherwise returned unchanged.
pub(super) fn get_translation(key: &str, language: Language) -> &str {
    debug_assert!(contains_key(key), "`{key}` is not in the catalog");
    MESSAGES.get(key).map_or(key, |translations| &translations[language as usize])
}

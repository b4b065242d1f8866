//! The keys and TOML tables of an experiment file that are not settings.

use crate::models::DataSettings;

/// The value of `format` that this version reads and writes.
pub const FORMAT_VERSION: u64 = 1;

pub(super) const FORMAT_KEY: &str = "format";
pub(super) const SAVED_TABLE_NAME: &str = "saved";
/// The encoded run archive.
pub(super) const SAVED_RUN_KEY: &str = "saved.run";
/// The encoded archive of the pinned runs and sweeps.
pub(super) const SAVED_ANALYSES_KEY: &str = "saved.lab";
/// The path of the table file that the rows were imported from.
pub(super) const SAVED_TABLE_PATH_KEY: &str = "saved.table";

/// The part of `key` before the dot; `None` for a top-level key.
pub(super) fn get_table_name(key: &str) -> Option<&str> {
    key.split_once('.').map(|(table_name, _)| table_name)
}

/// `key` without its TOML table name.
pub(super) fn get_key_name(key: &str) -> &str {
    key.split_once('.').map_or(key, |(_, name)| name)
}

pub(super) fn get_data_table_name() -> &'static str {
    get_table_name(DataSettings::KEYS.scale.name).expect("the keys of DataSettings must have a table name")
}

/// Whether `key` is in `[data]`.
pub(super) fn is_data_key(key: &str) -> bool {
    get_table_name(key) == Some(get_data_table_name())
}

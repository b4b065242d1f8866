//! Importing tables, reading and writing experiment files, and restoring unsaved experiments from autosave files.

mod archive;
mod fixtures;
mod fuzz;
mod history;
mod importing;
mod invalid_input;
mod leakage;
mod output_paths;
mod saved_lab;
mod saving;
mod tables;
mod window;
mod workbooks;

use neurostep::data::Dataset;
use neurostep::data::table::{self, ImportOptions, ImportResult, LearningParadigm};

use crate::support::{TestDirectory, assert_contains_all, parse_overrides};

const FLOWERS_CSV: &str =
    "length,width,kind\n5.1,0.28,rose\n4.9,0.001,rose\n6.3,1.5,iris\n5.8,-2.5,iris\n7,1.25,iris\n";

/// Imports `bytes` as `table.csv` for supervised learning. `options` are `KEY=VALUE` strings, as for `--set`.
fn import_table(bytes: impl AsRef<[u8]>, options: &[&str]) -> ImportResult {
    let options = ImportOptions::from_settings(&parse_overrides(options).settings.into_iter().collect());
    table::import_table(bytes.as_ref(), "table.csv", &options, LearningParadigm::Supervised)
}

/// Returns the dataset of [`import_table`]. Panics if the import fails.
fn import_dataset(bytes: impl AsRef<[u8]>, options: &[&str]) -> Dataset {
    let bytes = bytes.as_ref();
    import_table(bytes, options).dataset.unwrap_or_else(|error| panic!("{error}\n{}", String::from_utf8_lossy(bytes)))
}

//! The built-in examples: ordinary experiment files, embedded from `assets/examples`.

use std::sync::LazyLock;

use include_dir::{Dir, File, include_dir};

use super::document::detect_model_kind;
use super::{Experiment, Overrides};
use crate::error::{Error, Result};
use crate::i18n::Text;
use crate::models::ModelKind;
use crate::t;

static EXAMPLE_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/examples");

/// One embedded experiment file.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    /// The file name without `.toml`.
    pub name: &'static str,
    pub model_kind: ModelKind,
    pub(super) toml_text: &'static str,
}

/// All examples, sorted by model and then by name.
pub fn list_examples() -> &'static [Example] {
    static EXAMPLES: LazyLock<Vec<Example>> = LazyLock::new(|| {
        let mut examples: Vec<_> = EXAMPLE_FILES.files().filter_map(Example::from_file).collect();
        examples.sort_by_key(|example| (example.model_kind as usize, example.name));
        examples
    });
    &EXAMPLES
}

/// The example whose [`Example::name`] is `name`.
pub fn find_example(name: &str) -> Option<&'static Example> {
    list_examples().iter().find(|example| example.name == name)
}

/// Reads an embedded CSV file, such as `data/iris.csv`.
pub(super) fn read_embedded_data_file(path: &str) -> Result<Vec<u8>> {
    let file = EXAMPLE_FILES.get_file(path).ok_or_else(|| Error::new(t!("file.missing")).with_file(path))?;
    Ok(file.contents().to_vec())
}

impl Example {
    fn from_file(file: &'static File) -> Option<Self> {
        let name = file.path().to_str()?.strip_suffix(".toml")?;
        let toml_text = file.contents_utf8()?;
        Some(Self { name, model_kind: detect_model_kind(toml_text)?, toml_text })
    }

    pub fn get_title(&self) -> Text {
        t!(format!("example.{}", self.name))
    }

    /// What the example demonstrates.
    pub fn get_description(&self) -> Text {
        t!(format!("example.{}.about", self.name))
    }

    /// Fails only if `overrides` is invalid for this example.
    pub fn load_experiment(&self, overrides: &Overrides) -> Result<Experiment> {
        let mut experiment = Experiment::parse_toml(self.toml_text, overrides)?;
        experiment.source.name = self.name.into();
        Ok(experiment)
    }
}

//! Experiment files: reading, validation and saving.

mod archive_codec;
mod comments;
mod data;
mod document;
pub mod examples;
mod file_io;
mod inline_data;
mod keys;
mod load_context;
mod protection;
mod read;
mod save;
mod source_id;
mod title;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use data::get_learning_paradigm;
use document::TomlDocument;
pub use document::detect_model_kind;
pub use file_io::{get_file_name, read_file, write_file};
pub use keys::FORMAT_VERSION;
use keys::{SAVED_ANALYSES_KEY, SAVED_RUN_KEY, SAVED_TABLE_PATH_KEY};
use load_context::FileLoader;
pub use protection::ProtectedFiles;
pub use source_id::ExperimentSourceId;

use crate::data::table::{self, ImportReport};
use crate::data::{DataSourceSettings, Dataset};
use crate::engine::sharing::ArchiveDecoder;
use crate::engine::{Run, SavedAnalyses};
use crate::error::{Error, Result};
use crate::models::{DataSettings, ExperimentConfig, ModelKind};
use crate::settings::{SettingValue, SettingsMap};
use crate::t;

/// The values of `--model` and `--set`, which take precedence over those in the file.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub model: Option<ModelKind>,
    pub settings: Vec<(String, SettingValue)>,
}

/// The file, table or example that an experiment was opened from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExperimentSource {
    pub id: ExperimentSourceId,
    /// The file that Save writes. It is never an imported table or a built-in example.
    pub path: Option<PathBuf>,
    /// The name of the file or example, for titles.
    pub name: String,
    /// The text that was parsed, without values above `MAX_PRESERVED_VALUE_BYTES`. Saving preserves its comments.
    pub toml_text: Arc<str>,
    /// The table file that the rows were imported from.
    pub table_path: Option<PathBuf>,
    /// True if the table was read from or recorded at `table_path`; false if the path is inferred from `data.source`.
    pub is_table_path_verified: bool,
    /// The report of importing that table.
    pub import_report: Option<Arc<ImportReport>>,
    /// The error that prevented loading the pinned runs and sweeps in `saved.lab`.
    pub saved_analyses_error: Option<Arc<Error>>,
}

impl ExperimentSource {
    /// The warning to show if the file was opened without its pinned runs and sweeps.
    pub fn get_saved_analyses_warning(&self) -> Option<Error> {
        let Error { message, location } = self.saved_analyses_error.as_deref()?.clone();
        let warning = Error { message: t!("saving.analyses_unreadable", cause = message), location };
        Some(match &self.path {
            Some(path) => warning.with_file(path.display()),
            None => warning,
        })
    }
}

/// The contents of one experiment file, and its source.
#[derive(Clone)]
pub struct Experiment {
    pub run: Run,
    pub source: ExperimentSource,
    pub saved_analyses: SavedAnalyses,
}

impl Experiment {
    /// Creates an experiment without pinned runs or sweeps.
    pub fn new(run: Run, source: ExperimentSource) -> Self {
        Self { run, source, saved_analyses: SavedAnalyses::default() }
    }

    /// Opens an experiment file or a table file. If `path` is not a file, it can be the name of a built-in example.
    pub fn open_path(path: &Path, overrides: &Overrides) -> Result<Self> {
        let path_text = path.to_string_lossy();
        let result = match examples::find_example(&path_text) {
            Some(example) if !path.is_file() => example.load_experiment(overrides),
            _ if !path.exists() => Err(Error::new(t!("file.missing"))),
            _ if table::is_table_file(path) => Self::open_table_file(path, overrides),
            _ => Self::open_experiment_file(path, overrides),
        };
        result.map_err(|error| error.with_file(path_text))
    }

    fn open_table_file(path: &Path, overrides: &Overrides) -> Result<Self> {
        let overrides =
            Overrides { model: overrides.model.or(Some(ModelKind::DEFAULT_SUPERVISED)), ..overrides.clone() };
        let settings = SettingsMap::from_iter([(DataSourceSettings::KEYS.file, get_file_name(path).into())]);
        let (run, import_report) =
            read::load_run(&TomlDocument::default(), settings, Ok(None), &overrides, &|_| read_file(path))?;
        let source = ExperimentSource {
            name: get_file_name(path),
            table_path: Some(path.into()),
            is_table_path_verified: true,
            import_report,
            ..ExperimentSource::default()
        };
        Ok(Self::new(run, source))
    }

    fn open_experiment_file(path: &Path, overrides: &Overrides) -> Result<Self> {
        let bytes = read_file(path)?;
        let bytes = archive_codec::clear_malformed_analyses(&bytes);
        let (text, _) = table::decode_text(&bytes, None)?;
        let parent_directory = path.parent().unwrap_or(Path::new(""));
        let read_data_file = |file_name: &str| read_file(&parent_directory.join(file_name));
        let canonical_directory =
            path.canonicalize().ok().and_then(|path| Some(path.parent()?.to_owned())).unwrap_or_default();
        let mut experiment =
            Self::parse_toml_with_file_loader(&text, &canonical_directory, overrides, &read_data_file)?;
        let source = &mut experiment.source;
        source.path = Some(path.into());
        source.name = get_file_name(path);
        if !source.is_table_path_verified {
            let table_file_name = experiment.run.get_config_after_all_edits().get_imported_table_name();
            source.table_path = table_file_name.map(|name| parent_directory.join(name));
            source.is_table_path_verified = source.import_report.is_some();
        }
        Ok(experiment)
    }

    /// Parses the text of an experiment file. Its `data.file` can name only a CSV file of the built-in examples.
    pub fn parse_toml(text: &str, overrides: &Overrides) -> Result<Self> {
        let bytes = archive_codec::clear_malformed_analyses(text.as_bytes());
        let text = String::from_utf8_lossy(&bytes);
        Self::parse_toml_with_file_loader(&text, Path::new(""), overrides, &examples::read_embedded_data_file)
    }

    /// A relative `saved.table` is resolved against `base_directory`.
    fn parse_toml_with_file_loader(
        text: &str,
        base_directory: &Path,
        overrides: &Overrides,
        file_loader: FileLoader,
    ) -> Result<Self> {
        let document = TomlDocument::parse_toml(text)?;
        let mut settings = document.to_settings_map()?;
        let mut decoder = ArchiveDecoder::default();
        let saved_run =
            archive_codec::decode_archive(&mut settings, SAVED_RUN_KEY, t!("error.damaged_run"), |archive| {
                Run::from_archive(archive, &mut decoder)
            });
        let analyses_result =
            archive_codec::decode_archive(&mut settings, SAVED_ANALYSES_KEY, t!("saving.corrupt"), |archive| {
                SavedAnalyses::from_archive(archive, &mut decoder)
            });
        let recorded_table_path =
            settings.take_value(SAVED_TABLE_PATH_KEY).as_str().map(|path| base_directory.join(path));
        let (run, import_report) = read::load_run(&document, settings, saved_run, overrides, file_loader)?;
        // Rows that were just imported from `data.file` replace those of the file in `saved.table`.
        let table_path = recorded_table_path
            .filter(|path| import_report.is_none() && path.is_absolute())
            .and_then(|path| path.canonicalize().ok());
        let (saved_analyses, analyses_error) = match analyses_result {
            Ok(analyses) => (analyses.unwrap_or_default(), None),
            Err(error) => (SavedAnalyses::default(), Some(Arc::new(error))),
        };
        let source = ExperimentSource {
            toml_text: document.strip_long_values().into(),
            is_table_path_verified: table_path.is_some(),
            table_path,
            import_report,
            saved_analyses_error: analyses_error,
            ..ExperimentSource::default()
        };
        Ok(Self { run, source, saved_analyses })
    }

    /// Creates an experiment at step 0 from the `data` and `import_report` of an import.
    /// Fails if `explicit_settings` or `data` are invalid for `model_kind`.
    pub fn from_imported_table(
        model_kind: ModelKind,
        mut explicit_settings: SettingsMap,
        data: Arc<Dataset>,
        import_report: ImportReport,
        table_path: Option<PathBuf>,
    ) -> Result<Self> {
        explicit_settings.set_value(DataSettings::KEYS.source, import_report.file_name.as_str());
        let run = Run::new(&ExperimentConfig::new(model_kind, explicit_settings, data)?)?;
        let config = run.get_config_after_all_edits();
        let import_report = import_report.with_scaling_note(config.scaler.method, &config.data);
        let source = ExperimentSource {
            name: import_report.file_name.clone(),
            is_table_path_verified: table_path.is_some(),
            table_path,
            import_report: Some(Arc::new(import_report)),
            ..ExperimentSource::default()
        };
        Ok(Self::new(run, source))
    }
}

//! Guided lessons: TOML files whose pages each select an experiment and set a task or a question.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::data::table::decode_text;
use crate::error::{Error, Result};
use crate::experiment::{Experiment, ExperimentSource, Overrides, examples, read_file};
use crate::i18n::{Language, Text};
use crate::models::ModelKind;
use crate::settings::SettingValue;
use crate::t;

static LESSON_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/lessons");
const LESSON_EXTENSION: &str = "lesson";

/// A string, or `{ en = "…", zh = "…" }`.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a string, or a table with `en` and `zh`")]
pub enum LocalizedString {
    Monolingual(String),
    Bilingual { en: String, zh: String },
}

impl LocalizedString {
    /// Returns the string for `language`, interpreted as math markup.
    pub fn to_text(&self, language: Language) -> Text {
        Text::from_math(match (self, language) {
            (Self::Monolingual(markup), _)
            | (Self::Bilingual { en: markup, .. }, Language::En)
            | (Self::Bilingual { zh: markup, .. }, Language::Zh) => markup,
        })
    }
}

/// The action that completes a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LessonTask {
    Step,
    Edit,
    #[serde(rename = "end")]
    RunToEnd,
}

/// One `[[page]]` table of a lesson file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LessonPage {
    pub text: LocalizedString,
    /// The name of a built-in example, or a path relative to the lesson's directory.
    #[serde(rename = "open")]
    experiment_name: Option<String>,
    #[serde(default, rename = "set")]
    setting_overrides: BTreeMap<String, SettingValue>,
    /// The step to seek to when the page opens.
    #[serde(rename = "step")]
    pub target_step: Option<u64>,
    /// The names of the views to select when the page opens.
    #[serde(default, rename = "show")]
    pub visible_views: Vec<String>,
    pub task: Option<LessonTask>,
    #[serde(default)]
    pub choices: Vec<LocalizedString>,
    /// The 1-based number of the correct entry in `choices`.
    #[serde(rename = "answer")]
    pub correct_choice: Option<usize>,
    /// Displayed after the student selects a choice.
    #[serde(rename = "because")]
    pub explanation: Option<LocalizedString>,
}

/// A parsed lesson file, with at least one page.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    pub title: LocalizedString,
    #[serde(rename = "page")]
    pub pages: Vec<LessonPage>,
    #[serde(skip)]
    base_directory: PathBuf,
}

impl Lesson {
    pub fn is_lesson_file(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(LESSON_EXTENSION))
    }

    /// Returns the embedded lesson for `kind`, if there is one.
    pub fn load_built_in_lesson(kind: ModelKind) -> Option<Self> {
        let text = LESSON_FILES.get_file(format!("{}.{LESSON_EXTENSION}", kind.as_str()))?.contents_utf8()?;
        Some(Self::parse_toml(text).expect("embedded lesson file is invalid"))
    }

    /// Reads the lesson at `path` and loads every page's experiment, so that errors are reported immediately.
    pub fn open_path(path: &Path) -> Result<Self> {
        Self::read_and_validate_lesson(path).map_err(|error| error.with_file(path.display()))
    }

    fn read_and_validate_lesson(path: &Path) -> Result<Self> {
        let bytes = read_file(path)?;
        let (text, _) = decode_text(&bytes, None)?;
        let mut lesson = Self::parse_toml(&text)?;
        lesson.base_directory = path.parent().unwrap_or(Path::new("")).into();
        for page_index in 0..lesson.pages.len() {
            lesson.load_page_experiment(page_index)?;
        }
        Ok(lesson)
    }

    fn parse_toml(text: &str) -> Result<Self> {
        let lesson: Self = toml::from_str(text).map_err(|error| {
            let error_offset = error.span().map_or(0, |span| span.start);
            let newline_count = text.bytes().take(error_offset).filter(|&byte| byte == b'\n').count();
            Error::new(t!("lesson.malformed", cause = error.message())).with_line(newline_count + 1)
        })?;
        if lesson.pages.first().is_none_or(|page| page.experiment_name.is_none()) {
            return Err(Error::new(t!("lesson.needs_open")));
        }
        let has_invalid_answer = |page: &LessonPage| match page.correct_choice {
            Some(choice_number) => !(1..=page.choices.len()).contains(&choice_number),
            None => !page.choices.is_empty(),
        };
        match lesson.pages.iter().position(has_invalid_answer) {
            Some(page_index) => Err(Error::new(t!("lesson.needs_answer", page = page_index + 1))),
            None => Ok(lesson),
        }
    }

    /// Returns the index of the last page up to `page_index` that names an experiment or overrides settings.
    pub fn find_experiment_page_index(&self, page_index: usize) -> usize {
        self.pages[..=page_index]
            .iter()
            .rposition(|page| page.experiment_name.is_some() || !page.setting_overrides.is_empty())
            .unwrap_or(0)
    }

    /// Loads the initial experiment of page `page_index`, or returns `None` if the page continues the current one.
    pub fn load_page_experiment(&self, page_index: usize) -> Result<Option<Experiment>> {
        if self.find_experiment_page_index(page_index) != page_index {
            return Ok(None);
        }
        let pages = &self.pages[..=page_index];
        let name = pages.iter().rev().find_map(|page| page.experiment_name.as_deref()).unwrap_or_default();
        let settings = pages[page_index].setting_overrides.clone().into_iter().collect();
        let overrides = Overrides { settings, ..Overrides::default() };
        let mut experiment = match examples::find_example(name) {
            Some(example) => example.load_experiment(&overrides)?,
            None => Experiment::open_path(&self.base_directory.join(name), &overrides)?,
        };
        // Without a source path, Save cannot overwrite the lesson's experiment file.
        experiment.source = ExperimentSource { path: None, ..experiment.source };
        Ok(Some(experiment))
    }
}

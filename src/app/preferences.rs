//! The user preferences that persist between launches.

use serde::{Deserialize, Serialize};

use crate::i18n::Language;

/// The language, theme and zoom of the window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    #[serde(rename = "lang")]
    pub language: Language,
    /// `None` uses the system theme.
    #[serde(rename = "dark")]
    pub is_dark_theme: Option<bool>,
    /// The scale of the whole UI; 1 is the default size.
    #[serde(rename = "zoom")]
    pub zoom_factor: f32,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { language: Language::from_system_locale(), is_dark_theme: None, zoom_factor: 1.0 }
    }
}

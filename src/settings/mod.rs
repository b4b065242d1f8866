//! Setting declarations, from which the panel, `--set`, sweeps, validation and serialization are derived.

mod key;
mod schema;
mod value;

pub use key::SettingKey;
pub use schema::ValueSchema;
pub use value::{FromSettingValue, SettingValue, SettingsMap};

use crate::error::{Error, Result};
use crate::i18n::input::normalize_character;
use crate::i18n::number::parse_number;
use crate::i18n::{Text, catalog};
use crate::t;

/// The effect of changing a setting during a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeEffect {
    /// The change is recorded at the current step, and training continues from the current state.
    ContinueTraining,
    /// The run restarts at step 0.
    Restart,
    /// The model state does not depend on the setting.
    NoRetraining,
}

/// The section of the settings panel that contains a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingGroup {
    Data,
    Network,
    Learning,
    StopCriteria,
    /// Collapsed by default.
    Advanced,
    /// Has no control in the panel; set through a view or a file.
    Hidden,
}

/// The declaration of one setting.
#[derive(Clone, Debug)]
pub struct SettingSpec {
    /// The full key, such as `perceptron.rate`.
    pub key: &'static str,
    pub schema: ValueSchema,
    pub default: SettingValue,
    pub change_effect: ChangeEffect,
    pub group: SettingGroup,
    /// True if the default is computed from the dataset, and must not be recomputed when rows are edited.
    pub is_default_computed_once: bool,
}

impl SettingSpec {
    /// Creates a spec with [`ChangeEffect::ContinueTraining`]. `settings!` sets its `key` and `default`.
    pub fn new(group: SettingGroup, schema: ValueSchema) -> Self {
        Self {
            key: "",
            schema,
            default: SettingValue::Unset,
            change_effect: ChangeEffect::ContinueTraining,
            group,
            is_default_computed_once: false,
        }
    }

    pub fn with_restart(self) -> Self {
        Self { change_effect: ChangeEffect::Restart, ..self }
    }

    pub fn without_retraining(self) -> Self {
        Self { change_effect: ChangeEffect::NoRetraining, ..self }
    }

    pub fn with_default_computed_once(self) -> Self {
        Self { is_default_computed_once: true, ..self }
    }

    /// Returns the key without its TOML table prefix: `rate` for `perceptron.rate`.
    pub fn get_name(&self) -> &'static str {
        self.key.rsplit('.').next().unwrap_or(self.key)
    }

    pub fn get_label(&self) -> Text {
        self.get_catalog_message("")
    }

    pub fn get_help_text(&self) -> Text {
        self.get_catalog_message(".help")
    }

    /// Returns the localized label of the choice `choice_name`.
    pub fn get_choice_label(&self, choice_name: &str) -> Text {
        self.get_catalog_message(&format!(".{choice_name}"))
    }

    /// Returns the catalog message `KEY{suffix}` if it exists, and otherwise the shared `setting.NAME{suffix}`.
    fn get_catalog_message(&self, suffix: &str) -> Text {
        let specific_key = format!("{}{suffix}", self.key);
        t!(if catalog::contains_key(&specific_key) {
            specific_key
        } else {
            format!("setting.{}{suffix}", self.get_name())
        })
    }

    /// Parses the text of an input field. Brackets around a list are optional, `;` ends a matrix row, and blank text
    /// is [`SettingValue::Unset`]. Returns an error if the schema accepts no interpretation of `input_text`.
    pub fn parse_input(&self, input_text: &str) -> Result<SettingValue> {
        // Only minus signs and list separators are normalized, because the value can be free text.
        let normalize_punctuation =
            |character| if "−－，；".contains(character) { normalize_character(character) } else { character };
        let text: String = input_text.trim().chars().map(normalize_punctuation).collect();
        let parse_item = |item: &str| parse_number(item).map_or_else(|| SettingValue::from(item), SettingValue::from);
        let parse_row = |row: &str| {
            row.split([',', ' ', '(', ')']).filter(|item| !item.is_empty()).map(parse_item).collect::<SettingValue>()
        };
        let literal_value = if text.is_empty() {
            SettingValue::Unset
        } else {
            parse_number(&text).map_or_else(|| SettingValue::parse_toml(&text), SettingValue::from)
        };
        let candidates = [
            literal_value,
            SettingValue::parse_toml(&format!("[{text}]")),
            parse_row(&text),
            text.split([';', '\n']).map(parse_row).collect(),
            input_text.trim().into(),
        ];
        match candidates.iter().find(|value| **value == SettingValue::Unset || self.schema.accepts_value(value)) {
            Some(value) => Ok(value.clone()),
            None => self.validate_value(&candidates[0]).map(|()| SettingValue::Unset),
        }
    }

    /// Returns an error unless the schema accepts `value`, or both `value` and the default are unset.
    pub fn validate_value(&self, value: &SettingValue) -> Result<()> {
        if self.schema.accepts_value(value) || (*value == SettingValue::Unset && self.default == SettingValue::Unset) {
            return Ok(());
        }
        let message =
            t!("error.value", value = value.format_excerpt(), accepted = self.schema.describe_accepted_values());
        Err(Error::from_key(self.key, message))
    }
}

/// Declares the settings of one TOML table: `field: Type = default => spec;`.
///
/// The key is the field's name, or the one given by `field as "key"`. The struct gets one typed key for each field
/// in `KEYS`.
#[macro_export]
macro_rules! settings {
    (@name $field:ident) => { stringify!($field) };
    (@name $field:ident $key:literal) => { $key };
    ($(#[$struct_attribute:meta])* $visibility:vis struct $name:ident in $prefix:literal {
        $($(#[$field_attribute:meta])* $field:ident $(as $key:literal)?: $type:ty = $default:expr => $spec:expr;)*
    }) => {
        $(#[$struct_attribute])*
        #[derive(Clone, Debug)]
        $visibility struct $name {
            $($(#[$field_attribute])* pub $field: $type,)*
        }

        const _: () = {
            pub struct Keys {
                $(pub $field: $crate::settings::SettingKey<$type>,)*
            }

            impl $name {
                pub const KEYS: Keys = Keys {
                    $($field: $crate::settings::SettingKey::new(concat!($prefix, $crate::settings!(@name $field $($key)?))),)*
                };
            }
        };

        impl $name {
            pub fn get_setting_specs() -> &'static [$crate::settings::SettingSpec] {
                static SPECS: std::sync::LazyLock<Vec<$crate::settings::SettingSpec>> = std::sync::LazyLock::new(|| {
                    vec![$($crate::settings::SettingSpec { key: $name::KEYS.$field.name, default: $default.into(), ..$spec }),*]
                });
                &SPECS
            }

            /// Reads `settings`, which must have been validated against their schemas.
            pub fn from_settings(settings: &$crate::settings::SettingsMap) -> Self {
                Self {
                    $($field: settings
                        .get_value_as(Self::KEYS.$field.name)
                        .expect(concat!("the schema of `", stringify!($field), "` must match its type")),)*
                }
            }
        }
    };
}

/// Declares an enum whose variants are the choices of a setting: `Variant = "stored-name",`.
#[macro_export]
macro_rules! choices {
    ($(#[$enum_attribute:meta])* $visibility:vis enum $name:ident { $($(#[$variant_attribute:meta])* $variant:ident = $choice_name:literal,)* }) => {
        $(#[$enum_attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility enum $name {
            $($(#[$variant_attribute])* $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
            pub const NAMES: &[&str] = &[$($choice_name),*];
            #[allow(dead_code, reason = "enums for view options have no `SettingSpec`")]
            pub const SCHEMA: $crate::settings::ValueSchema = $crate::settings::ValueSchema::Choice(Self::NAMES);

            pub fn as_str(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            pub fn from_name(choice_name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|choice| choice.as_str() == choice_name)
            }
        }

        impl $crate::settings::FromSettingValue for $name {
            fn from_value(value: &$crate::settings::SettingValue) -> Option<Self> {
                Self::from_name(value.as_str()?)
            }
        }

        impl From<$name> for $crate::settings::SettingValue {
            fn from(choice: $name) -> Self {
                choice.as_str().into()
            }
        }
    };
}

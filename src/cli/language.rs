//! The values of the `--lang` flag.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::i18n::Language;

impl ValueEnum for Language {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::En => "en",
            Self::Zh => "zh",
        }))
    }
}

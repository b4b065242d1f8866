//! Display text for settings and their values, in run labels, tables and reports.

use crate::i18n::Text;
use crate::settings::{SettingSpec, SettingValue};
use crate::t;

/// Formats `value` for display, using the label of a choice. A list of one number is shown as that number.
pub fn format_setting_value(spec: &SettingSpec, value: &SettingValue) -> Text {
    match value {
        SettingValue::Unset => "—".into(),
        SettingValue::Bool(is_enabled) => t!(if *is_enabled { "lab.on" } else { "lab.off" }),
        SettingValue::String(name) if spec.schema.list_choice_names().contains(&name.as_str()) => {
            spec.get_choice_label(name)
        }
        SettingValue::String(text) => text.into(),
        SettingValue::List(items) if let [item @ SettingValue::Number(_)] = &items[..] => {
            format_setting_value(spec, item)
        }
        _ => value.format_excerpt().replace('-', "−").into(),
    }
}

/// Formats the label of `spec` and `value`, such as "Momentum = 0.9".
pub fn format_setting(spec: &SettingSpec, value: &SettingValue) -> Text {
    t!("tip.value", name = spec.get_label(), value = format_setting_value(spec, value))
}

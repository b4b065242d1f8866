//! The editor for a declared setting.

use eframe::egui::Ui;

use super::context::WidgetContext;
use super::dropdown::show_dropdown;
use super::labels::{add_tooltip, set_accessible_name, show_labeled_row};
use super::slider::{show_range_slider, show_slider_with_field};
use super::text_field::TextField;
use crate::app::theme::SPACING_UNIT;
use crate::i18n::Text;
use crate::models::{ExperimentConfig, StopCriteria};
use crate::settings::{SettingSpec, SettingValue, ValueSchema};
use crate::t;
use crate::views::Action;

/// The widest integer range that gets a slider.
const MAX_INTEGER_SLIDER_SPAN: u64 = 300;

/// Shows a labeled editor for the setting `spec` of `config`, and dispatches a change when its value is edited.
pub fn show_setting(ui: &mut Ui, context: &WidgetContext, config: &ExperimentConfig, spec: &SettingSpec) {
    let label = spec.get_label();
    let help = spec.get_help_text();
    let editor = SettingEditor { context, config, spec, label_and_help: [&label, &help] };
    let value = config.resolved_settings.get_value(spec.key);
    ui.push_id(spec.key, |ui| {
        show_labeled_row(ui, context, &label, &help, |ui| {
            if let Some(new_value) = editor.show_value_editor(ui, value).filter(|new_value| new_value != value) {
                context.dispatch_actions(vec![Action::change_setting(spec.key, new_value)]);
            }
        });
    });
}

/// Each method returns the value that the user committed in this frame.
struct SettingEditor<'a> {
    context: &'a WidgetContext,
    config: &'a ExperimentConfig,
    spec: &'a SettingSpec,
    label_and_help: [&'a Text; 2],
}

impl SettingEditor<'_> {
    fn show_value_editor(&self, ui: &mut Ui, value: &SettingValue) -> Option<SettingValue> {
        let &Self { context, spec, label_and_help, .. } = self;
        match (&spec.schema, value) {
            (ValueSchema::Bool, _) => {
                let [label, help] = label_and_help;
                let mut is_checked = *value == SettingValue::Bool(true);
                let response = ui.checkbox(&mut is_checked, "");
                set_accessible_name(&response, context, label);
                add_tooltip(response, context, help).changed().then_some(is_checked.into())
            }
            (ValueSchema::Number { slider_range: Some(range), .. }, SettingValue::Number(number)) => {
                show_slider_with_field(ui, context, label_and_help, *number, *range, false).map(SettingValue::from)
            }
            (ValueSchema::Integer([min, max]), SettingValue::Number(number))
                if max - min <= MAX_INTEGER_SLIDER_SPAN =>
            {
                let range = [*min as f64, *max as f64];
                show_slider_with_field(ui, context, label_and_help, *number, range, true).map(SettingValue::from)
            }
            (ValueSchema::OneOf(schemas), SettingValue::Number(number))
                if spec.schema.list_choice_names().is_empty()
                    && let Some(ValueSchema::Number { slider_range: Some(range), .. }) = schemas.first() =>
            {
                self.show_number_or_list_editor(ui, *number, *range)
            }
            _ => self.show_choice_or_text_editor(ui, value),
        }
    }

    /// Shows a slider beside a field that also accepts a list.
    fn show_number_or_list_editor(&self, ui: &mut Ui, number: f64, range: [f64; 2]) -> Option<SettingValue> {
        let slider_value = show_range_slider(ui, self.context, self.label_and_help, number, range, false);
        self.show_text_editor(ui, &number.into(), ui.available_width()).or(slider_value.map(SettingValue::from))
    }

    fn show_text_editor(&self, ui: &mut Ui, value: &SettingValue, width: f32) -> Option<SettingValue> {
        let text = value.to_input_string();
        let stop_criteria = self.config.get_stop_criteria();
        let placeholder = if self.spec.key == StopCriteria::KEYS.max_epochs.name && stop_criteria.max_steps.is_none() {
            stop_criteria.default_max_epochs.into()
        } else if text.is_none() {
            t!("field.too_long")
        } else {
            Text::from("–")
        };
        let field = TextField {
            placeholder: self.context.localize_text(placeholder),
            ..TextField::new(self.label_and_help, text.unwrap_or_default(), width)
        };
        let input_text = field.show_field(ui, self.context)?;
        self.spec.parse_input(&input_text).inspect_err(|error| self.context.show_error(error)).ok()
    }

    /// Shows a drop-down list of the named choices. If the schema also accepts numbers, the last option opens a field.
    fn show_choice_or_text_editor(&self, ui: &mut Ui, value: &SettingValue) -> Option<SettingValue> {
        let spec = self.spec;
        let choice_names = spec.schema.list_choice_names();
        if choice_names.is_empty() {
            return self.show_text_editor(ui, value, ui.available_width());
        }
        let mut options: Vec<_> = choice_names.iter().map(|name| spec.get_choice_label(name)).collect();
        let has_text_option = !matches!(spec.schema, ValueSchema::Choice(_));
        if has_text_option {
            options.push(t!("choice.typed"));
        }
        let text_mode_id = ui.scope_id().with("typing");
        let is_text_mode = ui.data(|data| data.get_temp(text_mode_id)).unwrap_or(false);
        let selected_name = value.as_str().filter(|name| !is_text_mode && choice_names.contains(name));
        let mut entered_value = None;
        if selected_name.is_none() && has_text_option {
            let field_value = if value.as_str().is_some() { &SettingValue::Unset } else { value };
            entered_value = self.show_text_editor(ui, field_value, ui.available_width() - 11.0 * SPACING_UNIT);
        }
        let selected_text = selected_name.map(|name| spec.get_choice_label(name)).unwrap_or_default();
        let clicked_index =
            show_dropdown(ui, self.context, self.label_and_help, ui.available_width(), &selected_text, &options);
        if clicked_index.is_some() || entered_value.is_some() {
            ui.data_mut(|data| data.insert_temp(text_mode_id, clicked_index == Some(choice_names.len())));
        }
        clicked_index.and_then(|index| choice_names.get(index)).map(|&name| name.into()).or(entered_value)
    }
}

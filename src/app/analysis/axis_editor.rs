//! The editor for one setting and its list of values, in a sweep or a comparison.

use eframe::egui::{self, Margin, TextEdit, Ui};

use crate::app::state::AppState;
use crate::app::{theme, widgets};
use crate::engine::sweep::SweepAxis;
use crate::error::Result;
use crate::settings::{SettingSpec, ValueSchema};
use crate::t;

/// A setting and the unparsed text of its values.
pub struct SweepAxisEditor {
    pub spec: &'static SettingSpec,
    input_text: String,
}

impl SweepAxisEditor {
    /// Starts with the setting of `suggestion`, and those of its values that are valid for the active run.
    pub fn new(suggestion: &SweepAxis, state: &AppState) -> Self {
        Self {
            spec: suggestion.spec,
            input_text: suggestion
                .filter_compatible_values(state.get_run().get_config_after_all_edits())
                .to_input_string(),
        }
    }

    /// Returns whether `suggestions` contains the edited setting.
    pub fn is_setting_listed_in(&self, suggestions: &[SweepAxis]) -> bool {
        suggestions.iter().any(|suggestion| suggestion.spec.key == self.spec.key)
    }

    /// Fails if the text is not a valid list of values for the setting.
    pub fn parse_axis(&self) -> Result<SweepAxis> {
        SweepAxis::parse_input(self.spec, &self.input_text)
    }

    /// Shows a drop-down list of settings, then checkboxes for a choice setting or a text field for any other.
    pub fn show_editor(&mut self, ui: &mut Ui, state: &AppState, suggestions: &[SweepAxis], field_width: f32) {
        let setting_labels: Vec<_> = suggestions.iter().map(|suggestion| suggestion.spec.get_label()).collect();
        let label_and_help = [&t!("lab.setting"), &self.spec.get_help_text()];
        if let Some(clicked_index) =
            widgets::show_dropdown(ui, state, label_and_help, 150.0, &self.spec.get_label(), &setting_labels)
        {
            *self = Self::new(&suggestions[clicked_index], state);
        }
        if let ValueSchema::Choice(choice_names) = self.spec.schema {
            return self.show_choice_checkboxes(ui, state, choice_names);
        }
        ui.visuals_mut().widgets.inactive.bg_stroke = egui::Stroke::new(1.0, theme::to_color32(state.palette.border));
        let field = ui
            .add(TextEdit::singleline(&mut self.input_text).desired_width(field_width).margin(Margin::symmetric(5, 4)));
        ui.reset_style();
        if field.gained_focus() {
            widgets::select_all_text(ui, field.id, &self.input_text);
        }
        widgets::set_accessible_name(&field, state, &t!("lab.values", setting = self.spec.get_label()));
        widgets::add_tooltip(field, state, &t!("lab.values.help"));
    }

    fn show_choice_checkboxes(&mut self, ui: &mut Ui, state: &AppState, choice_names: &[&str]) {
        let checked_names = choice_names.iter().filter(|&&name| {
            let mut is_checked = self.input_text.split(" | ").any(|entry| entry == name);
            ui.checkbox(&mut is_checked, widgets::layout_body_text(state, &self.spec.get_choice_label(name)));
            is_checked
        });
        self.input_text = checked_names.copied().collect::<Vec<_>>().join(" | ");
    }
}

//! The left panel: the model's controls and declared settings, by group.

use eframe::egui::{self, Ui};

use crate::app::state::AppState;
use crate::app::theme::{self, SPACING_UNIT};
use crate::app::widgets;
use crate::models::StopCriteria;
use crate::settings::SettingGroup;
use crate::{t, views};

const GROUP_TITLE_KEYS: [(SettingGroup, &str); 5] = [
    (SettingGroup::Data, "group.data"),
    (SettingGroup::Network, "group.network"),
    (SettingGroup::Learning, "group.learning"),
    (SettingGroup::StopCriteria, "group.stop"),
    (SettingGroup::Advanced, "group.conventions"),
];

/// Shows each non-empty setting group. The advanced group is collapsible.
pub fn show_settings_panel(ui: &mut Ui, state: &AppState) {
    let view_context = state.create_view_context();
    let config = state.get_run().get_config_after_all_edits();
    let has_target_error = state.get_run().get_history().find_metric_index("train_error").is_some()
        || config.resolved_settings.contains_key(StopCriteria::KEYS.target_error);
    egui::ScrollArea::vertical().id_salt(config.model_kind).auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.25 * SPACING_UNIT;
        for (group, title_key) in GROUP_TITLE_KEYS {
            let controls = (views::get_model_views(config.model_kind).build_controls)(&view_context, group);
            let specs = config
                .model_kind
                .iter_setting_specs()
                .filter(|spec| spec.group == group && config.is_setting_visible(spec.key));
            let specs: Vec<_> =
                specs.filter(|spec| spec.key != StopCriteria::KEYS.target_error.name || has_target_error).collect();
            if controls.is_empty() && specs.is_empty() {
                continue;
            }
            let show_contents = |ui: &mut Ui| {
                widgets::show_panel_controls(ui, state, &controls);
                specs.iter().for_each(|spec| widgets::show_setting(ui, state, config, spec));
            };
            let title = if group == SettingGroup::Learning && !config.model_kind.uses_data() {
                t!("group.dynamics")
            } else {
                t!(title_key)
            };
            if group == SettingGroup::Advanced {
                let title =
                    egui::RichText::new(state.localize_text(title)).font(theme::get_bold_font(theme::BODY_FONT_SIZE));
                let section = egui::CollapsingHeader::new(title).id_salt(title_key).show_unindented(ui, show_contents);
                widgets::add_tooltip(section.header_response, state, &t!("group.conventions.help"));
            } else {
                widgets::show_heading(ui, state, &title);
                ui.push_id(title_key, show_contents);
                ui.add(egui::Separator::default().spacing(2.0 * SPACING_UNIT));
            }
        }
    });
}

//! Shows the `Control`s that views declare.

use std::ops::RangeInclusive;

use eframe::egui::{self, Atom, Button, Ui, vec2};

use super::canvas::{Canvas, to_point};
use super::context::WidgetContext;
use super::dropdown::show_dropdown;
use super::labels::{add_tooltip, show_labeled_row, show_muted_label};
use super::rich_text::layout_body_text;
use super::slider::show_slider_with_field;
use super::text_field::{TextField, show_number_field};
use crate::app::theme::{CORNER_RADIUS, SPACING_UNIT};
use crate::figure::{Swatch, paint};
use crate::t;
use crate::views::{Control, Widget};

/// Shows `controls` in a column, each with its label.
pub fn show_panel_controls(ui: &mut Ui, context: &WidgetContext, controls: &[Control]) {
    for control in controls {
        let label_and_help @ [label, help] = [&control.label, &control.help_text];
        match &control.widget {
            Widget::Dropdown { .. } => show_labeled_row(ui, context, label, help, |ui| {
                show_dropdown_control(ui, context, control, ui.available_width())
            }),
            Widget::NumberInput { value, range, is_integer, on_change } => {
                show_labeled_row(ui, context, label, help, |ui| {
                    if let Some(value) =
                        show_slider_with_field(ui, context, label_and_help, *value, *range, *is_integer)
                    {
                        context.dispatch_actions(on_change(value.clamp(range[0], range[1])));
                    }
                })
            }
            Widget::TextInput { .. } => {
                add_tooltip(ui.label(layout_body_text(context, label)), context, help);
                show_text_control(ui, context, control, ui.available_width(), false);
            }
            Widget::Label => drop(show_muted_label(ui, context, label)),
            Widget::Button(_) | Widget::Toggle { .. } | Widget::Row(_) => {
                ui.horizontal_wrapped(|ui| show_toolbar(ui, context, std::slice::from_ref(control)));
            }
        }
    }
}

/// Shows `controls` in a row.
pub fn show_toolbar(ui: &mut Ui, context: &WidgetContext, controls: &[Control]) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    for control in controls {
        let label = &control.label;
        let help = &control.help_text;
        match &control.widget {
            Widget::Button(on_click) => {
                if add_tooltip(ui.button(layout_body_text(context, label)), context, help).clicked() {
                    context.dispatch_actions(on_click(()));
                }
            }
            Widget::Toggle { is_on, swatch, on_change } => {
                if show_toggle_button(ui, context, control, *is_on, *swatch) {
                    context.dispatch_actions(on_change(!is_on));
                }
            }
            Widget::Dropdown { .. } => {
                ui.label(layout_body_text(context, label));
                show_dropdown_control(ui, context, control, 0.0);
            }
            Widget::NumberInput { value, range, is_integer, on_change } => {
                ui.label(layout_body_text(context, label));
                if let Some(value) = show_number_field(ui, context, [label, help], *value) {
                    let value = if *is_integer { value.round() } else { value };
                    context.dispatch_actions(on_change(value.clamp(range[0], range[1])));
                }
            }
            Widget::TextInput { .. } => {
                let width = ui.available_size_before_wrap().x.clamp(30.0 * SPACING_UNIT, 60.0 * SPACING_UNIT);
                show_text_control(ui, context, control, width, true);
            }
            Widget::Row(controls) => show_toolbar(ui, context, controls),
            // The nested row centers the label vertically on the adjacent buttons.
            Widget::Label => drop(ui.horizontal(|ui| ui.label(layout_body_text(context, label)))),
        }
    }
}

/// Returns whether the button was clicked.
fn show_toggle_button(
    ui: &mut Ui,
    context: &WidgetContext,
    control: &Control,
    is_on: bool,
    swatch: Option<Swatch>,
) -> bool {
    let swatch_id = egui::IdSalt::new("swatch");
    let label = layout_body_text(context, &control.label);
    let button = match swatch {
        Some(_) => Button::new((Atom::custom(swatch_id, vec2(13.0, 13.0)), label)),
        None => Button::new(label),
    };
    let button_output = button.selected(is_on).atom_ui(ui);
    if let Some((swatch, rect)) = swatch.zip(button_output.rect(swatch_id)) {
        paint::paint_swatch(&mut Canvas::new(ui.painter(), context), swatch, to_point(rect.center()));
    }
    if is_on {
        // The outline makes the selected state recognizable without color.
        let stroke = ui.visuals().selection.stroke;
        ui.painter().rect_stroke(button_output.response.rect, CORNER_RADIUS, stroke, egui::StrokeKind::Inside);
    }
    add_tooltip(button_output.response, context, &control.help_text).clicked()
}

fn show_dropdown_control(ui: &mut Ui, context: &WidgetContext, control: &Control, width: f32) {
    let Widget::Dropdown { options, selected_index, on_select } = &control.widget else { return };
    let selected_text =
        selected_index.and_then(|index| options.get(index).cloned()).unwrap_or_else(|| t!("choice.none"));
    if let Some(index) =
        show_dropdown(ui, context, [&control.label, &control.help_text], width, &selected_text, options)
    {
        context.dispatch_actions(on_select(index));
    }
}

fn show_text_control(ui: &mut Ui, context: &WidgetContext, control: &Control, width: f32, is_label_hidden: bool) {
    let Widget::TextInput { text, line_count, on_submit } = &control.widget else { return };
    let field = TextField {
        line_count: *line_count,
        placeholder: if is_label_hidden { context.localize_text(&control.label) } else { String::new() },
        keeps_focus_on_submit: is_label_hidden && text.is_empty(),
        ..TextField::new([&control.label, &control.help_text], text.clone(), width)
    };
    if let Some(input_text) = field.show_field(ui, context) {
        context.dispatch_actions_or_show_error(on_submit(&input_text));
    }
}

/// Shows a drag value limited to `range`, whose label and tooltip have the translation keys `key` and `{key}.help`.
pub fn show_integer_input<N: egui::emath::Numeric>(
    ui: &mut Ui,
    context: &WidgetContext,
    key: &'static str,
    value: &mut N,
    range: RangeInclusive<N>,
) {
    let label = ui.label(context.localize_text(t!(key)));
    let field = ui.add(egui::DragValue::new(value).range(range).speed(0.1).update_while_editing(false));
    add_tooltip(field.labelled_by(label.id), context, &t!(format!("{key}.help")));
}

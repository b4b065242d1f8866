//! Text and number fields that commit their input on Enter or on losing the focus.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{self, Key, Margin, Stroke, TextEdit, Ui};

use super::context::WidgetContext;
use super::labels::{add_tooltip, set_accessible_name};
use crate::app::theme::{SPACING_UNIT, to_color32};
use crate::i18n::{Text, number};
use crate::views::TableCell;

pub const NUMBER_FIELD_WIDTH: f32 = 13.0 * SPACING_UNIT;

/// A text field that keeps its uncommitted input in egui's memory.
pub struct TextField<'a> {
    pub label: &'a Text,
    pub tooltip: &'a Text,
    /// The committed value, which is displayed while the field does not have the focus.
    pub text: String,
    pub placeholder: String,
    pub width: f32,
    pub line_count: usize,
    /// If true, the field regains the focus after Enter, for entering several list items in a row.
    pub keeps_focus_on_submit: bool,
}

impl<'a> TextField<'a> {
    /// Creates a single-line field without a placeholder.
    pub fn new([label, help]: [&'a Text; 2], text: String, width: f32) -> Self {
        Self {
            label,
            tooltip: help,
            text,
            placeholder: String::new(),
            width,
            line_count: 1,
            keeps_focus_on_submit: false,
        }
    }

    /// Returns the changed text on Enter or on losing the focus. Escape discards the input.
    pub fn show_field(self, ui: &mut Ui, context: &WidgetContext) -> Option<String> {
        let id = ui.scope_id().with(self.label.localize_string(Default::default()));
        let mut input_text = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| self.text.clone());
        let text_edit = if self.line_count > 1 {
            TextEdit::multiline(&mut input_text).desired_rows(self.line_count)
        } else {
            TextEdit::singleline(&mut input_text)
        };
        let response = ui.scope(|ui| {
            let widget_visuals = &mut ui.visuals_mut().widgets;
            widget_visuals.inactive.bg_stroke = Stroke::new(1.0, to_color32(context.palette.border));
            widget_visuals.hovered.bg_stroke = Stroke::new(1.0, to_color32(context.palette.muted_foreground));
            ui.add(
                text_edit.id(id).hint_text(self.placeholder).desired_width(self.width).margin(Margin::symmetric(5, 4)),
            )
        });
        let response = response.inner;
        set_accessible_name(&response, context, self.label);
        if response.gained_focus() && self.line_count == 1 {
            select_all_text(ui, id, &input_text);
        }
        let is_submitted = response.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape));
        if response.has_focus() {
            ui.data_mut(|data| data.insert_temp(id, input_text.clone()));
        } else {
            ui.data_mut(|data| data.remove::<String>(id));
        }
        if is_submitted
            && self.keeps_focus_on_submit
            && !input_text.is_empty()
            && ui.input(|input| input.key_pressed(Key::Enter))
        {
            response.request_focus();
        }
        add_tooltip(response, context, self.tooltip);
        (is_submitted && input_text != self.text).then_some(input_text)
    }
}

/// Shows a field for `value`. Returns the committed number, and reports input that is not a number as an error.
pub fn show_number_field(ui: &mut Ui, context: &WidgetContext, label_and_help: [&Text; 2], value: f64) -> Option<f64> {
    let field = TextField::new(label_and_help, number::format_round_trip(value), NUMBER_FIELD_WIDTH);
    let input_text = field.show_field(ui, context)?;
    TableCell::parse_number(&input_text).inspect_err(|error| context.show_error(error)).ok()
}

/// Selects all of `text` in the text field `id`.
pub fn select_all_text(ui: &Ui, id: egui::Id, text: &str) {
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
    state.store(ui.ctx(), id);
}

//! The columns of the import preview, each with a checkbox, its role and its first cells.

use eframe::egui::{self, Rect, RichText, Ui, UiBuilder, vec2};

use crate::app::theme::{self, SPACING_UNIT, to_color32};
use crate::app::widgets::{self, WidgetContext};
use crate::data::table::{ColumnReport, ColumnRole, ImportOptions, ImportReport};
use crate::settings::SettingValue;
use crate::t;

const COLUMN_WIDTH_RANGE: [f32; 2] = [22.0 * SPACING_UNIT, 45.0 * SPACING_UNIT];
const COLUMN_HEIGHT: f32 = 51.0 * SPACING_UNIT;

/// Converts `index` to the one-based number by which `ImportOptions` identifies a column or sheet.
pub fn to_one_based_value(index: usize) -> SettingValue {
    (index + 1).into()
}

/// Shows the visible columns of `report`, and updates `options` when a checkbox is toggled.
pub fn show_columns(ui: &mut Ui, context: &WidgetContext, report: &ImportReport, options: &mut ImportOptions) {
    let columns = &report.columns;
    let width = (ui.available_width() / columns.len().max(1) as f32)
        .floor()
        .clamp(COLUMN_WIDTH_RANGE[0], COLUMN_WIDTH_RANGE[1]);
    ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
    egui::ScrollArea::horizontal().auto_shrink([false, true]).show_viewport(ui, |ui, viewport| {
        let (_, content_rect) = ui.allocate_space(vec2(width * columns.len() as f32, COLUMN_HEIGHT));
        // The `+ 1` includes the partially visible column at the right edge.
        let visible_columns = columns.iter().enumerate().take((viewport.right() / width) as usize + 1);
        for (index, column) in visible_columns.skip((viewport.left() / width) as usize) {
            let rect = Rect::from_min_size(
                content_rect.min + vec2(index as f32 * width, 0.0),
                vec2(width - SPACING_UNIT, COLUMN_HEIGHT),
            );
            let mut ui = ui.new_child(UiBuilder::new().id_salt(index).max_rect(rect));
            if show_column(&mut ui, context, column) {
                toggle_input_column(report, index, options);
            }
        }
    });
}

/// Returns whether the column's checkbox was toggled.
fn show_column(ui: &mut Ui, context: &WidgetContext, column: &ColumnReport) -> bool {
    let palette = context.palette;
    let role = column.role;
    let fill = if role.is_label() { palette.accent.multiply_alpha(0.14) } else { palette.panel_background };
    ui.painter().rect_filled(ui.max_rect(), theme::CORNER_RADIUS, to_color32(fill));
    let mut ui = ui.new_child(UiBuilder::new().max_rect(ui.max_rect().shrink(1.5 * SPACING_UNIT)));
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    ui.spacing_mut().item_spacing.y = SPACING_UNIT / 2.0;

    ui.visuals_mut().widgets.inactive.bg_stroke = egui::Stroke::new(1.0, to_color32(palette.muted_foreground));
    let mut is_used = role.is_input() || role.is_label();
    let name = RichText::new(&column.name).font(theme::get_bold_font(theme::BODY_FONT_SIZE));
    let checkbox =
        ui.horizontal(|ui| if role.is_label() { ui.label(name) } else { ui.checkbox(&mut is_used, name) }).inner;
    let checkbox = widgets::add_tooltip(
        checkbox,
        context,
        &t!("table.in_column", column = &column.name, message = column.describe_role()),
    );
    let role_key = if matches!(role, ColumnRole::Excluded(_)) { "left_out" } else { role.as_str() };
    let role_name = context.localize_text(t!(format!("preview.role.{role_key}"), count = column.categories.len()));
    let role_color = if is_used { palette.accent } else { palette.muted_foreground };
    ui.label(RichText::new(role_name).small().color(to_color32(role_color)));
    ui.add_space(SPACING_UNIT);
    let color = to_color32(if is_used { palette.foreground } else { palette.muted_foreground.multiply_alpha(0.7) });
    for cell in &column.preview_cells {
        ui.label(RichText::new(cell).color(color));
    }
    checkbox.changed()
}

fn toggle_input_column(report: &ImportReport, toggled_index: usize, options: &mut ImportOptions) {
    let select_column_numbers = |is_selected: &dyn Fn(usize, ColumnRole) -> bool| -> Vec<_> {
        (0..report.columns.len())
            .filter(|&index| is_selected(index, report.columns[index].role))
            .map(to_one_based_value)
            .collect()
    };
    options.input_columns = Some(select_column_numbers(&|index, role| role.is_input() != (index == toggled_index)));
    // The label columns are made explicit; otherwise the deselected column could be detected as the label.
    options.label_columns = select_column_numbers(&|_, role| role.is_label()).into();
}

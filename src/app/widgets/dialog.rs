//! Modal dialogs, with their header and button row.

use eframe::egui::{self, Align, Frame, Id, Layout, Modal, Ui};
use lucide_icons::Icon;

use super::buttons::{create_primary_button, show_icon_button};
use super::context::WidgetContext;
use crate::i18n::Text;
use crate::t;

/// Shows a modal dialog with the unique `name`. Returns the result of `show_contents`, or `None` if the dialog closes.
pub fn show_modal<T>(ctx: &egui::Context, name: &'static str, show_contents: impl FnOnce(&mut Ui) -> T) -> Option<T> {
    let response = Modal::new(Id::unique(name)).frame(Frame::window(&ctx.global_style())).show(ctx, show_contents);
    (!response.should_close()).then_some(response.inner)
}

/// Shows a dialog's title and its close button.
pub fn show_dialog_header(ui: &mut Ui, context: &WidgetContext, title: &Text) {
    ui.horizontal(|ui| {
        ui.heading(context.localize_text(title));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if show_icon_button(ui, context, Icon::X, &t!("dialog.close")).clicked() {
                ui.close();
            }
        });
    });
}

/// Shows a dialog's Cancel and confirm buttons. Returns whether the confirm button was clicked.
pub fn show_dialog_buttons(ui: &mut Ui, context: &WidgetContext, confirm_label: &Text, can_confirm: bool) -> bool {
    let show_buttons = |ui: &mut Ui| {
        let confirm_button = create_primary_button(context, context.localize_text(confirm_label));
        let is_confirmed = ui.add_enabled(can_confirm, confirm_button).clicked();
        if ui.button(context.localize_text(t!("files.cancel"))).clicked() {
            ui.close();
        }
        is_confirmed
    };
    ui.horizontal(|ui| ui.with_layout(Layout::right_to_left(Align::Center), show_buttons).inner).inner
}

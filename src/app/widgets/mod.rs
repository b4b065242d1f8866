//! Reusable widgets. They receive a [`WidgetContext`] and have no access to the application state.

mod axes;
mod buttons;
mod canvas;
mod context;
mod controls;
mod dialog;
mod dropdown;
mod figure;
mod labels;
mod legend;
mod pointer;
mod rich_text;
mod setting;
mod slider;
mod table;
mod text_field;
mod texture_cache;

pub use buttons::{
    create_primary_button, show_frameless_button, show_icon_button, show_icon_button_with_tooltip,
    show_localized_button, show_primary_localized_button, show_tab,
};
pub use canvas::Canvas;
pub use context::{WidgetContext, WidgetEvent};
pub use controls::{show_integer_input, show_panel_controls, show_toolbar};
pub use dialog::{show_dialog_buttons, show_dialog_header, show_modal};
pub use dropdown::show_dropdown;
pub use figure::show_figure;
pub use labels::{
    add_tooltip, set_accessible_name, show_error_label, show_heading, show_muted_label, show_tooltip_text,
};
pub use legend::show_swatch;
pub use rich_text::{append_rich_text, create_layout_job, layout_body_text, layout_bold_text};
pub use setting::show_setting;
pub use slider::show_slider_track;
pub use table::show_table;
pub use text_field::select_all_text;

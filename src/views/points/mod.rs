//! The editable scatter plot of a dataset, shared by the perceptron, backprop and SOM views.

mod controls;
mod plane;
mod scatter_plot;
mod table;
mod tools;

pub use controls::{build_data_controls, build_show_table_button, build_test_split_control};
pub use plane::InputPlane;
pub use scatter_plot::{Predictions, add_samples};
pub use table::TABLE_VIEW;
pub use tools::{build_toolbar, find_row_ids_under_eraser, handle_pointer, is_brush_tool_active};

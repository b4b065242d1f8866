//! The two-dimensional slice of the input space that the canvas displays.

use crate::data::table::is_one_hot_input;
use crate::figure::{Axis, Bounds, Camera, Figure, Point};
use crate::i18n::Text;
use crate::t;
use crate::views::{Action, Control, ViewContext};

/// The view options that hold the input columns of the x-axis and the y-axis.
const COLUMN_OPTIONS: [&str; 2] = ["plane.across", "plane.up"];
/// Both axes use the same scale, which preserves angles, unless the ratio of their ranges exceeds this value.
const MAX_EQUAL_SCALE_ASPECT_RATIO: f64 = 3.0;

/// A plane spanned by two input columns. All other inputs are fixed at their means over the training set.
#[derive(Clone)]
pub struct InputPlane {
    /// The input columns of the x-axis and the y-axis. With a single input, the second is `None` and y is 0.
    pub axis_columns: [Option<usize>; 2],
    /// A full input row, which supplies the values of the columns that are not in `axis_columns`.
    default_inputs: Vec<f64>,
}

fn get_axis_columns(context: &ViewContext) -> [Option<usize>; 2] {
    let dataset = context.get_dataset();
    let feature_count = dataset.count_features();
    let get_selected_column = |axis: usize| {
        context
            .get_view_option::<usize>(COLUMN_OPTIONS[axis])
            .filter(|&column| feature_count > 2 && column < feature_count)
    };
    // Numeric columns come first: on two one-hot columns, all samples would coincide at three points.
    let iter_default_columns =
        || (0..feature_count).filter(|&column| !is_one_hot_input(dataset, column)).chain(0..feature_count);
    let x_column = get_selected_column(0).or_else(|| iter_default_columns().next()).unwrap_or(0);
    let y_column = get_selected_column(1).into_iter().chain(iter_default_columns()).find(|&column| column != x_column);
    [Some(x_column), y_column]
}

impl InputPlane {
    /// Creates the plane that the view options select.
    pub fn from_context(context: &ViewContext) -> Self {
        let rows = &context.get_dataset().train;
        let input_count = rows.get_input_count();
        let compute_mean = |column| rows.iter_input_column(column).sum::<f64>() / rows.count_rows().max(1) as f64;
        let default_inputs =
            if input_count > 2 { (0..input_count).map(compute_mean).collect() } else { vec![0.0; input_count] };
        Self { axis_columns: get_axis_columns(context), default_inputs }
    }

    /// The position of the full input row `inputs` on the plane.
    pub fn project_inputs(&self, inputs: &[f64]) -> Point {
        self.axis_columns.map(|column| column.map_or(0.0, |column| inputs[column]))
    }

    /// The full input row at `position`.
    pub fn unproject_point(&self, position: Point) -> Vec<f64> {
        self.replace_axis_inputs(self.default_inputs.clone(), position)
    }

    /// Returns `inputs` with the axis columns set to the coordinates of `position`.
    pub fn replace_axis_inputs(&self, mut inputs: Vec<f64>, position: Point) -> Vec<f64> {
        for (column, coordinate) in self.axis_columns.into_iter().zip(position) {
            if let Some(column) = column {
                inputs[column] = coordinate;
            }
        }
        inputs
    }

    /// Builds a figure with axes, a camera and a caption, but no marks.
    pub fn build_empty_figure(&self, context: &ViewContext) -> Figure {
        let dataset = context.get_dataset();
        let caption = match dataset.count_features() {
            0..=2 => Text::Empty,
            feature_count => t!("plane.slice", others = feature_count - 2),
        };
        let axis_labels = self.axis_columns.map(|column| column.map(|column| dataset.get_input_name(column)));
        Figure {
            axes: Some(axis_labels.map(|label| Axis::new_linear(label.unwrap_or_default()))),
            camera: context.camera.unwrap_or_else(|| self.fit_camera(context)),
            is_pan_zoom_enabled: true,
            caption,
            ..Figure::default()
        }
    }

    fn fit_camera(&self, context: &ViewContext) -> Camera {
        let dataset = context.get_dataset();
        let positions = [&dataset.train, &dataset.test]
            .into_iter()
            .flat_map(|rows| (0..rows.count_rows()).map(|row| self.project_inputs(rows.get_row_inputs(row))));
        let data_bounds = Bounds::from_points(positions).unwrap_or(Bounds::from_center_size([0.0; 2], [8.0; 2]));
        // A linear boundary starts near the origin, so include the origin if that at most doubles each range.
        let has_linear_boundary = context.get_config().model_kind.get_descriptor().has_linear_boundary;
        let bounds_with_origin = Bounds::from_points([data_bounds.min, data_bounds.max, [0.0; 2]]).filter(|bounds| {
            has_linear_boundary && (0..2).all(|axis| bounds.get_size()[axis] <= 2.0 * data_bounds.get_size()[axis])
        });
        let bounds = bounds_with_origin.unwrap_or(data_bounds).with_padding(0.16);
        let [width, height] = bounds.get_size();
        let aspect_ratio = (width / height).max(height / width);
        Camera { bounds, has_equal_scales: aspect_ratio <= MAX_EQUAL_SCALE_ASPECT_RATIO }
    }

    /// Builds a drop-down list of the input columns for each axis. Empty unless there are more than two inputs.
    pub fn build_axis_selectors<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
        let dataset = context.get_dataset();
        if dataset.count_features() <= 2 {
            return Vec::new();
        }
        let build_selector = |(key, selected_column): (&'static str, Option<usize>)| {
            let names = (0..dataset.count_features()).map(|column| dataset.get_input_name(column)).collect();
            let on_select = move |column| vec![Action::set_view_option(key, column), Action::FitCamera];
            Control::new_dropdown(key, names, selected_column, on_select)
        };
        COLUMN_OPTIONS.into_iter().zip(get_axis_columns(context)).map(build_selector).collect()
    }
}

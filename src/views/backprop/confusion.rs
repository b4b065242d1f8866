//! The confusion matrix: rows are actual classes, and columns are predicted classes.

use std::sync::Arc;

use super::{get_backprop_model, get_weights};
use crate::data::{Dataset, Split};
use crate::figure::{Bounds, Color, Figure, Image, Palette, Shape, Stroke, TextAnchor, TooltipProvider};
use crate::i18n::Text;
use crate::t;
use crate::views::grid::find_grid_cell;
use crate::views::{Control, View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View {
    is_available: |context| context.get_dataset().is_labeled(),
    build_toolbar,
    ..View::new("confusion", ViewLocation::PlotRow, build_confusion_matrix)
};

const USE_TEST_SPLIT_OPTION: &str = "backprop.confusion.test";
/// The height of a header line, in pixels.
const LINE_HEIGHT: f64 = 15.0;
const HEADER_FONT_SIZE: f64 = 11.0;
/// Class names and counts are omitted if the cell height in pixels is smaller.
const MIN_LABELED_CELL_HEIGHT: f64 = 11.0;

fn has_test_targets(context: &ViewContext) -> bool {
    let rows = &context.get_dataset().test;
    (0..rows.count_rows()).any(|row| rows.has_target(row))
}

fn get_selected_split(context: &ViewContext) -> Split {
    let is_test_selected = context.get_view_option(USE_TEST_SPLIT_OPTION).unwrap_or(true);
    if is_test_selected && has_test_targets(context) { Split::Test } else { Split::Train }
}

fn build_toolbar<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    if !has_test_targets(context) {
        return Vec::new();
    }
    vec![Control::new_option_toggle(USE_TEST_SPLIT_OPTION, get_selected_split(context) == Split::Test)]
}

/// Counts the labeled rows of `split`. The result is indexed by actual class, then by predicted class.
fn count_predictions(context: &ViewContext, split: Split) -> Vec<Vec<usize>> {
    let dataset = context.get_dataset();
    let rows = dataset.get_split(split);
    let class_count = dataset.header.class_names.len().max(1);
    let mut counts = vec![vec![0; class_count]; class_count];
    let predicted_classes = get_backprop_model(context).predict_classes(get_weights(context), split);
    for (row, predicted_class) in predicted_classes.into_iter().enumerate() {
        if let Some(actual_class) = rows.get_class_index(row)
            && let Some(predicted_class) = predicted_class
            && predicted_class < class_count
        {
            counts[actual_class][predicted_class] += 1;
        }
    }
    counts
}

/// Colors the diagonal as correct and other cells as errors. Opacity increases with a cell's fraction of its row.
fn build_heat_map(counts: &[Vec<usize>], palette: &Palette) -> Image {
    let class_count = counts.len();
    let row_totals: Vec<usize> = counts.iter().map(|row| row.iter().sum()).collect();
    Image::from_fn([class_count; 2], |cell_index| {
        let actual_class = cell_index / class_count;
        let predicted_class = cell_index % class_count;
        let count = counts[actual_class][predicted_class];
        if count == 0 {
            return palette.panel_background;
        }
        let fraction = count as f64 / row_totals[actual_class] as f64;
        let color = if actual_class == predicted_class { palette.success } else { palette.error };
        color.multiply_alpha(0.12 + 0.3 * fraction)
    })
}

fn build_confusion_matrix(context: &ViewContext) -> ViewContent {
    let class_names = &context.get_dataset().header.class_names;
    let palette = context.palette;
    let split = get_selected_split(context);
    let counts = count_predictions(context, split);

    let [width, height] = context.frame_size;
    let max_name_length = class_names.iter().map(String::len).max().unwrap_or(0);
    // The margin fits the longest class name at about 7 pixels per byte, within 30% of `width`.
    let left_margin = (7.0 * max_name_length as f64 + 8.0).clamp(34.0, (0.3 * width).max(34.0));
    let x_range = [left_margin, (width - 2.0).max(left_margin + 1.0)];
    let y_range = [2.0, (height - 2.0 * LINE_HEIGHT).max(3.0)];
    let matrix_bounds = Bounds::new(x_range, y_range);
    let cell_size = matrix_bounds.get_size().map(|length| length / counts.len() as f64);
    let get_column_x = |class: usize| matrix_bounds.min[0] + (class as f64 + 0.5) * cell_size[0];
    let get_row_y = |class: usize| matrix_bounds.max[1] - (class as f64 + 0.5) * cell_size[1];
    let column_header_y = matrix_bounds.max[1] + 0.5 * LINE_HEIGHT;
    let build_header =
        |position, text: Text, color| Shape::new_label(position, text, color).with_font_size(HEADER_FONT_SIZE);
    let build_row_header = |y: f64, text, color| {
        build_header([left_margin - 5.0, y], text, color).with_anchor(TextAnchor::Right, [0.0; 2])
    };

    let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));
    figure.add_shape(Shape::new_image(matrix_bounds, build_heat_map(&counts, palette)));
    let title = t!(if split == Split::Test { "backprop.confusion.said_test" } else { "backprop.confusion.said" });
    let title_position = [matrix_bounds.get_center()[0], height - 0.5 * LINE_HEIGHT];
    figure.add_shape(build_header(title_position, title, palette.muted_foreground));
    figure.add_shape(build_row_header(column_header_y, t!("backprop.confusion.known"), palette.muted_foreground));
    if cell_size[1] >= MIN_LABELED_CELL_HEIGHT {
        for (class, name) in class_names.iter().enumerate() {
            let row_name = truncate_name_start(name, left_margin - 6.0);
            let column_name = truncate_name_start(name, cell_size[0]);
            figure.add_shape(build_row_header(get_row_y(class), row_name.into(), palette.foreground));
            figure.add_shape(build_header(
                [get_column_x(class), column_header_y],
                column_name.into(),
                palette.foreground,
            ));
            for (predicted_class, &count) in counts[class].iter().enumerate() {
                let center = [get_column_x(predicted_class), get_row_y(class)];
                let cell_bounds = Bounds::from_center_size(center, cell_size);
                figure.add_shape(Shape::new_rectangle(
                    cell_bounds,
                    Color::default(),
                    Stroke::new(1.5, palette.background),
                ));
                let color = if count == 0 { palette.muted_foreground } else { palette.foreground };
                figure.add_shape(Shape::new_label(center, count, color));
            }
        }
    }
    figure.tooltip_provider = Some(build_tooltip_provider(context.get_config().data.clone(), counts, matrix_bounds));
    figure.into()
}

/// The tooltip shows the count and both class names of the cell under the pointer.
fn build_tooltip_provider(dataset: Arc<Dataset>, counts: Vec<Vec<usize>>, matrix_bounds: Bounds) -> TooltipProvider {
    Arc::new(move |position| {
        if !matrix_bounds.contains_point(position) {
            return None;
        }
        let [predicted_class, actual_class] =
            find_grid_cell(matrix_bounds.normalize_point(position), [counts.len(); 2]);
        let class_names = &dataset.header.class_names;
        let tooltip = t!(
            "backprop.confusion.tip",
            count = counts[actual_class][predicted_class],
            actual = class_names.get(actual_class)?,
            predicted = class_names.get(predicted_class)?
        );
        Some((tooltip, None))
    })
}

/// Replaces the start of `name` with an ellipsis until its estimated width is at most `max_width` pixels.
/// The end is kept because class names often share a prefix, as in Iris-setosa and Iris-virginica.
fn truncate_name_start(name: &str, max_width: f64) -> String {
    const ASCII_CHARACTER_WIDTH: f64 = 5.8;
    let estimate_width = |text: &str| {
        text.chars()
            .map(|character| if character.is_ascii() { ASCII_CHARACTER_WIDTH } else { HEADER_FONT_SIZE })
            .sum::<f64>()
    };
    if estimate_width(name) <= max_width {
        return name.into();
    }
    let mut candidates = name.char_indices().map(|(offset, _)| format!("…{}", &name[offset..]));
    candidates.find(|candidate| estimate_width(candidate) <= max_width).unwrap_or_default()
}

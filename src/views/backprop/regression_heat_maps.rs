//! Regression on two inputs as heat maps of the target, the prediction and the residual.

use std::sync::Arc;

use super::{get_backprop_model, has_formula, output_grid};
use crate::data::formula::Formula;
use crate::explain::HighlightId;
use crate::figure::contour::ScalarGrid;
use crate::figure::{
    Bounds, Color, Figure, Image, MarkerShape, Palette, Point, Shape, Stroke, Swatch, TextAnchor, ticks,
};
use crate::i18n::{Text, number};
use crate::t;
use crate::views::grid::find_grid_cell;
use crate::views::points::{self, InputPlane};
use crate::views::{Action, PointerEvent, View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View {
    is_available,
    build_toolbar: |context| output_grid::build_output_selector(context).into_iter().collect(),
    handle_pointer,
    ..View::new("fit-maps", ViewLocation::Canvas, build_heat_maps)
};

/// The catalog keys of the titles of the grids that [`compute_comparison_grids`] returns.
pub const TITLE_KEYS: [&str; 3] = ["backprop.map.target", "backprop.map.fit", "backprop.map.residual"];
const TARGET_GRID_INDEX: usize = 0;
pub const PREDICTION_GRID_INDEX: usize = 1;
pub const RESIDUAL_GRID_INDEX: usize = 2;

/// Above this training sample count, the prediction heat map marks only a subsample.
const MAX_SAMPLE_MARKERS: usize = 1000;
/// Above this training sample count, the target labels are omitted.
const MAX_TARGET_LABELS: usize = 12;
/// Above this training sample count, the comparison heat maps omit the markers.
const MAX_COMPARISON_MARKERS: usize = 450;

/// Available for regression with several inputs, unless there is exactly one training sample, which spans no area.
pub fn is_available(context: &ViewContext) -> bool {
    let dataset = context.get_dataset();
    !dataset.is_labeled() && dataset.count_features() > 1 && dataset.train.count_rows() != 1
}

/// Whether the dataset has no formula, at most `MAX_SAMPLE_MARKERS` rows, and a single target that is always 0 or 1.
fn has_editable_binary_targets(context: &ViewContext) -> bool {
    let rows = &context.get_dataset().train;
    !has_formula(context)
        && rows.count_rows() <= MAX_SAMPLE_MARKERS
        && rows.get_target_count() == 1
        && rows.get_all_targets().iter().all(|&target| target == 0.0 || target == 1.0)
}

/// Samples are editable only with binary targets, for which each mouse button adds one of the two values.
fn handle_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    if has_editable_binary_targets(context) { points::handle_pointer(context, event) } else { Vec::new() }
}

/// Maps a value range to the palette's diverging colors, which are transparent at the midpoint.
#[derive(Clone, Copy)]
pub struct DivergingColorScale {
    midpoint: f64,
    half_range: f64,
}

impl DivergingColorScale {
    /// The midpoint is 0 if `min` and `max` have opposite signs, and their mean otherwise.
    pub fn from_range([min, max]: [f64; 2]) -> Self {
        let midpoint = if min < 0.0 && max > 0.0 { 0.0 } else { min.midpoint(max) };
        Self { midpoint, half_range: (max - midpoint).max(midpoint - min) }
    }

    pub fn get_color(self, palette: &Palette, value: f64) -> Color {
        palette.get_diverging_color((value - self.midpoint) / self.half_range)
    }
}

/// Alpha-composites a color over the background of `palette`. The result is opaque.
pub fn blend_over_background(palette: &Palette, Color([red, green, blue, alpha]): Color) -> Color {
    palette.background.lerp_color(Color([red, green, blue, 255]), f64::from(alpha) / 255.0)
}

/// Evaluates the target `formula`, the prediction and the residual, in that order, on a grid over `bounds`.
pub fn compute_comparison_grids(
    context: &ViewContext,
    formula: &Formula,
    bounds: Bounds,
    grid_size: [usize; 2],
) -> [ScalarGrid; 3] {
    let plane = InputPlane::from_context(context);
    let target_grid =
        ScalarGrid::from_fn(bounds, grid_size, |input| formula.evaluate_or_estimate_limit(input).unwrap_or(f64::NAN));
    let prediction_grid = output_grid::compute_prediction_grid(context, &plane, bounds, grid_size);
    let residuals = target_grid
        .values
        .iter()
        .zip(&prediction_grid.values)
        .map(|(target, prediction)| target - prediction)
        .collect();
    [target_grid, prediction_grid, ScalarGrid { bounds, size: grid_size, values: residuals }]
}

/// Returns `[-bound, bound]`, where `bound` is the maximum magnitude in `grid` rounded up to 1, 2 or 5 × 10ⁿ.
pub fn compute_symmetric_range(grid: &ScalarGrid) -> [f64; 2] {
    let max_magnitude = grid.values.iter().fold(1e-12, |max, value| value.abs().max(max));
    let bound = ticks::round_up_to_nice_number(max_magnitude.min(1e300));
    [-bound, bound]
}

fn get_grid_value_at(grid: &ScalarGrid, normalized_position: Point) -> f64 {
    let [column, row] = find_grid_cell(normalized_position, grid.size);
    grid.values[row * grid.size[0] + column]
}

fn build_heat_maps(context: &ViewContext) -> ViewContent {
    let figure = match output_grid::find_target_formula(context, output_grid::get_selected_output_index(context)) {
        Some(formula) => build_comparison_heat_maps(context, &formula),
        None => build_prediction_heat_map(context),
    };
    figure.into()
}

/// Builds the figure for a dataset without a formula: one heat map of the prediction, with samples colored by target.
fn build_prediction_heat_map(context: &ViewContext) -> Figure {
    let model = get_backprop_model(context);
    let palette = context.palette;
    let plane = InputPlane::from_context(context);
    let output_index = output_grid::get_selected_output_index(context);
    let mut figure = plane.build_empty_figure(context);
    let visible_bounds = figure.camera.compute_visible_bounds(context.frame_size);

    let grid_size = output_grid::clamp_grid_resolution(model, context.frame_size.map(|length| length / 4.0));
    let grid = output_grid::compute_prediction_grid(context, &plane, visible_bounds, grid_size);
    let target_range = output_grid::compute_target_range(context, output_index);
    let color_scale = DivergingColorScale::from_range(target_range);
    figure.add_shape(grid.build_heat_map(|value| color_scale.get_color(palette, value).multiply_alpha(0.55)));
    figure.add_shape(Shape::Segments(grid.compute_contour(color_scale.midpoint), Stroke::new(1.4, palette.foreground)));

    let rows = &context.get_dataset().train;
    let target_name = context.get_dataset().get_target_name(output_index);
    let radius = if rows.count_rows() > 60 { 3.5 } else { 6.5 };
    let outline = Stroke::new(1.0, palette.foreground.multiply_alpha(0.6));
    for row in model.train_samples.subsample_indices(MAX_SAMPLE_MARKERS) {
        let position = plane.project_inputs(rows.get_row_inputs(row));
        let target = rows.get_row_targets(row)[output_index];
        let fill = blend_over_background(palette, color_scale.get_color(palette, target));
        figure
            .add_shape(Shape::Marker { position, marker_shape: MarkerShape::Circle, radius, fill, outline })
            .set_highlight_id(HighlightId::Sample(row))
            .set_tooltip(t!("tip.value", name = target_name.clone(), value = number::format_round_trip(target)));
        if rows.count_rows() <= MAX_TARGET_LABELS {
            let label = Shape::new_label(position, target, palette.foreground);
            figure.add_shape(label.with_anchor(TextAnchor::Left, [15.0, 0.0]));
        }
        if context.get_highlighted_update_index() == Some(row) {
            figure.add_shape(Shape::new_ring(position, radius + 6.0, Stroke::new(1.8, palette.foreground)));
        }
    }
    for value in target_range {
        let label = t!("tip.value", name = target_name.clone(), value = value);
        figure.legend.push((Swatch::Patch(color_scale.get_color(palette, value)), label));
    }
    figure.tooltip_provider = Some(Arc::new(move |position| {
        let prediction = get_grid_value_at(&grid, visible_bounds.normalize_point(position));
        Some((t!("tip.value", name = "y", value = prediction), None))
    }));
    figure
}

/// Builds three square panels, in pixel coordinates: the target `formula`, the prediction and the residual.
fn build_comparison_heat_maps(context: &ViewContext, formula: &Formula) -> Figure {
    const PANEL_SPACING: f64 = 30.0;
    const TOTAL_VERTICAL_MARGIN: f64 = 92.0;
    let [width, height] = context.frame_size;
    let panel_size = ((width - 3.0 * PANEL_SPACING - 8.0) / 3.0).min(height - TOTAL_VERTICAL_MARGIN).max(10.0);
    let panels = [-1.0, 0.0, 1.0].map(|panel_offset| {
        let center_x = (width + PANEL_SPACING) / 2.0 - 4.0 + panel_offset * (panel_size + PANEL_SPACING);
        Bounds::from_center_size([center_x, height / 2.0 + 14.0], [panel_size; 2])
    });

    let input_bounds = output_grid::compute_input_bounds(context, &InputPlane::from_context(context));
    let grid_size = output_grid::clamp_grid_resolution(get_backprop_model(context), [(panel_size / 3.0).min(110.0); 2]);
    let grids = compute_comparison_grids(context, formula, input_bounds, grid_size);
    let target_range = output_grid::compute_target_range(context, output_grid::get_selected_output_index(context));
    let value_ranges = [target_range, target_range, compute_symmetric_range(&grids[RESIDUAL_GRID_INDEX])];

    let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));
    for (index, grid) in grids.iter().enumerate() {
        let title = t!(TITLE_KEYS[index]);
        add_panel(&mut figure, context.palette, panels[index], panel_size, title, grid, value_ranges[index]);
    }
    add_comparison_markers(&mut figure, context, panels[TARGET_GRID_INDEX], input_bounds);
    figure.tooltip_provider = Some(Arc::new(move |position| {
        let normalized_position = panels.iter().find(|panel| panel.contains_point(position))?.normalize_point(position);
        let mut lines = vec![Text::format_tuple(&input_bounds.denormalize_point(normalized_position))];
        for (grid, title_key) in grids.iter().zip(TITLE_KEYS) {
            lines.push(t!("tip.value", name = t!(title_key), value = get_grid_value_at(grid, normalized_position)));
        }
        Some((Text::join_parts(lines, "\n"), None))
    }));
    figure
}

/// Adds the heat map of `grid` in `panel`, a square of side `panel_size`, with a title, axis labels and a color bar.
fn add_panel(
    figure: &mut Figure,
    palette: &Palette,
    panel: Bounds,
    panel_size: f64,
    title: Text,
    grid: &ScalarGrid,
    [min_value, max_value]: [f64; 2],
) {
    const COLOR_BAR_RESOLUTION: usize = 32;
    let color_scale = DivergingColorScale::from_range([min_value, max_value]);
    let heat_map = Image::from_fn_interpolated(grid.size, |cell| color_scale.get_color(palette, grid.values[cell]));
    figure.add_shape(Shape::new_image(panel, heat_map));
    figure.add_shape(Shape::new_rectangle(panel, Color::TRANSPARENT, Stroke::new(1.0, palette.border)));
    let title_label = Shape::new_label(panel.denormalize_point([0.5, 1.0]), title, palette.foreground);
    figure.add_shape(title_label.with_anchor(TextAnchor::Center, [0.0, 13.0]).with_font_size(13.0));

    let build_label = |bounds: Bounds, normalized_position: Point, text: Text| {
        Shape::new_label(bounds.denormalize_point(normalized_position), text, palette.muted_foreground)
            .with_font_size(11.0)
    };
    figure.add_shape(build_label(panel, [0.5, 0.0], "x".into()).with_anchor(TextAnchor::Center, [0.0, -10.0]));
    figure.add_shape(build_label(panel, [0.0, 0.5], "y".into()).with_anchor(TextAnchor::Right, [-4.0, 0.0]));

    let color_bar = Bounds::from_center_size([panel.get_center()[0], panel.min[1] - 30.0], [0.7 * panel_size, 8.0]);
    let gradient = Image::from_fn_interpolated([COLOR_BAR_RESOLUTION, 1], |cell| {
        let value = min_value + (max_value - min_value) * cell as f64 / (COLOR_BAR_RESOLUTION - 1) as f64;
        color_scale.get_color(palette, value)
    });
    figure.add_shape(Shape::new_image(color_bar, gradient));

    // Label both ends of the x-axis, the y-axis and the color bar.
    let axis_ends = [(0.0, min_value, TextAnchor::Left, 5.0), (1.0, max_value, TextAnchor::Right, -5.0)];
    for (fraction, value, x_anchor, y_offset) in axis_ends {
        let [x, y] = grid.bounds.denormalize_point([fraction; 2]);
        figure.add_shape(build_label(panel, [fraction, 0.0], x.into()).with_anchor(x_anchor, [0.0, -10.0]));
        figure
            .add_shape(build_label(panel, [0.0, fraction], y.into()).with_anchor(TextAnchor::Right, [-4.0, y_offset]));
        figure.add_shape(
            build_label(color_bar, [fraction, 0.0], value.into()).with_anchor(TextAnchor::Center, [0.0, -9.0]),
        );
    }
}

/// Marks the training inputs in `panel`, which displays `input_bounds`.
fn add_comparison_markers(figure: &mut Figure, context: &ViewContext, panel: Bounds, input_bounds: Bounds) {
    let rows = &context.get_dataset().train;
    if rows.count_rows() > MAX_COMPARISON_MARKERS {
        return;
    }
    let color = context.palette.foreground;
    for row in 0..rows.count_rows() {
        let inputs = rows.get_row_inputs(row);
        let position = panel.denormalize_point(input_bounds.normalize_point([inputs[0], inputs[1]]));
        figure
            .add_shape(Shape::new_marker(position, MarkerShape::Circle, 1.2, color.multiply_alpha(0.55)))
            .set_highlight_id(HighlightId::Sample(row));
        if context.get_highlighted_update_index() == Some(row) {
            figure.add_shape(Shape::new_ring(position, 6.0, Stroke::new(1.4, color)));
        }
    }
}

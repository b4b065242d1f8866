//! Heat maps over the grid: RGB weights, U-matrix, hit counts and component planes.

use std::ops::Range;
use std::sync::Arc;

use super::cells::{self, CellLayout, compute_min_max, normalize_value};
use super::{has_neighborhood_topology, unscale_unit_weights};
use crate::figure::{Bounds, Color, Shape, Stroke, Swatch};
use crate::i18n::{Text, number};
use crate::models::som::Som;
use crate::t;
use crate::views::{Action, Control, RedrawPolicy, View, ViewContent, ViewContext, ViewLocation};

pub const RGB_MAP_VIEW: View =
    View { is_available: has_rgb_inputs, ..View::new("colours", ViewLocation::Canvas, build_rgb_map) };
pub const U_MATRIX_VIEW: View =
    View { is_available: has_neighborhood_topology, ..View::new("u-matrix", ViewLocation::Canvas, build_u_matrix) };
pub const HIT_MAP_VIEW: View =
    View { redraw_policy: RedrawPolicy::Background, ..View::new("hits", ViewLocation::Canvas, build_hit_map) };
pub const COMPONENT_PLANES_VIEW: View =
    View { build_toolbar: build_page_toolbar, ..View::new("components", ViewLocation::Canvas, build_component_planes) };

const PAGE_OPTION: &str = "som.page";
const PLANES_PER_PAGE: usize = 12;

fn has_rgb_inputs(context: &ViewContext) -> bool {
    let input_names = &context.get_dataset().header.input_names;
    let has_input_names = |channel_names: &[&str; 3]| {
        input_names
            .iter()
            .zip(channel_names)
            .all(|(input_name, channel_name)| input_name.eq_ignore_ascii_case(channel_name))
    };
    input_names.len() == 3
        && [["red", "green", "blue"], ["r", "g", "b"], ["红", "绿", "蓝"]].iter().any(has_input_names)
}

fn build_rgb_map(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Som>();
    let train_rows = &context.get_dataset().train;
    let (mut figure, available_bounds) = cells::build_empty_figure(context);
    let [_, max_input] = compute_min_max(train_rows.get_all_inputs());
    // Channels range over either [0, 255] or [0, 1].
    let max_channel_value = if max_input > 1.5 { 255.0 } else { 1.0 };
    let convert_to_color = |rgb: &[f64]| {
        let [r, g, b] = [0, 1, 2].map(|channel| (rgb[channel] / max_channel_value * 255.0).round() as u8);
        Color([r, g, b, 255])
    };
    let codebook: Arc<[_]> = (0..instance.model.grid.count_units())
        .map(|unit| unscale_unit_weights(&instance.model, &instance.state.weights, unit))
        .collect();
    let format_tooltip = {
        let codebook = codebook.clone();
        move |unit: usize| Text::format_tuple(&codebook[unit])
    };
    let layout = CellLayout::new(instance.model.grid, available_bounds);
    layout.add_cells(&mut figure, context, |unit| convert_to_color(&codebook[unit]), format_tooltip);
    layout.add_bmu_outline(&mut figure, context);
    if let Some(sample_index) = context.get_highlighted_update_index() {
        let sample_color = convert_to_color(train_rows.get_row_inputs(sample_index));
        figure.legend.push((Swatch::Patch(sample_color), t!("som.legend.sample")));
    }
    figure.caption = t!("som.caption.colours");
    figure.into()
}

fn build_u_matrix(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Som>();
    let palette = context.palette;
    let (mut figure, available_bounds) = cells::build_empty_figure(context);
    let distances: Arc<[f64]> = instance.model.compute_u_matrix(&instance.state.weights).into();
    let distance_range @ [min_distance, max_distance] = compute_min_max(&distances);
    let get_color = |unit: usize| palette.get_sequential_color(normalize_value(distances[unit], distance_range));
    let format_tooltip = {
        let distances = distances.clone();
        move |unit: usize| t!("som.tip.u_matrix", distance = number::format_round_trip(distances[unit]))
    };
    let layout = CellLayout::new(instance.model.grid, available_bounds);
    layout.add_cells(&mut figure, context, get_color, format_tooltip);
    layout.add_bmu_outline(&mut figure, context);
    figure.legend.push((Swatch::Patch(palette.control_background), t!("som.legend.near", distance = min_distance)));
    figure
        .legend
        .push((Swatch::Patch(palette.get_sequential_color(1.0)), t!("som.legend.far", distance = max_distance)));
    figure.caption = t!("som.caption.u_matrix");
    figure.into()
}

fn build_hit_map(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Som>();
    let palette = context.palette;
    let (mut figure, available_bounds) = cells::build_empty_figure(context);
    let metrics = instance.model.compute_train_metrics(&instance.state, context.cancellation_flag);
    let hit_counts: Arc<[usize]> = metrics.hit_counts.into();
    let max_hit_count = hit_counts.iter().copied().max().unwrap_or(0).max(1);
    let get_color = |unit: usize| {
        let opacity =
            if hit_counts[unit] == 0 { 0.0 } else { 0.12 + 0.5 * hit_counts[unit] as f64 / max_hit_count as f64 };
        palette.get_positive_color().multiply_alpha(opacity)
    };
    let format_tooltip = {
        let hit_counts = hit_counts.clone();
        move |unit: usize| t!("som.tip.hits", count = hit_counts[unit])
    };
    let layout = CellLayout::new(instance.model.grid, available_bounds);
    layout.add_cells(&mut figure, context, get_color, format_tooltip);
    let max_label_width = 7.0 * max_hit_count.to_string().len() as f64 + 6.0;
    if layout.cell_spacing >= max_label_width {
        for (unit, &hit_count) in hit_counts.iter().enumerate().filter(|(_, hit_count)| **hit_count > 0) {
            figure.add_shape(Shape::new_label(layout.compute_cell_center(unit), hit_count, palette.foreground));
        }
    }
    layout.add_bmu_outline(&mut figure, context);
    let inactive_count = hit_counts.iter().filter(|&&hit_count| hit_count == 0).count();
    figure.caption = t!("som.caption.hits", inactive_count = inactive_count, units = hit_counts.len());
    figure.into()
}

/// Returns the indices of the inputs whose component planes are on page `page_index`.
fn get_page_input_range(context: &ViewContext, page_index: usize) -> Range<usize> {
    page_index * PLANES_PER_PAGE..((page_index + 1) * PLANES_PER_PAGE).min(context.get_dataset().count_features())
}

fn count_pages(context: &ViewContext) -> usize {
    context.get_dataset().count_features().div_ceil(PLANES_PER_PAGE)
}

fn get_page_index(context: &ViewContext) -> usize {
    context.get_view_option(PAGE_OPTION).filter(|&page_index| page_index < count_pages(context)).unwrap_or(0)
}

fn build_page_toolbar<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let page_count = count_pages(context);
    if page_count <= 1 {
        return Vec::new();
    }
    let input_ranges = (0..page_count).map(|page_index| get_page_input_range(context, page_index));
    let labels = input_ranges.map(|range| format!("{}–{}", range.start + 1, range.end).into()).collect();
    let select_page = |page_index: usize| vec![Action::set_view_option(PAGE_OPTION, page_index)];
    vec![Control::new_dropdown(PAGE_OPTION, labels, Some(get_page_index(context)), select_page)]
}

fn build_component_planes(context: &ViewContext) -> ViewContent {
    const HEADING_HEIGHT: f64 = 18.0;
    let instance = context.get_instance::<Som>();
    let model = &instance.model;
    let palette = context.palette;
    let (mut figure, available_bounds) = cells::build_empty_figure(context);
    let input_range = get_page_input_range(context, get_page_index(context));
    let plane_count = input_range.len();

    // A tile contains one plane and its heading. The column count maximizes the cell spacing.
    let [width, height] = available_bounds.get_size();
    let compute_tile_size =
        |column_count: usize| [width / column_count as f64, height / plane_count.div_ceil(column_count) as f64];
    let compute_plane_size = |column_count: usize| {
        let [tile_width, tile_height] = compute_tile_size(column_count);
        [(tile_width - 10.0).max(1.0), (tile_height - HEADING_HEIGHT - 6.0).max(1.0)]
    };
    let compute_spacing = |column_count: usize| {
        CellLayout::new(model.grid, Bounds::from_size(compute_plane_size(column_count))).cell_spacing
    };
    let column_count =
        (1..=plane_count).max_by(|&a, &b| compute_spacing(a).total_cmp(&compute_spacing(b))).unwrap_or(1);
    let [tile_width, tile_height] = compute_tile_size(column_count);

    for (tile_index, input) in input_range.enumerate() {
        let x = available_bounds.min[0] + ((tile_index % column_count) as f64 + 0.5) * tile_width;
        let y =
            available_bounds.max[1] - ((tile_index / column_count) as f64 + 0.5) * tile_height - HEADING_HEIGHT / 2.0;
        let layout = CellLayout::new(model.grid, Bounds::from_center_size([x, y], compute_plane_size(column_count)));
        let unscale_weight =
            |unit| model.scaler.inputs.unscale_value(input, instance.state.weights.get_weight(unit, input));
        let values: Arc<[f64]> = (0..model.grid.count_units()).map(unscale_weight).collect();
        let value_range @ [min, max] = compute_min_max(&values);
        let input_name = context.get_dataset().get_input_name(input);
        let heading =
            Shape::new_label([x, layout.bounds.max[1] + HEADING_HEIGHT / 2.0], input_name.clone(), palette.foreground);
        figure.add_shape(heading).set_tooltip(t!("som.tip.range", name = input_name.clone(), low = min, high = max));
        let get_color =
            |unit: usize| palette.get_diverging_color(2.0 * normalize_value(values[unit], value_range) - 1.0);
        let format_tooltip = {
            let values = values.clone();
            move |unit: usize| {
                t!("tip.value", name = input_name.clone(), value = number::format_round_trip(values[unit]))
            }
        };
        layout.add_cells(&mut figure, context, get_color, format_tooltip);
        if let Some([_, after]) = context.get_instances_before_and_after_step::<Som>() {
            let bmu_position = layout.compute_cell_center(after.scratch.bmu_index);
            figure.add_shape(Shape::new_ring(bmu_position, 3.5, Stroke::new(1.5, palette.foreground)));
        }
    }
    figure.legend.push((Swatch::Patch(palette.get_negative_color()), t!("som.legend.lowest")));
    figure.legend.push((Swatch::Patch(palette.get_positive_color()), t!("som.legend.highest")));
    figure.caption = t!("som.caption.components");
    figure.into()
}

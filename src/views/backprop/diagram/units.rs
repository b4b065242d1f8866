//! The units of the network diagram. Each shows its activation over the input plane as a heat map or a curve.

use super::edges::build_parameter_tooltip;
use super::get_selected_parameter;
use super::layout::{DiagramLayout, LayerBlock};
use crate::explain::HighlightId;
use crate::figure::contour::ScalarGrid;
use crate::figure::{Bounds, Color, Figure, Image, Shape, Stroke, TextAnchor};
use crate::i18n::Text;
use crate::models::backprop::{Activation, Backprop, ParameterIndex};
use crate::views::ViewContext;
use crate::views::backprop::{get_backprop_model, get_weights, output_grid};
use crate::views::points::InputPlane;

const MAX_MAP_RESOLUTION: usize = 32;
/// With a single input, units of at least this size in pixels show a curve instead of a heat map.
const MIN_CURVE_UNIT_SIZE: usize = 12;

/// The activation of each visible unit on a grid over the input plane, normalized to [−1, 1].
struct ActivationMaps {
    /// The column count and the row count. With a single input, there is one row.
    grid_size: [usize; 2],
    /// Indexed by layer (0 is the input layer), unit and cell. Cells are in row-major order from the top.
    values_by_layer: Vec<Vec<Vec<f64>>>,
}

impl ActivationMaps {
    fn new(context: &ViewContext, layout: &DiagramLayout) -> Self {
        let model = get_backprop_model(context);
        let plane = InputPlane::from_context(context);
        let max_unit_size = layout.layer_blocks[1..].iter().map(|block| block.unit_size).max().unwrap_or(0);
        let resolution = max_unit_size.min(MAX_MAP_RESOLUTION) as f64;
        let [column_count, row_count] = output_grid::clamp_grid_resolution(model, [resolution; 2]);
        let grid_size = [column_count, if plane.axis_columns[1].is_some() { row_count } else { 1 }];
        let bounds = output_grid::compute_input_bounds(context, &plane).with_padding(0.16);
        let inputs =
            output_grid::build_network_inputs_at(model, &plane, ScalarGrid::iter_cell_centers(bounds, grid_size));

        let mut values_by_layer: Vec<_> =
            layout.layer_blocks.iter().map(|block| vec![Vec::new(); block.visible_unit_count]).collect();
        // Each row of `inputs` holds the input features and the bias input.
        let row_stride = model.input_features.len() + 1;
        for (input, values) in values_by_layer[0].iter_mut().enumerate() {
            values.extend(inputs.iter().skip(input).step_by(row_stride));
        }
        model.architecture.for_each_activation_block(get_weights(context), &inputs, &mut |sample_block| {
            for (layer, values_by_unit) in values_by_layer[1..].iter_mut().enumerate() {
                for (unit, values) in values_by_unit.iter_mut().enumerate() {
                    values.extend_from_slice(sample_block.get_unit_outputs(layer, unit));
                }
            }
        });
        for (block_index, values_by_unit) in values_by_layer.iter_mut().enumerate() {
            let activation =
                block_index.checked_sub(1).map_or(Activation::Linear, |layer| model.architecture.get_activation(layer));
            for values in values_by_unit {
                normalize_activations(activation, values);
            }
        }
        Self { grid_size, values_by_layer }
    }
}

/// Scales `values` to [−1, 1]: by the range of `activation` if it is bounded, otherwise by the maximum magnitude.
fn normalize_activations(activation: Activation, values: &mut [f64]) {
    let (midpoint, half_range) = if activation.is_bounded() {
        let [min, max] = activation.get_output_range();
        (min.midpoint(max), (max - min) / 2.0)
    } else {
        (0.0, values.iter().fold(f64::MIN_POSITIVE, |max, value| value.abs().max(max)))
    };
    for value in values {
        *value = (*value - midpoint) / half_range;
    }
}

/// Adds the activation map, outline and tooltip of each visible unit, and the symbols of the inputs and outputs.
pub fn add_units(figure: &mut Figure, context: &ViewContext, layout: &DiagramLayout) {
    let color = context.palette.foreground;
    let ActivationMaps { grid_size, values_by_layer } = ActivationMaps::new(context, layout);
    for (block_index, (block, values_by_unit)) in layout.layer_blocks.iter().zip(&values_by_layer).enumerate() {
        let is_input_layer = block_index == 0;
        let is_output_layer = block_index == layout.get_output_layer_index();
        let has_curves = grid_size[1] == 1 && block.unit_size >= MIN_CURVE_UNIT_SIZE;
        if !has_curves {
            figure.add_shape(build_heat_maps(context, block, grid_size, values_by_unit, is_output_layer));
        }
        for (unit, values) in values_by_unit.iter().enumerate() {
            let unit_bounds = block.compute_unit_bounds(unit);
            add_unit_outline(figure, context, block, block_index, unit);
            if has_curves {
                figure.add_shape(build_activation_curve(unit_bounds, values, color));
            }
            if block.column_count == 1 && (is_input_layer || is_output_layer) {
                let (x_fraction, anchor, x_offset) =
                    if is_input_layer { (0.0, TextAnchor::Right, -4.0) } else { (1.0, TextAnchor::Left, 4.0) };
                let symbol = format_unit_symbol(get_backprop_model(context), block_index, unit);
                let label = Shape::new_label(unit_bounds.denormalize_point([x_fraction, 0.5]), symbol, color);
                figure.add_shape(label.with_anchor(anchor, [x_offset, 0.0]).with_font_size(11.5));
            }
        }
    }
}

fn format_unit_symbol(model: &Backprop, block_index: usize, unit: usize) -> Text {
    Text::from_math(match block_index.checked_sub(1) {
        Some(layer) => model.format_activation_symbol(layer, unit),
        None => model.input_features[unit].format_symbol(),
    })
}

/// Adds the outline of `unit`, which is emphasized if its bias is selected.
/// The tooltip shows the unit's symbol, and its bias or its input name.
fn add_unit_outline(figure: &mut Figure, context: &ViewContext, block: &LayerBlock, block_index: usize, unit: usize) {
    let model = get_backprop_model(context);
    let palette = context.palette;
    let bias_index = block_index.checked_sub(1).map(|layer| ParameterIndex {
        layer,
        unit,
        input: model.architecture.layout[layer].input_count,
    });
    let outline = if bias_index.is_some() && bias_index == get_selected_parameter(context) {
        Stroke::new(2.5, palette.foreground)
    } else if block.column_count > 1 {
        Stroke::new(0.6, palette.muted_foreground.multiply_alpha(0.4))
    } else {
        Stroke::new(1.0, palette.muted_foreground.multiply_alpha(0.7))
    };
    let mut tooltip_lines = vec![format_unit_symbol(model, block_index, unit)];
    tooltip_lines.extend(match bias_index {
        Some(bias_index) => Some(build_parameter_tooltip(context, bias_index)),
        None => model.data.header.input_names.get(unit).map(Text::from),
    });
    figure
        .add_shape(Shape::new_rectangle(block.compute_unit_bounds(unit), Color::TRANSPARENT, outline))
        .set_highlight_id(HighlightId::Unit { layer: block_index, unit })
        .set_tooltip(Text::join_parts(tooltip_lines, "\n"));
}

/// Plots the normalized activations `values` across `unit_bounds`.
fn build_activation_curve(unit_bounds: Bounds, values: &[f64], color: Color) -> Shape {
    let compute_point = |(index, value): (usize, &f64)| {
        unit_bounds.denormalize_point([index as f64 / (values.len() - 1) as f64, 0.5 + 0.4 * value])
    };
    Shape::Polyline(values.iter().enumerate().map(compute_point).collect(), Stroke::new(1.4, color))
}

/// Builds the heat maps of all units in `block`. One-hot output units use the colors of their classes.
fn build_heat_maps(
    context: &ViewContext,
    block: &LayerBlock,
    grid_size: [usize; 2],
    values_by_unit: &[Vec<f64>],
    is_output_layer: bool,
) -> Shape {
    let model = get_backprop_model(context);
    let palette = context.palette;
    let is_one_hot = is_output_layer && model.class_encoding.is_some_and(|encoding| encoding.binary_classes.is_none());
    let palette_indices = if is_one_hot { model.data.get_palette_indices() } else { Vec::new() };
    let get_color = |unit: usize, cell: usize| {
        let value = values_by_unit[unit][cell];
        let color = match palette_indices.get(unit) {
            Some(&palette_index) => palette.get_class_color(palette_index).multiply_alpha(value.midpoint(1.0)),
            None => palette.get_diverging_color(value),
        };
        color.multiply_alpha(0.85)
    };
    Shape::new_image(block.bounds, build_heat_map_atlas(block, grid_size, get_color))
}

/// Packs the heat maps of `block` into one image, so that the texture count does not grow with the unit count.
/// `get_color` takes a unit index and a cell index.
fn build_heat_map_atlas(block: &LayerBlock, grid_size: [usize; 2], get_color: impl Fn(usize, usize) -> Color) -> Image {
    let [width, height] = block.bounds.get_size().map(|length| length.round() as usize);
    Image::from_fn([width, height], |pixel_index| {
        let x = pixel_index % width;
        let y = pixel_index / width;
        let unit = x / block.unit_spacing * block.row_count + y / block.unit_spacing;
        let x_offset = x % block.unit_spacing;
        let y_offset = y % block.unit_spacing;
        if unit >= block.visible_unit_count || x_offset.max(y_offset) >= block.unit_size {
            return Color::TRANSPARENT;
        }
        let cell_column = x_offset * grid_size[0] / block.unit_size;
        let cell_row = y_offset * grid_size[1] / block.unit_size;
        get_color(unit, cell_row * grid_size[0] + cell_column)
    })
}

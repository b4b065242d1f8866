//! The positions of the units in the network diagram. All lengths are in pixels, and y increases upward.
//!
//! Here layer 0 is the input layer, whereas layer 0 of a [`ParameterIndex`] is the first weight layer.

use crate::figure::{Bounds, Point};
use crate::models::backprop::ParameterIndex;

const HEADING_HEIGHT: f64 = 24.0;
/// A layer wraps into several columns if its unit spacing in one column would be smaller.
const MIN_SINGLE_COLUMN_SPACING: usize = 13;
const MIN_UNIT_SPACING: usize = 5;
const VALUE_LABEL_HEIGHT: usize = 16;

/// The grid of squares that represents the units of one layer, in column-major order from the top left.
pub struct LayerBlock {
    pub unit_count: usize,
    /// The number of leading units that fit in the block.
    pub visible_unit_count: usize,
    pub column_count: usize,
    pub row_count: usize,
    /// The distance between the centers of adjacent units.
    pub unit_spacing: usize,
    /// The side length of a unit's square.
    pub unit_size: usize,
    pub bounds: Bounds,
}

impl LayerBlock {
    fn new(unit_count: usize, center: Point, available_size: [f64; 2], max_unit_size: f64) -> Self {
        let [width, height] = available_size.map(|length| length.max(MIN_UNIT_SPACING as f64) as usize);
        let compute_capacity = |spacing: usize| (width / spacing) * (height / spacing);
        let is_single_column = height / unit_count >= MIN_SINGLE_COLUMN_SPACING;
        let unit_spacing = if is_single_column {
            (height / unit_count).min((3.0 * max_unit_size) as usize)
        } else {
            (MIN_UNIT_SPACING..=max_unit_size as usize)
                .rfind(|&spacing| compute_capacity(spacing) >= unit_count)
                .unwrap_or(MIN_UNIT_SPACING)
        };
        let visible_unit_count =
            if is_single_column { unit_count } else { unit_count.min(compute_capacity(unit_spacing)) };
        let column_count = visible_unit_count.div_ceil(height / unit_spacing);
        let row_count = visible_unit_count.div_ceil(column_count);
        let min_gap = if is_single_column { 3 } else { 1 + unit_spacing / 12 };
        let unit_size = (unit_spacing - min_gap).min(max_unit_size as usize).min(width);

        let block_size = [column_count, row_count].map(|count| ((count - 1) * unit_spacing + unit_size) as f64);
        // Shift the block up to leave space for the value label below its last row.
        let offset = [0.0, if unit_spacing >= unit_size + VALUE_LABEL_HEIGHT { 7.0 } else { 0.0 }];
        let min = [0, 1].map(|axis| (center[axis] + offset[axis] - block_size[axis] / 2.0).round());
        let max = [0, 1].map(|axis| min[axis] + block_size[axis]);
        Self {
            unit_count,
            visible_unit_count,
            column_count,
            row_count,
            unit_spacing,
            unit_size,
            bounds: Bounds { min, max },
        }
    }

    /// The square of the unit with index `unit`.
    pub fn compute_unit_bounds(&self, unit: usize) -> Bounds {
        let column = unit / self.row_count;
        let row = unit % self.row_count;
        let [x_offset, y_offset] =
            [column, row].map(|index| (index * self.unit_spacing) as f64 + self.unit_size as f64 / 2.0);
        let center = [self.bounds.min[0] + x_offset, self.bounds.max[1] - y_offset];
        Bounds::from_center_size(center, [self.unit_size as f64; 2])
    }

    /// Whether a value label fits below each unit.
    pub fn can_fit_labels_below(&self) -> bool {
        self.unit_spacing >= self.unit_size + VALUE_LABEL_HEIGHT
    }

    /// Whether a value label fits beside each unit.
    pub fn can_fit_labels_beside(&self) -> bool {
        self.column_count == 1 && self.unit_spacing >= 15
    }
}

/// The blocks of all layers, arranged from left to right.
pub struct DiagramLayout {
    /// From the input layer to the output layer.
    pub layer_blocks: Vec<LayerBlock>,
    /// The distance between the centers of adjacent blocks.
    pub layer_spacing: f64,
}

impl DiagramLayout {
    /// `layer_sizes` holds the unit count of each layer, including the input and output layers.
    pub fn new(layer_sizes: &[usize], [width, height]: [f64; 2]) -> Self {
        let max_unit_size = (height / 7.0).clamp(16.0, 56.0);
        let margin = (max_unit_size / 2.0 + 42.0).min(width / 4.0);
        let output_index = layer_sizes.len() - 1;
        let layer_spacing = (width - 2.0 * margin) / output_index as f64;
        let has_single_hidden_layer = output_index == 2;
        let build_block = |(index, &unit_count): (usize, &usize)| {
            let available_width = if index == 0 || index == output_index {
                margin.min(0.6 * layer_spacing)
            } else {
                layer_spacing * if has_single_hidden_layer { 1.1 } else { 0.7 }
            };
            let center = [margin + index as f64 * layer_spacing, (height - HEADING_HEIGHT) / 2.0];
            LayerBlock::new(unit_count, center, [available_width, height - HEADING_HEIGHT - 2.0], max_unit_size)
        };
        Self { layer_blocks: layer_sizes.iter().enumerate().map(build_block).collect(), layer_spacing }
    }

    /// The index of the output layer in `layer_blocks`.
    pub fn get_output_layer_index(&self) -> usize {
        self.layer_blocks.len() - 1
    }

    /// The start and end of a weight's edge. Each lies on the side of a block, at the height of its unit.
    pub fn compute_edge_endpoints(&self, ParameterIndex { layer, unit, input }: ParameterIndex) -> [Point; 2] {
        let source = &self.layer_blocks[layer];
        let destination = &self.layer_blocks[layer + 1];
        [
            [source.bounds.max[0], source.compute_unit_bounds(input).get_center()[1]],
            [destination.bounds.min[0], destination.compute_unit_bounds(unit).get_center()[1]],
        ]
    }

    /// Whether the edges of `weight_layer` can be labeled without overlap.
    pub fn can_fit_weight_labels(&self, weight_layer: usize) -> bool {
        let source = &self.layer_blocks[weight_layer];
        let destination = &self.layer_blocks[weight_layer + 1];
        // Labels are 72% along the edges, where the edges into one unit are 28% of the source spacing apart.
        let label_spacing = 0.28 * source.unit_spacing as f64;
        let label_group_height = label_spacing * source.unit_count as f64;
        self.layer_spacing >= 100.0
            && label_spacing >= 13.0
            && (destination.unit_count == 1 || label_group_height <= 0.75 * destination.unit_spacing as f64)
    }
}

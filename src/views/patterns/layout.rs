//! Layout and hit testing of the pattern editor. Lengths are in pixels.

use super::PatternEditor;
use crate::data::patterns::PatternDimensions;
use crate::figure::{Bounds, Point, compute_distance};

const MAX_THUMBNAILS: usize = 32;
pub(super) const HEADING_HEIGHT: f64 = 22.0;
pub(super) const CAPTION_HEIGHT: f64 = 18.0;

/// The probe in the center, the initial state on its left and the stored patterns on its right.
#[derive(Clone)]
pub(super) struct EditorLayout {
    dimensions: PatternDimensions,
    pub probe_bounds: Bounds,
    pub initial_state_bounds: Bounds,
    pub stored_patterns_bounds: Bounds,
    pub thumbnail_bounds: Vec<Bounds>,
}

/// Returns the largest grid of square cells, each at most `max_cell_size` wide, centered in `available_bounds`.
pub(super) fn fit_grid_to_bounds(
    dimensions: PatternDimensions,
    available_bounds: Bounds,
    max_cell_size: f64,
) -> Bounds {
    let cell_counts = [dimensions.column_count, dimensions.count_rows()].map(|count| count as f64);
    let [width, height] = available_bounds.get_size();
    let cell_size = (width / cell_counts[0]).min(height / cell_counts[1]).clamp(0.01, max_cell_size);
    Bounds::from_center_size(available_bounds.get_center(), cell_counts.map(|count| count * cell_size))
}

impl EditorLayout {
    pub fn new(editor: &PatternEditor, [width, height]: [f64; 2]) -> Self {
        let dimensions = editor.pattern_set.dimensions;
        let thumbnail_count = editor.pattern_set.stored_patterns.len().min(MAX_THUMBNAILS);
        // The initial state is displayed only if the probe is the network state.
        let probe_left = if editor.is_probe_network_state { 0.25 * width } else { 0.03 * width };
        let probe_region = Bounds::new([probe_left, probe_left + 0.5 * width], [8.0, height - HEADING_HEIGHT]);
        let probe_bounds = fit_grid_to_bounds(dimensions, probe_region, 64.0);
        let initial_state_region =
            Bounds::from_center_size([0.12 * width, probe_bounds.get_center()[1]], [0.16 * width, 0.5 * height]);
        let initial_state_bounds = fit_grid_to_bounds(dimensions, initial_state_region, 24.0);

        let thumbnails_left = (probe_bounds.max[0] + 0.025 * width).max(probe_left + 0.45 * width);
        let thumbnail_region = Bounds::new([thumbnails_left, 0.99 * width], [4.0, height - HEADING_HEIGHT]);
        let compute_thumbnail_size = |column_count: usize| {
            let tile_width = thumbnail_region.get_size()[0] / column_count as f64;
            let tile_height = thumbnail_region.get_size()[1] / thumbnail_count.div_ceil(column_count).max(1) as f64;
            let max_size = [(tile_width - 10.0).min(0.16 * width), tile_height - CAPTION_HEIGHT - 4.0];
            fit_grid_to_bounds(dimensions, Bounds::from_size(max_size), 24.0).get_size()
        };
        // Select the column count that gives the widest thumbnails; ties select the fewest columns.
        let candidates = (1..=6).rev().map(|column_count| (column_count, compute_thumbnail_size(column_count)));
        let (column_count, thumbnail_size) =
            candidates.max_by(|(_, a), (_, b)| a[0].total_cmp(&b[0])).unwrap_or_default();
        let row_count = thumbnail_count.div_ceil(column_count);
        let spacing = [thumbnail_size[0] + 10.0, thumbnail_size[1] + CAPTION_HEIGHT + 4.0];
        let total_size = [spacing[0] * column_count as f64, spacing[1] * row_count as f64];
        let stored_patterns_bounds = Bounds::from_center_size(thumbnail_region.get_center(), total_size);
        let compute_thumbnail_bounds = |index: usize| {
            let x = stored_patterns_bounds.min[0] + ((index % column_count) as f64 + 0.5) * spacing[0];
            let y =
                stored_patterns_bounds.max[1] - (index / column_count) as f64 * spacing[1] - thumbnail_size[1] / 2.0;
            Bounds::from_center_size([x, y], thumbnail_size)
        };
        let thumbnail_bounds = (0..thumbnail_count).map(compute_thumbnail_bounds).collect();
        Self { dimensions, probe_bounds, initial_state_bounds, stored_patterns_bounds, thumbnail_bounds }
    }

    /// Returns the side length of a probe cell.
    pub fn compute_cell_size(&self) -> f64 {
        self.probe_bounds.get_size()[0] / self.dimensions.column_count as f64
    }

    pub fn compute_cell_bounds(&self, unit: usize) -> Bounds {
        let column_count = self.dimensions.column_count;
        let [column, row] = [unit % column_count, unit / column_count].map(|index| index as f64 + 0.5);
        let cell_size = self.compute_cell_size();
        let center = [self.probe_bounds.min[0] + column * cell_size, self.probe_bounds.max[1] - row * cell_size];
        Bounds::from_center_size(center, [cell_size; 2])
    }

    /// Returns the index of the probe unit at `[x, y]`.
    pub fn find_unit_at(&self, [x, y]: Point) -> Option<usize> {
        let column_count = self.dimensions.column_count;
        let offsets = [x - self.probe_bounds.min[0], self.probe_bounds.max[1] - y];
        let [column, row] = offsets.map(|offset| (offset / self.compute_cell_size()) as usize);
        let unit = self.probe_bounds.contains_point([x, y]).then(|| row * column_count + column.min(column_count - 1));
        unit.filter(|&unit| unit < self.dimensions.unit_count)
    }

    /// Iterates over the units under a circular brush at `[x, y]`, whose radius in cells grows with the grid size.
    pub fn iter_units_under_brush(&self, [x, y]: Point) -> impl Iterator<Item = usize> {
        let radius = (self.dimensions.column_count.min(self.dimensions.count_rows()) / 20) as i32;
        let cell_size = self.compute_cell_size();
        let offsets = (-radius..=radius).flat_map(move |dx| (-radius..=radius).map(move |dy| [dx, dy]));
        offsets.filter(move |[dx, dy]| dx * dx + dy * dy <= radius * radius + 1).filter_map(move |[dx, dy]| {
            self.find_unit_at([x + f64::from(dx) * cell_size, y + f64::from(dy) * cell_size])
        })
    }

    /// Returns the index of the stored pattern at `position`, and whether `position` is on its remove button.
    pub fn find_pattern_at(&self, position: Point) -> Option<(usize, bool)> {
        let button_index =
            self.thumbnail_bounds.iter().position(|bounds| compute_distance(bounds.max, position) <= 7.0);
        let pattern_index =
            button_index.or_else(|| self.thumbnail_bounds.iter().position(|bounds| bounds.contains_point(position)))?;
        Some((pattern_index, button_index.is_some()))
    }
}

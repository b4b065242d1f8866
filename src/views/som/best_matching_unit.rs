//! One step on the grid: the squared distances D that select the best-matching unit (BMU), and the neighborhood
//! weights h.

use std::sync::Arc;

use super::cells::{CellLayout, compute_min_max, normalize_value};
use crate::explain::PhaseKind;
use crate::figure::{Bounds, Figure, Shape};
use crate::i18n::{Text, number};
use crate::models::som::{COMPETITION_PHASE, Grid, Som};
use crate::t;
use crate::views::{View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View::new("winner", ViewLocation::SidePanel, build_bmu_panels);

const HEADING_HEIGHT: f64 = 22.0;
/// In pixels.
const MIN_LABELED_CELL_SPACING: f64 = 38.0;

fn build_bmu_panels(context: &ViewContext) -> ViewContent {
    const DISTANCE_PANEL_INDEX: usize = 0;
    let Some([_, after]) = context.get_instances_before_and_after_step::<Som>() else {
        return Figure::from_message(t!("som.no_step")).into();
    };
    let grid = after.model.grid;
    let palette = context.palette;
    let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));
    let squared_distances: Arc<[f64]> =
        (0..grid.count_units()).map(|unit| after.scratch.get_distance_squared(unit)).collect();
    let neighborhood_weights: Arc<[f64]> =
        (0..grid.count_units()).map(|unit| after.scratch.get_neighborhood_weight(unit)).collect();
    let distance_range = compute_min_max(&squared_distances).map(f64::sqrt);
    let is_before_neighborhood_phase =
        context.phase.is_some_and(|phase| phase == COMPETITION_PHASE || phase == PhaseKind::Input);

    let panels =
        [("D", t!("som.heading.distance"), squared_distances), ("h", t!("som.heading.nearness"), neighborhood_weights)];
    let panel_bounds = compute_panel_bounds(context, grid);
    for (panel_index, (symbol, heading, values)) in panels.into_iter().enumerate() {
        let bounds = panel_bounds[panel_index];
        let has_visible_values = panel_index == DISTANCE_PANEL_INDEX || !is_before_neighborhood_phase;
        let layout = CellLayout::new(grid, bounds);
        let get_color = |unit: usize| match panel_index {
            DISTANCE_PANEL_INDEX => {
                palette.get_sequential_color(0.6 * normalize_value(values[unit].sqrt(), distance_range))
            }
            _ => palette.get_positive_color().multiply_alpha(if has_visible_values { 0.7 * values[unit] } else { 0.0 }),
        };
        let format_tooltip = {
            let values = values.clone();
            move |unit: usize| {
                t!("tip.value", name = Text::from_math(symbol), value = number::format_round_trip(values[unit]))
            }
        };
        layout.add_cells(&mut figure, context, get_color, format_tooltip);
        layout.add_bmu_outline(&mut figure, context);
        if has_visible_values && layout.cell_spacing >= MIN_LABELED_CELL_SPACING {
            for (unit, &value) in values.iter().enumerate() {
                let text = number::format_fixed(value, 2);
                figure.add_shape(Shape::new_label(layout.compute_cell_center(unit), text, palette.foreground));
            }
        }
        let heading_position = [bounds.get_center()[0], layout.bounds.max[1] + HEADING_HEIGHT / 2.0];
        figure.add_shape(Shape::new_label(heading_position, heading, palette.muted_foreground));
    }
    figure.into()
}

/// Splits the frame into two panels along the axis that gives the larger cell spacing.
fn compute_panel_bounds(context: &ViewContext, grid: Grid) -> [Bounds; 2] {
    let frame = Bounds::from_size(context.frame_size);
    let split_frame = |axis: usize| {
        let mut half_size = context.frame_size;
        half_size[axis] /= 2.0;
        let panel_size = [(half_size[0] - 12.0).max(1.0), (half_size[1] - HEADING_HEIGHT - 8.0).max(1.0)];
        [0.25, 0.75].map(|fraction| {
            let [x, y] = frame.denormalize_point(if axis == 0 { [fraction, 0.5] } else { [0.5, 1.0 - fraction] });
            Bounds::from_center_size([x, y - HEADING_HEIGHT / 2.0], panel_size)
        })
    };
    let compute_spacing = |axis: usize| CellLayout::new(grid, split_frame(axis)[0]).cell_spacing;
    split_frame(usize::from(compute_spacing(1) > compute_spacing(0)))
}

//! Each codebook vector as a bar chart, with the current sample drawn over that of the best-matching unit (BMU).

use super::cells::{self, CellLayout, compute_min_max, normalize_value};
use super::unscale_unit_weights;
use crate::figure::{Bounds, Color, Figure, Shape, Stroke, Swatch};
use crate::i18n::{Text, number};
use crate::models::som::{Som, Weights, get_weight_highlight_id};
use crate::t;
use crate::views::{RedrawPolicy, View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View {
    redraw_policy: RedrawPolicy::Animated,
    ..View::new("profiles", ViewLocation::Canvas, build_codebook_charts)
};

const MAX_BARS: usize = 8000;
/// In pixels.
const MIN_LABELED_BAR_WIDTH: f64 = 32.0;

/// Returns the y-axis range, which covers `weights` and 0. It also covers a subsample of the scaled training inputs,
/// so that it rarely changes between steps.
fn compute_value_range(model: &Som, weights: &Weights) -> [f64; 2] {
    const MAX_SUBSAMPLE_SIZE: usize = 200;
    let sample_stride = model.iter_scaled_samples().len() / MAX_SUBSAMPLE_SIZE + 1;
    let sample_values = model.iter_scaled_samples().step_by(sample_stride).flatten().copied();
    let values: Vec<_> = sample_values.chain(weights.to_rows().concat()).chain([0.0]).collect();
    compute_min_max(&values)
}

fn build_codebook_charts(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Som>();
    let model = &instance.model;
    let weights = &instance.state.weights;
    let palette = context.palette;
    let (mut figure, available_bounds) = cells::build_empty_figure(context);
    let layout = CellLayout::new(model.grid, available_bounds);
    let bar_width = 0.7 * layout.cell_spacing / model.count_inputs() as f64;
    if bar_width < 0.5 || model.grid.count_units() * model.count_inputs() > MAX_BARS {
        return Figure::from_message(t!("som.caption.no_profiles")).into();
    }
    let format_tooltip = {
        let instance = instance.clone();
        move |unit| Text::format_tuple(&unscale_unit_weights(&instance.model, &instance.state.weights, unit))
    };
    layout.add_cells(&mut figure, context, |_| Color::TRANSPARENT, format_tooltip);

    let has_labels = bar_width >= MIN_LABELED_BAR_WIDTH;
    let value_range = compute_value_range(model, weights);
    let step_instances = context.get_instances_before_and_after_step::<Som>();
    let chart_size = [0.7 * layout.cell_spacing, 0.56 * layout.cell_spacing];
    let sample_stroke = Stroke::new(2.0, palette.foreground);
    for unit in 0..model.grid.count_units() {
        let chart_bounds = Bounds::from_center_size(layout.compute_cell_center(unit), chart_size);
        let compute_y =
            |value: f64| chart_bounds.denormalize_point([0.0, normalize_value(value, value_range).clamp(0.0, 1.0)])[1];
        let is_bmu = step_instances.is_some_and(|[_, after]| after.scratch.bmu_index == unit);
        for input in 0..model.count_inputs() {
            let weight = weights.get_weight(unit, input);
            let animated_weight = step_instances.map_or(weight, |[before, _]| {
                context.interpolate_value(before.state.weights.get_weight(unit, input), weight)
            });
            let compute_x = |fraction: f64| chart_bounds.min[0] + (input as f64 + fraction) * bar_width;
            let y_range = [animated_weight.min(0.0), animated_weight.max(0.0)].map(compute_y);
            let bar_bounds = Bounds::new([0.1, 0.9].map(compute_x), y_range);
            let mark = figure.add_shape(Shape::new_rectangle(
                bar_bounds,
                palette.get_sign_color(animated_weight),
                Stroke::NONE,
            ));
            if has_labels {
                mark.set_highlight_id(get_weight_highlight_id(unit, input))
                    .set_tooltip(number::format_round_trip(weight).into());
                let position = [bar_bounds.get_center()[0], chart_bounds.min[1] - 12.0];
                let label = Shape::new_label(position, number::format_fixed(weight, 3), palette.foreground);
                figure.add_shape(label.with_font_size(11.0));
            }
            if is_bmu && let Some(sample_index) = context.get_highlighted_update_index() {
                let y = compute_y(model.get_scaled_sample(sample_index)[input]);
                figure.add_shape(Shape::Polyline(vec![[compute_x(0.0), y], [compute_x(1.0), y]], sample_stroke));
            }
        }
        if has_labels {
            let symbol = Text::from_math(format!("w_{{{}}}", unit + 1));
            let position = [chart_bounds.get_center()[0], chart_bounds.max[1] + 16.0];
            figure.add_shape(Shape::new_label(position, symbol, palette.foreground).with_font_size(14.0));
        }
    }
    layout.add_bmu_outline(&mut figure, context);
    figure.legend.push((Swatch::Patch(palette.get_positive_color()), t!("view.weights")));
    figure.legend.push((Swatch::Line(sample_stroke), t!("som.legend.sample")));
    figure.into()
}

//! The bar chart of the MAXNET activations, and the plot of the saturating linear activation function.

use crate::explain::HighlightId;
use crate::figure::{Axis, Bounds, Color, Figure, MarkerShape, Shape, Stroke, Swatch};
use crate::i18n::{Text, number};
use crate::models::hamming::Hamming;
use crate::t;
use crate::views::patterns::add_thumbnail;
use crate::views::{RedrawPolicy, View, ViewContent, ViewContext, ViewLocation};

pub const BAR_CHART_VIEW: View =
    View { redraw_policy: RedrawPolicy::Animated, ..View::new("maxnet", ViewLocation::SidePanel, build_bar_chart) };
pub const SATURATION_VIEW: View = View::new("saturation", ViewLocation::PlotRow, build_saturation_plot);

const MAX_BARS: usize = 64;
/// The height of a row of labels, in pixels.
const LABEL_HEIGHT: f64 = 17.0;

/// Returns the indices of the [`MAX_BARS`] units with the highest match scores, in ascending index order.
fn select_visible_units(context: &ViewContext) -> Vec<usize> {
    let instance = context.get_instance::<Hamming>();
    let scores = &instance.state.match_scores;
    let mut units = Vec::from_iter(0..instance.model.patterns.stored_patterns.len());
    if !scores.is_empty() {
        units.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    }
    units.truncate(MAX_BARS);
    units.sort_unstable();
    units
}

fn build_bar_chart(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Hamming>();
    let state = &instance.state;
    let patterns = &instance.model.patterns.stored_patterns;
    let palette = context.palette;
    let [width, height] = context.frame_size;
    let units = select_visible_units(context);
    if units.is_empty() {
        return Figure::from_message(t!("hamming.no_patterns")).into();
    }
    let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));
    let bar_spacing = ((width - 16.0) / units.len() as f64).clamp(0.5, 110.0);
    let dimensions = instance.model.patterns.dimensions;
    let thumbnail_height =
        (0.84 * bar_spacing * dimensions.count_rows() as f64 / dimensions.column_count as f64).min(0.2 * height);
    let baseline_y = LABEL_HEIGHT + thumbnail_height + 6.0;
    let max_bar_height = (height - LABEL_HEIGHT - baseline_y).max(1.0);
    let compute_y = |value: f64| baseline_y + max_bar_height * value / instance.model.count_bits();
    let previous_state = context.get_instances_before_and_after_step::<Hamming>().map(|[before, _]| &before.state);
    let winners = state.find_winners();

    for (bar_index, &unit) in units.iter().enumerate() {
        let center_x = width / 2.0 + (bar_index as f64 + 0.5 - units.len() as f64 / 2.0) * bar_spacing;
        let compute_x_range =
            |fraction: f64| [center_x - fraction * bar_spacing / 2.0, center_x + fraction * bar_spacing / 2.0];
        let highlight_id = HighlightId::Pattern(unit);
        let thumbnail_bounds = Bounds::new(compute_x_range(0.84), [LABEL_HEIGHT, LABEL_HEIGHT + thumbnail_height]);
        add_thumbnail(&mut figure, thumbnail_bounds, dimensions, &patterns[unit], palette)
            .set_highlight_id(highlight_id);
        if bar_spacing >= 16.0 {
            let label = Shape::new_label([center_x, LABEL_HEIGHT / 2.0], unit + 1, palette.muted_foreground);
            figure.add_shape(label.with_font_size(11.0));
        }
        let (Some(&score), Some(&activation)) = (state.match_scores.get(unit), state.activations.get(unit)) else {
            continue;
        };
        let previous_activation =
            previous_state.map_or(activation, |state| state.activations.get(unit).copied().unwrap_or(0.0));
        let build_bar = |value: f64, fill: Color, outline: Stroke| {
            Shape::new_rectangle(Bounds::new(compute_x_range(0.64), [baseline_y, compute_y(value)]), fill, outline)
        };
        let tooltip =
            t!("hamming.tip.bar", pattern = unit + 1, score = score, y = number::format_round_trip(activation));
        figure
            .add_shape(build_bar(score, palette.control_background, Stroke::NONE))
            .set_highlight_id(highlight_id)
            .set_tooltip(tooltip);
        let decrease_opacity = if previous_activation > activation { 0.25 } else { 0.0 };
        let decrease_color = palette.get_positive_color().multiply_alpha(decrease_opacity);
        figure.add_shape(build_bar(previous_activation.max(activation), decrease_color, Stroke::NONE));
        let animated_activation = context.interpolate_value(previous_activation, activation);
        let is_winner = winners.contains(&unit);
        let outline = if is_winner { Stroke::new(2.0, palette.foreground) } else { Stroke::NONE };
        figure.add_shape(build_bar(animated_activation, palette.get_positive_color(), outline));
        if bar_spacing >= 28.0 || is_winner {
            let text = number::format_fixed(activation, if bar_spacing >= 44.0 { 2 } else { 1 });
            let text_color = if activation > 0.0 { palette.foreground } else { palette.muted_foreground };
            let position = [center_x, compute_y(animated_activation) + 9.0];
            figure.add_shape(Shape::new_label(position, text, text_color).with_font_size(11.0));
        }
    }
    let baseline = vec![[8.0, baseline_y], [width - 8.0, baseline_y]];
    figure.add_shape(Shape::Polyline(baseline, Stroke::new(1.0, palette.muted_foreground)));
    figure.legend.push((Swatch::Patch(palette.get_positive_color()), t!("hamming.legend.activation")));
    figure.legend.push((Swatch::Patch(palette.control_background), t!("hamming.legend.score")));
    if units.len() < patterns.len() {
        figure.caption = t!("hamming.caption.best", shown = units.len(), count = patterns.len());
    }
    figure.into()
}

/// Plots the activation function f, with a marker for each unit that was active before the last iteration.
fn build_saturation_plot(context: &ViewContext) -> ViewContent {
    let model = &context.get_instance::<Hamming>().model;
    let palette = context.palette;
    let bit_count = model.count_bits();
    let bounds = Bounds::new([-bit_count, 1.4 * bit_count], [-0.12 * bit_count, 1.15 * bit_count]);
    let [x_axis, y_axis] = ["y − ε(S − y)", "f"].map(|markup| Axis::new_linear(Text::from_math(markup)));
    let mut figure = Figure::new_plot(x_axis, y_axis, bounds);
    let vertices = [bounds.min[0], 0.0, bit_count, bounds.max[0]]
        .map(|net_input| [net_input, model.apply_saturating_linear(net_input)]);
    figure.add_shape(Shape::Polyline(vertices.into(), Stroke::new(1.6, palette.muted_foreground)));
    let Some([before, after]) = context.get_instances_before_and_after_step::<Hamming>() else { return figure.into() };
    let active_units =
        select_visible_units(context).into_iter().filter(|&unit| before.state.activations.get(unit) > Some(&0.0));
    for unit in active_units {
        let net_input = after.scratch.net_inputs[unit];
        let activation = after.state.activations[unit];
        let (fill, outline_color) = if activation > 0.0 {
            (palette.get_positive_color(), palette.background)
        } else {
            (Color::TRANSPARENT, palette.get_negative_color())
        };
        let marker = Shape::Marker {
            position: [net_input, activation],
            marker_shape: MarkerShape::Circle,
            radius: 4.0,
            fill,
            outline: Stroke::new(1.4, outline_color),
        };
        let tooltip = t!("hamming.tip.saturation", pattern = unit + 1, net = net_input, y = activation);
        figure.add_shape(marker).set_highlight_id(HighlightId::Pattern(unit)).set_tooltip(tooltip);
    }
    figure.into()
}

//! The linear separability view: the convex hull of each class, with their overlap or the maximum-margin separator.

use super::decision_boundary::{add_line_with_legend, compute_boundary, get_half_plane_colors};
use super::geometry::{ImplicitLine, compute_convex_hull, intersect_hulls};
use crate::figure::{Bounds, Color, Figure, Palette, Point, Shape, Stroke, Swatch};
use crate::i18n::Text;
use crate::models::perceptron::Perceptron;
use crate::models::perceptron::separability::{MaxMarginSeparator, Separability};
use crate::t;
use crate::views::points::{self, InputPlane, Predictions};
use crate::views::{RedrawPolicy, View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View {
    redraw_policy: RedrawPolicy::Background,
    build_toolbar: points::build_toolbar,
    handle_pointer: points::handle_pointer,
    ..View::new("separability", ViewLocation::Canvas, build_separability_plot)
};

fn build_separability_plot(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Perceptron>();
    let model = &instance.model;
    let plane = InputPlane::from_context(context);
    let mut figure = plane.build_empty_figure(context);
    let visible_bounds = figure.camera.compute_visible_bounds(context.frame_size);

    let hulls = [false, true].map(|is_positive| compute_class_hull(model, &plane, is_positive));
    for (hull, color) in hulls.iter().zip(get_half_plane_colors(context, model)) {
        add_region(&mut figure, hull, color);
    }
    let caption = match model.get_separability(context.cancellation_flag) {
        _ if model.data.train.is_empty() => Text::Empty,
        Separability::Undecided => t!("separability.undecided"),
        Separability::NotSeparable => {
            add_overlap(&mut figure, context.palette, intersect_hulls(&hulls[0], &hulls[1]));
            let has_bias = model.settings.bias_input != 0.0;
            t!(if has_bias { "separability.overlap" } else { "diagnostic.not_separable_without_bias" })
        }
        Separability::Separable(separator) => {
            add_separator(&mut figure, context, &plane, visible_bounds, &separator);
            // The relative tolerance prevents a rounding error from lowering an integer bound by 1.
            let update_bound = (separator.compute_update_bound() * (1.0 + 1e-9)).floor();
            t!(
                "separability.margin",
                margin = separator.margin,
                radius = separator.radius,
                bound = update_bound,
                updates = instance.state.update_count
            )
        }
    };
    let learned_boundary = compute_boundary(model, &plane, &instance.state.weights);
    let stroke = Stroke::new(1.5, context.palette.foreground);
    add_line_with_legend(&mut figure, visible_bounds, learned_boundary, stroke, t!("legend.learned"));
    points::add_samples(&mut figure, context, &plane, &Predictions::default());
    Figure { caption, ..figure }.into()
}

/// The convex hull on `plane` of the positive or the negative training samples.
fn compute_class_hull(model: &Perceptron, plane: &InputPlane, is_positive: bool) -> Vec<Point> {
    let target_threshold = model.get_negative_target().midpoint(1.0);
    let positions = model
        .iter_samples()
        .enumerate()
        .filter(|(_, (_, target))| (*target > target_threshold) == is_positive)
        .map(|(row, _)| plane.project_inputs(model.data.train.get_row_inputs(row)));
    compute_convex_hull(positions.collect())
}

/// Adds a translucent polygon with an opaque outline.
fn add_region(figure: &mut Figure, vertices: &[Point], color: Color) {
    let fill = color.multiply_alpha(0.16);
    figure.add_shape(Shape::Polygon { vertices: vertices.to_vec(), fill, outline: Stroke::NONE });
    let closed_outline = vertices.iter().chain(vertices.first()).copied().collect();
    figure.add_shape(Shape::Polyline(closed_outline, Stroke::new(1.5, color)));
}

/// Adds the intersection of the hulls, with a ring that keeps it visible if it is a single point.
fn add_overlap(figure: &mut Figure, palette: &Palette, vertices: Vec<Point>) {
    add_region(figure, &vertices, palette.error);
    if let Some(bounds) = Bounds::from_points(vertices) {
        figure.add_shape(Shape::new_ring(bounds.get_center(), 9.0, Stroke::new(2.0, palette.error)));
        figure.legend.push((Swatch::Patch(palette.error.multiply_alpha(0.5)), t!("legend.overlap")));
    }
}

/// Adds the line of `separator`, and a dashed line at its margin on each side.
fn add_separator(
    figure: &mut Figure,
    context: &ViewContext,
    plane: &InputPlane,
    visible_bounds: Bounds,
    separator: &MaxMarginSeparator,
) {
    let model = &context.get_instance::<Perceptron>().model;
    let color = context.palette.success;
    let translate_line = |line: ImplicitLine, shift: f64| ImplicitLine { offset: line.offset + shift, ..line };
    // The separator's threshold is 0, so add back the threshold that `compute_boundary` subtracts.
    let line = translate_line(compute_boundary(model, plane, &separator.weights), model.get_decision_threshold());
    let margin_segments = [-separator.margin, separator.margin]
        .into_iter()
        .filter_map(|shift| translate_line(line, shift).clip_to_bounds(visible_bounds))
        .collect();
    figure.add_shape(Shape::Segments(margin_segments, Stroke::new(1.0, color).with_dashes()));
    add_line_with_legend(figure, visible_bounds, line, Stroke::new(2.0, color), t!("legend.best_margin"));
}

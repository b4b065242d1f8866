//! The arrows for the weight vector w and its last update Δw.

use crate::explain::HighlightId;
use crate::figure::paint::compute_distance;
use crate::figure::{Bounds, Color, Figure, MarkerShape, Point, Shape, Stroke, Swatch};
use crate::i18n::Text;
use crate::t;
use crate::views::ViewContext;

/// Identifies the arrow for w in pointer events.
pub const WEIGHT_VECTOR_HIGHLIGHT_ID: HighlightId = HighlightId::Unit { layer: 1, unit: 0 };
const MAX_ARROW_LENGTH_PIXELS: f64 = 64.0;

/// Adds an arrow for w from `origin`, a point on the boundary, in the direction of the boundary's `normal`.
/// If `previous_normal` differs from `normal`, also adds arrows for the previous w and for Δw.
pub fn add_weight_vectors(
    figure: &mut Figure,
    context: &ViewContext,
    visible_bounds: Bounds,
    origin: Point,
    normal: [f64; 2],
    previous_normal: Option<[f64; 2]>,
) {
    let palette = context.palette;
    let pixel_size = context.compute_pixel_size(visible_bounds);
    // The gradient with respect to pixel coordinates is perpendicular to the drawn line even if the axis scales differ.
    let to_pixel_gradient = |normal: [f64; 2]| [normal[0] * pixel_size[0], normal[1] * pixel_size[1]];
    let compute_norm = |vector: [f64; 2]| compute_distance([0.0; 2], vector);
    let gradient = to_pixel_gradient(normal);
    let previous_gradient = previous_normal.filter(|&previous| previous != normal).map(to_pixel_gradient);
    let max_norm = compute_norm(gradient).max(previous_gradient.map_or(0.0, compute_norm));
    // `length` is the length in pixels of a vector whose norm is `max_norm`.
    let compute_endpoint = |vector: [f64; 2], length: f64| {
        [0, 1].map(|axis| origin[axis] + vector[axis] / max_norm * length * pixel_size[axis])
    };
    // Use the greatest length at which the arrow and its label are visible.
    let arrow_length = (1..=8)
        .rev()
        .map(|eighths| MAX_ARROW_LENGTH_PIXELS * f64::from(eighths) / 8.0)
        .find(|&length| visible_bounds.contains_point(compute_endpoint(gradient, length + 18.0)))
        .unwrap_or(MAX_ARROW_LENGTH_PIXELS / 4.0);
    let endpoint = compute_endpoint(gradient, arrow_length);

    if let Some(previous_gradient) = previous_gradient {
        let previous_endpoint = compute_endpoint(previous_gradient, arrow_length);
        let previous_stroke = Stroke::new(1.3, palette.foreground.multiply_alpha(0.35));
        let update_stroke = Stroke::new(1.5, palette.error);
        figure.add_shape(Shape::Arrow([origin, previous_endpoint], previous_stroke));
        figure.add_shape(Shape::Arrow([previous_endpoint, endpoint], update_stroke));
        figure.legend.push((Swatch::Line(update_stroke), Text::from_math("Δw")));
    }
    // These invisible lines are highlighted when either weight is hovered in another view.
    for input in 0..2 {
        let highlight_id = HighlightId::Weight { layer: 0, unit: 0, input };
        figure.add_shape(Shape::Polyline(vec![origin, endpoint], Stroke::NONE)).set_highlight_id(highlight_id);
    }
    let arrow = Shape::Arrow([origin, endpoint], Stroke::new(2.2, palette.foreground));
    let drag_handle = Shape::new_marker(endpoint, MarkerShape::Circle, 5.0, Color::TRANSPARENT);
    for shape in [arrow, drag_handle] {
        figure.add_shape(shape).set_highlight_id(WEIGHT_VECTOR_HIGHLIGHT_ID).set_tooltip(t!("tip.arrow"));
    }
    let label_position = compute_endpoint(gradient, arrow_length + 11.0 * max_norm / compute_norm(gradient));
    figure.add_shape(Shape::new_label(label_position, Text::from_math("w"), palette.foreground).with_font_size(14.0));
}

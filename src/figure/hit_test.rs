//! Hit testing of shapes against the pointer position.

use super::geometry::{compute_distance, compute_distance_to_segment};
use super::{Point, Shape, Transform};

const HIT_TOLERANCE_PIXELS: f64 = 5.0;
const LINE_BASE_SCORE: f64 = 1e3;
const AREA_BASE_SCORE: f64 = 2e3;

/// Returns the hit score of `shape` at `pointer_position` (in pixels), or `None` if the shape is not hit.
/// Lower scores take priority: markers and labels first, then lines, then areas.
pub(super) fn compute_hit_score(shape: &Shape, pointer_position: Point, transform: &Transform) -> Option<f64> {
    let measure_distance = |endpoints: &[Point]| {
        let [start, end] = [endpoints[0], endpoints[1]].map(|endpoint| transform.to_screen(endpoint));
        compute_distance_to_segment(pointer_position, start, end)
    };
    let compute_line_score = |distance: f64| (distance <= HIT_TOLERANCE_PIXELS).then_some(LINE_BASE_SCORE + distance);
    match shape {
        Shape::Marker { position, radius, .. } => {
            let distance = compute_distance(pointer_position, transform.to_screen(*position));
            (distance <= radius + HIT_TOLERANCE_PIXELS).then_some(distance)
        }
        Shape::Label { position, offset, font_size, .. } => {
            let [x, y] = transform.to_screen(*position);
            let distance = compute_distance(pointer_position, [x + offset[0], y - offset[1]]);
            (distance <= *font_size).then_some(distance)
        }
        Shape::Polyline(points, _) => compute_line_score(points.windows(2).map(measure_distance).reduce(f64::min)?),
        Shape::Segments(segments, _) => {
            compute_line_score(segments.iter().map(|endpoints| measure_distance(endpoints)).reduce(f64::min)?)
        }
        Shape::Arrow(endpoints, _) => compute_line_score(measure_distance(endpoints)),
        Shape::Image(bounds, _) => {
            bounds.contains_point(transform.to_data(pointer_position)).then_some(AREA_BASE_SCORE)
        }
        Shape::Polygon { vertices, .. } => {
            is_inside_convex_polygon(transform.to_data(pointer_position), vertices).then_some(AREA_BASE_SCORE)
        }
    }
}

/// Returns true if `[x, y]` is on the same side of every edge, for either winding order of `vertices`.
fn is_inside_convex_polygon([x, y]: Point, vertices: &[Point]) -> bool {
    let edges = vertices.iter().zip(vertices.iter().cycle().skip(1));
    let mut cross_products = edges.map(|(a, b)| (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]));
    cross_products.clone().all(|product| product >= 0.0) || cross_products.all(|product| product <= 0.0)
}

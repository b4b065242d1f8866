//! Distances and interpolation in the plane.

use super::Point;

/// Returns the Euclidean distance between `a` and `b`.
pub fn compute_distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// Interpolates linearly from `start` (`fraction` = 0) to `end` (`fraction` = 1).
pub fn lerp_point(start: Point, end: Point, fraction: f64) -> Point {
    [0, 1].map(|axis| start[axis] + fraction * (end[axis] - start[axis]))
}

/// Returns the distance from `point` to the line segment between `start` and `end`.
pub(super) fn compute_distance_to_segment(point: Point, start: Point, end: Point) -> f64 {
    let [dx, dy] = [end[0] - start[0], end[1] - start[1]];
    let projection = ((point[0] - start[0]) * dx + (point[1] - start[1]) * dy) / (dx.powi(2) + dy.powi(2));
    let fraction = if projection.is_nan() { 0.0 } else { projection.clamp(0.0, 1.0) };
    compute_distance(point, lerp_point(start, end, fraction))
}

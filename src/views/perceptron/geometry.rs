//! Lines, half-planes and convex polygons in two dimensions.

use crate::figure::{Bounds, Point};

/// The affine function f(p) = `normal`·p + `offset`. It represents the line f(p) = 0 and the half-plane f(p) ≥ 0.
#[derive(Clone, Copy, Debug)]
pub struct ImplicitLine {
    pub normal: [f64; 2],
    pub offset: f64,
}

impl ImplicitLine {
    /// Computes f(`point`).
    pub fn evaluate_at(&self, point: Point) -> f64 {
        self.normal[0] * point[0] + self.normal[1] * point[1] + self.offset
    }

    /// Whether `normal` is zero, so that f is constant and defines no line.
    pub fn is_degenerate(&self) -> bool {
        self.normal == [0.0; 2]
    }

    /// Returns −f: the same line with the opposite half-plane.
    pub fn to_negated(self) -> Self {
        Self { normal: self.normal.map(|component| -component), offset: -self.offset }
    }

    /// The point at which the line crosses the segment from `start` to `end`.
    fn find_segment_intersection(&self, start: Point, end: Point) -> Option<Point> {
        let start_value = self.evaluate_at(start);
        let end_value = self.evaluate_at(end);
        if (start_value >= 0.0) == (end_value >= 0.0) {
            return None;
        }
        Some([0, 1].map(|axis| start[axis] + (end[axis] - start[axis]) * start_value / (start_value - end_value)))
    }

    /// Clips the convex `polygon` to the half-plane f(p) ≥ 0.
    pub fn clip_polygon(&self, polygon: &[Point]) -> Vec<Point> {
        let mut vertices = Vec::new();
        for (start, end) in iter_edges(polygon) {
            if self.evaluate_at(start) >= 0.0 {
                vertices.push(start);
            }
            vertices.extend(self.find_segment_intersection(start, end));
        }
        vertices
    }

    /// The endpoints of the segment of the line inside `bounds`, or `None` if the line does not cross `bounds`.
    pub fn clip_to_bounds(&self, bounds: Bounds) -> Option<[Point; 2]> {
        let corners = bounds.get_corners();
        let mut intersections =
            iter_edges(&corners).filter_map(|(start, end)| self.find_segment_intersection(start, end));
        Some([intersections.next()?, intersections.next()?])
    }
}

/// Iterates over the `(start, end)` of each edge, including the edge from the last vertex to the first.
fn iter_edges(polygon: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

/// The half-plane to the left of the directed line from `start` to `end`.
fn build_left_half_plane(start: Point, end: Point) -> ImplicitLine {
    let normal = [start[1] - end[1], end[0] - start[0]];
    ImplicitLine { normal, offset: -(normal[0] * start[0] + normal[1] * start[1]) }
}

/// Computes the vertices of the convex hull in counterclockwise order, by Andrew's monotone chain algorithm.
pub fn compute_convex_hull(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    points.dedup();
    if points.len() < 3 {
        return points;
    }
    let lower_hull = compute_half_hull(points.iter().copied());
    let upper_hull = compute_half_hull(points.iter().copied().rev());
    [lower_hull, upper_hull].concat()
}

/// Computes the chain of left turns through `sorted_points`, without its last vertex.
fn compute_half_hull(sorted_points: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut chain: Vec<Point> = Vec::new();
    for point in sorted_points {
        while let [.., start, end] = chain[..]
            && build_left_half_plane(start, end).evaluate_at(point) <= 0.0
        {
            chain.pop();
        }
        chain.push(point);
    }
    chain.pop();
    chain
}

/// Computes the intersection of two convex hulls, by the Sutherland–Hodgman algorithm.
/// Either hull may be a single point or a segment.
pub fn intersect_hulls(first_hull: &[Point], second_hull: &[Point]) -> Vec<Point> {
    let (clip_hull, subject_hull) =
        if first_hull.len() >= second_hull.len() { (first_hull, second_hull) } else { (second_hull, first_hull) };
    if let &[clip_start, clip_end] = clip_hull {
        // Two segments intersect where the subject crosses the clip segment's line within that segment's bounds.
        let line = build_left_half_plane(clip_start, clip_end);
        let segment_bounds = Bounds::from_points([clip_start, clip_end]).map(|bounds| bounds.with_padding(1e-9));
        let intersection = iter_edges(subject_hull)
            .find_map(|(start, end)| line.find_segment_intersection(start, end))
            .filter(|&point| segment_bounds.is_some_and(|bounds| bounds.contains_point(point)));
        return intersection.into_iter().collect();
    }
    let mut vertices = subject_hull.to_vec();
    for (start, end) in iter_edges(clip_hull) {
        vertices = build_left_half_plane(start, end).clip_polygon(&vertices);
    }
    vertices
}

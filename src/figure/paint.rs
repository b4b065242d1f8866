//! Converts shapes to drawing calls in pixel coordinates, shared by the window and the file writers.

use std::f64::consts::TAU;
use std::sync::Arc;

pub use super::geometry::compute_distance;
use super::{Bounds, Color, Image, MarkerShape, Point, Shape, Stroke, Swatch, TextAnchor, Transform};
use crate::i18n::Text;

/// The width of a legend swatch, in pixels.
pub const SWATCH_WIDTH: f64 = 16.0;

/// A rendering backend. Coordinates and sizes are in pixels, with y down.
pub trait Surface {
    fn paint_polyline(&mut self, points: Vec<Point>, stroke: Stroke);
    /// The polygon must be star-shaped with respect to the mean of `vertices`.
    fn paint_polygon(&mut self, vertices: Vec<Point>, fill: Color, outline: Stroke);
    fn paint_circle(&mut self, center: Point, radius: f64, fill: Color, outline: Stroke);
    /// A backend may override this method to reuse cached marker geometry.
    fn paint_marker(&mut self, center: Point, marker_shape: MarkerShape, radius: f64, fill: Color, outline: Stroke)
    where
        Self: Sized,
    {
        paint_marker_geometry(self, center, marker_shape, radius, fill, outline);
    }
    fn paint_image(&mut self, bounds: Bounds, image: &Arc<Image>);
    /// Paints `text` centered vertically on `position`; `background` fills its bounding box.
    fn paint_text(
        &mut self,
        position: Point,
        text: &Text,
        font_size: f64,
        color: Color,
        anchor: TextAnchor,
        background: Color,
    );
}

/// Paints `shape`, mapping its data coordinates to pixels with `transform`. Non-finite points split a polyline.
pub fn paint_shape(surface: &mut impl Surface, shape: &Shape, transform: &Transform) {
    let transform_points =
        |points: &[Point]| points.iter().map(|&point| transform.to_screen(point)).collect::<Vec<_>>();
    match shape {
        Shape::Polyline(points, stroke) => {
            let subpaths = points.split(|point| !point.iter().all(|value| value.is_finite()));
            for subpath in subpaths.filter(|subpath| subpath.len() > 1).map(transform_points) {
                let is_dashed = stroke.is_dashed && !is_dense_polyline(&subpath);
                surface.paint_polyline(subpath, Stroke { is_dashed, ..*stroke });
            }
        }
        Shape::Segments(segments, stroke) => {
            for endpoints in segments {
                surface.paint_polyline(transform_points(endpoints), *stroke);
            }
        }
        Shape::Arrow(endpoints, stroke) => {
            paint_arrow(surface, endpoints.map(|point| transform.to_screen(point)), *stroke)
        }
        Shape::Polygon { vertices, fill, outline } if vertices.len() > 2 => {
            surface.paint_polygon(transform_points(vertices), *fill, *outline)
        }
        Shape::Polygon { .. } => {}
        Shape::Marker { position, marker_shape, radius, fill, outline } => {
            surface.paint_marker(transform.to_screen(*position), *marker_shape, *radius, *fill, *outline)
        }
        Shape::Image(bounds, image) => {
            if let Some(screen_bounds) = Bounds::from_points(transform_points(&[bounds.min, bounds.max])) {
                surface.paint_image(screen_bounds, image);
            }
        }
        Shape::Label { position, offset, text, font_size, color, anchor, background } => {
            let [x, y] = transform.to_screen(*position);
            surface.paint_text([x + offset[0], y - offset[1]], text, *font_size, *color, *anchor, *background);
        }
    }
}

/// Returns true if the length of the polyline exceeds `MAX_LENGTH_RATIO` times the diagonal of its bounding box.
/// The dashes of such a polyline would overlap.
fn is_dense_polyline(points: &[Point]) -> bool {
    const MAX_LENGTH_RATIO: f64 = 6.0;
    let length: f64 = points.array_windows().map(|&[a, b]| compute_distance(a, b)).sum();
    Bounds::from_points(points.iter().copied())
        .is_some_and(|bounds| length > MAX_LENGTH_RATIO * compute_distance(bounds.min, bounds.max))
}

/// Builds the highlight to paint behind a hovered `shape`. Returns `None` for a label.
pub fn build_highlight_shape(shape: &Shape, color: Color) -> Option<Shape> {
    /// Added to the stroke width or the marker radius, in pixels.
    const HIGHLIGHT_PADDING: f64 = 7.0;
    let widen_stroke = |stroke: &Stroke| Stroke::new(stroke.width + HIGHLIGHT_PADDING, color);
    Some(match shape {
        Shape::Polyline(points, stroke) => Shape::Polyline(points.clone(), widen_stroke(stroke)),
        Shape::Segments(segments, stroke) => Shape::Segments(segments.clone(), widen_stroke(stroke)),
        Shape::Arrow(endpoints, stroke) => Shape::Polyline(endpoints.to_vec(), widen_stroke(stroke)),
        Shape::Polygon { vertices, outline, .. } => {
            Shape::Polygon { vertices: vertices.clone(), fill: Color::TRANSPARENT, outline: widen_stroke(outline) }
        }
        Shape::Marker { position, radius, .. } => {
            Shape::new_marker(*position, MarkerShape::Circle, radius + HIGHLIGHT_PADDING, color)
        }
        Shape::Image(bounds, _) => Shape::new_rectangle(*bounds, Color::TRANSPARENT, widen_stroke(&Stroke::NONE)),
        Shape::Label { .. } => return None,
    })
}

/// Paints a legend swatch, at most [`SWATCH_WIDTH`] pixels wide, at `center`.
pub fn paint_swatch(surface: &mut impl Surface, swatch: Swatch, center: Point) {
    let [x, y] = center;
    match swatch {
        Swatch::Line(stroke) => {
            surface.paint_polyline(vec![[x - SWATCH_WIDTH / 2.0, y], [x + SWATCH_WIDTH / 2.0, y]], stroke)
        }
        Swatch::Marker(marker_shape, color) => {
            paint_marker_geometry(surface, center, marker_shape, 4.5, color, Stroke::NONE)
        }
        Swatch::Ring(color) => surface.paint_circle(center, 4.0, Color::TRANSPARENT, Stroke::new(1.4, color)),
        Swatch::Patch(color) => {
            let corners = Bounds::from_center_size(center, [11.0; 2]).get_corners();
            surface.paint_polygon(corners.to_vec(), color, Stroke::NONE)
        }
    }
}

/// Paints a marker as a circle, a polygon or two lines.
pub fn paint_marker_geometry(
    surface: &mut impl Surface,
    center: Point,
    marker_shape: MarkerShape,
    radius: f64,
    fill: Color,
    outline: Stroke,
) {
    // `rotation` is in turns, clockwise from the top. `radius_factors` apply to even and odd vertices, and give all
    // marker shapes the same visual weight.
    let build_vertices = |vertex_count: usize, rotation: f64, radius_factors: [f64; 2]| -> Vec<Point> {
        let compute_vertex = |index: usize| {
            let (sin, cos) = (TAU * (rotation + index as f64 / vertex_count as f64)).sin_cos();
            let distance = radius * radius_factors[index % 2];
            [center[0] + distance * sin, center[1] - distance * cos]
        };
        (0..vertex_count).map(compute_vertex).collect()
    };
    match marker_shape {
        MarkerShape::Circle => surface.paint_circle(center, radius, fill, outline),
        MarkerShape::Star => surface.paint_polygon(build_vertices(10, 0.0, [1.5, 0.68]), fill, outline),
        MarkerShape::Square => surface.paint_polygon(build_vertices(4, 0.125, [1.25; 2]), fill, outline),
        MarkerShape::Diamond => surface.paint_polygon(build_vertices(4, 0.0, [1.3; 2]), fill, outline),
        MarkerShape::TriangleUp => surface.paint_polygon(build_vertices(3, 0.0, [1.4; 2]), fill, outline),
        MarkerShape::TriangleDown => surface.paint_polygon(build_vertices(3, 0.5, [1.4; 2]), fill, outline),
        MarkerShape::Cross => {
            let vertices = build_vertices(4, 0.125, [1.2; 2]);
            let stroke = Stroke::new((radius / 2.2).max(1.0), fill);
            surface.paint_polyline(vec![vertices[0], vertices[2]], stroke);
            surface.paint_polyline(vec![vertices[1], vertices[3]], stroke);
        }
    }
}

fn paint_arrow(surface: &mut impl Surface, [start, end]: [Point; 2], stroke: Stroke) {
    const MIN_LENGTH_PIXELS: f64 = 0.5;
    /// Half the width of the arrowhead, relative to its length.
    const HEAD_HALF_WIDTH: f64 = 0.42;
    let length = compute_distance(start, end);
    if length.is_nan() || length < MIN_LENGTH_PIXELS {
        return;
    }
    let head_length = (5.0 + 2.5 * stroke.width).min(length);
    let [dx, dy] = [0, 1].map(|axis| (end[axis] - start[axis]) / length * head_length);
    let head_base = [end[0] - dx, end[1] - dy];
    surface.paint_polyline(vec![start, head_base], stroke);
    let [left_vertex, right_vertex] =
        [HEAD_HALF_WIDTH, -HEAD_HALF_WIDTH].map(|offset| [head_base[0] - offset * dy, head_base[1] + offset * dx]);
    surface.paint_polygon(vec![end, left_vertex, right_vertex], stroke.color, Stroke::NONE);
}

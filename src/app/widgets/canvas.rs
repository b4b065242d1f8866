//! An implementation of the figure `Surface` on egui's painter.

use std::sync::Arc;

use eframe::egui::{self, Color32, Mesh, Painter, Pos2, Rect, Shape, pos2, vec2};

use super::context::WidgetContext;
use super::rich_text::create_layout_job;
use crate::app::theme::to_color32;
use crate::figure::paint::{self, Surface};
use crate::figure::{Bounds, Color, Image, MarkerShape, Point, Stroke, TextAnchor};
use crate::i18n::Text;

/// Collects shapes, and adds them to its painter when it is dropped.
pub struct Canvas<'a> {
    painter: &'a Painter,
    context: &'a WidgetContext,
    /// Buffered, since each call to the painter acquires a lock.
    shapes: Vec<Shape>,
    /// The most recent marker styles, each with a mesh centered on the origin that is built on the style's second use.
    marker_mesh_cache: Vec<(MarkerStyle, Option<Mesh>)>,
}

/// The shape, radius, fill color and outline of a marker.
type MarkerStyle = (MarkerShape, f64, Color, Stroke);
const MAX_CACHED_MARKER_MESHES: usize = 16;
const PRESENTATION_STROKE_SCALE: f32 = 1.3;
const DASH_LENGTH: f32 = 6.0;
const DASH_GAP_LENGTH: f32 = 4.0;

impl<'a> Canvas<'a> {
    pub fn new(painter: &'a Painter, context: &'a WidgetContext) -> Self {
        Self { painter, context, shapes: Vec::new(), marker_mesh_cache: Vec::new() }
    }

    fn tessellate_marker(&self, (shape, radius, fill, outline): MarkerStyle) -> Mesh {
        let mut marker_canvas = Self::new(self.painter, self.context);
        paint::paint_marker_geometry(&mut marker_canvas, [0.0; 2], shape, radius, fill, outline);
        let options = egui::epaint::TessellationOptions { prerasterized_discs: false, ..Default::default() };
        let mut tessellator =
            egui::epaint::Tessellator::new(self.painter.pixels_per_point(), options, [1; 2], Vec::new());
        let mut mesh = Mesh::default();
        marker_canvas.shapes.drain(..).for_each(|shape| tessellator.tessellate_shape(shape, &mut mesh));
        mesh
    }

    fn to_egui_stroke(&self, stroke: Stroke) -> egui::Stroke {
        let width_scale = if self.context.is_presentation_mode { PRESENTATION_STROKE_SCALE } else { 1.0 };
        egui::Stroke::new(stroke.width as f32 * width_scale, to_color32(stroke.color))
    }
}

impl Drop for Canvas<'_> {
    fn drop(&mut self) {
        self.painter.extend(self.shapes.drain(..));
    }
}

pub fn to_pos2([x, y]: Point) -> Pos2 {
    pos2(x as f32, y as f32)
}

pub fn to_point(position: Pos2) -> Point {
    [position.x.into(), position.y.into()]
}

fn is_convex(corners: &[Pos2]) -> bool {
    let compute_cross_product = |index: usize| {
        let [a, b, c] = [0, 1, 2].map(|offset| corners[(index + offset) % corners.len()]);
        (b - a).rot90().dot(c - b)
    };
    (0..corners.len()).all(|index| compute_cross_product(index) >= -1e-3)
        || (0..corners.len()).all(|index| compute_cross_product(index) <= 1e-3)
}

/// egui splits a dash at every point and snaps axis-aligned segments to pixels, which makes a dense line invisible.
/// This merges adjacent segments into one polyline per dash.
fn split_into_dashes(points: &[Pos2], egui_stroke: egui::Stroke) -> impl Iterator<Item = Vec<Pos2>> {
    let mut dashes: Vec<Vec<Pos2>> = Vec::new();
    for segment in Shape::dashed_line(points, egui_stroke, DASH_LENGTH, DASH_GAP_LENGTH) {
        let Shape::LineSegment { points: [from, to], .. } = segment else { continue };
        match dashes.last_mut() {
            _ if from == to => {}
            Some(dash) if dash.last() == Some(&from) => dash.push(to),
            _ => dashes.push(vec![from, to]),
        }
    }
    dashes.into_iter()
}

impl Surface for Canvas<'_> {
    fn paint_polyline(&mut self, points: Vec<Point>, stroke: Stroke) {
        let mut points: Vec<_> = points.into_iter().map(to_pos2).collect();
        let egui_stroke = self.to_egui_stroke(stroke);
        points.dedup();
        match points[..] {
            _ if egui_stroke.is_empty() || points.len() < 2 => {}
            [_, _] if stroke.is_dashed => {
                Shape::dashed_line_many(&points, egui_stroke, DASH_LENGTH, DASH_GAP_LENGTH, &mut self.shapes)
            }
            _ if stroke.is_dashed => {
                self.shapes.extend(split_into_dashes(&points, egui_stroke).map(|dash| Shape::line(dash, egui_stroke)))
            }
            [from, to] => self.shapes.push(Shape::line_segment([from, to], egui_stroke)),
            _ => self.shapes.push(Shape::line(points, egui_stroke)),
        }
    }

    fn paint_polygon(&mut self, corners: Vec<Point>, fill: Color, outline: Stroke) {
        let mut corners: Vec<_> = corners.into_iter().map(to_pos2).collect();
        corners.dedup();
        if corners.len() < 3 {
            return;
        }
        if is_convex(&corners) {
            return self.shapes.push(Shape::convex_polygon(corners, to_color32(fill), self.to_egui_stroke(outline)));
        }
        // egui fills only convex paths, so a star-shaped polygon is a triangle fan with an outline for antialiasing.
        let mut fan = Mesh::default();
        let corner_count = corners.len() as u32;
        let center = corners.iter().fold(Pos2::ZERO, |sum, corner| sum + corner.to_vec2() / corner_count as f32);
        corners.iter().chain([&center]).for_each(|&corner| fan.colored_vertex(corner, to_color32(fill)));
        (0..corner_count).for_each(|index| fan.add_triangle(corner_count, index, (index + 1) % corner_count));
        let edge_stroke =
            if outline.width > 0.0 { self.to_egui_stroke(outline) } else { egui::Stroke::new(0.6, to_color32(fill)) };
        self.shapes.extend([Shape::mesh(fan), Shape::closed_line(corners, edge_stroke)]);
    }

    fn paint_circle(&mut self, center: Point, radius: f64, fill: Color, outline: Stroke) {
        let stroke = self.to_egui_stroke(outline);
        let circle = egui::epaint::CircleShape {
            center: to_pos2(center),
            radius: radius as f32,
            fill: to_color32(fill),
            stroke,
        };
        self.shapes.push(circle.into());
    }

    fn paint_marker(&mut self, center: Point, shape: MarkerShape, radius: f64, fill: Color, outline: Stroke) {
        let style = (shape, radius, fill, outline);
        let Some(cache_index) = self.marker_mesh_cache.iter().position(|(cached_style, _)| *cached_style == style)
        else {
            self.marker_mesh_cache.truncate(MAX_CACHED_MARKER_MESHES - 1);
            self.marker_mesh_cache.insert(0, (style, None));
            return paint::paint_marker_geometry(self, center, shape, radius, fill, outline);
        };
        let marker_mesh = self.marker_mesh_cache[cache_index].1.take().unwrap_or_else(|| self.tessellate_marker(style));
        if !matches!(self.shapes.last(), Some(Shape::Mesh(mesh)) if mesh.texture_id == marker_mesh.texture_id) {
            self.shapes.push(Shape::mesh(Mesh::default()));
        }
        if let Some(Shape::Mesh(mesh)) = self.shapes.last_mut() {
            let mesh = Arc::make_mut(mesh);
            let offset = to_pos2(center).to_vec2();
            let first_vertex_index = mesh.vertices.len();
            mesh.append_ref(&marker_mesh);
            mesh.vertices[first_vertex_index..].iter_mut().for_each(|vertex| vertex.pos += offset);
        }
        self.marker_mesh_cache[cache_index].1 = Some(marker_mesh);
    }

    fn paint_image(&mut self, area: Bounds, image: &Arc<Image>) {
        if image.pixels.is_empty() {
            return;
        }
        let texture = self.context.texture_cache.borrow_mut().get_or_upload_texture(self.painter.ctx(), image);
        let rect = Rect::from_min_max(to_pos2(area.min), to_pos2(area.max));
        let uv_rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        self.shapes.push(Shape::image(texture, rect, uv_rect, Color32::WHITE));
    }

    fn paint_text(
        &mut self,
        position: Point,
        text: &Text,
        size: f64,
        color: Color,
        anchor: TextAnchor,
        background: Color,
    ) {
        // Rounding the size to half points keeps the font atlas small while a figure is resized.
        let font = egui::FontId::proportional(((2.0 * size).round() / 2.0).clamp(4.0, 120.0) as f32);
        let galley = self.painter.layout_job(create_layout_job(self.context.language, text, font, to_color32(color)));
        let alignment = match anchor {
            TextAnchor::Left => egui::Align2::LEFT_CENTER,
            TextAnchor::Center => egui::Align2::CENTER_CENTER,
            TextAnchor::Right => egui::Align2::RIGHT_CENTER,
        };
        let rect = alignment.anchor_size(to_pos2(position), galley.size());
        if !background.is_transparent() && !galley.is_empty() {
            self.shapes.push(Shape::rect_filled(rect.expand2(vec2(3.0, 1.0)), 3.0, to_color32(background)));
        }
        self.shapes.push(Shape::galley(rect.min, galley, to_color32(color)));
    }
}

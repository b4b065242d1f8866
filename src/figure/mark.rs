//! The drawing primitives of a figure. Positions are in data coordinates, sizes in pixels.

use std::sync::Arc;

use super::{Bounds, Color, Point};
use crate::explain::HighlightId;
use crate::i18n::Text;

/// The style of a line or an outline.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stroke {
    pub width: f64,
    pub color: Color,
    pub is_dashed: bool,
}

impl Stroke {
    pub const NONE: Self = Self::new(0.0, Color::TRANSPARENT);

    pub const fn new(width: f64, color: Color) -> Self {
        Self { width, color, is_dashed: false }
    }

    pub fn with_dashes(self) -> Self {
        Self { is_dashed: true, ..self }
    }
}

/// The symbol of a point marker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkerShape {
    Star,
    Circle,
    Square,
    TriangleUp,
    Diamond,
    TriangleDown,
    Cross,
}

impl MarkerShape {
    /// Returns the shape that accompanies [`super::Palette::get_class_color`] for `palette_index`.
    /// The six shapes shift by one each time the six class colors repeat, so that a repeated color gets another shape.
    pub fn from_palette_index(palette_index: usize) -> Self {
        [Self::Star, Self::Circle, Self::Square, Self::TriangleUp, Self::Diamond, Self::TriangleDown]
            [(palette_index + palette_index / 6) % 6]
    }
}

/// The horizontal alignment of a label relative to its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextAnchor {
    Left,
    Center,
    Right,
}

/// A raster image.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// The column count and the row count.
    pub size: [usize; 2],
    /// In row-major order, starting at the top.
    pub pixels: Vec<Color>,
    /// If true, scaling uses smooth interpolation; otherwise nearest-neighbor sampling.
    pub is_interpolated: bool,
}

impl Image {
    /// Creates an image without interpolation. `get_color` receives the row-major pixel index.
    pub fn from_fn(size: [usize; 2], get_color: impl FnMut(usize) -> Color) -> Self {
        Self { size, pixels: (0..size[0] * size[1]).map(get_color).collect(), is_interpolated: false }
    }

    /// Like [`Self::from_fn`], with smooth interpolation.
    pub fn from_fn_interpolated(size: [usize; 2], get_color: impl FnMut(usize) -> Color) -> Self {
        Self { is_interpolated: true, ..Self::from_fn(size, get_color) }
    }
}

/// The geometry and style of a mark.
#[derive(Clone, Debug)]
pub enum Shape {
    Polyline(Vec<Point>, Stroke),
    /// Disconnected line segments, such as those of a contour.
    Segments(Vec<[Point; 2]>, Stroke),
    Arrow([Point; 2], Stroke),
    /// A convex polygon.
    Polygon {
        vertices: Vec<Point>,
        fill: Color,
        outline: Stroke,
    },
    Marker {
        position: Point,
        marker_shape: MarkerShape,
        radius: f64,
        fill: Color,
        outline: Stroke,
    },
    Image(Bounds, Arc<Image>),
    /// Vertically centered text. `offset` is in pixels, with y up. `background` fills the text's bounding box.
    Label {
        position: Point,
        offset: [f64; 2],
        text: Text,
        font_size: f64,
        color: Color,
        anchor: TextAnchor,
        background: Color,
    },
}

impl Shape {
    pub const DEFAULT_FONT_SIZE: f64 = 12.0;

    /// Creates a filled marker without an outline.
    pub fn new_marker(position: Point, marker_shape: MarkerShape, radius: f64, fill: Color) -> Self {
        Self::Marker { position, marker_shape, radius, fill, outline: Stroke::NONE }
    }

    /// Creates an unfilled circle.
    pub fn new_ring(position: Point, radius: f64, outline: Stroke) -> Self {
        Self::Marker { position, marker_shape: MarkerShape::Circle, radius, fill: Color::TRANSPARENT, outline }
    }

    pub fn new_rectangle(bounds: Bounds, fill: Color, outline: Stroke) -> Self {
        Self::Polygon { vertices: bounds.get_corners().to_vec(), fill, outline }
    }

    pub fn new_image(bounds: Bounds, image: Image) -> Self {
        Self::Image(bounds, Arc::new(image))
    }

    /// Creates a centered label with the default font size and no background.
    pub fn new_label(position: Point, text: impl Into<Text>, color: Color) -> Self {
        Self::Label {
            position,
            offset: [0.0; 2],
            text: text.into(),
            font_size: Self::DEFAULT_FONT_SIZE,
            color,
            anchor: TextAnchor::Center,
            background: Color::TRANSPARENT,
        }
    }

    /// Sets the alignment and the pixel offset of a label. Other shapes are unchanged.
    pub fn with_anchor(mut self, new_anchor: TextAnchor, new_offset: [f64; 2]) -> Self {
        if let Self::Label { anchor, offset, .. } = &mut self {
            *anchor = new_anchor;
            *offset = new_offset;
        }
        self
    }

    /// Sets the font size of a label, in pixels. Other shapes are unchanged.
    pub fn with_font_size(mut self, new_font_size: f64) -> Self {
        if let Self::Label { font_size, .. } = &mut self {
            *font_size = new_font_size;
        }
        self
    }

    /// Sets the background color of a label. Other shapes are unchanged.
    pub fn with_background(mut self, color: Color) -> Self {
        if let Self::Label { background, .. } = &mut self {
            *background = color;
        }
        self
    }
}

/// A shape with its optional highlight ID and tooltip.
#[derive(Clone, Debug)]
pub struct Mark {
    pub shape: Shape,
    pub highlight_id: Option<HighlightId>,
    pub tooltip: Text,
}

impl Mark {
    /// Highlights the mark together with the numbers and marks that have the same `highlight_id`.
    pub fn set_highlight_id(&mut self, highlight_id: HighlightId) -> &mut Self {
        self.highlight_id = Some(highlight_id);
        self
    }

    pub fn set_tooltip(&mut self, tooltip: Text) -> &mut Self {
        self.tooltip = tooltip;
        self
    }
}

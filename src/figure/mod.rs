//! Renderer-independent figures in data coordinates, displayed in the window or written to a file.

mod bounds;
pub mod contour;
pub mod fonts;
mod geometry;
mod glyph_outlines;
mod hit_test;
mod mark;
pub mod page;
pub mod paint;
mod palette;
pub mod svg;
pub mod ticks;

use std::sync::Arc;

pub use bounds::{Bounds, Camera, Point, Transform};
pub use geometry::{compute_distance, lerp_point};
pub use mark::{Image, Mark, MarkerShape, Shape, Stroke, TextAnchor};
pub use palette::{Color, Palette};

use crate::explain::HighlightId;
use crate::i18n::Text;

/// The label and scale of a plot axis.
#[derive(Clone, Debug, Default)]
pub struct Axis {
    pub label: Text,
    pub scale: AxisScale,
}

/// Determines the tick positions and tick labels of an axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AxisScale {
    #[default]
    Linear,
    /// Linear, with ticks at integers only.
    Integer,
    /// Coordinates are log₁₀ of the values.
    Log,
}

impl Axis {
    pub fn new(label: Text, scale: AxisScale) -> Self {
        Self { label, scale }
    }

    pub fn new_linear(label: Text) -> Self {
        Self::new(label, AxisScale::Linear)
    }
}

/// The symbol of a legend entry.
#[derive(Clone, Copy, Debug)]
pub enum Swatch {
    Line(Stroke),
    Marker(MarkerShape, Color),
    Ring(Color),
    Patch(Color),
}

/// Returns the tooltip text and the highlight ID, if any, at a point in data coordinates.
pub type TooltipProvider = Arc<dyn Fn(Point) -> Option<(Text, Option<HighlightId>)> + Send + Sync>;

/// A plot or a diagram: marks with their axes, legend and caption.
#[derive(Clone, Default)]
pub struct Figure {
    /// The x and y axes. `None` for a diagram.
    pub axes: Option<[Axis; 2]>,
    pub camera: Camera,
    /// If true, the user can pan and zoom, and the window retains the camera until the user resets it.
    pub is_pan_zoom_enabled: bool,
    /// In painting order, from back to front.
    pub marks: Vec<Mark>,
    pub legend: Vec<(Swatch, Text)>,
    /// One sentence that describes the figure or explains why it is empty.
    pub caption: Text,
    /// Describes the pointer actions. The window displays it if `caption` is empty; exported figures omit it.
    pub interaction_hint: Text,
    /// Provides the tooltip at positions where no mark has one.
    pub tooltip_provider: Option<TooltipProvider>,
}

impl Figure {
    /// Creates a figure with independently scaled axes that cover `bounds`.
    pub fn new_plot(x_axis: Axis, y_axis: Axis, bounds: Bounds) -> Self {
        Self { axes: Some([x_axis, y_axis]), camera: Camera { bounds, has_equal_scales: false }, ..Self::default() }
    }

    /// Creates a figure with equal scales and no axes. If `bounds` has the frame size, one data unit is one pixel.
    pub fn new_diagram(bounds: Bounds) -> Self {
        Self { camera: Camera { bounds, has_equal_scales: true }, ..Self::default() }
    }

    /// Creates a figure that contains only `caption`.
    pub fn from_message(caption: Text) -> Self {
        Self { caption, ..Self::default() }
    }

    /// Adds a mark; chain [`Mark::set_highlight_id`] or [`Mark::set_tooltip`] to make it interactive.
    pub fn add_shape(&mut self, shape: Shape) -> &mut Mark {
        self.marks.push_mut(Mark { shape, highlight_id: None, tooltip: Text::Empty })
    }

    /// Returns the mark with a highlight ID or a tooltip that has the lowest hit score at `position` (in pixels).
    pub fn find_mark_at(&self, position: Point, transform: &Transform) -> Option<&Mark> {
        let interactive_marks =
            self.marks.iter().rev().filter(|mark| mark.highlight_id.is_some() || !mark.tooltip.is_empty());
        let hits = interactive_marks
            .filter_map(|mark| Some((hit_test::compute_hit_score(&mark.shape, position, transform)?, mark)));
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, mark)| mark)
    }
}

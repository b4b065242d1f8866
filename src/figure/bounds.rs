//! Rectangles in data coordinates, and their mapping to pixels.

/// Coordinates `[x, y]`.
pub type Point = [f64; 2];

/// An axis-aligned rectangle. The default is the unit square.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Point,
    pub max: Point,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::from_size([1.0; 2])
    }
}

impl Bounds {
    /// Creates a rectangle from its x range and its y range.
    pub fn new([left, right]: [f64; 2], [bottom, top]: [f64; 2]) -> Self {
        Self { min: [left, bottom], max: [right, top] }
    }

    /// Creates a rectangle whose minimum corner is the origin.
    pub fn from_size(size: [f64; 2]) -> Self {
        Self { min: [0.0; 2], max: size }
    }

    pub fn from_center_size(center: Point, size: [f64; 2]) -> Self {
        let compute_corner = |sign: f64| [0, 1].map(|axis| center[axis] + sign * size[axis] / 2.0);
        Self { min: compute_corner(-1.0), max: compute_corner(1.0) }
    }

    /// Returns the bounding box of the finite `points`, or `None` if there are none.
    pub fn from_points(points: impl IntoIterator<Item = Point>) -> Option<Self> {
        let finite_points = points.into_iter().filter(|point| point.iter().all(|value| value.is_finite()));
        finite_points.map(|point| Self { min: point, max: point }).reduce(|a, b| Self {
            min: [0, 1].map(|axis| a.min[axis].min(b.min[axis])),
            max: [0, 1].map(|axis| a.max[axis].max(b.max[axis])),
        })
    }

    pub fn get_size(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.max[axis] - self.min[axis])
    }

    pub fn get_center(&self) -> Point {
        self.denormalize_point([0.5; 2])
    }

    /// Returns the point at `fractions` of the width and the height, measured from `min`.
    pub fn denormalize_point(&self, fractions: [f64; 2]) -> Point {
        [0, 1].map(|axis| self.min[axis] + fractions[axis] * (self.max[axis] - self.min[axis]))
    }

    /// The inverse of [`Self::denormalize_point`].
    pub fn normalize_point(&self, point: Point) -> [f64; 2] {
        [0, 1].map(|axis| (point[axis] - self.min[axis]) / (self.max[axis] - self.min[axis]))
    }

    pub fn contains_point(&self, point: Point) -> bool {
        (0..2).all(|axis| (self.min[axis]..=self.max[axis]).contains(&point[axis]))
    }

    /// Returns the corners counterclockwise from the lower left.
    pub fn get_corners(&self) -> [Point; 4] {
        [self.min, [self.max[0], self.min[1]], self.max, [self.min[0], self.max[1]]]
    }

    /// Extends every side by `fraction` of the size. A degenerate axis first gets the length max(|center|, 2).
    pub fn with_padding(&self, fraction: f64) -> Self {
        /// An axis is degenerate unless its size exceeds this fraction of |center|.
        const MIN_RELATIVE_SIZE: f64 = 1e-12;
        let center = self.get_center();
        let size = self.get_size();
        let compute_length = |axis: usize| {
            if size[axis] > MIN_RELATIVE_SIZE * center[axis].abs() { size[axis] } else { center[axis].abs().max(2.0) }
        };
        Self::from_center_size(center, [0, 1].map(|axis| compute_length(axis) * (1.0 + 2.0 * fraction)))
    }
}

/// The region of data space that must be visible.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Camera {
    pub bounds: Bounds,
    /// If true, one data unit has the same length in pixels on both axes.
    pub has_equal_scales: bool,
}

impl Camera {
    /// Returns the region that is visible in a frame of `frame_size` pixels.
    pub fn compute_visible_bounds(&self, frame_size: [f64; 2]) -> Bounds {
        if !self.has_equal_scales {
            return self.bounds;
        }
        let size = self.bounds.get_size();
        let units_per_pixel = (size[0] / frame_size[0]).max(size[1] / frame_size[1]);
        Bounds::from_center_size(self.bounds.get_center(), frame_size.map(|pixels| pixels * units_per_pixel))
    }
}

/// The mapping between data coordinates (y up) and screen pixels (y down).
#[derive(Clone, Copy, Debug)]
pub struct Transform {
    pub data_bounds: Bounds,
    /// In pixels.
    pub screen_bounds: Bounds,
}

impl Transform {
    pub fn to_screen(&self, point: Point) -> Point {
        const MAX_FRAME_MULTIPLE: f64 = 1e3;
        // Renderers work in f32, where a point far outside the frame would overflow.
        let [x, y] = self
            .data_bounds
            .normalize_point(point)
            .map(|fraction| fraction.clamp(-MAX_FRAME_MULTIPLE, MAX_FRAME_MULTIPLE));
        self.screen_bounds.denormalize_point([x, 1.0 - y])
    }

    pub fn to_data(&self, position: Point) -> Point {
        let [x, y] = self.screen_bounds.normalize_point(position);
        self.data_bounds.denormalize_point([x, 1.0 - y])
    }
}

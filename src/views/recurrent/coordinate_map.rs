//! The pixel mapping of editable points: TSP cities or graph nodes.

use crate::figure::{Bounds, Point};
use crate::settings::SettingValue;

/// Maps data coordinates to a square region of a diagram whose units are pixels.
pub struct CoordinateMap {
    data_bounds: Bounds,
    pub pixel_bounds: Bounds,
}

impl CoordinateMap {
    /// Fits the unit square into `available_bounds`, or the bounding square of `points` if any lies outside it.
    pub fn new(points: &[Point], available_bounds: Bounds) -> Self {
        let unit_square = Bounds::default();
        let is_in_unit_square = points.iter().all(|&point| unit_square.contains_point(point));
        let bounding_box = Bounds::from_points(points.iter().copied()).filter(|_| !is_in_unit_square);
        let data_bounds = bounding_box.map_or(unit_square, |bounding_box| {
            let side_length = bounding_box.with_padding(0.0).get_size().into_iter().fold(0.0, f64::max);
            Bounds::from_center_size(bounding_box.get_center(), [side_length; 2])
        });
        let [width, height] = available_bounds.get_size();
        let side_length = (width.min(height) - 28.0).max(1.0);
        Self { data_bounds, pixel_bounds: Bounds::from_center_size(available_bounds.get_center(), [side_length; 2]) }
    }

    /// Returns `pixel_bounds` with padding: the region that has a background and accepts pointer input.
    pub fn compute_panel_bounds(&self) -> Bounds {
        self.pixel_bounds.with_padding(0.035)
    }

    pub fn to_pixel_position(&self, point: Point) -> Point {
        self.pixel_bounds.denormalize_point(self.data_bounds.normalize_point(point))
    }

    /// Converts `pixel_position` to data coordinates, clamped to the map and rounded to three or four digits.
    pub fn to_data_position(&self, pixel_position: Point) -> Point {
        let rounding_factor = 10f64.powi(3 - self.data_bounds.get_size()[0].log10().floor() as i32);
        let fractions = self.pixel_bounds.normalize_point(pixel_position).map(|fraction| fraction.clamp(0.0, 1.0));
        let point = self.data_bounds.denormalize_point(fractions);
        point.map(|coordinate| (coordinate * rounding_factor).round() / rounding_factor)
    }
}

/// Converts `points` to a list of `[x, y]` lists.
pub fn convert_to_setting_value(points: &[Point]) -> SettingValue {
    points.iter().map(|point| point.to_vec()).collect()
}

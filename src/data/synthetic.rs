//! Synthetic 2D datasets: with classes A and B for classifiers, and unlabeled for self-organizing maps.

use std::f64::consts::{PI, TAU};

use super::{Dataset, Split, TargetKind};
use crate::choices;
use crate::math::random::SeededRng;

choices! {
    pub enum SyntheticDataset {
        And = "and",
        Or = "or",
        Xor = "xor",
        Blobs = "blobs",
        Circles = "circles",
        Moons = "moons",
        Spirals = "spirals",
        Square = "square",
        Ring = "ring",
        Triangle = "triangle",
        Cross = "cross",
        Clusters = "clusters",
    }
}

impl SyntheticDataset {
    pub fn is_logic_gate(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor)
    }

    pub fn is_labeled(self) -> bool {
        !matches!(self, Self::Square | Self::Ring | Self::Triangle | Self::Cross | Self::Clusters)
    }

    /// Returns a sample count and a noise level at which the shape is clearly visible.
    pub fn get_default_count_and_noise(self) -> (usize, f64) {
        match self {
            Self::And | Self::Or | Self::Xor => (4, 0.0),
            Self::Blobs => (40, 0.1),
            Self::Circles | Self::Moons => (100, 0.06),
            Self::Spirals => (200, 0.02),
            Self::Square | Self::Ring | Self::Triangle | Self::Cross => (500, 0.0),
            Self::Clusters => (150, 0.12),
        }
    }

    /// Generates `sample_count` training rows. `noise` is the standard deviation of the Gaussian noise on each
    /// coordinate; the shapes have a width of about 2.
    pub fn generate_dataset(self, sample_count: usize, noise: f64, seed: u64) -> Dataset {
        let mut rng = SeededRng::new(seed);
        let mut dataset = if self.is_labeled() { Dataset::default() } else { Dataset::new(2, TargetKind::None) };
        for index in 0..sample_count {
            let curve_parameter = (index / 2) as f64 / sample_count.div_ceil(2) as f64;
            let (point, is_class_a) = self.generate_point(index, curve_parameter, &mut rng);
            // Round to three decimal places so that displayed equations are short. Adding 0.0 converts −0 to 0.
            let point = point.map(|coordinate| ((coordinate + noise * rng.sample_normal()) * 1e3).round() / 1e3 + 0.0);
            dataset.push_row(Split::Train, &point, self.is_labeled().then_some(f64::from(!is_class_a)).as_slice());
        }
        dataset
    }

    /// Returns a noise-free point, and whether it is in class A. `curve_parameter` is in [0, 1) within each class.
    fn generate_point(self, index: usize, curve_parameter: f64, rng: &mut SeededRng) -> ([f64; 2], bool) {
        let convert_polar = |radius: f64, angle: f64| [radius * libm::cos(angle), radius * libm::sin(angle)];
        let high_bit = index & 2 != 0;
        let low_bit = index & 1 != 0;
        let corner = [f64::from(high_bit), f64::from(low_bit)];
        let is_class_a = !low_bit;
        let class_sign = if is_class_a { 1.0 } else { -1.0 };
        match self {
            Self::And => (corner, high_bit && low_bit),
            Self::Or => (corner, high_bit || low_bit),
            Self::Xor => (corner, high_bit != low_bit),
            Self::Blobs => {
                let [x, y] = convert_polar(0.45 * rng.sample_unit_interval().sqrt(), TAU * rng.sample_unit_interval());
                ([x + 0.6 * class_sign, y + 0.4 * class_sign], is_class_a)
            }
            Self::Circles => (convert_polar(if is_class_a { 0.45 } else { 1.0 }, TAU * curve_parameter), is_class_a),
            Self::Moons => {
                let [x, y] = convert_polar(1.0, PI * curve_parameter);
                ([class_sign * (x - 0.5), class_sign * (y - 0.25)], is_class_a)
            }
            Self::Spirals => {
                (convert_polar(class_sign * (0.1 + 0.9 * curve_parameter), 1.75 * TAU * curve_parameter), is_class_a)
            }
            Self::Square => (sample_point_in_region(rng, |_, _| true), is_class_a),
            Self::Ring => (sample_point_in_region(rng, |x, y| (0.36..1.0).contains(&(x * x + y * y))), is_class_a),
            Self::Triangle => (sample_point_in_region(rng, |x, y| 2.0 * x.abs() + y < 1.0), is_class_a),
            Self::Cross => (sample_point_in_region(rng, |x, y| x.abs().min(y.abs()) < 0.3), is_class_a),
            Self::Clusters => {
                ([[-1.1, 0.5], [-0.1, 0.7], [1.0, 0.4], [0.5, -0.6], [-0.6, -0.5]][index % 5], is_class_a)
            }
        }
    }
}

/// Samples uniformly, by rejection, from the region of [−1, 1]² in which `is_inside` is true.
fn sample_point_in_region(rng: &mut SeededRng, is_inside: impl Fn(f64, f64) -> bool) -> [f64; 2] {
    loop {
        let [x, y] = [(); 2].map(|()| rng.sample_range(-1.0, 1.0));
        if is_inside(x, y) {
            return [x, y];
        }
    }
}

//! Random initialization of the weights, used when `initial_weights` is unset.

use super::InitializationScheme;
use crate::data::{ColumnScaler, ScalingMethod};
use crate::math::random::SeededRng;

/// The fraction of each input's range that [`InitializationScheme::Center`] samples from.
const CENTER_RANGE_FRACTION: f64 = 0.1;

/// Returns one row of weights per unit. `samples` holds the scaled training inputs in row-major order.
pub(super) fn generate_initial_weights(
    scheme: InitializationScheme,
    unit_count: usize,
    samples: &[f64],
    input_count: usize,
    seed: u64,
) -> Vec<Vec<f64>> {
    let mut rng = SeededRng::new(seed);
    let mut rows: Vec<_> = samples.chunks_exact(input_count).collect();
    if scheme == InitializationScheme::Samples && !rows.is_empty() {
        rng.shuffle_items(&mut rows);
        return rows.iter().cycle().take(unit_count).map(|row| row.to_vec()).collect();
    }
    let scaler = ColumnScaler::fit_to_rows(ScalingMethod::MinMax, samples, input_count);
    let range_fraction = if scheme == InitializationScheme::Center { CENTER_RANGE_FRACTION } else { 1.0 };
    let mut sample_weight =
        |input| scaler.unscale_value(input, 0.5 + range_fraction * (rng.sample_unit_interval() - 0.5));
    (0..unit_count).map(|_| (0..input_count).map(&mut sample_weight).collect()).collect()
}

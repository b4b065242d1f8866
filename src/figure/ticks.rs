//! Tick positions and tick labels of an axis.

use super::AxisScale;
use crate::i18n::{Text, number};

const MAX_TICK_COUNT: i32 = 200;

/// Returns the smallest number of the form {1, 2, 5} × 10ⁿ that is at least `value`.
pub fn round_up_to_nice_number(value: f64) -> f64 {
    let power = 10f64.powf(value.log10().floor());
    let candidates = [1.0, 2.0, 5.0].map(|mantissa| mantissa * power);
    candidates.into_iter().find(|&candidate| candidate >= value).unwrap_or(10.0 * power)
}

/// Returns the tick spacing, in data units, of an axis that maps `data_length` to `pixel_length`.
pub fn compute_spacing(scale: AxisScale, data_length: f64, pixel_length: f64, is_horizontal: bool) -> f64 {
    // All in pixels. A vertical axis of up to `MAX_SHORT_AXIS_LENGTH` uses the compact spacing.
    const MAX_SHORT_AXIS_LENGTH: f64 = 250.0;
    const REGULAR_SPACING: f64 = 46.0;
    const COMPACT_SPACING: f64 = 24.0;
    let min_pixel_spacing =
        if is_horizontal || pixel_length > MAX_SHORT_AXIS_LENGTH { REGULAR_SPACING } else { COMPACT_SPACING };
    let spacing = round_up_to_nice_number(data_length / pixel_length.max(min_pixel_spacing) * min_pixel_spacing);
    if scale == AxisScale::Linear { spacing } else { spacing.max(1.0) }
}

/// Iterates over the multiples of `spacing` in [`min`, `max`], up to `MAX_TICK_COUNT` of them.
pub fn iter_positions(min: f64, max: f64, spacing: f64) -> impl Iterator<Item = f64> {
    let first_multiple = (min / spacing).ceil();
    let ticks = (0..MAX_TICK_COUNT).map(move |index| (first_multiple + f64::from(index)) * spacing);
    ticks.take_while(move |&tick| tick <= max)
}

/// Formats the label of `tick`, with the precision that `spacing` requires.
pub fn format_label(scale: AxisScale, tick: f64, spacing: f64) -> Text {
    let decimal_places = (-spacing.log10().floor()).max(0.0) as usize;
    // An SI prefix (k, M, G) is used only if adjacent ticks remain distinct with three decimal places.
    let has_si_prefix = match scale {
        AxisScale::Integer => spacing >= 500.0 && tick >= 1000.0,
        _ => spacing >= (tick.abs() / 1e3).max(1e3) && tick.abs() < 1e12,
    };
    match scale {
        AxisScale::Log if (-2.0..=3.0).contains(&tick) => 10f64.powf(tick).into(),
        AxisScale::Log => Text::from_math(format!("10^{{{}}}", number::format_fixed(tick, 0))),
        _ if tick != 0.0 && has_si_prefix => {
            let (factor, si_prefix) =
                [(1e9, "G"), (1e6, "M")].into_iter().find(|(factor, _)| tick.abs() >= *factor).unwrap_or((1e3, "k"));
            format!("{}{si_prefix}", number::format_fixed(tick / factor, 3)).into()
        }
        // The default number format uses scientific notation where fixed-point notation would be long.
        _ if decimal_places > 4 && tick.abs() < 1e-2 || tick.abs() >= 1e7 => tick.into(),
        _ => number::format_fixed(tick, decimal_places).into(),
    }
}

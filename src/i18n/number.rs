//! Number formatting for display, and number parsing for input fields.

use super::input::normalize_input;

/// Removes trailing fractional zeros and the sign of −0 from `number`, and replaces hyphens with minus signs.
fn typeset_number(number: &str) -> String {
    let (mantissa, exponent) = number.split_at(number.find('e').unwrap_or(number.len()));
    let mantissa = if mantissa.contains('.') { mantissa.trim_end_matches('0').trim_end_matches('.') } else { mantissa };
    if mantissa == "-0" { "0".into() } else { format!("{mantissa}{exponent}").replace('-', "−") }
}

/// Rounds `value` to `decimal_places` and to 15 significant digits, without trailing zeros. Uses scientific notation
/// for a magnitude of 1e9 or more, and for a nonzero value that would round to 0.
pub fn format_fixed(value: f64, decimal_places: usize) -> String {
    /// Further digits of an `f64` are artifacts of binary rounding: they would print 0.3 as 0.29999999999999999.
    const MAX_SIGNIFICANT_DIGITS: usize = f64::DIGITS as usize;
    let magnitude = value.abs();
    if magnitude >= 1e9 || (magnitude > 0.0 && magnitude < 0.5 * 0.1f64.powi(decimal_places as i32)) {
        typeset_number(&format!("{value:.*e}", decimal_places.min(MAX_SIGNIFICANT_DIGITS).saturating_sub(1)))
    } else {
        let max_decimal_places = (MAX_SIGNIFICANT_DIGITS as f64 - 1.0 - magnitude.log10().floor()) as usize;
        typeset_number(&format!("{value:.*}", decimal_places.min(max_decimal_places)))
    }
}

/// Formats `value` with about four significant digits.
pub fn format_significant(value: f64) -> String {
    let magnitude = value.abs();
    if magnitude == 0.0 || (1e-4..1e7).contains(&magnitude) {
        format_fixed(value, (3.0 - magnitude.log10().floor()).clamp(0.0, 8.0) as usize)
    } else {
        typeset_number(&format!("{value:.3e}"))
    }
}

/// Formats `value` with the fewest digits that parse to the same `f64`.
pub fn format_round_trip(value: f64) -> String {
    typeset_number(&format!("{value:?}"))
}

/// Formats `count` with thousands separators if it has five or more digits.
pub fn format_with_thousands_separators(count: u64) -> String {
    let digits = count.to_string();
    if count < 10_000 {
        return digits;
    }
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Formats `fraction` as a percentage with at most one decimal place: 0.125 is "12.5%".
pub fn format_percent(fraction: f64) -> String {
    format!("{}%", typeset_number(&format!("{:.1}", 100.0 * fraction)))
}

/// Parses a decimal number or a fraction such as 1/3, after [`normalize_input`]. Returns `None` unless it is finite.
pub fn parse_number(input_text: &str) -> Option<f64> {
    let normalized_text = normalize_input(input_text);
    let (numerator, denominator) = normalized_text.split_once('/').unwrap_or((&normalized_text, "1"));
    let value = numerator.trim().parse::<f64>().ok()? / denominator.trim().parse::<f64>().ok()?;
    value.is_finite().then_some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fixed_format_omits_trailing_zeros() {
        assert_eq!([-0.5, 100.0, -0.0].map(|value| format_fixed(value, 4)), ["−0.5", "100", "0"]);
    }

    #[test]
    fn fixed_format_uses_scientific_notation_for_extreme_magnitudes() {
        assert_eq!([2.5e-7, 1e20].map(|value| format_fixed(value, 4)), ["2.5e−7", "1e20"]);
    }

    #[test]
    fn fixed_format_omits_binary_rounding_artifacts() {
        assert_eq!([0.3, 0.3 - 0.1, 0.0].map(|value| format_fixed(value, 17)), ["0.3", "0.2", "0"]);
    }

    #[test]
    fn significant_format_rounds_to_four_digits() {
        assert_eq!(format_significant(1234.56), "1235");
    }

    #[test]
    fn exact_format_does_not_round() {
        assert_eq!(format_round_trip(0.1 + 0.2), "0.30000000000000004");
    }

    #[test]
    fn grouped_format_separates_thousands() {
        assert_eq!(format_with_thousands_separators(1_234_567), "1,234,567");
    }

    #[test]
    fn exact_format_round_trips() {
        assert_eq!(parse_number(&format_round_trip(-1.25e-9)), Some(-1.25e-9));
    }

    #[test]
    fn fraction_is_parsed() {
        assert_eq!(parse_number(" 1/4 "), Some(0.25));
    }

    #[test]
    fn non_finite_number_is_rejected() {
        assert_eq!(["1/0", "nan"].map(parse_number), [None, None]);
    }
}

//! Assertions that print the expected and the actual value.

use neurostep::i18n::{Language, Text};

/// Asserts that the absolute difference is less than `tolerance`.
#[track_caller]
pub fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() < tolerance, "expected {expected} ± {tolerance:e}, found {actual}");
}

#[track_caller]
pub fn assert_contains_all(text: impl ToString, substrings: &[&str]) {
    let text = text.to_string();
    for substring in substrings {
        assert!(text.contains(substring), "expected {substring:?} in:\n{text}");
    }
}

#[track_caller]
pub fn assert_contains_none(text: impl ToString, substrings: &[&str]) {
    let text = text.to_string();
    for substring in substrings {
        assert!(!text.contains(substring), "expected no {substring:?} in:\n{text}");
    }
}

/// Asserts that no text has an unfilled placeholder or a NaN in any language. `case` prefixes the failure message.
#[track_caller]
pub fn assert_fully_localized(texts: &[Text], case: &str) {
    for localized in texts.iter().flat_map(|text| Language::ALL.map(|language| text.localize_string(language))) {
        assert!(!localized.contains('{') && !localized.contains("NaN"), "{case}: placeholder or NaN in {localized:?}");
    }
}

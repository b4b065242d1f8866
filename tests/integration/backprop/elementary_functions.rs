//! Accuracy and bit-exact results of `exp`, `tanh` and `sigmoid`, on which the replay of saved runs depends.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use neurostep::math::random::SeededRng;
use neurostep::math::simd::run_with_baseline_simd;
use neurostep::math::{exp, lanes, sigmoid, tanh};
use neurostep::vectorized;

use super::compute_digest;

/// Arguments of both signs, with magnitudes from 1e-12 to 700. `EXPECTED_DIGEST` depends on this exact sequence.
fn generate_arguments() -> Vec<f64> {
    let mut rng = SeededRng::new(1);
    let scales = [1e-12, 1e-4, 0.5, 2.0, 8.0, 40.0, 700.0].into_iter().cycle();
    scales.take(56_000).map(|scale| scale * rng.sample_range(-1.0, 1.0)).collect()
}

/// Asserts that the relative error at the argument `x` is at most `max_epsilon_count` × `f64::EPSILON`.
#[track_caller]
fn assert_relative_error(x: f64, actual: f64, expected: f64, max_epsilon_count: f64) {
    let epsilon_count = (actual / expected - 1.0).abs() / f64::EPSILON;
    assert!(epsilon_count <= max_epsilon_count, "x = {x:e}: expected {expected:e}, found {actual:e}");
}

#[test]
fn exp_relative_error_is_at_most_3_epsilon() {
    for x in generate_arguments() {
        assert_relative_error(x, exp(x), libm::exp(x), 3.0);
    }
}

#[test]
fn tanh_relative_error_is_at_most_5_epsilon() {
    for x in generate_arguments() {
        assert_relative_error(x, tanh(x), libm::tanh(x), 5.0);
    }
}

#[test]
fn tanh_is_odd_and_bounded() {
    for x in generate_arguments() {
        assert_eq!(tanh(-x), -tanh(x), "x = {x:e}");
        assert!(tanh(x).abs() <= 1.0, "tanh({x:e}) = {} is outside −1…1", tanh(x));
    }
}

#[test]
fn sigmoid_relative_error_is_bounded_by_its_condition_number() {
    for x in generate_arguments() {
        let expected = 1.0 / (1.0 + libm::exp(-x));
        let is_underflow = expected < 1e-300 && sigmoid(x) == 0.0;
        if !is_underflow {
            // For negative x, rounding the argument alone causes a relative error of up to |x| ε.
            assert_relative_error(x, sigmoid(x), expected, 4.0 + (-x).max(0.0));
        }
    }
}

#[test]
fn exp_overflows_and_underflows_only_beyond_f64_range() {
    assert_eq!([0.0, 710.0, -746.0, f64::NEG_INFINITY].map(exp), [1.0, f64::INFINITY, 0.0, 0.0]);
    assert!(exp(709.7).is_finite(), "expected a finite value, found {}", exp(709.7));
    assert!(exp(-744.0) > 0.0, "expected a positive value, found {}", exp(-744.0));
}

#[test]
fn tanh_saturates_at_its_limits() {
    assert_eq!([0.0, 20.0, -1e300, f64::INFINITY].map(tanh), [0.0, 1.0, -1.0, 1.0]);
}

#[test]
fn sigmoid_saturates_at_its_limits() {
    assert_eq!([0.0, 40.0, f64::INFINITY].map(sigmoid), [0.5, 1.0, 1.0]);
    let lower_limit = sigmoid(-1e300);
    assert!((0.0..1e-300).contains(&lower_limit), "expected a value in 0..1e-300, found {lower_limit:e}");
}

#[test]
fn nan_arguments_propagate() {
    let results = [exp, tanh, sigmoid].map(|function| function(f64::NAN));
    assert!(results.iter().all(|result| result.is_nan()), "expected only NaN, found {results:?}");
}

/// Returns `exp(x)`, `tanh(x)` and `sigmoid(x)` for each x of `arguments`, interleaved in that order.
#[inline(always)]
fn evaluate_vectorized<S: Simd>(simd: S, arguments: &[f64]) -> Vec<f64> {
    let mut results = Vec::new();
    for &chunk in arguments.as_chunks::<8>().0 {
        let x = f64x8::load_array(simd, chunk);
        let vectors = [lanes::exp(x), lanes::tanh(x), lanes::sigmoid(x)];
        results.extend((0..8).flat_map(|lane| vectors.map(|vector| vector[lane])));
    }
    results
}

#[test]
fn scalar_and_vector_results_match_expected_digest_at_every_simd_level() {
    const EXPECTED_DIGEST: u64 = 3_616_606_638_039_303_965;
    let arguments = generate_arguments();
    let compute_vector_digest = || compute_digest(vectorized!(simd => evaluate_vectorized(simd, &arguments)));
    assert_eq!(compute_digest(arguments.iter().flat_map(|&x| [exp(x), tanh(x), sigmoid(x)])), EXPECTED_DIGEST);
    assert_eq!(compute_vector_digest(), EXPECTED_DIGEST);
    assert_eq!(run_with_baseline_simd(compute_vector_digest), EXPECTED_DIGEST);
}

//! Small experiments with short decimal values, compared with reference implementations in rational arithmetic.

mod feedforward;
mod recurrent_and_competitive;
mod textbook;

use dashu_ratio::RBig;
use proptest::prelude::*;

const STEP_COUNT: u64 = 50;

/// A decimal number in units of 1e-9. Its `Debug` form is a TOML number.
#[derive(Clone, Copy, PartialEq)]
struct Decimal(i64);

impl Decimal {
    const SCALE: i64 = 1_000_000_000;

    fn to_rational(self) -> RBig {
        RBig::from(self.0) / RBig::from(Self::SCALE)
    }
}

impl std::fmt::Debug for Decimal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}e-9", self.0)
    }
}

/// Multiples of 0.1 with numerators in `tenths`, whose sums are often exactly equal. With `has_perturbations`, some
/// differ by ±1e-9, which must not be treated as a tie.
fn generate_decimal(
    tenths: std::ops::RangeInclusive<i64>,
    has_perturbations: bool,
) -> impl Strategy<Value = Decimal> + Clone {
    let offset = prop_oneof![4 => Just(0), 1 => Just(1), 1 => Just(-1)];
    (tenths, offset)
        .prop_map(move |(tenths, offset)| Decimal(tenths * Decimal::SCALE / 10 + offset * i64::from(has_perturbations)))
}

fn generate_matrix(
    row_count: usize,
    column_count: usize,
    entry: impl Strategy<Value = Decimal>,
) -> impl Strategy<Value = Vec<Vec<Decimal>>> {
    prop::collection::vec(prop::collection::vec(entry, column_count), row_count)
}

fn to_rationals(values: &[Decimal]) -> Vec<RBig> {
    values.iter().map(|value| value.to_rational()).collect()
}

fn to_floats<'a>(values: impl IntoIterator<Item = &'a RBig>) -> Vec<f64> {
    values.into_iter().map(|value| value.to_f64().value()).collect()
}

fn compute_dot_product(left: &[RBig], right: &[RBig]) -> RBig {
    left.iter().zip(right).fold(RBig::ZERO, |sum, (a, b)| sum + a * b)
}

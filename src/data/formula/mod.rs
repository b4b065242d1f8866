//! Data made by sampling formulas in x, or in x and y.

mod parse;

use super::{Dataset, Split, TargetKind};
use crate::error::{Error, Result};
use crate::i18n::Text;
use crate::limits::Limit;
use crate::settings::{SettingGroup, SettingSpec, SettingValue, ValueSchema};
use crate::{settings, t};

pub use parse::Formula;

/// The rows that they give are what a run depends on, so they are passive themselves.
fn build_hidden_spec(shape: ValueSchema) -> SettingSpec {
    SettingSpec::new(SettingGroup::Hidden, shape).without_retraining()
}

settings! {
    pub struct FormulaSettings in "data." {
        formula: SettingValue = SettingValue::Unset => build_hidden_spec(ValueSchema::String.or(ValueSchema::ANY_NUMBER).or(ValueSchema::String.into_list()));
        range: Vec<f64> = vec![-3, 3] => build_hidden_spec(ValueSchema::from_array_depth(1));
        /// On each axis, as are the test points.
        train_points_per_axis as "train_points": Option<usize> = SettingValue::Unset => build_hidden_spec(ValueSchema::from_integer_range(1, Limit::ROWS.max_count as u64));
        test_points_per_axis as "test_points": Option<usize> = SettingValue::Unset => build_hidden_spec(ValueSchema::from_integer_range(0, Limit::ROWS.max_count as u64));
    }
}

impl FormulaSettings {
    /// One for each output, as typed; none if the data do not come from a formula.
    pub fn list_formula_strings(&self) -> Vec<String> {
        let text = |value: &SettingValue| value.as_str().map_or_else(|| value.to_string(), String::from);
        match &self.formula {
            SettingValue::Unset => Vec::new(),
            SettingValue::List(each) => each.iter().map(text).collect(),
            one => vec![text(one)],
        }
    }

    pub fn parse_formulas(&self) -> Result<Vec<Formula>> {
        let parse = |text: &String| {
            Formula::parse(text).map_err(|fault| Error::from_key(FormulaSettings::KEYS.formula, fault.message))
        };
        self.list_formula_strings().iter().map(parse).collect()
    }

    /// The training and the test points on each axis.
    pub fn get_points_per_axis(&self, inputs: usize) -> [usize; 2] {
        let [train, test] = if inputs == 1 { [25, 201] } else { [11, 41] };
        [self.train_points_per_axis.unwrap_or(train), self.test_points_per_axis.unwrap_or(test)]
    }

    /// The data set that the formulas give, or `None` if there is no formula.
    pub fn generate_dataset(&self) -> Result<Option<Dataset>> {
        if self.formula == SettingValue::Unset {
            return Ok(None);
        }
        let formulas = self.parse_formulas()?;
        if formulas.is_empty() {
            return Err(Error::from_key(FormulaSettings::KEYS.formula, t!("formula.empty")));
        }
        let [low, high] = match self.range[..] {
            [low, high] if low < high => [low, high],
            _ => return Err(Error::from_key(FormulaSettings::KEYS.range, t!("formula.range"))),
        };
        let inputs = if formulas.iter().any(Formula::uses_y) { 2 } else { 1 };
        let points = self.get_points_per_axis(inputs);
        let [train, test] = points.map(|count| count.saturating_pow(inputs as u32));
        let larger = if train >= test {
            FormulaSettings::KEYS.train_points_per_axis.name
        } else {
            FormulaSettings::KEYS.test_points_per_axis.name
        };
        Limit::COLUMNS.check_count_for_key(FormulaSettings::KEYS.formula, formulas.len())?;
        Limit::ROWS.check_count_for_key(larger, train + test)?;
        Limit::CELLS.check_count_for_key(larger, (train + test) * (inputs + formulas.len()))?;

        let mut data = Dataset::new(inputs, TargetKind::Targets(formulas.len()));
        if inputs == 2 {
            data.header.input_names = vec!["x".into(), "y".into()];
        }
        for ((part, rows), count) in [(Split::Train, train), (Split::Test, test)].into_iter().zip(points) {
            for row in 0..rows {
                let at = [row % count, row / count].map(|index| compute_linspace_value(low, high, index, count));
                let undefined = || {
                    Error::from_key(
                        FormulaSettings::KEYS.formula,
                        t!("formula.undefined", position = Text::format_tuple(&at[..inputs])),
                    )
                };
                let targets: Option<Vec<_>> = formulas.iter().map(|formula| formula.evaluate_with_limit(at)).collect();
                data.push_row(part, &at[..inputs], &targets.ok_or_else(undefined)?);
            }
        }
        Ok(Some(data))
    }
}

/// The ends are exact, and so is the middle of a range that is symmetric about 0.
fn compute_linspace_value(low: f64, high: f64, index: usize, count: usize) -> f64 {
    match (index as f64, (count - 1 - index) as f64) {
        (0.0, _) => low,
        (_, 0.0) => high,
        (done, left) => (low * left + high * done) / (done + left),
    }
}

impl Formula {
    /// Its value, or its limit where it is 0/0 or the like. `None` if it has neither.
    pub fn evaluate_with_limit(&self, at: [f64; 2]) -> Option<f64> {
        let direct = self.evaluate_at(at);
        if direct.is_nan() { self.estimate_limit(at) } else { Some(direct) }
            .filter(|value| value.abs() <= ValueSchema::MAX_MAGNITUDE)
    }

    fn estimate_limit(&self, at: [f64; 2]) -> Option<f64> {
        /// Opposite pairs, slanted so that they leave the axes and the diagonals.
        const APPROACH_DIRECTIONS: [[f64; 2]; 4] = [[1.0, 0.6], [-1.0, -0.6], [0.4, -1.0], [-0.4, 1.0]];
        // The mean and the spread of the values at a distance, and whether there is one on every side.
        let around = |distance: f64| {
            let values =
                APPROACH_DIRECTIONS.map(|[x, y]| self.evaluate_at([at[0] + distance * x, at[1] + distance * y]));
            let known: Vec<_> = values.into_iter().filter(|value| value.is_finite()).collect();
            let mean = known.iter().sum::<f64>() / known.len() as f64;
            (mean, known.iter().map(|value| (value - mean).abs()).fold(0.0, f64::max), known.len() == values.len())
        };
        // At the edge of a formula's domain errors do not cancel, so the limit is taken from closer by.
        let is_inside = around(1e-4).2;
        let distance = if is_inside { 1e-4 } else { 1e-12 };
        let [(near, near_spread, _), (far, far_spread, _)] = [distance, 2.0 * distance].map(around);
        let size = near.abs().max(1.0);
        let settles =
            (near - far).abs() + near_spread < 0.02 * size && near_spread <= (0.9 * far_spread).max(1e-6 * size);
        // Richardson's step removes the error that grows with the square of the distance.
        settles.then_some(if is_inside { near + (near - far) / 3.0 } else { near })
    }
}

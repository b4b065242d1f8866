//! Setting types, error metrics and explanation helpers that several models share.

pub mod arithmetic;
pub mod diagnostics;
pub mod recurrent;

use serde::{Deserialize, Serialize};

use crate::choices;
use crate::data::{Dataset, DatasetScaler, ScalingMethod};
use crate::explain::{DetailLimits, Equation, Expr, HighlightId, Phase, PhaseKind};
use crate::i18n::Text;
use crate::settings::{FromSettingValue, SettingValue, ValueSchema};
use crate::t;

/// A value of this magnitude or more indicates that the run is diverging.
pub const OVERFLOW_THRESHOLD: f64 = 1e40;

/// The number of samples whose updates are accumulated before the weights change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BatchSize(pub usize);

impl BatchSize {
    /// One batch per epoch, since the end of an epoch always completes a batch.
    pub const FULL: Self = Self(usize::MAX);

    /// Accepts a sample count, or `all` for [`Self::FULL`].
    pub fn get_schema() -> ValueSchema {
        ValueSchema::from_integer_range(1, 1_000_000).add_alternative(ValueSchema::Choice(&["all"]))
    }
}

impl FromSettingValue for BatchSize {
    fn from_value(value: &SettingValue) -> Option<Self> {
        Some(usize::from_value(value).map_or(Self::FULL, Self))
    }
}

choices! {
    /// How the updates of a batch are combined.
    pub enum Reduction {
        Sum = "sum",
        Mean = "mean",
    }
}

choices! {
    /// The values of a two-state unit: −1 and 1 (bipolar), or 0 and 1 (binary).
    pub enum UnitEncoding {
        Bipolar = "bipolar",
        Binary = "binary",
    }
}

impl UnitEncoding {
    /// The value of an inactive unit. An active unit has the value 1.
    pub fn get_off_value(self) -> f64 {
        if self == Self::Bipolar { -1.0 } else { 0.0 }
    }
}

choices! {
    /// The error that is plotted and compared with `stop.error`.
    pub enum ErrorMetric {
        SumSquared = "sum",
        HalfSumSquared = "half-sum",
        HalfMeanSquared = "half-mean",
        MeanSquared = "mean",
        SumAbsolute = "absolute",
    }
}

/// The sums from which every [`ErrorMetric`] is computed: Σe², Σ|e| and N.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ErrorSums {
    #[serde(rename = "squared")]
    pub squared_error: f64,
    #[serde(rename = "absolute")]
    pub absolute_error: f64,
    #[serde(rename = "samples")]
    pub sample_count: f64,
}

impl ErrorMetric {
    pub fn compute_value(self, sums: ErrorSums) -> f64 {
        match self {
            Self::SumSquared => sums.squared_error,
            Self::HalfSumSquared => sums.squared_error / 2.0,
            Self::HalfMeanSquared => sums.squared_error / (2.0 * sums.sample_count),
            Self::MeanSquared => sums.squared_error / sums.sample_count,
            Self::SumAbsolute => sums.absolute_error,
        }
    }

    /// The formula of the metric, for labels.
    pub fn get_symbol(self) -> Text {
        Text::from_math(match self {
            Self::SumSquared => "Σe^{2}",
            Self::HalfSumSquared => "½Σe^{2}",
            Self::HalfMeanSquared => "Σe^{2}/2N",
            Self::MeanSquared => "Σe^{2}/N",
            Self::SumAbsolute => "Σ|e|",
        })
    }
}

/// The message that no step can run because the training set is empty; `None` if `data` has training rows.
pub fn get_empty_dataset_reason(data: &Dataset) -> Option<Text> {
    data.train.is_empty().then(|| t!("data.no_points"))
}

/// Describes a training sample by its one-based number, its inputs, and its class or targets.
pub fn describe_sample(data: &Dataset, sample_index: usize) -> Text {
    let sample_number = sample_index + 1;
    let inputs = Text::format_tuple(data.train.get_row_inputs(sample_index));
    match data.train.get_class_index(sample_index) {
        Some(class_index) if data.is_labeled() => {
            t!(
                "explain.labelled",
                sample = sample_number,
                inputs = inputs,
                class = &data.header.class_names[class_index]
            )
        }
        Some(_) => {
            let targets = Text::format_tuple(data.train.get_row_targets(sample_index));
            t!("explain.targeted", sample = sample_number, inputs = inputs, targets = targets)
        }
        None => t!("explain.unlabelled", sample = sample_number, inputs = inputs),
    }
}

/// Builds the equations that transform a training sample's raw inputs into `scaled_inputs`; `None` without scaling.
pub fn build_scaling_phase(
    data: &Dataset,
    scaler: &DatasetScaler,
    sample_index: usize,
    scaled_inputs: &[f64],
    detail_limits: DetailLimits,
) -> Option<Phase> {
    let formula = match scaler.method {
        ScalingMethod::None => return None,
        ScalingMethod::MinMax => "(x − min) / (max − min)",
        ScalingMethod::Standard => "(x − μ) / s",
    };
    let build_equation = |column: usize| {
        let raw_input = Expr::from_highlightable_value(
            data.train.get_row_inputs(sample_index)[column],
            HighlightId::Sample(sample_index),
        );
        let expression = (raw_input - scaler.inputs.offsets[column]) / scaler.inputs.scale_factors[column];
        Equation::new(format!("x_{{{}}}", column + 1), formula, expression, scaled_inputs[column])
            .with_highlight_id(HighlightId::Unit { layer: 0, unit: column })
    };
    Some(Phase::from_equation_fn(
        t!("phase.scale"),
        PhaseKind::Input,
        data.count_features(),
        detail_limits,
        build_equation,
    ))
}

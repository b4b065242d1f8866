//! Converts dataset rows to network inputs and targets: scaling, extra features and class encoding.

use std::f64::consts::PI;
use std::sync::Arc;

use super::{Activation, Architecture};
use crate::choices;
use crate::data::{Dataset, DatasetScaler, Split};
use crate::math::matrix::F64x4;

choices! {
    /// A group of extra input features.
    pub enum FeatureKind {
        Squares = "squares",
        Product = "product",
        Sines = "sines",
    }
}

/// One input of the network, computed from scaled data columns. Each variant holds its column index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputFeature {
    Column(usize),
    Square(usize),
    /// The product of the first two columns.
    Product,
    /// sin(π·x).
    Sine(usize),
}

impl InputFeature {
    /// Lists the `column_count` data columns, followed by the features that `extra_features` selects.
    pub fn list_features(column_count: usize, extra_features: &[FeatureKind]) -> Vec<Self> {
        let mut features: Vec<_> = (0..column_count).map(Self::Column).collect();
        if extra_features.contains(&FeatureKind::Squares) {
            features.extend((0..column_count).map(Self::Square));
        }
        if extra_features.contains(&FeatureKind::Product) && column_count > 1 {
            features.push(Self::Product);
        }
        if extra_features.contains(&FeatureKind::Sines) {
            features.extend((0..column_count).map(Self::Sine));
        }
        features
    }

    /// The symbol of the feature, in math markup.
    pub fn format_symbol(self) -> String {
        match self {
            Self::Column(column) => format!("x_{{{}}}", column + 1),
            Self::Square(column) => format!("x_{{{}}}^{{2}}", column + 1),
            Self::Product => "x_{1}x_{2}".into(),
            Self::Sine(column) => format!("sin πx_{{{}}}", column + 1),
        }
    }

    /// Appends the values of `features` for one row of unscaled `raw_inputs`, followed by `bias_input`.
    /// `features` must be in the order of [`Self::list_features`].
    #[inline]
    pub fn append_network_inputs(
        features: &[Self],
        scaler: &DatasetScaler,
        bias_input: f64,
        raw_inputs: &[f64],
        network_inputs: &mut Vec<f64>,
    ) {
        let row_offset = network_inputs.len();
        for feature in features {
            let scaled_inputs = &network_inputs[row_offset..];
            let value = match *feature {
                Self::Column(column) => scaler.inputs.scale_value(column, raw_inputs[column]),
                Self::Square(column) => scaled_inputs[column] * scaled_inputs[column],
                Self::Product => scaled_inputs[0] * scaled_inputs[1],
                Self::Sine(column) => libm::sin(PI * scaled_inputs[column]),
            };
            network_inputs.push(value);
        }
        network_inputs.push(bias_input);
    }
}

/// The mapping between class indices and output values: a single thresholded output, or one-hot outputs.
#[derive(Clone, Copy, Debug)]
pub struct ClassEncoding {
    /// For a single output, the indices of the negative and the positive class; `None` for one-hot outputs.
    pub binary_classes: Option<[Option<usize>; 2]>,
    /// The target of an inactive output. The target of an active output is 1.
    pub off_value: f64,
    pub output_count: usize,
}

impl ClassEncoding {
    /// Selects one-hot outputs for more than two classes or for softmax, and otherwise a single output.
    pub fn new(data: &Dataset, output_activation: Activation) -> Self {
        let class_names = &data.header.class_names;
        let off_value = if output_activation == Activation::Tanh { -1.0 } else { 0.0 };
        // A softmax over a single output would always be 1.
        if class_names.len() > 2 || output_activation == Activation::Softmax {
            return Self { binary_classes: None, off_value, output_count: class_names.len().max(2) };
        }
        let negative_class = class_names.iter().position(|name| name != data.get_positive_class());
        let positive_class = class_names.iter().position(|name| name == data.get_positive_class());
        Self { binary_classes: Some([negative_class, positive_class]), off_value, output_count: 1 }
    }

    /// A single output predicts the positive class at or above this value.
    pub fn get_threshold(&self) -> f64 {
        self.off_value.midpoint(1.0)
    }

    /// The predicted class index; the lowest one if outputs are tied. `None` if a single output predicts a class that
    /// the data do not contain.
    #[inline]
    pub fn decode_class(&self, outputs: &[f64]) -> Option<usize> {
        match self.binary_classes {
            Some(classes) => classes[usize::from(outputs[0] >= self.get_threshold())],
            None => (0..outputs.len()).reduce(|best, class| if outputs[class] > outputs[best] { class } else { best }),
        }
    }

    fn encode_target(&self, class_index: usize, output_index: usize) -> f64 {
        let active_class = self.binary_classes.map_or(Some(output_index), |[_, positive_class]| positive_class);
        if active_class == Some(class_index) { 1.0 } else { self.off_value }
    }
}

/// The network inputs and targets of one split.
pub struct NetworkSamples {
    pub scaler: Arc<DatasetScaler>,
    /// Row-major. The last element of each row is the bias input.
    inputs: Vec<f64>,
    input_stride: usize,
    output_count: usize,
    /// One row for each class, or for each sample in regression. Padding lanes hold f(0), so their error is 0.
    targets: Vec<F64x4>,
    /// The row of `targets` for each sample.
    target_row_indices: Vec<u32>,
}

impl NetworkSamples {
    pub(super) fn new(
        data: &Dataset,
        split: Split,
        scaler: Arc<DatasetScaler>,
        architecture: &Architecture,
        features: &[InputFeature],
        class_encoding: Option<ClassEncoding>,
    ) -> Self {
        let rows = data.get_split(split);
        let input_stride = features.len() + 1; // Includes the bias input.
        let mut inputs = Vec::with_capacity(rows.count_rows() * input_stride);
        for row in 0..rows.count_rows() {
            let raw_inputs = rows.get_row_inputs(row);
            InputFeature::append_network_inputs(features, &scaler, architecture.bias_input, raw_inputs, &mut inputs);
        }

        let is_classification = class_encoding.is_some();
        let output_count = architecture.layout.get_output_layer().unit_count;
        let vectors_per_row = output_count.div_ceil(4);
        let target_row_count = if is_classification { data.header.class_names.len().max(1) } else { rows.count_rows() };
        let padding = architecture.output_activation.compute_output(0.0);
        let mut targets = vec![[padding; 4]; target_row_count * vectors_per_row];
        for (row, padded_targets) in targets.chunks_exact_mut(vectors_per_row).enumerate() {
            for (output_index, target) in padded_targets.as_flattened_mut()[..output_count].iter_mut().enumerate() {
                *target = match class_encoding {
                    Some(encoding) => encoding.encode_target(row, output_index),
                    None => scaler.targets.scale_value(output_index, rows.get_row_targets(row)[output_index]),
                };
            }
        }
        let get_target_row = |row| if is_classification { rows.get_class_index(row).unwrap_or(0) } else { row };
        let target_row_indices = (0..rows.count_rows()).map(|row| get_target_row(row) as u32).collect();
        Self { scaler, inputs, input_stride, output_count, targets, target_row_indices }
    }

    pub fn count_samples(&self) -> usize {
        self.target_row_indices.len()
    }

    pub fn is_empty(&self) -> bool {
        self.target_row_indices.is_empty()
    }

    /// The concatenation of [`Self::get_inputs`] for all samples.
    pub fn get_all_inputs(&self) -> &[f64] {
        &self.inputs
    }

    /// The inputs of one sample, followed by the bias input.
    #[inline(always)]
    pub fn get_inputs(&self, sample_index: usize) -> &[f64] {
        &self.inputs[sample_index * self.input_stride..][..self.input_stride]
    }

    /// The scaled or class-encoded targets of one sample.
    #[inline]
    pub fn get_targets(&self, sample_index: usize) -> &[f64] {
        &self.get_padded_targets(sample_index).as_flattened()[..self.output_count]
    }

    #[inline(always)]
    pub(super) fn get_padded_targets(&self, sample_index: usize) -> &[F64x4] {
        let vectors_per_row = self.output_count.div_ceil(4);
        &self.targets[self.target_row_indices[sample_index] as usize * vectors_per_row..][..vectors_per_row]
    }

    /// At most `max_count` evenly spaced sample indices.
    pub fn subsample_indices(&self, max_count: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        let sample_count = self.count_samples();
        let selected_count = sample_count.min(max_count);
        (0..selected_count).map(move |position| position * sample_count / selected_count)
    }

    /// The row-major inputs of the samples that [`Self::subsample_indices`] selects.
    pub fn subsample_inputs(&self, max_count: usize) -> Vec<f64> {
        self.subsample_indices(max_count).flat_map(|sample_index| self.get_inputs(sample_index)).copied().collect()
    }
}

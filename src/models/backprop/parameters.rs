//! Storage for one value per weight and bias, in the memory layout of the SIMD kernels.
//!
//! The weight matrix of the first layer has one row per input, and that of each later layer one row per unit. Rows
//! therefore span a hidden layer, which is typically the largest dimension. They are padded with 0 to whole vectors.

use std::ops::{Deref, Index, IndexMut, Range};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::math::simd::AlignedBuffer;

/// Identifies a weight, or the bias if `input` equals the layer's input count. All indices are zero-based.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParameterIndex {
    pub layer: usize,
    pub unit: usize,
    pub input: usize,
}

/// The dimensions and storage offsets of one layer. Offsets are in four-element vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayerLayout {
    pub input_count: usize,
    pub unit_count: usize,
    pub(super) is_first_layer: bool,
    pub(super) input_vector_count: usize,
    pub(super) output_vector_count: usize,
    /// The sum of `output_vector_count` over all preceding layers.
    pub(super) output_vector_offset: usize,
    pub(super) weights_offset: usize,
    pub(super) biases_offset: usize,
}

impl LayerLayout {
    /// The vector indices of the layer's weights.
    #[inline(always)]
    pub(super) fn get_weight_range(&self) -> Range<usize> {
        let vector_count = if self.is_first_layer {
            self.input_count * self.output_vector_count
        } else {
            self.unit_count * self.input_vector_count
        };
        self.weights_offset..self.weights_offset + vector_count
    }

    /// The vector indices of the layer's biases.
    #[inline(always)]
    pub(super) fn get_bias_range(&self) -> Range<usize> {
        self.biases_offset..self.biases_offset + self.output_vector_count
    }

    /// The unit stride and the input stride of the weight matrix, in elements.
    #[inline(always)]
    pub(super) fn get_strides(&self) -> [usize; 2] {
        if self.is_first_layer { [1, 4 * self.output_vector_count] } else { [4 * self.input_vector_count, 1] }
    }

    fn get_storage_index(&self, unit: usize, input: usize) -> usize {
        let [unit_stride, input_stride] = self.get_strides();
        if input == self.input_count {
            4 * self.biases_offset + unit
        } else {
            4 * self.weights_offset + unit * unit_stride + input * input_stride
        }
    }
}

/// The layouts of all layers, from the first hidden layer to the output layer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParameterLayout(Arc<[LayerLayout]>);

impl Deref for ParameterLayout {
    type Target = [LayerLayout];

    #[inline(always)]
    fn deref(&self) -> &[LayerLayout] {
        &self.0
    }
}

impl ParameterLayout {
    /// `layer_sizes` lists the input count, the hidden sizes and the output count. Each must be positive.
    pub fn new(layer_sizes: &[usize]) -> Self {
        let mut layers = Vec::new();
        let mut weights_offset = 0;
        let mut output_vector_offset = 0;
        for &[input_count, unit_count] in layer_sizes.array_windows() {
            let is_first = layers.is_empty();
            let input_vector_count = input_count.div_ceil(4);
            let output_vector_count = unit_count.div_ceil(4);
            let biases_offset =
                weights_offset + output_vector_count * if is_first { input_count } else { 4 * input_vector_count };
            layers.push(LayerLayout {
                input_count,
                unit_count,
                is_first_layer: is_first,
                input_vector_count,
                output_vector_count,
                output_vector_offset,
                weights_offset,
                biases_offset,
            });
            weights_offset = biases_offset + output_vector_count;
            output_vector_offset += output_vector_count;
        }
        Self(layers.into())
    }

    /// The number of weights and biases of a network with `layer_sizes`. Saturates at `usize::MAX`.
    pub fn count_parameters_for_sizes(layer_sizes: &[usize]) -> usize {
        let layer_parameter_counts = layer_sizes
            .array_windows()
            .map(|[input_count, unit_count]| input_count.saturating_add(1).saturating_mul(*unit_count));
        layer_parameter_counts.fold(0, usize::saturating_add)
    }

    /// The input count, followed by the unit count of each layer.
    pub fn get_layer_sizes(&self) -> Vec<usize> {
        [self[0].input_count].into_iter().chain(self.iter().map(|layer| layer.unit_count)).collect()
    }

    /// The number of weights and biases, excluding padding.
    pub fn count_parameters(&self) -> usize {
        Self::count_parameters_for_sizes(&self.get_layer_sizes())
    }

    #[inline(always)]
    pub fn get_output_layer(&self) -> &LayerLayout {
        &self[self.len() - 1]
    }

    /// The sum of `output_vector_count` over all layers.
    pub(super) fn count_activation_vectors(&self) -> usize {
        self.get_output_layer().output_vector_offset + self.get_output_layer().output_vector_count
    }

    pub fn is_bias(&self, index: ParameterIndex) -> bool {
        index.input == self[index.layer].input_count
    }

    /// Iterates by layer, then by unit, then by input. Each unit's bias follows its weights.
    pub fn iter_indices(&self) -> impl Iterator<Item = ParameterIndex> {
        self.iter().enumerate().flat_map(|(layer, layer_layout)| {
            (0..layer_layout.unit_count).flat_map(move |unit| {
                (0..=layer_layout.input_count).map(move |input| ParameterIndex { layer, unit, input })
            })
        })
    }

    /// The position of `index` in [`Self::iter_indices`].
    pub fn flatten_index(&self, index: ParameterIndex) -> usize {
        Self::count_parameters_for_sizes(&self.get_layer_sizes()[..=index.layer])
            + index.unit * (self[index.layer].input_count + 1)
            + index.input
    }

    /// The inverse of [`Self::flatten_index`]; `None` if `flat_index` is out of range.
    pub fn unflatten_index(&self, mut flat_index: usize) -> Option<ParameterIndex> {
        for (layer, layer_layout) in self.iter().enumerate() {
            let parameters_per_unit = layer_layout.input_count + 1;
            if flat_index < layer_layout.unit_count * parameters_per_unit {
                return Some(ParameterIndex {
                    layer,
                    unit: flat_index / parameters_per_unit,
                    input: flat_index % parameters_per_unit,
                });
            }
            flat_index -= layer_layout.unit_count * parameters_per_unit;
        }
        None
    }
}

/// One value for each weight and bias: the parameters themselves, a gradient or an optimizer buffer.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "SerializedParameters", try_from = "SerializedParameters")]
pub struct Parameters {
    layout: ParameterLayout,
    pub(super) padded_values: AlignedBuffer,
}

impl Parameters {
    pub fn new_zeroed(layout: &ParameterLayout) -> Self {
        Self {
            layout: layout.clone(),
            padded_values: AlignedBuffer::new_zeroed(4 * layout.get_output_layer().get_bias_range().end),
        }
    }

    pub fn get_layout(&self) -> &ParameterLayout {
        &self.layout
    }

    /// The values without padding, in the order of [`ParameterLayout::iter_indices`].
    pub fn to_flat_values(&self) -> Vec<f64> {
        // Every checkpoint calls this, and nested loops are several times faster than `iter_indices`.
        let mut values = Vec::with_capacity(self.layout.count_parameters());
        let padded_values = &*self.padded_values;
        for layer in self.layout.iter() {
            for unit in 0..layer.unit_count {
                values.extend(
                    (0..layer.input_count + 1).map(|input| padded_values[layer.get_storage_index(unit, input)]),
                );
            }
        }
        values
    }

    /// The inverse of [`Self::to_flat_values`].
    pub fn set_flat_values(&mut self, values: &[f64]) {
        self.layout.clone().iter_indices().zip(values).for_each(|(index, value)| self[index] = *value);
    }

    /// The weights, indexed by layer, unit and input.
    pub fn to_nested_weights(&self) -> Vec<Vec<Vec<f64>>> {
        self.map_units(|bias_index| {
            (0..bias_index.input).map(|input| self[ParameterIndex { input, ..bias_index }]).collect()
        })
    }

    /// The biases, indexed by layer and unit.
    pub fn to_nested_biases(&self) -> Vec<Vec<f64>> {
        self.map_units(|bias_index| self[bias_index])
    }

    /// Calls `map_unit` with the bias index of each unit, and groups the results by layer.
    fn map_units<T>(&self, map_unit: impl Fn(ParameterIndex) -> T) -> Vec<Vec<T>> {
        let map_layer = |(layer, layer_layout): (usize, &LayerLayout)| {
            (0..layer_layout.unit_count)
                .map(|unit| map_unit(ParameterIndex { layer, unit, input: layer_layout.input_count }))
                .collect()
        };
        self.layout.iter().enumerate().map(map_layer).collect()
    }

    pub fn is_finite(&self) -> bool {
        self.padded_values.iter().all(|value| value.is_finite())
    }

    /// The maximum absolute value of the weights and biases of `layer`.
    pub fn compute_max_magnitude(&self, layer: &LayerLayout) -> f64 {
        let values = &self.padded_values[4 * layer.weights_offset..4 * layer.get_bias_range().end];
        values.iter().fold(0.0, |max, value| value.abs().max(max))
    }
}

impl Index<ParameterIndex> for Parameters {
    type Output = f64;

    #[inline]
    fn index(&self, index: ParameterIndex) -> &f64 {
        &self.padded_values[self.layout[index.layer].get_storage_index(index.unit, index.input)]
    }
}

impl IndexMut<ParameterIndex> for Parameters {
    #[inline]
    fn index_mut(&mut self, index: ParameterIndex) -> &mut f64 {
        &mut self.padded_values[self.layout[index.layer].get_storage_index(index.unit, index.input)]
    }
}

/// The stored form of [`Parameters`], without padding.
#[derive(Serialize, Deserialize)]
struct SerializedParameters {
    #[serde(rename = "sizes")]
    layer_sizes: Vec<usize>,
    values: Vec<f64>,
}

impl From<Parameters> for SerializedParameters {
    fn from(parameters: Parameters) -> Self {
        Self { layer_sizes: parameters.layout.get_layer_sizes(), values: parameters.to_flat_values() }
    }
}

impl TryFrom<SerializedParameters> for Parameters {
    type Error = String;

    fn try_from(SerializedParameters { layer_sizes, values }: SerializedParameters) -> Result<Self, Self::Error> {
        if layer_sizes.len() < 2 || layer_sizes.contains(&0) {
            return Err(format!(
                "invalid parameters: expected at least two positive layer sizes, found {layer_sizes:?}"
            ));
        }
        let expected_count = ParameterLayout::count_parameters_for_sizes(&layer_sizes);
        let actual_count = values.len();
        if actual_count != expected_count {
            return Err(format!(
                "invalid parameters: layer sizes {layer_sizes:?} require {expected_count} values, found {actual_count}"
            ));
        }
        let mut parameters = Self::new_zeroed(&ParameterLayout::new(&layer_sizes));
        parameters.set_flat_values(&values);
        Ok(parameters)
    }
}

//! The symbols and highlight IDs of parameters and units.
//!
//! Symbols are math markup with one-based indices. The superscript in parentheses is the layer number.

use crate::explain::HighlightId;
use crate::models::backprop::{Backprop, ParameterIndex};

impl Backprop {
    /// The symbol of a weight (w), a bias (b), or a threshold (θ) if the bias input is negative.
    pub fn format_parameter_symbol(&self, index: ParameterIndex) -> String {
        self.format_indexed_symbol(self.get_parameter_letter(index), index)
    }

    pub(super) fn get_parameter_letter(&self, index: ParameterIndex) -> &'static str {
        if !self.architecture.layout.is_bias(index) {
            "w"
        } else if self.architecture.bias_input < 0.0 {
            "θ"
        } else {
            "b"
        }
    }

    /// `letter` with the subscripts and the superscript of the parameter at `index`.
    pub(super) fn format_indexed_symbol(&self, letter: &str, index: ParameterIndex) -> String {
        let [layer, unit, input] = [index.layer, index.unit, index.input].map(|zero_based_index| zero_based_index + 1);
        if self.architecture.layout.is_bias(index) {
            format_unit_symbol(letter, index.layer, index.unit)
        } else if unit.max(input) < 10 {
            format!("{letter}_{{{unit}{input}}}^{{({layer})}}")
        } else {
            format!("{letter}_{{{unit},{input}}}^{{({layer})}}")
        }
    }

    /// The symbol of a unit's output. Layer 0 is the first layer after the inputs.
    pub fn format_activation_symbol(&self, layer: usize, unit: usize) -> String {
        match self.architecture.layout.len() {
            layer_count if layer + 1 == layer_count => self.format_output_symbol("y", unit),
            2 => format!("h_{{{}}}", unit + 1),
            _ => format_unit_symbol("h", layer, unit),
        }
    }

    /// `letter`, with the number of `unit` as a subscript if the network has several outputs.
    pub(super) fn format_output_symbol(&self, letter: &str, unit: usize) -> String {
        if self.architecture.layout.get_output_layer().unit_count == 1 {
            letter.into()
        } else {
            format!("{letter}_{{{}}}", unit + 1)
        }
    }

    /// The highlight ID of the weight or bias at `index`.
    pub fn get_parameter_highlight_id(&self, index: ParameterIndex) -> HighlightId {
        let ParameterIndex { layer, unit, input } = index;
        if self.architecture.layout.is_bias(index) {
            HighlightId::Bias { layer, unit }
        } else {
            HighlightId::Weight { layer, unit, input }
        }
    }

    /// The inverse of [`Self::get_parameter_highlight_id`]; `None` if `highlight_id` is not a parameter.
    pub fn find_parameter_index(&self, highlight_id: HighlightId) -> Option<ParameterIndex> {
        let layout = &self.architecture.layout;
        let index = match highlight_id {
            HighlightId::Weight { layer, unit, input } if input < layout.get(layer)?.input_count => {
                ParameterIndex { layer, unit, input }
            }
            HighlightId::Bias { layer, unit } => ParameterIndex { layer, unit, input: layout.get(layer)?.input_count },
            _ => return None,
        };
        (index.unit < layout[index.layer].unit_count).then_some(index)
    }
}

/// `name` with the unit number as a subscript and the layer number as a superscript.
pub(super) fn format_unit_symbol(name: &str, layer: usize, unit: usize) -> String {
    format!("{name}_{{{}}}^{{({})}}", unit + 1, layer + 1)
}

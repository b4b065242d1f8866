//! The dual form of the perceptron rule: a table of the coefficients α, the targets and the Gram matrix.

use crate::explain::HighlightId;
use crate::figure::Figure;
use crate::i18n::{Text, number};
use crate::models::perceptron::{LearningRule, Perceptron};
use crate::t;
use crate::views::{Table, TableCell, View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View = View { is_available, ..View::new("dual-form", ViewLocation::SidePanel, build_dual_form_table) };

/// Above this training sample count, a message replaces the table.
const MAX_SAMPLES: usize = 30;
/// The headers of the columns that precede the Gram matrix: sample number, coefficient and target.
const LEADING_HEADERS: [&str; 3] = ["i", "α_{i}", "d_{i}"];

fn is_available(context: &ViewContext) -> bool {
    context.get_instance::<Perceptron>().model.settings.learning_rule == LearningRule::MistakeDriven
}

fn build_dual_form_table(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Perceptron>();
    let sample_count = context.get_dataset().train.count_rows();
    let input_count = context.get_dataset().count_features();
    if sample_count > MAX_SAMPLES {
        return Figure::from_message(t!("dual.too_large", max = MAX_SAMPLES)).into();
    }
    let Some(coefficients) = instance.state.dual_coefficients.clone() else {
        return Figure::from_message(t!("dual.needs_zero_start")).into();
    };
    let gram_headers = (1..=sample_count).map(|j| Text::from_math(format!("x_{{i}}·x_{{{j}}}")));
    let column_headers = LEADING_HEADERS.into_iter().map(Text::from_math).chain(gram_headers).collect();
    let model = instance.model.clone();
    let table = Table::new(column_headers, sample_count, move |row, column| {
        let (inputs, target) = model.get_sample(row);
        let value = match column {
            0 => (row + 1) as f64,
            1 => coefficients[row],
            2 => target,
            _ => {
                // The Gram matrix entry is the dot product of two samples, excluding the bias input.
                let (other_inputs, _) = model.get_sample(column - LEADING_HEADERS.len());
                model.compute_net_input(&inputs[..input_count], other_inputs)
            }
        };
        TableCell::new(number::format_fixed(value, 4)).with_highlight_id(HighlightId::Sample(row))
    });
    Table { caption: t!("dual.caption"), current_row: context.get_highlighted_update_index(), ..table }.into()
}

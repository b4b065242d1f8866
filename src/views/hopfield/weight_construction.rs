//! The weight matrix W as a sum of outer products.

use std::sync::Arc;

use super::has_patterns;
use crate::explain::{DetailLimits, HighlightId};
use crate::figure::{Bounds, Figure, Image, Shape};
use crate::i18n::Text;
use crate::models::common::recurrent::WeightSource;
use crate::models::common::recurrent::equations::get_weight_highlight_id;
use crate::models::hopfield::{DiagonalMode, Hopfield, LearningRule};
use crate::t;
use crate::views::recurrent::matrix::MatrixLayout;
use crate::views::{View, ViewContent, ViewContext, ViewLocation};

pub const VIEW: View =
    View { is_available: has_patterns, ..View::new("storing", ViewLocation::Canvas, build_outer_product_diagram) };

const MAX_DISPLAYED_TERMS: usize = 4;
/// In pixels.
const MATRIX_SPACING: f64 = 26.0;

fn build_outer_product_diagram(context: &ViewContext) -> ViewContent {
    let model = context.get_instance::<Hopfield>().model.clone();
    let net_input_evaluator = &model.net_input_evaluator;
    let unit_count = model.count_units();
    let palette = context.palette;
    let [width, height] = context.frame_size;
    let term_count = net_input_evaluator.count_outer_products().min(MAX_DISPLAYED_TERMS);
    let is_truncated = net_input_evaluator.count_outer_products() > MAX_DISPLAYED_TERMS;

    // One matrix for each displayed term, then one for W.
    let matrix_count = (term_count + 1) as f64;
    let ellipsis_width = if is_truncated { MATRIX_SPACING } else { 0.0 };
    let side_length =
        ((width - ellipsis_width - MATRIX_SPACING * matrix_count) / matrix_count).min(0.55 * height).max(4.0);
    let left = (width - ellipsis_width - matrix_count * (side_length + MATRIX_SPACING) + MATRIX_SPACING) / 2.0;
    let center_y = 0.36 * height;
    let compute_layout = |index: usize| {
        let x_offset = if index == term_count { ellipsis_width } else { 0.0 };
        let center_x = left + index as f64 * (side_length + MATRIX_SPACING) + side_length / 2.0 + x_offset;
        MatrixLayout { bounds: Bounds::from_center_size([center_x, center_y], [side_length; 2]), unit_count }
    };
    let layouts: Vec<_> = (0..=term_count).map(compute_layout).collect();

    let mut figure = Figure::new_diagram(Bounds::from_size(context.frame_size));
    let add_title = |figure: &mut Figure, bounds: Bounds, markup: String| {
        let position = [bounds.get_center()[0], bounds.max[1] + 13.0];
        figure.add_shape(Shape::new_label(position, Text::from_math(markup), palette.foreground).with_font_size(14.0));
    };
    for term in 0..term_count {
        let bounds = layouts[term].bounds;
        let symbol = format!("{}^{{({})}}", model.get_factor_symbol(), term + 1);
        let factor: Vec<_> =
            (0..unit_count).map(|unit| net_input_evaluator.get_outer_product_factor_entry(term, unit)).collect();
        layouts[term].add_heat_map(&mut figure, palette, |unit, input| factor[unit] * factor[input]);
        add_title(&mut figure, bounds, format!("{symbol} {symbol}^{{T}}"));
        let operator = if term + 1 < term_count {
            "+"
        } else if is_truncated {
            "+ … →"
        } else {
            "→"
        };
        let operator_x = layouts[term + 1].bounds.min[0].midpoint(bounds.max[0]);
        figure.add_shape(Shape::new_label([operator_x, center_y], operator, palette.foreground).with_font_size(15.0));

        // The factor vector is displayed above its outer product, with the dimensions of a pattern.
        let image_size = [model.patterns.dimensions.column_count, model.patterns.dimensions.count_rows()];
        let available_height = (height - bounds.max[1] - 64.0).max(4.0);
        let cell_size = (0.8 * side_length / image_size[0] as f64).min(available_height / image_size[1] as f64);
        let factor_size = image_size.map(|count| cell_size * count as f64);
        let factor_center = [bounds.get_center()[0], bounds.max[1] + 36.0 + factor_size[1] / 2.0];
        let factor_bounds = Bounds::from_center_size(factor_center, factor_size);
        let max_magnitude = factor.iter().fold(0.0, |max: f64, value| max.max(value.abs()));
        let get_color =
            |unit: usize| palette.get_diverging_color(factor.get(unit).map_or(0.0, |value| value / max_magnitude));
        let mark = figure.add_shape(Shape::new_image(factor_bounds, Image::from_fn(image_size, get_color)));
        mark.highlight_id = (model.settings.learning_rule == LearningRule::Hebb).then_some(HighlightId::Pattern(term));
        add_title(&mut figure, factor_bounds, symbol);
    }
    let sum_layout = layouts[term_count];
    sum_layout.add_heat_map(&mut figure, palette, |unit, input| net_input_evaluator.get_weight(unit, input));
    add_title(&mut figure, sum_layout.bounds, "W".into());
    let learning_rule_note = t!(format!("hopfield.note.{}", model.settings.learning_rule.as_str()));
    let diagonal_note = (model.settings.diagonal_mode == DiagonalMode::Zero).then(|| t!("hopfield.storing.zeroed"));
    figure.caption = Text::join_parts([learning_rule_note].into_iter().chain(diagonal_note), " ");
    figure.tooltip_provider = Some(Arc::new(move |position| {
        let entry = layouts.iter().find_map(|layout| layout.find_entry_at(position));
        let [unit, input] = entry.filter(|[unit, input]| unit != input)?;
        Some((format_weight_equation(&model, unit, input), Some(get_weight_highlight_id(unit, input))))
    }));
    figure.into()
}

/// Formats, on one line, the equation that computes the weight into `unit` from `input`.
fn format_weight_equation(model: &Hopfield, unit: usize, input: usize) -> Text {
    const DECIMAL_COUNT: usize = 4;
    let equation = model.build_weight_equation(unit, input, DetailLimits::PANEL);
    let right_hand_sides = equation
        .tokenize_right_hand_sides(DECIMAL_COUNT)
        .into_iter()
        .map(|tokens| Text::Joined(tokens.into_iter().map(|token| token.text).collect()));
    Text::join_parts([Text::from_math(&equation.symbol)].into_iter().chain(right_hand_sides), " = ")
}

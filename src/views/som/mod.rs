//! Views of the self-organizing map (SOM).

mod best_matching_unit;
mod cells;
mod codebook;
mod heat_maps;
mod input_space;
mod labels;
mod plots;

use super::{Action, Control, ModelViews, Table, TableCell, View, ViewContent, ViewContext, ViewLocation, points};
use crate::i18n::{Text, number};
use crate::models::som::{Som, Weights, get_unit_highlight_id, get_weight_highlight_id};
use crate::models::{Change, StateEdit};
use crate::settings::SettingGroup;
use crate::t;

pub static VIEWS: ModelViews = ModelViews {
    views: &[
        input_space::MAP_VIEW,
        heat_maps::RGB_MAP_VIEW,
        labels::VIEW,
        heat_maps::U_MATRIX_VIEW,
        codebook::VIEW,
        heat_maps::HIT_MAP_VIEW,
        heat_maps::COMPONENT_PLANES_VIEW,
        input_space::PROJECTION_VIEW,
        plots::QUANTIZATION_ERROR_VIEW,
        plots::TOPOGRAPHIC_ERROR_VIEW,
        plots::SCHEDULE_VIEW,
        best_matching_unit::VIEW,
        points::TABLE_VIEW,
        View::new("weights", ViewLocation::SidePanel, build_weight_table),
    ],
    build_controls,
    build_summary,
    default_example: "som-square",
    compute_default_speed,
    handle_dropped_image: None,
};

fn build_controls<'a>(context: &'a ViewContext, group: SettingGroup) -> Vec<Control<'a>> {
    let reinitialize_weights =
        || context.get_instance::<Som>().model.build_reinitialization_changes().into_iter().map(Action::from).collect();
    match group {
        SettingGroup::Data => points::build_data_controls(context),
        SettingGroup::Network => vec![Control::new_row([Control::new_button("weights.new", reinitialize_weights)])],
        _ => Vec::new(),
    }
}

/// Returns steps per second: 2 for up to `MAX_SLOW_PLAYBACK_SAMPLES` samples, otherwise enough to finish the run in
/// `TARGET_DURATION_SECONDS`.
fn compute_default_speed(context: &ViewContext) -> f64 {
    const MAX_SLOW_PLAYBACK_SAMPLES: usize = 8;
    const TARGET_DURATION_SECONDS: f64 = 15.0;
    if context.get_dataset().train.count_rows() <= MAX_SLOW_PLAYBACK_SAMPLES {
        return 2.0;
    }
    let run = context.run;
    let remaining_step_count =
        run.get_config_after_all_edits().get_stop_criteria().count_remaining_steps(run.get_step_counter());
    let total_step_count = run.get_step_count().saturating_add(remaining_step_count);
    (total_step_count as f64 / TARGET_DURATION_SECONDS).clamp(3.0, 1e6)
}

/// Returns true if grid adjacency is meaningful: there are more than two units, and training updates neighbors.
fn has_neighborhood_topology(context: &ViewContext) -> bool {
    let model = &context.get_instance::<Som>().model;
    model.grid.count_units() > 2 && !model.is_winner_take_all()
}

fn build_summary(context: &ViewContext) -> Text {
    let instance = context.get_instance::<Som>();
    let metrics = instance.model.estimate_map_metrics(&instance.state);
    if metrics.bmu_indices.is_empty() {
        return Text::Empty;
    }
    let relation_symbol =
        if metrics.bmu_indices.len() < context.get_dataset().train.count_rows() { "≈" } else { "=" };
    let quantization_text = t!("som.summary.quantization", sign = relation_symbol, error = metrics.quantization_error);
    let topographic_text = has_neighborhood_topology(context).then(|| {
        t!(
            "som.summary.topographic",
            sign = relation_symbol,
            fraction = number::format_percent(metrics.topographic_error)
        )
    });
    Text::join_parts([quantization_text].into_iter().chain(topographic_text), " · ")
}

/// Returns the weight vector of `unit` in unscaled input coordinates.
fn unscale_unit_weights(model: &Som, weights: &Weights, unit: usize) -> Vec<f64> {
    model.scaler.inputs.unscale_rows(&weights.get_unit_weights(unit))
}

/// Formats `unit` as "Unit 7", followed by "(row 2, column 3)" on a two-dimensional grid.
fn format_unit_name(model: &Som, unit: usize) -> Text {
    let [row, column] = model.grid.get_row_and_column(unit);
    let catalog_key = if model.grid.is_two_dimensional() { "som.tip.unit_on_sheet" } else { "som.tip.unit" };
    t!(catalog_key, unit = unit + 1, row = row + 1, column = column + 1)
}

/// Returns the action that sets weights of `unit`, given as pairs of an input index and a scaled value.
fn build_weight_edit(model: &Som, unit: usize, weights: impl IntoIterator<Item = (usize, f64)>) -> Vec<Action> {
    let values = weights.into_iter().map(|(input, value)| (unit * model.count_inputs() + input, value));
    vec![Change::EditState(StateEdit::SetValues(values.collect())).into()]
}

fn build_weight_table(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Som>();
    let model = instance.model.clone();
    let weights = instance.state.weights.clone();
    let input_headers = (0..model.count_inputs()).map(|input| context.get_dataset().get_input_name(input));
    let headers = [t!("som.column.unit")].into_iter().chain(input_headers).collect();
    let table = Table::new(headers, weights.count_units(), move |unit, column| match column.checked_sub(1) {
        None => TableCell::new(unit + 1).with_highlight_id(get_unit_highlight_id(unit)),
        Some(input) => TableCell::from_editable_number(weights.get_weight(unit, input))
            .with_highlight_id(get_weight_highlight_id(unit, input)),
    });
    let table = table.with_edit_handler(move |unit, column, input_text| {
        Ok(build_weight_edit(&model, unit, [(column - 1, TableCell::parse_number(input_text)?)]))
    });
    Table { caption: t!("weights.caption"), ..table }.into()
}

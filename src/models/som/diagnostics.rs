//! Diagnostics for unscaled inputs, dead units and twisted maps. A BMU is a best-matching unit.

use super::{Decay, InitializationScheme, Som, SomSettings, State, Weights};
use crate::data::{ColumnScaler, ScalingMethod};
use crate::i18n::number;
use crate::models::{CancellationFlag, Change, DataSettings, Diagnostic, StepCounter, StopReason};
use crate::settings::SettingValue;
use crate::t;

/// A two-dimensional map is twisted if more than this fraction of its area has the opposite orientation to the rest.
const MAX_INVERTED_AREA_FRACTION: f64 = 0.15;
/// Above this ratio between the ranges of two inputs, the wider input dominates the distance to each unit.
const MAX_INPUT_RANGE_RATIO: f64 = 30.0;
/// The weights are diagnosed only if the run stopped after at least this many epochs.
const MIN_TRAINED_EPOCHS: u64 = 3;

pub(super) fn collect_diagnostics(
    model: &Som,
    state: &State,
    counter: &StepCounter,
    stop_reason: Option<StopReason>,
    cancellation: &CancellationFlag,
) -> Vec<Diagnostic> {
    if model.data.train.is_empty() {
        return Vec::new();
    }
    let mut diagnostics = Vec::from_iter(diagnose_unscaled_inputs(model));
    if stop_reason.is_some() && counter.epoch_count >= MIN_TRAINED_EPOCHS {
        if model.is_winner_take_all() {
            diagnostics.extend(diagnose_dead_units(model, state, cancellation));
        } else {
            diagnostics.extend(diagnose_twisted_map(model, state));
        }
    }
    diagnostics
}

fn diagnose_unscaled_inputs(model: &Som) -> Option<Diagnostic> {
    if model.scaler.method != ScalingMethod::None || model.settings.initial_weights.is_some() {
        return None;
    }
    let rows = &model.data.train;
    let input_count = model.count_inputs();
    let ranges = ColumnScaler::fit_to_rows(ScalingMethod::MinMax, rows.get_all_inputs(), input_count).scale_factors;
    let is_nonconstant =
        |&input: &usize| rows.iter_input_column(input).any(|value| value != rows.get_row_inputs(0)[input]);
    let nonconstant_inputs: Vec<_> = (0..input_count).filter(is_nonconstant).collect();
    let compare_ranges = |a: &usize, b: &usize| ranges[*a].total_cmp(&ranges[*b]);
    let narrowest_input = nonconstant_inputs.iter().copied().min_by(compare_ranges)?;
    let widest_input = nonconstant_inputs.iter().copied().max_by(compare_ranges)?;
    let range_ratio = ranges[widest_input] / ranges[narrowest_input];
    (range_ratio > MAX_INPUT_RANGE_RATIO).then(|| {
        let message = t!(
            "som.diagnostic.unscaled",
            wide = model.data.get_input_name(widest_input),
            narrow = model.data.get_input_name(narrowest_input),
            ratio = range_ratio.round()
        );
        let change = Change::set_setting(DataSettings::KEYS.scale, ScalingMethod::Standard);
        Diagnostic::new("unscaled-inputs", message).with_fix(t!("fix.scale"), [change])
    })
}

/// Reports units that are the BMU of no training sample, unless there are more units than samples.
fn diagnose_dead_units(model: &Som, state: &State, cancellation: &CancellationFlag) -> Option<Diagnostic> {
    let hit_counts = model.compute_train_metrics(state, cancellation).hit_counts;
    let dead_unit_count = hit_counts.iter().filter(|&&hit_count| hit_count == 0).count();
    let unit_count = model.grid.count_units();
    if dead_unit_count == 0 || unit_count > model.data.train.count_rows() {
        return None;
    }
    let message = t!("som.diagnostic.dead_units", count = dead_unit_count, units = unit_count);
    let mut diagnostic = Diagnostic::new("dead-units", message);
    let keys = SomSettings::KEYS;
    let settings = &model.settings;
    if settings.initialization != InitializationScheme::Samples || settings.initial_weights.is_some() {
        let changes = [
            Change::set_setting(keys.initialization, InitializationScheme::Samples),
            Change::set_setting(keys.initial_weights, SettingValue::Unset),
            // The default grid size depends on `initial_weights`, so the current size is made explicit.
            Change::set_setting(keys.row_count, settings.row_count),
            Change::set_setting(keys.column_count, settings.column_count),
        ];
        diagnostic = diagnostic.with_fix(t!("som.fix.start_on_samples"), changes);
    }
    Some(diagnostic.with_fix(t!("som.fix.wide_radius"), build_default_radius_changes()))
}

fn build_default_radius_changes() -> [Change; 3] {
    [
        Change::set_setting(SomSettings::KEYS.radius, SettingValue::Unset),
        Change::set_setting(SomSettings::KEYS.decay, Decay::Exponential),
        Change::Restart,
    ]
}

fn diagnose_twisted_map(model: &Som, state: &State) -> Option<Diagnostic> {
    let grid = model.grid;
    if model.count_inputs() != 2 || !grid.is_two_dimensional() {
        return None;
    }
    let inverted_fraction = compute_inverted_area_fraction(model, &state.weights);
    (inverted_fraction > MAX_INVERTED_AREA_FRACTION).then(|| {
        let message = t!("som.diagnostic.twisted", fraction = number::format_percent(inverted_fraction));
        let diagnostic = Diagnostic::new("twisted-map", message);
        let default_radius = grid.row_count.max(grid.column_count) as f64 / 2.0;
        if model.settings.radius < default_radius {
            diagnostic.with_fix(t!("som.fix.wide_radius"), build_default_radius_changes())
        } else {
            diagnostic.with_fix(t!("weights.new"), model.build_reinitialization_changes())
        }
    })
}

/// Sums the areas of the grid cells in input space by orientation, and returns the smaller sum as a fraction of the
/// total. Requires a two-dimensional grid and two inputs.
fn compute_inverted_area_fraction(model: &Som, weights: &Weights) -> f64 {
    let column_count = model.grid.column_count;
    let compute_displacement = |start_unit, end_unit| {
        [0, 1].map(|input| weights.get_weight(end_unit, input) - weights.get_weight(start_unit, input))
    };
    let top_left_units =
        (0..model.grid.count_units() - column_count).filter(|unit| unit % column_count + 1 < column_count);
    let mut areas_by_orientation = [0.0; 2];
    for top_left in top_left_units {
        let diagonal = compute_displacement(top_left, top_left + column_count + 1);
        let antidiagonal = compute_displacement(top_left + 1, top_left + column_count);
        // The cross product of the diagonals is twice the signed area of the cell.
        let cross_product = diagonal[0] * antidiagonal[1] - diagonal[1] * antidiagonal[0];
        areas_by_orientation[usize::from(cross_product < 0.0)] += cross_product.abs();
    }
    let [positive_area, negative_area] = areas_by_orientation;
    positive_area.min(negative_area) / (positive_area + negative_area)
}

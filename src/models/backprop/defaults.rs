//! Computed defaults: the textbook conventions for explicit initial weights, and otherwise values that train reliably.
//!
//! Defaults are resolved again whenever a setting changes, so the default of a setting that restarts the run must not
//! depend on the number of rows.

use super::{Activation, BackpropSettings, InitializationScheme, Loss, Optimizer, ParameterLayout, STEP_OVERHEAD_COST};
use crate::data::formula::FormulaSettings;
use crate::data::{Dataset, ScalingMethod};
use crate::models::common::Reduction;
use crate::models::descriptor::SettingDefaults;
use crate::models::{DataSettings, StopCriteria, UpdateOrder};
use crate::settings::SettingsMap;

/// The multiplication budget from which the default epoch limit is computed: one to two seconds of training.
const DEFAULT_RUN_COST_BUDGET: usize = 4_000_000_000;

pub(super) fn compute_defaults(explicit_settings: &SettingsMap, data: &Dataset) -> SettingDefaults {
    let keys = BackpropSettings::KEYS;
    let explicit_weights = explicit_settings.get_value(keys.initial_weights).as_slice();
    let has_explicit_weights = explicit_weights.is_some();
    let optimizer = explicit_settings.get_typed_value(keys.optimizer).unwrap_or(Optimizer::Sgd);
    let is_levenberg_marquardt = optimizer == Optimizer::LevenbergMarquardt;

    let hidden_sizes = explicit_settings.get_typed_value(keys.hidden_sizes).unwrap_or_else(|| match explicit_weights {
        Some([hidden_layers @ .., _]) => {
            hidden_layers.iter().map(|layer| layer.as_slice().map_or(0, <[_]>::len).max(1)).collect()
        }
        _ if data.is_labeled() => vec![if data.count_features() > 2 { 16 } else { 8 }],
        _ => vec![12],
    });
    let output_activation = explicit_settings.get_typed_value(keys.output_activation).unwrap_or_else(|| {
        let has_unit_interval_targets = !explicit_settings.contains_key(FormulaSettings::KEYS.formula)
            && data.train.get_all_targets().iter().all(|target| (0.0..=1.0).contains(target));
        let is_sigmoid_required =
            data.is_labeled() || explicit_settings.get_typed_value(keys.loss) == Some(Loss::CrossEntropy);
        if is_sigmoid_required || (has_explicit_weights && has_unit_interval_targets) {
            Activation::Sigmoid
        } else {
            Activation::Linear
        }
    });
    let is_cross_entropy = match output_activation {
        Activation::Softmax => true,
        Activation::Sigmoid => data.is_labeled() && !has_explicit_weights && !is_levenberg_marquardt,
        _ => false,
    };
    let loss = if is_cross_entropy { Loss::CrossEntropy } else { Loss::SquaredError };
    let learning_rate = match optimizer {
        Optimizer::Adam => 0.01,
        _ if has_explicit_weights && output_activation.is_bounded() => 0.5,
        _ => compute_stable_learning_rate(data, &hidden_sizes, output_activation),
    };
    let max_epochs = compute_default_max_epochs(data, &hidden_sizes, is_levenberg_marquardt);

    let mut defaults = vec![
        (StopCriteria::KEYS.default_max_epochs.name, max_epochs.into()),
        (keys.hidden_sizes.name, hidden_sizes.into()),
        (keys.output_activation.name, output_activation.into()),
        (keys.loss.name, loss.into()),
        (keys.learning_rate.name, learning_rate.into()),
    ];
    if !has_explicit_weights {
        defaults.extend(compute_random_initialization_defaults(
            explicit_settings,
            data,
            output_activation,
            is_levenberg_marquardt,
        ));
    }
    defaults
}

fn compute_random_initialization_defaults(
    explicit_settings: &SettingsMap,
    data: &Dataset,
    output_activation: Activation,
    is_levenberg_marquardt: bool,
) -> SettingDefaults {
    let keys = BackpropSettings::KEYS;
    let scheme = match explicit_settings.get_typed_value(keys.hidden_activation) {
        Some(Activation::Relu) => InitializationScheme::He,
        None | Some(Activation::Tanh | Activation::Sigmoid) if !data.is_labeled() => InitializationScheme::NguyenWidrow,
        _ => InitializationScheme::Xavier,
    };
    // Standardized regression targets are outside the range of every output activation except the linear one.
    let scaling_method = if data.is_labeled() || output_activation == Activation::Linear {
        ScalingMethod::Standard
    } else {
        ScalingMethod::MinMax
    };
    let mut defaults = vec![
        (DataSettings::KEYS.scale.name, scaling_method.into()),
        (keys.initial_weights.name, scheme.into()),
        (keys.hidden_activation.name, Activation::Tanh.into()),
    ];
    if !is_levenberg_marquardt {
        defaults.push((keys.order.name, UpdateOrder::SHUFFLED_NAME.into()));
        defaults.push((keys.reduction.name, Reduction::Mean.into()));
    }
    defaults
}

/// The rate decreases with the layer width and the row count, to limit the noise of single-sample updates.
fn compute_stable_learning_rate(data: &Dataset, hidden_sizes: &[usize], output_activation: Activation) -> f64 {
    const CANDIDATE_RATES: [f64; 7] = [0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4];
    const MIN_RATE: f64 = 1e-5;

    let max_width = hidden_sizes.iter().copied().fold(data.count_features(), usize::max) as f64;
    let max_rate_for_width = if output_activation.is_bounded() { 2.0 } else { 0.2 } / max_width;
    let max_rate_for_row_count = 100.0 / data.train.count_rows().max(1) as f64;
    let max_rate = max_rate_for_width.min(max_rate_for_row_count.max(0.01));
    CANDIDATE_RATES.into_iter().find(|&rate| rate <= max_rate).unwrap_or(MIN_RATE)
}

/// The number of epochs within [`DEFAULT_RUN_COST_BUDGET`], clamped to a range that depends on optimizer and task.
fn compute_default_max_epochs(data: &Dataset, hidden_sizes: &[usize], is_levenberg_marquardt: bool) -> usize {
    let output_count = data.train.get_target_count().max(data.header.class_names.len());
    let layer_sizes = [&[data.count_features()], hidden_sizes, &[output_count]].concat();
    // The cap prevents an overflow of `step_cost` for layer sizes that are not yet validated.
    let parameter_count = ParameterLayout::count_parameters_for_sizes(&layer_sizes).min(1 << 20);
    // Each parameter takes one multiplication in each of the forward pass, the backward pass and the update.
    let cost_per_parameter = if is_levenberg_marquardt { 3 + parameter_count } else { 3 };
    let step_cost = STEP_OVERHEAD_COST + parameter_count * cost_per_parameter;
    let max_epoch_count = if is_levenberg_marquardt {
        300
    } else if data.is_labeled() {
        1000
    } else {
        4000
    };
    (DEFAULT_RUN_COST_BUDGET / step_cost / data.train.count_rows().max(1)).clamp(2, max_epoch_count)
}

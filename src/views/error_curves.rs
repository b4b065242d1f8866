//! Error curves shared by the supervised models.

use super::ViewContext;
use super::curves::{self, Curve, MetricsRow, YAxisKind};
use crate::data::ScalingMethod;
use crate::figure::Figure;
use crate::i18n::Text;
use crate::models::DataSettings;
use crate::models::common::{ErrorMetric, ErrorSums};
use crate::t;

/// Returns a function that computes `error_metric` from the recorded metrics
/// `{prefix}_error`, `{prefix}_absolute_error` and `{prefix}_samples`.
pub fn create_error_reader(error_metric: ErrorMetric, prefix: &str) -> impl Fn(MetricsRow) -> f64 + use<> {
    let [squared_error_name, absolute_error_name, sample_count_name] =
        ["error", "absolute_error", "samples"].map(|suffix| format!("{prefix}_{suffix}"));
    move |row| {
        error_metric.compute_value(ErrorSums {
            squared_error: row.get_metric(&squared_error_name),
            absolute_error: row.get_metric(&absolute_error_name),
            sample_count: row.get_metric(&sample_count_name),
        })
    }
}

/// Whether errors are computed on scaled targets rather than in the dataset's units.
pub fn are_errors_scaled(context: &ViewContext) -> bool {
    let config = context.get_config();
    let scaling_method = config.resolved_settings.get_typed_value(DataSettings::KEYS.scale);
    let is_scaled = scaling_method.is_some_and(|method| method != ScalingMethod::None);
    is_scaled && config.model_kind.get_descriptor().scales_targets && !config.data.is_labeled()
}

/// The symbol of `error_metric`, marked as scaled if [`are_errors_scaled`].
pub fn format_error_label(context: &ViewContext, error_metric: ErrorMetric) -> Text {
    let symbol = error_metric.get_symbol();
    if are_errors_scaled(context) { t!("curve.scaled", measure = symbol) } else { symbol }
}

/// Plots the training error, evaluated with the weights at each step, together with `extra_curves`.
pub fn build_error_figure(context: &ViewContext, error_metric: ErrorMetric, extra_curves: Vec<Curve>) -> Figure {
    let read_train_error = create_error_reader(error_metric, "train");
    let mut error_curves = vec![Curve::new(t!("curve.train"), context.palette.foreground, read_train_error)];
    error_curves.extend(extra_curves);
    curves::build_figure(context, format_error_label(context, error_metric), YAxisKind::LogScalable, &error_curves)
}

//! Views of the Hamming network.

mod diagram;
mod maxnet;

use super::curves::{self, Curve, YAxisKind};
use super::patterns::{PatternAnnotations, PatternEditor};
use super::{Action, Control, ModelViews, Table, TableCell, View, ViewContent, ViewContext, ViewLocation};
use crate::data::patterns::{PatternSet, compute_hamming_distance};
use crate::experiment::FORMAT_VERSION;
use crate::explain::HighlightId;
use crate::i18n::Text;
use crate::models::common::UnitEncoding;
use crate::models::hamming::{Hamming, format_pattern_numbers};
use crate::models::hopfield::HopfieldSettings;
use crate::settings::{SettingGroup, SettingValue};
use crate::t;

pub static VIEWS: ModelViews = ModelViews {
    views: &[
        View {
            build_toolbar: |context| create_pattern_editor(context).build_toolbar(context),
            handle_pointer: |context, event| create_pattern_editor(context).handle_pointer(context, event),
            ..View::new("probe", ViewLocation::Canvas, build_probe_figure)
        },
        curves::create_view("maxnet-curves", build_activation_plot),
        maxnet::SATURATION_VIEW,
        maxnet::BAR_CHART_VIEW,
        diagram::VIEW,
        View::new("matching", ViewLocation::SidePanel, build_matching_table),
    ],
    build_controls,
    build_summary,
    default_example: "hamming-digits",
    // The iteration count of MAXNET grows as 1 / `inhibition`, so the speed does too.
    compute_default_speed: |context| (0.1 / context.get_instance::<Hamming>().model.inhibition).clamp(1.0, 200.0),
    handle_dropped_image: Some(|context, image| create_pattern_editor(context).handle_dropped_image(image)),
};

/// Above this curve count, the legend is omitted and only the best match is colored.
const MAX_LEGEND_ENTRIES: usize = 6;

fn create_pattern_editor<'a>(context: &ViewContext<'a>) -> PatternEditor<'a> {
    let model = &*context.get_instance::<Hamming>().model;
    PatternEditor {
        pattern_set: &model.patterns,
        keys: Hamming::PATTERN_KEYS,
        probe: model.probe.clone(),
        is_probe_network_state: false,
    }
}

fn build_controls<'a>(context: &'a ViewContext, group: SettingGroup) -> Vec<Control<'a>> {
    let model = &context.get_instance::<Hamming>().model;
    match group {
        SettingGroup::Data => create_pattern_editor(context).build_controls(context),
        SettingGroup::Network if !model.patterns.stored_patterns.is_empty() => {
            let open_hopfield_experiment = || vec![Action::OpenExperiment(format_hopfield_experiment(model))];
            vec![Control::new_row([Control::new_button("hamming.to_hopfield", open_hopfield_experiment)])]
        }
        _ => Vec::new(),
    }
}

/// Returns the TOML text of a Hopfield experiment with the patterns and the probe of `model`.
fn format_hopfield_experiment(model: &Hamming) -> String {
    let pattern_set = PatternSet { probe_pattern: Some(model.probe.clone()), ..model.patterns.clone() };
    let [patterns, probe, column_count] = pattern_set.to_settings().map(|(_, value)| value);
    let encoding = if model.has_binary_encoding() { UnitEncoding::Binary } else { UnitEncoding::Bipolar };
    let keys = HopfieldSettings::KEYS;
    let settings = [
        (keys.patterns.name, patterns),
        (keys.probe.name, probe),
        (keys.column_count.name, column_count),
        (keys.encoding.name, SettingValue::from(encoding)),
    ];
    let (toml_table_name, _) = keys.patterns.name.split_once('.').expect("a model's setting key has a table prefix");
    let key_prefix = format!("{toml_table_name}.");
    let lines = settings.map(|(key, value)| format!("{} = {value}\n", key.trim_start_matches(&key_prefix)));
    format!("format = {FORMAT_VERSION}\n\n[{toml_table_name}]\n{}", lines.concat())
}

fn build_summary(context: &ViewContext) -> Text {
    let instance = context.get_instance::<Hamming>();
    let model = &instance.model;
    let state = &instance.state;
    let compute_distance = |pattern_index: usize| model.count_bits() - state.match_scores[pattern_index];
    match state.find_winners().as_slice() {
        [] if state.match_scores.is_empty() => {
            t!("hamming.summary.ready", count = model.patterns.stored_patterns.len(), bits = model.count_bits())
        }
        [] => t!("hamming.summary.undecided", count = state.iter_active_units().count()),
        &[winner] => t!("hamming.summary.winner", pattern = winner + 1, distance = compute_distance(winner)),
        winners => t!(
            "hamming.summary.tie",
            patterns = format_pattern_numbers(winners),
            distance = compute_distance(winners[0])
        ),
    }
}

fn build_probe_figure(context: &ViewContext) -> ViewContent {
    let state = &context.get_instance::<Hamming>().state;
    let captions = state.match_scores.iter().map(|&score| t!("hamming.score", score = score)).collect();
    let annotations = PatternAnnotations { active_unit: None, captions, highlighted_patterns: state.find_winners() };
    create_pattern_editor(context).build_figure(context, &annotations).into()
}

fn build_activation_plot(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Hamming>();
    let palette = context.palette;
    let has_legend = instance.model.patterns.stored_patterns.len() <= MAX_LEGEND_ENTRIES;
    let max_score = instance.state.match_scores.iter().copied().fold(0.0, f64::max);
    let build_curve = |(unit, metric_name): (usize, String)| {
        let color = if has_legend {
            palette.get_class_color(unit)
        } else if instance.state.match_scores.get(unit) == Some(&max_score) {
            palette.get_positive_color()
        } else {
            palette.muted_foreground.multiply_alpha(0.6)
        };
        Curve::from_metric(Text::from_math(format!("y_{{{}}}", unit + 1)), color, metric_name)
    };
    let activation_curves: Vec<_> = (0..instance.model.patterns.stored_patterns.len())
        .map(|unit| (unit, format!("y{}", unit + 1)))
        .take_while(|(_, metric_name)| context.run.get_history().find_metric_index(metric_name).is_some())
        .map(build_curve)
        .collect();
    let mut figure = curves::build_figure(context, Text::from_math("y"), YAxisKind::NonNegative, &activation_curves);
    if !has_legend {
        figure.legend.clear();
    }
    figure.into()
}

/// Builds one row per pattern: the directly computed Hamming distance d, the bias, the match score and the activation.
fn build_matching_table(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Hamming>().clone();
    let value_headers = ["d", "b", "n − d", "y"].map(Text::from_math);
    let headers = [t!("hamming.column.pattern")].into_iter().chain(value_headers).collect();
    let table = Table::new(headers, instance.model.patterns.stored_patterns.len(), move |unit, column| {
        let pattern = &instance.model.patterns.stored_patterns[unit];
        let build_optional_cell =
            |values: &[f64]| values.get(unit).map(|&value| TableCell::new(value)).unwrap_or_default();
        let cell = match column {
            0 => TableCell::new(unit + 1),
            1 => TableCell::new(compute_hamming_distance(pattern, &instance.model.probe)),
            2 => TableCell::new(instance.model.compute_bias(pattern)),
            3 => build_optional_cell(&instance.state.match_scores),
            _ => build_optional_cell(&instance.state.activations),
        };
        cell.with_highlight_id(HighlightId::Pattern(unit))
    });
    Table { caption: t!("hamming.caption.matching"), ..table }.into()
}

//! Views of the discrete Hopfield network.

mod capacity;
mod tables;
mod weight_construction;

use super::curves::{self, Curve, YAxisKind};
use super::patterns::{PatternAnnotations, PatternEditor, build_pattern_set_actions};
use super::recurrent::weight_editor::{self, EditableModel};
use super::recurrent::{self, MAX_DRAWN_UNITS, matrix, state_graph, unit_graph};
use super::{Action, Control, Gesture, ModelViews, PointerEvent, View, ViewContent, ViewContext, ViewLocation};
use crate::data::patterns::{PatternSet, compute_overlap};
use crate::i18n::{Text, number};
use crate::models::common::UnitEncoding;
use crate::models::common::recurrent::landscape::MAX_ENUMERATED_UNITS;
use crate::models::hopfield::{Hopfield, HopfieldSettings, MAX_RECORDED_PATTERNS, UpdateMode};
use crate::settings::SettingGroup;
use crate::t;

pub static VIEWS: ModelViews = ModelViews {
    views: &[
        View {
            is_available: |context| {
                let model = get_hopfield_model(context);
                !model.has_explicit_weights() || model.count_units() > MAX_DRAWN_UNITS
            },
            build_toolbar: build_recall_toolbar,
            handle_pointer: handle_recall_pointer,
            ..View::new("recall", ViewLocation::Canvas, build_recall_figure)
        },
        View {
            build_toolbar: |context| {
                if is_async(context) { recurrent::build_flip_or_update_toolbar(context, true) } else { Vec::new() }
            },
            handle_pointer: |context, event| {
                recurrent::handle_unit_click::<Hopfield>(context, event, get_off_value(context), is_async(context))
            },
            ..unit_graph::create_view::<Hopfield>()
        },
        View {
            is_available: |context| {
                let model = get_hopfield_model(context);
                model.has_explicit_weights() || model.count_units() <= MAX_ENUMERATED_UNITS
            },
            handle_pointer: |context, event| {
                state_graph::handle_state_click::<Hopfield>(context, event, get_off_value(context))
            },
            ..View::new("state-graph", ViewLocation::Canvas, build_state_graph)
        },
        weight_construction::VIEW,
        capacity::VIEW,
        curves::create_view("energy", build_energy_plot),
        View { is_available: has_patterns, ..curves::create_view("overlaps", build_overlap_plot) },
        curves::create_view("unstable-units", build_unstable_units_plot),
        View {
            is_available: |context| get_hopfield_model(context).count_units() <= MAX_DRAWN_UNITS,
            build_toolbar: |context| {
                vec![Control::new_option_toggle(KEEP_SYMMETRIC_OPTION, is_symmetry_enforced(context))]
            },
            ..View::new("weights", ViewLocation::SidePanel, |context| {
                weight_editor::build_weight_table::<Hopfield>(context, is_symmetry_enforced(context))
            })
        },
        matrix::create_view::<Hopfield>(),
        tables::STABILITY_VIEW,
        tables::THEOREMS_VIEW,
    ],
    build_controls,
    build_summary,
    default_example: "letters",
    compute_default_speed: |context| (context.run.get_step_counter().get_epoch_length() as f64 / 3.0).max(1.5),
    handle_dropped_image: Some(|context, image| create_pattern_editor(context).handle_dropped_image(image)),
};

const KEEP_SYMMETRIC_OPTION: &str = "hopfield.symmetric";

impl EditableModel for Hopfield {
    const UNIT_COUNT_DEPENDENT_KEYS: &'static [&'static str] =
        &[HopfieldSettings::KEYS.order.name, HopfieldSettings::KEYS.probe.name];
}

fn get_hopfield_model<'a>(context: &ViewContext<'a>) -> &'a Hopfield {
    &context.get_instance::<Hopfield>().model
}

/// Returns the output of a unit that is off: 0 in the binary encoding, and −1 in the bipolar encoding.
fn get_off_value(context: &ViewContext) -> f64 {
    get_hopfield_model(context).net_input_evaluator.off_value
}

fn is_async(context: &ViewContext) -> bool {
    get_hopfield_model(context).settings.update_mode == UpdateMode::Async
}

fn has_patterns(context: &ViewContext) -> bool {
    !get_hopfield_model(context).patterns.stored_patterns.is_empty()
}

/// Returns true if editing w_ij also sets w_ji. The default is true if the weights are symmetric.
fn is_symmetry_enforced(context: &ViewContext) -> bool {
    context.get_view_option(KEEP_SYMMETRIC_OPTION).unwrap_or(get_hopfield_model(context).asymmetric_pair.is_none())
}

fn create_pattern_editor<'a>(context: &ViewContext<'a>) -> PatternEditor<'a> {
    PatternEditor {
        pattern_set: &get_hopfield_model(context).patterns,
        keys: Hopfield::PATTERN_KEYS,
        probe: context.get_instance::<Hopfield>().state.unit_states.clone(),
        is_probe_network_state: true,
    }
}

fn build_recall_figure(context: &ViewContext) -> ViewContent {
    let editor = create_pattern_editor(context);
    let overlaps: Vec<_> =
        editor.pattern_set.stored_patterns.iter().map(|pattern| compute_overlap(pattern, &editor.probe)).collect();
    let format_caption =
        |(index, &overlap)| t!("hopfield.overlap", number = index + 1, overlap = number::format_fixed(overlap, 2));
    let has_active_unit = is_async(context) && context.run.get_step_counter().stop_reason.is_none();
    let annotations = PatternAnnotations {
        active_unit: context.get_highlighted_update_index().filter(|_| has_active_unit),
        captions: overlaps.iter().enumerate().map(format_caption).collect(),
        highlighted_patterns: (0..overlaps.len()).filter(|&index| overlaps[index] == 1.0).collect(),
    };
    editor.build_figure(context, &annotations).into()
}

fn build_recall_toolbar<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let mut controls = create_pattern_editor(context).build_toolbar(context);
    if get_hopfield_model(context).has_explicit_weights() {
        controls.retain(|control| control.label != t!("patterns.store"));
    }
    if is_async(context) {
        controls.extend(recurrent::build_flip_or_update_toolbar(context, false));
    }
    controls
}

fn handle_recall_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    let editor = create_pattern_editor(context);
    let is_update_tool_active = is_async(context) && recurrent::is_update_tool_active(context, false);
    match editor.find_unit_at(context, event) {
        Some(unit) if is_update_tool_active && event.gesture == Gesture::Click => {
            recurrent::build_unit_update_actions(unit)
        }
        _ => editor.handle_pointer(context, event),
    }
}

fn build_state_graph(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Hopfield>();
    let landscape = instance.model.get_energy_landscape();
    state_graph::build_figure(context, landscape, &instance.state.unit_states, get_off_value(context)).into()
}

fn build_energy_plot(context: &ViewContext) -> ViewContent {
    let two_step_curve =
        Curve::from_metric(t!("hopfield.two_step"), context.palette.get_class_color(2), "two_step_energy");
    recurrent::build_energy_figure(context, [recurrent::build_energy_curve(context), two_step_curve.with_dashes()])
}

fn build_overlap_plot(context: &ViewContext) -> ViewContent {
    /// Above this curve count, only the pattern with the largest absolute overlap has a color and a legend entry.
    const MAX_LEGEND_ENTRIES: usize = 6;
    let instance = context.get_instance::<Hopfield>();
    let patterns = &instance.model.patterns.stored_patterns;
    let palette = context.palette;
    let mut pattern_indices = Vec::from_iter(0..patterns.len().min(MAX_RECORDED_PATTERNS));
    let is_legend_truncated = pattern_indices.len() > MAX_LEGEND_ENTRIES;
    if is_legend_truncated {
        let compute_magnitude = |index: usize| compute_overlap(&patterns[index], &instance.state.unit_states).abs();
        pattern_indices.sort_by(|&a, &b| compute_magnitude(b).total_cmp(&compute_magnitude(a)));
    }
    let build_curve = |(rank, &pattern_index): (usize, &usize)| {
        let color = if is_legend_truncated && rank > 0 {
            palette.muted_foreground.multiply_alpha(0.3)
        } else {
            palette.get_class_color(rank)
        };
        Curve::from_metric((pattern_index + 1).into(), color, format!("overlap{}", pattern_index + 1))
    };
    let overlap_curves: Vec<_> = pattern_indices.iter().enumerate().map(build_curve).collect();
    let mut figure = curves::build_figure(context, Text::from_math("m"), YAxisKind::Signed, &overlap_curves);
    if is_legend_truncated {
        figure.legend.truncate(1);
    }
    figure.into()
}

fn build_unstable_units_plot(context: &ViewContext) -> ViewContent {
    let curve = Curve::from_metric(t!("view.unstable-units"), context.palette.muted_foreground, "unstable_units");
    curves::build_figure(context, Text::Empty, YAxisKind::Integer, &[curve]).into()
}

fn build_controls<'a>(context: &'a ViewContext, group: SettingGroup) -> Vec<Control<'a>> {
    let model = get_hopfield_model(context);
    match group {
        SettingGroup::Data => {
            let weight_sources = [("hopfield.source.patterns", "letters"), ("recurrent.source.typed", "three-units")];
            let selector =
                recurrent::build_weight_source_selector(&weight_sources, usize::from(model.has_explicit_weights()));
            let source_controls = if model.has_explicit_weights() {
                weight_editor::build_controls::<Hopfield>(context)
            } else {
                create_pattern_editor(context).build_controls(context)
            };
            [selector].into_iter().chain(source_controls).collect()
        }
        SettingGroup::Advanced => vec![build_encoding_selector(model)],
        _ => Vec::new(),
    }
}

/// Builds the dropdown that changes the unit encoding and converts the patterns and the probe to it.
fn build_encoding_selector(model: &Hopfield) -> Control<'_> {
    let labels = UnitEncoding::NAMES.iter().map(|name| t!(format!("setting.coding.{name}"))).collect();
    let select_encoding = move |index: usize| {
        let encoding = UnitEncoding::ALL[index];
        let pattern_set = PatternSet { off_value: encoding.get_off_value(), ..model.patterns.clone() };
        let mut actions = build_pattern_set_actions(&pattern_set);
        actions.push(Action::change_setting(HopfieldSettings::KEYS.encoding.name, encoding));
        actions
    };
    Control::new_dropdown("setting.coding", labels, Some(model.settings.encoding as usize), select_encoding)
}

fn build_summary(context: &ViewContext) -> Text {
    let instance = context.get_instance::<Hopfield>();
    if context.get_displayed_model().get_blocking_reason().is_some() {
        return Text::Empty;
    }
    let model = &instance.model;
    let energy = model
        .net_input_evaluator
        .compute_energy_with_cache(&instance.state.unit_states, &instance.scratch.net_input_cache);
    t!("recurrent.summary", outcome = model.classify_state(&instance.state).to_text(), energy = energy)
}

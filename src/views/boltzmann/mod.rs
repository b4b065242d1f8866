//! Views of the Boltzmann machine.

mod max_cut;
mod plots;
mod tables;

use super::curves::{self, Curve, YAxisKind};
use super::recurrent::weight_editor::{self, EditableModel};
use super::recurrent::{self, MAX_DRAWN_UNITS, matrix, state_graph, unit_graph};
use super::{Action, Control, ModelViews, PointerEvent, View, ViewContent, ViewContext, ViewLocation};
use crate::figure::Stroke;
use crate::i18n::Text;
use crate::models::boltzmann::{Boltzmann, BoltzmannSettings, Problem};
use crate::models::common::recurrent::landscape::MAX_ENUMERATED_UNITS;
use crate::settings::SettingGroup;
use crate::t;

/// The output of a unit that is off.
const OFF_VALUE: f64 = 0.0;
const ANNEALING_EPOCHS_PER_SECOND: f64 = 25.0;

pub static VIEWS: ModelViews = ModelViews {
    views: &[
        max_cut::VIEW,
        View {
            build_toolbar: |context| recurrent::build_flip_or_update_toolbar(context, true),
            handle_pointer: handle_unit_graph_pointer,
            ..unit_graph::create_view::<Boltzmann>()
        },
        recurrent::create_outputs_view::<Boltzmann>(),
        View {
            is_available: |context| (1..=MAX_ENUMERATED_UNITS).contains(&get_boltzmann_model(context).count_units()),
            handle_pointer: |context, event| state_graph::handle_state_click::<Boltzmann>(context, event, OFF_VALUE),
            ..View::new("state-graph", ViewLocation::Canvas, build_state_graph)
        },
        curves::create_view("energy", build_energy_plot),
        plots::PROBABILITY_VIEW,
        plots::FREQUENCIES_VIEW,
        View {
            build_toolbar: curves::build_log_scale_toolbar,
            ..curves::create_view("temperature", build_temperature_plot)
        },
        tables::DESCENT_COMPARISON_VIEW,
        tables::PROBLEM_MAPPING_VIEW,
        View {
            is_available: |context| {
                let model = get_boltzmann_model(context);
                matches!(model.problem, Problem::Energy) && model.count_units() <= MAX_DRAWN_UNITS
            },
            ..View::new("weights", ViewLocation::SidePanel, |context| {
                weight_editor::build_weight_table::<Boltzmann>(context, true)
            })
        },
        matrix::create_view::<Boltzmann>(),
    ],
    build_controls,
    build_summary,
    default_example: "thermal-equilibrium",
    compute_default_speed: |context| {
        if is_annealing(context) {
            ANNEALING_EPOCHS_PER_SECOND * get_boltzmann_model(context).count_units().max(1) as f64
        } else {
            10.0
        }
    },
    handle_dropped_image: None,
};

impl EditableModel for Boltzmann {
    const UNIT_COUNT_DEPENDENT_KEYS: &'static [&'static str] =
        &[BoltzmannSettings::KEYS.order.name, BoltzmannSettings::KEYS.initial_states.name];
}

fn get_boltzmann_model<'a>(context: &ViewContext<'a>) -> &'a Boltzmann {
    &context.get_instance::<Boltzmann>().model
}

fn is_annealing(context: &ViewContext) -> bool {
    get_boltzmann_model(context).settings.cooling_factor < 1.0
}

/// Returns the label of the problem's score: the energy E, the objective f or the cut weight.
fn get_score_label(context: &ViewContext) -> Text {
    t!(format!("boltzmann.score.{}", get_boltzmann_model(context).problem.get_score_name()))
}

fn handle_unit_graph_pointer(context: &ViewContext, event: &PointerEvent) -> Vec<Action> {
    recurrent::handle_unit_click::<Boltzmann>(context, event, OFF_VALUE, true)
}

fn build_state_graph(context: &ViewContext) -> ViewContent {
    let instance = context.get_instance::<Boltzmann>();
    state_graph::build_figure(context, instance.model.get_energy_landscape(), &instance.state.unit_states, OFF_VALUE)
        .into()
}

fn build_energy_plot(context: &ViewContext) -> ViewContent {
    let descent_curve =
        Curve::from_metric(t!("boltzmann.descent"), context.palette.error, "descent_energy").with_dashes();
    // The energy is noisy, so a thicker stroke would cover `descent_curve`.
    let energy_curve =
        Curve { stroke: Stroke::new(1.0, context.palette.muted_foreground), ..recurrent::build_energy_curve(context) };
    recurrent::build_energy_figure(
        context,
        [energy_curve].into_iter().chain(is_annealing(context).then_some(descent_curve)),
    )
}

fn build_temperature_plot(context: &ViewContext) -> ViewContent {
    let curve = Curve::from_metric(Text::from_math("T"), context.palette.get_class_color(5), "temperature");
    curves::build_figure(context, Text::from_math("T"), YAxisKind::LogScalable, &[curve]).into()
}

fn build_controls<'a>(context: &'a ViewContext, group: SettingGroup) -> Vec<Control<'a>> {
    if group != SettingGroup::Data {
        return Vec::new();
    }
    let weight_sources = [
        ("recurrent.source.typed", "thermal-equilibrium"),
        ("boltzmann.source.objective", "local-minimum"),
        ("boltzmann.source.cut", "max-cut"),
    ];
    let (source_index, source_controls) = match &get_boltzmann_model(context).problem {
        Problem::Energy => (0, weight_editor::build_controls::<Boltzmann>(context)),
        Problem::Quadratic { .. } => (1, vec![build_objective_input(context)]),
        Problem::MaxCut(_) => (2, max_cut::build_controls(context)),
    };
    let mut controls = vec![recurrent::build_weight_source_selector(&weight_sources, source_index)];
    controls.extend(source_controls);
    controls.push(recurrent::build_randomize_state_button::<Boltzmann>(context));
    controls
}

fn build_objective_input<'a>(context: &ViewContext) -> Control<'a> {
    let submit_objective = |input_text: &str| {
        let mut actions = weight_editor::build_unset_actions(&[BoltzmannSettings::KEYS.initial_states.name]);
        actions.push(Action::change_setting(BoltzmannSettings::KEYS.objective.name, input_text));
        Ok(actions)
    };
    let objective_text = get_boltzmann_model(context).settings.objective.clone().unwrap_or_default();
    Control::new_text_input(BoltzmannSettings::KEYS.objective.name, objective_text, 4, submit_objective)
}

fn build_summary(context: &ViewContext) -> Text {
    let instance = context.get_instance::<Boltzmann>();
    let model = &instance.model;
    let energies = [
        model
            .net_input_evaluator
            .compute_energy_with_cache(&instance.state.unit_states, &instance.scratch.net_input_cache),
        model.get_best_visited_solution(&instance.state).energy,
        model.get_greedy_solution().energy,
    ];
    let [current_score, best_score, greedy_score] = energies.map(|energy| model.problem.compute_score(energy));
    let catalog_key = if is_annealing(context) { "boltzmann.summary.annealing" } else { "boltzmann.summary" };
    t!(
        catalog_key,
        temperature = instance.state.temperature,
        name = get_score_label(context),
        current = current_score,
        best = best_score,
        descent = greedy_score
    )
}

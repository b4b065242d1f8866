//! The controls of the Data section: synthetic datasets, the test split and the axes.

use std::sync::Arc;

use super::{InputPlane, TABLE_VIEW};
use crate::data::synthetic::SyntheticDataset;
use crate::data::{Dataset, TargetKind};
use crate::models::Change;
use crate::t;
use crate::views::{Action, Control, ViewContext};

const GENERATOR_OPTION: &str = "shape.pick";
const SAMPLE_COUNT_OPTION: &str = "shape.points";
const NOISE_OPTION: &str = "shape.noise";
/// Below this sample count, the test split control is hidden.
const MIN_SAMPLES_TO_SPLIT: usize = 10;

/// Builds all controls of the Data section.
pub fn build_data_controls<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let mut controls = build_generator_controls(context);
    controls.extend(build_test_split_control(context));
    controls.extend(InputPlane::build_axis_selectors(context));
    let is_supervised = context.get_config().model_kind.is_supervised();
    let clear_button = Control::new_button("points.clear", move || {
        let empty_dataset = if is_supervised { Dataset::default() } else { Dataset::new(2, TargetKind::None) };
        vec![Change::ReplaceData(Arc::new(empty_dataset)).into(), Action::FitCamera]
    });
    controls.push(Control::new_row([clear_button, build_show_table_button()]));
    controls
}

/// Builds the button that shows the sample table.
pub fn build_show_table_button<'a>() -> Control<'a> {
    Control::new_button("points.type", || vec![Action::ShowView(TABLE_VIEW.name)])
}

/// Builds the input for the test percentage. `None` without targets, or below `MIN_SAMPLES_TO_SPLIT` samples.
pub fn build_test_split_control<'a>(context: &ViewContext) -> Option<Control<'a>> {
    let dataset = context.get_dataset();
    if dataset.count_samples() < MIN_SAMPLES_TO_SPLIT || dataset.header.target_kind == TargetKind::None {
        return None;
    }
    let test_percent = (100.0 * dataset.compute_test_fraction()).round() as usize;
    let on_change = |percent: usize| vec![Change::SetTestFraction(percent as f64 / 100.0).into()];
    Some(Control::new_integer_input("points.test_share", test_percent, [0, 90], on_change))
}

/// Builds the synthetic dataset selector and, for a generated dataset, the inputs for its sample count and noise.
fn build_generator_controls<'a>(context: &'a ViewContext) -> Vec<Control<'a>> {
    let sample_count = context.get_view_option::<usize>(SAMPLE_COUNT_OPTION).unwrap_or(0);
    let noise = context.get_view_option::<f64>(NOISE_OPTION).unwrap_or(0.0);
    // Once the user adds or erases samples, the sliders are hidden, because regenerating would discard those edits.
    let active_generator = context
        .get_view_option::<SyntheticDataset>(GENERATOR_OPTION)
        .filter(|_| sample_count == context.get_dataset().count_samples());

    let mut controls = vec![build_generator_selector(context, active_generator)];
    if let Some(generator) = active_generator {
        controls.push(Control::new_integer_input(SAMPLE_COUNT_OPTION, sample_count, [4, 2000], move |sample_count| {
            // A logic gate has 4 distinct inputs, so further samples would coincide without noise.
            let has_duplicates = generator.is_logic_gate() && sample_count > 4 && noise == 0.0;
            build_generate_actions(context, generator, sample_count, if has_duplicates { 0.1 } else { noise })
        }));
        controls.push(Control::new_number_input(NOISE_OPTION, noise, [0.0, 0.5], move |noise| {
            build_generate_actions(context, generator, sample_count, noise)
        }));
    }
    controls
}

fn build_generator_selector<'a>(context: &'a ViewContext, active_generator: Option<SyntheticDataset>) -> Control<'a> {
    let is_supervised = context.get_config().model_kind.is_supervised();
    let is_applicable =
        |generator: &SyntheticDataset| if is_supervised { generator.is_labeled() } else { !generator.is_logic_gate() };
    let mut generators: Vec<_> = SyntheticDataset::ALL.iter().copied().filter(is_applicable).collect();
    generators.sort_by_key(|generator| generator.is_labeled());
    let names = generators.iter().map(|generator| t!(format!("shape.{}", generator.as_str()))).collect();
    let selected_index = generators.iter().position(|&generator| Some(generator) == active_generator);
    Control::new_dropdown(GENERATOR_OPTION, names, selected_index, move |index| {
        let (sample_count, noise) = generators[index].get_default_count_and_noise();
        let mut actions = build_generate_actions(context, generators[index], sample_count, noise);
        actions.push(Action::FitCamera);
        actions
    })
}

/// Builds the actions that replace the dataset with a generated one and store its parameters as view options.
fn build_generate_actions(
    context: &ViewContext,
    generator: SyntheticDataset,
    sample_count: usize,
    noise: f64,
) -> Vec<Action> {
    let dataset = generator.generate_dataset(sample_count, noise, context.get_config().get_seed());
    vec![
        Change::ReplaceData(Arc::new(dataset)).into(),
        Action::set_view_option(GENERATOR_OPTION, generator),
        Action::set_view_option(SAMPLE_COUNT_OPTION, sample_count),
        Action::set_view_option(NOISE_OPTION, noise),
    ]
}

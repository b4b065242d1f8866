//! Invariants of every built-in example, and therefore of every model. States are compared bit for bit.

use neurostep::data::Split;
use neurostep::data::edit::{RowChange, RowTarget};
use neurostep::engine::Run;
use neurostep::experiment::{Experiment, ExperimentSource, examples};
use neurostep::explain::{DetailLimits, plain_text};
use neurostep::i18n::{Language, Text};
use neurostep::math::random::SeededRng;
use neurostep::math::simd::run_with_baseline_simd;
use neurostep::models::{Change, ModelKind, StateEdit};
use neurostep::settings::{ChangeEffect, SettingGroup, ValueSchema};
use neurostep::views::{self, ViewContent, ViewContext, ViewState};

use crate::support::{assert_fully_localized, load_example_run, parse_experiment_run};

/// The observable state of a run at one step.
#[derive(Debug, PartialEq)]
struct Snapshot {
    results: String,
    last_step_explanation: Option<String>,
    serialized_state: Vec<u8>,
}

fn capture_snapshot(run: &Run) -> Snapshot {
    let explanation = run.get_last_transition().map(|step| step.build_explanation(DetailLimits::PANEL));
    Snapshot {
        results: format!("{:?}", run.build_results()),
        last_step_explanation: explanation
            .map(|explanation| plain_text::format_step(0, &explanation, 17, Language::En)),
        serialized_state: run.get_model().serialize_state(),
    }
}

/// The name and the initial run of every built-in example.
fn iter_example_runs() -> impl Iterator<Item = (&'static str, Run)> {
    examples::list_examples().iter().map(|example| (example.name, load_example_run(example.name, &[])))
}

/// 3 epochs and 41 steps, so that the limit is rarely at an epoch boundary. Limited to the steps that fit in
/// `MAX_MULTIPLICATION_COUNT`, but no fewer than `MIN_STEP_COUNT`.
fn compute_step_limit(run: &Run) -> u64 {
    const MAX_MULTIPLICATION_COUNT: u64 = 20_000_000;
    const MIN_STEP_COUNT: u64 = 12;
    let epoch_length = run.get_step_counter().get_epoch_length() as u64;
    let budgeted_step_count = run.count_steps_in_multiplication_budget(MAX_MULTIPLICATION_COUNT).max(MIN_STEP_COUNT);
    (3 * epoch_length + 41).min(budgeted_step_count)
}

/// Sets the first editable value to the negated last one.
fn create_state_edit(run: &Run) -> Option<Change> {
    let last_value = *run.get_model().get_editable_values().last()?;
    Some(Change::EditState(StateEdit::SetValues(vec![(0, -last_value)])))
}

/// Adds a shifted copy of the first training sample.
fn create_row_edit(run: &Run) -> Option<Change> {
    let config = run.get_config_after_all_edits();
    let rows = &config.data.train;
    if !config.model_kind.uses_data() || rows.is_empty() {
        return None;
    }
    let target = match rows.get_class_index(0) {
        Some(class_index) if config.data.is_labeled() => {
            RowTarget::Label(config.data.header.class_names[class_index].clone())
        }
        _ => RowTarget::Values(rows.get_row_targets(0).to_vec()),
    };
    let inputs = rows.get_row_inputs(0).iter().map(|x| x + 0.25).collect();
    Some(Change::EditRows(RowChange::Add { split: Split::Train, inputs, target }))
}

/// Scales the first slider setting that can change without restarting the run.
fn create_setting_edit(run: &Run) -> Option<Change> {
    let config = run.get_config_after_all_edits();
    let mut slider_specs = config.model_kind.iter_setting_specs().filter(|spec| {
        spec.change_effect == ChangeEffect::ContinueTraining
            && matches!(spec.schema, ValueSchema::Number { slider_range: Some(_), .. })
    });
    slider_specs.find_map(|spec| {
        let value = config.resolved_settings.get_value(spec.key).as_f64()?;
        Some(Change::set_setting(spec.key, 0.9 * value))
    })
}

/// Advances `run` one step at a time, applying one edit of each kind. Returns the snapshots, indexed by step.
fn run_with_edits(run: &mut Run) -> Vec<Snapshot> {
    let step_limit = compute_step_limit(run).min(60);
    let mut edits = [create_setting_edit(run), create_row_edit(run), create_state_edit(run)].into_iter().flatten();
    let mut snapshots = vec![capture_snapshot(run)];
    for step in 1..=step_limit {
        run.seek_to_step(step);
        if run.get_step_count() < step {
            break;
        }
        if (step % 4 == 3 || !run.can_step())
            && let Some(edit) = edits.next()
        {
            run.apply_changes(&[edit]).unwrap();
            assert_eq!(run.get_step_count(), step, "the edit must not restart the run");
        }
        snapshots.push(capture_snapshot(run));
    }
    snapshots
}

/// Runs with edits, seeks back by a third, and saves. Returns the reopened run and the snapshot of each step.
fn save_and_reopen(run: &mut Run) -> (Run, Vec<Snapshot>) {
    let snapshots = run_with_edits(run);
    run.seek_to_step(run.get_step_count() * 2 / 3);
    let text = Experiment::new(run.clone(), ExperimentSource::default()).to_toml();
    (parse_experiment_run(&text), snapshots)
}

#[test]
fn every_model_has_an_example() {
    let has_example = |kind: ModelKind| examples::list_examples().iter().any(|example| example.model_kind == kind);
    let missing_kinds: Vec<_> = ModelKind::ALL.iter().copied().filter(|&kind| !has_example(kind)).collect();
    assert_eq!(missing_kinds, []);
}

#[test]
fn state_does_not_depend_on_step_partition() {
    for (name, initial_run) in iter_example_runs() {
        let step_limit = compute_step_limit(&initial_run);
        let mut batched_run = initial_run.clone().without_history();
        batched_run.seek_to_step(step_limit);
        let expected = capture_snapshot(&batched_run);
        for (seed, max_range_length) in [(1, 1), (2, 7), (3, 90)] {
            let mut run = initial_run.clone().without_history();
            let mut rng = SeededRng::new(seed);
            while run.get_step_count() < step_limit && run.can_step() {
                let range_length = 1 + rng.sample_index(max_range_length) as u64;
                run.seek_to_step(step_limit.min(run.get_step_count() + range_length));
            }
            assert_eq!(capture_snapshot(&run), expected, "{name}, in ranges of up to {max_range_length} steps");
        }
    }
}

#[test]
fn state_does_not_depend_on_simd_level() {
    for example in examples::list_examples() {
        // Loading is inside the closure because building a model can also run vectorized kernels.
        let compute_snapshot = || {
            let mut run = load_example_run(example.name, &[]);
            run.seek_to_step(compute_step_limit(&run));
            (capture_snapshot(&run), format!("{:?}", run.get_history()))
        };
        assert_eq!(run_with_baseline_simd(compute_snapshot), compute_snapshot(), "{}", example.name);
    }
}

#[test]
fn seeking_restores_edited_states_for_any_checkpoint_budget() {
    for (name, initial_run) in iter_example_runs() {
        for budget_bytes in [0, 3 * initial_run.get_model().serialize_state().len(), 1 << 26] {
            let mut run = initial_run.clone().with_checkpoint_budget(budget_bytes);
            let snapshots = run_with_edits(&mut run);
            let mut rng = SeededRng::new(5);
            for step in (0..8).map(|_| rng.sample_index(snapshots.len())).chain([snapshots.len() - 1]) {
                run.seek_to_step(step as u64);
                assert_eq!(capture_snapshot(&run), snapshots[step], "{name}, step {step}, budget {budget_bytes}");
            }
        }
    }
}

/// Advances `run` past its last recorded step.
fn resume_run(run: &mut Run) {
    run.seek_to_step(run.get_max_reached_step() + compute_step_limit(run));
}

#[test]
fn saved_run_resumes_with_identical_state_and_history() {
    for (name, mut run) in iter_example_runs() {
        let (mut reopened_run, _) = save_and_reopen(&mut run);
        assert_eq!(capture_snapshot(&reopened_run), capture_snapshot(&run), "{name}, after opening");
        resume_run(&mut run);
        resume_run(&mut reopened_run);
        assert_eq!(capture_snapshot(&reopened_run), capture_snapshot(&run), "{name}, after resuming");
        assert_eq!(format!("{:?}", reopened_run.get_history()), format!("{:?}", run.get_history()), "{name}");
    }
}

#[test]
fn saved_run_seeks_backward_with_identical_state() {
    for (name, mut run) in iter_example_runs() {
        let (mut reopened_run, snapshots) = save_and_reopen(&mut run);
        resume_run(&mut reopened_run);
        reopened_run.seek_to_step(1);
        assert_eq!(capture_snapshot(&reopened_run), snapshots[1], "{name}");
    }
}

#[test]
fn every_equation_evaluates_to_its_result() {
    for (name, mut run) in iter_example_runs() {
        let epoch_length = run.get_step_counter().get_epoch_length() as u64;
        let mut equation_count = 0;
        for step in (1..=6).chain([epoch_length, epoch_length + 1, 2 * epoch_length]) {
            run.seek_to_step(step);
            let explanation = run.get_last_transition().unwrap().build_explanation(DetailLimits::PANEL);
            for equation in explanation.phases.iter().flat_map(|phase| &phase.equations) {
                let actual = equation.expression.compute_value();
                let tolerance = 1e-9 * equation.result.abs().max(1.0);
                let is_close = (actual - equation.result).abs() <= tolerance;
                assert!(is_close, "{name}, step {step}: found {actual} for {equation:?}");
                equation_count += 1;
            }
        }
        assert_ne!(equation_count, 0, "{name} has no equations");
    }
}

/// Collects the texts of the summary, the controls and every available view. Panics if a figure is blank.
fn collect_view_texts(context: &ViewContext, example_name: &str) -> Vec<Text> {
    let model_views = views::get_model_views(context.get_config().model_kind);
    let groups = [
        SettingGroup::Data,
        SettingGroup::Network,
        SettingGroup::Learning,
        SettingGroup::StopCriteria,
        SettingGroup::Advanced,
    ];
    let mut controls: Vec<_> =
        groups.into_iter().flat_map(|group| (model_views.build_controls)(context, group)).collect();
    let mut texts = vec![(model_views.build_summary)(context)];
    for view in views::list_available_views(context) {
        controls.extend((view.build_toolbar)(context));
        texts.extend([view.get_title(), view.get_help_text()]);
        match (view.build_content)(context) {
            ViewContent::Figure(figure) => {
                let is_blank = figure.axes.is_none() && figure.marks.is_empty() && figure.caption.is_empty();
                assert!(!is_blank, "{example_name}: the view {} has no axes, marks or caption", view.name);
                texts.extend(figure.marks.into_iter().map(|mark| mark.tooltip).chain([figure.caption]));
            }
            ViewContent::Table(table) => texts.extend(table.column_headers.into_iter().chain([table.caption])),
        }
    }
    texts.extend(controls.into_iter().flat_map(|control| [control.label, control.help_text]));
    texts
}

#[test]
fn every_view_and_control_is_localized() {
    for (name, mut run) in iter_example_runs() {
        for step in [0, 5] {
            run.seek_to_step(step);
            let view_state = ViewState::default();
            let context = ViewContext { frame_size: [240.0, 160.0], ..ViewContext::new(&run, &view_state) };
            assert_fully_localized(&collect_view_texts(&context, name), name);
        }
    }
}

#[test]
fn every_setting_is_localized() {
    for spec in ModelKind::ALL.iter().flat_map(|kind| kind.iter_setting_specs()) {
        let mut texts = vec![spec.get_label(), spec.get_help_text()];
        texts.extend(spec.schema.list_choice_names().into_iter().map(|name| spec.get_choice_label(name)));
        assert_fully_localized(&texts, spec.key);
    }
}

#[test]
fn every_example_title_and_description_is_localized() {
    for example in examples::list_examples() {
        assert_fully_localized(&[example.get_title(), example.get_description()], example.name);
    }
}

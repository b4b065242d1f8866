//! The throughput of Hopfield networks and Boltzmann machines on one core: `cargo bench --bench recurrent`.

mod support;

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use neurostep::data::patterns::{encode_pattern, flip_random_bits, generate_random_pattern};
use neurostep::engine::Run;
use neurostep::math::random::SeededRng;
use neurostep::models::{AnyModel, Change, StateEdit};
use neurostep::settings::SettingValue;
use neurostep::views::{self, ViewContext, ViewState};

use support::{create_criterion, parse_run_without_history};

/// A Hopfield run on random patterns, and those patterns.
fn create_hopfield_run(unit_count: usize, pattern_count: usize, learning_rule: &str) -> (Run, Vec<Vec<bool>>) {
    let mut rng = SeededRng::new(1);
    let patterns: Vec<_> = (0..pattern_count).map(|_| generate_random_pattern(unit_count, &mut rng)).collect();
    let encoded_patterns: SettingValue = patterns.iter().map(|pattern| encode_pattern(pattern, -1.0)).collect();
    (
        parse_run_without_history(&format!("[hopfield]\nrule = '{learning_rule}'\npatterns = {encoded_patterns}")),
        patterns,
    )
}

fn recall_pattern(run: &Run, probe: &StateEdit) -> AnyModel {
    let mut model = run.get_model().clone();
    model.apply_state_edit(probe);
    model.reconcile_state_after_edit();
    model.run_steps(u64::MAX, None);
    model
}

/// Stores random patterns, then recalls each from a probe with a fifth of its units flipped.
fn measure_hopfield_recall(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("hopfield");
    for (unit_count, pattern_count) in [(1024, 50), (1000, 7), (4096, 200)] {
        let (run, patterns) = create_hopfield_run(unit_count, pattern_count, "hebb");
        let mut rng = SeededRng::new(2);
        let create_probe = |pattern: &Vec<bool>| {
            let outputs = encode_pattern(&flip_random_bits(pattern, 0.2, &mut rng), -1.0);
            StateEdit::SetValues(outputs.into_iter().enumerate().collect())
        };
        let probes: Vec<_> = patterns.iter().map(create_probe).collect();
        let is_recalled = |&(probe, pattern): &(&StateEdit, &Vec<bool>)| {
            recall_pattern(&run, probe).get_editable_values() == encode_pattern(pattern, -1.0)
        };
        let recalled_count = probes.iter().zip(&patterns).filter(is_recalled).count();

        let size = format!("{unit_count} units, {pattern_count} patterns");
        group.throughput(Throughput::Elements(1));
        group.bench_function(format!("store, {size}"), |bencher| {
            bencher.iter(|| AnyModel::from_config(run.get_config_at_current_step()));
        });
        group.throughput(Throughput::Elements(pattern_count as u64));
        group.bench_function(format!("recall, {size}, {recalled_count} exact"), |bencher| {
            bencher.iter(|| probes.iter().for_each(|probe| drop(black_box(recall_pattern(&run, probe)))));
        });
    }
    group.finish();
}

/// Dense weights of variance 1/N between ±1 spins at T = 1, converted to 0/1 units.
fn create_spin_glass_run(unit_count: usize, order: &str) -> Run {
    let mut rng = SeededRng::new(1);
    // Uniform weights in ±√(3/N) have variance 1/N, and the conversion to 0/1 units multiplies them by 4.
    let max_weight = 4.0 * (3.0 / unit_count as f64).sqrt();
    let samples: Vec<_> = (0..unit_count * unit_count).map(|_| rng.sample_range(-max_weight, max_weight)).collect();
    let get_weight = |i: usize, j: usize| if i == j { 0.0 } else { samples[i.min(j) * unit_count + i.max(j)] };
    let weights: Vec<Vec<_>> = (0..unit_count).map(|i| (0..unit_count).map(|j| get_weight(i, j)).collect()).collect();
    let thresholds: SettingValue = weights.iter().map(|row| row.iter().sum::<f64>() / 2.0).collect();
    let weights = SettingValue::from(weights);
    parse_run_without_history(&format!(
        "[boltzmann]\norder = '{order}'\nthresholds = {thresholds}\nweights = {weights}"
    ))
}

/// Reports unit updates per second.
fn measure_boltzmann_sampling(criterion: &mut Criterion) {
    const STEP_COUNT: u64 = 100_000;
    let mut group = criterion.benchmark_group("boltzmann");
    group.throughput(Throughput::Elements(STEP_COUNT));
    for (unit_count, order) in [(16, "cyclic"), (100, "cyclic"), (300, "cyclic"), (1024, "cyclic"), (100, "shuffled")] {
        let mut model = create_spin_glass_run(unit_count, order).get_model().clone();
        group.bench_function(format!("{unit_count} units, {order}"), |bencher| {
            bencher.iter(|| model.run_steps(STEP_COUNT, None));
        });
    }
    group.finish();
}

/// Times one edit of the largest pattern grid, and each of its views.
fn measure_pattern_editing(criterion: &mut Criterion) {
    for learning_rule in ["hebb", "projection"] {
        let mut group = criterion.benchmark_group(format!("64×64, 10 patterns, {learning_rule}"));
        let (run, _) = create_hopfield_run(4096, 10, learning_rule);
        let changes = [Change::EditState(StateEdit::SetValues(vec![(7, 1.0), (8, -1.0)]))];
        group.bench_function("edit", |bencher| bencher.iter(|| run.clone().apply_changes(&changes)));
        let view_state = ViewState::default();
        let context = ViewContext::new(&run, &view_state);
        for view in views::list_available_views(&context) {
            group.bench_function(view.name, |bencher| bencher.iter(|| (view.build_content)(&context)));
        }
        group.finish();
    }
}

criterion_group! {
    name = benches;
    config = create_criterion();
    targets = measure_hopfield_recall, measure_boltzmann_sampling, measure_pattern_editing
}
criterion_main!(benches);

//! Training throughput of each perceptron loop, in samples per second: `cargo bench --bench perceptron`.

mod support;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use neurostep::math::decimal::round_to_decimal_scale;
use neurostep::math::random::SeededRng;

use support::{create_criterion, parse_run_without_history};

const STEP_COUNT: u64 = 200_000;

/// The name, the number of samples, the inputs' decimal scale, and the settings that select the loop.
const CASES: [(&str, usize, f64, &str); 7] = [
    ("branching loop", 1000, 1e15, ""),
    ("branching loop, scaled integers", 1000, 1e2, ""),
    ("branching loop, 4,096 samples", 4096, 1e15, ""),
    ("branchless loop, 100,000 samples", 100_000, 1e15, ""),
    ("general step", 1000, 1e15, "batch = 2"),
    ("general step, 100,000 samples", 100_000, 1e15, "batch = 2"),
    ("general step, rationals", 20, 1e9, ""),
];

/// A `[data]` TOML table of uniform points on either side of a line, with every tenth label flipped.
fn format_data_toml(sample_count: usize, decimal_scale: f64) -> String {
    let mut rng = SeededRng::new(1);
    let mut sample_input = || round_to_decimal_scale(rng.sample_range(-1.0, 1.0), decimal_scale);
    let inputs: Vec<_> = (0..sample_count).map(|_| [sample_input(), sample_input()]).collect();
    let get_label = |(index, [x, y]): (usize, &[f64; 2])| if (x + y > 0.0) != (index % 10 == 0) { "A" } else { "B" };
    let labels: Vec<_> = inputs.iter().enumerate().map(get_label).collect();
    format!("[data]\ninputs = {inputs:?}\nlabels = {labels:?}")
}

fn measure_training(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("perceptron");
    group.throughput(Throughput::Elements(STEP_COUNT));
    for (name, sample_count, decimal_scale, settings) in CASES {
        let data_toml = format_data_toml(sample_count, decimal_scale);
        let mut model = parse_run_without_history(&format!("{data_toml}\n[perceptron]\nrate = 0.1\n{settings}"))
            .get_model()
            .clone();
        group.bench_function(name, |bencher| bencher.iter(|| model.run_steps(STEP_COUNT, None)));
    }
    group.finish();
}

criterion_group! { name = benches; config = create_criterion(); targets = measure_training }
criterion_main!(benches);

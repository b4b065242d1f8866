//! Backprop's throughput in training and in heat maps: `cargo bench --bench backprop`.

mod support;

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use neurostep::engine::Run;
use neurostep::figure::Bounds;
use neurostep::figure::contour::ScalarGrid;
use neurostep::models::backprop::Backprop;

use support::{create_criterion, parse_run_without_history};

/// Each method's name and settings.
const TRAINING_METHODS: [(&str, &str); 4] = [
    ("sgd", "order = 'cyclic'"),
    ("shuffled", "order = 'shuffled'"),
    ("momentum", "order = 'cyclic'\nmomentum = 0.5"),
    ("adam", "order = 'cyclic'\noptimizer = 'adam'"),
];

/// The activation, hidden layer sizes and batch size. Pairs such as `[8, 8]` and `[7, 9]` compare a common size with
/// a similar size that is not a multiple of the SIMD width.
const NETWORKS: [(&str, &str, usize); 12] = [
    ("sigmoid", "[4]", 1),
    ("sigmoid", "[5]", 1),
    ("sigmoid", "[50]", 1),
    ("sigmoid", "[53]", 1),
    ("sigmoid", "[200]", 1),
    ("sigmoid", "[2000]", 1),
    ("tanh", "[8, 8]", 1),
    ("tanh", "[7, 9]", 1),
    ("tanh", "[8, 8]", 10),
    ("tanh", "[7, 9]", 11),
    ("tanh", "[64, 64]", 32),
    ("tanh", "[63, 65]", 33),
];

fn create_circles_run(activation: &str, hidden_sizes: &str, batch_size: usize, settings: &str) -> Run {
    parse_run_without_history(&format!(
        "[data]\nshape = 'circles'\ncount = 1000\n[backprop]\nactivation = '{activation}'\noutput = '{activation}'\n\
         loss = 'squared'\nweights = 'uniform'\nrate = 0.003\nhidden = {hidden_sizes}\nbatch = {batch_size}\n{settings}"
    ))
}

/// Reports samples per second.
fn measure_training(criterion: &mut Criterion) {
    /// The approximate number of multiplications in one timed iteration.
    const MULTIPLICATIONS_PER_ITERATION: u64 = 20_000_000;
    let mut group = criterion.benchmark_group("training");
    for (activation, hidden_sizes, batch_size) in NETWORKS {
        for (method_name, settings) in TRAINING_METHODS {
            let mut run = create_circles_run(activation, hidden_sizes, batch_size, settings);
            let step_count = run.count_steps_in_multiplication_budget(MULTIPLICATIONS_PER_ITERATION);
            group.throughput(Throughput::Elements(step_count));
            group.bench_function(
                format!("{activation} {hidden_sizes}, batch {batch_size}, {method_name}"),
                |bencher| {
                    bencher.iter(|| run.seek_to_step(run.get_step_count() + step_count));
                },
            );
        }
    }
    group.finish();
}

/// Reports 256 × 256 heat maps per second.
fn measure_heat_maps(criterion: &mut Criterion) {
    const SIDE_LENGTH: usize = 256;
    const OUTPUT_LAYER: usize = 2;
    let mut group = criterion.benchmark_group("heat map");
    group.throughput(Throughput::Elements(1));
    for hidden_sizes in ["[8, 8]", "[7, 9]", "[64, 64]", "[63, 65]"] {
        let run = create_circles_run("tanh", hidden_sizes, 1, "");
        let instance = run.get_model().downcast_ref::<Backprop>().expect("the experiment must have a [backprop] table");
        let mut inputs = Vec::new();
        for position in ScalarGrid::iter_cell_centers(Bounds::from_center_size([0.0; 2], [2.0; 2]), [SIDE_LENGTH; 2]) {
            instance.model.append_network_inputs(&position, &mut inputs);
        }
        let mut heat_map = vec![0.0; SIDE_LENGTH * SIDE_LENGTH];
        group.bench_function(format!("tanh {hidden_sizes}"), |bencher| {
            bencher.iter(|| {
                instance.model.architecture.for_each_activation_block(&instance.state.weights, &inputs, &mut |block| {
                    let cells = &mut heat_map[block.first_sample_index..][..block.sample_count];
                    cells.copy_from_slice(block.get_unit_outputs(OUTPUT_LAYER, 0));
                });
                black_box(&heat_map);
            });
        });
    }
    group.finish();
}

criterion_group! { name = benches; config = create_criterion(); targets = measure_training, measure_heat_maps }
criterion_main!(benches);

//! Times each model's commands and views at 1× and 10× a typical size: `cargo bench --bench breadth [-- FILTER]`.
//!
//! Commands are timed once, as whole processes. Views, diagnostics and explanations are timed as the window's view
//! workers call them.

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use neurostep::data::patterns::{encode_pattern, generate_random_pattern};
use neurostep::experiment::{Experiment, Overrides};
use neurostep::explain::DetailLimits;
use neurostep::math::random::SeededRng;
use neurostep::settings::SettingValue;
use neurostep::views::{self, ViewContext, ViewState};

/// Each command's column heading and arguments.
const COMMANDS: [(&str, &str); 9] = [
    ("run", "run start.toml"),
    ("and save", "run start.toml --save saved.toml"),
    ("open", "inspect saved.toml"),
    ("explain", "explain start.toml --steps 1..3"),
    ("sweep", "sweep start.toml --vary seed=1,2,3,4"),
    ("CSV", "export saved.toml -o out.csv"),
    ("PNG", "export saved.toml -o out.png"),
    ("GIF", "export saved.toml -o out.gif"),
    ("report", "export saved.toml -o out.html"),
];

/// The name and experiment text of one workload for each model. `scale` multiplies the sizes.
fn build_workloads(scale: usize) -> Vec<(String, String)> {
    let point_count = 200 * scale;
    let unit_count = 100 * scale;
    let hidden_size = 8 * scale;
    let node_count = 16 * scale;
    let side_length = (unit_count as f64).sqrt().round() as usize;

    let mut rng = SeededRng::new(1);
    let mut generate_patterns = |pattern_count: usize, bit_count: usize| -> SettingValue {
        (0..pattern_count).map(|_| encode_pattern(&generate_random_pattern(bit_count, &mut rng), -1.0)).collect()
    };
    let hopfield_patterns = generate_patterns(4 * scale, unit_count);
    let hamming_patterns = generate_patterns(10 * scale, 35 * scale);
    let cities: SettingValue =
        (0..side_length).map(|_| vec![rng.sample_unit_interval(), rng.sample_unit_interval()]).collect();
    // Node numbers in `edges` are 1-based.
    let list_edges = |node: usize| [1, 3, 7].map(|offset| vec![node + 1, (node + offset) % node_count + 1]);
    let edges: SettingValue = (0..node_count).flat_map(list_edges).collect();
    let moons = format!("[data]\nshape = 'moons'\ncount = {point_count}\n[stop]\nepochs = 200");
    vec![
        (format!("perceptron, {point_count} points"), format!("{moons}\n[perceptron]")),
        (
            format!("backprop, {point_count} points, {hidden_size} hidden"),
            format!("{moons}\n[backprop]\nhidden = [{hidden_size}]"),
        ),
        (format!("hopfield, {unit_count} units"), format!("[hopfield]\npatterns = {hopfield_patterns}")),
        (format!("continuous, {side_length} cities"), format!("[continuous_hopfield]\ncities = {cities}")),
        (format!("boltzmann, {node_count} nodes"), format!("[boltzmann]\nedges = {edges}\ncooling = 0.99")),
        (format!("hamming, {} patterns", 10 * scale), format!("[hamming]\npatterns = {hamming_patterns}")),
        (
            format!("som, {point_count} points, {side_length}×{side_length}"),
            format!("{moons}\n[som]\nrows = {side_length}\ncolumns = {side_length}"),
        ),
    ]
}

fn measure_milliseconds<T>(operation: impl FnOnce() -> T) -> f64 {
    let start_time = Instant::now();
    black_box(operation());
    1e3 * start_time.elapsed().as_secs_f64()
}

fn run_command(working_directory: &Path, arguments: &str) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_neurostep"));
    command.args(arguments.split(' ')).current_dir(working_directory).stdout(Stdio::null());
    let output = command.output().expect("failed to start neurostep");
    assert!(output.status.success(), "`{arguments}` failed: {}", String::from_utf8_lossy(&output.stderr));
}

/// The time in milliseconds and the name of the slowest view, diagnostics pass or explanation of a saved run.
fn find_slowest_view(saved_path: &Path) -> (f64, &'static str) {
    let run = Experiment::open_path(saved_path, &Overrides::default()).expect("failed to open the saved run").run;
    let view_state = ViewState::default();
    let context = ViewContext::new(&run, &view_state);
    let mut timings = Vec::new();
    for view in views::list_available_views(&context) {
        timings.push((measure_milliseconds(|| (view.build_content)(&context)), view.name));
    }
    timings.push((measure_milliseconds(|| run.collect_diagnostics(context.cancellation_flag)), "diagnostics"));
    let explain_step = || run.get_last_transition().map(|step| step.build_explanation(DetailLimits::PANEL));
    timings.push((measure_milliseconds(explain_step), "equations"));
    timings.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("`timings` has at least two entries")
}

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("{:34}{}  slowest view", "milliseconds", COMMANDS.map(|(heading, _)| format!("{heading:>9}")).concat());
    let workloads = build_workloads(1).into_iter().zip(build_workloads(10)).flat_map(<[_; 2]>::from);
    for (name, experiment_text) in workloads.filter(|(name, _)| name.contains(&filter)) {
        let directory = tempfile::tempdir().expect("failed to create a temporary directory");
        std::fs::write(directory.path().join("start.toml"), experiment_text).expect("failed to write start.toml");
        let command_times =
            COMMANDS.map(|(_, arguments)| measure_milliseconds(|| run_command(directory.path(), arguments)));
        let command_columns = command_times.map(|time| format!("{time:9.0}")).concat();
        let (view_time, view_name) = find_slowest_view(&directory.path().join("saved.toml"));
        println!("{name:34}{command_columns}  {view_time:.1} {view_name}");
    }
}

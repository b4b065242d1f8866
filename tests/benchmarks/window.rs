//! Frame times, seek times and memory use: `cargo bench --bench window [-- FILTER]`. It needs no display.
//!
//! A frame is the UI thread's layout and tessellation at 1366×768, 60 times a second.

use std::time::{Duration, Instant};

use eframe::egui::{self, Event, Key, Modifiers, RawInput, Rect, vec2};
use neurostep::app::{App, Preferences};
use neurostep::engine::Run;
use neurostep::experiment::{Experiment, Overrides};
use neurostep::math::random::SeededRng;
use neurostep::models::ModelKind;
use neurostep::settings::SettingValue;
use neurostep::views::get_model_views;

const FRAME_INTERVAL: Duration = Duration::from_micros(16_667);
const FRAMES_PER_SECOND: usize = 60;

/// The total time for which this thread has waited to be scheduled; 0 except on Linux.
fn read_scheduler_wait_time() -> Duration {
    let statistics = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    Duration::from_nanos(statistics.split(' ').nth(1).and_then(|field| field.parse().ok()).unwrap_or(0))
}

fn to_milliseconds(duration: Duration) -> f64 {
    1e3 * duration.as_secs_f64()
}

struct FrameTiming {
    /// `elapsed_time` without the time spent waiting to be scheduled.
    busy_time: Duration,
    elapsed_time: Duration,
}

struct HeadlessWindow {
    context: egui::Context,
    app: App,
    start_time: Instant,
}

impl HeadlessWindow {
    fn new(experiment: Experiment) -> Self {
        let context = egui::Context::default();
        let app = App::new(&context, Some(experiment), Preferences::default());
        Self { context, app, start_time: Instant::now() }
    }

    fn get_step_count(&self) -> u64 {
        self.app.get_run().get_step_count()
    }

    /// Runs one frame with `keys` pressed, then sleeps until the next one is due.
    fn run_frame(&mut self, keys: &[Key]) -> FrameTiming {
        let initial_wait_time = read_scheduler_wait_time();
        let frame_start_time = Instant::now();
        let create_key_event = |&key: &Key| Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(egui::Pos2::ZERO, vec2(1366.0, 768.0))),
            time: Some(self.start_time.elapsed().as_secs_f64()),
            events: keys.iter().map(create_key_event).collect(),
            ..RawInput::default()
        };
        let mut output = self.context.run_ui(input, |ui| self.app.show_frame(ui));
        output.textures_delta.clear();
        std::hint::black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
        let elapsed_time = frame_start_time.elapsed();
        let busy_time = elapsed_time.saturating_sub(read_scheduler_wait_time() - initial_wait_time);
        std::thread::sleep(FRAME_INTERVAL.saturating_sub(elapsed_time));
        FrameTiming { busy_time, elapsed_time }
    }

    /// Plays at unlimited speed for `frame_count` frames, restarting a run that stops.
    fn play_frames(&mut self, frame_count: usize) -> Vec<FrameTiming> {
        const SPEED_LEVEL_COUNT: usize = 14;
        const RESTART_INTERVAL_FRAMES: usize = 8;
        for _ in 0..SPEED_LEVEL_COUNT {
            self.run_frame(&[Key::ArrowUp]);
        }
        self.run_frame(&[Key::Space]);
        let play_frame = |frame_index: usize| {
            let should_restart =
                (frame_index + 1).is_multiple_of(RESTART_INTERVAL_FRAMES) && !self.app.get_run().can_step();
            self.run_frame(if should_restart { &[Key::Space] } else { &[] })
        };
        (0..frame_count).map(play_frame).collect()
    }

    /// Pauses, and returns the 1-based number of the last frame in which the step count changes.
    fn count_frames_to_pause(&mut self) -> usize {
        self.run_frame(&[Key::Space]);
        let mut step_counts = vec![self.get_step_count()];
        for _ in 0..10 {
            self.run_frame(&[]);
            step_counts.push(self.get_step_count());
        }
        step_counts.array_windows().rposition(|[before, after]| before != after).map_or(1, |index| index + 1)
    }
}

fn create_no_step_limit_overrides() -> Overrides {
    let settings = ["stop.epochs", "stop.steps"].map(|key| (key.into(), SettingValue::from(1e15)));
    Overrides { model: None, settings: settings.into() }
}

fn load_example(name: &str) -> Experiment {
    Experiment::open_path(name.as_ref(), &create_no_step_limit_overrides()).expect("failed to open a built-in example")
}

fn parse_experiment(text: &str) -> Experiment {
    Experiment::parse_toml(text, &create_no_step_limit_overrides()).expect("invalid benchmark experiment")
}

fn create_moons_experiment(point_count: usize, model_toml: &str) -> Experiment {
    parse_experiment(&format!("[data]\nshape = 'moons'\ncount = {point_count}\nnoise = 0.2\n{model_toml}"))
}

/// Each model at a typical size, followed by large cases.
fn build_workloads() -> Vec<(&'static str, Experiment)> {
    let mut workloads = Vec::new();
    for &kind in ModelKind::ALL {
        let experiment = if kind.is_supervised() {
            create_moons_experiment(100, &format!("[{}]", kind.as_str()))
        } else {
            load_example(get_model_views(kind).default_example)
        };
        workloads.push((kind.as_str(), experiment));
    }
    let mut rng = SeededRng::new(1);
    let [first, second, third, probe]: [SettingValue; 4] =
        std::array::from_fn(|_| (0..4096).map(|_| if rng.sample_unit_interval() < 0.5 { 1 } else { -1 }).collect());
    let large_hopfield = format!("[hopfield]\npatterns = [{first}, {second}, {third}]\nstart = {probe}");
    workloads.extend([
        ("perceptron, 100,000 points", create_moons_experiment(100_000, "[perceptron]")),
        ("backprop, 1,000 points", create_moons_experiment(1000, "[backprop]")),
        ("backprop, 100,000 points", create_moons_experiment(100_000, "[backprop]")),
        ("backprop, 200 hidden", create_moons_experiment(100, "[backprop]\nhidden = [200]")),
        ("som, 100,000 points", create_moons_experiment(100_000, "[som]")),
        ("hopfield, 64×64", parse_experiment(&large_hopfield)),
    ]);
    workloads
}

/// Steps per second without a window or metric history, as in `neurostep run`.
fn measure_steps_per_second_without_window(run: &Run) -> f64 {
    let mut run = run.clone().without_history();
    let start_time = Instant::now();
    while start_time.elapsed().as_secs() < 2 && run.can_step() {
        run.run_steps(run.count_steps_in_multiplication_budget(50_000_000));
    }
    run.get_step_count() as f64 / start_time.elapsed().as_secs_f64()
}

/// The median and the 99th percentile, in milliseconds.
fn format_percentiles(durations: impl Iterator<Item = Duration>) -> String {
    let mut durations: Vec<_> = durations.collect();
    durations.sort();
    let [median, tail] = [50, 99].map(|percentile| to_milliseconds(durations[durations.len() * percentile / 100]));
    format!("{median:6.1} {tail:6.1}")
}

fn report_frame_times(filter: &str) {
    println!("{:28} busy: median    99%  elapsed: median    99%  of command  pause frames", "unlimited speed, in ms");
    for (name, experiment) in build_workloads().into_iter().filter(|(name, _)| name.contains(filter)) {
        let cli_steps_per_second = measure_steps_per_second_without_window(&experiment.run);
        let mut window = HeadlessWindow::new(experiment);
        let mut timings = window.play_frames(2 * FRAMES_PER_SECOND);
        let mut relative_rate = "ends".to_string();
        let mut pause_frame_count = "-".to_string();
        let initial_step_count = window.get_step_count();
        if window.app.get_run().can_step() && initial_step_count > 10_000 {
            let start_time = Instant::now();
            timings.extend((0..4 * FRAMES_PER_SECOND).map(|_| window.run_frame(&[])));
            let step_count = window.get_step_count().saturating_sub(initial_step_count);
            let window_steps_per_second = step_count as f64 / start_time.elapsed().as_secs_f64();
            relative_rate = format!("{:.0}%", 100.0 * window_steps_per_second / cli_steps_per_second);
            pause_frame_count = window.count_frames_to_pause().to_string();
        }
        let busy_times = format_percentiles(timings.iter().map(|timing| timing.busy_time));
        let elapsed_times = format_percentiles(timings.iter().map(|timing| timing.elapsed_time));
        println!("{name:28} {busy_times:>19} {elapsed_times:>23} {relative_rate:>11} {pause_frame_count:>13}");
    }
}

fn report_seek_times() {
    const STEP_COUNT: u64 = 100_000_000;
    const LONG_RUNNING_WORKLOADS: [&str; 4] = ["perceptron", "backprop", "boltzmann", "som"];
    for (name, experiment) in build_workloads().into_iter().filter(|(name, _)| LONG_RUNNING_WORKLOADS.contains(name)) {
        let mut run = experiment.run;
        run.run_steps(STEP_COUNT);
        let mut measure_seek = |step: u64| {
            let start_time = Instant::now();
            run.seek_to_step(step);
            to_milliseconds(start_time.elapsed())
        };
        let mut rng = SeededRng::new(1);
        let mut max_seek_time = 0f64;
        let mut max_step_back_time = 0f64;
        for _ in 0..100 {
            let step = 100 + rng.sample_index(STEP_COUNT as usize - 100) as u64;
            max_seek_time = max_seek_time.max(measure_seek(step));
            for offset in 1..=50 {
                max_step_back_time = max_step_back_time.max(measure_seek(step - offset));
            }
        }
        let max_reached_step = run.get_max_reached_step();
        println!(
            "{name:12} {max_reached_step} steps: slowest seek {max_seek_time:.1} ms, slowest step back {max_step_back_time:.1} ms"
        );
    }
}

/// Prints the resident set size once a minute for ten minutes. Linux only.
fn report_memory_use() {
    let mut window = HeadlessWindow::new(load_example("xor"));
    window.play_frames(0);
    for minute in 1..=10 {
        for _ in 0..60 * FRAMES_PER_SECOND {
            window.run_frame(&[]);
        }
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let resident_size = status.lines().find(|line| line.starts_with("VmRSS")).unwrap_or_default();
        println!("minute {minute}: {} steps, {resident_size}", window.get_step_count());
    }
}

fn main() {
    match std::env::args().skip(1).find(|argument| !argument.starts_with('-')).as_deref() {
        Some("memory") => report_memory_use(),
        Some("rewind") => report_seek_times(),
        Some(filter) => report_frame_times(filter),
        None => {
            report_frame_times("");
            report_seek_times();
        }
    }
}

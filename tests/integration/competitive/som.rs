//! The SOM's update rule against a reference implementation, its grid, its schedule, and input validation.

use neurostep::engine::Run;
use neurostep::explain::DetailLimits;
use neurostep::math::simd::run_with_baseline_simd;
use neurostep::models::som::{Grid, Topology};
use neurostep::models::{Change, StateEdit};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::{
    assert_close, assert_contains_all, create_proptest_config, get_parse_error, get_result_f64, get_result_value,
    load_example_run, parse_experiment_run, run_to_completion,
};

type Matrix = Vec<Vec<f64>>;

const SAMPLE_COUNT: usize = 7;
const EPOCH_COUNT: usize = 3;
const DECAY_EPOCH_COUNT: usize = 2;
/// Slightly above √2, so that diagonal neighbors of a rectangular grid are adjacent.
const MAX_ADJACENT_DISTANCE: f64 = 1.42;

fn compute_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

/// The unit indices in order of increasing distance from the input `x`.
fn sort_units_by_distance(weights: &Matrix, x: &[f64]) -> Vec<usize> {
    let mut units = Vec::from_iter(0..weights.len());
    units.sort_by(|&a, &b| compute_distance(&weights[a], x).total_cmp(&compute_distance(&weights[b], x)));
    units
}

/// The value at `step` of a parameter with the schedule `decay`. `factor` applies only to `per-epoch`.
fn compute_decayed_value(decay: &str, [initial_value, final_value, factor]: [f64; 3], step: usize) -> f64 {
    let fraction = (step as f64 / (DECAY_EPOCH_COUNT * SAMPLE_COUNT) as f64).min(1.0);
    match decay {
        "none" => initial_value,
        "linear" => initial_value * (1.0 - fraction) + final_value * fraction,
        "exponential" => initial_value * (final_value / initial_value).powf(fraction),
        "inverse" => 1.0 / ((1.0 - fraction) / initial_value + fraction / final_value),
        _ => initial_value * factor.powi((step / SAMPLE_COUNT) as i32),
    }
}

#[derive(Debug)]
struct MapCase {
    row_count: usize,
    column_count: usize,
    samples: Matrix,
    initial_weights: Matrix,
}

impl MapCase {
    /// The grid distance between the units `a` and `b`, from plane geometry instead of the program's lookup tables.
    fn compute_grid_distance(&self, topology: &str, a: usize, b: usize) -> f64 {
        let get_position = |unit: usize| {
            let row = (unit / self.column_count) as f64;
            let column = (unit % self.column_count) as f64;
            if topology == "hexagonal" { [column + row % 2.0 / 2.0, row * 3f64.sqrt() / 2.0] } else { [column, row] }
        };
        match topology {
            "chain" => a.abs_diff(b) as f64,
            "ring" => a.abs_diff(b).min(self.row_count * self.column_count - a.abs_diff(b)) as f64,
            _ => compute_distance(&get_position(a), &get_position(b)),
        }
    }

    fn create_run(&self, topology: &str, neighborhood: &str, decay: &str) -> Run {
        let Self { row_count, column_count, samples, initial_weights } = self;
        parse_experiment_run(&format!(
            "format = 1\n[data]\ninputs = {samples:?}\n[stop]\nepochs = {EPOCH_COUNT}
            [som]\nweights = {initial_weights:?}\nrows = {row_count}\ncolumns = {column_count}
            topology = '{topology}'\nneighbourhood = '{neighborhood}'
            decay = '{decay}'\ndecay_epochs = {DECAY_EPOCH_COUNT}
            rate = 0.4\nfinal_rate = 0.1\nrate_factor = 0.5
            radius = 2.3\nfinal_radius = 0.45\nradius_factor = 0.7"
        ))
    }

    /// The reference implementation of the run that [`Self::create_run`] returns.
    fn compute_final_weights(&self, topology: &str, neighborhood: &str, decay: &str) -> Matrix {
        let mut weights = self.initial_weights.clone();
        for (step, x) in self.samples.iter().cycle().take(EPOCH_COUNT * SAMPLE_COUNT).enumerate() {
            let rate = compute_decayed_value(decay, [0.4, 0.1, 0.5], step);
            let radius = compute_decayed_value(decay, [2.3, 0.45, 0.7], step);
            let winner = sort_units_by_distance(&weights, x)[0];
            for (unit, w) in weights.iter_mut().enumerate() {
                let d = self.compute_grid_distance(topology, winner, unit);
                let h = match neighborhood {
                    "bubble" => f64::from(d <= radius),
                    _ => (-d * d / (2.0 * radius * radius)).exp(),
                };
                w.iter_mut().zip(x).for_each(|(w, x)| *w += rate * h * (x - *w));
            }
        }
        weights
    }

    /// Returns the quantization error and the topographic error of `weights`.
    fn compute_errors(&self, topology: &str, weights: &Matrix) -> [f64; 2] {
        let mut distance_sum = 0.0;
        let mut non_adjacent_count = 0;
        for x in &self.samples {
            let units = sort_units_by_distance(weights, x);
            distance_sum += compute_distance(x, &weights[units[0]]);
            let grid_distance = self.compute_grid_distance(topology, units[0], units[1]);
            non_adjacent_count += u32::from(grid_distance > MAX_ADJACENT_DISTANCE);
        }
        [distance_sum, f64::from(non_adjacent_count)].map(|sum| sum / SAMPLE_COUNT as f64)
    }
}

fn generate_map_case() -> impl Strategy<Value = MapCase> {
    (1..=10usize, 2..=19usize, 1..=5usize).prop_flat_map(|(row_count, column_count, input_count)| {
        let generate_rows = |count: usize| vec(vec(0.0..1.0, input_count), count);
        (generate_rows(SAMPLE_COUNT), generate_rows(row_count * column_count))
            .prop_map(move |(samples, initial_weights)| MapCase { row_count, column_count, samples, initial_weights })
    })
}

/// Every combination of topology, neighborhood and decay.
fn list_setting_combinations() -> Vec<[&'static str; 3]> {
    let mut combinations = Vec::new();
    for topology in ["rectangular", "hexagonal", "chain", "ring"] {
        for neighborhood in ["gaussian", "bubble"] {
            for decay in ["none", "linear", "exponential", "inverse", "per-epoch"] {
                combinations.push([topology, neighborhood, decay]);
            }
        }
    }
    combinations
}

proptest! {
    #![proptest_config(create_proptest_config(16))]

    #[test]
    fn weights_and_errors_match_reference_implementation(case in generate_map_case()) {
        for settings @ [topology, neighborhood, decay] in list_setting_combinations() {
            let run = run_to_completion(case.create_run(topology, neighborhood, decay));
            let expected_weights = case.compute_final_weights(topology, neighborhood, decay);
            let actual_weights: Matrix = get_result_value(&run, "weights");
            let distance = compute_distance(&actual_weights.concat(), &expected_weights.concat());
            prop_assert!(distance < 1e-12, "{settings:?}: expected {expected_weights:?}, found {actual_weights:?}");

            let [quantization_error, topographic_error] = case.compute_errors(topology, &expected_weights);
            assert_close(get_result_f64(&run, "quantization_error"), quantization_error, 1e-12);
            prop_assert_eq!(get_result_f64(&run, "topographic_error"), topographic_error, "{:?}", settings);
        }
    }

    #[test]
    fn every_equation_evaluates_to_its_result(case in generate_map_case()) {
        for settings @ [topology, neighborhood, decay] in list_setting_combinations() {
            let mut run = case.create_run(topology, neighborhood, decay);
            for _ in 0..EPOCH_COUNT * SAMPLE_COUNT {
                run.run_steps(1);
                let explanation = run.get_last_transition().unwrap().build_explanation(DetailLimits::PANEL);
                for equation in explanation.phases.iter().flat_map(|phase| &phase.equations) {
                    let actual = equation.expression.compute_value();
                    prop_assert!((actual - equation.result).abs() < 1e-12, "{settings:?}: {actual} for {equation:?}");
                }
            }
        }
    }
}

#[test]
fn interior_unit_of_non_square_hexagonal_grid_has_six_neighbors() {
    let grid = Grid { topology: Topology::Hexagonal, row_count: 4, column_count: 7 };
    for (unit, expected) in [(10, [3, 4, 9, 11, 17, 18]), (17, [9, 10, 16, 18, 23, 24])] {
        let filter_other_units = |predicate: &dyn Fn(usize) -> bool| -> Vec<_> {
            (0..28).filter(|&other| other != unit && predicate(other)).collect()
        };
        let has_edge = |other: usize| grid.iter_edges().any(|edge| edge == [unit.min(other), unit.max(other)]);
        assert_eq!(filter_other_units(&|other| grid.compute_distance_squared(unit, other) == 1.0), expected);
        assert_eq!(filter_other_units(&|other| grid.are_adjacent(unit, other)), expected);
        assert_eq!(filter_other_units(&has_edge), expected);
    }
}

#[test]
fn weights_match_expected_digest_at_every_simd_level() {
    const EXPECTED_DIGEST: u64 = 10_543_954_529_261_475_231;
    let settings = [
        "som.topology=hexagonal",
        "som.rows=5",
        "som.columns=11",
        "som.rate=0.5",
        "som.radius=4",
        "som.final_rate=0.05",
        "som.final_radius=0.3",
        "som.decay=exponential",
        "som.start=centre",
        "stop.steps=700",
    ];
    let compute_digest = || {
        let run = run_to_completion(load_example_run("som-iris", &settings).without_history());
        let weights = run.get_model().get_editable_values();
        weights.iter().fold(0u64, |digest, weight| digest.rotate_left(7) ^ weight.to_bits())
    };
    assert_eq!(compute_digest(), EXPECTED_DIGEST);
    assert_eq!(run_with_baseline_simd(compute_digest), EXPECTED_DIGEST);
}

#[test]
fn textbook_example_has_expected_weights_and_halved_rate_after_one_epoch() {
    let run = run_to_completion(load_example_run("som-by-hand", &["stop.epochs=1"]));
    let expected = [0.032, 0.096, 0.68, 0.984, 0.968, 0.304, 0.112, 0.048];
    let actual = run.get_model().get_editable_values();
    assert!(compute_distance(&actual, &expected) < 1e-12, "expected {expected:?}, found {actual:?}");
    assert_eq!(get_result_f64(&run, "rate"), 0.3);
}

#[test]
fn lowest_unit_index_wins_tie() {
    let weights = [vec![vec![5.0]; 9], vec![vec![1.0], vec![-1.0]], vec![vec![1.0]; 9]].concat();
    let run = parse_experiment_run(&format!("format = 1\n[data]\ninputs = [[0]]\n[som]\nweights = {weights:?}"));
    assert_eq!(get_result_value::<Vec<usize>>(&run, "winners"), [9]);
}

#[test]
fn radius_reaches_final_value_at_limit_and_keeps_it_when_limit_is_extended() {
    for limit_setting in ["stop.steps=333", "stop.epochs=2"] {
        let mut run = load_example_run("som-square", &[limit_setting, "som.final_radius=0.5"]);
        let step_limit =
            run.get_config_after_all_edits().get_stop_criteria().count_remaining_steps(run.get_step_counter());
        run.run_steps(step_limit - 1);
        let radius = get_result_f64(&run, "radius");
        assert!(radius > 0.5, "{limit_setting}: the radius was already {radius} one step before the limit");

        run.run_until_stopped();
        let new_limits =
            run.get_config_after_all_edits().get_stop_criteria().extend_limits(run.get_step_counter(), false);
        let changes: Vec<_> = new_limits.into_iter().map(|(key, value)| Change::set_setting(key, value)).collect();
        run.apply_changes(&changes).unwrap();
        run.run_steps(10);
        assert_eq!((run.get_stop_reason(), get_result_f64(&run, "radius")), (None, 0.5), "{limit_setting}");
    }
}

#[test]
fn weight_edit_at_step_0_changes_no_other_setting() {
    let format_other_settings = |run: &Run| {
        let settings = run.get_config_at_current_step().resolved_settings.iter_entries();
        format!("{:?}", settings.filter(|(key, _)| *key != "som.weights").collect::<Vec<_>>())
    };
    let mut run = load_example_run("som-square", &[]);
    let expected = format_other_settings(&run);
    run.apply_changes(&[Change::EditState(StateEdit::SetValues(vec![(3, 0.75)]))]).unwrap();
    assert_eq!(run.get_model().get_editable_values()[3], 0.75);
    assert_eq!(format_other_settings(&run), expected);
}

#[test]
fn invalid_setting_error_names_its_key_and_cause() {
    for (settings_toml, key, cause) in [
        ("rows = 300\ncolumns = 301", "som.columns", "65,536"),
        ("rows = 2\ncolumns = 2\nweights = [[0, 0]]", "som.weights", "4 units"),
        ("weights = []", "som.weights", "1 unit"),
        ("weights = [[0, 0], [1]]", "som.weights", "2 values"),
        ("final_radius = 0", "som.final_radius", "never reaches 0"),
        ("rate = 1.5", "som.rate", "0 to 1"),
        ("order = [3]", "som.order", "1 to 1"),
    ] {
        let error = get_parse_error(&format!("format = 1\n[data]\ninputs = [[0, 1]]\n[som]\n{settings_toml}"));
        assert_contains_all(error, &[key, cause]);
    }
}

//! Sampling, simulated annealing and input validation of the Boltzmann machine.

use neurostep::engine::Run;
use neurostep::math::dot;
use neurostep::math::random::SeededRng;
use neurostep::math::simd::run_with_baseline_simd;
use neurostep::models::Change;
use neurostep::models::boltzmann::{Boltzmann, compute_on_probability};
use neurostep::models::common::recurrent::landscape::decode_state_index;

use super::{Matrix, assert_rejected_with_key, create_run_from_weights, map_diagonal, symmetrize_matrix};
use crate::support::{
    NO_DIAGNOSTICS, apply_first_fix, assert_close, get_model_instance, get_result_f64, list_diagnostic_codes,
    load_example_run, parse_experiment_run, run_to_completion,
};

/// Symmetric weights with a zero diagonal, and thresholds, all uniform in −1…1.
struct RandomProblem {
    weights: Matrix,
    thresholds: Vec<f64>,
}

impl RandomProblem {
    fn new(unit_count: usize, seed: u64) -> Self {
        let mut rng = SeededRng::from_seed_and_stream(seed, 7);
        let mut sample_row = || (0..unit_count).map(|_| rng.sample_range(-1.0, 1.0)).collect::<Vec<_>>();
        let matrix = (0..unit_count).map(|_| sample_row()).collect();
        Self { weights: map_diagonal(symmetrize_matrix(matrix), |_| 0.0), thresholds: sample_row() }
    }

    fn create_run(&self, seed: u64, extra_toml: &str) -> Run {
        create_run_from_weights("boltzmann", seed, &self.weights, &self.thresholds, extra_toml).without_history()
    }

    /// Enumerates all states. A state's energy is that of the state without its last active unit, minus that
    /// unit's net input.
    fn compute_min_energy(&self) -> f64 {
        let mut energies = vec![0.0];
        for (unit, row) in self.weights.iter().enumerate() {
            let mut net_inputs = vec![-self.thresholds[unit]];
            for weight in &row[..unit] {
                net_inputs.extend(net_inputs.clone().into_iter().map(|net_input| net_input + weight));
            }
            energies.extend(energies.clone().into_iter().zip(net_inputs).map(|(energy, net_input)| energy - net_input));
        }
        energies.into_iter().fold(0.0, f64::min)
    }
}

/// A finished run at a constant temperature that is high enough for more than 10,000 flips.
fn run_at_high_temperature() -> Run {
    run_to_completion(RandomProblem::new(45, 9).create_run(1, "temperature = 2"))
}

#[test]
fn annealing_finds_optimum_more_often_than_greedy_descent() {
    let mut annealing_success_count = 0;
    let mut descent_success_count = 0;
    for seed in 1..=100 {
        let problem = RandomProblem::new(16, seed);
        let run = run_to_completion(problem.create_run(seed, "temperature = 1\ncooling = 0.99\n[stop]\nepochs = 500"));
        let instance = get_model_instance::<Boltzmann>(&run);
        let optimal_energy_threshold = problem.compute_min_energy() + 1e-9;
        annealing_success_count +=
            usize::from(instance.model.get_best_visited_solution(&instance.state).energy < optimal_energy_threshold);
        descent_success_count += usize::from(instance.model.get_greedy_solution().energy < optimal_energy_threshold);
    }
    println!("annealing {annealing_success_count}, descent {descent_success_count}");
    assert!(annealing_success_count >= 95, "expected at least 95 successes, found {annealing_success_count}");
    assert!(descent_success_count < 80, "expected fewer than 80 successes, found {descent_success_count}");
}

#[test]
fn optimal_solution_matches_exhaustive_search() {
    for seed in 1..=5 {
        let problem = RandomProblem::new(16, seed);
        let run = problem.create_run(seed, "");
        let optimum = get_model_instance::<Boltzmann>(&run).model.get_optimal_solution().unwrap();
        assert_close(optimum.energy, problem.compute_min_energy(), 1e-9);
    }
}

#[test]
fn every_step_matches_reference_update_rule() {
    let problem = RandomProblem::new(19, 3);
    let mut run = problem.create_run(3, "temperature = 3\ncooling = 0.98");
    for step in 1..=4000 {
        let x = run.get_model().get_editable_values();
        let temperature = get_model_instance::<Boltzmann>(&run).state.temperature;
        run.run_steps(1);
        let unit = run.get_last_transition().unwrap().get_sample_or_unit_index();
        let instance = get_model_instance::<Boltzmann>(&run);
        let scratch = &instance.scratch;
        assert_close(scratch.net_input, dot(&problem.weights[unit], &x) - problem.thresholds[unit], 1e-12);
        let expected = scratch.uniform_sample < compute_on_probability(scratch.net_input, temperature);
        assert_eq!(instance.state.unit_states[unit], expected, "step {step}");
    }
}

#[test]
fn state_after_many_flips_does_not_depend_on_simd_level() {
    let compute_state = || run_at_high_temperature().get_model().serialize_state();
    assert_eq!(run_with_baseline_simd(compute_state), compute_state());
}

#[test]
fn net_input_cache_is_bit_identical_to_recomputation_after_many_flips() {
    let run = run_at_high_temperature();
    let instance = get_model_instance::<Boltzmann>(&run);
    let flip_count = instance.state.flip_count;
    assert!(flip_count > 10_000, "expected more than 10,000 flips, found {flip_count}");
    let expected = instance.model.net_input_evaluator.build_net_input_cache(&instance.state.unit_states);
    assert_eq!(format!("{:?}", instance.scratch.net_input_cache), format!("{expected:?}"));
}

#[test]
fn score_equals_objective_formula_in_every_state() {
    type Objective = fn(&[f64]) -> f64;
    let cases: [(&str, Objective); 3] = [
        ("-x1^2 + 2x1*x3 - 1e-1 x2 + 3", |x| -x[0] + 2.0 * x[0] * x[2] - 0.1 * x[1] + 3.0),
        ("(x1 + 2 x2 - X_3 - 1.5)^2 / 4", |x| (x[0] + 2.0 * x[1] - x[2] - 1.5).powi(2) / 4.0),
        ("x₁x₂ − (1-x3)(1 - x1) - 2*-x2", |x| x[0] * x[1] - (1.0 - x[2]) * (1.0 - x[0]) + 2.0 * x[1]),
    ];
    for (formula, evaluate_objective) in cases {
        let run = parse_experiment_run(&format!("[boltzmann]\nobjective = '{formula}'"));
        let model = &get_model_instance::<Boltzmann>(&run).model;
        for state in (0..8).map(|index| decode_state_index(index, 3)) {
            let x: Vec<_> = state.iter().map(|&is_on| f64::from(is_on)).collect();
            let actual = model.problem.compute_score(model.create_solution(&state).energy);
            let expected = evaluate_objective(&x);
            assert!((actual - expected).abs() < 1e-12, "{formula} at {x:?}: expected {expected}, found {actual}");
        }
    }
}

#[test]
fn max_cut_of_five_node_cycle_omits_lightest_edge() {
    let run = parse_experiment_run("[boltzmann]\nedges = [[1, 2, 2], [2, 3, 3], [3, 4, 0.5], [4, 5], [5, 1]]");
    assert_eq!(get_result_f64(&run_to_completion(run), "best_cut"), 7.0);
}

#[test]
fn annealing_escapes_local_minimum_of_greedy_descent() {
    for name in ["local-minimum", "max-cut"] {
        let run = run_to_completion(load_example_run(name, &[]));
        let energy = get_result_f64(&run, "energy");
        let descent_energy = get_result_f64(&run, "descent_energy");
        assert_eq!(energy, get_result_f64(&run, "lowest_energy"), "{name}");
        assert!(descent_energy > energy, "{name}: descent_energy {descent_energy} does not exceed energy {energy}");
        assert_eq!(list_diagnostic_codes(&run), NO_DIAGNOSTICS, "{name}");
    }
}

#[test]
fn quenching_reports_missed_optimum_until_fix_is_applied() {
    let run = run_to_completion(load_example_run("quench", &[]));
    assert_eq!(list_diagnostic_codes(&run), ["missed-optimum"]);
    assert_eq!(list_diagnostic_codes(&run_to_completion(apply_first_fix(run))), NO_DIAGNOSTICS);
}

#[test]
fn state_frequencies_follow_temperature_changed_during_run() {
    const TEMPERATURE: f64 = 0.4;
    let mut run = load_example_run("thermal-equilibrium", &["boltzmann.cooling=0.9"]);
    run.run_steps(300);
    let changes =
        [Change::set_setting("boltzmann.temperature", TEMPERATURE), Change::set_setting("boltzmann.cooling", 1)];
    run.apply_changes(&changes).unwrap();
    run.run_until_stopped();
    let instance = get_model_instance::<Boltzmann>(&run);
    let frequencies = instance.state.compute_state_frequencies().unwrap();
    let probabilities = instance.model.compute_equilibrium_distribution(TEMPERATURE).unwrap();
    for (&frequency, &probability) in frequencies.iter().zip(&probabilities) {
        assert_close(frequency, probability, 0.01);
    }
}

#[test]
fn invalid_setting_error_names_its_key() {
    let deeply_nested_objective = format!("objective = '{}x1'", "(".repeat(900));
    let cases = [
        ("weights = [[0, 1], [2, 0]]", "weights"),
        ("weights = [[1, 1], [1, 0]]", "weights"),
        ("weights = [[0, 1], [1, 0]]\nstart = [1, -1]", "start"),
        ("objective = 'x1'\nthresholds = [1]", "thresholds"),
        ("objective = 'x1 x2 x3'", "objective"),
        ("objective = 'x0 + 1'", "objective"),
        ("objective = 'x1 +'", "objective"),
        ("objective = 'x1 / 0'", "objective"),
        ("objective = 'x5000'", "objective"),
        (&deeply_nested_objective, "objective"),
        ("edges = [[1, 1]]", "edges"),
        ("edges = [[1, 3]]\nnodes = [[0, 0], [1, 1]]", "edges"),
        ("temperature = 0", "temperature"),
    ];
    assert_rejected_with_key("boltzmann", &cases);
}

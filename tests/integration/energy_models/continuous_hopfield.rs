//! Dynamics, traveling salesman tours and input validation of the continuous Hopfield network.

use neurostep::engine::Run;
use neurostep::math::dot;
use neurostep::models::continuous_hopfield::{Activation, ContinuousHopfield};
use neurostep::models::{Change, StopReason};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::{
    Matrix, assert_rejected_with_key, create_run_from_weights, find_first_increase, map_diagonal, symmetrize_matrix,
};
use crate::support::{
    apply_first_fix, assert_close, create_proptest_config, get_model_instance, get_result_f64, list_diagnostic_codes,
    load_example_run, parse_experiment_run, run_to_completion,
};

/// The length of the shortest tour of the `ten-cities` example.
const SHORTEST_TOUR_LENGTH: f64 = 2.690671;

fn get_outputs(run: &Run) -> &[f64] {
    &get_model_instance::<ContinuousHopfield>(run).scratch.current_dynamics.outputs
}

/// The symmetric weights and the thresholds of 2 to 7 units. Only unit 0 has a self-connection.
fn generate_parameters() -> impl Strategy<Value = (Matrix, Vec<f64>)> {
    (2..=7usize).prop_flat_map(|unit_count| {
        let weights = vec(vec(-3.0..3.0, unit_count), unit_count).prop_map(|matrix: Matrix| {
            let self_weight = matrix[0][0];
            let mut weights = map_diagonal(symmetrize_matrix(matrix), |_| 0.0);
            weights[0][0] = self_weight;
            weights
        });
        (weights, vec(-1.0..1.0, unit_count))
    })
}

proptest! {
    #![proptest_config(create_proptest_config(60))]

    #[test]
    fn network_converges_monotonically_for_any_stiffness(
        seed in 0..1000u64,
        (weights, thresholds) in generate_parameters(),
        activation in select(Activation::NAMES.to_vec()),
        gain in select(vec![0.5, 5.0, 100.0]),
        tau in select(vec![0.2, 1.0, 3.0]),
        dt in select(vec![0.1, 50.0]),
    ) {
        let extra_toml = format!("activation = '{activation}'\ngain = {gain}\ntau = {tau}\ndt = {dt}");
        let run = create_run_from_weights("continuous_hopfield", seed, &weights, &thresholds, &extra_toml);
        let run = run_to_completion(run);
        prop_assert_eq!(find_first_increase(&run, "energy"), None);
        prop_assert_eq!(run.get_stop_reason(), Some(StopReason::Converged));
        let time = get_result_f64(&run, "time");
        let max_time = dt * run.get_step_count() as f64 + 1e-9;
        prop_assert!(time <= max_time, "time {time} exceeds dt × steps = {max_time}");
    }
}

#[test]
fn inverse_activation_integral_matches_midpoint_rule() {
    const INTERVAL_COUNT: u32 = 4000;
    const GAIN: f64 = 2.0;
    for &activation in Activation::ALL {
        for y in [-1.1, 0.01, 0.4] {
            let [lower_limit, upper_limit] = [0.0, GAIN * y].map(activation.get_function());
            let width = (upper_limit - lower_limit) / f64::from(INTERVAL_COUNT);
            let midpoints = (0..INTERVAL_COUNT).map(|index| lower_limit + (f64::from(index) + 0.5) * width);
            let expected: f64 = midpoints.map(|x| activation.compute_inverse(x) / GAIN * width).sum();
            let actual = activation.integrate_inverse(GAIN, y);
            assert!((actual - expected).abs() < 1e-6, "{activation:?} at {y}: expected {expected}, found {actual}");
        }
    }
}

#[test]
fn inverse_activation_integral_is_finite_in_saturation() {
    for &activation in Activation::ALL {
        let integral = activation.integrate_inverse(1e9, 1e113);
        assert!(integral.is_finite(), "{activation:?}: expected a finite integral, found {integral}");
    }
}

#[test]
fn lowering_gain_during_run_merges_both_minima_at_origin() {
    let mut run = run_to_completion(load_example_run("two-wells", &[]));
    get_outputs(&run).iter().for_each(|&output| assert_close(output, 0.5729, 1e-4));
    run.apply_changes(&[Change::set_setting("continuous_hopfield.gain", 0.8)]).unwrap();
    assert_ne!(run.get_step_count(), 0, "changing the gain must not restart the run");
    run.run_until_stopped();
    get_outputs(&run).iter().for_each(|&output| assert_close(output, 0.0, 1e-5));
}

#[test]
fn analog_to_digital_output_depends_on_initial_state() {
    for (settings, expected) in [(&[][..], [1.0, 0.0]), (&["continuous_hopfield.start=[-0.1, 0.1]"], [0.0, 1.0])] {
        let run = run_to_completion(load_example_run("analog-to-digital", settings));
        let bits: Vec<_> = get_outputs(&run).iter().map(|output| output.round()).collect();
        assert_eq!(bits, expected, "{settings:?}");
    }
}

#[test]
fn ten_cities_yields_valid_tour_on_90_of_100_seeds_including_shortest() {
    let mut valid_count = 0;
    let mut shortest_count = 0;
    for seed in 1..=100 {
        let run = run_to_completion(load_example_run("ten-cities", &[&format!("seed={seed}")]).without_history());
        let tsp = get_model_instance::<ContinuousHopfield>(&run).model.get_tsp_instance().unwrap();
        if let Some(tour) = tsp.decode_tour(get_outputs(&run)).to_valid_tour() {
            valid_count += 1;
            shortest_count += usize::from((tsp.compute_tour_length(&tour) - SHORTEST_TOUR_LENGTH).abs() < 1e-6);
        }
    }
    println!("{valid_count} valid, {shortest_count} shortest");
    assert!(valid_count >= 90, "expected at least 90 valid tours, found {valid_count}");
    assert_ne!(shortest_count, 0, "no seed yields the shortest tour");
}

#[test]
fn ten_cities_reports_shortest_tour_length() {
    assert_close(get_result_f64(&load_example_run("ten-cities", &[]), "shortest_length"), SHORTEST_TOUR_LENGTH, 1e-6);
}

#[test]
fn tsp_net_inputs_match_dense_weight_matrix() {
    let mut run = load_example_run("ten-cities", &[]);
    run.run_steps(40);
    let instance = get_model_instance::<ContinuousHopfield>(&run);
    let weight_source = instance.model.connectivity.as_weight_source();
    let dynamics = &instance.scratch.current_dynamics;
    for (unit, row) in weight_source.to_weight_rows().iter().enumerate() {
        let expected = dot(row, &dynamics.outputs) - weight_source.get_threshold(unit);
        assert_close(dynamics.net_inputs[unit], expected, 1e-12);
    }
}

#[test]
fn tsp_weights_are_symmetric() {
    let run = load_example_run("ten-cities", &[]);
    let weight_source = get_model_instance::<ContinuousHopfield>(&run).model.connectivity.as_weight_source();
    for (unit, row) in weight_source.to_weight_rows().iter().enumerate() {
        for (input, &weight) in row.iter().enumerate() {
            assert_eq!(weight, weight_source.get_weight(input, unit), "units {unit} and {input}");
        }
    }
}

#[test]
fn invalid_tour_has_no_tour_results_and_reports_diagnostic() {
    let run = run_to_completion(load_example_run("broken-tour", &[]));
    let results = run.build_results();
    assert_eq!(json!([results["valid"], results["tour"], results["tour_length"]]), json!([false, null, null]));
    assert_eq!(list_diagnostic_codes(&run), ["invalid-tour"]);
}

#[test]
fn suggested_fix_makes_invalid_tour_valid() {
    let fixed_run = apply_first_fix(run_to_completion(load_example_run("broken-tour", &[])));
    assert_eq!(run_to_completion(fixed_run).build_results()["valid"], true);
}

#[test]
fn energy_is_finite_for_maximum_setting_values() {
    let settings_toml = "weights = [[0, -1e100], [-1e100, 1e100]]\nstart = [1e100, 0]\ngain = 1e9\ntau = 1e9\ndt = 1e9";
    for activation in Activation::NAMES {
        let text = format!("[continuous_hopfield]\n{settings_toml}\nactivation = '{activation}'\n[stop]\nsteps = 30");
        let energy = get_result_f64(&run_to_completion(parse_experiment_run(&text)), "energy");
        assert!(energy.is_finite(), "{activation}: expected a finite energy, found {energy}");
    }
}

#[test]
fn invalid_setting_error_names_its_key() {
    let too_many_cities = format!("cities = [{}]", "[0, 0],".repeat(65));
    let cases = [
        ("weights = [[0, 1], [2, 0]]", "weights"),
        ("weights = [[0, 1], [1, 0]]\nstart = [1]", "start"),
        ("cities = [[0, 1, 2]]", "cities"),
        ("cities = [[0, 1]]\nactivation = 'tanh'", "activation"),
        (&too_many_cities, "cities"),
        ("gain = 0", "gain"),
    ];
    assert_rejected_with_key("continuous_hopfield", &cases);
}

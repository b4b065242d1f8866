//! The SOM, MAXNET, Hopfield and Boltzmann models, compared with reference implementations in rational arithmetic.

use dashu_ratio::RBig;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::{Decimal, STEP_COUNT, compute_dot_product, generate_decimal, generate_matrix, to_floats, to_rationals};
use crate::support::{create_proptest_config, parse_experiment_run};

const UNIT_COUNT: usize = 4;

fn generate_decimal_matrix(
    row_count: usize,
    column_count: usize,
    tenths: std::ops::RangeInclusive<i64>,
) -> impl Strategy<Value = Vec<Vec<Decimal>>> {
    any::<bool>().prop_flat_map(move |has_perturbations| {
        generate_matrix(row_count, column_count, generate_decimal(tenths.clone(), has_perturbations))
    })
}

/// Symmetric weights with a zero diagonal, and thresholds.
fn generate_weights_and_thresholds() -> impl Strategy<Value = (Vec<Vec<Decimal>>, Vec<Decimal>)> {
    generate_decimal_matrix(UNIT_COUNT, UNIT_COUNT, -3..=3).prop_map(|entries| {
        let get_weight = |a: usize, b: usize| if a == b { Decimal(0) } else { entries[a.min(b)][a.max(b)] };
        let weights = (0..UNIT_COUNT).map(|a| (0..UNIT_COUNT).map(|b| get_weight(a, b)).collect()).collect();
        (weights, (0..UNIT_COUNT).map(|unit| entries[unit][unit]).collect())
    })
}

fn compute_energy(weights: &[Vec<Decimal>], thresholds: &[Decimal], state: &[RBig]) -> RBig {
    let net_inputs: Vec<_> = weights.iter().map(|row| compute_dot_product(&to_rationals(row), state)).collect();
    compute_dot_product(&to_rationals(thresholds), state) - compute_dot_product(&net_inputs, state) / RBig::from(2)
}

fn find_nearest_unit(weights: &[Vec<RBig>], inputs: &[RBig]) -> usize {
    let compute_distance = |unit: &usize| {
        let differences: Vec<_> = inputs.iter().zip(&weights[*unit]).map(|(input, weight)| input - weight).collect();
        compute_dot_product(&differences, &differences)
    };
    (0..weights.len()).min_by_key(compute_distance).unwrap()
}

proptest! {
    #![proptest_config(create_proptest_config(200))]

    #[test]
    fn som_matches_rational_arithmetic(
        inputs in generate_decimal_matrix(4, 2, 0..=5),
        initial_weights in generate_decimal_matrix(UNIT_COUNT, 2, 0..=5),
        rate in generate_decimal(1..=9, true),
        radius in 0..=3,
        decay in select(&["none", "linear", "per-epoch"]),
    ) {
        let mut run = parse_experiment_run(&format!(
            "[data]\ninputs = {inputs:?}\n[som]\nweights = {initial_weights:?}\nrate = {rate:?}\nradius = {radius}\n\
             neighbourhood = 'bubble'\ndecay = '{decay}'\ndecay_epochs = 15\nfinal_rate = 0\nfinal_radius = 0\n\
             rate_factor = 0.9\nradius_factor = 0.5"
        ));
        let mut weights: Vec<_> = initial_weights.iter().map(|row| to_rationals(row)).collect();
        for step in 0..STEP_COUNT as usize {
            let [rate_factor, radius_factor] = [9, 5].map(|tenths| match decay {
                // 60 steps are `decay_epochs` = 15 epochs of 4 samples.
"linear" => RBig::ONE - RBig::from(step) / RBig::from(60),
                "per-epoch" => (RBig::from(tenths) / RBig::from(10)).pow((step / 4) as _),
                _ => RBig::ONE,
            });
            let sample = to_rationals(&inputs[step % 4]);
            let winner = find_nearest_unit(&weights, &sample);
            for (unit, row) in weights.iter_mut().enumerate() {
                if RBig::from(unit.abs_diff(winner)) <= RBig::from(radius) * &radius_factor {
                    for (weight, input) in row.iter_mut().zip(&sample) {
                        *weight += rate.to_rational() * &rate_factor * (input - &*weight);
                    }
                }
            }
            run.seek_to_step(step as u64 + 1);
            prop_assert_eq!(run.get_model().get_editable_values(), to_floats(weights.iter().flatten()), "step {}", step + 1);
            let winners: Vec<_> = inputs.iter().map(|row| find_nearest_unit(&weights, &to_rationals(row))).collect();
            prop_assert_eq!(&run.build_results()["winners"], &json!(winners), "step {}", step + 1);
        }
    }

    #[test]
    fn maxnet_matches_rational_arithmetic(
        scores in prop::collection::vec(1..=13usize, 2..=UNIT_COUNT),
        inhibition in any::<bool>().prop_flat_map(|has_perturbations| generate_decimal(1..=3, has_perturbations)),
    ) {
        const BIT_COUNT: usize = 14;
        let build_pattern = |&score: &usize| (0..BIT_COUNT).map(|bit| u8::from(bit < score)).collect::<Vec<_>>();
        let patterns: Vec<_> = scores.iter().map(build_pattern).collect();
        let mut run = parse_experiment_run(&format!(
            "[hamming]\npatterns = {patterns:?}\nstart = {:?}\ninhibition = {inhibition:?}", [1; BIT_COUNT]
        ));
        let mut activations: Vec<_> = scores.iter().map(|&score| RBig::from(score)).collect();
        for step in 1..=STEP_COUNT {
            run.seek_to_step(step);
            prop_assert_eq!(&run.build_results()["activations"], &json!(to_floats(&activations)), "step {}", step);
            let nonzero_activations: Vec<_> = activations.iter().filter(|activation| !activation.is_zero()).collect();
            let has_converged = nonzero_activations.iter().all(|activation| *activation == nonzero_activations[0]);
            prop_assert_eq!(run.can_step(), !has_converged, "step {}", step);
            if has_converged {
                break;
            }
            let total = activations.iter().fold(RBig::ZERO, |sum, activation| sum + activation);
            for activation in &mut activations {
                *activation = (&*activation - inhibition.to_rational() * (&total - &*activation)).max(RBig::ZERO);
            }
        }
    }

    #[test]
    fn hopfield_matches_rational_arithmetic(
        (weights, thresholds) in generate_weights_and_thresholds(),
        start in prop::collection::vec(select(&[-1, 1]), UNIT_COUNT),
        tie in select(&["keep", "high", "low"]),
    ) {
        let mut run = parse_experiment_run(&format!(
            "[hopfield]\nweights = {weights:?}\nthresholds = {thresholds:?}\nstart = {start:?}\ntie = '{tie}'"
        ));
        let mut state: Vec<_> = start.into_iter().map(RBig::from).collect();
        for step in 0..STEP_COUNT {
            let unit = step as usize % UNIT_COUNT;
            let net_input = compute_dot_product(&to_rationals(&weights[unit]), &state) - thresholds[unit].to_rational();
            if !net_input.is_zero() || tie != "keep" {
                state[unit] = RBig::from(if net_input > RBig::ZERO || (net_input.is_zero() && tie == "high") { 1 } else { -1 });
            }
            run.seek_to_step(step + 1);
            prop_assert_eq!(run.get_model().get_editable_values(), to_floats(&state), "step {}", step + 1);
            let energy = compute_energy(&weights, &thresholds, &state).to_f64().value();
            prop_assert_eq!(&run.build_results()["energy"], &json!(energy), "step {}", step + 1);
        }
    }

    #[test]
    fn boltzmann_keeps_the_first_state_of_lowest_rational_energy((weights, thresholds) in generate_weights_and_thresholds()) {
        let mut run = parse_experiment_run(&format!("[boltzmann]\nweights = {weights:?}\nthresholds = {thresholds:?}"));
        let mut visited_states = Vec::new();
        for step in 0..=STEP_COUNT {
            run.seek_to_step(step);
            let state: Vec<_> = run.get_model().get_editable_values().iter().map(|&output| RBig::from(output as u8)).collect();
            visited_states.push((compute_energy(&weights, &thresholds, &state), to_floats(&state)));
        }
        let (energy, state) = visited_states.iter().min_by_key(|(energy, _)| energy).unwrap();
        prop_assert_eq!(&run.build_results()["best_state"], &json!(state));
        prop_assert_eq!(&run.build_results()["best_energy"], &json!(energy.to_f64().value()));
    }
}

//! The perceptron and backpropagation, compared with reference implementations in rational arithmetic.

use dashu_int::ops::BitTest;
use dashu_ratio::RBig;
use proptest::prelude::*;
use proptest::sample::select;

use super::{Decimal, STEP_COUNT, compute_dot_product, generate_decimal, generate_matrix, to_floats, to_rationals};
use crate::support::{create_proptest_config, parse_experiment_run};

const SAMPLE_COUNT: usize = 4;

/// A generated dataset with initial parameters and training settings.
#[derive(Clone, Debug)]
struct TrainingCase {
    inputs: Vec<Vec<Decimal>>,
    is_positive: Vec<bool>,
    /// Three units, each with two weights and a bias.
    unit_parameters: Vec<Vec<Decimal>>,
    learning_rate: Decimal,
    batch_size: usize,
    batch_reduction: &'static str,
}

fn generate_training_case() -> impl Strategy<Value = TrainingCase> {
    any::<bool>().prop_flat_map(|has_perturbations| {
        let fields = (
            generate_matrix(SAMPLE_COUNT, 2, generate_decimal(-10..=10, has_perturbations)),
            any::<bool>(),
            prop::collection::vec(any::<bool>(), SAMPLE_COUNT),
            generate_matrix(3, 3, generate_decimal(-3..=3, has_perturbations)),
            generate_decimal(1..=3, has_perturbations),
            select(&[1, 1, 3]),
            select(&["sum", "mean"]),
        );
        fields.prop_map(|(mut inputs, has_logic_gate_inputs, is_positive, units, rate, batch_size, reduce)| {
            if has_logic_gate_inputs {
                inputs = (0..4).map(|row| [row / 2, row % 2].map(|bit| Decimal(bit * Decimal::SCALE)).into()).collect();
            }
            TrainingCase {
                inputs,
                is_positive,
                unit_parameters: units,
                learning_rate: rate,
                batch_size,
                batch_reduction: reduce,
            }
        })
    })
}

impl TrainingCase {
    /// The `[data]` TOML table, then the table named `model` with the keys common to the perceptron and backprop.
    fn format_experiment_toml(&self, model: &str, off_value: i32) -> String {
        let Self { inputs, learning_rate: rate, batch_size, batch_reduction: reduce, .. } = self;
        let targets: Vec<_> =
            self.is_positive.iter().map(|&is_positive| if is_positive { 1 } else { off_value }).collect();
        format!(
            "[data]\ninputs = {inputs:?}\ntargets = {targets:?}\n\
             [{model}]\nrate = {rate:?}\nbatch = {batch_size}\nreduce = '{reduce}'\n"
        )
    }

    /// The inputs of the sample of `step`, followed by the bias input 1.
    fn get_inputs(&self, step: u64) -> Vec<RBig> {
        [to_rationals(&self.inputs[step as usize % SAMPLE_COUNT]), vec![RBig::ONE]].concat()
    }

    /// The factor that multiplies the accumulated weight changes, if the 0-based `step` is the last of its batch.
    fn get_update_factor(&self, step: u64) -> Option<RBig> {
        let sample = step as usize % SAMPLE_COUNT;
        let sample_count = sample % self.batch_size + 1;
        let divisor = RBig::from(if self.batch_reduction == "mean" { sample_count } else { 1 });
        (sample_count == self.batch_size || sample + 1 == SAMPLE_COUNT)
            .then(|| self.learning_rate.to_rational() / divisor)
    }
}

fn add_scaled_vector(sums: &mut [RBig], factor: &RBig, terms: &[RBig]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

proptest! {
    #![proptest_config(create_proptest_config(400))]

    #[test]
    fn perceptron_matches_rational_arithmetic(
        case in generate_training_case(),
        rule in select(&["error", "error", "mistake", "pocket", "hebb", "lms"]),
        tie in select(&["high", "low"]),
        steps_per_comparison in select(&[1u64, 7, 400]),
    ) {
        let [weight_1, weight_2, bias] = case.unit_parameters[0][..] else { unreachable!() };
        let mut run = parse_experiment_run(&format!(
            "{}rule = '{rule}'\ntie = '{tie}'\nweights = [{weight_1:?}, {weight_2:?}]\nbias = {bias:?}",
            case.format_experiment_toml("perceptron", -1)
        ));
        let mut weights = to_rationals(&case.unit_parameters[0]);
        let mut sums = vec![RBig::ZERO; 3];
        let step_count = if rule == "lms" { STEP_COUNT } else { 400 };
        let is_high = |net_input: &RBig| *net_input > RBig::ZERO || (net_input.is_zero() && tie == "high");
        for step in 0..step_count {
            let inputs = case.get_inputs(step);
            let target = RBig::from(if case.is_positive[step as usize % SAMPLE_COUNT] { 1 } else { -1 });
            let net_input = compute_dot_product(&weights, &inputs);
            let factor = match rule {
                "mistake" if &target * &net_input > RBig::ZERO => RBig::ZERO,
                "mistake" | "hebb" => target,
                "lms" => target - net_input,
                _ => target - RBig::from(if is_high(&net_input) { 1 } else { -1 }),
            };
            add_scaled_vector(&mut sums, &factor, &inputs);
            if let Some(factor) = case.get_update_factor(step) {
                add_scaled_vector(&mut weights, &factor, &std::mem::replace(&mut sums, vec![RBig::ZERO; 3]));
            }
            if (step + 1) % steps_per_comparison == 0 || step + 1 == step_count {
                run.seek_to_step(step + 1);
                prop_assert_eq!(run.get_model().get_editable_values(), to_floats(&weights), "step {}", step + 1);
            }
        }
    }

    #[test]
    fn threshold_network_predicts_as_in_rational_arithmetic(case in generate_training_case()) {
        let TrainingCase { inputs, unit_parameters: units, .. } = &case;
        let run = parse_experiment_run(&format!(
            "[data]\ninputs = {inputs:?}\ntargets = [0, 0, 0, 0]\ntest_inputs = {inputs:?}\n\
             [backprop]\nactivation = 'step'\noutput = 'step'\n{}",
            format_network_toml(units)
        ));
        let apply_step = |unit: usize, inputs: &[RBig]| {
            RBig::from(u8::from(compute_dot_product(&to_rationals(&units[unit]), inputs) >= RBig::ZERO))
        };
        let expected: Vec<_> = (0..SAMPLE_COUNT as u64)
            .map(|sample| case.get_inputs(sample))
            .map(|inputs| to_floats([&apply_step(2, &[apply_step(0, &inputs), apply_step(1, &inputs), RBig::ONE])]))
            .collect();
        prop_assert_eq!(&run.build_results()["predictions"], &serde_json::json!(expected));
    }
}

proptest! {
    #![proptest_config(create_proptest_config(150))]

    /// While a hidden unit is active, each update triples the bit length of the weights' denominators, so the
/// comparison stops at `MAX_BIT_COUNT`.
    #[test]
    fn relu_network_matches_rational_arithmetic(case in generate_training_case(), momentum in select(&[0, 5])) {
        const MAX_BIT_COUNT: usize = 6000;
        let mut run = parse_experiment_run(&format!(
            "{}activation = 'relu'\noutput = 'linear'\nmomentum = 0.{momentum}\n{}",
            case.format_experiment_toml("backprop", 0),
            format_network_toml(&case.unit_parameters)
        ));
        // Indices 0..6 are the parameters of the two hidden units, and 6..9 those of the output unit.
        let mut weights = to_rationals(&case.unit_parameters.concat());
        let mut sums = vec![RBig::ZERO; 9];
        let mut velocity = sums.clone();
        for step in 0..STEP_COUNT {
            let inputs = case.get_inputs(step);
            let apply_relu = |unit: usize| compute_dot_product(&weights[3 * unit..], &inputs).max(RBig::ZERO);
            let hidden = [apply_relu(0), apply_relu(1), RBig::ONE];
            let target = RBig::from(u8::from(case.is_positive[step as usize % SAMPLE_COUNT]));
            let error = target - compute_dot_product(&weights[6..], &hidden);
            add_scaled_vector(&mut sums[6..], &error, &hidden);
            for unit in (0..2).filter(|&unit| !hidden[unit].is_zero()) {
                add_scaled_vector(&mut sums[3 * unit..], &(&error * &weights[6 + unit]), &inputs);
            }
            if let Some(factor) = case.get_update_factor(step) {
                velocity.iter_mut().for_each(|change| *change *= RBig::from(momentum) / RBig::from(10));
                add_scaled_vector(&mut velocity, &factor, &std::mem::replace(&mut sums, vec![RBig::ZERO; 9]));
                add_scaled_vector(&mut weights, &RBig::ONE, &velocity);
            }
            run.seek_to_step(step + 1);
            prop_assert_eq!(run.get_model().get_editable_values(), to_floats(&weights), "step {}", step + 1);
            if weights.iter().any(|weight| weight.denominator().bit_len() > MAX_BIT_COUNT) {
                break;
            }
        }
    }
}

/// The `weights` and `biases` of a 2-2-1 network.
fn format_network_toml(units: &[Vec<Decimal>]) -> String {
    let layers = [&units[..2], &units[2..]];
    let weights = layers.map(|layer| layer.iter().map(|unit| &unit[..2]).collect::<Vec<_>>());
    let biases = layers.map(|layer| layer.iter().map(|unit| unit[2]).collect::<Vec<_>>());
    format!("weights = {weights:?}\nbiases = {biases:?}")
}

//! Gradients, bit-exact results, explanations and setting validation of backpropagation.

use neurostep::engine::Run;
use neurostep::explain::{DetailLimits, plain_text};
use neurostep::i18n::Language;
use neurostep::math::simd::run_with_baseline_simd;
use neurostep::models::Change;
use neurostep::models::backprop::{Activation, Backprop, Loss, Parameters};

use super::compute_digest;
use crate::support::{
    apply_first_fix, assert_contains_all, get_example_error, get_model_instance, get_parse_error, get_result_f64,
    list_diagnostic_codes, load_example_run, run_to_completion,
};

/// Setting overrides that together cover every optimizer and its options.
const OPTIMIZER_SETTINGS: [&[&str]; 7] = [
    &[],
    &["backprop.batch=45", "backprop.activation=sigmoid", "backprop.l2=0.01"],
    &["backprop.momentum=0.8", "backprop.output=softmax", "backprop.features=['sines', 'product', 'squares']"],
    &["backprop.optimizer=adam", "backprop.batch=7", "backprop.activation=relu", "backprop.l2=0.001"],
    &["backprop.batch=all", "backprop.reduce=sum", "backprop.bias_update=net-scaled", "backprop.rate=0.001"],
    &["backprop.batch=2", "backprop.momentum=0.5", "backprop.bias_input=-1", "backprop.error_gain=2"],
    &["backprop.optimizer=levenberg-marquardt", "backprop.hidden=[3, 5]", "backprop.l2=0.001"],
];

/// A run on Iris whose hidden layer sizes are not multiples of the SIMD width.
fn create_iris_run(settings: &[&str]) -> Run {
    let base_settings = ["backprop.hidden=[7, 13]", "backprop.weights=uniform", "backprop.output=sigmoid"];
    load_example_run("iris", &[&base_settings, settings].concat()).without_history()
}

fn run_until_divergence() -> Run {
    let settings = ["backprop.optimizer=sgd", "backprop.hidden=[6]", "backprop.rate=2", "data.scale=standard"];
    run_to_completion(load_example_run("fit-sine", &settings))
}

/// The loss of the first training sample, computed by the forward pass only.
fn compute_first_sample_loss(model: &Backprop, weights: &Parameters) -> f64 {
    let compute_term = |(&d, &y): (&f64, &f64)| match (model.settings.loss, model.architecture.output_activation) {
        (Loss::SquaredError, _) => (d - y) * (d - y) / 2.0,
        (_, Activation::Softmax) => -d * y.ln(),
        _ => -d * y.ln() - (1.0 - d) * (1.0 - y).ln(),
    };
    let mut loss = 0.0;
    model.architecture.for_each_output(weights, model.train_samples.get_inputs(0), |_, outputs| {
        loss = model.train_samples.get_targets(0).iter().zip(outputs).map(compute_term).sum()
    });
    loss
}

/// Asserts that the first step, at learning rate 1, subtracts the central-difference gradient from the weights.
fn assert_step_matches_numerical_gradient(settings: &[&str]) {
    const PERTURBATION: f64 = 1e-6;
    let base_settings = ["backprop.rate=1", "backprop.order=cyclic", "backprop.features=['squares']"];
    let mut run = create_iris_run(&[settings, &base_settings].concat());
    let initial = get_model_instance::<Backprop>(&run).clone();
    run.seek_to_step(1);
    let parameter_indices = initial.model.architecture.layout.iter_indices();
    for (index, updated_weight) in parameter_indices.zip(run.get_model().get_editable_values()) {
        let compute_perturbed_loss = |offset: f64| {
            let mut weights = initial.state.weights.clone();
            weights[index] += offset;
            compute_first_sample_loss(&initial.model, &weights)
        };
        let expected =
            (compute_perturbed_loss(PERTURBATION) - compute_perturbed_loss(-PERTURBATION)) / (2.0 * PERTURBATION);
        let actual = initial.state.weights[index] - updated_weight;
        let is_close = (actual - expected).abs() < 1e-6 * expected.abs().max(1.0);
        assert!(is_close, "{settings:?}, parameter {index:?}: expected the gradient {expected}, found {actual}");
    }
}

#[test]
fn gradient_matches_finite_differences_for_every_activation_and_loss() {
    let output_cases = [
        ("sigmoid", "squared"),
        ("tanh", "squared"),
        ("relu", "squared"),
        ("linear", "squared"),
        ("sigmoid", "cross-entropy"),
        ("softmax", "cross-entropy"),
    ];
    for (seed, (output_activation, loss)) in output_cases.into_iter().enumerate() {
        for (hidden_activation, bias_input) in [("sigmoid", 1), ("tanh", -1), ("relu", 1), ("linear", 2)] {
            assert_step_matches_numerical_gradient(&[
                &format!("backprop.activation={hidden_activation}"),
                &format!("backprop.output={output_activation}"),
                &format!("backprop.loss={loss}"),
                &format!("backprop.bias_input={bias_input}"),
                &format!("seed={seed}"),
            ]);
        }
    }
}

#[test]
fn optimizers_match_expected_digest_for_any_step_partition_and_simd_level() {
    const EXPECTED_DIGEST: u64 = 6_376_703_505_521_293_844;
    let compute_training_digest = |steps_per_seek: usize| {
        compute_digest(OPTIMIZER_SETTINGS.iter().flat_map(|settings| {
            let mut run = create_iris_run(settings);
            (0..=330).step_by(steps_per_seek).for_each(|step| run.seek_to_step(step));
            let errors = ["running_error", "test_error"].map(|key| get_result_f64(&run, key));
            run.get_model().get_editable_values().into_iter().chain(errors)
        }))
    };
    assert_eq!(compute_training_digest(330), EXPECTED_DIGEST);
    assert_eq!(compute_training_digest(1), EXPECTED_DIGEST);
    assert_eq!(run_with_baseline_simd(|| compute_training_digest(110)), EXPECTED_DIGEST);
}

#[test]
fn equations_of_every_optimizer_evaluate_to_their_results() {
    for settings in OPTIMIZER_SETTINGS {
        let mut run = create_iris_run(settings);
        for step in [1, 2, 7, 14, 45, 105, 210] {
            run.seek_to_step(step);
            let explanation = run.get_last_transition().unwrap().build_explanation(DetailLimits::DOCUMENT);
            for equation in explanation.phases.iter().flat_map(|phase| &phase.equations) {
                let actual = equation.expression.compute_value();
                let is_close = (actual - equation.result).abs() < 1e-10 * equation.result.abs().max(1.0);
                assert!(is_close, "{settings:?}, step {step}: found {actual} for {equation:?}");
            }
        }
    }
}

#[test]
fn textbook_examples_print_published_values() {
    let cases = [("mazur", ["0.7514", "0.2984", "0.3589"]), ("han-kamber", ["0.4739", "0.1312", "−0.2608"])];
    for (name, expected_values) in cases {
        let run = run_to_completion(load_example_run(name, &[]));
        let explanation = run.get_last_transition().unwrap().build_explanation(DetailLimits::DOCUMENT);
        assert_contains_all(plain_text::format_step(1, &explanation, 4, Language::En), &expected_values);
    }
}

#[test]
fn levenberg_marquardt_converges_quickly_on_linear_regression() {
    let settings = ["data.formula=3x - 2y + 1", "backprop.hidden=[]", "backprop.l2=0"];
    let run = run_to_completion(load_example_run("fit-sinc", &settings));
    let [rmse, epoch_count] = ["test_rmse", "epochs"].map(|key| get_result_f64(&run, key));
    assert!(rmse < 1e-12, "expected test_rmse below 1e-12, found {rmse:e}");
    assert!(epoch_count < 30.0, "expected fewer than 30 epochs, found {epoch_count}");
    assert_eq!(run.build_results()["stopped"], "converged");
}

#[test]
fn diverged_run_stops_at_last_finite_state() {
    let run = run_until_divergence();
    assert_eq!(list_diagnostic_codes(&run), ["diverged"]);
    let train_error = get_result_f64(&run, "train_error");
    assert!(train_error.is_finite(), "expected a finite train_error, found {train_error}");
    let weights = run.get_model().get_editable_values();
    assert!(weights.iter().all(|weight| weight.is_finite()), "expected finite weights, found {weights:?}");
}

#[test]
fn suggested_fix_prevents_divergence() {
    assert_eq!(run_to_completion(apply_first_fix(run_until_divergence())).build_results()["stopped"], "limit");
}

#[test]
fn lowering_batch_size_within_batch_applies_accumulated_gradient() {
    let mut run = create_iris_run(&["backprop.batch=10"]);
    run.seek_to_step(4);
    run.apply_changes(&[Change::set_setting("backprop.batch", 1)]).unwrap();
    run.seek_to_step(9);
    assert_eq!(get_result_f64(&run, "updates"), 5.0);
}

#[test]
fn incompatible_settings_error_names_its_key() {
    let cases: [(&str, &[&str], &str); 8] = [
        ("mazur", &["backprop.hidden=[3]"], "backprop.weights"),
        ("mazur", &["backprop.biases=[[1, 2], [3]]"], "backprop.biases"),
        ("mazur", &["backprop.weights=[]"], "backprop.weights"),
        ("xor", &["backprop.rate=[1, 2, 3]"], "backprop.rate"),
        ("xor", &["backprop.output=tanh", "backprop.loss=cross-entropy"], "backprop.loss"),
        ("xor", &["backprop.output=softmax", "backprop.loss=squared"], "backprop.loss"),
        ("xor", &["backprop.hidden=[1000000, 1000000]"], "backprop.hidden"),
        ("fit-sinc", &["backprop.hidden=[300]"], "backprop.optimizer"),
    ];
    for (name, settings, expected_key) in cases {
        let error = get_example_error(name, settings);
        assert_eq!(error.location.key.as_deref(), Some(expected_key), "{error}");
    }
}

#[test]
fn dataset_without_targets_is_rejected() {
    assert_contains_all(get_parse_error("[data]\ninputs = [[1]]\n[backprop]"), &["labels"]);
}

//! The quality and the diagnostics of maps trained with the defaults and the examples.

use neurostep::engine::Run;
use neurostep::experiment::examples;
use neurostep::models::som::Som;
use neurostep::models::{Change, ModelKind};

use crate::support::{
    NO_DIAGNOSTICS, apply_first_fix, get_model_instance, get_result_f64, get_result_value, list_diagnostic_codes,
    load_example_run, parse_experiment_run, run_to_completion,
};

fn train_example(name: &str) -> Run {
    run_to_completion(load_example_run(name, &[]).without_history())
}

#[test]
fn median_errors_on_iris_do_not_exceed_minisom() {
    let train_with_seed = |seed| {
        let text = format!("format = 1\nseed = {seed}\n[data]\nfile = 'data/iris.csv'\n[som]");
        run_to_completion(parse_experiment_run(&text).without_history())
    };
    let runs: Vec<_> = (1..=10).map(train_with_seed).collect();
    // MiniSom 2.3.6 with its defaults at the same grid size and step count, from `tests/benchmarks/som_quality.py`.
    for (key, minisom_error) in [("quantization_error", 0.123), ("topographic_error", 0.137)] {
        let mut errors: Vec<_> = runs.iter().map(|run| get_result_f64(run, key)).collect();
        errors.sort_by(f64::total_cmp);
        let median = errors[4].midpoint(errors[5]);
        assert!(median <= minisom_error, "{key}: the median of {errors:?} exceeds {minisom_error}");
    }
}

#[test]
fn examples_other_than_som_twist_have_no_diagnostics() {
    let som_examples = examples::list_examples().iter().filter(|example| example.model_kind == ModelKind::Som);
    for name in som_examples.map(|example| example.name).filter(|&name| name != "som-twist") {
        assert_eq!(list_diagnostic_codes(&train_example(name)), NO_DIAGNOSTICS, "{name}");
    }
}

#[test]
fn twisted_map_is_reported_until_fix_is_applied() {
    let run = train_example("som-twist");
    assert_eq!(list_diagnostic_codes(&run), ["twisted-map"]);
    assert_eq!(list_diagnostic_codes(&run_to_completion(apply_first_fix(run).without_history())), NO_DIAGNOSTICS);
}

#[test]
fn dead_unit_is_reported_and_has_hits_after_fix() {
    let text = "format = 1\n[data]\ninputs = [[0, 0], [1, 1]]\n[som]\nradius = 0\nweights = [[0, 1], [9, 9]]";
    let run = run_to_completion(parse_experiment_run(text));
    assert_eq!(list_diagnostic_codes(&run), ["dead-units"]);
    assert_eq!(get_result_value::<Vec<usize>>(&run_to_completion(apply_first_fix(run)), "hits"), [1, 1]);
}

#[test]
fn inputs_with_different_ranges_are_reported_unless_standardized() {
    let list_codes = |scale| {
        let text = format!("format = 1\n[data]\ninputs = [[0, 0, 7], [0.01, 900, 7]]\nscale = '{scale}'\n[som]");
        list_diagnostic_codes(&parse_experiment_run(&text))
    };
    assert_eq!(list_codes("none"), ["unscaled-inputs"]);
    assert_eq!(list_codes("standard"), NO_DIAGNOSTICS);
}

#[test]
fn competitive_learning_converges_near_k_means_centroids() {
    const MAX_DISTANCE: f64 = 0.03;
    let run = train_example("competitive-learning");
    let instance = get_model_instance::<Som>(&run);
    let weights = instance.state.weights.to_rows();
    for centroid in instance.model.get_k_means_centroids().unwrap().to_rows() {
        let has_nearby_unit = weights.iter().any(|w| (w[0] - centroid[0]).hypot(w[1] - centroid[1]) < MAX_DISTANCE);
        assert!(has_nearby_unit, "no unit of {weights:?} is within {MAX_DISTANCE} of {centroid:?}");
    }
}

#[test]
fn phonetic_map_has_every_letter_and_clusters_similar_sounds() {
    let run = train_example("phonetic-typewriter");
    let labels: Vec<String> = get_result_value(&run, "unit_labels");
    let grid = get_model_instance::<Som>(&run).model.grid;
    let list_units = |letters: &str| (0..labels.len()).filter(|&unit| letters.contains(&labels[unit])).collect();
    let compute_mean_distance = |letters: &str| {
        let units: Vec<_> = list_units(letters);
        let pairs = units.iter().flat_map(|&a| units.iter().map(move |&b| (a, b)));
        let distance_sum: f64 = pairs.map(|(a, b)| grid.compute_distance_squared(a, b).sqrt()).sum();
        distance_sum / units.len().pow(2) as f64
    };
    let alphabet: String = ('a'..='z').collect();
    let missing_letters: String =
        alphabet.chars().filter(|letter| list_units(&letter.to_string()).is_empty()).collect();
    assert_eq!(missing_letters, "");
    let distance_limit = compute_mean_distance(&alphabet) / 2.0;
    for similar_letters in ["bdpt", "fsx", "lmn", "ajk", "qu"] {
        let distance = compute_mean_distance(similar_letters);
        assert!(distance < distance_limit, "{similar_letters}: mean distance {distance} is not below {distance_limit}");
    }
}

#[test]
fn switching_from_perceptron_maps_samples_and_labels_units() {
    let mut run = load_example_run("two-groups", &[]);
    run.apply_changes(&[Change::SwitchModel(ModelKind::Som)]).unwrap();
    let run = run_to_completion(run.without_history());
    assert_eq!(get_result_value::<Vec<usize>>(&run, "winners").len(), 12);
    assert_eq!(get_result_f64(&run, "train_accuracy"), 1.0);
}

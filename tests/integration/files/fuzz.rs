//! Mutation fuzzing: no input may cause a panic or an empty error message, and every accepted experiment must survive
//! saving and reopening.

use std::cell::Cell;

use neurostep::experiment::{Experiment, Overrides, examples};
use neurostep::i18n::{Language, Text};
use neurostep::models::ModelKind;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::Config;

use super::workbooks::{build_sheet_rows, build_workbook};
use super::{FLOWERS_CSV, import_table};
use crate::support::{create_proptest_config, parse_experiment_run};

#[rustfmt::skip]
const MUTATION_TOKENS: &[&str] = &[
    "", ",", ";", "\t", "\n", "\r", " ", "\"", "'", "#", "[", "]", "[]", "[[]]", "=", ".", "-", "0", "-1", "1e99",
    "1e999", "nan", "inf", "NA", "%", "(", ")", "^", "x", "/", "是", "，", "\u{feff}", "\0", "99999999999999999999",
    "true", "{}",
];

#[rustfmt::skip]
const REPLACEMENT_TOML_VALUES: &[&str] = &[
    "0", "1", "-1", "2", "1e100", "1e-320", "nan", "''", "[]", "[[]]", "[0]", "[[1]]", "[[[1]]]", "['a']",
    "9007199254740992",
];

/// A table with a title line, semicolons, quotes, decimal commas, a missing cell and a percentage.
const IRREGULAR_CSV: &str =
    "Title\n编号;色泽;密度;好瓜\n1;\"青 绿\";0,697;是\n2;乌黑;1.234,5;是\n3;乌黑;;否\n4;浅白;12%;否\n";

/// Multiplies `default_case_count` by the environment variable `NEUROSTEP_FUZZ_FACTOR`, if it is set.
fn create_fuzz_config(default_case_count: u32) -> Config {
    let parse_factor = |text: String| text.parse().expect("NEUROSTEP_FUZZ_FACTOR must be a positive integer");
    create_proptest_config(default_case_count * std::env::var("NEUROSTEP_FUZZ_FACTOR").map_or(1, parse_factor))
}

/// Replaces up to `length` bytes at `start` with `replacement`, or duplicates them if `replacement` is `None`.
#[derive(Debug)]
struct Mutation {
    start: Index,
    length: usize,
    replacement: Option<Vec<u8>>,
}

fn mutate_bytes(original: &[u8], mutations: Vec<Mutation>) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for mutation in mutations {
        let start = mutation.start.index(bytes.len() + 1);
        let end = bytes.len().min(start + mutation.length);
        let replacement = mutation.replacement.unwrap_or_else(|| bytes[start..end].repeat(2));
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// `original` after 1 to 3 mutations.
fn generate_mutated_bytes(original: impl Into<Vec<u8>>) -> BoxedStrategy<Vec<u8>> {
    let original = original.into();
    let replacement = prop_oneof![
        6 => select(MUTATION_TOKENS).prop_map(|token| Some(token.into())),
        1 => any::<u8>().prop_map(|byte| Some(vec![byte])),
        1 => Just(None),
    ];
    let mutation = (any::<Index>(), select(vec![0, 1, 3, 20]), replacement)
        .prop_map(|(start, length, replacement)| Mutation { start, length, replacement });
    vec(mutation, 1..=3).prop_map(move |mutations| mutate_bytes(&original, mutations)).boxed()
}

fn generate_mutated_text(original: &str) -> BoxedStrategy<String> {
    generate_mutated_bytes(original).prop_map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).boxed()
}

/// `original` with one value or nested array element replaced. Unlike most byte mutations, this keeps the TOML valid.
fn generate_toml_with_replaced_value(original: &str) -> BoxedStrategy<String> {
    let original: toml::Table = original.parse().unwrap();
    let replace_value = move |(value_index, element_indices, replacement): (Index, Vec<Index>, &str)| {
        let mut document = original.clone();
        let toml_tables = document.iter_mut().filter_map(|(_, value)| value.as_table_mut());
        let mut values: Vec<_> = toml_tables.flat_map(|table| table.iter_mut().map(|(_, value)| value)).collect();
        let mut value = values.swap_remove(value_index.index(values.len()));
        for element_index in element_indices {
            if value.as_array().is_some_and(|elements| !elements.is_empty()) {
                value = element_index.get_mut(value.as_array_mut().unwrap());
            }
        }
        *value = replacement.parse().unwrap();
        document.to_string()
    };
    (any::<Index>(), vec(any::<Index>(), 0..=3), select(REPLACEMENT_TOML_VALUES)).prop_map(replace_value).boxed()
}

#[track_caller]
fn assert_not_empty_in_any_language(message: &Text) {
    for language in Language::ALL {
        assert_ne!(message.localize_string(language), "", "{language:?}");
    }
}

/// Returns whether the experiment file `text` is accepted. Asserts that it then survives saving and reopening, and
/// otherwise that the error has a message.
fn check_round_trip(text: &str) -> bool {
    match Experiment::parse_toml(text, &Overrides::default()) {
        Ok(mut experiment) => {
            experiment.run.run_steps(3);
            assert_eq!(parse_experiment_run(&experiment.to_toml()).build_results(), experiment.run.build_results());
            true
        }
        Err(error) => {
            // `format_message` prepends the location, which would hide an empty message.
            assert_not_empty_in_any_language(&error.message);
            false
        }
    }
}

/// Applies [`check_round_trip`] to each generated text, and returns how many were accepted.
fn count_accepted_experiments(default_case_count: u32, texts: impl Strategy<Value = String>) -> usize {
    let accepted_count = Cell::new(0);
    proptest!(create_fuzz_config(default_case_count), |(text in texts)| {
        let is_accepted = check_round_trip(&text);
        accepted_count.update(|count| count + usize::from(is_accepted));
    });
    accepted_count.get()
}

#[test]
fn mutated_tables_import_consistently_or_report_error() {
    let sheet_xml = build_sheet_rows(FLOWERS_CSV);
    let seed_tables = select(vec![FLOWERS_CSV, IRREGULAR_CSV, "1 2 a\n3 4 b", "x"]);
    let files = prop_oneof![
        18 => seed_tables.prop_flat_map(generate_mutated_bytes),
        1 => generate_mutated_bytes(build_workbook(&[("S", &sheet_xml)])),
        1 => generate_mutated_text(&sheet_xml).prop_map(|xml| build_workbook(&[("S", &xml)])),
    ];
    let option_sets: Vec<&[&str]> =
        vec![&[], &[], &["data.label=1"], &["data.columns=[2]", "data.header=false"], &["data.label_as=target"]];
    let imported_count = Cell::new(0);
    proptest!(create_fuzz_config(3000), |(bytes in files, options in select(option_sets))| {
        let result = import_table(&bytes, options);
        result.report.collect_warnings().iter().for_each(assert_not_empty_in_any_language);
        match result.dataset {
            Ok(data) => {
                prop_assert!(data.is_consistent(), "inconsistent dataset: {data:?}");
                prop_assert_eq!(data.train.get_all_inputs().iter().find(|input| !input.is_finite()), None);
                imported_count.update(|count| count + 1);
            }
            Err(error) => assert_not_empty_in_any_language(&error.message),
        }
    });
    // With too few successful imports, the stages after parsing would be untested.
    assert!(imported_count.get() > 500, "expected more than 500 imported tables, found {imported_count:?}");
}

#[test]
fn mutated_formulas_round_trip_or_report_error() {
    let texts = generate_mutated_text("exp(-x^2) * sin(2*pi*x) / (1e-3 + abs(x))").prop_map(|formula| {
        let formula = toml::Value::from(formula);
        format!("[data]\nformula = {formula}\nrange = [-1, 1]\ntrain_points = 5\n[backprop]\nhidden = [2]")
    });
    let accepted_count = count_accepted_experiments(600, texts);
    assert!(accepted_count > 5, "expected more than 5 accepted formulas, found {accepted_count}");
}

/// The two examples of `kind` with the smallest state and dataset.
fn load_smallest_examples(kind: ModelKind) -> Vec<Experiment> {
    let model_examples = examples::list_examples().iter().filter(|example| example.model_kind == kind);
    let mut experiments: Vec<_> =
        model_examples.map(|example| example.load_experiment(&Overrides::default()).unwrap()).collect();
    experiments.sort_by_key(|Experiment { run, .. }| {
        run.get_model().serialize_state().len() + 8 * run.get_config_after_all_edits().data.count_samples()
    });
    experiments.truncate(2);
    experiments
}

#[test]
fn mutated_experiments_round_trip_or_report_error() {
    for &kind in ModelKind::ALL {
        let mut accepted_count = 0;
        for mut experiment in load_smallest_examples(kind) {
            let untrained_text = experiment.to_toml();
            experiment.run.run_steps(5);
            let trained_text = experiment.to_toml();
            let texts = prop_oneof![
                generate_mutated_text(&untrained_text),
                generate_mutated_text(&trained_text),
                generate_toml_with_replaced_value(&untrained_text),
                generate_toml_with_replaced_value(&trained_text),
            ];
            accepted_count += count_accepted_experiments(100, texts);
        }
        assert!(accepted_count > 5, "{kind:?}: expected more than 5 accepted experiments, found {accepted_count}");
    }
}

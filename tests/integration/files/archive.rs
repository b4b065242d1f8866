//! Schema-independent access to the MessagePack in `[saved]`, so that tests do not rely on the structs under test.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use rmpv::Value;

pub fn decode_msgpack(mut bytes: &[u8]) -> Value {
    rmpv::decode::read_value(&mut bytes).unwrap()
}

/// Decodes `saved.KEY` of an experiment file.
pub fn decode_archive(toml_text: &str, key: &str) -> Value {
    let document: toml::Table = toml_text.parse().unwrap();
    let base64: String = document["saved"][key].as_str().unwrap().split_ascii_whitespace().collect();
    let mut bytes = Vec::new();
    GzDecoder::new(BASE64_STANDARD.decode(base64).unwrap().as_slice()).read_to_end(&mut bytes).unwrap();
    decode_msgpack(&bytes)
}

/// Returns `toml_text` with `archive` as its `saved.run`.
pub fn replace_run_archive(toml_text: &str, archive: &Value) -> String {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    rmpv::encode::write_value(&mut encoder, archive).unwrap();
    let mut document: toml_edit::DocumentMut = toml_text.parse().unwrap();
    document["saved"]["run"] = toml_edit::value(BASE64_STANDARD.encode(encoder.finish().unwrap()));
    document.to_string()
}

pub fn to_msgpack(value: &impl serde::Serialize) -> Value {
    decode_msgpack(&rmp_serde::to_vec_named(value).unwrap())
}

#[track_caller]
pub fn get_array_items(array: &Value) -> &[Value] {
    array.as_array().unwrap_or_else(|| panic!("expected an array, found {array}"))
}

#[track_caller]
pub fn get_field_mut<'a>(map: &'a mut Value, key: &str) -> &'a mut Value {
    let Value::Map(entries) = map else { panic!("expected a map with the key `{key}`, found {map}") };
    let entry = entries.iter_mut().find(|(name, _)| name.as_str() == Some(key));
    &mut entry.unwrap_or_else(|| panic!("the key `{key}` is missing")).1
}

/// The metric name and the values of each history column of a run archive.
pub fn get_history_columns(archive: &Value) -> Vec<(Value, Value)> {
    let names = get_array_items(&archive["history"]["names"]);
    let values = get_array_items(&archive["history"]["values"]);
    let get_column = |index| values.iter().skip(index).step_by(names.len()).cloned().collect();
    names.iter().enumerate().map(|(index, name)| (name.clone(), get_column(index))).collect()
}

/// Asserts that `actual` has every path of `expected`, with the same value. Maps in `actual` may have more keys.
pub fn assert_fields_preserved(expected: &Value, actual: &Value, path: &str) {
    match (expected, actual) {
        (Value::Map(expected), Value::Map(actual)) => {
            for (key, expected) in expected {
                let path = format!("{path}.{}", key.as_str().map_or_else(|| key.to_string(), String::from));
                let entry = actual.iter().find(|(name, _)| name == key);
                assert_fields_preserved(
                    expected,
                    &entry.unwrap_or_else(|| panic!("{path} = {expected} is missing")).1,
                    &path,
                );
            }
        }
        (Value::Array(expected), Value::Array(actual)) if expected.len() == actual.len() => {
            for (index, (expected, actual)) in expected.iter().zip(actual).enumerate() {
                assert_fields_preserved(expected, actual, &format!("{path}[{index}]"));
            }
        }
        (Value::F64(expected), Value::F64(actual)) => {
            let is_identical = expected.to_bits() == actual.to_bits() || expected.is_nan() && actual.is_nan();
            assert!(is_identical, "{path}: expected {expected:?}, found {actual:?}");
        }
        _ => assert!(expected == actual, "{path}: expected {expected}, found {actual}"),
    }
}

//! Conventions of the source code that the compiler cannot check.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use neurostep::data::DataSourceSettings;
use neurostep::i18n::catalog::MESSAGES;
use neurostep::models::ModelKind;
use proc_macro2::{TokenStream, TokenTree};

/// The top-level modules in dependency order: each may import only those before it.
const LAYERS: [&str; 16] = [
    "math",
    "i18n",
    "error",
    "limits",
    "settings",
    "data",
    "explain",
    "models",
    "engine",
    "experiment",
    "lesson",
    "figure",
    "views",
    "export",
    "cli",
    "app",
];

struct SourceFile {
    /// Relative to `src`, with forward slashes.
    path: String,
    /// The code before any unit tests.
    code: String,
}

fn get_source_directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn is_production_source(path: &Path) -> bool {
    let is_test_module = path.ends_with("tests.rs") || path.ends_with("test_support.rs");
    path.extension().is_some_and(|extension| extension == "rs") && !is_test_module
}

fn read_source_files() -> Vec<SourceFile> {
    let mut directories = vec![get_source_directory()];
    let mut files = Vec::new();
    while let Some(directory) = directories.pop() {
        for path in directory.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                directories.push(path);
            } else if is_production_source(&path) {
                let text = std::fs::read_to_string(&path).unwrap().replace('\r', "");
                let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().into();
                let relative_path = path.strip_prefix(get_source_directory()).unwrap();
                files.push(SourceFile { path: relative_path.to_str().unwrap().replace('\\', "/"), code });
            }
        }
    }
    files
}

/// The string literals and the `t!` calls of a source file.
#[derive(Default)]
struct LiteralScan {
    /// Literals other than the catalog keys of `t!` calls.
    literals: Vec<String>,
    /// For each call, the literals of its key expression and the names of its arguments.
    message_calls: Vec<(Vec<String>, BTreeSet<String>)>,
}

impl LiteralScan {
    fn from_tokens(tokens: TokenStream) -> Self {
        let mut scan = Self::default();
        scan.visit_tokens(tokens);
        scan
    }

    fn visit_tokens(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        for (index, token) in tokens.iter().enumerate() {
            let is_message_call = matches!(&tokens[..index], [.., TokenTree::Ident(name), punctuation] if name == "t" && is_punctuation(punctuation, '!'));
            match token {
                TokenTree::Group(group) if is_message_call => self.visit_message_call(group.stream()),
                TokenTree::Group(group) => self.visit_tokens(group.stream()),
                TokenTree::Literal(literal) => self.literals.push(literal.to_string().trim_matches('"').into()),
                _ => {}
            }
        }
    }

    fn visit_message_call(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let mut arguments = tokens.split(|token| is_punctuation(token, ','));
        let keys = Self::from_tokens(arguments.next().unwrap().iter().cloned().collect()).literals;
        let mut names = BTreeSet::new();
        for argument in arguments {
            if let [TokenTree::Ident(name), operator, ..] = argument
                && is_punctuation(operator, '=')
            {
                names.insert(name.to_string());
            }
            self.visit_tokens(argument.iter().cloned().collect());
        }
        self.message_calls.push((keys, names));
    }
}

fn is_punctuation(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punctuation) if punctuation.as_char() == character)
}

/// The names in `{name}` and `{name|singular|plural}`; `_{…}` and `^{…}` are subscripts and superscripts.
fn list_placeholders(message: &str) -> BTreeSet<String> {
    let openings = message.match_indices('{').filter(|(offset, _)| !message[..*offset].ends_with(['_', '^']));
    openings.filter_map(|(offset, _)| message[offset + 1..].split(['}', '|']).next().map(String::from)).collect()
}

#[test]
fn catalog_placeholders_match_the_arguments_of_each_call() {
    let mut mismatches = Vec::new();
    let mut checked_count = 0;
    for file in read_source_files() {
        for (keys, arguments) in LiteralScan::from_tokens(file.code.parse().unwrap()).message_calls {
            // A call that selects one of several keys passes the placeholders of all of them.
            let messages: Vec<_> = keys.iter().filter_map(|key| MESSAGES.get(key)).collect();
            let placeholders: BTreeSet<_> =
                messages.iter().flat_map(|[english, _]| list_placeholders(english)).collect();
            if !messages.is_empty() && placeholders != arguments {
                mismatches.push(format!("{}: {keys:?} has {placeholders:?}, but gets {arguments:?}", file.path));
            }
            checked_count += messages.len();
        }
    }
    assert_eq!(mismatches, [""; 0]);
    assert!(checked_count > 500, "only {checked_count} calls were checked");
}

#[test]
fn setting_keys_are_not_written_as_strings() {
    let specs = ModelKind::ALL.iter().flat_map(|kind| kind.iter_setting_specs());
    let keys = specs.chain(DataSourceSettings::get_setting_specs()).map(|spec| spec.key);
    // A top-level key, such as `seed`, is also a result key or a word in markup.
    let table_keys: BTreeSet<_> = keys.filter(|key| key.contains('.')).collect();
    let mut violations = Vec::new();
    for file in read_source_files() {
        let literals = LiteralScan::from_tokens(file.code.parse().unwrap()).literals;
        let written_keys = literals.iter().filter(|literal| table_keys.contains(literal.as_str()));
        violations.extend(written_keys.map(|key| format!("{}: {key}", file.path)));
    }
    assert_eq!(violations, [""; 0]);
}

#[test]
fn only_the_registries_name_model_kinds() {
    let variants =
        ModelKind::ALL.iter().flat_map(|kind| [format!("ModelKind::{kind:?}"), format!("AnyModel::{kind:?}")]);
    let variants: Vec<_> = variants.collect();
    let mentions_model_variant = |file: &SourceFile| variants.iter().any(|variant| file.code.contains(variant));
    let paths: Vec<_> = read_source_files().into_iter().filter(mentions_model_variant).map(|file| file.path).collect();
    assert_eq!(paths, ["views/mod.rs"]);
}

#[test]
fn every_model_directory_has_the_standard_modules() {
    const MODULES: [&str; 7] = ["mod", "settings", "model", "kernel", "explain", "diagnostics", "results"];
    for kind in ModelKind::ALL {
        let directory = get_source_directory().join("models").join(kind.as_str());
        let is_missing = |name: &&str| !directory.join(format!("{name}.rs")).exists() && !directory.join(name).is_dir();
        assert_eq!(Vec::from_iter(MODULES.into_iter().filter(is_missing)), [""; 0], "{}", kind.as_str());
    }
}

#[test]
fn modules_import_only_earlier_layers() {
    let mut violations = Vec::new();
    for file in read_source_files() {
        let module = file.path.split(['/', '.']).next().unwrap();
        let Some(layer_index) = LAYERS.iter().position(|&layer| layer == module) else { continue };
        let imported =
            LAYERS[layer_index + 1..].iter().filter(|layer| file.code.contains(&format!("crate::{layer}::")));
        violations.extend(imported.map(|layer| format!("{} imports {layer}", file.path)));
    }
    assert_eq!(violations, [""; 0]);
}

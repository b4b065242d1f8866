//! Completeness of the message catalog, the fonts and the manual, and the contrast of text colors.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use neurostep::figure::{Color, Palette, fonts};
use neurostep::i18n::catalog::{MESSAGES, contains_key};
use neurostep::models::ModelKind;
use neurostep::settings::SettingSpec;
use skrifa::{FontRef, MetadataProvider};

use crate::support::{run_cli_expecting_error, run_cli_expecting_success};

fn list_files_recursively(directory: &Path) -> Vec<PathBuf> {
    let paths = directory.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { list_files_recursively(&path) } else { vec![path] }).collect()
}

/// Reads every file under `directory`, which is relative to the package root.
fn read_files_recursively(directory: &str) -> Vec<String> {
    let paths = list_files_recursively(&Path::new(env!("CARGO_MANIFEST_DIR")).join(directory));
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// The names in `{name}` and `{name|…}`. A brace after `_` or `^` opens a subscript or superscript instead.
fn list_placeholders(message: &str) -> BTreeSet<&str> {
    let braces = message.match_indices('{').filter(|(offset, _)| !message[..*offset].ends_with(['_', '^']));
    braces.filter_map(|(offset, _)| message[offset + 1..].split(['}', '|']).next()).collect()
}

fn contains_chinese(text: &str) -> bool {
    text.contains(|character| ('一'..='龥').contains(&character))
}

#[test]
fn every_message_has_both_languages() {
    assert!(MESSAGES.len() > 100, "expected more than 100 messages, found {}", MESSAGES.len());
    for (key, [english, chinese]) in MESSAGES.iter() {
        assert!(!english.is_empty() && !chinese.is_empty(), "{key}: en = {english:?}, zh = {chinese:?}");
    }
}

#[test]
fn every_message_has_same_placeholders_in_both_languages() {
    for (key, [english, chinese]) in MESSAGES.iter() {
        assert_eq!(list_placeholders(english), list_placeholders(chinese), "{key}");
    }
}

#[test]
fn every_literal_message_key_is_in_catalog() {
    for source in read_files_recursively("src") {
        let calls =
            source.match_indices("t!(").filter(|(offset, _)| !source[..*offset].ends_with(char::is_alphanumeric));
        let arguments = calls.map(|(offset, prefix)| source[offset + prefix.len()..].trim_start());
        for key in arguments.filter_map(|argument| argument.strip_prefix('"')?.split('"').next()) {
            assert!(contains_key(key), "{key} is not in the catalog");
        }
    }
}

#[test]
fn bundled_fonts_cover_catalog_lessons_and_formulas() {
    let charmaps =
        [fonts::TEXT_REGULAR, fonts::MATH, fonts::CHINESE_REGULAR].map(|bytes| FontRef::new(bytes).unwrap().charmap());
    let sources = ["src/models", "src/views", "src/app", "src/explain"].map(read_files_recursively).concat();
    let code_lines =
        sources.iter().flat_map(|source| source.lines()).filter(|line| !line.trim_start().starts_with("//"));
    let lessons = read_files_recursively("assets/lessons");
    let texts = MESSAGES.values().flatten().chain(&lessons).map(String::as_str).chain(code_lines);
    let is_missing =
        |&character: &char| !character.is_control() && charmaps.iter().all(|charmap| charmap.map(character).is_none());
    let missing_characters: BTreeSet<_> = texts.flat_map(str::chars).filter(is_missing).collect();
    assert_eq!(missing_characters, BTreeSet::new());
}

#[test]
fn every_setting_is_documented() {
    let read_page = |name: &str| fs::read_to_string(format!("{}/docs/{name}.md", env!("CARGO_MANIFEST_DIR"))).unwrap();
    for &kind in ModelKind::ALL {
        let manual = read_page(&kind.as_str().replace('_', "-")) + &read_page("files");
        let is_documented =
            |spec: &SettingSpec| [spec.get_name(), spec.key].iter().any(|name| manual.contains(&format!("`{name}`")));
        let missing_specs = kind.iter_setting_specs().filter(|spec| !is_documented(spec));
        assert_eq!(missing_specs.map(|spec| spec.key).collect::<Vec<_>>(), [""; 0]);
    }
}

#[test]
fn subcommand_help_uses_requested_language() {
    for subcommand in ["run", "inspect", "explain", "sweep", "export", "examples"] {
        for (language, expected) in [("en", false), ("zh", true)] {
            let help_text = run_cli_expecting_success(&[subcommand, "--lang", language, "--help"]);
            assert_eq!(contains_chinese(&help_text), expected, "{subcommand} --lang {language}:\n{help_text}");
        }
    }
}

#[test]
fn usage_error_uses_requested_language() {
    let message = run_cli_expecting_error(&["run", "--lang=zh"]);
    assert!(contains_chinese(&message), "expected Chinese, found:\n{message}");
}

/// The WCAG relative luminance, from 0 to 1.
fn compute_relative_luminance(Color([red, green, blue, _]): Color) -> f64 {
    let to_linear = |channel: u8| match f64::from(channel) / 255.0 {
        value @ ..=0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    };
    0.2126 * to_linear(red) + 0.7152 * to_linear(green) + 0.0722 * to_linear(blue)
}

/// The WCAG contrast ratio, from 1 to 21.
fn compute_contrast_ratio(foreground: Color, background: Color) -> f64 {
    let [a, b] = [foreground, background].map(|color| compute_relative_luminance(color) + 0.05);
    (a / b).max(b / a)
}

#[test]
fn every_text_color_meets_wcag_aa_contrast_on_every_background() {
    const MIN_CONTRAST_RATIO: f64 = 4.5;
    for palette in [Palette::LIGHT, Palette::DARK] {
        let foregrounds =
            [palette.foreground, palette.muted_foreground, palette.accent, palette.error, palette.success];
        let backgrounds = [palette.background, palette.panel_background, palette.control_background];
        let selection_background = palette.background.lerp_color(palette.accent, 0.2);
        let color_pairs = foregrounds
            .into_iter()
            .flat_map(|foreground| backgrounds.map(|background| (foreground, background)))
            .chain([(palette.foreground, palette.highlight), (palette.accent, selection_background)]);
        for (foreground, background) in color_pairs {
            let ratio = compute_contrast_ratio(foreground, background);
            assert!(ratio >= MIN_CONTRAST_RATIO, "{foreground:?} on {background:?}: {ratio} < {MIN_CONTRAST_RATIO}");
        }
    }
}

//! Expansion of a [`Text`] into baseline, subscript and superscript spans.

use super::{Language, Text, catalog};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptPosition {
    Baseline,
    Subscript,
    Superscript,
}

/// A run of characters with the same script position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    pub script_position: ScriptPosition,
}

/// Appends `text` to `spans`, merging it into the last span if that has the same `script`.
fn push_span(spans: &mut Vec<Span>, text: &str, script: ScriptPosition) {
    match spans.last_mut() {
        _ if text.is_empty() => {}
        Some(last_span) if last_span.script_position == script => last_span.text.push_str(text),
        _ => spans.push(Span { text: text.into(), script_position: script }),
    }
}

pub(super) fn push_text(spans: &mut Vec<Span>, text: &Text, script: ScriptPosition, language: Language) {
    match text {
        Text::Empty => {}
        Text::Verbatim(text) => push_span(spans, text, script),
        Text::Math(markup) => push_markup(spans, markup, &[], script, language),
        Text::Message(key, arguments) => {
            push_markup(spans, catalog::get_translation(key, language), arguments, script, language);
        }
        Text::Joined(parts) => parts.iter().for_each(|part| push_text(spans, part, script, language)),
    }
}

/// Appends the expansion of `markup`, which can contain `_{…}`, `^{…}`, `{name}` and `{name|singular|plural}`.
/// A placeholder whose name is not in `arguments` is copied literally.
fn push_markup(
    spans: &mut Vec<Span>,
    mut markup: &str,
    arguments: &[(&str, Text)],
    script: ScriptPosition,
    language: Language,
) {
    while let Some((prefix, content, suffix)) = split_first_brace_group(markup) {
        markup = suffix;
        if let Some(base) = prefix.strip_suffix(['_', '^']) {
            push_span(spans, base, script);
            let inner_script =
                if prefix.ends_with('_') { ScriptPosition::Subscript } else { ScriptPosition::Superscript };
            push_markup(spans, content, arguments, inner_script, language);
            continue;
        }
        push_span(spans, prefix, script);
        let (name, plural_forms) = content.split_once('|').unwrap_or((content, ""));
        match (arguments.iter().find(|(argument_name, _)| *argument_name == name), plural_forms.split_once('|')) {
            (Some((_, count)), Some((singular, plural))) => {
                push_span(spans, if count.localize_string(language) == "1" { singular } else { plural }, script);
            }
            (Some((_, value)), None) => push_text(spans, value, script, language),
            (None, _) => push_span(spans, &format!("{{{content}}}"), script),
        }
    }
    push_span(spans, markup, script);
}

/// Returns the text before, inside and after the first balanced pair of braces.
fn split_first_brace_group(markup: &str) -> Option<(&str, &str, &str)> {
    let (prefix, remainder) = markup.split_once('{')?;
    let mut depth = 1;
    let end_offset = remainder.find(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0
    })?;
    Some((prefix, &remainder[..end_offset], &remainder[end_offset + 1..]))
}

/// Concatenates `spans` for outputs without rich text, such as a terminal.
pub fn flatten_spans(spans: &[Span]) -> String {
    spans.iter().map(flatten_span).collect()
}

/// Converts a span to Unicode script characters, or to `_x` or `^(…)` notation if a character has no such form.
fn flatten_span(Span { text, script_position: script }: &Span) -> String {
    let (baseline_characters, script_characters, marker) = match script {
        ScriptPosition::Baseline => return text.clone(),
        ScriptPosition::Subscript => ("0123456789+−ijk,", "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖ,", '_'),
        ScriptPosition::Superscript => ("0123456789+−()T", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵀ", '^'),
    };
    let convert_character = |character| {
        let index = baseline_characters.chars().position(|candidate| candidate == character)?;
        script_characters.chars().nth(index)
    };
    text.chars().map(convert_character).collect::<Option<String>>().unwrap_or_else(|| {
        if text.chars().all(char::is_alphanumeric) { format!("{marker}{text}") } else { format!("{marker}({text})") }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::t;

    #[test]
    fn scripts_use_unicode_characters_where_available() {
        assert_eq!(Text::from_math("w_{12}^{(2)} e^{−net}").localize_string(Language::En), "w₁₂⁽²⁾ e^(−net)");
    }

    #[test]
    fn verbatim_arguments_are_not_parsed_as_markup() {
        let message = t!("error.unknown_key", key = "a_{1}", valid_names = "{key}").localize_string(Language::En);
        for argument in ["a_{1}", "{key}"] {
            assert!(message.contains(argument), "expected {argument:?} in {message:?}");
        }
    }
}

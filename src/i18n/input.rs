//! Normalization of user input.

/// Maps a full-width character, a Unicode minus sign, an en dash, an ideographic full stop or a Unicode space to its
/// ASCII equivalent. Line breaks, tabs and all other characters are returned unchanged.
pub fn normalize_character(character: char) -> char {
    const FULL_WIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;
    match character {
        '！'..='～' => char::from_u32(character as u32 - FULL_WIDTH_OFFSET).unwrap_or(character),
        '−' | '–' => '-',
        '。' => '.',
        // The line separator and the paragraph separator are line breaks, but not control characters.
        '\u{2028}' | '\u{2029}' => character,
        _ if character.is_whitespace() && !character.is_control() => ' ',
        _ => character,
    }
}

/// Applies [`normalize_character`] to each character of `text`.
pub fn normalize_input(text: &str) -> String {
    text.chars().map(normalize_character).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn full_width_characters_become_ascii() {
        assert_eq!(normalize_input("（１。５，ｘ）"), "(1.5,x)");
    }

    #[test]
    fn minus_sign_variants_become_hyphens() {
        assert_eq!(normalize_input("−1 –2 －3"), "-1 -2 -3");
    }

    #[test]
    fn unicode_spaces_become_ascii_spaces() {
        assert_eq!(normalize_input("a\u{a0}b\u{202f}c\u{3000}d"), "a b c d");
    }

    #[test]
    fn line_breaks_and_tabs_are_preserved() {
        let text = "a\tb\r\nc\u{85}d\u{2028}e";
        assert_eq!(normalize_input(text), text);
    }
}

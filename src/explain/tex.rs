//! Conversion of math markup to TeX, using only commands that LaTeX, KaTeX and MathJax all support.

use super::Equation;
use crate::i18n::{Language, ScriptPosition, Span, Text};

/// Space-separated entries, each a character followed by its TeX command.
const SYMBOL_COMMANDS: &str = "α\\alpha β\\beta γ\\gamma δ\\delta ε\\varepsilon ζ\\zeta η\\eta θ\\theta ι\\iota κ\\kappa \
    λ\\lambda μ\\mu ν\\nu ξ\\xi π\\pi ρ\\rho σ\\sigma τ\\tau υ\\upsilon φ\\varphi χ\\chi ψ\\psi ω\\omega Γ\\Gamma \
    Δ\\Delta Θ\\Theta Λ\\Lambda Ξ\\Xi Π\\Pi Σ\\Sigma Φ\\Phi Ψ\\Psi Ω\\Omega −- ×\\times ·\\cdot ⋅\\cdot ÷\\div ±\\pm \
    ←\\leftarrow →\\rightarrow ↔\\leftrightarrow ⇒\\Rightarrow ↑\\uparrow ↓\\downarrow ≤\\le ≥\\ge ≠\\ne ≈\\approx \
    ∝\\propto ∈\\in ∞\\infty ∂\\partial ∇\\nabla ∑\\sum ∏\\prod ∫\\int √\\surd ‖\\Vert ⟨\\langle ⟩\\rangle ⌊\\lfloor \
    ⌋\\rfloor ⌈\\lceil ⌉\\rceil ⊙\\odot ∘\\circ …\\ldots ⋯\\cdots ½\\tfrac12 ¼\\tfrac14 ′{}' ∗\\ast ²{}^2 ³{}^3 ¹{}^1 \
    ⁻{}^- ᵀ{}^T ₀{}_0 ₁{}_1 ₂{}_2 ₃{}_3 ᵢ{}_i ⱼ{}_j ₖ{}_k ✓\\checkmark ŷ\\hat{y}";

/// Returns the math-mode TeX for a non-ASCII `character`.
pub(super) fn find_symbol_command(character: char) -> Option<&'static str> {
    SYMBOL_COMMANDS.split(' ').find_map(|entry| entry.strip_prefix(character))
}

/// Renders `equation` for math mode, without delimiters.
pub(super) fn render_equation(equation: &Equation, decimal_places: usize, language: Language) -> String {
    let render_segment = |text: &Text| match text {
        Text::Verbatim(number) => {
            let number = number.replace('−', "-");
            number
                .split_once('e')
                .map_or(number.clone(), |(mantissa, exponent)| format!("{mantissa}\\mathrm{{e}}{{{exponent}}}"))
        }
        Text::Math(_) => render_formula(&text.localize_spans(language)),
        _ => format!("\\text{{{}}}", text.localize_string(language).replace('−', "-")),
    };
    equation.to_text_segments(decimal_places).iter().map(render_segment).collect()
}

/// Renders `spans` for math mode, without delimiters.
pub(super) fn render_formula(spans: &[Span]) -> String {
    let mut tex = String::new();
    let mut used_scripts = Vec::new();
    for Span { text, script_position: script } in spans {
        // A second subscript or superscript on one base is a TeX error, so it gets an empty base.
        if *script == ScriptPosition::Baseline || used_scripts.contains(script) {
            tex += if *script == ScriptPosition::Baseline { "" } else { "{}" };
            used_scripts.clear();
        }
        used_scripts.push(*script);
        tex += &match script {
            ScriptPosition::Baseline => render_span_text(text),
            ScriptPosition::Subscript => format!("_{{{}}}", render_span_text(text)),
            ScriptPosition::Superscript => format!("^{{{}}}", render_span_text(text)),
        };
    }
    tex
}

/// Renders words such as `net` and `tanh` in roman type, and variables such as `dt` in italics.
/// A word is a run of at least three ASCII letters, `ln` or `if`.
fn render_span_text(text: &str) -> String {
    let characters: Vec<_> = text.chars().collect();
    let mut atoms: Vec<String> = Vec::new();
    let groups: Vec<_> = characters.chunk_by(|a, b| a.is_ascii_alphabetic() && b.is_ascii_alphabetic()).collect();
    let is_word = |group: &[char]| group.len() > 2 || group == ['l', 'n'] || group == ['i', 'f'];
    for (index, group) in groups.iter().enumerate() {
        let group_text: String = group.iter().collect();
        let mut apply_accent = |accent: &str| format!("\\{accent}{{{}}}", atoms.pop().unwrap_or_default());
        // A missing neighbor is treated as a single-letter variable.
        let get_neighbors = || {
            [index.wrapping_sub(1), index + 1]
                .map(|neighbor_index| groups.get(neighbor_index).copied().unwrap_or(&['x']))
        };
        let atom = match group[0] {
            _ if is_word(group) => format!("\\mathrm{{{group_text}}}"),
            ' ' if get_neighbors().into_iter().any(is_word)
                && get_neighbors().iter().all(|neighbor| neighbor[0].is_alphanumeric()) =>
            {
                "\\ ".into()
            }
            '\u{302}' => apply_accent("hat"),
            '\u{303}' => apply_accent("tilde"),
            '\u{304}' => apply_accent("bar"),
            '{' | '}' | '%' | '#' | '&' | '$' | '_' => format!("\\{group_text}"),
            '^' => "\\wedge ".into(),
            '~' => "\\sim ".into(),
            '\\' => "\\backslash ".into(),
            ascii if ascii.is_ascii() => group_text,
            other => match find_symbol_command(other) {
                Some(command) if command.starts_with('\\') => format!("{command} "),
                Some(replacement) => replacement.into(),
                None => format!("\\text{{{other}}}"),
            },
        };
        atoms.push(atom);
    }
    atoms.concat().replace("  ", " ")
}

//! The LaTeX renderer for worked solutions. It produces a complete document for pdfLaTeX or XeLaTeX.

use std::fmt::Write;

use super::{DocumentRenderer, Explanation, plain_text, tex};
use crate::i18n::{Language, ScriptPosition, Span, Text};

const PREAMBLE: &str = r##"\documentclass[a4paper]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,iftex,longtable}
% \unichar writes a character that the fonts may lack, or else its number.
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
  \newcommand{\unichar}[1]{[U+#1]}
\else
  \newcommand{\unichar}[1]{\iffontchar\font"#1 \char"#1 \else[U+#1]\fi}
\fi
\newcommand{\phase}[1]{\par\smallskip\textbf{#1}\par\nopagebreak}
\newcommand{\eq}[1]{\par\hangindent=4em\hspace*{1.5em}$#1$\par}
\newcommand{\remark}[1]{\par\hangindent=1.5em\hspace*{1.5em}#1\par}
"##;

const CHINESE_PREAMBLE: &str = r"\ifPDFTeX
  \usepackage{CJKutf8}
  \AtBeginDocument{\begin{CJK}{UTF8}{gbsn}}
  \AtEndDocument{\clearpage\end{CJK}}
\else
  \usepackage[scheme=plain]{ctex}
\fi
";

pub struct LatexRenderer {
    language: Language,
    /// Whether the document loads Chinese fonts, which a minimal TeX installation lacks.
    has_chinese: bool,
}

/// Whether `character` is a Chinese character or punctuation mark in GB 2312, which pdfLaTeX and XeLaTeX support.
fn is_chinese(character: char) -> bool {
    let is_gb2312 = |bytes: &[u8]| matches!(bytes, [0xA1..=0xA3 | 0xB0..=0xF7, 0xA1..=0xFE]);
    character >= '\u{3000}' && is_gb2312(&encoding_rs::GBK.encode(character.encode_utf8(&mut [0; 4])).0)
}

impl LatexRenderer {
    /// `user_text` contains all user-provided strings of the document; it determines whether Chinese fonts are loaded.
    pub fn new(language: Language, user_text: &str) -> Self {
        Self { language, has_chinese: language == Language::Zh || user_text.chars().any(is_chinese) }
    }

    fn render_text(&self, text: &Text) -> String {
        let render_span = |Span { text, script_position: script }: &Span| {
            let escaped: String = text.chars().map(|character| self.escape_character(character)).collect();
            match script {
                ScriptPosition::Baseline => escaped,
                ScriptPosition::Subscript => format!("\\textsubscript{{{escaped}}}"),
                ScriptPosition::Superscript => format!("\\textsuperscript{{{escaped}}}"),
            }
        };
        match text {
            Text::Math(markup) if !markup.is_empty() => {
                format!("${}$", tex::render_formula(&text.localize_spans(self.language)))
            }
            _ => text.localize_spans(self.language).iter().map(render_span).collect(),
        }
    }

    fn escape_character(&self, character: char) -> String {
        match character {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
            '\\' => "\\textbackslash{}".into(),
            '^' => "\\textasciicircum{}".into(),
            '~' => "\\textasciitilde{}".into(),
            '`' => "\\textasciigrave{}".into(),
            '"' => "\\textquotedbl{}".into(),
            // The empty group prevents ligatures, such as a dash for `--` or a quotation mark for `''`.
            '-' | '<' | '>' | '\'' => format!("{character}{{}}"),
            '−' => "$-$".into(),
            _ if character.is_control() => " ".into(),
            _ if let Some(symbol) = tex::find_symbol_command(character) => format!("\\ensuremath{{{symbol}}}"),
            // Printable ASCII, accented Latin letters and typographic punctuation need no escaping.
            ' '..='~' | '\u{A0}'..='\u{125}' | '“' | '”' | '‘' | '’' | '–' | '—' => character.into(),
            _ if self.has_chinese && is_chinese(character) => character.into(),
            _ => format!("\\unichar{{{:04X}}}", u32::from(character)),
        }
    }
}

impl DocumentRenderer for LatexRenderer {
    fn render_document_start(&self, title: &Text) -> String {
        let engine_directive = if self.has_chinese { "% !TeX program = xelatex\n" } else { "" };
        let chinese_preamble = if self.has_chinese { CHINESE_PREAMBLE } else { "" };
        format!(
            "{engine_directive}{PREAMBLE}{chinese_preamble}\\begin{{document}}\n\\raggedright\n\\section*{{{}}}\n",
            self.render_text(title)
        )
    }

    fn render_heading(&self, text: &Text) -> String {
        format!("\\subsection*{{{}}}\n", self.render_text(text))
    }

    fn render_paragraph(&self, text: &Text) -> String {
        self.render_text(text) + "\n\n"
    }

    fn render_step(&self, step_number: u64, explanation: &Explanation, decimal_places: usize) -> String {
        let mut text = self.render_heading(&explanation.format_heading(step_number));
        for (index, phase) in explanation.phases.iter().enumerate() {
            let _ = writeln!(text, "\\phase{{{}. {}}}", index + 1, self.render_text(&phase.name));
            for equation in &phase.equations {
                let _ = writeln!(text, "\\eq{{{}}}", tex::render_equation(equation, decimal_places, self.language));
            }
            text.extend(phase.iter_notes().map(|note| format!("\\remark{{{}}}\n", self.render_text(&note))));
        }
        text + "\n"
    }

    fn render_table(&self, rows: &[Vec<Text>]) -> String {
        // All widths are in characters.
        const PAGE_WIDTH: usize = 100;
        const COLUMN_SPACING: usize = 3;
        const MAX_UNWRAPPED_WIDTH: usize = 10;
        let Some((headings, body)) = rows.split_first() else { return String::new() };
        let widths = plain_text::compute_column_widths(rows, self.language);
        let (unwrapped_widths, wrappable_widths): (Vec<usize>, Vec<usize>) =
            widths.iter().partition(|&&width| width <= MAX_UNWRAPPED_WIDTH);
        let fixed_width = unwrapped_widths.iter().sum::<usize>() + COLUMN_SPACING * widths.len();
        let available_width = PAGE_WIDTH.saturating_sub(fixed_width);
        let shrink_factor = available_width as f64 / wrappable_widths.iter().sum::<usize>() as f64;
        let format_column_spec = |&width: &usize| {
            if width > MAX_UNWRAPPED_WIDTH && shrink_factor < 1.0 {
                let fraction = (width as f64 * shrink_factor).max(MAX_UNWRAPPED_WIDTH as f64) / PAGE_WIDTH as f64;
                format!(">{{\\raggedleft\\arraybackslash}}p{{{fraction:.3}\\linewidth}}")
            } else {
                "r".into()
            }
        };
        let render_row =
            |row: &Vec<Text>| row.iter().map(|cell| self.render_text(cell)).collect::<Vec<_>>().join(" & ") + " \\\\\n";
        format!(
            "{{\\small\n\\begin{{longtable}}{{{}}}\n\\toprule\n{}\\midrule\n\\endhead\n{}\\bottomrule\n\\end{{longtable}}}}\n\n",
            widths.iter().map(format_column_spec).collect::<String>(),
            render_row(headings),
            body.iter().map(render_row).collect::<String>()
        )
    }

    fn render_document_end(&self) -> String {
        "\\end{document}\n".into()
    }
}

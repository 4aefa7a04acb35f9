//! Recognises the lines that open a function or section, for hunk headings and whole-function context.

use posix_regex::{Captures, Options, Regex, Syntax};

use super::{chomp, trim_end};

/// Patterns for the names that a `diff` attribute can give. See [`Functions::new`] for their form.
const LANGUAGES: &[(&str, &str)] = &[
    ("bash", r"^\s*((function\s+\w+(\s*\(\s*\)|\s)|\w+\s*\(\s*\))\s*[{(\[].*)"),
    ("cpp", "!^\\s*[[:alpha:]_]\\w*:\\s*(/[/*]|$)\n^((::\\s*)?[[:alpha:]_].*)"),
    ("css", "![;:]\\s*$\n^[.#@:[]?\\w.*"),
    ("elixir", r"^\s*((test|def(p|module|macro|impl|protocol)?)\s.*)"),
    ("golang", r"^\s*(func.*|type\s.*(struct|interface)\s*\{?)"),
    ("html", r"^\s*(<[hH][1-6](>|\s.*>).*)"),
    (
        "java",
        "!^\\s*(if|for|while|do|switch|catch|try|throw|return|new|instanceof)\n\
         ^\\s*(([a-z-]+\\s+)*(class|interface|enum|record)\\s.*)\n\
         ^\\s*(([[:alpha:]_<&][][[:alnum:]_<>&?.,]*\\s+)+[[:alpha:]_]\\w*\\s*\\([^;]*)$",
    ),
    ("kotlin", r"^\s*(([a-z]+\s+)*(class|interface|fun)\s.*)"),
    ("markdown", r"^ {0,3}#{1,6}[[:blank:]].*"),
    ("perl", "^(package|sub) [^;]*$\n^package .*\n^=head[0-9] .*"),
    (
        "php",
        "^\\s*(((abstract|final|static|private|protected|public)\\s+)*function.*)\n\
         ^\\s*(((abstract|final)\\s+)?(class|interface|trait|enum).*)",
    ),
    ("python", r"^\s*((def|async\s+def|class)\s.*)"),
    ("ruby", r"^\s*((def|class|module)\s.*)"),
    (
        "rust",
        r#"^\s*((pub(\([^)]+\))?\s+)?((unsafe|async|const|extern\s+"[^"]+")\s+)?(fn|impl|struct|enum|union|trait|mod|macro_rules!)[<[:blank:]][^;]*)$"#,
    ),
    ("tex", r"^(\\(part|chapter|(sub)*section)\*?\{.*)"),
];

/// What a word is in most programming languages: a name, a number or an operator.
const CODE_WORDS: &str = r"[[:alpha:]_][[:alnum:]_]*|\.?[0-9]([[:alnum:]_.']|[eEpP][-+])*|[-+*/%&|^<>=!]=|\+\+|--|&&|\|\||<<=?|>>>?=?|<=>|->\*?|\.\*|::|\*\*=?|//=?";

/// The languages that a `diff` attribute can name, by what a word is in them.
const WORDS: &[(&str, &str)] = &[
    (
        "ada bash cpp csharp elixir fortran golang java kotlin matlab objc pascal perl php python ruby rust",
        CODE_WORDS,
    ),
    ("bibtex", r#"[^{}="[:space:]]+"#),
    ("css", r"-?[[:alpha:]_][-[:alnum:]_]*|-?[0-9]+|#[[:xdigit:]]+"),
    ("dts", r"[-[:alnum:],._+?#]+"),
    ("html", r"[^<>=[:space:]]+"),
    ("scheme", r"\|[^|]*\||[^][(){}[:space:]]+"),
    ("tex", r"\\[[:alpha:]@]+|\\.|[[:alnum:]]+"),
];

/// The pattern of a word in the language `name`. Any other character that is not white space is a word by itself.
pub fn words_of_language(name: &[u8]) -> Option<String> {
    let (_, pattern) =
        WORDS.iter().find(|(names, _)| names.split(' ').any(|known| known.as_bytes() == name))?;
    Some(format!("{pattern}|[^[:space:]]"))
}

/// The rule for one kind of file. By default, a function's line starts with a letter, `_` or `$`.
#[derive(Default)]
pub struct Functions {
    /// Each with whether it rules a line in or out. The first to match decides.
    patterns: Vec<(Regex, bool)>,
}

impl Functions {
    /// A rule from one pattern a line. A leading `!` rules lines out, and group 1, if any, is the heading.
    pub fn new(patterns: &[u8], syntax: Syntax) -> Result<Self, posix_regex::Error> {
        let compile = |line: &[u8]| {
            let negated = line.strip_prefix(b"!");
            Ok((
                Regex::new(negated.unwrap_or(line), Options { syntax, ..Options::default() })?,
                negated.is_none(),
            ))
        };
        Ok(Self { patterns: patterns.split(|&byte| byte == b'\n').map(compile).collect::<Result<_, _>>()? })
    }

    /// The rule for a language that is known without configuration.
    pub fn of_language(name: &[u8]) -> Option<Self> {
        let (_, patterns) = LANGUAGES.iter().find(|(language, _)| language.as_bytes() == name)?;
        Self::new(patterns.as_bytes(), Syntax::Extended).ok()
    }

    /// The heading that `line` gives, if it opens a function.
    pub fn heading<'a>(&self, line: &'a [u8]) -> Option<&'a [u8]> {
        let text = if self.patterns.is_empty() {
            matches!(line.first()?, b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$').then_some(line)?
        } else {
            let line = line.strip_suffix(b"\r\n").unwrap_or(chomp(line));
            let mut captures = Captures::default();
            let found = self.patterns.iter().find(|(regex, _)| regex.captures_at(line, 0, &mut captures));
            found.filter(|(_, is_function)| *is_function)?;
            &line[captures.get(1).or(captures.get(0))?]
        };
        Some(trim_end(&text[..text.len().min(80)]))
    }

    /// Whether `line` opens a function.
    pub fn opens(&self, line: &[u8]) -> bool {
        self.heading(line).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_compiles() {
        for (name, _) in LANGUAGES {
            assert!(Functions::of_language(name.as_bytes()).is_some(), "{name}");
        }
    }
}

//! The two regular expression engines as one matcher, so that the generic search is compiled only once.

use command::{Error, Result};
use grep_matcher::{ByteSet, Captures, LineMatchKind, LineTerminator, Match, Matcher, NoError};
use grep_regex::{RegexCaptures, RegexMatcher, RegexMatcherBuilder};
use posix_regex::{Extent, Options, Regex, Syntax};

use crate::failure;
use crate::settings::{Case, Dialect, Matching};

pub enum Engine {
    Rust(Box<RegexMatcher>),
    Perl(Box<Regex>),
}

pub struct Groups {
    rust: Option<RegexCaptures>,
    perl: posix_regex::Captures,
    count: usize,
}

impl Engine {
    pub fn new(matching: &Matching) -> Result<Self> {
        let patterns = matching.patterns.as_deref().unwrap_or_default();
        match matching.dialect {
            Dialect::Perl if !matching.fixed => Self::perl(patterns, matching),
            Dialect::Auto => Self::rust(patterns, matching).or_else(|_| Self::perl(patterns, matching)),
            _ => Self::rust(patterns, matching),
        }
    }

    fn as_rust(&self) -> Option<&RegexMatcher> {
        if let Self::Rust(matcher) = self { Some(matcher) } else { None }
    }

    fn rust(patterns: &[String], matching: &Matching) -> Result<Self> {
        let mut builder = RegexMatcherBuilder::new();
        builder
            .multi_line(true)
            .unicode(!matching.ascii_only)
            .fixed_strings(matching.fixed)
            .case_insensitive(matching.case == Case::Insensitive)
            .case_smart(matching.case == Case::Smart)
            .word(matching.extent == Extent::Words)
            .whole_line(matching.extent == Extent::Whole)
            .dot_matches_new_line(matching.multiline && matching.dot_all);
        // Each of these sets the line terminator, so their order matters.
        builder.line_terminator(Some(b'\n'));
        if matching.crlf {
            builder.crlf(true);
        }
        if matching.multiline {
            builder.line_terminator(None);
        } else if matching.null_data {
            builder.line_terminator(Some(0));
        }
        matching.size_limit.map(|limit| builder.size_limit(limit));
        matching.cache_limit.map(|limit| builder.dfa_size_limit(limit));
        builder.build_many(patterns).map(|matcher| Self::Rust(Box::new(matcher))).map_err(with_advice)
    }

    fn perl(patterns: &[String], matching: &Matching) -> Result<Self> {
        let unicode = if matching.ascii_only { "" } else { "(*UCP)" };
        let dot_all = if matching.multiline && matching.dot_all { "(?s)" } else { "" };
        let (open, close) = if matching.extent == Extent::Whole { ("^(?:", ")$") } else { ("", "") };
        let spelled: Vec<_> =
            patterns.iter().map(|pattern| format!("{unicode}{dot_all}{open}{pattern}{close}")).collect();
        let options = Options {
            syntax: Syntax::Perl,
            ignore_case: match matching.case {
                Case::Smart => !patterns.iter().any(|pattern| has_capital(pattern)),
                case => case == Case::Insensitive,
            },
            utf8: !matching.ascii_only,
            multi_line: Some(b'\n'),
            extent: if matching.extent == Extent::Words { Extent::Words } else { Extent::Any },
            ..Options::default()
        };
        let regex = Regex::any_of(&spelled.iter().map(String::as_bytes).collect::<Vec<_>>(), options);
        regex.map(|regex| Self::Perl(Box::new(regex))).map_err(failure)
    }
}

fn has_capital(pattern: &str) -> bool {
    let mut escaped = false;
    pattern.chars().any(|c| {
        let literal = !escaped;
        escaped = literal && c == '\\';
        literal && c.is_uppercase()
    })
}

fn with_advice(error: grep_regex::Error) -> Error {
    let message = error.to_string();
    let advice = if message.contains("look-around") || message.contains("backreferences") {
        "\n\nWith --pcre2 (-P), look-around and back-references work."
    } else if message.contains("the literal") && message.contains("not allowed") {
        "\n\nWith --multiline (-U), a match can include newlines."
    } else {
        ""
    };
    Error::new(message + advice)
}

impl Captures for Groups {
    fn len(&self) -> usize {
        self.count
    }

    fn get(&self, group: usize) -> Option<Match> {
        match &self.rust {
            Some(captures) => captures.get(group),
            None => self.perl.get(group).map(|span| Match::new(span.start, span.end)),
        }
    }
}

type Infallible<T> = std::result::Result<T, NoError>;

impl Matcher for Engine {
    type Captures = Groups;
    type Error = NoError;

    fn find_at(&self, text: &[u8], at: usize) -> Infallible<Option<Match>> {
        match self {
            Self::Rust(matcher) => matcher.find_at(text, at),
            Self::Perl(regex) => Ok(regex.find_at(text, at).map(|span| Match::new(span.start, span.end))),
        }
    }

    fn new_captures(&self) -> Infallible<Groups> {
        let rust = self.as_rust().map(Matcher::new_captures).transpose()?;
        Ok(Groups { rust, perl: posix_regex::Captures::default(), count: self.capture_count() })
    }

    fn capture_count(&self) -> usize {
        match self {
            Self::Rust(matcher) => matcher.capture_count(),
            Self::Perl(regex) => regex.group_count() + 1,
        }
    }

    fn capture_index(&self, name: &str) -> Option<usize> {
        match self {
            Self::Rust(matcher) => matcher.capture_index(name),
            Self::Perl(regex) => regex.group_named(name.as_bytes()),
        }
    }

    fn captures_at(&self, text: &[u8], at: usize, groups: &mut Groups) -> Infallible<bool> {
        match self {
            Self::Rust(matcher) => {
                groups.rust.as_mut().map_or(Ok(false), |own| matcher.captures_at(text, at, own))
            }
            Self::Perl(regex) => Ok(regex.captures_at(text, at, &mut groups.perl)),
        }
    }

    fn shortest_match_at(&self, text: &[u8], at: usize) -> Infallible<Option<usize>> {
        match self {
            Self::Rust(matcher) => matcher.shortest_match_at(text, at),
            Self::Perl(regex) => Ok(regex.find_at(text, at).map(|span| span.end)),
        }
    }

    fn non_matching_bytes(&self) -> Option<&ByteSet> {
        self.as_rust()?.non_matching_bytes()
    }

    fn line_terminator(&self) -> Option<LineTerminator> {
        self.as_rust()?.line_terminator()
    }

    fn find_candidate_line(&self, text: &[u8]) -> Infallible<Option<LineMatchKind>> {
        match self {
            Self::Rust(matcher) => matcher.find_candidate_line(text),
            Self::Perl(_) => Ok(self.shortest_match(text)?.map(LineMatchKind::Confirmed)),
        }
    }
}

//! What `git grep` looks for: patterns, joined by `--and`, `--or`, `--not` and parentheses.

use std::ops::Range;

use posix_regex::{Options, Regex};

/// A word of the query, as given on the command line.
#[derive(PartialEq)]
pub enum Term {
    Pattern(Vec<u8>),
    And,
    Not,
    Open,
    Close,
}

enum Test {
    Pattern(usize),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

pub struct Query {
    patterns: Vec<Regex>,
    alternatives: Vec<Test>,
    /// The query is just a list of patterns, so a line that matches holds one of them.
    is_plain: bool,
}

struct Parser<'a> {
    terms: &'a [Term],
    patterns: usize,
}

impl Parser<'_> {
    const DEEPEST: usize = 200;

    fn skip(&mut self, term: &Term) -> bool {
        let is_next = self.terms.first() == Some(term);
        self.terms = &self.terms[is_next.into()..];
        is_next
    }

    fn alternatives(&mut self, depth: usize) -> Result<Vec<Test>, &'static str> {
        let mut alternatives = Vec::new();
        while !matches!(self.terms.first(), None | Some(Term::Close)) {
            let mut all = vec![self.single(depth, "--and not preceded by pattern expression")?];
            while self.skip(&Term::And) {
                all.push(self.single(depth, "--and not followed by pattern expression")?);
            }
            alternatives.push(Test::All(all));
        }
        Ok(alternatives)
    }

    fn single(&mut self, depth: usize, if_missing: &'static str) -> Result<Test, &'static str> {
        match self.terms.split_off_first() {
            _ if depth > Self::DEEPEST => Err("pattern expression is nested too deeply"),
            Some(Term::Pattern(_)) => {
                self.patterns += 1;
                Ok(Test::Pattern(self.patterns - 1))
            }
            Some(Term::Not) => {
                Ok(Test::Not(self.single(depth + 1, "--not not followed by pattern expression")?.into()))
            }
            Some(Term::Open) => {
                let inner = self.alternatives(depth + 1)?;
                if self.skip(&Term::Close) {
                    Ok(Test::Any(inner))
                } else {
                    Err("unmatched ( for expression group")
                }
            }
            _ => Err(if_missing),
        }
    }
}

impl Query {
    /// `origin` says where the patterns came from, for the message about an invalid one.
    pub fn new(terms: &[Term], options: Options, origin: &str) -> Result<Self, String> {
        let mut parser = Parser { terms, patterns: 0 };
        let alternatives = parser.alternatives(0)?;
        if !parser.terms.is_empty() {
            return Err("incomplete pattern expression group: )".into());
        }
        let mut patterns = Vec::new();
        for term in terms {
            if let Term::Pattern(pattern) = term {
                let lines: Vec<_> = pattern.split(|&byte| byte == b'\n').collect();
                let invalid = |error| format!("{origin}, '{}': {error}", String::from_utf8_lossy(pattern));
                patterns.push(Regex::any_of(&lines, options).map_err(invalid)?);
            }
        }
        Ok(Self { is_plain: patterns.len() == terms.len(), patterns, alternatives })
    }

    fn passes(&self, test: &Test, line: &[u8]) -> bool {
        match test {
            Test::Pattern(index) => self.patterns[*index].is_match(line),
            Test::Not(test) => !self.passes(test, line),
            Test::All(tests) => tests.iter().all(|test| self.passes(test, line)),
            Test::Any(tests) => tests.iter().any(|test| self.passes(test, line)),
        }
    }

    pub fn matches(&self, line: &[u8]) -> bool {
        self.alternatives.iter().any(|test| self.passes(test, line))
    }

    /// A quick look at a whole file. If this is false, no line matches.
    pub fn may_match(&self, content: &[u8]) -> bool {
        !self.is_plain || self.patterns.iter().any(|pattern| pattern.find_line(content, b'\n').is_some())
    }

    /// Whether each alternative matches some line.
    pub fn all_match(&self, lines: &[&[u8]]) -> bool {
        self.alternatives.iter().all(|test| lines.iter().any(|line| self.passes(test, line)))
    }

    /// The earliest and then longest match of any pattern.
    pub fn find(&self, line: &[u8], from: usize) -> Option<Range<usize>> {
        let found = self.patterns.iter().filter_map(|pattern| pattern.find_at(line, from));
        found.min_by_key(|found| (found.start, std::cmp::Reverse(found.end)))
    }
}

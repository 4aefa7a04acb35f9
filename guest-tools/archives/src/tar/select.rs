//! Which members the names and exclusions on a command line mean.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::iter::successors;
use std::path::Path;

use foldhash::fast::FixedState;
use posix_glob::Flags;

use super::{Run, listing};

/// How patterns match, where the options say. Exclusions and members' names have opposite defaults.
#[derive(Clone, Copy, Default)]
pub struct Matching {
    pub wildcards: Option<bool>,
    pub anchored: Option<bool>,
    pub ignore_case: bool,
    pub stops_at_slash: bool,
}

pub struct Pattern {
    text: Vec<u8>,
    /// The longest run of plain bytes that every match must have. It is all of a pattern that has no wildcard.
    literal: Vec<u8>,
    is_plain: bool,
    is_anchored: bool,
    flags: Flags,
}

fn is_slash(byte: &u8) -> bool {
    *byte == b'/'
}

fn is_wildcard(byte: &u8) -> bool {
    matches!(byte, b'*' | b'?' | b'[' | b'\\')
}

impl Pattern {
    fn new(text: &[u8], matching: Matching, is_loose: bool) -> Self {
        let is_special = |byte: &u8| !matching.wildcards.unwrap_or(is_loose) && is_wildcard(byte);
        let is_wild = |byte: &u8| is_wildcard(byte) && !is_special(byte);
        let simple = text
            .split(|byte| is_wild(byte) && b"[\\".contains(byte))
            .next()
            .filter(|_| !matching.ignore_case);
        Self {
            literal: simple
                .unwrap_or_default()
                .split(is_wild)
                .max_by_key(|run| run.len())
                .unwrap_or_default()
                .into(),
            is_plain: !matching.ignore_case && !text.iter().any(is_wild),
            text: text
                .iter()
                .flat_map(|byte| is_special(byte).then_some(b'\\').into_iter().chain([*byte]))
                .collect(),
            is_anchored: matching.anchored.unwrap_or(!is_loose),
            flags: Flags {
                leading_dir: true,
                ignore_case: matching.ignore_case,
                pathname: matching.stops_at_slash,
                ..Flags::default()
            },
        }
    }

    fn matches(&self, name: &[u8]) -> bool {
        // A leading star makes up for the later starts.
        let is_open = self.text.starts_with(b"*") && !self.flags.pathname;
        let inner_starts = (1..name.len()).filter(|at| !self.is_anchored && !is_open && name[at - 1] == b'/');
        let mut starts = [0].into_iter().chain(inner_starts);
        starts.any(|start| posix_glob::fnmatch(&self.text, &name[start..], self.flags))
    }
}

/// Patterns, arranged so that a name is tried against only those that it may match.
#[derive(Default)]
pub struct Patterns {
    all: Vec<Pattern>,
    /// The indexes of the plain ones, by their text.
    plain: HashMap<Vec<u8>, Vec<usize>, FixedState>,
    /// Those of the others, by the end of their literal text.
    wild: HashMap<Key, Vec<usize>, FixedState>,
    /// The lengths of those ends, as bits.
    key_lengths: u8,
    /// The exclusions that are no more than a name. There may be very many.
    names: HashSet<Box<[u8]>, FixedState>,
}

/// How many bytes of its literal text a pattern with wildcards is filed under.
const KEY_LEN: usize = 7;

/// So many bytes or fewer, with their count.
type Key = u64;

fn key(bytes: &[u8]) -> Key {
    bytes.iter().fold(bytes.len() as u64, |key, &byte| key << 8 | u64::from(byte))
}

/// Each run of whole components in a name.
fn runs(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    let tails = successors(Some(name), |rest| Some(&rest[rest.iter().position(is_slash)? + 1..]));
    tails.flat_map(|tail| successors(Some(tail), |run| Some(&run[..run.iter().rposition(is_slash)?])))
}

impl Patterns {
    pub fn push_exclusions(&mut self, texts: &[&[u8]], matching: Matching) {
        self.names.reserve(texts.len());
        for &text in texts {
            let has_wildcards = matching.wildcards != Some(false) && text.iter().any(is_wildcard);
            if has_wildcards || matching.ignore_case || matching.anchored == Some(true) {
                self.push(Pattern::new(text, matching, true));
            } else {
                self.names.insert(text.into());
            }
        }
    }

    fn push(&mut self, pattern: Pattern) {
        let end = &pattern.literal[pattern.literal.len().saturating_sub(KEY_LEN)..];
        let indexes = if pattern.is_plain {
            self.plain.entry(pattern.literal.clone()).or_default()
        } else {
            self.key_lengths |= 1 << end.len();
            self.wild.entry(key(end)).or_default()
        };
        indexes.push(self.all.len());
        self.all.push(pattern);
    }

    fn any_matches(&self, name: &[u8]) -> bool {
        (!self.names.is_empty() && runs(trim_slashes(name)).any(|run| self.names.contains(run)))
            || self.matching(name).next().is_some()
    }

    /// The indexes of those that match, in no order and perhaps repeated.
    fn matching<'a>(&'a self, name: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
        let name = trim_slashes(name);
        let plain =
            runs(if self.plain.is_empty() { b"" } else { name }).filter_map(|run| self.plain.get(run));
        let lengths = (1..=KEY_LEN).filter(|len| self.key_lengths & 1 << len != 0);
        let keys = lengths.flat_map(|len| name.windows(len)).map(key).chain([key(b"")]);
        let candidates = plain.chain(keys.filter_map(|key| self.wild.get(&key))).flatten();
        candidates.copied().filter(|&index| self.all[index].matches(name))
    }
}

/// A name without trailing slashes, unless it is nothing else.
pub fn trim_slashes(name: &[u8]) -> &[u8] {
    &name[..name.iter().rposition(|byte| *byte != b'/').map_or(name.len().min(1), |at| at + 1)]
}

impl Run {
    pub fn excludes(&self, name: &[u8]) -> bool {
        self.settings.excluded.iter().any(|(_, patterns)| patterns.any_matches(name))
    }

    /// Likewise, for a file to be packed under the operand at `index`. An exclusion applies to the operands after it.
    /// GNU's refuses one that comes after them all, and here that applies to all.
    pub fn excludes_under(&self, index: usize, name: &[u8]) -> bool {
        let applies = |start: usize| start <= index || start == self.settings.operands.len();
        self.settings.excluded.iter().any(|(start, patterns)| applies(*start) && patterns.any_matches(name))
    }
}

/// The members asked for.
pub struct Selection<'a> {
    run: &'a Run,
    wanted: Patterns,
    /// How often each has been found. What a folder holds does not count again.
    counts: Vec<u64>,
}

impl<'a> Selection<'a> {
    pub fn new(run: &'a Run) -> Self {
        let mut wanted = Patterns::default();
        for operand in &run.settings.operands {
            let mut pattern = Pattern::new(trim_slashes(&operand.name), run.settings.matching, false);
            pattern.flags.leading_dir = !operand.is_shallow;
            wanted.push(pattern);
        }
        Self { run, wanted, counts: vec![0; run.settings.operands.len()] }
    }

    pub fn includes(&mut self, name: &[u8]) -> bool {
        let mut is_wanted = self.counts.is_empty();
        for index in self.wanted.matching(name).collect::<BTreeSet<_>>() {
            let (pattern, count) = (&self.wanted.all[index], &mut self.counts[index]);
            let is_inside = pattern.is_plain && pattern.literal != trim_slashes(name);
            *count += u64::from(!is_inside || *count == 0);
            is_wanted |= self.run.settings.occurrence.is_none_or(|occurrence| occurrence == *count);
        }
        is_wanted && !self.run.excludes(name)
    }

    /// Where the `-C` options before the name that selects a member lead.
    pub fn folder_for(&self, name: &[u8]) -> &'a Path {
        let settings = &self.run.settings;
        let index = self.wanted.matching(name).min();
        index.map_or(&settings.folder, |index| &settings.operands[index].folder)
    }

    pub fn report_missing(&self) {
        let settings = &self.run.settings;
        let needed = settings.occurrence.unwrap_or(1);
        for (operand, _) in settings.operands.iter().zip(&self.counts).filter(|(_, count)| **count < needed) {
            if settings.matching.wildcards.is_none() && operand.name.iter().any(|byte| b"*?[".contains(byte))
            {
                command::warn(
                    "Pattern matching characters used in file names; use --wildcards to match with them",
                );
            }
            self.run.fail(format!("{}: Not found in archive", listing::escape(&operand.name)));
        }
    }
}

//! Which members the names and exclusions on a command line mean.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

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

impl Pattern {
    pub fn exclusion(text: &[u8], matching: Matching) -> Self {
        Self::new(text, matching, true)
    }

    fn new(text: &[u8], matching: Matching, is_loose: bool) -> Self {
        let is_special = |byte: &u8| !matching.wildcards.unwrap_or(is_loose) && b"*?[\\".contains(byte);
        let is_wild = |byte: &u8| b"*?[\\".contains(byte) && !is_special(byte);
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
        let inner_starts = (1..name.len()).filter(|at| !self.is_anchored && name[at - 1] == b'/');
        let mut starts = [0].into_iter().chain(inner_starts);
        starts.any(|start| posix_glob::fnmatch(&self.text, &name[start..], self.flags))
    }
}

/// Patterns, arranged so that a name is tried against only those that it may match.
#[derive(Default)]
pub struct Patterns {
    all: Vec<Pattern>,
    /// The indexes of the plain ones, by their text.
    plain: HashMap<Vec<u8>, Vec<usize>>,
    /// Those of the others, by the end of their literal text.
    wild: HashMap<Vec<u8>, Vec<usize>>,
}

/// How many bytes of its literal text a pattern with wildcards is filed under.
const KEY_LEN: usize = 6;

impl Patterns {
    pub fn push(&mut self, pattern: Pattern) {
        let (table, start) = match pattern.is_plain {
            true => (&mut self.plain, 0),
            false => (&mut self.wild, pattern.literal.len().saturating_sub(KEY_LEN)),
        };
        table.entry(pattern.literal[start..].into()).or_default().push(self.all.len());
        self.all.push(pattern);
    }

    /// The indexes of those that match, in no order and perhaps repeated.
    fn matching<'a>(&'a self, name: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
        let name = trim_slashes(name);
        let starts =
            (0..name.len()).filter(|&at| !self.plain.is_empty() && (at == 0 || name[at - 1] == b'/'));
        let ends =
            |start: usize| (start..=name.len()).filter(|&end| name.get(end).is_none_or(|&byte| byte == b'/'));
        let plain = starts
            .flat_map(move |start| ends(start).filter_map(move |end| self.plain.get(&name[start..end])));
        let keys = (1..=KEY_LEN)
            .filter(|_| !self.wild.is_empty())
            .flat_map(|len| name.windows(len))
            .chain([&b""[..]]);
        let candidates = plain.chain(keys.filter_map(|key| self.wild.get(key))).flatten();
        candidates.copied().filter(|&index| self.all[index].matches(name))
    }
}

/// A name without trailing slashes, unless it is nothing else.
pub fn trim_slashes(name: &[u8]) -> &[u8] {
    &name[..name.iter().rposition(|byte| *byte != b'/').map_or(name.len().min(1), |at| at + 1)]
}

impl Run {
    pub fn excludes(&self, name: &[u8]) -> bool {
        self.settings.excluded.matching(name).next().is_some()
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

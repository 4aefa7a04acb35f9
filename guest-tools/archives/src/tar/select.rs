//! Which members the names and exclusions on a command line mean.

use std::path::Path;

use posix_glob::Flags;

use super::{Run, listing};

/// How patterns match, where the options say. Exclusions and members' names have opposite defaults.
#[derive(Clone, Copy, Default)]
pub struct Matching {
    pub wildcards: Option<bool>,
    pub anchored: Option<bool>,
    pub ignore_case: bool,
}

pub struct Pattern {
    text: Vec<u8>,
    is_anchored: bool,
    flags: Flags,
}

impl Pattern {
    pub fn exclusion(text: &[u8], matching: Matching) -> Self {
        Self::new(text, matching, true)
    }

    fn new(text: &[u8], matching: Matching, is_loose: bool) -> Self {
        let is_special = |byte: &u8| !matching.wildcards.unwrap_or(is_loose) && b"*?[\\".contains(byte);
        Self {
            text: text
                .iter()
                .flat_map(|byte| is_special(byte).then_some(b'\\').into_iter().chain([*byte]))
                .collect(),
            is_anchored: matching.anchored.unwrap_or(!is_loose),
            flags: Flags { leading_dir: true, ignore_case: matching.ignore_case, ..Flags::default() },
        }
    }

    fn matches(&self, name: &[u8]) -> bool {
        let inner_starts = (1..name.len()).filter(|at| !self.is_anchored && name[at - 1] == b'/');
        [0].into_iter()
            .chain(inner_starts)
            .any(|start| posix_glob::fnmatch(&self.text, &name[start..], self.flags))
    }
}

/// A name without trailing slashes, unless it is nothing else.
pub fn trim_slashes(name: &[u8]) -> &[u8] {
    &name[..name.iter().rposition(|byte| *byte != b'/').map_or(name.len().min(1), |at| at + 1)]
}

impl Run {
    pub fn excludes(&self, name: &[u8]) -> bool {
        self.settings.excluded.iter().any(|pattern| pattern.matches(trim_slashes(name)))
    }
}

/// The members asked for, and whether each was found.
pub struct Selection<'a> {
    run: &'a Run,
    wanted: Vec<(Pattern, bool)>,
}

impl<'a> Selection<'a> {
    pub fn new(run: &'a Run) -> Self {
        let wanted = run.settings.operands.iter().map(|operand| {
            let mut pattern = Pattern::new(trim_slashes(&operand.name), run.settings.matching, false);
            pattern.flags.leading_dir = !run.settings.is_shallow;
            (pattern, false)
        });
        Self { run, wanted: wanted.collect() }
    }

    pub fn includes(&mut self, name: &[u8]) -> bool {
        let mut is_wanted = self.wanted.is_empty();
        for (_, found) in self.wanted.iter_mut().filter(|(pattern, _)| pattern.matches(trim_slashes(name))) {
            (*found, is_wanted) = (true, true);
        }
        is_wanted && !self.run.excludes(name)
    }

    /// Where the `-C` options before the name that selects a member lead.
    pub fn folder_for(&self, name: &[u8]) -> &'a Path {
        let settings = &self.run.settings;
        let index = self.wanted.iter().position(|(pattern, _)| pattern.matches(trim_slashes(name)));
        index.map_or(&settings.folder, |index| &settings.operands[index].folder)
    }

    pub fn report_missing(&self) {
        let settings = &self.run.settings;
        for (operand, _) in settings.operands.iter().zip(&self.wanted).filter(|(_, (_, found))| !found) {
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

//! Finding the files that the index does not know.

use command::OsStrExt;

use crate::{BString, ByteSlice, Ignore, Index, Layout, Mode, Pathspec, paths, report};

/// Which ignored paths a [`Scan`] collects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ignored {
    /// None.
    No,
    /// All of them, collapsed as untracked ones are.
    All,
    /// Those that a rule matches, whether files or directories.
    Matching,
}

/// A search of the work tree.
pub struct Scan<'a> {
    /// What is tracked.
    pub index: &'a Index,
    /// Where to look.
    pub pathspec: &'a Pathspec,
    /// What is ignored.
    pub ignore: &'a Ignore,
    /// Whether a directory with nothing tracked stands for its contents.
    pub collapse: bool,
    /// Whether such a directory counts even if it has no files.
    pub keep_empty: bool,
    /// Which ignored paths to collect.
    pub ignored: Ignored,
}

/// What a [`Scan`] found, in order. Directories end with a slash; a nested repository is always just its directory.
#[derive(Default)]
pub struct Found {
    /// Paths that are neither tracked nor ignored.
    pub untracked: Vec<BString>,
    /// Paths that are ignored.
    pub ignored: Vec<BString>,
}

impl Found {
    fn add(&mut self, path: BString, is_ignored: bool) {
        if is_ignored { &mut self.ignored } else { &mut self.untracked }.push(path);
    }
}

impl<'a> Scan<'a> {
    /// A search for every untracked file that is not ignored.
    pub fn new(index: &'a Index, pathspec: &'a Pathspec, ignore: &'a Ignore) -> Self {
        Self { index, pathspec, ignore, collapse: false, keep_empty: false, ignored: Ignored::No }
    }

    /// Searches.
    pub fn run(&self) -> Found {
        let mut found = Found::default();
        self.list(b"", false, false, &mut found);
        found.untracked.sort_unstable();
        found.ignored.sort_unstable();
        found
    }

    /// Adds what is in `directory`. With `one_is_enough`, it stops at the first untracked path.
    fn list(&self, directory: &[u8], within_ignored: bool, one_is_enough: bool, found: &mut Found) {
        let names =
            command::list_directory(command::path(if directory.is_empty() { b"." } else { directory }));
        let names = names.unwrap_or_else(|error| {
            let (directory, why) = (directory.as_bstr(), command::error_text(&error));
            report::warning(format_args!("could not open directory '{directory}/': {why}"));
            Vec::new()
        });
        let (tracked, start) = (self.index.within(directory), paths::join(directory, b"").len());
        for (name, kind) in names.iter().filter(|(name, _)| name != ".git") {
            let name = name.as_bytes();
            if !kind.is_dir() && tracked.binary_search_by(|entry| entry.path[start..].cmp(name)).is_ok() {
                continue;
            }
            let path = paths::join(directory, name);
            if kind.is_dir() {
                self.visit(&path, within_ignored, found);
            } else if (kind.is_file() || kind.is_symlink()) && self.pathspec.matches(&path) {
                let is_ignored = within_ignored || self.ignore.ignores_itself(&path, false);
                if !is_ignored || self.ignored != Ignored::No {
                    found.add(path, is_ignored);
                }
            }
            if one_is_enough && !found.untracked.is_empty() {
                return;
            }
        }
    }

    fn visit(&self, directory: &[u8], within_ignored: bool, found: &mut Found) {
        let staged = self.index.stages(directory);
        if !self.pathspec.may_match_within(directory)
            || staged.iter().any(|entry| entry.mode == Mode::SUBMODULE)
        {
            return;
        }
        let is_ignored = within_ignored || self.ignore.ignores_itself(directory, true);
        if is_ignored && self.ignored == Ignored::No {
            return;
        }
        if !self.index.within(directory).is_empty() {
            return self.list(directory, is_ignored, false, found);
        }
        let (whole, is_matched) =
            (paths::join(directory, b""), self.pathspec.matches_entry(directory, Mode::TREE));
        // With `core.worktree`, the repository's own `.git` may be below the top.
        let is_own =
            || Layout::nested(directory).is_some_and(|layout| self.index.is_kept_in(&layout.git_dir));
        if Layout::is_nested(directory) && !is_own() {
            if is_matched {
                found.add(whole, is_ignored);
            }
            return;
        }
        if is_ignored
            && is_matched
            && (self.ignored == Ignored::Matching || (self.collapse && self.keep_empty))
        {
            return found.add(whole, true);
        }
        if !self.collapse || !(is_matched || is_ignored) {
            return self.list(directory, is_ignored, false, found);
        }
        let mut inner = Found::default();
        self.list(directory, is_ignored, self.ignored == Ignored::No, &mut inner);
        if inner.untracked.is_empty() && !inner.ignored.is_empty() && self.ignored == Ignored::All {
            return found.add(whole, true);
        }
        // A directory in the place of a tracked file shows as that file's deletion.
        if (self.keep_empty || !inner.untracked.is_empty()) && staged.is_empty() {
            found.add(whole, false);
        }
        found.ignored.append(&mut inner.ignored);
    }
}

//! The options that act on many entries at once.

use git_diff::{Status, compare};
use git_repo::{
    BString, ByteSlice, Entry, FileState, Mode, ObjectId, Pathspec, Result, fatal, paths, report,
};
use git_shared::paths::stdin_records;
use git_shared::say;

use super::{Updater, parse_mode};

impl Updater<'_> {
    /// Records the times of the files that are unchanged, and lists the others.
    pub(super) fn refresh(&mut self, doubts_assumptions: bool) -> Result<()> {
        self.repo.require_work_tree()?;
        let (flags, mut refreshed) = (&self.flags, Vec::new());
        for entry in self.index.by_path().map(|stages| &stages[0]) {
            if entry.stage != 0 && !flags.allows_unmerged {
                say!(entry.path, ": needs merge\n")?;
                self.status = 1;
            }
            if entry.stage != 0
                || entry.skip_worktree
                || entry.assume_unchanged && !doubts_assumptions
                || entry.mode == Mode::SUBMODULE && flags.ignores_submodules
            {
                continue;
            }
            let mut entry = entry.clone();
            match (self.worktree.actual_state(&entry)?, self.worktree.metadata(&entry.path)?) {
                (FileState::Unchanged, Some(found))
                    if !found.is_dir() && !self.worktree.is_untouched(&entry, &found) =>
                {
                    entry.record(&found);
                    refreshed.push(entry);
                }
                (FileState::Unchanged, _) => {}
                (_, None) if flags.allows_missing => {}
                _ => {
                    if !flags.is_quiet {
                        say!(entry.path, ": needs update\n")?;
                        self.status = 1;
                    }
                    if std::mem::take(&mut entry.assume_unchanged) {
                        refreshed.push(entry);
                    }
                }
            }
        }
        // Scripts run this before they ask a question, and that must also work on a read-only mount.
        self.is_changed |= !refreshed.is_empty() && self.repo.edit_index().is_ok();
        refreshed.into_iter().try_for_each(|entry| self.index.insert(entry))
    }

    /// Updates the entries that differ from `HEAD`, among those that `patterns` match.
    pub(super) fn again(&mut self, patterns: &[BString]) -> Result<()> {
        let pathspec = Pathspec::or_current_directory(self.repo, patterns)?;
        self.repo.require_work_tree()?;
        let staged = compare::tree_to_index(self.repo, self.repo.head_tree()?, &self.index, &pathspec)?;
        let mut present =
            staged.iter().filter(|change| !matches!(change.status, Status::Deleted | Status::Unmerged));
        present.try_for_each(|change| self.update(change.path()))
    }

    /// Takes entries from standard input, as `ls-tree` or `ls-files --stage` prints them. Mode 0 removes one.
    pub(super) fn index_info(&mut self) -> Result<()> {
        (self.flags.adds, self.flags.replaces, self.flags.removes) = (true, true, true);
        for line in stdin_records(self.flags.nul) {
            let line = line?;
            let entry =
                parse_entry(&line, self.flags.nul).ok_or_else(|| fatal!("malformed index info {line}"))?;
            let path = entry.path.clone();
            if !paths::is_trackable(&path, entry.mode == Mode::LINK) {
                report::note(format_args!("Ignoring path {path}"));
            } else if entry.mode == Mode::NONE {
                self.index.remove(&path);
                self.is_changed = true;
            } else if entry.id.is_null() || entry.mode == Mode::TREE {
                return Err(fatal!("git update-index: unable to update {path}"));
            } else {
                self.add(entry)?;
                self.tell("add", &path)?;
            }
        }
        Ok(())
    }
}

fn parse_entry(line: &[u8], nul: bool) -> Option<Entry> {
    let (start, path) = line.split_once_str("\t")?;
    let (mode, id, stage) = match start.split_str(" ").collect::<Vec<_>>()[..] {
        [mode, id, &[stage @ b'0'..=b'3']] => (mode, id, stage - b'0'),
        [mode, id] | [mode, _, id] => (mode, id, 0),
        _ => return None,
    };
    let path = if nul { path.into() } else { paths::unquote(path) };
    let mut entry = Entry::new(path, parse_mode(mode)?, ObjectId::from_hex(id).ok()?);
    entry.stage = stage;
    Some(entry)
}

//! The format for people.

use git_diff::{Change, Differ, Formats, Status, put};
use git_repo::{BString, Result, Submodule};

use super::report::{GREEN, RED, Report, Unstaged};
use crate::shared::{operation, plural, say};

impl Report<'_> {
    pub(super) fn print_long(&self) -> Result<()> {
        say!(self.long()?)?;
        say!(self.patches(<[u8]>::to_vec)?)?;
        if !self.is_committable() {
            let (fact, hint) = self.why_not_committable();
            say!(fact, if self.has_hints { hint } else { "" }, "\n")?;
        }
        match self.stash_count()? {
            0 => Ok(()),
            count => say!("Your stash currently has ", count, plural(count, " entry\n", " entries\n")),
        }
    }

    /// The branch, the operation that is under way, and the lists of paths.
    pub fn long(&self) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        self.put_branch(&mut out)?;
        self.put_progress(&mut out)?;
        if self.is_initial {
            put!(&mut out, if self.is_for_commit { "\nInitial commit\n\n" } else { "\nNo commits yet\n\n" });
        }
        let lines = self.staged.iter().map(|change| self.change_line(GREEN, change)).collect();
        self.put_section(&mut out, "Changes to be committed:", self.unstage_hint().as_slice(), lines);
        self.put_conflicts(&mut out);
        self.put_unstaged(&mut out);
        match &self.found {
            Some(found) => {
                let lines =
                    |paths: &[BString]| paths.iter().map(|path| self.paint(RED, self.show(path))).collect();
                let hint =
                    |add| [format!("use \"git {add} <file>...\" to include in what will be committed")];
                self.put_section(&mut out, "Untracked files:", &hint("add"), lines(&found.untracked));
                self.put_section(&mut out, "Ignored files:", &hint("add -f"), lines(&found.ignored));
            }
            None if self.is_committable() => {
                let hint = if self.has_hints { " (use -u option to show untracked files)" } else { "" };
                put!(&mut out, "Untracked files not listed", hint, "\n");
            }
            None => {}
        }
        Ok(out)
    }

    fn put_branch(&self, out: &mut Vec<u8>) -> Result<()> {
        match (self.head.short_name(), &self.operations.rebase) {
            (Some(name), _) => put!(out, "On branch ", name, "\n"),
            (None, Some(rebase)) => {
                let kind = if rebase.is_interactive { "interactive rebase" } else { "rebase" };
                put!(out, self.paint(RED, format!("{kind} in progress; onto ")), rebase.onto, "\n");
            }
            (None, None) => {
                let described = operation::describe_detached(self.repo, self.head.id)?;
                let (words, name) = described.unwrap_or(("Not currently on any branch.", BString::default()));
                put!(out, self.paint(RED, words), name, "\n");
            }
        }
        if let Some(divergence) = self.divergence.as_ref().filter(|_| !self.is_initial) {
            put!(out, divergence.describe(self.repo), "\n");
        }
        Ok(())
    }

    pub(super) fn put_hints(&self, out: &mut Vec<u8>, hints: &[impl AsRef<str>]) {
        hints.iter().filter(|_| self.has_hints).for_each(|hint| put!(out, "  (", hint.as_ref(), ")\n"));
    }

    fn put_section(&self, out: &mut Vec<u8>, heading: &str, hints: &[impl AsRef<str>], lines: Vec<Vec<u8>>) {
        if !lines.is_empty() {
            put!(out, heading, "\n");
            self.put_hints(out, hints);
            lines.iter().for_each(|line| put!(out, "\t", line, "\n"));
            out.push(b'\n');
        }
    }

    fn unstage_hint(&self) -> Option<&'static str> {
        self.operations.concluded_by_commit().is_none().then_some(match self {
            Self { is_initial: true, .. } => "use \"git rm --cached <file>...\" to unstage",
            Self { is_for_amend: true, .. } => {
                "use \"git restore --source=HEAD^1 --staged <file>...\" to unstage"
            }
            _ => "use \"git restore --staged <file>...\" to unstage",
        })
    }

    fn change_line(&self, colour: &str, change: &Change) -> Vec<u8> {
        let label = match change.status {
            Status::Added => "new file:",
            Status::Deleted => "deleted:",
            Status::Modified | Status::Unmerged => "modified:",
            Status::TypeChanged => "typechange:",
            Status::Renamed(_) => "renamed:",
            Status::Copied(_) => "copied:",
        };
        let mut line = format!("{label:<12}").into_bytes();
        if change.status.relation().is_some() {
            put!(&mut line, self.show(&change.old.path), " -> ");
        }
        put!(&mut line, self.show(change.path()));
        self.paint(colour, line)
    }

    fn put_conflicts(&self, out: &mut Vec<u8>) {
        let any = |kinds: &[&str]| self.conflicts.iter().any(|conflict| kinds.contains(&conflict.kind().0));
        let resolve = match (any(&["DD"]), any(&["UD", "DU"]), any(&["AU", "UA", "AA", "UU"])) {
            (false, false, _) => "use \"git add <file>...\" to mark resolution",
            (true, false, false) => "use \"git rm <file>...\" to mark resolution",
            _ => "use \"git add/rm <file>...\" as appropriate to mark resolution",
        };
        let hints: Vec<_> = self.unstage_hint().into_iter().chain([resolve]).collect();
        let lines = self.conflicts.iter().map(|conflict| {
            self.paint(
                RED,
                [format!("{:<17}", conflict.kind().1).as_bytes(), &self.show(conflict.path())].concat(),
            )
        });
        self.put_section(out, "Unmerged paths:", &hints, lines.collect());
    }

    fn put_unstaged(&self, out: &mut Vec<u8>) {
        let has_deletions = self.unstaged.iter().any(|item| item.change.status == Status::Deleted);
        let add = if has_deletions { "add/rm" } else { "add" };
        let update = format!("use \"git {add} <file>...\" to update what will be committed");
        let mut hints =
            vec![&update, "use \"git restore <file>...\" to discard changes in working directory"];
        if self.unstaged.iter().any(|item| item.submodule != Submodule::default()) {
            hints.push("commit or discard the untracked or modified content in submodules");
        }
        let line = |item: &Unstaged| {
            let facts = [
                (item.has_new_commits(), "new commits"),
                (item.submodule.modified, "modified content"),
                (item.submodule.untracked, "untracked content"),
            ];
            let facts: Vec<_> = facts.into_iter().filter_map(|(holds, fact)| holds.then_some(fact)).collect();
            let mut line = self.change_line(RED, &item.change);
            if !facts.is_empty() {
                put!(&mut line, " (", facts.join(", "), ")");
            }
            line
        };
        self.put_section(
            out,
            "Changes not staged for commit:",
            &hints,
            self.unstaged.iter().map(line).collect(),
        );
    }

    /// What `--verbose` adds, with the headings as `style` writes them.
    pub fn patches(&self, style: impl Fn(&[u8]) -> Vec<u8>) -> Result<Vec<u8>> {
        let write = |out: &mut Vec<u8>, changes: &[Change], prefixes: Option<[&str; 2]>| {
            let mut options = git_diff::Options::new(&self.repo.config)?;
            options.formats = Formats { patch: true, ..Formats::default() };
            options.is_coloured = self.is_coloured;
            options.prefixes =
                prefixes.map_or(options.prefixes, |prefixes| prefixes.map(|prefix| Some(prefix.into())));
            Differ::new(Some(self.repo), &self.repo.config, options)?.write(out, changes).map(drop)
        };
        let mut out = Vec::new();
        if self.options.verbosity == 1 {
            write(&mut out, &self.staged, None)?;
        }
        if self.options.verbosity > 1 && self.is_committable() {
            out.extend(style(b"Changes to be committed:\n"));
            write(&mut out, &self.staged, Some(["c/", "i/"]))?;
        }
        if self.options.verbosity > 1 && !self.unstaged.is_empty() {
            out.extend(style(format!("{}\nChanges not staged for commit:\n", "-".repeat(50)).as_bytes()));
            let changes: Vec<_> = self.unstaged.iter().map(|item| item.change.clone()).collect();
            write(&mut out, &changes, Some(["i/", "w/"]))?;
        }
        Ok(out)
    }

    /// The last line, and the hint that may follow it.
    fn why_not_committable(&self) -> (&'static str, &'static str) {
        match &self.found {
            _ if self.is_for_amend => ("No changes", ""),
            _ if !self.unstaged.is_empty() || !self.conflicts.is_empty() => {
                ("no changes added to commit", " (use \"git add\" and/or \"git commit -a\")")
            }
            Some(found) if !found.untracked.is_empty() => {
                ("nothing added to commit but untracked files present", " (use \"git add\" to track)")
            }
            _ if self.is_initial => {
                ("nothing to commit", " (create/copy files and use \"git add\" to track)")
            }
            None => ("nothing to commit", " (use -u to show untracked files)"),
            Some(_) => ("nothing to commit, working tree clean", ""),
        }
    }
}

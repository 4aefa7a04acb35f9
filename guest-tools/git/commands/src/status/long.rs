//! The format for people.

use git_diff::{Change, Differ, Formats, Status, put};
use git_repo::{BString, ByteSlice, IgnoreSubmodules, Result, Submodule, config};

use super::report::{
    BRANCH, CHANGED, HEADER, NO_BRANCH, Report, STAGED, Slot, UNMERGED, UNTRACKED, Unstaged,
};
use crate::shared::columns::Columns;
use crate::shared::{message, operation, plural, say, submodule_summary};

impl Report<'_> {
    pub(super) fn print_long(&self) -> Result<()> {
        let long = self.long()?;
        say!(if self.is_commented()? { message::commented(self.repo, &long) } else { long })?;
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

    fn is_commented(&self) -> Result<bool> {
        self.repo.config.flag("status.displayCommentPrefix", false)
    }

    /// The lines for untracked or ignored `paths`, which may be in columns.
    fn path_lines(&self, paths: &[BString]) -> Result<Vec<Vec<u8>>> {
        let mut columns = Columns::configured(&self.repo.config, "status")?;
        self.options.columns.iter().try_for_each(|style| columns.set(style))?;
        // Only `status` itself has columns. They start after a tab, which git counts as one.
        columns.is_on &= !self.is_for_commit;
        let margin = 2 + usize::from(self.is_commented()?);
        columns.width = Some(git_repo::process::columns().saturating_sub(margin));
        let names: Vec<_> = paths.iter().map(|path| self.show(path).into()).collect();
        Ok(columns.arrange(&names, 1).lines().map(|line| self.paint(UNTRACKED, line)).collect())
    }

    fn put_submodule_summaries(&self, out: &mut Vec<u8>) -> Result<()> {
        let Some(setting) = self.repo.config.all("status.submoduleSummary").next_back() else {
            return Ok(());
        };
        let limit = config::parse_integer(setting.text())
            .map_or_else(|| setting.boolean().map(|on| -i64::from(on)), Ok)?;
        let unstaged = self.unstaged.iter().map(|item| &item.change).filter(|it| it.old.id != it.new.id);
        let lists = [
            ("Submodule changes to be committed:", self.staged.iter().collect::<Vec<_>>()),
            ("Submodules changed but not updated:", unstaged.collect()),
        ];
        for (heading, changes) in
            lists.into_iter().filter(|_| self.options.overlooked != Some(IgnoreSubmodules::All))
        {
            let summary = submodule_summary::write(self.repo, changes, limit, true)?;
            if !summary.is_empty() {
                put!(out, heading, "\n\n", summary);
            }
        }
        Ok(())
    }

    /// The branch, the operation that is under way, and the lists of paths.
    pub fn long(&self) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        self.put_branch(&mut out)?;
        self.put_progress(&mut out)?;
        if self.is_initial {
            put!(&mut out, if self.is_for_commit { "\nInitial commit\n\n" } else { "\nNo commits yet\n\n" });
        }
        let lines = self.staged.iter().map(|change| self.change_line(STAGED, change)).collect();
        self.put_section(&mut out, "Changes to be committed:", self.unstage_hint().as_slice(), lines);
        self.put_conflicts(&mut out);
        self.put_unstaged(&mut out);
        self.put_submodule_summaries(&mut out)?;
        match &self.found {
            Some(found) => {
                let hint =
                    |add| [format!("use \"git {add} <file>...\" to include in what will be committed")];
                self.put_section(
                    &mut out,
                    "Untracked files:",
                    &hint("add"),
                    self.path_lines(&found.untracked)?,
                );
                self.put_section(
                    &mut out,
                    "Ignored files:",
                    &hint("add -f"),
                    self.path_lines(&found.ignored)?,
                );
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
            (Some(name), _) => put!(out, self.paint(HEADER, "On branch "), self.paint(BRANCH, name), "\n"),
            (None, Some(rebase)) => {
                let kind = if rebase.is_interactive { "interactive rebase" } else { "rebase" };
                put!(out, self.paint(NO_BRANCH, format!("{kind} in progress; onto ")), rebase.onto, "\n");
            }
            (None, None) => {
                let described = operation::describe_detached(self.repo, self.head.id)?;
                let (words, name) = described.unwrap_or(("Not currently on any branch.", BString::default()));
                put!(out, self.paint(NO_BRANCH, words), name, "\n");
            }
        }
        if let Some(divergence) = self.divergence.as_ref().filter(|_| !self.is_initial) {
            // One who is committing has no use for the advice to pull.
            let is_shown =
                |line: &&str| !(self.is_for_commit && line.contains("integrate the remote branch"));
            let hint =
                if self.has_hints { "\n  (use \"git status --ahead-behind\" for details)" } else { "" };
            let text = match self.hides_distance() {
                true => {
                    format!("Your branch and '{}' refer to different commits.{hint}", divergence.upstream)
                }
                false => divergence.describe(self.repo),
            };
            for line in text.lines().filter(is_shown) {
                put!(out, self.paint(HEADER, line), "\n");
            }
            out.push(b'\n');
        }
        Ok(())
    }

    pub(super) fn put_hints(&self, out: &mut Vec<u8>, hints: &[impl AsRef<str>]) {
        for hint in hints.iter().filter(|_| self.has_hints) {
            put!(out, self.paint(HEADER, format!("  ({})", hint.as_ref())), "\n");
        }
    }

    fn put_section(&self, out: &mut Vec<u8>, heading: &str, hints: &[impl AsRef<str>], lines: Vec<Vec<u8>>) {
        if !lines.is_empty() {
            put!(out, self.paint(HEADER, heading), "\n");
            self.put_hints(out, hints);
            lines.iter().for_each(|line| put!(out, self.paint(HEADER, "\t"), line, "\n"));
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

    fn change_line(&self, colour: Slot, change: &Change) -> Vec<u8> {
        let label = match change.status {
            Status::Added => "new file:",
            Status::Deleted => "deleted:",
            Status::Modified | Status::Rewritten(_) | Status::Unmerged => "modified:",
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
                UNMERGED,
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
            let mut line = self.change_line(CHANGED, &item.change);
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

//! The paragraphs about a merge, rebase or other operation that is under way.

use git_diff::put;
use git_repo::{BString, ByteSlice, ObjectId, Result, files};

use super::report::Report;
use crate::shared::operation::{self, Rebase};
use crate::shared::plural;
use crate::shared::state::State;

/// How many of a rebase's last and next commands are shown.
const COMMANDS_SHOWN: usize = 2;

impl Report<'_> {
    pub(super) fn put_progress(&self, out: &mut Vec<u8>) -> Result<()> {
        let operations = &self.operations;
        let sequence = operation::sequence_under_way(self.repo)?;
        if !operations.merging.is_empty() {
            if let Some(rebase) = operations.rebase.as_ref().filter(|rebase| rebase.is_interactive) {
                self.put_commands(out, rebase)?;
                out.push(b'\n');
            }
            if self.conflicts.is_empty() {
                let hints = ["use \"git commit\" to conclude merge"];
                self.put_paragraph(out, "All conflicts fixed but you are still merging.", &hints);
            } else {
                let hints =
                    ["fix conflicts and run \"git commit\"", "use \"git merge --abort\" to abort the merge"];
                self.put_paragraph(out, "You have unmerged paths.", &hints);
            }
        } else if operations.applying {
            let (skip, abort) = (
                "use \"git am --skip\" to skip this patch",
                "use \"git am --abort\" to restore the original branch",
            );
            let fact = "You are in the middle of an am session.";
            if State::of(self.repo, "rebase-apply").read("patch")?.is_some_and(|patch| patch.is_empty()) {
                let keep = "use \"git am --allow-empty\" to record this patch as an empty commit";
                self.put_paragraph(
                    out,
                    &format!("{fact}\nThe current patch is empty."),
                    &[skip, keep, abort],
                );
            } else {
                self.put_paragraph(
                    out,
                    fact,
                    &["fix conflicts and then run \"git am --continue\"", skip, abort],
                );
            }
        } else if let Some(rebase) = &operations.rebase {
            self.put_rebase(out, rebase)?;
        } else if operations.picking.is_some() || sequence == Some("cherry-pick") {
            self.put_pick(out, "cherry-pick", operations.picking)?;
        } else if operations.reverting.is_some() || sequence == Some("revert") {
            self.put_pick(out, "revert", operations.reverting)?;
        }
        if let Some(start) = &operations.bisecting {
            let hints = ["use \"git bisect reset\" to get back to the original branch"];
            self.put_paragraph(
                out,
                &format!("You are currently bisecting, started from branch '{start}'."),
                &hints,
            );
        }
        let entries = self.index.entries();
        if !entries.is_empty() && self.repo.config.flag("core.sparseCheckout", false)? {
            let present =
                100 - entries.iter().filter(|entry| entry.skip_worktree).count() * 100 / entries.len();
            put!(out, "You are in a sparse checkout with ", present, "% of tracked files present.\n\n");
        }
        Ok(())
    }

    fn put_paragraph(&self, out: &mut Vec<u8>, fact: &str, hints: &[impl AsRef<str>]) {
        put!(out, fact, "\n");
        self.put_hints(out, hints);
        out.push(b'\n');
    }

    fn put_pick(&self, out: &mut Vec<u8>, command: &str, id: Option<ObjectId>) -> Result<()> {
        let go_on = format!("run \"git {command} --continue\"");
        let hints = [
            match id {
                _ if !self.conflicts.is_empty() => format!("fix conflicts and {go_on}"),
                Some(_) => format!("all conflicts fixed: {go_on}"),
                None => format!("{go_on} to continue"),
            },
            format!("use \"git {command} --skip\" to skip this patch"),
            format!("use \"git {command} --abort\" to cancel the {command} operation"),
        ];
        let fact = match id {
            Some(id) => format!("You are currently {command}ing commit {}.", self.repo.abbreviate(id)?),
            None => format!("{}{} currently in progress.", command[..1].to_uppercase(), &command[1..]),
        };
        self.put_paragraph(out, &fact, &hints);
        Ok(())
    }

    /// Whether the commit at which `rebase` stopped for editing has been taken back.
    fn is_splitting(&self, rebase: &Rebase) -> Result<bool> {
        let state = State { directory: rebase.directory.clone() };
        let (Some(edited), Some(start)) = (state.id("amend")?, state.id("orig-head")?) else {
            return Ok(false);
        };
        Ok((self.is_for_commit || !self.unstaged.is_empty())
            && if edited == start { self.head.id } else { self.repo.refs.resolve(b"ORIG_HEAD")? }
                != Some(start))
    }

    fn put_rebase(&self, out: &mut Vec<u8>, rebase: &Rebase) -> Result<()> {
        if rebase.is_interactive {
            self.put_commands(out, rebase)?;
        }
        let place = rebase.branch.as_ref().map(|branch| format!(" branch '{branch}' on '{}'", rebase.onto));
        let rebasing = format!("You are currently rebasing{}.", place.as_deref().unwrap_or_default());
        if !self.conflicts.is_empty() {
            let hints = [
                "fix conflicts and then run \"git rebase --continue\"",
                "use \"git rebase --skip\" to skip this patch",
                "use \"git rebase --abort\" to check out the original branch",
            ];
            self.put_paragraph(out, &rebasing, &hints);
        } else if !rebase.is_interactive || self.repo.git_dir.join("MERGE_MSG").exists() {
            self.put_paragraph(out, &rebasing, &["all conflicts fixed: run \"git rebase --continue\""]);
        } else {
            let during = place.map_or("during a rebase".into(), |place| format!("while rebasing{place}"));
            if self.is_splitting(rebase)? {
                let hints = ["Once your working directory is clean, run \"git rebase --continue\""];
                self.put_paragraph(out, &format!("You are currently splitting a commit {during}."), &hints);
                return Ok(());
            }
            let hints = [
                "use \"git commit --amend\" to amend the current commit",
                "use \"git rebase --continue\" once you are satisfied with your changes",
            ];
            self.put_paragraph(
                out,
                &format!("You are currently editing a commit {during}."),
                if self.is_for_amend { &[] } else { &hints[..] },
            );
        }
        Ok(())
    }

    fn put_commands(&self, out: &mut Vec<u8>, rebase: &Rebase) -> Result<()> {
        let (done, left) = (self.commands(rebase, "done")?, self.commands(rebase, "git-rebase-todo")?);
        let noun = |count| plural(count, "command", "commands");
        match done.len() {
            0 => put!(out, "No commands done.\n"),
            count => put!(out, "Last ", noun(count), " done (", count, " ", noun(count), " done):\n"),
        }
        done[done.len().saturating_sub(COMMANDS_SHOWN)..]
            .iter()
            .for_each(|line| put!(out, "   ", line, "\n"));
        if done.len() > COMMANDS_SHOWN {
            self.put_hints(out, &["see more in file .git/rebase-merge/done"]);
        }
        match left.len() {
            0 => put!(out, "No commands remaining.\n"),
            count => {
                put!(out, "Next ", noun(count), " to do (", count, " remaining ", noun(count), "):\n");
                left.iter().take(COMMANDS_SHOWN).for_each(|line| put!(out, "   ", line, "\n"));
                self.put_hints(out, &["use \"git rebase --edit-todo\" to view and edit"]);
            }
        }
        Ok(())
    }

    /// The commands in one of a rebase's files, with short names for their commits.
    fn commands(&self, rebase: &Rebase, file: &str) -> Result<Vec<BString>> {
        let text = files::read(&rebase.directory.join(file))?.unwrap_or_default();
        let lines = text.lines().map(<[u8]>::trim_ascii).filter(|line| !matches!(line, [] | [b'#', ..]));
        let shorten = |line: &[u8]| match line.split_str(" ").nth(1).map(ObjectId::from_hex) {
            Some(Ok(id)) => Ok(line.replacen(id.to_string(), self.repo.abbreviate(id)?, 1).into()),
            _ => Ok(line.into()),
        };
        lines.map(shorten).collect()
    }
}

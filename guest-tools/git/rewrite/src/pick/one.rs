//! Picking or reverting one commit.

use git_diff::put;
use git_history::date::{DateFormat, Style};
use git_history::message::{subject, trailer_block};
use git_repo::{BString, Error, ObjectId, Result, Role, Signature, report};
use git_shared::message::{self, Cleanup};
use git_shared::state::State;
use git_shared::{child, summary, three_way};

use super::Series;
use crate::replay::{self, NewCommit, Redundant, Source};
use crate::todo::Verb;
use crate::work;

impl Series<'_> {
    /// Returns whether it is done, rather than left for the user to finish.
    pub(super) fn apply(&self, id: ObjectId) -> Result<bool> {
        let (repo, options, settings) = (self.repo, &self.options, &self.options.settings);
        let (head, is_reverted) = (repo.refs.head()?.id, self.verb == Verb::Revert);
        let (index, ours) = if options.no_commit {
            let index = repo.edit_index()?;
            if index.has_conflicts() {
                return Err(Error::failure("your index file is unmerged."));
            }
            let tree = repo.objects.write_tree(&index.files())?;
            (index, tree)
        } else {
            work::check_unsigned(repo, settings.no_sign)?;
            (replay::unchanged_index(repo, self.command())?, repo.head_tree()?)
        };
        let source = Source::new(repo, id, options.mainline)?;
        if settings.allows_fast_forward && source.parent == head {
            return replay::fast_forward(repo, id, self.command()).map(|()| true);
        }
        let mut text =
            if is_reverted { self.reverting_message(&source)? } else { self.picking_message(&source) };
        if settings.sign_off {
            message::sign_off(repo, &mut text, &Signature::current(Role::Committer, &repo.config)?);
        }
        let merged = source.merge(repo, settings, ours, is_reverted)?;
        let marker = match is_reverted {
            true => (options.no_commit || !merged.is_clean).then_some("REVERT_HEAD"),
            false => (!options.no_commit).then_some("CHERRY_PICK_HEAD"),
        };
        replay::check_out(repo, settings, (index, ours), &merged, &text, marker.map(|name| (name, id)))?;
        three_way::print_notes(repo, &merged)?;
        if !merged.is_clean {
            let verb = if is_reverted { "revert" } else { "apply" };
            report::error(format_args!("could not {verb} {}... {}", source.short_id, source.title));
            self.advise();
            return crate::rerere::after_conflict(repo, settings.stages_resolutions).map(|()| false);
        }
        let fate = (merged.tree == ours && !options.no_commit)
            .then(|| source.fate_if_void(repo, settings))
            .transpose()?;
        if options.no_commit || fate == Some(Redundant::Drop) {
            return Ok(true);
        }
        let cleanup = match settings.cleanup(repo)? {
            Cleanup::Verbatim if options.records_origin && settings.cleanup.is_none() => Cleanup::Whitespace,
            cleanup => cleanup,
        };
        if options.edits(self.verb) || fate == Some(Redundant::Stop) {
            return self.leave_to_commit(fate == Some(Redundant::Keep));
        }
        let author =
            if is_reverted { Signature::current(Role::Author, &repo.config)? } else { source.commit.author };
        let commit = NewCommit {
            tree: merged.tree,
            parents: Vec::from_iter(head),
            author,
            time: None,
            message: text,
            cleanup,
        };
        let id = commit.record(repo, &work::reflog_action(self.command()))?;
        summary::print_commit(repo, id, false, true).map(|()| true)
    }

    /// Runs `git commit`, for its editor or to have it explain that there is nothing to commit.
    fn leave_to_commit(&self, allows_empty: bool) -> Result<bool> {
        let mut commit = child::git(["commit", "-n", "--no-gpg-sign"]);
        if self.options.edits(self.verb) {
            commit.arg("-e");
        } else {
            commit.arg("-F").arg(State::top(self.repo).path("MERGE_MSG"));
        }
        commit.args(self.options.settings.cleanup.as_ref().map(|mode| format!("--cleanup={mode}")));
        commit.args(allows_empty.then_some("--allow-empty"));
        commit.env("GIT_REFLOG_ACTION", command::path(&work::reflog_action(self.command())));
        Ok(child::status(&mut commit)? == 0)
    }

    fn picking_message(&self, source: &Source) -> BString {
        let mut text = source.commit.message.clone();
        if self.options.records_origin {
            if !text.is_empty() && !text.ends_with(b"\n") {
                text.push(b'\n');
            }
            let gap = if trailer_block(&text).is_empty() { "\n" } else { "" };
            put!(&mut text, gap, "(cherry picked from commit ", source.commit.id, ")\n");
        }
        text
    }

    fn reverting_message(&self, source: &Source) -> Result<BString> {
        let (repo, mut text) = (self.repo, BString::default());
        let name = |id: ObjectId| -> Result<Vec<u8>> {
            if !self.options.refers {
                return Ok(id.to_string().into());
            }
            let (commit, mut name) = (git_history::read_commit(repo, id)?, Vec::new());
            let day = DateFormat::from(Style::Short).show(commit.author.time);
            put!(&mut name, repo.abbreviate(id)?, " (", subject(&commit.message), ", ", day, ")");
            Ok(name)
        };
        match source.title.strip_prefix(b"Revert \"") {
            _ if self.options.refers => {
                put!(
                    &mut text,
                    message::comment_start(repo),
                    " *** SAY WHY WE ARE REVERTING ON THE TITLE LINE ***"
                )
            }
            Some(rest) if !rest.starts_with(b"Revert \"") => put!(&mut text, "Reapply \"", rest),
            _ => put!(&mut text, "Revert \"", source.title, "\""),
        }
        put!(&mut text, "\n\nThis reverts commit ", name(source.commit.id)?);
        if let Some(parent) = source.parent.filter(|_| source.commit.parents.len() > 1) {
            put!(&mut text, ", reversing\nchanges made to ", name(parent)?);
        }
        put!(&mut text, ".\n");
        Ok(text)
    }

    fn advise(&self) {
        let command = self.command();
        let advice = match self.options.no_commit {
            true => "after resolving the conflicts, mark the corrected paths\nwith 'git add <paths>' or 'git rm <paths>'".into(),
            false => format!(
                "After resolving the conflicts, mark them with\n\"git add/rm <pathspec>\", then run\n\
                 \"git {command} --continue\".\nYou can instead skip this commit with \"git {command} --skip\".\n\
                 To abort and get back to the state before \"git {command}\",\nrun \"git {command} --abort\"."
            ),
        };
        self.repo.config.advise("mergeConflict", advice);
    }
}

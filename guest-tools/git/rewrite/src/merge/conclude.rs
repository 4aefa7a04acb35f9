//! Ending a merge: with a commit, or with what `git commit` needs to make one.

use git_diff::put;
use git_merge::Merged;
use git_repo::refs::Expect;
use git_repo::{BString, ByteSlice, Error, ObjectId, Result, Role, Signature, paths, report, signals};
use git_shared::autostash::Autostash;
use git_shared::message::{self, Cleanup};
use git_shared::state::State;
use git_shared::{editor, hooks, say, summary};

use super::options::FastForward;
use super::{Merge, forget};
use crate::work::{self, run_commit_hook, tree_of};

impl Merge<'_> {
    fn cleanup(&self, is_edited: bool) -> Result<Cleanup> {
        Cleanup::parse(self.options.cleanup.as_ref().map_or(b"default", |mode| mode), is_edited)
    }

    /// Records that the merge is under way, unless it is to be squashed.
    pub(super) fn save_state(&self, merged: &Merged) -> Result<()> {
        let state = State::top(self.repo);
        let mut text = Vec::new();
        if !self.options.squash {
            state.write("MERGE_MODE", if self.fast_forward == FastForward::Never { "no-ff" } else { "" })?;
            state.write(
                "MERGE_HEAD",
                self.heads.iter().map(|head| format!("{}\n", head.object)).collect::<String>(),
            )?;
            put!(&mut text, self.message, "\n");
        }
        if !merged.is_clean {
            text.extend(message::list_conflicts(self.repo, &merged.conflicts, self.cleanup(true)?));
        }
        if text.is_empty() { Ok(()) } else { state.write("MERGE_MSG", text) }
    }

    /// Commits the merged `tree`, and says `how` it was made.
    pub(super) fn commit(&self, tree: ObjectId, how: &str) -> Result<()> {
        let repo = self.repo;
        let committer = Signature::current(Role::Committer, &repo.config)?;
        let text = self.final_message(&committer).map_err(|error| {
            work::because(
                &error,
                Error::plain("Not committing merge; use 'git commit' to complete the merge.", 1),
            )
        })?;
        let keeps_ours = !self.contains_ours || self.fast_forward == FastForward::Never;
        let parents =
            keeps_ours.then_some(self.ours).into_iter().chain(self.heads.iter().map(|head| head.commit));
        let people = [&Signature::current(Role::Author, &repo.config)?, &committer];
        let id = repo.objects.write_commit(tree, &Vec::from_iter(parents), people, &text)?;
        let deferral = signals::defer();
        self.move_head(id, how)?;
        forget(repo)?;
        drop(deferral);
        self.announce(Some(id), how)
    }

    fn final_message(&self, committer: &Signature) -> Result<BString> {
        let (repo, options, state) = (self.repo, &self.options, State::top(self.repo));
        let (is_edited, path) = (options.edits()?, state.path("MERGE_MSG"));
        let cleanup = self.cleanup(is_edited)?;
        if !options.no_verify {
            run_commit_hook(repo, "pre-merge-commit", &[], is_edited)?;
        }
        let mut text = self.message.clone();
        if is_edited {
            let (cut, rule) = match (cleanup, message::comment_start(repo).as_bstr()) {
                (Cleanup::Scissors, start) => (
                    [&message::scissors(repo), start.as_bytes(), b"\n"].concat(),
                    "An empty message aborts the commit.".into(),
                ),
                (_, start) => (
                    Vec::new(),
                    format!(
                        "Lines starting with '{start}' will be ignored, and an empty message aborts\nthe commit."
                    ),
                ),
            };
            let request = format!(
                "Please enter a commit message to explain why this merge is necessary,\n\
                 especially if it merges an updated upstream into a topic branch.\n\n{rule}"
            );
            put!(&mut text, "\n", cut, message::commented(repo, request.as_bytes()));
        }
        if options.sign_off {
            message::sign_off(repo, &mut text, committer);
        }
        state.write("MERGE_MSG", text)?;
        run_commit_hook(repo, "prepare-commit-msg", &[paths::bytes(&path), b"merge"], is_edited)?;
        if is_edited {
            editor::edit(repo, &path)?;
        }
        if !options.no_verify {
            run_commit_hook(repo, "commit-msg", &[paths::bytes(&path)], is_edited)?;
        }
        let text = cleanup.apply(repo, &state.read("MERGE_MSG")?.unwrap_or_default());
        if text.is_empty() {
            state.write_line("MERGE_MSG", &self.message)?;
            return Err(Error::failure("Empty commit message."));
        }
        Ok(text)
    }

    pub(super) fn move_head(&self, id: ObjectId, how: &str) -> Result<()> {
        let reason = [self.action.as_slice(), b": ", how.as_bytes()].concat();
        self.repo.update_ref(b"HEAD", id, Expect::Value(Some(self.ours)), &reason)
    }

    /// Tells the user and the hook that the files are now those of the commit `new`, or of a squashed merge.
    pub(super) fn announce(&self, new: Option<ObjectId>, how: &str) -> Result<()> {
        let (repo, options) = (self.repo, &self.options);
        if !options.quiet && new.is_some() {
            say!(how, "\n")?;
        }
        if options.squash {
            say!("Squash commit -- not updating HEAD\n")?;
            State::top(repo).write("SQUASH_MSG", super::message::squashed(repo, self.ours, &self.heads)?)?;
        }
        if new.is_some() && options.shows_stat {
            summary::print_changes(repo, [tree_of(repo, self.ours)?, tree_of(repo, new)?])?;
        }
        hooks::notify(repo, "post-merge", &[if options.squash { b"1" } else { b"0" }], b"");
        new.map_or(Ok(()), |_| Autostash::of_merge(repo).apply())
    }

    /// Leaves the commit to the user.
    pub(super) fn stop(&self, merged: &Merged) -> Result<u8> {
        if self.options.squash {
            self.announce(None, "")?;
        }
        if merged.is_clean {
            report::note("Automatic merge went well; stopped before committing as requested");
        } else {
            crate::rerere::after_conflict(self.repo, self.options.stages_resolutions)?;
            say!("Automatic merge failed; fix conflicts and then commit the result.\n")?;
        }
        if self.options.autostash {
            say!("When finished, apply stashed changes with `git stash pop`\n")?;
        }
        Ok((!merged.is_clean).into())
    }
}

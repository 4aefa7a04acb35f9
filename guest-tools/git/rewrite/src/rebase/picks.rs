//! The steps that make a commit again: `pick`, `reword`, `edit`, `fixup` and `squash`.

use std::process::{Command, Stdio};

use git_diff::{Differ, Formats, compare};
use git_repo::{BString, Error, ObjectId, Pathspec, Result, Role, Signature, date, report, signals};
use git_shared::message::{self, Cleanup};
use git_shared::state::State;
use git_shared::{child, three_way};

use super::RESOLVE_ADVICE;
use super::fold::Folded;
use super::runner::{Next, Runner};
use crate::replay::{self, NewCommit, Redundant, Source};
use crate::todo::{Step, Verb};
use crate::work::{self, tree_of};

impl Runner<'_> {
    pub fn pick(&self, step: &Step, id: ObjectId) -> Result<Next> {
        let (repo, settings, head) = (self.repo, &self.settings, self.head()?);
        let (index, source) = (replay::unchanged_index(repo, "rebase")?, Source::new(repo, id, None)?);
        let parent = Some(head).filter(|&head| self.state.id("squash-onto").ok().flatten() != Some(head));
        if step.verb.folds() && parent.is_none() {
            return Err(Error::failure("cannot fixup root commit"));
        }
        self.save_author(&source.commit.author)?;
        let mut text = source.commit.message.clone();
        if settings.sign_off && !step.verb.folds() {
            message::sign_off(repo, &mut text, &Signature::current(Role::Committer, &repo.config)?);
        }

        let deferral = signals::defer();
        if settings.allows_fast_forward && !step.verb.folds() && source.parent == parent {
            replay::fast_forward(repo, id, "rebase")?;
            self.tick_off(step)?;
            drop(deferral);
            return self.conclude(step, &source, &text);
        }
        let ours = tree_of(repo, head)?;
        let merged = source.merge(repo, settings, ours, step.verb == Verb::Revert)?;
        let marker = (merged.is_clean && !step.verb.folds()).then_some(("CHERRY_PICK_HEAD", id));
        replay::check_out(repo, settings, (index, ours), &merged, &text, marker)?;
        let folded = step.verb.folds().then(|| self.fold_message(step, &source)).transpose()?;
        // From here on, `--continue` can make the commit.
        self.state.write("message", State::top(repo).read("MERGE_MSG")?.unwrap_or_default())?;
        if folded.is_some() {
            self.state.write("message", self.state.read("message-squash")?.unwrap_or_default())?;
            self.state.write_id("amend", head)?;
        }
        self.tick_off(step)?;
        drop(deferral);
        if !merged.is_clean {
            three_way::print_notes(repo, &merged)?;
            report::error(format_args!("could not apply {}... {}", source.short_id, source.title));
            repo.config.advise("mergeConflict", RESOLVE_ADVICE);
            crate::rerere::after_conflict(repo, settings.stages_resolutions)?;
            return self.stop_short(step, &source);
        }
        let fate = (merged.tree == ours).then(|| source.fate_if_void(repo, settings)).transpose()?;
        let is_made = match (fate, folded) {
            (Some(Redundant::Drop), None) => true,
            (_, Some(folded)) => self.amend(step, merged.tree, folded, fate.is_some())?,
            (Some(Redundant::Stop), None) => {
                work::mark(repo, "REBASE_HEAD", id)?;
                self.run_commit(self.git_commit(step.verb.name())?.args(["-n", "--no-edit"]), false)?
            }
            (_, None) => {
                let commit = self.new_commit(
                    merged.tree,
                    Vec::from_iter(parent),
                    source.commit.author.clone(),
                    text.clone(),
                )?;
                commit.record(repo, &self.rebase.action(step.verb.name())).map(|_| true)?
            }
        };
        if !is_made {
            return self.stop_short(step, &source);
        }
        self.state.remove(&["message", "amend"])?;
        if fate == Some(Redundant::Drop) && !step.verb.folds() {
            return self.note_rewritten(id).map(|()| Next::Step);
        }
        self.conclude(step, &source, &text)
    }

    pub fn save_author(&self, author: &Signature) -> Result<()> {
        replay::save_author(
            self.state,
            author,
            format!("@{} {}", author.time.seconds, date::zone(author.time)).as_bytes(),
        )
    }

    pub fn new_commit(
        &self,
        tree: ObjectId,
        parents: Vec<ObjectId>,
        mut author: Signature,
        message: BString,
    ) -> Result<NewCommit> {
        if self.state.has("ignore_date") {
            author.time = git_repo::now();
        }
        let time = self.state.has("cdate_is_adate").then_some(author.time);
        Ok(NewCommit { tree, parents, author, time, message, cleanup: self.settings.cleanup(self.repo)? })
    }

    /// Gives the commit at `HEAD` this `tree`, and returns whether that worked.
    fn amend(&self, step: &Step, tree: ObjectId, folded: Folded, is_unchanged: bool) -> Result<bool> {
        let (repo, head) = (self.repo, self.repo.objects.commit(self.head()?)?);
        let is_emptied = !is_unchanged && tree == tree_of(repo, head.parents.first().copied())?;
        let is_made = if folded.is_edited || is_emptied {
            State::top(repo).write("SQUASH_MSG", &folded.text)?;
            let mut commit = self.git_commit(step.verb.name())?;
            commit.args(["-n", "--amend", "-F"]).arg(State::top(repo).path("SQUASH_MSG"));
            self.run_commit(commit.args(is_unchanged.then_some("--allow-empty")), folded.is_edited)?
        } else {
            let commit = NewCommit {
                cleanup: Cleanup::Verbatim,
                ..self.new_commit(tree, head.parents, head.author, folded.text)?
            };
            let id = commit.record(repo, &self.rebase.action(step.verb.name()))?;
            crate::announce_rewrites(repo, "amend", format!("{} {id}\n", head.id).as_bytes())
                .map(|()| true)?
        };
        if is_made && !self.folds_next() {
            self.forget_folded()?;
        }
        Ok(is_made)
    }

    /// `git commit`, as the author of the current commit, for the step `name`.
    pub fn git_commit(&self, name: &str) -> Result<Command> {
        let mut commit = child::git(["commit", "--no-gpg-sign"]);
        commit.env("GIT_REFLOG_ACTION", command::path(&self.rebase.action(name)));
        if let Some([name, email, mut date]) = replay::saved_author(self.state)? {
            if self.state.has("ignore_date") {
                date.clear();
            }
            let is_shared = self.state.has("cdate_is_adate");
            let fields =
                [("GIT_AUTHOR_NAME", &name), ("GIT_AUTHOR_EMAIL", &email), ("GIT_AUTHOR_DATE", &date)];
            for (variable, value) in
                fields.into_iter().chain(is_shared.then_some(("GIT_COMMITTER_DATE", &date)))
            {
                commit.env(variable, command::path(value));
            }
        }
        Ok(commit)
    }

    /// Returns whether it worked. Unless the message `is_edited`, what it prints is shown only if not.
    pub fn run_commit(&self, commit: &mut Command, is_edited: bool) -> Result<bool> {
        if is_edited {
            self.clear_line();
            return Ok(child::status(commit.arg("-e"))? == 0);
        }
        let output = commit.arg("--allow-empty-message").stdin(Stdio::null()).output()?;
        if !output.status.success() {
            report::note(BString::from([output.stderr, output.stdout].concat().trim_ascii_end()));
        }
        Ok(output.status.success())
    }

    /// Does what is left of a step whose commit is now `HEAD`, with the message `text`.
    fn conclude(&self, step: &Step, source: &Source, text: &[u8]) -> Result<Next> {
        if step.verb == Verb::Reword {
            if !self.run_commit(self.git_commit("reword")?.args(["--amend", "--allow-empty"]), true)? {
                self.state.write("message", text)?;
                self.state.write_id("amend", self.head()?)?;
                return self.stop_short(step, source);
            }
        } else if step.verb == Verb::Edit {
            self.clear_line();
            report::note(format_args!("Stopped at {}...  {}", source.short_id, step.text));
            self.state.write("message", text)?;
            self.state.write_id("amend", self.head()?)?;
            self.save_stop(source)?;
            report::note(
                "You can amend the commit now, with\n\n  git commit --amend \n\n\
                 Once you are satisfied with your changes, run\n\n  git rebase --continue",
            );
            return Ok(Next::Stop(0));
        }
        self.note_rewritten(source.commit.id)?;
        Ok(if step.verb == Verb::Reword || step.verb.folds() && !self.folds_next() {
            Next::Reload
        } else {
            Next::Step
        })
    }

    /// Leaves a step that could not be finished to the user.
    pub fn stop_short(&self, step: &Step, source: &Source) -> Result<Next> {
        if step.verb.folds() {
            State::top(self.repo).write("MERGE_MSG", self.state.read("message")?.unwrap_or_default())?;
        }
        self.save_stop(source)?;
        report::note(format_args!("Could not apply {}... {}", source.short_id, step.text));
        Ok(Next::Stop(1))
    }

    fn save_stop(&self, source: &Source) -> Result<()> {
        let (repo, mut options, mut patch) =
            (self.repo, git_diff::Options::new(&git_repo::Config::default())?, Vec::new());
        self.state.write_id("stopped-sha", source.commit.id)?;
        work::mark(repo, "REBASE_HEAD", source.commit.id)?;
        options.formats = Formats { patch: source.commit.parents.len() < 2, ..Formats::default() };
        let changes =
            compare::trees(repo, tree_of(repo, source.parent)?, source.commit.tree, &Pathspec::default())?;
        Differ::new(Some(repo), &repo.config, options)?.write(&mut patch, &changes)?;
        self.state.write("patch", patch)
    }
}

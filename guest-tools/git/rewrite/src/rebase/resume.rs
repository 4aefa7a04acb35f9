//! Going on with a rebase that stopped: committing what the user has staged.

use git_repo::{Error, Result};
use git_shared::state::State;

use super::runner::Runner;
use super::{Rebase, edit};
use crate::{replay, work};

const UNEXPLAINED: &str = "\
you have staged changes in your working tree
If these changes are meant to be squashed into the previous commit, run:

  git commit --amend\x20

If they are meant to go into a new commit, run:

  git commit\x20

In both cases, once you're done, continue with:

  git rebase --continue
";

pub fn run(rebase: &Rebase) -> Result<u8> {
    let mut runner = Runner::load(rebase)?;
    if rebase.state.has("dropped") && !edit::is_complete(rebase, runner.steps.make_contiguous())? {
        return Ok(1);
    }
    runner.commit_staged()?;
    rebase.state.id("stopped-sha")?.map(|id| runner.note_rewritten(id)).transpose()?;
    Runner::run(rebase)
}

impl Runner<'_> {
    fn commit_staged(&self) -> Result<()> {
        let (repo, state) = (self.repo, self.state);
        let amended = state.id("amend")?;
        let is_moved = amended != Some(self.head()?);
        let mut commit = self.git_commit("continue")?;
        commit.args(["-n", "--allow-empty"]).args(amended.map(|_| "--amend"));
        let mut is_edited = true;
        if work::staged_paths(repo, &repo.index()?)?.is_empty() && !State::top(repo).has("MERGE_HEAD") {
            State::top(repo).remove(&["CHERRY_PICK_HEAD", "MERGE_MSG"])?;
            let mut folded = self.folded()?;
            if amended.is_none() || folded.is_empty() {
                return Ok(());
            }
            if is_moved || !state.has("stopped-sha") {
                return if self.folds_next() { Ok(()) } else { self.forget_folded() };
            }
            // The commit that was to be folded in has been skipped.
            folded.pop();
            state.write("current-fixups", git_repo::bstr::join("\n", &folded))?;
            if self.folds_next() {
                return state.write("message-squash", repo.objects.commit(self.head()?)?.message);
            }
            if folded.is_empty() {
                return self.forget_folded();
            }
            is_edited = folded.iter().any(|line| line.starts_with(b"squash"));
            if !is_edited {
                commit.args(["--no-edit", "--cleanup=strip"]);
            }
        } else if !state.has("message") || replay::saved_author(state)?.is_none() {
            return Err(Error::failure(UNEXPLAINED));
        } else if amended.is_some() && is_moved {
            return Err(Error::failure(
                "\nYou have uncommitted changes in your working tree. Please, commit them\n\
                 first and then run 'git rebase --continue' again.",
            ));
        } else {
            commit.arg("-F").arg(state.path("message"));
        }
        if !self.run_commit(&mut commit, is_edited)? {
            return Err(Error::failure("could not commit staged changes."));
        }
        state.remove(&["amend"])?;
        self.forget_folded()
    }
}

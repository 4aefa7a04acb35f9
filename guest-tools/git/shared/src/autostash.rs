//! Local changes that an operation puts aside, and brings back when it ends.

use std::process::Stdio;

use git_repo::refs::Expect;
use git_repo::{Entry, ObjectId, Repo, Result, fatal, report};

use crate::operation::STASH;
use crate::state::State;
use crate::transition::{Transition, files_of};
use crate::{child, say};

/// The file that names the commit with those changes.
pub struct Autostash<'a> {
    repo: &'a Repo,
    state: State,
    name: &'static str,
}

impl<'a> Autostash<'a> {
    /// That of a merge.
    pub fn of_merge(repo: &'a Repo) -> Self {
        Self { repo, state: State::top(repo), name: "MERGE_AUTOSTASH" }
    }

    /// That of the rebase whose files are in `state`.
    pub fn of_rebase(repo: &'a Repo, state: &State) -> Self {
        Self { repo, state: state.clone(), name: "autostash" }
    }

    /// Puts the changes aside, and returns whether there are any.
    pub fn create(&self) -> Result<bool> {
        let repo = self.repo;
        let mut index = repo.edit_index()?;
        let printed = child::output(&mut child::git(["stash", "create", "autostash"]));
        let printed = printed.map_err(|_| fatal!("Cannot autostash"))?;
        let Ok(id) = ObjectId::from_hex(printed.trim_ascii_end()) else { return Ok(false) };
        let mut transition = Transition::forced(repo, &index, files_of(repo, repo.head_tree()?)?)?;
        // The stash has none of the edits that the index says not to look for.
        transition.writes.retain(|entry| !entry.assume_unchanged);
        transition.spare(repo, &index, Entry::is_unwatched)?;
        let update = transition.prepare(repo, &mut index)?;
        git_repo::files::create_parents(&self.state.path(self.name))?;
        self.state.write_id(self.name, id)?;
        say!("Created autostash: ", repo.abbreviate(id)?, "\n")?;
        command::Output::stdout().flush()?;
        let updated = update.apply(repo, &mut index)?;
        index.save(repo)?;
        updated.finish().map(|()| true)
    }

    /// Brings the changes back, if there are any. If they clash with the files, they also become a stash.
    pub fn apply(&self) -> Result<()> {
        let Some(id) = self.state.id(self.name)? else { return Ok(()) };
        let mut apply = child::git(["stash", "apply", "--quiet", &id.to_string()]);
        if child::status(apply.stdout(Stdio::null()).stderr(Stdio::null()))? != 0 {
            return self.store("Applying autostash resulted in conflicts.");
        }
        report::note("Applied autostash.");
        self.state.remove(&[self.name])
    }

    /// Makes a stash of the changes, if there are any.
    pub fn keep(&self) -> Result<()> {
        self.store("Autostash exists; creating a new stash entry.")
    }

    fn store(&self, why: &str) -> Result<()> {
        let Some(id) = self.state.id(self.name)? else { return Ok(()) };
        self.repo.update_ref(STASH, id, Expect::Any, b"autostash")?;
        report::note(format_args!(
            "{why}\nYour changes are safe in the stash.\nYou can run \"git stash pop\" or \"git stash drop\" at any time."
        ));
        self.state.remove(&[self.name])
    }
}

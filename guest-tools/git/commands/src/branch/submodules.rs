//! `--recurse-submodules`: a new branch is made in each submodule too, at the commit that its start has there.

use git_repo::config::Scope;
use git_repo::{
    BString, Config, Error, Layout, Mode, ObjectId, Pathspec, Repo, Result, fatal, paths, submodule,
};

use super::Options;
use crate::shared::branches::{self, Upstream};
use crate::shared::say;

/// A submodule that is to get the branch.
pub struct Target {
    repo: Repo,
    commit: ObjectId,
    /// What its messages start with.
    label: String,
}

/// The active submodules of `commit`, at any depth. Fails unless each can take the branch `short`.
pub fn gather(repo: &Repo, commit: ObjectId, short: &BString, force: bool) -> Result<Vec<Target>> {
    let (tree, mut targets) = (repo.objects.commit(commit)?.tree, Vec::new());
    let Some(list) = repo.objects.tree_entry(tree, submodule::FILE.as_bytes())? else { return Ok(targets) };
    let listed = Config::from_text(&repo.objects.blob(list.id)?, submodule::FILE.as_ref(), Scope::Local)?;
    for entry in
        repo.objects.flatten(tree, &Pathspec::default())?.iter().filter(|it| it.mode == Mode::SUBMODULE)
    {
        let name = submodule::names_at(&listed, &entry.path).find(|name| submodule::is_valid_name(name));
        let Some(name) = name.map(BString::from) else { continue };
        if !repo.is_submodule_active(&name, &entry.path)? {
            continue;
        }
        let top = repo.work_tree.as_ref().map(|top| top.join(command::path(&entry.path)));
        let (layout, top) = match top.as_ref().and_then(|top| Layout::nested(paths::bytes(top))) {
            Some(layout) => (Some(layout), top),
            None => (Layout::at(&repo.submodule_home(&name)?)?, None),
        };
        let inner =
            Repo::at(layout.ok_or_else(|| fatal!("submodule '{name}': unable to find submodule"))?, top)?;
        let nested =
            branches::free_name(&inner, short, force).and_then(|_| gather(&inner, entry.id, short, force));
        let nested = nested.map_err(|error| {
            Error::plain(format!("submodule '{name}': {}", error.text()), 128).report();
            fatal!("submodule '{name}': cannot create branch '{short}'")
        })?;
        let label = format!("submodule '{name}': ");
        targets.push(Target { repo: inner, commit: entry.id, label: label.clone() });
        targets.extend(nested.into_iter().map(|it| Target { label: format!("{label}{}", it.label), ..it }));
    }
    Ok(targets)
}

impl Target {
    /// Makes the branch `short`. In the superproject it starts at `start`, which means the reference `origin` if any.
    pub fn create(
        &self,
        options: &Options,
        short: &BString,
        start: &[u8],
        origin: Option<&BString>,
    ) -> Result<()> {
        let repo = &self.repo;
        if !options.quiet {
            say!(self.label, "creating branch '", short, "'\n")?;
        }
        branches::create(repo, &branches::full_name(repo, short)?, self.commit, start, options.starts_log)?;
        let found = origin.and_then(|origin| Upstream::of_reference(repo, origin));
        Upstream::choose(repo, short, found, options.track)?.map_or(Ok(()), |it| it.assign(repo, short, true))
    }
}

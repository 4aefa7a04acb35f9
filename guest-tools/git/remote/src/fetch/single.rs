//! Fetching from one remote.

use git_history::range::glob_matches;
use git_repo::refs::{HEADS, REMOTES, TAGS};
use git_repo::{BString, ByteSlice, ObjectId, Repo, Result, fatal, report};
use git_shared::branches::{self, Upstream};
use git_shared::revision;
use git_transport::{RemoteRef, Source};

use super::mapping::{self, Mapping, Use};
use super::options::Options;
use super::store::Store;
use crate::refspec::{self, Refspec};
use crate::settings::{self, Remote};

pub struct Fetch<'a> {
    options: &'a Options,
    remote: &'a Remote,
    /// Those of the command line, or else the remote's.
    specs: Vec<Refspec>,
    are_specs_given: bool,
    /// What the current branch merges, if no refspecs are given.
    merged: Vec<BString>,
    tags: Option<bool>,
    prunes: bool,
}

impl<'a> Fetch<'a> {
    pub fn new(repo: &Repo, options: &'a Options, remote: &'a Remote, given: Vec<Refspec>) -> Result<Self> {
        let (config, are_specs_given) = (&repo.config, !given.is_empty());
        if options.refmap.is_some() && !are_specs_given {
            return Err(fatal!("--refmap option is only meaningful with command-line refspec(s)"));
        }
        let choice = |flag: Option<bool>, name| {
            flag.map_or_else(
                || config.flag(remote.key(name), config.flag(format!("fetch.{name}"), false)?),
                Ok,
            )
        };
        let (prunes, mut specs) =
            (choice(options.prunes, "prune")?, if are_specs_given { given } else { remote.fetch.clone() });
        specs.extend(
            (prunes && !are_specs_given && remote.has_url && choice(options.prunes_tags, "pruneTags")?)
                .then(Refspec::all_tags),
        );
        let merged = if are_specs_given { Vec::new() } else { settings::merged_from(repo, &remote.name)? };
        let tags = options.tags.or(config.string(remote.key("tagOpt")).map(|flag| flag == "--tags"));
        Ok(Self { options, remote, specs, are_specs_given, merged, tags, prunes })
    }

    fn follows_tags(&self) -> bool {
        self.tags.is_none() && self.specs.iter().any(|spec| spec.destination.is_some())
    }

    fn plan(&self, repo: &Repo, refs: &[RemoteRef]) -> Result<Vec<Mapping>> {
        let mut mappings = Vec::new();
        for (number, spec) in self.specs.iter().enumerate() {
            let is_merged = self.are_specs_given
                || number == 0
                    && self.merged.is_empty()
                    && !spec.is_pattern()
                    && settings::of_branch(repo, "merge")?.is_none();
            mappings.extend(mapping::select(
                refs,
                spec,
                if is_merged { Use::Merge } else { Use::NotForMerge },
            )?);
        }
        for found in self.merged.iter().filter_map(|name| mapping::find(refs, name)) {
            match mappings.iter_mut().find(|mapping| mapping.remote.name == found.name) {
                Some(mapping) => mapping.purpose = Use::Merge,
                None => mappings.push(Mapping {
                    remote: found.clone(),
                    local: None,
                    is_forced: false,
                    purpose: Use::Merge,
                }),
            }
        }
        if self.specs.is_empty() && self.merged.is_empty() {
            mappings = mapping::select(refs, &Refspec::default(), Use::Merge)?;
        }
        let named: Vec<_> =
            mappings.iter().filter(|_| self.are_specs_given).map(|it| it.remote.clone()).collect();
        if self.tags == Some(true) {
            mappings.extend(mapping::select(refs, &Refspec::all_tags(), Use::NotForMerge)?);
        } else if self.follows_tags() {
            mappings.extend(mapping::followed_tags(repo, refs, &mappings)?);
        }
        for spec in self.options.refmap.as_ref().unwrap_or(&self.remote.fetch) {
            mappings.extend(
                mapping::select(&named, spec, Use::Unlisted)
                    .unwrap_or_default()
                    .into_iter()
                    .filter(|it| it.local.is_some()),
            );
        }
        mappings.retain(|mapping| !refspec::excludes(&self.specs, &mapping.remote.name));
        mapping::remove_duplicates(mappings)
    }

    /// Returns the exit status, and notes the `moves` that references made.
    pub fn run(
        &self,
        repo: &mut Repo,
        action: &[u8],
        moves: &mut Vec<(Option<ObjectId>, ObjectId)>,
    ) -> Result<u8> {
        let mut store = Store::new(repo, self.options, self.remote, action)?;
        let mut source = self.remote.open(&repo.config, self.options.program.as_ref())?;
        let mut prefixes: Vec<_> = self.specs.iter().flat_map(Refspec::prefixes).collect();
        prefixes.extend(self.merged.iter().flat_map(|name| refspec::meanings(name)).chain(["HEAD".into()]));
        prefixes.extend((self.follows_tags() || self.tags == Some(true)).then(|| TAGS.into()));
        let refs = source.list(&prefixes)?.refs;
        let mappings = self.plan(repo, &refs)?;
        for checkout in branches::checkouts(repo)?.iter().filter(|_| !self.options.updates_head) {
            if mappings.iter().any(|mapping| mapping.local.as_ref() == Some(&checkout.branch)) {
                let (branch, path) = (&checkout.branch, checkout.path.display());
                return Err(fatal!("refusing to fetch into branch '{branch}' checked out at '{path}'"));
            }
        }
        store.fit(repo, &mappings)?;
        if self.prunes {
            store.prune(repo, &mapping::stale(repo, &self.specs, &refs)?)?;
        }
        let mut wish =
            git_transport::Wish { includes_tags: self.follows_tags(), ..self.options.wish.clone() };
        wish.offered = (!self.options.offered.is_empty())
            .then(|| offered_tips(repo, &self.options.offered))
            .transpose()?;
        transfer(repo, &mut source, &mappings, &wish, &mut store)?;
        if self.follows_tags() && !store.has_failed {
            let mut tags = mapping::followed_tags(repo, &refs, &mappings)?;
            tags.retain(|tag| !refspec::excludes(&self.specs, &tag.remote.name));
            wish.deepen = git_transport::Deepen::default();
            transfer(repo, &mut source, &tags, &wish, &mut store)?;
        }
        store.finish(repo)?;
        if self.options.sets_upstream && !store.has_failed {
            self.set_upstream(repo, &mappings)?;
        }
        *moves = store.moves;
        Ok(store.has_failed.into())
    }

    fn set_upstream(&self, repo: &Repo, mappings: &[Mapping]) -> Result<()> {
        let unstored: Vec<_> =
            mappings.iter().filter(|it| it.local.is_none()).map(|it| &it.remote.name).collect();
        let (head, remote) = (repo.refs.head()?, &self.remote.name);
        report::warning(match (&unstored[..], head.short_name()) {
            ([], _) => "no source branch found;\nyou need to specify exactly one branch with the --set-upstream option".into(),
            ([name], None) => format!(
                "could not set upstream of HEAD to '{}' from '{remote}' when it does not point to any branch.",
                crate::brief(name)
            ),
            ([name], Some(short)) if *name == "HEAD" || name.starts_with_str(HEADS) => {
                return Upstream { remote: remote.clone(), branch: (*name).clone() }.assign(repo, short, true);
            }
            ([name], _) if name.starts_with_str(REMOTES) => "not setting upstream for a remote remote-tracking branch".into(),
            ([name], _) if name.starts_with_str(TAGS) => "not setting upstream for a remote tag".into(),
            ([_], _) => "unknown branch type".into(),
            _ => "multiple branches detected, incompatible with --set-upstream".into(),
        });
        Ok(())
    }
}

/// Gets the objects of `mappings`, and stores those whose history is whole.
fn transfer(
    repo: &mut Repo,
    source: &mut Source,
    mappings: &[Mapping],
    wish: &git_transport::Wish,
    store: &mut Store,
) -> Result<()> {
    let fetched =
        source.fetch(repo, &Vec::from_iter(mappings.iter().map(|mapping| mapping.remote.id)), wish)?;
    let (cut, whole): (Vec<_>, Vec<_>) =
        mappings.iter().cloned().partition(|it| fetched.cut_short.contains(&it.remote.id));
    for Mapping { remote, local, .. } in cut {
        let name = local.unwrap_or(remote.name);
        report::warning(format_args!("rejected {name} because shallow roots are not allowed to be updated"));
    }
    store.store(repo, &whole)
}

/// What the values of `--negotiation-tip` stand for.
fn offered_tips(repo: &Repo, names: &[BString]) -> Result<Vec<ObjectId>> {
    let mut tips = Vec::new();
    for name in names {
        if name.find_byteset("*?[").is_some() {
            let pattern = [b"refs/", name.strip_prefix(b"refs/").unwrap_or(name)].concat();
            tips.extend(
                repo.refs
                    .list("refs/")?
                    .iter()
                    .filter(|(it, _)| glob_matches(&pattern, it))
                    .map(|(_, id)| *id),
            );
        } else {
            tips.push(revision::resolve(repo, name)?.ok_or_else(|| fatal!("{name} is not a valid object"))?);
        }
    }
    Ok(tips)
}

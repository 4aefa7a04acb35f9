//! Choosing the references to push, and their names at the other end.

use std::collections::{HashMap, HashSet};

use git_pack::{Reach, links};
use git_repo::refs::{self, HEADS, TAGS};
use git_repo::{BString, ByteSlice, Error, Kind, NULL_ID, ObjectId, Repo, Result, fatal, report};
use git_shared::revision;
use git_transport::{Command, RemoteRef};

use crate::refspec::{self, Refspec};

/// A change that a push is to ask for.
pub struct Match {
    pub command: Command,
    /// The reference here, by its full name, or the revision as it was given. A deletion has none.
    pub source: Option<BString>,
    pub is_forced: bool,
}

/// What to push beyond what the refspecs name.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// The deletion of the references that the refspecs cover and this side lacks.
    pub prunes: bool,
    /// The annotated tags in the pushed history.
    pub follows_tags: bool,
}

struct Matcher<'a> {
    repo: &'a Repo,
    ours: Vec<(BString, ObjectId)>,
    /// The other side's references, and then those to be made there, each with what it is to be given.
    theirs: Vec<(RemoteRef, Option<Match>)>,
    places: HashMap<BString, usize>,
}

/// What `specs` push to a repository that has `refs`, in the order of those and then of the new ones.
pub fn plan(repo: &Repo, refs: &[RemoteRef], specs: &[Refspec], scope: Scope) -> Result<Vec<Match>> {
    let places = refs.iter().enumerate().map(|(place, it)| (it.name.clone(), place)).collect();
    let theirs = refs.iter().map(|it| (it.clone(), None)).collect();
    let (mut matcher, mut is_sound) =
        (Matcher { repo, ours: repo.refs.list("refs/")?, theirs, places }, true);
    for spec in specs.iter().filter(|spec| !spec.is_pattern() && !spec.is_matching() && !spec.is_negative) {
        is_sound &= matcher.add_single(spec).map_err(|error| error.report()).is_ok();
    }
    if !is_sound {
        return Err(Error::silent(1));
    }
    let wide: Vec<_> = specs.iter().filter(|spec| spec.is_pattern() || spec.is_negative).cloned().collect();
    let matching = specs.iter().filter(|spec| spec.is_matching()).max_by_key(|spec| spec.is_forced);
    for (name, id) in matcher.ours.clone() {
        let is_shared = name.starts_with_str(HEADS)
            && matcher.places.contains_key(&name)
            && !refspec::excludes(specs, &name);
        if let Some((target, spec)) =
            refspec::map(&wide, &name).or(matching.filter(|_| is_shared).map(|it| (name.clone(), it)))
        {
            matcher.add(&target, Some(name), id, spec.is_forced);
        }
    }
    if scope.follows_tags {
        matcher.add_tags()?;
    }
    let ours: HashSet<_> = matcher.ours.iter().map(|(name, _)| name.clone()).collect();
    for RemoteRef { name, .. } in refs.iter().filter(|_| scope.prunes) {
        let matched = || matching.filter(|_| name.starts_with_str(HEADS)).map(|_| name.clone());
        let source = wide.iter().find_map(|spec| spec.unmap(name)).or_else(matched);
        if source.is_some_and(|source| !ours.contains(&source) && !refspec::excludes(specs, &source)) {
            matcher.add(name, None, NULL_ID, false);
        }
    }
    Ok(matcher.theirs.into_iter().filter_map(|(_, found)| found).collect())
}

/// Those of `names` that `short` stands for. A branch, a tag or a nearly full name outranks the others.
pub fn candidates<'a>(short: &[u8], names: impl Iterator<Item = &'a BString>) -> Vec<&'a BString> {
    let meanings: Vec<_> = refspec::meanings(short).collect();
    let is_strong = |name: &&BString| {
        name.starts_with_str(HEADS) || name.starts_with_str(TAGS) || meanings[..2].contains(name)
    };
    let (strong, weak): (Vec<_>, Vec<_>) = names.filter(|name| meanings.contains(name)).partition(is_strong);
    if strong.is_empty() { weak } else { strong }
}

/// What the source of a refspec stands for: a reference among `ours` or a revision, and its object.
pub fn find_source(
    repo: &Repo,
    ours: &[(BString, ObjectId)],
    short: &BString,
) -> Result<(BString, ObjectId)> {
    let name = match candidates(short, ours.iter().map(|(name, _)| name))[..] {
        [name] => name,
        [] => short,
        _ => return Err(Error::failure(format_args!("src refspec {short} matches more than one"))),
    };
    let id = revision::resolve(repo, name)?;
    Ok((
        name.clone(),
        id.ok_or_else(|| Error::failure(format_args!("src refspec {short} does not match any")))?,
    ))
}

impl Matcher<'_> {
    /// Returns whether nothing was to go to `name` yet. If something was, that stays.
    fn add(&mut self, name: &BString, source: Option<BString>, new: ObjectId, is_forced: bool) -> bool {
        let place = *self.places.entry(name.clone()).or_insert(self.theirs.len());
        if place == self.theirs.len() {
            self.theirs.push((RemoteRef::new(name, NULL_ID), None));
        }
        let (remote, found) = &mut self.theirs[place];
        let is_free = found.is_none();
        found.get_or_insert(Match {
            command: Command { name: name.clone(), old: remote.id, new },
            source,
            is_forced,
        });
        is_free
    }

    fn add_single(&mut self, spec: &Refspec) -> Result<()> {
        let source = (!spec.source.is_empty())
            .then(|| find_source(self.repo, &self.ours, &spec.source))
            .transpose()?;
        let real = source.as_ref().map(|(name, _)| self.repo.refs.follow(name)).transpose()?;
        let real = real.filter(|(_, id)| id.is_some()).map(|(name, _)| name);
        let short = spec.destination.as_ref().or(real.as_ref());
        let short = short.ok_or_else(|| fatal!("{} cannot be resolved to branch", spec.source))?;
        let kind = [HEADS, TAGS]
            .into_iter()
            .find(|kind| real.as_ref().is_some_and(|real| real.starts_with_str(kind)));
        let name = match (&candidates(short, self.theirs.iter().map(|(it, _)| &it.name))[..], &source, kind) {
            ([name], ..) => (*name).clone(),
            ([_, ..], ..) => {
                return Err(Error::failure(format_args!("dst refspec {short} matches more than one")));
            }
            _ if short.starts_with(b"refs/") => short.clone(),
            (_, None, _) => {
                return Err(Error::failure(format_args!(
                    "unable to delete '{short}': remote ref does not exist"
                )));
            }
            (_, _, Some(kind)) => refs::qualify(kind, short),
            (_, Some((name, id)), None) => return Err(self.unqualified(name, *id, short)),
        };
        let (source, id) = source.unzip();
        match self.add(&name, source, id.unwrap_or(NULL_ID), spec.is_forced) {
            true => Ok(()),
            false => Err(Error::failure(format_args!("dst ref {name} receives from more than one src"))),
        }
    }

    fn unqualified(&self, source: &BString, id: ObjectId, short: &BString) -> Error {
        report::error(format_args!(
            "The destination you provided is not a full refname (i.e.,\n\
             starting with \"refs/\"). We tried to guess what you meant by:\n\n\
             - Looking for a ref that matches '{short}' on the remote side.\n\
             - Checking if the <src> being pushed ('{source}')\n  \
             is a ref in \"refs/{{heads,tags}}/\". If so we add a corresponding\n  \
             refs/{{heads,tags}}/ prefix on the remote side.\n\n\
             Neither worked, so we gave up. You must fully qualify the ref."
        ));
        if let (Ok(Some((kind, _))), true) =
            (self.repo.objects.header(id), self.repo.config.wants_advice("pushUnqualifiedRefName"))
        {
            let (aim, place) = match kind {
                Kind::Commit => ("create a new branch".into(), HEADS),
                Kind::Tag => ("create a new tag".into(), TAGS),
                _ => (format!("tag a new {kind}"), TAGS),
            };
            report::hint(format_args!(
                "The <src> part of the refspec is a {kind} object.\nDid you mean to {aim} by pushing to\n'{source}:{place}{short}'?"
            ));
        }
        Error::silent(1)
    }

    /// Adds the annotated tags that the other side lacks, of the commits that it will have.
    fn add_tags(&mut self) -> Result<()> {
        let objects = &self.repo.objects;
        let future =
            self.theirs.iter().map(|(remote, found)| found.as_ref().map_or(remote.id, |it| it.command.new));
        let (future, mut tags) = (Vec::from_iter(future), Vec::new());
        for (name, id) in
            self.ours.iter().filter(|(name, _)| name.starts_with_str(TAGS) && !self.places.contains_key(name))
        {
            tags.extend(
                links::commit_of(objects, *id)?
                    .filter(|commit| commit != id)
                    .map(|commit| (name.clone(), *id, commit)),
            );
        }
        let beyond = Reach::new(objects).commits(&Vec::from_iter(tags.iter().map(|tag| tag.2)), &future)?;
        for (name, id, _) in tags.into_iter().filter(|(_, _, commit)| !beyond.contains(commit)) {
            self.add(&name, Some(name.clone()), id, false);
        }
        Ok(())
    }
}

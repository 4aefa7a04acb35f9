//! Fetching. The objects are stored first, and then the list of shallow commits. The caller moves references last, so
//! a kill at any point leaves a sound repository.

mod haves;
mod server;

use std::path::PathBuf;

use git_pack::links::CommitLinks;
use git_pack::{Checks, Incoming, Reach, bundle};
use git_repo::files::Temporary;
use git_repo::{
    BString, ByteSlice, Config, Error, IdSet, Layout, ObjectId, Refs, Repo, Result, refs, report,
};

use self::server::{Edge, Server};
use crate::RemoteRef;
use crate::address::{self, Address};
use crate::channel::Channel;

/// Another repository's references.
#[derive(Default)]
pub struct Listing {
    /// In its order: `HEAD` first, and then by name.
    pub refs: Vec<RemoteRef>,
    /// The branch that its `HEAD` names, if that has no commit yet.
    pub unborn: Option<BString>,
}

/// Where a shallow history is to end.
#[derive(Clone, Default)]
pub struct Deepen {
    /// After this many commits.
    pub depth: Option<u32>,
    /// Whether they are counted from where it ends now.
    pub is_relative: bool,
    /// At this time.
    pub since: Option<i64>,
    /// At what these references of the server's lead to.
    pub excluded: Vec<BString>,
}

impl Deepen {
    /// The depth that stands for all of a history.
    pub const ALL: u32 = i32::MAX as u32;

    /// Whether any end is asked for.
    pub fn is_asked(&self) -> bool {
        self.depth.is_some() || self.since.is_some() || !self.excluded.is_empty()
    }
}

/// How to fetch.
#[derive(Clone, Default)]
pub struct Wish {
    /// Where the history is to end.
    pub deepen: Deepen,
    /// Whether the tags of the objects that are sent come too.
    pub includes_tags: bool,
    /// Whether even a small pack is kept as one.
    pub keeps_pack: bool,
    /// Whether the server is to say how it is getting on.
    pub shows_progress: bool,
    /// Whether a shallow server may make this repository shallow.
    pub accepts_shallow: bool,
    /// The commits whose history is offered to the server, if not all.
    pub offered: Option<Vec<ObjectId>>,
}

/// What a fetch did. Keep this until the references have moved, and the new pack is safe from `repack`.
#[derive(Default)]
pub struct Fetched {
    /// The wanted objects whose history the server has only in part.
    pub cut_short: IdSet,
    /// Whether the server turned out to be shallow.
    pub is_from_shallow: bool,
    _guard: Option<Temporary>,
}

enum Origin {
    Bundle(PathBuf),
    Server(Server),
}

/// Something to fetch from.
pub struct Source {
    url: BString,
    origin: Origin,
}

/// What the references of `repo` hold, and those of the repositories whose objects it borrows.
pub fn local_tips(repo: &Repo) -> Result<Vec<ObjectId>> {
    let mut refs = repo.refs.list("refs/")?;
    for git_dir in repo.objects.alternates().iter().filter_map(|directory| directory.parent()) {
        refs.extend(
            Layout::at(git_dir)?.map(|it| Refs::new(&it).list("refs/")).transpose()?.unwrap_or_default(),
        );
    }
    Ok(repo.refs.head()?.id.into_iter().chain(refs.into_iter().map(|(_, id)| id)).collect())
}

impl Source {
    /// Connects to `url`. For a path, `program` may stand in for `git-upload-pack`.
    pub fn open(config: &Config, url: &[u8], program: Option<&[u8]>) -> Result<Self> {
        let origin = match Address::parse(config, url)? {
            Address::Path(path) if bundle::is_bundle(&path) => Origin::Bundle(path.canonicalize()?),
            address => {
                Origin::Server(Server::new(Channel::open(config, address, "git-upload-pack", program)?)?)
            }
        };
        Ok(Self { url: address::without_login(url), origin })
    }

    /// Its references: at least those that start with one of `prefixes`, or all if there are none.
    pub fn list(&mut self, prefixes: &[BString]) -> Result<Listing> {
        let mut listing = match &mut self.origin {
            Origin::Server(server) => server.list(prefixes)?,
            Origin::Bundle(path) => {
                let refs = bundle::open(path)?.0.refs.into_iter().rev();
                Listing { refs: refs.map(|(name, id)| RemoteRef::new(&name, id)).collect(), unborn: None }
            }
        };
        listing.refs.retain(|it| {
            it.name == "HEAD" || it.name.starts_with_str("refs/") && refs::is_valid_name(&it.name)
        });
        Ok(listing)
    }

    /// Makes sure that `repo` has all that `wants` lead to.
    pub fn fetch(&mut self, repo: &mut Repo, wants: &[ObjectId], wish: &Wish) -> Result<Fetched> {
        let (tips, mut seen, mut present, mut missing) =
            (local_tips(repo)?, IdSet::default(), Vec::new(), Vec::new());
        for &id in wants.iter().filter(|&&id| seen.insert(id)) {
            if repo.objects.contains(id)? { present.push(id) } else { missing.push(id) }
        }
        let mut shallow: IdSet = repo.objects.shallow().iter().copied().collect();
        if wish.deepen.is_asked() || !present.is_empty() && connect(repo, &present, &tips, &shallow).is_err()
        {
            missing.extend(present);
        }
        if missing.is_empty() {
            return Ok(Fetched::default());
        }
        let (mut pack, edge) = match &mut self.origin {
            Origin::Server(server) => server.fetch(repo, wish, &missing, &tips)?,
            Origin::Bundle(path) => {
                let (header, mut input) = bundle::open(path)?;
                header.require_prerequisites(&repo.objects, &tips)?;
                let directory = repo.objects.directory().join("pack");
                (Incoming::receive(&mut input, &directory, Some(&repo.objects))?, Edge::default())
            }
        };
        if let Some(checks) = Checks::for_transfer(&repo.config, "fetch")? {
            pack.check(&repo.objects, &checks)?;
        }
        let is_from_shallow = !wish.deepen.is_asked() && !edge.shallow.is_empty();
        let mut fetched = Fetched { is_from_shallow, ..Fetched::default() };
        if wish.keeps_pack
            || matches!(self.origin, Origin::Bundle(_))
            || !pack.is_small(&repo.config, "fetch")?
        {
            fetched._guard = pack.keep(&repo.objects)?;
        } else {
            pack.unpack(&repo.objects)?;
        }

        let mut roots = Vec::new();
        for &id in &edge.shallow {
            if repo.objects.contains(id)? && (!is_from_shallow || !has_parents(repo, id, &tips, &shallow)?) {
                roots.push(id);
            }
        }
        if is_from_shallow && !wish.accepts_shallow && !std::mem::take(&mut roots).is_empty() {
            fetched
                .cut_short
                .extend(missing.extract_if(.., |id| connect(repo, &[*id], &tips, &shallow).is_err()));
        }
        shallow.retain(|id| !edge.unshallow.contains(id));
        shallow.extend(&roots);
        // Where the history has grown at its old end, a reference no longer vouches for all that it leads to.
        missing.extend(&edge.unshallow);
        connect(repo, &missing, if edge.unshallow.is_empty() { &tips } else { &[] }, &shallow).map_err(
            |error| {
                error.report();
                report::error(format_args!("{} did not send all necessary objects\n", self.url));
                Error::silent(1)
            },
        )?;
        if !roots.is_empty() || !edge.unshallow.is_empty() {
            repo.objects.edit_shallow(&repo.common_dir, |shallow| {
                shallow.retain(|id| !edge.unshallow.contains(id));
                shallow.extend(roots);
            })?;
        }
        Ok(fetched)
    }
}

/// Whether `repo` has the history before the commit `id`. One with no parents does not count, as in git.
fn has_parents(repo: &Repo, id: ObjectId, tips: &[ObjectId], shallow: &IdSet) -> Result<bool> {
    let parents = CommitLinks::read(&repo.objects, id)?.parents;
    Ok(!parents.is_empty() && connect(repo, &parents, tips, shallow).is_ok())
}

/// Fails unless `repo` has all that `wants` lead to, down to `tips` and the commits that are `shallow`.
pub(crate) fn connect(repo: &Repo, wants: &[ObjectId], tips: &[ObjectId], shallow: &IdSet) -> Result<()> {
    let mut reach = Reach::new(&repo.objects);
    reach.shallow.clone_from(shallow);
    reach.add(wants, tips)?;
    reach.require_blobs()
}

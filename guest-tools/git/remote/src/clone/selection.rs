//! Which references a clone takes, and what it checks out.

use git_repo::refs::{self, HEADS, REMOTES, TAGS};
use git_repo::{BString, ByteSlice, Config, Result, fatal, report};
use git_transport::{Listing, RemoteRef};

use super::options::Options;
use crate::fetch::mapping::{self, Mapping, Use};
use crate::refspec::{self, Refspec};

pub struct Selection {
    pub mappings: Vec<Mapping>,
    /// What `HEAD` is to be at. It is detached unless that is a branch.
    pub start: Option<RemoteRef>,
    /// The branch that the other's `HEAD` is on.
    pub their_branch: Option<BString>,
    /// The refspec for later fetches.
    pub spec: Option<BString>,
    /// The branch to be on if there is no start.
    pub unborn: Option<BString>,
}

/// The branches among `refs` that `HEAD` may be on: the one that it names, or else those at its commit, likeliest first.
pub fn head_candidates<'a>(config: &Config, refs: &'a [RemoteRef]) -> Vec<&'a RemoteRef> {
    let Some(head) = refs.iter().find(|it| it.name == "HEAD") else { return Vec::new() };
    let is_candidate = |it: &&RemoteRef| match &head.target {
        Some(target) => it.name == *target,
        None => it.name.starts_with_str(HEADS) && it.id == head.id,
    };
    let usual = refs::qualify(HEADS, config.string("init.defaultBranch").unwrap_or_default());
    let mut candidates: Vec<_> = refs.iter().filter(is_candidate).collect();
    candidates.sort_by_key(|it| (it.name != usual, it.name != "refs/heads/master"));
    candidates
}

impl Selection {
    /// `more` are the refspecs that the settings give the remote `origin` already.
    pub fn new(
        config: &Config,
        options: &Options,
        origin: &[u8],
        listing: &Listing,
        more: &[Refspec],
    ) -> Result<Self> {
        let (refs, tracking) = (&listing.refs[..], [REMOTES.as_bytes(), origin, b"/*"].concat());
        let branches = match (options.is_mirror, options.is_bare) {
            (true, _) => Refspec::new("refs/*", "refs/*"),
            (_, true) => Refspec::new("refs/heads/*", "refs/heads/*"),
            _ => Refspec::new("refs/heads/*", tracking),
        };
        let named = |name: &[u8]| refs.iter().find(|it| it.name == name);
        let theirs = head_candidates(config, refs).first().copied();
        let start = match &options.branch {
            Some(short) => {
                let found = [HEADS, TAGS].iter().find_map(|kind| named(&refs::qualify(kind, short)));
                Some(found.ok_or_else(|| {
                    fatal!("Remote branch {short} not found in upstream {}", origin.as_bstr())
                })?)
            }
            None => theirs.or(named(b"HEAD")),
        };
        let candidates =
            if options.is_single_branch { start.map(std::slice::from_ref).unwrap_or_default() } else { refs };
        let takes_tags = !options.is_mirror && (options.is_single_branch || !options.skips_tags);
        let (tags, mut mappings) = (takes_tags.then(Refspec::all_tags), Vec::new());
        for spec in more.iter().chain([&branches]).chain(&tags) {
            mappings.extend(mapping::select(candidates, spec, Use::NotForMerge).unwrap_or_default());
        }
        mappings.retain(|mapping| mapping.local.is_some() && !refspec::excludes(more, &mapping.remote.name));
        if mappings.is_empty() && start.is_none() {
            report::warning("You appear to have cloned an empty repository.");
        }
        let written =
            |source: &[u8], destination: &[u8]| BString::from([b"+", source, b":", destination].concat());
        let spec = match start.filter(|_| options.is_single_branch) {
            _ if options.is_bare && !options.is_mirror => None,
            Some(start) if start.name == "HEAD" => None,
            Some(RemoteRef { name, .. }) => Some(written(name, &branches.map(name).unwrap_or(name.clone()))),
            None if options.is_single_branch => None,
            None => branches.destination.as_ref().map(|destination| written(&branches.source, destination)),
        };
        Ok(Self {
            mappings: mapping::remove_duplicates(mappings)?,
            start: start.cloned(),
            their_branch: theirs.map(|branch| branch.name.clone()),
            spec,
            unborn: listing
                .unborn
                .clone()
                .filter(|name| name.starts_with_str(HEADS) && refs::is_valid_name(name)),
        })
    }
}

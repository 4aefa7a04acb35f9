//! `git for-each-ref`.

use git_repo::gix_glob::wildmatch;
use git_repo::{Args, BString, Repo, Result, paths};

use crate::shared::listing::Listing;
use crate::shared::listing_help;

pub const USAGE: &str = concat!(
    "List references in a chosen format\n\n",
    "usage: git for-each-ref [--count=<n>] [--exclude=<pattern>] [<options>] [<pattern>...]\n\n",
    listing_help!()
);

pub fn run(mut args: Args) -> Result<u8> {
    let (mut listing, mut count, mut excluded) = (Listing::default(), 0, Vec::new());
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--count" => count = args.number()?,
            "--exclude" => excluded.push(args.value()?),
            _ => listing.take(&flag, &mut args)?,
        }
    }
    let repo = &Repo::open()?;
    let matches = |patterns: &[BString], name: &[u8]| {
        let is_above =
            |pattern: &BString| paths::below(name, pattern.strip_suffix(b"/").unwrap_or(pattern)).is_some();
        patterns.iter().any(is_above)
            || listing.matches(patterns, name, wildmatch::Mode::NO_MATCH_SLASH_LITERAL)
    };
    let mut candidates = repo.refs.list("refs/")?;
    candidates.retain(|(name, _)| {
        matches(args.operands(), name) && (excluded.is_empty() || !matches(&excluded, name))
    });
    let mut references = listing.select(repo, candidates, "")?;
    references.truncate(if count == 0 { usize::MAX } else { count });
    listing.print(repo, &references, "%(objectname) %(objecttype)\t%(refname)").map(|()| 0)
}

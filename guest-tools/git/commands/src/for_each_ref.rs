//! `git for-each-ref`.

use git_repo::gix_glob::wildmatch;
use git_repo::{Args, BString, Repo, Result, paths};

use crate::shared::listing::Listing;
use crate::shared::listing_help;

pub const USAGE: &str = concat!(
    "List references in a chosen format\n\n",
    "usage: git for-each-ref [--count=<n>] [--exclude=<pattern>] [<options>] [--stdin | <pattern>...]\n\n",
    "    --include-root-refs, --shell, --perl, --python, --tcl\n",
    listing_help!()
);

pub fn run(mut args: Args) -> Result<u8> {
    let (mut listing, mut count, mut excluded) = (Listing::default(), 0, Vec::new());
    let (mut reads_input, mut has_roots) = (false, false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--count" => count = args.number()?,
            "--exclude" => excluded.push(args.value()?),
            "--stdin" => reads_input = true,
            "--include-root-refs" => has_roots = true,
            _ if listing.take_quoting(&flag)? => {}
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
    let patterns = match (reads_input, args.operands()) {
        (false, patterns) => patterns.to_vec(),
        (true, []) => crate::shared::paths::stdin_records(false).collect::<Result<_>>()?,
        (true, _) => return Err(git_repo::fatal!("unknown arguments supplied with --stdin")),
    };
    let mut candidates = if has_roots { repo.refs.list_roots()? } else { Vec::new() };
    candidates.extend(repo.refs.list("refs/")?);
    candidates
        .retain(|(name, _)| matches(&patterns, name) && (excluded.is_empty() || !matches(&excluded, name)));
    let mut references = listing.select(repo, candidates, "")?;
    references.truncate(if count == 0 { usize::MAX } else { count });
    listing.print(repo, &references, "%(objectname) %(objecttype)\t%(refname)", 1).map(|()| 0)
}

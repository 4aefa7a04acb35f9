//! `git pack-refs`.

use git_history::range::glob_matches;
use git_repo::refs::TAGS;
use git_repo::{Args, BString, Place, Repo, Result};
use git_shared::{misuse, negatable};

/// The help.
pub const USAGE: &str = "\
Put references in one file

usage: git pack-refs [--all] [--auto] [--no-prune] [--include <glob>] [--exclude <glob>]

Also: --prune, --auto
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut all, mut prunes, mut included, mut excluded) = (false, true, Vec::new(), Vec::new());
    let mut is_automatic = false;
    while let Some(flag) = args.next_flag()? {
        let (flag, is_on) = negatable(&flag);
        match flag.as_str() {
            "--all" => all = is_on,
            "--prune" => prunes = is_on,
            "--auto" => is_automatic = is_on,
            "--include" if is_on => included.push(args.value()?),
            "--exclude" if is_on => excluded.push(args.value()?),
            "--include" => included.clear(),
            "--exclude" => excluded.clear(),
            _ => return Err(args.unsupported()),
        }
    }
    if !args.operands().is_empty() {
        return Err(misuse(USAGE));
    }
    let repo = Repo::open()?;
    let is_wanted = |name: &[u8]| {
        let matches = |patterns: &[BString]| patterns.iter().any(|pattern| glob_matches(pattern, name));
        let is_usual = included.is_empty() && name.starts_with(TAGS.as_bytes());
        (all || is_usual || matches(&included)) && !matches(&excluded)
    };
    if is_automatic {
        // The larger the file that is to be rewritten, the more there must be to add to it.
        let size = repo.common_dir.join("packed-refs").metadata().map_or(0, |found| found.len());
        let is_loose =
            |name: &BString| is_wanted(name) && repo.common_dir.join(command::path(name)).is_file();
        let count = repo.refs.list("refs/")?.iter().filter(|(name, _)| is_loose(name)).count();
        if count < (5 * (size / 100).max(1).ilog2() as usize).max(16) {
            return Ok(0);
        }
    }
    // The bundle that leaves a view tells the sandbox's references from the host's by their files.
    repo.pack_refs(is_wanted, prunes && Place::of(&repo.common_dir) != Place::View).map(|()| 0)
}

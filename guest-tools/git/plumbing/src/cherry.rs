//! `git cherry`.

use git_history::message::subject;
use git_history::{Cherries, Mailmap, Walk, WalkOptions, range};
use git_repo::{Args, BString, Error, Pathspec, Repo, Result, fatal};
use git_shared::{misuse, revision, say};

/// The help.
pub const USAGE: &str = "\
List the commits of a branch, and mark those whose changes the upstream has

usage: git cherry [-v] [--abbrev[=<n>]] [<upstream> [<head> [<limit>]]]

Also: --verbose
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (repo, mut is_verbose, mut digits) = (&Repo::open()?, false, usize::MAX);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-v" | "--verbose" => is_verbose = true,
            "--abbrev" => digits = args.optional_number()?.map_or_else(|| repo.abbreviation(), Ok)?,
            _ => return Err(args.unsupported()),
        }
    }
    let names = args.operands();
    if names.len() > 3 {
        return Err(misuse(USAGE));
    }
    let tracked = repo.refs.head()?.short_name().and_then(|branch| repo.upstream(branch));
    let upstream = names.first().or(tracked.as_ref()).ok_or_else(|| {
        Error::plain("Could not find a tracked remote branch, please specify <upstream> manually.", 129)
    })?;
    let commit =
        |name: &BString| revision::commit(repo, name)?.ok_or_else(|| fatal!("unknown commit {name}"));
    let mut words =
        vec![format!("{}...{}", commit(upstream)?, commit(names.get(1).unwrap_or(&"HEAD".into()))?)];
    words.extend(names.get(2).map(commit).transpose()?.map(|limit| format!("^{limit}")));
    let mut tips = Vec::new();
    for word in words {
        tips.extend(range::expand(repo, word.as_bytes())?.unwrap_or_default());
    }
    let (mut options, mailmap) = (WalkOptions::default(), Mailmap::default());
    (options.cherries, options.only_left) = (Some(Cherries::Mark), Some(false));
    (options.max_parents, options.reverse) = (Some(1), true);
    let mut walk = Walk::new(repo, &tips, Pathspec::default(), options, &mailmap)?;
    while let Some(visit) = walk.next_commit()? {
        say!(if visit.is_cherry { "- " } else { "+ " }, repo.objects.abbreviate(visit.id, digits)?)?;
        if is_verbose {
            say!(" ", subject(&repo.objects.commit(visit.id)?.message), "\n")
        } else {
            say!("\n")
        }?;
    }
    Ok(0)
}

//! The commands for other repositories. They decide which references move, and `git-transport` moves the objects.

pub mod clone;
pub mod credential;
pub mod credential_store;
pub mod fetch;
pub mod ls_remote;
pub mod pull;
pub mod push;
mod refspec;
pub mod remote;
mod settings;

use git_repo::refs::{HEADS, REMOTES, TAGS};
use git_repo::{Args, BStr, BString, ByteSlice, Layout, Mode, Repo, Result, date, fatal, now};
use git_transport::Deepen;

/// A reference's name as reports give it.
fn brief(name: &[u8]) -> &BStr {
    [HEADS, TAGS, REMOTES]
        .iter()
        .find_map(|kind| name.strip_prefix(kind.as_bytes()))
        .unwrap_or(name)
        .as_bstr()
}

/// Acts on `flag` if `clone` and `fetch` both have it for the end of a shallow history, and returns whether it did.
fn take_depth_flag(deepen: &mut Deepen, flag: &str, args: &mut Args) -> Result<bool> {
    match flag {
        "--depth" => {
            let value = args.value()?;
            let depth = value.to_str_lossy().parse().ok().filter(|depth| *depth > 0);
            deepen.depth = Some(depth.ok_or_else(|| fatal!("depth {value} is not a positive number"))?);
        }
        "--shallow-since" => {
            let value = args.value()?;
            let time = date::parse_loose(&value.to_str_lossy(), now());
            deepen.since = Some(time.ok_or_else(|| fatal!("invalid date format: {value}"))?);
        }
        "--shallow-exclude" => deepen.excluded.push(args.value()?),
        _ => return Ok(false),
    }
    Ok(true)
}

/// A partial clone fetches in the middle of other commands, which this git does not. So it asks for everything.
fn warn_of_filter() {
    git_repo::report::warning("--filter is unsupported in this sandbox's git, so all objects are fetched");
}

/// The submodules that are checked out, each with its repository.
fn populated_submodules(repo: &Repo) -> Result<Vec<(BString, Layout)>> {
    if repo.work_tree.is_none() {
        return Ok(Vec::new());
    }
    let index = repo.index()?;
    let entries = index.by_path().map(|stages| &stages[0]).filter(|entry| entry.mode == Mode::SUBMODULE);
    Ok(entries.filter_map(|entry| Some((entry.path.clone(), Layout::nested(&entry.path)?))).collect())
}

//! `git reflog`.

use git_history::{Format, LogOptions};
use git_repo::{Args, Error, Repo, Result};

pub const USAGE: &str = "Show where a reference has pointed

usage: git reflog [show] [<options of git log>] [<ref>]
   or: git reflog list
   or: git reflog exists <ref>
   or: git reflog expire [--expire=<time>] [--expire-unreachable=<time>] [--stale-fix] [--rewrite] [--updateref]
                         [-n] [--verbose] (--all [--single-worktree] | <ref>...)
   or: git reflog delete [--rewrite] [--updateref] [-n] [--verbose] <ref>@{<entry>}...";

pub fn run(args: Args) -> Result<u8> {
    let (repo, words) = (Repo::open()?, args.into_words());
    let words = match (words.first().map(|word| word.as_slice()), &words[..]) {
        (Some(b"exists"), [_, rest @ ..]) => {
            let mut args = Args::new("reflog", rest.to_vec());
            return match (args.next_flag()?, args.operands()) {
                (Some(_), _) => Err(args.unsupported()),
                (None, [name]) => Ok((!repo.refs.logged_names()?.contains(name)).into()),
                _ => Err(git_shared::misuse(USAGE)),
            };
        }
        (Some(b"list"), [_, extra, ..]) => {
            return Err(Error::failure(format_args!("list does not accept arguments: '{extra}'")));
        }
        (Some(b"list"), [_]) => {
            return repo
                .refs
                .logged_names()?
                .iter()
                .try_for_each(|name| git_shared::say!(name, "\n"))
                .map(|()| 0);
        }
        (Some(b"expire"), [_, rest @ ..]) => {
            return git_upkeep::reflog::expire(Args::new("reflog", rest.to_vec()));
        }
        (Some(b"delete"), [_, rest @ ..]) => {
            return git_upkeep::reflog::delete(Args::new("reflog", rest.to_vec()));
        }
        (Some(b"show"), [_, rest @ ..]) | (_, rest) => rest.to_vec(),
    };
    let mut options = LogOptions::new(&repo.config)?;
    (options.walk.reflog, options.pretty.format, options.pretty.abbreviates) =
        (true, Some(Format::Oneline), true);
    crate::log::print(&repo, options, Args::new("reflog", words))
}

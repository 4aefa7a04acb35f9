//! `git reflog`.

use git_history::{Format, LogOptions};
use git_repo::{Args, Error, Repo, Result};

pub const USAGE: &str = "Show where a reference has pointed

usage: git reflog [show] [<options of git log>] [<ref>]
   or: git reflog exists <ref>";

pub fn run(args: Args) -> Result<u8> {
    let (repo, words) = (Repo::open()?, args.into_words());
    let words = match (words.first().map(|word| word.as_slice()), &words[..]) {
        (Some(b"exists"), [_, name]) => return Ok(repo.refs.log(name)?.is_empty().into()),
        (Some(b"expire" | b"delete" | b"list"), [action, ..]) => {
            return Err(Error::unsupported(format_args!("git reflog {action}")));
        }
        (Some(b"show"), [_, rest @ ..]) | (_, rest) => rest.to_vec(),
    };
    let mut options = LogOptions::new(&repo.config)?;
    (options.walk.reflog, options.pretty.format, options.pretty.abbreviates) =
        (true, Some(Format::Oneline), true);
    crate::log::print(&repo, options, Args::new("reflog", words))
}

//! `git log`.

use git_history::{Log, LogOptions, Mailmap};
use git_repo::{Args, Repo, Result};

pub const USAGE: &str = concat!(
    "Show the history

usage: git log [<options>] [<revision-range>] [[--] <path>...]
",
    git_history::walk_help!(),
    git_history::log_help!(),
    git_diff::diff_help!()
);

pub fn run(args: Args) -> Result<u8> {
    let repo = Repo::open()?;
    print(&repo, LogOptions::new(&repo.config)?, args)
}

/// Shows the log that `args` ask for, with `options` as the defaults.
pub fn print(repo: &Repo, mut options: LogOptions, mut args: Args) -> Result<u8> {
    options.parse(&mut args, &repo.config)?;
    let (selection, mailmap) = (options.range.select(repo, &args)?.or_head(repo)?, Mailmap::load(repo)?);
    let mut log = Log::new(repo, options, &selection.paths, &mailmap)?;
    log.run(&selection.tips)?;
    Ok(log.status())
}

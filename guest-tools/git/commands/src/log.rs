//! `git log`.

use git_history::{Log, LogOptions, Mailmap, Selection, range};
use git_repo::{Args, Pathspec, Repo, Result, fatal};

pub const USAGE: &str = concat!(
    "Show the history

usage: git log [<options>] [<revision-range> | --merge] [[--] <path>...]
",
    git_history::walk_help!(),
    git_history::log_help!(),
    git_diff::diff_help!()
);

pub fn run(args: Args) -> Result<u8> {
    let repo = Repo::open()?;
    print(&repo, LogOptions::new(&repo.config)?, args)
}

/// `git whatchanged`.
pub mod whatchanged {
    use git_history::LogOptions;
    use git_repo::{Args, Repo, Result};

    pub const USAGE: &str = "Like git log --raw, without the commits that have no changes to show

usage: git whatchanged [<options of git log>] [<revision-range>] [[--] <path>...]";

    pub fn run(args: Args) -> Result<u8> {
        let repo = Repo::open()?;
        let mut options = LogOptions::new(&repo.config)?;
        options.needs_changes = true;
        super::print(&repo, options, args)
    }
}

/// Shows the log that `args` ask for, with `options` as the defaults.
pub fn print(repo: &Repo, mut options: LogOptions, mut args: Args) -> Result<u8> {
    let mut is_about_merge = false;
    while let Some(flag) = args.next_flag()? {
        is_about_merge |= flag == "--merge";
        if flag != "--merge" && !options.take_flag(&flag, &mut args, &repo.config)? {
            return Err(args.unsupported());
        }
    }
    options.diff.formats.raw |= options.needs_changes && options.diff.formats.is_unset();
    let mut selection = options.range.select(repo, &args)?;
    if is_about_merge {
        select_conflicts(repo, &mut selection)?;
    }
    let (selection, mailmap) = (selection.or_head(repo)?, Mailmap::load(repo)?);
    let mut log = Log::new(repo, options, &selection.paths, &mailmap)?;
    log.run(&selection.tips)?;
    Ok(log.status())
}

/// Selects the commits that only one side of a merge has, and that touch the paths in conflict.
fn select_conflicts(repo: &Repo, selection: &mut Selection) -> Result<()> {
    let names = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"];
    let other = names.iter().find(|name| repo.git_dir.join(name).exists()).ok_or_else(|| {
        fatal!(
            "--merge requires one of the pseudorefs MERGE_HEAD, CHERRY_PICK_HEAD, REVERT_HEAD or REBASE_HEAD"
        )
    })?;
    selection.tips.extend(range::expand(repo, format!("HEAD...{other}").as_bytes())?.unwrap_or_default());
    let (index, wanted) = (repo.index()?, Pathspec::new(repo, &selection.paths)?);
    let conflicts = index.by_path().filter(|stages| stages[0].stage != 0 && wanted.matches(&stages[0].path));
    selection.paths =
        conflicts.map(|stages| [b":(top,literal)", stages[0].path.as_slice()].concat().into()).collect();
    selection.is_explicit = true;
    Ok(())
}

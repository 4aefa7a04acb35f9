//! `git write-tree`.

use git_repo::{Args, BString, Mode, Repo, Result, fatal, report};
use git_shared::say;

/// The help.
pub const USAGE: &str = "\
Store the index as a tree

usage: git write-tree [--missing-ok] [--prefix=<directory>]
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut allows_missing, mut prefix) = (false, BString::default());
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--missing-ok" => allows_missing = true,
            "--prefix" => prefix = args.value()?,
            _ => return Err(args.unsupported()),
        }
    }
    let repo = Repo::open()?;
    let (index, failed) = (repo.index()?, || fatal!("git-write-tree: error building trees"));
    if index.has_conflicts() {
        let unmerged = index.entries().iter().filter(|entry| entry.stage != 0);
        unmerged.for_each(|entry| report::note(format_args!("{}: unmerged ({})", entry.path, entry.id)));
        return Err(failed());
    }
    let files = index.files();
    for file in &files {
        if let Some(inner) = index.within(&file.path).first() {
            report::note(format_args!("You have both {} and {}", file.path, inner.path));
            return Err(failed());
        }
        if file.id.is_null()
            || !(allows_missing || file.mode == Mode::SUBMODULE || repo.objects.contains(file.id)?)
        {
            report::error(format_args!("invalid object {} {} for '{}'", file.mode, file.id, file.path));
            return Err(failed());
        }
    }
    let tree = repo.objects.tree_entry(repo.objects.write_tree(&files)?, &prefix)?;
    let tree = tree.filter(|tree| tree.mode == Mode::TREE);
    say!(tree.ok_or_else(|| fatal!("git-write-tree: prefix {prefix} not found"))?.id, "\n").map(|()| 0)
}

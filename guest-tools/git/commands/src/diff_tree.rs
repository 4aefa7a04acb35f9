//! `git diff-tree`.

use git_diff::{Detection, Differ, compare};
use git_history::RangeFlags;
use git_repo::{Args, Config, EMPTY_TREE, Error, Kind, Pathspec, Repo, Result};

use crate::shared::{misuse, say};

pub const USAGE: &str = concat!(
    "Compare two trees, or a commit with its parent

usage: git diff-tree (-r | -p | --stat) [<options>] <tree> <tree> [[--] <path>...]
   or: git diff-tree (-r | -p | --stat) [--root] [-m] [--no-commit-id] [<options>] <commit> [[--] <path>...]
",
    git_diff::diff_help!()
);

pub fn run(mut args: Args) -> Result<u8> {
    let repo = Repo::open()?;
    // Scripts read this, so the user's settings are ignored.
    let mut options = git_diff::Options::new(&Config::default())?;
    (options.renames.detection, options.is_coloured) = (Detection::Off, false);
    let (mut recurses, mut shows_root, mut shows_merges, mut shows_id) = (false, false, false, true);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-r" => recurses = true,
            "--root" => shows_root = true,
            "-m" => shows_merges = true,
            "--no-commit-id" => shows_id = false,
            _ if options.take_flag(&flag, &mut args)? => {}
            _ => return Err(args.unsupported()),
        }
    }
    let formats = &mut options.formats;
    formats.raw |= formats.is_unset();
    if !(recurses || formats.patch || formats.stat || formats.numstat || formats.shortstat || formats.summary)
    {
        return Err(Error::unsupported("diff-tree without -r"));
    }
    if !formats.patch {
        options.abbreviation.get_or_insert(40);
    }
    let selection = RangeFlags::default().select(&repo, &args)?;
    let (pathspec, differ) =
        (Pathspec::new(&repo, &selection.paths)?, Differ::new(Some(&repo), &repo.config, options)?);
    let peel = |id, kind| repo.objects.peel(id, kind)?.ok_or_else(|| misuse(USAGE));
    let (olds, new) = match &selection.tips[..] {
        [old, new] => (vec![old.id], new.id),
        [commit] => {
            let commit = repo.objects.commit(peel(commit.id, Kind::Commit)?)?;
            match commit.parents.len() {
                0 if shows_root => (vec![EMPTY_TREE], commit.id),
                2.. if !shows_merges => return Ok(0),
                _ => (commit.parents, commit.id),
            }
        }
        _ => return Err(misuse(USAGE)),
    };
    let mut status = 0;
    for old in olds {
        let old = peel(old, Kind::Tree)?;
        let changes = differ.refine_since(
            compare::trees(&repo, old, peel(new, Kind::Tree)?, &pathspec)?,
            old,
            &pathspec,
        )?;
        if shows_id && selection.tips.len() == 1 && !changes.is_empty() {
            say!(new, differ.terminator())?;
        }
        status |= differ.print(&changes)?.status();
    }
    Ok(status)
}

//! `git diff-index`.

use git_diff::compare::{self, WorkFiles};
use git_diff::{Change, Differ, Version};
use git_history::RangeFlags;
use git_repo::{Args, Kind, Pathspec, Repo, Result, fatal};
use git_shared::misuse;

/// The help.
pub const USAGE: &str = concat!(
    "Compare a tree with the work tree or the index

usage: git diff-index [--cached] [-m] [--merge-base] [--quiet] [--exit-code] [<options>] <tree-ish> [[--] <path>...]
",
    git_diff::diff_help!()
);

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (repo, [mut is_cached, mut excuses_missing, mut from_base]) = (&Repo::open()?, [false; 3]);
    let mut options = super::parse(repo, &mut args, |flag, _| {
        match flag {
            "--cached" => is_cached = true,
            "-m" => excuses_missing = true,
            "--merge-base" => from_base = true,
            "-r" | "--ita-invisible-in-index" => {}
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    options.formats.raw |= options.formats.is_unset();
    let selection = RangeFlags::default().select(repo, &args)?;
    let [tip] = &selection.tips[..] else { return Err(misuse(USAGE)) };
    let start = if from_base {
        super::tree::merge_base(repo, tip.id, git_shared::revision::object(repo, b"HEAD")?)?
    } else {
        tip.id
    };
    let tree = repo.objects.peel(start, Kind::Tree)?.ok_or_else(|| fatal!("bad tree object {}", tip.name))?;
    let (index, pathspec) = (repo.index()?, Pathspec::new(repo, &selection.paths)?);
    let mut changes = if is_cached {
        compare::tree_to_index(repo, tree, &index, &pathspec)?
    } else {
        let mut files = WorkFiles::new(repo, &index)?;
        files.overlooked = options.overlooked;
        files.since_tree(tree, &pathspec)?
    };
    if excuses_missing {
        let as_staged = |change: Change| match index.get(change.path()).filter(|_| !change.new.exists()) {
            Some(entry) => Change::between(change.old, Version::stored(&entry.path, entry.version())),
            None => Some(change),
        };
        changes = changes.into_iter().filter_map(as_staged).collect();
    }
    let differ = Differ::new(Some(repo), &repo.config, options)?;
    Ok(differ.print(&differ.refine_since(changes, tree, &pathspec)?)?.status())
}

//! `git diff-files`.

use command::Output;
use git_diff::Differ;
use git_diff::compare::WorkFiles;
use git_history::RangeFlags;
use git_repo::{Args, Pathspec, Repo, Result};
use git_shared::misuse;

/// The help.
pub const USAGE: &str = concat!(
    "Compare the work tree with the index

usage: git diff-files [-0 | -1 | -2 | -3 | -c | --cc] [--quiet] [--exit-code] [<options>] [[--] <path>...]
",
    git_diff::diff_help!()
);

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (repo, mut stage, mut is_dense) = (&Repo::open_work_tree()?, None, None);
    let mut options = super::parse(repo, &mut args, |flag, _| {
        match flag {
            "-0" => stage = Some(0),
            "-1" | "--base" => stage = Some(1),
            "-2" | "--ours" => stage = Some(2),
            "-3" | "--theirs" => stage = Some(3),
            "-c" | "--cc" => is_dense = Some(flag == "--cc"),
            "-q" | "-r" => {}
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    let formats = &mut options.formats;
    formats.patch |= formats.is_unset() && is_dense.is_some();
    formats.raw |= formats.is_unset();
    let is_dense = is_dense.or((formats.patch && stage.is_none()).then_some(true));
    let selection = RangeFlags::default().select(repo, &args)?;
    if !selection.tips.is_empty() {
        return Err(misuse(USAGE));
    }
    let (index, pathspec) = (repo.index()?, Pathspec::new(repo, &selection.paths)?);
    let mut files = WorkFiles::new(repo, &index)?;
    files.overlooked = options.overlooked;
    let differ = Differ::new(Some(repo), &repo.config, options)?;
    let (mut changes, mut status) = (files.since_index(&pathspec, stage.unwrap_or(2))?, 0);
    if let Some(is_dense) = is_dense {
        let conflicts = files.conflicts(&pathspec)?;
        changes.retain(|change| conflicts.iter().all(|conflict| conflict.result.path != *change.path()));
        differ.write_merge(&mut Output::stdout(), &[], &conflicts, is_dense)?;
        status = u8::from(differ.options.exit_code && !conflicts.is_empty());
    }
    Ok(status | differ.print(&differ.refine(changes)?)?.status())
}

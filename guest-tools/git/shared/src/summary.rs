//! What is printed about a commit that has just been made, or the changes that have just come in.

use git_diff::{Differ, Formats, Renames, compare};
use git_history::date::DateFormat;
use git_history::message::subject;
use git_repo::{EMPTY_TREE, ObjectId, Pathspec, Repo, Result};

use crate::say;

/// Describes the commit `id`, at which `HEAD` now is. It `is_root` if it began the branch.
pub fn print_commit(repo: &Repo, id: ObjectId, is_root: bool, shows_date: bool) -> Result<()> {
    let (head, commit) =
        (repo.refs.head()?, git_history::Encoding::of_output(&repo.config).read_commit(repo, id)?);
    let (branch, root) =
        (head.short_name().unwrap_or("detached HEAD".into()), if is_root { " (root-commit) " } else { " " });
    say!("[", branch, root, repo.abbreviate(id)?, "] ", subject(&commit.message), "\n")?;
    if commit.author.identity() != commit.committer.identity() {
        say!(" Author: ", commit.author.identity(), "\n")?;
    }
    if shows_date {
        say!(" Date: ", DateFormat::default().show(commit.author.time), "\n")?;
    }
    let base = match commit.parents[..] {
        [] => EMPTY_TREE,
        [parent] => repo.objects.commit(parent)?.tree,
        _ => return Ok(()),
    };
    let formats = Formats { shortstat: true, summary: true, ..Formats::default() };
    print(repo, git_diff::Options::default(), formats, [base, commit.tree])
}

/// Prints how much of each file differs between two trees.
pub fn print_changes(repo: &Repo, trees: [ObjectId; 2]) -> Result<()> {
    let formats = Formats { stat: true, summary: true, ..Formats::default() };
    print(repo, git_diff::Options::new(&repo.config)?, formats, trees)
}

fn print(
    repo: &Repo,
    mut options: git_diff::Options,
    formats: Formats,
    [old, new]: [ObjectId; 2],
) -> Result<()> {
    (options.formats, options.renames) = (formats, Renames::default());
    let differ = Differ::new(Some(repo), &repo.config, options)?;
    differ.print(&differ.refine(compare::trees(repo, old, new, &Pathspec::default())?)?)?;
    Ok(command::Output::stdout().flush()?)
}

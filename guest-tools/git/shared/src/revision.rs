//! Commits, as the user names them and as messages show them.

use git_history::message::subject;
pub use git_history::{resolve, resolve_as};
use git_repo::{BString, ByteSlice, Error, Kind, ObjectId, Repo, Result};

/// The commit that `name` leads to.
pub fn commit(repo: &Repo, name: &[u8]) -> Result<Option<ObjectId>> {
    resolve_as(repo, name, Kind::Commit)
}

/// The object that `name` means, which must be one.
pub fn object(repo: &Repo, name: &[u8]) -> Result<ObjectId> {
    resolve(repo, name)?.ok_or_else(|| git_repo::fatal!("Not a valid object name {}", name.as_bstr()))
}

/// Like [`commit`], where a branch is to start: `A...B` is their merge base, if they have just one.
pub fn start_point(repo: &Repo, name: &[u8]) -> Result<Option<ObjectId>> {
    let Some((left, right)) = name.split_once_str("...") else { return commit(repo, name) };
    let side = |name: &[u8]| commit(repo, if name.is_empty() { b"HEAD" } else { name });
    let Some((left, right)) = side(left)?.zip(side(right)?) else { return Ok(None) };
    let bases = git_history::Ancestry::new(repo).merge_bases(left, &[right])?;
    Ok(bases.first().copied().filter(|_| bases.len() == 1))
}

/// The commit that an option's value leads to.
pub fn commit_for_option(repo: &Repo, name: &[u8]) -> Result<ObjectId> {
    commit(repo, name)?.ok_or_else(|| Error::usage(format_args!("malformed object name {}", name.as_bstr())))
}

/// `name` as a branch: `@{-1}` and `@{upstream}` are spelled out.
pub fn branch_name(repo: &Repo, name: &[u8]) -> Result<BString> {
    let expanded = git_history::revision::expand_shorthand(repo, name)?.unwrap_or_else(|| name.into());
    if expanded != name && expanded.starts_with(b"refs/") {
        repo.refs.shorten(&expanded)
    } else {
        Ok(expanded)
    }
}

/// The short name and subject of a commit.
pub fn one_line(repo: &Repo, id: ObjectId) -> Result<BString> {
    Ok([repo.abbreviate(id)?.as_bytes(), b" ", &subject(&repo.objects.commit(id)?.message)].concat().into())
}

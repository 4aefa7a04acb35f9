//! Merging commits. Where they have several latest common ancestors, a merge of those is the base.

use git_history::Ancestry;
use git_repo::{EMPTY_TREE, ObjectId, Repo, Result};

use crate::trees::merge_at_depth;
use crate::{Merged, Options};

/// Merges our tree and theirs, whose commits have the common ancestors `bases`, newest first. The `labels` name the
/// two sides.
pub fn merge_commits(
    repo: &Repo,
    options: &Options,
    bases: &[ObjectId],
    sides: [ObjectId; 2],
    labels: [&[u8]; 2],
) -> Result<Merged> {
    merge(&Ancestry::new(repo), options, bases, sides, labels, 0)
}

fn merge(
    ancestry: &Ancestry,
    options: &Options,
    bases: &[ObjectId],
    [ours, theirs]: [ObjectId; 2],
    [us, them]: [&[u8]; 2],
    depth: u16,
) -> Result<Merged> {
    let (mut base, mut included) = (EMPTY_TREE, Vec::new());
    for &next in bases.iter().rev() {
        let tree = ancestry.node(next)?.tree;
        base = if included.is_empty() {
            tree
        } else {
            let labels: [&[u8]; 2] = [b"Temporary merge branch 1", b"Temporary merge branch 2"];
            merge(
                ancestry,
                options,
                &ancestry.merge_bases(next, &included)?,
                [base, tree],
                labels,
                depth + 1,
            )?
            .tree
        };
        included.push(next);
    }
    let label = match bases {
        [] => "empty tree".into(),
        [only] => ancestry.repo.abbreviate(*only)?,
        _ => "merged common ancestors".into(),
    };
    merge_at_depth(ancestry.repo, options, [base, ours, theirs], [label.as_bytes(), us, them], depth)
}

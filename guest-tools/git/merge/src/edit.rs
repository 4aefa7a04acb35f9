//! Making a tree from another, without reading the subtrees that stay.

use std::collections::BTreeMap;

use git_diff::put;
use git_repo::{BString, ByteSlice, EMPTY_TREE, Kind, Mode, ObjectId, Repo, Result};

use crate::Version;

/// Stores `tree` with each path of `edits` set, or rid of its file. Directories that this empties go too.
pub fn edit_tree(
    repo: &Repo,
    tree: ObjectId,
    edits: &BTreeMap<BString, Option<Version>>,
) -> Result<ObjectId> {
    let edits: Vec<_> = edits.iter().map(|(path, version)| (path.as_slice(), *version)).collect();
    edit_subtree(repo, tree, &edits, 0)
}

/// All of `edits` share their first `skip` bytes, which are the subtree's path and a slash.
fn edit_subtree(
    repo: &Repo,
    tree: ObjectId,
    mut edits: &[(&[u8], Option<Version>)],
    skip: usize,
) -> Result<ObjectId> {
    // With a slash after the name of each directory, these are in git's order.
    let key = |name: &[u8], mode| [name, if mode == Mode::TREE { b"/" } else { b"" }].concat();
    let entries = repo.objects.tree(tree)?.into_iter();
    let mut entries: BTreeMap<_, _> =
        entries.map(|entry| (key(&entry.path, entry.mode), (entry.mode, entry.id))).collect();
    while let Some(&(path, version)) = edits.first() {
        let (name, version, count) = match path[skip..].find_byte(b'/') {
            None => (key(&path[skip..], version.unwrap_or((Mode::NONE, EMPTY_TREE)).0), version, 1),
            Some(length) => {
                let prefix = &path[..=skip + length];
                let count = edits.partition_point(|(path, _)| path.starts_with(prefix));
                let old = entries.get(&prefix[skip..]).map_or(EMPTY_TREE, |entry| entry.1);
                let new = edit_subtree(repo, old, &edits[..count], prefix.len())?;
                (prefix[skip..].to_vec(), (new != EMPTY_TREE).then_some((Mode::TREE, new)), count)
            }
        };
        match version {
            Some(version) => entries.insert(name, version),
            None => entries.remove(&name),
        };
        edits = &edits[count..];
    }
    if entries.is_empty() && skip > 0 {
        return Ok(EMPTY_TREE);
    }
    let mut data = Vec::new();
    for (name, (mode, id)) in &entries {
        let name = name.strip_suffix(b"/").unwrap_or(name);
        put!(&mut data, format_args!("{:o} ", mode.0), name, "\0", id.as_slice());
    }
    repo.objects.write(Kind::Tree, &data)
}

//! The trees that an index's directories amount to. Comparing it with a commit passes over those that both have.

use std::collections::HashMap;

use crate::objects::MAX_DEPTH;
use crate::{BString, ByteSlice, Entry, Kind, ObjectId, Result, hash, paths};

/// The name of each directory's tree, by its path.
pub type Trees = HashMap<BString, ObjectId>;

/// Those that git has noted in the index's file, and that still hold.
pub fn cached(state: &gix_index::State) -> Trees {
    let mut trees = Trees::new();
    let mut pending = Vec::from_iter(state.tree().map(|top| (BString::default(), top)));
    while let Some((path, tree)) = pending.pop() {
        pending.extend(tree.children.iter().map(|child| (paths::join(&path, &child.name), child)));
        trees.extend(tree.num_entries.map(|_| (path, tree.id)));
    }
    trees
}

/// Adds the tree of `directory`, which has `entries`, and those within it. One with a conflict, or with a file that is
/// only intended, has none.
pub fn complete(trees: &mut Trees, directory: &[u8], mut entries: &[Entry]) -> Result<Option<ObjectId>> {
    if let Some(&id) = trees.get(directory.as_bstr()) {
        return Ok(Some(id));
    } else if paths::parents(directory).count() > MAX_DEPTH {
        return Ok(None);
    }
    let (mut data, mut is_whole, start) = (Vec::new(), true, paths::join(directory, b"").len());
    while let Some(first) = entries.first() {
        let (name, mode, id, count) = match first.path[start..].split_once_str("/") {
            None => {
                let id = (first.stage == 0 && !first.intent_to_add).then_some(first.id);
                (&first.path[start..], first.mode.in_tree(), id, 1)
            }
            Some((name, _)) => {
                let end = start + name.len();
                let count = entries.partition_point(|entry| entry.path.starts_with(&first.path[..=end]));
                let id = if name.is_empty() {
                    None
                } else {
                    complete(trees, &first.path[..end], &entries[..count])?
                };
                (name, crate::Mode::TREE.in_tree(), id, count)
            }
        };
        match id {
            Some(id) => [mode, b" ", name, b"\0", id.as_slice()].iter().for_each(|part| data.extend(*part)),
            None => is_whole = false,
        }
        entries = &entries[count..];
    }
    let id = is_whole.then(|| hash(Kind::Tree, &data)).transpose()?;
    trees.extend(id.map(|id| (directory.into(), id)));
    Ok(id)
}

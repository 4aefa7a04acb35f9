//! The objects that an index names other than in its entries.

use std::path::Path;

use filetime::FileTime;

use crate::objects::HASH;
use crate::{Mode, ObjectId, Result, fatal, files, resolve_undo};

/// The cached trees of the index file `path`, and the sides of its resolved conflicts. git expects them to be kept.
pub fn named_by_extensions(path: &Path) -> Result<Vec<ObjectId>> {
    let Some(data) = files::read(path)? else { return Ok(Vec::new()) };
    let options = gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
    let decoded = gix_index::State::from_bytes(&data, FileTime::zero(), HASH, options);
    let (state, _) = decoded.map_err(|error| fatal!("index file corrupt: {error}"))?;
    let sides = resolve_undo::read(&data).unwrap_or_default().into_values().flatten().flatten();
    let mut ids: Vec<_> = sides.filter(|(mode, _)| *mode != Mode::SUBMODULE).map(|(_, id)| id).collect();
    let mut trees = Vec::from_iter(state.tree());
    while let Some(tree) = trees.pop() {
        ids.extend(tree.num_entries.map(|_| tree.id));
        trees.extend(&tree.children);
    }
    Ok(ids)
}

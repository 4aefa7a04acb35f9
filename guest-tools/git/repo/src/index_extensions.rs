//! The objects that an index names other than in its entries.

use std::path::Path;

use crate::{Mode, ObjectId, Result, files, index_file, index_trees, resolve_undo};

/// The cached trees of the index file `path`, and the sides of its resolved conflicts. git expects them to be kept.
pub fn named_by_extensions(path: &Path) -> Result<Vec<ObjectId>> {
    let Some(data) = files::read(path)? else { return Ok(Vec::new()) };
    let trees = index_trees::cached(&index_file::decode(&data)?);
    let sides = resolve_undo::read(&data).unwrap_or_default().into_values().flatten().flatten();
    Ok(sides
        .filter(|(mode, _)| *mode != Mode::SUBMODULE)
        .map(|(_, id)| id)
        .chain(trees.into_values())
        .collect())
}

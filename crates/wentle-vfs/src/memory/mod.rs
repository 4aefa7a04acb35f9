//! The file system in memory, alone (the root) or over a host folder (a `cow` mount).
//!
//! All state is in a [`Table`] of persistent maps, so a copy costs nothing and shares everything. Directories
//! hold inode numbers rather than inodes, so no depth of nesting makes anything recurse.
//!
//! Over a host folder, reading adds nothing to the table. A host file is *adopted*, with its ancestors, when it
//! is first changed, moved or removed. Its inode number derives from its host path, so it is the same before
//! and after, and handles that are already open see the change.

mod adopt;
mod contents;
mod file;
mod layer;
mod node;
mod rebase;
mod table;
mod tree;

pub(crate) use adopt::mirror;
pub(crate) use contents::{CHUNK_SIZE, Contents};
pub(crate) use file::MemoryFile;
pub(crate) use layer::Layer;
pub(crate) use node::MemoryNode;
pub(crate) use table::{Body, COST_OF_EMPTY_FILE, Dir, Inode, ROOT_INO, Table, Version};
pub(crate) use tree::Tree;

/// A map whose clones share structure.
pub(crate) type Map<K, V> = rpds::RedBlackTreeMapSync<K, V>;

/// A name, a link's target or a path within a host folder.
pub(crate) type Bytes = std::sync::Arc<[u8]>;

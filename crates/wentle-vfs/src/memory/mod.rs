//! The file system in memory, alone (the root) or over a host folder (a `cow` mount).
//!
//! All state is in a [`Table`] of persistent maps, so a copy costs nothing and shares everything. Directories
//! hold inode numbers rather than inodes, so no depth of nesting makes anything recurse.
//!
//! Over a host folder, reading adds nothing to the table. A host file is *adopted*, with its ancestors, when it
//! is first changed, moved or removed. From then on the view has its bytes, and the [`Ledger`] has what it was. Its
//! inode number derives from its host path, so it is the same before and after, and handles that are already open
//! see the change.
//!
//! A directory is *merged* if the host's entries show through it. One that is moved stops being merged, so a merged
//! directory is always at the same path as its host folder, and so are those above it.

mod adopt;
mod contents;
mod file;
pub(crate) mod heap;
mod layer;
mod ledger;
mod node;
mod packed;
mod release;
mod state;
mod table;
mod tree;

pub(crate) use adopt::{hash_all, mirror, read_all};
pub(crate) use contents::{CHUNK_SIZE, Contents};
pub(crate) use file::MemoryFile;
pub(crate) use layer::Layer;
pub(crate) use ledger::{Export, Ledger, MAX_MERGED_BYTES, Record, Worth};
pub(crate) use node::MemoryNode;
pub(crate) use state::{Blob, BlobHasher, BlobId, State, Version, pieces};
pub(crate) use table::{Body, COST_OF_EMPTY_FILE, Dir, Entry, Inode, ROOT_INO, Table, is_from_host};
pub(crate) use tree::Tree;

/// A map whose clones share structure.
pub(crate) type Map<K, V> = rpds::RedBlackTreeMapSync<K, V>;

/// A name, a link's target or a path within a host folder.
pub(crate) type Bytes = std::sync::Arc<[u8]>;

//! Files that the kernel makes up when they are asked for, as in `/proc` and `/dev/pts`.
//!
//! They are no mounts. They show through a directory in memory wherever that has no entry, so other paths pay nothing.

use std::sync::Arc;

use wentle_abi::fs::{FileType, OpenFlags, Stat};

use crate::filesystem::{FileOps, NodeOps};
use crate::node::{Found, read_from};
use crate::quota::Quota;
use crate::{Device, DirEntry, Node, Result, Vfs, path};

/// A read-only tree of such files. Paths start at its top, which is the empty one.
pub trait Synthesizer: Send + Sync {
    /// What is at `path` now.
    fn describe(&self, path: &[u8]) -> Option<Synthetic>;

    /// The entries of a directory, in any order.
    fn list(&self, path: &[u8]) -> Vec<DirEntry>;

    /// A link's target, or what a file holds for as long as it stays open.
    fn read(&self, path: &[u8]) -> Result<Vec<u8>>;
}

/// One file of a [`Synthesizer`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Synthetic {
    /// Its metadata.
    pub stat: Stat,
    /// The device that it is.
    pub device: Option<Device>,
    /// The process whose descriptors are the entries of this directory.
    pub descriptors_of: Option<u32>,
}

/// A synthesizer, and the directory through which its top shows.
pub(crate) struct SyntheticTree {
    pub(crate) point: Node,
    synthesizer: Arc<dyn Synthesizer>,
}

impl Vfs {
    /// Shows the files of `synthesizer` in the directory at `path`, unless that is missing or mounted over. A
    /// [fork](Self::fork) lacks them.
    pub fn synthesize(&mut self, path: &[u8], synthesizer: Arc<dyn Synthesizer>) {
        if let Ok(Found { node: point, .. }) = self.as_root().find(&self.root, path, true)
            && point.shares_mount_with(&self.root)
        {
            self.synthetic.push(SyntheticTree { point, synthesizer });
        }
    }

    fn synthesizer_in(&self, dir: &Node) -> Option<&Arc<dyn Synthesizer>> {
        self.synthetic.iter().find(|tree| tree.point.is_same_dir(dir)).map(|tree| &tree.synthesizer)
    }

    /// Whether the kernel makes up the entries of `dir`, a directory in memory. Not even root may change them.
    pub(crate) fn has_synthetic_entries(&self, dir: &Node) -> bool {
        self.synthesizer_in(dir).is_some() || dir.ops().descriptors_of().is_some()
    }

    /// The entry `name` of `dir`, which may be synthetic.
    pub(crate) fn child(&self, dir: &Node, name: &[u8]) -> Result<Option<Found>> {
        let synthetic = || SyntheticNode::find(self.synthesizer_in(dir)?, dir.clone(), name.to_vec());
        Ok(dir.ops().child(name)?.or_else(synthetic))
    }

    /// A batch of the entries of `dir`, with the synthetic ones.
    pub(crate) fn children(&self, dir: &Node, after: Option<&[u8]>, limit: usize) -> Result<Vec<DirEntry>> {
        let mut entries = dir.ops().read_dir(after, limit)?;
        if let Some(synthesizer) = self.synthesizer_in(dir) {
            entries.extend(synthesizer.list(b""));
            entries = batch(entries, after, limit);
        }
        Ok(entries)
    }
}

/// Of two entries with one name, the first stays.
fn batch(mut entries: Vec<DirEntry>, after: Option<&[u8]>, limit: usize) -> Vec<DirEntry> {
    entries.retain(|entry| Some(entry.name.as_slice()) > after);
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    entries.dedup_by(|later, first| later.name == first.name);
    entries.truncate(limit);
    entries
}

#[derive(Clone)]
struct SyntheticNode {
    synthesizer: Arc<dyn Synthesizer>,
    parent: Node,
    path: Vec<u8>,
    file: Synthetic,
}

impl SyntheticNode {
    fn find(synthesizer: &Arc<dyn Synthesizer>, parent: Node, path: Vec<u8>) -> Option<Found> {
        let file = synthesizer.describe(&path)?;
        Some(Found {
            node: Self { synthesizer: synthesizer.clone(), parent, path, file }.into(),
            stat: file.stat,
        })
    }
}

impl From<SyntheticNode> for Node {
    fn from(node: SyntheticNode) -> Self {
        Self(Arc::new(node))
    }
}

impl NodeOps for SyntheticNode {
    fn file_type(&self) -> FileType {
        self.file.stat.file_type()
    }

    fn mount_id(&self) -> *const () {
        Arc::as_ptr(&self.synthesizer).cast()
    }

    fn stat(&self) -> Result<Stat> {
        Ok(self.file.stat)
    }

    fn is_same_dir(&self, other: &Node) -> bool {
        other.downcast::<Self>().is_ok_and(|other| self.path == other.path)
    }

    fn is_within(&self, ancestor: &Node) -> bool {
        ancestor.downcast::<Self>().is_ok_and(|ancestor| path::is_within(&self.path, &ancestor.path))
    }

    fn child(&self, name: &[u8]) -> Result<Option<Found>> {
        Ok(Self::find(&self.synthesizer, self.clone().into(), path::join(&self.path, name)))
    }

    fn parent(&self) -> Result<Option<(Node, Vec<u8>)>> {
        Ok(Some((self.parent.clone(), path::split(&self.path).1.to_vec())))
    }

    fn read_dir(&self, after: Option<&[u8]>, limit: usize) -> Result<Vec<DirEntry>> {
        Ok(batch(self.synthesizer.list(&self.path), after, limit))
    }

    fn read_link(&self) -> Result<Vec<u8>> {
        self.synthesizer.read(&self.path)
    }

    fn open(self: Arc<Self>, _: OpenFlags) -> Result<Box<dyn FileOps>> {
        Ok(Box::new(SyntheticFile { bytes: self.synthesizer.read(&self.path)?, node: self }))
    }

    fn fork(&self, _: &Arc<Quota>) -> Node {
        self.clone().into()
    }

    fn twin_under(&self, _: &Node) -> Option<Node> {
        None
    }

    fn device(&self) -> Option<Device> {
        self.file.device
    }

    fn descriptors_of(&self) -> Option<u32> {
        self.file.descriptors_of
    }
}

struct SyntheticFile {
    node: Arc<SyntheticNode>,
    bytes: Vec<u8>,
}

impl FileOps for SyntheticFile {
    fn node(&self) -> Node {
        Node(self.node.clone())
    }

    fn stat(&self) -> Result<Stat> {
        Ok(Stat { size: self.bytes.len() as u64, ..self.node.file.stat })
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        Ok(read_from(&self.bytes, buffer, offset))
    }

    fn held_bytes(&self) -> u64 {
        self.bytes.capacity() as u64
    }
}

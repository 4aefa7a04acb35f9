//! What a path holds, in the terms in which a view is compared with its host folder.

use std::hash::{Hash, Hasher};

use sha1::{Digest, Sha1};
use wentle_abi::fs::{FileType, Stat, Timestamp};

use super::{Body, Bytes, CHUNK_SIZE, Contents, Inode};

/// Git's name for a file's bytes.
pub(crate) type BlobId = [u8; 20];

#[derive(Clone, Default)]
pub(crate) enum State {
    #[default]
    Absent,
    Dir {
        mode: u32,
    },
    File {
        mode: u32,
        blob: Blob,
    },
    Link(Bytes),
    /// One of the host's devices, FIFOs or sockets.
    Special,
    /// Whatever the host had before a change that the sandbox never saw. It equals nothing.
    Unknown,
}

/// A file's bytes, or enough to recognise them.
#[derive(Clone)]
pub(crate) enum Blob {
    Kept(Contents),
    Hashed { len: u64, id: BlobId },
    OnHost(Version),
}

/// Enough of a host file's metadata to tell whether it has changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Version {
    pub(crate) ino: u64,
    pub(crate) len: u64,
    pub(crate) mtime: Timestamp,
    pub(crate) ctime: Timestamp,
}

impl From<&Stat> for Version {
    fn from(stat: &Stat) -> Self {
        Self { ino: stat.ino, len: stat.size, mtime: stat.mtime, ctime: stat.ctime }
    }
}

impl Hash for Version {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.ino, self.len, [self.mtime, self.ctime].map(|time| (time.seconds, time.nanos))).hash(hasher);
    }
}

impl State {
    /// The host is never given a FIFO or a socket, so that counts as nothing.
    pub(crate) fn of(inode: &Inode) -> Self {
        match &inode.body {
            Body::Dir(_) => Self::Dir { mode: inode.mode },
            Body::File(contents) => Self::File { mode: inode.mode, blob: Blob::Kept(contents.clone()) },
            Body::HostFile { version, .. } => Self::File { mode: inode.mode, blob: Blob::OnHost(*version) },
            Body::Symlink(target) => Self::Link(target.clone()),
            Body::HostSpecial(_) => Self::Special,
            Body::Fifo | Body::Socket | Body::Device(_) => Self::Absent,
        }
    }

    pub(crate) fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub(crate) fn is_dir(&self) -> bool {
        matches!(self, Self::Dir { .. })
    }

    pub(crate) fn file_type(&self) -> Option<FileType> {
        match self {
            Self::Dir { .. } => Some(FileType::Directory),
            Self::File { .. } | Self::Unknown => Some(FileType::Regular),
            Self::Link(_) => Some(FileType::Symlink),
            Self::Absent | Self::Special => None,
        }
    }

    pub(crate) fn mode(&self) -> Option<u32> {
        if let Self::Dir { mode } | Self::File { mode, .. } = self { Some(*mode) } else { None }
    }

    /// The only part of a mode that git knows.
    pub(crate) fn is_executable(&self) -> bool {
        matches!(self, Self::File { mode, .. } if mode & 0o100 != 0)
    }

    pub(crate) fn blob(&self) -> Option<&Blob> {
        if let Self::File { blob, .. } = self { Some(blob) } else { None }
    }

    pub(crate) fn contents(&self) -> Option<&Contents> {
        if let Blob::Kept(contents) = self.blob()? { Some(contents) } else { None }
    }

    /// Whether the two are known to be the same, modes aside.
    pub(crate) fn has_same_bytes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Absent, Self::Absent)
            | (Self::Special, Self::Special)
            | (Self::Dir { .. }, Self::Dir { .. }) => true,
            (Self::File { blob, .. }, Self::File { blob: other, .. }) => blob.equals(other),
            (Self::Link(target), Self::Link(other)) => target == other,
            _ => false,
        }
    }

    /// Whether the two are known to be the same.
    pub(crate) fn equals(&self, other: &Self) -> bool {
        self.mode() == other.mode() && self.has_same_bytes(other)
    }

    /// The same, with a hash in place of a file's bytes.
    pub(crate) fn hashed(&self) -> Self {
        match self {
            Self::File { mode, blob: Blob::Kept(contents) } => {
                Self::File { mode: *mode, blob: Blob::Hashed { len: contents.len(), id: blob_id(contents) } }
            }
            other => other.clone(),
        }
    }

    /// What it holds beyond its own size.
    pub(crate) fn cost(&self) -> u64 {
        match self {
            Self::Link(target) => target.len() as u64,
            _ => self.contents().map_or(0, Contents::cost),
        }
    }
}

impl Blob {
    pub(crate) fn len(&self) -> u64 {
        match self {
            Self::Kept(contents) => contents.len(),
            Self::Hashed { len, .. } | Self::OnHost(Version { len, .. }) => *len,
        }
    }

    pub(crate) fn id(&self) -> Option<BlobId> {
        match self {
            Self::Kept(contents) => Some(blob_id(contents)),
            Self::Hashed { id, .. } => Some(*id),
            Self::OnHost(_) => None,
        }
    }

    fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            _ if self.len() != other.len() => false,
            (Self::Kept(ours), Self::Kept(theirs)) => have_same_bytes(ours, theirs),
            (Self::OnHost(ours), Self::OnHost(theirs)) => ours == theirs,
            (Self::OnHost(_), _) | (_, Self::OnHost(_)) => false,
            _ => self.id() == other.id(),
        }
    }
}

/// For two files of one length. Most have their holes in the same places, and many share their chunks.
fn have_same_bytes(ours: &Contents, theirs: &Contents) -> bool {
    let layout = |(offset, bytes): (u64, &[u8])| (offset, bytes.len());
    if ours.extents().map(layout).eq(theirs.extents().map(layout)) {
        ours.extents().zip(theirs.extents()).all(|((_, a), (_, b))| std::ptr::eq(a, b) || a == b)
    } else {
        pieces(ours).eq(pieces(theirs))
    }
}

/// The bytes, holes included, in pieces of [`CHUNK_SIZE`].
pub(crate) fn pieces(contents: &Contents) -> impl Iterator<Item = Vec<u8>> {
    (0..contents.len()).step_by(CHUNK_SIZE).map(|offset| {
        let mut piece = vec![0; (contents.len() - offset).min(CHUNK_SIZE as u64) as usize];
        contents.read(&mut piece, offset);
        piece
    })
}

pub(crate) struct BlobHasher(Sha1);

impl BlobHasher {
    pub(crate) fn new(len: u64) -> Self {
        Self(Sha1::new_with_prefix(format!("blob {len}\0")))
    }

    pub(crate) fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub(crate) fn finish(self) -> BlobId {
        self.0.finalize().into()
    }
}

fn blob_id(contents: &Contents) -> BlobId {
    let mut hasher = BlobHasher::new(contents.len());
    pieces(contents).for_each(|piece| hasher.update(&piece));
    hasher.finish()
}

//! The bytes of a file or link, read the same way from memory and from the host.

use crate::Result;
use crate::host::{Descriptor, Folder};
use crate::memory::{Body, CHUNK_SIZE, Contents, Inode};

pub(super) enum Source<'a> {
    Slice(&'a [u8]),
    Memory(&'a Contents),
    Host { file: Descriptor, len: u64 },
}

impl<'a> Source<'a> {
    pub(super) const EMPTY: Self = Self::Slice(&[]);

    pub(super) fn open(folder: &Folder, inode: &'a Inode) -> Result<Self> {
        Ok(match &inode.body {
            Body::File(contents) => Self::Memory(contents),
            Body::Symlink(target) => Self::Slice(target),
            Body::HostFile { path, .. } => {
                let file = folder.open_to_read(path)?;
                Self::Host { len: file.stat()?.size, file }
            }
            _ => Self::EMPTY,
        })
    }

    pub(super) fn len(&self) -> u64 {
        match self {
            Self::Slice(bytes) => bytes.len() as u64,
            Self::Memory(contents) => contents.len(),
            Self::Host { len, .. } => *len,
        }
    }

    /// The bytes in pieces of [`CHUNK_SIZE`]. A host file that shrinks meanwhile gives `EIO`.
    pub(super) fn pieces(&self) -> impl Iterator<Item = Result<Vec<u8>>> {
        (0..self.len()).step_by(CHUNK_SIZE).map(|offset| {
            let mut piece = vec![0; (self.len() - offset).min(CHUNK_SIZE as u64) as usize];
            match self {
                Self::Slice(bytes) => {
                    let len = piece.len();
                    piece.copy_from_slice(&bytes[offset as usize..][..len]);
                }
                Self::Memory(contents) => _ = contents.read(&mut piece, offset),
                Self::Host { file, .. } => file.read_exact_at(&mut piece, offset)?,
            }
            Ok(piece)
        })
    }

    pub(super) fn to_vec(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for piece in self.pieces() {
            bytes.extend(piece?);
        }
        Ok(bytes)
    }

    pub(super) fn equals(&self, other: &Source) -> Result<bool> {
        if self.len() != other.len() {
            return Ok(false);
        }
        for (ours, theirs) in self.pieces().zip(other.pieces()) {
            if ours? != theirs? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

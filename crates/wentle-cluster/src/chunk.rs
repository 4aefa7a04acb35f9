//! Chunks: pieces of a stream, compressed and never changed.

use std::fmt;
use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::record::Id;

pub(crate) const CHUNKS: &str = "chunks";

/// Lists of the chunks that a record is about to take from another. They are named as chunks are.
pub(crate) const PINS: &str = "pins";

/// Larger chunks make a restore take fewer requests, and a small change upload more.
pub(crate) const MIN_SIZE: usize = 128 << 10;
pub(crate) const USUAL_SIZE: usize = 512 << 10;
pub(crate) const MAX_SIZE: usize = 2 << 20;

pub(crate) type Digest = [u8; 32];

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Chunk {
    Object(ChunkName),
    /// The short end of a stream, in Base64. So a small sandbox is one object.
    Inline {
        inline: String,
    },
}

/// The digest of a chunk's bytes, and the write of a record for which it was uploaded.
///
/// Once that write has been made or has become impossible, nothing that is uploaded under this name will be used. So
/// a chunk that has become garbage stays garbage, however late its deletion arrives.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct ChunkName {
    pub digest: Digest,
    pub record: Id,
    pub generation: u64,
}

impl Chunk {
    pub fn name(&self) -> Option<ChunkName> {
        if let Self::Object(name) = self { Some(*name) } else { None }
    }
}

impl ChunkName {
    pub fn key(&self, folder: &str) -> String {
        format!("{folder}/{self}")
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (hex, rest) = text.split_once('.')?;
        let (record, generation) = rest.split_once('.')?;
        let mut digest = [0; 32];
        for (index, byte) in digest.iter_mut().enumerate() {
            *byte = u8::from_str_radix(hex.get(2 * index..2 * index + 2)?, 16).ok()?;
        }
        let name =
            Self { digest, record: record.to_owned().try_into().ok()?, generation: generation.parse().ok()? };
        (name.to_string() == text).then_some(name)
    }
}

impl fmt::Display for ChunkName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.digest.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
        write!(f, ".{}.{}", self.record, self.generation)
    }
}

impl From<ChunkName> for String {
    fn from(name: ChunkName) -> Self {
        name.to_string()
    }
}

impl TryFrom<String> for ChunkName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("a chunk's name is malformed")
    }
}

pub(crate) fn digest(bytes: &[u8]) -> Digest {
    Sha256::digest(bytes).into()
}

pub(crate) fn compress(bytes: &[u8]) -> io::Result<Vec<u8>> {
    // Level 1 makes random data larger, since it never stores a block as it is.
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(2));
    encoder.write_all(bytes)?;
    encoder.finish()
}

pub(crate) fn decompress(packed: &[u8]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match ZlibDecoder::new(packed).take(MAX_SIZE as u64 + 1).read_to_end(&mut bytes)? {
        ..=MAX_SIZE => Ok(bytes),
        _ => Err(io::Error::other("it is too long")),
    }
}

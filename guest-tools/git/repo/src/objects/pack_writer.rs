//! Writing a pack.

use std::io::{self, Write};

use gix_pack::data::entry::Header;
use gix_pack::data::{Version, header};
use gix_zlib::Compression;
use gix_zlib::stream::deflate;

use super::{HASH, Object, Objects, hash};
use crate::{Kind, ObjectId, Result, fatal};

impl Objects {
    /// Writes the objects `ids` as a pack, each whole. One that does not match its name is an error.
    pub fn write_pack(&self, ids: &[ObjectId], output: &mut dyn Write) -> Result<()> {
        let count = ids.len().try_into().map_err(|_| fatal!("too many objects for one pack"))?;
        let mut pack = gix_hash::io::Write::new(output, HASH);
        pack.write_all(&header::encode(Version::V2, count))?;
        for &id in ids {
            let object = self.read(id)?;
            if hash(object.kind, &object.data)? != id {
                return Err(fatal!("object {id} is corrupt"));
            }
            write_entry(&object, &mut pack)?;
        }
        let checksum = pack.hash.try_finalize().map_err(|error| fatal!("{error}"))?;
        Ok(pack.inner.write_all(checksum.as_slice())?)
    }
}

fn write_entry(object: &Object, pack: &mut impl Write) -> io::Result<()> {
    let header = match object.kind {
        Kind::Commit => Header::Commit,
        Kind::Tree => Header::Tree,
        Kind::Blob => Header::Blob,
        Kind::Tag => Header::Tag,
    };
    header.write_to(object.data.len() as u64, pack)?;
    let mut deflater = deflate::Write::new(pack, Compression::BEST_SPEED);
    deflater.write_all(&object.data)?;
    deflater.flush()
}

//! Reading a pack that has no index: once in order as it arrives, and then from its file to resolve the deltas.

mod incoming;
mod resolve;
mod tap;

use std::io::{self, Read, Write};

use git_repo::{Error, Kind, NULL_ID, ObjectId, Result, Row, fatal, signals};
use gix_pack::data::Entry;
use gix_pack::data::entry::Header;
use gix_zlib::Decompress;
use gix_zlib::stream::inflate;
pub use incoming::Incoming;
pub use resolve::Visitor;

use self::tap::Tap;
use crate::Contents;

/// Where the first entry starts.
const HEADER_LENGTH: u64 = 12;

/// An entry of a pack.
pub struct Scanned {
    /// Its place and name. A delta's name is null until it is resolved.
    pub row: Row,
    /// Its object's type, once that is named.
    pub kind: Kind,
    /// The size of what is stored, which for a delta is not its object's.
    pub size: u64,
    /// The entry that it is a delta on, once it is resolved.
    pub base: Option<usize>,
    header: Header,
    /// Where its compressed bytes start. A base that a thin pack left out has none.
    data_offset: Option<u64>,
}

/// The entries of a pack.
pub struct Scan {
    /// In the pack's order, and then the bases that were borrowed.
    pub entries: Vec<Scanned>,
    /// Where the last entry ends.
    pub end: u64,
    checksum: ObjectId,
}

impl Scan {
    /// Reads one pack from `input`, checks its checksum, and writes it to `copy`. It may read beyond the pack's end.
    pub fn read(input: &mut dyn Read, copy: &mut dyn Write) -> Result<Self> {
        let mut tap = Tap::new(input, copy);
        let mut header = [0; HEADER_LENGTH as usize];
        tap.read_exact(&mut header).map_err(cut_short)?;
        let [signature, version, count] = [0, 1, 2].map(|word| header.as_chunks::<4>().0[word]);
        match (&signature, u32::from_be_bytes(version)) {
            (b"PACK", 2 | 3) => {}
            (b"PACK", version) => return Err(fatal!("pack version {version} unsupported")),
            _ => return Err(fatal!("pack signature mismatch")),
        }
        let (mut entries, mut inflater, mut buffer) = (Vec::new(), Decompress::new(), vec![0; 64 << 10]);
        for _ in 0..u32::from_be_bytes(count) {
            let offset = tap.start_entry();
            let entry = read_entry(&mut tap, offset, &mut inflater, &mut buffer);
            entries.push(entry.map_err(|error| match error.kind() {
                io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                    fatal!("pack has bad object at offset {offset}: {error}")
                }
                _ => cut_short(error),
            })?);
        }
        let (end, checksum) = (tap.start_entry(), crate::digest(tap.hash_so_far()?)?);
        let mut trailer = [0; 20];
        tap.read_exact(&mut trailer).map_err(cut_short)?;
        tap.pass_on()?;
        match checksum.as_slice() == trailer {
            true => Ok(Self { entries, end, checksum }),
            false => Err(fatal!("pack is corrupted (SHA1 mismatch)")),
        }
    }

    /// What its index is to say. The deltas must have been resolved.
    pub fn contents(&self) -> Contents {
        Contents::new(self.checksum, self.entries.iter().map(|entry| entry.row).collect())
    }
}

fn cut_short(error: io::Error) -> Error {
    match (signals::check(), error.kind()) {
        (Err(signal), _) => signal,
        (_, io::ErrorKind::UnexpectedEof) => fatal!("early EOF"),
        _ => error.into(),
    }
}

/// Names a whole object without ever holding all of it.
fn read_entry(
    tap: &mut Tap,
    offset: u64,
    inflater: &mut Decompress,
    buffer: &mut [u8],
) -> io::Result<Scanned> {
    let Entry { header, decompressed_size: size, data_offset, .. } = Entry::from_read(tap, offset, 20)?;
    let mut hasher = header.as_kind().map(|kind| {
        let mut hasher = crate::hasher();
        hasher.update(format!("{kind} {size}\0").as_bytes());
        hasher
    });
    inflater.reset();
    loop {
        let length = inflate::read(tap, inflater, buffer)?;
        hasher.iter_mut().for_each(|hasher| hasher.update(&buffer[..length]));
        if length < buffer.len() || inflater.total_out() > size {
            break;
        }
    }
    let invalid = |why: String| io::Error::new(io::ErrorKind::InvalidData, why);
    if inflater.total_out() != size {
        return Err(if tap.has_ended() {
            io::ErrorKind::UnexpectedEof.into()
        } else {
            invalid("wrong size".into())
        });
    }
    let id = hasher
        .map_or(Ok(NULL_ID), |hasher| hasher.try_finalize())
        .map_err(|error| invalid(error.to_string()))?;
    let (row, kind) = (Row { offset, id, crc: tap.entry_crc() }, header.as_kind().unwrap_or(Kind::Blob));
    Ok(Scanned { row, kind, size, base: None, header, data_offset: Some(data_offset) })
}

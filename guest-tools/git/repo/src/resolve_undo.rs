//! The index's record of the conflicts that have been resolved, from which `checkout -m` brings one back.
//!
//! gitoxide checks this extension, but neither shows nor writes it.

use std::collections::BTreeMap;

use crate::objects::HASH;
use crate::{BString, ByteSlice, Mode, ObjectId};

const SIGNATURE: [u8; 4] = *b"REUC";
const HEADER_LENGTH: usize = 12;
/// The times, sizes, object and flags with which an entry starts.
const FIXED_LENGTH: usize = 62;
/// In the first byte of the flags: two more bytes of them follow.
const EXTENDED: u8 = 0x40;

/// The base's version of a path, ours and theirs.
pub type Stages = [Option<(Mode, ObjectId)>; 3];

/// The record in the index file `data`.
pub fn read(data: &[u8]) -> Option<BTreeMap<BString, Stages>> {
    let mut extensions = gix_index::extension::Iter::new_without_checksum(after_entries(data)?, HASH)?;
    let (_, mut rest) = extensions.find(|(signature, _)| *signature == SIGNATURE)?;
    let mut record = BTreeMap::new();
    while !rest.is_empty() {
        let (path, mut stages) = (field(&mut rest)?, Stages::default());
        let modes = [field(&mut rest)?, field(&mut rest)?, field(&mut rest)?];
        for (stage, mode) in stages.iter_mut().zip(modes).filter(|(_, mode)| *mode != b"0") {
            let mode = Mode::canonical(u32::from_str_radix(mode.to_str().ok()?, 8).ok()?);
            *stage = Some((mode, ObjectId::try_from(rest.split_off(..HASH.len_in_bytes())?).ok()?));
        }
        record.insert(path.into(), stages);
    }
    Some(record)
}

fn field<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    rest.split_off(..=rest.find_byte(0)?)?.strip_suffix(b"\0")
}

fn after_entries(data: &[u8]) -> Option<&[u8]> {
    let (header, mut rest) = data.split_first_chunk::<HEADER_LENGTH>()?;
    let (version, count) = (header[7], u32::from_be_bytes(*header.last_chunk()?));
    for _ in 0..count {
        let mut length = FIXED_LENGTH + if rest.get(FIXED_LENGTH - 2)? & EXTENDED == 0 { 0 } else { 2 };
        if version == 4 {
            // A number says how much of the previous path to drop.
            length += rest.get(length..)?.iter().position(|byte| *byte < 0x80)? + 1;
        }
        length += rest.get(length..)?.find_byte(0)? + 1;
        rest = rest.get(if version == 4 { length } else { length.next_multiple_of(8) }..)?;
    }
    Some(rest)
}

/// Adds the extension to the index file `data`, unless the `record` is empty.
pub fn write<'a>(data: &mut Vec<u8>, record: impl Iterator<Item = (&'a BString, &'a Stages)>) {
    let mut body = Vec::new();
    for (path, stages) in record {
        body.extend(path.iter().chain(b"\0"));
        for stage in stages {
            body.extend(format!("{:o}\0", stage.map_or(0, |(mode, _)| mode.0)).bytes());
        }
        body.extend(stages.iter().flatten().flat_map(|(_, id)| id.as_slice()));
    }
    if !body.is_empty() {
        data.extend(SIGNATURE.into_iter().chain((body.len() as u32).to_be_bytes()).chain(body));
    }
}

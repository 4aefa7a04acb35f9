//! Writes an archive's blocks.

use std::io::{self, Read, Write};

use tar::{EntryType, Header};

use super::member::Member;
use crate::compression::Finish;
use crate::stream::Counted;

pub const BLOCK: u64 = 512;
/// An archive's length is a multiple of so many blocks.
const USUAL_BLOCKING: u64 = 20;
const NAME_LEN: usize = 100;
const PREFIX_LEN: usize = 155;

/// The formats differ in how they hold names that are too long for a header.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Format {
    #[default]
    Gnu,
    Pax,
    Ustar,
}

pub struct ArchiveWriter {
    pub out: Counted<Box<dyn Finish>>,
    pub format: Format,
}

impl ArchiveWriter {
    /// Writes a member's headers. Returns false, having written nothing, if the format cannot hold its names.
    pub fn begin(&mut self, member: &Member) -> io::Result<bool> {
        let (mut prefix, mut name) = (&b""[..], &member.name[..]);
        let names = [
            (&member.target, "linkpath", EntryType::GNULongLink),
            (&member.name, "path", EntryType::GNULongName),
        ];
        let mut long_names = names.into_iter().filter(|(name, ..)| name.len() > NAME_LEN).peekable();
        match self.format {
            _ if long_names.peek().is_none() => {}
            Format::Gnu => {
                long_names.try_for_each(|(name, _, kind)| {
                    self.extension(b"././@LongLink", kind, &[name, &b"\0"[..]].concat())
                })?;
            }
            Format::Pax => {
                let records: Vec<_> = long_names.flat_map(|(name, key, _)| pax_record(key, name)).collect();
                self.extension(b"././@PaxHeader", EntryType::XHeader, &records)?;
            }
            Format::Ustar => {
                let fits = |at: &usize| name[*at] == b'/' && name.len() - at - 1 <= NAME_LEN;
                match (1..(name.len() - 1).min(PREFIX_LEN + 1)).rfind(fits) {
                    Some(at) if member.target.len() <= NAME_LEN => {
                        (prefix, name) = (&name[..at], &name[at + 1..])
                    }
                    _ => return Ok(false),
                }
            }
        }

        let mut header = self.header(name, member.kind, member.size);
        fill(&mut header.as_old_mut().linkname, &member.target);
        header.set_mode(member.mode);
        header.set_uid(member.owner.id);
        header.set_gid(member.group.id);
        header.set_mtime(member.modified.0.max(0) as u64);
        if let Some(gnu) = header.as_gnu_mut() {
            fill(&mut gnu.uname, &member.owner.name);
            fill(&mut gnu.gname, &member.group.name);
        } else if let Some(ustar) = header.as_ustar_mut() {
            fill(&mut ustar.uname, &member.owner.name);
            fill(&mut ustar.gname, &member.group.name);
            fill(&mut ustar.prefix, prefix);
        }
        self.seal(header).map(|()| true)
    }

    /// Writes `missing` zeros, and then more up to the end of a block.
    pub fn pad(&mut self, missing: u64) -> io::Result<()> {
        let zeros = (self.out.count + missing).next_multiple_of(BLOCK) - self.out.count;
        io::copy(&mut io::repeat(0).take(zeros), &mut self.out).map(drop)
    }

    /// Ends the archive, with at least two empty blocks.
    pub fn finish(mut self, blocking: Option<u64>) -> io::Result<()> {
        let record = blocking.unwrap_or(USUAL_BLOCKING) * BLOCK;
        self.pad((self.out.count + 2 * BLOCK).next_multiple_of(record) - self.out.count)?;
        self.out.inner.finish()
    }

    fn header(&self, name: &[u8], kind: EntryType, size: u64) -> Header {
        let mut header = if self.format == Format::Gnu { Header::new_gnu() } else { Header::new_ustar() };
        // Not `set_path`, which would tidy the name.
        fill(&mut header.as_old_mut().name, name);
        header.set_entry_type(kind);
        header.set_size(size);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        header
    }

    fn seal(&mut self, mut header: Header) -> io::Result<()> {
        header.set_cksum();
        // As GNU tar spells it, so that reproducible archives come out the same from both.
        let sum = format!("{:06o}\0 ", header.cksum()?);
        fill(&mut header.as_old_mut().cksum, sum.as_bytes());
        self.out.write_all(header.as_bytes())
    }

    fn extension(&mut self, name: &[u8], kind: EntryType, data: &[u8]) -> io::Result<()> {
        self.seal(self.header(name, kind, data.len() as u64))?;
        self.out.write_all(data)?;
        self.pad(0)
    }
}

fn fill(field: &mut [u8], text: &[u8]) {
    field.iter_mut().zip(text).for_each(|(slot, byte)| *slot = *byte);
}

/// `LENGTH key=value`, where the length counts its own digits.
fn pax_record(key: &str, value: &[u8]) -> Vec<u8> {
    let rest = [b" ", key.as_bytes(), b"=", value, b"\n"].concat();
    let with_digits_of = |number: usize| rest.len() + number.to_string().len();
    [with_digits_of(with_digits_of(rest.len())).to_string().into_bytes(), rest].concat()
}

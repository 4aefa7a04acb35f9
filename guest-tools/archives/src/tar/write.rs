//! Writes an archive's blocks.

use std::io::{self, Read, Write};

use tar::{EntryType, Header};

use super::checkpoint::Checkpoints;
use super::member::{LABEL, LISTED_FOLDER, Member, spell_time};
use super::settings::Settings;
use crate::compression::Finish;
use crate::stream::Counted;
use crate::time::Time;

pub const BLOCK: u64 = 512;
/// The latest time that fits a header's digits.
const LATEST: i64 = (1 << 33) - 1;
const NAME_LEN: usize = 100;
const PREFIX_LEN: usize = 155;
/// Where a header has its two device numbers. GNU tar writes zeros there in all formats but its own.
const DEVICE_AT: usize = 329;

/// The formats differ in how they hold names that are too long for a header.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Format {
    #[default]
    Gnu,
    Pax,
    Ustar,
    V7,
}

pub struct ArchiveWriter {
    pub out: Counted<Box<dyn Finish>>,
    format: Format,
    record_size: u64,
    omits_exact_times: bool,
}

impl ArchiveWriter {
    /// Writes to `out`, after the `count` bytes that it has.
    pub fn new(settings: &Settings, out: Box<dyn Finish>, count: u64) -> Self {
        let Settings { format, omits_exact_times, .. } = *settings;
        let out = Counted { inner: Box::new(Checkpoints::new(settings, out)) as _, count };
        Self { out, format, record_size: settings.record_size(), omits_exact_times }
    }

    pub fn label(&mut self, text: &[u8], time: Time) -> io::Result<()> {
        if self.format == Format::Pax {
            return self.extension(
                b"././@GlobalHead",
                EntryType::XGlobalHeader,
                &pax_record("GNU.volume.label", text),
            );
        }
        let mut header = self.header(text, EntryType::new(LABEL), 0);
        header.set_mtime(time.0 as u64);
        self.seal(header)
    }

    /// Why the format cannot hold a member's names, if it cannot.
    pub fn objection(&self, member: &Member) -> Option<&'static str> {
        match self.format {
            Format::V7 if member.name.len() >= NAME_LEN => Some("file name is too long (max 99)"),
            Format::Ustar if split(&member.name).is_none() => Some("file name is too long (cannot be split)"),
            Format::V7 | Format::Ustar if member.target.len() > NAME_LEN => Some("link name is too long"),
            _ => None,
        }
    }

    /// Writes the headers of a member to which there is no objection.
    pub fn begin(&mut self, member: &Member) -> io::Result<()> {
        let (mut prefix, mut name) = (&b""[..], &member.name[..]);
        let names = [
            (&member.target, "linkpath", EntryType::GNULongLink),
            (&member.name, "path", EntryType::GNULongName),
        ];
        let mut long_names = names.into_iter().filter(|(name, ..)| name.len() > NAME_LEN);
        match self.format {
            Format::Gnu => {
                long_names.try_for_each(|(name, _, kind)| {
                    self.extension(b"././@LongLink", kind, &[name, &b"\0"[..]].concat())
                })?;
            }
            Format::Pax => {
                let mut records: Vec<_> =
                    long_names.flat_map(|(name, key, _)| pax_record(key, name)).collect();
                if !self.omits_exact_times && !matches!(member.modified, (0..=LATEST, 0)) {
                    records.extend(pax_record("mtime", spell_time(member.modified).as_bytes()));
                }
                records.extend(member.contents.iter().flat_map(|list| pax_record("GNU.dumpdir", list)));
                if !records.is_empty() {
                    self.extension(b"././@PaxHeader", EntryType::XHeader, &records)?;
                }
            }
            Format::Ustar => (prefix, name) = split(name).unwrap_or_default(),
            Format::V7 => {}
        }

        let list = member.contents.as_ref().filter(|_| self.format == Format::Gnu);
        let (kind, size) = list
            .map_or((member.kind, member.size), |list| (EntryType::new(LISTED_FOLDER), list.len() as u64));
        let mut header = self.header(name, kind, size);
        if self.format != Format::Gnu {
            fill(&mut header.as_mut_bytes()[DEVICE_AT..], &b"0000000\0".repeat(2));
        }
        if self.format == Format::V7 && kind == EntryType::Regular {
            header.as_old_mut().linkflag = [0];
        }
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
        self.seal(header)?;
        list.map_or(Ok(()), |list| self.out.write_all(list).and_then(|()| self.pad(0)))
    }

    /// Writes `missing` zeros, and then more up to the end of a block.
    pub fn pad(&mut self, missing: u64) -> io::Result<()> {
        let zeros = (self.out.count + missing).next_multiple_of(BLOCK) - self.out.count;
        io::copy(&mut io::repeat(0).take(zeros), &mut self.out).map(drop)
    }

    /// Ends the archive, with at least two empty blocks.
    pub fn finish(mut self) -> io::Result<()> {
        self.pad((self.out.count + 2 * BLOCK).next_multiple_of(self.record_size) - self.out.count)?;
        self.out.inner.finish()
    }

    fn header(&self, name: &[u8], kind: EntryType, size: u64) -> Header {
        let mut header = match self.format {
            Format::Gnu => Header::new_gnu(),
            Format::Pax | Format::Ustar => Header::new_ustar(),
            Format::V7 => Header::new_old(),
        };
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
        header.as_old_mut().cksum.fill(b' ');
        let sum: u32 = header.as_bytes().iter().map(|&byte| u32::from(byte)).sum();
        // As GNU tar spells it, so that reproducible archives come out the same from both.
        write!(&mut header.as_old_mut().cksum[..], "{sum:06o}\0")?;
        self.out.write_all(header.as_bytes())
    }

    fn extension(&mut self, name: &[u8], kind: EntryType, data: &[u8]) -> io::Result<()> {
        self.seal(self.header(name, kind, data.len() as u64))?;
        self.out.write_all(data)?;
        self.pad(0)
    }
}

/// A name as the prefix and the rest that a ustar header has room for.
fn split(name: &[u8]) -> Option<(&[u8], &[u8])> {
    if name.len() <= NAME_LEN {
        return Some((b"", name));
    }
    let fits = |at: &usize| name[*at] == b'/' && name.len() - at - 1 <= NAME_LEN;
    (1..(name.len() - 1).min(PREFIX_LEN + 1)).rfind(fits).map(|at| (&name[..at], &name[at + 1..]))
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

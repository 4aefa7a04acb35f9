//! Taking a pack into a repository.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use git_repo::files::Temporary;
use git_repo::{Config, Objects, Result, fatal};
use gix_pack::data::{Version, header};
use gix_zlib::Compression;

use super::resolve::Visitor;
use super::{HEADER_LENGTH, Scan};
use crate::write::Writer;
use crate::{Checks, Draft, draft};

/// A pack with a larger entry is kept as it is, since unpacking would have to hold that whole.
const LARGEST_UNPACKED: u64 = 16 << 20;

/// A pack that has arrived whole, in a temporary file.
pub struct Incoming {
    file: Temporary,
    /// Its entries, all named.
    pub scan: Scan,
}

impl Incoming {
    /// Reads a pack from `input` into `directory`. If it is thin, `lender` has the bases that it leaves out.
    pub fn receive(input: &mut dyn Read, directory: &Path, lender: Option<&Objects>) -> Result<Self> {
        let mut file = draft::temporary(directory)?;
        let mut scan = Scan::read(input, &mut file)?;
        scan.resolve(file.path(), lender, None)?;
        Ok(Self { file, scan })
    }

    /// Shows each object to `visitor`.
    pub fn visit(&mut self, objects: &Objects, visitor: Visitor) -> Result<()> {
        self.scan.resolve(self.file.path(), Some(objects), Some(visitor))
    }

    /// Fails if an object does not pass `checks`.
    pub fn check(&mut self, objects: &Objects, checks: &Checks) -> Result<()> {
        self.visit(objects, &mut |id, object| checks.require(id, object))?;
        // Only now is it known which blobs are `.gitmodules` files.
        let mut lists = checks.module_lists();
        let require = |id, object: &_| Checks::report(id, checks.examine_module_list(object));
        if !lists.is_empty() {
            self.visit(objects, &mut |id, object| {
                if lists.remove(&id) { require(id, object) } else { Ok(()) }
            })?;
        }
        lists.into_iter().try_for_each(|id| objects.stored(id)?.map_or(Ok(()), |object| require(id, &object)))
    }

    /// Whether it is small enough to be unpacked, by the setting `SECTION.unpackLimit`.
    pub fn is_small(&self, config: &Config, section: &str) -> Result<bool> {
        let limit =
            config.integer(&format!("{section}.unpackLimit"))?.or(config.integer("transfer.unpackLimit")?);
        let entries = || self.scan.entries.iter().filter(|entry| entry.data_offset.is_some());
        Ok((entries().count() as i64) < limit.filter(|limit| *limit > 0).unwrap_or(100)
            && entries().all(|entry| entry.size < LARGEST_UNPACKED))
    }

    /// Stores its objects as loose ones.
    pub fn unpack(mut self, objects: &Objects) -> Result<()> {
        self.visit(objects, &mut |_, object| objects.write(object.kind, &object.data).map(drop))
    }

    /// Adds the bases that were borrowed from `objects`, so that it stands alone.
    pub fn complete(mut self, objects: &Objects) -> Result<Draft> {
        if self.scan.entries.last().is_some_and(|entry| entry.data_offset.is_none()) {
            let (mut old, mut output) = (File::open(self.file.path())?, self.file.file());
            old.seek(SeekFrom::Start(HEADER_LENGTH))?;
            output.rewind()?;
            // The count in the header changes, so all is hashed again. Each entry is written over itself.
            let mut writer = Writer::new(&mut output, Compression::DEFAULT);
            writer.write_all(&header::encode(Version::V2, self.scan.entries.len() as u32))?;
            io::copy(&mut old.take(self.scan.end - HEADER_LENGTH), &mut writer)?;
            for entry in self.scan.entries.iter_mut().filter(|entry| entry.data_offset.is_none()) {
                let base =
                    objects.stored(entry.row.id)?.ok_or_else(|| fatal!("unable to read {}", entry.row.id))?;
                entry.row.offset = writer.start_entry();
                writer.compress(entry.header, &base.data)?;
                entry.row.crc = writer.entry_crc();
            }
            self.scan.checksum = writer.finish()?;
        }
        Ok(Draft { contents: self.scan.contents(), file: self.file })
    }

    /// Makes it one of the packs of `objects`. The file that this returns keeps `repack` from dropping it, while no
    /// reference leads to it yet.
    pub fn keep(self, objects: &Objects) -> Result<Option<Temporary>> {
        if self.scan.entries.is_empty() {
            return Ok(None);
        }
        let (draft, prefix) = (self.complete(objects)?, objects.directory().join("pack/pack"));
        // If it exists, it does the same.
        let guard = Temporary::create(draft.path(&prefix, "keep"), 0o644).ok();
        draft.install(&prefix)?;
        objects.rescan().map(|_| guard)
    }
}

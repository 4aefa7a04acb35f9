//! Writing a pack.

mod delta;
mod plan;

use std::io::{self, BufRead, BufWriter, Write};
use std::path::Path;

use git_repo::{Config, Kind, ObjectId, Objects, Result, Row, fatal, hash, signals};
use gix_hash::Hasher;
use gix_pack::data::entry::Header;
use gix_pack::data::{Version, header};
use gix_zlib::stream::deflate::{Compress, FlushCompress};
use gix_zlib::{Compression, Status};

use self::plan::{Form, Stored};
use crate::{Contents, Draft, IndexFormat, Item, draft};

/// How to make a pack.
#[derive(Clone)]
pub struct Packing {
    /// With how many others an object is compared.
    pub window: usize,
    /// The longest chain of deltas.
    pub depth: usize,
    /// Whether what is compressed already is copied.
    pub reuses_objects: bool,
    /// Whether that goes for deltas too.
    pub reuses_deltas: bool,
    /// Whether a delta finds its base by offset, which not every reader can, rather than by name.
    pub uses_offsets: bool,
    /// How it is indexed.
    pub index: IndexFormat,
    compression: Compression,
}

impl Default for Packing {
    fn default() -> Self {
        let compression = Compression::DEFAULT;
        Self {
            window: 10,
            depth: 50,
            reuses_objects: true,
            reuses_deltas: true,
            uses_offsets: true,
            index: IndexFormat::default(),
            compression,
        }
    }
}

impl Packing {
    /// As the `pack.*` settings say.
    pub fn configured(config: &Config) -> Result<Self> {
        let mut packing = Self { index: IndexFormat::configured(config)?, ..Self::default() };
        for (key, field) in [("pack.window", &mut packing.window), ("pack.depth", &mut packing.depth)] {
            *field = config.integer(key)?.map_or(*field, |number| number.clamp(0, 4095) as usize);
        }
        let level = config.integer("pack.compression")?.or(config.integer("core.compression")?);
        packing.set_compression(level.unwrap_or(-1)).map(|()| packing)
    }

    /// Takes a level of zlib's, or -1 for its default.
    pub fn set_compression(&mut self, level: i64) -> Result<()> {
        let chosen = if level == -1 {
            Some(Compression::DEFAULT)
        } else {
            level.try_into().ok().and_then(Compression::new)
        };
        self.compression = chosen.ok_or_else(|| fatal!("bad pack compression level {level}"))?;
        Ok(())
    }

    /// Writes a pack of `items`, in their order but for bases, which come before their deltas.
    pub fn write(&self, objects: &Objects, items: &[Item], output: &mut dyn Write) -> Result<Contents> {
        let mut plans = plan::make(self, objects, items)?;
        let mut writer = Writer::new(output, self.compression);
        writer.write_all(&header::encode(Version::V2, items.len() as u32))?;
        let (mut rows, mut chain) = (vec![None::<Row>; items.len()], Vec::new());
        for start in 0..items.len() {
            let bases = std::iter::successors(Some(start), |&number| plans[number].base);
            chain.extend(bases.take_while(|&number| rows[number].is_none()));
            while let Some(number) = chain.pop() {
                let (Item { id, kind, .. }, offset) = (items[number], writer.start_entry());
                let base = plans[number].base.and_then(|base| rows[base]);
                let header = match base {
                    Some(base) if self.uses_offsets => {
                        Header::OfsDelta { base_distance: offset - base.offset }
                    }
                    Some(base) => Header::RefDelta { base_id: base.id },
                    None => whole(kind),
                };
                match std::mem::replace(&mut plans[number].form, Form::Whole) {
                    Form::Copied(stored) => writer.copy(header, &stored)?,
                    Form::Delta(Some(delta)) => writer.compress(header, &delta)?,
                    _ => writer.compress(header, &contents(objects, id, kind, base)?)?,
                }
                rows[number] = Some(Row { offset, id, crc: writer.entry_crc() });
            }
        }
        Ok(Contents {
            format: self.index,
            ..Contents::new(writer.finish()?, rows.into_iter().flatten().collect())
        })
    }

    /// Writes a pack of `items` to a temporary file in `directory`.
    pub fn draft(&self, objects: &Objects, items: &[Item], directory: &Path) -> Result<Draft> {
        let mut file = draft::temporary(directory)?;
        Ok(Draft { contents: self.write(objects, items, &mut file)?, file })
    }
}

/// The object `id`, whole or as a delta on `base`. A damaged one must not spread.
fn contents(objects: &Objects, id: ObjectId, kind: Kind, base: Option<Row>) -> Result<std::rc::Rc<Vec<u8>>> {
    let data = plan::read(objects, id)?.data;
    let corrupt = || fatal!("object {id} is corrupt");
    if hash(kind, &data)? != id {
        return Err(corrupt());
    }
    let Some(base) = base else { return Ok(data) };
    let delta = delta::Base::new(plan::read(objects, base.id)?.data).delta(&data, data.len());
    delta.map(Into::into).ok_or_else(corrupt)
}

pub(crate) fn whole(kind: Kind) -> Header {
    match kind {
        Kind::Commit => Header::Commit,
        Kind::Tree => Header::Tree,
        Kind::Blob => Header::Blob,
        Kind::Tag => Header::Tag,
    }
}

/// Writes entries, and keeps the checksums of the current one and of them all.
pub(crate) struct Writer<'a> {
    output: BufWriter<&'a mut dyn Write>,
    offset: u64,
    crc: crc32fast::Hasher,
    hasher: Hasher,
    deflater: Compress,
    buffer: Vec<u8>,
}

impl<'a> Writer<'a> {
    pub fn new(output: &'a mut dyn Write, compression: Compression) -> Self {
        Self {
            output: BufWriter::with_capacity(64 << 10, output),
            offset: 0,
            crc: crc32fast::Hasher::new(),
            hasher: crate::hasher(),
            deflater: Compress::new(compression),
            buffer: vec![0; 64 << 10],
        }
    }

    /// Returns the entry's offset.
    pub fn start_entry(&mut self) -> u64 {
        self.crc.reset();
        self.offset
    }

    pub fn entry_crc(&self) -> u32 {
        self.crc.clone().finalize()
    }

    pub fn compress(&mut self, header: Header, data: &[u8]) -> Result<()> {
        signals::check()?;
        header.write_to(data.len() as u64, self)?;
        self.deflater.reset();
        let mut buffer = std::mem::take(&mut self.buffer);
        loop {
            let (taken, given) = (self.deflater.total_in() as usize, self.deflater.total_out());
            let status = self.deflater.compress(&data[taken..], &mut buffer, FlushCompress::Finish);
            let status = status.map_err(|error| fatal!("unable to deflate: {error}"))?;
            self.write_all(&buffer[..(self.deflater.total_out() - given) as usize])?;
            if status == Status::StreamEnd {
                self.buffer = buffer;
                return Ok(());
            }
        }
    }

    /// Copies an entry under a new `header`, and checks it against its index on the way.
    fn copy(&mut self, header: Header, Stored { pack, row, entry, end }: &Stored) -> Result<()> {
        header.write_to(entry.decompressed_size, self)?;
        let (mut source, mut offset, mut crc) =
            (pack.bytes_from(row.offset), row.offset, crc32fast::Hasher::new());
        while offset < *end
            && let bytes @ [_, ..] = source.fill_buf()?
        {
            let bytes = &bytes[..(end - offset).min(bytes.len() as u64) as usize];
            crc.update(bytes);
            self.write_all(
                bytes.get(entry.data_offset.saturating_sub(offset) as usize..).unwrap_or_default(),
            )?;
            let length = bytes.len();
            source.consume(length);
            offset += length as u64;
        }
        match crc.finalize() == row.crc {
            true => Ok(()),
            false => Err(fatal!("packed object {} (stored in {}) is corrupt", row.id, pack.path().display())),
        }
    }

    /// Writes the checksum, and returns it.
    pub fn finish(mut self) -> Result<ObjectId> {
        let checksum = crate::digest(self.hasher)?;
        self.output.write_all(checksum.as_slice())?;
        self.output.flush()?;
        Ok(checksum)
    }
}

impl Write for Writer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.output.write_all(bytes)?;
        self.crc.update(bytes);
        self.hasher.update(bytes);
        self.offset += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

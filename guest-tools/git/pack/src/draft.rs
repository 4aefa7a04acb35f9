//! Putting a new pack in place, with its index.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use git_repo::files::{self, Temporary};
use git_repo::{ByteSlice, Config, Context, NULL_ID, ObjectId, Result, Row, fatal};

/// Marks an offset in an index as a position in its column of 64-bit ones.
const LARGE: u64 = 1 << 31;

/// How a pack is indexed.
#[derive(Clone, Copy)]
pub struct IndexFormat {
    /// Whether to use version 1, where the offsets allow it.
    pub is_version_1: bool,
    /// Offsets from this one on take 64 bits.
    first_large: u64,
    /// Whether it gets a reverse index too.
    pub has_reverse: bool,
}

impl Default for IndexFormat {
    fn default() -> Self {
        Self { is_version_1: false, first_large: LARGE, has_reverse: true }
    }
}

impl IndexFormat {
    /// As the `pack.*` settings say.
    pub fn configured(config: &Config) -> Result<Self> {
        let mut format =
            Self { has_reverse: config.flag("pack.writeReverseIndex", true)?, ..Self::default() };
        config.string("pack.indexVersion").map(|version| format.set_version(version)).transpose()?;
        Ok(format)
    }

    /// Takes `VERSION`, or `VERSION,OFFSET` with the last offset that takes 32 bits.
    pub fn set_version(&mut self, text: &[u8]) -> Result<()> {
        let (version, limit) = text.split_once_str(",").unwrap_or((text, b"0x7fffffff"));
        match (version, git_repo::config::parse_integer(limit).and_then(|it| u64::try_from(it).ok())) {
            (b"1" | b"2", Some(limit @ ..LARGE)) => {
                (self.is_version_1, self.first_large) = (version == b"1", limit + 1)
            }
            _ => return Err(fatal!("bad index version '{}'", text.as_bstr())),
        }
        Ok(())
    }
}

/// What a pack holds.
pub struct Contents {
    /// The hash at its end, which is also its name.
    pub checksum: ObjectId,
    /// Its objects, in order of name.
    pub rows: Vec<Row>,
    /// How its index is to be written.
    pub format: IndexFormat,
}

impl Contents {
    pub(crate) fn new(checksum: ObjectId, mut rows: Vec<Row>) -> Self {
        rows.sort_unstable_by_key(|row| (row.id, row.offset));
        Self { checksum, rows, format: IndexFormat::default() }
    }

    /// Writes its index.
    pub fn write_index(&self, output: &mut dyn Write) -> Result<()> {
        let is_large = |row: &Row| row.offset >= self.format.first_large;
        let is_version_1 = self.format.is_version_1 && !self.rows.iter().any(is_large);
        self.write_signed(output, &|out| {
            out.write_all(if is_version_1 { b"" } else { b"\xfftOc\0\0\0\x02" })?;
            for first in 0..=u8::MAX {
                put(out, self.rows.partition_point(|row| row.id.first_byte() <= first) as u32)?;
            }
            if is_version_1 {
                let write =
                    |row: &Row| put(out, row.offset as u32).and_then(|()| out.write_all(row.id.as_slice()));
                return self.rows.iter().try_for_each(write);
            }
            self.rows.iter().try_for_each(|row| out.write_all(row.id.as_slice()))?;
            self.rows.iter().try_for_each(|row| put(out, row.crc))?;
            let mut large = Vec::new();
            for row in &self.rows {
                put(out, if is_large(row) { LARGE + large.len() as u64 } else { row.offset } as u32)?;
                large.extend(is_large(row).then_some(row.offset.to_be_bytes()));
            }
            out.write_all(large.as_flattened())
        })
    }

    /// Saves the index as `path`, after any reverse index beside it.
    pub fn save_index(&self, path: &Path) -> Result<()> {
        if self.format.has_reverse {
            save(&path.with_extension("rev"), &|file| self.write_reverse_index(file))?;
        }
        save(path, &|file| self.write_index(file))
    }

    /// Writes `numbers` in the form that a pack's `.rev` and `.mtimes` files share.
    fn write_table(&self, output: &mut dyn Write, signature: &[u8; 4], numbers: &[u32]) -> Result<()> {
        self.write_signed(output, &|out| {
            // The signature is followed by the version, and by the number that stands for SHA-1.
            out.write_all(signature)?;
            [1, 1].iter().chain(numbers).try_for_each(|&number| put(out, number))
        })
    }

    /// Writes the reverse index: the rows, in the pack's order.
    fn write_reverse_index(&self, output: &mut dyn Write) -> Result<()> {
        let mut order: Vec<u32> = (0..self.rows.len() as u32).collect();
        order.sort_unstable_by_key(|&row| self.rows[row as usize].offset);
        self.write_table(output, b"RIDX", &order)
    }

    /// What is wrong with the reverse index `path`, if there is one.
    pub fn reverse_index_fault(&self, path: &Path) -> Result<Option<&'static str>> {
        let (Some(actual), mut expected) = (files::read(path)?, Vec::new()) else { return Ok(None) };
        self.write_reverse_index(&mut expected)?;
        Ok(match actual.iter().zip(&expected).position(|(a, b)| a != b) {
            None => (actual.len() != expected.len()).then_some("the wrong size"),
            Some(..4) => Some("unknown signature"),
            Some(4..8) => Some("unsupported version"),
            Some(8..12) => Some("unsupported hash id"),
            Some(at) if at < 12 + 4 * self.rows.len() => Some("an invalid rev-index position"),
            Some(_) => Some("an invalid checksum"),
        })
    }

    /// Writes `body`, the pack's checksum, and the hash of both.
    fn write_signed(
        &self,
        output: &mut dyn Write,
        body: &dyn Fn(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let mut out = BufWriter::with_capacity(64 << 10, gix_hash::io::Write::new(output, NULL_ID.kind()));
        body(&mut out)?;
        out.write_all(self.checksum.as_slice())?;
        let hashed = out.into_inner().map_err(io::IntoInnerError::into_error)?;
        Ok(hashed.inner.write_all(crate::digest(hashed.hash)?.as_slice())?)
    }
}

fn put(out: &mut dyn Write, number: u32) -> io::Result<()> {
    out.write_all(&number.to_be_bytes())
}

/// A read-only file in `directory` that goes unless it is renamed.
pub(crate) fn temporary(directory: &Path) -> Result<Temporary> {
    let path = directory.join(files::unique_name(files::TEMPORARY_OBJECT));
    files::create_parents(&path)?;
    Temporary::create(path, 0o444).context(|| format!("unable to create a file in '{}'", directory.display()))
}

/// Renames `file` once it is on the disk, since the only other copy of its objects may be removed next.
fn settle(file: Temporary, path: &Path) -> Result<()> {
    let settled = file.file().sync_all().and_then(|()| file.rename(path));
    settled.context(|| format!("unable to write '{}'", path.display()))
}

fn save(path: &Path, write: &dyn Fn(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut file = temporary(path.parent().unwrap_or(path))?;
    write(&mut file)?;
    settle(file, path)
}

/// A whole pack under a temporary name. Dropping it, or a kill, leaves nothing.
pub struct Draft {
    pub(crate) file: Temporary,
    /// What it holds.
    pub contents: Contents,
}

impl Draft {
    /// `PREFIX-CHECKSUM.EXTENSION`.
    pub fn path(&self, prefix: &Path, extension: &str) -> PathBuf {
        let mut path = prefix.as_os_str().to_owned();
        path.push(format!("-{}.{extension}", self.contents.checksum));
        path.into()
    }

    /// Makes it a pack of unreachable objects, each with its own time of last use. Call this before installing it.
    pub fn save_times(&self, prefix: &Path, time_of: &dyn Fn(ObjectId) -> u32) -> Result<()> {
        let times: Vec<_> = self.contents.rows.iter().map(|row| time_of(row.id)).collect();
        save(&self.path(prefix, "mtimes"), &|file| self.contents.write_table(file, b"MTME", &times))
    }

    /// Puts it at `path` with no index, which is then the caller's to write.
    pub fn rename(self, path: &Path) -> Result<Contents> {
        settle(self.file, path).map(|()| self.contents)
    }

    /// Puts it at [`Self::path`], and returns that. The index comes last, because it is what makes a pack count.
    pub fn install(self, prefix: &Path) -> Result<PathBuf> {
        let path = self.path(prefix, "pack");
        let contents = self.rename(&path)?;

        contents.save_index(&path.with_extension("idx"))?;
        Ok(path)
    }
}

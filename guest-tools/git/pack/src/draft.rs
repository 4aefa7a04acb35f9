//! Putting a new pack in place, with its index.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use git_repo::files::{self, Temporary};
use git_repo::{Context, NULL_ID, ObjectId, Result, Row};

/// Marks an offset in an index as a position in its column of 64-bit ones.
const LARGE: u64 = 1 << 31;

/// What a pack holds.
pub struct Contents {
    /// The hash at its end, which is also its name.
    pub checksum: ObjectId,
    /// Its objects, in order of name.
    pub rows: Vec<Row>,
}

impl Contents {
    pub(crate) fn new(checksum: ObjectId, mut rows: Vec<Row>) -> Self {
        rows.sort_unstable_by_key(|row| (row.id, row.offset));
        Self { checksum, rows }
    }

    /// Writes an index of version 2.
    pub fn write_index(&self, output: &mut dyn Write) -> Result<()> {
        self.write_signed(output, &|out| {
            out.write_all(b"\xfftOc\0\0\0\x02")?;
            for first in 0..=u8::MAX {
                put(out, self.rows.partition_point(|row| row.id.first_byte() <= first) as u32)?;
            }
            self.rows.iter().try_for_each(|row| out.write_all(row.id.as_slice()))?;
            self.rows.iter().try_for_each(|row| put(out, row.crc))?;
            let mut large = Vec::new();
            for row in &self.rows {
                put(out, if row.offset < LARGE { row.offset } else { LARGE + large.len() as u64 } as u32)?;
                large.extend((row.offset >= LARGE).then_some(row.offset.to_be_bytes()));
            }
            out.write_all(large.as_flattened())
        })
    }

    /// Saves the index as `path`.
    pub fn save_index(&self, path: &Path) -> Result<()> {
        save(path, &|file| self.write_index(file))
    }

    /// Saves `numbers` as `path`, in the form that a pack's `.rev` and `.mtimes` files share.
    fn save_table(&self, path: &Path, signature: &[u8; 4], numbers: &[u32]) -> Result<()> {
        save(path, &|file| {
            self.write_signed(file, &|out| {
                // The signature is followed by the version, and by the number that stands for SHA-1.
                out.write_all(signature)?;
                [1, 1].iter().chain(numbers).try_for_each(|&number| put(out, number))
            })
        })
    }

    /// Saves the reverse index as `path`: the rows, in the pack's order.
    pub fn save_reverse_index(&self, path: &Path) -> Result<()> {
        let mut order: Vec<u32> = (0..self.rows.len() as u32).collect();
        order.sort_unstable_by_key(|&row| self.rows[row as usize].offset);
        self.save_table(path, b"RIDX", &order)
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
        self.contents.save_table(&self.path(prefix, "mtimes"), b"MTME", &times)
    }

    /// Puts it at `path` with no index, which is then the caller's to write.
    pub fn rename(self, path: &Path) -> Result<Contents> {
        settle(self.file, path).map(|()| self.contents)
    }

    /// Puts it at [`Self::path`], and returns that. The index comes last, because it is what makes a pack count.
    pub fn install(self, prefix: &Path) -> Result<PathBuf> {
        let path = self.path(prefix, "pack");
        let contents = self.rename(&path)?;
        contents.save_reverse_index(&path.with_extension("rev"))?;
        contents.save_index(&path.with_extension("idx"))?;
        Ok(path)
    }
}

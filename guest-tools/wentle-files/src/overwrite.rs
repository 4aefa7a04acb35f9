//! Saving in place, for a file that cannot be swapped for a new one: it has other names, its folder is read-only, or
//! the disk has no room for both.

use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use command::Result;
use serde::Deserialize;

use crate::Refusal;

const CHUNK: usize = 64 << 10;

#[derive(Deserialize)]
pub struct Overwrite {
    path: PathBuf,
    #[serde(flatten)]
    source: Source,
}

/// Where the new contents are.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Source {
    /// In this file.
    Draft(PathBuf),
    /// This many bytes follow the request.
    Size(usize),
}

impl Overwrite {
    pub fn run(self) -> Result<()> {
        let outcome = match self.source {
            Source::Draft(draft) => File::open(draft).and_then(|draft| copy(draft, &self.path)),
            Source::Size(size) => {
                let mut contents = vec![0; size];
                io::stdin().read_exact(&mut contents).and_then(|()| copy(Cursor::new(contents), &self.path))
            }
        };
        outcome.map_err(Refusal::at(&self.path))
    }
}

/// Takes all the room that it needs first, so that a full disk is met while the old contents are whole.
pub fn copy(mut source: impl Read + Seek, path: &Path) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(path)?;
    let (new_len, old_len) = (source.seek(SeekFrom::End(0))?, file.metadata()?.len());
    // A file that may only be written is taken as it is.
    if let Ok(old) = File::open(path) {
        fill_holes(&old, &file, new_len.min(old_len))?;
    }
    let mut copy_from = |start, count| {
        source.seek(SeekFrom::Start(start))?;
        file.seek(SeekFrom::Start(start))?;
        io::copy(&mut BufReader::with_capacity(CHUNK, source.by_ref().take(count)), &mut file)
    };
    if let Err(error) = copy_from(old_len, u64::MAX) {
        file.set_len(old_len)?;
        return Err(error);
    }
    copy_from(0, old_len)?;
    file.set_len(new_len)?;
    file.sync_all()
}

/// Writes a file's first `len` bytes over themselves, after which writing there takes no more room.
fn fill_holes(reader: &File, writer: &File, len: u64) -> io::Result<()> {
    let mut buffer = vec![0; CHUNK];
    for start in (0..len).step_by(CHUNK) {
        let piece = &mut buffer[..(len - start).min(CHUNK as u64) as usize];
        reader.read_exact_at(piece, start)?;
        writer.write_all_at(piece, start)?;
    }
    Ok(())
}

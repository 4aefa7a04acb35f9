//! Saving in place, for a file that cannot be swapped for a new one: it has other names, or its folder is read-only.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use serde::Deserialize;
use toolkit::Result;

use crate::Refusal;

#[derive(Deserialize)]
pub struct Overwrite {
    path: PathBuf,
    /// The file that holds the new contents.
    draft: PathBuf,
}

impl Overwrite {
    pub fn run(self) -> Result<()> {
        self.copy().map_err(Refusal::at(&self.path))
    }

    /// Writes what lies beyond the old end first, so that a full disk is met while the old contents are whole.
    fn copy(&self) -> io::Result<()> {
        let (mut draft, mut file) =
            (File::open(&self.draft)?, OpenOptions::new().write(true).open(&self.path)?);
        let (new_len, old_len) = (draft.metadata()?.len(), file.metadata()?.len());
        let mut copy_from = |start, count| {
            draft.seek(SeekFrom::Start(start))?;
            file.seek(SeekFrom::Start(start))?;
            io::copy(&mut (&draft).take(count), &mut file)
        };
        if let Err(error) = copy_from(old_len, u64::MAX) {
            file.set_len(old_len)?;
            return Err(error);
        }
        copy_from(0, old_len)?;
        file.set_len(new_len)
    }
}

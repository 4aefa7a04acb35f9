//! A zip archive of files and trees, written as a stream.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use command::{Output, Result};
use serde::Deserialize;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, System, ZipWriter};

use crate::Refusal;
use crate::walk::{Entry, Walk};

/// A stream cannot go back to widen a member's sizes, so they are wide for whatever might come near 4 GiB.
const LARGE: u64 = 2 << 30;

#[derive(Deserialize)]
pub struct Archive {
    paths: Vec<PathBuf>,
}

impl Archive {
    pub fn run(self) -> Result<()> {
        let members = self.members()?;
        let mut archive = ZipWriter::new_stream(Output::stdout());
        for (name, path) in members {
            let file = File::open(&path).map_err(Refusal::at(&path))?;
            let found = file.metadata()?;
            let options = SimpleFileOptions::default()
                .system(System::Unix)
                .unix_permissions(found.mode())
                .last_modified_time(archives::zip::to_dos(found.mtime()))
                .large_file(found.len() >= LARGE)
                .compression_method(CompressionMethod::Deflated);
            archive.start_file(name, options).map_err(io::Error::from)?;
            io::copy(&mut BufReader::with_capacity(64 << 10, file), &mut archive)?;
        }
        archive.finish().map_err(io::Error::from)?;
        Ok(())
    }

    /// Every regular file by its name in the archive. All can be read: a refusal must come before the first byte.
    fn members(&self) -> Result<BTreeMap<String, PathBuf>> {
        let mut members = BTreeMap::new();
        let mut add = |name: String, path: PathBuf| {
            File::open(&path).map_err(Refusal::at(&path))?;
            match members.insert(name.clone(), path.clone()) {
                Some(other) if other != path => {
                    Err(Refusal::BadRequest.because(format!("Two files would both be stored as {name}")))
                }
                _ => Ok(()),
            }
        };
        for path in &self.paths {
            let base = path.file_name().map_or("dir".into(), |name| name.to_string_lossy());
            if path.is_file() {
                add(base.into(), path.clone())?;
            } else if path.is_dir() {
                let mut walk = Walk::new(path, |_| true)?;
                for entry in walk.by_ref().filter(Entry::is_regular) {
                    add(format!("{base}/{}", entry.relative), entry.path)?;
                }
                if let Some((folder, error)) = walk.unreadable.into_iter().next() {
                    return Err(Refusal::at(&folder)(error));
                }
            }
        }
        Ok(members)
    }
}

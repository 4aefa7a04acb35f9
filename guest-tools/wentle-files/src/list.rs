//! One folder's listing.

use std::path::{Path, PathBuf};

use command::sys::abi::fs::Access;
use command::{OsStrExt, Result, sys};
use serde::{Deserialize, Serialize};

use crate::walk::{self, FileInfo};
use crate::{Refusal, reply};

#[derive(Deserialize)]
pub struct List {
    directory: PathBuf,
}

#[derive(Serialize)]
struct Listing {
    dir: PathBuf,
    writable: bool,
    entries: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    #[serde(flatten)]
    facts: FileInfo,
    writable: bool,
}

impl List {
    pub fn run(self) -> Result<()> {
        let entries = walk::list(&self.directory).map_err(Refusal::at(&self.directory))?;
        let entries = entries.into_iter().filter_map(|entry| {
            Some(Listed { facts: entry.facts()?, writable: is_writable(&entry.path), name: entry.name })
        });
        reply(&Listing {
            writable: is_writable(&self.directory),
            dir: self.directory,
            entries: entries.collect(),
        })
    }
}

fn is_writable(path: &Path) -> bool {
    sys::fs::access(path.as_os_str().as_bytes(), Access::WRITE).is_ok()
}

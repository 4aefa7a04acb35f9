//! The part of the data folder that has managed sandboxes and snapshots. Everything here blocks.
//!
//! One exists for as long as its record does. So the record is written last and removed first.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::data_dir::create_synced;
use super::key::{Key, Kind};

const RECORD: &str = "record.json";
const FILES: &str = "files";

#[derive(Clone)]
pub struct ManagedDir(PathBuf);

impl ManagedDir {
    /// Makes it if it is missing, and removes what a killed server left unfinished.
    pub fn open(path: PathBuf) -> io::Result<Self> {
        create_synced(&path)?;
        let this = Self(path);
        for kind in Kind::ALL {
            create_synced(&this.0.join(kind.folder()))?;
            for id in this.list(kind)? {
                remove_unfinished(&this.folder(&Key { kind, id }))?;
            }
        }
        Ok(this)
    }

    /// Makes room for something new.
    pub fn prepare(&self, key: &Key) -> io::Result<()> {
        create_synced(&self.folder(key))
    }

    /// The snapshot of its files.
    pub fn files(&self, key: &Key) -> PathBuf {
        self.folder(key).join(FILES)
    }

    pub fn record(&self, key: &Key) -> io::Result<Option<Vec<u8>>> {
        unless_missing(fs::read(self.folder(key).join(RECORD)))
    }

    pub fn set_record(&self, key: &Key, record: &[u8]) -> io::Result<()> {
        let folder = self.folder(key);
        let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
        draft.write_all(record)?;
        draft.as_file().sync_all()?;
        draft.persist(folder.join(RECORD))?;
        File::open(folder)?.sync_all()
    }

    pub fn list(&self, kind: Kind) -> io::Result<Vec<String>> {
        let mut ids = Vec::new();
        for entry in fs::read_dir(self.0.join(kind.folder()))? {
            ids.extend(entry?.file_name().to_str().and_then(|id| Key::new(kind, id)).map(|key| key.id));
        }
        ids.sort_unstable();
        Ok(ids)
    }

    pub fn delete(&self, key: &Key) -> io::Result<()> {
        let folder = self.folder(key);
        if unless_missing(fs::remove_file(folder.join(RECORD)))?.is_some() {
            File::open(&folder)?.sync_all()?;
        }
        unless_missing(fs::remove_dir_all(folder)).map(drop)
    }

    fn folder(&self, key: &Key) -> PathBuf {
        self.0.join(key.kind.folder()).join(&key.id)
    }
}

fn remove_unfinished(folder: &Path) -> io::Result<()> {
    if !folder.join(RECORD).try_exists()? {
        return fs::remove_dir_all(folder);
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(b".tmp") {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

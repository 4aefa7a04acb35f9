//! The file that one incremental run leaves for the next: version 2 of GNU's format.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use command::{Error, Result};
use posix_fs::draft::Draft;

use super::{Folder, encode, mark};
use crate::tar::cannot;
use crate::time::Time;

const HEADER: &str = "GNU tar-1.34-2\n";

/// A folder as it was.
pub struct Known {
    pub name: Vec<u8>,
    pub identity: (u64, u64),
    pub contents: HashSet<Vec<u8>>,
}

#[derive(Default)]
pub struct Snapshot {
    /// When that run began; `None` if there was none.
    pub time: Option<Time>,
    pub folders: Vec<Known>,
}

impl Snapshot {
    pub fn read(path: &Path) -> Result<Self> {
        match fs::read(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(cannot("open", path, &error)),
            Ok(text) if !text.is_empty() => Self::parse(&text)
                .ok_or_else(|| Error::new(format!("{}: Bad incremental file format", path.display()))),
            _ => Ok(Self::default()),
        }
    }

    fn parse(text: &[u8]) -> Option<Self> {
        let (header, body) = text.split_at(text.iter().position(|&byte| byte == b'\n')? + 1);
        (header.starts_with(b"GNU tar-") && header.ends_with(b"-2\n")).then_some(())?;
        let number = |field: &[u8]| str::from_utf8(field).ok()?.parse::<i128>().ok();
        let mut fields = body.strip_suffix(b"\0")?.split(|&byte| byte == 0);
        let time = Some((number(fields.next()?)? as i64, number(fields.next()?)? as u32));
        let mut folders = Vec::new();
        // The first three fields say whether the folder is on NFS, and when it was changed.
        while let Some(device) = fields.nth(3) {
            let (identity, name) =
                ((number(device)? as u64, number(fields.next()?)? as u64), fields.next()?.into());
            let contents = fields.by_ref().map_while(|item| item.get(1..)).map(Vec::from).collect();
            fields.next().filter(|end| end.is_empty())?;
            folders.push(Known { name, identity, contents });
        }
        Some(Self { time, folders })
    }
}

/// Replaces the snapshot, in one step.
pub fn write(path: &Path, time: Time, folders: &[Folder]) -> io::Result<()> {
    let mut text = format!("{HEADER}{}\0{}\0", time.0, time.1).into_bytes();
    for Folder { name, metadata, contents, excluded, .. } in folders {
        write!(
            text,
            "0\0{}\0{}\0{}\0{}\0",
            metadata.mtime(),
            metadata.mtime_nsec(),
            metadata.dev(),
            metadata.ino()
        )?;
        // A file that was left out must count as new if a later run wants it.
        let is_known = |item: &&super::Item| item.0 != mark::SKIPPED || !excluded.contains(&item.1);
        let known: Vec<_> = contents.iter().filter(is_known).cloned().collect();
        text.extend([name, &b"\0"[..], &encode(&known), b"\0"].concat());
    }
    match fs::metadata(path) {
        Ok(found) if found.is_file() => {
            let mut draft = Draft::over(path)?;
            draft.write_all(&text).and_then(|()| draft.commit(None))
        }
        _ => fs::write(path, text),
    }
}

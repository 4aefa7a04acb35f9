//! Making the folders on disk as an incremental archive lists them.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use command::{OsStrExt, Result, quote};

use super::{decode, mark};
use crate::extraction::{Destination, has_dot_dot};
use crate::tar::listing::Listing;
use crate::tar::{Run, cannot};

fn remove(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

/// Repeats the renames in a list.
pub fn rename(run: &Run, destination: &Destination, list: &[u8]) {
    let (mut temporary, mut from) = (PathBuf::new(), PathBuf::new());
    for (mark, name) in
        decode(list).filter(|(mark, _)| [mark::TEMPORARY, mark::FROM, mark::TO].contains(mark))
    {
        let path: PathBuf =
            if name.is_empty() { temporary.clone() } else { command::path(name).components().collect() };
        let is_outside = !run.settings.keeps_absolute && (has_dot_dot(name) || path.is_absolute());
        let step = || {
            if is_outside || destination.confine(&path).is_err() {
                return Err(io::Error::other("It may be outside the target folder"));
            }
            // A folder that an earlier archive did not bring cannot be moved, and its files are then missing.
            if mark == mark::TO {
                from.symlink_metadata()?;
                if path.symlink_metadata().is_ok() && !from.starts_with(&path) {
                    remove(&path)?;
                }
                fs::create_dir_all(path.parent().unwrap_or(&path))?;
                fs::rename(&from, &path)?;
            }
            Ok(())
        };
        match (step(), mark) {
            (Err(error), _) => return run.fail(cannot("rename", &path, &error)),
            (_, mark::TEMPORARY) => temporary = posix_fs::draft::name_beside(&path.join("tar")),
            (_, mark::FROM) => from = path,
            _ => {}
        }
    }
}

/// Removes from `folder` what its list lacks, or has as another kind of file.
pub fn purge(run: &Run, listing: &mut Listing, folder: &Path, list: &[u8]) -> Result<()> {
    let marks: HashMap<_, _> = decode(list)
        .filter(|(mark, _)| [mark::PACKED, mark::SKIPPED, mark::FOLDER].contains(mark))
        .map(|(mark, name)| (name, mark))
        .collect();
    let mut entries = run
        .readable("open", folder.as_os_str().as_bytes(), command::list_directory(folder))
        .unwrap_or_default();
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    for (entry, kind) in entries {
        let stays = match marks.get(entry.as_bytes()).copied() {
            Some(mark::FOLDER) => kind.is_dir(),
            Some(mark::PACKED) => !kind.is_dir(),
            mark => mark.is_some(),
        };
        if !stays {
            let path = folder.join(entry);
            listing.note(format_args!("tar: Deleting {}", quote::text(&path)))?;
            remove(&path).unwrap_or_else(|error| run.fail(cannot("remove", &path, &error)));
        }
    }
    Ok(())
}

//! Putting one file or link in the place of another, so that a failure leaves the old one whole.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::Mode;
use crate::files::{Temporary, unique_name};

/// Makes `path`, which is no directory, a file or link with `data`.
pub fn replace(path: &Path, mode: Mode, data: &[u8]) -> io::Result<()> {
    if mode == Mode::LINK {
        let draft = draft_link(path, data)?;
        return fs::rename(&draft, path).inspect_err(|_| _ = fs::remove_file(&draft));
    }
    let replaced = Temporary::create(beside(path), mode.permissions()).and_then(|mut draft| {
        draft.write_all(data)?;
        draft.rename(path)
    });
    match (replaced, fs::symlink_metadata(path)) {
        (Err(error), Ok(old))
            if error.kind() == ErrorKind::StorageFull && old.is_file() && old.nlink() == 1 =>
        {
            overwrite(File::options().write(true).open(path).or(Err(error))?, mode, data)
        }
        (replaced, _) => replaced,
    }
}

/// If there is a link at `path`, checks that it could be made again. A mount refuses one that points out of it.
pub fn check_link(path: &Path) -> io::Result<()> {
    if !path.is_symlink() {
        return Ok(());
    }
    fs::remove_file(draft_link(path, crate::paths::bytes(&fs::read_link(path)?))?)
}

fn beside(path: &Path) -> PathBuf {
    path.with_file_name(unique_name("git-draft-"))
}

fn draft_link(path: &Path, target: &[u8]) -> io::Result<PathBuf> {
    let draft = beside(path);
    symlink(command::path(target), &draft).map(|()| draft)
}

/// For a disk with no room for a second copy. The part that needs room is written first.
fn overwrite(mut file: File, mode: Mode, data: &[u8]) -> io::Result<()> {
    let old = file.metadata()?;
    let (start, growth) = data.split_at(old.len().min(data.len() as u64) as usize);
    file.seek(SeekFrom::End(0))?;
    file.write_all(growth).inspect_err(|_| _ = file.set_len(old.len()))?;
    file.rewind()?;
    file.write_all(start)?;
    file.set_len(data.len() as u64)?;
    let plain = old.mode() & 0o666;
    let execute = if mode == Mode::EXECUTABLE { (plain & 0o444) >> 2 } else { 0 };
    file.set_permissions(Permissions::from_mode(plain | execute))
}

//! Putting something new in a file's place, so that the old file is whole if the new one cannot be made.

use std::cell::RefCell;
use std::fs::{self, File, Metadata, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Seek, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use command::Output;

const OWNER_WRITE: u32 = 0o200;

/// An unused name in the folder of `path`. It has no leading dot, since a mount may hide such names.
pub fn name_beside(path: &Path) -> PathBuf {
    path.with_file_name(format!("{}{:016x}", command::program_name(), RandomState::new().hash_one(path)))
}

/// Replaces what is at `target`, in one step, with the link or FIFO that `create` makes at the path it is given.
pub fn replace(target: &Path, create: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let temporary = name_beside(target);
    create(&temporary)?;
    let renamed = fs::rename(&temporary, target);
    // It is still there if that failed, or if both names were links to one file.
    let _ = fs::remove_file(&temporary);
    renamed
}

/// Gives `file` the owner of `model`. Only root can, and for anyone else that is no failure.
pub fn give_like(file: &File, model: &Metadata) {
    let _ = fchown(file, Some(model.uid()), Some(model.gid()));
}

/// New contents for a file. Dropping it abandons them.
///
/// They go to a file beside the old one, which is then renamed. If the disk has no room for both, they go over the old
/// contents instead, once it is certain that they fit.
pub struct Draft(Rc<RefCell<Contents>>);

struct Contents {
    target: PathBuf,
    mode: u32,
    /// The final length, if that is known.
    expected: Option<u64>,
    len: u64,
    place: Place,
}

enum Place {
    Beside(File, Temporary),
    /// Until they are all there. More than `room` bytes cannot fit.
    Memory {
        bytes: Vec<u8>,
        room: u64,
    },
    /// They are known to be no longer than the old contents, and there may be too many for memory.
    Target(File),
}

/// A name that is removed when this is dropped.
struct Temporary(PathBuf);

impl Drop for Temporary {
    fn drop(&mut self) {
        // It has been renamed, or an error is on its way out.
        let _ = fs::remove_file(&self.0);
    }
}

impl Draft {
    /// Starts contents for `target`, which is to get exactly `mode`. Give their length if it is known.
    pub fn new(target: &Path, mode: u32, len: Option<u64>) -> io::Result<Self> {
        let (name, place) = (name_beside(target), Place::Memory { bytes: Vec::new(), room: 0 });
        let mut contents = Contents { target: target.into(), mode, expected: len, len: 0, place };
        match File::options().read(true).write(true).create_new(true).mode(0o600).open(&name) {
            Ok(file) => contents.place = Place::Beside(file, Temporary(name)),
            Err(error) => contents.do_without_room(error)?,
        }
        Ok(Self(Rc::new(RefCell::new(contents))))
    }

    /// As [`Self::new`], for an edit: the file keeps its owner, if this process may give it away.
    pub fn editing(target: &Path, mode: u32, len: Option<u64>) -> io::Result<Self> {
        let draft = Self::new(target, mode, len)?;
        if let (Place::Beside(file, _), Ok(old)) = (&draft.0.borrow().place, target.metadata()) {
            give_like(file, &old);
        }
        Ok(draft)
    }

    /// Starts contents that are to be written over those of `target`, so that its other names get them too.
    pub fn over(target: &Path) -> io::Result<Self> {
        let mode = File::options().write(true).open(target)?.metadata()?.mode();
        let place = Place::Memory { bytes: Vec::new(), room: u64::MAX };
        Ok(Self(Rc::new(RefCell::new(Contents {
            target: target.into(),
            mode,
            expected: None,
            len: 0,
            place,
        }))))
    }

    /// A buffered way to write. Flush it before committing.
    pub fn output(&self) -> Output {
        Output::to(Box::new(Self(self.0.clone())))
    }

    /// Adds `count` zeros, as a hole if it can.
    pub fn skip(&mut self, count: u64) -> io::Result<()> {
        let mut contents = self.0.borrow_mut();
        let end = contents.len + count;
        if matches!(&contents.place, Place::Beside(file, _) if file.set_len(end).is_ok()) {
            contents.len = end;
            return Ok(());
        }
        drop(contents);
        io::copy(&mut io::Read::take(io::repeat(0), count), self).map(drop)
    }

    /// Puts the contents in place. The old file is renamed to `backup`, if that is given.
    pub fn commit(self, backup: Option<&Path>) -> io::Result<()> {
        let contents = self.0.borrow();
        let (target, permissions) = (&contents.target, Permissions::from_mode(contents.mode & 0o7777));
        match (&contents.place, backup) {
            (Place::Beside(file, Temporary(name)), _) => {
                file.set_permissions(permissions)?;
                backup.map_or(Ok(()), |backup| fs::rename(target, backup))?;
                fs::rename(name, target)
                    .inspect_err(|_| drop(backup.map(|backup| fs::rename(backup, target))))
            }
            (_, Some(_)) => Err(no_room()),
            (Place::Memory { bytes, .. }, None) => {
                let file = open_to_overwrite(target)?;
                overwrite(&file, bytes)?;
                file.set_permissions(permissions)
            }
            (Place::Target(file), None) => file.set_len(contents.len).and(file.set_permissions(permissions)),
        }
    }
}

impl Write for Draft {
    fn write(&mut self, new: &[u8]) -> io::Result<usize> {
        let contents = &mut *self.0.borrow_mut();
        let count = match contents.add(new) {
            Err(error) if matches!(contents.place, Place::Beside(..)) => {
                contents.do_without_room(error)?;
                contents.add(new)?
            }
            added => added?,
        };
        contents.len += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Contents {
    fn add(&mut self, new: &[u8]) -> io::Result<usize> {
        match &mut self.place {
            Place::Beside(file, _) | Place::Target(file) => file.write_at(new, self.len),
            Place::Memory { bytes, room } => {
                if self.len + new.len() as u64 > *room || bytes.try_reserve(new.len()).is_err() {
                    return Err(no_room());
                }
                bytes.extend_from_slice(new);
                Ok(new.len())
            }
        }
    }

    /// Gives up the file beside the target, if `error` is a full disk and the target's own room can be used.
    fn do_without_room(&mut self, error: io::Error) -> io::Result<()> {
        /// A write that was refused may have been this far from filling the disk.
        const SLACK: u64 = 1 << 20;
        let has_own_room =
            |old: &fs::Metadata| old.is_file() && old.nlink() == 1 && old.blocks() * 512 >= old.len();
        let old = match fs::symlink_metadata(&self.target) {
            Ok(old) if error.kind() == ErrorKind::StorageFull && has_own_room(&old) => old,
            _ => return Err(error),
        };
        if self.expected.is_some_and(|len| len <= old.len()) {
            let mut target = open_to_overwrite(&self.target)?;
            if let Place::Beside(file, _) = &mut self.place {
                file.rewind()?;
                io::copy(file, &mut target)?;
            }
            self.place = Place::Target(target);
            return Ok(());
        }
        let mut bytes = Vec::new();
        if let Place::Beside(file, _) = &self.place {
            let len = usize::try_from(self.len).ok().filter(|&len| bytes.try_reserve(len).is_ok());
            bytes.resize(len.ok_or(error)?, 0);
            file.read_exact_at(&mut bytes, 0)?;
        }
        self.place = Place::Memory { bytes, room: old.len() + self.len + SLACK };
        Ok(())
    }
}

/// Opens a file that could be replaced whatever its mode.
fn open_to_overwrite(path: &Path) -> io::Result<File> {
    let (open, old) = (|| File::options().write(true).open(path), fs::metadata(path)?.permissions());
    if old.mode() & OWNER_WRITE != 0 {
        return open();
    }
    fs::set_permissions(path, Permissions::from_mode(old.mode() | OWNER_WRITE))?;
    let opened = open();
    fs::set_permissions(path, old).and(opened)
}

/// Writes what lies past the old end first, since only that can find the disk full.
fn overwrite(file: &File, bytes: &[u8]) -> io::Result<()> {
    let old_len = file.metadata()?.len();
    let (within, past) = bytes.split_at(old_len.min(bytes.len() as u64) as usize);
    file.write_all_at(past, old_len).inspect_err(|_| drop(file.set_len(old_len)))?;
    file.write_all_at(within, 0)?;
    file.set_len(bytes.len() as u64)
}

fn no_room() -> io::Error {
    io::Error::new(ErrorKind::StorageFull, "No space left on device")
}

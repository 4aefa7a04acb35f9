//! Open directories, and listing them.
//!
//! WASI resumes a listing by position, and the file system by name. Resuming by name is what lets a program
//! delete entries as it lists them, so an open directory remembers the names around its position.

use std::collections::VecDeque;
use std::io::SeekFrom;
use std::ops::ControlFlow;
use std::task::Poll;

use parking_lot::Mutex;
use wentle_abi::Errno;
use wentle_abi::fs::{FileType, NAME_MAX, Stat};
use wentle_vfs::{Node, Vfs};

use super::{FileKind, Read, Write};
use crate::wait::Waiter;
use crate::{Fd, Result};

/// How many entries are fetched at once.
const BATCH: usize = 64;

/// One entry of a listing.
pub struct DirItem {
    /// The name alone.
    pub name: Vec<u8>,
    /// Its inode number.
    pub ino: u64,
    /// What it names.
    pub file_type: FileType,
}

pub(crate) struct Directory {
    pub node: Node,
    cursor: Mutex<Cursor>,
}

#[derive(Default)]
struct Cursor {
    /// The position of the first of `ahead`.
    position: u64,
    ahead: VecDeque<DirItem>,
    /// The last name fetched.
    after: Option<Vec<u8>>,
    exhausted: bool,
}

impl Directory {
    pub fn new(node: Node) -> Self {
        Self { node, cursor: Mutex::default() }
    }

    /// Shows `visit` the entries from `position` on, `.` and `..` first, each with the position after it.
    /// The entry at which `visit` breaks is not consumed. `open_fds` supplies the entries of `/dev/fd`.
    pub fn list(
        &self,
        vfs: &Vfs,
        open_fds: impl Fn() -> Vec<Fd>,
        position: u64,
        mut visit: impl FnMut(&DirItem, u64) -> ControlFlow<()>,
    ) -> Result<()> {
        let cursor = &mut *self.cursor.lock();
        if position == 0 || position < cursor.position {
            *cursor = Cursor::default();
        }
        loop {
            if cursor.ahead.is_empty() && !cursor.exhausted {
                self.fetch(vfs, &open_fds, cursor)?;
            }
            let Some(item) = cursor.ahead.front() else { return Ok(()) };
            if cursor.position >= position && visit(item, cursor.position + 1).is_break() {
                return Ok(());
            }
            cursor.ahead.pop_front();
            cursor.position += 1;
        }
    }

    fn fetch(&self, vfs: &Vfs, open_fds: impl Fn() -> Vec<Fd>, cursor: &mut Cursor) -> Result<()> {
        let node = &self.node;
        if cursor.position == 0 {
            let own = vfs.stat(node)?.ino;
            let parent = match vfs.as_root().lookup_stat(node, b"..", false) {
                Ok((_, Some(parent))) => parent.ino,
                _ => own,
            };
            let item =
                |name: &[u8], ino| DirItem { name: name.to_vec(), ino, file_type: FileType::Directory };
            cursor.ahead.extend([item(b".", own), item(b"..", parent)]);
            if node.holds_own_descriptors() {
                let item =
                    |fd: Fd| DirItem { name: fd.to_string().into(), ino: 1, file_type: FileType::Symlink };
                cursor.ahead.extend(open_fds().into_iter().take(BATCH).map(item));
            }
            return Ok(());
        }
        let entries = vfs.read_dir(node, cursor.after.as_deref(), BATCH)?;
        cursor.exhausted = entries.len() < BATCH;
        cursor.after = entries.last().map(|entry| entry.name.clone());
        let items =
            entries.into_iter().map(|it| DirItem { name: it.name, ino: it.ino, file_type: it.file_type });
        cursor.ahead.extend(items);
        Ok(())
    }
}

impl FileKind for Directory {
    fn file_type(&self) -> FileType {
        FileType::Directory
    }

    fn stat(&self, vfs: &Vfs) -> Result<Stat> {
        vfs.stat(&self.node)
    }

    fn link_target(&self, vfs: &Vfs) -> Result<Vec<u8>> {
        vfs.path_of(&self.node)
    }

    fn read(&self, _: &mut [u8], _: &mut Read, _: Waiter) -> Poll<Result<usize>> {
        Poll::Ready(Err(Errno::EISDIR))
    }

    fn write(&self, _: &[u8], _: &Write, _: Waiter) -> Poll<Result<usize>> {
        Poll::Ready(Err(Errno::EBADF))
    }

    fn node(&self) -> Option<Node> {
        Some(self.node.clone())
    }

    fn seek(&self, _: SeekFrom) -> Result<u64> {
        Err(Errno::EBADF)
    }

    fn sync(&self) -> Result<()> {
        Ok(())
    }

    /// The most that its cursor holds.
    fn extra_bytes(&self) -> u64 {
        (BATCH * (NAME_MAX + size_of::<DirItem>())) as u64
    }
}

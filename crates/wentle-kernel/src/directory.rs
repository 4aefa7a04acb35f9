//! Listing an open directory.
//!
//! WASI resumes a listing by position, and the file system by name. Resuming by name is what lets a program
//! delete entries as it lists them, so an open directory remembers the names around its position.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use parking_lot::Mutex;
use wentle_abi::Errno;
use wentle_abi::fs::{FileType, NAME_MAX};
use wentle_vfs::{Lookup, Node};

use crate::file::Object;
use crate::{Fd, Process, Result};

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
    /// The most that a cursor holds.
    pub const BYTES: u64 = (BATCH * (NAME_MAX + size_of::<DirItem>())) as u64;

    pub fn new(node: Node) -> Self {
        Self { node, cursor: Mutex::default() }
    }
}

impl Process {
    /// Shows `visit` the entries from `position` on, `.` and `..` first, each with the position after it.
    /// The entry at which `visit` breaks is not consumed.
    pub fn read_dir(
        &self,
        fd: Fd,
        position: u64,
        mut visit: impl FnMut(&DirItem, u64) -> ControlFlow<()>,
    ) -> Result<()> {
        let file = self.file(fd)?;
        let Object::Directory(directory) = &file.object else { return Err(Errno::ENOTDIR) };
        let cursor = &mut *directory.cursor.lock();
        if position == 0 || position < cursor.position {
            *cursor = Cursor::default();
        }
        loop {
            if cursor.ahead.is_empty() && !cursor.exhausted {
                self.fetch(&directory.node, cursor)?;
            }
            let Some(item) = cursor.ahead.front() else { return Ok(()) };
            if cursor.position >= position && visit(item, cursor.position + 1).is_break() {
                return Ok(());
            }
            cursor.ahead.pop_front();
            cursor.position += 1;
        }
    }

    fn fetch(&self, node: &Node, cursor: &mut Cursor) -> Result<()> {
        let vfs = self.kernel.vfs();
        if cursor.position == 0 {
            let own = vfs.stat(node)?.ino;
            let parent = match vfs.lookup(node, b"..", false) {
                Ok(Lookup::Node(parent)) => vfs.stat(&parent)?.ino,
                _ => own,
            };
            let item =
                |name: &[u8], ino| DirItem { name: name.to_vec(), ino, file_type: FileType::Directory };
            cursor.ahead.extend([item(b".", own), item(b"..", parent)]);
            if let Ok(Lookup::Descriptor(_)) = vfs.lookup(node, b"0", false) {
                let item =
                    |fd: Fd| DirItem { name: fd.to_string().into(), ino: 1, file_type: FileType::Symlink };
                cursor.ahead.extend(self.open_fds().into_iter().take(BATCH).map(item));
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

//! Writing a snapshot.

use std::collections::HashMap;
use std::io::{self, Write};

use wentle_abi::fs::USER_ID;

use super::frames::FrameWriter;
use super::tag;
use crate::memory::{Body, Contents, Dir, Inode, ROOT_INO, Table};
use crate::{Vfs, access};

impl Vfs {
    /// Writes the files in memory, as they are at this instant, and `state`, which is the caller's business.
    /// The sandbox can carry on meanwhile.
    ///
    /// Mounts are grants and are left out. So are the unapplied changes in `cow` mounts, which mean nothing
    /// without their host folders: [`apply`](Self::apply) them or [write a patch](Self::write_patch).
    pub fn snapshot(&self, state: &[u8], output: impl Write) -> io::Result<()> {
        let table = self.memory.tree.lock().table.clone();
        let mut frames = FrameWriter::start(output)?;
        frames.put(&(state.len() as u64).to_le_bytes())?;
        frames.put(state)?;
        let numbers = HashMap::from([(ROOT_INO, 0)]);
        let mut writer = Writer { frames, table: &table, image: self.image.table(), numbers };
        let mut pending = vec![(ROOT_INO, true)];
        while let Some((dir, is_merged)) = pending.pop() {
            writer.write_entries(dir, is_merged, &mut pending)?;
        }
        writer.frames.put(&[tag::END])?;
        writer.frames.finish()
    }
}

struct Writer<'a, W> {
    frames: FrameWriter<W>,
    table: &'a Table,
    image: &'a Table,
    /// The number that each inode written so far has in the snapshot.
    numbers: HashMap<u64, u64>,
}

impl<W: Write> Writer<'_, W> {
    /// Writes what a directory holds; if it is merged with the image's, only the differences.
    fn write_entries(&mut self, dir: u64, is_merged: bool, pending: &mut Vec<(u64, bool)>) -> io::Result<()> {
        let Self { table, image, .. } = *self;
        let Ok(holder @ Inode { body: Body::Dir(Dir { entries, .. }), .. }) = table.inode(dir) else {
            return Ok(());
        };
        let in_image = image.dir(dir).filter(|_| is_merged).map(|dir| &dir.entries);
        for name in in_image.into_iter().flat_map(|entries| entries.keys()) {
            if !entries.contains_key(name) {
                self.put_place(tag::REMOVED, dir, name)?;
            }
        }
        for (name, entry) in entries {
            let Some((ino, inode)) = entry.ino().and_then(|ino| Some((ino, table.inodes.get(&ino)?))) else {
                continue;
            };
            let is_in_place = in_image.and_then(|entries| entries.get(name)) == Some(entry);
            let is_among_roots = !access::is_users_to_fill(holder);
            // Only mounting makes anything for root, and it will do so again.
            let is_mount_point = !is_in_place && is_among_roots && inode.uid != USER_ID;
            if is_mount_point || is_in_place && !self.has_changed(ino) {
                continue;
            }
            self.write_entry(dir, name, (ino, inode), is_in_place || is_among_roots)?;
            if inode.as_dir().is_some() {
                pending.push((ino, is_in_place));
            }
        }
        Ok(())
    }

    /// Whether an inode of the image, or anything below it, has changed. Recurses no deeper than the image.
    fn has_changed(&self, ino: u64) -> bool {
        let (Ok(now), Ok(original)) = (self.table.inode(ino), self.image.inode(ino)) else { return true };
        let mut children = original.as_dir().into_iter().flat_map(|dir| dir.entries.values());
        now.ctime != original.ctime
            || children.any(|entry| entry.ino().is_some_and(|ino| self.has_changed(ino)))
    }

    fn write_entry(
        &mut self,
        dir: u64,
        name: &[u8],
        (ino, inode): (u64, &Inode),
        merges: bool,
    ) -> io::Result<()> {
        if let Some(&number) = self.numbers.get(&ino) {
            self.put_place(tag::HARD_LINK, dir, name)?;
            return self.frames.put(&number.to_le_bytes());
        }
        let tag = match inode.body {
            Body::Dir(_) if merges => tag::MERGED_DIR,
            Body::Dir(_) => tag::DIR,
            Body::File(_) => tag::FILE,
            Body::Symlink(_) => tag::SYMLINK,
            Body::Fifo => tag::FIFO,
            Body::Device(_) | Body::HostFile { .. } | Body::HostSpecial(_) => return Ok(()),
        };
        self.put_place(tag, dir, name)?;
        self.numbers.insert(ino, self.numbers.len() as u64);
        self.frames.put(&(inode.mode as u16).to_le_bytes())?;
        for time in [inode.atime, inode.mtime, inode.ctime] {
            self.frames.put(&time.seconds.to_le_bytes())?;
            self.frames.put(&(time.nanos as u32).to_le_bytes())?;
        }
        match &inode.body {
            Body::File(contents) => self.put_contents(contents),
            Body::Symlink(target) => self.put_string(target),
            _ => Ok(()),
        }
    }

    fn put_place(&mut self, tag: u8, dir: u64, name: &[u8]) -> io::Result<()> {
        self.frames.put(&[tag])?;
        self.frames.put(&self.numbers[&dir].to_le_bytes())?;
        self.put_string(name)
    }

    fn put_string(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.frames.put(&(bytes.len() as u32).to_le_bytes())?;
        self.frames.put(bytes)
    }

    fn put_contents(&mut self, contents: &Contents) -> io::Result<()> {
        self.frames.put(&contents.len().to_le_bytes())?;
        self.frames.put(&(contents.extent_count() as u64).to_le_bytes())?;
        contents.extents().try_for_each(|(offset, bytes)| {
            self.frames.put(&offset.to_le_bytes())?;
            self.put_string(bytes)
        })
    }
}

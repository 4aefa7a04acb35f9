//! Writing a snapshot.

use std::collections::HashMap;
use std::io::{self, Write};

use wentle_abi::fs::USER_ID;

use super::frames::FrameWriter;
use super::tag;
use crate::memory::{Body, Dir, Entry, Inode, Layer, ROOT_INO, Table};
use crate::{Vfs, access};

impl Vfs {
    /// Writes the files in memory, the views of `cow` mounts, and `state`, which is the caller's business. The
    /// sandbox can carry on meanwhile. Mounts themselves are grants, and are left out.
    pub fn snapshot(&self, state: &[u8], output: impl Write) -> io::Result<()> {
        self.save(true, state, output)
    }

    /// As [`Self::snapshot`], but with the views alone.
    pub fn snapshot_views(&self, output: impl Write) -> io::Result<()> {
        self.save(false, b"", output)
    }

    fn save(&self, with_files: bool, state: &[u8], output: impl Write) -> io::Result<()> {
        let copy = |layer: &Layer| layer.tree.lock().table.clone();
        // A file that is being moved between two mounts is in at least one of the copies.
        let names = self.names.lock();
        let files = if with_files { copy(&self.memory) } else { self.image.table().clone() };
        let mut views = Vec::from_iter(self.views().map(|view| (view, copy(view.layer))));
        drop(names);
        views.retain(|(_, table)| table.revision > 0);

        let mut frames = FrameWriter::start(output)?;
        frames.put(&(state.len() as u64).to_le_bytes())?;
        frames.put(state)?;
        Writer::write_tree(&mut frames, &files, Some(self.image.table()))?;
        frames.put(&(views.len() as u32).to_le_bytes())?;
        for (view, table) in &views {
            frames.put_string(view.guest_path)?;
            frames.put(&[self.has_changes(*view, table).into()])?;
            frames.put_attributes(&table.inodes[&ROOT_INO])?;
            Writer::write_tree(&mut frames, table, None)?;
            frames.put_ledger(&table.ledger)?;
        }
        frames.finish()
    }
}

struct Writer<'a, W> {
    frames: &'a mut FrameWriter<W>,
    table: &'a Table,
    /// What the table is a difference from, unless it is a view.
    image: Option<&'a Table>,
    /// The number that each inode written so far has in the snapshot.
    numbers: HashMap<u64, u64>,
}

impl<'a, W: Write> Writer<'a, W> {
    fn write_tree(
        frames: &'a mut FrameWriter<W>,
        table: &'a Table,
        image: Option<&'a Table>,
    ) -> io::Result<()> {
        let mut writer = Self { frames, table, image, numbers: HashMap::from([(ROOT_INO, 0)]) };
        let mut pending = vec![(ROOT_INO, true)];
        while let Some((dir, is_merged)) = pending.pop() {
            writer.write_entries(dir, is_merged, &mut pending)?;
        }
        writer.frames.put(&[tag::END])
    }

    /// Writes what a directory holds; if it is merged with the image's, only the differences.
    fn write_entries(&mut self, dir: u64, is_merged: bool, pending: &mut Vec<(u64, bool)>) -> io::Result<()> {
        let Self { table, image, .. } = *self;
        let holder = table.load(dir);
        let Ok(holder @ Inode { body: Body::Dir(Dir { entries, .. }), .. }) = holder.as_deref() else {
            return Ok(());
        };
        let in_image = image.filter(|_| is_merged).and_then(|image| image.load(dir).ok());
        let in_image = in_image.as_deref().and_then(Inode::as_dir).map(|dir| &dir.entries);
        for name in in_image.into_iter().flat_map(|entries| entries.keys()) {
            if !entries.contains_key(name) {
                self.put_place(tag::REMOVED, dir, name)?;
            }
        }
        for (name, entry) in entries {
            let is_in_place = in_image.and_then(|entries| entries.get(name)) == Some(entry);
            if is_in_place && entry.ino().is_some_and(|ino| !self.has_changed(ino)) {
                continue;
            }
            let Some((ino, inode)) = entry.ino().and_then(|ino| Some((ino, table.load(ino).ok()?))) else {
                self.put_place(tag::REMOVED, dir, name)?;
                continue;
            };
            // A socket is of no use without its process. All that lasts is that it took another file's name.
            if matches!(inode.body, Body::Socket) {
                if matches!(entry, Entry::Covering(_)) || in_image.is_some_and(|it| it.contains_key(name)) {
                    self.put_place(tag::REMOVED, dir, name)?;
                }
                continue;
            }
            let is_among_roots = !access::is_users_to_fill(holder);
            // Only mounting makes anything for root, and it will do so again.
            let is_mount_point = !is_in_place && is_among_roots && inode.uid != USER_ID;
            if is_mount_point {
                continue;
            }
            let shows_host = inode.as_dir().is_some_and(|dir| dir.host_path.is_some());
            self.write_entry(dir, name, (ino, &inode), is_in_place || is_among_roots || shows_host)?;
            if inode.as_dir().is_some() {
                pending.push((ino, is_in_place));
            }
        }
        Ok(())
    }

    /// Whether an inode of the image, or anything below it, has changed. Recurses no deeper than the image.
    fn has_changed(&self, ino: u64) -> bool {
        if self.table.packed(ino).is_some() {
            return false;
        }
        let original = self.image.and_then(|image| image.load(ino).ok());
        let (Ok(now), Some(original)) = (self.table.inode(ino), original) else { return true };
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
            Body::Socket | Body::Device(_) | Body::HostFile { .. } | Body::HostSpecial(_) => return Ok(()),
        };
        self.put_place(tag, dir, name)?;
        self.numbers.insert(ino, self.numbers.len() as u64);
        self.frames.put_attributes(inode)?;
        match &inode.body {
            Body::File(contents) => self.frames.put_contents(contents),
            Body::Symlink(target) => self.frames.put_string(target),
            _ => Ok(()),
        }
    }

    fn put_place(&mut self, tag: u8, dir: u64, name: &[u8]) -> io::Result<()> {
        self.frames.put(&[tag])?;
        self.frames.put(&self.numbers[&dir].to_le_bytes())?;
        self.frames.put_string(name)
    }
}

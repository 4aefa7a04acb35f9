//! Writing a snapshot.

use std::collections::HashMap;
use std::io::{self, Write};

use super::frames::FrameWriter;
use super::tag;
use crate::Vfs;
use crate::memory::{Body, Dir, Entry, Inode, Layer, ROOT_INO, Table};

const OTHERS_WRITE: u32 = 0o002;

impl Vfs {
    /// Writes the files in memory, the views of `cow` mounts, the owners in `rw` ones, and `state`, which is the caller's business. The
    /// sandbox can carry on meanwhile. Mounts themselves are grants, and are left out.
    pub fn snapshot(&self, state: &[u8], output: impl Write) -> io::Result<()> {
        self.save(true, state, FrameWriter::start(output)?)
    }

    /// As [`Self::snapshot`] without a state, as two streams that change little when the files do.
    pub fn snapshot_split<W: Write>(&self, tree: W, contents: W) -> io::Result<()> {
        self.save(true, b"", FrameWriter::start_split(tree, contents)?)
    }

    /// As [`Self::snapshot`], but without the files in memory.
    pub fn snapshot_views(&self, output: impl Write) -> io::Result<()> {
        self.save(false, b"", FrameWriter::start(output)?)
    }

    fn save(&self, with_files: bool, state: &[u8], mut frames: FrameWriter<impl Write>) -> io::Result<()> {
        let copy = |layer: &Layer| layer.tree.lock().table.clone();
        // A file that is being moved between two mounts is in at least one of the copies.
        let names = self.names.lock();
        let files = if with_files { copy(&self.memory) } else { self.image.table().clone() };
        let mut views = Vec::from_iter(self.views().map(|view| (view, copy(view.layer))));
        let mounts = self.mounts.iter().filter_map(|mount| Some((&mount.guest_path, mount.as_host()?)));
        let mut owners =
            Vec::from_iter(mounts.map(|(path, mount)| (path, mount.owners.lock().by_path.clone())));
        drop(names);
        owners.retain(|(_, by_path)| !by_path.is_empty());
        views.retain(|(_, table)| table.revision > 0);

        frames.put(&(state.len() as u64).to_le_bytes())?;
        frames.put(state)?;
        Writer::write_tree(&mut frames, &files, Some(self.image.table()))?;
        frames.put_mode(files.inodes[&ROOT_INO].mode)?;
        frames.put_owner(files.inodes[&ROOT_INO].owner)?;
        frames.put(&(views.len() as u32).to_le_bytes())?;
        for (view, table) in &views {
            frames.put_string(view.guest_path)?;
            frames.put(&[self.has_changes(*view, table).into()])?;
            frames.put_owner(view.folder.owner())?;
            frames.put_attributes(&table.inodes[&ROOT_INO])?;
            Writer::write_tree(&mut frames, table, None)?;
            frames.put_ledger(&table.ledger)?;
        }
        frames.put(&(owners.len() as u32).to_le_bytes())?;
        for (guest_path, by_path) in &owners {
            frames.put_string(guest_path)?;
            frames.put_owners(by_path)?;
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
        writer.write_xattrs(&table.inodes[&ROOT_INO])?;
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
        let is_system_dir = image.is_some() && holder.owner.is_root() && holder.mode & OTHERS_WRITE == 0;
        for (name, entry) in entries {
            let original = in_image.and_then(|entries| entries.get(name));
            let is_in_place = original == Some(entry);
            if is_in_place && entry.ino().is_some_and(|ino| !self.has_changed(ino)) {
                continue;
            }
            let Some((ino, inode)) = entry.ino().and_then(|ino| Some((ino, table.load(ino).ok()?))) else {
                self.put_place(tag::REMOVED, dir, name)?;
                continue;
            };
            // A socket is of no use without its process. All that lasts is that it took another file's name.
            if matches!(inode.body, Body::Socket) {
                if matches!(entry, Entry::Covering(_)) || original.is_some() {
                    self.put_place(tag::REMOVED, dir, name)?;
                }
                continue;
            }
            if is_system_dir && self.leads_only_to_mounts(ino) {
                continue;
            }
            let shows_host = inode.as_dir().is_some_and(|dir| dir.host_path.is_some());
            // A later image may have a directory of that name, whose files must not be lost.
            let is_added = is_system_dir && original.is_none();
            self.write_entry(dir, name, (ino, &inode), is_in_place || is_added || shows_host)?;
            if inode.as_dir().is_some() {
                pending.push((ino, is_in_place));
            }
        }
        Ok(())
    }

    /// Whether mounting made all of it, and so will again. Recurses no deeper than a mount point's path.
    fn leads_only_to_mounts(&self, ino: u64) -> bool {
        self.table.dir(ino).filter(|dir| dir.is_for_mount).is_some_and(|dir| {
            dir.entries.values().all(|entry| entry.ino().is_some_and(|ino| self.leads_only_to_mounts(ino)))
        })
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
            Body::File(contents) => self.frames.put_contents(contents)?,
            Body::Symlink(target) => self.frames.put_string(target)?,
            _ => {}
        }
        self.write_xattrs(inode)
    }

    fn write_xattrs(&mut self, inode: &Inode) -> io::Result<()> {
        inode.xattrs.iter().try_for_each(|(name, value)| {
            self.frames.put(&[tag::XATTR])?;
            self.frames.put_string(name)?;
            self.frames.put_string(value)
        })
    }

    fn put_place(&mut self, tag: u8, dir: u64, name: &[u8]) -> io::Result<()> {
        self.frames.put(&[tag])?;
        self.frames.put_parent(self.numbers[&dir])?;
        self.frames.put_string(name)
    }
}

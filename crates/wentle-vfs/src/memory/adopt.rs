//! Taking a host file into a layer so that it can be changed there.

use wentle_abi::Errno;
use wentle_abi::fs::{FileType, Stat, USER_ID};

use super::contents::CHUNK_SIZE;
use super::table::{Entry, Origin};
use super::{Body, Bytes, Contents, Dir, Inode, ROOT_INO, Table, Tree};
use crate::host::Folder;
use crate::quota::Account;
use crate::{Result, path};

impl Table {
    /// A table that holds only the top of `folder`.
    pub(super) fn over(folder: &Folder) -> Result<Self> {
        let top = Bytes::default();
        let stat = folder.stat(&top)?;
        let root = mirror(folder, &top, &stat)?;
        let origin = Origin::new(ROOT_INO, &root, &stat);
        let mut table = Self::with_root(root);
        table.origins.insert_mut(top, origin);
        Ok(table)
    }
}

impl Tree {
    /// Adopts the host's file at `path`, and the folders above it. Its bytes stay on the host.
    pub(super) fn adopt(&mut self, folder: &Folder, path: &[u8]) -> Result<()> {
        let mut missing = Vec::new();
        let mut ancestor = path;
        while !self.table.origins.contains_key(ancestor) {
            missing.push(ancestor);
            ancestor = path::split(ancestor).0;
        }
        missing.into_iter().rev().try_for_each(|path| self.adopt_one(folder, path.into()))
    }

    fn adopt_one(&mut self, folder: &Folder, path: Bytes) -> Result<()> {
        let (parent_path, name) = path::split(&path);
        let (parent, ino) = (self.table.host_ino(parent_path), self.table.host_ino(&path));
        let stat = folder.stat(&path)?;
        let mut inode = mirror(folder, &path, &stat)?;

        // Only a change on the host, since the file was found, can have taken its place away.
        let Inode { nlink: 1.., body: Body::Dir(dir), .. } = self.table.inode_mut(parent)? else {
            return Err(Errno::ENOENT);
        };
        if dir.entries.contains_key(name) {
            return Err(Errno::ENOENT);
        }
        self.account.charge(inode.own_cost() + Entry::cost(name) + Origin::cost(&path))?;
        let name = Bytes::from(name);
        if let Body::Dir(child) = &mut inode.body {
            child.parent = Some((parent, name.clone()));
        }
        dir.entries.insert_mut(name, Entry::Covering(ino));
        self.table.origins.insert_mut(path, Origin::new(ino, &inode, &stat));
        self.table.inodes.insert_mut(ino, inode);
        Ok(())
    }

    /// Brings an adopted file's bytes into memory, or none of them if they are about to be thrown away.
    pub(super) fn copy_up(&mut self, folder: &Folder, ino: u64, keep_bytes: bool) -> Result<()> {
        let inode = self.table.inode_mut(ino)?;
        let Body::HostFile { path, .. } = &inode.body else { return Ok(()) };
        let mut contents = Contents::default();
        if keep_bytes && let Err(errno) = load(folder, path, &mut contents, &mut self.account) {
            self.account.refund(contents.cost());
            return Err(errno);
        }
        inode.body = Body::File(contents);
        Ok(())
    }
}

/// An inode that stands for the host's file at `path`.
pub(crate) fn mirror(folder: &Folder, path: &Bytes, stat: &Stat) -> Result<Inode> {
    let body = match stat.file_type() {
        FileType::Directory => Body::Dir(Dir { host_path: Some(path.clone()), ..Dir::default() }),
        FileType::Regular => Body::HostFile { path: path.clone(), size: stat.size },
        FileType::Symlink => Body::Symlink(folder.dir().read_link(path)?.into()),
        special => Body::HostSpecial(special),
    };
    let Stat { atime, mtime, ctime, .. } = *stat;
    Ok(Inode { mode: stat.permissions(), uid: USER_ID, nlink: 1, atime, mtime, ctime, body })
}

fn load(folder: &Folder, path: &[u8], contents: &mut Contents, account: &mut Account) -> Result<()> {
    let file = folder.open_to_read(path)?;
    let mut buffer = vec![0; CHUNK_SIZE];
    loop {
        match file.read_at(&mut buffer, contents.len())? {
            0 => return Ok(()),
            count => contents.write_all(&buffer[..count], contents.len(), account)?,
        }
    }
}

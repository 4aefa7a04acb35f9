//! Emptying a layer whose changes have been written to the host, without disturbing open handles.

use wentle_abi::fs::Stat;

use super::table::{Entry, Origin};
use super::{Body, Bytes, Dir, Inode, ROOT_INO, Table, Tree};
use crate::host::Folder;
use crate::{Result, path};

/// One name of the old table.
struct Placed {
    /// The index of the directory that holds it.
    parent: usize,
    path: Bytes,
    ino: u64,
    is_needed: bool,
}

impl Tree {
    /// Adopts the host files that have handles, so that [`Self::rebase`] can follow them wherever they move.
    pub(crate) fn adopt_pinned(&mut self, folder: &Folder) {
        let paths: Vec<Bytes> = self.pins.values().filter_map(|pin| pin.host_path.clone()).collect();
        for path in paths {
            // One that cannot be adopted goes stale, like any file that the host removes.
            _ = self.adopt(folder, &path);
        }
    }

    /// Forgets all but what has a handle, FIFOs (which the host never gets) and the directories above those.
    pub(crate) fn rebase(&mut self, folder: &Folder) -> Result<()> {
        let mut table = Table::over(folder)?;
        table.next_ino = self.table.next_ino;
        let placed = self.needed_names();
        for name in placed.iter().skip(1).filter(|name| name.is_needed) {
            // Further hard links are separate files on the host.
            if !table.inodes.contains_key(&name.ino) {
                let inode = self.table.inode(name.ino)?.clone();
                let on_host =
                    if matches!(inode.body, Body::Fifo) { None } else { Some(folder.stat(&name.path)?) };
                carry_over(&mut table, placed[name.parent].ino, name, inode, on_host)?;
            }
        }
        for (&ino, _) in self.pins.iter().filter(|(_, pin)| pin.is_unlinked) {
            table.inodes.insert_mut(ino, self.table.inode(ino)?.clone());
        }
        let inodes: u64 = table.inodes.values().map(Inode::total_cost).sum();
        let origins: u64 = table.origins.keys().map(|path| Origin::cost(path)).sum();
        let top = table.inode(ROOT_INO)?.own_cost() + Origin::cost(b"");
        self.account.set_balance(inodes + origins - top);
        self.table = table;
        Ok(())
    }

    /// Every name in the table, each after its parent.
    fn needed_names(&self) -> Vec<Placed> {
        let mut placed = vec![Placed { parent: 0, path: Bytes::default(), ino: ROOT_INO, is_needed: true }];
        let mut parent = 0;
        while let Some(Placed { path, ino, .. }) = placed.get(parent) {
            let dir_path = path.clone();
            for (name, entry) in self.table.dir(*ino).into_iter().flat_map(|dir| &dir.entries) {
                let Some(ino) = entry.ino() else { continue };
                let is_fifo = self.table.inode(ino).is_ok_and(|inode| matches!(inode.body, Body::Fifo));
                let is_needed = is_fifo || self.pins.contains_key(&ino);
                placed.push(Placed { parent, path: path::join(&dir_path, name).into(), ino, is_needed });
            }
            parent += 1;
        }
        for index in (1..placed.len()).rev() {
            let Placed { parent, is_needed, .. } = placed[index];
            placed[parent].is_needed |= is_needed;
        }
        placed
    }
}

fn carry_over(
    table: &mut Table,
    parent: u64,
    placed: &Placed,
    mut inode: Inode,
    on_host: Option<Stat>,
) -> Result<()> {
    let name = Bytes::from(path::split(&placed.path).1);
    inode.nlink = 1;
    match &mut inode.body {
        Body::Dir(dir) => {
            *dir = Dir {
                parent: Some((parent, name.clone())),
                host_path: Some(placed.path.clone()),
                ..Dir::default()
            };
        }
        Body::HostFile { path, .. } => *path = placed.path.clone(),
        _ => {}
    }
    let mut entry = Entry::Own(placed.ino);
    if let Some(stat) = on_host {
        inode.mode = stat.permissions();
        table.origins.insert_mut(placed.path.clone(), Origin::new(placed.ino, &inode, &stat));
        entry = Entry::Covering(placed.ino);
    }
    if let Body::Dir(dir) = &mut table.inode_mut(parent)?.body {
        dir.entries.insert_mut(name, entry);
    }
    table.inodes.insert_mut(placed.ino, inode);
    Ok(())
}

//! Changes to a [`Table`], each charged before it is made, so that a refusal leaves everything as it was.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::Occupied;
use std::sync::Arc;

use wentle_abi::Errno;
use wentle_abi::fs::Timestamp;

use super::table::Entry;
use super::{Body, Bytes, Inode, Map, Table};
use crate::quota::{Account, Quota};
use crate::{Result, Xattrs};

pub(crate) struct Tree {
    pub(crate) table: Table,
    pub(crate) account: Account,
    /// The inodes that have handles, and so outlive their last name.
    pub(super) pins: BTreeMap<u64, Pin>,
}

#[derive(Default)]
pub(super) struct Pin {
    handles: usize,
    is_unlinked: bool,
}

impl Tree {
    pub(crate) fn new(table: Table, account: Account) -> Self {
        Self { table, account, pins: BTreeMap::new() }
    }

    /// A copy without handles, and so without the files that only handles keep.
    pub(super) fn fork(&self, quota: &Arc<Quota>) -> Self {
        let mut fork = Self::new(self.table.clone(), self.account.fork(quota));
        for (&ino, _) in self.pins.iter().filter(|(_, pin)| pin.is_unlinked) {
            fork.free(ino);
        }
        fork
    }

    /// Runs `change`, and undoes it if it fails. It must not fail after it has released an inode.
    pub(super) fn all_or_nothing(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (table, balance) = (self.table.clone(), self.account.balance());
        change(self).inspect_err(|_| {
            self.table = table;
            self.account.set_balance(balance);
        })
    }

    pub(super) fn pin(&mut self, ino: u64) {
        self.pins.entry(ino).or_default().handles += 1;
    }

    pub(super) fn unpin(&mut self, ino: u64) {
        let mut next = Some(ino);
        while let Some(ino) = next.take()
            && let Occupied(mut pin) = self.pins.entry(ino)
        {
            pin.get_mut().handles -= 1;
            if pin.get().handles == 0 && pin.remove().is_unlinked {
                next = self.parent_of(ino);
                self.free(ino);
            }
        }
    }

    /// Frees an inode that has no name, now or when its last handle goes.
    pub(super) fn release(&mut self, ino: u64) {
        let Some(pin) = self.pins.get_mut(&ino) else { return self.free(ino) };
        pin.is_unlinked = true;
        // A removed directory still has its `..`.
        if let Some(parent) = self.parent_of(ino) {
            self.pin(parent);
        }
    }

    fn parent_of(&self, dir: u64) -> Option<u64> {
        Some(self.table.dir(dir)?.parent.as_ref()?.0)
    }

    fn free(&mut self, ino: u64) {
        if let Ok(inode) = self.table.inode(ino) {
            self.account.refund(inode.total_cost());
            self.table.inodes.remove_mut(&ino);
        }
    }

    /// Adds an inode that has no name yet.
    pub(super) fn allocate(&mut self, inode: Inode) -> Result<u64> {
        self.account.charge(inode.own_cost())?;
        let ino = match inode.as_dir().and_then(|dir| dir.host_path.as_ref()) {
            Some(path) => self.table.host_ino(path),
            None => self.table.next_ino,
        };
        self.table.next_ino += 1;
        self.table.inodes.insert_mut(ino, inode);
        Ok(ino)
    }

    pub(crate) fn create(&mut self, dir: u64, name: &[u8], inode: Inode) -> Result<u64> {
        let now = inode.ctime;
        let ino = self.allocate(inode)?;
        self.link(dir, name, ino, now).inspect_err(|_| self.free(ino))?;
        Ok(ino)
    }

    /// Gives an inode a name that is not in use.
    pub(crate) fn link(&mut self, dir: u64, name: &[u8], ino: u64, now: Timestamp) -> Result<()> {
        self.reserve(dir, name)?;
        self.attach(dir, name, ino, now);
        Ok(())
    }

    /// Removes a name, if it is there.
    pub(crate) fn detach(&mut self, dir: u64, name: &[u8], now: Timestamp) {
        if let Some(ino) = self.take(dir, name, false, now) {
            self.release_if_unlinked(ino);
        }
    }

    pub(super) fn rename(&mut self, from: (u64, &[u8]), to: (u64, &[u8]), now: Timestamp) -> Result<()> {
        self.reserve(to.0, to.1)?;
        if let Some(replaced) = self.take(to.0, to.1, true, now) {
            self.release_if_unlinked(replaced);
        }
        if let Some(moved) = self.take(from.0, from.1, false, now) {
            self.attach(to.0, to.1, moved, now);
        }
        Ok(())
    }

    pub(super) fn release_if_unlinked(&mut self, ino: u64) {
        if self.table.inode(ino).is_ok_and(|inode| inode.nlink == 0) {
            self.release(ino);
        }
    }

    pub(crate) fn set_xattrs(&mut self, ino: u64, xattrs: Xattrs, now: Timestamp) -> Result<()> {
        let (old, new) = (self.table.inode(ino)?.xattrs.cost(), xattrs.cost());
        self.account.charge(new.saturating_sub(old))?;
        self.account.refund(old.saturating_sub(new));
        let inode = self.table.inode_mut(ino)?;
        (inode.xattrs, inode.ctime) = (xattrs, now);
        Ok(())
    }

    /// Pays for an entry, unless there is one to reuse.
    fn reserve(&mut self, dir: u64, name: &[u8]) -> Result<()> {
        let entries = &self.table.dir(dir).ok_or(Errno::ENOTDIR)?.entries;
        if entries.contains_key(name) { Ok(()) } else { self.account.charge(Entry::cost(name)) }
    }

    /// Fills an entry that has been paid for.
    fn attach(&mut self, dir: u64, name: &[u8], ino: u64, now: Timestamp) {
        let name = Bytes::from(name);
        let Ok(inode) = self.table.inode_mut(ino) else { return };
        inode.ctime = now;
        inode.nlink += 1;
        let mut subdirs = 0;
        if let Body::Dir(child) = &mut inode.body {
            child.parent = Some((dir, name.clone()));
            subdirs = 1;
        }
        self.edit_dir(dir, subdirs, now, |entries| {
            let entry = match entries.get(&name) {
                Some(Entry::Whiteout) => Entry::Covering(ino),
                _ => Entry::Own(ino),
            };
            entries.insert_mut(name, entry);
        });
    }

    /// Empties an entry and returns its inode, which has one link less but has not been released.
    fn take(&mut self, dir: u64, name: &[u8], keep_paid: bool, now: Timestamp) -> Option<u64> {
        let entry = *self.table.dir(dir)?.entries.get(name)?;
        let ino = entry.ino()?;
        let inode = self.table.inode_mut(ino).ok()?;
        let is_dir = inode.as_dir().is_some();
        inode.ctime = now;
        inode.nlink -= 1;
        let covers_host = matches!(entry, Entry::Covering(_));
        self.edit_dir(dir, -i32::from(is_dir), now, |entries| {
            if covers_host {
                entries.insert_mut(name.into(), Entry::Whiteout);
            } else {
                entries.remove_mut(name);
            }
        });
        if !covers_host && !keep_paid {
            self.account.refund(Entry::cost(name));
        }
        Some(ino)
    }

    fn edit_dir(
        &mut self,
        ino: u64,
        subdirs: i32,
        now: Timestamp,
        edit: impl FnOnce(&mut Map<Bytes, Entry>),
    ) {
        let Ok(inode) = self.table.inode_mut(ino) else { return };
        inode.mark_modified(now);
        if let Body::Dir(dir) = &mut inode.body {
            dir.subdirs = dir.subdirs.saturating_add_signed(subdirs);
            edit(&mut dir.entries);
        }
    }
}

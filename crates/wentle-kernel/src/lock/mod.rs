//! Advisory locks, after Linux's `locks.c`.
//!
//! A file has two families of locks, which never meet: those of `flock`, and the record locks of `fcntl`. Conflicts within
//! a sandbox are settled here. On an `rw` mount the sandbox also holds the union of its locks on the host's file.

mod ranges;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;

use parking_lot::Mutex;
use wentle_abi::Errno;
use wentle_abi::lock::{F_UNLCK, FileLock};
use wentle_vfs::{HostLocks, Node, Vfs};

pub(crate) use ranges::{Lock, Owner};

use crate::limits::{Budget, Charge};
use crate::wait::{WaitList, Waiter};
use crate::{Pid, Result};
use ranges::Ranges;

/// What a file with locks costs the host, and what each lock does with its twin in the host's kernel.
const FILE_BYTES: u64 = 512;
const LOCK_BYTES: u64 = 256;

/// Every call goes through all of a file's locks, here and in the host's kernel.
const MAX_LOCKS_IN_FAMILY: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Flock,
    Record,
}

/// A device and an inode.
pub(crate) type FileId = (u64, u64);

/// A call for a lock, or for its removal.
pub(crate) struct Request {
    /// The file's place in the file system, if it has one.
    pub node: Option<Node>,
    pub id: FileId,
    pub family: Family,
    pub lock: Lock,
}

/// What became of a [`Request`] that nothing in the sandbox is in the way of.
#[derive(PartialEq, Eq)]
pub(crate) enum Outcome {
    Done,
    /// Nobody will say when that changes.
    HeldOnHost,
}

/// The locks of one sandbox.
pub(crate) struct Locks {
    vfs: Arc<Vfs>,
    memory: Arc<Budget>,
    files: Mutex<BTreeMap<FileId, LockedFile>>,
    /// The record locks that processes wait for, by a serial number. Locked after `files`.
    awaited: Mutex<BTreeMap<u64, (FileId, Lock)>>,
    last_serial: AtomicU64,
}

struct LockedFile {
    /// By [`Family`].
    families: [Ranges; 2],
    host: Option<HostLocks>,
    waiters: WaitList,
    charge: Charge,
}

impl Locks {
    pub fn new(vfs: Arc<Vfs>, memory: Arc<Budget>) -> Arc<Self> {
        Arc::new(Self {
            vfs,
            memory,
            files: Mutex::default(),
            awaited: Mutex::default(),
            last_serial: 0.into(),
        })
    }

    pub fn holder_for_process(self: &Arc<Self>, pid: Pid) -> Holder {
        Holder { locks: self.clone(), owner: Owner::Process(pid) }
    }

    pub fn holder_for_open_file(self: &Arc<Self>) -> Holder {
        Holder { locks: self.clone(), owner: Owner::OpenFile(self.next_serial()) }
    }

    /// A lock that is in the way of the one in `request`.
    pub fn obstacle(&self, request: &Request) -> Result<Option<FileLock>> {
        let files = self.files.lock();
        let file = files.get(&request.id);
        if let Some(held) = file.and_then(|file| file.ranges(request.family).obstacles(&request.lock).next())
        {
            return Ok(Some(held.encode()));
        }
        match file.and_then(|file| file.host.as_ref()) {
            Some(host) => host.obstacle_to(request.lock.encode()),
            None => self.on_host(request)?.map_or(Ok(None), |host| host.obstacle_to(request.lock.encode())),
        }
    }

    /// Carries out `request`. With no `waiter`, fails with `EAGAIN` where it would wait.
    pub fn poll_set(&self, request: &Request, waiter: Option<Waiter>) -> Poll<Result<Outcome>> {
        let Request { id, family, ref lock, .. } = *request;
        let mut files = self.files.lock();
        if let Some(file) = files.get(&id)
            && file.ranges(family).obstacles(lock).next().is_some()
        {
            let waiter = waiter.ok_or(Errno::EAGAIN)?;
            if self.would_deadlock(&files, id, lock) {
                return Poll::Ready(Err(Errno::EDEADLK));
            }
            files.entry(id).and_modify(|file| file.waiters.add(waiter));
            return Poll::Pending;
        }
        let mut file = match files.remove(&id) {
            Some(file) => file,
            None if lock.kind == F_UNLCK => return Poll::Ready(Ok(Outcome::Done)),
            None => LockedFile::new(self.memory.charge(FILE_BYTES).ok_or(Errno::ENOMEM)?),
        };
        let outcome = self.set(&mut file, request);
        files.extend(file.has_locks().then_some((id, file)));
        Poll::Ready(match outcome {
            Err(Errno::EAGAIN) if waiter.is_some() => Ok(Outcome::HeldOnHost),
            outcome => outcome.and(Ok(Outcome::Done)),
        })
    }

    /// Records that the owner of `request` waits for it, until the result is dropped.
    pub fn await_lock(&self, request: &Request) -> Awaited<'_> {
        let serial = self.next_serial();
        self.awaited.lock().insert(serial, (request.id, request.lock.clone()));
        Awaited { locks: self, serial }
    }

    fn set(&self, file: &mut LockedFile, request: &Request) -> Result<()> {
        if file.host.is_none() && request.lock.kind != F_UNLCK {
            file.host = self.on_host(request)?;
        }
        file.set(request.family, &request.lock)
    }

    fn on_host(&self, request: &Request) -> Result<Option<HostLocks>> {
        request.node.as_ref().map_or(Ok(None), |node| node.host_locks())
    }

    /// Whether those who are in the way of a process wait, however indirectly, for that process.
    fn would_deadlock(&self, files: &BTreeMap<FileId, LockedFile>, id: FileId, wanted: &Lock) -> bool {
        let Owner::Process(asker) = wanted.owner else { return false };
        let awaited = self.awaited.lock();
        let (mut pending, mut seen) = (vec![(id, wanted)], BTreeSet::new());
        while let Some((id, lock)) = pending.pop() {
            for held in
                files.get(&id).into_iter().flat_map(|file| file.ranges(Family::Record).obstacles(lock))
            {
                match held.owner {
                    Owner::Process(pid) if pid == asker => return true,
                    Owner::Process(pid) if seen.insert(pid) => {
                        let theirs = awaited.values().filter(|(_, lock)| lock.owner == held.owner);
                        pending.extend(theirs.map(|(id, lock)| (*id, lock)));
                    }
                    _ => {}
                }
            }
        }
        false
    }

    /// Removes the locks of `owner` from the files that `is_meant` picks.
    fn release(&self, owner: Owner, is_meant: impl Fn(FileId) -> bool) {
        let none = Lock::whole(owner, F_UNLCK);
        self.files.lock().retain(|id, file| {
            for family in [Family::Flock, Family::Record].into_iter().filter(|_| is_meant(*id)) {
                // This splits nothing, so it needs no room.
                _ = file.set(family, &none);
            }
            file.has_locks()
        });
    }

    fn next_serial(&self) -> u64 {
        self.last_serial.fetch_add(1, Relaxed) + 1
    }
}

impl LockedFile {
    fn new(charge: Charge) -> Self {
        Self { families: Default::default(), host: None, waiters: WaitList::default(), charge }
    }

    fn ranges(&self, family: Family) -> &Ranges {
        &self.families[family as usize]
    }

    fn count(&self) -> usize {
        self.families.iter().map(Ranges::len).sum()
    }

    fn has_locks(&self) -> bool {
        self.count() > 0
    }

    /// No lock of the sandbox's is in the way of `lock`. So the union is of its kind there, or else has shrunk.
    fn set(&mut self, family: Family, lock: &Lock) -> Result<()> {
        let before = self.ranges(family);
        let replaces = before.is_touched_by(lock);
        if lock.kind == F_UNLCK && !replaces {
            return Ok(());
        }
        let after = before.with(lock);
        if after.len() > MAX_LOCKS_IN_FAMILY {
            return Err(Errno::ENOLCK);
        }
        let count = self.count() - before.len() + after.len();
        if !self.charge.grow_to(FILE_BYTES + count as u64 * LOCK_BYTES) {
            return Err(Errno::ENOMEM);
        }
        if let Some(host) = &self.host {
            let set = |lock: &Lock| match family {
                Family::Flock => host.set_whole(lock.kind),
                Family::Record => host.set_range(lock.encode()),
            };
            if lock.kind == F_UNLCK {
                // The lock goes whatever the host says, or a dead process would keep it.
                after.gaps_in(lock).iter().for_each(|gap| _ = set(gap));
            } else {
                set(lock)?;
            }
        }
        self.families[family as usize] = after;
        if replaces {
            self.waiters.wake_all();
        }
        Ok(())
    }
}

/// An [`Owner`], whose locks go when this is dropped.
pub(crate) struct Holder {
    locks: Arc<Locks>,
    pub owner: Owner,
}

impl Holder {
    /// Gives up the locks on one file.
    pub fn release(&self, identify: impl FnOnce(&Vfs) -> Result<FileId>) {
        if let Ok(id) = identify(&self.locks.vfs) {
            self.locks.release(self.owner, |other| other == id);
        }
    }
}

impl Drop for Holder {
    fn drop(&mut self) {
        self.locks.release(self.owner, |_| true);
    }
}

/// From [`Locks::await_lock`].
pub(crate) struct Awaited<'a> {
    locks: &'a Locks,
    serial: u64,
}

impl Drop for Awaited<'_> {
    fn drop(&mut self) {
        self.locks.awaited.lock().remove(&self.serial);
    }
}

//! A host folder as one sandbox may see it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use rustix::fs::OFlags;
use wentle_abi::fs::{FileType, Stat};
use wentle_abi::{Credentials, Errno};

use super::filter::Filter;
use super::{Descriptor, HostDir};
use crate::quota::Quota;
use crate::{DirEntry, Result, path};

/// How many listings are kept between batches, and how much they may weigh. The newest two always stay.
const MAX_LISTINGS: usize = 32;
const MAX_LISTING_BYTES: usize = 8 << 20;

/// For this long a listing stands in for the check that what is about to be opened is a regular file.
const LISTING_TRUSTED_FOR: Duration = Duration::from_millis(100);

/// Counts the calls, by any sandbox, that may have put a device or FIFO where a listing has a regular file.
static MOVES: AtomicU64 = AtomicU64::new(0);

/// Runs a rename or a link, ending the trust in all listings made before or during it.
pub(super) fn moving<T>(call: impl FnOnce() -> T) -> T {
    MOVES.fetch_add(1, SeqCst);
    let outcome = call();
    MOVES.fetch_add(1, SeqCst);
    outcome
}

const OWNER_SEARCH: u32 = 0o100;

pub(crate) struct Folder {
    dir: HostDir,
    filter: RwLock<Filter>,
    owner: Credentials,
    quota: Arc<Quota>,
    /// The most recently used is last.
    listings: Mutex<VecDeque<Listing>>,
    all_searchable: AtomicBool,
}

/// The sorted entries of a folder that someone is reading in batches.
struct Listing {
    path: Vec<u8>,
    entries: Vec<DirEntry>,
    bytes: usize,
    is_finished: bool,
    made_at: Instant,
    moves: u64,
}

impl Folder {
    pub(crate) fn new(dir: HostDir, filter: Filter, owner: Credentials, quota: &Arc<Quota>) -> Arc<Self> {
        let (filter, quota) = (RwLock::new(filter), quota.clone());
        Arc::new(Self { dir, filter, owner, quota, listings: Mutex::default(), all_searchable: true.into() })
    }

    pub(crate) fn fork(&self, quota: &Arc<Quota>) -> Arc<Self> {
        let fork = Self::new(self.dir.clone(), self.filter().clone(), self.owner, quota);
        fork.all_searchable.store(self.is_all_searchable(), Relaxed);
        fork
    }

    pub(crate) fn dir(&self) -> &HostDir {
        &self.dir
    }

    /// Whom its files appear to belong to.
    pub(crate) fn owner(&self) -> Credentials {
        self.owner
    }

    pub(crate) fn quota(&self) -> &Arc<Quota> {
        &self.quota
    }

    pub(crate) fn filter(&self) -> RwLockReadGuard<'_, Filter> {
        self.filter.read()
    }

    pub(crate) fn set_filter(&self, filter: Filter) {
        *self.filter.write() = filter;
        self.listings.lock().clear();
    }

    /// True until a folder without search permission is seen. A host that runs as root ignores that
    /// permission, so from then on it cannot be left to check paths by itself.
    pub(crate) fn is_all_searchable(&self) -> bool {
        self.all_searchable.load(Relaxed)
    }

    pub(super) fn note_mode(&self, file_type: FileType, mode: u32) {
        if file_type == FileType::Directory && mode & OWNER_SEARCH == 0 {
            self.all_searchable.store(false, Relaxed);
        }
    }

    pub(crate) fn stat(&self, path: &[u8]) -> Result<Stat> {
        self.dir.stat(path).inspect(|stat| self.note_mode(stat.file_type(), stat.mode))
    }

    pub(crate) fn open(&self, path: &[u8], access: OFlags) -> Result<(Descriptor, Stat)> {
        let permit = self.quota.take_descriptor()?;
        let (fd, stat) = self.dir.open_file(path, access)?;
        Ok((Descriptor::new(fd, &stat, permit), stat))
    }

    pub(crate) fn open_to_read(&self, path: &[u8]) -> Result<Descriptor> {
        Ok(self.open(path, OFlags::RDONLY)?.0)
    }

    /// The entries that are not concealed, in name order.
    pub(crate) fn list(&self, path: &[u8]) -> Result<Vec<DirEntry>> {
        let mut entries = self.dir.list(path)?;
        let filter = self.filter();
        if !filter.is_empty() {
            entries.retain(|entry| !filter.conceals(&path::join(path, &entry.name)));
        }
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// Whether `path` or a folder above it is concealed.
    pub(crate) fn conceals_way_to(&self, path: &[u8]) -> bool {
        let filter = self.filter();
        !filter.is_empty() && path::ancestors(path).any(|path| filter.conceals(path))
    }

    pub(crate) fn conceals_entries_of(&self, path: &[u8]) -> Result<bool> {
        if self.filter().is_empty() {
            return Ok(false);
        }
        let entries = match self.dir.list(path) {
            Err(Errno::ENOENT | Errno::ENOTDIR | Errno::ELOOP) => return Ok(false),
            entries => entries?,
        };
        let filter = self.filter();
        Ok(entries.iter().any(|entry| filter.conceals(&path::join(path, &entry.name))))
    }

    /// One batch of the entries that `wanted` accepts. The first reads the folder; the rest reuse that.
    pub(crate) fn read_dir(
        &self,
        path: &[u8],
        after: Option<&[u8]>,
        limit: usize,
        wanted: impl Fn(&[u8]) -> bool,
    ) -> Result<Vec<DirEntry>> {
        let mut listing = match self.take_listing(path).filter(|_| after.is_some()) {
            Some(listing) => listing,
            None => {
                let (made_at, moves) = (Instant::now(), MOVES.load(SeqCst));
                let entries = self.list(path)?;
                let bytes = entries.iter().map(|entry| 2 * size_of::<DirEntry>() + entry.name.len()).sum();
                Listing { path: path.to_vec(), entries, bytes, is_finished: false, made_at, moves }
            }
        };
        let start = listing.entries.partition_point(|entry| Some(entry.name.as_slice()) <= after);
        let rest = listing.entries[start..].iter().filter(|entry| wanted(&entry.name));
        let batch: Vec<_> = rest.take(limit).cloned().collect();
        listing.is_finished = batch.len() < limit;
        self.keep_listing(listing);
        Ok(batch)
    }

    /// Whether a listing made a moment ago has a regular file at `path`.
    pub(crate) fn has_just_listed_file(&self, path: &[u8]) -> bool {
        let (dir, name) = path::split(path);
        let listings = self.listings.lock();
        let Some(listing) = listings.iter().rfind(|listing| listing.path == dir) else { return false };
        let index = listing.entries.binary_search_by(|entry| entry.name.as_slice().cmp(name));
        index.is_ok_and(|index| listing.entries[index].file_type == FileType::Regular)
            && listing.moves == MOVES.load(SeqCst)
            && listing.made_at.elapsed() < LISTING_TRUSTED_FOR
    }

    fn take_listing(&self, path: &[u8]) -> Option<Listing> {
        let mut listings = self.listings.lock();
        let index = listings.iter().rposition(|listing| listing.path == path)?;
        listings.remove(index)
    }

    /// A finished listing is kept too, as its files are likely to be opened next, but it is the first to go.
    fn keep_listing(&self, listing: Listing) {
        let mut listings = self.listings.lock();
        listings.retain(|other| other.path != listing.path);
        while listings.len() >= MAX_LISTINGS
            || listings.iter().map(|listing| listing.bytes).sum::<usize>() > MAX_LISTING_BYTES
                && listings.len() > 1
        {
            let index = listings.iter().position(|listing| listing.is_finished).unwrap_or(0);
            listings.remove(index);
        }
        listings.push_back(listing);
    }
}

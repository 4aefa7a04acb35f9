//! Packs, in bounded memory. gitoxide's own indexer and writer need threads and `mmap`, so only its formats are used.
//!
//! [`Reach`] lists the objects that one side lacks, and [`Packing`] writes them. [`Scan`] reads a pack that has no index
//! yet, and [`Incoming`] takes one into a repository. Everything here sees objects as they are stored, without
//! replacements or grafts.

pub mod bundle;
mod check;
mod draft;
mod filter;
pub mod links;
mod module_list;
mod reach;
mod read;
mod write;

pub use check::{Checks, Finding};
pub use draft::{Contents, Draft, IndexFormat};
pub use filter::Filter;
use git_repo::{ObjectId, Result, fatal};
use gix_hash::Hasher;
pub use reach::{Item, Reach};
pub use read::{Incoming, Scan, Scanned, Visitor};
pub use write::Packing;

fn hasher() -> Hasher {
    gix_hash::hasher(gix_hash::Kind::Sha1)
}

fn digest(hasher: Hasher) -> Result<ObjectId> {
    hasher.try_finalize().map_err(|error| fatal!("{error}"))
}

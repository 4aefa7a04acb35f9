//! A sandbox's files: one path resolver over memory, host and copy-on-write file systems.
//!
//! ```text
//! Vfs, UserVfs     mounts, path resolution, Linux's permission rules and error order
//!  └ Node, File    handles to a file system, which implements the traits in `filesystem`
//!     ├ memory     a persistent inode table: the root, over the image's packs, and the upper layer of a `cow` mount
//!     ├ synthetic  what the kernel makes up: `/proc` and `/dev/pts`
//!     └ host       a host folder, `ro` or `rw`; also what a `cow` mount reads through
//! ```
//!
//! Paths are bytes. The calls that check permissions are those of [`UserVfs`], and a caller applies its own umask. Calls are
//! synchronous and may block on a host mount, but no lock is shared between two [`Vfs`] values.
//!
//! Lock order: the comparing of views, then the names of a `Vfs`, then one file system's state, then a host folder's caches.

mod access;
mod attributes;
mod clock;
mod cow;
mod filesystem;
mod hidden;
mod host;
mod image;
mod memory;
mod mount;
mod names;
mod node;
mod open;
mod path;
mod quota;
mod resolve;
mod snapshot;
mod synthetic;
mod vfs;
mod xattr;

pub use access::UserVfs;
pub use cow::{
    ApplyOptions, Change, ChangeError, ChangeKind, CleanRequest, FileContents, Generated, LeftOut, Obstacle,
    PatchReport,
};
pub use host::{
    GlobError, HiddenHistory, HostDir, HostLocks, Reason, Shown, SurveyRequest, Surveyor, Surveys,
};
pub use image::{Device, Image, ImageBuilder};
pub use mount::{MountMode, Original};
pub use node::{DirEntry, File, Node};
pub use open::Opened;
pub use resolve::{FdEntry, Lookup};
pub use snapshot::RestoreError;
pub use synthetic::{Synthesizer, Synthetic};
pub use vfs::Vfs;
pub use xattr::Xattrs;

/// The outcome of a file operation.
pub type Result<T, E = wentle_abi::Errno> = std::result::Result<T, E>;

//! The file system's tests, in one binary.

mod cow;
#[cfg(target_os = "linux")]
mod differential;
mod generated;
mod is_hidden;
mod links;
mod memory;
mod merging;
mod model;
mod mounts;
mod owners;
mod packs;
mod patch;
mod quota;
mod rewrites;
mod snapshot;
mod support;
mod volumes;
mod xattrs;

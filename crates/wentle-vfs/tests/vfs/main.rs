//! The file system's tests, in one binary.

mod cow;
#[cfg(target_os = "linux")]
mod differential;
mod is_hidden;
mod memory;
mod mounts;
mod patch;
mod quota;
mod snapshot;
mod support;

//! `os::wasi::fs`, made stable. Its traits are those of `os::unix::fs`, so a crate may import both.

#![stable(feature = "rust1", since = "1.0.0")]

#[stable(feature = "rust1", since = "1.0.0")]
pub use crate::os::unix::fs::{
    DirEntryExt, FileExt, FileTypeExt, MetadataExt, OpenOptionsExt, symlink as symlink_path,
};

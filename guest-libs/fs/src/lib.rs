//! What commands do with files: paths, modes, backups, new directories and atomic replacement.

pub mod backup;
#[cfg(target_arch = "wasm32")]
pub mod directory;
pub mod draft;
pub mod mode;
pub mod names;

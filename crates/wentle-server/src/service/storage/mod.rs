//! Keeping users' files: loading a sandbox from the data folder, saving its changes, and unloading it.

mod cleanup;
mod data_dir;
pub mod draft_name;
mod key;
mod loaded;
mod managed;
mod managed_dir;
mod store;

pub use self::key::{Key, Kind};
pub use self::loaded::LoadedSandbox;
pub use self::store::Store;

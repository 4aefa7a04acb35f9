//! Keeping users' files: loading a sandbox from the data folder or the object store, saving its changes, and unloading it.

mod cleanup;
mod data_dir;
pub mod draft_name;
mod import;
mod key;
mod loaded;
mod managed;
mod managed_dir;
mod memo;
mod remote;
mod store;

pub use self::import::{Imported, import};
pub use self::key::{Key, Kind};
pub use self::loaded::LoadedSandbox;
pub use self::remote::describe;
pub use self::store::Store;

//! Operations on a sandbox's files.
//!
//! The host moves bytes and names. Whatever reads a file's contents, walks a tree or takes a pattern is done by the
//! [`FileTool`] in the user's sandbox, whose output is passed on as a stream.

mod draft;
mod handle;
mod manage;
mod read;
mod replace;
mod save;
mod tool;

pub use self::draft::{Draft, Saved};
pub use self::handle::SandboxHandle;
pub use self::manage::{make_directory, remove, rename};
pub use self::read::{FILE_NOT_FOUND, download, find, find_kind, stream};
pub use self::replace::{Replacement, replace};
pub use self::save::save;
pub use self::tool::FileTool;

//! Users, with their sandboxes, storage, commands, terminals, files and limits.
//!
//! The service knows no protocol, and imports nothing from the rest of this crate but the settings. A front decodes a
//! request, checks its key, makes a [`Caller`] for the request's [`Owner`], and maps each [`ErrorKind`] to a reply of
//! its own.

pub mod allowance;
mod caller;
pub mod changes;
pub mod cluster;
pub mod commands;
pub mod decoder;
mod description;
pub mod directory;
mod error;
pub mod files;
mod hex;
mod key;
pub mod lru;
pub mod managed;
mod owner;
pub mod path;
pub mod process;
pub mod running;
mod state;
mod storage;
mod tasks;
pub mod terminals;
mod user_command;
mod users;

pub use self::caller::Caller;
pub use self::error::{Error, ErrorKind, StartError, io_kind};
pub use self::key::{generate_key, is_same_secret};
pub use self::owner::Owner;
pub use self::state::Service;
pub use self::storage::draft_name::is_draft;
pub use self::storage::{Imported, import};
pub use self::user_command::UserCommand;

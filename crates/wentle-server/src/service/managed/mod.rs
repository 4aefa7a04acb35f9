//! Managed sandboxes: those that a client creates, pauses and kills, where a user's is made on demand and lasts.
//!
//! Each is a user with an id of its own. All that must outlive the server is in its [`Record`], in storage.

mod grants;
mod lifecycle;
mod origins;
mod processes;
mod record;

pub(super) use self::lifecycle::Held;
pub use self::lifecycle::{ManagedSandbox, check_no_processes, missing};
pub(super) use self::origins::Origins;
pub use self::origins::{Snapshot, template_key};
pub use self::processes::{Event, Output, Process, ProcessSpec, Selector};
pub use self::record::{DEFAULT_LIFETIME, Record};
pub use super::storage::{Key, Kind};
